/* MinAtar Freeway. Each track has one car, which wraps around. */
#include "env/games/common/minatar.h"

constexpr uint32_t SPEED_COUNT = 5;
enum { CHANNEL_CHICKEN, CHANNEL_CAR, CHANNEL_SPEED1, CHANNEL_COUNT = CHANNEL_SPEED1 + SPEED_COUNT };

constexpr uint32_t CHICKEN_COLUMN = 4;
constexpr uint32_t MOVE_INTERVAL = 3;
constexpr uint32_t EPISODE_LENGTH = 2501;

/* A car is a packed entity with two more fields: its speed number s, from 1 to SPEED_COUNT, and
 * the steps until its next move. It moves every s + 1 steps. */
constexpr uint32_t SPEED_UNIT = 1 << ENTITY_GAME_SHIFT;
constexpr uint32_t TIMER_UNIT = SPEED_UNIT << 3;

typedef struct freeway_state {
    player_state player;
    random_state random;
    evc_words cooldown, remaining_steps;
    evc_words cars[TRACK_COUNT];
} freeway_state;

EVC_INLINE uint32_t get_speed_number(uint32_t car) {
    return car % TIMER_UNIT / SPEED_UNIT;
}

/* Returns the column next to `column`, wrapping around. */
EVC_INLINE uint32_t get_adjacent_column(uint32_t column, uint32_t rightward) {
    const uint32_t sum = column + select_value(rightward, 1, LAST_INDEX);
    return get_min(sum, sum - GRID_SIZE);
}

/* Draws the speed number and direction of each car, and retains its column. */
static void draw_cars(freeway_state *state, int lane) {
    for (uint32_t first = 0; first < TRACK_COUNT; first += 4) {
        const evc_bits bits = draw_bits(&state->random, lane);
        const uint32_t words[] = {bits.a, bits.b, bits.c, bits.d};
#pragma GCC unroll 4
        for (uint32_t i = 0; i < 4; i++) {
            const uint32_t draw = evc_below(words[i], 2 * SPEED_COUNT), track = first + i;
            const uint32_t speed_number = 1 + draw / 2;
            state->cars[track][lane] =
                make_entity(1 + track, get_column(state->cars[track][lane])) |
                draw % 2 * ENTITY_RIGHTWARD | speed_number * (SPEED_UNIT + TIMER_UNIT);
        }
    }
}

static void reset_episode(const void *, void *raw_state, int lane, uint64_t seed) {
    freeway_state *state = raw_state;
    reset_player(&state->player, lane, LAST_INDEX, CHICKEN_COLUMN);
    reset_random(&state->random, lane, seed);
    state->cooldown[lane] = MOVE_INTERVAL;
    state->remaining_steps[lane] = EPISODE_LENGTH;
    for (uint32_t track = 0; track < TRACK_COUNT; track++) {
        state->cars[track][lane] = 0;
    }
    draw_cars(state, lane);
}

EVC_INLINE uint32_t advance_car(uint32_t car) {
    const uint32_t column = get_column(car);
    const uint32_t moved = car - column + get_adjacent_column(column, is_rightward(car)) +
                           get_speed_number(car) * TIMER_UNIT;
    return select_value(car / TIMER_UNIT == 0, moved, car - TIMER_UNIT);
}

static void step_block(const void *, void *restrict raw_state, evc_turn *restrict turn) {
    freeway_state *state = raw_state;
    evc_ints crosses;
    evc_words moves;
    EVC_EACH_LANE (lane) {
        const int32_t action = turn->action[lane];
        const uint32_t row = state->player.row[lane], cooldown = state->cooldown[lane];
        moves[lane] = ((action == ACTION_UP) | (action == ACTION_DOWN)) & (cooldown == 0);
        const uint32_t next = select_value(moves[lane], move_row(row, action, 0, LAST_INDEX), row);
        crosses[lane] = next == 0;
        state->player.row[lane] = select_value(next == 0, LAST_INDEX, next);
        state->cooldown[lane] = advance_cooldown(cooldown, moves[lane], MOVE_INTERVAL);
    }
    EVC_EACH_LANE_IN (lane, evc_lane_mask(crosses)) {
        draw_cars(state, (int)lane);
    }
    EVC_EACH_LANE (lane) {
        const uint32_t chicken = get_player_entity(&state->player, lane);
        uint32_t collides = 0;
#pragma GCC unroll 8
        for (uint32_t track = 0; track < TRACK_COUNT; track++) {
            const uint32_t car = state->cars[track][lane], advanced = advance_car(car);
            collides |= is_overlapping(car, chicken) | is_overlapping(advanced, chicken);
            state->cars[track][lane] = advanced;
        }
        const uint32_t row = select_value(collides, LAST_INDEX, state->player.row[lane]);
        state->player.row[lane] = row;
        state->remaining_steps[lane]--;
        add_behaviours(&state->player, lane, row, collides);
        finish_step(&state->player, turn, lane, (uint32_t)crosses[lane],
                    state->remaining_steps[lane] == 0,
                    mask_value(collides, EVC_EVENT_HIT) | mask_value(moves[lane], EVC_EVENT_FLAP));
    }
}

static void observe_block(const void *, const void *raw_state, uint32_t,
                          evc_words *restrict cells) {
    const freeway_state *state = raw_state;
#pragma GCC unroll 9
    for (uint32_t row = 1; row <= LAST_INDEX; row++) {
        const uint32_t index =
            get_element_index(row, CHICKEN_COLUMN, CHANNEL_CHICKEN, CHANNEL_COUNT);
        EVC_EACH_LANE (lane) {
            cells[index / 32][lane] = mask_value(state->player.row[lane] == row, 1u << index % 32);
        }
    }
#pragma GCC unroll 8
    for (uint32_t row = 1; row <= TRACK_COUNT; row++) {
        evc_words car_indices, trail_indices;
        EVC_EACH_LANE (lane) {
            const uint32_t car = state->cars[row - 1][lane], column = get_column(car);
            car_indices[lane] = get_element_index(row, column, CHANNEL_CAR, CHANNEL_COUNT);
            trail_indices[lane] =
                get_element_index(row, get_adjacent_column(column, is_rightward(car) ^ 1),
                                  CHANNEL_SPEED1 - 1 + get_speed_number(car), CHANNEL_COUNT);
        }
        set_elements(cells, car_indices, row, row, CHANNEL_COUNT);
        set_elements(cells, trail_indices, row, row, CHANNEL_COUNT);
    }
}

/* Sprites: chicken and car (pose: its speed number). */
static void list_entities(const void *raw_state, int lane, display_list *list) {
    const freeway_state *state = raw_state;
    add_display_entity(list, "chicken", EVC_HERO, get_player_entity(&state->player, lane), 0);
    for (uint32_t track = 0; track < TRACK_COUNT; track++) {
        const uint32_t car = state->cars[track][lane];
        add_display_entity(list, "car", EVC_HAZARD, car, get_speed_number(car));
    }
}

static const evc_sense channel_table[] = {
    MINATAR_CHANNEL("chicken", "the chicken"),
    MINATAR_CHANNEL("car", "a car"),
    MINATAR_CHANNEL("speed1", "the cell behind a car that moves every 2 steps"),
    MINATAR_CHANNEL("speed2", "the cell behind a car that moves every 3 steps"),
    MINATAR_CHANNEL("speed3", "the cell behind a car that moves every 4 steps"),
    MINATAR_CHANNEL("speed4", "the cell behind a car that moves every 5 steps"),
    MINATAR_CHANNEL("speed5", "the cell behind a car that moves every 6 steps"),
    {},
};

static const evc_variable variable_table[] = {
    MINATAR_VARIABLE("row", freeway_state, player.row, "row of the chicken"),
    MINATAR_VARIABLE("remaining_steps", freeway_state, remaining_steps,
                     "number of steps until termination"),
    MINATAR_VARIABLE("score", freeway_state, player.score, "number of crossings"),
    {},
};

EVC_GAME = {
    MINATAR_DESCRIPTOR(freeway_state),
    .name = "minatar-freeway",
    .gymnasium_id = "MinAtar-Freeway-v1",
    .version = 1,
    .summary = "Cross eight lanes of traffic: MinAtar's Freeway",
    .ticks_per_second = 15,
    .minimal_actions = (const char *const[]){"none", "up", "down", nullptr},
    .bindings = MINATAR_BINDINGS(BIND_VERTICAL),
    .options = MINATAR_OPTIONS_WITHOUT_RAMPING,
    .behaviours =
        {{.name = "mean_row", .low = 1, .high = LAST_INDEX, .help = "mean row of the chicken"},
         {.name = "collision_rate", .high = 0.08f, .help = "collisions per step"}},
};
