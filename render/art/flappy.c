/* A yellow chick, copper pipes, and a bright morning over farmland. */
#include "render/art/birds.h"

enum { GROUND = 400 };

static void paint_sky(evc_context *context, const evc_appearance *) {
    EVC_GRADIENT(context, {0, 0x3FB4F0}, {330, 0xCFF3F7});
    evc_paint_sun(context, 232, 112, 22, 0xFFF8CF);
    evc_paint_mountain(context, 250, 372, 104, 0xA3D4E8, 0x7DB6DA, 0xF4FDFF);
    evc_paint_mountain(context, 128, 372, 78, 0xA3D4E8, 0x7DB6DA, 0xF4FDFF);
    evc_paint_mountain(context, 36, 372, 118, 0x98CCE6, 0x74AED6, 0xF4FDFF);
}

static void paint_clouds(evc_context *context, const evc_appearance *appearance) {
    EVC_EACH_SPOT (appearance->width, 5, 4) {
        evc_paint_cloud(context, spot.x, 48 + 100 * spot.variation, 52 + 46 * spot.size, EVC_WHITE,
                        0xD8EFFB);
    }
}

static void paint_windmill(evc_context *context, double x, double y) {
    EVC_POLYGON(context, x - 7, y + 4, x - 4, y - 20, x + 4, y - 20, x + 7, y + 4);
    evc_fill_path(context, 0xFFF9E8);
    EVC_POLYGON(context, x - 6, y - 19, x, y - 27, x + 6, y - 19);
    evc_fill_path(context, 0xE58A78);
    EVC_POLYLINE(context, x - 12, y - 29, x + 12, y - 11);
    EVC_POLYLINE(context, x - 9, y - 8, x + 9, y - 32);
    evc_stroke_path(context, 0x5F8F9E, 2.4);
}

static void paint_fields(evc_context *context, const evc_appearance *appearance) {
    const evc_hills far = {.mean_y = 46, .amplitude = 13, .seed = 3};
    const evc_hills near = {.mean_y = 66, .amplitude = 10, .seed = 8};
    paint_windmill(context, 190, evc_get_hills_y(appearance, far, 190));
    evc_paint_hills(context, appearance, far, 0x9FE0A8);
    EVC_EACH_SPOT (appearance->width, 9, 2) {
        evc_paint_tree(context, spot.x, evc_get_hills_y(appearance, near, spot.x),
                       18 + 14 * spot.size, 0x58BD85, 0x44997A);
    }
    evc_paint_hills(context, appearance, near, 0x7BD18C);
}

static void paint_hedge(evc_context *context, const evc_appearance *appearance) {
    EVC_EACH_SPOT (appearance->width, 13, 5) {
        evc_add_circle(context, spot.x, appearance->height + 1, 12 + 12 * spot.size);
    }
    evc_fill_path(context, 0x3FAF6C);
}

static void draw_background(evc_render_target *target) {
    float scroll = target->scene->scroll;
    evc_draw_backdrop(target, paint_sky);
    evc_draw_strip(target, paint_clouds, 640, 70, 150, scroll / 24);
    evc_draw_strip(target, paint_fields, 480, GROUND - 100, 100, scroll / 6);
    evc_draw_strip(target, paint_hedge, 300, GROUND - 24, 26, scroll / 2);
}

static void paint_ground(evc_context *context, const evc_appearance *appearance) {
    evc_fill_rectangle(context, 0, 0, appearance->width, appearance->height, 0xE9B872);
    evc_paint_hills(context, appearance, (evc_hills){.mean_y = 56, .amplitude = 5, .seed = 1},
                    0xDDA35F);
    evc_paint_hills(context, appearance, (evc_hills){.mean_y = 90, .amplitude = 5, .seed = 6},
                    0xCB8C50);
    EVC_EACH_SPOT (appearance->width, 7, 12) {
        evc_add_ellipse(context, spot.x, 38 + 62 * spot.variation, 3 + 4 * spot.size,
                        2.2 + 2 * spot.size);
        evc_fill_path(context, spot.size > 0.5 ? 0xF6D79B : 0xB87A48);
    }
    for (int drop = 4; drop >= 0; drop -= 4) {
        evc_add_rectangle(context, 0, 0, appearance->width, 12 + drop);
        for (int x = 0; x <= appearance->width; x += 24) {
            evc_add_circle(context, x, 8 + drop, 12);
        }
        evc_fill_path(context, drop ? 0xC48A4E : 0x6CCB45);
    }
    evc_fill_rectangle(context, 0, 0, appearance->width, 6, 0xA9EC66);
    evc_fill_rectangle(context, 0, 0, appearance->width, 2, EVC_INK);
}

static void draw_ground(evc_render_target *target, const evc_sprite *ground) {
    evc_draw_strip(target, paint_ground, 288, ground->y - ground->height / 2, ground->height,
                   target->scene->scroll);
}

static void paint_pipe(evc_context *context, const evc_appearance *appearance) {
    static const evc_colour copper[] = {0xFFB48A, 0xF5814F, 0xD9623F, 0xB24A3A};
    static const evc_colour brass[] = {0xFFF0B0, 0xFFCB57, 0xE9A63F, 0xC27F35};
    double half = appearance->width / 2 - 2;
    paint_cylinder(context, half - 2, 20, appearance->height, 0, copper);
    evc_fill_rectangle(context, 2 - half, 22, 2 * half - 4, 7, evc_fade_colour(EVC_INK, 0.25));
    for (int y = 96; y < appearance->height; y += 110) {
        paint_cylinder(context, half - 1, y, 5, 1, copper);
    }
    paint_cylinder(context, half, 2, 20, 3, brass);
    for (int rivet = -1; rivet <= 1; rivet++) {
        evc_add_circle(context, rivet * half * 0.62, 12, 1.9);
    }
    evc_fill_path(context, 0x8F5A2B);
}

static void draw_pipe(evc_render_target *target, const evc_sprite *pipe) {
    draw_cached_pipe(target, pipe, paint_pipe);
}

static void paint_bird(evc_context *context, const evc_appearance *appearance) {
    evc_colour feathers = appearance->colour, shade = evc_blend_colours(feathers, 0xD9552B, 0.35);
    evc_scale(context, appearance->width / 34, appearance->height / 24);
    EVC_ROUNDED_POLYGON(context, -10, -2, -20, -8, -18, -1, -20, 4, -9, 5);
    EVC_ROUNDED_POLYGON(context, 4, -9, 3, -17, -1, -12, -6, -16, -4, -8);
    evc_fill_outlined(context, shade, EVC_INK, 1.4);
    evc_add_ellipse(context, -0.5, 0, 14.5, 11.5);
    evc_fill_and_clip(context, feathers, EVC_INK, 1.5);
    evc_add_ellipse(context, 3, 10, 12, 7);
    evc_fill_path(context, evc_blend_colours(feathers, EVC_WHITE, 0.65));
    evc_add_ellipse(context, -3, -7.5, 5, 1.8);
    evc_fill_path(context, evc_blend_colours(feathers, EVC_WHITE, 0.5));
    evc_add_circle(context, 5, 3.4, 2.4);
    evc_fill_path(context, 0xFF9A7A);
    evc_restore_context(context);
    EVC_POLYGON(context, 12, -1.8, 18, 1, 12, 4);
    evc_fill_outlined(context, 0xFF6B3D, EVC_INK, 1.3);
    evc_paint_eye(context, 6.2, -3.6, 3.9, appearance->pose == BIRD_ALIVE);
    paint_wing(context, appearance, -3.5, 1.5, 0.75, evc_blend_colours(feathers, 0xFF8A1E, 0.45));
}

static void draw_bird(evc_render_target *target, const evc_sprite *bird) {
    draw_animated_bird(target, bird, paint_bird, 0xFFD935, 2);
}

const evc_art evc_flappy_art = {
    .game = "flappy",
    .draw_background = draw_background,
    .sprites = (const evc_sprite_art[]){{.name = "bird", .draw = draw_bird},
                                        {.name = "pipe", .draw = draw_pipe},
                                        {.name = "ground", .draw = draw_ground},
                                        {}},
    .draw_status = evc_draw_large_score,
};
