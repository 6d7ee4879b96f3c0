#include "base/array.h"
#include "base/wasm.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

/* Parses `text`, and builds its tree through json_add_parsed_value. On failure it returns null and
 * writes `error`. */
EVC_IMPORT(parse_json)
json_t *evc_host_parse_json(const char *text, char *error, size_t error_size);

json_t *json_create(json_type type, double number, const char *text) {
    json_t *json = malloc(sizeof *json);
    char *copy = text ? strdup(text) : nullptr;
    if (!json || (text && !copy)) {
        free(json);
        free(copy);
        return nullptr;
    }
    *json = (json_t){.type = type, .number = number, .text = copy};
    return json;
}

json_t *json_string(const char *text) {
    return text ? json_create(JSON_STRING, 0, text) : nullptr;
}

json_t *json_sprintf(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        return nullptr;
    }
    json_t *json = json_string(text);
    free(text);
    return json;
}

EVC_EXPORT(free_json) void json_decref(json_t *json) {
    if (!json) {
        return;
    }
    for (size_t i = 0; i < json->count; i++) {
        json_decref(json->items[i]);
    }
    free(json->items);
    free(json->key);
    free(json->text);
    free(json);
}

double json_number_value(const json_t *json) {
    return json_is_number(json) ? json->number : 0;
}

json_int_t json_integer_value(const json_t *json) {
    return json_is_integer(json) && fabs(json->number) < 0x1p63 ? (json_int_t)json->number : 0;
}

const char *json_string_value(const json_t *json) {
    return json ? json->text : nullptr;
}

size_t json_array_size(const json_t *array) {
    return json_is_array(array) ? array->count : 0;
}

json_t *json_array_get(const json_t *array, size_t index) {
    return index < json_array_size(array) ? array->items[index] : nullptr;
}

bool json_get_member(const json_t *object, size_t index, const char **key, json_t **value) {
    if (!json_is_object(object) || index >= object->count) {
        return false;
    }
    *value = object->items[index];
    *key = (*value)->key;
    return true;
}

json_t *json_object_get(const json_t *object, const char *key) {
    const char *member_key;
    json_t *value;
    json_object_foreach (object, member_key, value) {
        if (strcmp(member_key, key) == 0) {
            return value;
        }
    }
    return nullptr;
}

int json_array_append_new(json_t *array, json_t *value) {
    const evc_status status = array && value ? EVC_ARRAY_APPEND(array, value) : EVC_NO_MEMORY;
    if (status == EVC_OK) {
        return 0;
    }
    json_decref(value);
    return -1;
}

int json_object_setn_new(json_t *object, const char *key, size_t length, json_t *value) {
    if (value) {
        value->key = strndup(key, length);
    }
    return json_array_append_new(value && value->key ? object : nullptr, value);
}

int json_object_set_new(json_t *object, const char *key, json_t *value) {
    return json_object_setn_new(object, key, strlen(key), value);
}

int json_object_update_new(json_t *object, json_t *other) {
    int result = object && other ? 0 : -1;
    for (size_t i = 0; other && i < other->count; i++) {
        result |= json_array_append_new(object, other->items[i]);
        other->items[i] = nullptr;
    }
    json_decref(other);
    return result;
}

/* `parent` is null for the root, and `key` is null unless `parent` is an object. */
EVC_EXPORT(add_json_value)
json_t *json_add_parsed_value(json_t *parent, const char *key, json_type type, double number,
                              const char *text) {
    json_t *value = json_create(type, number, text);
    if (!parent) {
        return value;
    }
    const int result =
        key ? json_object_set_new(parent, key, value) : json_array_append_new(parent, value);
    return result == 0 ? value : nullptr;
}

json_t *json_loads(const char *text, size_t, json_error_t *error) {
    error->line = -1;
    return evc_host_parse_json(text, error->text, sizeof error->text);
}
