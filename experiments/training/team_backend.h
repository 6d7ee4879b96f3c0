/* The rollout backend that divides each request among a team's processes. */
#pragma once

#include <evocade/train.h>

/* This process evaluates its part with `local`, of any backend. Both must outlive the result. */
evc_status evc_team_evaluator_create(const evc_team *team, evc_evaluator *local,
                                     evc_evaluator **result);
