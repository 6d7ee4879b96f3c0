/* Flutter, against values derived from its rules, and the code that it shares with flappy. */
#include "tests/games/case_label.h"
#include "tests/support/env_fixture.h"

#include <stdio.h>

enum { NOTHING, FLAP };

/* Steps once without a flap, so that the bird's top edge ends at `y`. */
static bool step_at_height(env_fixture *episode, double y) {
    set_fixture_variable(episode, "vy", -0.7);
    set_fixture_variable(episode, "y", y);
    return step_fixture(episode, NOTHING);
}

TEST(gravity_is_stronger_on_the_way_up) {
    env_fixture episode = open_fixture("flutter", nullptr, 1);
    assert_true(get_fixture_variable(&episode, "y") == 100);
    assert_true(get_fixture_variable(&episode, "vy") == 0);
    step_fixture(&episode, NOTHING);
    assert_near(get_fixture_variable(&episode, "y"), 100.4, 1e-5);
    double y = 100.4;
    for (int tick = 1; tick <= 40; tick++) {
        assert_true(step_fixture(&episode, tick == 1));
        /* -8 + 12 * 0.7 = 0.4 is the first speed that is not negative. */
        double vy = tick <= 12 ? -8 + 0.7 * tick : fmin(0.4 * (tick - 11), 8);
        assert_near(get_fixture_variable(&episode, "vy"), vy, 1e-4);
        y += vy;
        assert_near(get_fixture_variable(&episode, "y"), y, 1e-3);
        const evc_scene *scene = get_fixture_scene(&episode);
        assert_int_equal(scene->sprites[scene->sprite_count - 1].angle < 0, vy < 0);
    }
    close_fixture(&episode);
}

TEST(a_pair_enters_every_100_ticks_and_scores_once_behind) {
    env_fixture episode = open_fixture("flutter", nullptr, 1);
    for (int tick = 1; tick < 10000; tick++) {
        assert_true(step_at_height(&episode, get_fixture_variable(&episode, "gap_y") - 13));
        /* The right edge, 377 on entering, is left of 20 after 72 more ticks. */
        assert_int_equal(get_fixture_variable(&episode, "score"),
                         tick < 172 ? 0 : (tick - 72) / 100);
        const evc_scene *scene = get_fixture_scene(&episode);
        if (tick < 100 || tick % 100 == 99) {
            assert_int_equal(scene->shape_count, 3);
        }
        if (tick < 100 || tick % 100 > 70) {
            continue;
        }
        const evc_shape *upper = &scene->shapes[3], *lower = upper + 1;
        assert_near(upper->left, 315 - 5 * (tick % 100), 0);
        assert_near(upper->right - upper->left, 62, 0);
        assert_near(upper->bottom, fminf(fmaxf(roundf(upper->bottom), 100), 300), 0);
        assert_near(lower->top - upper->bottom, 120, 0);
    }
    close_fixture(&episode);
}

static bool survives_at(double pipe_x, double below_upper_pipe) {
    env_fixture episode = open_fixture("flutter", nullptr, 1);
    set_fixture_variable(&episode, "pipe_x", pipe_x + 5);
    bool alive =
        step_at_height(&episode, get_fixture_variable(&episode, "gap_y") - 60 + below_upper_pipe);
    close_fixture(&episode);
    return alive;
}

TEST(touching_ends_the_episode) {
    assert_true(survives_at(60.5, -20));
    assert_true(survives_at(-42.5, -20));
    assert_false(survives_at(60, -20));
    assert_false(survives_at(-42, -20));
    assert_true(survives_at(20, 0.5));
    assert_true(survives_at(20, 120 - 26.5));
    assert_false(survives_at(20, 0));
    assert_false(survives_at(20, 120 - 26));
    const double heights[] = {0, 0.5, 541.5, 542};
    for (int i = 0; i < 4; i++) {
        label_case("y = %g", heights[i]);
        env_fixture episode = open_fixture("flutter", nullptr, 1);
        assert_int_equal(step_at_height(&episode, heights[i]), i == 1 || i == 2);
        close_fixture(&episode);
    }
    clear_case_label();
}

TEST(bird_never_tunnels_through_a_pipe) {
    for (uint32_t i = 0; i < 400; i++) {
        label_case("trial %u", i);
        evc_bits bits = evc_level_bits(3, i);
        char speed[32], size[32];
        snprintf(speed, sizeof speed, "pipe_speed=%u", i < 20 ? 20 : 1 + evc_below(bits.a, 20));
        snprintf(size, sizeof size, "bird_width=%u", 2 + evc_below(bits.b, 10));
        env_fixture episode =
            open_fixture(i % 2 ? "flappy" : "flutter", EVC_PAIRS(speed, size, "pipe_width=24"), i);
        set_fixture_variable(&episode, "pipe_x", evc_between(bits.c, 100, 200));
        double before = get_fixture_variable(&episode, "pipe_x");
        while (step_at_height(&episode, 20)) {
            assert_true(get_fixture_variable(&episode, "pipe_x") < before);
        }
        assert_true(episode.terminated);
        close_fixture(&episode);
    }
    clear_case_label();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gravity_is_stronger_on_the_way_up),
        cmocka_unit_test(a_pair_enters_every_100_ticks_and_scores_once_behind),
        cmocka_unit_test_teardown(touching_ends_the_episode, report_case_label),
        cmocka_unit_test_teardown(bird_never_tunnels_through_a_pipe, report_case_label),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
