/* The part of planning a run that concerns its `schedule` setting. */
#pragma once

#include <evocade/train.h>

/* Makes the schedule in `settings` canonical, adds its length, and adds its last values to
 * `options`. Without a schedule it removes the settings that describe one. */
evc_status evc_plan_schedule(const evc_request *request, evc_settings *settings,
                             evc_settings *options);

/* Fails if the options are invalid at any stage. `env` has the last values. */
evc_status evc_check_schedule_stages(const evc_settings *settings, const evc_env *env);
