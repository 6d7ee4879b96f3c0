/* A yellow submarine among divers, piranhas and enemy submarines. The gauges lie on the sea bed. */
#include "render/art/minatar.h"
#include "render/draw/widgets.h"

enum { SURFACE_Y = GRID_TOP + 30, GAUGE_Y = GRID_BOTTOM - CELL / 2 + 4 };
enum { MAX_OXYGEN = 200, LOW_OXYGEN = 50, DIVER_CAPACITY = 6 };
enum { OXYGEN_LEFT = 52, OXYGEN_WIDTH = 200, DIVERS_LEFT = 290, DIVER_PITCH = 29 };

static void paint_sea_bed(evc_context *context, const evc_appearance *appearance) {
    const double top = get_row_top(9);
    EVC_EACH_SPOT (appearance->width, 11, 4) {
        const double height = 30 + 50 * spot.size;
        evc_move_to(context, spot.x, top + 10);
        evc_curve_to(context, spot.x - 16, top - 0.3 * height, spot.x + 16, top - 0.6 * height,
                     spot.x, top - height);
    }
    evc_stroke_path(context, 0x17607E, 6);
    evc_paint_hills(context, appearance, (evc_hills){.mean_y = top + 4, .amplitude = 5, .seed = 9},
                    0xD9B779);
    evc_paint_hills(context, appearance,
                    (evc_hills){.mean_y = GRID_BOTTOM + 14, .amplitude = 8, .seed = 2}, 0xC49F64);
}

static void paint_sea(evc_context *context, const evc_appearance *appearance) {
    EVC_GRADIENT(context, {0, 0x35B5DC}, {SURFACE_Y, 0x35B5DC}, {260, 0x1D74B4},
                 {GRID_BOTTOM, 0x143C78});
    EVC_EACH_SPOT (appearance->width, 4, 6) {
        EVC_POLYGON(context, spot.x, SURFACE_Y, spot.x + 20 + 24 * spot.size, SURFACE_Y,
                    spot.x - 20, GRID_BOTTOM, spot.x - 90, GRID_BOTTOM);
    }
    evc_fill_path(context, evc_fade_colour(EVC_WHITE, 0.05));
    evc_move_to(context, 0, 0);
    evc_line_to(context, 0, SURFACE_Y);
    for (int x = 0; x < appearance->width; x += 24) {
        evc_curve_to(context, x + 8, SURFACE_Y + 6, x + 16, SURFACE_Y + 6, x + 24, SURFACE_Y);
    }
    evc_line_to(context, appearance->width, 0);
    evc_fill_path(context, 0xC8EEFF);
    evc_paint_sun(context, 430, 26, 15, 0xFFE98A);
    evc_paint_cloud(context, 372, 52, 70, EVC_WHITE, 0xE4F4FF);
    paint_sea_bed(context, appearance);
}

static void draw_background(evc_render_target *target) {
    evc_draw_backdrop(target, paint_sea);
}

/* The hull fills the cell that collides, and the tail extends into the cell behind it. */
static void paint_player(evc_context *context, const evc_appearance *appearance) {
    evc_add_ellipse(context, -52, 3, 2.5, appearance->animation_frame ? 5 : 11);
    evc_fill_outlined(context, 0xDDE6FF, EVC_INK, 1.2);
    EVC_POLYGON(context, -14, -8, -38, -1, -47, -9, -49, 3, -47, 15, -38, 7, -14, 14);
    evc_add_rounded_rectangle(context, -12, -21, 19, 14, 4);
    evc_fill_outlined(context, darken_colour(appearance->colour), EVC_INK, 1.5);
    evc_add_rounded_rectangle(context, -25, -13, 48, 33, 15);
    fill_shaded(context, appearance->colour, -8, 13);
    evc_add_circle(context, 9, 2, 7);
    evc_add_circle(context, -11, 2, 4.5);
    evc_fill_outlined(context, 0xA8ECFF, EVC_INK, 1.6);
}

static void draw_player(evc_render_target *target, const evc_sprite *player) {
    draw_cell_sprite(target, player, paint_player, EVC_GOLD);
}

static void paint_submarine(evc_context *context, const evc_appearance *appearance) {
    EVC_POLYGON(context, -12, 3, -23, -8, -23, 14);
    evc_add_rounded_rectangle(context, -6, -14, 13, 12, 3);
    EVC_POLYGON(context, 0, -13, 0, -20, 7, -20, 7, -17, 3, -17, 3, -13);
    evc_fill_outlined(context, darken_colour(appearance->colour), EVC_INK, 1.4);
    evc_add_ellipse(context, 2, 4, 21, 11);
    fill_shaded(context, appearance->colour, -3, 10);
    for (int port = 0; port < 3; port++) {
        evc_add_circle(context, 12 - 9 * port, 3.5, 2.6);
    }
    evc_fill_outlined(context, 0xFF4F6D, EVC_INK, 1);
}

static void draw_submarine(evc_render_target *target, const evc_sprite *submarine) {
    draw_cell_sprite(target, submarine, paint_submarine, 0x8E93B0);
}

static void paint_fish(evc_context *context, const evc_appearance *appearance) {
    const double spread = appearance->animation_frame ? 8 : 12;
    EVC_POLYGON(context, -9, 0, -23, -spread, -19, 0, -23, spread);
    EVC_POLYGON(context, -6, -9, -3, -20, 10, -11);
    evc_fill_outlined(context, darken_colour(appearance->colour), EVC_INK, 1.4);
    evc_add_ellipse(context, 4, 0, 18, 14);
    fill_shaded(context, appearance->colour, -24, 9);
    EVC_POLYGON(context, 7, 3, 21, 1, 17, 9);
    evc_fill_path(context, EVC_INK);
    EVC_POLYGON(context, 10, 2.6, 12.5, 6.5, 15, 2, 17.5, 6, 20, 1.2);
    evc_fill_path(context, EVC_WHITE);
    evc_paint_eye(context, 10, -5, 4, true);
}

static void draw_fish(evc_render_target *target, const evc_sprite *fish) {
    draw_cell_sprite(target, fish, paint_fish, 0xFF5C6D);
}

static void paint_helmet(evc_context *context, double x, double y, double radius) {
    evc_add_circle(context, x, y, radius);
    evc_fill_outlined(context, EVC_PAPER, EVC_INK, 1.4);
    evc_add_ellipse(context, x + 0.3 * radius, y, 0.55 * radius, 0.45 * radius);
    evc_fill_path(context, 0x2B3470);
}

static void paint_diver(evc_context *context, const evc_appearance *appearance) {
    const double kick = appearance->animation_frame ? 3 : 8;
    for (int is_fill = 0; is_fill < 2; is_fill++) {
        EVC_POLYLINE(context, -20, 4 - kick, -6, 4, -20, 4 + kick);
        EVC_POLYLINE(context, 5, 5, 10, 13, 18, 13);
        evc_stroke_path(context, is_fill ? appearance->colour : EVC_INK, is_fill ? 4 : 6.8);
    }
    evc_add_rounded_rectangle(context, -10, -9, 16, 7, 3.5);
    evc_fill_outlined(context, EVC_GOLD, EVC_INK, 1.2);
    evc_add_rounded_rectangle(context, -10, -2, 20, 11, 5);
    evc_fill_outlined(context, appearance->colour, EVC_INK, 1.4);
    paint_helmet(context, 14, -3, 8);
    evc_add_circle(context, 12, -17, 2);
    evc_add_circle(context, 17, -21, 1.5);
    evc_fill_path(context, evc_fade_colour(EVC_WHITE, 0.7));
}

static void draw_diver(evc_render_target *target, const evc_sprite *diver) {
    draw_cell_sprite(target, diver, paint_diver, 0x6FE8B5);
}

static void paint_torpedo(evc_context *context, const evc_appearance *appearance) {
    for (int bubble = 0; bubble < 3; bubble++) {
        evc_add_circle(context, -19 - 7 * bubble, bubble % 2 ? -2 : 1, 3 - 0.7 * bubble);
    }
    evc_fill_path(context, evc_fade_colour(EVC_WHITE, 0.6));
    EVC_POLYGON(context, -6, 0, -14, 7, -14, -7);
    evc_add_rounded_rectangle(context, -10, -4.5, 27, 9, 4.5);
    evc_fill_outlined(context, appearance->colour, EVC_INK, 1.4);
}

static void draw_bullet(evc_render_target *target, const evc_sprite *bullet) {
    draw_cell_sprite(target, bullet, paint_torpedo, 0xFFE98A);
}

static void draw_enemy_bullet(evc_render_target *target, const evc_sprite *bullet) {
    draw_cell_sprite(target, bullet, paint_torpedo, 0xFF4F6D);
}

/* Both gauges, with the oxygen bar empty. The pose is the diver count. */
static void paint_gauges(evc_context *context, const evc_appearance *appearance) {
    evc_draw_pill(context, 10, -16, OXYGEN_LEFT + OXYGEN_WIDTH + 4, 32);
    evc_draw_text(context, 22, 0, (evc_text_style){.size = 11, .colour = 0xC9D2F5, .bold = true},
                  "O2");
    evc_fill_rectangle(context, OXYGEN_LEFT, -7, OXYGEN_WIDTH, 14, EVC_NIGHT);
    evc_draw_pill(context, DIVERS_LEFT - 8, -16, DIVER_CAPACITY * DIVER_PITCH + 14, 32);
    for (int i = 0; i < DIVER_CAPACITY; i++) {
        const double x = DIVERS_LEFT + (i + 0.5) * DIVER_PITCH;
        if (i < appearance->pose) {
            paint_helmet(context, x, 0, 10);
        } else {
            evc_add_circle(context, x, 0, 9);
            evc_fill_path(context, EVC_NIGHT);
        }
    }
}

/* The gauges are part of the observation, so they are drawn without the status layer too. */
static void draw_gauges(evc_render_target *target) {
    const double oxygen = fmin(fmax(evc_scene_variable(target->scene, "oxygen"), 0), MAX_OXYGEN);
    const double diver_count = evc_scene_variable(target->scene, "diver_count");
    evc_draw_cached(
        target, (evc_drawable){
                    .paint = paint_gauges,
                    .y = GAUGE_Y,
                    .appearance = {.width = GRID_SIZE * CELL,
                                   .height = CELL,
                                   .pose = (int32_t)fmin(fmax(diver_count, 0), DIVER_CAPACITY)}});
    evc_fill_aligned_box(target, OXYGEN_LEFT, GAUGE_Y - 7,
                         OXYGEN_LEFT + oxygen * OXYGEN_WIDTH / MAX_OXYGEN, GAUGE_Y + 7,
                         oxygen < LOW_OXYGEN ? EVC_CORAL : 0xA8ECFF);
}

static void draw_status(evc_render_target *target) {
    draw_score_and_variable(target, "LEVEL", "level");
}

const evc_art evc_minatar_seaquest_art = {
    .game = "minatar-seaquest",
    .draw_background = draw_background,
    .sprites = (const evc_sprite_art[]){{.name = "fish", .draw = draw_fish},
                                        {.name = "submarine", .draw = draw_submarine},
                                        {.name = "diver", .draw = draw_diver},
                                        {.name = "player", .draw = draw_player},
                                        {.name = "bullet", .draw = draw_bullet},
                                        {.name = "enemy_bullet", .draw = draw_enemy_bullet},
                                        {}},
    .draw_foreground = draw_gauges,
    .draw_status = draw_status,
};
