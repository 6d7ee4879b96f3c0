#include "viewer/platform/sdl/window.h"
#include "viewer/platform/sdl/library.h"

#include <math.h>
#include <stdlib.h>

#define OWNER_KEY "evocade"

struct evc_window {
    evc_sdl sdl;
    SDL_Window *handle;
    SDL_Renderer *renderer;
    SDL_Texture *texture;
    int width, height;    /* of the texture */
    SDL_Rect destination; /* of the texture, in the renderer's pixels */
    double wait_deadline;
    bool closed;
};

static bool is_variable_set(const char *variable) {
    const char *value = getenv(variable);
    return value && *value;
}

static evc_status report_sdl_error(const evc_window *window) {
    return evc_fail(EVC_SYSTEM, "SDL window error: %s", window->sdl.GetError());
}

/* Returns the largest scale, up to `max_scale`, at which the window fits the display with a margin.
 */
static double fit_scale_to_display(const evc_window *window, double width, double height,
                                   double max_scale) {
    SDL_Rect display_bounds;
    if (window->sdl.GetDisplayUsableBounds(0, &display_bounds) < 0) {
        return max_scale;
    }
    return fmin(max_scale, fmin(0.95 * display_bounds.w / width, 0.85 * display_bounds.h / height));
}

static evc_status create_sdl_window(evc_window *window, const char *title, int width, int height) {
    const evc_sdl *sdl = &window->sdl;
    /* If it cannot connect to the display, SDL falls back to a driver with no output. */
    const char *driver = sdl->GetCurrentVideoDriver();
    if (!is_variable_set("SDL_VIDEODRIVER") &&
        (!strcmp(driver, "offscreen") || !strcmp(driver, "dummy"))) {
        return evc_fail(EVC_SYSTEM, "cannot connect to the display");
    }
    sdl->SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
    sdl->SetHint(SDL_HINT_TOUCH_MOUSE_EVENTS, "0");
    sdl->SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    double scale = fit_scale_to_display(window, width, height, 1.5);
    window->handle = sdl->CreateWindow(title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                       (int)lround(width * scale), (int)lround(height * scale),
                                       SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (!window->handle) {
        return report_sdl_error(window);
    }
    sdl->SetWindowMinimumSize(window->handle, 120, 120);
    sdl->SetWindowData(window->handle, OWNER_KEY, window);
    window->renderer = sdl->CreateRenderer(window->handle, -1, 0);
    return window->renderer ? EVC_OK : report_sdl_error(window);
}

evc_status evc_window_open(const char *title, int width, int height, evc_window **window) {
    *window = nullptr;
    if (width < 1 || height < 1) {
        return evc_fail(EVC_BAD_ARGUMENT, "window width and height must be positive, not %d and %d",
                        width, height);
    }
    if (!is_variable_set("DISPLAY") && !is_variable_set("WAYLAND_DISPLAY") &&
        !is_variable_set("SDL_VIDEODRIVER")) {
        return evc_fail(EVC_SYSTEM, "there is no display");
    }
    evc_sdl sdl;
    EVC_TRY(evc_sdl_init_subsystem(&sdl, SDL_INIT_VIDEO));
    evc_window *new_window = calloc(1, sizeof *new_window);
    if (!new_window) {
        sdl.QuitSubSystem(SDL_INIT_VIDEO);
        return evc_out_of_memory();
    }
    new_window->sdl = sdl;
    evc_status status = create_sdl_window(new_window, title, width, height);
    if (status == EVC_OK) {
        *window = new_window;
    } else {
        evc_window_close(new_window);
    }
    return status;
}

void evc_window_close(evc_window *window) {
    if (!window) {
        return;
    }
    if (window->renderer) {
        window->sdl.DestroyRenderer(window->renderer);
    }
    if (window->handle) {
        window->sdl.DestroyWindow(window->handle);
    }
    window->sdl.QuitSubSystem(SDL_INIT_VIDEO);
    free(window);
}

void evc_window_set_title(evc_window *window, const char *title) {
    window->sdl.SetWindowTitle(window->handle, title);
}

static SDL_Point get_output_size(const evc_window *window) {
    SDL_Point size = {1, 1};
    window->sdl.GetRendererOutputSize(window->renderer, &size.x, &size.y);
    return size;
}

void evc_window_get_size(const evc_window *window, int *width, int *height) {
    const SDL_Point size = get_output_size(window);
    *width = size.x;
    *height = size.y;
}

static double compute_scale(const evc_window *window, double width, double height) {
    SDL_Point size = get_output_size(window);
    return fmin(size.x / width, size.y / height);
}

void evc_window_set_aspect_ratio(evc_window *window, double width, double height) {
    if (window->sdl.GetWindowFlags(window->handle) &
        (SDL_WINDOW_FULLSCREEN | SDL_WINDOW_MAXIMIZED)) {
        return;
    }
    SDL_Point size;
    window->sdl.GetWindowSize(window->handle, &size.x, &size.y);
    double scale = fit_scale_to_display(window, width, height, size.y / height);
    window->sdl.SetWindowSize(window->handle, (int)lround(width * scale),
                              (int)lround(height * scale));
}

/* An image that fits the window within rounding error is not rescaled. */
static SDL_Rect compute_destination(const evc_window *window, int width, int height) {
    SDL_Point size = get_output_size(window);
    double scale = compute_scale(window, width, height);
    if (fabs(scale - 1) * fmax(width, height) > 4) {
        width = (int)fmax(1, round(width * scale));
        height = (int)fmax(1, round(height * scale));
    }
    return (SDL_Rect){(size.x - width) / 2, (size.y - height) / 2, width, height};
}

evc_status evc_window_show(evc_window *window, const uint32_t *pixels, int width, int height) {
    const evc_sdl *sdl = &window->sdl;
    if (!window->texture || width != window->width || height != window->height) {
        if (window->texture) {
            sdl->DestroyTexture(window->texture);
        }
        window->texture = sdl->CreateTexture(window->renderer, SDL_PIXELFORMAT_RGB888,
                                             SDL_TEXTUREACCESS_STREAMING, width, height);
        if (!window->texture) {
            return report_sdl_error(window);
        }
        window->width = width;
        window->height = height;
    }
    window->destination = compute_destination(window, width, height);
    if (sdl->UpdateTexture(window->texture, nullptr, pixels, width * (int)sizeof *pixels) < 0 ||
        sdl->RenderClear(window->renderer) < 0 ||
        sdl->RenderCopy(window->renderer, window->texture, nullptr, &window->destination) < 0) {
        return report_sdl_error(window);
    }
    sdl->RenderPresent(window->renderer);
    return EVC_OK;
}

static int translate_key(SDL_Keycode code) {
    switch (code) {
    case SDLK_LEFT:
        return EVC_KEY_LEFT;
    case SDLK_RIGHT:
        return EVC_KEY_RIGHT;
    case SDLK_UP:
        return EVC_KEY_UP;
    case SDLK_DOWN:
        return EVC_KEY_DOWN;
    case SDLK_HOME:
        return EVC_KEY_HOME;
    case SDLK_END:
        return EVC_KEY_END;
    case SDLK_PAGEUP:
        return EVC_KEY_PAGE_UP;
    case SDLK_PAGEDOWN:
        return EVC_KEY_PAGE_DOWN;
    case SDLK_KP_ENTER:
        return '\r';
    case SDLK_F1:
        return 'h';
    case SDLK_F11:
        return 'f';
    default:
        return code < 128 ? code : 0;
    }
}

static evc_input translate_key_event(evc_window *window, const SDL_KeyboardEvent *event) {
    evc_input_kind press_kind = event->repeat ? EVC_KEY_REPEATED : EVC_KEY_PRESSED;
    evc_input input = {.kind = event->state == SDL_PRESSED ? press_kind : EVC_KEY_RELEASED,
                       .key = translate_key(event->keysym.sym)};
    if (input.key != 'f' || input.kind != EVC_KEY_PRESSED) {
        return input;
    }
    bool is_fullscreen = window->sdl.GetWindowFlags(window->handle) & SDL_WINDOW_FULLSCREEN;
    window->sdl.SetWindowFullscreen(window->handle,
                                    is_fullscreen ? 0 : SDL_WINDOW_FULLSCREEN_DESKTOP);
    return (evc_input){.kind = EVC_WINDOW_CHANGED};
}

/* `x` and `y` are fractions of the window's size. */
static evc_input make_pointer_input(const evc_window *window, evc_input_kind kind,
                                    long long pointer_id, double x, double y) {
    SDL_Point size = get_output_size(window);
    return (evc_input){.kind = kind,
                       .pointer_id = pointer_id,
                       .x = (x * size.x - window->destination.x) / fmax(window->destination.w, 1),
                       .y = (y * size.y - window->destination.y) / fmax(window->destination.h, 1)};
}

static evc_input translate_mouse_event(const evc_window *window, evc_input_kind kind, int x,
                                       int y) {
    SDL_Point size;
    window->sdl.GetWindowSize(window->handle, &size.x, &size.y);
    return make_pointer_input(window, kind, -1, (x + 0.5) / size.x, (y + 0.5) / size.y);
}

static evc_input translate_touch_event(const evc_window *window, evc_input_kind kind,
                                       const SDL_TouchFingerEvent *event) {
    return make_pointer_input(window, kind, event->fingerId, event->x, event->y);
}

/* All windows share one event queue, so the event may belong to another window. */
static evc_input translate_window_event(const evc_window *window, const SDL_WindowEvent *event) {
    SDL_Window *handle = window->sdl.GetWindowFromID(event->windowID);
    evc_window *owner = handle ? window->sdl.GetWindowData(handle, OWNER_KEY) : nullptr;
    if (owner && event->event == SDL_WINDOWEVENT_CLOSE) {
        owner->closed = true;
    }
    return (evc_input){.kind = event->event == SDL_WINDOWEVENT_FOCUS_LOST ? EVC_FOCUS_LOST
                                                                          : EVC_WINDOW_CHANGED};
}

static evc_input translate_event(evc_window *window, const SDL_Event *event) {
    switch (event->type) {
    case SDL_KEYDOWN:
    case SDL_KEYUP:
        return translate_key_event(window, &event->key);
    case SDL_MOUSEBUTTONDOWN:
        return translate_mouse_event(window, EVC_POINTER_PRESSED, event->button.x, event->button.y);
    case SDL_MOUSEBUTTONUP:
        return translate_mouse_event(window, EVC_POINTER_RELEASED, event->button.x,
                                     event->button.y);
    case SDL_MOUSEMOTION:
        return translate_mouse_event(window, EVC_POINTER_MOVED, event->motion.x, event->motion.y);
    case SDL_FINGERDOWN:
        return translate_touch_event(window, EVC_POINTER_PRESSED, &event->tfinger);
    case SDL_FINGERUP:
        return translate_touch_event(window, EVC_POINTER_RELEASED, &event->tfinger);
    case SDL_FINGERMOTION:
        return translate_touch_event(window, EVC_POINTER_MOVED, &event->tfinger);
    case SDL_QUIT:
        window->closed = true;
        return (evc_input){.kind = EVC_WINDOW_CLOSED};
    case SDL_WINDOWEVENT:
        return translate_window_event(window, &event->window);
    default:
        return (evc_input){.kind = EVC_WINDOW_CHANGED};
    }
}

/* Polls instead of calling SDL_WaitEventTimeout. On X11 that function wakes itself through a second
 * connection, whose message can arrive after the window is destroyed; Xlib then terminates the
 * process. */
static bool wait_for_event(const evc_window *window, double deadline, SDL_Event *event) {
    const double max_sleep_seconds = 0.02;
    while (!window->sdl.PollEvent(event)) {
        double sleep_seconds = fmin(deadline - evc_get_time(), max_sleep_seconds);
        if (sleep_seconds <= 0) {
            return false;
        }
        nanosleep(&(struct timespec){.tv_nsec = (long)(sleep_seconds * 1e9)}, nullptr);
    }
    return true;
}

bool evc_window_read_input(evc_window *window, double deadline, evc_input *input) {
    SDL_Event event;
    if (!window->closed) {
        if (!wait_for_event(window, deadline, &event)) {
            return false;
        }
        *input = translate_event(window, &event);
    }
    if (window->closed) {
        *input = (evc_input){.kind = EVC_WINDOW_CLOSED};
    }
    return true;
}

bool evc_window_wait(evc_window *window, double period) {
    window->wait_deadline = fmax(window->wait_deadline + period, evc_get_time());
    for (evc_input input;
         !window->closed && evc_window_read_input(window, window->wait_deadline, &input);) {
        /* Only a close event matters here, and it sets window->closed. */
    }
    return !window->closed;
}
