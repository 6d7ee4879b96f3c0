/* A label names only explicit choices. Method settings are therefore compared only among runs of
 * the same method, and game options among runs of the same game: the label "es" already implies a
 * larger population than "ga". A run's `differences` list those implied settings too. */
#include "experiments/statistics/labels.h"
#include "base/hash.h"
#include "experiments/formats/strings.h"
#include "experiments/statistics/measures.h"

#include <evocade/train.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static constexpr size_t MAX_VALUE_LENGTH = 40;

typedef enum property_category {
    GAME,
    PROTOCOL,
    OPTIONS,
    LEVEL,
    LIMITS,
    METHOD,
    CATEGORY_COUNT
} property_category;

typedef struct run_properties {
    const evc_run *run;
    evc_settings all; /* every key that evc_selection.by accepts */
    evc_settings by_category[CATEGORY_COUNT];
    /* Per category, the first comparable run. Its `differing_keys` accumulates the keys that differ
     * among all runs comparable with it. */
    struct run_properties *reference[CATEGORY_COUNT];
    evc_settings differing_keys[CATEGORY_COUNT];
} run_properties;

static const char *get_setting(const evc_settings *settings, const char *key) {
    return evc_pairs_get(evc_settings_pairs(settings), key);
}

bool evc_is_same_setting(const evc_settings *first, const evc_settings *second, const char *key) {
    const char *first_value = get_setting(first, key);
    const char *second_value = get_setting(second, key);
    return first_value && second_value ? strcmp(first_value, second_value) == 0
                                       : first_value == second_value;
}

/* Copies the key of "key=value" into `key`, and returns it. */
static const char *copy_key(const char *pair, char key[EVC_VALUE_SIZE]) {
    return evc_span_to_string(evc_get_pair_key(pair), key);
}

static evc_status set_number(evc_settings *settings, const char *key, uint64_t number) {
    char text[EVC_VALUE_SIZE];
    snprintf(text, sizeof text, "%" PRIu64, number);
    return evc_settings_set(settings, key, text);
}

/* False for the seed, and for settings that have no effect on the run's results. */
static bool is_relevant_setting(const evc_run *run, const char *key) {
    if (!strcmp(key, "seed") || !strcmp(key, "log") || !strcmp(key, "algo") ||
        !strcmp(key, "from")) {
        return false;
    }
    if (run->state == EVC_RUN_OUTSIDE || !evc_option_find(evc_train_options, key)) {
        return true;
    }
    for (const evc_option *limit = evc_limit_options; limit->name; limit++) {
        if (!strcmp(key, "budget") && get_setting(&run->settings, limit->name)) {
            return false;
        }
    }
    const evc_method_info *method;
    return evc_learner_find(run->algo, &method) != EVC_OK || evc_learner_uses_setting(method, key);
}

static evc_status collect_training_settings(run_properties *properties) {
    const evc_run *run = properties->run;
    char key[EVC_VALUE_SIZE];
    for (evc_pairs pair = evc_settings_pairs(&run->settings); *pair; pair++) {
        if (is_relevant_setting(run, copy_key(*pair, key))) {
            bool is_limit = evc_option_find(evc_limit_options, key);
            EVC_TRY(evc_settings_add(&properties->by_category[is_limit ? LIMITS : METHOD],
                                     EVC_PAIRS(*pair)));
        }
    }
    EVC_TRY(evc_describe_lineage(run, &properties->by_category[METHOD]));
    if (run->state != EVC_RUN_OUTSIDE) {
        EVC_TRY(set_number(&properties->by_category[PROTOCOL], "protocol_version",
                           (uint64_t)run->protocol_version));
    }
    return evc_settings_add(&properties->by_category[METHOD], evc_settings_pairs(&run->method));
}

static evc_status collect_properties(run_properties *properties) {
    const evc_run *run = properties->run;
    EVC_TRY(evc_settings_set(&properties->by_category[GAME], "game", run->game));
    EVC_TRY(evc_settings_add(&properties->by_category[OPTIONS], evc_settings_pairs(&run->changes)));
    EVC_TRY(
        set_number(&properties->by_category[OPTIONS], "game_version", (uint64_t)run->game_version));
    /* A level file may change between runs. */
    const char *level_text = get_setting(&run->options, "level_text");
    if (level_text) {
        EVC_TRY(evc_settings_set(&properties->by_category[LEVEL], "level_text", level_text));
    }
    EVC_TRY(collect_training_settings(properties));
    EVC_TRY(
        set_number(&properties->by_category[METHOD], "algo_version", (uint64_t)run->algo_version));
    EVC_TRY(evc_settings_add(&properties->all, evc_settings_pairs(&run->options)));
    for (property_category category = GAME; category < CATEGORY_COUNT; category++) {
        EVC_TRY(evc_settings_add(&properties->all,
                                 evc_settings_pairs(&properties->by_category[category])));
    }
    EVC_TRY(evc_settings_set(&properties->all, "algo", run->algo));
    EVC_TRY(evc_settings_set(&properties->all, "name", run->name));
    EVC_TRY(evc_settings_set(&properties->all, "sweep", run->sweep));
    EVC_TRY(set_number(&properties->all, "run", (uint64_t)run->id));
    return set_number(&properties->all, "seed", run->seed);
}

static bool is_comparable(const evc_run *first, const evc_run *second, property_category category) {
    if (category == GAME) {
        return true;
    }
    const bool has_same_origin =
        (first->state == EVC_RUN_OUTSIDE) == (second->state == EVC_RUN_OUTSIDE);
    if (category == PROTOCOL) {
        return has_same_origin;
    }
    if (strcmp(first->game, second->game) != 0) {
        return false;
    }
    if (category == LEVEL) {
        return evc_is_same_setting(&first->options, &second->options, "level");
    }
    if (category == LIMITS) {
        return has_same_origin;
    }
    return category == OPTIONS || strcmp(first->algo, second->algo) == 0;
}

/* Adds to `keys` each key of `first` that `second` lacks or has another value for. */
static evc_status add_differences(const evc_settings *first, const evc_settings *second,
                                  evc_settings *keys) {
    char key[EVC_VALUE_SIZE];
    for (evc_pairs pair = evc_settings_pairs(first); *pair; pair++) {
        if (!evc_is_same_setting(first, second, copy_key(*pair, key))) {
            EVC_TRY(evc_settings_set(keys, key, ""));
        }
    }
    return EVC_OK;
}

static evc_status record_differences(run_properties *all_properties, run_properties *properties) {
    for (property_category category = GAME; category < CATEGORY_COUNT; category++) {
        run_properties *reference = all_properties;
        while (!is_comparable(reference->run, properties->run, category)) {
            reference++;
        }
        properties->reference[category] = reference;
        EVC_TRY(add_differences(&properties->by_category[category],
                                &reference->by_category[category],
                                &reference->differing_keys[category]));
        EVC_TRY(add_differences(&reference->by_category[category],
                                &properties->by_category[category],
                                &reference->differing_keys[category]));
    }
    return EVC_OK;
}

/* True if `key` differs among the runs that are comparable with this one in `category`. */
static bool differs_in(const run_properties *properties, property_category category,
                       const char *key) {
    return get_setting(&properties->reference[category]->differing_keys[category], key);
}

static bool differs_in_task(const run_properties *properties, const char *key) {
    return differs_in(properties, OPTIONS, key) || differs_in(properties, LEVEL, key);
}

static bool differs_in_method(const run_properties *properties, const char *key) {
    return differs_in(properties, PROTOCOL, key) || differs_in(properties, LIMITS, key) ||
           differs_in(properties, METHOD, key);
}

/* A long or multi-line value, such as a level's text, is replaced by its hash. */
static const char *abbreviate_value(const char *value, char buffer[EVC_VALUE_SIZE]) {
    if (strlen(value) <= MAX_VALUE_LENGTH && !strchr(value, '\n')) {
        return value;
    }
    snprintf(buffer, EVC_VALUE_SIZE, "#%08" PRIx32, (uint32_t)evc_hash_text(0, value));
    return buffer;
}

static void write_property(FILE *out, const run_properties *properties, const char *key) {
    const char *value = get_setting(&properties->all, key);
    bool omit_key = evc_is_same_name(evc_make_span(key), "game") ||
                    evc_is_same_name(evc_make_span(key), "algo") ||
                    evc_is_same_name(evc_make_span(key), "name");
    if (!value || (omit_key && !*value)) {
        return;
    }
    if (ftell(out)) {
        fputs(", ", out);
    }
    if (omit_key) {
        fputs(value, out);
    } else {
        char buffer[EVC_VALUE_SIZE];
        fprintf(out, "%s=%s", key, abbreviate_value(value, buffer));
    }
}

/* Input of the functions that write_to_string calls. */
typedef struct label_context {
    const run_properties *runs;
    const run_properties *current;
    size_t count;
    const evc_settings *group_keys; /* null to group by every differing key */
} label_context;

static void write_chosen_keys(FILE *out, const label_context *context, bool include_task) {
    const run_properties *properties = context->current;
    char key[EVC_VALUE_SIZE];
    for (evc_pairs pair = evc_settings_pairs(context->group_keys); *pair; pair++) {
        copy_key(*pair, key);
        if (include_task ||
            (strcmp(key, "game") != 0 && !get_setting(&properties->run->options, key))) {
            write_property(out, properties, key);
        }
    }
    if (!ftell(out)) {
        fputs(include_task ? "others" : "all", out);
    }
    /* Steps and champions of different protocols have different meanings, so they never pool. */
    if (differs_in(properties, PROTOCOL, "protocol_version") &&
        !get_setting(context->group_keys, "protocol_version")) {
        write_property(out, properties, "protocol_version");
    }
}

static void write_differing_keys(FILE *out, const label_context *context, bool include_task) {
    const run_properties *properties = context->current;
    char key[EVC_VALUE_SIZE];
    if (include_task && differs_in(properties, GAME, "game")) {
        write_property(out, properties, "game");
    }
    write_property(out, properties, "algo");
    for (evc_pairs pair = evc_settings_pairs(&properties->all); *pair; pair++) {
        copy_key(*pair, key);
        if (differs_in_method(properties, key) ||
            (include_task && differs_in_task(properties, key))) {
            write_property(out, properties, key);
        }
    }
}

static void write_label(FILE *out, const label_context *context) {
    (context->group_keys ? write_chosen_keys : write_differing_keys)(out, context, true);
}

static void write_method(FILE *out, const label_context *context) {
    (context->group_keys ? write_chosen_keys : write_differing_keys)(out, context, false);
}

static void write_task(FILE *out, const label_context *context) {
    const run_properties *properties = context->current;
    char key[EVC_VALUE_SIZE];
    write_property(out, properties, "game");
    for (evc_pairs pair = evc_settings_pairs(&properties->all); *pair; pair++) {
        copy_key(*pair, key);
        const bool is_group_key = context->group_keys && get_setting(context->group_keys, key);
        if (!is_group_key &&
            (get_setting(&properties->run->changes, key) || differs_in_task(properties, key))) {
            write_property(out, properties, key);
        }
    }
}

static bool is_common_change(const label_context *context, const char *key) {
    for (size_t i = 1; i < context->count; i++) {
        if (!evc_is_same_setting(&context->runs[0].run->changes, &context->runs[i].run->changes,
                                 key)) {
            return false;
        }
    }
    return true;
}

static void write_common_setting(FILE *out, const label_context *context) {
    char key[EVC_VALUE_SIZE];
    if (differs_in(context->runs, GAME, "game")) {
        fputs("several games", out);
    } else {
        write_property(out, context->runs, "game");
    }
    for (evc_pairs pair = evc_settings_pairs(&context->runs->run->changes); *pair; pair++) {
        if (is_common_change(context, copy_key(*pair, key))) {
            write_property(out, context->runs, key);
        }
    }
}

static evc_status write_to_string(void (*write)(FILE *, const label_context *),
                                  const label_context *context, char **text) {
    size_t size;
    FILE *out = open_memstream(text, &size);
    if (!out) {
        return evc_out_of_memory();
    }
    write(out, context);
    return fclose(out) == 0 ? EVC_OK : evc_out_of_memory();
}

static evc_status check_key(const label_context *context, const char *key) {
    for (size_t i = 0; i < context->count; i++) {
        if (get_setting(&context->runs[i].all, key)) {
            return EVC_OK;
        }
    }
    const evc_settings *known_keys = &context->runs->all;
    char **names = calloc(known_keys->count + 1, sizeof *names);
    if (!names) {
        return evc_out_of_memory();
    }
    for (size_t i = 0; i < known_keys->count; i++) {
        const evc_span name = evc_get_pair_key(known_keys->items[i]);
        names[i] = strndup(name.start, name.length);
    }
    evc_status status = evc_fail_unknown("key to group by", key, (const char *const *)names);
    for (size_t i = 0; i < known_keys->count; i++) {
        free(names[i]);
    }
    free(names);
    return status;
}

static evc_status parse_group_keys(const label_context *context, const char *list,
                                   evc_settings *keys) {
    for (const char *cursor = list; cursor;) {
        char key[EVC_VALUE_SIZE];
        evc_span_to_string(evc_trim_span(evc_read_list_item(&cursor, ",")), key);
        EVC_TRY(check_key(context, key));
        EVC_TRY(evc_settings_set(keys, key, ""));
    }
    return EVC_OK;
}

/* The training settings and method options that have several values, across methods and games. */
typedef struct setting_census {
    evc_settings first_values, differing_keys;
} setting_census;

static evc_status add_to_census(setting_census *census, const char *key, const char *value) {
    const char *first_value = get_setting(&census->first_values, key);
    if (!first_value) {
        return evc_settings_set(&census->first_values, key, value);
    }
    return strcmp(first_value, value) == 0 ? EVC_OK
                                           : evc_settings_set(&census->differing_keys, key, "");
}

static evc_status take_census(const label_context *context, setting_census *census) {
    char key[EVC_VALUE_SIZE];
    for (const run_properties *properties = context->runs;
         properties < context->runs + context->count; properties++) {
        EVC_TRY(add_to_census(census, "algo", properties->run->algo));
        for (property_category category = LIMITS; category <= METHOD; category++) {
            for (evc_pairs pair = evc_settings_pairs(&properties->by_category[category]); *pair;
                 pair++) {
                /* Versions of different methods are unrelated. */
                if (strcmp(copy_key(*pair, key), "algo_version") != 0) {
                    EVC_TRY(add_to_census(census, key, evc_get_pair_value(*pair)));
                }
            }
        }
    }
    return EVC_OK;
}

static evc_status list_differences(const run_properties *properties, const setting_census *census,
                                   evc_settings *differences) {
    const bool has_several_games = differs_in(properties, GAME, "game");
    char key[EVC_VALUE_SIZE];
    char buffer[EVC_VALUE_SIZE];
    for (evc_pairs pair = evc_settings_pairs(&properties->all); *pair; pair++) {
        copy_key(*pair, key);
        if (differs_in(properties, GAME, key) || differs_in_task(properties, key) ||
            differs_in_method(properties, key) || get_setting(&census->differing_keys, key) ||
            (has_several_games && get_setting(&properties->run->changes, key)) ||
            !strcmp(key, "from")) {
            EVC_TRY(evc_settings_set(differences, key,
                                     abbreviate_value(evc_get_pair_value(*pair), buffer)));
        }
    }
    return EVC_OK;
}

static evc_status compute_differences(const label_context *context, evc_labelled_run *runs) {
    setting_census census = {};
    evc_status status = take_census(context, &census);
    for (size_t i = 0; i < context->count && status == EVC_OK; i++) {
        status = list_differences(&context->runs[i], &census, &runs[i].differences);
    }
    evc_settings_free(&census.first_values);
    evc_settings_free(&census.differing_keys);
    return status;
}

static evc_status compute_labels(run_properties *all_properties, evc_labelled_run *runs,
                                 size_t count, const char *group_by, evc_settings *keys,
                                 char **common_setting) {
    label_context context = {
        .runs = all_properties, .count = count, .group_keys = group_by ? keys : nullptr};
    for (size_t i = 0; i < count; i++) {
        all_properties[i].run = runs[i].run;
        EVC_TRY(collect_properties(&all_properties[i]));
        EVC_TRY(record_differences(all_properties, &all_properties[i]));
    }
    if (group_by) {
        EVC_TRY(parse_group_keys(&context, group_by, keys));
    }
    for (size_t i = 0; i < count; i++) {
        context.current = &all_properties[i];
        EVC_TRY(write_to_string(write_label, &context, &runs[i].label));
        EVC_TRY(write_to_string(write_task, &context, &runs[i].task));
        EVC_TRY(write_to_string(write_method, &context, &runs[i].method));
    }
    EVC_TRY(compute_differences(&context, runs));
    return write_to_string(write_common_setting, &context, common_setting);
}

evc_status evc_label_runs(evc_labelled_run *runs, size_t count, const char *group_by,
                          char **common_setting) {
    run_properties *all_properties = calloc(count, sizeof *all_properties);
    if (!all_properties) {
        return evc_out_of_memory();
    }
    evc_settings keys = {};
    evc_status status =
        compute_labels(all_properties, runs, count, group_by, &keys, common_setting);
    for (run_properties *properties = all_properties; properties < all_properties + count;
         properties++) {
        evc_settings_free(&properties->all);
        for (property_category category = GAME; category < CATEGORY_COUNT; category++) {
            evc_settings_free(&properties->by_category[category]);
            evc_settings_free(&properties->differing_keys[category]);
        }
    }
    evc_settings_free(&keys);
    free(all_properties);
    return status;
}
