/* evc_train, evc_resume and evc_verify for a caller's own task or learner. The functions of
 * <evocade/train.h> call these with a game as the only component. */
#pragma once

#include "experiments/training/components.h"

/* The game is the request's; `components.game` is unused. */
evc_status evc_train_with(evc_store *store, const evc_request *request, evc_components components,
                          const evc_hooks *hooks, evc_summary *summary);
evc_status evc_check_request_with(const evc_request *request, evc_components components,
                                  evc_run *run);
evc_status evc_train_checked_with(evc_store *store, evc_run *run, evc_components components,
                                  const evc_hooks *hooks, evc_summary *summary);
evc_status evc_resume_with(evc_store *store, int64_t run_id, evc_components components,
                           evc_pairs limits, const evc_hooks *hooks, evc_summary *summary);
evc_status evc_verify_with(evc_store *store, int64_t run_id, evc_components components,
                           const evc_hooks *hooks, int64_t *generation);
