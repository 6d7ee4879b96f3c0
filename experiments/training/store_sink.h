/* The sink that writes a run to the store. Generations are buffered, and committed with one
 * checkpoint in one transaction, so the store always holds a resumable prefix of the run. */
#pragma once

#include "experiments/store/run_log.h"
#include "experiments/training/log_schedule.h"
#include "experiments/training/loop.h"

/* The caller sets `store`, `run` and `lock`, and zeroes the rest. */
typedef struct evc_store_sink {
    evc_store *store;
    evc_run *run;
    evc_run_lock *lock;
    evc_write_buffer buffer;
    evc_log_schedule schedule;
    evc_log_decision omitted_parts; /* of the latest generation: neither buffered nor stored */
    int64_t checkpoint_generation;  /* of the checkpoint that was last serialized */
    double commit_deadline;
} evc_store_sink;

/* Marks the run as unfinished, and returns the sink's callbacks. */
evc_status evc_store_sink_start(evc_store_sink *sink, const evc_session *session,
                                evc_training_sink *callbacks);
void evc_store_sink_free(evc_store_sink *sink);

/* Opens a session at the run's stored checkpoint. */
evc_status evc_session_open_stored(evc_store *store, const evc_run *run, evc_components components,
                                   const evc_hooks *hooks, evc_session **session);
