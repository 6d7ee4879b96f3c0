#include "viewer/ui/screen.h"
#include "base/clock.h"
#include "viewer/ui/widgets.h"

/* Ticks that are overdue by more than this are dropped, so that a stall does not fast-forward the
 * game. It also bounds the duration of one update. */
constexpr double MAX_LAG_SECONDS = 0.1;
/* The ratio of height to width above which a display gets the portrait layout. */
constexpr double MIN_PORTRAIT_RATIO = 1.35;

static int find_button_key(const evc_screen *screen, double x, double y) {
    for (int i = 0; i < screen->button_count; i++) {
        if (evc_area_contains(screen->buttons[i].area, x, y)) {
            return screen->buttons[i].key;
        }
    }
    return 0;
}

/* Returns whether the press was consumed. Any press closes the help overlay. */
static bool handle_common_key(evc_screen *screen, int key) {
    if (key == 'q') {
        screen->quit_requested = true;
    } else if (screen->help_visible || key == 'h' || key == '?' || key == '/') {
        screen->help_visible = !screen->help_visible;
    } else if (key == 'm') {
        screen->muted = !screen->muted;
    } else {
        return false;
    }
    return true;
}

evc_status evc_screen_handle_input(evc_screen *screen, evc_input input) {
    screen->needs_redraw = true;
    if (evc_input_is_pointer(&input)) {
        screen->pointer_x = input.x;
        screen->pointer_y = input.y;
    }
    if (input.kind == EVC_POINTER_RELEASED) {
        screen->pressed_button_key = 0;
    } else if (input.kind == EVC_POINTER_PRESSED) {
        screen->pressed_button_key = find_button_key(screen, input.x, input.y);
        if (screen->pressed_button_key) {
            input = (evc_input){.kind = EVC_KEY_PRESSED, .key = screen->pressed_button_key};
        }
    } else if (input.kind == EVC_WINDOW_CLOSED) {
        screen->quit_requested = true;
    }
    if (evc_input_is_press(&input) && handle_common_key(screen, input.key)) {
        if (!screen->help_visible) {
            return EVC_OK;
        }
        input = (evc_input){.kind = EVC_FOCUS_LOST};
    }
    return screen->vtable->handle_input(screen, &input);
}

static double get_tick_rate(const evc_screen *screen) {
    return screen->help_visible ? 0 : screen->vtable->get_tick_rate(screen);
}

evc_status evc_screen_update(evc_screen *screen, double now) {
    const double deadline = evc_get_time() + MAX_LAG_SECONDS;
    screen->next_tick_time =
        screen->ticking ? fmax(screen->next_tick_time, now - MAX_LAG_SECONDS) : now;
    double tick_rate = get_tick_rate(screen);
    while (tick_rate > 0 && screen->next_tick_time <= now) {
        EVC_TRY(screen->vtable->tick(screen));
        screen->needs_redraw = true;
        screen->next_tick_time += 1 / tick_rate;
        tick_rate = get_tick_rate(screen);
        if (evc_get_time() > deadline) {
            break;
        }
    }
    screen->ticking = tick_rate > 0;
    return EVC_OK;
}

int32_t evc_screen_take_sounds(evc_screen *screen) {
    int32_t events = screen->muted ? 0 : screen->pending_sounds;
    screen->pending_sounds = 0;
    return events;
}

double evc_screen_fit(evc_screen *screen, double width, double height) {
    evc_viewport *viewport = &screen->viewport;
    const bool portrait = height > MIN_PORTRAIT_RATIO * width;
    if (portrait != viewport->portrait) {
        viewport->portrait = portrait;
        screen->needs_redraw = true;
        if (screen->vtable->update_layout) {
            screen->vtable->update_layout(screen);
        }
    }
    return fmin(width / evc_viewport_get_width(viewport),
                height / evc_viewport_get_height(viewport));
}

evc_status evc_screen_draw(evc_screen *screen, double scale) {
    screen->needs_redraw = false;
    screen->button_count = 0;
    EVC_TRY(evc_viewport_resize(&screen->viewport, scale));
    EVC_TRY(screen->vtable->draw(screen));
    if (!screen->help_visible) {
        return EVC_OK;
    }
    evc_context *context = evc_viewport_begin_overlay(&screen->viewport);
    evc_draw_help_overlay(screen, context);
    return evc_end_drawing(context);
}
