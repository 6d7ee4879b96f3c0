/* Creation of an environment whose options may have ranges. */
#include "base/text.h"
#include "env/core/block.h"
#include "env/core/level.h"
#include "env/core/ranges.h"

#include <stdio.h>

typedef struct env_builder {
    const evc_game *game;
    evc_env *default_env; /* owns the option table that `ranges` points into */
    evc_range_set ranges;
    evc_settings options; /* of the next instance */
} env_builder;

static bool contains_range(evc_pairs options, const evc_level *level) {
    for (; options && *options; options++) {
        if (evc_is_range(evc_get_pair_value(*options))) {
            return true;
        }
    }
    for (int i = 0; i < level->key_count; i++) {
        if (evc_is_range(evc_get_pair_value(level->keys[i].pair))) {
            return true;
        }
    }
    return false;
}

/* The level file is replaced by its text, so that it is read once. */
static evc_status collect_options(env_builder *builder, evc_pairs options, const evc_level *level) {
    for (int i = 0; i < level->key_count; i++) {
        if (evc_is_range(evc_get_pair_value(level->keys[i].pair))) {
            EVC_TRY(evc_settings_add(&builder->options, EVC_PAIRS(level->keys[i].pair)));
        }
    }
    EVC_TRY(evc_settings_add(&builder->options, options));
    return level->text ? evc_settings_set(&builder->options, "level_text", level->text) : EVC_OK;
}

static evc_status parse_ranges(env_builder *builder) {
    evc_range_set *ranges = &builder->ranges;
    EVC_TRY(evc_create_fixed_env(builder->game, nullptr, &(evc_level){}, &builder->default_env));
    for (const evc_option *option = builder->default_env->options; option->name; option++) {
        const char *value = evc_pairs_get(evc_settings_pairs(&builder->options), option->name);
        if (!evc_is_range(value)) {
            continue;
        }
        if (ranges->count == EVC_MAX_RANGES) {
            return evc_fail(EVC_BAD_ARGUMENT, "at most %d options can have a range",
                            EVC_MAX_RANGES);
        }
        EVC_TRY(evc_parse_range(option, value, &ranges->items[ranges->count]));
        ranges->count++;
    }
    return EVC_OK;
}

/* Prefixes the current error with the values of the ranged options. */
/* Prefixes the error message with the values of the ranged options. */
static void describe_invalid_combination(const env_builder *builder, evc_status status) {
    char values[EVC_MAX_RANGES * EVC_VALUE_SIZE] = "";
    for (int i = 0; i < builder->ranges.count; i++) {
        const char *name = builder->ranges.items[i].option->name;
        snprintf(values + strlen(values), EVC_VALUE_SIZE, "%s%s=%s", i ? ", " : "", name,
                 evc_pairs_get(evc_settings_pairs(&builder->options), name));
    }
    if (*values) {
        (void)evc_fail(status, "with %s: %s", values, evc_error());
    }
}

static evc_status create_instance(const env_builder *builder, evc_env **instance) {
    const evc_pairs options = evc_settings_pairs(&builder->options);
    evc_level level = {};
    evc_status status = EVC_OK;
    if (builder->game->tiles && evc_level_needs_file(builder->game, options)) {
        status = evc_fail(EVC_BAD_ARGUMENT, "%s has no built-in level %s", builder->game->name,
                          evc_pairs_get(options, "level"));
    } else if (builder->game->tiles) {
        status = evc_level_open(builder->game, options, &level);
    }
    if (status == EVC_OK) {
        status = evc_create_fixed_env(builder->game, options, &level, instance);
    }
    evc_level_free(&level);
    if (status != EVC_OK) {
        describe_invalid_combination(builder, status);
    }
    return status;
}

/* A sample of the combinations omits most corners, which are where constraints fail first. */
static evc_status check_corners(env_builder *builder) {
    for (int index = 0; index < 1 << builder->ranges.count; index++) {
        evc_env *corner = nullptr;
        EVC_TRY(evc_set_corner_values(&builder->ranges, index, &builder->options));
        EVC_TRY(create_instance(builder, &corner));
        evc_env_destroy(corner);
    }
    return EVC_OK;
}

evc_status evc_check_same_spaces(const evc_env *first, const evc_env *second) {
    bool is_same = first->game == second->game &&
                   first->info.observation_size == second->info.observation_size &&
                   first->common->observation == second->common->observation &&
                   first->info.action_count == second->info.action_count;
    for (int i = 0; is_same && !first->info.grid.rows && i < first->info.observation_size; i++) {
        is_same = strcmp(first->info.senses[i].name, second->info.senses[i].name) == 0;
    }
    return is_same ? EVC_OK
                   : evc_fail(EVC_BAD_ARGUMENT,
                              "options that change the observation or action space cannot vary");
}

static evc_status check_instance(const evc_env *env, const evc_env *instance) {
    if (instance->info.frame_skip != env->info.frame_skip) {
        return evc_fail(EVC_BAD_ARGUMENT, "frame_skip cannot vary between levels");
    }
    return evc_check_same_spaces(env, instance);
}

static evc_status create_instances(env_builder *builder, evc_env *env) {
    const int count = evc_count_instances(&builder->ranges);
    env->instances = calloc((size_t)count, sizeof(evc_env *));
    if (!env->instances) {
        return evc_out_of_memory();
    }
    env->info.instance_count = count;
    for (int i = 0; i < count; i++) {
        EVC_TRY(evc_set_instance_values(&builder->ranges, i, &builder->options));
        EVC_TRY(create_instance(builder, &env->instances[i]));
        const evc_env *instance = env->instances[i];
        if (check_instance(env, instance) != EVC_OK) {
            describe_invalid_combination(builder, EVC_BAD_ARGUMENT);
            return EVC_BAD_ARGUMENT;
        }
        if (instance->info.max_steps > env->info.max_steps) {
            env->info.max_steps = instance->info.max_steps;
        }
    }
    return EVC_OK;
}

static bool is_constant(const evc_env *env, const char *name, const char *value) {
    for (int i = 0; value && i < env->info.instance_count; i++) {
        const char *other = evc_pairs_get(env->instances[i]->info.settings, name);
        if (!other || strcmp(other, value) != 0) {
            return false;
        }
    }
    return value;
}

/* An option that the levels of level=LOW..HIGH set to different values is omitted, since a stored
 * value would override them all. */
static evc_status record_settings(const env_builder *builder, evc_env *env) {
    evc_settings_free(&env->settings);
    const evc_range *range = builder->ranges.items;
    const evc_range *ranges_end = range + builder->ranges.count;
    for (const evc_option *option = builder->default_env->options; option->name; option++) {
        const char *value = evc_pairs_get(env->instances[0]->info.settings, option->name);
        if (range < ranges_end && range->option == option) {
            char text[EVC_VALUE_SIZE];
            evc_format_range(*range, text);
            EVC_TRY(evc_settings_set(&env->settings, option->name, text));
            range++;
        } else if (is_constant(env, option->name, value)) {
            EVC_TRY(evc_settings_set(&env->settings, option->name, value));
        }
    }
    evc_publish_settings(env);
    return EVC_OK;
}

static evc_status build_env(env_builder *builder, evc_pairs options, const evc_level *level,
                            evc_env **env) {
    EVC_TRY(collect_options(builder, options, level));
    EVC_TRY(parse_ranges(builder));
    EVC_TRY(check_corners(builder));
    EVC_TRY(evc_set_instance_values(&builder->ranges, 0, &builder->options));
    EVC_TRY(create_instance(builder, env));
    if (evc_count_instances(&builder->ranges) == 1) {
        return EVC_OK;
    }
    EVC_TRY(create_instances(builder, *env));
    return record_settings(builder, *env);
}

evc_status evc_env_create(const evc_game *game, evc_pairs options, evc_env **env) {
    *env = nullptr;
    evc_level level = {};
    env_builder builder = {.game = game};
    evc_status status = game->tiles ? evc_level_open(game, options, &level) : EVC_OK;
    if (status == EVC_OK) {
        status = contains_range(options, &level) ? build_env(&builder, options, &level, env)
                                                 : evc_create_fixed_env(game, options, &level, env);
    }
    if (status != EVC_OK) {
        evc_env_destroy(*env);
        *env = nullptr;
    }
    evc_env_destroy(builder.default_env);
    evc_settings_free(&builder.options);
    evc_level_free(&level);
    return status;
}

int evc_get_instance_index(const evc_env *env, uint64_t seed) {
    if (!env->instances) {
        return 0;
    }
    /* evc_seed_pick has a level set where this counter has UINT32_MAX. */
    const evc_bits bits = evc_philox(seed, 0, 0, UINT32_MAX, EVC_FOR_EPISODES);
    return (int)evc_below(bits.a, (uint32_t)env->info.instance_count);
}

const evc_env *evc_env_get_instance(const evc_env *env, uint64_t seed) {
    return env->instances ? env->instances[evc_get_instance_index(env, seed)] : env;
}
