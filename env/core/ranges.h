/* Option ranges, such as gravity=0.4..0.7. An environment with ranges holds a table of instances,
 * each an environment with fixed options, and a level's seed selects one of them. */
#pragma once

#include <evocade/options.h>

enum {
    EVC_MAX_RANGES = 8,
    EVC_MAX_INSTANCES = 256,
    EVC_REAL_RANGE_VALUES = 64, /* evenly spaced values of a non-integer range */
};

typedef struct evc_range {
    const evc_option *option;
    double low, high; /* inclusive */
} evc_range;

typedef struct evc_range_set {
    evc_range items[EVC_MAX_RANGES];
    int count;
} evc_range_set;

/* Returns whether the whole of `text`, which may be null, is NUMBER..NUMBER. */
bool evc_is_range(const char *text);

/* Parses a range of `option`, or one number as a range with low == high. */
evc_status evc_parse_range(const evc_option *option, const char *text, evc_range *range);

/* Validates a value or a range of a game option. */
evc_status evc_check_option_value(const evc_option *option, const char *text);

/* Rounds the bounds to the option's type, and writes "LOW..HIGH", or one number if they are equal.
 */
void evc_format_range(evc_range range, char text[EVC_VALUE_SIZE]);

int evc_count_instances(const evc_range_set *ranges);

/* Each sets every ranged option in `options` to one value. Corner `index` has the upper bound of
 * range i if its bit i is set, and otherwise the lower. */
evc_status evc_set_instance_values(const evc_range_set *ranges, int index, evc_settings *options);
evc_status evc_set_corner_values(const evc_range_set *ranges, int index, evc_settings *options);
