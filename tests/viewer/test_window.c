/* Tests the window on SDL's dummy driver, with events that Xvfb cannot generate. */
#include "tests/support/check.h"
#include "viewer/platform/sdl/library.h"
#include "viewer/platform/sdl/window.h"

#include <dlfcn.h>

static evc_input translate_event(evc_window *window, SDL_Event event) {
    void *library = dlopen(EVC_SDL_LIBRARY, RTLD_LAZY);
    int (*push_event)(SDL_Event *) = dlsym(library, "SDL_PushEvent");
    evc_input input;
    while (evc_window_read_input(window, 0, &input)) {
        /* Discards the queued events. */
    }
    assert_int_equal(push_event(&event), 1);
    assert_true(evc_window_read_input(window, evc_get_time() + 60, &input));
    dlclose(library);
    return input;
}

TEST(touch_positions_are_relative_to_the_letterboxed_image) {
    static const uint32_t square[100 * 100];
    evc_window *window;
    setenv("SDL_VIDEODRIVER", "dummy", true);
    assert_ok(evc_window_open("test", 400, 200, &window));
    assert_ok(evc_window_show(window, square, 100, 100));
    /* The square fills the middle half of the window. */
    evc_input input = translate_event(
        window,
        (SDL_Event){.tfinger = {.type = SDL_FINGERDOWN, .fingerId = 7, .x = 0.375f, .y = 0.5f}});
    assert_int_equal(input.kind, EVC_POINTER_PRESSED);
    assert_int_equal(input.pointer_id, 7);
    assert_near(input.x, 0.25, 0.01);
    assert_near(input.y, 0.5, 0.01);
    input = translate_event(window, (SDL_Event){.tfinger = {.type = SDL_FINGERUP, .fingerId = 7}});
    assert_int_equal(input.kind, EVC_POINTER_RELEASED);
    assert_true(evc_window_wait(window, 0));
    assert_int_equal(translate_event(window, (SDL_Event){.type = SDL_QUIT}).kind,
                     EVC_WINDOW_CLOSED);
    assert_false(evc_window_wait(window, 0));
    evc_window_close(window);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(touch_positions_are_relative_to_the_letterboxed_image),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
