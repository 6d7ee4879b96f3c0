/* Shows a run in training on a replay screen, which runs on its own thread. The screen loads
 * generations from the run's database, so the trainer passes it only their scores. */
#include "base/cancellation.h"
#include "base/text.h"
#include "viewer/app/replay_session.h"
#include "viewer/platform/sdl/event_loop.h"

#include <evocade/watch.h>

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

typedef enum window_state { WINDOW_OPENING, WINDOW_OPEN, WINDOW_CLOSED } window_state;

struct evc_watch {
    /* These two are used only by the window thread while that runs. */
    evc_replay replay;
    evc_replay_session session;
    pthread_t thread;
    int stop_requested; /* accessed atomically */

    pthread_mutex_t mutex; /* guards the fields below */
    pthread_cond_t state_changed;
    window_state state;
    const evc_replay_request *final_request;
    /* The first offer sets these three, which are then constant. */
    int64_t run_id;
    char *database_path;
    bool has_population;
    evc_score_history history;
    evc_status status;
    char error[EVC_THREAD_ERROR_SIZE];
};

/* ---- The window thread ---- */

/* The caller holds the mutex. A load resets the model's history to the committed generations. */
static evc_status copy_run_state(evc_watch *watch) {
    evc_replay_model *model = &watch->replay.model;
    if (!model->run_id && watch->run_id) {
        model->run_id = watch->run_id;
        model->mode = watch->has_population ? EVC_GROUP_POPULATION : EVC_GROUP_SINGLE;
        watch->replay.request.source.db = watch->database_path;
    }
    const evc_score_history *history = &watch->history;
    size_t index = history->count;
    while (index && history->items[index - 1].generation > evc_replay_get_last_generation(model)) {
        index--;
    }
    for (; index < history->count; index++) {
        EVC_TRY(evc_append_scores(&model->history, history->items[index]));
    }
    return EVC_OK;
}

static evc_status update_model(void *context, evc_replay_screen *screen) {
    evc_watch *watch = context;
    pthread_mutex_lock(&watch->mutex);
    const evc_replay_request *final_request = watch->final_request;
    const evc_status status = copy_run_state(watch);
    pthread_mutex_unlock(&watch->mutex);
    /* A load in progress may have read an incomplete history, which the feed must still extend. */
    if (final_request && !screen->pending_generation) {
        watch->replay.request = *final_request;
        watch->session.is_training = false;
        screen->feed = (evc_live_feed){};
    }
    return status;
}

static void set_window_state(evc_watch *watch, window_state state, evc_status status) {
    pthread_mutex_lock(&watch->mutex);
    watch->state = state;
    watch->status = status;
    if (status != EVC_OK) {
        snprintf(watch->error, sizeof watch->error, "%s", evc_error());
    }
    pthread_cond_signal(&watch->state_changed);
    pthread_mutex_unlock(&watch->mutex);
}

static evc_status show_window(evc_watch *watch, evc_window **window) {
    evc_replay_session *session = &watch->session;
    /* An empty action log displays the level until the first generation loads. */
    EVC_TRY(evc_group_add_action_log(&watch->replay.model.group, nullptr, 0));
    const evc_replay_look look = {.network = true};
    evc_replay_config config = {
        .feed = {.update = update_model, .context = watch},
        .layers = evc_get_look_layers(&look),
        .show_network = look.network,
        .auto_advance = true,
    };
    EVC_TRY(evc_replay_session_init(session, &watch->replay, config));
    session->is_training = true;
    EVC_TRY(evc_open_viewport_window(&session->screen->base.viewport, window));
    set_window_state(watch, WINDOW_OPEN, EVC_OK);
    return evc_run_event_loop(&session->screen->base, *window, &watch->stop_requested);
}

static void *run_window_thread(void *argument) {
    evc_watch *watch = argument;
    evc_window *window = nullptr;
    evc_status status = show_window(watch, &window);
    evc_window_close(window);
    evc_replay_session_free(&watch->session);
    set_window_state(watch, WINDOW_CLOSED, status == EVC_INTERRUPTED ? EVC_OK : status);
    return nullptr;
}

/* ---- The training thread ---- */

static void destroy_watch(evc_watch *watch) {
    evc_replay_model_free(&watch->replay.model);
    free(watch->history.items);
    free(watch->database_path);
    free(watch);
}

static evc_status start_window_thread(evc_watch *watch, const evc_env *env) {
    evc_replay_model *model = &watch->replay.model;
    const evc_env_info *info = evc_env_describe(env);
    EVC_TRY(evc_env_recreate(info->game, info->settings, &model->env));
    watch->replay.request.source.game = info->game;
    model->group.env = model->env;
    model->group.seed = evc_seed_pick(EVC_VALIDATION, 0, 0, 0);
    int error = pthread_create(&watch->thread, nullptr, run_window_thread, watch);
    return error ? evc_fail(EVC_SYSTEM, "cannot start the window thread: %s", strerror(error))
                 : EVC_OK;
}

/* Returns false if the window failed to open. */
static bool wait_for_window(evc_watch *watch) {
    pthread_mutex_lock(&watch->mutex);
    while (watch->state == WINDOW_OPENING) {
        pthread_cond_wait(&watch->state_changed, &watch->mutex);
    }
    bool succeeded = watch->status == EVC_OK;
    pthread_mutex_unlock(&watch->mutex);
    return succeeded;
}

evc_status evc_watch_start(const evc_env *env, const evc_network *, evc_watch **watch) {
    *watch = nullptr;
    evc_watch *new_watch = malloc(sizeof *new_watch);
    if (!new_watch) {
        return evc_out_of_memory();
    }
    *new_watch = (evc_watch){
        .replay.model.label = "training",
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .state_changed = PTHREAD_COND_INITIALIZER,
    };
    evc_status status = start_window_thread(new_watch, env);
    if (status != EVC_OK) {
        destroy_watch(new_watch);
        return status;
    }
    if (!wait_for_window(new_watch)) {
        return evc_watch_finish(new_watch, nullptr);
    }
    *watch = new_watch;
    return EVC_OK;
}

static bool has_population(const evc_run *run) {
    const evc_method_info *optimizer;
    return evc_method_find(run->algo, &optimizer) == EVC_OK;
}

void evc_watch_offer(evc_watch *watch, const evc_progress *progress) {
    if (!watch || !progress->latest.generation || !progress->database) {
        return;
    }
    pthread_mutex_lock(&watch->mutex);
    /* If an allocation fails, the window skips this generation and training continues. */
    if (!watch->run_id && evc_set_text(&watch->database_path, progress->database) == EVC_OK) {
        watch->run_id = progress->run->id;
        watch->has_population = has_population(progress->run);
    }
    if (watch->state == WINDOW_OPEN) {
        (void)evc_append_generation_scores(&watch->history, &progress->latest);
    }
    pthread_mutex_unlock(&watch->mutex);
}

bool evc_watch_is_open(evc_watch *watch) {
    if (!watch) {
        return false;
    }
    pthread_mutex_lock(&watch->mutex);
    bool is_open = watch->state == WINDOW_OPEN;
    pthread_mutex_unlock(&watch->mutex);
    return is_open;
}

evc_status evc_watch_finish(evc_watch *watch, const evc_replay_request *final_request) {
    if (!watch) {
        return EVC_OK;
    }
    pthread_mutex_lock(&watch->mutex);
    watch->final_request = final_request;
    pthread_mutex_unlock(&watch->mutex);
    while (final_request && !evc_is_cancelled(final_request->hooks.interrupt) &&
           evc_watch_is_open(watch)) {
        nanosleep(&(struct timespec){.tv_nsec = 100'000'000}, nullptr);
    }
    __atomic_store_n(&watch->stop_requested, 1, __ATOMIC_RELAXED);
    pthread_join(watch->thread, nullptr);
    evc_status status =
        watch->status == EVC_OK ? EVC_OK : evc_fail(watch->status, "%s", watch->error);
    destroy_watch(watch);
    return status;
}
