/* A hen at a zebra crossing, and cars seen from above. */
#include "render/art/minatar.h"

enum { CROSSING_LEFT = 4 * CELL, SPEED_COUNT = 5 };

static void paint_verges(evc_context *context, const evc_appearance *appearance) {
    evc_fill_rectangle(context, 0, 0, appearance->width, appearance->height, 0x6CC46A);
    evc_fill_rectangle(context, CROSSING_LEFT, 0, CELL, appearance->height, 0xE8CF9A);
    for (int side = 0; side < 2; side++) {
        EVC_EACH_SPOT (appearance->width, 9, 7 + side) {
            if (fabs(spot.x - CROSSING_LEFT - CELL / 2.0) > CELL) {
                evc_paint_tree(
                    context, spot.x, side ? appearance->height - 14 : get_row_top(1) - 14,
                    42 + 20 * spot.size, spot.variation > 0.5 ? 0x2F9E62 : 0x48B060, 0x7A4630);
            }
        }
    }
}

static void paint_road(evc_context *context, const evc_appearance *appearance) {
    const double top = get_row_top(1), height = 8 * CELL;
    paint_verges(context, appearance);
    evc_fill_rectangle(context, 0, top - 5, appearance->width, height + 10, 0xD5D9E8);
    evc_fill_rectangle(context, 0, top, appearance->width, height, 0x474B66);
    for (int row = 2; row <= 8; row++) {
        for (int x = 0; x < appearance->width; x += CELL) {
            if (x != CROSSING_LEFT) {
                evc_add_rectangle(context, x + 12, get_row_top(row) - 1, CELL - 24, 2);
            }
        }
    }
    evc_fill_path(context, EVC_MIST);
    for (int stripe = 0; stripe < 16; stripe++) {
        evc_add_rectangle(context, CROSSING_LEFT + 2, top + 6 + stripe * CELL / 2.0, CELL - 4, 12);
    }
    evc_fill_path(context, 0x7B819F);
}

static void draw_background(evc_render_target *target) {
    evc_draw_backdrop(target, paint_road);
}

static void paint_hen(evc_context *context, const evc_appearance *appearance) {
    const evc_colour feathers = appearance->colour;
    for (int side = -1; side <= 1; side += 2) {
        evc_add_ellipse(context, 8 * side, 20, 6, 3);
    }
    evc_fill_outlined(context, 0xFFA23C, EVC_INK, 1.2);
    for (int lobe = -1; lobe <= 1; lobe++) {
        evc_add_circle(context, 6 * lobe, lobe ? -17 : -19, 4.2);
    }
    evc_fill_outlined(context, 0xFF4F6D, EVC_INK, 1.2);
    for (int side = -1; side <= 1; side += 2) {
        evc_add_ellipse(context, 18 * side, 5 - 2 * appearance->animation_frame, 5, 9);
    }
    evc_fill_outlined(context, evc_blend_colours(feathers, 0xC98B55, 0.35), EVC_INK, 1.4);
    evc_add_rounded_rectangle(context, -17, -16, 34, 35, 14);
    evc_fill_outlined(context, feathers, EVC_INK, 1.6);
    evc_paint_eye(context, -7, -5, 4, true);
    evc_paint_eye(context, 7, -5, 4, true);
    evc_add_ellipse(context, 0, 9, 2.5, 4);
    evc_fill_path(context, 0xFF4F6D);
    EVC_POLYGON(context, -5, 0, 5, 0, 0, 7);
    evc_fill_outlined(context, EVC_GOLD, EVC_INK, 1);
}

static void draw_chicken(evc_render_target *target, const evc_sprite *chicken) {
    draw_cell_sprite(target, chicken, paint_hen, EVC_PAPER);
}

/* A faster car has a warmer colour and longer streaks. */
static void paint_car(evc_context *context, const evc_appearance *appearance) {
    static const evc_colour colours[SPEED_COUNT] = {0xFF4F6D, 0xFF9E44, 0xFFDD55, EVC_MINT,
                                                    EVC_AZURE};
    const uint32_t speed_index = ((uint32_t)appearance->pose - 1) % SPEED_COUNT;
    const evc_colour colour = colours[speed_index];
    for (int side = -1; side <= 1; side += 2) {
        EVC_POLYLINE(context, -28, 7 * side, -60.0 + 7 * speed_index, 7 * side);
        evc_stroke_path(context, evc_fade_colour(colour, 0.5), 3);
        evc_add_rounded_rectangle(context, -17, 14 * side - 4, 11, 8, 2);
        evc_add_rounded_rectangle(context, 7, 14 * side - 4, 11, 8, 2);
        evc_fill_path(context, EVC_NIGHT);
    }
    evc_add_rounded_rectangle(context, -22, -14, 44, 28, 8);
    evc_fill_outlined(context, colour, EVC_INK, 1.6);
    evc_add_rounded_rectangle(context, -16, -10.5, 27, 21, 6);
    evc_fill_path(context, 0x2B3470);
    evc_add_rounded_rectangle(context, -12, -10.5, 15, 21, 3);
    evc_fill_path(context, lighten_colour(colour));
    evc_add_ellipse(context, 19, -8, 2.2, 3.2);
    evc_add_ellipse(context, 19, 8, 2.2, 3.2);
    evc_fill_path(context, EVC_WHITE);
}

static void draw_car(evc_render_target *target, const evc_sprite *car) {
    evc_drawable drawable = evc_make_drawable(car, paint_car);
    drawable.mirrored = car->value < 0;
    evc_draw_cached(target, drawable);
}

static void draw_status(evc_render_target *target) {
    draw_score_item(target);
    evc_draw_status_item(target, GRID_SIZE * CELL - 150, 140, "TIME",
                         evc_scene_variable(target->scene, "remaining_steps"));
}

const evc_art evc_minatar_freeway_art = {
    .game = "minatar-freeway",
    .draw_background = draw_background,
    .sprites = (const evc_sprite_art[]){{.name = "car", .draw = draw_car},
                                        {.name = "chicken", .draw = draw_chicken},
                                        {}},
    .draw_status = draw_status,
};
