#include "experiments/training/loop.h"
#include "base/cancellation.h"
#include "base/clock.h"
#include "experiments/training/team.h"

#include <inttypes.h>

static bool has_limit(const evc_train_config *config) {
    return config->generations || config->steps || config->seconds;
}

/* A limit of 0 is unset. */
static double get_fraction(double value, double limit) {
    return limit ? value / limit : 0;
}

static double get_completed_fraction(const evc_session *session) {
    const evc_train_config *config = &session->config;
    const evc_generation *latest = &session->latest;
    const int64_t step_limit = has_limit(config) ? config->steps : config->budget;
    double fraction = fmax(get_fraction((double)latest->steps, (double)step_limit),
                           get_fraction((double)latest->generation, (double)config->generations));
    return fmax(fraction, get_fraction(latest->seconds, config->seconds));
}

const char *evc_get_stop_reason(const evc_session *session) {
    const evc_learner *learner = session->learner;
    if (learner->ops->get_stop_reason && learner->ops->get_stop_reason(learner)) {
        return learner->ops->get_stop_reason(learner);
    }
    const bool limited = has_limit(&session->config);
    if (!limited && evc_get_certified_generation(&session->validator)) {
        return session->config.train_levels ? "pool" : "solved";
    }
    if (get_completed_fraction(session) >= 1) {
        return limited ? "limit" : "budget";
    }
    return session->latest.generation == INT32_MAX ? "limit" : nullptr;
}

evc_progress evc_get_progress(const evc_session *session) {
    return (evc_progress){
        .share = evc_get_stop_reason(session) ? 1 : get_completed_fraction(session),
        .limited = has_limit(&session->config),
    };
}

static evc_status run_generations(evc_session *session, evc_run *run, evc_training_sink sink) {
    const evc_hooks *hooks = &session->hooks;
    double now = evc_get_time();
    const double start_time = now - session->latest.seconds;
    double report_deadline = now + hooks->period;
    evc_session_report_progress(session, evc_get_progress(session));
    while (!evc_get_stop_reason(session)) {
        EVC_TRY(evc_check_cancellation(hooks->interrupt));
        EVC_TRY(evc_team_broadcast_continue(hooks->team, true));
        EVC_TRY(evc_session_iterate(session));
        EVC_TRY(evc_session_commit(session));
        now = evc_get_time();
        /* The generation is committed, so it is recorded even if its metrics are cancelled. */
        const evc_status metrics_status = evc_add_archive_metrics(session);
        evc_accumulate_time(&now, &session->summary.validation);
        session->latest.seconds = now - start_time;
        evc_session_update_run(session, run);
        EVC_TRY(sink.record_generation(sink.context, session));
        evc_accumulate_time(&now, &session->summary.store);
        EVC_TRY(metrics_status);
        if (now >= report_deadline || evc_get_stop_reason(session)) {
            evc_session_report_progress(session, evc_get_progress(session));
            report_deadline = now + hooks->period;
        }
    }
    return EVC_OK;
}

static evc_status finish_run(evc_session *session, evc_run *run, evc_training_sink sink,
                             evc_run_results *results) {
    double mark = evc_get_time();
    EVC_TRY(evc_compute_run_results(session, run, results));
    evc_accumulate_time(&mark, &session->summary.test);
    run->state = EVC_RUN_FINISHED;
    EVC_TRY(evc_set_text(&run->ending, evc_get_stop_reason(session)));
    evc_status status = sink.finish_run(sink.context, session, results);
    evc_accumulate_time(&mark, &session->summary.store);
    return status;
}

evc_status evc_run_training_loop(evc_session *session, evc_run *run, evc_training_sink sink) {
    const evc_team *team = session->hooks.team;
    EVC_TRY(evc_team_broadcast_continue(team, true));
    EVC_TRY(evc_team_broadcast_session(team, session));
    evc_status status = run_generations(session, run, sink);
    if (status != EVC_OK && status != EVC_INTERRUPTED) {
        return status;
    }
    EVC_TRY(evc_team_broadcast_continue(team, false));
    evc_session_leave_team(session);
    if (status == EVC_OK) {
        evc_run_results results = {};
        status = finish_run(session, run, sink, &results);
        evc_run_results_free(&results);
    }
    if (status != EVC_INTERRUPTED) {
        return status;
    }
    EVC_TRY(sink.finish_run(sink.context, session, nullptr));
    return evc_fail(status, "run %" PRId64 " was interrupted after generation %" PRId64, run->id,
                    run->generations);
}
