#include "render/art/art.h"
#include "render/draw/image.h"
#include "render/draw/widgets.h"

struct evc_renderer {
    const evc_game *game;
    const evc_art *art;
    int width, height;
    double scale_x, scale_y; /* pixels per game unit */
    evc_sprite_cache *cache;
    evc_packer *pack;
    evc_image scratch; /* allocated by the first evc_render_bytes */
};

static const evc_art *find_art(const evc_game *game) {
    static const evc_art *const built_in_art[] = {
        &evc_flappy_art,
        &evc_flutter_art,
        &evc_runner_art,
        &evc_platformer_art,
        &evc_cannon_art,
        &evc_cartpole_art,
        &evc_minatar_breakout_art,
        &evc_minatar_asterix_art,
        &evc_minatar_freeway_art,
        &evc_minatar_seaquest_art,
        &evc_minatar_space_invaders_art,
        &evc_acrobot_art,
        &evc_pendulum_art,
        &evc_mountain_car_art,
        &evc_mountain_car_continuous_art,
    };
    for (size_t i = 0; i < EVC_COUNT_OF(built_in_art); i++) {
        if (strcmp(built_in_art[i]->game, game->name) == 0) {
            return built_in_art[i];
        }
    }
    return &evc_fallback_art;
}

evc_status evc_renderer_create(const evc_game *game, int width, int height,
                               evc_renderer **renderer) {
    *renderer = nullptr;
    if (game->width < 1 || game->height < 1) {
        return evc_fail(EVC_BAD_ARGUMENT, "%s has no image size: width is %d and height is %d",
                        game->name, game->width, game->height);
    }
    EVC_TRY(evc_check_image_size(width, height));
    evc_renderer *created = malloc(sizeof *created);
    if (!created) {
        return evc_out_of_memory();
    }
    double scale_x = (double)width / game->width, scale_y = (double)height / game->height;
    *created = (evc_renderer){
        .game = game,
        .art = find_art(game),
        .width = width,
        .height = height,
        .scale_x = scale_x,
        .scale_y = scale_y,
        .cache = evc_create_sprite_cache(scale_x, scale_y, (size_t)width * height),
        .pack = EVC_BEST_VARIANT(evc_pack_pixels),
    };
    if (!created->cache) {
        free(created);
        return evc_out_of_memory();
    }
    *renderer = created;
    return EVC_OK;
}

void evc_renderer_destroy(evc_renderer *renderer) {
    if (!renderer) {
        return;
    }
    evc_destroy_sprite_cache(renderer->cache);
    evc_image_destroy(&renderer->scratch);
    free(renderer);
}

static int count_sprites(const evc_art *art, const evc_scene *scene) {
    return art == &evc_fallback_art ? scene->shape_count : scene->sprite_count;
}

/* Sprites are ordered back to front; shapes list the hero first, so their order is reversed. */
static evc_sprite get_sprite(const evc_art *art, const evc_scene *scene, int index) {
    if (art != &evc_fallback_art) {
        return scene->sprites[index];
    }
    return evc_convert_shape_to_sprite(scene->shapes[scene->shape_count - 1 - index]);
}

evc_ghost evc_ghost_of(const evc_scene *scene) {
    const evc_art *art = find_art(scene->game);
    evc_ghost ghost = {
        .frame = scene->frame, .camera_x = scene->camera_x, .scroll = scene->scroll, .opacity = 1};
    for (int i = 0; i < count_sprites(art, scene) && ghost.part_count < EVC_GHOST_PARTS; i++) {
        evc_sprite sprite = get_sprite(art, scene, i);
        if (sprite.hero) {
            ghost.parts[ghost.part_count++] = sprite;
        }
    }
    return ghost;
}

static void draw_sprite(evc_render_target *target, const evc_art *art, const evc_sprite *sprite) {
    const evc_sprite_art *entry = art->sprites;
    while (entry->name && strcmp(entry->name, sprite->name) != 0) {
        entry++;
    }
    if (entry->name) {
        entry->draw(target, sprite);
    }
}

static void draw_ghosts(const evc_render_target *target, const evc_art *art,
                        const evc_overlays *overlays) {
    static const evc_colour ghost_colours[] = {0xEAF6FF, 0xFF8FB8, 0x62C8FF,
                                               0xB79BFF, 0x6FE8B5, 0xFF9E64};
    const evc_scene *scene = target->scene;
    if (overlays->ghost_count < 1) {
        return;
    }
    /* Ghosts are composited as one translucent group. Otherwise overlapping ghosts would blur
     * together and become as opaque as the hero. */
    evc_begin_group(target->context);
    for (int i = 0; i < overlays->ghost_count; i++) {
        const evc_ghost *ghost = &overlays->ghosts[i];
        evc_render_target ghost_target = *target;
        ghost_target.ghost_colour = ghost_colours[ghost->coat % EVC_COUNT_OF(ghost_colours)];
        ghost_target.frame =
            (int32_t)((uint32_t)ghost->frame + ghost->coat); /* offsets the animation phase */
        ghost_target.opacity = fmin(ghost->opacity, 1);
        /* If the world scrolls under a fixed camera, a finished ghost scrolls with the world. */
        if (scene->camera_x == 0 && ghost->camera_x == 0) {
            ghost_target.left += scene->scroll - ghost->scroll;
        }
        for (int part = 0; part < ghost->part_count && ghost_target.opacity > 0; part++) {
            draw_sprite(&ghost_target, art, &ghost->parts[part]);
        }
    }
    evc_end_group(target->context, 0.6);
}

static void draw_world(evc_render_target *target, const evc_art *art,
                       const evc_overlays *overlays) {
    bool ghosts_drawn = false;
    for (int i = 0; i < count_sprites(art, target->scene); i++) {
        evc_sprite sprite = get_sprite(art, target->scene, i);
        if (sprite.hero && !ghosts_drawn) {
            draw_ghosts(target, art, overlays);
        }
        ghosts_drawn |= sprite.hero;
        draw_sprite(target, art, &sprite);
    }
    if (!ghosts_drawn) {
        draw_ghosts(target, art, overlays);
    }
}

static void draw_caption(evc_render_target *screen, const char *caption) {
    const evc_game *game = screen->scene->game;
    double size = fmax(10, game->width / 56.0), y = game->height - 2.2 * size;
    evc_text_style style = {.size = size,
                            .colour = EVC_WHITE,
                            .align = EVC_CENTRE,
                            .max_width = game->width - 4 * size};
    double width = evc_measure_text_width(style, caption) + 2.4 * size;
    evc_context *context = evc_begin_uncached(screen);
    evc_draw_pill(context, (game->width - width) / 2, y - 1.2 * size, width, 2.4 * size);
    evc_draw_text(context, game->width / 2.0, y, style, caption);
    evc_restore_context(context);
}

static double replace_non_finite(float value) {
    return isfinite(value) ? value : 0;
}

evc_status evc_render(evc_renderer *renderer, const evc_scene *scene, const evc_overlays *overlays,
                      evc_image image) {
    const evc_game *game = renderer->game;
    const evc_art *art = renderer->art;
    const evc_overlays requested = overlays ? *overlays : (evc_overlays){};
    EVC_TRY(evc_check_image(image, renderer->width, renderer->height));
    if (!scene->game || strcmp(scene->game->name, game->name) != 0) {
        return evc_fail(EVC_BAD_ARGUMENT, "scene.game is %s, expected %s",
                        scene->game ? scene->game->name : "null", game->name);
    }

    evc_render_target screen = {
        .context = evc_begin_drawing(image),
        .cache = renderer->cache,
        .scene = scene,
        .width = image.width,
        .height = image.height,
        .scale_x = renderer->scale_x,
        .scale_y = renderer->scale_y,
        .bare = requested.layers & EVC_LAYER_BARE,
        .frame = scene->frame,
        .opacity = 1,
    };
    evc_render_target world = screen;
    world.left = replace_non_finite(scene->camera_x);
    world.top = replace_non_finite(scene->camera_y);

    if (screen.bare) {
        evc_fill_aligned_box(&screen, 0, 0, INFINITY, INFINITY, 0x000000);
    } else {
        art->draw_background(&screen);
    }
    draw_world(&world, art, &requested);
    if (art->draw_foreground) {
        art->draw_foreground(&screen);
    }
    if (requested.layers & EVC_LAYER_BOXES) {
        evc_draw_boxes(&world);
    }
    if (requested.layers & EVC_LAYER_RAYS) {
        evc_draw_rays(&world);
    }
    if (requested.layers & EVC_LAYER_SCORE) {
        art->draw_status(&screen);
    }
    if (requested.caption && *requested.caption) {
        draw_caption(&screen, requested.caption);
    }
    return evc_end_drawing(screen.context);
}

evc_status evc_render_bytes(evc_renderer *renderer, const evc_scene *scene,
                            const evc_overlays *overlays, int channels, uint8_t *bytes) {
    evc_image *scratch = &renderer->scratch;
    if (channels != 1 && channels != 3) {
        return evc_fail(EVC_BAD_ARGUMENT, "channels must be 1 or 3, not %d", channels);
    }
    if (!scratch->pixels) {
        EVC_TRY(evc_image_create(renderer->width, renderer->height, scratch));
    }
    EVC_TRY(evc_render(renderer, scene, overlays, *scratch));
    renderer->pack(scratch->pixels, (size_t)scratch->width * scratch->height, channels, bytes);
    return EVC_OK;
}
