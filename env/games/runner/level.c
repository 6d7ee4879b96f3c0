/* Runner's level generator. It maintains a reachability invariant: a hero that lands on a platform
 * no later than planned has `leeway` take-off ticks, each of which lands it on the next platform no
 * later than planned, with `leeway` ticks of that platform remaining.
 *
 * An x coordinate is that of the hero's left edge, relative to the platform's left edge. If the
 * option ranges conflict with the invariant, which no difficulty preset does, the invariant takes
 * precedence. */
#include "env/games/runner/runner.h"

static constexpr float INFINITE_DURABILITY = 1e30f;

const char *evc_runner_configure(void *raw_config, evc_grid *) {
    runner_config *config = raw_config;
    if (config->top_speed < config->start_speed) {
        return "top_speed must not be less than start_speed";
    }
    if (config->gap_max < config->gap_min) {
        return "gap_max must not be less than gap_min";
    }
    if (config->tiles_max < config->tiles_min) {
        return "tiles_max must not be less than tiles_min";
    }
    if (config->top_max < config->top_min) {
        return "top_max must not be less than top_min";
    }
    if (config->crumbling + config->springy > 1) {
        return "crumbling + springy must not exceed 1";
    }
    if (config->gap_min < config->hero_size + config->top_speed) {
        return "gap_min must be at least hero_size + top_speed, or the hero would span a gap";
    }
    if (config->tiles_min * config->tile < 60) {
        return "tiles_min * tile must be at least 60";
    }
    /* With this spacing the hero overlaps at most one coin per tick. */
    config->coin_spacing = config->hero_size + config->coin_size + config->top_speed;
    float launch_speed = evc_max(evc_min(config->jump, config->spring) - config->gravity / 2, 0);
    float peak_height = launch_speed * launch_speed / (2 * config->gravity);
    config->climb_max = evc_min((float)config->step_max, evc_floor(0.75f * peak_height));
    config->speed_scale = 2 / config->top_speed;
    config->vy_scale = 1 / config->jump;
    config->durability_scale = 0.5f / (float)config->crumble_ticks;
    config->one = 1;
    return nullptr;
}

/* Trajectory of a jump onto the next platform. */
typedef struct trajectory {
    float rise_ticks, ticks;    /* when the feet pass that platform's top, rising and falling */
    float max_penetration;      /* maximum penetration below that top on the landing tick */
    float min_speed, max_speed; /* bounds on the scroll speed between consecutive take-offs */
} trajectory;

/* `drop` is the target's y minus the source's. After n ticks the hero has risen by (jump - gravity
 * / 2) n - gravity n^2 / 2. */
static trajectory compute_trajectory(const runner_config *config, float jump, float drop,
                                     float edge_speed) {
    float launch_speed = jump - config->gravity / 2, inverse_gravity = 1 / config->gravity;
    float landing_speed =
        evc_sqrt(evc_max(launch_speed * launch_speed + 2 * config->gravity * drop, 0));
    float ticks = (launch_speed + landing_speed) * inverse_gravity;
    float min_speed = edge_speed - config->acceleration * ticks;
    float max_speed = edge_speed + config->acceleration * (ticks + (float)config->leeway + 2);
    return (trajectory){.rise_ticks = (launch_speed - landing_speed) * inverse_gravity,
                        .ticks = ticks,
                        .max_penetration = landing_speed + config->gravity,
                        .min_speed = evc_clamp(min_speed, config->start_speed, config->top_speed),
                        .max_speed = evc_min(max_speed, config->top_speed)};
}

/* Each random word supplies two 16-bit samples. Returns the second in the high bits. */
static uint32_t get_low_half(uint32_t bits) {
    return bits << 16;
}

static float sample_width(const runner_config *config, const generator_state *generator,
                          uint32_t bits) {
    float tile = (float)config->tile;
    float required_width = generator->index ? generator->ready_x + config->gravity : START_WIDTH;
    float min_tiles = evc_max(evc_ceil(required_width / tile), (float)config->tiles_min);
    float choice_count = evc_max((float)config->tiles_max - min_tiles, 0) + 1;
    bool tight = (evc_unit(get_low_half(bits)) < config->tight) | !generator->index;
    return tile * (min_tiles + (float)evc_below(tight ? 0 : bits, (uint32_t)choice_count));
}

static float sample_next_top(const runner_config *config, float top, uint32_t bits) {
    float min_top = evc_max(top - config->climb_max, (float)config->top_min);
    float max_top = evc_min(top + (float)config->step_max, (float)config->top_max);
    return min_top + (float)evc_below(bits, (uint32_t)(max_top - min_top) + 1);
}

/* Places a row of coins along the platform, at running or jumping height. */
static void sample_coins(const runner_config *config, platform *plan, uint32_t count_bits,
                         uint32_t bits) {
    float usable_width = plan->width - config->coin_size;
    float capacity =
        evc_min(evc_max(usable_width, 0) / config->coin_spacing + 1, (float)config->coin_row);
    uint32_t count = evc_below(count_bits, (uint32_t)capacity + 1);
    float free_width = usable_width - ((float)count - 1) * config->coin_spacing;
    plan->coins = (1u << count) - 1;
    plan->coin_x = config->coin_size / 2 - plan->width + free_width * evc_unit(bits);
    plan->coin_y = plan->top - config->hero_size * (bits & 1 ? 3 : 0.6f);
}

/* Samples the gap. Returns the x by which `leeway` valid take-off ticks have elapsed. */
static float sample_gap(const runner_config *config, const generator_state *generator,
                        trajectory arc, platform *plan, uint32_t bits) {
    /* On landing, the horizontal overlap must exceed the vertical one. */
    float reach = arc.ticks * arc.min_speed + config->hero_size - arc.max_penetration -
                  (float)config->leeway * arc.max_speed;
    float max_gap = evc_min(config->gap_max, reach - config->gravity);
    float min_gap = evc_min(
        evc_max(config->gap_min, config->hero_size + arc.rise_ticks * arc.max_speed), max_gap);
    plan->gap = evc_max(evc_between(bits, min_gap, max_gap), config->hero_size + config->top_speed);
    return evc_max(generator->ready_x, plan->width + plan->gap - reach);
}

platform evc_runner_generate_platform(const runner_config *config, generator_state *generator) {
    evc_bits bits = evc_level_bits(generator->seed, generator->index);
    float kind = generator->index ? evc_unit(bits.d) : 1;
    float speed_squared_rate = 2 * config->acceleration;
    bool springy = kind < config->springy;
    platform plan = {.width = sample_width(config, generator, bits.a), .top = generator->top};
    float next_top = sample_next_top(config, plan.top, bits.b);
    float edge_speed = evc_sqrt(generator->speed_squared + speed_squared_rate * plan.width);
    trajectory arc = compute_trajectory(config, springy ? config->spring : config->jump,
                                        next_top - plan.top, edge_speed);
    float takeoff_x = sample_gap(config, generator, arc, &plan, bits.c);

    /* A platform may crumble only if it lasts from the earliest landing to `takeoff_x`. */
    float first_speed =
        evc_sqrt(evc_max(generator->speed_squared - speed_squared_rate * config->hero_size, 0));
    float supported_distance =
        evc_min(first_speed, config->top_speed) * (float)(config->crumble_ticks - 1);
    bool crumbling = (kind < config->springy + config->crumbling) &
                     (takeoff_x + config->hero_size <= supported_distance);
    plan.kind = springy ? SPRINGY : crumbling ? CRUMBLING : PLAIN;
    sample_coins(config, &plan, generator->index ? get_low_half(bits.b) : 0,
                 get_low_half(bits.c) | (bits.d & 1));

    float landing_x = takeoff_x + (arc.ticks + 1) * arc.max_speed - (plan.width + plan.gap);
    generator->ready_x =
        landing_x + evc_max((float)config->leeway * arc.max_speed, arc.max_penetration);
    generator->speed_squared += speed_squared_rate * (plan.width + plan.gap);
    generator->top = next_top;
    generator->index++;
    return plan;
}

/* Stores `plan` as the current platform, and generates the next. */
static void enter_platform(const runner_config *config, runner_state *state, int lane,
                           platform plan, generator_state generator) {
    store_platform(&state->current, lane, plan);
    state->durability[lane] =
        plan.kind == CRUMBLING ? (float)config->crumble_ticks : INFINITE_DURABILITY;
    state->next_coin_x[lane] = plan.coin_x;
    state->next_coin_bit[lane] = 1;
    store_platform(&state->next, lane, evc_runner_generate_platform(config, &generator));
    state->index[lane] = generator.index;
    state->top[lane] = generator.top;
    state->ready_x[lane] = generator.ready_x;
    state->speed_squared[lane] = generator.speed_squared;
}

void evc_runner_advance_platform(const runner_config *config, runner_state *state, int lane) {
    float stride = state->current.gap[lane] + state->next.width[lane];
    state->edge[lane] += stride;
    state->edge_distance[lane] += stride;
    state->previous_durability[lane] = state->durability[lane];
    store_platform(&state->previous, lane, load_platform(&state->current, lane));
    enter_platform(config, state, lane, load_platform(&state->next, lane),
                   load_generator(state, lane));
}

void evc_runner_reset(const void *raw_config, void *raw_state, int lane, uint64_t seed) {
    const runner_config *config = raw_config;
    runner_state *state = raw_state;
    generator_state generator = {.seed = seed,
                                 .top =
                                     evc_clamp(400, (float)config->top_min, (float)config->top_max),
                                 .ready_x = START_X + (float)config->leeway * config->top_speed,
                                 .speed_squared = config->start_speed * config->start_speed -
                                                  2 * config->acceleration * START_X};
    platform first = evc_runner_generate_platform(config, &generator);
    state->x[lane] = START_X;
    state->y[lane] = first.top - config->hero_size;
    state->speed[lane] = config->start_speed;
    state->vy[lane] = state->ground_ticks[lane] = state->previous_durability[lane] = 0;
    state->edge[lane] = state->edge_distance[lane] = first.width;
    state->on_ground[lane] = 1;
    state->coins[lane] = state->score[lane] = 0;
    state->seed_low[lane] = (uint32_t)seed;
    state->seed_high[lane] = (uint32_t)(seed >> 32);
    store_platform(&state->previous, lane, (platform){});
    enter_platform(config, state, lane, first, generator);
}
