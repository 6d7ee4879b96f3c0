/* Expands a sweep's axes into its list of runs. */
#include "base/hash.h"
#include "experiments/formats/strings.h"
#include "experiments/sweep/axes.h"
#include "experiments/sweep/sweep.h"
#include "experiments/training/registry.h"
#include "experiments/training/train.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One combination of axis values, which is trained with every seed. */
typedef struct sweep_configuration {
    evc_components components;
    evc_settings options, settings;
    uint64_t hash; /* of the resulting run's identity and settings */
} sweep_configuration;

typedef struct sweep_job {
    uint32_t configuration_index, seed_index;
} sweep_job;

struct evc_sweep {
    evc_request base_request;
    evc_sweep_components components;
    evc_sweep_axes axes;
    evc_pairs suite_options;
    EVC_ARRAY(sweep_configuration) configurations;
    sweep_job *jobs;
    size_t job_count;
};

static const char *get_setting(const evc_settings *settings, const char *key) {
    return evc_pairs_get(evc_settings_pairs(settings), key);
}

static void free_configuration(sweep_configuration *configuration) {
    evc_settings_free(&configuration->options);
    evc_settings_free(&configuration->settings);
}

/* What the configurations of one game share. */
typedef struct game_plan {
    evc_components components;
    const evc_option *options; /* null for an external task */
    evc_run default_run;       /* without any axis */
    bool has_limit;
} game_plan;

static evc_status plan_game(const evc_sweep *sweep, const evc_env *env, game_plan *plan) {
    plan->components.task = sweep->components.task;
    if (env) {
        plan->components.game = evc_env_describe(env)->game;
        plan->options = evc_env_describe(env)->options;
    }
    evc_request request = sweep->base_request;
    request.game = plan->components.game;
    EVC_TRY(evc_check_request_with(&request, plan->components, &plan->default_run));
    for (const evc_option *limit = evc_limit_options; limit->name; limit++) {
        plan->has_limit |= get_setting(&plan->default_run.settings, limit->name) != nullptr;
        for (int i = 0; i < sweep->axes.count; i++) {
            plan->has_limit |= sweep->axes.items[i].key == limit->name;
        }
    }
    return EVC_OK;
}

static bool is_axis_of(const evc_sweep_axis *axis, const char *setting) {
    return axis->scope == EVC_AXIS_TRAINING && strcmp(axis->key, setting) == 0;
}

/* A budget is the step limit of a sweep that has no limit, and the period of a learner's annealing.
 */
static evc_status apply_budget(const game_plan *plan, const evc_method_info *method,
                               const char *value, bool *is_used, evc_settings *settings) {
    if (evc_learner_anneals_over_budget(method)) {
        *is_used = true;
        EVC_TRY(evc_settings_set(settings, "budget", value));
    }
    if (plan->has_limit) {
        return EVC_OK;
    }
    *is_used = true;
    return evc_settings_set(settings, "steps", value);
}

/* Sets the axis's key if it applies to this game and method. */
static evc_status apply_axis(const game_plan *plan, const evc_method_info *method,
                             const evc_sweep_axis *axis, const char *value, bool *is_used,
                             sweep_configuration *configuration) {
    if (axis->scope == EVC_AXIS_GAME) {
        if (!evc_option_find(plan->options, axis->key)) {
            return EVC_OK;
        }
        *is_used = true;
        return evc_settings_set(&configuration->options, axis->key, value);
    }
    if (is_axis_of(axis, "budget")) {
        return apply_budget(plan, method, value, is_used, &configuration->settings);
    }
    if (!evc_learner_uses_setting(method, axis->key)) {
        return EVC_OK;
    }
    *is_used = true;
    return evc_settings_set(&configuration->settings, axis->key, value);
}

/* Sets components->learner_type if `name` is one of the caller's own learners. */
static evc_status find_method(const evc_sweep *sweep, const char *name, evc_components *components,
                              const evc_method_info **method) {
    for (auto type = sweep->components.learner_types; type && *type; type++) {
        if (strcmp((*type)->info->name, name) == 0) {
            components->learner_type = *type;
            *method = (*type)->info;
            return EVC_OK;
        }
    }
    return evc_learner_find(name, method);
}

/* `combination_index` is a mixed-radix number with one digit per axis. Sets is_axis_used[i] if axis
 * i applies. */
static evc_status fill_configuration(const evc_sweep *sweep, const game_plan *plan,
                                     size_t combination_index, bool *is_axis_used,
                                     sweep_configuration *configuration) {
    const evc_sweep_axes *axes = &sweep->axes;
    const char *values[EVC_MAX_AXES];
    const char *method_name = plan->default_run.algo;
    for (int i = axes->count - 1; i >= 0; i--) {
        const evc_sweep_axis *axis = &axes->items[i];
        values[i] = axis->values.items[combination_index % axis->values.count];
        combination_index /= axis->values.count;
        if (is_axis_of(axis, "algo")) {
            method_name = values[i];
        }
    }
    const evc_method_info *method;
    configuration->components = plan->components;
    EVC_TRY(find_method(sweep, method_name, &configuration->components, &method));
    EVC_TRY(evc_settings_add(&configuration->options, sweep->suite_options));
    EVC_TRY(evc_settings_set(&configuration->settings, "algo", method_name));
    EVC_TRY(evc_settings_set(&configuration->settings, "seed", "1"));
    /* Default budgets may differ by method, so the sweep sets one step limit for all. */
    if (!plan->has_limit) {
        EVC_TRY(evc_settings_set(&configuration->settings, "steps",
                                 get_setting(&plan->default_run.settings, "budget")));
    }
    for (int i = 0; i < axes->count; i++) {
        EVC_TRY(
            apply_axis(plan, method, &axes->items[i], values[i], &is_axis_used[i], configuration));
    }
    return EVC_OK;
}

static evc_request make_request(const evc_sweep *sweep, const sweep_configuration *configuration,
                                const evc_settings *settings) {
    evc_request request = sweep->base_request;
    request.game = configuration->components.game;
    request.options = evc_settings_pairs(&configuration->options);
    request.settings = evc_settings_pairs(settings);
    return request;
}

static evc_status validate_configuration(const evc_sweep *sweep,
                                         sweep_configuration *configuration) {
    evc_request request = make_request(sweep, configuration, &configuration->settings);
    evc_run run;
    EVC_TRY(evc_check_request_with(&request, configuration->components, &run));
    configuration->hash = run.identity;
    for (size_t i = 0; i < run.settings.count; i++) {
        configuration->hash = evc_hash_text(configuration->hash, run.settings.items[i]);
    }
    evc_run_free(&run);
    return EVC_OK;
}

/* Combinations that differ only in settings that their method ignores are deduplicated. */
static evc_status add_configuration(evc_sweep *sweep, const game_plan *plan,
                                    size_t combination_index, bool *is_axis_used) {
    sweep_configuration configuration = {};
    evc_status status =
        fill_configuration(sweep, plan, combination_index, is_axis_used, &configuration);
    if (status == EVC_OK) {
        status = validate_configuration(sweep, &configuration);
    }
    bool is_new = status == EVC_OK;
    for (size_t i = 0; i < sweep->configurations.count; i++) {
        is_new &= sweep->configurations.items[i].hash != configuration.hash;
    }
    if (is_new) {
        status = EVC_ARRAY_APPEND(&sweep->configurations, configuration);
    }
    if (!is_new || status != EVC_OK) {
        free_configuration(&configuration);
    }
    return status;
}

static evc_status add_game_configurations(evc_sweep *sweep, const evc_env *env,
                                          size_t combination_count, bool *is_axis_used) {
    game_plan plan = {};
    evc_status status = plan_game(sweep, env, &plan);
    for (size_t i = 0; i < combination_count && status == EVC_OK; i++) {
        status = add_configuration(sweep, &plan, i, is_axis_used);
    }
    evc_run_free(&plan.default_run);
    if (status != EVC_OK && sweep->axes.game_count > 1) {
        return evc_fail(status, "%s: %s", plan.components.game->name, evc_error());
    }
    return status;
}

/* A file may serve several sweeps, so only the request's own keys must have an effect. */
static evc_status check_axes_are_used(const evc_sweep_axes *axes, const bool *is_axis_used) {
    for (int i = 0; i < axes->explicit_count; i++) {
        if (is_axis_used[i]) {
            continue;
        }
        if (is_axis_of(&axes->items[i], "budget")) {
            return evc_fail(
                EVC_BAD_ARGUMENT,
                "budget has no effect on a sweep with a limit of generations, steps or seconds");
        }
        return evc_fail(EVC_BAD_ARGUMENT, "no method of this sweep uses the setting '%s'",
                        axes->items[i].key);
    }
    return EVC_OK;
}

static evc_status make_configurations(evc_sweep *sweep) {
    size_t combination_count = 1;
    for (int i = 0; i < sweep->axes.count; i++) {
        combination_count *= sweep->axes.items[i].values.count;
        if (combination_count > EVC_MAX_SWEEP_SETTINGS) {
            return evc_fail(EVC_BAD_ARGUMENT, "a sweep has at most %d combinations of settings",
                            EVC_MAX_SWEEP_SETTINGS);
        }
    }
    const int task_count = sweep->components.task ? 1 : sweep->axes.game_count;
    const size_t max_run_count = combination_count * sweep->axes.seeds.count * (size_t)task_count;
    if (max_run_count > EVC_MAX_SWEEP_RUNS) {
        return evc_fail(EVC_BAD_ARGUMENT, "a sweep has at most %d runs, not %zu",
                        EVC_MAX_SWEEP_RUNS, max_run_count);
    }
    sweep->jobs = calloc(max_run_count, sizeof *sweep->jobs);
    if (!sweep->jobs) {
        return evc_out_of_memory();
    }
    bool is_axis_used[EVC_MAX_AXES] = {};
    for (int i = 0; i < task_count; i++) {
        EVC_TRY(
            add_game_configurations(sweep, sweep->axes.envs[i], combination_count, is_axis_used));
    }
    return check_axes_are_used(&sweep->axes, is_axis_used);
}

static evc_status parse_shard(const char *text, int32_t *shard_index, int32_t *shard_count) {
    const char *slash = strchr(text, '/');
    if (!slash) {
        return evc_fail(EVC_BAD_ARGUMENT, "a shard is I/N, such as 2/8, not '%.80s'", text);
    }
    char index_text[EVC_VALUE_SIZE];
    evc_span_to_string(evc_read_list_item(&text, "/"), index_text);
    evc_option option = {
        .name = "the shard's N", .type = EVC_INT, .min = 1, .max = EVC_MAX_SWEEP_RUNS};
    EVC_TRY(evc_option_parse(&option, slash + 1, shard_count));
    option = (evc_option){.name = "the shard's I", .type = EVC_INT, .max = *shard_count};
    return evc_option_parse(&option, index_text, shard_index);
}

/* Jobs are in seed-major order, so that a partial sweep can already be compared. Each
 * configuration's seeds are assigned to shards round-robin, which balances their load. */
static void make_jobs(evc_sweep *sweep, size_t shard_index, size_t shard_count) {
    for (uint32_t seed_index = 0; seed_index < sweep->axes.seeds.count; seed_index++) {
        for (uint32_t configuration_index = 0; configuration_index < sweep->configurations.count;
             configuration_index++) {
            if ((configuration_index * sweep->axes.seeds.count + seed_index + 1) % shard_count ==
                shard_index % shard_count) {
                sweep->jobs[sweep->job_count++] = (sweep_job){
                    .configuration_index = configuration_index, .seed_index = seed_index};
            }
        }
    }
}

static evc_status plan_sweep(evc_sweep *sweep, const evc_sweep_request *request) {
    int32_t shard_index = 1;
    int32_t shard_count = 1;
    if (request->shard) {
        EVC_TRY(parse_shard(request->shard, &shard_index, &shard_count));
    }
    const evc_task *task = sweep->components.task;
    EVC_TRY(evc_read_sweep_axes(request, task ? task->info.name : nullptr, &sweep->axes));
    sweep->base_request =
        (evc_request){.config = request->config, .sweep = sweep->axes.name, .reuse = true};
    sweep->suite_options = request->suite ? request->suite->options : nullptr;
    EVC_TRY(make_configurations(sweep));
    make_jobs(sweep, (size_t)shard_index, (size_t)shard_count);
    return EVC_OK;
}

evc_status evc_sweep_create(const evc_sweep_request *request, evc_sweep **sweep) {
    return evc_sweep_create_with(request, (evc_sweep_components){}, sweep);
}

evc_status evc_sweep_create_with(const evc_sweep_request *request, evc_sweep_components components,
                                 evc_sweep **sweep) {
    *sweep = calloc(1, sizeof **sweep);
    if (!*sweep) {
        return evc_out_of_memory();
    }
    (*sweep)->components = components;
    evc_status status = plan_sweep(*sweep, request);
    if (status != EVC_OK) {
        evc_sweep_destroy(*sweep);
        *sweep = nullptr;
    }
    return status;
}

void evc_sweep_destroy(evc_sweep *sweep) {
    if (!sweep) {
        return;
    }
    for (size_t i = 0; i < sweep->configurations.count; i++) {
        free_configuration(&sweep->configurations.items[i]);
    }
    free(sweep->configurations.items);
    free(sweep->jobs);
    evc_sweep_axes_free(&sweep->axes);
    free(sweep);
}

const char *evc_sweep_name(const evc_sweep *sweep) {
    return sweep->axes.name;
}
size_t evc_sweep_size(const evc_sweep *sweep) {
    return sweep->job_count;
}

bool evc_sweep_has_components(const evc_sweep *sweep) {
    const evc_sweep_components *components = &sweep->components;
    return components->task || (components->learner_types && *components->learner_types);
}

evc_status evc_get_sweep_request(const evc_sweep *sweep, size_t index, evc_settings *settings,
                                 evc_request *request, evc_components *components) {
    if (index >= sweep->job_count) {
        return evc_fail(EVC_NOT_FOUND, "index %zu is out of range: the sweep has %zu runs", index,
                        sweep->job_count);
    }
    const sweep_configuration *configuration =
        &sweep->configurations.items[sweep->jobs[index].configuration_index];
    char seed[EVC_VALUE_SIZE];
    snprintf(seed, sizeof seed, "%" PRIu64, sweep->axes.seeds.items[sweep->jobs[index].seed_index]);
    EVC_TRY(evc_settings_add(settings, evc_settings_pairs(&configuration->settings)));
    EVC_TRY(evc_settings_set(settings, "seed", seed));
    *request = make_request(sweep, configuration, settings);
    *components = configuration->components;
    return EVC_OK;
}

evc_status evc_sweep_preview(const evc_sweep *sweep, size_t index, evc_run *run) {
    evc_settings settings = {};
    evc_request request;
    evc_components components;
    evc_status status = evc_get_sweep_request(sweep, index, &settings, &request, &components);
    if (status == EVC_OK) {
        status = evc_check_request_with(&request, components, run);
    }
    evc_settings_free(&settings);
    return status;
}
