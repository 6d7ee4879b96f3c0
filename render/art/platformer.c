/* A scout crosses floating islands, high over a pine forest and a river of lava. */
#include "render/art/scenery.h"

enum { BOTTOM = 480, ISLAND = 0, PLANK, LIFT, SPIKE_WIDTH = 20, END_WIDTH = 14 };
enum { STANDING, RUNNING, RISING, FALLING, HURT, CHEERING };

static void paint_sky(evc_context *context, const evc_appearance *appearance) {
    EVC_GRADIENT(context, {0, 0x58C4DC}, {250, 0xF2F7D4});
    evc_paint_sun(context, 620, 120, 36, 0xFFFDE6);
    evc_paint_cloud(context, 130, 140, 140, EVC_WHITE, 0xDCF3F0);
    evc_paint_cloud(context, 400, 90, 90, EVC_WHITE, 0xD2F0F2);
    evc_paint_cloud(context, 720, 178, 120, EVC_WHITE, 0xE4F5EC);
    evc_paint_mountain(context, 470, 410, 170, 0xC2E4DA, 0xA5CFD2, 0xFAFFF8);
    evc_paint_mountain(context, 60, 410, 180, 0xC2E4DA, 0xA5CFD2, 0xFAFFF8);
    evc_paint_mountain(context, 250, 410, 245, 0xA9D8D4, 0x86BCCB, 0xFAFFF8);
    evc_paint_mountain(context, 670, 410, 205, 0xA9D8D4, 0x86BCCB, 0xFAFFF8);
    evc_fill_rectangle(context, 0, 408, appearance->width, appearance->height, 0x8CCBB8);
}

static void paint_foothills(evc_context *context, const evc_appearance *appearance) {
    evc_paint_hills(context, appearance, (evc_hills){.mean_y = 32, .amplitude = 26, .seed = 7},
                    0x8CCBB8);
}

static void paint_forest(evc_context *context, const evc_appearance *appearance) {
    const evc_hills land = {.mean_y = 100, .amplitude = 14, .seed = 2};
    EVC_EACH_SPOT (appearance->width, 11, 17) {
        evc_paint_pine(context, spot.x, evc_get_hills_y(appearance, land, spot.x) + 14,
                       48 + 50 * spot.size, 0x62B0A4);
    }
    evc_paint_hills(context, appearance, land, 0x62B0A4);
}

static void draw_background(evc_render_target *target) {
    float scroll = target->scene->scroll;
    /* The background moves down as the camera rises, by a bounded distance. */
    float drop = tanhf(fmaxf(-target->scene->camera_y, 0) / 300);
    evc_draw_backdrop(target, paint_sky);
    evc_draw_strip(target, paint_foothills, 1200, 320 + 24 * drop, 96, scroll / 12);
    evc_draw_strip(target, paint_forest, 900, BOTTOM - 170 + 60 * drop, 170, scroll / 4);
}

/* A platform of any width is a tiled middle between two ends. An end's origin is the platform's top
 * corner, and it is clipped from the same surface as the middle. */
static void paint_island(evc_context *context, const evc_appearance *appearance) {
    evc_fill_rectangle(context, -4, 0, appearance->width + 8, 40, 0xA8693F);
    evc_fill_rectangle(context, -4, 30, appearance->width + 8, 10, 0x8A5238);
    evc_add_rounded_rectangle(context, 22, 22, 9, 5, 2.5);
    evc_add_rounded_rectangle(context, 60, 25, 6, 4, 2);
    evc_fill_path(context, 0xD69A62);
    evc_add_rectangle(context, -4, 0, appearance->width + 8, 11);
    for (int x = 10; x < appearance->width; x += 20) {
        evc_add_circle(context, x, 8, 9);
    }
    evc_fill_path(context, 0x5CC43E);
    evc_fill_rectangle(context, -4, 0, appearance->width + 8, 5, 0xB0F060);
}

static void paint_plank(evc_context *context, const evc_appearance *appearance) {
    bool lift = appearance->pose == LIFT;
    evc_fill_rectangle(context, -4, 0, appearance->width + 8, 16, lift ? 0xFFC93C : 0xE0A05A);
    evc_fill_rectangle(context, -4, 0, appearance->width + 8, 5, lift ? 0xFFF0B0 : 0xFFD493);
    for (int x = 20; x < appearance->width; x += lift ? 20 : 40) {
        if (lift) {
            EVC_POLYGON(context, x - 5, 5, x, 5, x - 6, 14, x - 11, 14);
        } else {
            evc_add_rectangle(context, x, 0, 2, 16);
        }
    }
    if (lift) {
        EVC_POLYGON(context, 75, 5, 80, 5, 74, 14, 69, 14);
    }
    evc_fill_path(context, lift ? 0x4A4060 : 0xA8693F);
}

static void paint_surface(evc_context *context, const evc_appearance *appearance) {
    (appearance->pose == ISLAND ? paint_island : paint_plank)(context, appearance);
}

static void paint_middle(evc_context *context, const evc_appearance *appearance) {
    paint_surface(context, appearance);
    evc_fill_rectangle(context, 0, 0, appearance->width, 2, EVC_INK);
    evc_fill_rectangle(context, 0, appearance->height - 2, appearance->width, 2, EVC_INK);
}

static void paint_end(evc_context *context, const evc_appearance *appearance) {
    double depth = appearance->height - 2;
    double bottom_radius = appearance->pose == ISLAND ? END_WIDTH - 4 : 4;
    evc_save_context(context);
    evc_add_rectangle(context, -2, 0, appearance->width + 4, appearance->height);
    evc_clip_to_path(context);
    evc_move_to(context, 2 * END_WIDTH, 2);
    evc_add_reverse_arc(context, 6, 6, 4, -M_PI_2, -M_PI);
    evc_add_reverse_arc(context, 2 + bottom_radius, depth - bottom_radius, bottom_radius, M_PI,
                        M_PI_2);
    evc_line_to(context, 2 * END_WIDTH, depth);
    evc_fill_and_clip(context, EVC_INK, EVC_INK, 2);
    paint_surface(context, appearance);
    evc_restore_context(context);
    evc_restore_context(context);
}

/* Rock under an island and flowers on top. Neither has a hit box. */
static void paint_decorations(evc_context *context, const evc_appearance *appearance) {
    EVC_POLYGON(context, -30, 37, -17, 52, -8, 48, 3, 62, 17, 47, 30, 37);
    evc_fill_outlined(context, 0x74452F, EVC_INK, 2);
    EVC_POLYLINE(context, -22, 2, -25, -5);
    EVC_POLYLINE(context, -19, 2, -18, -7);
    EVC_POLYLINE(context, 16, 2, 16, -8);
    evc_stroke_path(context, 0x3E9E3A, 2);
    evc_add_star(context, 16, -10, 5, 3.2, 6);
    evc_fill_path(context, appearance->animation_frame ? 0xFF8FB8 : EVC_WHITE);
    evc_add_circle(context, 16, -10, 1.8);
    evc_fill_path(context, EVC_GOLD);
}

static void draw_decorations(evc_render_target *target, evc_shape island) {
    int count = (int)fmin(fabsf(island.right - island.left) / 84, 1e4);
    for (int i = 0; i < count; i++) {
        evc_draw_cached(
            target,
            (evc_drawable){
                .paint = paint_decorations,
                .x = island.left + (island.right - island.left) * (i + 0.5f) / count,
                .y = island.top,
                .appearance = {.width = 40, .height = 40, .animation_frame = (count + i) % 2},
                .mirrored = i % 2});
    }
}

static void draw_platform(evc_render_target *target, const evc_sprite *platform) {
    evc_shape box = evc_get_sprite_bounds(platform);
    float depth = roundf(platform->height), end = fminf(END_WIDTH, roundf(platform->width / 2));
    if (platform->pose == ISLAND) {
        draw_decorations(target, box);
    }
    evc_draw_tiled(
        target,
        (evc_drawable){.paint = paint_middle,
                       .x = box.left,
                       .y = box.top,
                       .appearance = {.width = 80, .height = depth, .pose = platform->pose}},
        box.left + end, box.top, box.right - end, box.top + depth);
    for (int right = 0; right < 2; right++) {
        evc_draw_cached(
            target,
            (evc_drawable){.paint = paint_end,
                           .x = right ? box.right : box.left,
                           .y = box.top,
                           .appearance = {.width = end, .height = depth, .pose = platform->pose},
                           .mirrored = right});
    }
}

static void paint_spike(evc_context *context, const evc_appearance *appearance) {
    double middle = appearance->width / 2;
    EVC_POLYGON(context, 2, appearance->height, middle, 2, appearance->width - 2,
                appearance->height);
    evc_fill_and_clip(context, 0xFF5468, EVC_INK, 1.6);
    evc_fill_rectangle(context, middle, 0, middle, appearance->height, 0xC22B52);
    evc_fill_rectangle(context, 0, appearance->height - 3, appearance->width, 3, 0x5A638F);
    evc_restore_context(context);
}

static void draw_spikes(evc_render_target *target, const evc_sprite *spikes) {
    evc_shape box = evc_get_sprite_bounds(spikes);
    int count = (int)fmax(1, fmin(roundf(spikes->width / SPIKE_WIDTH), 1e4));
    evc_appearance appearance = {.width = roundf(spikes->width / count),
                                 .height = roundf(spikes->height)};
    for (int i = 0; i < count; i++) {
        evc_draw_cached(target, (evc_drawable){.paint = paint_spike,
                                               .x = box.left + i * appearance.width,
                                               .y = box.top,
                                               .appearance = appearance});
    }
}

static void paint_flag(evc_context *context, const evc_appearance *appearance) {
    double top = -appearance->height / 2, ripple = 5 * sin(appearance->animation_frame * M_PI / 3);
    evc_move_to(context, 0, top + 7);
    evc_curve_to(context, 14, top + 7 + ripple, 28, top + 16 - ripple, 46, top + 22 + ripple / 2);
    evc_curve_to(context, 28, top + 28 - ripple, 14, top + 37 + ripple, 0, top + 37);
    evc_fill_outlined(context, appearance->pose ? EVC_MINT : 0xFF4D5E, EVC_INK, 1.6);
    evc_add_star(context, 15, top + 22 + ripple / 4, 7.5, 3.4, 5);
    evc_fill_path(context, EVC_WHITE);
    evc_add_rounded_rectangle(context, -2, top + 2, 4, appearance->height - 4, 2);
    evc_fill_outlined(context, EVC_PAPER, EVC_INK, 1.6);
    evc_add_circle(context, 0, top + 2, 4.5);
    evc_add_rounded_rectangle(context, -8, -top - 7, 16, 7, 2);
    evc_fill_outlined(context, EVC_GOLD, EVC_INK, 1.6);
}

static void draw_flag(evc_render_target *target, const evc_sprite *flag) {
    evc_drawable drawable = evc_make_drawable(flag, paint_flag);
    drawable.appearance.animation_frame = evc_get_animation_frame(target, 6, 6);
    evc_draw_cached(target, drawable);
}

typedef struct limb_poses {
    evc_limb far_leg, near_leg, far_arm, near_arm;
} limb_poses;

static limb_poses get_limb_poses(const evc_appearance *appearance) {
    evc_limb far = evc_get_running_limb(appearance->animation_frame);
    evc_limb near = evc_get_running_limb(appearance->animation_frame + EVC_RUN_FRAME_COUNT / 2);
    switch (appearance->pose) {
    case RUNNING:
        return (limb_poses){.far_leg = far,
                            .near_leg = near,
                            .far_arm = {.swing = near.swing - 0.4, .bend = -1.2},
                            .near_arm = {.swing = far.swing - 0.4, .bend = -1.2}};
    case RISING:
        return (limb_poses){.far_leg = {.swing = 1.4, .bend = 1.5},
                            .near_leg = {.swing = -0.3, .bend = 0.6},
                            .far_arm = {.swing = 1.9, .bend = -0.8},
                            .near_arm = {.swing = -0.9, .bend = -0.5}};
    case FALLING:
        return (limb_poses){.far_leg = {.swing = 0.7, .bend = 0.5},
                            .near_leg = {.swing = -0.3, .bend = 0.4},
                            .far_arm = {.swing = 1.6, .bend = -0.5},
                            .near_arm = {.swing = -1.7, .bend = 0.4}};
    case HURT:
        return (limb_poses){.far_leg = {.swing = 0.9, .bend = 0},
                            .near_leg = {.swing = -0.9, .bend = 0},
                            .far_arm = {.swing = 1.8, .bend = 0},
                            .near_arm = {.swing = -1.8, .bend = 0}};
    case CHEERING:
        return (limb_poses){.far_leg = {.swing = 0.2, .bend = 0.2},
                            .near_leg = {.swing = -0.2, .bend = -0.2},
                            .far_arm = {.swing = 1.8, .bend = -1},
                            .near_arm = {.swing = -1.8, .bend = 1}};
    default:
        return (limb_poses){.far_leg = {.swing = 0.15, .bend = 0.15},
                            .near_leg = {.swing = -0.1, .bend = -0.1},
                            .far_arm = {.swing = 0.3, .bend = -0.3},
                            .near_arm = {.swing = -0.3, .bend = -0.4}};
    }
}

static void paint_scout(evc_context *context, const evc_appearance *appearance) {
    const evc_colour skin = 0xFFD2A6;
    const evc_colour trousers = 0x3F57A8;
    const evc_colour boots = 0x7A4630;
    const evc_colour coat = appearance->colour;
    limb_poses limbs = get_limb_poses(appearance);
    evc_scale(context, appearance->width / 24, appearance->height / 36);
    evc_paint_limb(context, 2, 0, 8, limbs.far_arm, evc_blend_colours(coat, EVC_INK, 0.25), skin);
    evc_paint_limb(context, 2, 7, 8.5, limbs.far_leg, evc_blend_colours(trousers, EVC_INK, 0.3),
                   boots);
    evc_paint_limb(context, -2, 7, 8.5, limbs.near_leg, trousers, boots);
    evc_add_rounded_rectangle(context, -11.5, -3, 8, 10, 3);
    evc_fill_outlined(context, EVC_GOLD, EVC_INK, 1.3);
    evc_add_rounded_rectangle(context, -5.5, -3, 11, 12, 4);
    evc_fill_outlined(context, coat, EVC_INK, 1.3);
    evc_paint_limb(context, -1.5, 1, 7, limbs.near_arm, coat, skin);
    EVC_ROUNDED_POLYGON(context, -4, -18, -15, -19, -15, -19, -9, -8);
    evc_add_ellipse(context, 0.5, -9.5, 10, 8.5);
    evc_fill_outlined(context, coat, EVC_INK, 1.3);
    evc_add_ellipse(context, 3.4, -8.4, 6.8, 6);
    evc_fill_path(context, skin);
    evc_paint_eye(context, 1.8, -9.2, 2.3, appearance->pose != HURT);
    evc_paint_eye(context, 7.2, -9.2, 2.1, appearance->pose != HURT);
    evc_add_ellipse(context, 5, -4.6, 1.5, appearance->pose >= HURT ? 1.4 : 0.6);
    evc_fill_path(context, 0xB5473C);
}

static void draw_scout(evc_render_target *target, const evc_sprite *hero) {
    evc_drawable scout = evc_make_hero_drawable(target, hero, paint_scout, 0xF5423E);
    scout.mirrored = hero->value < 0;
    if (hero->pose == RUNNING) {
        scout.appearance.animation_frame = evc_get_animation_frame(target, 3, EVC_RUN_FRAME_COUNT);
    }
    evc_draw_cached(target, scout);
}

static void paint_lava(evc_context *context, const evc_appearance *appearance) {
    evc_paint_hills(context, appearance, (evc_hills){.mean_y = 5, .amplitude = 3, .seed = 4},
                    0xFFD84A);
    evc_paint_hills(context, appearance, (evc_hills){.mean_y = 10, .amplitude = 3, .seed = 4},
                    0xFF7A2E);
    evc_fill_rectangle(context, 0, 24, appearance->width, appearance->height, 0xEB4A2E);
    EVC_EACH_SPOT (appearance->width, 3, 8) {
        evc_add_rounded_rectangle(context, spot.x, round(15 + 10 * spot.variation),
                                  10 + 20 * spot.size, 4, 2);
    }
    evc_fill_path(context, 0xFFB03C);
}

static void draw_lava(evc_render_target *target, const evc_sprite *zone) {
    float top = evc_get_sprite_bounds(zone).top - 5;
    evc_fill_aligned_box(target, -INFINITY, top + 30, INFINITY, INFINITY, 0xEB4A2E);
    evc_draw_strip(target, paint_lava, 320, top, 36, target->scene->frame / 3.0);
}

static void draw_status(evc_render_target *target) {
    float right = evc_draw_status_item(target, 12, 130, "SCORE", target->scene->score);
    evc_draw_status_item(target, right + 8, 84, "", evc_scene_variable(target->scene, "coins"));
}

const evc_art evc_platformer_art = {
    .game = "platformer",
    .draw_background = draw_background,
    .sprites = (const evc_sprite_art[]){{.name = "platform", .draw = draw_platform},
                                        {.name = "spikes", .draw = draw_spikes},
                                        {.name = "flag", .draw = draw_flag},
                                        {.name = "coin", .draw = evc_draw_coin},
                                        {.name = "hero", .draw = draw_scout},
                                        {.name = "dead_zone", .draw = draw_lava},
                                        {}},
    .draw_status = draw_status,
};
