/* Ball simulation, one arc at a time. An arc ends at a viewport edge, at a blocker, or after
 * MAX_ARC_TICKS. The broad phase selects the items near a ball's parabola. The narrow phase packs
 * those (ball, item) pairs into lanes and solves for the first move in contact. */
#pragma once

#include "env/games/cannon/cannon.h"

/* A time within an arc is tick * MOVES_PER_TICK + move, where moves count from 1. */
enum { MAX_ARC_TICKS = 80, MOVES_PER_TICK = 1024, NEVER = (MAX_ARC_TICKS + 1) * MOVES_PER_TICK };

typedef struct arc_lanes {
    evc_floats y[MAX_ARC_TICKS + 1]; /* at the start of each tick */
    evc_ints end;                    /* end time; 0 if the ball is not in flight */
    evc_floats end_y;                /* y at the start of the last tick */
    evc_ints inside;                 /* 1 if the ball ends inside the viewport */
    evc_ints blocker;                /* blocker that ends the arc, or 0 (item 0 is always a coin) */
    /* The arc before blockers are considered. */
    evc_ints ticks;
    evc_floats vy, rise_ticks;  /* vy at the start; ticks until vy is 0 */
    evc_floats ticks_per_pixel; /* longer than any arc if step_x is 0 */
} arc_lanes;

/* (ball, item) pairs for the narrow phase, each as of its first tick of possible contact. */
typedef struct collision_pairs {
    evc_floats item_dx, item_dy, fraction_x, fraction_y, step_x, vy, ticks;
    evc_ints lane, item, first_tick;
    int count, max_ticks; /* number of pairs; longest tick range among them */
} collision_pairs;

/* Signed y movement in the next tick, `ticks` ticks after `vy` was set. */
EVC_INLINE float compute_step_y(float ticks, float vy, float gravity) {
    return compute_step(vy + gravity * (ticks + 1));
}

/* Fills arc->y as far as any lane needs, and limits `full_ticks` to the ticks that end above the
 * bottom edge. */
EVC_INLINE void trace_arcs(float gravity, const ball_lanes *ball, evc_ints full_ticks,
                           arc_lanes *arc) {
    enum { UNROLL_COUNT = 8 };
    evc_ints ticks_above = {}, needs_more;
    int first = 0;
    EVC_EACH_LANE (lane) {
        arc->y[0][lane] = ball->y[lane];
    }
    do {
        EVC_EACH_LANE (lane) {
            float y = arc->y[first][lane], ticks = ball->ticks[lane] + (float)first;
            int32_t count = ticks_above[lane];
#pragma GCC unroll 8
            for (int i = 0; i < UNROLL_COUNT; i++) {
                y += compute_step_y(ticks + (float)i, ball->vy[lane], gravity);
                arc->y[first + i + 1][lane] = y;
                count += y <= ball->max_y[lane];
            }
            ticks_above[lane] = count;
            needs_more[lane] = (count == first + UNROLL_COUNT) & (count < full_ticks[lane]);
        }
        first += UNROLL_COUNT;
    } while (evc_lane_mask(needs_more));
    EVC_EACH_LANE (lane) {
        full_ticks[lane] = min_int(full_ticks[lane], ticks_above[lane]);
    }
}

/* Computes arcs of `ticks` ticks, truncated at the move that crosses a viewport edge. */
EVC_INLINE void plan_arcs(float gravity, const ball_lanes *ball, const evc_ints flying, int ticks,
                          arc_lanes *arc) {
    evc_ints full_ticks;
    EVC_EACH_LANE (lane) {
        arc->vy[lane] = ball->vy[lane] + gravity * ball->ticks[lane];
        arc->rise_ticks[lane] = evc_max(arc->vy[lane] * (-1 / gravity), 0);
        arc->ticks_per_pixel[lane] = 1 / evc_max(ball->step_x[lane], 1e-3f);
        float ticks_to_edge =
            (ball->max_x[lane] - ball->x[lane] + 0.5f) * arc->ticks_per_pixel[lane];
        full_ticks[lane] = min_int((int32_t)ticks_to_edge, ticks) * flying[lane];
    }
    trace_arcs(gravity, ball, full_ticks, arc);
    for (int lane = 0; lane < EVC_LANES; lane++) {
        arc->end_y[lane] = arc->y[full_ticks[lane]][lane];
    }
    EVC_EACH_LANE (lane) {
        float step_x = ball->step_x[lane], elapsed_ticks = (float)full_ticks[lane];
        float step_y = compute_step_y(ball->ticks[lane] + elapsed_ticks, ball->vy[lane], gravity);
        float edge_dx = ball->max_x[lane] + 1 - (ball->x[lane] + step_x * elapsed_ticks);
        float edge_dy = ball->max_y[lane] + 1 - arc->end_y[lane];
        float moves = evc_min(edge_dx <= step_x ? edge_dx : MOVES_PER_TICK,
                              edge_dy <= step_y ? edge_dy : MOVES_PER_TICK);
        int32_t inside = full_ticks[lane] == ticks;
        arc->end[lane] =
            full_ticks[lane] * MOVES_PER_TICK + (int32_t)moves * (flying[lane] - inside);
        arc->ticks[lane] = full_ticks[lane] + flying[lane] - inside;
        arc->inside[lane] = inside;
        arc->blocker[lane] = 0;
    }
}

/* First integer move in low..high (low >= 1) within sqrt(`square`) of `middle`, or NEVER. */
EVC_INLINE float find_first_move_within(float middle, float square, float low, float high) {
    float radius = evc_sqrt(evc_max(square, 0)), first = evc_max(round_up(middle - radius), low);
    float last = square >= 0 ? evc_min(middle + radius, high) : 0;
    return first <= last ? first : NEVER;
}

/* First move of a tick that touches an item at offset (x, y), or NEVER. A tick's moves are diagonal
 * first, then axis-aligned. */
EVC_INLINE float find_contact_move(float x, float y, float step_x, float step_y,
                                   float contact_distance) {
    float diagonal = evc_min(step_x, step_y), square = contact_distance * contact_distance;
    float parallel = step_x > step_y ? x : y, perpendicular = (step_x > step_y ? y : x) - diagonal;
    return evc_min(
        find_first_move_within((x + y) / 2, square / 2 - (x - y) * (x - y) / 4, 1, diagonal),
        find_first_move_within(parallel, square - perpendicular * perpendicular, diagonal + 1,
                               evc_max(step_x, step_y)));
}

EVC_INLINE void compute_contact_times(const cannon_config *config, collision_pairs *pairs,
                                      evc_floats contact_times) {
    const float gravity = config->gravity, contact_distance = config->contact_distance;
    EVC_EACH_LANE (i) {
        contact_times[i] = NEVER;
    }
    for (int tick = 0; tick < pairs->max_ticks; tick++) {
        EVC_EACH_LANE (i) {
            float step_y = compute_step_y(pairs->ticks[i] + (float)tick, pairs->vy[i], gravity);
            float x = pairs->item_dx[i] - pairs->fraction_x[i];
            float y = pairs->item_dy[i] - pairs->fraction_y[i];
            float move = find_contact_move(x, step_y < 0 ? -y : y, pairs->step_x[i],
                                           evc_abs(step_y), contact_distance);
            contact_times[i] = evc_min(contact_times[i], (float)(tick * MOVES_PER_TICK) + move);
            pairs->item_dx[i] -= pairs->step_x[i];
            pairs->item_dy[i] -= step_y;
        }
    }
}

EVC_INLINE void remove_item(cannon_state *state, int lane, unsigned item, bool remove) {
    state->removed[item / 32][lane] |= (uint32_t)remove << item % 32;
}

/* Narrow phase: truncates arcs at blockers and collects coins, in pair order, then clears `pairs`.
 * A move that hits a blocker still collects coins; a move that crosses an edge touches nothing. */
static void resolve_pairs(const cannon_config *config, cannon_state *state, collision_pairs *pairs,
                          arc_lanes *arc) {
    evc_floats contact_times;
    compute_contact_times(config, pairs, contact_times);
    for (int i = 0; i < pairs->count; i++) {
        const int32_t lane = pairs->lane[i], item = pairs->item[i];
        const int32_t contact_time =
            pairs->first_tick[i] * MOVES_PER_TICK + (int32_t)contact_times[i];
        const bool blocks = (item >= config->coins) & (contact_time < arc->end[lane]);
        const bool collected =
            (item < config->coins) & (contact_time < arc->end[lane] + !!arc->blocker[lane]);
        arc->end[lane] += (contact_time - arc->end[lane]) * blocks;
        arc->blocker[lane] += (item - arc->blocker[lane]) * blocks;
        remove_item(state, lane, item, collected);
        state->coins[lane] += collected;
    }
    pairs->count = pairs->max_ticks = 0;
}

/* y displacement after `ticks`, without rounding. */
EVC_INLINE float compute_unrounded_dy(float ticks, float vy, float gravity) {
    return ticks * (vy / 2 + gravity / 4 + gravity / 4 * ticks);
}

/* One item relative to each ball. Only ticks first..last - 1 are within contact distance along x.
 */
typedef struct tick_range {
    evc_floats item_dx, y;
    evc_ints first, last;
} tick_range;

/* Broad phase: returns the mask of lanes whose ball may touch `item`. Rounding adds less than one
 * pixel per tick: upward while the ball rises, and downward while it falls. */
EVC_INLINE uint32_t find_possible_contacts(const cannon_config *restrict config,
                                           const cannon_state *restrict state, int item,
                                           const arc_lanes *restrict arc,
                                           tick_range *restrict range) {
    const ball_lanes *ball = &state->ball;
    const float gravity = config->gravity, margin = (float)config->margin + 0.5f;
    const int32_t file_position = config->from_file ? config->file_positions[item] : 0;
    const int32_t *generated_positions =
        state->positions[config->from_file ? 0 : item]; /* all 0 in a drawn level */
    const uint32_t *removed = state->removed[item / 32], bit = 1u << item % 32;
    evc_ints near;
    EVC_EACH_LANE (lane) {
        float x = (float)get_x(file_position | generated_positions[lane]) - ball->x[lane];
        range->item_dx[lane] = x;
        range->first[lane] = max_int((int32_t)((x - margin) * arc->ticks_per_pixel[lane]), 0);
        range->last[lane] =
            min_int((int32_t)((x + margin) * arc->ticks_per_pixel[lane] + 1), arc->ticks[lane]);
        near[lane] = removed[lane] & bit ? 0 : range->last[lane] - range->first[lane];
    }
    const uint32_t x_overlap_mask = evc_lane_mask(near);
    if (!x_overlap_mask) {
        return 0;
    }
    EVC_EACH_LANE (lane) {
        float from = (float)range->first[lane], to = (float)range->last[lane];
        float vy = arc->vy[lane], rise_ticks = arc->rise_ticks[lane];
        float min_dy = compute_unrounded_dy(evc_clamp(rise_ticks - 0.5f, from, to), vy, gravity);
        float max_dy =
            evc_max(compute_unrounded_dy(from, vy, gravity), compute_unrounded_dy(to, vy, gravity));
        range->y[lane] = (float)get_y(file_position | generated_positions[lane]);
        float y = range->y[lane] - ball->y[lane];
        float top = min_dy - evc_min(to, rise_ticks);
        float bottom = max_dy + evc_max(to + 1 - rise_ticks, 0);
        near[lane] = evc_max(top - y, y - bottom) < margin;
    }
    return x_overlap_mask & evc_lane_mask(near);
}

EVC_INLINE void add_pair(const ball_lanes *ball, const arc_lanes *arc, const tick_range *range,
                         int lane, int item, collision_pairs *pairs) {
    const int i = pairs->count++, first = range->first[lane];
    pairs->item_dx[i] = range->item_dx[lane] - ball->step_x[lane] * (float)first;
    pairs->item_dy[i] = range->y[lane] - arc->y[first][lane];
    pairs->fraction_x[i] = ball->fraction_x[lane];
    pairs->fraction_y[i] = ball->fraction_y[lane];
    pairs->step_x[i] = ball->step_x[lane];
    pairs->vy[i] = ball->vy[lane];
    pairs->ticks[i] = ball->ticks[lane] + (float)first;
    pairs->lane[i] = lane;
    pairs->item[i] = item;
    pairs->first_tick[i] = first;
    pairs->max_ticks = max_int(pairs->max_ticks, range->last[lane] - first);
}

/* Orders blockers first, so that each arc's end is final before any coin is tested. */
EVC_INLINE int get_item_in_order(const cannon_config *config, int order) {
    return order < config->blockers ? config->coins + order : order - config->blockers;
}

/* Runs the broad phase on groups of items, with the lane masks of four items in one 64-bit word,
 * which increases instruction-level parallelism and reduces data-dependent branches. */
EVC_INLINE void collide_items(const cannon_config *config, cannon_state *state, arc_lanes *arc) {
    static_assert(4 * EVC_LANES <= 64, "four lane masks must fit in a uint64_t");
    enum { MASK_COUNT = 3, GROUP_SIZE = 4 * MASK_COUNT };
    collision_pairs pairs = {};
    for (int first = 0; first < config->item_count; first += GROUP_SIZE) {
        tick_range group[GROUP_SIZE];
        uint64_t near[MASK_COUNT] = {};
        for (int i = 0; i < min_int(GROUP_SIZE, config->item_count - first); i++) {
            near[i / 4] |= (uint64_t)find_possible_contacts(
                               config, state, get_item_in_order(config, first + i), arc, &group[i])
                           << i % 4 * EVC_LANES;
        }
        for (int mask = 0; mask < MASK_COUNT; mask++) {
            for (uint64_t remaining = near[mask]; remaining; remaining &= remaining - 1) {
                const int bit = __builtin_ctzll(remaining), i = 4 * mask + bit / EVC_LANES;
                add_pair(&state->ball, arc, &group[i], bit % EVC_LANES,
                         get_item_in_order(config, first + i), &pairs);
                if (pairs.count == EVC_LANES) {
                    resolve_pairs(config, state, &pairs, arc);
                }
            }
        }
    }
    if (pairs.count) {
        resolve_pairs(config, state, &pairs, arc);
    }
}

EVC_INLINE void move_balls(float gravity, const arc_lanes *arc, ball_lanes *ball) {
    EVC_EACH_LANE (lane) {
        const int32_t full_ticks = arc->end[lane] / MOVES_PER_TICK;
        const float elapsed_ticks = (float)full_ticks;
        const float moves = (float)(arc->end[lane] % MOVES_PER_TICK);
        const float step_y =
            compute_step_y(ball->ticks[lane] + elapsed_ticks, ball->vy[lane], gravity);
        ball->x[lane] += ball->step_x[lane] * elapsed_ticks + evc_min(ball->step_x[lane], moves);
        ball->y[lane] = arc->end_y[lane] + evc_clamp(step_y, -moves, moves);
        ball->ticks[lane] += elapsed_ticks + evc_min(moves, 1);
    }
}

EVC_INLINE void bounce_ball(const cannon_config *config, cannon_state *state, int lane,
                            int blocker) {
    ball_lanes *ball = &state->ball;
    const int32_t position = get_position(get_positions(config, state, lane), blocker);
    const float vy = ball->vy[lane] + config->gravity * ball->ticks[lane];
    const bool heads_above = ((float)get_y(position) - ball->y[lane]) * ball->step_x[lane] >
                             ((float)get_x(position) - ball->x[lane]) * compute_step(vy);
    if (!state->blocked[lane]++) {
        state->glance[lane] = 2 * heads_above - 1;
    }
    remove_item(state, lane, blocker, true);
    ball->vy[lane] = vy * ball->sine[lane];
    ball->step_x[lane] = ball->ticks[lane] = 0;
}

/* Advances the balls by `ticks` (at most MAX_ARC_TICKS) or until they hit a blocker, and clears
 * `flying` for those that leave the viewport. */
static void simulate_arcs(const cannon_config *config, cannon_state *state, evc_ints flying,
                          int ticks) {
    arc_lanes arc;
    plan_arcs(config->gravity, &state->ball, flying, ticks, &arc);
    collide_items(config, state, &arc);
    const uint32_t blocked = evc_lane_mask(arc.blocker);
    EVC_EACH_LANE_IN (lane, blocked) {
        arc.end_y[lane] = arc.y[arc.end[lane] / MOVES_PER_TICK][lane];
    }
    move_balls(config->gravity, &arc, &state->ball);
    EVC_EACH_LANE (lane) {
        flying[lane] = arc.inside[lane] | (arc.blocker[lane] > 0);
    }
    EVC_EACH_LANE_IN (lane, blocked) {
        bounce_ball(config, state, lane, arc.blocker[lane]);
    }
}
