#include "render/art/scenery.h"

#include "base/hash.h"
#include "render/draw/widgets.h"

enum { COIN_FRAME_COUNT = 12 };

/* A deterministic value in 0..1. */
static double hash_to_unit(int seed, int index, int stream) {
    return (double)(evc_mix_bits(evc_mix_bits((uint64_t)seed << 32 | (uint32_t)index) + stream) >>
                    11) /
           0x1p53;
}

evc_spot evc_get_spot(double period, int count, int seed, int index) {
    int wrapped_index = (index + 2 * count) % count;
    return (evc_spot){.index = index,
                      .x = (index + 0.2 + 0.6 * hash_to_unit(seed, wrapped_index, 0)) * period /
                           count,
                      .size = hash_to_unit(seed, wrapped_index, 1),
                      .variation = hash_to_unit(seed, wrapped_index, 2)};
}

double evc_get_hills_y(const evc_appearance *strip, evc_hills hills, double x) {
    static const double amplitudes[] = {0.45, 0.4, 0.25, 0.1};
    static const int frequencies[] = {1, 2, 3, 5};
    double y = hills.mean_y;
    for (int i = 0; i < 4; i++) {
        y += hills.amplitude * amplitudes[i] *
             sin(2 * M_PI * (frequencies[i] * x / strip->width + hash_to_unit(hills.seed, i, 0)));
    }
    return y;
}

void evc_paint_hills(evc_context *context, const evc_appearance *strip, evc_hills hills,
                     evc_colour colour) {
    evc_move_to(context, -4, strip->height + 1);
    for (int x = -4; x <= strip->width + 8; x += 4) {
        evc_line_to(context, x, evc_get_hills_y(strip, hills, x));
    }
    evc_line_to(context, strip->width + 8, strip->height + 1);
    evc_fill_path(context, colour);
}

static void push_transform(evc_context *context, double x, double y, double size) {
    evc_save_context(context);
    evc_translate(context, x, y);
    evc_scale(context, size, size);
}

void evc_paint_cloud(evc_context *context, double x, double y, double width,
                     evc_colour light_colour, evc_colour shadow_colour) {
    push_transform(context, x, y, width / 100);
    evc_add_rounded_rectangle(context, -50, -18, 100, 18, 9);
    evc_add_circle(context, -24, -19, 14);
    evc_add_circle(context, 1, -26, 20);
    evc_add_circle(context, 26, -17, 13);
    evc_fill_and_clip(context, light_colour, light_colour, 0);
    EVC_ROUNDED_POLYGON(context, -60, -8, -34, -2, -20, -9, 0, -2, 16, -9, 34, -3, 60, -9, 60, 9,
                        -60, 9);
    evc_fill_path(context, shadow_colour);
    evc_restore_context(context);
    evc_restore_context(context);
}

void evc_paint_pine(evc_context *context, double x, double y, double height, evc_colour colour) {
    push_transform(context, x, y, height / 100);
    EVC_POLYGON(context, 0, -100, 15, -68, 8, -69, 23, -40, 14, -41, 30, -12, 4, -14, 4, 12, -4, 12,
                -4, -14, -30, -12, -14, -41, -23, -40, -8, -69, -15, -68);
    evc_fill_path(context, colour);
    evc_restore_context(context);
}

void evc_paint_tree(evc_context *context, double x, double y, double height, evc_colour leaves,
                    evc_colour trunk) {
    push_transform(context, x, y, height / 100);
    evc_add_circle(context, 0, -73, 27);
    evc_add_circle(context, -19, -49, 22);
    evc_add_circle(context, 19, -50, 23);
    evc_fill_path(context, leaves);
    evc_add_circle(context, -7, -79, 13);
    evc_add_circle(context, -23, -55, 9);
    evc_fill_path(context, evc_blend_colours(leaves, 0xFFFFD0, 0.2));
    EVC_POLYLINE(context, 0, 10, 0, -52);
    EVC_POLYLINE(context, 0, -28, 13, -42);
    evc_stroke_path(context, trunk, 7);
    evc_restore_context(context);
}

void evc_paint_mountain(evc_context *context, double x, double y, double height,
                        evc_colour light_colour, evc_colour shadow_colour, evc_colour snow) {
    push_transform(context, x, y, height / 100);
    EVC_POLYGON(context, -110, 1, -52, -54, -40, -58, 0, -100, 30, -66, 42, -62, 110, 1);
    evc_fill_and_clip(context, light_colour, light_colour, 0);
    EVC_POLYGON(context, -40, -101, 40, -101, 27, -68, 17, -73, 7, -60, -4, -72, -15, -63, -21, -73,
                -40, -62);
    evc_fill_path(context, snow);
    EVC_POLYGON(context, 0, -101, -4, -72, 12, -48, 3, -30, 28, 2, 111, 2, 111, -101);
    evc_fill_path(context, evc_fade_colour(shadow_colour, 0.55));
    evc_restore_context(context);
    evc_restore_context(context);
}

void evc_paint_sun(evc_context *context, double x, double y, double radius, evc_colour colour) {
    for (int ring = 3; ring >= 0; ring--) {
        evc_add_circle(context, x, y, radius * (1 + 0.22 * ring + 0.08 * ring * ring));
        evc_fill_path(context, evc_fade_colour(colour, ring ? 0.24 - 0.055 * ring : 1));
    }
}

void evc_paint_stars(evc_context *context, double width, double height, int count) {
    EVC_EACH_SPOT (width, count, 77) {
        if (spot.size > 0.86) {
            evc_add_star(context, spot.x, spot.variation * height, 4.5, 1.2, 4);
        } else {
            evc_add_circle(context, spot.x, spot.variation * height, 0.5 + spot.size);
        }
        evc_fill_path(context, evc_fade_colour(0xFFF4D6, 1 - 0.7 * spot.variation));
    }
}

void evc_paint_eye(evc_context *context, double x, double y, double radius, bool alive) {
    push_transform(context, x, y, radius);
    evc_add_circle(context, 0, 0, 1);
    evc_fill_outlined(context, EVC_WHITE, EVC_INK, 0.22);
    if (alive) {
        evc_add_ellipse(context, 0.28, 0.02, 0.52, 0.62);
        evc_fill_path(context, EVC_INK);
        evc_add_circle(context, 0.42, -0.24, 0.2);
        evc_fill_path(context, EVC_WHITE);
    } else {
        EVC_POLYLINE(context, -0.45, -0.45, 0.45, 0.45);
        EVC_POLYLINE(context, -0.45, 0.45, 0.45, -0.45);
        evc_stroke_path(context, EVC_INK, 0.34);
    }
    evc_restore_context(context);
}

evc_limb evc_get_running_limb(int animation_frame) {
    double phase = 2 * M_PI * animation_frame / EVC_RUN_FRAME_COUNT;
    return (evc_limb){.swing = 0.25 + 0.95 * sin(phase), .bend = 0.7 + 0.65 * cos(phase)};
}

void evc_paint_limb(evc_context *context, double x, double y, double length, evc_limb limb,
                    evc_colour colour, evc_colour tip_colour) {
    double half = length / 2, lower_angle = limb.swing - limb.bend;
    double joint_x = x + half * sin(limb.swing), joint_y = y + half * cos(limb.swing);
    double end_x = joint_x + half * sin(lower_angle), end_y = joint_y + half * cos(lower_angle);
    for (int is_fill = 0; is_fill < 2; is_fill++) {
        EVC_POLYLINE(context, x, y, joint_x, joint_y, end_x, end_y);
        evc_stroke_path(context, is_fill ? colour : EVC_INK, is_fill ? 3.4 : 5.8);
    }
    EVC_POLYLINE(context, end_x, end_y, end_x + 1.6 * cos(lower_angle),
                 end_y - 1.6 * sin(lower_angle));
    evc_stroke_path(context, EVC_INK, 5.8);
    EVC_POLYLINE(context, end_x, end_y, end_x + 1.6 * cos(lower_angle),
                 end_y - 1.6 * sin(lower_angle));
    evc_stroke_path(context, tip_colour, 3.4);
}

static void paint_coin(evc_context *context, const evc_appearance *appearance) {
    static const double widths[COIN_FRAME_COUNT] = {1, 1,    1,    1,    1,    1,
                                                    1, 0.88, 0.64, 0.42, 0.64, 0.88};
    evc_scale(context, widths[appearance->animation_frame], 1);
    evc_paint_coin(context, 0, 0, appearance->width / 2);
}

void evc_draw_coin(evc_render_target *target, const evc_sprite *sprite) {
    unsigned phase = (unsigned)fminf(fabsf(sprite->value + (float)sprite->pose), 1e6f);
    evc_appearance appearance = {.width = sprite->width, .height = sprite->height};
    if (!target->bare) {
        appearance.animation_frame =
            (int32_t)((evc_get_animation_frame(target, 4, COIN_FRAME_COUNT) + phase) %
                      COIN_FRAME_COUNT);
    }
    evc_draw_cached(
        target, (evc_drawable){
                    .paint = paint_coin, .x = sprite->x, .y = sprite->y, .appearance = appearance});
}

void evc_draw_number(evc_render_target *target, float x, float y, evc_text_style style,
                     double number) {
    char digits[EVC_SCORE_TEXT_SIZE];
    const int count = (int)strlen(evc_format_score(target->scene->game, number, digits));
    const double pitch = style.size * 0.83;
    /* A decimal point takes half a pitch. */
    const double width = pitch * (count - (strchr(digits, '.') ? 0.5 : 0));
    double left = x - width * style.align / 2;
    style.align = EVC_CENTRE;
    for (int i = 0; i < count; i++) {
        const double advance = digits[i] == '.' ? pitch / 2 : pitch;
        evc_draw_label(target, left + advance / 2, y, style, "%c", digits[i]);
        left += advance;
    }
}

void evc_draw_large_score(evc_render_target *target) {
    const evc_game *game = target->scene->game;
    float size = fminf(game->width / 8.0f, game->height / 14.0f);
    evc_draw_number(target, game->width / 2.0f, 1.6f * size,
                    (evc_text_style){.size = size, .colour = EVC_WHITE, .align = EVC_CENTRE},
                    target->scene->score);
}

static void paint_status_item(evc_context *context, const evc_appearance *appearance) {
    evc_draw_pill(context, 0, -appearance->height / 2, appearance->width, appearance->height);
    if (*appearance->text) {
        evc_draw_text(
            context, 0.42 * appearance->height, 0,
            (evc_text_style){.size = 0.33 * appearance->height, .colour = 0xC9D2F5, .bold = true},
            appearance->text);
    } else {
        evc_paint_coin(context, appearance->height / 2, 0, 0.36 * appearance->height);
    }
}

float evc_draw_status_item(evc_render_target *target, float left, float width, const char *name,
                           double number) {
    float height = roundf(target->scene->game->height / 40.0f) + 19, y = 0.85f * height;
    evc_drawable pill = {.paint = paint_status_item,
                         .x = left,
                         .y = y,
                         .appearance = {.width = width, .height = height}};
    snprintf(pill.appearance.text, sizeof pill.appearance.text, "%s", name);
    evc_draw_cached(target, pill);
    evc_draw_number(target, left + width - 0.4f * height, y,
                    (evc_text_style){.size = height / 2,
                                     .colour = *name ? EVC_WHITE : EVC_GOLD,
                                     .align = EVC_RIGHT},
                    number);
    return left + width;
}
