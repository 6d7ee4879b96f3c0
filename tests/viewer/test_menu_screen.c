#include "tests/viewer/input_driver.h"
#include "viewer/screens/menu/screen.h"

static evc_menu_screen *create_screen(void) {
    evc_menu_screen *screen;
    assert_ok(evc_menu_screen_create(&screen));
    return screen;
}

TEST(every_game_has_a_card_on_a_phone_and_a_projector) {
    evc_menu_screen *screen = create_screen();
    const int displays[][2] = {{390, 750}, {1280, 720}};
    for (size_t display = 0; display < EVC_COUNT_OF(displays); display++) {
        assert_buttons_fit_display(&screen->base, displays[display][0], displays[display][1], 30);
        for (int i = 0; evc_game_at(i); i++) {
            click_button(&screen->base, EVC_KEY_GAME + i);
            assert_string_equal(screen->selected_game->name, evc_game_at(i)->name);
        }
    }
    evc_menu_screen_destroy(screen);
}

TEST(arrows_move_in_the_grid_and_stop_at_its_ends) {
    evc_menu_screen *screen = create_screen();
    const int keys[] = {EVC_KEY_LEFT, EVC_KEY_UP, EVC_KEY_RIGHT, EVC_KEY_DOWN};
    for (size_t i = 0; i < EVC_COUNT_OF(keys); i++) {
        tap_key(&screen->base, keys[i]);
    }
    assert_false(screen->base.quit_requested);
    tap_key(&screen->base, '\r');
    assert_ptr_equal(screen->selected_game, evc_game_at(6));
    assert_true(screen->base.quit_requested);
    evc_menu_screen_destroy(screen);
}

TEST(escape_quits_without_a_game) {
    evc_menu_screen *screen = create_screen();
    tap_key(&screen->base, EVC_KEY_ESCAPE);
    assert_true(screen->base.quit_requested);
    assert_null(screen->selected_game);
    evc_menu_screen_destroy(screen);
}

TEST(random_input_keeps_the_focus_on_a_game) {
    evc_menu_screen *screen = create_screen();
    fuzz_input(&screen->base, 1, 600);
    assert_non_null(evc_game_at(screen->focused_index));
    evc_menu_screen_destroy(screen);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_game_has_a_card_on_a_phone_and_a_projector),
        cmocka_unit_test(arrows_move_in_the_grid_and_stop_at_its_ends),
        cmocka_unit_test(escape_quits_without_a_game),
        cmocka_unit_test(random_input_keeps_the_focus_on_a_game),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
