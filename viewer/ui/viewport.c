#include "viewer/ui/viewport.h"

/* In footer units. */
constexpr double PORTRAIT_WIDTH = 320;
constexpr double PORTRAIT_NETWORK_HEIGHT = 216;
constexpr double DIALOG_PANEL_HEIGHT = 300;
/* The panel beside a tall game in the portrait layout, in viewport units. */
constexpr double NARROW_PANEL_WIDTH = 330;
constexpr double NARROW_PANEL_ZOOM = 1.25;
/* At a zoom of 1. */
constexpr double CURVE_HEIGHT = 120;
constexpr double HINT_HEIGHT = 14;

/* A tall game leaves no height for a panel below it, even in the portrait layout. */
static bool is_panel_beside_game(const evc_viewport *viewport) {
    return viewport->show_network &&
           (!viewport->portrait || viewport->game->height > viewport->game->width);
}

double evc_viewport_get_width(const evc_viewport *viewport) {
    const evc_game *game = viewport->game;
    const double panel_width =
        viewport->portrait ? NARROW_PANEL_WIDTH : fmax(400, round(0.75 * game->height));
    return game->width + (is_panel_beside_game(viewport) ? panel_width : 0);
}

double evc_viewport_get_footer_zoom(const evc_viewport *viewport) {
    return viewport->portrait ? fmax(1, evc_viewport_get_width(viewport) / PORTRAIT_WIDTH) : 1;
}

double evc_viewport_get_curve_zoom(const evc_viewport *viewport) {
    return viewport->portrait ? 0.9 * evc_viewport_get_footer_zoom(viewport)
                              : fmax(1, viewport->game->height / 480.0);
}

double evc_viewport_get_panel_zoom(const evc_viewport *viewport) {
    return viewport->portrait && is_panel_beside_game(viewport)
               ? NARROW_PANEL_ZOOM
               : evc_viewport_get_curve_zoom(viewport);
}

static double get_curve_height(const evc_viewport *viewport) {
    const bool is_visible = viewport->show_network && viewport->show_curve;
    return is_visible ? round(CURVE_HEIGHT * evc_viewport_get_curve_zoom(viewport)) : 0;
}

evc_area evc_viewport_get_panel_area(const evc_viewport *viewport) {
    const evc_game *game = viewport->game;
    if (is_panel_beside_game(viewport)) {
        return (evc_area){game->width, 0, evc_viewport_get_width(viewport) - game->width,
                          game->height - (viewport->portrait ? 0 : get_curve_height(viewport))};
    }
    const double zoom = evc_viewport_get_footer_zoom(viewport);
    evc_area area = {0, game->height, game->width, 0};
    if (viewport->show_network) {
        area.height = round(PORTRAIT_NETWORK_HEIGHT * zoom);
    } else if (viewport->portrait && viewport->has_dialog_panel && game->width > game->height) {
        area.height = round(DIALOG_PANEL_HEIGHT * zoom);
    }
    return area;
}

evc_area evc_viewport_get_hint_area(const evc_viewport *viewport) {
    evc_area area = evc_viewport_get_panel_area(viewport);
    area.height =
        viewport->show_hint ? round(HINT_HEIGHT * evc_viewport_get_panel_zoom(viewport)) : 0;
    return area;
}

evc_area evc_viewport_get_network_area(const evc_viewport *viewport) {
    const double hint_height = evc_viewport_get_hint_area(viewport).height;
    evc_area area = evc_viewport_get_panel_area(viewport);
    area.top += hint_height;
    area.height -= hint_height;
    return area;
}

evc_area evc_viewport_get_curve_area(const evc_viewport *viewport) {
    const evc_area panel = evc_viewport_get_panel_area(viewport);
    const double left = viewport->portrait ? 0 : panel.left;
    return (evc_area){left, panel.top + panel.height, evc_viewport_get_width(viewport) - left,
                      get_curve_height(viewport)};
}

double evc_viewport_get_footer_top(const evc_viewport *viewport) {
    const evc_area curve = evc_viewport_get_curve_area(viewport);
    return curve.top + curve.height;
}

double evc_viewport_get_footer_width(const evc_viewport *viewport) {
    return evc_viewport_get_width(viewport) / evc_viewport_get_footer_zoom(viewport);
}

bool evc_viewport_is_footer_wrapped(const evc_viewport *viewport) {
    return evc_viewport_get_footer_width(viewport) < viewport->footer_wrap_width;
}

double evc_viewport_get_height(const evc_viewport *viewport) {
    const double wrap_height =
        evc_viewport_is_footer_wrapped(viewport) ? viewport->footer_wrap_height : 0;
    return evc_viewport_get_footer_top(viewport) +
           (viewport->footer_height + wrap_height) * evc_viewport_get_footer_zoom(viewport);
}

static int scale_to_pixels(const evc_viewport *viewport, double length) {
    return (int)fmax(1, round(length * viewport->scale));
}

static void free_render_target(evc_viewport *viewport) {
    evc_renderer_destroy(viewport->renderer);
    evc_image_destroy(&viewport->image);
    viewport->renderer = nullptr;
    viewport->image = (evc_image){};
}

void evc_viewport_free(evc_viewport *viewport) {
    free_render_target(viewport);
    evc_network_panel_clear(&viewport->network_panel);
}

evc_status evc_viewport_resize(evc_viewport *viewport, double scale) {
    const evc_game *game = viewport->game;
    bool same_scale = viewport->renderer && scale == viewport->scale;
    viewport->scale = scale;
    int width = scale_to_pixels(viewport, evc_viewport_get_width(viewport));
    int height = scale_to_pixels(viewport, evc_viewport_get_height(viewport));
    if (same_scale && width == viewport->image.width && height == viewport->image.height) {
        return EVC_OK;
    }
    free_render_target(viewport);
    EVC_TRY(evc_image_create(width, height, &viewport->image));
    return evc_renderer_create(game, scale_to_pixels(viewport, game->width),
                               scale_to_pixels(viewport, game->height), &viewport->renderer);
}

evc_image evc_viewport_get_image_part(const evc_viewport *viewport, evc_area area) {
    const int right = scale_to_pixels(viewport, area.left + area.width);
    const int bottom = scale_to_pixels(viewport, area.top + area.height);
    const int left = (int)fmin(round(area.left * viewport->scale), right - 1);
    const int top = (int)fmin(round(area.top * viewport->scale), bottom - 1);
    return evc_image_part(viewport->image, left, top, right - left, bottom - top);
}

static evc_status clear_area(const evc_viewport *viewport, evc_area area) {
    if (area.height <= 0) {
        return EVC_OK;
    }
    const evc_image image = evc_viewport_get_image_part(viewport, area);
    evc_context *context = evc_begin_drawing(image);
    evc_fill_rectangle(context, 0, 0, image.width, image.height, EVC_NIGHT);
    return evc_end_drawing(context);
}

void evc_viewport_capture(evc_viewport *viewport, const evc_playback_group *group) {
    viewport->ghost_count = 0;
    for (int i = 1; i < group->count; i++) {
        const evc_episode_playback *playback = &group->episodes[i];
        float opacity = evc_playback_get_opacity(playback);
        if (opacity == 0 || playback->frame < evc_group_get_frame(group)) {
            continue;
        }
        evc_playback_get_scene(playback, &viewport->scene);
        evc_ghost ghost = evc_ghost_of(&viewport->scene);
        ghost.coat = (unsigned)i - 1;
        ghost.opacity = opacity;
        viewport->ghosts[viewport->ghost_count++] = ghost;
    }
    evc_playback_get_scene(evc_group_get_leader(group), &viewport->scene);
}

evc_status evc_viewport_draw(evc_viewport *viewport, const evc_playback_group *group,
                             const char *caption) {
    int width = scale_to_pixels(viewport, viewport->game->width);
    int height = scale_to_pixels(viewport, viewport->game->height);
    evc_overlays overlays = {
        .layers = viewport->layers,
        .ghosts = viewport->ghosts,
        .ghost_count = viewport->ghost_count,
        .caption = caption,
    };
    EVC_TRY(evc_render(viewport->renderer, &viewport->scene, &overlays,
                       evc_image_part(viewport->image, 0, 0, width, height)));
    if (!viewport->show_network) {
        return clear_area(viewport, evc_viewport_get_panel_area(viewport));
    }
    EVC_TRY(clear_area(viewport, evc_viewport_get_hint_area(viewport)));
    EVC_TRY(clear_area(viewport, evc_viewport_get_curve_area(viewport)));
    return evc_network_panel_draw(
        &viewport->network_panel, evc_group_get_leader(group),
        evc_viewport_get_image_part(viewport, evc_viewport_get_network_area(viewport)));
}

evc_context *evc_viewport_begin_overlay(const evc_viewport *viewport) {
    evc_context *context = evc_begin_drawing(viewport->image);
    evc_scale(context, viewport->scale, viewport->scale);
    return context;
}

void evc_viewport_begin_footer(const evc_viewport *viewport, evc_context *context) {
    /* Aligned to whole pixels, so that its edges do not blend with the previous frame. */
    double top = scale_to_pixels(viewport, evc_viewport_get_footer_top(viewport)) / viewport->scale;
    evc_fill_rectangle(context, 0, top, viewport->image.width / viewport->scale,
                       viewport->image.height / viewport->scale - top, EVC_NIGHT);
    const double zoom = evc_viewport_get_footer_zoom(viewport);
    evc_translate(context, 0, top);
    evc_scale(context, zoom, zoom);
}
