/* A mole with a miner's lamp, among coins and bats in the galleries of a mine. */
#include "render/art/minatar.h"
#include "render/draw/widgets.h"

enum { ROCK = 0x3B2A4A, TIMBER = 0xA8703F };

static void paint_crystals(evc_context *context, double width, double y, double direction,
                           int seed) {
    EVC_EACH_SPOT (width, 9, seed) {
        const double height = direction * (14 + 16 * spot.size);
        EVC_POLYGON(context, spot.x - 5, y, spot.x - 7, y + 0.7 * height, spot.x, y + height,
                    spot.x + 7, y + 0.7 * height, spot.x + 5, y);
        evc_fill_outlined(context, spot.variation > 0.5 ? 0x6FD8DC : 0xB79BFF, EVC_INK, 1.2);
    }
}

static void paint_mine(evc_context *context, const evc_appearance *appearance) {
    evc_fill_rectangle(context, 0, 0, appearance->width, appearance->height, ROCK);
    for (int row = 1; row <= 8; row++) {
        const double top = get_row_top(row);
        evc_fill_rectangle(context, 0, top, appearance->width, CELL, row % 2 ? 0x6B4D5E : 0x634658);
        EVC_EACH_SPOT (appearance->width, 6, row) {
            evc_add_ellipse(context, spot.x, top + 10 + 24 * spot.variation, 5 + 7 * spot.size, 4);
        }
        evc_fill_path(context, 0x583D52);
        for (int x = (row % 2 ? 2 : 4) * CELL; x < appearance->width; x += 4 * CELL) {
            evc_fill_rectangle(context, x - 3, top, 6, CELL, 0x7A5546);
        }
    }
    for (int row = 1; row <= 9; row++) {
        evc_fill_rectangle(context, 0, get_row_top(row) - 2, appearance->width, 4, TIMBER);
    }
    paint_crystals(context, appearance->width, get_row_top(1) - 4, -1, 40);
    paint_crystals(context, appearance->width, get_row_top(9) + 4, 1, 41);
    evc_paint_hills(context, appearance,
                    (evc_hills){.mean_y = GRID_BOTTOM + 6, .amplitude = 10, .seed = 3}, 0x2B2140);
}

static void draw_background(evc_render_target *target) {
    evc_draw_backdrop(target, paint_mine);
}

static void paint_mole(evc_context *context, const evc_appearance *appearance) {
    for (int side = -1; side <= 1; side += 2) {
        evc_add_ellipse(context, 10 * side, 19, 7, 3.5);
        evc_add_ellipse(context, 19 * side, 7 + side * (2 * appearance->animation_frame - 1), 4, 5);
    }
    evc_fill_outlined(context, 0xFFB3B8, EVC_INK, 1.4);
    evc_add_rounded_rectangle(context, -18, -14, 36, 33, 13);
    fill_shaded(context, appearance->colour, -24, 13);
    evc_add_ellipse(context, 0, -14, 16, 9);
    evc_add_rounded_rectangle(context, -21, -13, 42, 6, 3);
    evc_fill_outlined(context, EVC_PAPER, EVC_INK, 1.4);
    evc_add_circle(context, 0, -16, 5);
    evc_fill_outlined(context, EVC_GOLD, EVC_INK, 1.2);
    evc_paint_eye(context, -7, 0, 4, true);
    evc_paint_eye(context, 7, 0, 4, true);
    evc_add_ellipse(context, 0, 7, 4.5, 3.2);
    evc_fill_outlined(context, 0xFF8FB8, EVC_INK, 1);
}

static void draw_player(evc_render_target *target, const evc_sprite *player) {
    draw_cell_sprite(target, player, paint_mole, EVC_AZURE);
}

/* Streaks behind an entity show its direction, as the observation's trail does. */
static void paint_streaks(evc_context *context) {
    EVC_POLYLINE(context, -25, -7, -36, -7);
    EVC_POLYLINE(context, -27, 0, -44, 0);
    EVC_POLYLINE(context, -25, 7, -36, 7);
    evc_stroke_path(context, evc_fade_colour(EVC_PAPER, 0.5), 2.5);
}

static void paint_bat(evc_context *context, const evc_appearance *appearance) {
    const double tip_y = appearance->animation_frame ? -4 : -16;
    paint_streaks(context);
    for (int side = -1; side <= 1; side += 2) {
        EVC_POLYGON(context, 6 * side, -5, 23 * side, tip_y, 22 * side, tip_y + 18, 16 * side,
                    tip_y / 2 + 11, 8 * side, 11);
        evc_fill_outlined(context, darken_colour(appearance->colour), EVC_INK, 1.4);
    }
    evc_add_circle(context, 1, 1, 12);
    EVC_POLYGON(context, -9, -5, -8, -18, 0, -9);
    EVC_POLYGON(context, 2, -9, 10, -18, 11, -5);
    evc_fill_outlined(context, appearance->colour, EVC_INK, 1.5);
    evc_paint_eye(context, -2, -1, 3.6, true);
    evc_paint_eye(context, 7, -1, 3.6, true);
    EVC_POLYGON(context, -2, 6, 2, 6, 0, 11);
    EVC_POLYGON(context, 4, 6, 8, 6, 6, 11);
    evc_fill_path(context, EVC_WHITE);
}

static void draw_enemy(evc_render_target *target, const evc_sprite *enemy) {
    draw_cell_sprite(target, enemy, paint_bat, 0xFF4F6D);
}

static void paint_gold(evc_context *context, const evc_appearance *) {
    paint_streaks(context);
    evc_paint_coin(context, 0, 0, 17);
}

static void draw_gold(evc_render_target *target, const evc_sprite *gold) {
    draw_cell_sprite(target, gold, paint_gold, EVC_GOLD);
}

static void draw_status(evc_render_target *target) {
    draw_score_and_variable(target, "LEVEL", "level");
}

const evc_art evc_minatar_asterix_art = {
    .game = "minatar-asterix",
    .draw_background = draw_background,
    .sprites = (const evc_sprite_art[]){{.name = "player", .draw = draw_player},
                                        {.name = "enemy", .draw = draw_enemy},
                                        {.name = "gold", .draw = draw_gold},
                                        {}},
    .draw_status = draw_status,
};
