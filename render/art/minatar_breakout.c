/* A robot paddle and glazed bricks, in a neon-lit arena. */
#include "render/art/minatar.h"

enum { NEON = 0x5CF2E0 };

static void paint_arena(evc_context *context, const evc_appearance *appearance) {
    EVC_GRADIENT(context, {0, 0x14143C}, {340, 0x2E2466}, {GRID_BOTTOM, 0x65308A});
    for (int i = 0; i <= GRID_SIZE; i++) {
        evc_add_rectangle(context, i * CELL - 0.5, GRID_TOP, 1, GRID_BOTTOM - GRID_TOP);
        evc_add_rectangle(context, 0, get_row_top(i) - 0.5, appearance->width, 1);
    }
    evc_fill_path(context, evc_fade_colour(0xB79BFF, 0.16));
    for (int glow = 2; glow >= 0; glow--) {
        EVC_POLYLINE(context, 0, GRID_BOTTOM, 0, GRID_TOP, appearance->width, GRID_TOP,
                     appearance->width, GRID_BOTTOM);
        evc_stroke_path(context, glow ? evc_fade_colour(NEON, 0.3 / glow) : NEON, 3 + 5 * glow);
    }
    evc_fill_rectangle(context, 0, GRID_BOTTOM, appearance->width, CELL, EVC_NIGHT);
    for (int x = -24; x < appearance->width; x += 32) {
        EVC_POLYGON(context, x, GRID_BOTTOM + 10, x + 10, GRID_BOTTOM, x + 26, GRID_BOTTOM, x + 16,
                    GRID_BOTTOM + 10);
    }
    evc_fill_path(context, EVC_GOLD);
}

static void draw_background(evc_render_target *target) {
    evc_draw_backdrop(target, paint_arena);
}

static void paint_paddle(evc_context *context, const evc_appearance *appearance) {
    for (int side = -1; side <= 1; side += 2) {
        evc_add_circle(context, 12 * side, 16, 6.5);
    }
    evc_fill_outlined(context, 0xC3CCE8, EVC_INK, 1.6);
    evc_add_rounded_rectangle(context, -19, -15, 38, 29, 7);
    fill_shaded(context, appearance->colour, -24, 8);
    evc_add_rounded_rectangle(context, -23, -23, 46, 10, 5);
    fill_shaded(context, 0xDDE6FF, -20, -16);
    evc_paint_eye(context, -7, -3, 5, true);
    evc_paint_eye(context, 7, -3, 5, true);
}

static void draw_paddle(evc_render_target *target, const evc_sprite *paddle) {
    evc_draw_cached(target, evc_make_hero_drawable(target, paddle, paint_paddle, EVC_AZURE));
}

static void paint_brick(evc_context *context, const evc_appearance *appearance) {
    static const evc_colour row_colours[] = {0xFF5C8A, 0xFFA23C, EVC_MINT};
    const evc_colour colour = row_colours[(uint32_t)appearance->pose % EVC_COUNT_OF(row_colours)];
    evc_add_rounded_rectangle(context, -22, -22, 44, 44, 7);
    fill_shaded(context, colour, -16, 15);
    EVC_POLYLINE(context, -14, 0, -6, -9);
    EVC_POLYLINE(context, -13, 7, 1, -9);
    evc_stroke_path(context, lighten_colour(colour), 2.5);
}

static void draw_brick(evc_render_target *target, const evc_sprite *brick) {
    evc_draw_cached(target, evc_make_drawable(brick, paint_brick));
}

static void paint_ball(evc_context *context, const evc_appearance *appearance) {
    evc_add_circle(context, 0, 0, 22);
    evc_fill_path(context, evc_fade_colour(appearance->colour, 0.25));
    evc_add_circle(context, 0, 0, 15);
    evc_fill_outlined(context, appearance->colour, EVC_INK, 1.6);
    evc_add_circle(context, -4, -4, 6);
    evc_fill_path(context, EVC_WHITE);
}

static void draw_ball(evc_render_target *target, const evc_sprite *ball) {
    evc_draw_cached(target, evc_make_hero_drawable(target, ball, paint_ball, 0xFFE98A));
}

static void paint_trail(evc_context *context, const evc_appearance *appearance) {
    evc_add_circle(context, 0, 0, 9);
    evc_fill_path(context, evc_fade_colour(appearance->colour, 0.45));
}

static void draw_trail(evc_render_target *target, const evc_sprite *trail) {
    evc_draw_cached(target, evc_make_hero_drawable(target, trail, paint_trail, 0xFFE98A));
}

static void draw_status(evc_render_target *target) {
    draw_score_item(target);
}

const evc_art evc_minatar_breakout_art = {
    .game = "minatar-breakout",
    .draw_background = draw_background,
    .sprites = (const evc_sprite_art[]){{.name = "brick", .draw = draw_brick},
                                        {.name = "paddle", .draw = draw_paddle},
                                        {.name = "ball", .draw = draw_ball},
                                        {.name = "trail", .draw = draw_trail},
                                        {}},
    .draw_status = draw_status,
};
