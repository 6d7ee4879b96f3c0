/* The replay screen's footer: its labels, scrub bar and buttons, in footer units. */
#include "viewer/screens/replay/screen.h"
#include "viewer/ui/widgets.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

constexpr int MARGIN = 8;
constexpr int FOOTER_HEIGHT = 76;
constexpr int LABEL_Y = 13;
constexpr int BAR_TOP = 22;
constexpr int BAR_HEIGHT = 20;
constexpr int BUTTON_TOP = 44;
constexpr int BUTTON_GAP = EVC_BUTTON_PITCH - EVC_BUTTON_SIZE;
/* The widths at which all buttons fit on one row. */
constexpr int RUN_ROW_WIDTH = 570;
constexpr int AGENT_ROW_WIDTH = 380;

void evc_replay_configure_footer(evc_viewport *viewport, bool has_generations) {
    viewport->footer_height = FOOTER_HEIGHT;
    viewport->footer_wrap_width = has_generations ? RUN_ROW_WIDTH : AGENT_ROW_WIDTH;
    viewport->footer_wrap_height = EVC_BUTTON_PITCH + 1;
}

static evc_area get_bar_area(const evc_viewport *viewport) {
    return (evc_area){MARGIN + 6, BAR_TOP,
                      evc_viewport_get_footer_width(viewport) - 2 * (MARGIN + 6), BAR_HEIGHT};
}

evc_area evc_get_scrub_bar_area(const evc_viewport *viewport) {
    const double zoom = evc_viewport_get_footer_zoom(viewport);
    const evc_area bar = get_bar_area(viewport);
    return (evc_area){zoom * bar.left, evc_viewport_get_footer_top(viewport) + zoom * bar.top,
                      zoom * bar.width, zoom * bar.height};
}

void evc_replay_format_player_name(const evc_replay_model *model, char *text, size_t size) {
    if (evc_replay_has_generations(model) && model->generation) {
        snprintf(text, size, "%s, generation %" PRId64 " of %" PRId64, model->label,
                 model->generation, evc_replay_get_last_generation(model));
    } else if (model->generation) {
        snprintf(text, size, "%s, generation %" PRId64, model->label, model->generation);
    } else {
        snprintf(text, size, "%s", model->label);
    }
}

static void draw_labels(const evc_replay_screen *screen, evc_context *context) {
    const evc_viewport *viewport = &screen->base.viewport;
    const evc_playback_group *group = &screen->model->group;
    double tick_rate = viewport->game->ticks_per_second;
    const double width = evc_viewport_get_footer_width(viewport);
    int elapsed_seconds = (int)(evc_group_get_frame(group) / tick_rate);
    int total_seconds = (int)(group->frame_count / tick_rate);
    char text[EVC_TITLE_SIZE];
    snprintf(text, sizeof text, "%d:%02d / %d:%02d", elapsed_seconds / 60, elapsed_seconds % 60,
             total_seconds / 60, total_seconds % 60);
    evc_draw_text(context, width - MARGIN, LABEL_Y,
                  (evc_text_style){.size = 8, .colour = EVC_MIST, .align = EVC_RIGHT}, text);
    evc_replay_format_player_name(screen->model, text, sizeof text);
    if (screen->feed.update && screen->model->generation) {
        strncat(text, " so far", sizeof text - strlen(text) - 1);
    }
    evc_text_style style = {.size = 8, .colour = EVC_WHITE, .bold = true, .max_width = width - 100};
    evc_draw_text(context, MARGIN, LABEL_Y, style, text);
}

static void draw_scrub_bar(const evc_replay_screen *screen, evc_context *context) {
    const evc_playback_group *group = &screen->model->group;
    evc_area bar = get_bar_area(&screen->base.viewport);
    double fraction = fmin(1, evc_group_get_frame(group) / fmax(group->frame_count, 1));
    double y = bar.top + bar.height / 2;
    double x = bar.left + fraction * bar.width;
    EVC_POLYLINE(context, bar.left, y, bar.left + bar.width, y);
    evc_stroke_path(context, evc_blend_colours(EVC_NIGHT, EVC_MIST, 0.3), 5);
    EVC_POLYLINE(context, bar.left, y, x, y);
    evc_stroke_path(context, group->diverged ? EVC_CORAL : EVC_GOLD, 5);
    evc_add_circle(context, x, y, screen->scrubbing ? 7.5 : 6);
    evc_fill_path(context, EVC_WHITE);
}

typedef struct button {
    int key; /* 0 omits the button */
    double width;
    const char *label; /* null selects `icon` */
    evc_icon icon;
    bool active;
} button;

/* Narrows the buttons if they exceed the row. Returns the right edge plus a gap. */
static double draw_button_row(evc_screen *screen, evc_context *context, const button *buttons,
                              size_t count, evc_area row) {
    double total_width = 0;
    for (size_t i = 0; i < count; i++) {
        total_width += buttons[i].key ? buttons[i].width + BUTTON_GAP : 0;
    }
    const double scale = fmin(1, row.width / total_width);
    for (const button *item = buttons; item < buttons + count; item++) {
        if (!item->key) {
            continue;
        }
        row.width = scale * item->width;
        if (item->label) {
            evc_draw_footer_button(screen, context, row, item->key, item->active, item->label);
        } else {
            evc_draw_icon_button(screen, context, row, item->key, item->icon);
        }
        row.left += scale * (item->width + BUTTON_GAP);
    }
    return row.left;
}

static void draw_buttons(evc_replay_screen *screen, evc_context *context) {
    evc_screen *base = &screen->base;
    const evc_viewport *viewport = &base->viewport;
    const bool is_run = evc_replay_has_generations(screen->model) || screen->feed.update;
    const bool has_network = evc_group_get_leader(&screen->model->group)->agent || is_run;
    const evc_group_mode mode = screen->model->mode;
    char speed[16];
    snprintf(speed, sizeof speed, screen->speed_exponent < 0 ? "1/%d" : "%dx",
             1 << abs(screen->speed_exponent));
    const button transport_buttons[] = {
        {.key = 'p',
         .width = EVC_BUTTON_SIZE,
         .icon = evc_replay_screen_is_at_end(screen) ? EVC_ICON_RESTART
                 : screen->paused                    ? EVC_ICON_PLAY
                                                     : EVC_ICON_PAUSE},
        {.key = '.', .width = EVC_BUTTON_SIZE, .icon = EVC_ICON_STEP},
        {.key = 'x', .width = 32, .label = speed, .active = screen->speed_exponent},
        {.key = is_run ? '[' : 0, .width = 22, .icon = EVC_ICON_PREVIOUS},
        {.key = is_run ? ']' : 0, .width = 22, .icon = EVC_ICON_NEXT},
        {.key = is_run ? 'j' : 0, .width = 22, .icon = EVC_ICON_SKIP},
        {.key = is_run ? 'e' : 0, .width = 58, .label = "Evolve", .active = screen->auto_advance},
    };
    const button view_buttons[] = {
        {.key = is_run ? 'g' : 0,
         .width = 52,
         .label = mode == EVC_GROUP_BESTS ? "Bests" : "Flock",
         .active = mode},
        {.key = has_network ? 'n' : 0,
         .width = 70,
         .label = "Network",
         .active = viewport->show_network},
        {.key = 'b', .width = 54, .label = "Boxes", .active = viewport->layers & EVC_LAYER_BOXES},
        {.key = 't',
         .width = 76,
         .label = screen->manual_control ? "Give back" : "Take over",
         .active = screen->manual_control},
    };
    const double width = evc_viewport_get_footer_width(viewport);
    const double right = evc_draw_common_buttons(base, context, width - MARGIN, BUTTON_TOP);
    evc_area row = {MARGIN, BUTTON_TOP, right - MARGIN, EVC_BUTTON_SIZE};
    row.left =
        draw_button_row(base, context, transport_buttons, EVC_COUNT_OF(transport_buttons), row);
    row.width = right - row.left;
    if (evc_viewport_is_footer_wrapped(viewport)) {
        row = (evc_area){MARGIN, BUTTON_TOP + viewport->footer_wrap_height,
                         width - 2 * MARGIN + BUTTON_GAP, EVC_BUTTON_SIZE};
    }
    draw_button_row(base, context, view_buttons, EVC_COUNT_OF(view_buttons), row);
}

void evc_replay_draw_footer(evc_replay_screen *screen, evc_context *context) {
    evc_viewport_begin_footer(&screen->base.viewport, context);
    draw_labels(screen, context);
    draw_scrub_bar(screen, context);
    draw_buttons(screen, context);
}
