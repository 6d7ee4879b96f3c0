/* Art drawn from a scene's shapes: the hit-box and ray overlays, and games without their own art.
 */
#include "render/art/scenery.h"

enum {
    CLIP_MARGIN = 100, /* distance outside the image at which boxes are clipped */
    CORNER_RADIUS = 4,
};

static evc_colour get_kind_colour(int kind) {
    switch (kind) {
    case EVC_HAZARD:
        return 0xFF5470;
    case EVC_SOLID:
        return 0x6C8CFF;
    case EVC_PRIZE:
        return EVC_GOLD;
    default:
        return EVC_MINT;
    }
}

evc_sprite evc_convert_shape_to_sprite(evc_shape shape) {
    return (evc_sprite){.name = shape.round ? "oval" : "box",
                        .x = (shape.left + shape.right) / 2,
                        .y = (shape.top + shape.bottom) / 2,
                        .width = shape.right - shape.left,
                        .height = shape.bottom - shape.top,
                        .angle = shape.angle,
                        .pose = (int32_t)shape.kind,
                        .hero = shape.kind == EVC_HERO};
}

/* A wall can exceed the back end's coordinate range. */
static evc_shape clip_to_image(const evc_render_target *target, evc_shape shape) {
    const evc_game *game = target->scene->game;
    if (shape.round || shape.angle != 0) {
        return shape;
    }
    shape.left = fmaxf(shape.left, target->left - CLIP_MARGIN);
    shape.top = fmaxf(shape.top, target->top - CLIP_MARGIN);
    shape.right = fminf(shape.right, target->left + game->width + CLIP_MARGIN);
    shape.bottom = fminf(shape.bottom, target->top + game->height + CLIP_MARGIN);
    return shape;
}

/* The shape is centred on the origin. */
static void add_shape_path(evc_context *context, double width, double height, bool round,
                           double radius) {
    if (round) {
        evc_add_ellipse(context, 0, 0, width / 2, height / 2);
    } else {
        evc_add_rounded_rectangle(context, -width / 2, -height / 2, width, height, radius);
    }
}

/* Returns a saved context whose path is the shape, or null if the shape cannot be drawn. */
static evc_context *trace_shape(evc_render_target *target, evc_shape shape, double radius) {
    evc_sprite sprite = evc_convert_shape_to_sprite(clip_to_image(target, shape));
    /* Skips shapes that would overflow the back end's coordinates. NaN fails each comparison. */
    if (!(sprite.width >= 0 && sprite.height >= 0 && sprite.width + sprite.height < 1e5 &&
          isfinite(sprite.angle) &&
          fabs(sprite.x - target->left) + fabs(sprite.y - target->top) < 1e5)) {
        return nullptr;
    }
    evc_context *context = evc_begin_uncached(target);
    evc_translate(context, sprite.x, sprite.y);
    evc_rotate(context, sprite.angle);
    add_shape_path(context, sprite.width, sprite.height, shape.round, radius);
    return context;
}

void evc_draw_boxes(evc_render_target *target) {
    const evc_scene *scene = target->scene;
    /* Unfilled, so that the art keeps its colours. The dark border contrasts with any scenery. */
    for (int i = scene->shape_count - 1; i >= 0; i--) {
        evc_context *context = trace_shape(target, scene->shapes[i], 0);
        if (context) {
            evc_stroke_preserve(context, EVC_INK, 4);
            evc_stroke_path(context, get_kind_colour(scene->shapes[i].kind), 2);
            evc_restore_context(context);
        }
    }
}

void evc_draw_rays(evc_render_target *target) {
    const evc_scene *scene = target->scene;
    evc_context *context = evc_begin_uncached(target);
    double intensity = scene->ray_count > 40 ? 0.5 : 1;
    for (const evc_ray *ray = scene->rays; ray < scene->rays + scene->ray_count; ray++) {
        EVC_POLYLINE(context, ray->from_x, ray->from_y, ray->to_x, ray->to_y);
        evc_stroke_path(context, evc_fade_colour(ray->hit ? 0xFF3D6E : EVC_WHITE, 0.75 * intensity),
                        1.2);
        if (!ray->hit) {
            continue;
        }
        evc_add_circle(context, ray->to_x, ray->to_y, 2.2 * intensity);
        evc_fill_outlined(context, EVC_WHITE, 0xFF3D6E, 1);
    }
    evc_restore_context(context);
}

static void paint_night(evc_context *context, const evc_appearance *appearance) {
    EVC_GRADIENT(context, {0, EVC_NIGHT}, {appearance->height, 0x2A2F55});
}

static void paint_grid(evc_context *context, const evc_appearance *appearance) {
    evc_add_rectangle(context, 0, 0, appearance->width, 1);
    evc_add_rectangle(context, 0, 0, 1, appearance->height);
    evc_fill_path(context, evc_fade_colour(EVC_MIST, 0.12));
}

static void draw_background(evc_render_target *target) {
    const evc_scene *scene = target->scene;
    evc_draw_backdrop(target, paint_night);
    evc_draw_tiled(target,
                   (evc_drawable){.paint = paint_grid,
                                  .x = -evc_get_scroll_distance(scene),
                                  .y = -scene->camera_y,
                                  .appearance = {.width = 40, .height = 40}},
                   0, 0, INFINITY, INFINITY);
}

static void paint_path(evc_context *context, evc_colour fill_colour, evc_colour base_colour) {
    evc_fill_preserve(context, fill_colour);
    evc_stroke_path(context, evc_blend_colours(base_colour, EVC_WHITE, 0.45), 1.5);
}

static void paint_hero(evc_context *context, const evc_appearance *appearance) {
    add_shape_path(context, appearance->width, appearance->height, appearance->pose, CORNER_RADIUS);
    paint_path(context, appearance->colour, appearance->colour);
}

/* Heroes are cached, since there can be hundreds of ghosts. Other shapes may change size on every
 * frame. */
static void draw_fallback_sprite(evc_render_target *target, const evc_sprite *sprite) {
    evc_colour colour = get_kind_colour(sprite->pose);
    evc_shape shape = evc_get_sprite_bounds(sprite);
    shape.round = strcmp(sprite->name, "oval") == 0;
    shape.angle = sprite->angle;
    if (sprite->hero) {
        evc_drawable hero = evc_make_hero_drawable(target, sprite, paint_hero, colour);
        hero.appearance.pose = shape.round;
        evc_draw_cached(target, hero);
        return;
    }
    evc_context *context = trace_shape(target, shape, CORNER_RADIUS);
    if (context) {
        paint_path(context, evc_blend_colours(colour, EVC_NIGHT, 0.25), colour);
        evc_restore_context(context);
    }
}

const evc_art evc_fallback_art = {
    .draw_background = draw_background,
    .sprites = (const evc_sprite_art[]){{.name = "box", .draw = draw_fallback_sprite},
                                        {.name = "oval", .draw = draw_fallback_sprite},
                                        {}},
    .draw_status = evc_draw_large_score,
};
