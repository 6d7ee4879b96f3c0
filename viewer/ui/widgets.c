#include "viewer/ui/widgets.h"
#include "base/array.h"
#include "viewer/ui/controls.h"

#include <ctype.h>
#include <string.h>

constexpr int MAX_KEY_ROWS = 24;

bool evc_register_button(evc_screen *screen, evc_context *context, evc_area area, int key) {
    evc_transform_point(context, &area.left, &area.top);
    evc_transform_distance(context, &area.width, &area.height);
    double scale = screen->viewport.scale;
    area = (evc_area){area.left / scale, area.top / scale, area.width / scale, area.height / scale};
    if (screen->button_count < EVC_MAX_BUTTONS) {
        screen->buttons[screen->button_count].area = area;
        screen->buttons[screen->button_count++].key = key;
    }
    return evc_area_contains(area, screen->pointer_x, screen->pointer_y);
}

void evc_draw_dialog_button(evc_screen *screen, evc_context *context, evc_area area, int key,
                            evc_colour colour, const char *label) {
    if (evc_register_button(screen, context, area, key)) {
        colour = evc_blend_colours(colour, EVC_WHITE, 0.3);
    }
    evc_draw_raised_button(context, area.left, area.top, area.width, area.height, colour,
                           screen->pressed_button_key == key, label);
}

void evc_draw_footer_button(evc_screen *screen, evc_context *context, evc_area area, int key,
                            bool active, const char *label) {
    bool hovered = evc_register_button(screen, context, area, key);
    double highlight = !hovered ? 0.18 : screen->pressed_button_key ? 0.6 : 0.38;
    evc_add_rounded_rectangle(context, area.left, area.top, area.width, area.height, 7);
    evc_fill_path(context, active ? evc_blend_colours(EVC_GOLD, EVC_WHITE, highlight - 0.18)
                                  : evc_blend_colours(EVC_NIGHT, EVC_MIST, highlight));
    evc_text_style style = {.size = 9,
                            .colour = active ? EVC_INK : EVC_WHITE,
                            .align = EVC_CENTRE,
                            .bold = true,
                            .max_width = area.width - 6};
    evc_draw_text(context, area.left + area.width / 2, area.top + area.height / 2, style, label);
}

static void trace_speaker(evc_context *context, bool unmuted) {
    EVC_POLYGON(context, -7, -2, -4, -2, -0.5, -5, -0.5, 5, -4, 2, -7, 2);
    evc_fill_path(context, EVC_WHITE);
    if (unmuted) {
        for (int radius = 4; radius <= 7; radius += 3) {
            evc_begin_subpath(context);
            evc_add_arc(context, -0.5, 0, radius, -0.7, 0.7);
        }
    } else {
        EVC_POLYLINE(context, 2.5, -2.5, 7, 2.5);
        EVC_POLYLINE(context, 2.5, 2.5, 7, -2.5);
    }
}

/* Fills the solid parts, and leaves the outlines in the current path. */
static void trace_icon(evc_context *context, evc_icon icon) {
    switch (icon) {
    case EVC_ICON_PLAY:
        EVC_POLYGON(context, -4, -6, 6, 0, -4, 6);
        evc_fill_path(context, EVC_WHITE);
        break;
    case EVC_ICON_PAUSE:
        evc_add_rounded_rectangle(context, -5, -5.5, 3.6, 11, 1);
        evc_add_rounded_rectangle(context, 1.4, -5.5, 3.6, 11, 1);
        evc_fill_path(context, EVC_WHITE);
        break;
    case EVC_ICON_STEP:
        EVC_POLYGON(context, -5, -5, 3, 0, -5, 5);
        evc_fill_path(context, EVC_WHITE);
        EVC_POLYLINE(context, 4.5, -4.5, 4.5, 4.5);
        break;
    case EVC_ICON_PREVIOUS:
        EVC_POLYLINE(context, 2, -4.5, -2.5, 0, 2, 4.5);
        break;
    case EVC_ICON_NEXT:
        EVC_POLYLINE(context, -2, -4.5, 2.5, 0, -2, 4.5);
        break;
    case EVC_ICON_SKIP:
        EVC_POLYLINE(context, -4.5, -4.5, 0, 0, -4.5, 4.5);
        EVC_POLYLINE(context, 0.5, -4.5, 5, 0, 0.5, 4.5);
        break;
    case EVC_ICON_RESTART:
        EVC_POLYGON(context, 0, -8, 4.5, -4.6, 0, -1.2);
        evc_fill_path(context, EVC_WHITE);
        evc_add_arc(context, 0, 0.6, 5.2, -0.2, 1.5 * M_PI);
        break;
    case EVC_ICON_MENU:
        for (int y = -4; y <= 4; y += 4) {
            EVC_POLYLINE(context, -5, y, 5, y);
        }
        break;
    case EVC_ICON_SOUND:
    case EVC_ICON_MUTED:
        trace_speaker(context, icon == EVC_ICON_SOUND);
        break;
    }
}

void evc_draw_icon_button(evc_screen *screen, evc_context *context, evc_area area, int key,
                          evc_icon icon) {
    evc_draw_footer_button(screen, context, area, key, false, "");
    evc_save_context(context);
    evc_translate(context, area.left + area.width / 2, area.top + area.height / 2);
    trace_icon(context, icon);
    evc_stroke_path(context, EVC_WHITE, 1.7);
    evc_restore_context(context);
}

double evc_draw_common_buttons(evc_screen *screen, evc_context *context, double right, double top) {
    evc_area area = {right - EVC_BUTTON_SIZE, top, EVC_BUTTON_SIZE, EVC_BUTTON_SIZE};
    evc_draw_footer_button(screen, context, area, 'h', false, "?");
    area.left -= EVC_BUTTON_PITCH;
    evc_draw_icon_button(screen, context, area, 'm',
                         screen->muted ? EVC_ICON_MUTED : EVC_ICON_SOUND);
    return area.left;
}

double evc_get_dialog_zoom(const evc_viewport *viewport) {
    const double zoom = viewport->game->width / (EVC_DIALOG_WIDTH + 32.0);
    return viewport->portrait ? zoom : fmin(zoom, viewport->game->height / 380.0);
}

void evc_begin_dialog(const evc_screen *screen, evc_context *context, evc_dialog_layout layout) {
    constexpr double MARGIN = 12;
    const evc_viewport *viewport = &screen->viewport;
    const double available_height = evc_viewport_get_footer_top(viewport);
    const double outer_height = layout.height + 2 * MARGIN;
    const double zoom = fmin(evc_get_dialog_zoom(viewport), available_height / outer_height);
    const double alignment = available_height > viewport->game->height ? 1 : layout.alignment;
    const double width = layout.width ? layout.width : EVC_DIALOG_WIDTH;
    evc_save_context(context);
    evc_translate(context, viewport->game->width / 2.0,
                  alignment * (available_height - zoom * outer_height));
    evc_scale(context, zoom, zoom);
    evc_translate(context, 0, MARGIN + layout.y_offset);
    evc_paint_panel(context, -width / 2, 0, width, layout.height);
}

/* Returns the length of the longest prefix of whole words that fits, and at least the first's. */
static size_t measure_line(evc_text_style style, const char *text) {
    const double max_width = style.max_width;
    style.max_width = 0;
    size_t length = strcspn(text, " ");
    while (text[length]) {
        char line[sizeof(evc_wrapped_text){}.lines[0]];
        const size_t next_length = length + 1 + strcspn(text + length + 1, " ");
        snprintf(line, sizeof line, "%.*s", (int)next_length, text);
        if (evc_measure_text_width(style, line) > max_width) {
            break;
        }
        length = next_length;
    }
    return length;
}

evc_wrapped_text evc_wrap_text(evc_text_style style, const char *text) {
    evc_wrapped_text wrapped = {};
    for (; *text; wrapped.line_count++) {
        const bool is_last = wrapped.line_count == EVC_MAX_TEXT_LINES - 1;
        const size_t length = is_last ? strlen(text) : measure_line(style, text);
        snprintf(wrapped.lines[wrapped.line_count], sizeof wrapped.lines[0], "%.*s", (int)length,
                 text);
        text += length + (text[length] == ' ');
    }
    return wrapped;
}

static const evc_text_style key_cap_style = {
    .size = 7.5, .colour = EVC_INK, .align = EVC_CENTRE, .bold = true};
static const evc_text_style description_style = {
    .size = 8.5, .colour = EVC_INK, .max_width = EVC_DIALOG_WIDTH / 2.0};

static void draw_key_cap(evc_context *context, const char *key_name, double left, double y,
                         double width, bool pressed) {
    double press_depth = pressed ? 1.8 : 0;
    evc_add_rounded_rectangle(context, left, y - 8 + press_depth, width, 17 - press_depth, 4);
    evc_fill_outlined(context, 0xC9C3D8, EVC_INK, 1);
    evc_add_rounded_rectangle(context, left, y - 8 + press_depth, width, 14.5, 4);
    evc_fill_path(context, pressed ? EVC_GOLD : EVC_WHITE);
    evc_draw_text(context, left + width / 2, y - 0.7 + press_depth, key_cap_style, key_name);
}

/* Draws a cap for each word of `keys`, and returns their total width. If `context` is null, it only
 * measures. */
static double draw_key_caps(evc_context *context, const char *keys, double left, double y,
                            bool pressed) {
    char key_names[48];
    char *remainder;
    snprintf(key_names, sizeof key_names, "%s", keys);
    double total_width = 0;
    for (char *key_name = strtok_r(key_names, " ", &remainder); key_name;
         key_name = strtok_r(nullptr, " ", &remainder)) {
        double width = fmax(17, evc_measure_text_width(key_cap_style, key_name) + 9);
        if (context) {
            draw_key_cap(context, key_name, left + total_width, y, width, pressed);
        }
        total_width += width + 5;
    }
    return total_width;
}

double evc_draw_key_legend(evc_context *context, const evc_key_help *rows, double top,
                           bool pressed) {
    double max_keys_width = 0;
    double max_description_width = 0;
    for (const evc_key_help *row = rows; row->keys; row++) {
        max_keys_width = fmax(max_keys_width, draw_key_caps(nullptr, row->keys, 0, 0, false));
        max_description_width = fmax(
            max_description_width, evc_measure_text_width(description_style, row->description) + 4);
    }
    double column_x = (max_keys_width - max_description_width) / 2;
    for (const evc_key_help *row = rows; row->keys; row++) {
        double y = top + EVC_KEY_ROW_HEIGHT / 2.0;
        double keys_width = draw_key_caps(nullptr, row->keys, 0, 0, false);
        draw_key_caps(context, row->keys, column_x - keys_width, y, pressed);
        evc_draw_text(context, column_x + 4, y, description_style, row->description);
        top += EVC_KEY_ROW_HEIGHT;
    }
    return top;
}

void evc_draw_notice(const evc_screen *screen, evc_context *context, double y_fraction,
                     const char *text) {
    const evc_game *game = screen->viewport.game;
    double zoom = evc_get_dialog_zoom(&screen->viewport);
    double x = game->width / 2.0;
    double y = game->height * y_fraction;
    evc_text_style style = {.size = 10 * zoom,
                            .colour = EVC_WHITE,
                            .align = EVC_CENTRE,
                            .bold = true,
                            .max_width = 2 * x - 40 * zoom};
    double width = fmin(evc_measure_text_width(style, text), style.max_width) + 26 * zoom;
    evc_draw_pill(context, x - width / 2, y - 14 * zoom, width, 28 * zoom);
    evc_draw_text(context, x, y, style, text);
}

void evc_draw_help_overlay(evc_screen *screen, evc_context *context) {
    static const evc_key_help common_help[] = {
        {.keys = "M", .description = "sound on or off"},
        {.keys = "F", .description = "full screen"},
        {.keys = "Q", .description = "quit"},
        {},
    };
    evc_controls_help controls_help = {};
    if (screen->vtable->lists_game_controls) {
        evc_describe_controls(screen->viewport.game, &controls_help);
    }
    const evc_key_help *lists[] = {controls_help.rows, screen->vtable->key_help, common_help};
    evc_key_help rows[MAX_KEY_ROWS + 1] = {};
    int row_count = 0;
    for (size_t i = 0; i < EVC_COUNT_OF(lists); i++) {
        for (const evc_key_help *row = lists[i]; row->keys && row_count < MAX_KEY_ROWS; row++) {
            rows[row_count++] = *row;
        }
    }
    screen->button_count = 0;
    evc_fill_rectangle(context, 0, 0, evc_viewport_get_width(&screen->viewport),
                       evc_viewport_get_height(&screen->viewport), evc_fade_colour(EVC_NIGHT, 0.6));
    evc_begin_dialog(
        screen, context,
        (evc_dialog_layout){.height = 58 + EVC_KEY_ROW_HEIGHT * row_count, .alignment = 0.5});
    evc_draw_text(
        context, 0, 26,
        (evc_text_style){.size = 14, .colour = EVC_INK, .align = EVC_CENTRE, .bold = true}, "Keys");
    evc_draw_key_legend(context, rows, 44, false);
    evc_restore_context(context);
}

void evc_format_game_title(const evc_game *game, char title[EVC_GAME_TITLE_SIZE]) {
    static const char suite_prefix[] = "minatar-";
    const size_t prefix_length = sizeof suite_prefix - 1;
    const bool has_prefix = strncmp(game->name, suite_prefix, prefix_length) == 0;
    snprintf(title, EVC_GAME_TITLE_SIZE, "%s", game->name + (has_prefix ? prefix_length : 0));
    *title = (char)toupper((unsigned char)*title);
    for (char *separator = strpbrk(title, "-_"); separator; separator = strpbrk(separator, "-_")) {
        *separator = ' ';
    }
}
