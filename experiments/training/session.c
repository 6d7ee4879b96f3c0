#include "experiments/training/session.h"
#include "base/clock.h"
#include "base/cpu.h"
#include "base/hash.h"
#include "experiments/evaluation/test_levels.h"
#include "experiments/training/team_backend.h"

#include <inttypes.h>

static void destroy_learner(evc_session *session) {
    if (session->learner) {
        session->learner->ops->destroy(session->learner);
    }
    session->learner = nullptr;
}

/* Each restart has its own seed. */
static evc_status create_learner(evc_session *session, const evc_buffer *saved_state) {
    const evc_learner_type *type = &session->components.learner_type;
    const uint64_t restart_count = (uint64_t)session->restart_count;
    uint64_t seed = session->run->seed;
    if (restart_count) {
        seed = evc_hash_bytes(seed, &restart_count, sizeof restart_count);
    }
    return type->create(type, &session->learner_context, seed, saved_state, &session->learner);
}

static evc_status restore_checkpoint(evc_session *session, const evc_buffer *checkpoint) {
    evc_buffer learner_state;
    evc_status status = evc_session_load(session, checkpoint, &learner_state);
    if (status == EVC_OK) {
        status = create_learner(session, &learner_state);
    }
    if (status == EVC_OK || status == EVC_NO_MEMORY) {
        return status;
    }
    return evc_fail(EVC_BAD_DATA, "the checkpoint of run %" PRId64 " is damaged: %s",
                    session->run->id, evc_error());
}

static evc_status create_evaluators(evc_session *session) {
    evc_task *task = session->components.task;
    const evc_hooks *hooks = &session->hooks;
    evc_task *training_task = session->components.training_task;
    EVC_TRY(training_task->ops->create_evaluator(training_task, &session->network, hooks->pool,
                                                 &session->training_evaluator));
    EVC_TRY(task->ops->create_evaluator(task, &session->network, hooks->pool,
                                        &session->validation_evaluator));
    /* Cancellation is disabled in a team, where a process that returns early would block the
     * others in the all-gather. */
    if (hooks->team && session->components.learner_type.single_process) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "%s cannot share a run among MPI processes; it uses the threads of one",
                        session->run->algo);
    }
    if (hooks->team) {
        EVC_TRY(evc_team_evaluator_create(hooks->team, session->training_evaluator,
                                          &session->team_training_evaluator));
        return evc_team_evaluator_create(hooks->team, session->validation_evaluator,
                                         &session->team_validation_evaluator);
    }
    if (!session->components.learner_type.uninterruptible) {
        evc_evaluator_watch(session->training_evaluator, hooks->interrupt);
        evc_evaluator_watch(session->validation_evaluator, hooks->interrupt);
    }
    return EVC_OK;
}

static evc_status init_session(evc_session *session, evc_components components,
                               const evc_buffer *checkpoint) {
    const evc_run *run = session->run;
    EVC_TRY(evc_resolve_components(run, components, &session->components));
    evc_task *task = session->components.task;
    EVC_TRY(evc_read_train_config(run, &session->config));
    if (session->config.train_levels && task->info.lacks_levels) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "train_levels needs a task whose seeds determine its episodes, and those "
                        "of %s do not",
                        task->info.name);
    }
    EVC_TRY(evc_build_network(run, session->components.learner_type.info, &task->info,
                              &session->network));
    if (run->start) {
        EVC_TRY(evc_genome_check(&session->network, run->start, run->start_size));
    }
    evc_fitness fitness;
    EVC_TRY(evc_parse_fitness(session->config.fitness, &task->info, &fitness));
    EVC_TRY(create_evaluators(session));

    const bool has_team = session->hooks.team;
    session->validator = (evc_validator){
        .task = &task->info,
        .evaluator = has_team ? session->team_validation_evaluator : session->validation_evaluator,
        .fitness = fitness,
        .seed = run->seed,
        .level_count = session->config.validation_episodes,
        .pool_size = session->config.train_levels,
    };
    session->learner_context = (evc_learner_context){
        .run = run,
        .config = &session->config,
        .task = session->components.training_task,
        .network = &session->network,
        .evaluator = has_team ? session->team_training_evaluator : session->training_evaluator,
        .fitness = fitness,
        .pool = session->hooks.pool,
    };
    return checkpoint && checkpoint->size ? restore_checkpoint(session, checkpoint)
                                          : create_learner(session, nullptr);
}

evc_status evc_session_open(const evc_run *run, evc_components components,
                            const evc_buffer *checkpoint, const evc_hooks *hooks,
                            evc_session **result) {
    *result = nullptr;
    evc_session *session = calloc(1, sizeof *session);
    if (!session) {
        return evc_out_of_memory();
    }
    session->run = run;
    if (hooks) {
        session->hooks = *hooks;
    }
    evc_status status = init_session(session, components, checkpoint);
    if (status != EVC_OK) {
        evc_session_close(session);
        return status;
    }
    *result = session;
    return EVC_OK;
}

void evc_session_close(evc_session *session) {
    if (!session) {
        return;
    }
    destroy_learner(session);
    evc_evaluator_destroy(session->team_training_evaluator);
    evc_evaluator_destroy(session->team_validation_evaluator);
    evc_evaluator_destroy(session->training_evaluator);
    evc_evaluator_destroy(session->validation_evaluator);
    evc_free_components(&session->components);
    evc_buffer_free(&session->policy);
    evc_validator_free(&session->validator);
    free(session->validation.episodes.items);
    free(session->episode_rows.items);
    free(session);
}

void evc_session_leave_team(evc_session *session) {
    session->hooks.team = nullptr;
    session->validator.evaluator = session->validation_evaluator;
    evc_evaluator_watch(session->validation_evaluator, session->hooks.interrupt);
}

/* Returns the next generation's row, without validation results. */
static evc_generation summarize_iteration(const evc_session *session) {
    const evc_iteration *iteration = &session->iteration;
    const double seed_count = (double)iteration->seed_count;
    evc_generation row = {
        .generation = session->latest.generation + 1,
        .steps = session->latest.steps + iteration->steps,
        .training_steps = session->latest.training_steps + iteration->steps,
        .population = (int64_t)iteration->population,
        .best_fitness = iteration->fitness[iteration->policy_index],
        .validation_score = NAN,
        .validation_success = NAN,
    };
    const evc_episode *episode = iteration->episodes;
    double total_fitness = 0;
    double total_score = 0;
    for (size_t member = 0; member < iteration->population; member++) {
        double score_sum = 0;
        int success_count = 0;
        for (size_t i = 0; i < iteration->seed_count; i++) {
            score_sum += episode->score;
            success_count += episode->success;
            episode++;
        }
        total_fitness += iteration->fitness[member];
        total_score += score_sum;
        if (member == iteration->policy_index) {
            row.score = score_sum / seed_count;
            row.success = evc_filter_success_rate(&session->components.task->info,
                                                  success_count / seed_count);
        }
    }
    row.mean_fitness = total_fitness / (double)row.population;
    row.mean_score = total_score / seed_count / (double)row.population;
    row.digest = evc_hash_bytes(session->latest.digest, iteration->fitness,
                                iteration->population * sizeof *iteration->fitness);
    row.digest = evc_hash_bytes(row.digest, iteration->policy.data, iteration->policy.size);
    return row;
}

static evc_status build_episode_rows(evc_session *session, int64_t generation) {
    const evc_iteration *iteration = &session->iteration;
    const evc_validation *validation = &session->validation;
    const bool log_all = session->config.log == EVC_LOG_ALL;
    const size_t seed_count = iteration->seed_count;
    const size_t first = log_all ? 0 : iteration->policy_index * seed_count;
    const size_t training_count = (log_all ? iteration->population : 1) * seed_count;
    const size_t count = training_count + validation->episodes.count;
    EVC_TRY(EVC_ARRAY_RESIZE(&session->episode_rows, count));
    for (size_t i = 0; i < count; i++) {
        evc_episode_row *row = &session->episode_rows.items[i];
        *row = (evc_episode_row){
            .generation = generation, .episode = (int32_t)i, .validation = i >= training_count};
        size_t member = iteration->policy_index;
        if (row->validation) {
            row->played = validation->episodes.items[i - training_count];
        } else {
            member = (first + i) / seed_count;
            row->played = evc_make_episode_result(iteration->seeds[i % seed_count],
                                                  &iteration->episodes[first + i]);
        }
        row->played.member = (int32_t)member;
        row->best = member == iteration->policy_index;
    }
    return EVC_OK;
}

static evc_status run_generation(evc_session *session) {
    evc_iteration *iteration = &session->iteration;
    evc_validation *validation = &session->validation;
    evc_summary *summary = &session->summary;
    double mark = evc_get_time();
    *iteration = (evc_iteration){};
    EVC_TRY(evc_advance_training_task(&session->components, &session->config, &session->latest));
    EVC_TRY(session->learner->ops->iterate(session->learner, session->latest.generation + 1,
                                           iteration));
    evc_generation row = summarize_iteration(session);
    evc_accumulate_time(&mark, &summary->rollouts);
    summary->rollouts -= iteration->optimizer_seconds;
    summary->optimizer += iteration->optimizer_seconds;

    const evc_genome_view policy = iteration->policy;
    EVC_TRY(evc_validate_policy(&session->validator, &row, session->latest.training_steps, policy,
                                validation));
    evc_accumulate_time(&mark, &summary->validation);

    /* Nothing can be cancelled from here on, so the state may change. */
    EVC_TRY(evc_buffer_assign(&session->policy, policy.data, policy.size));
    EVC_TRY(evc_accept_validation(&session->validator, validation, policy, &row));
    EVC_TRY(build_episode_rows(session, row.generation));
    evc_accumulate_time(&mark, &summary->store);
    summary->steps += row.steps - session->latest.steps;
    session->latest = row;
    return EVC_OK;
}

evc_status evc_session_iterate(evc_session *session) {
    const evc_float_mode mode = evc_enter_default_float_mode();
    evc_status status = run_generation(session);
    evc_restore_float_mode(mode);
    return status;
}

/* The threshold grows by half with each restart. */
static bool is_restart_due(const evc_session *session) {
    if (!session->config.restart || evc_get_certified_generation(&session->validator)) {
        return false;
    }
    const int64_t steps_since_restart =
        session->latest.training_steps - session->last_restart_steps;
    int64_t restart_threshold = session->config.restart;
    for (int64_t i = 0; i < session->restart_count && restart_threshold <= steps_since_restart;
         i++) {
        restart_threshold += (restart_threshold + 1) / 2;
    }
    return steps_since_restart >= restart_threshold;
}

evc_status evc_session_commit(evc_session *session) {
    double mark = evc_get_time();
    bool stalled = false;
    const evc_float_mode mode = evc_enter_default_float_mode();
    evc_status status = session->learner->ops->commit(session->learner, &stalled);
    if (status == EVC_OK && (stalled || is_restart_due(session))) {
        session->restart_count++;
        session->last_restart_steps = session->latest.training_steps;
        destroy_learner(session);
        status = create_learner(session, nullptr);
    }
    evc_restore_float_mode(mode);
    evc_accumulate_time(&mark, &session->summary.optimizer);
    return status;
}

void evc_session_report_progress(const evc_session *session, evc_progress progress) {
    if (!session->hooks.progress) {
        return;
    }
    progress.run = session->run;
    progress.database = session->database_path;
    progress.env = session->components.task->info.env;
    progress.network = &session->network;
    progress.latest = session->latest;
    progress.genome = session->policy.items;
    progress.size = session->policy.size;
    progress.metrics = session->iteration.metrics;
    progress.metric_count = session->iteration.metric_count;
    session->hooks.progress(session->hooks.context, &progress);
}

void evc_session_update_run(const evc_session *session, evc_run *run) {
    const evc_validator *validator = &session->validator;
    const evc_candidate *champion = &validator->state.candidates[evc_find_best_slot(validator)];
    run->generations = session->latest.generation;
    run->steps = session->latest.steps;
    run->training_steps = session->latest.training_steps;
    run->seconds = session->latest.seconds;
    run->digest = session->latest.digest;
    run->champion = champion->generation;
    run->validation_score = champion->generation ? champion->validation_score : NAN;
    run->archive_side = session->learner->archive_side;
    if (validator->pool_size) {
        return; /* certification on a fixed pool does not show that the task is solved */
    }
    run->solved_generation = evc_get_certified_generation(validator);
    run->solved_steps = validator->state.certified_steps;
    run->solved_training_steps = validator->state.certified_training_steps;
    if (run->solved_generation == run->generations) {
        run->solved_seconds = run->seconds;
    }
}
