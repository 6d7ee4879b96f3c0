/* An owl among lit pipes, over a city at night. */
#include "render/art/birds.h"

enum { BOTTOM = 568, NEON = 0x5CF2E0, DANGER = 0xFF5C8A };

static void paint_sky(evc_context *context, const evc_appearance *appearance) {
    EVC_GRADIENT(context, {0, 0x14143C}, {300, 0x43307E}, {BOTTOM, 0xFF8E8E});
    evc_paint_stars(context, appearance->width, 360, 60);
    evc_paint_sun(context, 226, 168, 38, 0xFFF1CC);
    evc_add_circle(context, 212, 156, 8);
    evc_add_circle(context, 240, 182, 10);
    evc_add_circle(context, 238, 150, 4);
    evc_add_circle(context, 211, 186, 4.5);
    evc_fill_path(context, 0xF0DCB4);
    evc_paint_cloud(context, 270, 216, 104, 0x6A55A6, 0x56438F);
    evc_paint_cloud(context, 52, 290, 120, 0x5D4698, 0x503B8A);
}

static void paint_towers(evc_context *context, const evc_appearance *appearance) {
    EVC_EACH_SPOT (appearance->width, 14, 21) {
        double top = round(30 + 90 * spot.size), x = round(spot.x);
        evc_add_rectangle(context, x - 19, top, 38, appearance->height);
        if (spot.variation > 0.4) {
            evc_add_rectangle(context, x - 11, top - 10, 22, 10);
        }
        if (spot.variation > 0.7) {
            evc_add_rectangle(context, x - 1, top - 28, 2, 18);
        }
    }
    evc_fill_path(context, 0x65428F);
}

static void paint_windows(evc_context *context, evc_spot house, double top, double bottom) {
    int index = 0, seed = (int)(1000 * house.variation);
    for (int y = (int)top + 10; y < bottom; y += 16) {
        for (int column = -1; column <= 1; column++) {
            double brightness = evc_get_spot(1, 100, seed, index++).variation;
            if (brightness < 0.55) {
                continue;
            }
            evc_fill_rectangle(context, round(house.x) + 13 * column - 3, y, 6, 8,
                               brightness > 0.75 ? 0xFFD27A : 0x4D3C80);
        }
    }
}

static void paint_houses(evc_context *context, const evc_appearance *appearance) {
    EVC_EACH_SPOT (appearance->width, 9, 33) {
        double top = round(26 + 62 * spot.size), x = round(spot.x);
        if (spot.variation > 0.5) {
            EVC_POLYGON(context, x - 30, top, x, top - 22, x + 30, top);
            evc_add_rectangle(context, x + 12, top - 20, 7, 20);
        }
        evc_add_rectangle(context, x - 26, top, 52, appearance->height);
        evc_fill_path(context, 0x271D52);
        paint_windows(context, spot, top, appearance->height - 24);
    }
    evc_fill_rectangle(context, 0, appearance->height - 22, appearance->width, 22, 0x271D52);
}

static void draw_background(evc_render_target *target) {
    evc_draw_backdrop(target, paint_sky);
    evc_draw_strip(target, paint_towers, 480, BOTTOM - 220, 220, target->scene->scroll / 10);
    evc_draw_strip(target, paint_houses, 560, BOTTOM - 140, 140, target->scene->scroll * 0.3);
}

/* Teeth mark the top and bottom edges as hazards. */
static void paint_teeth(evc_context *context, const evc_appearance *appearance) {
    double base_y = appearance->pose ? appearance->height : 0, tip_y = appearance->height - base_y;
    EVC_POLYGON(context, 0, base_y, appearance->width / 2, tip_y, appearance->width, base_y);
    evc_fill_path(context, DANGER);
}

static void draw_foreground(evc_render_target *target) {
    for (int below = 0; below < 2; below++) {
        float top = below ? BOTTOM - 7 : 0;
        evc_draw_tiled(target,
                       (evc_drawable){.paint = paint_teeth,
                                      .x = -target->scene->scroll,
                                      .y = top,
                                      .appearance = {.width = 32, .height = 7, .pose = below}},
                       0, top, INFINITY, top + 7);
    }
}

static void paint_pipe(evc_context *context, const evc_appearance *appearance) {
    static const evc_colour steel[] = {0x6FD8DC, 0x2FA3B8, 0x23799E, 0x1F5686};
    static const evc_colour iron[] = {0x7C86C4, 0x4C5399, 0x3A3D7C, 0x2D2C63};
    double half = appearance->width / 2 - 2;
    paint_cylinder(context, half - 3, 20, appearance->height, 0, steel);
    evc_fill_rectangle(context, 3 - half, 28, 2 * half - 6, 8, evc_fade_colour(EVC_INK, 0.3));
    for (int y = 120; y < appearance->height; y += 130) {
        paint_cylinder(context, half - 1, y, 9, 2, iron);
    }
    paint_cylinder(context, half, 2, 26, 5, iron);
    for (int glow = 2; glow >= 0; glow--) {
        EVC_POLYLINE(context, 7 - half, 13, half - 7, 13);
        evc_stroke_path(context, glow ? evc_fade_colour(NEON, 0.55 / glow) : 0xE6FFFB,
                        3 + 4 * glow);
    }
}

static void draw_pipe(evc_render_target *target, const evc_sprite *pipe) {
    draw_cached_pipe(target, pipe, paint_pipe);
}

static void paint_owl(evc_context *context, const evc_appearance *appearance) {
    evc_colour feathers = appearance->colour, shade = evc_blend_colours(feathers, 0x7A3550, 0.45);
    evc_scale(context, appearance->width / 40, appearance->height / 26);
    EVC_POLYGON(context, -12, -1, -21, 1, -18, 4, -20, 8, -10, 8);
    evc_fill_outlined(context, shade, EVC_INK, 1.4);
    evc_add_ellipse(context, -2, 2.5, 14.5, 10);
    evc_add_ellipse(context, 7.5, -1.5, 11.5, 10.5);
    EVC_POLYGON(context, -2, -6, -2, -15, 6, -11);
    EVC_POLYGON(context, 10, -11, 18, -14.5, 18, -5);
    evc_fill_and_clip(context, feathers, EVC_INK, 1.5);
    evc_add_ellipse(context, 2, 11, 13, 6);
    evc_add_circle(context, 4, -2, 6.4);
    evc_add_circle(context, 13.5, -2, 6);
    evc_fill_path(context, evc_blend_colours(feathers, EVC_WHITE, 0.75));
    evc_restore_context(context);
    evc_paint_eye(context, 4.4, -2.6, 3.7, appearance->pose == BIRD_ALIVE);
    evc_paint_eye(context, 13.6, -2.6, 3.5, appearance->pose == BIRD_ALIVE);
    EVC_POLYGON(context, 7.4, 1.6, 11.4, 1.6, 9.8, 5.6);
    evc_fill_outlined(context, EVC_GOLD, EVC_INK, 0.9);
    paint_wing(context, appearance, -5, 2, 0.95, shade);
}

static void draw_owl(evc_render_target *target, const evc_sprite *owl) {
    draw_animated_bird(target, owl, paint_owl, 0xFFB066, 2);
}

const evc_art evc_flutter_art = {
    .game = "flutter",
    .draw_background = draw_background,
    .sprites = (const evc_sprite_art[]){{.name = "bird", .draw = draw_owl},
                                        {.name = "pipe", .draw = draw_pipe},
                                        {}},
    .draw_foreground = draw_foreground,
    .draw_status = evc_draw_large_score,
};
