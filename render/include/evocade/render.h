/* Renders scenes and networks to images, and encodes images as GIF, PNG and MP4. No display or
 * installed font is needed.
 *
 *     evc_renderer *renderer;
 *     evc_image image;
 *     int width = game->width, height = game->height;
 *     evc_renderer_create(game, width, height, &renderer);
 *     evc_image_create(width, height, &image);
 *     evc_render(renderer, &scene, &(evc_overlays){.layers = EVC_LAYER_SCORE}, image);
 *     evc_png_write(image, file);
 *
 * An object may be used by one thread at a time. Objects share no state. */
#ifndef EVOCADE_RENDER_H
#define EVOCADE_RENDER_H

#include <evocade/game.h>
#include <evocade/status.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Images ---- */

enum { EVC_MAX_IMAGE_SIDE = 8192 };

/* A view of a pixel buffer, which the caller may own. A pixel is 0x??RRGGBB; the top byte is
 * ignored. */
typedef struct evc_image {
    uint32_t *pixels;
    int width, height;
    int stride; /* distance between rows, in pixels */
} evc_image;

/* Allocates a black image. */
evc_status evc_image_create(int width, int height, evc_image *image);
void evc_image_destroy(evc_image *image);

/* A view of a rectangle, which must lie inside `image`. */
static inline evc_image evc_image_part(evc_image image, int x, int y, int width, int height) {
    evc_image part = {image.pixels + (size_t)y * image.stride + x, width, height, image.stride};
    return part;
}

/* ---- Games ---- */

enum {
    EVC_LAYER_SCORE = 1, /* the score in large digits, or the game's status bar */
    EVC_LAYER_BOXES = 2, /* hit boxes */
    EVC_LAYER_RAYS = 4,  /* ray sensors, if the scene has any */
    EVC_LAYER_BARE = 8,  /* black instead of the scenery, for pixel observations */
};

enum { EVC_GHOST_PARTS = 4 };

/* The hero's sprites from another scene of the same level, in compact form. */
typedef struct evc_ghost {
    evc_sprite parts[EVC_GHOST_PARTS];
    int part_count;
    int32_t frame;
    float camera_x, scroll;
    float opacity; /* 1 from evc_ghost_of; lower it to fade a ghost out */
    unsigned coat; /* selects the colour; give each ghost a distinct, stable index */
} evc_ghost;

evc_ghost evc_ghost_of(const evc_scene *scene);

/* Optional additions to the scene. A zeroed struct adds nothing. */
typedef struct evc_overlays {
    unsigned layers;
    /* Drawn translucent behind the hero, with the scene's camera. */
    const evc_ghost *ghosts;
    int ghost_count;
    const char *caption; /* one line of UTF-8, at the bottom */
} evc_overlays;

/* Caches a game's sprites at one size, rasterising each on first use. Creation takes microseconds.
 */
typedef struct evc_renderer evc_renderer;

/* The game is stretched to fill `width` by `height` pixels. */
evc_status evc_renderer_create(const evc_game *game, int width, int height,
                               evc_renderer **renderer);
void evc_renderer_destroy(evc_renderer *renderer);

/* Sets every pixel of `image`, which must have the renderer's size. The result depends only on the
 * arguments, not on previous calls. `overlays` may be NULL. */
evc_status evc_render(evc_renderer *renderer, const evc_scene *scene, const evc_overlays *overlays,
                      evc_image image);

/* The same image as packed rows of `channels` bytes per pixel: 3 for RGB, 1 for greyscale. */
evc_status evc_render_bytes(evc_renderer *renderer, const evc_scene *scene,
                            const evc_overlays *overlays, int channels, uint8_t *bytes);

/* ---- Networks ---- */

typedef struct evc_edge {
    int from, to;
    float weight;
} evc_edge;

/* Nodes are numbered inputs first, then hidden ones, then outputs. An edge from the same or a later
 * node is recurrent. */
typedef struct evc_wiring {
    int node_count, inputs, outputs;
    const char *const *input_names, *const *output_names; /* one per node, or NULL */
    const evc_edge *edges;
    size_t edge_count;
    bool choice; /* highlights the largest output as the selected action */
    /* Optional: the inputs are a grid, indexed by row, column, then channel. Each channel is drawn
     * as an image, and `input_names` names the channels. */
    int grid_rows, grid_columns, grid_channels;
    /* Optional: the first hidden nodes are the features of this many 3x3 filters without padding,
     * indexed by row, column, then filter. */
    int filter_count;
} evc_wiring;

/* A network laid out in columns. A large network is reduced to a legible subset. */
typedef struct evc_diagram evc_diagram;

/* Retains no pointer into `wiring`. */
evc_status evc_diagram_create(const evc_wiring *wiring, evc_diagram **diagram);
void evc_diagram_destroy(evc_diagram *diagram);

/* Sets every pixel of `image`, which may have any size; about 400 by 400 is legible. `values` holds
 * each node's activation, or is NULL to draw only the graph. */
evc_status evc_diagram_draw(evc_diagram *diagram, const float *values, evc_image image);

/* ---- Files. The caller opens and closes them. ---- */

typedef enum evc_format { EVC_GIF, EVC_PNG, EVC_MP4 } evc_format;

/* Determines the format from the extension of `path`, ignoring case. */
evc_status evc_format_of(const char *path, evc_format *format);

evc_status evc_png_write(evc_image image, FILE *file);

/* A streaming encoder, whose memory use is independent of the frame count. A PNG stores only the
 * last frame. An MP4 runs ffmpeg with libx264, needs a regular file, and is padded to even
 * dimensions. */
typedef struct evc_clip evc_clip;

/* The number of game ticks per frame that gives a frame rate suitable for `format`. Open the clip
 * with ticks_per_second divided by this. */
int evc_ticks_per_frame(evc_format format, double ticks_per_second);

/* For a GIF, `frames_per_second` is at most 50. */
evc_status evc_clip_open(evc_format format, FILE *file, int width, int height,
                         double frames_per_second, evc_clip **clip);
evc_status evc_clip_add(evc_clip *clip, evc_image image);
/* Finishes and flushes the file, and frees `clip` even on failure. `clip` may be NULL. */
evc_status evc_clip_close(evc_clip *clip);

#ifdef __cplusplus
}
#endif
#endif
