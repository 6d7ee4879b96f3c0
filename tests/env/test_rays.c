/* A game's `cast_rays` must give the same bits as casting at its `shapes`. */
#include "tests/support/env_fixture.h"

enum { BATCH_SIZE = EVC_LANES + 5, CHECKPOINT_INTERVAL = 16 };

typedef struct comparison {
    evc_env *env, *reference_env;
    evc_batch *batch, *reference, *checkpoints[2];
} comparison;

static evc_batch *create_batch(const evc_env *env) {
    evc_batch *batch;
    assert_ok(evc_batch_create(env, BATCH_SIZE, EVC_AUTORESET_SAME_STEP, nullptr, &batch));
    return batch;
}

static void copy_episodes(evc_batch *destination, const evc_batch *source) {
    for (size_t i = 0; i < BATCH_SIZE; i++) {
        assert_ok(evc_batch_copy(destination, i, source, i));
    }
}

static void assert_equal_observations(const comparison *test, int step) {
    static float actual[BATCH_SIZE * MAX_OBSERVATION_SIZE], expected[EVC_COUNT_OF(actual)];
    const evc_env_info *info = evc_env_describe(test->env);
    copy_episodes(test->reference, test->batch);
    assert_ok(evc_batch_observe(test->batch, actual));
    assert_ok(evc_batch_observe(test->reference, expected));
    for (int i = 0; i < BATCH_SIZE * info->observation_size; i++) {
        if (evc_float_bits(actual[i]) == evc_float_bits(expected[i])) {
            continue;
        }
        for (evc_pairs pair = info->settings; *pair; pair++) {
            print_error("%s ", *pair);
        }
        fail_test("%s, step %d, episode %d: %s is %.9g, expected %.9g", info->game->name, step,
                  i / info->observation_size, info->senses[i % info->observation_size].name,
                  actual[i], expected[i]);
    }
}

/* An episode that ends is usually replaced by a checkpoint of another. So random actions advance
 * far into levels, and lanes change episodes without a reset. */
static void step_with_backtracking(comparison *test, evc_stream *stream, int step) {
    int32_t actions[BATCH_SIZE];
    bool terminated[BATCH_SIZE];
    if (step % CHECKPOINT_INTERVAL == 0) {
        copy_episodes(test->checkpoints[1], step ? test->checkpoints[0] : test->batch);
        copy_episodes(test->checkpoints[0], test->batch);
    }
    sample_actions(evc_env_describe(test->env), stream, BATCH_SIZE, actions);
    assert_ok(evc_batch_step(test->batch, actions, &(evc_results){.terminated = terminated}));
    for (size_t i = 0; i < BATCH_SIZE; i++) {
        if (terminated[i] && evc_below(evc_stream_next(stream), 16)) {
            assert_ok(evc_batch_copy(test->batch, i, test->checkpoints[1],
                                     evc_below(evc_stream_next(stream), BATCH_SIZE)));
        }
    }
}

/* Returns false if the game rejects `options`. */
static bool compare_rays(const evc_game *game, evc_settings *options, evc_stream *stream,
                         int step_count) {
    evc_game reference_game = *game;
    reference_game.cast_rays = nullptr;
    comparison test;
    assert_ok(evc_settings_add(options, EVC_PAIRS("observation=rays")));
    const bool is_accepted = evc_env_create(game, evc_settings_pairs(options), &test.env) == EVC_OK;
    evc_settings_free(options);
    if (!is_accepted) {
        return false;
    }
    assert_ok(evc_env_recreate(&reference_game, evc_env_describe(test.env)->settings,
                               &test.reference_env));
    test.batch = create_batch(test.env);
    test.reference = create_batch(test.reference_env);
    test.checkpoints[0] = create_batch(test.reference_env);
    test.checkpoints[1] = create_batch(test.reference_env);
    uint64_t seeds[BATCH_SIZE];
    for (size_t i = 0; i < BATCH_SIZE; i++) {
        seeds[i] = evc_stream_next(stream);
    }
    assert_ok(evc_batch_reset(test.batch, seeds, nullptr, nullptr));
    for (int step = 0; step < step_count; step++) {
        assert_equal_observations(&test, step);
        step_with_backtracking(&test, stream, step);
    }
    evc_batch_destroy(test.batch);
    evc_batch_destroy(test.reference);
    evc_batch_destroy(test.checkpoints[0]);
    evc_batch_destroy(test.checkpoints[1]);
    evc_env_destroy(test.env);
    evc_env_destroy(test.reference_env);
    return true;
}

static void compare_with_option(const evc_game *game, const char *key, const char *value) {
    evc_stream stream = evc_stream_open(1, EVC_FOR_SOLVER, 0, 0);
    evc_settings options = {};
    assert_ok(evc_settings_set(&options, key, value));
    assert_ok(evc_settings_set(&options, "sticky", game->tiles ? "0.9" : "0"));
    assert_true(compare_rays(game, &options, &stream, 1500));
}

TEST(rays_match_for_each_difficulty_and_level_file) {
    for (int i = 0; evc_game_at(i); i++) {
        const evc_game *game = evc_game_at(i);
        if (!game->cast_rays) {
            continue;
        }
        compare_with_option(game, "difficulty", "normal");
        compare_with_option(game, "difficulty", "hard");
        for (int level = 0; evc_game_level(game, level); level++) {
            compare_with_option(game, "level", evc_game_level(game, level));
        }
    }
}

TEST(rays_match_for_random_options) {
    for (int i = 0; evc_game_at(i); i++) {
        const evc_game *game = evc_game_at(i);
        if (!game->cast_rays) {
            continue;
        }
        env_fixture fixture = open_fixture(game->name, nullptr, 0);
        evc_stream stream = evc_stream_open(2, EVC_FOR_SOLVER, 0, 0);
        for (int accepted_count = 0; accepted_count < 60;) {
            evc_settings options = sample_options(fixture.info->options, &stream);
            accepted_count += compare_rays(game, &options, &stream, 200);
        }
        close_fixture(&fixture);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rays_match_for_each_difficulty_and_level_file),
        cmocka_unit_test(rays_match_for_random_options),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
