#include "experiments/training/option_schedule.h"
#include "agents/network/stored_env.h"
#include "base/text.h"
#include "env/core/env.h"

#include <stdio.h>

static evc_status find_game_option(const evc_env *env, evc_span key, const evc_option **option) {
    char name[EVC_VALUE_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)key.length, key.start);
    *option = evc_option_find(env->options, name);
    /* For an unknown key this only reports the error. */
    return *option ? EVC_OK : evc_check_game_option(env->game, name, "");
}

/* `entry` is KEY=FIRST:LAST, and is modified. */
static evc_status parse_entry(char *entry, evc_option_schedule *schedule) {
    evc_span key;
    const char *first_text;
    char *colon = strchr(entry, ':');
    if (!colon || !evc_split_pair(entry, &key, &first_text) || colon < first_text ||
        strchr(colon + 1, ':')) {
        return evc_fail(EVC_BAD_ARGUMENT, "'%.80s' is not KEY=FIRST:LAST, such as gap=140:96",
                        entry);
    }
    *colon = '\0';
    const evc_option *option;
    EVC_TRY(find_game_option(schedule->last_env, key, &option));
    const int count = schedule->first.count;
    if (count == EVC_MAX_RANGES) {
        return evc_fail(EVC_BAD_ARGUMENT, "at most %d options can be scheduled", EVC_MAX_RANGES);
    }
    for (int i = 0; i < count; i++) {
        if (schedule->first.items[i].option == option) {
            return evc_fail(EVC_BAD_ARGUMENT, "%s is scheduled twice", option->name);
        }
    }
    EVC_TRY(evc_parse_range(option, first_text, &schedule->first.items[count]));
    EVC_TRY(evc_parse_range(option, colon + 1, &schedule->last.items[count]));
    schedule->first.count++;
    schedule->last.count++;
    return EVC_OK;
}

evc_status evc_parse_schedule(const char *text, const evc_env *env, evc_option_schedule *schedule) {
    *schedule = (evc_option_schedule){.last_env = env, .current_env = env};
    if (!text || evc_is_same_name(evc_trim_span(evc_make_span(text)), "none")) {
        return EVC_OK;
    }
    char *entries = strdup(text);
    evc_status status = entries ? EVC_OK : evc_out_of_memory();
    for (char *remaining = entries; remaining && status == EVC_OK;) {
        status = parse_entry(strsep(&remaining, ","), schedule);
    }
    free(entries);
    return status == EVC_OK ? EVC_OK : evc_fail(status, "schedule: %s", evc_error());
}

void evc_free_schedule(evc_option_schedule *schedule) {
    for (int stage = 0; stage < EVC_LAST_STAGE; stage++) {
        evc_env_destroy(schedule->stages[stage]);
    }
    *schedule = (evc_option_schedule){};
}

evc_status evc_format_schedule(const evc_option_schedule *schedule, char **text) {
    size_t size;
    FILE *stream = open_memstream(text, &size);
    if (!stream) {
        return evc_out_of_memory();
    }
    const char *separator = "";
    for (const evc_option *option = schedule->last_env->options; option->name; option++) {
        for (int i = 0; i < schedule->first.count; i++) {
            if (schedule->first.items[i].option != option) {
                continue;
            }
            char first[EVC_VALUE_SIZE], last[EVC_VALUE_SIZE];
            evc_format_range(schedule->first.items[i], first);
            evc_format_range(schedule->last.items[i], last);
            fprintf(stream, "%s%s=%s:%s", separator, option->name, first, last);
            separator = ",";
        }
    }
    return fclose(stream) ? evc_out_of_memory() : EVC_OK;
}

static double interpolate(double first, double last, int stage) {
    return stage == EVC_LAST_STAGE ? last : first + (last - first) * stage / EVC_LAST_STAGE;
}

evc_status evc_set_stage_options(const evc_option_schedule *schedule, int stage,
                                 evc_settings *options) {
    for (int i = 0; i < schedule->first.count; i++) {
        const evc_range first = schedule->first.items[i];
        const evc_range last = schedule->last.items[i];
        char text[EVC_VALUE_SIZE];
        evc_format_range((evc_range){.option = first.option,
                                     .low = interpolate(first.low, last.low, stage),
                                     .high = interpolate(first.high, last.high, stage)},
                         text);
        EVC_TRY(evc_settings_set(options, first.option->name, text));
    }
    return EVC_OK;
}

static evc_status create_stage_env(const evc_option_schedule *schedule, int stage, evc_env **env) {
    evc_settings options = {};
    evc_status status = evc_set_stage_options(schedule, stage, &options);
    if (status == EVC_OK) {
        status = evc_create_env_variant(schedule->last_env, evc_settings_pairs(&options), env);
    }
    if (status == EVC_OK) {
        status = evc_check_same_spaces(schedule->last_env, *env);
    }
    if (status != EVC_OK) {
        char values[EVC_MAX_RANGES * EVC_VALUE_SIZE];
        evc_join_names(evc_settings_pairs(&options), values, sizeof values);
        status = evc_fail(EVC_BAD_ARGUMENT, "schedule: at %s: %s", values, evc_error());
        evc_env_destroy(*env);
        *env = nullptr;
    }
    evc_settings_free(&options);
    return status;
}

evc_status evc_get_stage_env(evc_option_schedule *schedule, int stage, const evc_env **env) {
    if (stage < EVC_LAST_STAGE && !schedule->stages[stage]) {
        EVC_TRY(create_stage_env(schedule, stage, &schedule->stages[stage]));
    }
    *env = stage < EVC_LAST_STAGE ? schedule->stages[stage] : schedule->last_env;
    return EVC_OK;
}

int evc_find_stage(const evc_option_schedule *schedule, const evc_env *env) {
    int stage = 0;
    while (stage < EVC_LAST_STAGE && schedule->stages[stage] != env) {
        stage++;
    }
    return stage;
}

evc_status evc_advance_schedule(evc_option_schedule *schedule, int64_t progress, int64_t length) {
    const int stage =
        progress < length ? (int)(progress * EVC_LAST_STAGE / length) : EVC_LAST_STAGE;
    const int previous_stage = evc_find_stage(schedule, schedule->current_env);
    for (int i = 0; !schedule->retains_stages && i < previous_stage && i < stage; i++) {
        evc_env_destroy(schedule->stages[i]);
        schedule->stages[i] = nullptr;
    }
    return evc_get_stage_env(schedule, stage, &schedule->current_env);
}
