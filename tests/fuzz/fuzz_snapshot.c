/* The input is a list of word edits to a valid snapshot. The checksum is recomputed, so the games
 * run from unreachable states. Their arithmetic may overflow, but they must not access memory out
 * of bounds or hang. */
#include "base/hash.h"
#include "env/core/env.h"
#include "tests/support/random_rollout.h"

enum { GAME_INDEX_COUNT = 16 }; /* at least the number of built-in games */

static void continue_episode(const evc_env *env, evc_batch *batch) {
    static evc_scene scene;
    static float observation[EVC_MAX_GRID_SIZE];
    evc_stream stream = evc_stream_open(0, EVC_FOR_SOLVER, 0, 0);
    for (int step = 0; step < 8; step++) {
        float action[EVC_MAX_CONTROLS];
        sample_actions(&env->info, &stream, 1, action);
        /* An edited state may be an empty lane, for which both calls fail. */
        (void)evc_batch_scene(batch, 0, &scene);
        (void)evc_batch_step(batch, action, &(evc_results){.observations = observation});
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static evc_env *envs[GAME_INDEX_COUNT];
    const evc_game *game = size >= 2 ? evc_game_at(data[0] % GAME_INDEX_COUNT) : nullptr;
    if (!game) {
        return 0;
    }
    evc_env **env = &envs[data[0] % GAME_INDEX_COUNT];
    evc_batch *batch;
    if (!*env && evc_env_create(game, EVC_PAIRS("sticky=0.5"), env) != EVC_OK) {
        abort();
    }
    if (evc_batch_create(*env, 1, EVC_AUTORESET_SAME_STEP, nullptr, &batch) != EVC_OK) {
        abort();
    }
    if (evc_batch_reset(batch, (uint64_t[]){data[1]}, nullptr, nullptr) != EVC_OK) {
        abort();
    }
    (void)evc_batch_restore(batch, 0, data, size); /* exercises the validation of raw input */

    size_t snapshot_size = evc_snapshot_size(*env), word_count = snapshot_size / 4 - 2;
    uint8_t *snapshot = malloc(snapshot_size);
    if (!snapshot || evc_batch_snapshot(batch, 0, snapshot) != EVC_OK) {
        abort();
    }
    for (size_t offset = 2; offset + 6 <= size; offset += 6) {
        memcpy(snapshot + (size_t)(data[offset] << 8 | data[offset + 1]) % word_count * 4,
               data + offset + 2, 4);
    }
    uint64_t checksum = evc_hash_bytes(0, snapshot, snapshot_size - sizeof checksum);
    memcpy(snapshot + snapshot_size - sizeof checksum, &checksum, sizeof checksum);
    if (evc_batch_restore(batch, 0, snapshot, snapshot_size) == EVC_OK) {
        continue_episode(*env, batch);
    }
    free(snapshot);
    evc_batch_destroy(batch);
    return 0;
}
