/* A balancing act on a circus stage. */
#include "render/art/scenery.h"

enum { FLOOR_Y = 334, VELVET = 0xD8384F, DARK_VELVET = 0xA8243F, WHEEL_RADIUS = 10, WHEEL_X = 21 };

static void paint_tent(evc_context *context, const evc_appearance *appearance) {
    double centre_x = appearance->width / 2;
    evc_fill_rectangle(context, 0, 0, appearance->width, appearance->height, 0x232A5C);
    for (int stripe = -8; stripe < 8; stripe += 2) {
        EVC_POLYGON(context, centre_x, -420, centre_x + 58 * (stripe + 0.5), FLOOR_Y,
                    centre_x + 58 * (stripe + 1.5), FLOOR_Y);
    }
    evc_fill_path(context, 0x2B3470);
    for (int side = -1; side <= 1; side += 2) {
        EVC_POLYGON(context, centre_x + side * 250, 0, centre_x + side * 215, 0,
                    centre_x - side * 170, FLOOR_Y, centre_x + side * 130, FLOOR_Y);
        evc_fill_path(context, evc_fade_colour(0xFFE9B8, 0.11));
    }
}

static void paint_boards(evc_context *context, const evc_appearance *appearance) {
    double centre_x = appearance->width / 2;
    evc_fill_rectangle(context, 0, FLOOR_Y, appearance->width, 30, 0xC98B55);
    evc_add_ellipse(context, centre_x, FLOOR_Y + 13, 190, 12);
    evc_fill_path(context, 0xE8B475);
    for (int board = -9; board <= 9; board++) {
        EVC_POLYLINE(context, centre_x + 36 * board, FLOOR_Y, centre_x + 42 * board, FLOOR_Y + 30);
    }
    evc_stroke_path(context, evc_fade_colour(0x7A4630, 0.4), 1);
    evc_fill_rectangle(context, 0, FLOOR_Y + 28, appearance->width, appearance->height,
                       DARK_VELVET);
    evc_fill_rectangle(context, 0, FLOOR_Y + 28, appearance->width, 4, EVC_GOLD);
    for (int x = 30; x < appearance->width; x += 60) {
        evc_add_star(context, x, FLOOR_Y + 50, 9, 4, 5);
    }
    evc_fill_path(context, EVC_GOLD);
}

static void paint_curtain(evc_context *context) {
    evc_move_to(context, -4, 0);
    evc_line_to(context, 96, 0);
    evc_curve_to(context, 92, 90, 60, 160, 16, 200);
    evc_curve_to(context, 26, 240, 28, 290, 26, FLOOR_Y);
    evc_line_to(context, -4, FLOOR_Y);
    evc_fill_and_clip(context, VELVET, EVC_INK, 1.5);
    for (int fold = 0; fold < 3; fold++) {
        evc_move_to(context, 18 + 26 * fold, 0);
        evc_curve_to(context, 18 + 24 * fold, 90, 10 + 16 * fold, 160, 2 + 4 * fold, 200);
        evc_line_to(context, 12 * fold - 4, FLOOR_Y);
    }
    evc_stroke_path(context, DARK_VELVET, 5);
    evc_restore_context(context);
    evc_add_rounded_rectangle(context, -6, 195, 27, 9, 4);
    evc_fill_outlined(context, EVC_GOLD, EVC_INK, 1.2);
}

static void paint_stage(evc_context *context, const evc_appearance *appearance) {
    paint_tent(context, appearance);
    paint_boards(context, appearance);
    for (int side = 0; side < 2; side++) {
        paint_curtain(context);
        evc_translate(context, appearance->width, 0);
        evc_scale(context, -1, 1);
    }
    for (int swag = 0; swag * 40 < appearance->width; swag++) {
        evc_add_rounded_rectangle(context, 40 * swag, -20, 40, 48, 20);
        evc_fill_outlined(context, swag % 2 ? EVC_PAPER : VELVET, EVC_INK, 1.2);
    }
}

static void draw_background(evc_render_target *target) {
    evc_draw_backdrop(target, paint_stage);
}

/* The rail, with a marker at each limit of the cart's position. */
static void paint_track(evc_context *context, const evc_appearance *appearance) {
    double half = appearance->width / 2, rail = appearance->height / 2 + WHEEL_RADIUS;
    evc_add_rounded_rectangle(context, -half - 36, rail, 2 * half + 72, 7, 3);
    evc_fill_outlined(context, 0xC3CCE8, EVC_INK, 1.5);
    for (int tick = -4; tick <= 4; tick++) {
        EVC_POLYLINE(context, half * tick / 5, rail + 2, half * tick / 5, rail + 5);
    }
    evc_stroke_path(context, 0x6A739E, 1.5);
    for (int side = -1; side <= 1; side += 2) {
        EVC_POLYGON(context, side * half, rail + 3, side * half + 7, rail + 16, side * half - 7,
                    rail + 16);
    }
    evc_fill_outlined(context, EVC_CORAL, EVC_INK, 1.5);
}

static void draw_track(evc_render_target *target, const evc_sprite *track) {
    evc_draw_cached(target, evc_make_drawable(track, paint_track));
}

static void paint_cart(evc_context *context, const evc_appearance *appearance) {
    double half = appearance->width / 2, top = -appearance->height / 2;
    evc_add_rounded_rectangle(context, -half + 1, top + 1, appearance->width - 2,
                              appearance->height - 2, 7);
    evc_fill_and_clip(context, appearance->colour, EVC_INK, 2);
    evc_fill_rectangle(context, -half, top, appearance->width, 6,
                       evc_blend_colours(appearance->colour, EVC_WHITE, 0.5));
    evc_fill_rectangle(context, -half, -top - 8, appearance->width, 8,
                       evc_blend_colours(appearance->colour, EVC_INK, 0.25));
    evc_restore_context(context);
    evc_add_star(context, 0, 2, 8.5, 3.8, 5);
    evc_fill_path(context, EVC_PAPER);
}

static void paint_wheel(evc_context *context, const evc_appearance *appearance) {
    evc_add_circle(context, 0, 0, appearance->width / 2 - 1.5);
    evc_fill_outlined(context, EVC_PAPER, EVC_INK, 2);
    evc_add_star(context, 0, 0, appearance->width / 2 - 2, 2.4, 4);
    evc_fill_path(context, VELVET);
}

static void draw_cart(evc_render_target *target, const evc_sprite *cart) {
    evc_draw_cached(target, evc_make_hero_drawable(target, cart, paint_cart, EVC_MINT));
    for (int side = -1; side <= 1; side += 2) {
        evc_draw_cached(target, (evc_drawable){.paint = paint_wheel,
                                               .x = cart->x + side * WHEEL_X,
                                               .y = cart->y + cart->height / 2,
                                               .appearance = {.width = 2 * WHEEL_RADIUS,
                                                              .height = 2 * WHEEL_RADIUS},
                                               .angle = cart->x / WHEEL_RADIUS});
    }
}

static void paint_pole(evc_context *context, const evc_appearance *appearance) {
    double half = appearance->width / 2 - 1, end = appearance->height / 2;
    evc_add_rounded_rectangle(context, -half, -end, 2 * half, appearance->height, half);
    evc_fill_and_clip(context, EVC_PAPER, EVC_INK, 1.5);
    for (int y = (int)-end; y < end; y += 18) {
        EVC_POLYGON(context, -half, y + 6, half, y, half, y + 9, -half, y + 15);
    }
    evc_fill_path(context, appearance->colour);
    evc_restore_context(context);
    evc_add_circle(context, 0, -end + 4, half + 3);
    evc_add_circle(context, 0, end, half + 2);
    evc_fill_outlined(context, EVC_GOLD, EVC_INK, 1.5);
    evc_add_circle(context, -2, -end + 2, 2);
    evc_fill_path(context, EVC_WHITE);
    evc_add_circle(context, 0, end, 2);
    evc_fill_path(context, EVC_INK);
}

static void draw_pole(evc_render_target *target, const evc_sprite *pole) {
    evc_draw_cached(target, evc_make_hero_drawable(target, pole, paint_pole, EVC_CORAL));
}

static void draw_status(evc_render_target *target) {
    evc_draw_number(target, target->scene->game->width / 2.0f, 72,
                    (evc_text_style){.size = 32, .colour = EVC_WHITE, .align = EVC_CENTRE},
                    target->scene->score);
}

const evc_art evc_cartpole_art = {
    .game = "cartpole",
    .draw_background = draw_background,
    .sprites = (const evc_sprite_art[]){{.name = "track", .draw = draw_track},
                                        {.name = "cart", .draw = draw_cart},
                                        {.name = "pole", .draw = draw_pole},
                                        {}},
    .draw_status = draw_status,
};
