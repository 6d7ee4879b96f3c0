/* The option tables of the training settings and limits, and their validation. */
#include "experiments/training/settings.h"
#include "agents/network/stored_env.h"
#include "base/text.h"
#include "experiments/store/run.h"

#include <evocade/score.h>

#include <string.h>

static constexpr double MAX_STEPS = 1e15;

static const char *const log_names[] = {
    [EVC_LOG_BEST] = "best", [EVC_LOG_ALL] = "all", [EVC_LOG_AUTO] = "auto", nullptr};

const evc_option evc_train_options[] = {
    {EVC_FIELD(evc_train_config, algo, "ga", "METHOD: the training algorithm")},
    {EVC_FIELD(evc_train_config, seed, nullptr,
               "the run's random seed; drawn at random if it is not given")},
    {EVC_FIELD(evc_train_config, hidden, "8", "SIZES: the hidden layers, such as 16,16 or none")},
    {EVC_ONE_OF(evc_train_config, activation, "relu", evc_activation_names,
                "activation function of the hidden neurons")},
    {EVC_FIELD(evc_train_config, recurrent, "false",
               "feeds each hidden layer its own previous values")},
    {EVC_NUMBER(evc_train_config, conv, "0", 0, EVC_MAX_FILTERS,
                "3x3 filters in a first layer, for grid observations")},
    {EVC_FIELD(evc_train_config, normalize_observations, "false",
               "normalises each input by its running mean and standard deviation")},
    {EVC_NUMBER(evc_train_config, episodes, "4", 1, 65536,
                "training episodes per member and generation")},
    {EVC_NUMBER(evc_train_config, horizon, "0", 0, 1e9,
                "a shorter step limit for training episodes; 0 is the game's limit")},
    {EVC_NUMBER(
        evc_train_config, train_levels, "0", 0, 1e9,
        "trains on a fixed pool of this many levels; 0 samples new levels in each generation")},
    {EVC_FIELD(
        evc_train_config, schedule, nullptr,
        "KEY=FIRST:LAST: moves a game option during training; validation and tests use LAST")},
    {EVC_NUMBER(evc_train_config, schedule_steps, nullptr, 1, MAX_STEPS,
                "training steps until the schedule ends; by default half of the limit or budget")},
    {EVC_NUMBER(evc_train_config, schedule_generations, nullptr, 1, INT32_MAX,
                "the schedule's length in generations, instead of steps")},
    {EVC_FIELD(evc_train_config, fitness, "return",
               "NAME: the objective: return, score, or a variable of the game")},
    {EVC_NUMBER(evc_train_config, budget, "2e9", 1, MAX_STEPS,
                "steps after which a run with no limit stops")},
    {EVC_NUMBER(evc_train_config, restart, "0", 0, MAX_STEPS,
                "training steps after which an unsolved search restarts; each interval is 1.5 "
                "times the last; 0 disables restarts")},
    {EVC_NUMBER(evc_train_config, validation_episodes, "32", 1, 65536,
                "validation levels for each point of the learning curve")},
    {EVC_NUMBER(evc_train_config, test_episodes, "1000", 0, 1e6,
                "test levels that the champion plays")},
    {EVC_ONE_OF(evc_train_config, log, "auto", log_names,
                "best stores each generation's best member; all stores every member's "
                "episodes; auto is best until 64 MB, and then stores at growing intervals")},
    {},
};

#define LIMIT_OPTION(key, min, max, help) \
    {EVC_NUMBER(evc_train_config, key, nullptr, min, max, help)},
const evc_option evc_limit_options[] = {EVC_FOR_EACH_LIMIT(LIMIT_OPTION){}};

static evc_status parse_options(const evc_option *table, evc_pairs pairs,
                                evc_train_config *config) {
    for (; table->name; table++) {
        const char *value = evc_pairs_get(pairs, table->name);
        if (value || table->preset) {
            EVC_TRY(evc_option_parse(table, value ? value : table->preset, config));
        }
    }
    return EVC_OK;
}

evc_status evc_read_train_config(const evc_run *run, evc_train_config *config) {
    *config = (evc_train_config){};
    EVC_TRY(parse_options(evc_train_options, evc_settings_pairs(&run->settings), config));
    return parse_options(evc_limit_options, evc_settings_pairs(&run->settings), config);
}

evc_status evc_build_network(const evc_run *run, const evc_method_info *method,
                             const evc_task_info *task, evc_network *network) {
    evc_train_config config;
    EVC_TRY(evc_read_train_config(run, &config));

    *network = (evc_network){.inputs = task->observation_size,
                             .outputs = task->action_count + task->control_count,
                             .continuous = task->control_count > 0};
    if (task->env) {
        *network = evc_network_for(task->env);
    }
    if (!task->env && config.conv) {
        network->grid_rows = task->grid_shape[0];
        network->grid_columns = task->grid_shape[1];
        network->grid_channels = task->grid_shape[2];
    }
    network->activation = (evc_activation)config.activation;
    network->conv = config.conv;
    network->normalize = config.normalize_observations;
    network->graph = method->graphs;
    network->recurrent = config.recurrent && !method->graphs;
    if (!method->graphs) {
        EVC_TRY(evc_network_set_hidden(network, config.hidden));
    }
    return evc_network_check(network, task->env);
}

const evc_option *evc_setting_find(const evc_method_info *method, const char *key) {
    const evc_option *option = evc_option_find(evc_train_options, key);
    if (!option) {
        option = evc_option_find(evc_limit_options, key);
    }
    return option ? option : evc_option_find(method->options, key);
}

static evc_status fail_unknown_setting(const evc_method_info *method, const char *key) {
    constexpr int MAX_NAMES = 128;
    for (int i = 0; evc_learner_at(i); i++) {
        const evc_method_info *other = evc_learner_at(i);
        if (evc_option_find(other->options, key)) {
            return evc_fail(EVC_BAD_ARGUMENT, "%s is an option of %s, and the method here is %s",
                            key, other->name, method->name);
        }
    }
    const evc_option *tables[] = {evc_train_options, evc_limit_options, method->options, nullptr};
    const char *names[MAX_NAMES + 1] = {};
    int count = 0;
    for (int i = 0; tables[i]; i++) {
        for (const evc_option *option = tables[i]; option->name && count < MAX_NAMES; option++) {
            names[count++] = option->name;
        }
    }
    return evc_fail_unknown("setting", key, names);
}

evc_status evc_setting_check(const evc_method_info *method, const char *key, const char *value) {
    const evc_option *option = evc_setting_find(method, key);
    if (!option) {
        return fail_unknown_setting(method, key);
    }
    if (strcmp(option->name, "hidden") == 0) {
        return evc_network_set_hidden(&(evc_network){}, value);
    }
    char buffer[EVC_VALUE_SIZE];
    return evc_canonicalise_option(option, value, buffer, &value);
}
