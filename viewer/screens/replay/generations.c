/* Moves the replay screen between a run's generations, on request or automatically. */
#include "viewer/screens/replay/curve.h"
#include "viewer/screens/replay/screen.h"

constexpr double FINAL_FRAME_SECONDS = 0.6;
constexpr double TIME_SLICE_SECONDS = 8;
/* After this, auto-advance continues with each generation's best instead of its population. */
constexpr double POPULATION_TIMEOUT_SECONDS = 10;

static double get_tick_rate(const evc_replay_screen *screen) {
    return screen->base.viewport.game->ticks_per_second;
}

static evc_group_mode get_group_mode(const evc_replay_screen *screen) {
    return screen->pending_generation ? screen->pending_mode : screen->model->mode;
}

static evc_status request_load(evc_replay_screen *screen, int64_t generation, evc_group_mode mode,
                               bool is_automatic) {
    const evc_generation_loader *loader = &screen->loader;
    if (!evc_replay_has_generations(screen->model) && !screen->feed.update) {
        evc_replay_screen_set_notice(screen, "Only a run has generations");
    }
    if (!evc_replay_has_generations(screen->model) || generation < 1 ||
        generation > evc_replay_get_last_generation(screen->model)) {
        return EVC_OK;
    }
    screen->pending_generation = generation;
    screen->pending_mode = mode;
    screen->loading_ticks = 0;
    screen->load_has_timeout = is_automatic && mode == EVC_GROUP_POPULATION;
    return is_automatic && mode == EVC_GROUP_SINGLE && loader->start_stored
               ? loader->start_stored(loader->context, generation)
               : loader->start(loader->context, generation, mode);
}

evc_status evc_replay_select_generation(evc_replay_screen *screen, int64_t generation) {
    screen->has_selected_generation = true;
    return request_load(screen, generation, get_group_mode(screen), screen->auto_advance);
}

evc_status evc_replay_poll_loader(evc_replay_screen *screen) {
    screen->loading_ticks++;
    bool finished = false;
    EVC_TRY(screen->loader.poll(screen->loader.context, &finished));
    if (finished) {
        screen->pending_generation = 0;
        evc_replay_screen_invalidate_agent(screen);
    } else if (screen->load_has_timeout &&
               screen->loading_ticks > POPULATION_TIMEOUT_SECONDS * get_tick_rate(screen)) {
        return request_load(screen, screen->pending_generation, EVC_GROUP_SINGLE, true);
    }
    return EVC_OK;
}

static evc_status select_clamped_generation(evc_replay_screen *screen, int64_t generation) {
    const int64_t last = evc_replay_get_last_generation(screen->model);
    return evc_replay_select_generation(screen, generation < last ? generation : last);
}

static bool has_time_slice_expired(const evc_replay_screen *screen) {
    return !screen->model->generation ||
           screen->ticks_since_end > FINAL_FRAME_SECONDS * get_tick_rate(screen) ||
           evc_group_get_frame(&screen->model->group) > TIME_SLICE_SECONDS * get_tick_rate(screen);
}

/* The stride grows geometrically, because later generations differ less from each other. */
evc_status evc_replay_tick_auto_advance(evc_replay_screen *screen) {
    const int64_t current = screen->model->generation;
    screen->ticks_since_end = evc_replay_screen_is_at_end(screen) ? screen->ticks_since_end + 1 : 0;
    if (current >= evc_replay_get_last_generation(screen->model)) {
        screen->auto_advance = screen->feed.update;
        return EVC_OK;
    }
    return has_time_slice_expired(screen)
               ? select_clamped_generation(screen, current + 1 + current / 4)
               : EVC_OK;
}

static evc_status toggle_auto_advance(evc_replay_screen *screen) {
    const bool is_live = screen->feed.update;
    screen->paused = false;
    if (screen->auto_advance) {
        screen->auto_advance = false;
        return EVC_OK;
    }
    screen->auto_advance = is_live || evc_replay_has_generations(screen->model);
    const bool has_successor =
        evc_replay_screen_get_generation(screen) < evc_replay_get_last_generation(screen->model);
    return is_live || (screen->has_selected_generation && has_successor)
               ? EVC_OK
               : evc_replay_select_generation(screen, 1);
}

/* A single step stops auto-advance, so that the generation can be studied. */
static evc_status step_generation(evc_replay_screen *screen, int step) {
    const int64_t generation = evc_replay_screen_get_generation(screen);
    if (screen->feed.update && !generation) {
        return EVC_OK;
    }
    screen->auto_advance = false;
    return evc_replay_select_generation(screen, generation + step);
}

evc_status evc_replay_handle_generation_key(evc_replay_screen *screen, int key) {
    const int64_t generation = evc_replay_screen_get_generation(screen);
    switch (key) {
    case '[':
    case EVC_KEY_PAGE_UP:
        return step_generation(screen, -1);
    case ']':
    case EVC_KEY_PAGE_DOWN:
        return step_generation(screen, 1);
    case 'j':
        return select_clamped_generation(screen, 2 * generation);
    case 'e':
        return toggle_auto_advance(screen);
    case 'g':
        return request_load(screen, generation, (get_group_mode(screen) + 1) % EVC_GROUP_MODE_COUNT,
                            false);
    case '1' ... '9':
        return evc_replay_select_generation(
            screen, evc_curve_get_generation(screen->model, (key - '1') / 8.0));
    default:
        return EVC_OK;
    }
}
