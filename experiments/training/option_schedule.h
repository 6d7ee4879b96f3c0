/* The `schedule` setting, such as "gap=140:96,drift=0:20": game options that move linearly from a
 * first value to a last one during training. The run's own options have the last values. */
#pragma once

#include "env/core/ranges.h"

#include <evocade/env.h>

/* The options change this many times. */
constexpr int EVC_LAST_STAGE = 32;

typedef struct evc_option_schedule {
    evc_range_set first, last;
    const evc_env *last_env;
    evc_env *stages[EVC_LAST_STAGE]; /* created on first use */
    const evc_env *current_env;
    bool retains_stages; /* running episodes may use an earlier stage */
} evc_option_schedule;

/* Parses `text` against the option table of `env`, which must outlive the result. The count of its
 * ranges is 0 if `text` is null or "none". */
evc_status evc_parse_schedule(const char *text, const evc_env *env, evc_option_schedule *schedule);
void evc_free_schedule(evc_option_schedule *schedule);

/* Writes the canonical text to `*text`, which the caller frees. */
evc_status evc_format_schedule(const evc_option_schedule *schedule, char **text);

/* Sets the scheduled options in `options` to their values at `stage`. */
evc_status evc_set_stage_options(const evc_option_schedule *schedule, int stage,
                                 evc_settings *options);

/* Returns the environment of `stage`, which is the one passed to evc_parse_schedule for the last.
 */
evc_status evc_get_stage_env(evc_option_schedule *schedule, int stage, const evc_env **env);
/* Returns the stage of an environment from evc_get_stage_env. */
int evc_find_stage(const evc_option_schedule *schedule, const evc_env *env);

/* Sets current_env to the stage after `progress` of `length` steps or generations. Unless
 * retains_stages is set, it destroys the stages before the previous current_env. */
evc_status evc_advance_schedule(evc_option_schedule *schedule, int64_t progress, int64_t length);
