#include "viewer/platform/web/jobs.h"
#include "agents/network/layers.h"
#include "base/clock.h"
#include "experiments/training/lineage.h"
#include "experiments/training/loop.h"
#include "viewer/app/replay.h"
#include "viewer/platform/web/host.h"

#include <inttypes.h>

/* Results are spaced so that posting them takes at most 1/20 of the time. */
constexpr double MIN_POST_INTERVAL = 0.1;
constexpr double POST_INTERVAL_FACTOR = 20;

typedef struct worker_job {
    evc_bundle request, result;
    evc_run run;
    evc_session *session;
    double post_deadline;
} worker_job;

evc_status evc_plan_bundled_run(const evc_bundle *bundle, evc_run *run) {
    *run = (evc_run){};
    evc_request request = {.options = evc_settings_pairs(&bundle->training_options),
                           .settings = evc_settings_pairs(&bundle->training_settings)};
    EVC_TRY(evc_game_find(bundle->game, &request.game));
    EVC_TRY(evc_plan_run(&request, (evc_components){.game = request.game}, run));
    if (bundle->run_identity && run->identity != bundle->run_identity) {
        return evc_fail(EVC_BAD_ORDER, "This page cannot recompute the run's populations");
    }
    return EVC_OK;
}

static evc_status post_result(worker_job *job) {
    void *bytes;
    size_t size;
    EVC_TRY(evc_bundle_save(&job->result, &bytes, &size));
    evc_host_post_result(bytes, size);
    free(bytes);
    evc_bundle_free(&job->result);
    return EVC_OK;
}

/* ---- Training ---- */

static evc_status post_progress(worker_job *job) {
    const evc_generation *latest = &job->session->latest;
    const double start_time = evc_get_time();
    evc_generation_list *checkpoints = &job->result.checkpoints;
    EVC_TRY(EVC_ARRAY_APPEND(checkpoints, (evc_generation_data){.generation = latest->generation}));
    EVC_TRY(evc_session_save(job->session, &checkpoints->items->bytes));
    EVC_TRY(post_result(job));
    char text[EVC_THREAD_ERROR_SIZE];
    snprintf(text, sizeof text, "Training: generation %" PRId64 ", best score %.4g, %.1f s",
             latest->generation, latest->score, latest->seconds);
    evc_host_publish("status", text);
    const double now = evc_get_time();
    job->post_deadline = now + fmax(MIN_POST_INTERVAL, POST_INTERVAL_FACTOR * (now - start_time));
    return EVC_OK;
}

static evc_status record_generation(void *context, const evc_session *session) {
    worker_job *job = context;
    EVC_TRY(evc_append_generation_scores(&job->result.history, &session->latest));
    EVC_TRY(evc_append_generation_data(&job->result.best_genomes, session->latest.generation,
                                       session->policy.items, session->policy.size));
    const bool is_due = evc_get_time() >= job->post_deadline || evc_get_stop_reason(session);
    return is_due ? post_progress(job) : EVC_OK;
}

static const evc_buffer *get_champion_genome(const evc_session *session) {
    for (int slot = 0; slot < EVC_CANDIDATE_SLOTS; slot++) {
        if (session->validator.state.candidates[slot].generation == session->run->champion) {
            return &session->validator.genomes[slot];
        }
    }
    return &session->policy;
}

static evc_status publish_genome(const evc_session *session, const evc_run_results *results) {
    const evc_run *run = session->run;
    const evc_buffer *genome = get_champion_genome(session);
    evc_player player = {
        .env = session->components.env,
        .network = session->network,
        .genome = genome->items,
        .size = genome->size,
        .algo = run->algo,
        .command = run->command,
        .generation = run->champion,
        .logged = results->tests.items,
        .logged_count = results->tests.count,
    };
    char *json = nullptr;
    evc_status status = evc_set_champion_lineage(run, &player);
    if (status == EVC_OK) {
        status = evc_player_json(&player, &json);
    }
    if (status == EVC_OK) {
        evc_host_publish("genome", json);
    }
    free(json);
    free(player.lineage);
    return status;
}

static void publish_summary(const evc_run *run) {
    char text[EVC_THREAD_ERROR_SIZE];
    char test_summary[EVC_CAPTION_SIZE] = "";
    char success_summary[EVC_VALUE_SIZE] = "";
    if (run->test_episodes) {
        snprintf(test_summary, sizeof test_summary,
                 " The champion scores %.2f on %" PRId64 " test levels", run->test_score,
                 run->test_episodes);
        snprintf(success_summary, sizeof success_summary,
                 isnan(run->test_success) ? "." : ", with %.1f%% success.",
                 100 * run->test_success);
    }
    snprintf(text, sizeof text, "%s after %" PRId64 " generation%s, in %.1f s.%s%s",
             run->solved ? "Solved" : "Ended", run->generations, run->generations == 1 ? "" : "s",
             run->seconds, test_summary, success_summary);
    evc_host_publish("status", text);
    evc_host_publish("command", run->command);
    snprintf(text, sizeof text, "%016" PRIx64, run->digest);
    evc_host_publish("digest", text);
}

static evc_status finish_run(void *context, const evc_session *session,
                             const evc_run_results *results) {
    worker_job *job = context;
    EVC_TRY(evc_run_set_command(&job->run));
    EVC_TRY(publish_genome(session, results));
    publish_summary(&job->run);
    return EVC_OK;
}

static evc_status train_run(worker_job *job) {
    evc_session_update_run(job->session, &job->run);
    const evc_training_sink sink = {
        .record_generation = record_generation, .finish_run = finish_run, .context = job};
    return evc_run_training_loop(job->session, &job->run, sink);
}

/* ---- Populations ---- */

/* A learner without a population has only its policy. */
static evc_status copy_members(const evc_session *session, evc_generation_list *list) {
    const evc_members *members = &session->iteration.members;
    if (!members->count) {
        return evc_append_generation_data(list, 0, session->policy.items, session->policy.size);
    }
    evc_buffer buffer = {};
    evc_status status = evc_buffer_resize(&buffer, members->capacity);
    /* A sample of a large population starts from its best member. */
    const size_t count = evc_min_size(members->count, EVC_MAX_GROUP_SIZE);
    for (size_t i = 0; status == EVC_OK && i < count; i++) {
        const size_t index =
            (session->iteration.policy_index + i * (members->count / count)) % members->count;
        const void *genome = members->get(members->source, index, buffer.items);
        status = evc_append_generation_data(list, 0, genome,
                                            evc_get_weights_size(&session->network, genome) +
                                                evc_normalization_size(&session->network));
    }
    evc_buffer_free(&buffer);
    return status;
}

static evc_status recompute_population(worker_job *job) {
    evc_session *session = job->session;
    EVC_TRY(evc_session_iterate(session));
    while (session->latest.generation < job->request.generation) {
        EVC_TRY(evc_session_commit(session));
        EVC_TRY(evc_session_iterate(session));
    }
    EVC_TRY(copy_members(session, &job->result.members));
    return post_result(job);
}

static evc_status run_job(worker_job *job, evc_job_kind kind, const void *bytes, size_t size) {
    const evc_bundle *request = &job->request;
    EVC_TRY(evc_bundle_load(&job->request, bytes, size));
    EVC_TRY(evc_plan_bundled_run(request, &job->run));
    if (kind == EVC_JOB_TRAINING && request->generation) {
        char limit[EVC_VALUE_SIZE];
        snprintf(limit, sizeof limit, "generations=%" PRId64, request->generation);
        EVC_TRY(evc_run_set_limits(&job->run, EVC_PAIRS(limit)));
    }
    const evc_buffer *checkpoint =
        request->checkpoints.count ? &request->checkpoints.items->bytes : nullptr;
    EVC_TRY(evc_session_open(&job->run, (evc_components){}, checkpoint, nullptr, &job->session));
    return kind == EVC_JOB_TRAINING ? train_run(job) : recompute_population(job);
}

EVC_EXPORT(run_job) evc_status evc_web_run_job(evc_job_kind kind, const void *bytes, size_t size) {
    worker_job job = {};
    const evc_status status = run_job(&job, kind, bytes, size);
    evc_session_close(job.session);
    evc_run_free(&job.run);
    evc_bundle_free(&job.request);
    evc_bundle_free(&job.result);
    return status;
}
