/* Properties of the MinAtar games that the reference package cannot check. tests/minatar/ checks
 * their rules. */
#include "env/core/batch.h"
#include "tests/support/env_fixture.h"

#include <evocade/show.h>

enum { NONE, LEFT, UP, RIGHT, DOWN, FIRE };

static const char *const game_names[] = {"minatar-breakout", "minatar-asterix", "minatar-freeway",
                                         "minatar-seaquest", "minatar-space-invaders"};

/* Replaces about one word in `period` of the game's state by a small or an arbitrary value. */
static void corrupt_state(const env_fixture *fixture, evc_stream *stream, uint32_t period) {
    evc_words *rows = evc_block_get_state(evc_batch_get_block(fixture->batch, 0));
    for (size_t row = 0; row < fixture->info->game->state_size / sizeof *rows; row++) {
        if (evc_below(evc_stream_next(stream), period) == 0) {
            const uint32_t word = evc_stream_next(stream);
            rows[row][0] = word % 3 ? word >> evc_below(evc_stream_next(stream), 32) : -(word % 16);
        }
    }
}

/* A snapshot can hold any state. The sanitizer builds also detect undefined behaviour here. */
TEST(arbitrary_states_can_be_stepped_observed_and_displayed) {
    for (size_t i = 0; i < EVC_COUNT_OF(game_names); i++) {
        env_fixture fixture = open_fixture(game_names[i], EVC_PAIRS("action_set=full"), 0);
        for (uint32_t seed = 0; seed < 300; seed++) {
            evc_stream stream = evc_stream_open(seed, EVC_FOR_SOLVER, 0, 0);
            reset_fixture(&fixture, seed);
            corrupt_state(&fixture, &stream, 1 + seed % 8);
            bool is_playing = true;
            for (int step = 0; step < 40 && is_playing; step++) {
                is_playing = step_fixture(&fixture, (int)evc_below(evc_stream_next(&stream), 6));
                assert_in_range(get_fixture_scene(&fixture)->shape_count, 0, 100);
            }
        }
        close_fixture(&fixture);
    }
}

/* Returns the events of the last of `step_count` steps of `action`. */
static int32_t get_last_events(const char *game, uint64_t seed, int32_t action, int step_count) {
    evc_env *env;
    evc_show *show;
    int32_t events = 0;
    assert_ok(evc_env_open(game, EVC_PAIRS("sticky=0", "action_set=full"), &env));
    assert_ok(evc_show_create(env, seed, &show));
    for (int step = 0; step < step_count; step++) {
        assert_ok(evc_show_act(show, &action));
        events = evc_show_tick(show);
    }
    evc_show_destroy(show);
    evc_env_destroy(env);
    return events;
}

TEST(events_report_shots_rewards_and_termination) {
    assert_int_equal(get_last_events("minatar-seaquest", 0, FIRE, 1), EVC_EVENT_SHOT);
    assert_int_equal(get_last_events("minatar-seaquest", 0, FIRE, 5), 0);
    assert_int_equal(get_last_events("minatar-freeway", 0, UP, 3), 0);
    assert_int_equal(get_last_events("minatar-freeway", 0, UP, 4), EVC_EVENT_FLAP);
    /* The first bullet reaches row 3 in step 6, when the second is fired. */
    assert_int_equal(get_last_events("minatar-space-invaders", 0, FIRE, 6),
                     EVC_EVENT_SHOT | EVC_EVENT_COIN);
    /* The aliens fire from row 3 in step 11. */
    assert_int_equal(get_last_events("minatar-space-invaders", 0, NONE, 17), EVC_EVENT_HIT);
}

static void assert_behaviours(const char *game, int action, int step_count, float first,
                              float second) {
    env_fixture fixture = open_fixture(game, EVC_PAIRS("sticky=0", "action_set=full"), 0);
    float measures[2];
    for (int step = 0; step < step_count; step++) {
        step_fixture(&fixture, action);
    }
    fixture.info->game->behave(fixture.env->config,
                               evc_block_get_state(evc_batch_get_block(fixture.batch, 0)), 0,
                               step_count, measures);
    assert_near(measures[0], first, 1e-6);
    assert_near(measures[1], second, 1e-6);
    close_fixture(&fixture);
}

TEST(behaviours_are_means_over_the_steps) {
    assert_behaviours("minatar-breakout", LEFT, 5, (3 + 2 + 1 + 0 + 0) / 5.0f, 4 / 5.0f);
    assert_behaviours("minatar-asterix", DOWN, 4, 5, (6 + 7 + 8 + 8) / 4.0f);
    assert_behaviours("minatar-freeway", UP, 4, (9 + 9 + 9 + 8) / 4.0f, 0);
    assert_behaviours("minatar-seaquest", DOWN, 3, 5, (1 + 2 + 3) / 3.0f);
    assert_behaviours("minatar-space-invaders", FIRE, 10, 5, 2 / 10.0f);
}

/* Each shape covers one cell, under a margin of one cell. */
TEST(every_shape_is_on_a_cell_that_the_observation_sets) {
    for (size_t i = 0; i < EVC_COUNT_OF(game_names); i++) {
        env_fixture fixture = open_fixture(game_names[i], EVC_PAIRS("action_set=full"), 0);
        evc_stream stream = evc_stream_open(i, EVC_FOR_SOLVER, 0, 0);
        const evc_grid_format grid = fixture.info->grid;
        for (int step = 0; step < 2000; step++) {
            const bool is_playing =
                step_fixture(&fixture, (int)evc_below(evc_stream_next(&stream), 6));
            const evc_scene *scene = get_fixture_scene(&fixture);
            for (const evc_shape *shape = scene->shapes; shape < scene->shapes + scene->shape_count;
                 shape++) {
                const float side = shape->right - shape->left;
                const int row = (int)(shape->top / side) - 1, column = (int)(shape->left / side);
                assert_in_range(row, 0, grid.rows - 1);
                assert_in_range(column, 0, grid.columns - 1);
                float sum = 0;
                for (int channel = 0; channel < grid.channels; channel++) {
                    sum += fixture.observation[evc_get_cell_index(grid, row, column, channel)];
                }
                if (sum == 0) {
                    fail_test("%s, step %d: the observation is empty at row %d, column %d",
                              game_names[i], step, row, column);
                }
            }
            if (!is_playing) {
                reset_fixture(&fixture, (uint64_t)step);
            }
        }
        close_fixture(&fixture);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arbitrary_states_can_be_stepped_observed_and_displayed),
        cmocka_unit_test(events_report_shots_rewards_and_termination),
        cmocka_unit_test(behaviours_are_means_over_the_steps),
        cmocka_unit_test(every_shape_is_on_a_cell_that_the_observation_sets),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
