/* Resolves a request, its config file and the defaults into the settings of a new run. */
#include "experiments/training/plan.h"
#include "base/files.h"
#include "base/text.h"
#include "env/core/registry.h"
#include "experiments/store/run.h"
#include "experiments/training/config.h"
#include "experiments/training/lineage.h"
#include "experiments/training/plan_schedule.h"
#include "experiments/training/registry.h"

#include <evocade/check.h>
#include <evocade/ini.h>

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

typedef struct run_planner {
    const evc_request *request;
    char *config;
    const evc_method_info *method;
    evc_settings explicit_settings; /* the settings that are not defaults */
    evc_settings settings, options;
    evc_components components;
    evc_env *env;
} run_planner;

static evc_config_file get_defaults(const run_planner *planner) {
    const evc_task *task = planner->components.task;
    if (!task) {
        return evc_get_game_defaults(planner->request->game->name);
    }
    return task->info.vector_type ? evc_get_external_defaults() : (evc_config_file){};
}

static evc_config_file get_user_config(const run_planner *planner) {
    return (evc_config_file){.text = planner->config, .name = planner->request->config};
}

/* Returns `method` if it accepts the genome type of `from`, or else the first method that does. */
static const evc_method_info *select_compatible_method(const evc_player *from,
                                                       const evc_method_info *method) {
    for (int i = 0; from && method->graphs != from->network.graph && evc_learner_at(i); i++) {
        method = evc_learner_at(i);
    }
    return method;
}

static evc_status select_method(run_planner *planner) {
    const evc_request *request = planner->request;
    if (planner->components.learner_type) {
        planner->method = planner->components.learner_type->info;
        return EVC_OK;
    }
    EVC_TRY(evc_learner_find(evc_option_find(evc_train_options, "algo")->preset, &planner->method));
    EVC_TRY(evc_config_read_method(get_defaults(planner), &planner->method));
    planner->method = select_compatible_method(request->from, planner->method);
    EVC_TRY(evc_config_read_method(get_user_config(planner), &planner->method));
    const char *name = evc_pairs_get(request->settings, "algo");
    return name ? evc_learner_find(name, &planner->method) : EVC_OK;
}

static evc_status set_hidden(evc_settings *settings, const evc_network *network) {
    char sizes[EVC_MAX_LAYERS * sizeof "4096,"] = "none";
    size_t length = 0;
    for (int i = 0; i < network->layers; i++) {
        length += (size_t)snprintf(sizes + length, sizeof sizes - length, "%s%d", i ? "," : "",
                                   network->hidden[i]);
    }
    return evc_settings_set(settings, "hidden", sizes);
}

static evc_status inherit_network(evc_settings *settings, const evc_network *network) {
    EVC_TRY(evc_settings_set(settings, "activation", evc_activation_names[network->activation]));
    EVC_TRY(evc_settings_set(settings, "normalize_observations",
                             network->normalize ? "true" : "false"));
    if (network->graph) {
        return EVC_OK;
    }
    char filter_count[EVC_VALUE_SIZE];
    snprintf(filter_count, sizeof filter_count, "%d", network->conv);
    EVC_TRY(evc_settings_set(settings, "conv", filter_count));
    EVC_TRY(evc_settings_set(settings, "recurrent", network->recurrent ? "true" : "false"));
    return set_hidden(settings, network);
}

/* The seed has only 32 bits, so that it is short to type. */
static evc_status draw_seed(evc_settings *settings) {
    uint32_t bits;
    char text[EVC_VALUE_SIZE];
    if (getentropy(&bits, sizeof bits)) {
        return evc_fail(EVC_SYSTEM, "getentropy failed; set seed explicitly");
    }
    snprintf(text, sizeof text, "%" PRIu32, bits);
    return evc_settings_set(settings, "seed", text);
}

static bool is_true(const char *text) {
    bool value = false;
    return text && !evc_option_parse(&(evc_option){.name = "", .type = EVC_BOOL}, text, &value) &&
           value;
}

/* Recurrence needs a hidden layer, so this adds one if the game's default network has none. */
static evc_status ensure_recurrent_layer(run_planner *planner) {
    const char *hidden = evc_pairs_get(evc_settings_pairs(&planner->settings), "hidden");
    evc_network network = {};
    if (!hidden ||
        !is_true(evc_pairs_get(evc_settings_pairs(&planner->explicit_settings), "recurrent"))) {
        return EVC_OK;
    }
    EVC_TRY(evc_network_set_hidden(&network, hidden));
    if (network.layers) {
        return EVC_OK;
    }
    return evc_settings_set(&planner->settings, "hidden",
                            evc_option_find(evc_train_options, "hidden")->preset);
}

static void copy_pair_key(const char *pair, char key[EVC_VALUE_SIZE]) {
    const evc_span span = evc_get_pair_key(pair);
    snprintf(key, EVC_VALUE_SIZE, "%.*s", (int)span.length, span.start);
}

/* A config file may serve several methods, so only the request's own settings are refused. */
static evc_status check_settings_have_effect(const run_planner *planner) {
    for (evc_pairs pair = planner->request->settings; pair && *pair; pair++) {
        char key[EVC_VALUE_SIZE];
        copy_pair_key(*pair, key);
        if (!evc_learner_uses_setting(planner->method, key)) {
            return evc_fail(EVC_BAD_ARGUMENT, "%s has no effect with algo %s", key,
                            planner->method->name);
        }
    }
    return EVC_OK;
}

static evc_status merge_settings(run_planner *planner) {
    const evc_request *request = planner->request;
    EVC_TRY(draw_seed(&planner->settings));
    evc_config_file defaults = get_defaults(planner);
    defaults.method_defaults = evc_get_learner_defaults(planner->method);
    EVC_TRY(evc_config_apply(defaults, planner->method, nullptr, &planner->settings, nullptr));
    if (request->from) {
        EVC_TRY(inherit_network(&planner->explicit_settings, &request->from->network));
    }
    EVC_TRY(evc_config_apply(get_user_config(planner), planner->method, request->game,
                             &planner->explicit_settings, &planner->options));
    EVC_TRY(evc_settings_add(&planner->explicit_settings, request->settings));
    EVC_TRY(ensure_recurrent_layer(planner));
    EVC_TRY(evc_settings_add(&planner->settings, evc_settings_pairs(&planner->explicit_settings)));
    EVC_TRY(evc_settings_add(&planner->options, request->options));
    EVC_TRY(evc_settings_set(&planner->settings, "algo", planner->method->name));
    for (evc_pairs pair = evc_settings_pairs(&planner->settings); *pair; pair++) {
        char key[EVC_VALUE_SIZE];
        copy_pair_key(*pair, key);
        EVC_TRY(evc_setting_check(planner->method, key, evc_get_pair_value(*pair)));
    }
    return check_settings_have_effect(planner);
}

/* Records the canonical value of each option of `table` that is set or has a default. */
static evc_status record_options(const evc_option *table, evc_pairs explicit_settings,
                                 evc_settings *recorded) {
    for (; table->name; table++) {
        const char *value = evc_pairs_get(explicit_settings, table->name);
        char buffer[EVC_VALUE_SIZE];
        if (!value) {
            value = table->preset;
        }
        if (!value) {
            continue;
        }
        EVC_TRY(evc_canonicalise_option(table, value, buffer, &value));
        EVC_TRY(evc_settings_set(recorded, table->name, value));
    }
    return EVC_OK;
}

static const char *get_label(const evc_player *player) {
    return player->label ? player->label : "the initial agent";
}

static evc_status set_initial_genome(const evc_player *from, const evc_network *network,
                                     evc_run *run) {
    const evc_network *initial = &from->network;
    if (initial->graph != network->graph) {
        return evc_fail(EVC_BAD_ARGUMENT, "%s cannot start from %s, which is a %s genome",
                        run->algo, get_label(from), initial->graph ? "NEAT" : "layered");
    }
    if (initial->inputs != network->inputs || initial->outputs != network->outputs ||
        initial->continuous != network->continuous || initial->activation != network->activation ||
        initial->recurrent != network->recurrent || initial->layers != network->layers ||
        initial->conv != network->conv || initial->normalize != network->normalize ||
        memcmp(initial->hidden, network->hidden,
               (size_t)initial->layers * sizeof *initial->hidden) != 0) {
        return evc_fail(EVC_BAD_ARGUMENT, "these settings give another network than that of %s",
                        get_label(from));
    }
    char id[EVC_VALUE_SIZE];
    snprintf(id, sizeof id, "%" PRId64, from->run);
    EVC_TRY(evc_settings_set(&run->settings, "from", from->run || !from->label ? id : from->label));
    evc_buffer start = {};
    EVC_TRY(evc_buffer_assign(&start, from->genome, from->size));
    run->start = start.items;
    run->start_size = start.size;
    return evc_inherit_lineage(from, run);
}

static evc_status create_env(run_planner *planner) {
    const evc_request *request = planner->request;
    evc_pairs options = evc_settings_pairs(&planner->options);
    if (!request->from) {
        return evc_env_create(request->game, options, &planner->env);
    }
    const char *initial_game =
        request->from->env ? evc_env_describe(request->from->env)->game->name : "an external task";
    if (strcmp(initial_game, request->game->name) != 0) {
        return evc_fail(EVC_BAD_ARGUMENT, "%s plays %s, not %s", get_label(request->from),
                        initial_game, request->game->name);
    }
    return evc_create_env_variant(request->from->env, options, &planner->env);
}

static evc_status check_velocity_option(const run_planner *planner) {
    const char *value = evc_pairs_get(planner->request->options, "velocity");
    const evc_game *game = planner->request->game;
    bool has_velocity = false;
    for (const evc_sense *sense = game->senses; sense->name; sense++) {
        has_velocity |= sense->speed;
    }
    if (value && !is_true(value) && !has_velocity) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "velocity=false has no effect: %s has no velocity in its observation",
                        game->name);
    }
    return EVC_OK;
}

static evc_status check_plugin(const evc_env *env) {
    const evc_env_info *info = evc_env_describe(env);
    return evc_find_builtin_index(info->game) < 0 ? evc_run_quick_checks(info->game, info->settings)
                                                  : EVC_OK;
}

/* Sets the run's names, version and options from the caller's task, or else from the game. */
static evc_status describe_task(run_planner *planner, evc_run *run) {
    const evc_request *request = planner->request;
    if (!planner->components.task) {
        EVC_TRY(evc_plan_schedule(request, &planner->settings, &planner->options));
        EVC_TRY(create_env(planner));
        EVC_TRY(check_plugin(planner->env));
        EVC_TRY(evc_check_schedule_stages(&planner->settings, planner->env));
        EVC_TRY(check_velocity_option(planner));
        return evc_run_describe(run, planner->env, planner->method->name, request->name,
                                request->sweep);
    }
    const evc_task_info *task = &planner->components.task->info;
    if (planner->options.count ||
        evc_pairs_get(evc_settings_pairs(&planner->settings), "schedule")) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "task %s takes no game options; an environment's keyword follows its id, "
                        "as in gym:ID,KEY=VALUE",
                        task->name);
    }
    EVC_TRY(evc_plan_schedule(request, &planner->settings, nullptr)); /* refuses a length alone */
    EVC_TRY(evc_run_init(run, task->name, planner->method->name, request->name, request->sweep));
    run->game_version = task->version;
    run->repeatable = !task->is_unrepeatable;
    EVC_TRY(evc_set_text(&run->spaces, task->spaces));
    return evc_settings_add(&run->options, task->options);
}

static evc_status build_run(run_planner *planner, evc_run *run) {
    const evc_request *request = planner->request;
    if (request->config) {
        EVC_TRY(evc_read_text_file(request->config, EVC_MAX_INI_FILE, &planner->config));
    }
    EVC_TRY(select_method(planner));
    EVC_TRY(merge_settings(planner));
    EVC_TRY(describe_task(planner, run));
    EVC_TRY(evc_check_run_name(run->name));
    evc_pairs explicit_settings = evc_settings_pairs(&planner->settings);
    EVC_TRY(record_options(evc_train_options, explicit_settings, &run->settings));
    EVC_TRY(record_options(evc_limit_options, explicit_settings, &run->settings));
    EVC_TRY(record_options(planner->method->options, explicit_settings, &run->method));
    evc_network network;
    evc_train_config config;
    evc_game_task game_task;
    const evc_task *task = planner->components.task;
    if (!task) {
        evc_game_task_init(&game_task, planner->env);
        task = &game_task.base;
    }
    EVC_TRY(evc_build_network(run, planner->method, &task->info, &network));
    EVC_TRY(set_hidden(&run->settings, &network));
    if (request->from) {
        EVC_TRY(set_initial_genome(request->from, &network, run));
    }
    EVC_TRY(evc_read_train_config(run, &config));
    run->seed = config.seed;
    run->algo_version = planner->method->version;
    run->protocol_version = EVC_PROTOCOL_VERSION;
    run->identity = evc_run_identity(run);
    /* No shell command can supply the caller's own function or learner. */
    const bool has_command =
        (task->info.env || task->info.is_registered) && !planner->components.learner_type;
    return has_command ? evc_run_set_command(run) : EVC_OK;
}

evc_status evc_plan_run(const evc_request *request, evc_components components, evc_run *run) {
    *run = (evc_run){};
    if (!request->game && !components.task) {
        return evc_fail(EVC_BAD_ARGUMENT, "a request needs a game");
    }
    run_planner planner = {.request = request, .components = components};
    evc_status status = build_run(&planner, run);
    free(planner.config);
    evc_settings_free(&planner.explicit_settings);
    evc_settings_free(&planner.settings);
    evc_settings_free(&planner.options);
    evc_env_destroy(planner.env);
    return status;
}

evc_status evc_get_effective_settings(const evc_run *run, evc_settings *settings) {
    const evc_method_info *method;
    EVC_TRY(evc_learner_find(run->algo, &method));
    const evc_settings *const groups[] = {&run->settings, &run->method};
    for (size_t i = 0; i < EVC_COUNT_OF(groups); i++) {
        for (evc_pairs pair = evc_settings_pairs(groups[i]); *pair; pair++) {
            char key[EVC_VALUE_SIZE];
            copy_pair_key(*pair, key);
            if (evc_learner_uses_setting(method, key)) {
                EVC_TRY(evc_settings_add(settings, EVC_PAIRS(*pair)));
            }
        }
    }
    return EVC_OK;
}

evc_status evc_run_set_limits(evc_run *run, evc_pairs limits) {
    if (!limits || !*limits) {
        return EVC_OK;
    }
    EVC_TRY(evc_options_apply(evc_limit_options, "limit", limits, &(evc_train_config){}));
    evc_settings settings = {};
    evc_status status = EVC_OK;
    for (evc_pairs pair = evc_settings_pairs(&run->settings); *pair && !status; pair++) {
        if (!evc_pair_is_limit(*pair)) {
            status = evc_settings_add(&settings, EVC_PAIRS(*pair));
        }
    }
    if (status == EVC_OK) {
        status = record_options(evc_limit_options, limits, &settings);
    }
    evc_settings_free(&run->settings);
    run->settings = settings;
    return status;
}
