#include "cli/cli.h"

#include <evocade/env.h>

#include <string.h>

/* The text output is derived from the JSON description, so that the two agree. */

static json_t *encode_names(const char *const *names) {
    json_t *list = json_array();
    for (; names && *names; names++) {
        json_array_append_new(list, cli_encode_text(*names));
    }
    return list;
}

static json_t *encode_range(const char *name, float low, float high, const char *help) {
    return json_pack("{so so so so}", "name", cli_encode_text(name), "low", cli_encode_number(low),
                     "high", cli_encode_number(high), "help", cli_encode_text(help));
}

static json_t *encode_options(const evc_env_info *info, bool rewards) {
    json_t *list = json_array();
    for (const evc_option *option = info->options; option->name; option++) {
        char range[EVC_VALUE_SIZE];
        if ((strncmp(option->name, "reward_", strlen("reward_")) == 0) != rewards) {
            continue;
        }
        json_array_append_new(
            list, json_pack("{so so so so so so}", "name", cli_encode_text(option->name), "value",
                            cli_encode_text(evc_pairs_get(info->settings, option->name)), "easy",
                            cli_encode_text(option->easy), "hard", cli_encode_text(option->hard),
                            "range", cli_encode_text(evc_option_range(option, range)), "help",
                            cli_encode_text(option->help)));
    }
    return list;
}

/* Returns null unless the observation is a grid. */
static json_t *encode_grid(const evc_grid_format *grid) {
    static const char *const element_names[] = {[EVC_ELEMENT_FLOAT] = "float32",
                                                [EVC_ELEMENT_BOOL] = "bool",
                                                [EVC_ELEMENT_UINT8] = "uint8"};
    if (!grid->rows) {
        return json_null();
    }
    return json_pack("{si si si ss}", "rows", grid->rows, "columns", grid->columns, "channels",
                     grid->channels, "element", element_names[grid->element]);
}

static json_t *encode_summary(const evc_env_info *info) {
    const evc_game *game = info->game;
    return json_pack("{so si so so so si so so so}", "name", cli_encode_text(game->name), "version",
                     game->version, "summary", cli_encode_text(game->summary), "success",
                     cli_encode_text(game->success), "solved_rate",
                     game->score_only ? json_null() : json_real(evc_solved_rate(game)),
                     "observation_size", info->observation_size, "grid", encode_grid(&info->grid),
                     "actions", encode_names(info->actions), "controls",
                     encode_names(game->controls));
}

static json_t *add_list(json_t *object, const char *key) {
    json_t *list = json_array();
    return json_object_set_new(object, key, list) == 0 ? list : nullptr;
}

static void add_details(json_t *json, const evc_env_info *info) {
    const evc_game *game = info->game;
    json_t *list = add_list(json, "observations");
    for (const evc_sense *sense = info->grid.rows ? game->senses : info->senses; sense->name;
         sense++) {
        json_array_append_new(list,
                              encode_range(sense->name, sense->low, sense->high, sense->help));
    }
    json_object_set_new(json, "rewards", encode_options(info, true));
    json_object_set_new(json, "options", encode_options(info, false));
    list = add_list(json, "variables");
    for (const evc_variable *variable = game->variables; variable->name; variable++) {
        json_array_append_new(list, json_pack("{so so}", "name", cli_encode_text(variable->name),
                                              "help", cli_encode_text(variable->help)));
    }
    list = add_list(json, "behaviours");
    for (const evc_behaviour *behaviour = game->behaviours;
         game->behave && behaviour < game->behaviours + 2; behaviour++) {
        json_array_append_new(
            list, encode_range(behaviour->name, behaviour->low, behaviour->high, behaviour->help));
    }
    list = add_list(json, "levels");
    for (int i = 0; evc_game_level(game, i); i++) {
        json_array_append_new(list, cli_encode_text(evc_game_level(game, i)));
    }
}

/* The default training settings of each method that supports the game. */
static void add_training(json_t *json, const evc_game *game, evc_pairs options) {
    json_t *methods = json_object();
    evc_run run;
    for (int i = -1; i < 0 || evc_learner_at(i); i++) {
        char algo[EVC_VALUE_SIZE];
        if (i >= 0) {
            snprintf(algo, sizeof algo, "algo=%s", evc_learner_at(i)->name);
        }
        evc_request request = {
            .game = game, .options = options, .settings = EVC_PAIRS(i < 0 ? nullptr : algo)};
        if (evc_request_check(&request, &run) != EVC_OK) {
            continue;
        }
        json_t *settings = cli_encode_pairs(evc_settings_pairs(&run.settings));
        json_object_update_new(settings, cli_encode_pairs(evc_settings_pairs(&run.method)));
        json_object_del(settings, "seed");
        json_object_del(settings, "algo");
        json_object_set_new(methods, run.algo, settings);
        if (i < 0) {
            json_object_set_new(json, "algo", cli_encode_text(run.algo));
        }
        evc_run_free(&run);
    }
    json_object_set_new(json, "training", methods);
}

static void print_list(const cli_invocation *invocation, const char *title, const json_t *list) {
    json_t *item;
    size_t index;
    cli_paragraph paragraph = cli_paragraph_open(invocation, title);
    json_array_foreach (list, index, item) {
        cli_paragraph_add(&paragraph, "%s", json_string_value(item));
    }
    cli_paragraph_close(&paragraph);
}

/* `keys` selects the columns. `title` replaces the first one's heading. */
static evc_status print_table(const cli_invocation *invocation, const char *title,
                              const json_t *rows, const char *const *keys) {
    enum { MAX_COLUMNS = 7 };
    const char *headings[MAX_COLUMNS + 1] = {title};
    for (int i = 1; i < MAX_COLUMNS && keys[i]; i++) {
        headings[i] = keys[i];
    }
    evc_table table = {.headings = headings};
    json_t *row;
    size_t index;
    json_array_foreach (rows, index, row) {
        for (const char *const *key = keys; *key; key++) {
            const json_t *cell = json_object_get(row, *key);
            const char *text = json_string_value(cell);
            if (json_is_number(cell)) {
                evc_table_text(&table, "%g", json_number_value(cell));
            } else {
                evc_table_text(&table, "%s", !text ? "" : strchr(text, '\n') ? "..." : text);
            }
        }
    }
    if (!json_array_size(rows)) {
        return EVC_OK;
    }
    cli_print(invocation, "%s", "");
    return cli_print_table(invocation, &table);
}

static void print_training(const cli_invocation *invocation, json_t *json) {
    const char *method, *key, *default_method = json_string_value(json_object_get(json, "algo"));
    json_t *settings, *value;
    if (default_method) {
        cli_print(invocation, "%s", "");
        cli_print(invocation, "Training uses %s unless --algo is given.", default_method);
    }
    json_object_foreach (json_object_get(json, "training"), method, settings) {
        cli_paragraph paragraph = cli_paragraph_open(invocation, method);
        json_object_foreach (settings, key, value) {
            cli_paragraph_add(&paragraph, "%s=%s", key, json_string_value(value));
        }
        cli_paragraph_close(&paragraph);
    }
}

static evc_status describe_game(cli_invocation *invocation, const evc_env_info *info) {
    const evc_game *game = info->game;
    json_t *json = invocation->result;
    json_object_update_new(json, encode_summary(info));
    add_details(json, info);
    add_training(json, game, evc_settings_pairs(&invocation->options));
    cli_print(invocation, "%s, version %d: %s", game->name, game->version, game->summary);
    if (game->score_only) {
        cli_print(invocation, "%s", "No success criterion: agents are compared by score.");
    } else {
        cli_print(invocation, "Success: %s. Solved at %g%% of test levels.", game->success,
                  100 * evc_solved_rate(game));
    }
    if (info->grid.rows) {
        const json_t *element = json_object_get(json_object_get(json, "grid"), "element");
        cli_print(invocation, "Observation: a %s grid of %d × %d × %d (rows, columns, channels).",
                  json_string_value(element), info->grid.rows, info->grid.columns,
                  info->grid.channels);
    }
    cli_print(invocation, "%s", "");
    print_list(invocation, "actions", json_object_get(json, "actions"));
    print_list(invocation, "controls", json_object_get(json, "controls"));
    print_list(invocation, "levels", json_object_get(json, "levels"));
    evc_pairs range_keys = EVC_PAIRS("name", "low", "high", "help");
    evc_pairs option = EVC_PAIRS("name", "value", "easy", "hard", "range", "help");
    EVC_TRY(print_table(invocation, info->grid.rows ? "channel" : "observation",
                        json_object_get(json, "observations"), range_keys));
    EVC_TRY(print_table(invocation, "reward", json_object_get(json, "rewards"), option));
    EVC_TRY(print_table(invocation, "option", json_object_get(json, "options"), option));
    EVC_TRY(print_table(invocation, "variable", json_object_get(json, "variables"),
                        EVC_PAIRS("name", "help")));
    EVC_TRY(print_table(invocation, "behaviour", json_object_get(json, "behaviours"), range_keys));
    print_training(invocation, json);
    return EVC_OK;
}

static evc_status list_games(cli_invocation *invocation) {
    json_t *games = add_list(invocation->result, "games");
    evc_table table = {.headings = EVC_PAIRS("game", "inputs", "outputs", "summary")};
    evc_env *env;
    evc_status status = EVC_OK;
    for (int i = 0; evc_game_at(i); i++) {
        status = evc_env_create(evc_game_at(i), nullptr, &env);
        if (status != EVC_OK) {
            break;
        }
        const evc_env_info *info = evc_env_describe(env);
        json_array_append_new(games, encode_summary(info));
        evc_table_text(&table, "%s", info->game->name);
        evc_table_number(&table, info->observation_size, 0);
        evc_table_text(&table, "%d %s", info->action_count + info->control_count,
                       info->action_count ? "actions" : "controls");
        evc_table_text(&table, "%s", info->game->summary);
        evc_env_destroy(env);
    }
    EVC_TRY(cli_print_table(invocation, &table));
    return status;
}

static evc_status run_command(cli_invocation *invocation) {
    if (!invocation->argument_count) {
        return invocation->options.count ? evc_fail(EVC_BAD_ARGUMENT, "--set needs a game")
                                         : list_games(invocation);
    }
    evc_env *env;
    EVC_TRY(evc_env_open(invocation->arguments[0], evc_settings_pairs(&invocation->options), &env));
    evc_status status = describe_game(invocation, evc_env_describe(env));
    evc_env_destroy(env);
    return status;
}

const cli_command cli_games = {
    .name = "games",
    .arguments = "[GAME]",
    .max_arguments = 1,
    .summary = "list the games, or one game's actions, observations, rewards and options",
    .shared_flags = CLI_SET,
    .examples = EVC_PAIRS("evocade games", "evocade games flappy --set difficulty=hard"),
    .run = run_command,
};
