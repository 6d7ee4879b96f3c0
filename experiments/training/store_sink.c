#include "experiments/training/store_sink.h"
#include "base/cancellation.h"
#include "base/clock.h"
#include "experiments/training/plan.h"

static constexpr size_t MAX_BUFFERED_BYTES = 4 << 20;
static constexpr int MAX_ATTEMPTS_AFTER_CANCELLATION = 25;
/* Commits are spaced to take at most 1/50 of the time, within these intervals in seconds. */
static constexpr double COMMIT_INTERVAL_FACTOR = 50;
static constexpr double MIN_COMMIT_INTERVAL = 1;
static constexpr double MAX_COMMIT_INTERVAL = 60;

/* Buffers the parts of the session's latest generation that `parts` selects. */
static evc_status buffer_generation(evc_write_buffer *buffer, const evc_session *session,
                                    evc_log_decision parts) {
    const int64_t generation = session->latest.generation;
    if (parts.store_row) {
        EVC_TRY(EVC_ARRAY_APPEND(&buffer->generations, session->latest));
    }
    for (int i = 0; parts.store_row && i < session->iteration.metric_count; i++) {
        const evc_metric metric = session->iteration.metrics[i];
        const evc_metric_row row = {
            .name = metric.name, .generation = generation, .value = metric.value};
        EVC_TRY(EVC_ARRAY_APPEND(&buffer->metrics, row));
    }
    if (!parts.store_details) {
        return EVC_OK;
    }
    const evc_genome_view policy = {.data = session->policy.items, .size = session->policy.size};
    return evc_write_buffer_append_details(buffer, generation, &session->episode_rows, policy);
}

static evc_status update_checkpoint(evc_store_sink *sink, const evc_session *session) {
    const int64_t generation = sink->run->generations;
    if (generation != sink->buffer.committed_generations &&
        generation != sink->checkpoint_generation) {
        EVC_TRY(evc_session_save(session, &sink->buffer.checkpoint));
        sink->checkpoint_generation = generation;
    }
    return EVC_OK;
}

/* A commit stores the latest generation in full, whatever the schedule decided. The next commit
 * deletes the parts that the schedule omitted. */
static evc_status try_commit(evc_store_sink *sink, const evc_session *session,
                             const evc_played_array *tests, bool *busy) {
    evc_write_buffer *buffer = &sink->buffer;
    const int64_t generation = sink->run->generations;
    const bool has_new_generations = generation != buffer->committed_generations;
    *busy = false;
    EVC_TRY(update_checkpoint(sink, session));
    const evc_write_buffer scheduled = *buffer;
    EVC_TRY(buffer_generation(buffer, session, sink->omitted_parts));
    const evc_status status =
        evc_store_try_commit(sink->store, sink->run, sink->lock, buffer, tests, busy);
    if (status != EVC_OK) {
        buffer->generations.count = scheduled.generations.count;
        buffer->metrics.count = scheduled.metrics.count;
        buffer->episodes.count = scheduled.episodes.count;
        buffer->genomes.count = scheduled.genomes.count;
        buffer->genome_bytes.size = scheduled.genome_bytes.size;
    } else if (has_new_generations) {
        buffer->provisional_row = sink->omitted_parts.store_row ? generation : 0;
        buffer->provisional_details = sink->omitted_parts.store_details ? generation : 0;
        sink->omitted_parts = (evc_log_decision){};
    }
    return status;
}

/* Has no timeout, so that an unattended run survives any program that locks the database. */
static evc_status commit_blocking(evc_store_sink *sink, const evc_session *session,
                                  const evc_played_array *tests) {
    for (int attempts = 0;; attempts += evc_is_cancelled(session->hooks.interrupt)) {
        bool busy;
        evc_status status = try_commit(sink, session, tests, &busy);
        if (!busy || attempts == MAX_ATTEMPTS_AFTER_CANCELLATION) {
            return status;
        }
        evc_progress progress = evc_get_progress(session);
        progress.blocked = true;
        evc_session_report_progress(session, progress);
    }
}

static evc_status commit_unless_busy(evc_store_sink *sink, const evc_session *session) {
    const double start_time = evc_get_time();
    bool busy;
    evc_status status = try_commit(sink, session, &(evc_played_array){}, &busy);
    const double now = evc_get_time();
    const double interval = COMMIT_INTERVAL_FACTOR * (now - start_time);
    sink->commit_deadline = now + fmin(fmax(interval, MIN_COMMIT_INTERVAL), MAX_COMMIT_INTERVAL);
    return busy ? EVC_OK : status;
}

static evc_log_decision select_logged_parts(evc_store_sink *sink, const evc_session *session) {
    if (session->config.log != EVC_LOG_AUTO) {
        return (evc_log_decision){.store_row = true, .store_details = true};
    }
    const evc_log_candidate candidate = {
        .generation = session->latest.generation,
        .genome_size = session->policy.size,
        .episode_count = session->episode_rows.count,
        .metric_count = (size_t)session->iteration.metric_count,
        .is_validated = !isnan(session->latest.validation_score),
        .is_champion = session->validation.is_candidate,
    };
    return evc_schedule_generation(&sink->schedule, sink->run, candidate);
}

static evc_status record_generation(void *context, const evc_session *session) {
    evc_store_sink *sink = context;
    /* A failure in the next generation would leave no consistent state to save. */
    if (evc_session_runs_external_code(session)) {
        EVC_TRY(update_checkpoint(sink, session));
    }
    const evc_log_decision parts = select_logged_parts(sink, session);
    EVC_TRY(buffer_generation(&sink->buffer, session, parts));
    sink->omitted_parts =
        (evc_log_decision){.store_row = !parts.store_row, .store_details = !parts.store_details};
    if (evc_write_buffer_get_size(&sink->buffer) > MAX_BUFFERED_BYTES) {
        return commit_blocking(sink, session, &(evc_played_array){});
    }
    return evc_get_time() < sink->commit_deadline ? EVC_OK : commit_unless_busy(sink, session);
}

/* The command depends on the run's limits and state. A run that has none keeps none. */
static evc_status update_command(evc_run *run) {
    return *run->command ? evc_run_set_command(run) : EVC_OK;
}

static evc_status finish_run(void *context, const evc_session *session,
                             const evc_run_results *results) {
    evc_store_sink *sink = context;
    EVC_TRY(update_command(sink->run));
    if (!results) {
        /* If the last recorded generation is incomplete, the previous commit stands. */
        const bool has_omitted_parts =
            sink->omitted_parts.store_row || sink->omitted_parts.store_details;
        const bool is_incomplete =
            (has_omitted_parts && session->latest.generation != sink->run->generations) ||
            (evc_session_runs_external_code(session) &&
             sink->checkpoint_generation != sink->run->generations);
        return is_incomplete ? EVC_OK : commit_blocking(sink, session, &(evc_played_array){});
    }
    evc_write_buffer *buffer = &sink->buffer;
    buffer->archive = results->archive.cells.items;
    buffer->archive_count = results->archive.cells.count;
    buffer->final_row = &results->last_row;
    evc_metric metrics[EVC_ARCHIVE_METRIC_COUNT];
    evc_get_archive_metrics(&results->archive, metrics);
    for (int i = 0; results->archive.side && i < EVC_ARCHIVE_METRIC_COUNT; i++) {
        const evc_metric_row row = {.name = metrics[i].name,
                                    .generation = results->last_row.generation,
                                    .value = metrics[i].value};
        EVC_TRY(EVC_ARRAY_APPEND(&buffer->final_metrics, row));
    }
    return commit_blocking(sink, session, &results->tests);
}

evc_status evc_store_sink_start(evc_store_sink *sink, const evc_session *session,
                                evc_training_sink *callbacks) {
    evc_run *run = sink->run;
    sink->buffer.committed_generations = run->generations;
    sink->buffer.committed_digest = run->digest;
    run->score_only = !evc_task_has_success(&session->components.task->info);
    run->state = EVC_RUN_STOPPED; /* the state that remains if this process dies */
    evc_clear_run_results(session, run);
    EVC_TRY(evc_set_text(&run->ending, ""));
    EVC_TRY(update_command(run));
    /* A resumed run's new limits must survive a kill. */
    if (run->generations) {
        EVC_TRY(commit_blocking(sink, session, &(evc_played_array){}));
    }
    sink->commit_deadline = evc_get_time() + MIN_COMMIT_INTERVAL;
    *callbacks = (evc_training_sink){
        .record_generation = record_generation, .finish_run = finish_run, .context = sink};
    return EVC_OK;
}

void evc_store_sink_free(evc_store_sink *sink) {
    evc_write_buffer_free(&sink->buffer);
}

evc_status evc_session_open_stored(evc_store *store, const evc_run *run, evc_components components,
                                   const evc_hooks *hooks, evc_session **session) {
    *session = nullptr;
    evc_buffer checkpoint;
    EVC_TRY(evc_store_read_checkpoint(store, run->id, &checkpoint));
    evc_status status = evc_session_open(run, components, &checkpoint, hooks, session);
    evc_buffer_free(&checkpoint);
    return status;
}
