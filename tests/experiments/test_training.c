/* The training API, with built-in and custom tasks, learners and optimisers. */
#include "agents/rollout/backend.h"
#include "experiments/training/ask_tell.h"
#include "experiments/training/train.h"
#include "tests/support/check.h"

#include <evocade/score.h>

#include <stdio.h>
#include <unistd.h>

#define SMALL_RUN "seed=1", "algo=ga", "population=16", "episodes=2", "test_episodes=16"

static evc_store *store;
static const evc_game *cartpole;

static int open_store(void **path) {
    if (asprintf((char **)path, BINARY_DIR "/test_training_%d.db", (int)getpid()) < 0) {
        return 1;
    }
    return evc_game_find("cartpole", &cartpole) || evc_store_open(*path, EVC_STORE_CREATE, &store);
}

static int remove_store(void **path) {
    evc_store_close(store);
    int failed = unlink(*path);
    free(*path);
    return failed;
}

static uint64_t read_digest(int64_t id) {
    evc_run run;
    assert_ok(evc_store_run(store, id, &run));
    uint64_t digest = run.digest;
    evc_run_free(&run);
    return digest;
}

TEST(a_solved_run_logs_a_full_certification) {
    evc_summary summary;
    evc_run run;
    evc_played *episodes;
    size_t count;
    const evc_request request = {.game = cartpole, .settings = EVC_PAIRS("seed=2")};
    assert_ok(evc_train(store, &request, nullptr, &summary));
    assert_ok(evc_store_run(store, summary.run, &run));
    assert_ok(evc_store_episodes(store, run.id, run.solved_generation, true, &episodes, &count));
    assert_true(count > 512);
    int failure_count = 0;
    for (size_t i = count - 512; i < count; i++) {
        assert_int_equal(evc_seed_set(episodes[i].seed), EVC_VALIDATION);
        failure_count += !episodes[i].success;
    }
    assert_in_range(failure_count, 0, 11);
    assert_int_equal(summary.steps, run.steps);
    free(episodes);
    evc_run_free(&run);
}

typedef struct interrupt_trigger {
    int64_t generation;
    int interrupt;
} interrupt_trigger;

static void interrupt_at_generation(void *context, const evc_progress *progress) {
    interrupt_trigger *trigger = context;
    trigger->interrupt = progress->latest.generation == trigger->generation;
}

TEST(a_run_stopped_after_any_generation_resumes_to_the_same_digest) {
    evc_request request = {.game = cartpole, .settings = EVC_PAIRS(SMALL_RUN, "generations=5")};
    evc_summary uninterrupted;
    evc_summary interrupted;
    int64_t first_difference;
    assert_ok(evc_train(store, &request, nullptr, &uninterrupted));
    for (int64_t generation = 0; generation <= 5; generation++) {
        interrupt_trigger trigger = {.generation = generation};
        evc_hooks hooks = {.progress = interrupt_at_generation,
                           .context = &trigger,
                           .interrupt = &trigger.interrupt};
        assert_fails(evc_train(store, &request, &hooks, &interrupted), EVC_INTERRUPTED,
                     "interrupted");
        assert_ok(evc_verify(store, interrupted.run, nullptr, nullptr, &first_difference));
        assert_ok(evc_resume(store, interrupted.run, nullptr, nullptr, nullptr, nullptr));
        assert_int_equal(read_digest(interrupted.run), read_digest(uninterrupted.run));
        assert_ok(evc_verify(store, interrupted.run, nullptr, nullptr, &first_difference));
    }
}

TEST(reuse_finds_the_same_run_of_the_same_sweep) {
    evc_request request = {.game = cartpole,
                           .settings = EVC_PAIRS(SMALL_RUN, "steps=1000"),
                           .sweep = "a",
                           .reuse = true};
    evc_summary summary;
    assert_ok(evc_train(store, &request, nullptr, &summary));
    request.settings = EVC_PAIRS(SMALL_RUN, "STEPS=1e3");
    assert_ok(evc_train(store, &request, nullptr, &summary));
    assert_int_equal(summary.run, 1);
    assert_int_equal(summary.steps, 0);
    request.sweep = "b";
    assert_ok(evc_train(store, &request, nullptr, &summary));
    assert_int_equal(summary.run, 2);
    request.settings = EVC_PAIRS(SMALL_RUN, "steps=2000");
    assert_ok(evc_train(store, &request, nullptr, &summary));
    assert_int_equal(summary.run, 3);
}

TEST(a_recomputed_population_is_sorted_by_fitness) {
    evc_request request = {.game = cartpole, .settings = EVC_PAIRS(SMALL_RUN, "generations=4")};
    evc_population population;
    evc_generation *rows;
    size_t count;
    assert_ok(evc_train(store, &request, nullptr, nullptr));
    assert_ok(evc_store_generations(store, 1, &rows, &count));
    assert_ok(evc_population_open(store, 1, 3, 100, nullptr, nullptr, &population));
    assert_int_equal(population.count, 16);
    assert_memory_equal(population.members->genome, population.best.genome, population.best.size);
    double total = 0;
    for (size_t i = 0; i < population.count; i++) {
        total += population.members[i].fitness;
        assert_true(population.members[i].fitness <= population.members[i ? i - 1 : 0].fitness);
    }
    assert_near(total / 16, rows[2].mean_fitness, 1e-9);
    evc_population_free(&population);
    free(rows);
}

TEST(a_genome_file_round_trips_exactly) {
    evc_player player = {};
    evc_player parsed;
    assert_ok(evc_env_create(cartpole, nullptr, &player.env));
    player.network = evc_network_for(player.env);
    assert_ok(evc_network_set_hidden(&player.network, "64,64"));
    size_t count = evc_network_weights(&player.network);
    player.size = count * sizeof(uint32_t);
    player.genome = malloc(player.size);
    uint32_t *bits = player.genome;
    const uint32_t edge_cases[] = {0, 0x80000000, 1, 0x7F7FFFFF, 0xFF7FFFFF};
    const uint32_t top_exponent_bit = 1U << 30; /* cleared, so that the values are finite */
    for (size_t i = 0; i < count; i++) {
        bits[i] = i < EVC_COUNT_OF(edge_cases)
                      ? edge_cases[i]
                      : (uint32_t)evc_exam_level("bits", i) & ~top_exponent_bit;
    }
    char *json;
    assert_ok(evc_player_json(&player, &json));
    assert_ok(evc_player_parse(json, "file", nullptr, &parsed));
    assert_int_equal(parsed.size, player.size);
    assert_memory_equal(parsed.genome, player.genome, player.size);
    free(json);
    evc_player_free(&parsed);
    evc_player_free(&player);
}

/* A task with no environment and no notion of success: the score is a genome's first weight. */
static evc_status score_first_weight(evc_evaluator *, const evc_trial *request,
                                     evc_episode *episodes) {
    const float *weights = request->members.get(request->members.source, 0, nullptr);
    for (size_t i = 0; i < request->seed_count; i++) {
        episodes[i] = (evc_episode){.reward = weights[0], .score = weights[0], .steps = 1};
    }
    return EVC_OK;
}

static void destroy_evaluator(evc_evaluator *evaluator) {
    free(evaluator);
}

static evc_status create_evaluator(evc_task *, const evc_network *network, evc_pool *,
                                   evc_evaluator **evaluator) {
    static const evc_rollout_backend backend = {.evaluate = score_first_weight,
                                                .destroy = destroy_evaluator};
    *evaluator = malloc(sizeof **evaluator);
    **evaluator = (evc_evaluator){.backend = &backend, .network = *network};
    return EVC_OK;
}

/* A learner whose first weight counts its iterations. */
typedef struct counting_learner {
    evc_learner base;
    double count;
    float weights[2];
} counting_learner;

static evc_status run_iteration(evc_learner *base, int64_t, evc_iteration *iteration) {
    counting_learner *learner = (counting_learner *)base;
    learner->weights[0] = (float)learner->count + 1;
    *iteration =
        (evc_iteration){.policy = {.data = learner->weights, .size = sizeof learner->weights},
                        .steps = 1,
                        .population = 1,
                        .fitness = &learner->count};
    return EVC_OK;
}

static evc_status commit_iteration(evc_learner *base, bool *) {
    ((counting_learner *)base)->count++;
    return EVC_OK;
}

static evc_status save_learner(const evc_learner *base, void **bytes, size_t *size) {
    *size = sizeof(double);
    *bytes = malloc(*size);
    memcpy(*bytes, &((const counting_learner *)base)->count, *size);
    return EVC_OK;
}

static void destroy_learner(evc_learner *learner) {
    free(learner);
}

static evc_status create_learner(const evc_learner_type *, const evc_learner_context *, uint64_t,
                                 const evc_buffer *saved_state, evc_learner **result) {
    static const evc_learner_ops ops = {.iterate = run_iteration,
                                        .commit = commit_iteration,
                                        .save = save_learner,
                                        .destroy = destroy_learner};
    counting_learner *learner = calloc(1, sizeof *learner);
    learner->base.ops = &ops;
    if (saved_state) {
        memcpy(&learner->count, saved_state->items, sizeof learner->count);
    }
    *result = &learner->base;
    return EVC_OK;
}

TEST(a_custom_task_and_learner_train_resume_and_verify) {
    const evc_task_ops ops = {.create_evaluator = create_evaluator};
    evc_task task = {
        .ops = &ops,
        .info = {.name = "weight", .observation_size = 1, .control_count = 1, .max_steps = 1}};
    const evc_method_info info = {.name = "counter", .options = (const evc_option[]){{}}};
    const evc_learner_type type = {.info = &info, .create = create_learner};
    const evc_components components = {.task = &task, .learner_type = &type};
    const evc_request request = {.settings = EVC_PAIRS("hidden=none", "generations=3")};
    int64_t generation;
    evc_run run;
    assert_ok(evc_train_with(store, &request, components, nullptr, nullptr));
    assert_ok(evc_resume_with(store, 1, components, EVC_PAIRS("generations=7"), nullptr, nullptr));
    assert_ok(evc_verify_with(store, 1, components, nullptr, &generation));
    assert_ok(evc_store_run(store, 1, &run));
    assert_int_equal(run.champion, 7);
    assert_near(run.test_score, 7, 0);
    assert_true(isnan(run.test_success));
    evc_run_free(&run);
}

/* Custom ask/tell callbacks that delegate to the built-in random search. */
static int tell_count;

static evc_status create_random_search(const evc_learner_type *, const evc_problem *problem,
                                       evc_pairs, void **optimizer) {
    return evc_optimizer_create("random", problem, EVC_PAIRS("population=8"),
                                (evc_optimizer **)optimizer);
}

static evc_status count_tell(void *optimizer, const double *fitness, const float *behaviours,
                             bool *) {
    tell_count++;
    if (tell_count == 100) {
        return evc_fail(EVC_BAD_ARGUMENT, "tell failed");
    }
    return evc_optimizer_tell(optimizer, fitness, behaviours);
}

static evc_status train_custom_optimizer(evc_pairs settings, evc_pairs resumed_limits) {
    evc_ask_tell_ops ops = evc_builtin_optimizer_ops;
    ops.create = create_random_search;
    ops.tell = count_tell;
    const evc_method_info info = {.name = "custom", .options = (const evc_option[]){{}}};
    const evc_learner_type type = evc_make_ask_tell_type(&info, &ops);
    const evc_components components = {.learner_type = &type};
    const evc_request request = {.game = cartpole, .settings = settings};
    tell_count = 0;
    EVC_TRY(evc_train_with(store, &request, components, nullptr, nullptr));
    return evc_resume_with(store, 1, components, resumed_limits, nullptr, nullptr);
}

TEST(custom_ask_tell_callbacks_give_the_run_of_the_optimizer_that_they_wrap) {
    assert_ok(
        train_custom_optimizer(EVC_PAIRS("seed=1", "generations=2"), EVC_PAIRS("generations=5")));
    assert_int_equal(tell_count, 5);
    const evc_request request = {
        .game = cartpole,
        .settings = EVC_PAIRS("seed=1", "algo=random", "population=8", "generations=5")};
    assert_ok(evc_train(store, &request, nullptr, nullptr));
    assert_int_equal(read_digest(1), read_digest(2));
    assert_fails(evc_resume(store, 1, nullptr, nullptr, nullptr, nullptr), EVC_BAD_ARGUMENT,
                 "custom");
}

TEST(an_error_in_a_custom_callback_ends_the_run) {
    assert_fails(train_custom_optimizer(EVC_PAIRS("seed=1", "generations=200"), nullptr),
                 EVC_BAD_ARGUMENT, "tell failed");
}

TEST(a_game_task_batch_steps_like_a_batch_of_the_environment) {
    constexpr size_t batch_size = 3;
    evc_env *env;
    assert_ok(evc_env_create(cartpole, nullptr, &env));
    evc_game_task task;
    evc_game_task_init(&task, env);
    evc_task_batch *batch;
    evc_batch *reference;
    assert_ok(task.base.ops->open_batch(&task.base, batch_size, EVC_AUTORESET_SAME_STEP, nullptr,
                                        &batch));
    assert_ok(evc_batch_create(env, batch_size, EVC_AUTORESET_SAME_STEP, nullptr, &reference));
    const uint64_t seeds[batch_size] = {1, 2, 3};
    const int32_t actions[batch_size] = {0, 1, 1};
    float actual[batch_size * 4];
    float expected[batch_size * 4];
    bool terminated[batch_size];
    assert_ok(batch->ops->reset(batch, seeds, nullptr, actual));
    assert_ok(evc_batch_reset(reference, seeds, nullptr, expected));
    int episode_count = 0;
    for (int step = 0; step < 50; step++) {
        assert_memory_equal(actual, expected, sizeof actual);
        assert_ok(batch->ops->step(
            batch, actions, &(evc_results){.observations = actual, .terminated = terminated}));
        assert_ok(evc_batch_step(reference, actions, &(evc_results){.observations = expected}));
        episode_count += terminated[0];
    }
    assert_true(episode_count > 1); /* a constant force ends an episode in about 10 steps */
    batch->ops->destroy(batch);
    evc_batch_destroy(reference);
    evc_env_destroy(env);
}

#define WITH_STORE(test) cmocka_unit_test_setup_teardown(test, open_store, remove_store)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_STORE(a_solved_run_logs_a_full_certification),
        WITH_STORE(a_run_stopped_after_any_generation_resumes_to_the_same_digest),
        WITH_STORE(reuse_finds_the_same_run_of_the_same_sweep),
        WITH_STORE(a_custom_task_and_learner_train_resume_and_verify),
        WITH_STORE(custom_ask_tell_callbacks_give_the_run_of_the_optimizer_that_they_wrap),
        WITH_STORE(an_error_in_a_custom_callback_ends_the_run),
        WITH_STORE(a_game_task_batch_steps_like_a_batch_of_the_environment),
        WITH_STORE(a_recomputed_population_is_sorted_by_fitness),
        WITH_STORE(a_genome_file_round_trips_exactly),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
