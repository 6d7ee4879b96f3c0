/* Option tables. A table describes the fields of a struct, and drives parsing, validation, help,
 * logging and the manual's tables.
 *
 * Values are passed as pairs: a NULL-terminated array of "key=value" strings, or NULL for none.
 * A later pair overrides an earlier one. Keys are case-insensitive, and '-' equals '_'.
 * Numbers are parsed and formatted independently of the locale. */
#ifndef EVOCADE_OPTIONS_H
#define EVOCADE_OPTIONS_H

#include <evocade/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef const char *const *evc_pairs;

/* A compound literal of pairs, for C only: EVC_PAIRS("gap=100", "difficulty=hard"). */
#define EVC_PAIRS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef enum evc_type {
    EVC_INT,    /* int32_t; 1e6 and 1_000_000 are accepted */
    EVC_COUNT,  /* int64_t */
    EVC_SEED,   /* uint64_t, any value */
    EVC_FLOAT,  /* float */
    EVC_DOUBLE, /* double */
    EVC_BOOL,   /* bool: true, yes, on, 1 or their opposites */
    EVC_CHOICE, /* int32_t: an index into `choices` */
    EVC_TEXT,   /* const char *, pointing into the parsed string */
} evc_type;

/* One entry of an option table. A zeroed entry terminates the table. */
typedef struct evc_option {
    const char *name;
    evc_type type;
    size_t offset;
    const char *preset; /* the default, as text; NULL leaves the field unchanged */
    double min, max;    /* inclusive */
    const char *help;
    const char *const *choices; /* NULL-terminated */
    const char *easy, *hard;    /* a game's defaults at these difficulties, if different */
} evc_option;

/* clang-format off */
#define EVC_TYPE_OF(value) _Generic((value), \
    int32_t: EVC_INT, int64_t: EVC_COUNT, uint64_t: EVC_SEED, float: EVC_FLOAT, \
    double: EVC_DOUBLE, bool: EVC_BOOL, const char *: EVC_TEXT)
/* clang-format on */

/* Initialisers for an entry that takes its name, type and offset from a struct field:
 *     {EVC_NUMBER(config, gap, "110", 40, 400, "height of the gap"), .hard = "90"} */
#define EVC_FIELD(owner, field, default_text, help_text) \
    .name = #field, .type = EVC_TYPE_OF(((owner *)0)->field), .offset = offsetof(owner, field), \
    .preset = (default_text), .help = (help_text)
#define EVC_NUMBER(owner, field, default_text, low, high, help_text) \
    EVC_FIELD(owner, field, default_text, help_text), .min = (low), .max = (high)
#define EVC_ONE_OF(owner, field, default_text, names, help_text) \
    .name = #field, .type = EVC_CHOICE, .offset = offsetof(owner, field), \
    .preset = (default_text), .choices = (names), .help = (help_text)

/* Buffer size for any formatted range, and any formatted value other than EVC_TEXT. */
enum { EVC_VALUE_SIZE = 128 };

/* Returns the entry named `name`, or NULL. */
const evc_option *evc_option_find(const evc_option *table, const char *name);

/* Validates `text` and stores it in the option's field of `target`. */
evc_status evc_option_parse(const evc_option *option, const char *text, void *target);

/* Formats the field as text that parses back to the same bits. May return `buffer`. */
const char *evc_option_format(const evc_option *option, const void *target,
                              char buffer[EVC_VALUE_SIZE]);

/* Formats the accepted values, such as "40..400" or "easy, normal, hard". May return `buffer`. */
const char *evc_option_range(const evc_option *option, char buffer[EVC_VALUE_SIZE]);

/* Sets every field of `target` that has a default. */
evc_status evc_options_preset(const evc_option *table, void *target);

/* Parses `pairs` into `target`. The error for an unknown key suggests the nearest valid key, and
 * names `owner` as the owner of the options. */
evc_status evc_options_apply(const evc_option *table, const char *owner, evc_pairs pairs,
                             void *target);

/* Returns the last value of `key`, or NULL. */
const char *evc_pairs_get(evc_pairs pairs, const char *key);

/* A list of pairs with unique keys, which owns its strings. Zero-initialise it. */
typedef struct evc_settings {
    char **items;
    size_t count;
} evc_settings;

evc_status evc_settings_set(evc_settings *settings, const char *key, const char *value);
evc_status evc_settings_add(evc_settings *settings, evc_pairs pairs);
/* Adds every field of `target`, except EVC_TEXT fields that are NULL. */
evc_status evc_settings_record(evc_settings *settings, const evc_option *table, const void *target);
/* Returns a view of the list, valid until the list is modified. */
evc_pairs evc_settings_pairs(const evc_settings *settings);
void evc_settings_free(evc_settings *settings);

/* Fails with "unknown KIND 'NAME'; did you mean 'NEAREST'?". `names` is NULL-terminated. */
evc_status evc_fail_unknown(const char *kind, const char *name, const char *const *names);

#ifdef __cplusplus
}
#endif
#endif
