#include "viewer/app/replay_session.h"
#include "base/cancellation.h"
#include "viewer/platform/sdl/event_loop.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

typedef struct evc_load_job {
    evc_replay_request request; /* points to run_id, seed and cancelled */
    char run_id[24];
    bool awaits_commit;
    bool stored_only; /* substitutes the next generation whose genome is stored */
    uint64_t seed;
    int cancelled; /* accessed atomically */
    pthread_t thread;
    atomic_bool finished; /* publishes the fields below */
    evc_replay *result;
    evc_status status;
    char error[EVC_THREAD_ERROR_SIZE];
} load_job;

/* Writes the first stored generation at or after the requested one, or 0. */
static evc_status find_stored_generation(const evc_source *source, int64_t *generation) {
    evc_store *store;
    EVC_TRY(evc_store_open(source->db, EVC_STORE_READ, &store));
    int64_t run_id;
    int64_t *generations = nullptr;
    size_t count = 0;
    evc_status status = evc_store_find(store, source->which, &run_id);
    if (status == EVC_OK) {
        status = evc_store_logged_generations(store, run_id, &generations, &count);
    }
    evc_store_close(store);
    *generation = 0;
    for (; status == EVC_OK && count && generations[count - 1] >= source->generation; count--) {
        *generation = generations[count - 1];
    }
    free(generations);
    return status;
}

/* Every commit stores the latest generation, so one at or after the requested one is stored once
 * that is committed. */
static evc_status open_replay(load_job *job) {
    evc_replay_request request = job->request;
    int64_t stored_generation = 0;
    if (job->awaits_commit || job->stored_only) {
        EVC_TRY(find_stored_generation(&request.source, &stored_generation));
    }
    while (job->awaits_commit && !stored_generation) {
        EVC_TRY(evc_check_cancellation(&job->cancelled));
        nanosleep(&(struct timespec){.tv_nsec = 50'000'000}, nullptr);
        EVC_TRY(find_stored_generation(&request.source, &stored_generation));
    }
    if (job->stored_only && stored_generation) {
        request.source.generation = stored_generation;
    }
    return evc_replay_open(&request, &job->result);
}

static void *run_load_job(void *argument) {
    load_job *job = argument;
    job->status = open_replay(job);
    /* A commit to a thinned log can delete the previous commit's last generation during a load. */
    if (job->status == EVC_NOT_FOUND && job->awaits_commit) {
        job->status = open_replay(job);
    }
    if (job->status != EVC_OK) {
        snprintf(job->error, sizeof job->error, "%s", evc_error());
    }
    atomic_store(&job->finished, true);
    return nullptr;
}

/* Cancels the job if it is running, and frees it with any result. */
static void discard_job(evc_replay_session *session) {
    load_job *job = session->job;
    if (!job) {
        return;
    }
    __atomic_store_n(&job->cancelled, 1, __ATOMIC_RELAXED);
    pthread_join(job->thread, nullptr);
    evc_replay_close(job->result);
    free(job);
    session->job = nullptr;
}

static evc_status start_job(evc_replay_session *session, int64_t generation, evc_group_mode mode,
                            bool stored_only) {
    const evc_replay *replay = session->replay;
    discard_job(session);
    load_job *job = calloc(1, sizeof *job);
    if (!job) {
        return evc_out_of_memory();
    }
    /* The run is selected by id, because another run may have become the latest. */
    snprintf(job->run_id, sizeof job->run_id, "%" PRId64, replay->model.run_id);
    job->awaits_commit = session->is_training;
    job->stored_only = stored_only;
    job->seed = replay->model.group.seed;
    job->request = replay->request;
    job->request.source.which = job->run_id;
    job->request.source.generation = generation;
    job->request.seed = &job->seed;
    job->request.flock = (evc_flock)mode;
    job->request.hooks =
        (evc_hooks){.pool = replay->request.hooks.pool, .interrupt = &job->cancelled};
    int error = pthread_create(&job->thread, nullptr, run_load_job, job);
    if (error) {
        free(job);
        return evc_fail(EVC_SYSTEM, "cannot start the loader thread: %s", strerror(error));
    }
    session->job = job;
    return EVC_OK;
}

static evc_status start_load(void *session, int64_t generation, evc_group_mode mode) {
    return start_job(session, generation, mode, false);
}

static evc_status start_stored_load(void *session, int64_t generation) {
    return start_job(session, generation, EVC_GROUP_SINGLE, true);
}

static evc_status poll_load(void *context, bool *finished) {
    evc_replay_session *session = context;
    load_job *job = session->job;
    *finished = atomic_load(&job->finished);
    if (!*finished) {
        return EVC_OK;
    }
    if (job->status != EVC_OK) {
        return evc_fail(job->status, "%s", job->error);
    }
    /* The result's own request points into the job, which is about to be freed. */
    job->result->request = session->replay->request;
    evc_replay_replace(session->replay, job->result);
    job->result = nullptr;
    discard_job(session);
    return EVC_OK;
}

evc_status evc_replay_session_init(evc_replay_session *session, evc_replay *replay,
                                   evc_replay_config config) {
    *session = (evc_replay_session){.replay = replay};
    config.model = &replay->model;
    config.loader = (evc_generation_loader){.start = start_load,
                                            .start_stored = start_stored_load,
                                            .poll = poll_load,
                                            .context = session};
    return evc_replay_screen_create(&config, &session->screen);
}

void evc_replay_session_free(evc_replay_session *session) {
    discard_job(session);
    evc_replay_screen_destroy(session->screen);
    *session = (evc_replay_session){};
}

evc_status evc_replay_window(const evc_replay *replay, const evc_replay_look *look,
                             evc_window **window) {
    evc_viewport *viewport = calloc(1, sizeof *viewport);
    if (!viewport) {
        return evc_out_of_memory();
    }
    const evc_replay_config config = {.model = (evc_replay_model *)&replay->model,
                                      .show_network = look->network};
    evc_replay_configure_viewport(viewport, &config);
    const evc_status status = evc_open_viewport_window(viewport, window);
    free(viewport);
    return status;
}

evc_status evc_replay_show(evc_replay *replay, const evc_replay_look *look, evc_window *window) {
    evc_replay_config config = {.layers = evc_get_look_layers(look), .show_network = look->network};
    EVC_TRY(evc_replay_resolve_look(replay, look, &config.start_frame));
    evc_replay_session session;
    evc_status status = evc_replay_session_init(&session, replay, config);
    if (status == EVC_OK) {
        status = evc_run_event_loop(&session.screen->base, window, replay->request.hooks.interrupt);
    }
    evc_replay_session_free(&session);
    return status;
}
