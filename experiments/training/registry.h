/* The built-in learners, which <evocade/train.h> lists. */
#pragma once

#include "experiments/training/learner.h"

evc_status evc_find_learner_type(const char *name, evc_learner_type *type);
bool evc_learner_anneals_over_budget(const evc_method_info *method);
/* Returns the `default_settings` of a built-in learner, or null. */
evc_pairs evc_get_learner_defaults(const evc_method_info *method);
