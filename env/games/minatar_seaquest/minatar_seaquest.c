/* MinAtar Seaquest. Each phase of a step is a lane loop over the slots of an entity list; spawns,
 * shots and hits are scalar. */
#include "env/games/minatar_seaquest/entities.h"

enum {
    CHANNEL_SUB_FRONT,
    CHANNEL_SUB_BACK,
    CHANNEL_FRIENDLY_BULLET,
    CHANNEL_TRAIL,
    CHANNEL_ENEMY_BULLET,
    CHANNEL_ENEMY_FISH,
    CHANNEL_ENEMY_SUB,
    CHANNEL_OXYGEN_GAUGE,
    CHANNEL_DIVER_GAUGE,
    CHANNEL_DIVER,
    CHANNEL_COUNT
};

/* In the order of their phases. */
typedef enum enemy_kind { SUBMARINE, FISH, ENEMY_KIND_COUNT } enemy_kind;

/* Capacities, which follow from the entities' lifetimes and spawn intervals. */
constexpr uint32_t MAX_BULLETS = 2;
constexpr uint32_t MAX_DIVERS = 2;
constexpr uint32_t MAX_ENEMIES = 30;
constexpr uint32_t MAX_ENEMY_BULLETS = 15;

constexpr uint32_t MAX_OXYGEN = 200;
constexpr uint32_t OXYGEN_PER_CELL = MAX_OXYGEN / GRID_SIZE;
constexpr int32_t DIVER_CAPACITY = 6;
constexpr uint32_t INITIAL_SPAWN_INTERVAL = 20;
constexpr uint32_t DIVER_SPAWN_INTERVAL = 30;
constexpr uint32_t SHOT_INTERVAL = 5;
/* An event with delay d recurs every d + 1 steps. */
constexpr uint32_t INITIAL_ENEMY_DELAY = 5;
constexpr uint32_t MIN_ENEMY_DELAY = 2;
constexpr uint32_t DIVER_DELAY = 5;
constexpr uint32_t SHOT_DELAY = 10;

typedef struct seaquest_state {
    player_state player;
    random_state random;
    evc_words direction;           /* of the player: ENTITY_RIGHTWARD or 0 */
    evc_words oxygen, diver_count; /* signed */
    evc_words level, enemy_timer, diver_timer, cooldown;
    evc_words bullets[MAX_BULLETS], divers[MAX_DIVERS];
    evc_words enemy_extents[ENEMY_KIND_COUNT], enemy_bullet_extent;
    evc_words enemy_bullets[MAX_ENEMY_BULLETS], enemies[ENEMY_KIND_COUNT][MAX_ENEMIES];
} seaquest_state;

/* What the phases of one step accumulate. */
typedef struct step_results {
    evc_words player; /* a packed entity, after its move */
    evc_words surfaces, reward, is_terminal, events;
} step_results;

static void reset_episode(const void *, void *raw_state, int lane, uint64_t seed) {
    seaquest_state *state = raw_state;
    reset_player(&state->player, lane, 0, 5);
    reset_random(&state->random, lane, seed);
    state->direction[lane] = 0;
    state->oxygen[lane] = MAX_OXYGEN;
    state->diver_count[lane] = 0;
    state->level[lane] = 0;
    state->enemy_timer[lane] = INITIAL_SPAWN_INTERVAL;
    state->diver_timer[lane] = DIVER_SPAWN_INTERVAL;
    state->cooldown[lane] = 0;
    state->enemy_bullet_extent[lane] = 0;
    clear_slots(state->bullets, MAX_BULLETS, lane);
    clear_slots(state->divers, MAX_DIVERS, lane);
    clear_slots(state->enemy_bullets, MAX_ENEMY_BULLETS, lane);
    for (int kind = 0; kind < ENEMY_KIND_COUNT; kind++) {
        state->enemy_extents[kind][lane] = 0;
        clear_slots(state->enemies[kind], MAX_ENEMIES, lane);
    }
}

EVC_INLINE uint32_t get_enemy_delay(const seaquest_state *state, int lane) {
    return INITIAL_ENEMY_DELAY -
           get_min(state->level[lane] / 2, INITIAL_ENEMY_DELAY - MIN_ENEMY_DELAY);
}

/* Draws a side from bits.a and a track from bits.b. */
EVC_INLINE uint32_t make_swimmer(evc_bits bits, uint32_t move_delay) {
    return make_entering_entity(1 + evc_below(bits.b, TRACK_COUNT), bits.a) |
           move_delay * MOVE_TIMER_UNIT;
}

EVC_INLINE bool has_oncoming_enemy(const seaquest_state *state, int lane, uint32_t enemy) {
    constexpr uint32_t mask = ENTITY_PRESENT | ENTITY_RIGHTWARD | 15 * ENTITY_ROW_UNIT;
    bool is_found = false;
    for (int kind = 0; kind < ENEMY_KIND_COUNT; kind++) {
        const uint32_t extent = get_min(state->enemy_extents[kind][lane], MAX_ENEMIES);
        for (uint32_t slot = 0; slot < extent; slot++) {
            is_found |= ((state->enemies[kind][slot][lane] ^ enemy) & mask) == ENTITY_RIGHTWARD;
        }
    }
    return is_found;
}

EVC_INLINE void spawn_enemy(seaquest_state *state, int lane) {
    const evc_bits bits = draw_bits(&state->random, lane);
    const enemy_kind kind = evc_below(bits.c, 3) == 0 ? SUBMARINE : FISH;
    const uint32_t enemy =
        make_swimmer(bits, get_enemy_delay(state, lane)) | SHOT_DELAY * SHOT_TIMER_UNIT;
    if (!has_oncoming_enemy(state, lane, enemy)) {
        state->enemy_extents[kind][lane] = insert_entity(
            state->enemies[kind], MAX_ENEMIES, state->enemy_extents[kind][lane], lane, enemy);
    }
}

EVC_INLINE void spawn_entities(seaquest_state *state, const evc_turn *turn) {
    evc_ints spawns_enemy, spawns_diver;
    EVC_EACH_LANE (lane) {
        const uint32_t interval =
            INITIAL_SPAWN_INTERVAL - get_min(state->level[lane], INITIAL_SPAWN_INTERVAL - 1);
        spawns_enemy[lane] = (state->enemy_timer[lane] == 0) & turn->live[lane];
        spawns_diver[lane] = (state->diver_timer[lane] == 0) & turn->live[lane];
        state->enemy_timer[lane] = advance_timer(state->enemy_timer[lane], interval);
        state->diver_timer[lane] = advance_timer(state->diver_timer[lane], DIVER_SPAWN_INTERVAL);
    }
    EVC_EACH_LANE_IN (lane, evc_lane_mask(spawns_enemy)) {
        spawn_enemy(state, (int)lane);
    }
    EVC_EACH_LANE_IN (lane, evc_lane_mask(spawns_diver)) {
        insert_entity(state->divers, MAX_DIVERS, MAX_DIVERS, (int)lane,
                      make_swimmer(draw_bits(&state->random, (int)lane), DIVER_DELAY));
    }
}

/* Moves the player or fires, moves the friendly bullets, and initialises `results`. */
EVC_INLINE void move_player(seaquest_state *state, const evc_turn *turn, step_results *results) {
    EVC_EACH_LANE (lane) {
        const int32_t action = turn->action[lane];
        const uint32_t previous_row = state->player.row[lane];
        const uint32_t row = move_row(previous_row, action, 0, TRACK_COUNT);
        const uint32_t column = move_column(state->player.column[lane], action);
        const uint32_t direction = mask_value(action != ACTION_LEFT, state->direction[lane]) |
                                   mask_value(action == ACTION_RIGHT, ENTITY_RIGHTWARD);
        const uint32_t player = make_entity(row, column) | direction;
        const uint32_t fires = (action == ACTION_FIRE) & (state->cooldown[lane] == 0);
        const uint32_t newer = state->bullets[0][lane], older = state->bullets[1][lane];
        state->player.row[lane] = row;
        state->player.column[lane] = column;
        state->direction[lane] = direction;
        state->cooldown[lane] = advance_cooldown(state->cooldown[lane], fires, SHOT_INTERVAL);
        state->bullets[0][lane] = advance_entity(select_value(fires, player, newer));
        state->bullets[1][lane] = advance_entity(select_value(fires, newer, older));
        results->player[lane] = player;
        results->surfaces[lane] = (row == 0) & (previous_row != 0);
        results->reward[lane] = 0;
        results->is_terminal[lane] = 0;
        results->events[lane] = mask_value(fires, EVC_EVENT_SHOT);
    }
}

/* Removes each friendly bullet with the oldest fish in its cell, or else the oldest submarine. The
 * bullets never share a cell, so their order does not matter. */
EVC_INLINE void resolve_bullet_hits(seaquest_state *state, step_results *results) {
    evc_ints targets[MAX_BULLETS] = {}; /* 1 + kind * MAX_ENEMIES + slot, or 0 */
    for (uint32_t kind = 0; kind < ENEMY_KIND_COUNT; kind++) {
        const uint32_t extent = get_max_extent(state->enemy_extents[kind], MAX_ENEMIES);
        for (uint32_t slot = 0; slot < extent; slot++) {
            const uint32_t *enemies = state->enemies[kind][slot];
#pragma GCC unroll 2
            for (uint32_t i = 0; i < MAX_BULLETS; i++) {
                EVC_EACH_LANE (lane) {
                    targets[i][lane] = (int32_t)select_value(
                        is_overlapping(enemies[lane], state->bullets[i][lane]),
                        1 + kind * MAX_ENEMIES + slot, (uint32_t)targets[i][lane]);
                }
            }
        }
    }
    for (uint32_t i = 0; i < MAX_BULLETS; i++) {
        EVC_EACH_LANE_IN (lane, evc_lane_mask(targets[i])) {
            const uint32_t target = (uint32_t)targets[i][lane] - 1;
            state->enemies[target / MAX_ENEMIES][target % MAX_ENEMIES][lane] = 0;
            state->bullets[i][lane] = 0;
            results->reward[lane]++;
        }
    }
}

/* Returns `diver`, or 0 if the player collects it. */
EVC_INLINE uint32_t collect_diver(seaquest_state *state, step_results *results, int lane,
                                  uint32_t diver) {
    const uint32_t collects = is_overlapping(diver, results->player[lane]) &
                              ((int32_t)state->diver_count[lane] < DIVER_CAPACITY);
    state->diver_count[lane] += collects;
    results->events[lane] |= mask_value(collects, EVC_EVENT_FLAP);
    return mask_value(collects ^ 1, diver);
}

EVC_INLINE void update_divers(seaquest_state *state, step_results *results) {
    EVC_EACH_LANE (lane) {
#pragma GCC unroll 2
        for (uint32_t slot = 0; slot < MAX_DIVERS; slot++) {
            const uint32_t diver = collect_diver(state, results, lane, state->divers[slot][lane]);
            state->divers[slot][lane] =
                collect_diver(state, results, lane, move_if_due(diver, DIVER_DELAY));
        }
    }
}

EVC_INLINE void update_enemies(seaquest_state *state, step_results *results, enemy_kind kind) {
    const uint32_t extent = get_max_extent(state->enemy_extents[kind], MAX_ENEMIES);
    for (uint32_t slot = 0; slot < extent; slot++) {
        uint32_t *enemies = state->enemies[kind][slot];
        evc_ints shots; /* new enemy bullets, as packed entities */
        EVC_EACH_LANE (lane) {
            const uint32_t enemy = enemies[lane], player = results->player[lane];
            uint32_t moved = move_if_due(enemy, get_enemy_delay(state, lane));
            const uint32_t hits_player = is_overlapping(moved, player);
            const uint32_t is_exposed = is_timer_due(enemy, MOVE_TIMER_UNIT) & (hits_player ^ 1);
            uint32_t is_shot = 0;
#pragma GCC unroll 2
            for (uint32_t i = 0; i < MAX_BULLETS; i++) {
                const uint32_t hits = is_exposed & is_overlapping(moved, state->bullets[i][lane]);
                state->bullets[i][lane] = mask_value(hits ^ 1, state->bullets[i][lane]);
                is_shot |= hits;
            }
            if (kind == SUBMARINE) {
                shots[lane] = (int32_t)mask_value(is_timer_due(moved, SHOT_TIMER_UNIT),
                                                  moved % MOVE_TIMER_UNIT);
                moved = advance_entity_timer(moved, SHOT_TIMER_UNIT, SHOT_DELAY);
            }
            enemies[lane] = mask_value(is_shot ^ 1, moved);
            results->reward[lane] += is_shot;
            results->is_terminal[lane] |= is_overlapping(enemy, player) | hits_player;
        }
        EVC_EACH_LANE_IN (lane, kind == SUBMARINE ? evc_lane_mask(shots) : 0) {
            state->enemy_bullet_extent[lane] =
                insert_entity(state->enemy_bullets, MAX_ENEMY_BULLETS,
                              state->enemy_bullet_extent[lane], (int)lane, (uint32_t)shots[lane]);
        }
    }
}

EVC_INLINE void update_enemy_bullets(seaquest_state *state, step_results *results) {
    const uint32_t extent = get_max_extent(state->enemy_bullet_extent, MAX_ENEMY_BULLETS);
    for (uint32_t slot = 0; slot < extent; slot++) {
        uint32_t *bullets = state->enemy_bullets[slot];
        EVC_EACH_LANE (lane) {
            const uint32_t moved = advance_entity(bullets[lane]), player = results->player[lane];
            results->is_terminal[lane] |=
                is_overlapping(bullets[lane], player) | is_overlapping(moved, player);
            bullets[lane] = moved;
        }
    }
}

/* Consumes oxygen or surfaces, and writes the step's results. */
EVC_INLINE void update_oxygen(seaquest_state *state, const step_results *results, evc_turn *turn,
                              uint32_t ramping) {
    EVC_EACH_LANE (lane) {
        const uint32_t oxygen = state->oxygen[lane], diver_count = state->diver_count[lane];
        const uint32_t row = state->player.row[lane];
        const uint32_t surfaces = results->surfaces[lane];
        /* With & in place of ?:, GCC narrows these to bool and does not vectorise. */
        const uint32_t refills = diver_count != 0 ? surfaces : 0;
        const uint32_t delivers = diver_count == (uint32_t)DIVER_CAPACITY ? surfaces : 0;
        const uint32_t is_terminal =
            results->is_terminal[lane] | (oxygen == 0) | (surfaces ^ refills);
        state->oxygen[lane] = select_value(refills, MAX_OXYGEN, oxygen - (row != 0));
        state->diver_count[lane] = mask_value(delivers ^ 1, diver_count) - refills;
        state->level[lane] += refills & ramping;
        add_behaviours(&state->player, lane, state->player.column[lane], row);
        finish_step(&state->player, turn, lane,
                    results->reward[lane] + mask_value(delivers, oxygen / OXYGEN_PER_CELL),
                    is_terminal, results->events[lane] | mask_value(refills, EVC_EVENT_JUMP));
    }
}

static void step_block(const void *raw_config, void *restrict raw_state, evc_turn *restrict turn) {
    seaquest_state *state = raw_state;
    step_results results;
    spawn_entities(state, turn);
    move_player(state, turn, &results);
    resolve_bullet_hits(state, &results);
    update_divers(state, &results);
    update_enemies(state, &results, SUBMARINE);
    update_enemy_bullets(state, &results);
    update_enemies(state, &results, FISH);
    update_oxygen(state, &results, turn, ((const minatar_config *)raw_config)->ramping);
}

/* Sets `channel` in the cell of the entity of each lane in the mask `lanes`, and `trail_channel`
 * behind it unless that is 0. With 32 words per grid, a scatter is faster than set_elements. */
EVC_INLINE void scatter_entities(evc_words *restrict cells, const evc_words entities,
                                 uint32_t lanes, uint32_t channel, uint32_t trail_channel) {
    constexpr uint32_t size = GRID_SIZE * GRID_SIZE * CHANNEL_COUNT;
    evc_ints is_visible;
    evc_words indices, trail_indices;
    EVC_EACH_LANE (lane) {
        const uint32_t entity = entities[lane];
        const uint32_t index = get_entity_index(entity, channel, CHANNEL_COUNT);
        const uint32_t trail = get_entity_index(get_trail(entity), trail_channel, CHANNEL_COUNT);
        is_visible[lane] = index < size;
        indices[lane] = index;
        trail_indices[lane] = select_value(trail < size, trail, index);
    }
    EVC_EACH_LANE_IN (lane, evc_lane_mask(is_visible) & lanes) {
        evc_set_bool_cell(cells, (int)lane, (int)indices[lane]);
        if (trail_channel) {
            evc_set_bool_cell(cells, (int)lane, (int)trail_indices[lane]);
        }
    }
}

EVC_INLINE void scatter_list(evc_words *restrict cells, const evc_words *slots, uint32_t extent,
                             uint32_t lanes, uint32_t channel, uint32_t trail_channel) {
    for (uint32_t slot = 0; slot < extent; slot++) {
        scatter_entities(cells, slots[slot], lanes, channel, trail_channel);
    }
}

EVC_INLINE void set_gauge_element(evc_words *cells, int lane, uint32_t column, uint32_t channel,
                                  uint32_t is_set) {
    const uint32_t index = get_element_index(LAST_INDEX, column, channel, CHANNEL_COUNT);
    cells[index / 32][lane] |= mask_value(is_set, 1u << index % 32);
}

static void observe_block(const void *, const void *raw_state, uint32_t lanes,
                          evc_words *restrict cells) {
    const seaquest_state *state = raw_state;
    evc_words players;
    EVC_EACH_LANE (lane) {
        const int32_t oxygen = (int32_t)state->oxygen[lane];
        const int32_t diver_count = (int32_t)state->diver_count[lane];
#pragma GCC unroll 10
        for (uint32_t column = 0; column < GRID_SIZE; column++) {
            set_gauge_element(cells, lane, column, CHANNEL_OXYGEN_GAUGE,
                              oxygen >= (int32_t)((column + 1) * OXYGEN_PER_CELL));
        }
#pragma GCC unroll 6
        for (int32_t count = 1; count <= DIVER_CAPACITY; count++) {
            set_gauge_element(cells, lane, LAST_INDEX - (uint32_t)count, CHANNEL_DIVER_GAUGE,
                              diver_count >= count);
        }
        players[lane] = get_player_entity(&state->player, lane) | state->direction[lane];
    }
    scatter_entities(cells, players, lanes, CHANNEL_SUB_FRONT, CHANNEL_SUB_BACK);
    scatter_list(cells, state->bullets, MAX_BULLETS, lanes, CHANNEL_FRIENDLY_BULLET, 0);
    scatter_list(cells, state->divers, MAX_DIVERS, lanes, CHANNEL_DIVER, CHANNEL_TRAIL);
    scatter_list(cells, state->enemy_bullets,
                 get_max_extent(state->enemy_bullet_extent, MAX_ENEMY_BULLETS), lanes,
                 CHANNEL_ENEMY_BULLET, 0);
    for (int kind = 0; kind < ENEMY_KIND_COUNT; kind++) {
        scatter_list(cells, state->enemies[kind],
                     get_max_extent(state->enemy_extents[kind], MAX_ENEMIES), lanes,
                     kind == FISH ? CHANNEL_ENEMY_FISH : CHANNEL_ENEMY_SUB, CHANNEL_TRAIL);
    }
}

static void add_display_slots(display_list *list, const char *name, evc_kind kind,
                              const evc_words *slots, uint32_t capacity, int lane) {
    for (uint32_t slot = 0; slot < capacity; slot++) {
        add_display_entity(list, name, kind, slots[slot][lane], 0);
    }
}

/* Sprites: player (its front cell), diver, fish, submarine, bullet and enemy_bullet. */
static void list_entities(const void *raw_state, int lane, display_list *list) {
    const seaquest_state *state = raw_state;
    add_display_entity(list, "player", EVC_HERO,
                       get_player_entity(&state->player, lane) | state->direction[lane], 0);
    add_display_slots(list, "diver", EVC_PRIZE, state->divers, MAX_DIVERS, lane);
    add_display_slots(list, "fish", EVC_HAZARD, state->enemies[FISH], MAX_ENEMIES, lane);
    add_display_slots(list, "submarine", EVC_HAZARD, state->enemies[SUBMARINE], MAX_ENEMIES, lane);
    add_display_slots(list, "bullet", EVC_SOLID, state->bullets, MAX_BULLETS, lane);
    add_display_slots(list, "enemy_bullet", EVC_HAZARD, state->enemy_bullets, MAX_ENEMY_BULLETS,
                      lane);
}

static const evc_sense channel_table[] = {
    MINATAR_CHANNEL("sub_front", "the player's cell, the only one that collides"),
    MINATAR_CHANNEL("sub_back", "the cell behind the player"),
    MINATAR_CHANNEL("friendly_bullet", "a bullet of the player"),
    MINATAR_CHANNEL("trail", "the cell behind a fish, submarine or diver"),
    MINATAR_CHANNEL("enemy_bullet", "a bullet of a submarine"),
    MINATAR_CHANNEL("enemy_fish", "a fish"),
    MINATAR_CHANNEL("enemy_sub", "an enemy submarine"),
    MINATAR_CHANNEL("oxygen_gauge", "in row 9, the leftmost floor(oxygen / 20) cells"),
    MINATAR_CHANNEL("diver_gauge", "in row 9, one cell per diver on board, leftward from column 8"),
    MINATAR_CHANNEL("diver", "a diver"),
    {},
};

static const evc_variable variable_table[] = {
    MINATAR_VARIABLE("row", seaquest_state, player.row, "row of the player"),
    MINATAR_VARIABLE("column", seaquest_state, player.column, "column of the player's front"),
    MINATAR_VARIABLE("oxygen", seaquest_state, oxygen, "remaining oxygen, from 200"),
    MINATAR_VARIABLE("diver_count", seaquest_state, diver_count,
                     "number of divers on board, which can be negative"),
    MINATAR_VARIABLE("level", seaquest_state, level,
                     "difficulty level: the number of surfacings, with ramping"),
    MINATAR_VARIABLE("score", seaquest_state, player.score, "enemies shot, plus oxygen bonuses"),
    {},
};

EVC_GAME = {
    MINATAR_DESCRIPTOR(seaquest_state),
    .name = "minatar-seaquest",
    .gymnasium_id = "MinAtar-Seaquest-v1",
    .version = 1,
    .summary = "Rescue divers and shoot enemies under water: MinAtar's Seaquest",
    .ticks_per_second = 10,
    .minimal_actions = action_names,
    .bindings = MINATAR_BINDINGS(BIND_FIRE, BIND_HORIZONTAL, BIND_VERTICAL),
    .options = MINATAR_OPTIONS("shorten the enemies' spawn and movement intervals on surfacing"),
    .behaviours = {{.name = "mean_column", .high = LAST_INDEX, .help = "mean column of the player"},
                   {.name = "mean_row", .high = TRACK_COUNT, .help = "mean row of the player"}},
};
