/* What the five MinAtar games (Young and Tian, 2019) share: the grid, the actions, packed entities,
 * observation writers and display. The rules are in docs/minatar.md and each game's page.
 *
 * All state is unsigned, and every index into memory is bounded, so stepping any bit pattern is
 * defined. Flags in lane loops are uint32_t with the value 0 or 1. */
#pragma once

#include <evocade/game.h>

constexpr uint32_t GRID_SIZE = 10;
constexpr uint32_t LAST_INDEX = GRID_SIZE - 1;
/* Rows 1 to 8 are the tracks on which entities travel horizontally. */
constexpr uint32_t TRACK_COUNT = 8;
/* The image has a margin of one cell above and below the grid, for the status bar and captions. */
constexpr int CELL_PIXELS = 48;

enum { ACTION_NONE, ACTION_LEFT, ACTION_UP, ACTION_RIGHT, ACTION_DOWN, ACTION_FIRE };

typedef struct minatar_config {
    bool ramping;
} minatar_config;

/* The first member of each game's state. */
typedef struct player_state {
    evc_words row, column, score;
    evc_words behaviour_sums[2]; /* over the episode's steps */
} player_state;

EVC_INLINE void reset_player(player_state *player, int lane, uint32_t row, uint32_t column) {
    player->row[lane] = row;
    player->column[lane] = column;
    player->score[lane] = 0;
    player->behaviour_sums[0][lane] = 0;
    player->behaviour_sums[1][lane] = 0;
}

/* Returns `value` if `flag` is 1, or 0 if it is 0. */
EVC_INLINE uint32_t mask_value(uint32_t flag, uint32_t value) {
    return value & -flag;
}

EVC_INLINE uint32_t select_value(uint32_t flag, uint32_t if_set, uint32_t if_clear) {
    return if_clear ^ mask_value(flag, if_set ^ if_clear);
}

EVC_INLINE uint32_t get_min(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

EVC_INLINE uint32_t move_column(uint32_t column, int32_t action) {
    return column - ((action == ACTION_LEFT) & (column != 0)) +
           ((action == ACTION_RIGHT) & (column != LAST_INDEX));
}

EVC_INLINE uint32_t move_row(uint32_t row, int32_t action, uint32_t min_row, uint32_t max_row) {
    return row - ((action == ACTION_UP) & (row != min_row)) +
           ((action == ACTION_DOWN) & (row != max_row));
}

/* Advances the timer of a periodic event, which is due when the timer is 0. */
EVC_INLINE uint32_t advance_timer(uint32_t timer, uint32_t interval) {
    return select_value(timer == 0, interval, timer) - 1;
}

/* Advances the cooldown of an action, which is allowed when the cooldown is 0. */
EVC_INLINE uint32_t advance_cooldown(uint32_t cooldown, uint32_t is_used, uint32_t interval) {
    return select_value(is_used, interval - 1, cooldown - (cooldown != 0));
}

/* Writes a step's results. The score is the return. */
EVC_INLINE void finish_step(player_state *player, evc_turn *turn, int lane, uint32_t reward,
                            uint32_t is_terminal, uint32_t events) {
    player->score[lane] += reward;
    turn->reward[lane] = (float)(int32_t)reward;
    turn->outcome[lane] = (int32_t)mask_value(is_terminal, EVC_LOST);
    turn->events[lane] = (int32_t)(events | mask_value(reward != 0, EVC_EVENT_COIN) |
                                   mask_value(is_terminal, EVC_EVENT_HIT));
}

EVC_INLINE void add_behaviours(player_state *player, int lane, uint32_t first, uint32_t second) {
    player->behaviour_sums[0][lane] += first;
    player->behaviour_sums[1][lane] += second;
}

static void measure_behaviours(const void *, const void *state, int lane, int steps,
                               float measures[2]) {
    const player_state *player = state;
    for (int i = 0; i < 2; i++) {
        measures[i] = (float)player->behaviour_sums[i][lane] / evc_max((float)steps, 1);
    }
}

/* An episode's random generator. */
typedef struct random_state {
    evc_words seed_low, seed_high, counter;
} random_state;

EVC_INLINE void reset_random(random_state *random, int lane, uint64_t seed) {
    random->seed_low[lane] = (uint32_t)seed;
    random->seed_high[lane] = (uint32_t)(seed >> 32);
    random->counter[lane] = 0;
}

EVC_INLINE evc_bits draw_bits(random_state *random, int lane) {
    const uint64_t seed = (uint64_t)random->seed_high[lane] << 32 | random->seed_low[lane];
    return evc_level_bits(seed, random->counter[lane]++);
}

/* A packed entity is 0 if absent. Otherwise bits 0-3 are its column and bits 4-7 its row, followed
 * by these flags. A game may use the bits from ENTITY_GAME_SHIFT on. */
constexpr uint32_t ENTITY_PRESENT = 1 << 8;
constexpr uint32_t ENTITY_RIGHTWARD = 1 << 9;
constexpr uint32_t ENTITY_GAME_SHIFT = 10;
constexpr uint32_t ENTITY_ROW_UNIT = 1 << 4;

EVC_INLINE uint32_t make_entity(uint32_t row, uint32_t column) {
    return ENTITY_PRESENT | row * ENTITY_ROW_UNIT | column;
}

/* Returns an entity that enters `row` from the side that `random_word` selects. */
EVC_INLINE uint32_t make_entering_entity(uint32_t row, uint32_t random_word) {
    return evc_below(random_word, 2) ? make_entity(row, 0) | ENTITY_RIGHTWARD
                                     : make_entity(row, LAST_INDEX);
}

EVC_INLINE uint32_t get_column(uint32_t entity) {
    return entity % ENTITY_ROW_UNIT;
}

EVC_INLINE uint32_t get_row(uint32_t entity) {
    return entity / ENTITY_ROW_UNIT % 16;
}

EVC_INLINE uint32_t is_rightward(uint32_t entity) {
    return entity / ENTITY_RIGHTWARD % 2;
}

EVC_INLINE uint32_t get_player_entity(const player_state *player, int lane) {
    return make_entity(player->row[lane], player->column[lane]);
}

/* Returns 1 if both entities are present and in the same cell. */
EVC_INLINE uint32_t is_overlapping(uint32_t a, uint32_t b) {
    return (((a ^ b) & (ENTITY_PRESENT - 1)) | (a & b & ENTITY_PRESENT)) == ENTITY_PRESENT;
}

/* Returns the entity one column further in its direction, or 0 if that is off the grid. */
EVC_INLINE uint32_t advance_entity(uint32_t entity) {
    const uint32_t moved = entity + 2 * is_rightward(entity) - 1;
    return mask_value((entity != 0) & (get_column(moved) < GRID_SIZE), moved);
}

/* Returns the adjacent cell opposite to the entity's direction, or 0 if that is off the grid. */
EVC_INLINE uint32_t get_trail(uint32_t entity) {
    return advance_entity(entity ^ mask_value(entity != 0, ENTITY_RIGHTWARD));
}

/* Observations. Element indices outside the grid are ignored. */

EVC_INLINE uint32_t get_element_index(uint32_t row, uint32_t column, uint32_t channel,
                                      uint32_t channel_count) {
    return (row * GRID_SIZE + column) * channel_count + channel;
}

/* Returns UINT32_MAX for an absent entity. */
EVC_INLINE uint32_t get_entity_index(uint32_t entity, uint32_t channel, uint32_t channel_count) {
    return get_element_index(get_row(entity), get_column(entity), channel, channel_count) |
           mask_value(entity == 0, UINT32_MAX);
}

/* Sets element indices[lane] of every lane, if it is in the words of rows first_row..last_row.
 * Testing each word is faster than a scatter, and keeps `cells` in registers on a GPU. */
EVC_INLINE void set_elements(evc_words *restrict cells, const evc_words indices, uint32_t first_row,
                             uint32_t last_row, uint32_t channel_count) {
    const uint32_t row_size = GRID_SIZE * channel_count;
    evc_words words, bits;
    EVC_EACH_LANE (lane) {
        words[lane] = indices[lane] / 32;
        bits[lane] = 1u << indices[lane] % 32;
    }
#pragma GCC unroll 32
    for (uint32_t word = first_row * row_size / 32; word * 32 < (last_row + 1) * row_size; word++) {
        EVC_EACH_LANE (lane) {
            cells[word][lane] |= mask_value(words[lane] == word, bits[lane]);
        }
    }
}

/* Sets `channel` in the cell of each lane's entity, which must be in rows first_row..last_row. */
EVC_INLINE void set_entity_elements(evc_words *restrict cells, const evc_words entities,
                                    uint32_t channel, uint32_t first_row, uint32_t last_row,
                                    uint32_t channel_count) {
    evc_words indices;
    EVC_EACH_LANE (lane) {
        indices[lane] = get_entity_index(entities[lane], channel, channel_count);
    }
    set_elements(cells, indices, first_row, last_row, channel_count);
}

/* Sets channel 0, which is the player's in every game. */
EVC_INLINE void set_player_elements(evc_words *restrict cells, const player_state *player,
                                    uint32_t first_row, uint32_t last_row, uint32_t channel_count) {
    evc_words indices;
    EVC_EACH_LANE (lane) {
        indices[lane] =
            get_element_index(player->row[lane], player->column[lane], 0, channel_count);
    }
    set_elements(cells, indices, first_row, last_row, channel_count);
}

/* Display. A game lists its entities once, for both shapes and sprites. */

typedef struct display_list {
    evc_shape *shapes; /* or nullptr */
    evc_scene *scene;  /* or nullptr */
    int count;
} display_list;

/* Defined by each game. Calls add_display_entity for the player, and then for the others. */
static void list_entities(const void *state, int lane, display_list *list);

/* Adds a one-cell entity, unless it is absent. The sprite's value is 1 if it is rightward, or -1.
 */
static void add_display_entity(display_list *list, const char *name, evc_kind kind, uint32_t entity,
                               uint32_t pose) {
    if (!entity) {
        return;
    }
    const float x = ((float)get_column(entity) + 0.5f) * CELL_PIXELS;
    const float y = ((float)get_row(entity) + 1.5f) * CELL_PIXELS;
    if (list->shapes) {
        list->shapes[list->count++] = evc_box(x, y, CELL_PIXELS, CELL_PIXELS, kind);
        return;
    }
    evc_scene_add(list->scene, (evc_sprite){.name = name,
                                            .x = x,
                                            .y = y,
                                            .width = CELL_PIXELS,
                                            .height = CELL_PIXELS,
                                            .pose = (int32_t)pose,
                                            .value = is_rightward(entity) ? 1 : -1,
                                            .hero = kind == EVC_HERO});
}

static int list_shapes(const void *, const void *state, int lane, evc_shape *shapes) {
    display_list list = {.shapes = shapes};
    list_entities(state, lane, &list);
    return list.count;
}

static void build_scene(const void *, const void *state, int lane, evc_scene *scene) {
    list_entities(state, lane, &(display_list){.scene = scene});
}

/* The descriptor. */

static const char *const action_names[] = {"none", "left", "up", "right", "down", "fire", nullptr};

/* A game binds only its minimal actions. Fire is listed before the moves and lasts one step per
 * press, so it takes priority without blocking movement. */
#define MINATAR_BINDINGS(...) ((const evc_binding[]){{.name = "none"}, __VA_ARGS__, {}})
#define BIND_FIRE \
    {.name = "fire", .mode = EVC_BIND_PRESSED, .buttons = EVC_BUTTON_PRIMARY, .label = "fire"}
#define BIND_MOVE(action, button) {.name = (action), .buttons = (button), .label = "move"}
#define BIND_HORIZONTAL BIND_MOVE("left", EVC_BUTTON_LEFT), BIND_MOVE("right", EVC_BUTTON_RIGHT)
#define BIND_VERTICAL BIND_MOVE("up", EVC_BUTTON_UP), BIND_MOVE("down", EVC_BUTTON_DOWN)

#define MINATAR_OPTIONS(ramping_help) \
    (const evc_option[]) { \
        {EVC_FIELD(minatar_config, ramping, "true", ramping_help)}, {}, \
    }
#define MINATAR_OPTIONS_WITHOUT_RAMPING MINATAR_OPTIONS("has no effect in this game")

#define MINATAR_CHANNEL(channel_name, help_text) \
    {.name = (channel_name), .low = 0, .high = 1, .help = (help_text)}

#define MINATAR_VARIABLE(variable_name, owner, field, help_text) \
    {.name = (variable_name), \
     .type = EVC_INT, \
     .offset = offsetof(owner, field), \
     .help = (help_text)}

/* The fields that are the same expression in each game's descriptor. */
#define MINATAR_DESCRIPTOR(state_type) \
    .abi = EVC_GAME_ABI, .width = GRID_SIZE * CELL_PIXELS, \
    .height = (GRID_SIZE + 2) * CELL_PIXELS, .max_steps = 10000, .score_only = true, \
    .defaults = EVC_PAIRS("sticky=0.1"), .sticky_first_step = true, .actions = action_names, \
\
    .grid = {.rows = GRID_SIZE, \
             .columns = GRID_SIZE, \
             .channels = CHANNEL_COUNT, \
             .element = EVC_ELEMENT_BOOL}, \
    .senses = channel_table, .variables = variable_table, .config_size = sizeof(minatar_config), \
    .state_size = sizeof(state_type), .reset = reset_episode, .step = step_block, \
    .observe_grid = observe_block, .shapes = list_shapes, .scene = build_scene, \
    .behave = measure_behaviours
