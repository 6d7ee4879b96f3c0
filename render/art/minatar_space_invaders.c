/* A turret on a moon, under a wave of one-eyed saucer pilots. */
#include "render/art/minatar.h"

static void paint_space(evc_context *context, const evc_appearance *appearance) {
    EVC_GRADIENT(context, {0, 0x0E1030}, {330, 0x1E2460}, {GRID_BOTTOM, 0x44408E});
    evc_paint_stars(context, appearance->width, GRID_BOTTOM - 60, 70);
    evc_add_circle(context, 384, 360, 52);
    evc_fill_and_clip(context, 0x39458F, 0x4A58A8, 1.5);
    for (int band = 0; band < 3; band++) {
        evc_fill_rectangle(context, 330, 326 + 26 * band, 110, 7 + 3 * band, 0x323C80);
    }
    evc_restore_context(context);
    evc_paint_hills(context, appearance,
                    (evc_hills){.mean_y = GRID_BOTTOM - 26, .amplitude = 18, .seed = 5}, 0x565AA0);
    evc_fill_rectangle(context, 0, GRID_BOTTOM - 2, appearance->width, CELL + 2, 0x8E93C8);
    EVC_EACH_SPOT (appearance->width, 7, 12) {
        evc_add_ellipse(context, spot.x, GRID_BOTTOM + 12 + 24 * spot.variation, 9 + 12 * spot.size,
                        4);
    }
    evc_fill_path(context, 0x7277B4);
}

static void draw_background(evc_render_target *target) {
    evc_draw_backdrop(target, paint_space);
}

static void paint_cannon(evc_context *context, const evc_appearance *appearance) {
    evc_add_rectangle(context, -5, -20, 10, 16);
    evc_add_rounded_rectangle(context, -8, -23, 16, 6, 2);
    evc_fill_outlined(context, 0xDDE6FF, EVC_INK, 1.5);
    evc_add_rounded_rectangle(context, -20, -13, 40, 30, 12);
    fill_shaded(context, appearance->colour, -8, 6);
    evc_add_circle(context, 0, -1, 5);
    evc_fill_outlined(context, EVC_PAPER, EVC_INK, 1.2);
    evc_add_rounded_rectangle(context, -23, 10, 46, 13, 6.5);
    evc_fill_outlined(context, 0x474B66, EVC_INK, 1.5);
    for (int wheel = 0; wheel < 4; wheel++) {
        evc_add_circle(context, -16.5 + 11 * wheel, 16.5, 3.6);
    }
    evc_fill_path(context, 0xC3CCE8);
}

static void draw_cannon(evc_render_target *target, const evc_sprite *cannon) {
    evc_draw_cached(target, evc_make_hero_drawable(target, cannon, paint_cannon, EVC_GOLD));
}

/* The eye looks in the wave's direction. */
static void paint_alien(evc_context *context, const evc_appearance *appearance) {
    static const evc_colour row_colours[] = {0xFF8FB8, 0xB79BFF, 0x62C8FF, 0x6FE8B5};
    const evc_colour colour = row_colours[(uint32_t)appearance->pose % EVC_COUNT_OF(row_colours)];
    for (int side = -1; side <= 1; side += 2) {
        EVC_POLYLINE(context, 6 * side, -10, 11 * side, -18);
        evc_stroke_path(context, colour, 2);
        evc_add_circle(context, 11 * side, -18, 2.6);
        evc_fill_path(context, lighten_colour(colour));
    }
    evc_add_circle(context, 0, -1, 13);
    evc_fill_outlined(context, colour, EVC_INK, 1.5);
    evc_paint_eye(context, 3, -4, 6, true);
    evc_add_ellipse(context, 0, 11, 21, 7);
    fill_shaded(context, 0xA9B3DC, 7, 14);
    for (int lamp = -1; lamp <= 1; lamp++) {
        evc_add_circle(context, 11 * lamp, 11, 2.4);
        evc_fill_path(context, (lamp != 0) == appearance->animation_frame ? EVC_GOLD : EVC_INK);
    }
}

static void draw_alien(evc_render_target *target, const evc_sprite *alien) {
    draw_cell_sprite(target, alien, paint_alien, 0);
}

static void paint_bullet(evc_context *context, const evc_appearance *appearance) {
    evc_add_rounded_rectangle(context, -8, -19, 16, 38, 8);
    evc_fill_path(context, evc_fade_colour(appearance->colour, 0.35));
    evc_add_rounded_rectangle(context, -3.5, -15, 7, 30, 3.5);
    evc_fill_path(context, lighten_colour(appearance->colour));
}

static void draw_bullet(evc_render_target *target, const evc_sprite *bullet) {
    draw_cell_sprite(target, bullet, paint_bullet, EVC_GOLD);
}

static void paint_bolt(evc_context *context, const evc_appearance *appearance) {
    EVC_POLYGON(context, -2, -20, 10, -20, 3, -4, 11, -4, -5, 21, -1, 3, -10, 3);
    evc_fill_outlined(context, appearance->colour, EVC_PAPER, 1.4);
}

static void draw_enemy_bullet(evc_render_target *target, const evc_sprite *bullet) {
    draw_cell_sprite(target, bullet, paint_bolt, 0xFF4F6D);
}

static void draw_status(evc_render_target *target) {
    draw_score_and_variable(target, "WAVE", "wave");
}

const evc_art evc_minatar_space_invaders_art = {
    .game = "minatar-space-invaders",
    .draw_background = draw_background,
    .sprites = (const evc_sprite_art[]){{.name = "alien", .draw = draw_alien},
                                        {.name = "cannon", .draw = draw_cannon},
                                        {.name = "bullet", .draw = draw_bullet},
                                        {.name = "enemy_bullet", .draw = draw_enemy_bullet},
                                        {}},
    .draw_status = draw_status,
};
