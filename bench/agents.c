/* Rollouts of random networks, and optimisers on their own. */
#include "bench/measure.h"
#include "tests/agents/problems.h"

typedef struct rollout_state {
    evc_evaluator *evaluator;
    evc_trial trial;
    evc_episode *episodes;
    size_t weights;
    float *genomes;
} rollout_state;

/* Genomes overlap, so that a large population of large networks fits in memory. */
static const void *get_overlapping_genome(const void *source, size_t index, void *) {
    return (const float *)source + index * EVC_LANES;
}

static double run_rollouts(void *context) {
    rollout_state *state = context;
    uint64_t before = evc_evaluator_lane_use(state->evaluator).live_steps;
    require_ok(evc_evaluate(state->evaluator, &state->trial, state->episodes));
    return (double)(evc_evaluator_lane_use(state->evaluator).live_steps - before);
}

void measure_rollout(const benchmark_config *config) {
    evc_env *env;
    evc_pool *pool;
    size_t members = (size_t)config->size, seed_count = (size_t)config->episodes;
    require_ok(evc_env_open(config->game, config->options, &env));
    require_ok(evc_pool_create(config->threads, &pool));
    evc_network network = evc_network_for(env);
    network.recurrent = config->recurrent;
    require_ok(evc_network_set_hidden(&network, config->hidden));
    rollout_state state = {.weights = evc_network_weights(&network)};
    require_ok(evc_evaluator_create(env, &network, pool, &state.evaluator));
    size_t float_count = state.weights + members * EVC_LANES;
    evc_stream stream = evc_stream_open(1, EVC_FOR_OPTIMIZER, 0, 0);
    state.genomes = allocate_or_exit(float_count * sizeof(float));
    evc_stream_normals(&stream, state.genomes, float_count);
    uint64_t *seeds = allocate_or_exit(seed_count * sizeof *seeds);
    for (size_t i = 0; i < seed_count; i++) {
        seeds[i] = i;
    }
    state.episodes = allocate_or_exit(members * seed_count * sizeof *state.episodes);
    state.trial = (evc_trial){.members = {.count = members,
                                          .capacity = state.weights * sizeof(float),
                                          .get = get_overlapping_genome,
                                          .source = state.genomes},
                              .seeds = seeds,
                              .seed_count = seed_count};
    print_rate(config, run_rollouts, &state);
    evc_lane_use use = evc_evaluator_lane_use(state.evaluator);
    print_figure("weights", (double)state.weights);
    print_figure("live", (double)use.live_steps / (double)use.lane_steps);
}

static double evaluate_sphere(const void *, const void *genome, size_t size, bool *solved) {
    *solved = true; /* ends the search after one generation */
    return -sphere(genome, size / sizeof(float));
}

static double run_generation(void *optimizer) {
    if (run_until_solved(optimizer, evaluate_sphere, nullptr, 1) < 0) {
        require_ok(evc_fail(EVC_BAD_ORDER, "stopped: %s", evc_optimizer_stopped(optimizer)));
    }
    return 1;
}

void measure_optimizer(const benchmark_config *config) {
    evc_optimizer *optimizer;
    evc_problem problem = {.seed = 1, .dimensions = (size_t)config->dimensions};
    require_ok(evc_optimizer_create(config->method, &problem, config->options, &optimizer));
    print_rate(config, run_generation, optimizer);
}

static double run_xor(void *context) {
    uint64_t *seed = context;
    *seed += 1;
    return solve_xor(nullptr, *seed) > 0;
}

void measure_xor(const benchmark_config *config) {
    print_rate(config, run_xor, &(uint64_t){});
}
