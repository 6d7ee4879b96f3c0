/* Parses the input as a level of each game that reads levels. An accepted level must step, build a
 * scene, and keep its observations in bounds. */
#include <evocade/env.h>

#include <stdlib.h>
#include <string.h>

enum { STEP_COUNT = 60 };

static void require(bool condition) {
    if (!condition) {
        abort();
    }
}

static void run_episode(const evc_env *env, evc_stream *stream) {
    static evc_scene scene;
    static float observation[EVC_MAX_SENSES + 3 * EVC_MAX_RAYS];
    const evc_env_info *info = evc_env_describe(env);
    evc_batch *batch;
    require(evc_batch_create(env, 1, EVC_AUTORESET_SAME_STEP, nullptr, &batch) == EVC_OK);
    require(evc_batch_reset(batch, &stream->seed, nullptr, observation) == EVC_OK);
    for (int step = 0; step < STEP_COUNT; step += info->frame_skip) {
        uint32_t choice = evc_below(evc_stream_next(stream), (uint32_t)info->action_count);
        float controls[EVC_MAX_CONTROLS];
        for (int i = 0; i < info->control_count; i++) {
            controls[i] = evc_between(evc_stream_next(stream), -1, 1);
        }
        const void *action = info->control_count ? (void *)controls : &choice;
        require(evc_batch_step(batch, action, &(evc_results){.observations = observation}) ==
                EVC_OK);
        for (int i = 0; i < info->observation_size; i++) {
            require(observation[i] >= info->senses[i].low);
            require(observation[i] <= info->senses[i].high);
        }
    }
    require(evc_batch_scene(batch, 0, &scene) == EVC_OK);
    evc_batch_destroy(batch);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char key[] = "level_text=";
    char *pair = calloc(sizeof key + size, 1);
    if (!pair) {
        return 0;
    }
    memcpy(mempcpy(pair, key, sizeof key - 1), data, size);
    evc_stream stream = evc_stream_open(size, EVC_FOR_SOLVER, 0, 0);
    for (int i = 0; evc_game_at(i); i++) {
        evc_env *env;
        if (!evc_game_at(i)->tiles) {
            continue;
        }
        if (evc_env_create(evc_game_at(i), EVC_PAIRS(pair), &env) == EVC_OK) {
            run_episode(env, &stream);
        }
        evc_env_destroy(env);
    }
    free(pair);
    return 0;
}
