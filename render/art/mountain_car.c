/* Both mountain cars: a van in an alpine valley. */
#include "render/art/scenery.h"

enum { ROAD_SEGMENT_COUNT = 100 };

static void paint_valley(evc_context *context, const evc_appearance *appearance) {
    EVC_GRADIENT(context, {0, 0x6FC3F7}, {appearance->height, 0xE4F6FF});
    evc_paint_sun(context, 330, 70, 22, 0xFFF3B0);
    evc_paint_mountain(context, 110, 330, 230, 0xA9B9E2, 0x8FA1D3, EVC_WHITE);
    evc_paint_mountain(context, 400, 350, 210, 0xA9B9E2, 0x8FA1D3, EVC_WHITE);
    evc_paint_mountain(context, 250, 370, 170, 0x8FA8D8, 0x7790C6, EVC_WHITE);
    evc_paint_cloud(context, 210, 80, 90, EVC_WHITE, 0xDCEBFA);
    evc_paint_cloud(context, 450, 60, 70, EVC_WHITE, 0xDCEBFA);
    evc_paint_hills(context, appearance, (evc_hills){.mean_y = 305, .amplitude = 14, .seed = 3},
                    0x7CC49A);
    for (int tree = 0; tree < 7; tree++) {
        evc_paint_pine(context, 150 + 29 * tree, 325, 34 + tree * 5 % 13, 0x4E9E7C);
    }
}

static void draw_background(evc_render_target *target) {
    evc_draw_backdrop(target, paint_valley);
}

/* The sprite's width spans positions -1.2 to 0.6, and the curve continues past both ends. */
static void add_road_curve(evc_context *context, const evc_appearance *road, double offset_y) {
    for (int i = 0; i <= ROAD_SEGMENT_COUNT; i++) {
        const double fraction = 1.16 * i / ROAD_SEGMENT_COUNT - 0.08;
        evc_line_to(context, (fraction - 0.5) * road->width,
                    offset_y - road->height / 2 * sin(3 * (1.8 * fraction - 1.2)));
    }
}

static void paint_road(evc_context *context, const evc_appearance *appearance) {
    static const struct {
        double offset_y;
        evc_colour colour;
    } strata[] = {{.offset_y = 0, .colour = 0x5DBB63},
                  {.offset_y = 14, .colour = 0xA9744F},
                  {.offset_y = 60, .colour = 0x93613F},
                  {.offset_y = 130, .colour = 0x7C5036}};
    const double half_width = 0.58 * appearance->width;
    for (size_t i = 0; i < EVC_COUNT_OF(strata); i++) {
        add_road_curve(context, appearance, strata[i].offset_y);
        evc_line_to(context, half_width, 1.2 * appearance->height);
        evc_line_to(context, -half_width, 1.2 * appearance->height);
        evc_fill_path(context, strata[i].colour);
    }
    add_road_curve(context, appearance, 1);
    evc_stroke_path(context, EVC_INK, 2.5);
}

static void draw_road(evc_render_target *target, const evc_sprite *road) {
    evc_draw_cached(target, evc_make_drawable(road, paint_road));
}

static void paint_flag(evc_context *context, const evc_appearance *appearance) {
    const double top = -appearance->height / 2;
    EVC_POLYGON(context, 1, top + 2, appearance->width, top + 11, 1, top + 20);
    evc_fill_outlined(context, EVC_GOLD, EVC_INK, 1.5);
    evc_add_rounded_rectangle(context, -1.5, top, 3, appearance->height, 1.5);
    evc_fill_outlined(context, EVC_PAPER, EVC_INK, 1.5);
}

static void draw_flag(evc_render_target *target, const evc_sprite *flag) {
    evc_draw_cached(target, evc_make_drawable(flag, paint_flag));
}

static void paint_car(evc_context *context, const evc_appearance *appearance) {
    const double right = appearance->width / 2 - 1, top = -appearance->height / 2,
                 bottom = -top - 6;
    EVC_ROUNDED_POLYGON(context, -right, top, right - 9, top, right, 0, right, bottom, -right,
                        bottom);
    evc_fill_outlined(context, appearance->colour, EVC_INK, 2);
    for (int window = 0; window < 3; window++) {
        evc_add_rounded_rectangle(context, -right + 6 + 10 * window, top + 4, 8, 7, 2);
    }
    evc_fill_path(context, 0xDFF4FF);
    for (int side = -1; side <= 1; side += 2) {
        evc_add_circle(context, side * 13, bottom, 6);
        evc_fill_path(context, EVC_INK);
        evc_add_circle(context, side * 13, bottom, 2.5);
        evc_fill_path(context, EVC_PAPER);
    }
}

static void draw_car(evc_render_target *target, const evc_sprite *car) {
    evc_draw_cached(target, evc_make_hero_drawable(target, car, paint_car, EVC_CORAL));
}

static void draw_status(evc_render_target *target) {
    evc_draw_status_item(target, 10, 160, "SCORE", target->scene->score);
}

static const evc_sprite_art sprites[] = {{.name = "road", .draw = draw_road},
                                         {.name = "flag", .draw = draw_flag},
                                         {.name = "car", .draw = draw_car},
                                         {}};

const evc_art evc_mountain_car_art = {.game = "mountain-car",
                                      .draw_background = draw_background,
                                      .sprites = sprites,
                                      .draw_status = draw_status};
const evc_art evc_mountain_car_continuous_art = {.game = "mountain-car-continuous",
                                                 .draw_background = draw_background,
                                                 .sprites = sprites,
                                                 .draw_status = draw_status};
