#include "tests/viewer/input_driver.h"
#include "viewer/app/replay_session.h"
#include "viewer/screens/replay/curve.h"

#include <unistd.h>

#define DATABASE BINARY_DIR "/test_replay_screen.db"

static evc_replay_session session;

/* Trains for three generations, and opens a replay screen on the last. */
static evc_replay_screen *create_screen(const char *game, evc_flock flock, evc_pairs options) {
    evc_request training = {.options = options,
                            .settings = EVC_PAIRS("algo=ga", "seed=1", "population=24", "hidden=4",
                                                  "recurrent=true", "generations=3")};
    evc_store *store;
    evc_summary summary;
    unlink(DATABASE);
    assert_ok(evc_game_find(game, &training.game));
    assert_ok(evc_store_open(DATABASE, EVC_STORE_CREATE, &store));
    assert_ok(evc_train(store, &training, nullptr, &summary));
    evc_store_close(store);
    evc_replay *replay;
    evc_replay_request request = {.source = {.db = DATABASE, .generation = 3}, .flock = flock};
    assert_ok(evc_replay_open(&request, &replay));
    evc_replay_config config = {.layers = EVC_LAYER_SCORE, .show_network = true};
    assert_ok(evc_replay_session_init(&session, replay, config));
    return session.screen;
}

static void close_session(void) {
    evc_replay *replay = session.replay;
    evc_replay_session_free(&session);
    evc_replay_close(replay);
    unlink(DATABASE);
}

constexpr int MAX_PIXEL_COUNT = 400 * 200;

static void capture_pixels(evc_replay_screen *screen, uint32_t pixels[MAX_PIXEL_COUNT]) {
    assert_ok(evc_screen_draw(&screen->base, 0.25));
    evc_image image = screen->base.viewport.image;
    assert_true(image.width * image.height <= MAX_PIXEL_COUNT);
    for (int i = 0; i < image.width * image.height; i++) {
        pixels[i] = image.pixels[i] & 0xFFFFFF;
    }
}

TEST(seeking_and_playing_to_a_frame_give_the_same_pixels) {
    static uint32_t played_pixels[MAX_PIXEL_COUNT], seeked_pixels[MAX_PIXEL_COUNT];
    for (int i = 0; evc_game_at(i); i++) {
        print_message("game: %s\n", evc_game_at(i)->name);
        evc_replay_screen *screen =
            create_screen(evc_game_at(i)->name, EVC_FLOCK_POPULATION, EVC_PAIRS("max_steps=150"));
        int frame = screen->model->group.frame_count * 2 / 3;
        assert_int_equal(screen->model->group.count, 24);
        run_ticks(&screen->base, frame);
        tap_key(&screen->base, 'p');
        capture_pixels(screen, played_pixels);
        tap_key(&screen->base, 't');
        tap_key(&screen->base, ' ');
        run_ticks(&screen->base, 5);
        tap_key(&screen->base, EVC_KEY_END);
        while (evc_group_get_frame(&screen->model->group) > frame) {
            tap_key(&screen->base, ',');
        }
        run_ticks(&screen->base, 100);
        capture_pixels(screen, seeked_pixels);
        assert_memory_equal(played_pixels, seeked_pixels, sizeof played_pixels);
        close_session();
    }
}

TEST(survivor_count_decreases_and_no_ghost_outlasts_the_leader) {
    evc_replay_screen *screen = create_screen("flappy", EVC_FLOCK_POPULATION, nullptr);
    evc_playback_group *group = &screen->model->group;
    for (int previous_count = 24; !group->episodes->end_frame; run_ticks(&screen->base, 1)) {
        assert_in_range(evc_group_count_survivors(group), 1, previous_count);
        previous_count = evc_group_count_survivors(group);
    }
    assert_int_equal(evc_group_count_survivors(group), group->final_standing.success ? 1 : 0);
    close_session();
}

static void wait_for_load(evc_replay_screen *screen) {
    for (; screen->pending_generation; usleep(1000)) {
        run_ticks(&screen->base, 1);
    }
}

TEST(the_curve_selects_a_generation_and_the_latest_request_applies) {
    evc_replay_screen *screen = create_screen("flappy", EVC_FLOCK_NONE, nullptr);
    evc_area curve = evc_curve_get_plot_area(&screen->base.viewport);
    send_input(&screen->base,
               (evc_input){.kind = EVC_POINTER_PRESSED, .x = curve.left, .y = curve.top});
    tap_key(&screen->base, ']');
    const int expected_counts[] = {24, 2, 1};
    for (size_t i = 0; i < EVC_COUNT_OF(expected_counts); i++) {
        click_button(&screen->base, 'g');
        wait_for_load(screen);
        assert_title_contains(&screen->base, "generation 2 of 3");
        assert_int_equal(screen->model->group.count, expected_counts[i]);
    }
    tap_key(&screen->base, 'g');
    close_session();
}

TEST(generation_keys_keep_the_level_and_stay_in_range) {
    evc_replay_screen *screen = create_screen("flutter", EVC_FLOCK_BESTS, nullptr);
    uint64_t seed = screen->model->group.seed;
    const int keys[] = {']', '[', '[', '[', '9'};
    const int expected_generations[] = {3, 2, 1, 1, 3};
    for (size_t i = 0; i < EVC_COUNT_OF(keys); i++) {
        tap_key(&screen->base, keys[i]);
        wait_for_load(screen);
        assert_int_equal(screen->model->generation, expected_generations[i]);
        assert_int_equal(screen->model->group.count, expected_generations[i]);
        assert_int_equal(screen->model->group.seed, seed);
    }
    close_session();
}

TEST(the_agent_resumes_after_a_manual_shot) {
    evc_replay_screen *screen = create_screen("cannon", EVC_FLOCK_NONE, nullptr);
    const evc_episode_playback *leader = screen->model->group.episodes;
    tap_key(&screen->base, 't');
    send_input(&screen->base, (evc_input){.kind = EVC_POINTER_PRESSED, .x = 300, .y = 300});
    run_ticks(&screen->base, 60);
    assert_true(screen->controls.charging);
    assert_int_equal(leader->action_count, 0);
    send_input(&screen->base, (evc_input){.kind = EVC_POINTER_RELEASED, .x = 300, .y = 300});
    run_ticks(&screen->base, 200);
    assert_int_equal(leader->action_count, 1);
    tap_key(&screen->base, 't');
    run_ticks(&screen->base, 10000);
    assert_true(evc_show_standing(leader->show).outcome != EVC_PLAYING);
    close_session();
}

TEST(auto_advance_plays_each_generation_and_stops_at_the_last) {
    evc_replay_screen *screen = create_screen("cartpole", EVC_FLOCK_POPULATION, nullptr);
    click_button(&screen->base, 'e');
    for (int generation = 1; generation <= 3; generation++) {
        wait_for_load(screen);
        assert_int_equal(screen->model->generation, generation);
        for (int tick = 0; tick < 10 * 50 && !screen->pending_generation; tick++) {
            run_ticks(&screen->base, 1);
        }
        assert_true(evc_group_get_frame(&screen->model->group) > 0);
        assert_int_equal(screen->pending_generation, (generation + 1) % 4);
    }
    assert_false(screen->auto_advance);
    close_session();
}

TEST(speeds_double_and_halve_the_tick_rate) {
    evc_replay_screen *screen = create_screen("runner", EVC_FLOCK_NONE, EVC_PAIRS("max_steps=150"));
    assert_near(screen->base.vtable->get_tick_rate(&screen->base), 40, 0);
    click_button(&screen->base, 'x');
    assert_near(screen->base.vtable->get_tick_rate(&screen->base), 80, 0);
    for (int i = 0; i < 9; i++) {
        tap_key(&screen->base, EVC_KEY_DOWN);
    }
    assert_near(screen->base.vtable->get_tick_rate(&screen->base), 5, 0);
    click_button(&screen->base, '.');
    assert_title_contains(&screen->base, "paused at tick 1");
    assert_near(screen->base.vtable->get_tick_rate(&screen->base), 0, 0);
    close_session();
}

TEST(seeking_after_random_input_restores_the_logged_episode) {
    for (int i = 0; evc_game_at(i); i++) {
        print_message("game: %s\n", evc_game_at(i)->name);
        evc_replay_screen *screen =
            create_screen(evc_game_at(i)->name, EVC_FLOCK_NONE,
                          EVC_PAIRS("max_steps=150", "sticky=0.2", "frame_skip=2"));
        fuzz_input(&screen->base, (uint64_t)i, 600);
        screen->base.help_visible = false;
        wait_for_load(screen);
        tap_key(&screen->base, EVC_KEY_END);
        evc_standing standing = evc_show_standing(screen->model->group.episodes->show);
        assert_near(standing.score, screen->model->group.final_standing.score, 0);
        assert_int_equal(standing.steps, screen->model->group.final_standing.steps);
        close_session();
    }
}

TEST(every_button_is_present_in_every_layout) {
    const char *const games[] = {"flappy", "runner", "cannon", "pendulum"};
    for (size_t i = 0; i < EVC_COUNT_OF(games); i++) {
        evc_replay_screen *screen =
            create_screen(games[i], EVC_FLOCK_NONE, EVC_PAIRS("max_steps=20"));
        for (int layout = 0; layout < 4; layout++) {
            print_message("game: %s, layout: %d\n", games[i], layout);
            assert_buttons_fit_display(&screen->base, layout < 2 ? 390 : 1280, 750, 26);
            assert_int_equal(screen->base.button_count, strlen("p.x[]jegnbtmh"));
            click_button(&screen->base, 'n');
        }
        close_session();
    }
}

TEST(pointing_at_an_input_or_pressing_i_describes_it) {
    evc_replay_screen *screen = create_screen("flappy", EVC_FLOCK_NONE, nullptr);
    const int input_count = evc_env_describe(screen->model->env)->observation_size;
    assert_ok(evc_screen_draw(&screen->base, 0.25));
    const evc_area area = evc_viewport_get_network_area(&screen->base.viewport);
    int row = 0;
    for (int y = 0; y < area.height; y++) {
        send_input(&screen->base,
                   (evc_input){.kind = EVC_POINTER_MOVED, .x = area.left + 40, .y = y});
        if (screen->described_input) {
            assert_in_range(screen->described_input, row, row + 1);
            row = screen->described_input;
        }
    }
    assert_int_equal(row, input_count);
    for (int i = 1; i <= input_count + 1; i++) {
        tap_key(&screen->base, 'i');
        assert_int_equal(screen->described_input, i <= input_count ? i : 0);
        assert_ok(evc_screen_draw(&screen->base, 0.25));
    }
    close_session();
}

/* An update can return with ticks still due, if the process was descheduled. */
static void update_until(evc_screen *screen, double now) {
    do {
        assert_ok(evc_screen_update(screen, now));
    } while (screen->ticking && screen->next_tick_time <= now);
}

TEST(updates_follow_the_clock_and_drop_ticks_after_a_stall) {
    evc_replay_screen *screen = create_screen("runner", EVC_FLOCK_NONE, EVC_PAIRS("max_steps=150"));
    const evc_playback_group *group = &screen->model->group;
    /* At 40 Hz, ticks are due at 0, 25 and 50 ms. */
    update_until(&screen->base, 100);
    update_until(&screen->base, 100.06);
    assert_int_equal(evc_group_get_frame(group), 3);
    /* Only the last 100 ms of a stall are simulated. */
    update_until(&screen->base, 200);
    assert_in_range(evc_group_get_frame(group), 3 + 4, 3 + 5);
    int paused_frame = evc_group_get_frame(group);
    tap_key(&screen->base, 'p');
    update_until(&screen->base, 300);
    assert_int_equal(evc_group_get_frame(group), paused_frame);
    tap_key(&screen->base, 'p');
    update_until(&screen->base, 400);
    assert_int_equal(evc_group_get_frame(group), paused_frame + 1);
    close_session();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_button_is_present_in_every_layout),
        cmocka_unit_test(pointing_at_an_input_or_pressing_i_describes_it),
        cmocka_unit_test(updates_follow_the_clock_and_drop_ticks_after_a_stall),
        cmocka_unit_test(seeking_and_playing_to_a_frame_give_the_same_pixels),
        cmocka_unit_test(survivor_count_decreases_and_no_ghost_outlasts_the_leader),
        cmocka_unit_test(the_curve_selects_a_generation_and_the_latest_request_applies),
        cmocka_unit_test(generation_keys_keep_the_level_and_stay_in_range),
        cmocka_unit_test(the_agent_resumes_after_a_manual_shot),
        cmocka_unit_test(auto_advance_plays_each_generation_and_stops_at_the_last),
        cmocka_unit_test(speeds_double_and_halve_the_tick_rate),
        cmocka_unit_test(seeking_after_random_input_restores_the_logged_episode),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
