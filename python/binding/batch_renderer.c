#include "python/binding/batch_renderer.h"

#include <evocade/render.h>

#include <stdatomic.h>
#include <stdlib.h>

/* Rendering state of one thread. */
typedef struct worker_state {
    evc_renderer *renderer;
    evc_scene scene;
} worker_state;

struct batch_renderer {
    frame_format format;
    evc_pool *pool;
    size_t worker_count;
    worker_state workers[];
};

evc_status batch_renderer_create(const evc_game *game, frame_format format, evc_pool *pool,
                                 batch_renderer **result) {
    size_t thread_count = (size_t)evc_pool_threads(pool);
    batch_renderer *renderer = calloc(1, sizeof *renderer + thread_count * sizeof(worker_state));
    *result = renderer;
    if (!renderer) {
        return evc_out_of_memory();
    }
    *renderer = (batch_renderer){.format = format, .pool = pool, .worker_count = thread_count};
    evc_status status = EVC_OK;
    for (size_t i = 0; i < thread_count && status == EVC_OK; i++) {
        status =
            evc_renderer_create(game, format.width, format.height, &renderer->workers[i].renderer);
    }
    if (status == EVC_OK) {
        return EVC_OK;
    }
    batch_renderer_destroy(renderer);
    *result = nullptr;
    return status;
}

void batch_renderer_destroy(batch_renderer *renderer) {
    for (size_t i = 0; renderer && i < renderer->worker_count; i++) {
        evc_renderer_destroy(renderer->workers[i].renderer);
    }
    free(renderer);
}

typedef struct render_job {
    batch_renderer *renderer;
    const evc_batch *batch;
    size_t count;
    const bool *mask;
    uint8_t *frames;
    atomic_size_t next_episode;
    atomic_bool failed;
} render_job;

static void render_episodes(void *context, size_t worker_index) {
    render_job *job = context;
    worker_state *worker = &job->renderer->workers[worker_index];
    frame_format format = job->renderer->format;
    size_t frame_bytes = (size_t)format.height * format.width * format.channels;
    for (size_t i = job->next_episode++; i < job->count; i = job->next_episode++) {
        if (job->mask && !job->mask[i]) {
            continue;
        }
        if (evc_batch_scene(job->batch, i, &worker->scene) != EVC_OK ||
            evc_render_bytes(worker->renderer, &worker->scene,
                             &(evc_overlays){.layers = format.layers}, format.channels,
                             job->frames + i * frame_bytes) != EVC_OK) {
            job->failed = true;
        }
    }
}

evc_status batch_renderer_draw(batch_renderer *renderer, const evc_batch *batch, size_t count,
                               const bool *mask, uint8_t *frames) {
    /* Error messages are thread-local, so check for unstarted episodes on the calling thread. */
    evc_standing state;
    for (size_t i = 0; i < count; i++) {
        EVC_TRY(evc_batch_standing(batch, i, &state));
    }
    render_job job = {.renderer = renderer, .batch = batch, .count = count, .mask = mask};
    job.frames = frames;
    evc_pool_run(renderer->pool, count < renderer->worker_count ? count : renderer->worker_count,
                 render_episodes, &job);
    return job.failed ? evc_out_of_memory() : EVC_OK;
}
