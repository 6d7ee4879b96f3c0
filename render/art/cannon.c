/* A small galleon on a tropical sea. */
#include "render/art/scenery.h"

enum { WIDTH = 550, HORIZON = 318, GULL_FRAME_COUNT = 6, WOOD = 0x9C5A36, IRON = 0x454A6B };

static void paint_palm(evc_context *context, double x, double y, double lean) {
    evc_move_to(context, x, y);
    evc_bend_to(context, x, y - 16, x + lean, y - 26);
    for (int side = -1; side <= 1; side += 2) {
        for (int frond = 0; frond < 2; frond++) {
            evc_move_to(context, x + lean, y - 26);
            evc_bend_to(context, x + lean + 8 * side, y - 30 - 6 * frond,
                        x + lean + (13 - frond) * side, y - 20 - 11 * frond);
        }
    }
    evc_stroke_path(context, 0x7CC4C4, 3);
}

static void paint_sky(evc_context *context, const evc_appearance *appearance) {
    EVC_GRADIENT(context, {0, 0x2F8FE8}, {HORIZON, 0xC9F1FA});
    evc_paint_sun(context, 470, 74, 22, 0xFFFBE0);
    paint_palm(context, 436, HORIZON - 12, -7);
    paint_palm(context, 456, HORIZON - 9, 8);
    evc_add_ellipse(context, 440, HORIZON + 4, 62, 20);
    evc_add_ellipse(context, 270, HORIZON + 4, 34, 11);
    evc_fill_path(context, 0x8FD0CF);
    evc_fill_rectangle(context, 0, HORIZON, appearance->width, appearance->height, 0x74D3EC);
}

static void paint_clouds(evc_context *context, const evc_appearance *appearance) {
    EVC_EACH_SPOT (appearance->width, 5, 11) {
        evc_paint_cloud(context, spot.x, 56 + 120 * spot.variation, 60 + 55 * spot.size, 0xEAF7FF,
                        0xC6E6FA);
    }
}

static void paint_gull(evc_context *context, const evc_appearance *appearance) {
    double lift = sin(2 * M_PI * appearance->animation_frame / GULL_FRAME_COUNT);
    evc_scale(context, appearance->width / 24, appearance->width / 24);
    for (int is_fill = 0; is_fill < 2; is_fill++) {
        for (int side = -1; side <= 1; side += 2) {
            evc_move_to(context, 0, 0);
            evc_bend_to(context, 4 * side, -5 - 3 * lift, 12 * side, -2 - 6 * lift);
        }
        evc_stroke_path(context, is_fill ? EVC_WHITE : 0x4A6FA8, is_fill ? 2 : 3.6);
    }
}

static void draw_gulls(evc_render_target *target) {
    for (int i = 0; i < 3; i++) {
        double time = target->frame;
        double x = fmod(190 + 47 * i * i + time * (0.7 + 0.1 * i), WIDTH + 80);
        evc_appearance appearance = {
            .width = 24 - 4 * i,
            .height = 12,
            .animation_frame =
                (evc_get_animation_frame(target, 3, GULL_FRAME_COUNT) + 2 * i) % GULL_FRAME_COUNT};
        evc_draw_cached(target, (evc_drawable){.paint = paint_gull,
                                               .x = x - 40,
                                               .y = 62 + 17 * (i % 2) + 5 * sin(time / 25 + i),
                                               .appearance = appearance});
    }
}

static void paint_waves(evc_context *context, const evc_appearance *appearance) {
    const int crest_count = 4;
    double step = appearance->width / crest_count;
    for (int is_water = 0; is_water < 2; is_water++) {
        evc_move_to(context, -step, appearance->height + 1);
        for (int crest = -1; crest <= crest_count; crest++) {
            double x = crest * step, y = 1 + 3 * is_water;
            evc_line_to(context, x, y);
            evc_curve_to(context, x + step / 4, y + 11, x + step * 0.75, y + 11, x + step, y);
        }
        evc_line_to(context, appearance->width + step, appearance->height + 1);
        evc_fill_path(context,
                      evc_blend_colours(appearance->colour, EVC_WHITE, is_water ? 0 : 0.75));
    }
}

/* Band 0 is the farthest. Adjacent bands scroll in opposite directions and oscillate out of phase.
 */
static void draw_water(evc_render_target *target, int band) {
    static const evc_colour colours[] = {0x3DB8E3, 0x2397D4, 0x1B74BC};
    double time = target->frame;
    float top = roundf(328 + 24 * band + 2 * sin(time / 14 + 2 * band)), period = 160 + 40 * band;
    float x = fmod(time * (band == 1 ? 0.7 : -0.5 - 0.3 * band), period);
    evc_draw_tiled(
        target,
        (evc_drawable){.paint = paint_waves,
                       .x = x,
                       .y = top,
                       .appearance = {.width = period, .height = 44, .colour = colours[band]}},
        0, top, INFINITY, top + 44);
}

static void draw_background(evc_render_target *target) {
    evc_draw_backdrop(target, paint_sky);
    evc_draw_strip(target, paint_clouds, 900, 40, 180, target->frame / 6.0);
    draw_gulls(target);
    for (int band = 0; band < 3; band++) {
        draw_water(target, band);
    }
}

static void paint_blocker(evc_context *context, const evc_appearance *appearance) {
    double radius = appearance->width / 2;
    evc_add_star(context, 0, 0, radius * 1.15, radius * 0.62, 8);
    evc_add_circle(context, 0, 0, radius * 0.8);
    evc_fill_outlined(context, appearance->pose ? 0xA9B0CC : 0xE8344E, EVC_INK, 1.3);
    evc_add_circle(context, 0, 0, radius * 0.52);
    evc_fill_path(context, EVC_INK);
    EVC_POLYLINE(context, -radius / 4, -radius / 4, radius / 4, radius / 4);
    EVC_POLYLINE(context, -radius / 4, radius / 4, radius / 4, -radius / 4);
    evc_stroke_path(context, EVC_WHITE, radius / 6);
}

static void draw_blocker(evc_render_target *target, const evc_sprite *blocker) {
    evc_draw_cached(target, evc_make_drawable(blocker, paint_blocker));
}

static void paint_ball(evc_context *context, const evc_appearance *appearance) {
    double radius = appearance->width / 2;
    evc_add_circle(context, 0, 0, radius * 0.86);
    evc_fill_and_clip(context, appearance->colour, EVC_INK, radius * 0.16);
    evc_fill_rectangle(context, -radius, -radius / 5, 2 * radius, radius / 2.5, EVC_CORAL);
    evc_add_circle(context, -radius / 4, -radius / 2, radius / 5);
    evc_fill_path(context, EVC_WHITE);
    evc_restore_context(context);
}

static void draw_ball(evc_render_target *target, const evc_sprite *ball) {
    evc_draw_cached(target, evc_make_hero_drawable(target, ball, paint_ball, IRON));
}

static void paint_barrel(evc_context *context, const evc_appearance *appearance) {
    double muzzle = appearance->width;
    evc_add_circle(context, -13, 0, 3);
    EVC_ROUNDED_POLYGON(context, -12, -10, muzzle, -7, muzzle, -7, muzzle, 7, muzzle, 7, -12, 10);
    evc_fill_outlined(context, appearance->colour, EVC_INK, 1.6);
    EVC_POLYLINE(context, 0, -5, muzzle - 6, -3.6);
    evc_stroke_path(context, evc_blend_colours(appearance->colour, EVC_WHITE, 0.45), 2);
    evc_add_rounded_rectangle(context, muzzle - 4, -9, 5, 18, 2);
    evc_add_rounded_rectangle(context, muzzle * 0.35, -9, 2.5, 18, 1);
    evc_fill_outlined(context, EVC_GOLD, EVC_INK, 1.2);
}

/* The origin is the muzzle. The first two frames have a flash; the puffs then drift and shrink. */
static void paint_smoke(evc_context *context, const evc_appearance *appearance) {
    double age = appearance->animation_frame, size = 9 - fabs(age - 2) * 1.3;
    evc_add_circle(context, 10 + 3 * age, 0, size);
    evc_add_circle(context, 5 + 2 * age, -6 - age, 0.7 * size);
    evc_add_circle(context, 6 + 2 * age, 6 + age, 0.6 * size);
    evc_fill_outlined(context, EVC_WHITE, 0xA9C4E0, 1.2);
    if (age > 1) {
        return;
    }
    evc_add_star(context, 11, 0, 16 - 5 * age, 7 - 2 * age, 7);
    evc_fill_outlined(context, 0xFFF3B0, 0xFF8A1E, 1.5);
}

/* The ball's angle is proportional to the time since it was fired. */
static void draw_smoke(evc_render_target *target, const evc_sprite *barrel) {
    const evc_scene *scene = target->scene;
    for (const evc_sprite *ball = scene->sprites; ball < scene->sprites + scene->sprite_count;
         ball++) {
        if (strcmp(ball->name, "ball") != 0 || !(ball->angle >= 0 && ball->angle < 3.3)) {
            continue;
        }
        evc_draw_cached(
            target, (evc_drawable){.paint = paint_smoke,
                                   .x = barrel->x + barrel->width * cosf(barrel->angle),
                                   .y = barrel->y + barrel->width * sinf(barrel->angle),
                                   .appearance = {.width = 40,
                                                  .height = 40,
                                                  .animation_frame = (int32_t)(2.4 * ball->angle)},
                                   .angle = barrel->angle});
    }
}

static void draw_barrel(evc_render_target *target, const evc_sprite *barrel) {
    evc_draw_cached(target, evc_make_hero_drawable(target, barrel, paint_barrel, IRON));
    if (!target->ghost_colour) {
        draw_smoke(target, barrel);
    }
}

/* The rigging is behind the barrel's pivot, so no trajectory crosses it. */
static void paint_rigging(evc_context *context, const evc_appearance *appearance) {
    double ripple = 2.5 * sin(appearance->animation_frame * M_PI / 3);
    evc_add_rounded_rectangle(context, -34, -138, 4, 156, 2);
    evc_fill_outlined(context, WOOD, EVC_INK, 1.4);
    for (int upper = 0; upper < 2; upper++) {
        double top = upper ? -118 : -80, bottom = upper ? -88 : -28, half = upper ? 15 : 21;
        evc_move_to(context, -34 - half, top);
        evc_line_to(context, -34 + half, top);
        evc_curve_to(context, -24 + half, top + 10, -24 + half, bottom - 10, -33 + half, bottom);
        evc_line_to(context, -33 - half, bottom);
        evc_curve_to(context, -27 - half, bottom - 10, -27 - half, top + 10, -34 - half, top);
        evc_fill_and_clip(context, EVC_PAPER, EVC_INK, 1.4);
        for (int y = (int)top + 7; y < bottom - 6; y += 16) {
            evc_fill_rectangle(context, -60, y, 60, 7, 0xF0534F);
        }
        evc_restore_context(context);
    }
    EVC_ROUNDED_POLYGON(context, -30, -138, -30, -138, -18, -138 + ripple, -6, -132 - ripple, -6,
                        -132 - ripple, -18, -127 + ripple, -30, -126, -30, -126);
    evc_fill_outlined(context, EVC_GOLD, EVC_INK, 1.2);
}

static void paint_ship(evc_context *context, const evc_appearance *appearance) {
    paint_rigging(context, appearance);
    EVC_POLYGON(context, -6, -2, 6, -2, 13, 18, -13, 18);
    evc_fill_outlined(context, 0xC9834A, EVC_INK, 1.5);
    evc_add_circle(context, 0, 0, 3.6);
    evc_fill_outlined(context, EVC_GOLD, EVC_INK, 1.3);
    EVC_ROUNDED_POLYGON(context, -57, 0, -57, 0, -30, 0, -30, 0, -24, 16, 44, 18, 74, 17, 74, 17,
                        56, 64, -52, 64);
    evc_fill_and_clip(context, WOOD, EVC_INK, 2);
    for (int y = 32; y < 64; y += 9) {
        evc_fill_rectangle(context, -60, y, 140, 1.5, 0x74402C);
    }
    evc_fill_rectangle(context, -60, 20, 140, 4, EVC_GOLD);
    evc_fill_rectangle(context, -60, 3, 34, 3, EVC_GOLD);
    evc_restore_context(context);
    for (int x = -32; x < 50; x += 24) {
        evc_add_circle(context, x, 36, 3.6);
    }
    evc_fill_outlined(context, EVC_INK, 0xE9A63F, 1.6);
}

/* Redraws the two nearer water bands over the hull only, since elsewhere they could hide coins. */
static void draw_ship(evc_render_target *target, const evc_sprite *ship) {
    evc_drawable drawable = evc_make_drawable(ship, paint_ship);
    drawable.appearance.animation_frame = evc_get_animation_frame(target, 4, 6);
    evc_draw_cached(target, drawable);
    if (target->bare) {
        return;
    }
    evc_save_context(target->context);
    evc_add_rectangle(target->context, 0, 0, round((ship->x + 80) * target->scale_x),
                      target->height);
    evc_clip_to_path(target->context);
    for (int band = 1; band < 3; band++) {
        draw_water(target, band);
    }
    evc_restore_context(target->context);
}

static void draw_status(evc_render_target *target) {
    const evc_scene *scene = target->scene;
    double level = evc_scene_variable(scene, "level");
    float right = level > 0 ? evc_draw_status_item(target, 8, 102, "LEVEL", level) : 2;
    right = evc_draw_status_item(target, right + 6, 112, "TARGET",
                                 evc_scene_variable(scene, "coins_to_win"));
    right =
        evc_draw_status_item(target, right + 6, 104, "SHOTS", evc_scene_variable(scene, "shots"));
    evc_draw_status_item(target, right + 6, 68, "", evc_scene_variable(scene, "coins"));
}

const evc_art evc_cannon_art = {
    .game = "cannon",
    .draw_background = draw_background,
    .sprites = (const evc_sprite_art[]){{.name = "coin", .draw = evc_draw_coin},
                                        {.name = "blocker", .draw = draw_blocker},
                                        {.name = "ball", .draw = draw_ball},
                                        {.name = "barrel", .draw = draw_barrel},
                                        {.name = "ship", .draw = draw_ship},
                                        {}},
    .draw_status = draw_status,
};
