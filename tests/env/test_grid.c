/* Grid observations, action sets, sticky actions and game defaults. */
#include "env/core/env.h"
#include "tests/support/check.h"
#include "tests/support/grid_game.h"

#include <evocade/show.h>

enum { BATCH_SIZE = 4 * EVC_LANES + 3, MAX_SIZE = 8 * 8 * GRID_GAME_CHANNELS, SENTINEL = 0x5a };

typedef struct grid_fixture {
    evc_env *env;
    evc_batch *batch;
} grid_fixture;

/* Episode i has seed i. */
static grid_fixture open_fixture(const evc_game *game, evc_pairs options) {
    grid_fixture fixture;
    uint64_t seeds[BATCH_SIZE];
    for (size_t i = 0; i < BATCH_SIZE; i++) {
        seeds[i] = i;
    }
    assert_ok(evc_check_descriptor(game));
    assert_ok(evc_env_create(game, options, &fixture.env));
    assert_ok(evc_batch_create(fixture.env, BATCH_SIZE, EVC_AUTORESET_SAME_STEP, nullptr,
                               &fixture.batch));
    assert_ok(evc_batch_reset(fixture.batch, seeds, nullptr, nullptr));
    return fixture;
}

static void close_fixture(grid_fixture fixture) {
    evc_batch_destroy(fixture.batch);
    evc_env_destroy(fixture.env);
}

/* Checks row `episode` of `rows`, whose elements have the type `stored`. */
static void assert_observation(const evc_env *env, const void *rows, evc_element stored,
                               int episode, uint64_t seed, int32_t score) {
    const int size = env->info.observation_size;
    for (int i = 0; i < size; i++) {
        const int index = episode * size + i;
        const float actual = stored == EVC_ELEMENT_FLOAT ? ((const float *)rows)[index]
                                                         : (float)((const uint8_t *)rows)[index];
        const float expected = compute_grid_game_element(env->info.grid.element, seed, score, i);
        if (actual != expected) {
            fail_test("size %d, type %d as %d: element %d of episode %d is %g, expected %g", size,
                      env->info.grid.element, stored, i, episode, actual, expected);
        }
    }
}

static void check_batch_outputs(const evc_game *game) {
    static float arrays[4][BATCH_SIZE * MAX_SIZE + 1];
    const grid_fixture fixture = open_fixture(game, EVC_PAIRS("action_set=full"));
    const evc_element element = game->grid.element;
    int32_t actions[BATCH_SIZE];
    for (int i = 0; i < BATCH_SIZE; i++) {
        actions[i] = i % 5;
    }
    memset(arrays, SENTINEL, sizeof arrays);
    const evc_results results = {.observations = arrays[0],
                                 .native_observations = arrays[1],
                                 .final_observations = arrays[2],
                                 .native_final_observations = arrays[3]};
    assert_ok(evc_batch_step(fixture.batch, actions, &results));
    const size_t row_bytes =
        (size_t)fixture.env->info.observation_size * evc_get_element_size(element);
    assert_int_equal(((uint8_t *)arrays[1])[BATCH_SIZE * row_bytes], SENTINEL);
    for (int i = 0; i < BATCH_SIZE; i++) {
        const bool ended = actions[i] == GRID_GAME_LOSING_ACTION;
        const uint64_t seed = ended ? evc_seed_next(i) : (uint64_t)i;
        assert_observation(fixture.env, arrays[0], EVC_ELEMENT_FLOAT, i, seed,
                           ended ? 0 : actions[i]);
        assert_observation(fixture.env, arrays[1], element, i, seed, ended ? 0 : actions[i]);
        if (ended) {
            assert_observation(fixture.env, arrays[2], EVC_ELEMENT_FLOAT, i, i, actions[i]);
            assert_observation(fixture.env, arrays[3], element, i, i, actions[i]);
        } else {
            assert_int_equal(((uint8_t *)arrays[3])[i * row_bytes], SENTINEL);
        }
    }
    assert_ok(evc_batch_observe_native(fixture.batch, arrays[3]));
    assert_memory_equal(arrays[3], arrays[1], BATCH_SIZE * row_bytes);

    evc_show *show;
    assert_ok(evc_show_create(fixture.env, 7, &show));
    evc_show_observe(show, arrays[0]);
    assert_observation(fixture.env, arrays[0], EVC_ELEMENT_FLOAT, 0, 7, 0);
    evc_show_destroy(show);
    close_fixture(fixture);
}

TEST(every_output_matches_the_game_for_each_type_and_size) {
    for (evc_element element = EVC_ELEMENT_FLOAT; element <= EVC_ELEMENT_UINT8; element++) {
        for (int cell = 0; cell < 64; cell++) {
            const evc_game game = make_grid_game(1 + cell / 8, 1 + cell % 8, element);
            check_batch_outputs(&game);
        }
    }
}

TEST(elements_are_named_by_channel_row_and_column) {
    const evc_game game = make_grid_game(2, 5, EVC_ELEMENT_BOOL);
    const grid_fixture fixture = open_fixture(&game, nullptr);
    assert_int_equal(fixture.env->info.observation_size, 30);
    assert_int_equal(evc_get_cell_index(game.grid, 1, 3, 2), 26);
    assert_string_equal(fixture.env->info.senses[26].name, "blue_1_3");
    close_fixture(fixture);
}

/* Steps every episode with `action`. Each reward is the action that the game received. */
static void step_all(grid_fixture fixture, int32_t action, float *rewards) {
    int32_t actions[BATCH_SIZE];
    for (int i = 0; i < BATCH_SIZE; i++) {
        actions[i] = action;
    }
    assert_ok(evc_batch_step(fixture.batch, actions, &(evc_results){.rewards = rewards}));
}

TEST(minimal_actions_map_to_the_full_set_once_per_step) {
    const evc_game game = make_grid_game(1, 1, EVC_ELEMENT_BOOL);
    const grid_fixture fixture = open_fixture(&game, EVC_PAIRS("frame_skip=2"));
    float rewards[BATCH_SIZE];
    assert_int_equal(fixture.env->info.action_count, 4);
    assert_string_equal(fixture.env->info.actions[2], "right");
    step_all(fixture, 2, rewards);
    assert_near(rewards[BATCH_SIZE - 1], 3 + 3, 0);
    assert_fails(evc_batch_step(fixture.batch, (int32_t[BATCH_SIZE]){4}, nullptr), EVC_BAD_ARGUMENT,
                 "0..3");
    close_fixture(fixture);
}

TEST(sticky_actions_follow_the_scalar_generator) {
    for (int from_first_step = 0; from_first_step < 2; from_first_step++) {
        evc_game game = make_grid_game(1, 1, EVC_ELEMENT_BOOL);
        game.sticky_first_step = from_first_step;
        game.defaults = EVC_PAIRS("sticky=0.4");
        const grid_fixture fixture = open_fixture(&game, nullptr);
        float expected[BATCH_SIZE] = {};
        for (uint32_t step = 0; step < 50; step++) {
            float rewards[BATCH_SIZE];
            step_all(fixture, 1 + (int32_t)step % 2, rewards);
            for (uint32_t i = 0; i < BATCH_SIZE; i++) {
                const bool repeats = evc_unit(evc_philox(0, step, i, 0, EVC_FOR_STICKY).a) < 0.4f;
                if (!repeats || (step == 0 && !from_first_step)) {
                    expected[i] = step % 2 ? 3 : 1;
                }
                assert_near(rewards[i], expected[i], 0);
            }
        }
        close_fixture(fixture);
    }
}

TEST(game_defaults_are_validated_and_overridable) {
    evc_game game = make_grid_game(1, 1, EVC_ELEMENT_BOOL);
    game.defaults = EVC_PAIRS("sticky=0.1");
    const grid_fixture fixture = open_fixture(&game, EVC_PAIRS("sticky=0"));
    assert_string_equal(evc_option_find(fixture.env->info.options, "sticky")->preset, "0.1");
    assert_string_equal(evc_pairs_get(fixture.env->info.settings, "sticky"), "0");
    close_fixture(fixture);
    evc_env *env;
    game.defaults = EVC_PAIRS("stiky=0.1");
    assert_fails(evc_env_create(&game, nullptr, &env), EVC_BAD_ARGUMENT, "did you mean 'sticky'");
}

TEST(invalid_descriptors_are_rejected) {
    const evc_game valid = make_grid_game(2, 2, EVC_ELEMENT_BOOL);
    evc_game game = valid;
    game.grid.channels = 4;
    assert_fails(evc_check_descriptor(&game), EVC_BAD_DATA, "one sense for each channel");
    game = valid;
    game.grid.rows = INT32_MAX;
    assert_fails(evc_check_descriptor(&game), EVC_BAD_DATA, "1..65536 elements");
    game = valid;
    game.ray_kinds = 1;
    assert_fails(evc_check_descriptor(&game), EVC_BAD_DATA, "no ray_kinds");
    game = valid;
    game.survival = true;
    assert_fails(evc_check_descriptor(&game), EVC_BAD_DATA, "score_only");
    game = valid;
    game.minimal_actions = EVC_PAIRS("none", "jump");
    evc_env *env;
    assert_fails(evc_env_create(&game, nullptr, &env), EVC_BAD_DATA, "minimal action 'jump'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_output_matches_the_game_for_each_type_and_size),
        cmocka_unit_test(elements_are_named_by_channel_row_and_column),
        cmocka_unit_test(minimal_actions_map_to_the_full_set_once_per_step),
        cmocka_unit_test(sticky_actions_follow_the_scalar_generator),
        cmocka_unit_test(game_defaults_are_validated_and_overridable),
        cmocka_unit_test(invalid_descriptors_are_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
