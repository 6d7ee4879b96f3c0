#include "experiments/sweep/axes.h"
#include "agents/network/stored_env.h"
#include "env/core/ranges.h"
#include "experiments/formats/strings.h"

#include <evocade/ini.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct axis_parser {
    evc_sweep_axes *axes;
    /* The request's pairs override the file, which cannot extend their axes or seeds. */
    bool has_explicit_seeds;
} axis_parser;

static bool matches_name(const char *key, const char *name) {
    return evc_is_same_name(evc_make_span(key), name);
}

/* ---- Seeds ---- */

static evc_status parse_seed(evc_span span, uint64_t *seed) {
    static const evc_option option = {.name = "a seed", .type = EVC_SEED};
    char text[EVC_VALUE_SIZE];
    return evc_option_parse(&option, evc_span_to_string(span, text), seed);
}

static evc_status add_seed_range(evc_sweep_axes *axes, uint64_t first, uint64_t last) {
    if (last < first) {
        return evc_fail(EVC_BAD_ARGUMENT, "seed range %" PRIu64 "-%" PRIu64 " is empty", first,
                        last);
    }
    if (last - first >= EVC_MAX_SWEEP_RUNS - axes->seeds.count) {
        return evc_fail(EVC_BAD_ARGUMENT, "a sweep has at most %d runs", EVC_MAX_SWEEP_RUNS);
    }
    for (uint64_t i = 0; i <= last - first; i++) {
        EVC_TRY(EVC_ARRAY_APPEND(&axes->seeds, first + i));
    }
    return EVC_OK;
}

static evc_status add_seeds(evc_sweep_axes *axes, const char *list, bool may_be_count) {
    uint64_t first, last;
    if (may_be_count && !strpbrk(list, ",|-")) {
        EVC_TRY(parse_seed(evc_make_span(list), &last));
        return add_seed_range(axes, 1, last);
    }
    for (const char *cursor = list; cursor;) {
        const evc_span range = evc_read_list_item(&cursor, ",|");
        const size_t dash = strcspn(range.start, ",|-");
        EVC_TRY(parse_seed((evc_span){.start = range.start, .length = dash}, &first));
        last = first;
        if (dash < range.length) {
            const evc_span end = {.start = range.start + dash + 1,
                                  .length = range.length - dash - 1};
            EVC_TRY(parse_seed(end, &last));
        }
        EVC_TRY(add_seed_range(axes, first, last));
    }
    return EVC_OK;
}

static int compare_seeds(const void *left, const void *right) {
    const uint64_t *first = left;
    const uint64_t *second = right;
    return (*first > *second) - (*first < *second);
}

static void sort_and_deduplicate_seeds(evc_sweep_axes *axes) {
    size_t unique_count = 1;
    qsort(axes->seeds.items, axes->seeds.count, sizeof *axes->seeds.items, compare_seeds);
    for (size_t i = 1; i < axes->seeds.count; i++) {
        if (axes->seeds.items[i] != axes->seeds.items[unique_count - 1]) {
            axes->seeds.items[unique_count++] = axes->seeds.items[i];
        }
    }
    axes->seeds.count = unique_count;
}

/* ---- Other keys ---- */

static evc_status check_value(const evc_option *option, const char *value) {
    char buffer[EVC_VALUE_SIZE];
    return evc_canonicalise_option(option, value, buffer, &value);
}

/* Methods may accept different values for one key. Each combination is validated later. */
static evc_status check_for_any_method(const char *key, const char *value) {
    evc_status status = EVC_BAD_ARGUMENT;
    for (int i = 0; evc_learner_at(i) && status != EVC_OK; i++) {
        const evc_option *option = evc_option_find(evc_learner_at(i)->options, key);
        if (option) {
            status = check_value(option, value);
        }
    }
    return status;
}

/* "0,5" and "1,000" are more likely to be one number than a list. */
static bool is_ambiguous(const evc_option *option, const char *list) {
    const char *comma = strchr(list, ',');
    if (!comma || list[strspn(list, "-0123456789,")]) {
        return false;
    }
    bool is_floating_point = option->type == EVC_FLOAT || option->type == EVC_DOUBLE;
    if (is_floating_point && comma == list + 1 && *list == '0' && comma == strrchr(list, ',')) {
        return true;
    }
    for (; comma; comma = strchr(comma + 1, ',')) {
        if (comma[1] == '0' && comma[2] && comma[2] != ',') {
            return true;
        }
    }
    return false;
}

/* Returns the option of the first game that has it, or null. */
static const evc_option *find_game_option(const evc_sweep_axes *axes, const char *key) {
    const evc_option *option = nullptr;
    for (int i = 0; i < axes->game_count && !option; i++) {
        option = evc_option_find(evc_env_describe(axes->envs[i])->options, key);
    }
    return option;
}

static evc_status add_values(evc_sweep_axis *axis, const evc_option *option, const char *list) {
    const bool has_commas =
        matches_name(axis->key, "hidden") || matches_name(axis->key, "schedule");
    const char *separator = strchr(list, '|') || has_commas ? "|" : ",";
    if (*separator == ',' && is_ambiguous(option, list)) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "%s: is '%.80s' one number or several? Write one with a point for its "
                        "fraction and no commas, or put '|' between several",
                        axis->key, list);
    }
    for (const char *cursor = list; cursor;) {
        if (axis->values.count == EVC_MAX_SWEEP_SETTINGS) {
            return evc_fail(EVC_BAD_ARGUMENT, "%s has over %d values", axis->key,
                            EVC_MAX_SWEEP_SETTINGS);
        }
        const evc_span span = evc_trim_span(evc_read_list_item(&cursor, separator));
        EVC_TRY(EVC_ARRAY_RESERVE(&axis->values, axis->values.count + 1));
        char *value = strndup(span.start, span.length);
        if (!value) {
            return evc_out_of_memory();
        }
        axis->values.items[axis->values.count++] = value;
        EVC_TRY(axis->scope == EVC_AXIS_METHOD ? check_for_any_method(axis->key, value)
                : axis->scope == EVC_AXIS_GAME ? evc_check_option_value(option, value)
                                               : check_value(option, value));
    }
    return EVC_OK;
}

/* Returns null past the last table. Tables 0 and 1 apply to every method. */
static const evc_option *get_settings_table(int index) {
    if (index < 2) {
        return index ? evc_limit_options : evc_train_options;
    }
    const evc_method_info *method = evc_learner_at(index - 2);
    return method ? method->options : nullptr;
}

static const evc_option *find_setting(const char *key, evc_sweep_axis *axis) {
    const evc_option *option = nullptr;
    for (int i = 0; !option && get_settings_table(i); i++) {
        option = evc_option_find(get_settings_table(i), key);
        axis->scope = i < 2 ? EVC_AXIS_TRAINING : EVC_AXIS_METHOD;
    }
    return option;
}

static constexpr int MAX_SUGGESTIONS = 512;

static void add_names(const evc_option *table, const char **names, int *count) {
    for (; table && table->name && *count < MAX_SUGGESTIONS; table++) {
        names[(*count)++] = table->name;
    }
}

static evc_status fail_unknown_key(const evc_option *game_options, bool may_be_setting,
                                   const char *key) {
    const char *names[MAX_SUGGESTIONS + 1] = {};
    int count = 0;
    if (may_be_setting) {
        names[count++] = "seeds";
    }
    add_names(game_options, names, &count);
    for (int i = 0; may_be_setting && get_settings_table(i); i++) {
        add_names(get_settings_table(i), names, &count);
    }
    return evc_fail_unknown(may_be_setting ? "setting" : "game option", key, names);
}

static evc_status add_key(const axis_parser *parser, const char *key, const char *list,
                          bool may_be_setting, bool may_be_option) {
    evc_sweep_axes *axes = parser->axes;
    if (may_be_setting && (matches_name(key, "seeds") || matches_name(key, "seed"))) {
        return parser->has_explicit_seeds ? EVC_OK
                                          : add_seeds(axes, list, matches_name(key, "seeds"));
    }
    const evc_option *game_options =
        may_be_option && axes->game_count ? evc_env_describe(axes->envs[0])->options : nullptr;
    evc_sweep_axis new_axis = {};
    const evc_option *option = may_be_setting ? find_setting(key, &new_axis) : nullptr;
    if (!option && may_be_option) {
        new_axis.scope = EVC_AXIS_GAME;
        option = find_game_option(axes, key);
    }
    if (!option) {
        return fail_unknown_key(game_options, may_be_setting, key);
    }
    new_axis.key = option->name;

    int index = 0;
    while (index < axes->count && (axes->items[index].scope != new_axis.scope ||
                                   !matches_name(key, axes->items[index].key))) {
        index++;
    }
    if (index < axes->explicit_count) {
        return EVC_OK;
    }
    if (index == EVC_MAX_AXES) {
        return evc_fail(EVC_BAD_ARGUMENT, "a sweep has at most %d keys", index);
    }
    if (index == axes->count) {
        axes->items[axes->count++] = new_axis;
    }
    return add_values(&axes->items[index], option, list);
}

static evc_status add_pairs(const axis_parser *parser, evc_pairs pairs, bool are_game_options) {
    for (; pairs && *pairs; pairs++) {
        evc_span span;
        const char *list;
        char key[EVC_VALUE_SIZE];
        if (!evc_split_pair(*pairs, &span, &list)) {
            return evc_fail(EVC_BAD_ARGUMENT, "'%.80s' is not KEY=VALUE", *pairs);
        }
        evc_span_to_string(span, key);
        EVC_TRY(add_key(parser, key, list, !are_game_options, are_game_options));
    }
    return EVC_OK;
}

static evc_status set_name(evc_sweep_axes *axes, const char *name) {
    if (axes->name) {
        return EVC_OK;
    }
    if (!name[strspn(name, "0123456789")] || strlen(name) > EVC_MAX_NAME) {
        return evc_fail(EVC_BAD_ARGUMENT, "name must be 1..%d bytes and not a number: '%.80s'",
                        EVC_MAX_NAME, name);
    }
    return evc_set_text(&axes->name, name);
}

static evc_status add_ini_entry(void *context, const char *section, const char *key,
                                const char *list) {
    const axis_parser *parser = context;
    if (!matches_name(section, "sweep")) {
        return EVC_OK;
    }
    return matches_name(key, "name") ? set_name(parser->axes, list)
                                     : add_key(parser, key, list, true, true);
}

static evc_status create_envs(const evc_sweep_request *request, evc_sweep_axes *axes) {
    while (axes->game_count < (request->suite ? EVC_SUITE_GAME_COUNT : 1)) {
        const evc_game *game = request->game;
        if (request->suite) {
            EVC_TRY(evc_game_find(request->suite->games[axes->game_count].name, &game));
        }
        EVC_TRY(evc_env_create(game, nullptr, &axes->envs[axes->game_count]));
        axes->game_count++;
    }
    return EVC_OK;
}

evc_status evc_read_sweep_axes(const evc_sweep_request *request, const char *task_name,
                               evc_sweep_axes *axes) {
    axis_parser parser = {.axes = axes};
    char name[EVC_MAX_NAME];
    if (!task_name) {
        EVC_TRY(create_envs(request, axes));
        task_name = request->suite ? request->suite->name : request->game->name;
    }
    if (request->name) {
        EVC_TRY(set_name(axes, request->name));
    }
    if (request->seeds) {
        EVC_TRY(add_seeds(axes, request->seeds, true));
    }
    EVC_TRY(add_pairs(&parser, request->settings, false));
    EVC_TRY(add_pairs(&parser, request->options, true));
    axes->explicit_count = axes->count;
    parser.has_explicit_seeds = axes->seeds.count;
    if (request->config) {
        EVC_TRY(evc_ini_read(request->config, add_ini_entry, &parser));
    }
    if (!axes->seeds.count) {
        EVC_TRY(add_seed_range(axes, 1, 10));
    }
    sort_and_deduplicate_seeds(axes);
    snprintf(name, sizeof name, "%s-sweep", task_name);
    return set_name(axes, name);
}

void evc_sweep_axes_free(evc_sweep_axes *axes) {
    for (evc_sweep_axis *axis = axes->items; axis < axes->items + axes->count; axis++) {
        for (size_t i = 0; i < axis->values.count; i++) {
            free(axis->values.items[i]);
        }
        free((void *)axis->values.items);
    }
    free(axes->seeds.items);
    free(axes->name);
    for (int i = 0; i < axes->game_count; i++) {
        evc_env_destroy(axes->envs[i]);
    }
}
