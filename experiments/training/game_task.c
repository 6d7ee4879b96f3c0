#include "experiments/training/game_task.h"
#include "agents/rollout/backend.h"

#include <evocade/score.h>

#include <stdlib.h>

typedef struct game_batch {
    evc_task_batch base;
    evc_batch *batch;
    evc_option_schedule *schedule; /* or null */
    size_t size;
    uint8_t snapshot[];
} game_batch;

static evc_status follow_schedule(const game_batch *wrapper) {
    return wrapper->schedule ? evc_batch_set_env(wrapper->batch, wrapper->schedule->current_env)
                             : EVC_OK;
}

static evc_status reset_batch(evc_task_batch *base, const uint64_t *seeds, const bool *mask,
                              float *observations) {
    EVC_TRY(follow_schedule((game_batch *)base));
    return evc_batch_reset(((game_batch *)base)->batch, seeds, mask, observations);
}

static evc_status step_batch(evc_task_batch *base, const void *actions,
                             const evc_results *results) {
    EVC_TRY(follow_schedule((game_batch *)base));
    return evc_batch_step(((game_batch *)base)->batch, actions, results);
}

static void destroy_batch(evc_task_batch *base) {
    evc_batch_destroy(((game_batch *)base)->batch);
    free(base);
}

/* An episode may have started at any stage of the schedule. Loading selects it for the batch. */
static evc_status serialize_stage(const game_batch *wrapper, evc_serializer *serializer,
                                  const evc_env **env) {
    uint32_t stage = (uint32_t)evc_find_stage(wrapper->schedule, *env);
    evc_serialize_count(serializer, &stage, EVC_LAST_STAGE);
    if (!serializer->loading || serializer->failed) {
        return EVC_OK;
    }
    EVC_TRY(evc_get_stage_env(wrapper->schedule, (int)stage, env));
    return evc_batch_set_env(wrapper->batch, *env);
}

static evc_status serialize_episode(game_batch *wrapper, size_t index, evc_serializer *serializer) {
    const evc_env *env;
    EVC_TRY(evc_batch_get_env(wrapper->batch, index, &env));
    if (wrapper->schedule) {
        EVC_TRY(serialize_stage(wrapper, serializer, &env));
    }
    const size_t size = evc_snapshot_size(env);
    if (!serializer->loading) {
        /* It fails only for an episode that has not started, and loading then rejects it. */
        (void)evc_batch_snapshot(wrapper->batch, index, wrapper->snapshot);
    }
    evc_serialize_bytes(serializer, wrapper->snapshot, size);
    return serializer->loading && !serializer->failed
               ? evc_batch_restore(wrapper->batch, index, wrapper->snapshot, size)
               : EVC_OK;
}

static void serialize_batch(evc_task_batch *base, evc_serializer *serializer) {
    game_batch *wrapper = (game_batch *)base;
    for (size_t i = 0; i < wrapper->size && !serializer->failed; i++) {
        evc_serializer_require(serializer, serialize_episode(wrapper, i, serializer) == EVC_OK);
    }
}

static evc_status open_batch(evc_task *task, size_t size, evc_autoreset autoreset, evc_pool *pool,
                             evc_task_batch **result) {
    static const evc_task_batch_ops ops = {.reset = reset_batch,
                                           .step = step_batch,
                                           .destroy = destroy_batch,
                                           .serialize = serialize_batch};
    *result = nullptr;
    evc_batch *batch;
    EVC_TRY(evc_batch_create(task->info.env, size, autoreset, pool, &batch));
    /* A scheduled `sticky` adds the previous action to a snapshot. */
    const size_t snapshot_size =
        evc_snapshot_size(task->info.env) + EVC_MAX_CONTROLS * sizeof(float);
    game_batch *wrapper = calloc(1, sizeof *wrapper + snapshot_size);
    if (!wrapper) {
        evc_batch_destroy(batch);
        return evc_out_of_memory();
    }
    *wrapper = (game_batch){.base = {.ops = &ops},
                            .batch = batch,
                            .schedule = ((evc_game_task *)task)->schedule,
                            .size = size};
    if (wrapper->schedule) {
        wrapper->schedule->retains_stages = true;
    }
    *result = &wrapper->base;
    return EVC_OK;
}

/* An evaluator of the schedule's current environment, which it replaces at each new stage. */
typedef struct scheduled_evaluator {
    evc_evaluator base;
    const evc_option_schedule *schedule;
    evc_game_task stage_task;
    evc_pool *pool;
    evc_evaluator *stage_evaluator; /* null until the first request */
    evc_lane_use earlier_lane_use;
} scheduled_evaluator;

static evc_lane_use get_scheduled_lane_use(const evc_evaluator *base) {
    const scheduled_evaluator *evaluator = (const scheduled_evaluator *)base;
    evc_lane_use total = evaluator->earlier_lane_use;
    if (evaluator->stage_evaluator) {
        const evc_lane_use current = evc_evaluator_lane_use(evaluator->stage_evaluator);
        total.live_steps += current.live_steps;
        total.lane_steps += current.lane_steps;
    }
    return total;
}

static evc_status evaluate_scheduled(evc_evaluator *base, const evc_trial *request,
                                     evc_episode *episodes) {
    scheduled_evaluator *evaluator = (scheduled_evaluator *)base;
    evc_task *task = &evaluator->stage_task.base;
    if (!evaluator->stage_evaluator || task->info.env != evaluator->schedule->current_env) {
        evaluator->earlier_lane_use = get_scheduled_lane_use(base);
        evc_evaluator_destroy(evaluator->stage_evaluator);
        evaluator->stage_evaluator = nullptr;
        task->info.env = evaluator->schedule->current_env;
        EVC_TRY(task->ops->create_evaluator(task, &base->network, evaluator->pool,
                                            &evaluator->stage_evaluator));
    }
    evc_evaluator_watch(evaluator->stage_evaluator, base->cancel_flag);
    return evc_evaluate(evaluator->stage_evaluator, request, episodes);
}

static void destroy_scheduled_evaluator(evc_evaluator *base) {
    evc_evaluator_destroy(((scheduled_evaluator *)base)->stage_evaluator);
    free(base);
}

static evc_status create_scheduled_evaluator(const evc_game_task *task, const evc_network *network,
                                             evc_pool *pool, evc_evaluator **result) {
    static const evc_rollout_backend backend = {.evaluate = evaluate_scheduled,
                                                .get_lane_use = get_scheduled_lane_use,
                                                .destroy = destroy_scheduled_evaluator};
    scheduled_evaluator *evaluator = malloc(sizeof *evaluator);
    if (!evaluator) {
        return evc_out_of_memory();
    }
    *evaluator = (scheduled_evaluator){.base = {.backend = &backend, .network = *network},
                                       .schedule = task->schedule,
                                       .stage_task = *task,
                                       .pool = pool};
    evaluator->stage_task.schedule = nullptr;
    *result = &evaluator->base;
    return EVC_OK;
}

static evc_status create_evaluator(evc_task *task, const evc_network *network, evc_pool *pool,
                                   evc_evaluator **evaluator) {
    if (((evc_game_task *)task)->schedule) {
        return create_scheduled_evaluator((evc_game_task *)task, network, pool, evaluator);
    }
    return evc_evaluator_create(task->info.env, network, pool, evaluator);
}

void evc_game_task_init(evc_game_task *task, const evc_env *env) {
    static const evc_task_ops ops = {.create_evaluator = create_evaluator,
                                     .open_batch = open_batch};
    const evc_env_info *info = evc_env_describe(env);
    const evc_game *game = info->game;
    *task = (evc_game_task){.base.ops = &ops};
    task->base.info = (evc_task_info){
        .name = game->name,
        .version = game->version,
        .options = info->settings,
        .observation_size = info->observation_size,
        .action_count = info->action_count,
        .control_count = info->control_count,
        .max_steps = info->max_steps,
        .solved_rate = evc_solved_rate(game),
        .variable_names = task->variable_names,
        .behaviours = game->behave ? game->behaviours : nullptr,
        .env = env,
    };
    for (int i = 0; i < info->variable_count; i++) {
        task->variable_names[i] = game->variables[i].name;
    }
}
