/* The rollout loop: observe, infer, step, and start a new episode in each lane as one ends. */
#include "agents/rollout/cpu/worker.h"
#include "agents/policies/sums.h"
#include "base/array.h"
#include "base/cancellation.h"

static constexpr uint32_t ALL_LANES = (1 << EVC_LANES) - 1;
static constexpr size_t MAX_CLAIMED_ITEMS = 16;
static constexpr size_t NO_MEMBER = SIZE_MAX;

/* A member, and the range of its seed indices that have not been started. */
typedef struct work_item {
    size_t member, next, end;
} work_item;

/* An evc_rollout_block and the episodes running in it. */
typedef struct block_state {
    alignas(64) double returns[EVC_LANES];
    evc_policy *policy;
    evc_block *block;
    evc_workspace *work;
    evc_input_stage *input_stage;   /* or null */
    evc_instance_blocks *instances; /* or null */
    uint32_t active_lanes;
    work_item items[EVC_LANES]; /* by slot */
    struct {
        evc_episode *episode;
        uint64_t first_step;
        int slot;
    } lanes[EVC_LANES];
} block_state;

typedef struct scheduler_state {
    block_state blocks[EVC_MAX_WORKER_BLOCKS];
    int active_blocks; /* only the last may have empty lanes */
    evc_rollout_worker *worker;
    evc_work_queue *queue;
    bool draining; /* a lane has found no work */
    uint64_t step_count;
    size_t next_claimed, claimed_end; /* work items claimed from the queue and not yet assigned */
    size_t cached_member;             /* the member that `genome` points to */
    const void *genome;
    bool is_reset_cached[EVC_CACHED_RESETS];
} scheduler_state;

/* Claims several items at once while many remain, to reduce contention on the counter. */
static bool claim_items(scheduler_state *scheduler) {
    evc_work_queue *queue = scheduler->queue;
    size_t next_item = atomic_load_explicit(&queue->next_item, memory_order_relaxed);
    if (next_item >= queue->item_count) {
        return false;
    }
    size_t count = 1 + (queue->item_count - next_item) / (queue->worker_count * 4 * EVC_LANES);
    count = evc_min_size(count, MAX_CLAIMED_ITEMS);
    scheduler->next_claimed =
        atomic_fetch_add_explicit(&queue->next_item, count, memory_order_relaxed);
    scheduler->claimed_end = evc_min_size(scheduler->next_claimed + count, queue->item_count);
    return scheduler->next_claimed < scheduler->claimed_end;
}

static void assign_item(scheduler_state *scheduler, block_state *state, int slot, work_item item) {
    const evc_trial *trial = scheduler->queue->trial;
    const evc_members *members = &trial->members;
    const evc_network *network = &state->policy->network;
    if (state->items[slot].member != item.member) {
        if (scheduler->cached_member != item.member) {
            scheduler->cached_member = item.member;
            const evc_policy_kind *kind = state->policy->kind;
            void *buffer = kind->get_slot_buffer ? kind->get_slot_buffer(state->policy, slot)
                                                 : scheduler->worker->genome;
            scheduler->genome = members->get(members->source, item.member, buffer);
        }
        state->policy->kind->load_genome(state->policy, slot, scheduler->genome);
        if (network->normalize) {
            evc_load_slot_statistics(state->input_stage, slot,
                                     trial->normalization
                                         ? trial->normalization
                                         : evc_genome_normalization(network, scheduler->genome));
        }
    }
    state->items[slot] = item;
}

static bool assign_from_queue(scheduler_state *scheduler, block_state *state, int slot) {
    if (scheduler->next_claimed >= scheduler->claimed_end && !claim_items(scheduler)) {
        return false;
    }
    const evc_work_queue *queue = scheduler->queue;
    size_t item_index = scheduler->next_claimed++;
    if (queue->is_seed_major) {
        const size_t member_count = queue->trial->members.count;
        item_index =
            item_index % member_count * queue->items_per_member + item_index / member_count;
    }
    size_t member =
        queue->items_per_member == 1 ? item_index : item_index / queue->items_per_member;
    size_t first = (item_index - member * queue->items_per_member) * queue->seeds_per_item;
    size_t end = evc_min_size(first + queue->seeds_per_item, queue->trial->seed_count);
    assign_item(scheduler, state, slot, (work_item){.member = member, .next = first, .end = end});
    return true;
}

static size_t count_pending_seeds(const work_item *item) {
    return item->end - item->next;
}

static int find_busiest_slot(const block_state *state) {
    int busiest = 0;
    for (int slot = 1; slot < state->policy->slot_count; slot++) {
        if (count_pending_seeds(&state->items[slot]) >
            count_pending_seeds(&state->items[busiest])) {
            busiest = slot;
        }
    }
    return busiest;
}

/* A lane retains its genome as long as possible, since loading one costs many steps. Once the queue
 * is empty, it steals half of another lane's remaining seeds. Returns a slot, or -1. */
static int select_private_slot(scheduler_state *scheduler, block_state *state, int lane) {
    if (count_pending_seeds(&state->items[lane]) || assign_from_queue(scheduler, state, lane)) {
        return lane;
    }
    work_item *victim = &state->items[find_busiest_slot(state)];
    work_item stolen = *victim;
    if (!count_pending_seeds(victim)) {
        return -1;
    }
    stolen.next += count_pending_seeds(victim) / 2;
    victim->end = stolen.next;
    assign_item(scheduler, state, lane, stolen);
    return lane;
}

/* Lanes prefer the same genome, so that they share its weight loads. */
static int select_shared_slot(scheduler_state *scheduler, block_state *state) {
    int slot = find_busiest_slot(state);
    if (count_pending_seeds(&state->items[slot])) {
        return slot;
    }
    for (slot = 0; slot < state->policy->slot_count; slot++) {
        if (!state->policy->slot_lanes[slot]) {
            return assign_from_queue(scheduler, state, slot) ? slot : -1;
        }
    }
    return -1;
}

static void occupy_lane(block_state *state, int lane, int slot) {
    state->lanes[lane].slot = slot;
    state->active_lanes |= 1u << lane;
    state->policy->slot_lanes[slot] |= 1u << lane;
    if (state->input_stage) {
        evc_reset_input_lane(state->input_stage, lane, slot);
    }
}

static void release_lane(block_state *state, int lane) {
    state->policy->slot_lanes[state->lanes[lane].slot] &= ~(1u << lane);
    state->active_lanes &= ~(1u << lane);
    if (state->instances) {
        evc_release_instance_lane(state->instances, lane);
    }
}

/* A game block and the options that it is stepped with. */
typedef struct game_block {
    const evc_env *env;
    evc_block *block;
} game_block;

static game_block get_game_block(const scheduler_state *scheduler, const block_state *state,
                                 int lane) {
    if (!state->instances) {
        return (game_block){.env = scheduler->queue->env, .block = state->block};
    }
    const evc_instance_block *entry =
        &state->instances->entries[state->instances->lane_entries[lane]];
    return (game_block){.env = entry->instance, .block = entry->block};
}

static evc_block *acquire_game_block(block_state *state, const evc_env *env, int lane) {
    return state->instances ? evc_occupy_instance_lane(state->instances, env, lane) : state->block;
}

static void reset_lane(scheduler_state *scheduler, const evc_env *env, evc_block *block, int lane,
                       size_t seed_index) {
    const evc_trial *trial = scheduler->queue->trial;
    if (seed_index >= EVC_CACHED_RESETS || trial->members.count == 1) {
        evc_block_reset(env, block, lane, trial->seeds[seed_index]);
        return;
    }
    const size_t offset = seed_index / EVC_LANES * scheduler->queue->reset_state_stride;
    evc_block *reset_states = (evc_block *)((char *)scheduler->worker->reset_states + offset);
    if (!scheduler->is_reset_cached[seed_index]) {
        /* Another instance may have left fields that this one's reset assumes to be 0. */
        evc_block_copy_lane(env, reset_states, (int)(seed_index % EVC_LANES), env->empty_block, 0);
        evc_block_reset(env, reset_states, (int)(seed_index % EVC_LANES), trial->seeds[seed_index]);
    }
    scheduler->is_reset_cached[seed_index] = true;
    evc_block_copy_lane(env, block, lane, reset_states, (int)(seed_index % EVC_LANES));
}

static bool start_episode(scheduler_state *scheduler, block_state *state, int lane) {
    int slot = state->policy->shares_slots ? select_shared_slot(scheduler, state)
                                           : select_private_slot(scheduler, state, lane);
    scheduler->draining |= slot < 0;
    if (slot < 0) {
        return false;
    }
    size_t member = state->items[slot].member;
    size_t seed_index = state->items[slot].next++;
    const evc_env *env = scheduler->queue->env;
    if (env->instances) {
        const evc_seed_entry entry = scheduler->queue->sorted_seeds[seed_index];
        env = env->instances[entry.instance_index];
        seed_index = entry.seed_index;
    }
    state->lanes[lane].episode =
        &scheduler->queue->episodes[member * scheduler->queue->trial->seed_count + seed_index];
    state->lanes[lane].first_step = scheduler->step_count;
    state->returns[lane] = 0;
    occupy_lane(state, lane, slot);
    state->policy->kind->reset_state(state->policy, lane);
    reset_lane(scheduler, env, acquire_game_block(state, env, lane), lane, seed_index);
    return true;
}

/* Moves a running episode, so that a request's last episodes are compacted into one block. */
static void move_episode(scheduler_state *scheduler, block_state *target, int lane,
                         block_state *source) {
    int source_lane = __builtin_ctz(source->active_lanes);
    assign_item(scheduler, target, lane, source->items[source_lane]);
    target->policy->kind->copy_state(target->policy, lane, source->policy, source_lane);
    const game_block game = get_game_block(scheduler, source, source_lane);
    evc_block_copy_lane(game.env, acquire_game_block(target, game.env, lane), lane, game.block,
                        source_lane);
    target->lanes[lane] = source->lanes[source_lane];
    target->returns[lane] = source->returns[source_lane];
    occupy_lane(target, lane, lane);
    if (source->input_stage) {
        evc_copy_input_sums(source->input_stage, source_lane, &target->input_stage->sums[0][lane],
                            EVC_LANES);
    }
    source->items[source_lane].end = source->items[source_lane].next;
    game.block->outcome[source_lane] = EVC_LANE_EMPTY;
    release_lane(source, source_lane);
}

static void fill_block(scheduler_state *scheduler, block_state *state) {
    EVC_EACH_LANE_IN (lane, ALL_LANES & ~state->active_lanes) {
        if (!start_episode(scheduler, state, (int)lane)) {
            return;
        }
    }
}

static void compact_blocks(scheduler_state *scheduler) {
    for (block_state *state = scheduler->blocks;
         scheduler->active_blocks && state < scheduler->blocks + scheduler->active_blocks;) {
        block_state *last = &scheduler->blocks[scheduler->active_blocks - 1];
        if (!last->active_lanes) {
            scheduler->active_blocks--;
        } else if (state == last || state->active_lanes == ALL_LANES) {
            state++;
        } else {
            move_episode(scheduler, state, __builtin_ctz(~state->active_lanes), last);
        }
    }
}

static void record_episode(scheduler_state *scheduler, block_state *state, int lane) {
    const game_block game = get_game_block(scheduler, state, lane);
    const evc_env *env = game.env;
    const evc_block *block = game.block;
    const evc_variable *variable = scheduler->queue->variable;
    evc_episode *episode = state->lanes[lane].episode;
    *episode =
        (evc_episode){.reward = state->returns[lane],
                      .score = evc_block_get_variable(block, lane, env->score),
                      .variable = variable ? evc_block_get_variable(block, lane, variable) : 0,
                      .steps = (int32_t)(scheduler->step_count - state->lanes[lane].first_step),
                      .success = evc_is_success(env, block->outcome[lane])};
    if (env->game->behave) {
        env->game->behave(env->config, evc_block_get_state(block), lane, block->steps[lane],
                          episode->behaviours);
    }
    const evc_trial *trial = scheduler->queue->trial;
    size_t index = (size_t)(episode - scheduler->queue->episodes);
    if (state->input_stage && index < trial->summed_members * trial->seed_count) {
        evc_copy_input_sums(state->input_stage, lane,
                            trial->observation_sums + index * 2 * state->input_stage->inputs, 1);
    }
    scheduler->worker->lane_use.live_steps += (uint64_t)episode->steps;
    release_lane(state, lane);
}

static void run_input_stage(const scheduler_state *scheduler, const block_state *state) {
    if (scheduler->queue->trial->summed_members) {
        evc_sum_inputs(state->input_stage, state->work->senses);
    }
    if (state->policy->network.normalize) {
        evc_normalize_inputs(state->input_stage, state->work->senses);
    }
}

/* Steps every lane once. Returns a mask of ended episodes, EVC_LANES bits per block. */
EVC_INLINE uint32_t step_blocks(scheduler_state *scheduler, int block_count, bool has_ranges) {
    const evc_env *env = scheduler->queue->env;
    const bool is_sparse = block_count == 1 && scheduler->queue->is_sparse;
    uint32_t ended = 0;
    EVC_UNROLLED (i, block_count) {
        const block_state *state = &scheduler->blocks[i];
        if (has_ranges) {
            evc_observe_instance_blocks(state->instances, is_sparse, state->work);
        } else if (is_sparse) {
            evc_block_observe_grid(env, state->block, state->active_lanes, state->work);
        } else {
            evc_block_observe(env, state->block, state->active_lanes, state->work);
        }
        if (state->input_stage) {
            run_input_stage(scheduler, state);
        }
    }
    EVC_UNROLLED (i, block_count) {
        const block_state *state = &scheduler->blocks[i];
        if (is_sparse) {
            state->policy->kind->run_forward_sparse(state->policy, state->work->cells);
        } else {
            state->policy->kind->run_forward(state->policy, state->work->senses);
        }
        evc_policy_select_actions(state->policy, state->work->turn.action,
                                  state->work->turn.control);
    }
    EVC_UNROLLED (i, block_count) {
        block_state *state = &scheduler->blocks[i];
        if (has_ranges) {
            evc_step_instance_blocks(state->instances, state->work, scheduler->queue->max_steps);
        } else {
            evc_block_step(env, state->block, state->work, scheduler->queue->max_steps);
        }
        EVC_EACH_LANE (lane) {
            state->returns[lane] += state->work->turn.reward[lane];
        }
        ended |= evc_lane_mask(state->work->turn.outcome) << i * EVC_LANES;
    }
    scheduler->step_count++;
    scheduler->worker->lane_use.lane_steps += (uint64_t)block_count * EVC_LANES;
    return ended;
}

[[gnu::noinline]] static uint32_t step_blocks_with_ranges(scheduler_state *scheduler) {
    return scheduler->active_blocks == 1 ? step_blocks(scheduler, 1, true)
                                         : step_blocks(scheduler, EVC_MAX_WORKER_BLOCKS, true);
}

void EVC_VARIANT(evc_run_worker)(evc_rollout_worker *worker, evc_work_queue *queue) {
    scheduler_state scheduler = {.active_blocks = queue->block_count,
                                 .worker = worker,
                                 .queue = queue,
                                 .cached_member = NO_MEMBER};
    for (int i = 0; i < EVC_MAX_WORKER_BLOCKS; i++) {
        scheduler.blocks[i].policy = worker->blocks[i].policy;
        scheduler.blocks[i].block = worker->blocks[i].block;
        scheduler.blocks[i].work = worker->blocks[i].work;
        scheduler.blocks[i].instances = worker->blocks[i].instances;
        scheduler.blocks[i].input_stage =
            queue->has_input_stage ? worker->blocks[i].input_stage : nullptr;
    }
    for (block_state *state = scheduler.blocks; state < scheduler.blocks + scheduler.active_blocks;
         state++) {
        for (int lane = 0; lane < EVC_LANES; lane++) {
            state->items[lane].member = NO_MEMBER;
            state->policy->slot_lanes[lane] = 0;
            state->block->outcome[lane] = EVC_LANE_EMPTY;
        }
        if (state->instances) {
            evc_clear_instance_blocks(state->instances);
        }
        fill_block(&scheduler, state);
    }
    compact_blocks(&scheduler);
    while (scheduler.active_blocks && !evc_is_cancelled(queue->interrupt)) {
        uint32_t ended = queue->sorted_seeds ? step_blocks_with_ranges(&scheduler)
                         : scheduler.active_blocks == 1
                             ? step_blocks(&scheduler, 1, false)
                             : step_blocks(&scheduler, EVC_MAX_WORKER_BLOCKS, false);
        if (!ended) {
            continue;
        }
        EVC_EACH_LANE_IN (lane_index, ended) {
            block_state *state = &scheduler.blocks[lane_index / EVC_LANES];
            record_episode(&scheduler, state, (int)(lane_index % EVC_LANES));
            if (!state->policy->shares_slots) {
                start_episode(&scheduler, state, (int)(lane_index % EVC_LANES));
            }
        }
        if (scheduler.blocks->policy->shares_slots) {
            fill_block(&scheduler, scheduler.blocks);
        }
        if (scheduler.draining) {
            compact_blocks(&scheduler);
        }
    }
    if (scheduler.active_blocks) {
        queue->cancelled = true;
    }
}
