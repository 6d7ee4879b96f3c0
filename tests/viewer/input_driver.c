#include "tests/viewer/input_driver.h"

void send_input(evc_screen *screen, evc_input input) {
    assert_ok(evc_screen_handle_input(screen, input));
}

void send_key(evc_screen *screen, evc_input_kind kind, int key) {
    send_input(screen, (evc_input){.kind = kind, .key = key});
}

void tap_key(evc_screen *screen, int key) {
    send_key(screen, EVC_KEY_PRESSED, key);
    send_key(screen, EVC_KEY_RELEASED, key);
}

void click_button(evc_screen *screen, int key) {
    assert_ok(evc_screen_draw(screen, 0.3));
    for (int i = 0; i < screen->button_count; i++) {
        if (screen->buttons[i].key != key) {
            continue;
        }
        evc_area area = screen->buttons[i].area;
        double x = area.left + area.width / 2;
        double y = area.top + area.height / 2;
        send_input(screen, (evc_input){.kind = EVC_POINTER_PRESSED, .x = x, .y = y});
        send_input(screen, (evc_input){.kind = EVC_POINTER_RELEASED, .x = x, .y = y});
        return;
    }
    fail_test("no button is registered for key %d", key);
}

void run_ticks(evc_screen *screen, int tick_count) {
    for (int i = 0; i < tick_count && screen->vtable->get_tick_rate(screen) > 0; i++) {
        assert_ok(screen->vtable->tick(screen));
    }
}

void assert_title_contains(const evc_screen *screen, const char *expected) {
    char title[EVC_TITLE_SIZE];
    screen->vtable->format_title(screen, title);
    if (!strstr(title, expected)) {
        fail_test("title '%s' does not contain '%s'", title, expected);
    }
}

static bool have_overlap(evc_area first, evc_area second) {
    return first.left < second.left + second.width && second.left < first.left + first.width &&
           first.top < second.top + second.height && second.top < first.top + first.height;
}

void assert_buttons_fit_display(evc_screen *screen, double width, double height,
                                double min_height) {
    const double scale = evc_screen_fit(screen, width, height);
    assert_ok(evc_screen_draw(screen, 0.25));
    const evc_area bounds = {0, 0, evc_viewport_get_width(&screen->viewport),
                             evc_viewport_get_height(&screen->viewport)};
    for (int i = 0; i < screen->button_count; i++) {
        const evc_area area = screen->buttons[i].area;
        const int key = screen->buttons[i].key;
        if (!evc_area_contains(bounds, area.left, area.top) ||
            !evc_area_contains(bounds, area.left + area.width, area.top + area.height)) {
            fail_test("the button of key %d is outside the viewport", key);
        }
        if (area.height * scale < min_height) {
            fail_test("the button of key %d is %g pixels high", key, area.height * scale);
        }
        for (int j = 0; j < i; j++) {
            if (have_overlap(area, screen->buttons[j].area)) {
                fail_test("the buttons of keys %d and %d overlap", key, screen->buttons[j].key);
            }
        }
    }
}

void fuzz_input(evc_screen *screen, uint64_t seed, int event_count) {
    for (uint32_t event_index = 0; event_index < (uint32_t)event_count; event_index++) {
        evc_bits bits = evc_level_bits(seed, event_index);
        evc_input input = {.kind = (evc_input_kind)evc_below(bits.a, EVC_WINDOW_CLOSED)};
        static const char keys[] = "   \r\r,.[]19adwsegbhijnprttx+-\x1b";
        uint32_t key_index =
            evc_below(bits.b, sizeof keys - 1 + EVC_KEY_PAGE_DOWN + 1 - EVC_KEY_LEFT);
        if (evc_input_is_pointer(&input)) {
            input.pointer_id = bits.a % 3;
            input.x = evc_between(bits.b, -0.1f, 1.1f) * evc_viewport_get_width(&screen->viewport);
            input.y = evc_between(bits.c, -0.1f, 1.1f) * evc_viewport_get_height(&screen->viewport);
        } else if (input.kind <= EVC_KEY_RELEASED) {
            input.key = key_index < sizeof keys - 1
                            ? keys[key_index]
                            : EVC_KEY_LEFT + (int)(key_index - (sizeof keys - 1));
        }
        send_input(screen, input);
        run_ticks(screen, (int)evc_below(bits.d, 12));
        if (event_index % 50 == 0) {
            evc_screen_fit(screen, 1, event_index % 150 ? 1 : 2);
            assert_ok(evc_screen_draw(screen, 0.25));
        }
    }
}
