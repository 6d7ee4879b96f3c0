/* Shared by flappy and flutter: a bird and an infinite sequence of pipe pairs. A pair is a pure
 * function of the seed and its index, so the state stores only the nearest two.
 *
 * Sprites: "pipe" (pose 0 is the upper pipe, 1 the lower), "ground" (flappy only), and "bird" (pose
 * is a bird_status; value is its vertical velocity). */
#pragma once

#include <evocade/game.h>

typedef enum bird_status : int32_t { BIRD_ALIVE, BIRD_DYING, BIRD_DEAD } bird_status;

/* Parameters of the shared code, derived from a game's options. Must be the first member of the
 * game's config. */
typedef struct pipe_config {
    float floor, bird_x, bird_width, bird_height; /* floor y; the bird's centre x and size */
    float bird_y_offset; /* offset from the variable `y` to the bird's centre */
    float gravity, max_fall;
    float first_x, spacing, speed, width, gap;
    float min_centre, centre_span; /* range of gap centres */
    bool integer_centres;
    float drift, drift_rate;            /* amplitude; radians per pixel of pipe movement */
    float visible_x, score_x, expire_x; /* left-edge x at which a pair appears, scores, expires */
    float retarget_x;                   /* left-edge x at which the next gap becomes the target */
    float default_gap_y, y_scale, vy_scale, distance_scale; /* derived by finalize_pipe_config */
} pipe_config;

typedef struct bird_state {
    evc_floats y, vy, tilt;
    evc_floats pipe_x, gap_y, gap_vy, next_gap_y; /* the nearest pair that is not behind the bird */
    evc_ints score, pair;
    evc_floats flaps, offset_sum;   /* accumulators for the behaviours */
    evc_floats centre[2], phase[2]; /* of the nearest and next gaps; 0 without drift */
    evc_words seed_low, seed_high;
    evc_ints status; /* a bird_status; changes only during playback */
} bird_state;

static inline const char *finalize_pipe_config(pipe_config *config) {
    config->default_gap_y = config->min_centre + config->centre_span / 2;
    config->y_scale = 2 / config->floor;
    config->vy_scale = 1 / config->max_fall;
    config->distance_scale = 1 / (config->visible_x - config->bird_x);
    /* Collision tests one pair per tick, and the bird must not tunnel through a pair. */
    if (config->spacing < config->width + config->bird_width + 2 * config->speed) {
        return "pipe spacing must be at least pipe_width + bird_width + 2 * pipe_speed";
    }
    if (config->centre_span < 0) {
        return "the gap range is empty: gap_min exceeds gap_max, or top_min exceeds top_max";
    }
    return nullptr;
}

EVC_INLINE uint64_t get_seed(const bird_state *state, int lane) {
    return (uint64_t)state->seed_high[lane] << 32 | state->seed_low[lane];
}

typedef struct gap_params {
    float centre, phase;
} gap_params;

EVC_INLINE gap_params generate_gap(const pipe_config *config, uint64_t seed, int32_t pair) {
    evc_bits bits = evc_level_bits(seed, (uint32_t)pair / 2); /* one draw covers two pairs */
    uint32_t centre_bits = pair % 2 ? bits.c : bits.a, phase_bits = pair % 2 ? bits.d : bits.b;
    float offset = config->integer_centres
                       ? (float)evc_below(centre_bits, (uint32_t)config->centre_span + 1)
                       : config->centre_span * evc_unit(centre_bits);
    return (gap_params){.centre = config->min_centre + offset,
                        .phase = evc_between(phase_bits, -EVC_PI, EVC_PI)};
}

EVC_INLINE float apply_drift(float centre, float phase, float x, float drift, float rate) {
    return centre + drift * evc_sin(phase + x * rate);
}

EVC_INLINE float compute_gap_y(const pipe_config *config, gap_params gap, float x) {
    return config->drift > 0
               ? apply_drift(gap.centre, gap.phase, x, config->drift, config->drift_rate)
               : gap.centre;
}

/* Stores `pair`, with its left edge at `x`, as the nearest pair. */
EVC_INLINE void store_pairs(const pipe_config *config, bird_state *state, int lane, int32_t pair,
                            float x, gap_params nearest, gap_params next) {
    float gap_y = compute_gap_y(config, nearest, x);
    state->pair[lane] = pair;
    state->pipe_x[lane] = x;
    state->gap_y[lane] = gap_y;
    state->next_gap_y[lane] = compute_gap_y(config, next, x + config->spacing);
    if (config->drift == 0) {
        return;
    }
    state->gap_vy[lane] = gap_y - compute_gap_y(config, nearest, x + config->speed);
    state->centre[0][lane] = nearest.centre;
    state->phase[0][lane] = nearest.phase;
    state->centre[1][lane] = next.centre;
    state->phase[1][lane] = next.phase;
}

EVC_INLINE void advance_pair(const pipe_config *config, bird_state *state, int lane) {
    int32_t pair = state->pair[lane] + 1;
    gap_params nearest = {.centre =
                              config->drift > 0 ? state->centre[1][lane] : state->next_gap_y[lane],
                          .phase = state->phase[1][lane]};
    store_pairs(config, state, lane, pair, state->pipe_x[lane] + config->spacing, nearest,
                generate_gap(config, get_seed(state, lane), pair + 1));
}

EVC_INLINE void reset_pipes(const pipe_config *config, bird_state *state, int lane, uint64_t seed) {
    state->seed_low[lane] = (uint32_t)seed;
    state->seed_high[lane] = (uint32_t)(seed >> 32);
    state->score[lane] = 0;
    state->flaps[lane] = state->offset_sum[lane] = 0;
    store_pairs(config, state, lane, 0, config->first_x, generate_gap(config, seed, 0),
                generate_gap(config, seed, 1));
}

EVC_INLINE void move_pipes(const pipe_config *shared_config, bird_state *state) {
    const pipe_config config = *shared_config;
    EVC_EACH_LANE (lane) {
        state->pipe_x[lane] -= config.speed;
    }
    if (config.drift == 0) {
        return;
    }
    EVC_EACH_LANE (lane) {
        float x = state->pipe_x[lane];
        float gap_y = apply_drift(state->centre[0][lane], state->phase[0][lane], x, config.drift,
                                  config.drift_rate);
        state->gap_vy[lane] = gap_y - state->gap_y[lane];
        state->gap_y[lane] = gap_y;
        state->next_gap_y[lane] = apply_drift(state->centre[1][lane], state->phase[1][lane],
                                              x + config.spacing, config.drift, config.drift_rate);
    }
}

/* Returns `gap_y` if the pair with left edge `x` is visible, else `fallback`. */
EVC_INLINE float select_if_visible(const pipe_config *config, float x, float gap_y,
                                   float fallback) {
    return x <= config->visible_x ? gap_y : fallback;
}

typedef struct bird_rewards {
    float alive, aim, pipe, crash;
} bird_rewards;

/* Updates the score, rewards and events, and replaces expired pairs. On entry, turn->outcome is
 * nonzero for the birds that crashed. */
EVC_INLINE void finish_tick(const pipe_config *shared_config, bird_rewards reward,
                            bool score_on_crash, bird_state *state, evc_turn *turn) {
    const pipe_config config = *shared_config;
    evc_ints expired;
    EVC_EACH_LANE (lane) {
        int crashed = turn->outcome[lane], flapped = turn->action[lane];
        int scored = (state->pipe_x[lane] < config.score_x) &
                     (state->score[lane] == state->pair[lane]) & (score_on_crash | !crashed);
        float target = select_if_visible(&config, state->pipe_x[lane], state->gap_y[lane],
                                         config.default_gap_y);
        float offset = state->y[lane] + config.bird_y_offset - target;
        state->score[lane] += scored;
        state->flaps[lane] += (float)flapped;
        state->offset_sum[lane] += offset;
        turn->reward[lane] = (crashed ? reward.crash : reward.alive) + (scored ? reward.pipe : 0) -
                             reward.aim * 0.01f * evc_min(evc_abs(offset), 200);
        turn->events[lane] =
            flapped * EVC_EVENT_FLAP | scored * EVC_EVENT_COIN | crashed * EVC_EVENT_HIT;
        expired[lane] = (state->pipe_x[lane] < config.expire_x) & turn->live[lane];
    }
    EVC_EACH_LANE_IN (lane, evc_lane_mask(expired)) {
        advance_pair(shared_config, state, (int)lane);
    }
}

enum { GAP_SCALE = 150, GAP_BOUND = 3 };

enum { BIRD_OBSERVATION_COUNT = 6 };

/* clang-format off */
#define BIRD_OBSERVATIONS \
    {.name = "y", .low = -2, .high = 2, \
     .help = "bird y: -1 at the top, 1 at the bottom", .body = true}, \
    {.name = "vy", .low = -2, .high = 2, \
     .help = "downward velocity / max_fall", .speed = true, .body = true}, \
    {.name = "pipe_dx", .low = -1, .high = 1, \
     .help = "distance to the nearest pair; 1 until it is visible"}, \
    {.name = "gap_dy", .low = -GAP_BOUND, .high = GAP_BOUND, \
     .help = "(y of the target gap's centre - bird y) / 150"}, \
    {.name = "next_gap_dy", .low = -GAP_BOUND, .high = GAP_BOUND, \
     .help = "(y of the next gap - y of the nearest gap) / 150; 0 until it is visible"}, \
    {.name = "gap_vy", .low = -2, .high = 2, \
     .help = "downward velocity of the nearest gap / 2", .speed = true}
/* clang-format on */

static const evc_sense bird_observation_table[] = {BIRD_OBSERVATIONS, {}};

/* The target switches to the next gap just before the bird clears the nearest pair. One more flap
 * for the old gap would leave the bird too high to reach a low one. */
static inline void observe_bird(const void *raw_config, const void *raw_state,
                                evc_floats *observations) {
    const pipe_config config = *(const pipe_config *)raw_config;
    const bird_state *state = raw_state;
    EVC_EACH_LANE (lane) {
        float x = state->pipe_x[lane], y = state->y[lane] + config.bird_y_offset;
        float gap_y = select_if_visible(&config, x, state->gap_y[lane], config.default_gap_y);
        float next_y =
            select_if_visible(&config, x + config.spacing, state->next_gap_y[lane], gap_y);
        float aim_y = x < config.retarget_x ? next_y : gap_y;
        observations[0][lane] = y * config.y_scale - 1;
        observations[1][lane] = state->vy[lane] * config.vy_scale;
        observations[2][lane] = (x - config.bird_x) * config.distance_scale;
        observations[3][lane] = (aim_y - y) * (1.0f / GAP_SCALE);
        observations[4][lane] = (next_y - gap_y) * (1.0f / GAP_SCALE);
        observations[5][lane] = select_if_visible(&config, x, state->gap_vy[lane], 0) / 2;
    }
    evc_bound_senses(bird_observation_table, BIRD_OBSERVATION_COUNT, observations);
}

enum { SKY = -10000, MAX_PIPES = 32 }; /* SKY is above any reachable y */

/* Returns the gap centre of a pair that the state does not store. Its left edge is at `x`. */
static inline float generate_gap_y(const pipe_config *config, const bird_state *state, int lane,
                                   int32_t pair_offset, float x) {
    return compute_gap_y(
        config, generate_gap(config, get_seed(state, lane), state->pair[lane] + pair_offset), x);
}

/* Lists the visible pipes, the upper one of each pair first. Returns their count. */
static inline int list_pipes(const pipe_config *config, const bird_state *state, int lane,
                             evc_shape *output) {
    int count = 0;
    for (int32_t pair_offset = state->pair[lane] > 0 ? -1 : 0; pair_offset < MAX_PIPES / 2 - 1;
         pair_offset++) {
        float x = state->pipe_x[lane] + (float)pair_offset * config->spacing;
        if (x > config->visible_x) {
            break;
        }
        if (x + config->width < 0) {
            continue;
        }
        float centre = pair_offset == 0 ? state->gap_y[lane] : state->next_gap_y[lane];
        if (pair_offset != 0 && pair_offset != 1) {
            centre = generate_gap_y(config, state, lane, pair_offset, x);
        }
        output[count++] =
            (evc_shape){x, SKY, x + config->width, centre - config->gap / 2, EVC_HAZARD};
        output[count++] =
            (evc_shape){x, centre + config->gap / 2, x + config->width, config->floor, EVC_HAZARD};
    }
    return count;
}

static inline evc_shape make_bird_box(const pipe_config *config, const bird_state *state,
                                      int lane) {
    return evc_box(config->bird_x, state->y[lane] + config->bird_y_offset, config->bird_width,
                   config->bird_height, EVC_HERO);
}

/* Passes `caster` a hazard that spans the screen's width in every lane. */
EVC_INLINE void cast_at_boundary(float width, float top, float bottom, evc_ray_caster *caster) {
    evc_boxes boxes;
    EVC_EACH_LANE (lane) {
        boxes.left[lane] = 0;
        boxes.top[lane] = top;
        boxes.right[lane] = width;
        boxes.bottom[lane] = bottom;
        boxes.present[lane] = 1;
    }
    caster->add_boxes(caster, EVC_HAZARD, &boxes);
}

/* Sets the origin of the rays, and passes `caster` the boxes of list_pipes. Every ray points
 * rightwards. */
EVC_INLINE void cast_at_pipes(const pipe_config *shared_config, const bird_state *state,
                              evc_ray_caster *caster) {
    const pipe_config config = *shared_config;
    const float origin_x =
        ((config.bird_x - config.bird_width / 2) + (config.bird_x + config.bird_width / 2)) / 2;
    EVC_EACH_LANE (lane) {
        const float y = state->y[lane] + config.bird_y_offset;
        caster->x[lane] = origin_x;
        caster->y[lane] = ((y - config.bird_height / 2) + (y + config.bird_height / 2)) / 2;
    }
    for (int32_t pair_offset = -1; pair_offset < MAX_PIPES / 2 - 1; pair_offset++) {
        const float *stored_centres = pair_offset == 0 ? state->gap_y : state->next_gap_y;
        evc_boxes boxes;
        evc_floats centres;
        evc_ints has_appeared;
        EVC_EACH_LANE (lane) {
            const float x = state->pipe_x[lane] + (float)pair_offset * config.spacing,
                        right = x + config.width;
            boxes.left[lane] = x;
            boxes.right[lane] = right;
            has_appeared[lane] = caster->live[lane] & (x <= config.visible_x);
            boxes.present[lane] = has_appeared[lane] & (right >= 0) & (right >= origin_x) &
                                  ((pair_offset >= 0) | (state->pair[lane] > 0));
            centres[lane] = stored_centres[lane];
        }
        if (!evc_lane_mask(has_appeared)) {
            return;
        }
        const uint32_t present = evc_lane_mask(boxes.present);
        if (!present) {
            continue;
        }
        EVC_EACH_LANE_IN (lane, pair_offset == 0 || pair_offset == 1 ? 0 : present) {
            centres[lane] =
                generate_gap_y(shared_config, state, (int)lane, pair_offset, boxes.left[lane]);
        }
        EVC_EACH_LANE (lane) {
            boxes.top[lane] = SKY;
            boxes.bottom[lane] = centres[lane] - config.gap / 2;
        }
        caster->add_boxes(caster, EVC_HAZARD, &boxes);
        EVC_EACH_LANE (lane) {
            boxes.top[lane] = centres[lane] + config.gap / 2;
            boxes.bottom[lane] = config.floor;
        }
        caster->add_boxes(caster, EVC_HAZARD, &boxes);
    }
}

static inline void add_pipes(const pipe_config *config, const bird_state *state, int lane,
                             evc_scene *scene) {
    evc_shape pipes[MAX_PIPES];
    const int count = list_pipes(config, state, lane, pipes);
    for (int i = 0; i < count; i++) {
        float top = evc_max(pipes[i].top, -config->floor), height = pipes[i].bottom - top;
        evc_scene_add(scene, (evc_sprite){.name = "pipe",
                                          .x = pipes[i].left + config->width / 2,
                                          .y = top + height / 2,
                                          .width = config->width,
                                          .height = height,
                                          .pose = i % 2});
    }
    scene->scroll =
        config->first_x + (float)state->pair[lane] * config->spacing - state->pipe_x[lane];
}

static inline void add_bird(const pipe_config *config, const bird_state *state, int lane,
                            evc_scene *scene) {
    evc_scene_add(scene, (evc_sprite){.name = "bird",
                                      .x = config->bird_x,
                                      .y = state->y[lane] + config->bird_y_offset,
                                      .width = config->bird_width,
                                      .height = config->bird_height,
                                      .angle = state->tilt[lane] * EVC_DEGREE,
                                      .pose = state->status[lane],
                                      .value = state->vy[lane],
                                      .hero = true});
}

/* Advances a crashed bird's fall by one tick. Returns false once it is on the floor. */
static inline bool animate_fall(const pipe_config *config, bird_state *state, int lane) {
    float rest_y = config->floor - config->bird_height / 2 - config->bird_y_offset;
    if (state->status[lane] == BIRD_ALIVE) {
        state->vy[lane] = 0;
    }
    state->vy[lane] = evc_min(state->vy[lane] + config->gravity, config->max_fall);
    state->y[lane] = evc_min(state->y[lane] + state->vy[lane], rest_y);
    state->status[lane] = state->y[lane] < rest_y ? BIRD_DYING : BIRD_DEAD;
    return state->status[lane] == BIRD_DYING;
}

static inline void measure_bird_behaviours(const void *, const void *raw_state, int lane, int steps,
                                           float measures[2]) {
    const bird_state *state = raw_state;
    measures[0] = state->offset_sum[lane] / (float)steps;
    measures[1] = state->flaps[lane] / (float)steps;
}

/* clang-format off */
#define BIRD_BEHAVIOURS { \
    {.name = "offset", .low = -60, .high = 60, .help = "mean of bird y - y of the gap's centre"}, \
    {.name = "flap_rate", .low = 0, .high = 0.25f, .help = "flaps per tick"}}

#define BIRD_REWARD_OPTIONS(config_type) \
    {EVC_NUMBER(config_type, reward_alive, "0.1", -100, 100, "reward per tick without a crash")}, \
    {EVC_NUMBER(config_type, reward_aim, "0.04", -100, 100, \
                "penalty per tick per 100 pixels from the gap's centre, up to 200 pixels")}, \
    {EVC_NUMBER(config_type, reward_pipe, "1", -100, 100, "reward per pair passed")}, \
    {EVC_NUMBER(config_type, reward_crash, "-1", -100, 100, "reward for a crash")}
/* clang-format on */

static const char *const bird_action_names[] = {"nothing", "flap", nullptr};

static const evc_binding bird_bindings[] = {
    {.name = "nothing"},
    {.name = "flap", .mode = EVC_BIND_PRESSED, .buttons = EVC_BUTTON_PRIMARY, .label = "flap"},
    {},
};
