/* PPO's algorithm, rollouts and checkpoints, on games and on a task with known values. */
#include "agents/ppo/state.h"
#include "base/hash.h"
#include "tests/support/check.h"

#include <inttypes.h>

TEST(advantages_bootstrap_at_a_truncation_but_not_at_a_termination) {
    /* Three steps of three environments. In the second step, environment 1 terminates, and
     * environment 2 is truncated in a state of value 6. */
    evc_ppo_sample samples[9];
    const evc_ppo_rollout rollout = {
        .env_count = 3,
        .step_count = 3,
        .dataset.samples = samples,
        .values = (float[]){1, 1, 1, /**/ 2, 2, 2, /**/ 4, 4, 4, /**/ 8, 8, 8},
        .rewards = (float[]){1, 1, 1, /**/ 2, 2, 2, /**/ 3, 3, 3},
        .terminated = (bool[9]){[4] = true},
        .truncated = (bool[9]){[5] = true},
        .final_values = (float[9]){[4] = 100, [5] = 6},
    };
    evc_ppo_estimate_advantages(&rollout, 0.5f, 0.5f, 2);
    const float last = 6 + 4 - 4, first_delta = 2 + 1 - 1;
    const float second[] = {4 + 2 - 2 + last / 4, 4 - 2, 4 + 3 - 2};
    for (int env = 0; env < 3; env++) {
        assert_near(samples[6 + env].advantage, last, 0);
        assert_near(samples[3 + env].advantage, second[env], 0);
        assert_near(samples[env].advantage, first_delta + second[env] / 4, 0);
        assert_near(samples[3 + env].value_target, second[env] + 2, 0);
    }
}

/* ---- A task without snapshots. An episode is one step from observation 1, with reward 1. It is
 * truncated at observation 1, or it terminates. ---- */

typedef struct constant_batch {
    evc_task_batch base;
    size_t size;
    bool truncates;
} constant_batch;

static evc_status reset_constant(evc_task_batch *base, const uint64_t *, const bool *,
                                 float *observations) {
    for (size_t i = 0; i < ((constant_batch *)base)->size; i++) {
        observations[i] = 1;
    }
    return EVC_OK;
}

static evc_status step_constant(evc_task_batch *base, const void *, const evc_results *results) {
    const constant_batch *batch = (constant_batch *)base;
    for (size_t i = 0; i < batch->size; i++) {
        results->observations[i] = 1;
        results->final_observations[i] = 1;
        results->rewards[i] = 1;
        results->truncated[i] = batch->truncates;
        results->terminated[i] = !batch->truncates;
    }
    return EVC_OK;
}

static void destroy_constant(evc_task_batch *batch) {
    free(batch);
}

static evc_status open_constant(void *truncates, size_t size, evc_task_batch **result) {
    static const evc_task_batch_ops ops = {
        .reset = reset_constant, .step = step_constant, .destroy = destroy_constant};
    constant_batch *batch = malloc(sizeof *batch);
    *batch = (constant_batch){.base.ops = &ops, .size = size, .truncates = *(bool *)truncates};
    *result = &batch->base;
    return EVC_OK;
}

static evc_ppo *create_constant_learner(bool *truncates, int64_t anneal_steps) {
    evc_ppo *ppo;
    const evc_ppo_definition definition = {
        .network = &(evc_network){.inputs = 1, .outputs = 2},
        .task = {.open_batch = open_constant, .context = truncates},
        .options = EVC_PAIRS("num_envs=70", "rollout_steps=2", "gamma=0.75", "minibatches=2",
                             "learning_rate=0.05", "normalize_rewards=false"),
        .anneal_steps = anneal_steps,
    };
    assert_ok(evc_ppo_create(&definition, &ppo));
    return ppo;
}

static float learn_constant_value(bool truncates) {
    evc_ppo *ppo = create_constant_learner(&truncates, 140 * 100);
    evc_ppo_report report;
    for (int i = 0; i < 100; i++) {
        assert_ok(evc_ppo_iterate(ppo, &report));
    }
    assert_int_equal(report.episode_count, 140);
    const float value = ppo->collector.rollout.values[69];
    evc_ppo_destroy(ppo);
    return value;
}

TEST(the_critic_learns_the_discounted_return) {
    assert_near(learn_constant_value(false), 1, 0.02);
    assert_near(learn_constant_value(true), 1 / (1 - 0.75), 0.02);
}

TEST(the_learning_rate_anneals_and_then_restarts_with_twice_the_period) {
    evc_ppo *ppo = create_constant_learner(&(bool){false}, 140 * 2);
    const double fractions[] = {1, 0.5, 1, 0.75, 0.5, 0.25, 1};
    for (size_t i = 0; i < EVC_COUNT_OF(fractions); i++) {
        evc_ppo_report report;
        assert_ok(evc_ppo_iterate(ppo, &report));
        assert_near(report.metrics[EVC_PPO_LEARNING_RATE], 0.05 * fractions[i], 1e-8);
    }
    evc_ppo_destroy(ppo);
}

TEST(a_truncated_checkpoint_is_rejected) {
    evc_ppo *ppo = create_constant_learner(&(bool){false}, 1000);
    void *bytes;
    size_t size;
    assert_ok(evc_ppo_save(ppo, &bytes, &size));
    assert_ok(evc_ppo_load(ppo, bytes, size));
    for (size_t length = 8; length < size; length += 13) {
        evc_write_checksum(bytes, length);
        assert_int_equal(evc_ppo_load(ppo, bytes, length), EVC_BAD_DATA);
    }
    free(bytes);
    evc_ppo_destroy(ppo);
}

/* ---- Games ---- */

typedef struct stepped_game {
    evc_task_batch base;
    evc_batch *batch;
} stepped_game;

static evc_status reset_game(evc_task_batch *base, const uint64_t *seeds, const bool *mask,
                             float *observations) {
    return evc_batch_reset(((stepped_game *)base)->batch, seeds, mask, observations);
}

static evc_status step_game(evc_task_batch *base, const void *actions, const evc_results *results) {
    return evc_batch_step(((stepped_game *)base)->batch, actions, results);
}

static void destroy_game(evc_task_batch *base) {
    evc_batch_destroy(((stepped_game *)base)->batch);
    free(base);
}

static evc_status open_game(void *env, size_t size, evc_task_batch **result) {
    static const evc_task_batch_ops ops = {
        .reset = reset_game, .step = step_game, .destroy = destroy_game};
    stepped_game *game = calloc(1, sizeof *game);
    game->base.ops = &ops;
    *result = &game->base;
    return evc_batch_create(env, size, EVC_AUTORESET_SAME_STEP, nullptr, &game->batch);
}

typedef struct pinned_run {
    const char *game, *hidden, *option;
    evc_activation activation;
    int conv;
    bool normalize;
    uint64_t hash;
} pinned_run;

/* Returns the hash of three iterations' genomes and metrics. */
static uint64_t hash_run(const pinned_run *run, int thread_count, bool use_sparse_inputs) {
    evc_env *env;
    evc_pool *pool;
    evc_ppo *ppo;
    assert_ok(evc_env_open(run->game, EVC_PAIRS("max_steps=10"), &env));
    assert_ok(evc_pool_create(thread_count, &pool));
    evc_network network = evc_network_for(env);
    network.activation = run->activation;
    network.conv = run->conv;
    network.normalize = run->normalize;
    assert_ok(evc_network_set_hidden(&network, run->hidden));
    const evc_ppo_definition definition = {
        .network = &network,
        .task = {.open_batch = open_game,
                 .context = env,
                 .is_concurrent = true,
                 .is_binary = use_sparse_inputs && network.grid_rows},
        .options = EVC_PAIRS("num_envs=70", "rollout_steps=6", "epochs=2", "minibatches=2",
                             "shard_size=64", run->option),
        .seed = 1,
        .anneal_steps = 5000,
        .pool = pool,
    };
    assert_ok(evc_ppo_create(&definition, &ppo));
    uint64_t hash = 0;
    for (int i = 0; i < 3; i++) {
        evc_ppo_report report;
        assert_ok(evc_ppo_iterate(ppo, &report));
        hash = evc_hash_bytes(hash, report.actor.data, report.actor.size);
        hash = evc_hash_bytes(hash, report.metrics, sizeof report.metrics);
    }
    evc_ppo_destroy(ppo);
    evc_pool_destroy(pool);
    evc_env_destroy(env);
    return hash;
}

/* A change of a hash requires a new evc_ppo_info.version. */
static const pinned_run pinned_runs[] = {
    {.game = "cartpole", .hidden = "40,72", .hash = 0xd0d6c34d736677c4},
    {.game = "pendulum",
     .hidden = "20",
     .activation = EVC_TANH,
     .normalize = true,
     .hash = 0xd5586e8839f666f9},
    {.game = "minatar-breakout",
     .hidden = "48,9",
     .option = "shared_critic=true",
     .hash = 0xc8df4c5417cfb864},
    {.game = "minatar-asterix",
     .hidden = "32",
     .option = "shared_critic=true",
     .conv = 2,
     .hash = 0x201fa2871a2f43b9},
};

TEST(hashes_are_pinned_for_any_thread_count) {
    for (size_t i = 0; i < EVC_COUNT_OF(pinned_runs); i++) {
        for (int thread_count = 1; thread_count <= 3; thread_count += 2) {
            const uint64_t hash = hash_run(&pinned_runs[i], thread_count, true);
            if (hash != pinned_runs[i].hash) {
                fail_test("%s, %d threads: the hash is 0x%016" PRIx64, pinned_runs[i].game,
                          thread_count, hash);
            }
        }
    }
}

TEST(sparse_and_dense_inputs_give_the_same_genomes) {
    for (size_t i = 2; i < EVC_COUNT_OF(pinned_runs); i++) {
        assert_int_equal(hash_run(&pinned_runs[i], 1, false), hash_run(&pinned_runs[i], 1, true));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(advantages_bootstrap_at_a_truncation_but_not_at_a_termination),
        cmocka_unit_test(the_critic_learns_the_discounted_return),
        cmocka_unit_test(the_learning_rate_anneals_and_then_restarts_with_twice_the_period),
        cmocka_unit_test(a_truncated_checkpoint_is_rejected),
        cmocka_unit_test(hashes_are_pinned_for_any_thread_count),
        cmocka_unit_test(sparse_and_dense_inputs_give_the_same_genomes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
