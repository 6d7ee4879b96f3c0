/* Conversions between JSON values and text or format strings. */
#include <jansson.h>
#include <stdio.h>

static void write_string(FILE *out, const char *text) {
    putc('"', out);
    for (; *text; text++) {
        const bool needs_escape = (unsigned char)*text < ' ' || *text == '"' || *text == '\\';
        fprintf(out, needs_escape ? "\\u%04x" : "%c", *text);
    }
    putc('"', out);
}

/* A real always has a point or an exponent. Otherwise -0 would be read back as the integer 0. */
static void write_number(FILE *out, const json_t *json) {
    char text[32];
    snprintf(text, sizeof text, "%.17g", json->number);
    fprintf(out, "%s%s", text, json->type == JSON_REAL && !strpbrk(text, ".e") ? ".0" : "");
}

static void write_value(FILE *out, const json_t *json, int indent, int indent_width) {
    if (json->key) {
        write_string(out, json->key);
        fputs(": ", out);
    }
    if (json_is_string(json)) {
        write_string(out, json->text);
    } else if (json_is_number(json)) {
        write_number(out, json);
    } else if (json_is_boolean(json)) {
        fputs(json_is_true(json) ? "true" : "false", out);
    } else if (json->type == JSON_NULL) {
        fputs("null", out);
    } else {
        putc(json_is_object(json) ? '{' : '[', out);
        for (size_t i = 0; i < json->count; i++) {
            fprintf(out, "%s\n%*s", i ? "," : "", indent + indent_width, "");
            write_value(out, json->items[i], indent + indent_width, indent_width);
        }
        if (json->count) {
            fprintf(out, "\n%*s", indent, "");
        }
        putc(json_is_object(json) ? '}' : ']', out);
    }
}

char *json_dumps(const json_t *json, size_t indent_width) {
    char *text = nullptr;
    size_t size;
    FILE *out = json ? open_memstream(&text, &size) : nullptr;
    if (!out) {
        return nullptr;
    }
    write_value(out, json, 0, (int)indent_width);
    const bool failed = ferror(out);
    if (fclose(out) != 0 || failed) {
        free(text);
        return nullptr;
    }
    return text;
}

/* Returns the next specifier without consuming it. */
static char peek_specifier(const char **format) {
    *format += strspn(*format, " ");
    return **format;
}

static bool accept_specifier(const char **format, char specifier) {
    const bool matches = peek_specifier(format) == specifier;
    *format += matches;
    return matches;
}

static json_t *pack_value(const char **format, va_list *arguments);

static json_t *pack_container(json_t *container, char end, const char **format,
                              va_list *arguments) {
    int result = 0;
    while (!accept_specifier(format, end)) {
        const bool has_key = end == '}' && accept_specifier(format, 's');
        const char *key = has_key ? va_arg(*arguments, const char *) : nullptr;
        json_t *value = pack_value(format, arguments);
        const bool is_optional = accept_specifier(format, '*');
        if (value || !is_optional) {
            result |= key ? json_object_set_new(container, key, value)
                          : json_array_append_new(container, value);
        }
    }
    if (result != 0) {
        json_decref(container);
        return nullptr;
    }
    return container;
}

static json_t *pack_value(const char **format, va_list *arguments) {
    const char specifier = peek_specifier(format);
    ++*format;
    switch (specifier) {
    case '{':
        return pack_container(json_object(), '}', format, arguments);
    case '[':
        return pack_container(json_array(), ']', format, arguments);
    case 's':
        return json_string(va_arg(*arguments, const char *));
    case 'i': /* NOLINT(bugprone-branch-clone): the argument types differ */
        return json_integer(va_arg(*arguments, int));
    case 'I':
        return json_integer(va_arg(*arguments, json_int_t));
    case 'f':
        return json_real(va_arg(*arguments, double));
    case 'b':
        return json_boolean(va_arg(*arguments, int));
    case 'o':
        return va_arg(*arguments, json_t *);
    default:
        abort();
    }
}

json_t *json_pack(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_t *json = pack_value(&format, &arguments);
    va_end(arguments);
    return json;
}

/* Returns null on success, or else the expected type. */
static const char *unpack_value(json_t *value, char specifier, void *target) {
    switch (specifier) {
    case 's':
        *(const char **)target = json_string_value(value);
        return json_is_string(value) ? nullptr : "a string";
    case 'b':
        *(int *)target = json_is_true(value);
        return json_is_boolean(value) ? nullptr : "true or false";
    case 'F':
        *(double *)target = json_number_value(value);
        return json_is_number(value) ? nullptr : "a number";
    case 'o':
        *(json_t **)target = value;
        return nullptr;
    default:
        abort();
    }
}

int json_vunpack_ex(json_t *object, json_error_t *error, size_t, const char *format,
                    va_list targets) {
    if (!accept_specifier(&format, '{') || !json_is_object(object)) {
        snprintf(error->text, sizeof error->text, "expected an object");
        return -1;
    }
    while (accept_specifier(&format, 's')) {
        const bool is_optional = accept_specifier(&format, '?');
        const char specifier = *format++;
        const char *key = va_arg(targets, const char *);
        void *target = va_arg(targets, void *);
        json_t *value = json_object_get(object, key);
        if (!value && !is_optional) {
            snprintf(error->text, sizeof error->text, "the key '%s' is missing", key);
            return -1;
        }
        const char *expected_type = value ? unpack_value(value, specifier, target) : nullptr;
        if (expected_type) {
            snprintf(error->text, sizeof error->text, "'%s' must be %s", key, expected_type);
            return -1;
        }
    }
    return 0;
}
