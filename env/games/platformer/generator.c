/* Generated levels: a sequence of segments, each a platform with its spikes and coins and the gap
 * after it. A segment's shape is a function of the seed and its index. Its origin differs from its
 * neighbours' by integers, so the sequence can be traversed exactly in both directions from the one
 * origin that a lane stores.
 *
 * Every level is solvable, by induction. The hero can steer in the air and stop, so it can come to
 * rest on the free floor at a platform's near end. From rest it clears the longest row of spikes,
 * and from rest at the far end it clears the widest gap at the maximum rise. A gap is measured to
 * the nearest point of a lift's oscillation, and no two lifts are adjacent, so the hero can wait
 * for that point. */
#include "env/games/platformer/platformer.h"

enum { COINS_PER_SEGMENT = 3, MAX_SEGMENTS = MAX_COINS / COINS_PER_SEGMENT, COIN_SPACING = 30 };
enum { MIN_TOP = 200, MAX_TOP = 390, END_WIDTH = 240, START_X = 80, FLAG_MARGIN = 40 };

typedef struct segment_origin {
    uint32_t index;
    float left;  /* left bound of the platform's oscillation */
    float climb; /* sum of the preceding height steps; see fold_climb */
} segment_origin;

typedef struct segment {
    segment_origin origin;
    evc_bits bits;
    bool last;
    float span, length; /* width of the platform's oscillation; the same plus the gap */
    float climb_step;
    entity platform;
    box spikes;
} segment;

/* Horizontal distance of a jump from rest until it descends to `height` above its start. */
static float compute_jump_distance(const platformer_config *config, float height) {
    float x = 0, y = 0, vx = 0, vy = -config->jump;
    for (bool first = true;; first = false) {
        vx = compute_next_vx(&config->movement, vx, 1, first);
        y += vy;
        if (vy > 0 && y >= -height) {
            return x;
        }
        x += vx;
        vy = evc_min(vy + config->gravity, config->max_fall);
        if (x > MAX_COORDINATE || y < -MAX_COORDINATE) {
            return x;
        }
    }
}

static const char *prepare_level(platformer_config *config, evc_grid *) {
    generator_config *generator = &config->generator;
    if (generator->width_max < generator->width_min) {
        return "width_max must not be less than width_min";
    }
    if (generator->gap_max < generator->gap_min) {
        return "gap_max must not be less than gap_min";
    }
    float peak_height = config->jump * config->jump / (2 * config->gravity);
    generator->rise = evc_floor(evc_min(generator->rise, 0.65f * peak_height));
    /* The hero must not span two platforms. */
    float min_gap = evc_ceil(config->hero_width);
    generator->gap_max = evc_max(
        evc_min(generator->gap_max, compute_jump_distance(config, generator->rise)), min_gap);
    generator->gap_min = evc_clamp(generator->gap_min, min_gap, generator->gap_max);
    float clearance = 0.8f * compute_jump_distance(config, SPIKE_HEIGHT) - config->hero_width;
    if (peak_height < 2 * SPIKE_HEIGHT) {
        clearance = 0;
    }
    generator->spike_row =
        (int32_t)evc_clamp(clearance / SPIKE_WIDTH, 0, (float)generator->spike_row);
    if (config->lift_speed == 0) {
        generator->lift_chance = 0; /* a stationary lift would stay out of jump range */
    }
    if (generator->lift_chance > 0) {
        config->phase_rate = config->lift_speed / config->lift_swing;
    }
    config->flag_margin = FLAG_MARGIN / 2.0f;
    if (generator->screens * WIDTH >
        (MAX_SEGMENTS - 2) * evc_floor(generator->width_min + generator->gap_min)) {
        return "a level has at most 85 platforms: lower screens, or raise width_min or gap_min";
    }
    return nullptr;
}

/* Each random word supplies two 16-bit samples in [0, 1). */
static float sample_low_half(uint32_t bits) {
    return evc_unit(bits << 16);
}
static float sample_high_half(uint32_t bits) {
    return evc_unit(bits & 0xffff0000);
}

static float lerp_rounded(float unit, float low, float high) {
    return evc_round(low + (high - low) * unit);
}

/* Maps `climb` to MIN_TOP..MAX_TOP by a triangle wave, so steps of equal sign form stairs. */
static float fold_climb(float climb) {
    const float range = MAX_TOP - MIN_TOP;
    return MIN_TOP + evc_abs(climb - 2 * range * evc_round(climb * (0.5f / range)));
}

EVC_INLINE box generate_spikes(const generator_config *generator, box floor, evc_bits bits) {
    float usable_width = floor.right - floor.left - 2 * generator->spike_margin;
    float spike_count = (float)(evc_below(bits.c << 24, (uint32_t)generator->spike_row) +
                                (generator->spike_row > 0));
    float width =
        SPIKE_WIDTH * evc_min(spike_count, evc_floor(usable_width * (1.0f / SPIKE_WIDTH)));
    if (width <= 0 || sample_high_half(bits.c) >= generator->spike_chance) {
        return EMPTY_BOX;
    }
    float left =
        floor.left + lerp_rounded(evc_unit(bits.c << 16 & 0xff000000), generator->spike_margin,
                                  generator->spike_margin + usable_width - width);
    return (box){left, floor.top - SPIKE_HEIGHT, left + width, floor.top};
}

/* Inlined so that the compiler eliminates the fields that a caller does not read. */
EVC_INLINE segment generate_segment(const platformer_config *config, uint64_t seed,
                                    segment_origin origin) {
    const generator_config *generator = &config->generator;
    segment current = {
        .origin = origin, .bits = evc_level_bits(seed, origin.index), .spikes = EMPTY_BOX};
    current.last =
        (origin.index >= (uint32_t)generator->jumps && origin.left >= generator->screens * WIDTH) ||
        origin.index >= MAX_SEGMENTS - 1;
    bool is_endpoint = current.last || origin.index == 0;
    bool lift = !is_endpoint && origin.index % 2 &&
                sample_high_half(current.bits.b) < generator->lift_chance;
    float size = sample_high_half(current.bits.a);
    float amplitude = lift ? evc_ceil(config->lift_swing) : 0;
    /* Lifts use the lowest third of the width range. */
    float width = is_endpoint ? END_WIDTH
                              : lerp_rounded(lift ? size / 3 : size, generator->width_min,
                                             generator->width_max);
    current.span = width + 2 * amplitude;
    current.length = current.span + lerp_rounded(sample_low_half(current.bits.a),
                                                 generator->gap_min, generator->gap_max);
    current.climb_step =
        lerp_rounded(sample_low_half(current.bits.b), -generator->rise / 2, generator->rise);
    float left = origin.left + amplitude, top = fold_climb(origin.climb);
    entity_kind kind = lift ? LIFT : !is_endpoint && size < 0.3f ? PLANK : ISLAND;
    float depth = kind == ISLAND ? ISLAND_DEPTH : PLANK_DEPTH;
    float signed_amplitude = current.bits.d & 1 ? config->lift_swing : -config->lift_swing;
    current.platform = (entity){.box = {left, top, left + width, top + depth},
                                .kind = kind,
                                .amplitude = lift ? signed_amplitude : 0};
    if (!is_endpoint && !lift) {
        current.spikes = generate_spikes(generator, current.platform.box, current.bits);
    }
    return current;
}

EVC_INLINE segment_origin get_next_origin(const segment *current) {
    return (segment_origin){.index = current->origin.index + 1,
                            .left = current->origin.left + current->length,
                            .climb = current->origin.climb + current->climb_step};
}

EVC_INLINE segment_origin get_previous_origin(const platformer_config *config, uint64_t seed,
                                              segment_origin origin) {
    segment shape = generate_segment(config, seed, (segment_origin){.index = origin.index - 1});
    return (segment_origin){.index = origin.index - 1,
                            .left = origin.left - shape.length,
                            .climb = origin.climb - shape.climb_step};
}

/* Position of a segment's middle coin, and the y offset of the outer two. */
typedef struct coin_row {
    int count;
    float x, y, outer_dy;
} coin_row;

/* Coins lie in an arc over the gap, over the spikes, or in a row along the floor. */
EVC_INLINE coin_row generate_coin_row(const platformer_config *config, const segment *current) {
    const box floor = current->platform.box;
    float x = (floor.left + floor.right) / 2, height = 22, outer_dy = 0;
    if (current->bits.d & 2 || current->origin.index == 0) {
        x = current->origin.left + (current->span + current->length) / 2;
        height = 140;
        outer_dy = 10;
    } else if (current->spikes.right > 0) {
        x = (current->spikes.left + current->spikes.right) / 2;
        height = 110;
        outer_dy = 10;
    }
    /* The coins must be reachable only from within this segment. */
    const float half_width = COIN_SPACING + COIN_SIZE / 2.0f;
    x = evc_min(x, current->origin.left + current->length - config->hero_width - half_width);
    bool has_coins = !current->last &&
                     sample_high_half(current->bits.d) < config->generator.coin_chance &&
                     x - half_width >= current->origin.left;
    return (coin_row){.count = has_coins ? COINS_PER_SEGMENT : 0,
                      .x = x,
                      .y = floor.top - height,
                      .outer_dy = outer_dy};
}

EVC_INLINE entity make_row_coin(const segment *current, coin_row row, int i) {
    return make_coin(row.x + (float)(i - 1) * COIN_SPACING, row.y + (i == 1 ? 0 : row.outer_dy),
                     current->origin.index * COINS_PER_SEGMENT + (uint32_t)i);
}

EVC_INLINE entity make_segment_flag(const segment *current) {
    return make_flag(current->platform.box.right - FLAG_MARGIN, current->platform.box.top);
}

static uint64_t get_seed(const platformer_state *state, int lane) {
    return (uint64_t)state->seed_high[lane] << 32 | state->seed_low[lane];
}

/* Origin of the lane's segment, or of the last earlier one that starts at or before `x`. */
EVC_INLINE segment_origin rewind_origin(const platformer_config *config,
                                        const platformer_state *state, int lane, float x) {
    segment_origin origin = {.index = state->segment_index[lane] % MAX_SEGMENTS,
                             .left = state->segment_left[lane],
                             .climb = state->segment_climb[lane]};
    while (origin.index > 0 && x < origin.left) {
        origin = get_previous_origin(config, get_seed(state, lane), origin);
    }
    return origin;
}

/* The segment that contains `x`, or the nearest one. */
EVC_INLINE segment find_segment(const platformer_config *config, const platformer_state *state,
                                int lane, float x) {
    for (segment_origin origin = rewind_origin(config, state, lane, x);;) {
        segment current = generate_segment(config, get_seed(state, lane), origin);
        if (current.last || x < current.origin.left + current.length) {
            return current;
        }
        origin = get_next_origin(&current);
    }
}

static void start_level(const platformer_config *, platformer_state *state, int lane,
                        uint64_t seed) {
    float climb = lerp_rounded(evc_unit(evc_level_bits(seed, 0).c), 0, 2 * (MAX_TOP - MIN_TOP));
    state->segment_climb[lane] = climb;
    state->x[lane] = START_X;
    state->y[lane] = state->flag_y[lane] = fold_climb(climb);
    state->flag_x[lane] = MAX_COORDINATE;
}

static void update_cache(const platformer_config *config, platformer_state *state, int lane) {
    segment current = find_segment(config, state, lane, state->x[lane] + config->half_width);
    segment next = generate_segment(config, get_seed(state, lane),
                                    current.last ? current.origin : get_next_origin(&current));
    state->segment_index[lane] = current.origin.index;
    state->segment_left[lane] = current.origin.left;
    state->segment_climb[lane] = current.origin.climb;
    state->zone_left[lane] = current.origin.left - config->half_width;
    state->zone_right[lane] = current.last ? MAX_COORDINATE : next.origin.left - config->half_width;
    state->zone_top[lane] = -MAX_COORDINATE;
    box pickup_bounds = current.last ? make_segment_flag(&current).box : EMPTY_BOX;
    coin_row row = generate_coin_row(config, &current);
    for (int i = 0; i < row.count; i++) {
        entity coin = make_row_coin(&current, row, i);
        if (!is_removed(state, lane, &coin)) {
            pickup_bounds = merge_boxes(pickup_bounds, coin.box);
        }
    }
    store_box(config, &state->pickups, lane, pickup_bounds);
    store_box(config, &state->spikes, lane, current.spikes);
    store_platform(config, &state->floor, lane, &current.platform);
    store_next_platform(config, state, lane, current.last ? &NO_PLATFORM : &next.platform,
                        next.spikes);
    if (!next.last) {
        return;
    }
    state->flag_x[lane] = next.platform.box.right - FLAG_MARGIN;
    state->flag_y[lane] = next.platform.box.top;
}

static void query_entities(const platformer_config *config, const platformer_state *state, int lane,
                           entity_query *query) {
    for (segment_origin origin = rewind_origin(config, state, lane, query->area.left);;) {
        segment current = generate_segment(config, get_seed(state, lane), origin);
        coin_row row = generate_coin_row(config, &current);
        add_if_overlapping(state, lane, current.platform, query);
        add_if_overlapping(state, lane, (entity){.box = current.spikes, .kind = SPIKES}, query);
        for (int i = 0; i < row.count; i++) {
            add_if_overlapping(state, lane, make_row_coin(&current, row, i), query);
        }
        if (current.last) {
            add_if_overlapping(state, lane, make_segment_flag(&current), query);
        }
        origin = get_next_origin(&current);
        if (current.last || origin.left >= query->area.right) {
            return;
        }
    }
}

const level_source evc_platformer_generated_source = {.prepare = prepare_level,
                                                      .start = start_level,
                                                      .update_cache = update_cache,
                                                      .list = query_entities};
