/* Decides which generations `--log auto` stores. A run stores all of them until its log has 64 MB.
 * After that each kind of record is stored at intervals proportional to the generation number, so
 * the log grows with the logarithm of the run's length. No decision depends on a score or a clock,
 * except that champions are always stored. */
#pragma once

#include <evocade/store.h>

/* Zero-initialise it. Each field is the next generation from which a record is due. */
typedef struct evc_log_schedule {
    int64_t next_row, next_validated_row, next_details;
} evc_log_schedule;

typedef struct evc_log_candidate {
    int64_t generation;
    size_t genome_size, episode_count, metric_count;
    bool is_validated, is_champion;
} evc_log_candidate;

typedef struct evc_log_decision {
    bool store_row;     /* the generation's row and its metrics */
    bool store_details; /* its genome and episodes; implies store_row */
} evc_log_decision;

/* Call it for each generation in order. It updates the run's `logged_bytes` and `thinned_from`. */
evc_log_decision evc_schedule_generation(evc_log_schedule *schedule, evc_run *run,
                                         evc_log_candidate candidate);
