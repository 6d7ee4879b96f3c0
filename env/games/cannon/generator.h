/* Level generator. It places the blockers, samples candidate shots in batches, and places coins on
 * the trajectories of accepted candidates (the hidden shots), before those come near a blocker.
 *
 * One hidden shot has a coin below every muzzle position, which only a falling ball can touch.
 * Another has a coin that is higher and further right, with no blocker beneath it low enough to
 * bounce the first ball up to it. Therefore no single shot collects both. */
#pragma once

#include "env/games/cannon/cannon.h"

#include <string.h>

/* No ball position touches two cells that are MIN_SEPARATION cells apart. */
enum { LOW_ROW = 13, MIN_SEPARATION = 3 };
enum { HIDDEN_TICKS = 20, MAX_BATCHES = 4, MAX_ATTEMPTS = 16 };

/* The batch size determines the levels, so it is fixed, and independent of EVC_LANES. */
enum { CANDIDATE_COUNT = 16 };

/* NOLINTBEGIN(bugprone-macro-parentheses): `candidate` is a declared name */
#define EACH_CANDIDATE(candidate) \
    EVC_SIMD_LOOP for (int candidate = 0; candidate < CANDIDATE_COUNT; candidate++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The region of a hidden shot's first coin, and the candidates assigned to each region. */
enum { GOAL_LOW, GOAL_HIGH, GOAL_ANYWHERE, GOAL_COUNT };
static const int first_candidate[GOAL_COUNT + 1] = {0, 3, 6, CANDIDATE_COUNT};

/* Columns left..right - 1 of rows top..bottom - 1. */
typedef struct region {
    int32_t left, right, top, bottom;
} region;

typedef struct level_draft {
    uint16_t occupied[COLUMNS]; /* one bit per row */
    int32_t coins[MAX_COINS], blockers[MAX_BLOCKERS];
    int coin_count;
    int split_column; /* the low coin is left of this column */
} level_draft;

typedef float candidate_floats[CANDIDATE_COUNT];
typedef int32_t candidate_ints[CANDIDATE_COUNT];

typedef struct candidate_shots {
    /* Random: one byte each for the target's x and y, the flight time, and the further coins. */
    alignas(64) uint32_t bits[CANDIDATE_COUNT];
    candidate_floats x, step_x, vy;
    candidate_floats y[HIDDEN_TICKS + 1]; /* after each tick */
    candidate_ints arrival_tick;          /* tick at which the ball is near its target */
    /* Per blocker: the tick range within contact distance along x, and its tick of minimum y. */
    candidate_ints entry_ticks[MAX_BLOCKERS], exit_ticks[MAX_BLOCKERS], apex_ticks[MAX_BLOCKERS];
} candidate_shots;

EVC_INLINE region get_goal_region(int goal, int split_column) {
    if (goal == GOAL_LOW) {
        return (region){.left = 0, .right = split_column, .top = LOW_ROW, .bottom = ROWS};
    }
    if (goal == GOAL_HIGH) {
        return (region){.left = split_column + MIN_SEPARATION - 1,
                        .right = COLUMNS,
                        .top = 0,
                        .bottom = LOW_ROW - MIN_SEPARATION + 1};
    }
    return (region){.left = 0, .right = COLUMNS, .top = 0, .bottom = ROWS};
}

/* Fills `count` words, rounded up to a multiple of four, from the level's random stream. */
EVC_INLINE void draw_words(uint64_t seed, uint32_t *index, int count, uint32_t *words) {
    for (int i = 0; i < count; i += 4) {
        evc_bits bits = evc_level_bits(seed, (*index)++);
        words[i] = bits.a;
        words[i + 1] = bits.b;
        words[i + 2] = bits.c;
        words[i + 3] = bits.d;
    }
}

/* Occupies the given cell, or else a free one above it, or else a high one in another column. */
EVC_INLINE int32_t occupy_free_cell(level_draft *draft, int column, int row) {
    while (draft->occupied[column] >> row & 1) {
        if (--row < 0) {
            column = (column + 1) % COLUMNS;
            row = LOW_ROW - MIN_SEPARATION;
        }
    }
    draft->occupied[column] |= 1u << row;
    return make_position(column, row);
}

EVC_INLINE void place_blockers(const cannon_config *config, const uint32_t *bits,
                               level_draft *draft) {
    draft->split_column =
        MIN_SEPARATION + (int)evc_below(bits[0], COLUMNS - 2 * MIN_SEPARATION - 1);
    for (int i = 0; i < config->blockers; i++) {
        int row = (int)evc_below(bits[i + 1], ROWS);
        int columns =
            row > LOW_ROW - MIN_SEPARATION ? draft->split_column : COLUMNS - MIN_SEPARATION;
        draft->blockers[i] =
            occupy_free_cell(draft, (int)evc_below(bits[i + 1] << 16, columns), row);
    }
}

EVC_INLINE float select_by_goal(int candidate, float low, float high, float anywhere) {
    return candidate < first_candidate[GOAL_HIGH]       ? low
           : candidate < first_candidate[GOAL_ANYWHERE] ? high
                                                        : anywhere;
}

/* Aims each candidate approximately at a random target in its goal region, with a random flight
 * time, within the angle and power limits. */
EVC_INLINE void aim_candidates(const cannon_config *config, int split_column,
                               candidate_shots *shots) {
    const float min_sine = config->min_sine, max_sine = config->max_sine;
    const float pivot_x = config->pivot_x, pivot_y = config->pivot_y, barrel = config->barrel;
    const float gravity = config->gravity;
    const float power_min = config->power_min;
    const float power_max = config->power_max;
    const region low = get_goal_region(GOAL_LOW, split_column);
    const region high = get_goal_region(GOAL_HIGH, split_column);
    EACH_CANDIDATE (candidate) {
        float column =
            evc_between(shots->bits[candidate], select_by_goal(candidate, low.left, high.left, 0),
                        select_by_goal(candidate, low.right, high.right, COLUMNS));
        float row = evc_between(shots->bits[candidate] << 8,
                                select_by_goal(candidate, low.top, high.top, 0),
                                select_by_goal(candidate, low.bottom, high.bottom, ROWS));
        float x = GRID_X - pivot_x + CELL_SIZE * column, y = GRID_Y - pivot_y + CELL_SIZE * row;
        float min_ticks = evc_min((x + evc_abs(y)) * (2 / power_max), HIDDEN_TICKS - 1) + 1;
        float ticks = evc_round(evc_between(shots->bits[candidate] << 16, min_ticks, HIDDEN_TICKS));
        y -= gravity * ticks * (ticks + 1) / 4;
        float length = evc_sqrt(x * x + y * y);
        float sine = evc_clamp(y / length, min_sine, max_sine);
        float cosine = evc_sqrt(1 - sine * sine);
        float power = evc_clamp(2 * (length - barrel) / ticks - 1, power_min, power_max);
        shots->x[candidate] = pivot_x + barrel * cosine;
        shots->y[0][candidate] = pivot_y + barrel * sine;
        shots->step_x[candidate] = compute_step(power * cosine);
        shots->vy[candidate] = power * sine;
        shots->arrival_tick[candidate] = (int32_t)ticks;
    }
}

EVC_INLINE void trace_candidates(const cannon_config *config, candidate_shots *shots) {
    const float gravity = config->gravity;
    EACH_CANDIDATE (candidate) {
        float y = shots->y[0][candidate];
#pragma GCC unroll 32
        for (int tick = 1; tick <= HIDDEN_TICKS; tick++) {
            y += compute_step(shots->vy[candidate] + gravity * (float)tick);
            shots->y[tick][candidate] = y;
        }
    }
}

EVC_INLINE void compute_blocker_ticks(const cannon_config *config, const level_draft *draft,
                                      candidate_shots *shots) {
    const float margin = (float)config->margin, gravity = config->gravity;
    for (int i = 0; i < config->blockers; i++) {
        const float x = get_x(draft->blockers[i]);
        EACH_CANDIDATE (candidate) {
            float dx = x - shots->x[candidate], ticks_per_pixel = 1 / shots->step_x[candidate];
            float first = evc_clamp((dx - margin) * ticks_per_pixel, 0, HIDDEN_TICKS);
            float last = evc_clamp((dx + margin) * ticks_per_pixel + 1, 0, HIDDEN_TICKS);
            shots->entry_ticks[i][candidate] = (int32_t)first;
            shots->exit_ticks[i][candidate] = (int32_t)last;
            shots->apex_ticks[i][candidate] =
                (int32_t)evc_clamp(-shots->vy[candidate] / gravity, first, last);
        }
    }
}

/* Number of ticks before a candidate reaches a blocker that it does not pass entirely above or
 * below. */
EVC_INLINE int count_clear_ticks(const cannon_config *config, const level_draft *draft,
                                 const candidate_shots *shots, int candidate) {
    int clear_ticks = HIDDEN_TICKS;
    for (int i = 0; i < config->blockers; i++) {
        float y = get_y(draft->blockers[i]);
        float min_y = shots->y[shots->apex_ticks[i][candidate]][candidate];
        float max_y = evc_max(shots->y[shots->entry_ticks[i][candidate]][candidate],
                              shots->y[shots->exit_ticks[i][candidate]][candidate]);
        bool misses = evc_max(y - max_y, min_y - y) > (float)config->margin;
        clear_ticks =
            min_int(clear_ticks, shots->entry_ticks[i][candidate] + misses * HIDDEN_TICKS);
    }
    return clear_ticks;
}

/* Places a coin in a candidate's cell after `tick`, if that cell is free and inside `area`. */
EVC_INLINE bool place_coin(const cannon_config *config, const candidate_shots *shots, int candidate,
                           int tick, region area, level_draft *draft) {
    float x = shots->x[candidate] + shots->step_x[candidate] * (float)tick;
    float y = shots->y[tick][candidate];
    int column =
        min_int(max_int((int)((x - GRID_X) * (1.0f / CELL_SIZE)), area.left), area.right - 1);
    int row = min_int(max_int((int)((y - GRID_Y) * (1.0f / CELL_SIZE)), area.top), area.bottom - 1);
    int32_t position = make_position(column, row);
    float dx = x - (float)get_x(position), dy = y - (float)get_y(position);
    /* Leaves a tolerance, so that a slightly different shot also collects the coin. */
    if (dx * dx + dy * dy > 0.6f * config->contact_distance * config->contact_distance) {
        return false;
    }
    if (draft->occupied[column] >> row & 1) {
        return false;
    }
    draft->occupied[column] |= 1u << row;
    draft->coins[draft->coin_count++] = position;
    return true;
}

/* Places `count` coins on a candidate's trajectory, the first in `goal`; or none on failure. */
EVC_INLINE bool place_coins(const cannon_config *config, const candidate_shots *shots,
                            int candidate, region goal, int count, level_draft *draft) {
    enum { TICK_STRIDE = 7 }; /* coprime with HIDDEN_TICKS, so every tick is visited */
    const int first = draft->coin_count;
    const int clear_ticks = count_clear_ticks(config, draft, shots, candidate);
    if (shots->arrival_tick[candidate] > clear_ticks ||
        !place_coin(config, shots, candidate, shots->arrival_tick[candidate], goal, draft)) {
        return false;
    }
    int tick = (int)evc_below(shots->bits[candidate] << 24, HIDDEN_TICKS);
    for (int attempt = 0; attempt < HIDDEN_TICKS && draft->coin_count < first + count; attempt++) {
        if (tick < clear_ticks) {
            place_coin(config, shots, candidate, tick + 1, get_goal_region(GOAL_ANYWHERE, 0),
                       draft);
        }
        tick = (tick + TICK_STRIDE) % HIDDEN_TICKS;
    }
    if (draft->coin_count == first + count) {
        return true;
    }
    while (draft->coin_count > first) {
        int32_t position = draft->coins[--draft->coin_count];
        draft->occupied[(get_x(position) - GRID_X) / CELL_SIZE] ^=
            1u << (get_y(position) - GRID_Y) / CELL_SIZE;
    }
    return false;
}

/* Places coins on the feasible candidates of each goal, and decrements `remaining_shots`. Coins are
 * divided evenly among the hidden shots; the remainder goes to the GOAL_ANYWHERE shots first. */
EVC_INLINE void choose_shots(const cannon_config *config, const candidate_shots *shots,
                             int remaining_shots[GOAL_COUNT], level_draft *draft) {
#pragma GCC unroll 3
    for (int goal = 0; goal < GOAL_COUNT; goal++) {
        for (int candidate = first_candidate[goal];
             candidate < first_candidate[goal + 1] && remaining_shots[goal]; candidate++) {
            int rank =
                goal == GOAL_ANYWHERE ? remaining_shots[goal] - 1 : config->hidden_shots - 1 - goal;
            int count = config->coins / config->hidden_shots +
                        (rank < config->coins % config->hidden_shots);
            remaining_shots[goal] -= place_coins(
                config, shots, candidate, get_goal_region(goal, draft->split_column), count, draft);
        }
    }
}

/* One generation attempt. draft->coin_count is less than config->coins if it fails. */
EVC_INLINE void attempt_level(const cannon_config *config, uint64_t seed, uint32_t *index,
                              candidate_shots *shots, level_draft *draft) {
    const int has_pair = config->hidden_shots > 1;
    int remaining_shots[GOAL_COUNT] = {has_pair, has_pair, config->hidden_shots - 2 * has_pair};
    uint32_t bits[MAX_BLOCKERS + 4] = {};
    memset(draft, 0, sizeof *draft);
    draw_words(seed, index, config->blockers + 1, bits);
    place_blockers(config, bits, draft);
    for (int batch = 0; batch < MAX_BATCHES && draft->coin_count < config->coins; batch++) {
        draw_words(seed, index, CANDIDATE_COUNT, shots->bits);
        aim_candidates(config, draft->split_column, shots);
        trace_candidates(config, shots);
        compute_blocker_ticks(config, draft, shots);
        choose_shots(config, shots, remaining_shots, draft);
    }
}

/* Rank sort of distinct `positions`, keyed by their bits rotated left by `rotation`. */
EVC_INLINE void write_sorted(const int32_t *positions, int count, int rotation, evc_ints *rows,
                             int lane) {
    static_assert(MAX_COINS % EVC_LANES == 0, "keys must fill whole vectors");
    alignas(64) int32_t keys[MAX_COINS] = {};
    for (int i = 0; i < count; i++) {
        keys[i] = (int32_t)((uint32_t)positions[i] << rotation |
                            (uint32_t)positions[i] >> (32 - rotation) % 32);
    }
    for (int i = 0; i < count; i++) {
        int rank = count - MAX_COINS; /* the padding keys are 0, and less than every key */
        for (int first = 0; first < MAX_COINS; first += EVC_LANES) {
            evc_ints differences;
            EVC_EACH_LANE (other) {
                differences[other] = keys[i] - keys[first + other];
            }
            rank += __builtin_popcount(evc_lane_mask(differences));
        }
        rows[rank][lane] = positions[i];
    }
}

static void generate_level(const cannon_config *config, cannon_state *state, int lane,
                           uint64_t seed) {
    candidate_shots shots;
    level_draft draft;
    uint32_t index = 0;
    for (int attempt = 0;
         attempt == 0 || (attempt < MAX_ATTEMPTS && draft.coin_count < config->coins); attempt++) {
        attempt_level(config, seed, &index, &shots, &draft);
    }
    /* With other physics, a coin may have no feasible shot. It is then placed at random. */
    for (; draft.coin_count < config->coins; draft.coin_count++) {
        evc_bits bits = evc_level_bits(seed, index++);
        draft.coins[draft.coin_count] =
            occupy_free_cell(&draft, (int)evc_below(bits.a, COLUMNS), (int)evc_below(bits.b, ROWS));
    }
    write_sorted(draft.coins, config->coins, 0, state->positions, lane);
    write_sorted(draft.blockers, config->blockers, 16, state->positions + config->coins, lane);
}
