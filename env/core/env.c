/* Environment creation. In increasing order of precedence, option values come from the difficulty's
 * defaults, the level file and the caller. */
#include "env/core/env.h"
#include "base/array.h"
#include "base/hash.h"
#include "env/core/block.h"
#include "env/core/level.h"

#include <stdio.h>

enum { EASY, NORMAL, HARD };
static const char *const difficulties[] = {"easy", "normal", "hard", nullptr};
enum { MINIMAL_ACTION_SET, FULL_ACTION_SET };
static const char *const action_sets[] = {"minimal", "full", nullptr};

static const evc_option difficulty_options[] = {
    {EVC_ONE_OF(evc_common_options, difficulty, "normal", difficulties,
                "selects the defaults of the other options")},
    {},
};
static const evc_option step_options[] = {
    {EVC_NUMBER(evc_common_options, max_steps, nullptr, 1, EVC_MAX_STEPS,
                "step limit of an episode, in game steps")},
    {EVC_NUMBER(evc_common_options, frame_skip, "1", 1, 1000, "game steps per action")},
    {EVC_NUMBER(evc_common_options, sticky, "0", 0, 1,
                "probability of repeating the previous action")},
    {},
};
static const evc_option action_options[] = {
    {EVC_ONE_OF(evc_common_options, action_set, "minimal", action_sets,
                "minimal omits the actions that have no effect")},
    {},
};
static const evc_option velocity_options[] = {
    {EVC_FIELD(evc_common_options, velocity, "true",
               "false removes any velocities from the observation, and no other feature")},
    {},
};
static const evc_option mode_options[] = {
    {EVC_ONE_OF(evc_common_options, observation, "state", nullptr, "observation type")},
    {},
};
static const evc_option ray_options[] = {
    {EVC_NUMBER(evc_common_options, rays, nullptr, 1, EVC_MAX_RAYS,
                "number of rays, with observation=rays")},
    {EVC_NUMBER(evc_common_options, ray_range, nullptr, 1, 10000,
                "maximum length of a ray, in pixels")},
    {},
};
static const evc_option level_options[] = {
    {EVC_FIELD(evc_common_options, level, nullptr,
               "built-in level name or level file path; replaces generation")},
    {EVC_FIELD(evc_common_options, level_text, nullptr,
               "contents of a level file, instead of its path")},
    {},
};

static size_t get_config_offset(void) {
    return evc_round_up(sizeof(evc_common_options), sizeof(evc_floats));
}

/* Sets the default of a common option from the game's descriptor. */
static void set_game_default(evc_env *env, int text_index, const char *name, int value) {
    evc_option *option = (evc_option *)evc_option_find(env->options, name);
    snprintf(env->default_texts[text_index], sizeof env->default_texts[text_index], "%d", value);
    if (option) {
        option->preset = env->default_texts[text_index];
    }
}

static evc_status apply_game_defaults(evc_env *env) {
    for (evc_option *option = env->options; option->name; option++) {
        const char *value = evc_pairs_get(env->game->defaults, option->name);
        if (value) {
            option->preset = value;
        }
    }
    /* This reports unknown keys and invalid values. */
    return evc_options_apply(env->options, env->game->name, env->game->defaults, env->common);
}

static evc_status build_option_table(evc_env *env) {
    const evc_game *game = env->game;
    const char *const *modes = evc_get_observation_modes(game);
    const evc_option *tables[] = {
        game->has_difficulty ? difficulty_options : nullptr,
        step_options,
        game->minimal_actions ? action_options : nullptr,
        game->grid.rows ? nullptr : velocity_options,
        modes ? mode_options : nullptr,
        game->ray_kinds ? ray_options : nullptr,
        game->tiles ? level_options : nullptr,
        game->options,
    };
    size_t option_count = 1;
    for (size_t i = 0; i < EVC_COUNT_OF(tables); i++) {
        option_count += (size_t)EVC_COUNT_ROWS(tables[i]);
    }
    env->options = calloc(option_count, sizeof *env->options);
    evc_option *next = env->options;
    if (!next) {
        return evc_out_of_memory();
    }
    for (size_t i = 0; i < EVC_COUNT_OF(tables); i++) {
        for (const evc_option *option = tables[i]; option && option->name; option++) {
            *next = *option;
            if (tables[i] == game->options) {
                next->offset += get_config_offset();
            } else if (tables[i] == mode_options) {
                next->choices = modes;
            }
            next++;
        }
    }
    set_game_default(env, 0, "max_steps", game->max_steps);
    set_game_default(env, 1, "rays", game->rays ? game->rays : 16);
    set_game_default(env, 2, "ray_range", game->ray_range ? game->ray_range : 400);
    return apply_game_defaults(env);
}

static evc_status apply_option_sources(evc_env *env, const evc_level *level, evc_pairs options) {
    EVC_TRY(evc_options_preset(env->options, env->common));
    EVC_TRY(evc_level_apply(level, env->options, env->game->name, env->common));
    return evc_options_apply(env->options, env->game->name, options, env->common);
}

/* Takes two passes, because the difficulty is itself an option and selects the other defaults. */
static evc_status resolve_options(evc_env *env, const evc_level *level, evc_pairs options) {
    env->common->difficulty = NORMAL;
    EVC_TRY(apply_option_sources(env, level, options));
    for (evc_option *option = env->options; option->name; option++) {
        if (env->common->difficulty == EASY && option->easy) {
            option->preset = option->easy;
        }
        if (env->common->difficulty == HARD && option->hard) {
            option->preset = option->hard;
        }
    }
    EVC_TRY(apply_option_sources(env, level, options));
    env->common->level_text = level->text;
    return evc_settings_record(&env->settings, env->options, env->common);
}

static evc_status configure_game(evc_env *env, evc_level *level) {
    if (!env->game->configure) {
        return EVC_OK;
    }
    evc_float_mode mode = evc_enter_default_float_mode();
    const char *error_message =
        env->game->configure(env->config, level->text ? &level->grid : nullptr);
    evc_restore_float_mode(mode);
    if (!error_message) {
        return EVC_OK;
    }
    return level->text ? evc_level_fail(level, error_message)
                       : evc_fail(EVC_BAD_ARGUMENT, "%s: %s", env->game->name, error_message);
}

static evc_status select_action_set(evc_env *env) {
    const evc_game *game = env->game;
    env->maps_actions = game->minimal_actions && env->common->action_set == MINIMAL_ACTION_SET;
    env->info.actions = env->maps_actions ? game->minimal_actions : game->actions;
    env->info.action_count = EVC_COUNT_ROWS(env->info.actions);
    for (int i = 0; env->maps_actions && i < env->info.action_count; i++) {
        int32_t index = 0;
        while (game->actions[index] && strcmp(game->actions[index], env->info.actions[i]) != 0) {
            index++;
        }
        if (!game->actions[index]) {
            return evc_fail(EVC_BAD_DATA, "%s: minimal action '%s' is not one of the actions",
                            game->name, env->info.actions[i]);
        }
        env->action_map[i] = index;
    }
    return EVC_OK;
}

void evc_publish_settings(evc_env *env) {
    env->info.settings = evc_settings_pairs(&env->settings);
    env->identity = evc_hash_text((uint64_t)env->game->version, env->game->name);
    for (evc_pairs pair = env->info.settings; *pair; pair++) {
        env->identity = evc_hash_text(env->identity, *pair);
    }
}

static evc_status initialize_info(evc_env *env) {
    const evc_game *game = env->game;
    int score_index;
    EVC_TRY(evc_game_variable(game, "score", &score_index));
    env->score = &game->variables[score_index];
    env->info = (evc_env_info){.game = game,
                               .control_count = EVC_COUNT_ROWS(game->controls),
                               .variable_count = EVC_COUNT_ROWS(game->variables),
                               .max_steps = env->common->max_steps,
                               .frame_skip = env->common->frame_skip,
                               .options = env->options,
                               .grid = game->grid};
    EVC_TRY(select_action_set(env));
    env->action_row_count = game->controls ? env->info.control_count : 1;
    env->prepares_actions = env->common->sticky > 0 || env->maps_actions;
    env->block_row_count = (sizeof(evc_block) + game->state_size) / sizeof(evc_words) +
                           (env->common->sticky > 0 ? (size_t)env->action_row_count : 0);
    evc_publish_settings(env);
    return EVC_OK;
}

static evc_status initialize_observation(evc_env *env) {
    const evc_common_options *common = env->common;
    const char *const *modes = evc_get_observation_modes(env->game);
    const char *mode = modes ? modes[common->observation] : "state";
    const evc_observation_options options = {
        .is_raw = strcmp(mode, "raw") == 0,
        .include_velocity = common->velocity,
        .ray_count = strcmp(mode, "rays") == 0 ? common->rays : 0,
        .ray_range = common->ray_range,
    };
    EVC_TRY(evc_build_observation_layout(env->game, options, &env->layout));
    const size_t cache_size = options.ray_count ? env->game->ray_cache_size : 0;
    env->block_size =
        env->block_row_count * sizeof(evc_words) + evc_round_up(cache_size, sizeof(evc_words));
    env->info.senses = env->layout.senses;
    env->info.observation_size = env->layout.size;
    return EVC_OK;
}

static evc_status initialize_env(evc_env *env, evc_pairs options, evc_level *level) {
    env->common = evc_allocate_aligned(get_config_offset() + env->game->config_size);
    if (!env->common) {
        return evc_out_of_memory();
    }
    env->config = (char *)env->common + get_config_offset();
    EVC_TRY(build_option_table(env));
    EVC_TRY(resolve_options(env, level, options));
    EVC_TRY(configure_game(env, level));
    /* These are borrowed pointers, which would dangle. */
    env->common->level = nullptr;
    env->common->level_text = nullptr;
    EVC_TRY(initialize_info(env));
    EVC_TRY(initialize_observation(env));
    env->empty_block = evc_create_empty_block(env);
    return env->empty_block ? EVC_OK : evc_out_of_memory();
}

evc_status evc_create_fixed_env(const evc_game *game, evc_pairs options, evc_level *level,
                                evc_env **env) {
    *env = nullptr;
    evc_env *created = calloc(1, sizeof *created);
    if (!created) {
        return evc_out_of_memory();
    }
    created->game = game;
    evc_status status = initialize_env(created, options, level);
    if (status == EVC_OK) {
        *env = created;
    } else {
        evc_env_destroy(created);
    }
    return status;
}

evc_status evc_env_open(const char *name_or_path, evc_pairs options, evc_env **env) {
    const evc_game *game;
    *env = nullptr;
    EVC_TRY(evc_game_open(name_or_path, &game));
    return evc_env_create(game, options, env);
}

evc_status evc_env_recreate(const evc_game *game, evc_pairs settings, evc_env **env) {
    *env = nullptr;
    if (evc_level_needs_file(game, settings)) {
        return evc_fail(EVC_BAD_DATA, "the settings name a level file, but lack its text");
    }
    return evc_env_create(game, settings, env);
}

void evc_env_destroy(evc_env *env) {
    if (!env) {
        return;
    }
    for (int i = 0; i < env->info.instance_count; i++) {
        evc_env_destroy(env->instances[i]);
    }
    free(env->instances);
    free(env->empty_block);
    evc_settings_free(&env->settings);
    free(env->common);
    free(env->options);
    evc_free_observation_layout(&env->layout);
    free(env);
}

const evc_env_info *evc_env_describe(const evc_env *env) {
    return &env->info;
}
