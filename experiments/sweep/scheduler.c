/* Schedules a sweep's runs. Concurrent runs never synchronise, so they use the cores better than
 * parallelising each generation does. */
#include "base/cancellation.h"
#include "experiments/sweep/sweep.h"
#include "experiments/training/train.h"

#include <pthread.h>
#include <stdio.h>

typedef struct sweep_scheduler {
    const evc_sweep *sweep;
    const char *database_path;
    evc_sweep_hooks hooks;
    size_t worker_count;
    int64_t *run_ids;     /* may be null */
    pthread_mutex_t lock; /* protects the following fields */
    size_t next_job_index;
    evc_sweep_tally counts;
    /* The first failure. Its message is copied, because evc_error() is thread-local. */
    evc_status status;
    char message[1024];
} sweep_scheduler;

/* An active run's contribution to the scheduler's counts. */
typedef struct job_progress {
    sweep_scheduler *scheduler;
    double fraction;
    int64_t steps; /* or -1 before its first report */
    bool is_blocked;
} job_progress;

static void report_progress(const sweep_scheduler *scheduler) {
    if (scheduler->hooks.progress) {
        scheduler->hooks.progress(scheduler->hooks.context, &scheduler->counts);
    }
}

static void update_progress(void *context, const evc_progress *progress) {
    job_progress *job = context;
    sweep_scheduler *scheduler = job->scheduler;
    pthread_mutex_lock(&scheduler->lock);
    scheduler->counts.underway += progress->share - job->fraction;
    if (job->steps >= 0) {
        scheduler->counts.steps += progress->latest.steps - job->steps;
    }
    scheduler->counts.blocked += (size_t)progress->blocked - job->is_blocked;
    job->is_blocked = progress->blocked;
    job->fraction = progress->share;
    job->steps = progress->latest.steps;
    report_progress(scheduler);
    pthread_mutex_unlock(&scheduler->lock);
}

static evc_status run_job(sweep_scheduler *scheduler, evc_store *store, evc_pool *pool,
                          size_t index) {
    job_progress job = {.scheduler = scheduler, .steps = -1};
    evc_hooks hooks = {.pool = pool,
                       .progress = update_progress,
                       .context = &job,
                       .period = 0.2,
                       .interrupt = scheduler->hooks.interrupt};
    evc_settings settings = {};
    evc_request request;
    evc_summary summary = {};
    evc_components components;
    evc_status status =
        evc_get_sweep_request(scheduler->sweep, index, &settings, &request, &components);
    if (status == EVC_OK) {
        status = evc_train_with(store, &request, components, &hooks, &summary);
    }
    if (scheduler->run_ids) {
        scheduler->run_ids[index] = summary.run;
    }
    evc_settings_free(&settings);

    pthread_mutex_lock(&scheduler->lock);
    scheduler->counts.underway -= job.fraction;
    scheduler->counts.blocked -= job.is_blocked;
    if (status == EVC_OK && summary.steps) {
        scheduler->counts.trained++;
    } else if (status == EVC_OK) {
        scheduler->counts.present++;
    } else if (status == EVC_BAD_ORDER) {
        scheduler->counts.elsewhere++;
    }
    pthread_mutex_unlock(&scheduler->lock);
    return status == EVC_BAD_ORDER ? EVC_OK : status;
}

/* Records `previous_status`, and dequeues the next job unless any job has failed. */
static bool dequeue_job(sweep_scheduler *scheduler, evc_status previous_status, size_t *index) {
    if (previous_status == EVC_OK) {
        previous_status = evc_check_cancellation(scheduler->hooks.interrupt);
    }
    pthread_mutex_lock(&scheduler->lock);
    if (previous_status != EVC_OK && scheduler->status == EVC_OK) {
        scheduler->status = previous_status;
        snprintf(scheduler->message, sizeof scheduler->message, "%s", evc_error());
    }
    *index = scheduler->next_job_index++;
    bool has_job = scheduler->status == EVC_OK && *index < evc_sweep_size(scheduler->sweep);
    pthread_mutex_unlock(&scheduler->lock);
    return has_job;
}

static void run_worker(void *context, size_t worker_index) {
    sweep_scheduler *scheduler = context;
    size_t thread_count =
        ((size_t)evc_pool_threads(scheduler->hooks.pool) + worker_index) / scheduler->worker_count;
    size_t index;
    evc_store *store = nullptr;
    evc_pool *pool;
    evc_status status = evc_pool_create((int)thread_count, &pool);
    if (status == EVC_OK) {
        status = evc_store_open(scheduler->database_path, EVC_STORE_CREATE, &store);
    }
    while (dequeue_job(scheduler, status, &index)) {
        status = run_job(scheduler, store, pool, index);
    }
    evc_store_close(store);
    evc_pool_destroy(pool);
}

evc_status evc_sweep_run(const evc_sweep *sweep, const char *database_path,
                         const evc_sweep_hooks *hooks, evc_sweep_tally *counts) {
    return evc_sweep_run_with_ids(sweep, database_path, hooks, counts, nullptr);
}

evc_status evc_sweep_run_with_ids(const evc_sweep *sweep, const char *database_path,
                                  const evc_sweep_hooks *hooks, evc_sweep_tally *counts,
                                  int64_t *run_ids) {
    sweep_scheduler scheduler = {.sweep = sweep,
                                 .database_path = database_path,
                                 .run_ids = run_ids,
                                 .lock = PTHREAD_MUTEX_INITIALIZER};
    if (hooks) {
        scheduler.hooks = *hooks;
    }
    scheduler.worker_count =
        evc_sweep_has_components(sweep) ? 1 : (size_t)evc_pool_threads(scheduler.hooks.pool);
    /* An empty shard still has one worker, which creates the database for a later merge. */
    while (scheduler.worker_count > 1 && scheduler.worker_count > evc_sweep_size(sweep)) {
        scheduler.worker_count--;
    }
    evc_pool_run(scheduler.hooks.pool, scheduler.worker_count, run_worker, &scheduler);
    *counts = scheduler.counts;
    return scheduler.status == EVC_OK ? EVC_OK
                                      : evc_fail(scheduler.status, "%s", scheduler.message);
}
