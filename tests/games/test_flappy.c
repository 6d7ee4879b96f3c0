/* Flappy, against values derived from its rules. */
#include "tests/games/case_label.h"
#include "tests/support/env_fixture.h"

#include <evocade/show.h>

enum { NOTHING, FLAP };

/* Sets the state so that the bird has `y` and `vy` after one tick without a flap. */
static void set_next_state(env_fixture *episode, double y, double vy) {
    set_fixture_variable(episode, "vy", vy - 0.55);
    set_fixture_variable(episode, "y", y - vy);
}

static bool step_in_gap(env_fixture *episode) {
    set_next_state(episode, get_fixture_variable(episode, "gap_y"), 0);
    return step_fixture(episode, NOTHING);
}

TEST(bird_starts_with_a_flap_and_then_falls) {
    env_fixture episode = open_fixture("flappy", nullptr, 1);
    assert_near(get_fixture_variable(&episode, "y"), 200, 0);
    assert_near(get_fixture_variable(&episode, "vy"), -8.15, 1e-6);
    for (int tick = 1; tick <= 40; tick++) {
        assert_true(step_fixture(&episode, NOTHING));
        double vy = -8.15 + 0.55 * tick;
        assert_near(get_fixture_variable(&episode, "vy"), vy, 1e-4);
        assert_near(get_fixture_variable(&episode, "y"),
                    200 - 8.15 * tick + 0.55 * tick * (tick + 1) / 2, 1e-3);
        assert_near(get_fixture_variable(&episode, "tilt"),
                    vy <= 0 ? -22.5 : -22.5 + 112.5 * vy / 15, 1e-3);
        assert_near(get_fixture_variable(&episode, "pipe_x"), 288 - 3 * tick, 0);
    }
    set_fixture_variable(&episode, "vy", 14.8);
    step_fixture(&episode, NOTHING);
    assert_near(get_fixture_variable(&episode, "vy"), 15, 0);
    assert_near(get_fixture_variable(&episode, "tilt"), 90, 1e-4);
    close_fixture(&episode);
}

TEST(a_flap_works_only_below_the_top) {
    env_fixture episode = open_fixture("flappy", nullptr, 1);
    set_fixture_variable(&episode, "y", 0.01);
    set_fixture_variable(&episode, "vy", 3);
    assert_true(step_fixture(&episode, FLAP));
    assert_near(get_fixture_variable(&episode, "vy"), -7.6, 1e-5);
    set_fixture_variable(&episode, "y", 0);
    set_fixture_variable(&episode, "vy", 3);
    assert_true(step_fixture(&episode, FLAP));
    assert_near(get_fixture_variable(&episode, "vy"), 3.55, 1e-5);
    close_fixture(&episode);
}

/* Maximum penetration of the nine outline points into a pipe or the ground. */
static double compute_max_penetration(double y, double tilt, double pipe_x, double gap_y) {
    double max_depth = -INFINITY, angle = tilt * M_PI / 180;
    for (int k = 0; k < 9; k++) {
        double along = 17 * cos(k * 40 * M_PI / 180), across = 12 * sin(k * 40 * M_PI / 180);
        double px = 60 + along * cos(angle) - across * sin(angle);
        double py = y + along * sin(angle) + across * cos(angle);
        double in_column = fmin(px - pipe_x, pipe_x + 52 - px);
        max_depth = fmax(max_depth, fmax(py - 400, fmin(in_column, fabs(py - gap_y) - 55)));
    }
    return max_depth;
}

TEST(collision_uses_nine_rotated_outline_points) {
    env_fixture episode = open_fixture("flappy", nullptr, 0);
    int crashes = 0, trial_count = 20000;
    for (int i = 0; i < trial_count; i++) {
        label_case("trial %d", i);
        evc_bits bits = evc_level_bits(2, (uint32_t)i);
        reset_fixture(&episode, (uint64_t)i);
        double gap_y = get_fixture_variable(&episode, "gap_y"),
               pipe_x = evc_between(bits.a, -9, 100);
        double y = i % 4 ? gap_y + evc_between(bits.b, -70, 70) : evc_between(bits.b, -90, 410);
        double vy = evc_between(bits.c, -8, 15);
        set_next_state(&episode, y, vy);
        set_fixture_variable(&episode, "pipe_x", pipe_x + 3);
        bool crashed = !step_fixture(&episode, NOTHING);
        double depth = compute_max_penetration(y, -22.5 + 112.5 * fmax(vy, 0) / 15, pipe_x, gap_y);
        if (fabs(depth) > 1e-3) {
            assert_int_equal(crashed, depth > 0);
        }
        crashes += crashed;
    }
    clear_case_label();
    assert_in_range(crashes, trial_count / 5, trial_count * 4 / 5);
    close_fixture(&episode);
}

TEST(a_pair_scores_once_past_its_centre) {
    env_fixture episode = open_fixture("flappy", nullptr, 3);
    double min_gap_y = 400, max_gap_y = 0;
    for (int tick = 1; tick < 10000; tick++) {
        assert_true(step_in_gap(&episode));
        /* The first centre, at 314, is left of 60 on tick 85; each next is 60 ticks later. */
        assert_int_equal(get_fixture_variable(&episode, "score"),
                         tick < 85 ? 0 : 1 + (tick - 85) / 60);
        assert_near(fmod(288 - 3 * tick - get_fixture_variable(&episode, "pipe_x"), 180), 0, 0);
        min_gap_y = fmin(min_gap_y, get_fixture_variable(&episode, "gap_y"));
        max_gap_y = fmax(max_gap_y, get_fixture_variable(&episode, "gap_y"));
    }
    assert_true(min_gap_y >= 110);
    assert_true(min_gap_y < 120);
    assert_true(max_gap_y > 280);
    assert_true(max_gap_y <= 290);
    assert_false(step_in_gap(&episode));
    assert_true(episode.truncated);
    assert_true(get_fixture_standing(&episode).success);
    close_fixture(&episode);
}

TEST(a_bird_that_crashes_does_not_score) {
    env_fixture episode = open_fixture("flappy", nullptr, 3);
    for (int tick = 1; tick < 85; tick++) {
        step_in_gap(&episode);
    }
    set_next_state(&episode, -50, 0); /* the upper pipes have no top */
    assert_false(step_fixture(&episode, NOTHING));
    assert_near(get_fixture_variable(&episode, "score"), 0, 0);
    close_fixture(&episode);
}

TEST(hard_gaps_are_narrower_and_drift) {
    env_fixture episode = open_fixture("flappy", EVC_PAIRS("difficulty=hard"), 3);
    double before = get_fixture_variable(&episode, "gap_y");
    for (int tick = 0; tick < 10; tick++) {
        step_in_gap(&episode);
    }
    assert_true(fabs(get_fixture_variable(&episode, "gap_y") - before) > 0.1);
    const evc_shape *pipes = get_fixture_scene(&episode)->shapes + 2;
    assert_true(pipes[1].top - pipes[0].bottom < 109);
    close_fixture(&episode);
}

TEST(crashed_bird_falls_from_rest_and_scrolling_stops) {
    static evc_scene scene;
    evc_env *env;
    evc_show *show;
    assert_ok(evc_env_open("flappy", nullptr, &env));
    assert_ok(evc_show_create(env, 1, &show));
    while (evc_show_phase(show) == EVC_SHOW_WAITING) {
        assert_ok(evc_show_act(show, &(int32_t){FLAP}));
        evc_show_tick(show);
    }
    evc_show_scene(show, &scene);
    double scroll = scene.scroll, y = evc_scene_variable(&scene, "y");
    for (int tick = 1; evc_show_phase(show) == EVC_SHOW_ENDING; tick++) {
        evc_show_tick(show);
        evc_show_scene(show, &scene);
        y = fmin(y + fmin(0.55 * tick, 15), 388);
        assert_near(evc_scene_variable(&scene, "y"), y, 1e-3);
        assert_near(scene.scroll, scroll, 0);
        assert_int_equal(scene.sprites[scene.sprite_count - 1].pose, y < 388 ? 1 : 2);
    }
    assert_near(y, 388, 0);
    evc_show_destroy(show);
    evc_env_destroy(env);
}

TEST(target_gap_switches_just_before_the_bird_clears_a_pair) {
    enum { GAP_DY = 3, NEXT_GAP_DY };
    env_fixture episode = open_fixture("flappy", nullptr, 1);
    while (get_fixture_variable(&episode, "pipe_x") > 3) {
        step_in_gap(&episode);
    }
    assert_near(episode.observation[GAP_DY], 0, 1e-6);
    assert_true(step_in_gap(&episode)); /* The right edge is at 52, and the tail at 43. */
    assert_true(fabsf(episode.observation[NEXT_GAP_DY]) > 0.01f);
    assert_near(episode.observation[GAP_DY], episode.observation[NEXT_GAP_DY], 1e-6);
    close_fixture(&episode);
}

TEST(beat_has_the_period_of_a_flap_cycle) {
    enum { BEAT = 6, OFFBEAT };
    const double arc = 3 * 2 * 8.15 / 0.55;
    env_fixture episode = open_fixture("flappy", nullptr, 1);
    while (get_fixture_variable(&episode, "pipe_x") > 3) {
        double angle = 2 * M_PI * (get_fixture_variable(&episode, "pipe_x") + 26 - 60) / arc;
        assert_near(episode.observation[BEAT], -cos(angle), 0.021);
        assert_near(episode.observation[OFFBEAT], sin(angle), 0.021);
        assert_true(step_in_gap(&episode));
    }
    close_fixture(&episode);
}

TEST(rays_measure_to_the_pipes_and_the_ground) {
    env_fixture episode =
        open_fixture("flappy", EVC_PAIRS("observation=rays", "rays=3", "gap_max=110"), 1);
    assert_int_equal(episode.info->observation_size, 2 + 3);
    /* From (60, 200), at -60, 0 and 60 degrees. The gap is 55..165. */
    assert_near(episode.observation[2], 1, 0);
    assert_near(episode.observation[3], (288 - 60) / 400.0, 1e-6);
    assert_near(episode.observation[4], 200 / sin(M_PI / 3) / 400, 1e-6);
    close_fixture(&episode);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bird_starts_with_a_flap_and_then_falls),
        cmocka_unit_test(a_flap_works_only_below_the_top),
        cmocka_unit_test_teardown(collision_uses_nine_rotated_outline_points, report_case_label),
        cmocka_unit_test(a_pair_scores_once_past_its_centre),
        cmocka_unit_test(a_bird_that_crashes_does_not_score),
        cmocka_unit_test(hard_gaps_are_narrower_and_drift),
        cmocka_unit_test(crashed_bird_falls_from_rest_and_scrolling_stops),
        cmocka_unit_test(target_gap_switches_just_before_the_bird_clears_a_pair),
        cmocka_unit_test(beat_has_the_period_of_a_flap_cycle),
        cmocka_unit_test(rays_measure_to_the_pipes_and_the_ground),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
