/* The ask/tell learner: evaluates an optimiser's population on shared training seeds, and reports
 * each member's mean fitness back to it. */
#pragma once

#include "experiments/training/learner.h"

constexpr int EVC_MAX_GENERATION_EPISODES = 1 << 24;

/* An optimiser as callbacks. Each has the contract of the evc_optimizer_ function of that name. */
typedef struct evc_ask_tell_ops {
    evc_status (*create)(const evc_learner_type *type, const evc_problem *problem,
                         evc_pairs options, void **optimizer);
    void (*destroy)(void *optimizer);
    evc_status (*ask)(void *optimizer, evc_members *members);
    size_t (*get_genome_size)(const void *optimizer, const void *genome);
    evc_status (*tell)(void *optimizer, const double *fitness, const float *behaviours,
                       bool *stopped);
    evc_status (*save)(const void *optimizer, void **bytes, size_t *size);
    evc_status (*load)(void *optimizer, const void *bytes, size_t size);
    /* Optional. */
    const float *(*get_mean)(const void *optimizer);
    /* Optional, for an optimiser with an archive. */
    int (*get_archive_side)(const void *optimizer);
    evc_elite (*get_elite)(const void *optimizer, int column, int row);
} evc_ask_tell_ops;

/* `info` and `ops` must outlive the type. `ops` is its `data`. */
evc_learner_type evc_make_ask_tell_type(const evc_method_info *info, const evc_ask_tell_ops *ops);

/* The optimisers of <evocade/optimizer.h>, selected by the name in the type's `info`. */
extern const evc_ask_tell_ops evc_builtin_optimizer_ops;
