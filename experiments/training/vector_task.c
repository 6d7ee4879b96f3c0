#include "experiments/training/vector_task.h"
#include "base/hash.h"

static evc_status create_evaluator(evc_task *task, const evc_network *network, evc_pool *,
                                   evc_evaluator **evaluator) {
    return evc_vector_evaluator_create(task->info.vector_type, network, evaluator);
}

static evc_status open_batch(evc_task *task, size_t size, evc_autoreset autoreset, evc_pool *,
                             evc_task_batch **batch) {
    if (autoreset != EVC_AUTORESET_SAME_STEP) {
        return evc_fail(EVC_BAD_ARGUMENT, "a batch of %s requires same-step autoreset",
                        task->info.name);
    }
    return evc_vector_batch_open(task->info.vector_type, size, !task->info.lacks_levels, batch);
}

evc_status evc_vector_task_init(evc_task *task, const evc_vector_type *type) {
    static const evc_task_ops ops = {.create_evaluator = create_evaluator,
                                     .open_batch = open_batch};
    evc_task_info *info = &task->info;
    task->ops = &ops;
    info->name = type->name;
    info->vector_type = type;
    info->observation_size = type->observation_size;
    info->action_count = type->action_count;
    info->control_count = type->control_count;
    info->max_steps = type->max_steps;
    bool is_repeatable;
    uint64_t episode_hash;
    EVC_TRY(evc_test_repeatability(type, &is_repeatable, &episode_hash));
    info->is_unrepeatable = !is_repeatable;
    info->lacks_levels = !is_repeatable || !type->can_seed_lanes;
    /* A registered id contains its version. Any function may have another's name, so its version
     * comes from its behaviour, which keeps the runs of different environments apart. */
    const uint64_t hash = evc_hash_text(episode_hash + (uint64_t)type->max_steps, info->spaces);
    info->version = info->is_registered ? 1 : (int64_t)(hash % INT32_MAX);
    return EVC_OK;
}
