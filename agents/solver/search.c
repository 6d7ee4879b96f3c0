/* Beam search with widening. The beam starts one block wide, and restarts at twice the width
 * whenever every lane has lost. A goal game restarts from the level's initial state. A survival
 * game backtracks a third further than the previous attempt, and narrows the beam again once it has
 * passed the failure depth. */
#include "agents/solver/search.h"
#include "agents/solver/beam.h"
#include "base/array.h"
#include "base/cancellation.h"

static constexpr size_t MAX_LANES = 1 << 17;
static constexpr size_t MAX_STATE_BYTES = 32 << 20;
static constexpr size_t MAX_MOVES = 4 << 20; /* beyond this, the beam is one block wide */
static constexpr size_t MAX_CELLS = 1 << 18;
/* Rounds that can be undone. Backtracking further restarts the level. */
static constexpr size_t MAX_BACKTRACK = 64;

/* The beam's first EVC_LANES entries after `depth` moves. Their state is in backtrack_blocks. */
typedef struct backtrack_point {
    size_t depth, move_count;
    evc_beam_entry entries[EVC_LANES];
} backtrack_point;

typedef struct search_state {
    evc_beam beam;
    size_t depth, max_depth; /* current depth in moves, and that of the step limit */
    size_t failure_depth;    /* max depth at which every lane has lost */
    int failure_count;       /* since the beam last passed failure_depth */
    backtrack_point backtrack_points[MAX_BACKTRACK + 1]; /* ring buffer, then the initial state */
    evc_block *backtrack_blocks;
} search_state;

static void free_lanes(evc_beam *beam) {
    free(beam->blocks);
    free(beam->entries);
    free(beam->weights);
    free(beam->indices);
    free(beam->cells);
}

static size_t choose_cell_count(size_t width) {
    size_t count = 1;
    while (count < 256 * width && count < MAX_CELLS) {
        count *= 2;
    }
    return count;
}

/* Reallocation discards the lanes' contents. */
static evc_status reserve_lanes(evc_beam *beam, size_t width) {
    if (width <= beam->capacity) {
        return EVC_OK;
    }
    free_lanes(beam);
    beam->capacity = width;
    beam->blocks = aligned_alloc(sizeof(evc_floats), width / EVC_LANES * beam->env->block_size);
    beam->entries = malloc(width * sizeof *beam->entries);
    beam->weights = malloc(width * sizeof *beam->weights);
    beam->indices = malloc(width * sizeof *beam->indices);
    beam->cells = malloc(choose_cell_count(width) * sizeof *beam->cells);
    bool allocated = beam->blocks && beam->entries && beam->weights && beam->indices && beam->cells;
    return allocated ? EVC_OK : evc_out_of_memory();
}

static evc_status reserve_moves(evc_beam *beam, size_t count) {
    if (count <= beam->move_capacity) {
        return EVC_OK;
    }
    size_t capacity = count + count / 4 + 4096;
    evc_move *history =
        capacity < UINT32_MAX ? realloc(beam->history, capacity * sizeof *history) : nullptr;
    if (!history) {
        return evc_out_of_memory();
    }
    beam->history = history;
    beam->move_capacity = capacity;
    return EVC_OK;
}

/* Doubles the width per failure, within the memory limits. */
static size_t choose_width(const search_state *search) {
    const evc_beam *beam = &search->beam;
    size_t rounds_left = evc_min_size(search->max_depth - search->depth, 255) + 1;
    size_t width = evc_min_size(
        (size_t)EVC_LANES << evc_min_size((size_t)search->failure_count, 20), MAX_LANES);
    width = evc_min_size(width, MAX_STATE_BYTES / beam->env->block_size * EVC_LANES);
    width =
        evc_min_size(width, (MAX_MOVES - evc_min_size(beam->move_count, MAX_MOVES)) / rounds_left);
    return width < EVC_LANES ? EVC_LANES : width - width % EVC_LANES;
}

static void save_backtrack_point(search_state *search) {
    const evc_beam *beam = &search->beam;
    size_t slot = search->depth % MAX_BACKTRACK;
    search->backtrack_points[slot].depth = search->depth;
    search->backtrack_points[slot].move_count = beam->move_count;
    memcpy(search->backtrack_points[slot].entries, beam->entries,
           sizeof search->backtrack_points[slot].entries);
    memcpy(evc_get_block(beam->env, search->backtrack_blocks, slot), beam->blocks,
           beam->env->block_size);
}

static size_t select_backtrack_point(const search_state *search) {
    size_t distance = 6;
    for (int i = 0; i < search->failure_count && distance < MAX_BACKTRACK; i++) {
        distance += distance / 3;
    }
    if (!search->beam.env->game->survival || distance >= search->depth) {
        return MAX_BACKTRACK;
    }
    size_t slot = (search->depth - distance) % MAX_BACKTRACK;
    return search->backtrack_points[slot].depth == search->depth - distance ? slot : MAX_BACKTRACK;
}

static evc_status begin_attempt(search_state *search) {
    evc_beam *beam = &search->beam;
    const evc_env *env = beam->env;
    size_t slot = select_backtrack_point(search);
    search->depth = search->backtrack_points[slot].depth;
    beam->move_count = search->backtrack_points[slot].move_count;
    beam->width = choose_width(search);
    EVC_TRY(reserve_lanes(beam, beam->width));
    for (size_t first_lane = 0; first_lane < beam->width; first_lane += EVC_LANES) {
        memcpy(evc_get_block(env, beam->blocks, first_lane / EVC_LANES),
               evc_get_block(env, search->backtrack_blocks, slot), env->block_size);
        memcpy(beam->entries + first_lane, search->backtrack_points[slot].entries,
               sizeof search->backtrack_points[slot].entries);
    }
    /* Rewards usually help and may mislead, so every fourth attempt ignores them. */
    beam->greedy = search->failure_count % 4 != 3;
    beam->cell_count = env->game->survival ? 0 : choose_cell_count(beam->width);
    memset(beam->cells, 0, beam->cell_count * sizeof *beam->cells);
    return EVC_OK;
}

static evc_status end_round(search_state *search) {
    search->depth++;
    if (search->depth > search->failure_depth + 2 && search->beam.env->game->survival) {
        search->failure_count = 0;
    }
    if (evc_beam_resample(&search->beam, evc_min_size(choose_width(search), search->beam.width))) {
        save_backtrack_point(search);
        return EVC_OK;
    }
    if (search->depth > search->failure_depth) {
        search->failure_depth = search->depth;
    }
    search->failure_count += search->failure_count < INT32_MAX;
    return begin_attempt(search);
}

/* A game with a short step limit gets one decision per move. */
static int choose_move_length(const evc_env *env) {
    int length = (int)evc_min_size(EVC_MAX_MOVE_LENGTH, (size_t)env->game->max_steps / 64);
    return length > env->info.frame_skip ? length / env->info.frame_skip : 1;
}

static evc_status initialize_search(search_state *search, const evc_env *env, uint64_t seed) {
    evc_bits key = evc_philox(seed, 0, 0, 0, EVC_FOR_SOLVER);
    evc_beam *beam = &search->beam;
    *beam = (evc_beam){.env = env,
                       .work = evc_allocate_workspace(env),
                       .move_length = choose_move_length(env),
                       .random_counter = (uint64_t)key.a << 32 | key.b};
    search->max_depth =
        (size_t)(env->info.max_steps / env->info.frame_skip / beam->move_length) + 1;
    search->backtrack_blocks = evc_allocate_blocks(env, MAX_BACKTRACK + 1);
    if (!beam->work || !search->backtrack_blocks) {
        return evc_out_of_memory();
    }
    EVC_TRY(reserve_moves(beam, 1));
    beam->history[0] = (evc_move){};
    search->backtrack_points[MAX_BACKTRACK].move_count = 1;
    evc_block *first = evc_get_block(env, search->backtrack_blocks, MAX_BACKTRACK);
    evc_block_reset(env, first, 0, seed);
    for (int lane = 1; lane < EVC_LANES; lane++) {
        evc_block_copy_lane(env, first, lane, first, 0);
    }
    return begin_attempt(search);
}

static void write_action(const evc_env_info *info, uint32_t word, void *action) {
    if (info->action_count) {
        *(int32_t *)action = evc_decode_choice(word, info->action_count);
    }
    for (int i = 0; i < info->control_count; i++) {
        ((float *)action)[i] = evc_decode_control(word, i);
    }
}

/* Reconstructs the actions by following the winning lane's parent moves. */
static evc_status reconstruct_solution(const search_state *search, int winner, evc_verdict *verdict,
                                       void **actions) {
    const evc_beam *beam = &search->beam;
    const evc_env_info *info = &beam->env->info;
    const evc_block *block = evc_get_block(beam->env, beam->blocks, (size_t)winner / EVC_LANES);
    int32_t last = (block->steps[winner % EVC_LANES] - 1) / info->frame_skip;
    char *solution = malloc(((size_t)last + 1) * verdict->action_size);
    *actions = solution;
    if (!solution) {
        return evc_out_of_memory();
    }
    evc_move move = beam->history[beam->entries[winner].move];
    for (int32_t i = last; i >= 0; i--) {
        int decision = i % beam->move_length;
        write_action(info,
                     evc_select_action_word(move.default_action, move.alternate_action, decision),
                     solution + (size_t)i * verdict->action_size);
        if (decision == 0) {
            move = beam->history[move.parent];
        }
    }
    verdict->won = true;
    verdict->length = (size_t)last + 1;
    return EVC_OK;
}

static evc_status run_search(search_state *search, evc_solving options, evc_verdict *verdict,
                             void **actions) {
    evc_beam_play_round_fn *play_round = EVC_BEST_VARIANT(evc_beam_play_round);
    evc_beam *beam = &search->beam;
    for (;;) {
        int64_t cost = (int64_t)beam->width * beam->move_length * beam->env->info.frame_skip;
        if (cost > options.budget - verdict->searched) {
            return EVC_OK;
        }
        EVC_TRY(evc_check_cancellation(options.interrupt));
        verdict->searched += cost;
        EVC_TRY(reserve_moves(beam, beam->move_count + beam->width));
        int winner = play_round(beam);
        if (winner >= 0) {
            return reconstruct_solution(search, winner, verdict, actions);
        }
        EVC_TRY(end_round(search));
    }
}

evc_status evc_solver_search(const evc_env *env, uint64_t seed, evc_solving options,
                             evc_verdict *verdict, void **actions) {
    search_state search = {};
    evc_status status = initialize_search(&search, evc_env_get_instance(env, seed), seed);
    if (status == EVC_OK) {
        status = run_search(&search, options, verdict, actions);
    }
    free_lanes(&search.beam);
    free(search.beam.history);
    free(search.beam.work);
    free(search.backtrack_blocks);
    return status;
}
