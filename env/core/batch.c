#include "env/core/kernels.h"

/* Below this many episodes, dispatching to a thread costs more than stepping them. */
enum { MIN_PARTITION_SIZE = 512 };

evc_status evc_batch_create(const evc_env *env, size_t size, evc_autoreset autoreset,
                            evc_pool *pool, evc_batch **batch) {
    *batch = nullptr;
    if (size < 1 || size > EVC_MAX_BATCH) {
        return evc_fail(EVC_BAD_ARGUMENT, "batch size must be in 1..%d, not %zu", EVC_MAX_BATCH,
                        size);
    }
    if ((unsigned)autoreset > EVC_AUTORESET_NEXT_STEP) {
        return evc_fail(EVC_BAD_ARGUMENT, "unknown autoreset mode %d", (int)autoreset);
    }
    size_t partition_count = (size + MIN_PARTITION_SIZE - 1) / MIN_PARTITION_SIZE;
    if (partition_count > (size_t)evc_pool_threads(pool)) {
        partition_count = (size_t)evc_pool_threads(pool);
    }
    evc_batch *created = calloc(1, sizeof *created + partition_count * sizeof(void *));
    if (!created) {
        return evc_out_of_memory();
    }
    *created = (evc_batch){.env = env,
                           .size = size,
                           .autoreset = autoreset,
                           .pool = pool,
                           .partition_count = partition_count};
    if (!env->instances) {
        created->blocks = evc_allocate_blocks(env, (size + EVC_LANES - 1) / EVC_LANES);
    }
    bool allocated =
        env->instances ? evc_batch_group_episodes(created) == EVC_OK : created->blocks != nullptr;
    for (size_t i = 0; i < partition_count; i++) {
        created->workspaces[i] = evc_allocate_workspace(env);
        if (!created->workspaces[i]) {
            allocated = false;
        }
    }
    if (!allocated) {
        evc_batch_destroy(created);
        return evc_out_of_memory();
    }
    *batch = created;
    return EVC_OK;
}

void evc_batch_destroy(evc_batch *batch) {
    if (!batch) {
        return;
    }
    for (size_t i = 0; i < batch->partition_count; i++) {
        free(batch->workspaces[i]);
    }
    evc_batch_free_groups(batch);
    free(batch->blocks);
    free(batch);
}

void evc_batch_set_level_count(evc_batch *batch, uint32_t level_count) {
    batch->level_count = level_count;
}

/* The arguments of one batch call, shared by the threads that run it. */
typedef struct batch_task {
    const evc_batch *batch;
    const void *actions;
    const evc_results *results;
    const uint64_t *seeds;
    const bool *mask;
    evc_observation_array observations;
} batch_task;

/* Partitions start at a multiple of 64 episodes, to avoid false sharing in the bool output arrays.
 */
size_t evc_get_partition_start(const evc_batch *batch, size_t partition) {
    if (partition == 0) {
        return 0;
    }
    return partition == batch->partition_count
               ? batch->size
               : batch->size * partition / batch->partition_count / 64 * 64;
}

static void step_partition(void *context, size_t partition) {
    const batch_task *task = context;
    if (task->batch->groups) {
        EVC_BEST_VARIANT(evc_step_groups)(task->batch, partition, task->actions, task->results);
        return;
    }
    evc_step_range_fn *step = EVC_BEST_VARIANT(evc_step_range);
    step(task->batch, task->batch->workspaces[partition],
         evc_get_partition_start(task->batch, partition),
         evc_get_partition_start(task->batch, partition + 1), task->actions, task->results);
}

static void observe_partition(void *context, size_t partition) {
    const batch_task *task = context;
    if (task->batch->groups) {
        EVC_BEST_VARIANT(evc_observe_groups)(task->batch, partition, task->observations);
        return;
    }
    evc_observe_range_fn *observe = EVC_BEST_VARIANT(evc_observe_range);
    observe(task->batch, task->batch->workspaces[partition],
            evc_get_partition_start(task->batch, partition),
            evc_get_partition_start(task->batch, partition + 1), task->observations);
}

static uint64_t get_next_seed(const evc_batch *batch, size_t index) {
    const evc_episode_location episode = evc_batch_locate(batch, index);
    return evc_get_autoreset_seed(batch, evc_block_get_seed(episode.block, episode.lane));
}

void evc_batch_reset_episode(const evc_batch *batch, size_t index, const uint64_t *seed) {
    const uint64_t level_seed = seed ? *seed : get_next_seed(batch, index);
    const evc_episode_location episode = evc_batch_place(batch, index, level_seed);
    evc_block_reset(episode.instance, episode.block, episode.lane, level_seed);
}

static void reset_partition(void *context, size_t partition) {
    const batch_task *task = context;
    for (size_t i = evc_get_partition_start(task->batch, partition),
                end = evc_get_partition_start(task->batch, partition + 1);
         i < end; i++) {
        if (!task->mask || task->mask[i]) {
            evc_batch_reset_episode(task->batch, i, task->seeds ? &task->seeds[i] : nullptr);
        }
    }
    if (task->observations.data) {
        observe_partition(context, partition);
    }
}

static int32_t get_outcome(const evc_batch *batch, size_t index) {
    const evc_episode_location episode = evc_batch_locate(batch, index);
    return episode.block->outcome[episode.lane];
}

evc_status evc_batch_check_index(const evc_batch *batch, size_t index, bool must_be_started) {
    if (index >= batch->size) {
        return evc_fail(EVC_BAD_ARGUMENT, "no episode %zu in a batch of %zu", index, batch->size);
    }
    if (must_be_started && get_outcome(batch, index) == EVC_LANE_EMPTY) {
        return evc_fail(EVC_BAD_ORDER, "episode %zu has not started; reset it with a seed first",
                        index);
    }
    return EVC_OK;
}

static evc_status check_started(const evc_batch *batch) {
    for (size_t i = 0; !batch->all_started && i < batch->size; i++) {
        EVC_TRY(evc_batch_check_index(batch, i, true));
    }
    return EVC_OK;
}

/* Returns the mask of the episodes that have ended, among the EVC_LANES from `first`. */
static uint32_t get_ended_mask(const evc_batch *batch, size_t first) {
    const uint32_t lanes = evc_get_range_mask(first, batch->size);
    if (!batch->groups) {
        return evc_lane_mask(evc_batch_get_block(batch, first)->outcome) & lanes;
    }
    uint32_t mask = 0;
    EVC_EACH_LANE_IN (lane, lanes) {
        mask |= (uint32_t)(get_outcome(batch, first + lane) != EVC_PLAYING) << lane;
    }
    return mask;
}

static evc_status check_playing(const evc_batch *batch) {
    for (size_t index = 0; index < batch->size; index += EVC_LANES) {
        uint32_t ended_mask = get_ended_mask(batch, index);
        if (ended_mask) {
            return evc_fail(EVC_BAD_ORDER, "episode %zu has ended; reset it before the next step",
                            index + (size_t)__builtin_ctz(ended_mask));
        }
    }
    return EVC_OK;
}

evc_status evc_check_actions(const evc_env *env, const void *actions, size_t count) {
    evc_are_actions_valid_fn *are_valid = EVC_BEST_VARIANT(evc_are_actions_valid);
    if (!actions) {
        return evc_fail(EVC_BAD_ARGUMENT, "actions must not be NULL");
    }
    if (are_valid(env, actions, count)) {
        return EVC_OK;
    }
    const int32_t *words = actions;
    size_t index = 0;
    while (are_valid(env, words + index * (size_t)env->action_row_count, 1)) {
        index++;
    }
    if (env->info.control_count) {
        return evc_fail(EVC_BAD_ARGUMENT, "the action for episode %zu is NaN", index);
    }
    return evc_fail(EVC_BAD_ARGUMENT, "the action for episode %zu must be in 0..%d, not %d", index,
                    env->info.action_count - 1, words[index]);
}

evc_status evc_batch_reset(evc_batch *batch, const uint64_t *seeds, const bool *mask,
                           float *observations) {
    for (size_t i = 0; !batch->all_started && i < batch->size; i++) {
        bool is_selected = !mask || mask[i];
        if (is_selected ? !seeds : observations != nullptr) {
            EVC_TRY(evc_batch_check_index(batch, i, true));
        }
    }
    batch_task task = {
        .batch = batch, .seeds = seeds, .mask = mask, .observations.data = observations};
    evc_pool_run(batch->pool, batch->partition_count, reset_partition, &task);
    evc_batch_ungroup_if_uniform(batch);
    if (!mask) {
        batch->all_started = true;
    }
    return EVC_OK;
}

evc_status evc_batch_step(evc_batch *batch, const void *actions, const evc_results *results) {
    static const evc_results no_results;
    EVC_TRY(check_started(batch));
    batch->all_started = true;
    if (batch->autoreset == EVC_AUTORESET_DISABLED) {
        EVC_TRY(check_playing(batch));
    }
    EVC_TRY(evc_check_actions(batch->env, actions, batch->size));
    batch_task task = {
        .batch = batch, .actions = actions, .results = results ? results : &no_results};
    evc_pool_run(batch->pool, batch->partition_count, step_partition, &task);
    evc_batch_ungroup_if_uniform(batch);
    return EVC_OK;
}

static evc_status observe_batch(const evc_batch *batch, evc_observation_array observations) {
    EVC_TRY(check_started(batch));
    batch_task task = {.batch = batch, .observations = observations};
    evc_pool_run(batch->pool, batch->partition_count, observe_partition, &task);
    return EVC_OK;
}

evc_status evc_batch_observe(const evc_batch *batch, float *observations) {
    return observe_batch(batch, (evc_observation_array){.data = observations});
}

evc_status evc_batch_observe_native(const evc_batch *batch, void *observations) {
    return observe_batch(batch, (evc_observation_array){.data = observations, .is_native = true});
}

evc_status evc_batch_standing(const evc_batch *batch, size_t index, evc_standing *standing) {
    EVC_TRY(evc_batch_check_index(batch, index, true));
    const evc_episode_location episode = evc_batch_locate(batch, index);
    evc_block_get_standing(episode.instance, episode.block, episode.lane, standing);
    return EVC_OK;
}

evc_status evc_batch_get_next_seed(const evc_batch *batch, size_t index, uint64_t *seed) {
    EVC_TRY(evc_batch_check_index(batch, index, true));
    *seed = get_next_seed(batch, index);
    return EVC_OK;
}

evc_status evc_batch_variables(const evc_batch *batch, size_t index, double *values) {
    EVC_TRY(evc_batch_check_index(batch, index, true));
    const evc_episode_location episode = evc_batch_locate(batch, index);
    for (int i = 0; i < batch->env->info.variable_count; i++) {
        values[i] =
            evc_block_get_variable(episode.block, episode.lane, &batch->env->game->variables[i]);
    }
    return EVC_OK;
}

evc_status evc_batch_scene(const evc_batch *batch, size_t index, evc_scene *scene) {
    EVC_TRY(evc_batch_check_index(batch, index, true));
    const evc_episode_location episode = evc_batch_locate(batch, index);
    evc_block_build_scene(episode.instance, episode.block, episode.lane, scene);
    return EVC_OK;
}
