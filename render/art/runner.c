/* A fox running through a canyon at sunset. */
#include "render/art/scenery.h"

enum { BOTTOM = 600, TILE_SIZE = 30, PLAIN = 0, CRUMBLING, SPRINGY, RUNNING = 0, RISING, FALLING };

static void paint_sky(evc_context *context, const evc_appearance *) {
    EVC_GRADIENT(context, {0, 0x6B5CC4}, {200, 0xF08AA4}, {370, 0xFFD796});
    evc_paint_sun(context, 560, 290, 70, 0xFFF3C4);
    evc_paint_cloud(context, 150, 160, 170, 0xFFC4C0, 0xF5A3B5);
    evc_paint_cloud(context, 690, 130, 130, 0xF7B4C6, 0xDD93BC);
    evc_paint_cloud(context, 520, 90, 90, 0xE3A5D0, 0xC288C6);
    evc_paint_cloud(context, 450, 262, 120, 0xFFE0C2, 0xFFC3B0);
}

static void paint_mesas(evc_context *context, const evc_appearance *appearance) {
    EVC_EACH_SPOT (appearance->width, 5, 14) {
        double x = round(spot.x);
        double top = round(8 + 80 * spot.size);
        double half = round(18 + 56 * spot.variation);
        EVC_POLYGON(context, x - half - 74, 170, x - half - 10, top + 62, x - half - 10, top + 16,
                    x - half, top + 16, x - half, top, x + half, top, x + half, top + 28,
                    x + half + 14, top + 28, x + half + 14, top + 66, x + half + 80, 170);
    }
    evc_add_rectangle(context, 0, 160, appearance->width, appearance->height);
    evc_fill_and_clip(context, 0xEE9A94, 0, 0);
    for (int y = 44; y < 160; y += 38) {
        evc_fill_rectangle(context, 0, y, appearance->width, 6, 0xE78E92);
    }
    evc_restore_context(context);
}

static void paint_dunes(evc_context *context, const evc_appearance *appearance) {
    const evc_hills dunes = {.mean_y = 96, .amplitude = 26, .seed = 5};
    const evc_colour dusk = 0xC9718F;
    EVC_EACH_SPOT (appearance->width, 5, 9) {
        double x = round(spot.x);
        double y = evc_get_hills_y(appearance, dunes, x);
        double height = 30 + 26 * spot.size;
        EVC_POLYLINE(context, x, y + 4, x, y - height);
        EVC_POLYLINE(context, x - 14, y - 0.75 * height, x - 14, y - 0.4 * height, x,
                     y - 0.4 * height);
        EVC_POLYLINE(context, x + 14, y - 0.85 * height, x + 14, y - 0.55 * height, x,
                     y - 0.55 * height);
        evc_stroke_path(context, dusk, 8);
    }
    evc_paint_hills(context, appearance, dunes, dusk);
}

static void draw_background(evc_render_target *target) {
    evc_draw_backdrop(target, paint_sky);
    evc_draw_strip(target, paint_mesas, 1200, BOTTOM - 320, 320, target->scene->scroll / 12);
    evc_draw_strip(target, paint_dunes, 1000, BOTTOM - 210, 210, target->scene->scroll / 4);
}

typedef struct platform_colours {
    evc_colour top, shine, wall, brick;
} platform_colours;

static platform_colours get_platform_colours(int kind) {
    if (kind == CRUMBLING) {
        return (platform_colours){
            .top = 0xE8C48C, .shine = 0xFFEBC0, .wall = 0x96644F, .brick = 0xAB765A};
    }
    if (kind == SPRINGY) {
        return (platform_colours){
            .top = 0xFF5FA2, .shine = 0xFFB8D8, .wall = 0x2F4F86, .brick = 0x3B63A0};
    }
    return (platform_colours){
        .top = 0x3CC9A4, .shine = 0x9DF5CF, .wall = 0x553A6E, .brick = 0x674882};
}

static void paint_top_tile(evc_context *context, const evc_appearance *appearance) {
    platform_colours colours = get_platform_colours(appearance->pose);
    evc_fill_rectangle(context, 0, 0, TILE_SIZE, TILE_SIZE,
                       appearance->pose == SPRINGY ? EVC_INK : colours.wall);
    if (appearance->pose == SPRINGY) {
        EVC_POLYLINE(context, 9, 12, 21, 15, 9, 19, 21, 23, 9, 27);
        evc_stroke_path(context, 0xDCE6FF, 2.5);
        evc_add_rectangle(context, 0, 0, TILE_SIZE, 10);
    } else if (appearance->pose == CRUMBLING) {
        EVC_POLYGON(context, 1, 0, 29, 0, 29, 9, 25, 14, 29, 21, 29, 26, 1, 26, 1, 21, -2, 14, 1,
                    9);
    } else {
        evc_add_rectangle(context, 0, 0, TILE_SIZE, 12);
        evc_add_rounded_rectangle(context, 0, 0, 18, 20, 6);
    }
    evc_fill_path(context, colours.top);
    evc_fill_rectangle(context, 0, 2, TILE_SIZE, 3, colours.shine);
    evc_fill_rectangle(context, 0, 0, TILE_SIZE, 2, EVC_INK);
}

/* Only a few bricks are drawn: full rows would add visual noise and enlarge a GIF. */
static void paint_wall(evc_context *context, const evc_appearance *appearance) {
    static const int bricks[][2] = {{10, 0}, {130, 0}, {162, 0}, {146, 1}, {70, 3},
                                    {86, 4}, {190, 7}, {20, 9},  {120, 12}};
    platform_colours colours = get_platform_colours(appearance->pose);
    evc_fill_rectangle(context, 0, 0, appearance->width, appearance->height, colours.wall);
    for (size_t i = 0; i < EVC_COUNT_OF(bricks); i++) {
        evc_fill_rectangle(context, bricks[i][0], 6 + 16 * bricks[i][1], 28, 12, colours.brick);
    }
    if (appearance->pose != CRUMBLING) {
        return;
    }
    EVC_POLYLINE(context, 56, 0, 48, 16, 60, 30, 52, 48);
    EVC_POLYLINE(context, 206, 0, 214, 20, 204, 36, 210, 60);
    evc_stroke_path(context, 0x5E3A3C, 2);
}

static void draw_platform(evc_render_target *target, const evc_sprite *platform) {
    evc_shape box = evc_get_sprite_bounds(platform);
    float wear = platform->value;
    float shake = wear > 0 ? evc_get_animation_frame(target, 2, 2) * 4 - 2 : 0;
    float left = box.left + shake, right = box.right + shake, top = box.top;
    if (wear >= 1) {
        return;
    }
    evc_draw_tiled(
        target,
        (evc_drawable){.paint = paint_wall,
                       .x = left,
                       .y = top + TILE_SIZE,
                       .appearance = {.width = 240, .height = 240, .pose = platform->pose}},
        left, top + TILE_SIZE - 2, right, BOTTOM);
    evc_draw_tiled(
        target,
        (evc_drawable){
            .paint = paint_top_tile,
            .x = left,
            .y = top,
            .appearance = {.width = TILE_SIZE, .height = TILE_SIZE, .pose = platform->pose}},
        left, top, right, top + TILE_SIZE);
    if (wear > 0) {
        evc_fill_aligned_box(target, left, top, right, BOTTOM,
                             evc_fade_colour(0xFF4030, ceilf(4 * wear) / 10));
    }
    evc_fill_aligned_box(target, left, top, left + 2, BOTTOM, EVC_INK);
    evc_fill_aligned_box(target, right - 2, top, right, BOTTOM, EVC_INK);
}

static evc_limb get_leg_pose(const evc_appearance *appearance, int leg_index) {
    if (appearance->pose == RISING) {
        return leg_index ? (evc_limb){.swing = 1.5, .bend = 1.5}
                         : (evc_limb){.swing = -0.5, .bend = 0.5};
    }
    if (appearance->pose == FALLING) {
        return leg_index ? (evc_limb){.swing = 0.8, .bend = 0.4}
                         : (evc_limb){.swing = -0.1, .bend = 0.9};
    }
    return evc_get_running_limb(appearance->animation_frame + leg_index * EVC_RUN_FRAME_COUNT / 2);
}

static void paint_tail(evc_context *context, const evc_appearance *appearance, evc_colour fur) {
    double wag = appearance->pose == RUNNING ? 0.15 * sin(appearance->animation_frame * M_PI_2)
                                             : appearance->pose - 1.5;
    evc_save_context(context);
    evc_translate(context, -6, 3);
    evc_rotate(context, wag);
    EVC_ROUNDED_POLYGON(context, 2, 0, -7, -10, -21, -8, -21, -8, -13, 5);
    evc_fill_and_clip(context, fur, EVC_INK, 1.3);
    evc_add_circle(context, -21, -7, 8);
    evc_fill_path(context, EVC_WHITE);
    evc_restore_context(context);
    evc_restore_context(context);
}

static void paint_fox(evc_context *context, const evc_appearance *appearance) {
    evc_colour fur = appearance->colour, shade = evc_blend_colours(fur, EVC_INK, 0.3);
    evc_scale(context, appearance->width / 30, appearance->height / 30);
    if (appearance->pose == RUNNING) {
        evc_translate(context, 0, 0.9 * cos(appearance->animation_frame * M_PI_2));
    }
    paint_tail(context, appearance, fur);
    evc_paint_limb(context, -1, 5, 8, get_leg_pose(appearance, 0), shade, 0x5B3A4A);
    evc_add_ellipse(context, -1, 2, 7.5, 6.5);
    evc_fill_outlined(context, fur, EVC_INK, 1.3);
    evc_paint_limb(context, -1, 5, 8, get_leg_pose(appearance, 1), fur, EVC_WHITE);
    EVC_POLYGON(context, 3, -12, 7, -20, 11, -10);
    evc_fill_outlined(context, shade, EVC_INK, 1.3);
    EVC_POLYGON(context, -6, -7, -5, -20, 3, -13);
    EVC_ROUNDED_POLYGON(context, -7, -15, 10, -15, 12, -8, 19, -6, 13, 2, -7, 2);
    evc_fill_and_clip(context, fur, EVC_INK, 1.3);
    evc_add_ellipse(context, 9, 0, 12, 4.6);
    EVC_POLYGON(context, -3.6, -12, -3.4, -16.5, -0.4, -13.6);
    evc_fill_path(context, 0xFFF3E6);
    evc_restore_context(context);
    evc_add_circle(context, 16.4, -5.4, 1.9);
    evc_fill_path(context, EVC_INK);
    evc_paint_eye(context, 6, -8.4, 3, true);
}

static void draw_fox(evc_render_target *target, const evc_sprite *hero) {
    evc_drawable fox = evc_make_hero_drawable(target, hero, paint_fox, 0xFF7F24);
    fox.appearance.pose = hero->pose == RUNNING ? RUNNING : hero->value < 0 ? RISING : FALLING;
    if (hero->pose == RUNNING) {
        fox.appearance.animation_frame = evc_get_animation_frame(target, 2, EVC_RUN_FRAME_COUNT);
    }
    evc_draw_cached(target, fox);
}

static void draw_status(evc_render_target *target) {
    evc_draw_large_score(target);
    evc_draw_status_item(target, 12, 96, "", evc_scene_variable(target->scene, "coins"));
}

const evc_art evc_runner_art = {
    .game = "runner",
    .draw_background = draw_background,
    .sprites = (const evc_sprite_art[]){{.name = "platform", .draw = draw_platform},
                                        {.name = "coin", .draw = evc_draw_coin},
                                        {.name = "hero", .draw = draw_fox},
                                        {}},
    .draw_status = draw_status,
};
