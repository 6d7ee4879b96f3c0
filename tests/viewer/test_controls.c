/* Plays copies of built-in games whose bindings are replaced, on a screen with no store. */
#include "tests/viewer/input_driver.h"
#include "viewer/screens/play/screen.h"

static evc_status get_no_best_score(void *, const evc_env *, double *score) {
    *score = NAN;
    return EVC_OK;
}

static evc_status read_score(void *, const evc_episode_playback *playback, double *score) {
    *score = evc_show_standing(playback->show).score;
    return EVC_OK;
}

static evc_play_screen *create_screen(const char *game_name, const evc_binding *bindings) {
    static evc_game game;
    const evc_game *original;
    assert_ok(evc_game_find(game_name, &original));
    game = *original;
    game.bindings = bindings;
    evc_play_config config = {
        .game = &game,
        .recorder = {.get_best_score = get_no_best_score, .record_episode = read_score},
    };
    evc_play_screen *screen;
    assert_ok(evc_play_screen_create(&config, &screen));
    assert_ok(evc_screen_draw(&screen->base, 0.25));
    tap_key(&screen->base, '\r');
    return screen;
}

static evc_action tick_with_key(evc_play_screen *screen, int key) {
    tap_key(&screen->base, key);
    run_ticks(&screen->base, 1);
    return evc_group_get_leader(&screen->group)->action;
}

TEST(generic_keys_select_actions_by_index) {
    evc_play_screen *screen = create_screen("platformer", nullptr);
    assert_int_equal(tick_with_key(screen, '\r').choice, 0);
    assert_int_equal(tick_with_key(screen, EVC_KEY_RIGHT).choice, 5);
    assert_int_equal(tick_with_key(screen, EVC_KEY_LEFT).choice, 0);
    assert_int_equal(tick_with_key(screen, ' ').choice, 1);
    assert_int_equal(tick_with_key(screen, '4').choice, 3);
    evc_play_screen_destroy(screen);
}

TEST(generic_keys_set_the_first_two_controls) {
    evc_play_screen *screen = create_screen("cannon", nullptr);
    tap_key(&screen->base, EVC_KEY_LEFT);
    evc_action action = tick_with_key(screen, EVC_KEY_DOWN);
    assert_near(action.controls[0], -1, 0);
    assert_near(action.controls[1], 1, 0);
    evc_play_screen_destroy(screen);
}

static const evc_binding remapped_bindings[] = {
    {.name = "jump"},
    {.name = "left", .buttons = EVC_BUTTON_UP, .label = "move"},
    {.name = "right", .buttons = EVC_BUTTON_DOWN, .label = "move"},
    {.name = "nothing", .buttons = EVC_BUTTON_SECONDARY, .label = "wait"},
    {},
};

TEST(bindings_select_actions_regardless_of_their_names) {
    evc_play_screen *screen = create_screen("platformer", remapped_bindings);
    const char *const *names = screen->config.game->actions;
    assert_string_equal(names[tick_with_key(screen, EVC_KEY_LEFT).choice], "jump");
    assert_string_equal(names[tick_with_key(screen, EVC_KEY_UP).choice], "left");
    assert_string_equal(names[tick_with_key(screen, 'z').choice], "nothing");
    tap_key(&screen->base, EVC_KEY_UP);
    assert_string_equal(names[tick_with_key(screen, EVC_KEY_DOWN).choice], "jump");
    evc_play_screen_destroy(screen);
}

TEST(an_axis_binding_sets_the_control_that_it_names) {
    static const evc_binding bindings[] = {
        {.name = "power",
         .mode = EVC_BIND_AXIS,
         .buttons = EVC_BUTTON_LEFT,
         .negative_buttons = EVC_BUTTON_RIGHT},
        {},
    };
    evc_play_screen *screen = create_screen("cannon", bindings);
    evc_action action = tick_with_key(screen, EVC_KEY_RIGHT);
    assert_near(action.controls[0], 0, 0);
    assert_near(action.controls[1], -1, 0);
    evc_play_screen_destroy(screen);
}

TEST(the_pointer_is_a_direction_pad_in_a_game_that_binds_down) {
    static const struct {
        const char *game;
        double x_fraction, y_fraction;
        const char *action;
    } cases[] = {
        {.game = "minatar-seaquest", .x_fraction = 0.5, .y_fraction = 0.5, .action = "fire"},
        {.game = "minatar-seaquest", .x_fraction = 0.4, .y_fraction = 0.8, .action = "down"},
        {.game = "minatar-seaquest", .x_fraction = 0.1, .y_fraction = 0.3, .action = "left"},
        {.game = "minatar-asterix", .x_fraction = 0.6, .y_fraction = 0.5, .action = "right"},
        {.game = "minatar-freeway", .x_fraction = 0.1, .y_fraction = 0.4, .action = "up"},
    };
    for (size_t i = 0; i < EVC_COUNT_OF(cases); i++) {
        const evc_game *game;
        assert_ok(evc_game_find(cases[i].game, &game));
        evc_play_screen *screen = create_screen(game->name, game->bindings);
        send_input(&screen->base, (evc_input){.kind = EVC_POINTER_PRESSED,
                                              .x = cases[i].x_fraction * game->width,
                                              .y = cases[i].y_fraction * game->height});
        const char *action = game->minimal_actions[tick_with_key(screen, '\r').choice];
        if (strcmp(action, cases[i].action) != 0) {
            fail_test("case %zu selects %s, expected %s", i, action, cases[i].action);
        }
        evc_play_screen_destroy(screen);
    }
}

TEST(bindings_with_equal_labels_share_a_help_row) {
    evc_controls_help help;
    evc_describe_controls(&(evc_game){.bindings = remapped_bindings}, &help);
    assert_int_equal(help.row_count, 3);
    assert_string_equal(help.rows[0].keys, " ↑ ↓");
    assert_string_equal(help.rows[0].description, "move");
    assert_string_equal(help.rows[1].keys, " Z");
    assert_string_equal(help.rows[2].keys, "Touch");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generic_keys_select_actions_by_index),
        cmocka_unit_test(generic_keys_set_the_first_two_controls),
        cmocka_unit_test(bindings_select_actions_regardless_of_their_names),
        cmocka_unit_test(an_axis_binding_sets_the_control_that_it_names),
        cmocka_unit_test(the_pointer_is_a_direction_pad_in_a_game_that_binds_down),
        cmocka_unit_test(bindings_with_equal_labels_share_a_help_row),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
