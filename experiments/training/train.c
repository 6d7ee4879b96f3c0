/* Starting and resuming stored runs: the run lock, duplicates, and the loop with the store sink. */
#include "experiments/training/train.h"
#include "base/clock.h"
#include "experiments/training/plan.h"
#include "experiments/training/replay_check.h"
#include "experiments/training/store_sink.h"
#include "experiments/training/team.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct trainer_state {
    evc_store *store;
    evc_components components;
    const evc_hooks *hooks; /* may be null */
    evc_run run;
    evc_run_lock lock;
    evc_session *session;
    bool loop_started;
} trainer_state;

static evc_status train_run(trainer_state *trainer) {
    evc_store_sink sink = {.store = trainer->store, .run = &trainer->run, .lock = &trainer->lock};
    trainer->session->database_path = evc_store_path(trainer->store);
    evc_training_sink callbacks;
    evc_status status = evc_store_sink_start(&sink, trainer->session, &callbacks);
    if (status == EVC_OK) {
        trainer->loop_started = true;
        status = evc_run_training_loop(trainer->session, &trainer->run, callbacks);
    }
    evc_store_sink_free(&sink);
    return status;
}

/* A limit that the run has already passed would not reproduce it, so the current generation count
 * is stored instead. */
static evc_status limit_to_current_generation(trainer_state *trainer) {
    char limit[EVC_VALUE_SIZE];
    snprintf(limit, sizeof limit, "generations=%" PRId64, trainer->run.generations);
    EVC_TRY(evc_run_set_limits(&trainer->run, EVC_PAIRS(limit)));
    return evc_read_train_config(&trainer->run, &trainer->session->config);
}

static evc_status load_run(trainer_state *trainer, int64_t run_id, evc_pairs limits) {
    evc_session_close(trainer->session);
    trainer->session = nullptr;
    evc_run_free(&trainer->run);
    EVC_TRY(evc_store_run(trainer->store, run_id, &trainer->run));
    EVC_TRY(evc_run_set_limits(&trainer->run, limits));
    return evc_session_open_stored(trainer->store, &trainer->run, trainer->components,
                                   trainer->hooks, &trainer->session);
}

static bool is_complete(const trainer_state *trainer) {
    return trainer->run.state == EVC_RUN_FINISHED && evc_get_stop_reason(trainer->session);
}

static evc_status check_task_is_unchanged(const trainer_state *trainer) {
    const evc_validator *validator = &trainer->session->validator;
    if (validator->task->lacks_levels) {
        return EVC_OK;
    }
    const int slot = evc_find_best_slot(validator);
    evc_played *logged;
    size_t count;
    EVC_TRY(evc_store_episodes(trainer->store, trainer->run.id,
                               validator->state.candidates[slot].generation, true, &logged,
                               &count));
    evc_status status =
        evc_check_logged_episodes(&trainer->run, trainer->session->validation_evaluator,
                                  evc_view_genome_buffer(&validator->genomes[slot]), logged, count);
    free(logged);
    return status;
}

static evc_status resume_run(trainer_state *trainer, int64_t run_id, evc_pairs limits) {
    /* A complete run needs no lock, so resuming it succeeds in a read-only directory. */
    EVC_TRY(load_run(trainer, run_id, limits));
    if (is_complete(trainer)) {
        return EVC_OK;
    }
    /* Another process may have advanced the run before the lock was acquired. */
    EVC_TRY(evc_run_lock_acquire(trainer->store, run_id, &trainer->lock));
    EVC_TRY(load_run(trainer, run_id, limits));
    if (is_complete(trainer)) {
        return EVC_OK;
    }
    const evc_generation *latest = &trainer->session->latest;
    bool is_log_complete;
    EVC_TRY(evc_store_check_log(trainer->store, &trainer->run, &is_log_complete));
    if (latest->generation != trainer->run.generations || !is_log_complete ||
        latest->digest != trainer->run.digest) {
        return evc_fail(EVC_BAD_DATA,
                        "run %" PRId64 " is damaged: its log and its checkpoint differ", run_id);
    }
    EVC_TRY(check_task_is_unchanged(trainer));
    if (limits && *limits && evc_get_stop_reason(trainer->session)) {
        EVC_TRY(limit_to_current_generation(trainer));
    }
    return train_run(trainer);
}

static bool have_same_limits(const evc_run *first_run, const evc_run *second_run) {
    evc_train_config first;
    evc_train_config second;
    return evc_read_train_config(first_run, &first) == EVC_OK &&
           evc_read_train_config(second_run, &second) == EVC_OK &&
           first.generations == second.generations && first.steps == second.steps &&
           first.seconds == second.seconds;
}

static evc_status start_run(trainer_state *trainer, bool reuse) {
    EVC_TRY(evc_session_open(&trainer->run, trainer->components, nullptr, trainer->hooks,
                             &trainer->session));
    double mark = evc_get_time();
    int64_t duplicate_id;
    EVC_TRY(evc_store_start_run(trainer->store, &trainer->run, reuse ? have_same_limits : nullptr,
                                &trainer->lock, &duplicate_id));
    evc_accumulate_time(&mark, &trainer->session->summary.store);
    return duplicate_id ? resume_run(trainer, duplicate_id, nullptr) : train_run(trainer);
}

static evc_status close_trainer(trainer_state *trainer, evc_status status, evc_summary *summary) {
    /* The followers are still waiting if there was nothing to train. */
    if (status == EVC_OK && !trainer->loop_started && trainer->hooks) {
        status = evc_team_broadcast_continue(trainer->hooks->team, false);
    }
    if (summary) {
        *summary = (evc_summary){};
        if (trainer->session) {
            *summary = trainer->session->summary;
            summary->lanes = evc_evaluator_lane_use(trainer->session->training_evaluator);
        }
        summary->run = trainer->run.id;
    }
    evc_run_lock_release(&trainer->lock);
    evc_session_close(trainer->session);
    evc_run_free(&trainer->run);
    return status;
}

evc_status evc_train_with(evc_store *store, const evc_request *request, evc_components components,
                          const evc_hooks *hooks, evc_summary *summary) {
    components.game = request->game;
    trainer_state trainer = {.store = store, .components = components, .hooks = hooks};
    evc_status status = evc_plan_run(request, components, &trainer.run);
    if (status == EVC_OK) {
        status = start_run(&trainer, request->reuse);
    }
    return close_trainer(&trainer, status, summary);
}

evc_status evc_resume_with(evc_store *store, int64_t run_id, evc_components components,
                           evc_pairs limits, const evc_hooks *hooks, evc_summary *summary) {
    trainer_state trainer = {.store = store, .components = components, .hooks = hooks};
    return close_trainer(&trainer, resume_run(&trainer, run_id, limits), summary);
}

evc_status evc_train(evc_store *store, const evc_request *request, const evc_hooks *hooks,
                     evc_summary *summary) {
    return evc_train_with(store, request, (evc_components){}, hooks, summary);
}

evc_status evc_train_checked(evc_store *store, evc_run *run, const evc_game *game,
                             const evc_hooks *hooks, evc_summary *summary) {
    return evc_train_checked_with(store, run, (evc_components){.game = game}, hooks, summary);
}

evc_status evc_train_checked_with(evc_store *store, evc_run *run, evc_components components,
                                  const evc_hooks *hooks, evc_summary *summary) {
    trainer_state trainer = {.store = store, .components = components, .hooks = hooks, .run = *run};
    *run = (evc_run){};
    return close_trainer(&trainer, start_run(&trainer, false), summary);
}

evc_status evc_resume(evc_store *store, int64_t run_id, const evc_game *game, evc_pairs limits,
                      const evc_hooks *hooks, evc_summary *summary) {
    return evc_resume_with(store, run_id, (evc_components){.game = game}, limits, hooks, summary);
}

evc_status evc_request_check(const evc_request *request, evc_run *run) {
    return evc_check_request_with(request, (evc_components){}, run);
}

evc_status evc_check_request_with(const evc_request *request, evc_components components,
                                  evc_run *run) {
    components.game = request->game;
    evc_run planned_run;
    evc_session *session = nullptr;
    evc_status status = evc_plan_run(request, components, &planned_run);
    if (status == EVC_OK) {
        status = evc_session_open(&planned_run, components, nullptr, nullptr, &session);
    }
    evc_session_close(session);
    if (status != EVC_OK || !run) {
        evc_run_free(&planned_run);
    }
    if (run) {
        *run = planned_run;
    }
    return status;
}
