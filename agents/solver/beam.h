/* The solver's beam: copies of one episode, all at the same step. In each round every lane plays a
 * random move. Resampling then replaces lanes that lost, and some in over-represented cells, with
 * copies of the others. */
#pragma once

#include "base/hash.h"
#include "env/core/block.h"

constexpr int EVC_MAX_MOVE_LENGTH = 8;

/* Up to EVC_MAX_MOVE_LENGTH decisions, each one of two actions encoded as random words. */
typedef struct evc_move {
    uint32_t parent; /* index of the previous move in the beam's history */
    uint32_t default_action;
    /* The low bits encode which decisions use it, and the move's style. */
    uint32_t alternate_action;
} evc_move;

typedef struct evc_beam_entry {
    uint32_t move; /* index of its latest move */
    float total_reward;
} evc_beam_entry;

/* Visit counts of a discretised state. Cells whose hashes collide are merged. */
typedef struct evc_visit_count {
    uint32_t last_round, round_count, lane_count; /* lane_count is that of last_round */
} evc_visit_count;

typedef struct evc_beam {
    const evc_env *env;
    evc_workspace *work;
    int move_length;
    uint64_t random_counter;
    uint32_t round; /* rounds played, over all attempts */
    /* The per-lane arrays have `capacity` elements, of which `width` are in use. */
    size_t width, capacity;
    evc_block *blocks;
    evc_beam_entry *entries;
    float *weights;
    uint32_t *indices;
    evc_move *history;
    size_t move_count, move_capacity;
    evc_visit_count *cells;
    size_t cell_count; /* a power of two, or 0 to disable visit counts */
    bool greedy;       /* resampling favours lanes with a higher return */
} evc_beam;

EVC_INLINE uint64_t evc_beam_next_random(evc_beam *beam) {
    return evc_mix_bits(beam->random_counter++);
}

EVC_INLINE uint32_t evc_select_action_word(uint32_t default_action, uint32_t alternate_action,
                                           int decision) {
    return alternate_action & 1u << decision ? alternate_action : default_action;
}

EVC_INLINE int32_t evc_decode_choice(uint32_t word, int action_count) {
    return (int32_t)((word >> 16) * (uint32_t)action_count >> 16);
}

EVC_INLINE float evc_decode_control(uint32_t word, int control) {
    return evc_between((uint32_t)evc_mix_bits((uint64_t)word << 8 | (uint32_t)control), -1, 1);
}

/* Appends a move per lane to the history, and plays it. Returns a winning lane, or -1. */
typedef int evc_beam_play_round_fn(evc_beam *beam);
EVC_DECLARE_VARIANTS(evc_beam_play_round_fn, evc_beam_play_round);

/* Resamples to `width` lanes, at most beam->width. Returns false if every lane has lost. */
bool evc_beam_resample(evc_beam *beam, size_t width);
