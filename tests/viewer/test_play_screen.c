#include "tests/viewer/input_driver.h"
#include "viewer/app/play.h"

#include <evocade/solver.h>

#include <unistd.h>

#define DATABASE BINARY_DIR "/test_play_screen.db"

/* The screen's score recorder points to this. */
static evc_play_request request;

static evc_play_screen *create_screen(const char *game, evc_pairs options) {
    request = (evc_play_request){.options = options, .name = "Ada"};
    evc_play_screen *screen;
    unlink(DATABASE);
    assert_ok(evc_store_open(DATABASE, EVC_STORE_CREATE, &request.store));
    assert_ok(evc_game_find(game, &request.game));
    evc_play_config config = evc_make_play_config(&request);
    assert_ok(evc_play_screen_create(&config, &screen));
    return screen;
}

static void destroy_screen(evc_play_screen *screen) {
    evc_store_close(request.store);
    evc_play_screen_destroy(screen);
    unlink(DATABASE);
}

static double get_variable(evc_play_screen *screen, const char *name) {
    evc_viewport_capture(&screen->base.viewport, &screen->group);
    return evc_scene_variable(&screen->base.viewport.scene, name);
}

/* Runs one tick, and returns the name of its action. */
static const char *tick_and_get_action(evc_play_screen *screen) {
    run_ticks(&screen->base, 1);
    return request.game->actions[screen->group.episodes->action.choice];
}

static void send_pointer(evc_play_screen *screen, evc_input_kind kind, int pointer_id, double x,
                         double y) {
    send_input(&screen->base, (evc_input){.kind = kind, .pointer_id = pointer_id, .x = x, .y = y});
}

TEST(a_held_key_flaps_once_and_a_press_between_ticks_is_buffered) {
    evc_play_screen *screen = create_screen("flappy", nullptr);
    run_ticks(&screen->base, 100);
    assert_near(get_variable(screen, "y"), 200, 0);
    send_key(&screen->base, EVC_KEY_PRESSED, ' ');
    assert_string_equal(tick_and_get_action(screen), "flap");
    assert_string_equal(tick_and_get_action(screen), "nothing");
    send_key(&screen->base, EVC_KEY_RELEASED, ' ');
    tap_key(&screen->base, EVC_KEY_UP);
    assert_string_equal(tick_and_get_action(screen), "flap");
    destroy_screen(screen);
}

TEST(a_hit_flashes_and_a_restart_waits_until_the_bird_has_landed) {
    evc_play_screen *screen = create_screen("flappy", nullptr);
    while (!screen->group.episodes->end_frame) {
        tap_key(&screen->base, ' ');
        run_ticks(&screen->base, 1);
    }
    assert_true(screen->flash_ticks > 0);
    assert_true(screen->base.pending_sounds & EVC_EVENT_HIT);
    while (get_variable(screen, "y") < 370) {
        tap_key(&screen->base, ' ');
        tap_key(&screen->base, 'r');
        assert_title_contains(&screen->base, "Playing");
        run_ticks(&screen->base, 1);
    }
    run_ticks(&screen->base, 60);
    assert_title_contains(&screen->base, "Game over");
    click_button(&screen->base, '\r');
    assert_title_contains(&screen->base, "Ready - best 0");
    assert_int_equal(screen->finished_episode_count, 1);
    destroy_screen(screen);
}

TEST(simultaneous_touches_combine_walking_and_jumping) {
    evc_play_screen *screen = create_screen("platformer", nullptr);
    send_pointer(screen, EVC_POINTER_PRESSED, 1, 700, 400);
    assert_string_equal(tick_and_get_action(screen), "right");
    send_pointer(screen, EVC_POINTER_PRESSED, 2, 400, 400);
    assert_string_equal(tick_and_get_action(screen), "jump_right");
    send_pointer(screen, EVC_POINTER_RELEASED, 2, 400, 400);
    send_pointer(screen, EVC_POINTER_MOVED, 1, 50, 400);
    assert_string_equal(tick_and_get_action(screen), "left");
    send_input(&screen->base, (evc_input){.kind = EVC_FOCUS_LOST});
    assert_title_contains(&screen->base, "Paused");
    tap_key(&screen->base, 'p');
    assert_string_equal(tick_and_get_action(screen), "nothing");
    destroy_screen(screen);
}

TEST(actions_alternate_when_no_binding_matches) {
    evc_play_screen *screen = create_screen("cartpole", nullptr);
    tap_key(&screen->base, '\r');
    for (int i = 0; i < 4; i++) {
        assert_string_equal(tick_and_get_action(screen), i % 2 ? "right" : "left");
    }
    send_key(&screen->base, EVC_KEY_PRESSED, EVC_KEY_RIGHT);
    for (int i = 0; i < 2; i++) {
        assert_string_equal(tick_and_get_action(screen), "right");
    }
    destroy_screen(screen);
}

static void fire_shot(evc_play_screen *screen, double angle, int held_ticks) {
    double x = 60 + 80 * cos(angle);
    double y = 300 + 80 * sin(angle);
    send_pointer(screen, EVC_POINTER_PRESSED, 0, x, y);
    run_ticks(&screen->base, held_ticks);
    send_pointer(screen, EVC_POINTER_RELEASED, 0, x, y);
    run_ticks(&screen->base, 1);
}

static void run_until_shot_lands(evc_play_screen *screen) {
    while (evc_show_phase(screen->group.episodes->show) == EVC_SHOW_STEPPING) {
        run_ticks(&screen->base, 1);
    }
}

TEST(power_oscillates_by_one_per_tick_and_aim_is_fixed_during_a_shot) {
    evc_play_screen *screen = create_screen("cannon", EVC_PAIRS("shots=20", "coins=12"));
    tap_key(&screen->base, 'r');
    const int ticks[] = {1, 40, 100, 101, 199, 200};
    const int expected_powers[] = {1, 40, 100, 99, 1, 2};
    for (size_t i = 0; i < EVC_COUNT_OF(ticks); i++) {
        fire_shot(screen, -1.45, ticks[i]);
        float aim = screen->controls.aim;
        send_pointer(screen, EVC_POINTER_MOVED, 0, 500, 300);
        run_until_shot_lands(screen);
        assert_near(screen->controls.aim, aim, 0);
        assert_near(get_variable(screen, "angle"), -1.45, 1e-5);
        assert_near(get_variable(screen, "power"), expected_powers[i], 1e-4);
    }
    destroy_screen(screen);
}

/* The solver's powers are not integers, so its actions bypass the controls. */
static void win_level(evc_play_screen *screen) {
    evc_verdict verdict;
    void *shots;
    assert_ok(evc_solve(screen->group.env, screen->group.seed, 0, &verdict, &shots));
    for (size_t i = 0; i < verdict.length; i++) {
        evc_action action;
        int32_t events = 0;
        memcpy(&action, (char *)shots + i * verdict.action_size, verdict.action_size);
        assert_ok(evc_playback_tick_manually(screen->group.episodes, &action, &events));
        run_until_shot_lands(screen);
    }
    free(shots);
    run_ticks(&screen->base, 30);
}

TEST(the_campaign_totals_the_coins_of_levels_won_and_ends_in_victory) {
    evc_play_screen *screen = create_screen("cannon", nullptr);
    run_ticks(&screen->base, 30);
    click_button(&screen->base, '\r');
    while (screen->state != EVC_PLAY_OVER) {
        fire_shot(screen, 0.25, 1);
    }
    run_ticks(&screen->base, 30);
    assert_title_contains(&screen->base, "level 1 - Out of shots");
    click_button(&screen->base, '\r');
    int expected_total = 0;
    for (int level = 1; level <= 12; level++) {
        assert_near(get_variable(screen, "level"), level, 0);
        assert_int_equal(screen->campaign_score, expected_total);
        win_level(screen);
        expected_total += (int)get_variable(screen, "coins");
        assert_title_contains(&screen->base, level < 12 ? "Level won" : "Victory");
        click_button(&screen->base, '\r');
    }
    assert_title_contains(&screen->base, "Menu");
    assert_int_equal(screen->finished_episode_count, 13);
    destroy_screen(screen);
}

TEST(entries_recorded_under_random_input_replay_to_their_scores) {
    for (int i = 0; evc_game_at(i); i++) {
        print_message("game: %s\n", evc_game_at(i)->name);
        evc_play_screen *screen = create_screen(
            evc_game_at(i)->name, EVC_PAIRS("max_steps=40", "sticky=0.2", "frame_skip=2"));
        fuzz_input(&screen->base, (uint64_t)i, 1500);
        assert_true(screen->finished_episode_count > 0);
        evc_entry entry;
        evc_env *env;
        assert_ok(evc_leaderboard_open(request.store, 1, nullptr, &entry, &env));
        assert_true(entry.score <= screen->session_best_score);
        free(entry.actions);
        evc_env_destroy(env);
        destroy_screen(screen);
    }
}

static void run_until_result(evc_play_screen *screen) {
    while (screen->state != EVC_PLAY_OVER) {
        run_ticks(&screen->base, 1);
    }
}

TEST(any_key_restarts_after_a_delay) {
    evc_play_screen *screen = create_screen("flappy", nullptr);
    const int keys[] = {'k', 'p', EVC_KEY_LEFT, '\r'};
    for (size_t i = 0; i < EVC_COUNT_OF(keys); i++) {
        print_message("key: %d\n", keys[i]);
        tap_key(&screen->base, ' ');
        run_until_result(screen);
        tap_key(&screen->base, keys[i]);
        assert_title_contains(&screen->base, "Game over");
        run_ticks(&screen->base, 60);
        tap_key(&screen->base, keys[i]);
        assert_title_contains(&screen->base, "Ready");
    }
    destroy_screen(screen);
}

/* Adds energy by pushing in the direction of the variable `velocity`, until the episode ends. */
static void pump_energy(evc_play_screen *screen, const char *velocity) {
    while (screen->state != EVC_PLAY_OVER) {
        tap_key(&screen->base, get_variable(screen, velocity) < 0 ? EVC_KEY_LEFT : EVC_KEY_RIGHT);
        run_ticks(&screen->base, 1);
    }
}

TEST(reaching_the_goal_of_a_score_only_game_is_not_a_loss) {
    const char *const cases[][2] = {
        {"mountain-car", "vx"}, {"mountain-car-continuous", "vx"}, {"acrobot", "spin2"}};
    for (size_t i = 0; i < EVC_COUNT_OF(cases); i++) {
        print_message("game: %s\n", cases[i][0]);
        evc_play_screen *screen = create_screen(cases[i][0], EVC_PAIRS("max_steps=5000"));
        pump_energy(screen, cases[i][1]);
        assert_title_contains(&screen->base, "Goal reached");
        assert_int_equal(screen->flash_ticks, 0);
        assert_true(screen->is_new_best);
        assert_int_equal(evc_group_count_survivors(&screen->group), 1);
        destroy_screen(screen);
    }
}

TEST(the_result_dialog_ranks_negative_scores) {
    evc_play_screen *screen = create_screen("mountain-car", nullptr);
    tap_key(&screen->base, '\r');
    run_until_result(screen);
    assert_title_contains(&screen->base, "Time is up - best -200");
    tap_key(&screen->base, 'r');
    request.name = "Bo";
    pump_energy(screen, "vx");
    assert_true(screen->is_new_best);
    assert_int_equal(screen->leaderboard.count, 2);
    const evc_score_row *rows = screen->leaderboard.rows;
    assert_string_equal(rows[0].player, "Bo");
    assert_true(rows[0].is_user);
    assert_near(rows[0].score, -evc_play_get_standing(screen).steps, 0);
    assert_false(rows[1].is_user);
    assert_near(rows[1].score, -200, 0);
    destroy_screen(screen);
}

TEST(only_score_only_games_show_a_decimal) {
    const struct {
        bool score_only;
        double score;
        const char *expected;
    } cases[] = {
        {.score_only = true, .score = -1336.84, .expected = "-1336.8"},
        {.score_only = true, .score = -200, .expected = "-200"},
        {.score_only = true, .score = -0.01, .expected = "0.0"},
        {.score_only = true, .score = -0.0, .expected = "0"},
        {.score_only = false, .score = 12.9, .expected = "12"},
    };
    for (size_t i = 0; i < EVC_COUNT_OF(cases); i++) {
        char text[EVC_SCORE_TEXT_SIZE];
        const evc_game game = {.score_only = cases[i].score_only};
        assert_string_equal(evc_format_score(&game, cases[i].score, text), cases[i].expected);
    }
}

TEST(the_start_dialog_leaves_the_platformer_level_visible) {
    constexpr int HIGHEST_PLATFORM_TOP = 200;
    constexpr int HERO_CLEARANCE = 50;
    evc_play_screen *screen = create_screen("platformer", nullptr);
    const evc_viewport *viewport = &screen->base.viewport;
    run_ticks(&screen->base, 60);
    assert_ok(evc_screen_draw(&screen->base, 0.25));
    evc_image expected;
    assert_ok(evc_image_create(200, 120, &expected));
    assert_ok(evc_render(viewport->renderer, &viewport->scene, nullptr, expected));
    for (int y = (HIGHEST_PLATFORM_TOP - HERO_CLEARANCE) / 4; y < expected.height; y++) {
        assert_memory_equal(evc_image_part(viewport->image, 0, y, 1, 1).pixels,
                            evc_image_part(expected, 0, y, 1, 1).pixels, 200 * sizeof(uint32_t));
    }
    evc_image_destroy(&expected);
    destroy_screen(screen);
}

TEST(buttons_are_large_enough_on_a_phone_in_every_game) {
    for (int i = 0; evc_game_at(i); i++) {
        print_message("game: %s\n", evc_game_at(i)->name);
        evc_play_screen *screen = create_screen(evc_game_at(i)->name, nullptr);
        run_ticks(&screen->base, 60);
        assert_buttons_fit_display(&screen->base, 390, 750, 30);
        destroy_screen(screen);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_key_restarts_after_a_delay),
        cmocka_unit_test(reaching_the_goal_of_a_score_only_game_is_not_a_loss),
        cmocka_unit_test(the_result_dialog_ranks_negative_scores),
        cmocka_unit_test(only_score_only_games_show_a_decimal),
        cmocka_unit_test(the_start_dialog_leaves_the_platformer_level_visible),
        cmocka_unit_test(buttons_are_large_enough_on_a_phone_in_every_game),
        cmocka_unit_test(a_held_key_flaps_once_and_a_press_between_ticks_is_buffered),
        cmocka_unit_test(a_hit_flashes_and_a_restart_waits_until_the_bird_has_landed),
        cmocka_unit_test(simultaneous_touches_combine_walking_and_jumping),
        cmocka_unit_test(actions_alternate_when_no_binding_matches),
        cmocka_unit_test(power_oscillates_by_one_per_tick_and_aim_is_fixed_during_a_shot),
        cmocka_unit_test(the_campaign_totals_the_coins_of_levels_won_and_ends_in_victory),
        cmocka_unit_test(entries_recorded_under_random_input_replay_to_their_scores),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
