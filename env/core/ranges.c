#include "env/core/ranges.h"
#include "base/text.h"

#include <evocade/random.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool split_range(const char *text, double *low, double *high) {
    const char *separator = text ? strstr(text, "..") : nullptr;
    if (!separator || separator[2] == '.') {
        return false;
    }
    const evc_span low_text = {.start = text, .length = (size_t)(separator - text)};
    return evc_parse_number(evc_trim_span(low_text), low) &&
           evc_parse_number(evc_trim_span(evc_make_span(separator + 2)), high);
}

bool evc_is_range(const char *text) {
    double low, high;
    return split_range(text, &low, &high);
}

/* The built-in levels are numbered. */
static bool is_level_option(const evc_option *option) {
    return option->type == EVC_TEXT && strcmp(option->name, "level") == 0;
}

static bool is_integer_option(const evc_option *option) {
    return option->type == EVC_INT || option->type == EVC_COUNT || is_level_option(option);
}

static evc_status check_value(const evc_option *option, const char *text) {
    alignas(max_align_t) char value[sizeof(max_align_t)];
    evc_option standalone = *option;
    standalone.offset = 0;
    return evc_option_parse(&standalone, text, value);
}

static evc_status check_bound(const evc_option *option, double bound) {
    static const evc_option level_option = {.name = "level", .type = EVC_INT, .max = 1e6};
    char text[EVC_VALUE_SIZE];
    evc_format_number(bound, false, text, sizeof text);
    return check_value(is_level_option(option) ? &level_option : option, text);
}

evc_status evc_parse_range(const evc_option *option, const char *text, evc_range *range) {
    *range = (evc_range){.option = option};
    if (!is_integer_option(option) && option->type != EVC_FLOAT && option->type != EVC_DOUBLE) {
        return evc_fail(EVC_BAD_ARGUMENT, "%s is not a number, so it cannot vary", option->name);
    }
    if (!split_range(text, &range->low, &range->high)) {
        if (!evc_parse_number(evc_trim_span(evc_make_span(text)), &range->low)) {
            return evc_fail(EVC_BAD_ARGUMENT, "%s must be a number or LOW..HIGH, not '%.80s'",
                            option->name, text);
        }
        range->high = range->low;
    }
    EVC_TRY(check_bound(option, range->low));
    EVC_TRY(check_bound(option, range->high));
    if (range->low > range->high) {
        return evc_fail(EVC_BAD_ARGUMENT, "the range %s=%.80s is empty: LOW exceeds HIGH",
                        option->name, text);
    }
    return EVC_OK;
}

evc_status evc_check_option_value(const evc_option *option, const char *text) {
    return evc_is_range(text) ? evc_parse_range(option, text, &(evc_range){})
                              : check_value(option, text);
}

static double round_value(const evc_option *option, double value) {
    if (is_integer_option(option)) {
        return floor(value + 0.5);
    }
    return option->type == EVC_FLOAT ? (float)value : value;
}

void evc_format_range(evc_range range, char text[EVC_VALUE_SIZE]) {
    const bool is_float = range.option->type == EVC_FLOAT;
    const double low = round_value(range.option, range.low);
    const double high = round_value(range.option, range.high);
    char low_text[EVC_VALUE_SIZE / 4], high_text[EVC_VALUE_SIZE / 4];
    evc_format_number(low, is_float, low_text, sizeof low_text);
    evc_format_number(high, is_float, high_text, sizeof high_text);
    snprintf(text, EVC_VALUE_SIZE, "%s%s%s", low_text, low == high ? "" : "..",
             low == high ? "" : high_text);
}

/* Rounds a bound to the number that its canonical text denotes, so that the stored range gives the
 * same values as the original text. */
static double canonicalise_bound(const evc_option *option, double bound) {
    char text[EVC_VALUE_SIZE];
    evc_format_range((evc_range){.option = option, .low = bound, .high = bound}, text);
    evc_parse_number(evc_make_span(text), &bound);
    return bound;
}

static int count_values(const evc_range *range) {
    if (round_value(range->option, range->low) == round_value(range->option, range->high)) {
        return 1;
    }
    return is_integer_option(range->option)
               ? (int)fmin(range->high - range->low + 1, EVC_MAX_INSTANCES)
               : EVC_REAL_RANGE_VALUES;
}

static double count_combinations(const evc_range_set *ranges) {
    double count = 1;
    for (int i = 0; i < ranges->count; i++) {
        count *= count_values(&ranges->items[i]);
    }
    return count;
}

int evc_count_instances(const evc_range_set *ranges) {
    return (int)fmin(count_combinations(ranges), EVC_MAX_INSTANCES);
}

/* Sets the option to value `index` of `count` evenly spaced ones, which include both bounds. */
static evc_status set_value(const evc_range *range, int index, int count, evc_settings *options) {
    const double low = canonicalise_bound(range->option, range->low);
    const double high = canonicalise_bound(range->option, range->high);
    const double value = index == count - 1 ? high : low + (high - low) * index / (count - 1);
    char text[EVC_VALUE_SIZE];
    evc_format_range((evc_range){.option = range->option, .low = value, .high = value}, text);
    return evc_settings_set(options, range->option->name, text);
}

/* Returns element `index` of a fixed pseudorandom permutation of 0..255: a Feistel network. */
static int permute_index(int range_index, int index) {
    static_assert(EVC_MAX_INSTANCES == 256);
    uint32_t left = (uint32_t)index >> 4;
    uint32_t right = (uint32_t)index & 15;
    for (uint32_t round = 0; round < 6; round++) {
        const evc_bits bits = evc_philox((uint64_t)range_index, right, round, 0, EVC_FOR_EPISODES);
        const uint32_t mixed = left ^ (bits.a & 15);
        left = right;
        right = mixed;
    }
    return (int)(left << 4 | right);
}

/* The instances are every combination of values if there are few enough, and otherwise a Latin
 * hypercube sample of them. */
evc_status evc_set_instance_values(const evc_range_set *ranges, int index, evc_settings *options) {
    const bool is_sample = count_combinations(ranges) > EVC_MAX_INSTANCES;
    int digits = index;
    for (int i = 0; i < ranges->count; i++) {
        const int count = count_values(&ranges->items[i]);
        const int value_index =
            is_sample ? permute_index(i, index) * count / EVC_MAX_INSTANCES : digits % count;
        digits /= count;
        EVC_TRY(set_value(&ranges->items[i], value_index, count, options));
    }
    return EVC_OK;
}

evc_status evc_set_corner_values(const evc_range_set *ranges, int index, evc_settings *options) {
    for (int i = 0; i < ranges->count; i++) {
        EVC_TRY(set_value(&ranges->items[i], index >> i & 1, 2, options));
    }
    return EVC_OK;
}
