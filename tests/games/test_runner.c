/* Runner, against values derived from its rules. */
#include "env/core/batch.h"
#include "env/games/runner/runner.h"
#include "tests/games/case_label.h"
#include "tests/support/env_fixture.h"

enum { NOTHING, JUMP };

static runner_state *get_state(const env_fixture *episode) {
    return evc_block_get_state(episode->batch->blocks);
}

static void step_idle(env_fixture *episode, int ticks) {
    for (int i = 0; i < ticks; i++) {
        assert_true(step_fixture(episode, NOTHING));
    }
}

/* The first platform is 600 wide, with its top at 400. The scroll speed is a constant 4. */
static env_fixture open_at_constant_speed(void) {
    return open_fixture("runner", EVC_PAIRS("acceleration=0"), 1);
}

/* Steps once, so that before separation the hero penetrates the platform's left side by `overlap_x`
 * and its top by `overlap_y`. */
static env_fixture open_with_overlap(double overlap_x, double overlap_y) {
    env_fixture episode = open_at_constant_speed();
    set_fixture_variable(&episode, "edge", 130 - overlap_x + 600 + 4);
    set_fixture_variable(&episode, "vy", 1.5);
    set_fixture_variable(&episode, "y", 370 + overlap_y - 2);
    step_idle(&episode, 1);
    return episode;
}

TEST(the_hero_is_a_box_of_30_standing_at_100) {
    env_fixture episode = open_fixture("runner", nullptr, 5);
    const evc_game *game = episode.info->game;
    assert_true(game->width == 800);
    assert_true(game->height == 600);
    assert_true(game->ticks_per_second == 40);
    assert_int_equal(episode.info->max_steps, 5000);
    evc_shape hero = get_fixture_scene(&episode)->shapes[0],
              floor = get_fixture_scene(&episode)->shapes[1];
    assert_true(hero.left == 100);
    assert_true(hero.right == 130);
    assert_true(hero.bottom - hero.top == 30);
    assert_true(floor.left == 0);
    assert_true(floor.right == 600);
    assert_true(floor.bottom == 600);
    step_idle(&episode, 50);
    assert_near(get_fixture_variable(&episode, "x"), 100, 0);
    assert_near(get_fixture_variable(&episode, "y"), floor.top - 30, 0);
    assert_near(get_fixture_variable(&episode, "vy"), 0, 0);
    assert_near(get_fixture_variable(&episode, "on_ground"), 1, 0);
    close_fixture(&episode);
}

/* After n ticks it has risen 10 n - n (n + 1) / 4: 95 at the most, and 0 again when n is 39. */
TEST(a_jump_sets_vy_to_minus_10_from_the_ground_only) {
    env_fixture episode = open_fixture("runner", nullptr, 5);
    for (int n = 1; n <= 39; n++) {
        step_fixture(&episode, JUMP);
        assert_near(get_fixture_variable(&episode, "vy"), -10 + 0.5 * n, 0);
        assert_near(get_fixture_variable(&episode, "y"), 370 - (10 * n - n * (n + 1) / 4.0), 0);
        assert_near(get_fixture_variable(&episode, "on_ground"), 0, 0);
    }
    step_fixture(&episode, JUMP);
    assert_true(get_fixture_variable(&episode, "y") == 370);
    assert_true(get_fixture_variable(&episode, "vy") == 0);
    assert_true(get_fixture_variable(&episode, "on_ground"));
    step_fixture(&episode, JUMP);
    assert_near(get_fixture_variable(&episode, "vy"), -9.5, 0);
    close_fixture(&episode);
}

TEST(the_speed_grows_by_a_hundredth_from_4_to_12) {
    env_fixture episode = open_fixture("runner", nullptr, 5);
    assert_near(get_fixture_variable(&episode, "speed"), 4, 0);
    step_idle(&episode, 100);
    assert_near(get_fixture_variable(&episode, "speed"), 5, 1e-4);
    assert_near(get_fixture_variable(&episode, "edge"), 600 - 450.5,
                1e-2); /* 4.01 + 4.02 + ... + 5 */
    assert_near(get_fixture_scene(&episode)->scroll, 450.5, 1e-2);
    assert_near(get_fixture_variable(&episode, "score"), 15, 0);
    set_fixture_variable(&episode, "speed", 11.995);
    step_idle(&episode, 2);
    assert_near(get_fixture_variable(&episode, "speed"), 12, 0);
    close_fixture(&episode);
}

TEST(boxes_separate_along_their_smaller_overlap) {
    for (int overlap_x = 2; overlap_x <= 3; overlap_x++) { /* a tie also separates vertically */
        env_fixture episode = open_with_overlap(overlap_x, 2);
        assert_true(get_fixture_variable(&episode, "x") == 100);
        assert_true(get_fixture_variable(&episode, "y") == 370);
        assert_true(get_fixture_variable(&episode, "vy") == 0);
        assert_true(get_fixture_variable(&episode, "on_ground"));
        close_fixture(&episode);
    }
    env_fixture pushed = open_with_overlap(2, 3);
    assert_true(get_fixture_variable(&pushed, "x") == 98);
    assert_true(get_fixture_variable(&pushed, "y") == 373);
    assert_true(get_fixture_variable(&pushed, "vy") == 2);
    assert_true(!get_fixture_variable(&pushed, "on_ground"));
    step_idle(&pushed, 5);
    assert_near(get_fixture_variable(&pushed, "x"), 98 - 5 * 4, 0);
    close_fixture(&pushed);
}

TEST(leaving_the_viewport_left_or_below_terminates) {
    env_fixture episode = open_with_overlap(2, 3);
    for (int n = 1; n <= 32; n++) { /* 98 - 4 n reaches -30 */
        set_fixture_variable(&episode, "y", 450);
        assert_int_equal(step_fixture(&episode, NOTHING), n < 32);
    }
    assert_true(episode.terminated);
    assert_true(get_fixture_variable(&episode, "x") == -30);
    assert_true(episode.reward == -1);
    reset_fixture(&episode, 1);
    set_fixture_variable(&episode, "edge", 800); /* the hero is over the gap before the platform */
    set_fixture_variable(&episode, "y", 598.5);
    assert_true(step_fixture(&episode, NOTHING));
    assert_true(get_fixture_variable(&episode, "y") == 599);
    assert_true(episode.reward == 0.1f);
    assert_false(step_fixture(&episode, NOTHING));
    assert_true(episode.terminated);
    assert_true(get_fixture_variable(&episode, "y") == 600);
    assert_true(!get_fixture_standing(&episode).success);
    close_fixture(&episode);
}

TEST(a_springy_platform_gives_a_jump_of_12) {
    env_fixture episode = open_at_constant_speed();
    get_state(&episode)->current.kind[0] = SPRINGY;
    step_idle(&episode, 1);
    assert_near(episode.observation[2], 1, 0);
    assert_int_equal(get_fixture_scene(&episode)->sprites[0].pose, SPRINGY);
    step_fixture(&episode, JUMP);
    assert_near(get_fixture_variable(&episode, "vy"), -11.5, 0);
    close_fixture(&episode);
}

TEST(crumbling_platform_collapses_after_30_ticks) {
    env_fixture episode = open_at_constant_speed();
    runner_state *state = get_state(&episode);
    state->next.kind[0] = CRUMBLING;
    state->next.top[0] = 400;
    state->next.width[0] = 600;
    state->current.gap[0] = 0;
    step_idle(&episode, 125 + 15); /* the first platform is behind after 500 / 4 ticks */
    assert_near(episode.observation[2], -0.75, 1e-6);
    assert_near(get_fixture_scene(&episode)->sprites[1].value, 0.5, 0);
    step_idle(&episode, 15);
    assert_true(get_fixture_variable(&episode, "on_ground"));
    step_idle(&episode, 2);
    assert_true(!get_fixture_variable(&episode, "on_ground"));
    assert_true(get_fixture_variable(&episode, "y") == 371.5);
    for (int i = 1; i < get_fixture_scene(&episode)->shape_count; i++) {
        assert_false(get_fixture_scene(&episode)->shapes[i].kind == EVC_SOLID &&
                     get_fixture_scene(&episode)->shapes[i].left < 130);
    }
    close_fixture(&episode);
}

/* Two coins, 62 apart, from x = 200. The first is collected after more than 60 pixels of scrolling.
 */
TEST(a_coin_counts_once_toward_the_score) {
    env_fixture episode = open_at_constant_speed();
    runner_state *state = get_state(&episode);
    state->current.coins[0] = 3;
    state->current.coin_x[0] = state->next_coin_x[0] = 200 - 600;
    state->current.coin_y[0] = 382;
    step_idle(&episode, 15);
    assert_near(get_fixture_variable(&episode, "coins"), 0, 0);
    assert_near(episode.observation[7], -(1 - 40.0 / 700), 1e-6);
    step_idle(&episode, 1);
    assert_true(get_fixture_variable(&episode, "coins") == 1);
    assert_true(episode.reward == 0.1f + 0.1f);
    step_idle(&episode, 64);
    assert_near(get_fixture_variable(&episode, "coins"), 2, 0);
    assert_near(get_fixture_variable(&episode, "score"), 10 + 2, 0); /* 320 / 30 */
    close_fixture(&episode);
}

TEST(observation_is_limited_to_the_viewport) {
    env_fixture episode = open_at_constant_speed();
    runner_state *state = get_state(&episode);
    state->current.gap[0] = 300;
    state->next.top[0] = 350;
    step_idle(&episode, 1);
    assert_near(episode.observation[3], 496.0 / 350 - 1, 1e-6);
    assert_true(episode.observation[4] == 1);
    assert_true(episode.observation[5] == 1);
    assert_true(episode.observation[6] == 0);
    step_idle(&episode, 49);
    assert_near(episode.observation[4], 600.0 / 350 - 1, 1e-6);
    assert_near(episode.observation[6], -0.5, 1e-6);
    close_fixture(&episode);
}

TEST(inconsistent_options_are_rejected) {
    evc_env *env;
    const char *const cases[][2] = {{"top_speed=3", "start_speed"}, {"gap_max=99", "gap_min"},
                                    {"tiles_max=7", "tiles_min"},   {"top_max=149", "top_min"},
                                    {"springy=0.8", "crumbling"},   {"gap_min=41", "hero_size"},
                                    {"tiles_min=1", "60"},          {"gravity=0", "0.05"}};
    for (size_t i = 0; i < EVC_COUNT_OF(cases); i++) {
        label_case("%s", cases[i][0]);
        assert_fails(evc_env_open("runner", EVC_PAIRS(cases[i][0]), &env), EVC_BAD_ARGUMENT,
                     cases[i][1]);
    }
    clear_case_label();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hero_is_a_box_of_30_standing_at_100),
        cmocka_unit_test(a_jump_sets_vy_to_minus_10_from_the_ground_only),
        cmocka_unit_test(the_speed_grows_by_a_hundredth_from_4_to_12),
        cmocka_unit_test(boxes_separate_along_their_smaller_overlap),
        cmocka_unit_test(leaving_the_viewport_left_or_below_terminates),
        cmocka_unit_test(a_springy_platform_gives_a_jump_of_12),
        cmocka_unit_test(crumbling_platform_collapses_after_30_ticks),
        cmocka_unit_test(a_coin_counts_once_toward_the_score),
        cmocka_unit_test(observation_is_limited_to_the_viewport),
        cmocka_unit_test_teardown(inconsistent_options_are_rejected, report_case_label),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
