#include "experiments/training/plan_schedule.h"
#include "base/text.h"
#include "experiments/training/option_schedule.h"
#include "experiments/training/settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *get_setting(const evc_settings *settings, const char *key) {
    return evc_pairs_get(evc_settings_pairs(settings), key);
}

static evc_status remove_schedule(evc_settings *settings) {
    static const char *const keys[] = {
        "schedule=", "schedule_steps=", "schedule_generations=", nullptr};
    evc_settings retained = {};
    evc_status status = EVC_OK;
    for (evc_pairs pair = evc_settings_pairs(settings); *pair && status == EVC_OK; pair++) {
        char key[EVC_VALUE_SIZE];
        const evc_span span = evc_get_pair_key(*pair);
        snprintf(key, sizeof key, "%.*s", (int)span.length, span.start);
        if (!evc_pairs_get(keys, key)) {
            status = evc_settings_add(&retained, EVC_PAIRS(*pair));
        }
    }
    evc_settings_free(settings);
    *settings = retained;
    return status;
}

/* The length is stored as a setting, since a resumed run may have other limits. */
static evc_status set_schedule_length(evc_settings *settings) {
    evc_train_config config;
    EVC_TRY(evc_read_train_config(&(evc_run){.settings = *settings}, &config));
    if (config.schedule_steps && config.schedule_generations) {
        return evc_fail(EVC_BAD_ARGUMENT, "set schedule_steps or schedule_generations, not both");
    }
    if (config.schedule_steps || config.schedule_generations) {
        return EVC_OK;
    }
    if (config.seconds && !config.steps && !config.generations) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "a schedule cannot follow seconds, which are not reproducible; set "
                        "schedule_steps or schedule_generations");
    }
    const bool counts_generations = config.generations && !config.steps;
    const int64_t limit = counts_generations ? config.generations
                          : config.steps     ? config.steps
                                             : config.budget;
    char length[EVC_VALUE_SIZE];
    snprintf(length, sizeof length, "%" PRId64, (limit + 1) / 2);
    return evc_settings_set(settings,
                            counts_generations ? "schedule_generations" : "schedule_steps", length);
}

/* A stored command has both the schedule and its last values. */
static evc_status check_option_conflicts(const evc_option_schedule *schedule, evc_pairs options) {
    for (int i = 0; i < schedule->last.count; i++) {
        const evc_range last = schedule->last.items[i];
        const char *value = evc_pairs_get(options, last.option->name);
        if (!value) {
            continue;
        }
        evc_range range;
        char expected[EVC_VALUE_SIZE], actual[EVC_VALUE_SIZE];
        EVC_TRY(evc_parse_range(last.option, value, &range));
        evc_format_range(last, expected);
        evc_format_range(range, actual);
        if (strcmp(expected, actual) != 0) {
            return evc_fail(EVC_BAD_ARGUMENT, "%s is set to %s, but its schedule ends at %s",
                            last.option->name, actual, expected);
        }
    }
    return EVC_OK;
}

static evc_status apply_schedule(const evc_request *request, const evc_env *default_env,
                                 evc_settings *settings, evc_settings *options) {
    evc_option_schedule schedule;
    EVC_TRY(evc_parse_schedule(get_setting(settings, "schedule"), default_env, &schedule));
    if (!schedule.last.count) {
        return remove_schedule(settings);
    }
    EVC_TRY(check_option_conflicts(&schedule, request->options));
    EVC_TRY(evc_set_stage_options(&schedule, EVC_LAST_STAGE, options));
    char *text = nullptr;
    evc_status status = evc_format_schedule(&schedule, &text);
    if (status == EVC_OK) {
        status = evc_settings_set(settings, "schedule", text);
    }
    free(text);
    return status == EVC_OK ? set_schedule_length(settings) : status;
}

evc_status evc_plan_schedule(const evc_request *request, evc_settings *settings,
                             evc_settings *options) {
    if (!get_setting(settings, "schedule")) {
        const bool has_length = get_setting(settings, "schedule_steps") ||
                                get_setting(settings, "schedule_generations");
        return has_length ? evc_fail(EVC_BAD_ARGUMENT, "schedule_steps and schedule_generations "
                                                       "have no effect without a schedule")
                          : EVC_OK;
    }
    evc_env *default_env;
    EVC_TRY(evc_env_create(request->game, nullptr, &default_env));
    const evc_status status = apply_schedule(request, default_env, settings, options);
    evc_env_destroy(default_env);
    return status;
}

evc_status evc_check_schedule_stages(const evc_settings *settings, const evc_env *env) {
    evc_option_schedule schedule;
    evc_status status = evc_parse_schedule(get_setting(settings, "schedule"), env, &schedule);
    for (int stage = 0; schedule.first.count && stage < EVC_LAST_STAGE && status == EVC_OK;
         stage++) {
        status = evc_advance_schedule(&schedule, stage, EVC_LAST_STAGE);
    }
    evc_free_schedule(&schedule);
    return status;
}
