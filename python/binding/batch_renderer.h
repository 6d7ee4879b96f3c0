/* Renders the episodes of a batch to packed pixels on a thread pool. Does not need the GIL. */
#pragma once

#include <evocade/env.h>

typedef struct batch_renderer batch_renderer;

typedef struct frame_format {
    int height, width, channels;
    unsigned layers;
} frame_format;

evc_status batch_renderer_create(const evc_game *game, frame_format format, evc_pool *pool,
                                 batch_renderer **result);
void batch_renderer_destroy(batch_renderer *renderer);

/* Renders episode i < `count` to frame i of `frames`, where `mask` is nullptr or mask[i] is true.
 */
evc_status batch_renderer_draw(batch_renderer *renderer, const evc_batch *batch, size_t count,
                               const bool *mask, uint8_t *frames);
