#include "viewer/platform/web/event_loop.h"
#include "render/draw/canvas/context.h"
#include "viewer/platform/web/host.h"
#include "viewer/ui/mixer.h"

/* The browser upscales the image of a larger display, which bounds the rendering time. */
constexpr double MAX_PIXEL_COUNT = 1920 * 1200;
/* Where the tick rate equals the display's, jitter in frame times would otherwise give some frames
 * no tick and others two. */
constexpr double MAX_EARLY_TICK_SECONDS = 0.004;

static evc_screen *active_screen;
static void (*quit_handler)();

void evc_set_active_screen(evc_screen *screen, void (*handle_quit)()) {
    active_screen = screen;
    quit_handler = handle_quit;
    screen->needs_redraw = true;
    screen->ticking = false;
}

/* `x` and `y` are fractions of the canvas's size. */
EVC_EXPORT(handle_input)
evc_status evc_web_handle_input(evc_input_kind kind, int key, int pointer_id, double x, double y) {
    if (!active_screen) {
        return EVC_OK;
    }
    const evc_viewport *viewport = &active_screen->viewport;
    EVC_TRY(evc_screen_handle_input(active_screen, (evc_input){
                                                       .kind = kind,
                                                       .key = key,
                                                       .pointer_id = pointer_id,
                                                       .x = x * evc_viewport_get_width(viewport),
                                                       .y = y * evc_viewport_get_height(viewport),
                                                   }));
    if (active_screen->quit_requested) {
        active_screen->quit_requested = false;
        quit_handler();
    }
    return EVC_OK;
}

static evc_status present_frame(evc_screen *screen, double max_width, double max_height) {
    const double scale = evc_screen_fit(screen, max_width, max_height);
    const double width = evc_viewport_get_width(&screen->viewport);
    const double height = evc_viewport_get_height(&screen->viewport);
    EVC_TRY(evc_screen_draw(screen, fmin(scale, sqrt(MAX_PIXEL_COUNT / (width * height)))));
    char title[EVC_TITLE_SIZE];
    screen->vtable->format_title(screen, title);
    evc_host_present(evc_get_image_canvas(screen->viewport.image), title);
    return EVC_OK;
}

/* `now` is in seconds, and the available size is in device pixels. */
EVC_EXPORT(run_frame) evc_status evc_web_run_frame(double now, double width, double height) {
    if (!active_screen || width < 1 || height < 1) {
        return EVC_OK;
    }
    const double time_to_tick = active_screen->next_tick_time - now;
    const bool is_tick_imminent = time_to_tick > 0 && time_to_tick < MAX_EARLY_TICK_SECONDS;
    EVC_TRY(
        evc_screen_update(active_screen, is_tick_imminent ? active_screen->next_tick_time : now));
    const int32_t events = evc_screen_take_sounds(active_screen);
    if (events) {
        evc_host_play_sounds(events);
    }
    return active_screen->needs_redraw ? present_frame(active_screen, width, height) : EVC_OK;
}

EVC_EXPORT(get_sample_rate) int evc_web_get_sample_rate() {
    return EVC_SAMPLE_RATE;
}

/* Returns one second of samples, which is longer than any sound. They are valid until the next
 * call. */
EVC_EXPORT(synthesise_sound) const float *evc_web_synthesise_sound(int32_t events) {
    static float samples[EVC_SAMPLE_RATE];
    evc_mixer mixer = {};
    evc_mixer_start(&mixer, events);
    evc_mixer_fill(&mixer, samples, EVC_SAMPLE_RATE);
    return samples;
}
