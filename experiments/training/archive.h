/* The corrected archive of a quality-diversity run. An elite's fitness and cell in training are
 * maxima over noisy evaluations, so each elite plays fresh validation levels, and is inserted into
 * an empty archive at its mean behaviours. */
#pragma once

#include "experiments/training/learner.h"

typedef struct evc_corrected_archive {
    int side;
    evc_archive_cell_array cells; /* every elite; those of the corrected archive are `retained` */
    double coverage, qd_score, max_fitness;
    /* The QD score is the sum of max(fitness - qd_offset, 0) over the retained elites. */
    double qd_offset;
} evc_corrected_archive;

/* Returns the number of levels that each elite plays. */
int evc_count_correction_levels(const evc_train_config *config);

/* Evaluates `cells` on the levels of `generation` with `context->evaluator`, and sets their
 * corrected fields and the archive's totals. The caller has set `side` and `cells`. */
evc_status evc_correct_archive(const evc_learner_context *context, int64_t generation,
                               evc_corrected_archive *archive);
void evc_corrected_archive_free(evc_corrected_archive *archive);
