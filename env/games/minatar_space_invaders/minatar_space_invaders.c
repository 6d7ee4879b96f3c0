/* MinAtar SpaceInvaders. The wave moves rigidly, so it is one bit set and an offset. */
#include "env/games/common/minatar.h"

enum {
    CHANNEL_CANNON,
    CHANNEL_ALIEN,
    CHANNEL_ALIEN_LEFT,
    CHANNEL_ALIEN_RIGHT,
    CHANNEL_FRIENDLY_BULLET,
    CHANNEL_ENEMY_BULLET,
    CHANNEL_COUNT
};

constexpr uint32_t WAVE_ROW_COUNT = 4;
constexpr uint32_t WAVE_COLUMN_COUNT = 6;
constexpr uint32_t WAVE_START_COLUMN = 2;
constexpr uint32_t FULL_WAVE = 0x3F3F3F3F;
constexpr uint32_t INITIAL_WAVE_INTERVAL = 12;
constexpr uint32_t MIN_WAVE_INTERVAL = 6;
constexpr uint32_t SHOT_INTERVAL = 5;
constexpr uint32_t ALIEN_SHOT_INTERVAL = 10;
/* A bullet exists for 9 steps, so the one before the previous has always left the grid. */
constexpr uint32_t MAX_BULLETS = 2;

typedef struct invaders_state {
    player_state player;
    evc_words aliens;                /* bit 8 * row + column, relative to the wave's origin */
    evc_words wave_row, wave_column; /* the origin: rows wrap, and the column may be negative */
    evc_words is_wave_rightward, alien_count, wave;
    evc_words move_timer, alien_shot_timer, cooldown;
    evc_words bullets[MAX_BULLETS], enemy_bullet; /* packed entities */
} invaders_state;

static void reset_episode(const void *, void *raw_state, int lane, uint64_t) {
    invaders_state *state = raw_state;
    reset_player(&state->player, lane, LAST_INDEX, 5);
    state->aliens[lane] = FULL_WAVE;
    state->wave_row[lane] = 0;
    state->wave_column[lane] = WAVE_START_COLUMN;
    state->is_wave_rightward[lane] = 0;
    state->alien_count[lane] = WAVE_ROW_COUNT * WAVE_COLUMN_COUNT;
    state->wave[lane] = 1;
    state->move_timer[lane] = INITIAL_WAVE_INTERVAL;
    state->alien_shot_timer[lane] = ALIEN_SHOT_INTERVAL;
    state->cooldown[lane] = 0;
    state->bullets[0][lane] = 0;
    state->bullets[1][lane] = 0;
    state->enemy_bullet[lane] = 0;
}

EVC_INLINE uint32_t wrap_row(uint32_t row) {
    return get_min(row, row - GRID_SIZE);
}

/* Converts the low byte of `wave_bits` to a set of grid columns. */
EVC_INLINE uint32_t convert_to_columns(const invaders_state *state, int lane, uint32_t wave_bits) {
    return ((wave_bits & 0xFF) << (state->wave_column[lane] + 8) % 32 >> 8) % (1u << GRID_SIZE);
}

/* Returns the set of columns that hold an alien in grid row `row`. */
EVC_INLINE uint32_t get_row_columns(const invaders_state *state, int lane, uint32_t row) {
    const uint32_t offset = wrap_row(row + GRID_SIZE - state->wave_row[lane]);
    return convert_to_columns(
        state, lane, mask_value(offset < WAVE_ROW_COUNT, state->aliens[lane] >> 8 * offset % 32));
}

EVC_INLINE uint32_t get_occupied_columns(const invaders_state *state, int lane) {
    const uint32_t pairs = state->aliens[lane] | state->aliens[lane] >> 16;
    return convert_to_columns(state, lane, pairs | pairs >> 8);
}

/* Returns the bit of `aliens` that is in the cell of `entity`, or 0 if no alien is. */
EVC_INLINE uint32_t find_alien(const invaders_state *state, int lane, uint32_t entity) {
    const uint32_t row = wrap_row(get_row(entity) + GRID_SIZE - state->wave_row[lane]);
    const uint32_t column = get_column(entity) - state->wave_column[lane];
    const uint32_t is_inside = (entity != 0) & (row < WAVE_ROW_COUNT) & (column < 8);
    return state->aliens[lane] & mask_value(is_inside, 1u << (8 * row + column) % 32);
}

/* Returns `bullet` one row up or down, or 0 if that is off the grid. */
EVC_INLINE uint32_t move_bullet(uint32_t bullet, uint32_t row_velocity) {
    return mask_value((bullet != 0) & (get_row(bullet) + row_velocity < GRID_SIZE),
                      bullet + row_velocity * ENTITY_ROW_UNIT);
}

/* Moves the cannon or fires, then moves all bullets. Returns 1 if the cannon fired. */
EVC_INLINE uint32_t move_cannon_and_bullets(invaders_state *state, int lane, int32_t action) {
    const uint32_t fires = (action == ACTION_FIRE) & (state->cooldown[lane] == 0);
    const uint32_t newer = state->bullets[0][lane], older = state->bullets[1][lane];
    state->player.column[lane] = move_column(state->player.column[lane], action);
    state->cooldown[lane] = advance_cooldown(state->cooldown[lane], fires, SHOT_INTERVAL);
    state->bullets[0][lane] =
        move_bullet(select_value(fires, get_player_entity(&state->player, lane), newer), -1u);
    state->bullets[1][lane] = move_bullet(select_value(fires, newer, older), -1u);
    state->enemy_bullet[lane] = move_bullet(state->enemy_bullet[lane], 1);
    return fires;
}

/* Moves the wave if that is due. Returns 1 if an alien descended from the last row. */
EVC_INLINE uint32_t move_wave(invaders_state *state, int lane, uint32_t ramping) {
    const uint32_t moves = state->move_timer[lane] == 0;
    const uint32_t rightward = state->is_wave_rightward[lane];
    const uint32_t edge = select_value(rightward, 1 << LAST_INDEX, 1);
    const uint32_t descends = moves & ((get_occupied_columns(state, lane) & edge) != 0);
    const uint32_t lands = descends & (get_row_columns(state, lane, LAST_INDEX) != 0);
    const uint32_t speedup = get_min(mask_value(ramping, state->wave[lane] - 1),
                                     INITIAL_WAVE_INTERVAL - MIN_WAVE_INTERVAL);
    state->wave_row[lane] = wrap_row(state->wave_row[lane] + descends);
    state->wave_column[lane] += mask_value(moves ^ descends, 2 * rightward - 1);
    state->is_wave_rightward[lane] = rightward ^ descends;
    state->move_timer[lane] =
        advance_timer(state->move_timer[lane],
                      get_min(INITIAL_WAVE_INTERVAL - speedup, state->alien_count[lane]));
    return lands;
}

/* Creates a bullet in the lowest alien of the column nearest to the cannon, the left on a tie. */
EVC_INLINE void fire_alien_bullet(invaders_state *state, int lane) {
    const uint32_t columns = get_occupied_columns(state, lane);
    const uint32_t cannon = get_min(state->player.column[lane], LAST_INDEX);
    /* The added bits are further away than any column, and keep the arguments nonzero. */
    const uint32_t left_distance = (uint32_t)__builtin_clz(columns << (31 - cannon) | 1);
    const uint32_t right_distance = (uint32_t)__builtin_ctz(columns >> cannon | 1u << 31);
    const uint32_t column =
        left_distance <= right_distance ? cannon - left_distance : cannon + right_distance;
    const uint32_t column_aliens = state->aliens[lane] >> (column - state->wave_column[lane]) % 8;
    uint32_t lowest_row = 0;
    for (uint32_t offset = 0; offset < WAVE_ROW_COUNT; offset++) {
        const uint32_t row =
            mask_value(column_aliens >> 8 * offset & 1, wrap_row(state->wave_row[lane] + offset));
        lowest_row = row > lowest_row ? row : lowest_row;
    }
    state->enemy_bullet[lane] = make_entity(lowest_row, column);
}

/* Removes each bullet that overlaps an alien, with that alien. Returns the number removed. */
EVC_INLINE uint32_t resolve_hits(invaders_state *state, int lane) {
    uint32_t hit_count = 0;
#pragma GCC unroll 2
    for (uint32_t i = 0; i < MAX_BULLETS; i++) {
        const uint32_t alien = find_alien(state, lane, state->bullets[i][lane]);
        state->aliens[lane] ^= alien;
        state->bullets[i][lane] = mask_value(alien == 0, state->bullets[i][lane]);
        hit_count += alien != 0;
    }
    state->alien_count[lane] -= hit_count;
    return hit_count;
}

/* Starts the next wave if no alien remains, and then returns 1. */
EVC_INLINE uint32_t refill_wave(invaders_state *state, int lane) {
    const uint32_t is_empty = state->aliens[lane] == 0;
    state->aliens[lane] |= mask_value(is_empty, FULL_WAVE);
    state->alien_count[lane] += mask_value(is_empty, WAVE_ROW_COUNT * WAVE_COLUMN_COUNT);
    state->wave_row[lane] = mask_value(is_empty ^ 1, state->wave_row[lane]);
    state->wave_column[lane] = select_value(is_empty, WAVE_START_COLUMN, state->wave_column[lane]);
    state->wave[lane] += is_empty;
    return is_empty;
}

static void step_block(const void *raw_config, void *restrict raw_state, evc_turn *restrict turn) {
    const uint32_t ramping = ((const minatar_config *)raw_config)->ramping;
    invaders_state *state = raw_state;
    evc_words fires, is_terminal;
    evc_ints alien_fires;
    EVC_EACH_LANE (lane) {
        fires[lane] = move_cannon_and_bullets(state, lane, turn->action[lane]);
        const uint32_t cannon = get_player_entity(&state->player, lane);
        uint32_t collisions = is_overlapping(state->enemy_bullet[lane], cannon);
        collisions |= find_alien(state, lane, cannon);
        collisions |= move_wave(state, lane, ramping);
        collisions |= find_alien(state, lane, cannon);
        is_terminal[lane] = collisions != 0;
        alien_fires[lane] = (state->alien_shot_timer[lane] == 0) & turn->live[lane];
        state->alien_shot_timer[lane] =
            advance_timer(state->alien_shot_timer[lane], ALIEN_SHOT_INTERVAL);
    }
    EVC_EACH_LANE_IN (lane, evc_lane_mask(alien_fires)) {
        fire_alien_bullet(state, (int)lane);
    }
    EVC_EACH_LANE (lane) {
        const uint32_t reward = resolve_hits(state, lane), refills = refill_wave(state, lane);
        add_behaviours(&state->player, lane, state->player.column[lane], fires[lane]);
        finish_step(&state->player, turn, lane, reward, is_terminal[lane],
                    mask_value(fires[lane], EVC_EVENT_SHOT) | mask_value(refills, EVC_EVENT_JUMP));
    }
}

/* Sets `channels` in the cells that the low 5 bits of `columns` select, starting at `index`. */
EVC_INLINE void set_half_row(evc_words *cells, int lane, uint32_t index, uint32_t columns,
                             uint32_t channels) {
    /* The product has 5 copies, 5 bits apart, so bit i of copy i is at 6 * i. */
    const uint32_t bits = ((columns % 32 * 0x108421) & 0x1041041) * channels;
    cells[index / 32][lane] |= bits << index % 32;
    if (index % 32 + 5 * CHANNEL_COUNT > 32) {
        cells[index / 32 + 1][lane] |= bits >> (32 - index % 32);
    }
}

static void observe_block(const void *, const void *raw_state, uint32_t,
                          evc_words *restrict cells) {
    const invaders_state *state = raw_state;
    EVC_EACH_LANE (lane) {
        const uint32_t channels =
            1 << CHANNEL_ALIEN | select_value(state->is_wave_rightward[lane] != 0,
                                              1 << CHANNEL_ALIEN_RIGHT, 1 << CHANNEL_ALIEN_LEFT);
#pragma GCC unroll 10
        for (uint32_t row = 0; row < GRID_SIZE; row++) {
            const uint32_t columns = get_row_columns(state, lane, row);
            set_half_row(cells, lane, get_element_index(row, 0, 0, CHANNEL_COUNT), columns,
                         channels);
            set_half_row(cells, lane, get_element_index(row, 5, 0, CHANNEL_COUNT), columns >> 5,
                         channels);
        }
    }
    set_player_elements(cells, &state->player, LAST_INDEX, LAST_INDEX, CHANNEL_COUNT);
    set_entity_elements(cells, state->bullets[0], CHANNEL_FRIENDLY_BULLET, 0, LAST_INDEX - 1,
                        CHANNEL_COUNT);
    set_entity_elements(cells, state->bullets[1], CHANNEL_FRIENDLY_BULLET, 0,
                        LAST_INDEX - 1 - SHOT_INTERVAL, CHANNEL_COUNT);
    set_entity_elements(cells, state->enemy_bullet, CHANNEL_ENEMY_BULLET, 0, LAST_INDEX,
                        CHANNEL_COUNT);
}

/* Sprites: cannon, alien (pose: its row in the wave), bullet and enemy_bullet. */
static void list_entities(const void *raw_state, int lane, display_list *list) {
    const invaders_state *state = raw_state;
    const uint32_t direction = state->is_wave_rightward[lane] ? ENTITY_RIGHTWARD : 0;
    add_display_entity(list, "cannon", EVC_HERO, get_player_entity(&state->player, lane), 0);
    for (uint32_t i = 0; i < 32; i++) {
        if (state->aliens[lane] >> i & 1) {
            const uint32_t alien = make_entity(wrap_row(state->wave_row[lane] + i / 8),
                                               state->wave_column[lane] + i % 8);
            add_display_entity(list, "alien", EVC_PRIZE, alien | direction, i / 8);
        }
    }
    for (uint32_t i = 0; i < MAX_BULLETS; i++) {
        add_display_entity(list, "bullet", EVC_SOLID, state->bullets[i][lane], 0);
    }
    add_display_entity(list, "enemy_bullet", EVC_HAZARD, state->enemy_bullet[lane], 0);
}

static const evc_sense channel_table[] = {
    MINATAR_CHANNEL("cannon", "the cannon"),
    MINATAR_CHANNEL("alien", "an alien"),
    MINATAR_CHANNEL("alien_left", "an alien, if the wave is heading left"),
    MINATAR_CHANNEL("alien_right", "an alien, if the wave is heading right"),
    MINATAR_CHANNEL("friendly_bullet", "a bullet of the cannon"),
    MINATAR_CHANNEL("enemy_bullet", "a bullet of an alien"),
    {},
};

static const evc_variable variable_table[] = {
    MINATAR_VARIABLE("column", invaders_state, player.column, "column of the cannon"),
    MINATAR_VARIABLE("wave", invaders_state, wave, "number of the current wave, from 1"),
    MINATAR_VARIABLE("alien_count", invaders_state, alien_count, "number of aliens in the wave"),
    MINATAR_VARIABLE("score", invaders_state, player.score, "number of aliens shot"),
    {},
};

EVC_GAME = {
    MINATAR_DESCRIPTOR(invaders_state),
    .name = "minatar-space-invaders",
    .gymnasium_id = "MinAtar-SpaceInvaders-v1",
    .version = 1,
    .summary = "Shoot descending waves of aliens: MinAtar's SpaceInvaders",
    .ticks_per_second = 10,
    .minimal_actions = (const char *const[]){"none", "left", "right", "fire", nullptr},
    .bindings = MINATAR_BINDINGS(BIND_FIRE, BIND_HORIZONTAL),
    .options = MINATAR_OPTIONS("shorten the aliens' movement interval with each wave"),
    .behaviours = {{.name = "mean_column", .high = LAST_INDEX, .help = "mean column of the cannon"},
                   {.name = "shot_rate", .high = 1.0f / SHOT_INTERVAL, .help = "shots per step"}},
};
