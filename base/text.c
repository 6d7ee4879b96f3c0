#include "base/text.h"

#include <evocade/options.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAME_LENGTH = 64 };

static bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}
static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* tolower would depend on the locale. */
static int fold_character(char c) {
    if (c >= 'A' && c <= 'Z') {
        return c - 'A' + 'a';
    }
    return c == '-' ? '_' : c;
}

evc_span evc_make_span(const char *text) {
    return (evc_span){.start = text, .length = strlen(text)};
}

evc_span evc_trim_span(evc_span span) {
    while (span.length && is_space(span.start[span.length - 1])) {
        span.length--;
    }
    while (span.length && is_space(span.start[0])) {
        span.start++;
        span.length--;
    }
    return span;
}

void evc_replace_no_break_spaces(char *text) {
    const char *source = text;
    while (*source) {
        const bool is_no_break_space = source[0] == '\xC2' && source[1] == '\xA0';
        *text++ = is_no_break_space ? ' ' : *source;
        source += is_no_break_space ? 2 : 1;
    }
    *text = '\0';
}

bool evc_is_same_name(evc_span text, const char *name) {
    for (size_t i = 0; i < text.length; i++) {
        if (!name[i] || fold_character(text.start[i]) != fold_character(name[i])) {
            return false;
        }
    }
    return !name[text.length];
}

evc_span evc_get_pair_key(const char *pair) {
    return evc_trim_span((evc_span){.start = pair, .length = strcspn(pair, "=")});
}

const char *evc_get_pair_value(const char *pair) {
    const char *equals = strchr(pair, '=');
    return equals ? equals + 1 : "";
}

bool evc_split_pair(const char *pair, evc_span *key, const char **value) {
    if (!strchr(pair, '=')) {
        return false;
    }
    *key = evc_get_pair_key(pair);
    *value = evc_get_pair_value(pair);
    return key->length > 0;
}

/* Removes an SI prefix, as in "26.1M", and returns its exponent as text. 'm' would mean milli. */
static const char *remove_multiplier(evc_span *text) {
    static const char *const exponents[128] = {['k'] = "e3", ['K'] = "e3",  ['M'] = "e6",
                                               ['G'] = "e9", ['T'] = "e12", ['P'] = "e15"};
    const unsigned char last = text->length > 1 ? (unsigned char)text->start[text->length - 1] : 0;
    if (last >= 128 || !exponents[last]) {
        return "";
    }
    text->length -= text->start[text->length - 2] == ' ' ? 2 : 1;
    return exponents[last];
}

bool evc_parse_number(evc_span text, double *number) {
    const char *exponent = remove_multiplier(&text);
    char stripped[EVC_VALUE_SIZE], *end;
    size_t length = 0;
    if (!text.length || text.length + strlen(exponent) >= sizeof stripped) {
        return false;
    }
    for (size_t i = 0; i < text.length; i++) {
        char c = text.start[i];
        bool is_interior = i > 0 && i + 1 < text.length;
        if (c == '_' && is_interior && is_digit(text.start[i - 1]) && is_digit(text.start[i + 1])) {
            continue;
        }
        if (!is_digit(c) && !strchr("+-.eE", c)) {
            return false;
        }
        stripped[length++] = c;
    }
    length = (size_t)(stpcpy(stripped + length, exponent) - stripped);
    locale_t previous = evc_enter_c_locale();
    *number = strtod(stripped, &end);
    evc_restore_locale(previous);
    return end == stripped + length;
}

void evc_format_number(double number, bool is_float, char *buffer, size_t size) {
    locale_t previous = evc_enter_c_locale();
    if (fabs(number) < 1e15 && number == trunc(number)) {
        snprintf(buffer, size, "%.0f", number);
    } else {
        /* %g drops trailing zeros, so the first precision also covers all shorter representations.
         */
        for (int digits = is_float ? 6 : 15; digits <= 17; digits++) {
            snprintf(buffer, size, "%.*g", digits, number);
            double parsed = strtod(buffer, nullptr);
            if ((is_float ? (float)parsed : parsed) == number) {
                break;
            }
        }
    }
    evc_restore_locale(previous);
}

void evc_join_names(const char *const *names, char *buffer, size_t size) {
    size_t length = 0;
    buffer[0] = '\0';
    for (int i = 0; names[i] && length < size; i++) {
        length += (size_t)snprintf(buffer + length, size - length, "%s%s", i ? ", " : "", names[i]);
    }
}

static int min_int(int a, int b) {
    return a < b ? a : b;
}

/* Optimal string alignment distance: Levenshtein distance with adjacent transpositions. */
static int compute_edit_distance(const char *a, const char *b) {
    int a_length = (int)strnlen(a, MAX_NAME_LENGTH), b_length = (int)strnlen(b, MAX_NAME_LENGTH);
    int cost[MAX_NAME_LENGTH + 1][MAX_NAME_LENGTH + 1] = {};
    for (int i = 0; i <= MAX_NAME_LENGTH; i++) {
        cost[i][0] = i;
        cost[0][i] = i;
    }
    for (int i = 1; i <= a_length; i++) {
        for (int j = 1; j <= b_length; j++) {
            int substitution_cost =
                cost[i - 1][j - 1] + (fold_character(a[i - 1]) != fold_character(b[j - 1]));
            cost[i][j] = min_int(substitution_cost, min_int(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                cost[i][j] = min_int(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[a_length][b_length];
}

/* Whether `name` is `candidate` with letters omitted after the third, as "gens" is. */
static bool is_abbreviation(const char *name, const char *candidate) {
    if (strncmp(name, candidate, 3) != 0) {
        return false;
    }
    for (; *candidate && *name; candidate++) {
        name += *candidate == *name;
    }
    return !*name;
}

/* Returns null if no name is close. Numbers that are spelled alike are not close. */
static const char *find_nearest_name(const char *name, const char *const *names) {
    if (!name[strspn(name, "0123456789")]) {
        return nullptr;
    }
    name += strspn(name, "-");
    const int length = (int)strnlen(name, MAX_NAME_LENGTH);
    const char *nearest = nullptr;
    /* In half edits, so that an abbreviation ranks between one edit and two. */
    int min_cost = length / 2 * 2 + 2;
    for (int i = 0; names[i]; i++) {
        const char *candidate = names[i] + strspn(names[i], "-");
        int cost = 2 * compute_edit_distance(name, candidate);
        if (length > 2 && is_abbreviation(name, candidate)) {
            cost = min_int(cost, 3);
        }
        if (length > 2 && (strstr(candidate, name) || strstr(name, candidate) == name)) {
            cost = min_int(cost, length / 2 * 2 + 1);
        }
        if (cost < min_cost) {
            min_cost = cost;
            nearest = names[i];
        }
    }
    return nearest;
}

evc_status evc_fail_unknown(const char *kind, const char *name, const char *const *names) {
    const char *nearest = find_nearest_name(name, names);
    if (nearest) {
        return evc_fail(EVC_BAD_ARGUMENT, "unknown %s '%.80s'; did you mean '%s'?", kind, name,
                        nearest);
    }
    char list[800];
    evc_join_names(names, list, sizeof list);
    return evc_fail(EVC_BAD_ARGUMENT, "unknown %s '%.80s'; %s%s", kind, name,
                    names[0] ? "choose from " : "there are none", list);
}

evc_status evc_set_text(char **field, const char *text) {
    char *copy = strdup(text ? text : "");
    if (!copy) {
        return evc_out_of_memory();
    }
    free(*field);
    *field = copy;
    return EVC_OK;
}
