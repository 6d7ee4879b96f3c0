/* MinAtar Asterix. Each track holds at most one packed entity. */
#include "env/games/common/minatar.h"

enum { CHANNEL_PLAYER, CHANNEL_ENEMY, CHANNEL_TRAIL, CHANNEL_GOLD, CHANNEL_COUNT };

constexpr uint32_t ENTITY_GOLD = 1 << ENTITY_GAME_SHIFT;
constexpr uint32_t INITIAL_SPAWN_INTERVAL = 10;
constexpr uint32_t INITIAL_MOVE_INTERVAL = 5;
constexpr uint32_t LEVEL_INTERVAL = 102;
constexpr uint32_t MAX_LEVEL = 9;

typedef struct asterix_state {
    player_state player;
    random_state random;
    evc_words spawn_timer, move_timer, level_timer, level;
    evc_words entities[TRACK_COUNT];
} asterix_state;

EVC_INLINE uint32_t is_gold(uint32_t entity) {
    return entity / ENTITY_GOLD % 2;
}

static void reset_episode(const void *, void *raw_state, int lane, uint64_t seed) {
    asterix_state *state = raw_state;
    reset_player(&state->player, lane, 5, 5);
    reset_random(&state->random, lane, seed);
    state->spawn_timer[lane] = INITIAL_SPAWN_INTERVAL;
    state->move_timer[lane] = INITIAL_MOVE_INTERVAL;
    state->level_timer[lane] = LEVEL_INTERVAL - 1;
    state->level[lane] = 0;
    for (uint32_t track = 0; track < TRACK_COUNT; track++) {
        state->entities[track][lane] = 0;
    }
}

EVC_INLINE void spawn_entity(asterix_state *state, int lane) {
    uint32_t empty_tracks = 0, empty_count = 0; /* a list of 4-bit track indices */
    for (uint32_t track = 0; track < TRACK_COUNT; track++) {
        const uint32_t is_empty = state->entities[track][lane] == 0;
        empty_tracks |= mask_value(is_empty, track << 4 * empty_count);
        empty_count += is_empty;
    }
    if (!empty_count) {
        return;
    }
    const evc_bits bits = draw_bits(&state->random, lane);
    const uint32_t track = (empty_tracks >> 4 * evc_below(bits.c, empty_count)) % TRACK_COUNT;
    state->entities[track][lane] = make_entering_entity(1 + track, bits.a) |
                                   mask_value(evc_below(bits.b, 3) == 0, ENTITY_GOLD);
}

/* Returns `entity` after contact with `player`, and adds the result to the last two parameters. */
EVC_INLINE uint32_t resolve_contact(uint32_t entity, uint32_t player, uint32_t *reward,
                                    uint32_t *is_terminal) {
    const uint32_t touches = is_overlapping(entity, player), collects = touches & is_gold(entity);
    *reward += collects;
    *is_terminal |= touches ^ collects;
    return mask_value(collects ^ 1, entity);
}

static void step_block(const void *raw_config, void *restrict raw_state, evc_turn *restrict turn) {
    const uint32_t ramping = ((const minatar_config *)raw_config)->ramping;
    asterix_state *state = raw_state;
    evc_ints spawns;
    EVC_EACH_LANE (lane) {
        spawns[lane] = (state->spawn_timer[lane] == 0) & turn->live[lane];
    }
    EVC_EACH_LANE_IN (lane, evc_lane_mask(spawns)) {
        spawn_entity(state, (int)lane);
    }
    EVC_EACH_LANE (lane) {
        const int32_t action = turn->action[lane];
        const uint32_t row = move_row(state->player.row[lane], action, 1, TRACK_COUNT);
        const uint32_t column = move_column(state->player.column[lane], action);
        const uint32_t player = make_entity(row, column), level = state->level[lane];
        const uint32_t moves = state->move_timer[lane] == 0;
        uint32_t reward = 0, is_terminal = 0;
#pragma GCC unroll 8
        for (uint32_t track = 0; track < TRACK_COUNT; track++) {
            uint32_t entity =
                resolve_contact(state->entities[track][lane], player, &reward, &is_terminal);
            entity = select_value(moves, advance_entity(entity), entity);
            state->entities[track][lane] = resolve_contact(entity, player, &reward, &is_terminal);
        }
        state->player.row[lane] = row;
        state->player.column[lane] = column;
        state->spawn_timer[lane] =
            advance_timer(state->spawn_timer[lane], INITIAL_SPAWN_INTERVAL - level);
        state->move_timer[lane] =
            advance_timer(state->move_timer[lane], INITIAL_MOVE_INTERVAL - level / 2);
        state->level[lane] =
            get_min(level + (ramping & (state->level_timer[lane] == 0)), MAX_LEVEL);
        state->level_timer[lane] = advance_timer(state->level_timer[lane], LEVEL_INTERVAL);
        add_behaviours(&state->player, lane, column, row);
        finish_step(&state->player, turn, lane, reward, is_terminal, 0);
    }
}

static void observe_block(const void *, const void *raw_state, uint32_t,
                          evc_words *restrict cells) {
    const asterix_state *state = raw_state;
    set_player_elements(cells, &state->player, 1, TRACK_COUNT, CHANNEL_COUNT);
#pragma GCC unroll 8
    for (uint32_t row = 1; row <= TRACK_COUNT; row++) {
        evc_words indices, trails;
        EVC_EACH_LANE (lane) {
            const uint32_t entity = state->entities[row - 1][lane];
            const uint32_t channel = select_value(is_gold(entity), CHANNEL_GOLD, CHANNEL_ENEMY);
            indices[lane] = get_entity_index(entity, channel, CHANNEL_COUNT);
            trails[lane] = get_trail(entity);
        }
        set_elements(cells, indices, row, row, CHANNEL_COUNT);
        set_entity_elements(cells, trails, CHANNEL_TRAIL, row, row, CHANNEL_COUNT);
    }
}

/* Sprites: player, gold and enemy. */
static void list_entities(const void *raw_state, int lane, display_list *list) {
    const asterix_state *state = raw_state;
    add_display_entity(list, "player", EVC_HERO, get_player_entity(&state->player, lane), 0);
    for (uint32_t track = 0; track < TRACK_COUNT; track++) {
        const uint32_t entity = state->entities[track][lane];
        if (is_gold(entity)) {
            add_display_entity(list, "gold", EVC_PRIZE, entity, 0);
        } else {
            add_display_entity(list, "enemy", EVC_HAZARD, entity, 0);
        }
    }
}

static const evc_sense channel_table[] = {
    MINATAR_CHANNEL("player", "the player"),
    MINATAR_CHANNEL("enemy", "an enemy"),
    MINATAR_CHANNEL("trail", "the cell behind an enemy or gold"),
    MINATAR_CHANNEL("gold", "gold"),
    {},
};

static const evc_variable variable_table[] = {
    MINATAR_VARIABLE("row", asterix_state, player.row, "row of the player"),
    MINATAR_VARIABLE("column", asterix_state, player.column, "column of the player"),
    MINATAR_VARIABLE("level", asterix_state, level, "difficulty level, from 0 to 9"),
    MINATAR_VARIABLE("score", asterix_state, player.score, "amount of gold collected"),
    {},
};

EVC_GAME = {
    MINATAR_DESCRIPTOR(asterix_state),
    .name = "minatar-asterix",
    .gymnasium_id = "MinAtar-Asterix-v1",
    .version = 1,
    .summary = "Collect gold and avoid enemies: MinAtar's Asterix",
    .ticks_per_second = 10,
    .minimal_actions = (const char *const[]){"none", "left", "up", "right", "down", nullptr},
    .bindings = MINATAR_BINDINGS(BIND_HORIZONTAL, BIND_VERTICAL),
    .options = MINATAR_OPTIONS("shorten the spawn and movement intervals every 102 steps"),
    .behaviours =
        {{.name = "mean_column", .high = LAST_INDEX, .help = "mean column of the player"},
         {.name = "mean_row", .low = 1, .high = TRACK_COUNT, .help = "mean row of the player"}},
};
