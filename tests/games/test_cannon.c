/* Cannon's rules, against values derived from the specification. The centre of the cell in column c
 * and row r is (191 + 18c, 99 + 18r). */
#include "tests/games/case_label.h"
#include "tests/support/env_fixture.h"

#include <evocade/show.h>

#include <stdio.h>

/* Each of these option sets determines the shot when both controls are 0.
 *
 * A flat shot leaves (90, 300) at 50 pixels a tick, and drops 2, 3, 5, 6, 8, 9, 11, 12, 14, 15.
 * In its sixth tick it runs along y = 333 from x = 349 to 390. */
#define FLAT "angle_min=0\nangle_max=0\npower_min=100\n"
/* At 30 degrees, from (85.98, 285), with vx = 44.17 and vy = -25.5. */
#define RISING "angle_min=-0.5235988\nangle_max=-0.5235988\npower_min=51\npower_max=51\n"

static const float zero_controls[2] = {0, 0};

typedef struct cell {
    int column, row;
    char tile;
} cell;

/* Opens a level with the given cells, plus a coin in the top left corner that no test shot touches.
 */
#define OPEN_LEVEL(settings, ...) open_level(settings, (const cell[]){__VA_ARGS__, {}})

static env_fixture open_level(const char *settings, const cell *cells) {
    char text[1024];
    char *grid = text + sprintf(text, "level_text=%s", settings);
    for (int row = 0; row < 16; row++) {
        sprintf(grid + 21 * row, "....................\n");
    }
    grid[0] = 'o';
    for (; cells->tile; cells++) {
        grid[21 * cells->row + cells->column] = cells->tile;
    }
    return open_fixture("cannon", EVC_PAIRS(text), 0);
}

static void assert_shot_ends_at(env_fixture *episode, double x, double y) {
    step_with_action(episode, zero_controls);
    assert_near(get_fixture_variable(episode, "ball_x"), x, 1e-3);
    assert_near(get_fixture_variable(episode, "ball_y"), y, 1e-3);
}

/* The scene `ticks` ticks into the first shot. */
static const evc_scene *get_scene_after(const env_fixture *episode, int ticks) {
    static evc_scene scene;
    evc_show *show;
    assert_ok(evc_show_create(episode->env, 0, &show));
    assert_ok(evc_show_act(show, zero_controls));
    while (ticks--) {
        evc_show_tick(show);
    }
    evc_show_scene(show, &scene);
    evc_show_destroy(show);
    return &scene;
}

static void assert_ball_after(const env_fixture *episode, int ticks, double x, double y) {
    assert_near(evc_scene_variable(get_scene_after(episode, ticks), "ball_x"), x, 1e-3);
    assert_near(evc_scene_variable(get_scene_after(episode, ticks), "ball_y"), y, 1e-3);
}

TEST(controls_map_linearly_to_angle_and_power) {
    static const struct {
        float controls[2], angle, power;
    } cases[] = {{{-1, -1}, -1.5f, 1},
                 {{1, 1}, 0.25f, 100},
                 {{0, 0}, -0.625f, 50.5f},
                 {{0.5f, -0.5f}, -0.1875f, 25.75f},
                 {{7, -7}, 0.25f, 1}};
    env_fixture episode = open_fixture("cannon", nullptr, 0);
    assert_true(episode.info->game->width == 550);
    assert_true(episode.info->game->height == 400);
    for (size_t i = 0; i < EVC_COUNT_OF(cases); i++) {
        label_case("case %zu", i);
        step_with_action(&episode, cases[i].controls);
        assert_near(get_fixture_variable(&episode, "angle"), cases[i].angle, 0);
        assert_near(get_fixture_variable(&episode, "power"), cases[i].power, 0);
        assert_near(get_fixture_variable(&episode, "muzzle_x"),
                    60 + 30 * cos((double)cases[i].angle), 1e-4);
        assert_near(get_fixture_variable(&episode, "muzzle_y"),
                    300 + 30 * sin((double)cases[i].angle), 1e-4);
    }
    clear_case_label();
    close_fixture(&episode);
}

TEST(tick_applies_gravity_and_moves_half_the_velocity_rounded_up) {
    static const double heights[] = {273, 263, 254, 247, 241, 237, 234, 233, 234, 237, 241};
    env_fixture episode = OPEN_LEVEL(RISING, {});
    for (int tick = 1; tick <= (int)EVC_COUNT_OF(heights); tick++) {
        assert_ball_after(&episode, tick, 85.9808 + 23 * tick, heights[tick - 1]);
    }
    close_fixture(&episode);
}

/* After nine ticks the ball is at (540, 370), and its next 11 moves are diagonal. */
TEST(a_shot_ends_on_the_first_move_past_the_right_edge) {
    env_fixture episode = OPEN_LEVEL(FLAT, {});
    assert_shot_ends_at(&episode, 551, 381);
    close_fixture(&episode);
}

/* After ten ticks of 11 it is at (200, 385). Then 11 moves are diagonal, and 5 go straight down. */
TEST(a_shot_ends_on_the_first_move_past_the_bottom) {
    env_fixture episode = OPEN_LEVEL("angle_min=0\nangle_max=0\npower_min=21\npower_max=21\n", {});
    assert_shot_ends_at(&episode, 211, 401);
    close_fixture(&episode);
}

/* vy = -99.75, so 20 ticks rise 49 + 47 + 46 + 44 + ... + 22 + 20 = 690 pixels. */
TEST(there_is_no_top_edge) {
    env_fixture episode = OPEN_LEVEL("angle_max=-1.5\npower_min=100\n", {});
    assert_ball_after(&episode, 20, 62.1221 + 20 * 4, 270.0752 - 690);
    step_with_action(&episode, zero_controls);
    assert_near(get_fixture_variable(&episode, "ball_y"), 400.0752, 1e-3);
    close_fixture(&episode);
}

TEST(circles_touch_at_18_and_no_further) {
    env_fixture episode = OPEN_LEVEL(FLAT, {10, 14, 'o'});
    env_fixture higher = OPEN_LEVEL(FLAT "pivot_y=299.99\n", {10, 14, 'o'});
    step_with_action(&episode, zero_controls);
    step_with_action(&higher, zero_controls);
    assert_int_equal(get_fixture_variable(&episode, "coins"), 1);
    assert_int_equal(get_fixture_variable(&higher, "coins"), 0);
    const evc_shape *corner = &get_fixture_scene(&episode)->shapes[1];
    assert_true(corner->left == 182);
    assert_true(corner->top == 90);
    assert_true(corner->right == 200);
    close_fixture(&episode);
    close_fixture(&higher);
}

TEST(coin_is_collected_once_without_deflecting_the_ball) {
    env_fixture episode = OPEN_LEVEL(FLAT, {10, 13, 'o'}, {11, 13, 'o'});
    for (int shot = 0; shot < 2; shot++) {
        assert_shot_ends_at(&episode, 551, 381);
        assert_int_equal(get_fixture_variable(&episode, "coins"), 2);
        assert_int_equal(get_fixture_variable(&episode, "score"), 2);
    }
    close_fixture(&episode);
}

/* The 16th tick starts at (430.98, 273) with vy = 22.5, and its 14th move is the first within 18 of
 * (461, 279). Then vy = -11.25, which grows to -8.25, -5.25, -2.25 and 0.75. */
TEST(blocker_zeroes_vx_scales_vy_and_ends_the_tick) {
    static const double heights[] = {285, 280, 277, 275, 276};
    env_fixture episode = OPEN_LEVEL(RISING, {15, 10, '#'});
    for (int i = 0; i < (int)EVC_COUNT_OF(heights); i++) {
        assert_ball_after(&episode, 16 + i, 444.9808, heights[i]);
    }
    close_fixture(&episode);
}

TEST(blocker_collides_once_per_shot) {
    env_fixture episode = OPEN_LEVEL(FLAT, {10, 14, '#'});
    for (int shot = 0; shot < 2; shot++) {
        assert_shot_ends_at(&episode, 371, 401);
        assert_int_equal(get_fixture_variable(&episode, "blocked"), 1);
    }
    close_fixture(&episode);
}

/* The move to (371, 333) touches both cells of column 10, and column 11 would come 18 moves later.
 */
TEST(coins_resolve_before_blockers_in_one_move) {
    env_fixture episode = OPEN_LEVEL(FLAT, {10, 12, 'o'}, {10, 14, '#'}, {11, 12, 'o'});
    assert_shot_ends_at(&episode, 371, 401);
    assert_int_equal(get_fixture_variable(&episode, "coins"), 1);
    close_fixture(&episode);
}

/* If the lower blocker were hit first, the ball would never touch the upper one. */
TEST(blockers_resolve_in_row_major_order) {
    env_fixture episode = OPEN_LEVEL(FLAT, {10, 12, '#'}, {10, 14, '#'});
    assert_ball_after(&episode, 6, 371, 333);
    assert_ball_after(&episode, 7, 371, 334);
    assert_shot_ends_at(&episode, 371, 401);
    assert_int_equal(get_fixture_variable(&episode, "blocked"), 2);
    close_fixture(&episode);
}

TEST(a_level_is_won_when_a_shot_ends_with_the_target_reached) {
    env_fixture episode =
        OPEN_LEVEL(FLAT "target=1\nshots=3\nreward_coin=2\nreward_win=10\nreward_spare=0.5\n",
                   {10, 13, 'o'}, {17, 15, 'o'});
    assert_int_equal(get_fixture_variable(&episode, "coins_to_win"), 1);
    assert_shot_ends_at(&episode, 551, 381);
    assert_true(episode.terminated);
    assert_true(get_fixture_standing(&episode).success);
    assert_near(get_fixture_standing(&episode).score, 2, 0);
    assert_near(episode.reward, 2 * 2 + 10 + 2 * 0.5, 0);
    close_fixture(&episode);
}

TEST(last_shot_terminates_the_episode) {
    env_fixture won = OPEN_LEVEL(FLAT "target=1\nshots=1\n", {10, 13, 'o'});
    env_fixture lost = OPEN_LEVEL(FLAT "shots=2\nreward_miss=-3\nreward_wide=0\n", {10, 13, 'o'});
    step_with_action(&won, zero_controls);
    assert_true(won.terminated);
    assert_true(get_fixture_standing(&won).success);
    assert_true(step_with_action(&lost, zero_controls));
    assert_int_equal(get_fixture_variable(&lost, "shots"), 1);
    assert_false(step_with_action(&lost, zero_controls));
    assert_true(lost.terminated);
    assert_true(!get_fixture_standing(&lost).success);
    assert_near(lost.reward, -3, 0);
    close_fixture(&won);
    close_fixture(&lost);
}

static double get_observation(const env_fixture *episode, const char *name) {
    for (int i = 0; i < episode->info->observation_size; i++) {
        if (strcmp(episode->info->senses[i].name, name) == 0) {
            return episode->observation[i];
        }
    }
    fail_test("no observation is named %s", name);
    return 0;
}

/* Without rounding, the flat shot reaches x = 191 after 2.02 ticks and has fallen 4.58, so it
 * is 64.42 above (191, 369). Its slope there is 3.03 / 50. */
TEST(miss_penalty_is_proportional_to_miss_distance) {
    env_fixture near = open_fixture("cannon",
                                    EVC_PAIRS("level_text=" FLAT ".\n.\n.\n.\n.\n.\n.\n.\n"
                                              ".\n.\n.\n.\n.\n.\n.\no"),
                                    0);
    env_fixture episodes[] = {near, OPEN_LEVEL(FLAT, {}), OPEN_LEVEL(FLAT, {10, 13, 'o'})};
    const double rewards[] = {-0.6442 * 50 / hypot(50, 3.03), -1, 1};
    for (size_t i = 0; i < EVC_COUNT_OF(episodes); i++) {
        label_case("case %zu", i);
        step_with_action(&episodes[i], zero_controls);
        assert_near(episodes[i].reward, rewards[i], 1e-3);
        close_fixture(&episodes[i]);
    }
    clear_case_label();
}

/* From the pivot, the grid's top left cell is at (131, -201) and its bottom left at (131, 69). The
 * nearest is at (131, -3) and the farthest at (473, -201). The blocker is at (131, -183). */
TEST(observation_encodes_coins_and_blockers) {
    const double distance = hypot(131, 201), range = hypot(473, 201) - hypot(131, 3);
    env_fixture episode = OPEN_LEVEL("", {0, 15, 'o'}, {0, 1, '#'}, {1, 0, '#'});
    assert_near(get_observation(&episode, "bearing"), -1, 1e-5);
    assert_near(get_observation(&episode, "distance"), 2 * (distance - hypot(131, 3)) / range - 1,
                1e-5);
    assert_near(get_observation(&episode, "coin2_bearing"), 1, 1e-5);
    assert_near(get_observation(&episode, "coin2_distance"), (hypot(131, 69) - distance) / range,
                1e-5);
    assert_near(get_observation(&episode, "coin3_bearing"), 0, 0);
    assert_near(get_observation(&episode, "blocker1_cover"), 1 - 18 * 131 / distance / 40, 1e-5);
    assert_near(get_observation(&episode, "blocker1_side"),
                get_observation(&episode, "blocker1_cover"), 0);
    assert_near(get_observation(&episode, "blocker2_cover"), 0, 0); /* it is beyond the coin */
    close_fixture(&episode);
}

/* The flat shot passes between these two cells. */
TEST(observation_accumulates_misses_and_glances) {
    for (int row_offset = -1; row_offset <= 1; row_offset += 2) {
        env_fixture episode = OPEN_LEVEL(FLAT, {10, 13 + row_offset, '#'});
        for (int shot = 1; shot <= 3; shot++) {
            step_with_action(&episode, zero_controls);
            assert_near(get_observation(&episode, "shots"), 1 - shot / 7.0, 1e-6);
            assert_near(get_observation(&episode, "missed"), fmin(shot / 2.0, 1), 0);
            assert_near(get_observation(&episode, "blocked"), 1, 0);
            assert_near(get_observation(&episode, "glances"), row_offset * fmin(shot / 2.0, 1), 0);
        }
        close_fixture(&episode);
    }
}

/* A single coin in any cell is hit by one of the default rays. */
TEST(default_rays_cover_every_cell) {
    for (int cell_index = 0; cell_index < 20 * 16; cell_index++) {
        char text[512] = "level_text=", *grid = text + strlen(text);
        for (int row = 0; row < 16; row++) {
            sprintf(grid + 21 * row, "....................\n");
        }
        grid[cell_index / 20 * 21 + cell_index % 20] = 'o';
        env_fixture episode = open_fixture("cannon", EVC_PAIRS(text, "observation=rays"), 0);
        const evc_scene *scene = get_fixture_scene(&episode);
        int hits = 0;
        for (int i = 0; i < scene->ray_count; i++) {
            hits += scene->rays[i].hit;
        }
        if (hits == 0) {
            fail_test("no ray hits column %d, row %d", cell_index % 20, cell_index / 20);
        }
        close_fixture(&episode);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(controls_map_linearly_to_angle_and_power, report_case_label),
        cmocka_unit_test(tick_applies_gravity_and_moves_half_the_velocity_rounded_up),
        cmocka_unit_test(a_shot_ends_on_the_first_move_past_the_right_edge),
        cmocka_unit_test(a_shot_ends_on_the_first_move_past_the_bottom),
        cmocka_unit_test(there_is_no_top_edge),
        cmocka_unit_test(circles_touch_at_18_and_no_further),
        cmocka_unit_test(coin_is_collected_once_without_deflecting_the_ball),
        cmocka_unit_test(blocker_zeroes_vx_scales_vy_and_ends_the_tick),
        cmocka_unit_test(blocker_collides_once_per_shot),
        cmocka_unit_test(coins_resolve_before_blockers_in_one_move),
        cmocka_unit_test(blockers_resolve_in_row_major_order),
        cmocka_unit_test(a_level_is_won_when_a_shot_ends_with_the_target_reached),
        cmocka_unit_test(last_shot_terminates_the_episode),
        cmocka_unit_test_teardown(miss_penalty_is_proportional_to_miss_distance, report_case_label),
        cmocka_unit_test(observation_encodes_coins_and_blockers),
        cmocka_unit_test(observation_accumulates_misses_and_glances),
        cmocka_unit_test(default_rays_cover_every_cell),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
