#include "experiments/training/ppo_learner.h"
#include "agents/ppo/ppo.h"
#include "base/array.h"

/* An iteration can end thousands of episodes. The fitness is the mean return of all, and an evenly
 * spaced sample is passed to the store. */
static constexpr size_t MAX_LOGGED_EPISODES = 32;

typedef struct ppo_learner {
    evc_learner base;
    evc_ppo *ppo;
    double fitness;
    uint64_t seeds[MAX_LOGGED_EPISODES];
    evc_episode episodes[MAX_LOGGED_EPISODES];
} ppo_learner;

static void summarize_episodes(ppo_learner *learner, const evc_ppo_report *report,
                               evc_iteration *iteration) {
    double total_return = 0;
    for (size_t i = 0; i < report->episode_count; i++) {
        total_return += report->episodes[i].reward;
    }
    /* NaN is made canonical because its bits enter the digest. */
    const bool has_mean = report->episode_count && !isnan(total_return);
    learner->fitness = has_mean ? total_return / (double)report->episode_count : NAN;
    iteration->seed_count = evc_min_size(report->episode_count, MAX_LOGGED_EPISODES);
    for (size_t i = 0; i < iteration->seed_count; i++) {
        const size_t index = i * report->episode_count / iteration->seed_count;
        learner->seeds[i] = report->seeds[index];
        learner->episodes[i] = report->episodes[index];
    }
    iteration->population = 1;
    iteration->fitness = &learner->fitness;
    iteration->seeds = learner->seeds;
    iteration->episodes = learner->episodes;
}

static evc_status run_iteration(evc_learner *base, int64_t, evc_iteration *iteration) {
    ppo_learner *learner = (ppo_learner *)base;
    evc_ppo_report report;
    EVC_TRY(evc_ppo_iterate(learner->ppo, &report));
    summarize_episodes(learner, &report, iteration);
    iteration->policy = report.actor;
    iteration->members = evc_sole_member(report.actor.data, report.actor.size);
    iteration->steps = report.steps;
    iteration->optimizer_seconds = report.update_seconds;
    static_assert(EVC_PPO_METRIC_COUNT <= EVC_MAX_METRICS);
    iteration->metric_count = EVC_PPO_METRIC_COUNT;
    for (int i = 0; i < EVC_PPO_METRIC_COUNT; i++) {
        iteration->metrics[i] =
            (evc_metric){.name = evc_ppo_metric_names[i],
                         .value = isfinite(report.metrics[i]) ? report.metrics[i] : NAN};
    }
    return EVC_OK;
}

/* The iteration has already changed the state. */
static evc_status commit_iteration(evc_learner *, bool *stalled) {
    *stalled = false;
    return EVC_OK;
}

static const char *get_stop_reason(const evc_learner *base) {
    return evc_ppo_has_diverged(((const ppo_learner *)base)->ppo) ? "diverged" : nullptr;
}

static evc_status save_learner(const evc_learner *base, void **bytes, size_t *size) {
    return evc_ppo_save(((const ppo_learner *)base)->ppo, bytes, size);
}

static void destroy_learner(evc_learner *base) {
    evc_ppo_destroy(((ppo_learner *)base)->ppo);
    free(base);
}

/* PPO's own threads step the batches, so they get no pool. */
static evc_status open_batch(void *context, size_t size, evc_task_batch **batch) {
    evc_task *task = context;
    return task->ops->open_batch(task, size, EVC_AUTORESET_SAME_STEP, nullptr, batch);
}

static evc_status create_learner(const evc_learner_type *, const evc_learner_context *context,
                                 uint64_t seed, const evc_buffer *saved_state,
                                 evc_learner **result) {
    static const evc_learner_ops ops = {
        .iterate = run_iteration,
        .commit = commit_iteration,
        .save = save_learner,
        .destroy = destroy_learner,
        .get_stop_reason = get_stop_reason,
    };
    ppo_learner *learner = calloc(1, sizeof *learner);
    if (!learner) {
        return evc_out_of_memory();
    }
    learner->base.ops = &ops;
    const evc_env *env = context->task->info.env;
    const evc_ppo_definition definition = {
        .network = context->network,
        .task = {.open_batch = open_batch,
                 .context = context->task,
                 .is_concurrent = env != nullptr,
                 .is_binary = env && evc_env_describe(env)->grid.element == EVC_ELEMENT_BOOL,
                 .level_count = context->config->train_levels,
                 .run_seed = context->run->seed},
        .options = evc_settings_pairs(&context->run->method),
        .seed = seed,
        .anneal_steps = context->config->budget,
        .start = context->run->start,
        .pool = context->pool,
    };
    evc_status status = evc_ppo_create(&definition, &learner->ppo);
    if (status == EVC_OK && saved_state) {
        status = evc_ppo_load(learner->ppo, saved_state->items, saved_state->size);
    }
    if (status != EVC_OK) {
        destroy_learner(&learner->base);
        return status;
    }
    *result = &learner->base;
    return EVC_OK;
}

const evc_learner_type evc_ppo_learner = {
    .info = &evc_ppo_info,
    .create = create_learner,
    .uninterruptible = true,
    .anneals_over_budget = true,
    .single_process = true,
    .unused_settings = (const char *const[]){"episodes", "horizon", "fitness", nullptr},
    .default_settings =
        EVC_PAIRS("hidden=64,64", "activation=relu", "fitness=return", "budget=2e7", "restart=0"),
};
