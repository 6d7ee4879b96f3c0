/* The platformer's rules, on small level files. A tile is 40, and the bottom row's top is 390. */
#include "tests/games/case_label.h"
#include "tests/support/env_fixture.h"

#include <evocade/show.h>

#include <stdio.h>

enum { NOTHING, LEFT, RIGHT, JUMP, JUMP_LEFT, JUMP_RIGHT };
enum { FLOOR = 390, DEAD_ZONE = 450 };

/* The hero starts at x = 820. */
#define FLAT_LEVEL \
    "level_text=....................S.............................F\n" \
    "###################################################"

#define OPEN_PLATFORMER(...) open_fixture("platformer", EVC_PAIRS(__VA_ARGS__), 0)
#define assert_variable(episode, variable, value) \
    assert_near(get_fixture_variable(episode, variable), value, 1e-3)

static void repeat_action(env_fixture *episode, int32_t action, int ticks) {
    while (ticks--) {
        assert_true(step_fixture(episode, action));
    }
}

/* Returns the episode's length. */
static int repeat_until_done(env_fixture *episode, int32_t action) {
    while (step_fixture(episode, action)) {
    }
    return get_fixture_standing(episode).steps;
}

static int repeat_until_landed(env_fixture *episode, int32_t action) {
    int ticks = 0;
    for (; !get_fixture_variable(episode, "on_ground"); ticks++) {
        repeat_action(episode, action, 1);
    }
    return ticks;
}

static evc_sprite find_sprite(const evc_scene *scene, const char *name) {
    for (int i = 0; i < scene->sprite_count; i++) {
        if (strcmp(scene->sprites[i].name, name) == 0) {
            return scene->sprites[i];
        }
    }
    fail_test("the scene has no sprite named %s", name);
}

static float get_observation(const env_fixture *episode, const char *name) {
    for (int i = 0; i < episode->info->observation_size; i++) {
        if (strcmp(episode->info->senses[i].name, name) == 0) {
            return episode->observation[i];
        }
    }
    fail_test("no observation is named %s", name);
}

TEST(the_hero_starts_standing_on_the_first_platform_below) {
    env_fixture episode = OPEN_PLATFORMER("level_text=.S.\n.\n.-F\n###");
    repeat_action(&episode, NOTHING, 5);
    assert_variable(&episode, "x", 60);
    assert_variable(&episode, "y", FLOOR - 40);
    assert_variable(&episode, "vy", 0);
    assert_variable(&episode, "on_ground", 1);
    close_fixture(&episode);
}

TEST(velocity_is_damped_accelerated_and_zeroed_below_one) {
    static const struct {
        int32_t action;
        double vx;
    } ticks[] = {{RIGHT, 1}, {RIGHT, 1.85}, {NOTHING, 1.5725}, {NOTHING, 1.336625},
                 {LEFT, 0},  {LEFT, -1},    {NOTHING, 0}};
    env_fixture episode = OPEN_PLATFORMER(FLAT_LEVEL);
    double x = 820;
    for (size_t i = 0; i < EVC_COUNT_OF(ticks); i++) {
        label_case("tick %zu", i);
        repeat_action(&episode, ticks[i].action, 1);
        assert_variable(&episode, "vx", ticks[i].vx);
        x += ticks[i].vx;
        assert_variable(&episode, "x", x);
    }
    clear_case_label();
    repeat_action(&episode, RIGHT, 100);
    assert_variable(&episode, "vx", 1 / (1 - 0.85));
    close_fixture(&episode);
}

TEST(speed_is_limited_to_fifteen) {
    env_fixture episode = OPEN_PLATFORMER(FLAT_LEVEL, "friction=1");
    repeat_action(&episode, RIGHT, 20);
    assert_variable(&episode, "vx", 15);
    repeat_action(&episode, LEFT, 40);
    assert_variable(&episode, "vx", -15);
    close_fixture(&episode);
}

TEST(a_small_acceleration_does_not_freeze_the_hero) {
    env_fixture episode = OPEN_PLATFORMER(FLAT_LEVEL, "acceleration=0.1");
    repeat_action(&episode, RIGHT, 2);
    assert_variable(&episode, "x", 820 + 0.1 + 0.185);
    repeat_action(&episode, NOTHING, 10);
    assert_variable(&episode, "vx", 0);
    close_fixture(&episode);
}

TEST(speed_without_momentum_is_four_grounded_and_two_airborne) {
    env_fixture episode = OPEN_PLATFORMER(FLAT_LEVEL, "momentum=false");
    repeat_action(&episode, RIGHT, 3);
    assert_variable(&episode, "x", 832);
    repeat_action(&episode, JUMP, 1);
    assert_variable(&episode, "x", 832);
    repeat_action(&episode, LEFT, 3);
    assert_variable(&episode, "x", 826);
    close_fixture(&episode);
}

TEST(a_jump_starts_at_twelve_and_peaks_at_150) {
    env_fixture episode = OPEN_PLATFORMER(FLAT_LEVEL);
    repeat_action(&episode, JUMP, 1);
    assert_variable(&episode, "y", FLOOR - 12);
    assert_variable(&episode, "vy", -11.5);
    repeat_action(&episode, JUMP, 23); /* JUMP has no effect in the air */
    assert_variable(&episode, "y", FLOOR - 150);
    assert_variable(&episode, "vy", 0);
    assert_int_equal(repeat_until_landed(&episode, JUMP), 25);
    assert_true(get_fixture_variable(&episode, "y") == FLOOR);
    close_fixture(&episode);
}

#define LEDGE_LEVEL \
    "level_text=S\n#\n.\n.\n.\n.\n.\n.\n....................F\n#####################"

TEST(a_jump_falls_at_no_more_than_twelve) {
    env_fixture episode = OPEN_PLATFORMER(LEDGE_LEVEL);
    repeat_action(&episode, JUMP_RIGHT, 49 + 10);
    assert_variable(&episode, "vy", 12);
    assert_variable(&episode, "y", FLOOR - 8 * 40 + 10 * 12);
    close_fixture(&episode);
}

TEST(walking_off_an_edge_falls_at_a_steady_six) {
    env_fixture episode = OPEN_PLATFORMER(LEDGE_LEVEL);
    while (get_fixture_variable(&episode, "x") < 40 + 12) {
        repeat_action(&episode, RIGHT, 1);
    }
    assert_variable(&episode, "y", FLOOR - 8 * 40 + 6);
    repeat_action(&episode, JUMP, 20);
    assert_variable(&episode, "vy", 6);
    assert_variable(&episode, "y", FLOOR - 8 * 40 + 21 * 6);
    repeat_until_landed(&episode, NOTHING);
    assert_true(get_fixture_variable(&episode, "y") == FLOOR); /* 320 is not a multiple of 6 */
    close_fixture(&episode);
}

TEST(a_jump_counts_in_the_tick_that_leaves_an_edge) {
    env_fixture episode = OPEN_PLATFORMER(LEDGE_LEVEL);
    set_fixture_variable(&episode, "x", 51.5);
    repeat_action(&episode, JUMP_RIGHT, 1);
    assert_variable(&episode, "vy", -11.5);
    close_fixture(&episode);
}

TEST(platforms_are_one_way) {
    env_fixture episode = OPEN_PLATFORMER("level_text=-\n-\n-\n-\nS.F\n###");
    repeat_action(&episode, JUMP, 24);
    assert_variable(&episode, "y", FLOOR - 150);
    repeat_until_landed(&episode, NOTHING);
    assert_true(get_fixture_variable(&episode, "y") == FLOOR - 120);
    close_fixture(&episode);
}

TEST(the_dead_zone_lies_under_the_whole_level) {
    for (int x = 100; x < 400; x += 70) {
        env_fixture episode = OPEN_PLATFORMER("level_text=S..........F\n#..........#");
        set_fixture_variable(&episode, "x", x);
        assert_int_equal(repeat_until_done(&episode, NOTHING), (DEAD_ZONE - FLOOR) / 6);
        assert_int_equal(get_fixture_standing(&episode).outcome, EVC_LOST);
        assert_near(episode.reward, -1 - 0.06, 1e-5);
        close_fixture(&episode);
    }
}

TEST(spikes_kill_and_can_be_jumped) {
    env_fixture episode =
        OPEN_PLATFORMER("level_text=S.^....F\n########", "momentum=false", "air_speed=4");
    assert_int_equal(repeat_until_done(&episode, RIGHT), 13); /* 20 + 13 * 4 + 12 is past 80 */
    assert_int_equal(get_fixture_standing(&episode).outcome, EVC_LOST);
    reset_fixture(&episode, 0);
    repeat_action(&episode, JUMP_RIGHT, 1);
    repeat_until_done(&episode, RIGHT);
    assert_true(get_fixture_standing(&episode).success);
    close_fixture(&episode);
}

TEST(coins_count_once_and_the_flag_wins) {
    env_fixture episode =
        OPEN_PLATFORMER("level_text=S.oo.F\n######", "momentum=false", "reward_tick=-0.5");
    repeat_action(&episode, RIGHT, 14);
    assert_variable(&episode, "score", 0);
    assert_near(episode.reward, 0.04 - 0.5, 1e-5);
    repeat_action(&episode, RIGHT, 1); /* 20 + 15 * 4 + 12 is past 90 */
    assert_variable(&episode, "score", 1);
    assert_near(episode.reward, 0.04 - 0.5 + 0.1, 1e-5);
    repeat_action(&episode, LEFT, 10);
    assert_int_equal(repeat_until_done(&episode, RIGHT),
                     25 + 40); /* 40 + 40 * 4 + 12 is past 210 */
    assert_int_equal(get_fixture_standing(&episode).outcome, EVC_WON);
    assert_variable(&episode, "coins", 2);
    assert_variable(&episode, "score", 12);
    assert_near(episode.reward, 0.04 - 0.5 + 10, 1e-5);
    close_fixture(&episode);
}

TEST(the_ends_of_a_level_are_walls) {
    env_fixture episode = OPEN_PLATFORMER("level_text=F\n.\n.\n.S.\n###");
    repeat_action(&episode, LEFT, 40);
    assert_variable(&episode, "x", 12);
    assert_variable(&episode, "vx", 0);
    repeat_action(&episode, RIGHT, 40);
    assert_variable(&episode, "x", 120 - 12);
    close_fixture(&episode);
}

TEST(a_moving_platform_carries_the_hero_there_and_back) {
    env_fixture episode =
        OPEN_PLATFORMER("level_text=...S....F\n...~", "lift_swing=40", "lift_speed=2");
    static const double expected_x[] = {180, 140, 100, 140, 180};
    for (size_t i = 0; i < EVC_COUNT_OF(expected_x); i++) {
        repeat_action(&episode, NOTHING, 20);
        assert_variable(&episode, "x", expected_x[i]);
        assert_near(find_sprite(get_fixture_scene(&episode), "platform").x, expected_x[i], 1e-3);
    }
    close_fixture(&episode);
}

TEST(the_camera_follows_the_hero_who_faces_the_way_it_walks) {
    env_fixture episode = OPEN_PLATFORMER(FLAT_LEVEL);
    for (int32_t action = LEFT; action <= RIGHT; action++) {
        repeat_action(&episode, action, 30);
        repeat_action(&episode, NOTHING, 30);
        assert_near(get_fixture_scene(&episode)->camera_x,
                    get_fixture_variable(&episode, "x") - 400, 1e-3);
        assert_near(find_sprite(get_fixture_scene(&episode), "hero").value, action == LEFT ? -1 : 1,
                    0);
    }
    close_fixture(&episode);
    episode = OPEN_PLATFORMER("level_text=F\n.\n.\n.\n.\nS\n#\n.\n.\n.\n.\n.\n.\n.\n.\n.\n.");
    assert_near(get_fixture_scene(&episode)->camera_y, FLOOR - 400 - 264, 1e-3);
    close_fixture(&episode);
}

TEST(observation_locates_the_next_hazard_and_safe_floor) {
    env_fixture episode =
        OPEN_PLATFORMER("level_text=..o\n.......^.F\nS^...#####\n###", "hero_width=20");
    assert_near(get_observation(&episode, "over_floor"), 1, 0);
    assert_near(get_observation(&episode, "danger_dx"), (40 - 10 - 20) / 80.0, 1e-6);
    assert_near(get_observation(&episode, "safe_dx"), (80 + 10 - 20) / 200.0, 1e-6);
    assert_near(get_observation(&episode, "safe_dy"), 0, 0);
    assert_near(get_observation(&episode, "safe_end_dx"), (120 + 10 - 20) / 400.0, 1e-6);
    assert_near(get_observation(&episode, "prize_dx"), (90 - 10 - 20) / 400.0, 1e-6);
    assert_near(get_observation(&episode, "prize_dy"), -90 / 400.0, 1e-6);
    set_fixture_variable(&episode, "x", 150);
    repeat_action(&episode, NOTHING, 1); /* over the gap, and 6 lower */
    assert_near(get_observation(&episode, "over_floor"), -1, 0);
    assert_near(get_observation(&episode, "floor_dy"), -6 / 150.0, 1e-6);
    assert_near(get_observation(&episode, "danger_dx"), (120 + 10 - 150) / 80.0, 1e-6);
    assert_near(get_observation(&episode, "safe_dx"), (200 - 10 - 150) / 200.0, 1e-6);
    assert_near(get_observation(&episode, "safe_dy"), -46 / 150.0, 1e-6);
    assert_near(get_observation(&episode, "safe_end_dx"), (280 - 10 - 150) / 400.0, 1e-6);
    close_fixture(&episode);
}

TEST(hurt_hero_falls_out_of_the_viewport) {
    static evc_scene scene;
    env_fixture episode = OPEN_PLATFORMER("level_text=S^F\n###");
    evc_show *show;
    assert_ok(evc_show_create(episode.env, 0, &show));
    for (int tick = 0; tick < 100; tick++) {
        if (evc_show_phase(show) == EVC_SHOW_WAITING) {
            assert_ok(evc_show_act(show, &(int){RIGHT}));
        }
        evc_show_tick(show);
    }
    evc_show_scene(show, &scene);
    assert_int_equal(evc_show_phase(show), EVC_SHOW_OVER);
    assert_int_equal(find_sprite(&scene, "hero").pose, 4);
    assert_true(find_sprite(&scene, "hero").y - 18 >= 480);
    evc_show_destroy(show);
    close_fixture(&episode);
}

static evc_status open_repeated_level(const char *prefix, const char *pattern, int repeat_count) {
    static char pair[1 << 16];
    char *end = pair + sprintf(pair, "level_text=%s", prefix);
    while (repeat_count--) {
        end = stpcpy(end, pattern);
    }
    evc_env *env;
    evc_status status = evc_env_open("platformer", EVC_PAIRS(pair), &env);
    evc_env_destroy(env);
    return status;
}

TEST(invalid_grids_are_rejected) {
    assert_fails(open_repeated_level("S.\n##", "", 0), EVC_BAD_DATA, "no flag");
    assert_fails(open_repeated_level("SFF\n###", "", 0), EVC_BAD_DATA, "line 1: a second flag");
    assert_fails(open_repeated_level(".\nSF\n.#", "", 0), EVC_BAD_DATA,
                 "line 2: the start (S) needs a");
    assert_fails(open_repeated_level("SF\n^\n##", "", 0), EVC_BAD_DATA, "free of spikes");
    assert_ok(open_repeated_level("SF\n##\n", "o", 256));
    assert_fails(open_repeated_level("SF\n##\n", "o", 257), EVC_BAD_DATA,
                 "line 3: a level has at most 256");
    assert_fails(open_repeated_level("SF\n##\n", "#-#-#-#-#-#-#-#-#-#-#-#-#-#-#-#-#-#-#-#-\n", 103),
                 EVC_BAD_DATA, "at most 4096 platforms");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hero_starts_standing_on_the_first_platform_below),
        cmocka_unit_test_teardown(velocity_is_damped_accelerated_and_zeroed_below_one,
                                  report_case_label),
        cmocka_unit_test(speed_is_limited_to_fifteen),
        cmocka_unit_test(a_small_acceleration_does_not_freeze_the_hero),
        cmocka_unit_test(speed_without_momentum_is_four_grounded_and_two_airborne),
        cmocka_unit_test(a_jump_starts_at_twelve_and_peaks_at_150),
        cmocka_unit_test(a_jump_falls_at_no_more_than_twelve),
        cmocka_unit_test(walking_off_an_edge_falls_at_a_steady_six),
        cmocka_unit_test(a_jump_counts_in_the_tick_that_leaves_an_edge),
        cmocka_unit_test(platforms_are_one_way),
        cmocka_unit_test(the_dead_zone_lies_under_the_whole_level),
        cmocka_unit_test(spikes_kill_and_can_be_jumped),
        cmocka_unit_test(coins_count_once_and_the_flag_wins),
        cmocka_unit_test(the_ends_of_a_level_are_walls),
        cmocka_unit_test(a_moving_platform_carries_the_hero_there_and_back),
        cmocka_unit_test(the_camera_follows_the_hero_who_faces_the_way_it_walks),
        cmocka_unit_test(observation_locates_the_next_hazard_and_safe_floor),
        cmocka_unit_test(hurt_hero_falls_out_of_the_viewport),
        cmocka_unit_test(invalid_grids_are_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
