#include "viewer/platform/sdl/event_loop.h"
#include "base/cancellation.h"
#include "base/clock.h"
#include "viewer/platform/sdl/audio.h"
#include "viewer/platform/sdl/window.h"

#include <string.h>

constexpr double MIN_FRAME_SECONDS = 1.0 / 75;
constexpr double IDLE_TIMEOUT_SECONDS = 0.2;
/* A larger window upscales the image, which bounds the rendering time. */
constexpr double MAX_PIXEL_COUNT = 1920 * 1200;

typedef struct event_loop {
    evc_screen *screen;
    evc_window *window;
    evc_audio_device *audio;
    bool audio_requested;
    bool network_shown;      /* in the previous frame */
    double frame_start_time; /* of the previous frame */
    char title[EVC_TITLE_SIZE];
} event_loop;

static void update_title(event_loop *loop) {
    char title[EVC_TITLE_SIZE];
    loop->screen->vtable->format_title(loop->screen, title);
    if (strcmp(title, loop->title) != 0) {
        evc_window_set_title(loop->window, title);
        memcpy(loop->title, title, sizeof title);
    }
}

evc_status evc_open_viewport_window(const evc_viewport *viewport, evc_window **window) {
    return evc_window_open("Evocade", (int)evc_viewport_get_width(viewport),
                           (int)evc_viewport_get_height(viewport), window);
}

void evc_fit_window_to_screen(evc_window *window, evc_screen *screen) {
    evc_screen_fit(screen, 1, 1); /* selects the landscape layout */
    evc_window_set_aspect_ratio(window, evc_viewport_get_width(&screen->viewport),
                                evc_viewport_get_height(&screen->viewport));
}

static evc_status present_frame(event_loop *loop) {
    const evc_viewport *viewport = &loop->screen->viewport;
    if (viewport->show_network != loop->network_shown) {
        evc_fit_window_to_screen(loop->window, loop->screen);
    }
    loop->network_shown = viewport->show_network;
    loop->frame_start_time = evc_get_time();
    int window_width;
    int window_height;
    evc_window_get_size(loop->window, &window_width, &window_height);
    const double scale = evc_screen_fit(loop->screen, window_width, window_height);
    const double width = evc_viewport_get_width(viewport);
    const double height = evc_viewport_get_height(viewport);
    EVC_TRY(evc_screen_draw(loop->screen, fmin(scale, sqrt(MAX_PIXEL_COUNT / (width * height)))));
    evc_image image = viewport->image;
    EVC_TRY(evc_window_show(loop->window, image.pixels, image.width, image.height));
    update_title(loop);
    return EVC_OK;
}

/* Dispatches events until the next tick is due or, after any event, until the next frame is. */
static evc_status dispatch_events(event_loop *loop) {
    evc_screen *screen = loop->screen;
    double next_frame_time = loop->frame_start_time + MIN_FRAME_SECONDS;
    double deadline = screen->ticking ? fmax(screen->next_tick_time, next_frame_time)
                                      : evc_get_time() + IDLE_TIMEOUT_SECONDS;
    evc_input input;
    while (!screen->quit_requested && evc_window_read_input(loop->window, deadline, &input)) {
        input.x *= evc_viewport_get_width(&screen->viewport);
        input.y *= evc_viewport_get_height(&screen->viewport);
        EVC_TRY(evc_screen_handle_input(screen, input));
        if (deadline > next_frame_time + 2 * MIN_FRAME_SECONDS) {
            deadline = next_frame_time;
        }
    }
    return EVC_OK;
}

static void play_sounds(event_loop *loop) {
    if (!loop->screen->muted && !loop->audio_requested) {
        loop->audio = evc_audio_open();
        loop->audio_requested = true;
    }
    evc_audio_play(loop->audio, evc_screen_take_sounds(loop->screen));
}

static evc_status run_frames(event_loop *loop, const volatile int *interrupt) {
    evc_screen *screen = loop->screen;
    /* The initial state is presented before the first tick. */
    play_sounds(loop);
    EVC_TRY(present_frame(loop));
    while (!screen->quit_requested) {
        EVC_TRY(evc_check_cancellation(interrupt));
        EVC_TRY(evc_screen_update(screen, evc_get_time()));
        play_sounds(loop);
        if (screen->needs_redraw) {
            EVC_TRY(present_frame(loop));
        }
        EVC_TRY(dispatch_events(loop));
    }
    return EVC_OK;
}

evc_status evc_run_event_loop(evc_screen *screen, evc_window *window,
                              const volatile int *interrupt) {
    event_loop loop = {
        .screen = screen,
        .window = window,
        .network_shown = screen->viewport.show_network,
    };
    evc_status status = run_frames(&loop, interrupt);
    evc_audio_close(loop.audio);
    return status;
}
