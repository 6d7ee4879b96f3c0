#include "base/text.h"

#include <evocade/options.h>

#include <inttypes.h>
#include <math.h>
#include <stdckdint.h>
#include <stdio.h>
#include <string.h>

enum { MAX_SUGGESTIONS = 256 };

#define FIELD(type, target, option) (*(type *)((char *)(target) + (option)->offset))

static const evc_option *find_option(const evc_option *table, evc_span name) {
    for (; table && table->name; table++) {
        if (evc_is_same_name(name, table->name)) {
            return table;
        }
    }
    return nullptr;
}

const evc_option *evc_option_find(const evc_option *table, const char *name) {
    return find_option(table, evc_make_span(name));
}

static int find_name_index(const char *const *names, evc_span name) {
    for (int i = 0; names[i]; i++) {
        if (evc_is_same_name(name, names[i])) {
            return i;
        }
    }
    return -1;
}

static evc_status fail_invalid_value(const evc_option *option, evc_span text,
                                     const char *expected) {
    char range[EVC_VALUE_SIZE];
    const char *hint = memchr(text.start, ',', text.length) && *expected
                           ? " (write fractions with a point, and thousands with '_' or nothing)"
                           : "";
    return evc_fail(EVC_BAD_ARGUMENT, "%s must be %s%s, not '%.*s'%s", option->name, expected,
                    evc_option_range(option, range), (int)(text.length < 80 ? text.length : 80),
                    text.start, hint);
}

/* Values from 2^53 are parsed digit by digit, because a double has only 53 significant bits. */
static bool parse_uint64(evc_span text, uint64_t *value) {
    double number;
    if (!evc_parse_number(text, &number) || number < 0 || number != floor(number)) {
        return false;
    }
    if (number < 0x1p53) {
        *value = (uint64_t)number;
        return true;
    }
    *value = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.start[i] == '_') {
            continue;
        }
        unsigned digit = (unsigned)(text.start[i] - '0');
        if (digit > 9 || ckd_mul(value, *value, 10) || ckd_add(value, *value, digit)) {
            return false;
        }
    }
    return true;
}

static evc_status parse_number(const evc_option *option, evc_span text, void *target) {
    bool is_integer = option->type == EVC_INT || option->type == EVC_COUNT;
    double number;
    if (!evc_parse_number(text, &number) || number < option->min || number > option->max ||
        (is_integer && number != floor(number))) {
        return fail_invalid_value(option, text, is_integer ? "an integer in " : "a number in ");
    }
    if (option->type == EVC_COUNT && fabs(number) >= 0x1p53) {
        uint64_t exact;
        if (parse_uint64(text, &exact)) {
            FIELD(int64_t, target, option) = (int64_t)exact;
            return EVC_OK;
        }
    }
    switch (option->type) {
    case EVC_INT:
        FIELD(int32_t, target, option) = (int32_t)number;
        break;
    case EVC_COUNT:
        FIELD(int64_t, target, option) = (int64_t)number;
        break;
    case EVC_FLOAT:
        FIELD(float, target, option) = (float)number;
        break;
    default:
        FIELD(double, target, option) = number;
    }
    return EVC_OK;
}

evc_status evc_option_parse(const evc_option *option, const char *text, void *target) {
    static const char *const boolean_names[] = {"false", "true", "no", "yes",  "off",
                                                "on",    "0",    "1",  nullptr};
    evc_span trimmed = evc_trim_span(evc_make_span(text));
    uint64_t seed;
    int index;
    switch (option->type) {
    case EVC_TEXT:
        FIELD(const char *, target, option) = text;
        return EVC_OK;
    case EVC_SEED:
        if (!parse_uint64(trimmed, &seed)) {
            return fail_invalid_value(option, trimmed, "an integer in ");
        }
        FIELD(uint64_t, target, option) = seed;
        return EVC_OK;
    case EVC_BOOL:
        index = find_name_index(boolean_names, trimmed);
        if (index < 0) {
            return fail_invalid_value(option, trimmed, "");
        }
        FIELD(bool, target, option) = index % 2;
        return EVC_OK;
    case EVC_CHOICE:
        index = find_name_index(option->choices, trimmed);
        if (index < 0) {
            return evc_fail_unknown(option->name, text, option->choices);
        }
        FIELD(int32_t, target, option) = index;
        return EVC_OK;
    default:
        return parse_number(option, trimmed, target);
    }
}

const char *evc_option_format(const evc_option *option, const void *target,
                              char buffer[EVC_VALUE_SIZE]) {
    switch (option->type) {
    case EVC_TEXT:
        return FIELD(const char *, target, option);
    case EVC_BOOL:
        return FIELD(bool, target, option) ? "true" : "false";
    case EVC_CHOICE:
        return option->choices[FIELD(int32_t, target, option)];
    case EVC_INT:
        snprintf(buffer, EVC_VALUE_SIZE, "%" PRId32, FIELD(int32_t, target, option));
        break;
    case EVC_COUNT:
        snprintf(buffer, EVC_VALUE_SIZE, "%" PRId64, FIELD(int64_t, target, option));
        break;
    case EVC_SEED:
        snprintf(buffer, EVC_VALUE_SIZE, "%" PRIu64, FIELD(uint64_t, target, option));
        break;
    case EVC_FLOAT:
        evc_format_number(FIELD(float, target, option), true, buffer, EVC_VALUE_SIZE);
        break;
    case EVC_DOUBLE:
        evc_format_number(FIELD(double, target, option), false, buffer, EVC_VALUE_SIZE);
    }
    return buffer;
}

const char *evc_option_range(const evc_option *option, char buffer[EVC_VALUE_SIZE]) {
    char min_text[EVC_VALUE_SIZE / 4], max_text[EVC_VALUE_SIZE / 4];
    switch (option->type) {
    case EVC_TEXT:
        return "text";
    case EVC_BOOL:
        return "true or false";
    case EVC_SEED:
        return "0..18446744073709551615";
    case EVC_CHOICE:
        evc_join_names(option->choices, buffer, EVC_VALUE_SIZE);
        return buffer;
    default:
        evc_format_number(option->min, false, min_text, sizeof min_text);
        evc_format_number(option->max, false, max_text, sizeof max_text);
        snprintf(buffer, EVC_VALUE_SIZE, "%s..%s", min_text, max_text);
        return buffer;
    }
}

evc_status evc_options_preset(const evc_option *table, void *target) {
    for (; table && table->name; table++) {
        if (table->preset) {
            EVC_TRY(evc_option_parse(table, table->preset, target));
        }
    }
    return EVC_OK;
}

static evc_status fail_unknown_key(const evc_option *table, const char *owner, evc_span key) {
    const char *names[MAX_SUGGESTIONS + 1] = {};
    for (int i = 0; table && table[i].name && i < MAX_SUGGESTIONS; i++) {
        names[i] = table[i].name;
    }
    char kind[EVC_VALUE_SIZE], name[EVC_VALUE_SIZE];
    snprintf(kind, sizeof kind, "%s option", owner);
    snprintf(name, sizeof name, "%.*s", (int)key.length, key.start);
    return evc_fail_unknown(kind, name, names);
}

evc_status evc_options_apply(const evc_option *table, const char *owner, evc_pairs pairs,
                             void *target) {
    for (; pairs && *pairs; pairs++) {
        evc_span key;
        const char *value;
        if (!evc_split_pair(*pairs, &key, &value)) {
            return evc_fail(EVC_BAD_ARGUMENT, "'%.80s' is not KEY=VALUE", *pairs);
        }
        const evc_option *option = find_option(table, key);
        if (!option) {
            return fail_unknown_key(table, owner, key);
        }
        EVC_TRY(evc_option_parse(option, value, target));
    }
    return EVC_OK;
}
