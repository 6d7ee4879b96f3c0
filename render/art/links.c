/* acrobot and pendulum: brass links on a blueprint. */
#include "render/art/scenery.h"

enum { BLUEPRINT = 0x1F4E8C, GRID_SPACING = 22 };

static void paint_blueprint(evc_context *context, const evc_appearance *appearance) {
    const double width = appearance->width, height = appearance->height;
    const double centre_x = width / 2, centre_y = height / 2;
    EVC_GRADIENT(context, {0, BLUEPRINT}, {height, 0x143361});
    for (int line = -9; line <= 9; line++) {
        EVC_POLYLINE(context, centre_x + line * GRID_SPACING, 0, centre_x + line * GRID_SPACING,
                     height);
        EVC_POLYLINE(context, 0, centre_y + line * GRID_SPACING, width,
                     centre_y + line * GRID_SPACING);
    }
    evc_stroke_path(context, evc_fade_colour(EVC_WHITE, 0.08), 1);
    evc_add_circle(context, centre_x, centre_y, 8 * GRID_SPACING);
    for (int tick = 0; tick < 36; tick++) {
        const double x = sin(tick * M_PI / 18), y = cos(tick * M_PI / 18);
        const double outer = 8 * GRID_SPACING, inner = outer - (tick % 9 ? 6 : 14);
        EVC_POLYLINE(context, centre_x + x * inner, centre_y + y * inner, centre_x + x * outer,
                     centre_y + y * outer);
    }
    evc_stroke_path(context, evc_fade_colour(EVC_WHITE, 0.35), 1.5);
    evc_add_star(context, centre_x, centre_y, 24, 19, 12);
    evc_fill_outlined(context, 0xC3CCE8, EVC_INK, 1.5);
}

static void draw_background(evc_render_target *target) {
    evc_draw_backdrop(target, paint_blueprint);
}

/* Pose 1 carries a weight at its tip. */
static void paint_link(evc_context *context, const evc_appearance *appearance) {
    const double half_width = appearance->width / 2 - 1, end = appearance->height / 2;
    evc_add_rounded_rectangle(context, -half_width, -end - half_width, 2 * half_width,
                              2 * (end + half_width), half_width);
    evc_fill_outlined(context, appearance->colour, EVC_INK, 2);
    for (int hole = -1; hole <= 1; hole++) {
        evc_add_circle(context, 0, hole * end * 0.4, 2.6);
    }
    evc_fill_path(context, evc_blend_colours(appearance->colour, EVC_INK, 0.45));
    if (appearance->pose) {
        evc_add_circle(context, 0, -end, half_width + 5);
        evc_fill_outlined(context, EVC_GOLD, EVC_INK, 2);
        evc_add_star(context, 0, -end, 8, 3.6, 5);
        evc_fill_path(context, EVC_PAPER);
    }
    evc_add_circle(context, 0, end, 4.5);
    evc_fill_outlined(context, EVC_PAPER, EVC_INK, 1.5);
}

static void draw_link(evc_render_target *target, const evc_sprite *link) {
    evc_draw_cached(target, evc_make_hero_drawable(target, link, paint_link,
                                                   link->pose ? EVC_CORAL : EVC_MINT));
}

static void paint_goal(evc_context *context, const evc_appearance *appearance) {
    constexpr int column_count = 64;
    const double size = appearance->width / column_count, left = -appearance->width / 2;
    for (int column = 0; column < column_count; column++) {
        evc_add_rectangle(context, left + column * size, column % 2 ? -size : 0, size, size);
    }
    evc_fill_path(context, EVC_GOLD);
}

static void draw_goal(evc_render_target *target, const evc_sprite *goal) {
    evc_draw_cached(target, evc_make_drawable(goal, paint_goal));
}

/* An anticlockwise arrow whose length is its pose, in eighths of the maximum torque. */
static void paint_torque(evc_context *context, const evc_appearance *appearance) {
    const double radius = appearance->width / 2, end_angle = -M_PI / 2 - appearance->pose * 0.3;
    evc_add_circle(context, 0, -radius, 3);
    evc_fill_path(context, EVC_MINT);
    if (!appearance->pose) {
        return;
    }
    evc_add_reverse_arc(context, 0, 0, radius, -M_PI / 2, end_angle);
    evc_stroke_path(context, EVC_MINT, 5);
    evc_rotate(context, end_angle);
    EVC_POLYGON(context, radius - 8, 1, radius + 8, 1, radius, -12);
    evc_fill_path(context, EVC_MINT);
}

static void draw_torque(evc_render_target *target, const evc_sprite *torque) {
    evc_drawable arrow = evc_make_drawable(torque, paint_torque);
    arrow.appearance.pose = (int32_t)lroundf(8 * fminf(fabsf(torque->value), 1));
    arrow.mirrored = torque->value < 0;
    evc_draw_cached(target, arrow);
}

static void draw_status(evc_render_target *target) {
    evc_draw_status_item(target, 10, 160, "SCORE", target->scene->score);
}

static const evc_sprite_art sprites[] = {{.name = "goal", .draw = draw_goal},
                                         {.name = "torque", .draw = draw_torque},
                                         {.name = "link", .draw = draw_link},
                                         {}};

const evc_art evc_acrobot_art = {.game = "acrobot",
                                 .draw_background = draw_background,
                                 .sprites = sprites,
                                 .draw_status = draw_status};
const evc_art evc_pendulum_art = {.game = "pendulum",
                                  .draw_background = draw_background,
                                  .sprites = sprites,
                                  .draw_status = draw_status};
