/* The CPU evaluator: selects a policy implementation and runs a rollout worker on each thread. */
#include "agents/rollout/backend.h"
#include "agents/rollout/cpu/worker.h"
#include "base/array.h"

#include <unistd.h>

/* Above this weight count, lanes that share a genome are faster than a copy for each. */
static constexpr size_t MAX_COPIED_WEIGHTS = 1280;
/* A conservative estimate of the weights that fit in the L2 cache. */
static constexpr size_t L2_WEIGHTS = 96 << 10;

typedef struct padded_worker {
    alignas(64) evc_rollout_worker worker;
} padded_worker;

typedef struct cpu_evaluator {
    evc_evaluator base;
    const evc_env *env;
    evc_pool *pool;
    evc_work_queue *queue; /* of the request in progress */
    EVC_ARRAY(evc_seed_entry) sorted_seeds;
    padded_worker workers[];
} cpu_evaluator;

static void free_policies(evc_rollout_worker *worker) {
    for (int i = 0; i < EVC_MAX_WORKER_BLOCKS; i++) {
        free(worker->blocks[i].policy);
        worker->blocks[i].policy = nullptr;
    }
    free(worker->genome);
    worker->genome = nullptr;
}

static void destroy_evaluator(evc_evaluator *base) {
    cpu_evaluator *evaluator = (cpu_evaluator *)base;
    for (int i = 0; i < evc_pool_threads(evaluator->pool); i++) {
        evc_rollout_worker *worker = &evaluator->workers[i].worker;
        free_policies(worker);
        for (int k = 0; k < EVC_MAX_WORKER_BLOCKS; k++) {
            free(worker->blocks[k].block);
            free(worker->blocks[k].work);
            free(worker->blocks[k].input_stage);
            evc_free_instance_blocks(worker->blocks[k].instances);
        }
        free(worker->reset_states);
    }
    free(evaluator->sorted_seeds.items);
    free(evaluator);
}

static const evc_policy_kind *select_policy_kind(const evc_network *network,
                                                 const evc_work_queue *queue) {
    const size_t seed_count = queue->trial->seed_count;
    if (network->graph) {
        return EVC_BEST_VARIANT(evc_graph_policy);
    }
    if (queue->is_sparse && !network->conv) {
        return EVC_BEST_VARIANT(evc_sparse_policy);
    }
    size_t weights = evc_network_weights(network);
    size_t max = seed_count < 4 ? L2_WEIGHTS / EVC_LANES / 2 : MAX_COPIED_WEIGHTS;
    return weights <= max && !network->conv ? EVC_BEST_VARIANT(evc_lane_parallel_policy)
                                            : EVC_BEST_VARIANT(evc_neuron_parallel_policy);
}

/* Returns the max weights per genome for which a block's per-lane copies fit in the L1 cache. */
static size_t count_l1_weights(void) {
    long cache_size = 0;
#ifdef _SC_LEVEL1_DCACHE_SIZE
    cache_size = sysconf(_SC_LEVEL1_DCACHE_SIZE);
#endif
    return (size_t)(cache_size > 0 ? cache_size : 32 << 10) * 5 / 6 / sizeof(evc_floats);
}

static size_t clamp_count(size_t max, size_t value) {
    return value < 1 ? 1 : value > max ? max : value;
}

static int count_shared_slots(const evc_network *network, const evc_work_queue *queue) {
    if (network->graph) {
        return EVC_LANES;
    }
    /* A sparse first layer reads a small fraction of its weights. */
    size_t max_weights = queue->is_sparse && !network->conv ? 8 * L2_WEIGHTS : L2_WEIGHTS;
    return (int)clamp_count(EVC_LANES, max_weights / evc_network_weights(network));
}

static evc_status allocate_worker(const cpu_evaluator *evaluator, const evc_work_queue *queue,
                                  evc_rollout_worker *worker) {
    const evc_network *network = &evaluator->base.network;
    const evc_policy_kind *kind = select_policy_kind(network, queue);
    const evc_policy *existing = worker->blocks[0].policy;
    size_t capacity = queue->trial->members.capacity;
    if (!existing || existing->kind != kind || worker->capacity < capacity) {
        free_policies(worker);
        worker->capacity = network->graph ? 2 * capacity : capacity; /* graphs grow */
    }
    if (!worker->genome) {
        worker->genome = evc_allocate_aligned(worker->capacity);
    }
    if (!worker->reset_states) {
        worker->reset_states =
            evc_allocate_aligned(EVC_CACHED_RESETS / EVC_LANES * queue->reset_state_stride);
    }
    for (evc_rollout_block *storage = worker->blocks; storage < worker->blocks + queue->block_count;
         storage++) {
        if (!storage->policy) {
            storage->policy =
                kind->allocate(network, worker->capacity, count_shared_slots(network, queue));
        }
        if (!storage->block) {
            storage->block = evc_allocate_blocks(queue->env, 1);
        }
        if (!storage->work) {
            storage->work = evc_allocate_workspace(queue->env);
        }
        if (!storage->input_stage && queue->has_input_stage) {
            storage->input_stage = evc_allocate_input_stage(network->inputs);
        }
        if (!storage->instances && queue->env->instances) {
            storage->instances = evc_allocate_instance_blocks(queue->env);
        }
        if (!storage->policy || !storage->block || !storage->work ||
            (!storage->instances && queue->env->instances) ||
            (!storage->input_stage && queue->has_input_stage)) {
            return evc_out_of_memory();
        }
    }
    return worker->genome && worker->reset_states ? EVC_OK : evc_out_of_memory();
}

static void partition_work(evc_work_queue *queue, const evc_network *network, size_t threads) {
    size_t seed_count = queue->trial->seed_count;
    size_t episodes = queue->trial->members.count * seed_count;
    size_t total_blocks = (episodes + EVC_LANES - 1) / EVC_LANES;
    size_t block_count = 1;
    const evc_policy_kind *kind = select_policy_kind(network, queue);
    bool shared = kind == EVC_BEST_VARIANT(evc_neuron_parallel_policy) ||
                  kind == EVC_BEST_VARIANT(evc_sparse_policy);
    if (!shared) {
        size_t cached_blocks = network->graph ? EVC_MAX_WORKER_BLOCKS
                                              : count_l1_weights() / evc_network_weights(network);
        block_count =
            clamp_count(clamp_count(EVC_MAX_WORKER_BLOCKS, cached_blocks), total_blocks / threads);
    }

    queue->block_count = (int)block_count;
    /* A work item has all of a member's seeds if that leaves several items per lane. */
    size_t consumers = threads * (shared ? 1 : block_count * EVC_LANES);
    queue->seeds_per_item = clamp_count(seed_count, episodes / (4 * consumers));
    /* Each instance in a block costs a game step, so the members of one seed run together. Where
     * lanes share a genome, inference dominates instead. */
    queue->is_seed_major = queue->env->instances && !shared && queue->trial->members.count > 1;
    if (queue->env->instances && !shared) {
        queue->seeds_per_item = 1;
        queue->block_count = 1; /* the game steps of its instances already overlap */
    }
    queue->items_per_member = (seed_count + queue->seeds_per_item - 1) / queue->seeds_per_item;
    queue->item_count = queue->trial->members.count * queue->items_per_member;
    /* Where inactive lanes cost as much as active ones, use at most one thread per block. */
    queue->worker_count = clamp_count(threads, shared ? queue->item_count : total_blocks);
}

static int compare_seed_entries(const void *left, const void *right) {
    const evc_seed_entry *first = left;
    const evc_seed_entry *second = right;
    if (first->instance_index != second->instance_index) {
        return first->instance_index - second->instance_index;
    }
    return (first->seed_index > second->seed_index) - (first->seed_index < second->seed_index);
}

static evc_status sort_seeds(cpu_evaluator *evaluator, evc_work_queue *queue) {
    const evc_trial *trial = queue->trial;
    EVC_TRY(EVC_ARRAY_RESIZE(&evaluator->sorted_seeds, trial->seed_count));
    evc_seed_entry *entries = evaluator->sorted_seeds.items;
    for (size_t i = 0; i < trial->seed_count; i++) {
        entries[i] = (evc_seed_entry){
            .seed_index = i, .instance_index = evc_get_instance_index(queue->env, trial->seeds[i])};
    }
    qsort(entries, trial->seed_count, sizeof *entries, compare_seed_entries);
    queue->sorted_seeds = entries;
    return EVC_OK;
}

static void run_worker(void *context, size_t index) {
    cpu_evaluator *evaluator = context;
    EVC_BEST_VARIANT(evc_run_worker)(&evaluator->workers[index].worker, evaluator->queue);
}

static evc_status evaluate_request(evc_evaluator *base, const evc_trial *trial,
                                   evc_episode *episodes) {
    cpu_evaluator *evaluator = (cpu_evaluator *)base;
    const evc_env *env = evaluator->env;
    evc_work_queue queue = {.env = env,
                            .trial = trial,
                            .interrupt = base->cancel_flag,
                            .episodes = episodes,
                            .max_steps = env->info.max_steps,
                            .reset_state_stride = evc_get_max_block_size(env)};
    if (trial->max_steps > 0 && trial->max_steps < queue.max_steps) {
        queue.max_steps = trial->max_steps;
    }
    if (trial->variable) {
        int index;
        EVC_TRY(evc_game_variable(env->game, trial->variable, &index));
        queue.variable = &env->game->variables[index];
    }
    if (!trial->members.count || !trial->seed_count) {
        return EVC_OK;
    }
    if (env->instances) {
        EVC_TRY(sort_seeds(evaluator, &queue));
    }
    queue.has_input_stage = base->network.normalize || trial->summed_members;
    queue.is_sparse = env->info.grid.element == EVC_ELEMENT_BOOL && !base->network.graph &&
                      !queue.has_input_stage;
    partition_work(&queue, &evaluator->base.network, (size_t)evc_pool_threads(evaluator->pool));
    for (size_t i = 0; i < queue.worker_count; i++) {
        EVC_TRY(allocate_worker(evaluator, &queue, &evaluator->workers[i].worker));
    }
    evaluator->queue = &queue;
    evc_pool_run(evaluator->pool, queue.worker_count, run_worker, evaluator);
    evaluator->queue = nullptr;
    return queue.cancelled ? evc_fail(EVC_INTERRUPTED, "interrupted") : EVC_OK;
}

static evc_lane_use get_lane_use(const evc_evaluator *base) {
    const cpu_evaluator *evaluator = (const cpu_evaluator *)base;
    evc_lane_use total = {};
    for (int i = 0; i < evc_pool_threads(evaluator->pool); i++) {
        total.live_steps += evaluator->workers[i].worker.lane_use.live_steps;
        total.lane_steps += evaluator->workers[i].worker.lane_use.lane_steps;
    }
    return total;
}

evc_status evc_evaluator_create(const evc_env *env, const evc_network *network, evc_pool *pool,
                                evc_evaluator **evaluator) {
    *evaluator = nullptr;
    EVC_TRY(evc_network_check(network, env));
    size_t threads = (size_t)evc_pool_threads(pool);
    static const evc_rollout_backend backend = {
        .evaluate = evaluate_request, .get_lane_use = get_lane_use, .destroy = destroy_evaluator};
    cpu_evaluator *created =
        evc_allocate_aligned(sizeof *created + threads * sizeof *created->workers);
    if (!created) {
        return evc_out_of_memory();
    }
    *created = (cpu_evaluator){
        .base = {.backend = &backend, .network = *network}, .env = env, .pool = pool};
    *evaluator = &created->base;
    return EVC_OK;
}
