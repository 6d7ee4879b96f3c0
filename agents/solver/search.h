#pragma once

#include <evocade/solver.h>

/* Searches without verification. Requires the default floating-point mode and options.budget > 0.
 * Adds to verdict->searched. If it finds a solution, sets verdict->won, verdict->length and
 * *actions, whose elements are verdict->action_size bytes. */
evc_status evc_solver_search(const evc_env *env, uint64_t seed, evc_solving options,
                             evc_verdict *verdict, void **actions);
