#include "experiments/training/results.h"
#include "base/cpu.h"
#include "experiments/evaluation/test_levels.h"
#include "experiments/training/schedule.h"

evc_status evc_correct_session_archive(const evc_session *session, evc_corrected_archive *archive) {
    const evc_learner *learner = session->learner;
    *archive = (evc_corrected_archive){.side = learner->archive_side};
    EVC_TRY(learner->ops->copy_archive(learner, &archive->cells));
    /* A team's followers take no part, so this uses the local evaluator. */
    evc_learner_context context = session->learner_context;
    context.evaluator = session->validation_evaluator;
    return evc_correct_archive(&context, session->latest.generation, archive);
}

void evc_get_archive_metrics(const evc_corrected_archive *archive,
                             evc_metric metrics[EVC_ARCHIVE_METRIC_COUNT]) {
    metrics[0] = (evc_metric){.name = "coverage", .value = archive->coverage};
    metrics[1] = (evc_metric){.name = "qd_score", .value = archive->qd_score};
    metrics[2] = (evc_metric){.name = "max_fitness", .value = archive->max_fitness};
    metrics[3] = (evc_metric){.name = "qd_offset", .value = archive->qd_offset};
}

/* A correction costs several generations, so it uses every second point of the schedule. */
static bool is_correction_due(const evc_session *session) {
    const double side = session->learner->archive_side;
    if (!side) {
        return false;
    }
    const double max_cost =
        evc_get_max_cost(&session->components.task->info,
                         side * side * evc_count_correction_levels(&session->config));
    const int64_t steps = session->latest.training_steps;
    return evc_get_schedule_interval(steps, max_cost) / 2 !=
           evc_get_schedule_interval(steps - session->iteration.steps, max_cost) / 2;
}

evc_status evc_add_archive_metrics(evc_session *session) {
    evc_iteration *iteration = &session->iteration;
    if (!is_correction_due(session) ||
        iteration->metric_count > EVC_MAX_METRICS - EVC_ARCHIVE_METRIC_COUNT) {
        return EVC_OK;
    }
    evc_corrected_archive archive;
    const evc_float_mode mode = evc_enter_default_float_mode();
    evc_status status = evc_correct_session_archive(session, &archive);
    evc_restore_float_mode(mode);
    if (status == EVC_OK) {
        evc_get_archive_metrics(&archive, &iteration->metrics[iteration->metric_count]);
        iteration->metric_count += EVC_ARCHIVE_METRIC_COUNT;
    }
    evc_corrected_archive_free(&archive);
    return status;
}

evc_status evc_measure_last_policy(const evc_session *session, evc_generation *row) {
    *row = session->latest;
    if (!isnan(row->validation_score)) {
        return EVC_OK;
    }
    const evc_float_mode mode = evc_enter_default_float_mode();
    evc_status status =
        evc_measure_policy(&session->validator, evc_view_genome_buffer(&session->policy), row);
    evc_restore_float_mode(mode);
    return status;
}

static void record_results(const evc_session *session, const evc_candidate *champion,
                           const evc_run_results *results, evc_run *run) {
    const evc_task_info *task = &session->components.task->info;
    const evc_played_array *tests = &results->tests;
    run->champion = champion->generation;
    run->validation_score = champion->validation_score;
    evc_run_summarize_tests(run, task->solved_rate, tests->items, tests->count);
    run->tests_trained_on = tests->count && evc_get_fixed_level(task->options);
    run->test_levels = run->tests_trained_on ? 1 : (int64_t)tests->count;
    if (results->archive.side) {
        run->coverage = results->archive.coverage;
        run->qd_score = results->archive.qd_score;
        run->max_fitness = results->archive.max_fitness;
    }
}

static evc_status compute_results(const evc_session *session, evc_run *run,
                                  evc_run_results *results) {
    const evc_genome_view policy = evc_view_genome_buffer(&session->policy);
    EVC_TRY(evc_measure_last_policy(session, &results->last_row));
    evc_candidate champion;
    evc_genome_view genome;
    EVC_TRY(evc_select_champion(&session->validator, session->latest.generation, policy, &champion,
                                &genome));
    evc_played_array *tests = &results->tests;
    EVC_TRY(EVC_ARRAY_RESIZE(tests, (size_t)session->config.test_episodes));
    EVC_TRY(evc_play_test_levels(session->validation_evaluator, genome.data, genome.size, nullptr,
                                 0, tests->count, tests->items));
    if (session->learner->archive_side) {
        EVC_TRY(evc_correct_session_archive(session, &results->archive));
    }
    record_results(session, &champion, results, run);
    return EVC_OK;
}

evc_status evc_compute_run_results(const evc_session *session, evc_run *run,
                                   evc_run_results *results) {
    const evc_float_mode mode = evc_enter_default_float_mode();
    evc_status status = compute_results(session, run, results);
    evc_restore_float_mode(mode);
    return status;
}

void evc_clear_run_results(const evc_session *session, evc_run *run) {
    evc_session_update_run(session, run);
    evc_run_summarize_tests(run, 0, nullptr, 0);
    run->test_levels = 0;
    run->tests_trained_on = false;
    run->coverage = NAN;
    run->qd_score = NAN;
    run->max_fitness = NAN;
}

void evc_run_results_free(evc_run_results *results) {
    free(results->tests.items);
    evc_corrected_archive_free(&results->archive);
}
