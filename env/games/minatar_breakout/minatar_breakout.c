/* MinAtar Breakout. The bricks are a 30-bit set, and a step is one branch-free lane loop. */
#include "env/games/common/minatar.h"

enum { CHANNEL_PADDLE, CHANNEL_BALL, CHANNEL_TRAIL, CHANNEL_BRICK, CHANNEL_COUNT };

constexpr uint32_t BRICK_ROW_COUNT = 3;
constexpr uint32_t BRICK_COUNT = BRICK_ROW_COUNT * GRID_SIZE;
constexpr uint32_t ALL_BRICKS = (1u << BRICK_COUNT) - 1;

typedef struct breakout_state {
    player_state player;
    evc_words ball_row, ball_column;
    evc_words row_velocity, column_velocity; /* 1 or -1 */
    evc_words trail;                         /* a packed entity */
    evc_words bricks;                        /* bit (row - 1) * GRID_SIZE + column */
    evc_words was_target_brick;
} breakout_state;

static void reset_episode(const void *, void *raw_state, int lane, uint64_t seed) {
    breakout_state *state = raw_state;
    const uint32_t ball = make_entering_entity(BRICK_ROW_COUNT, evc_level_bits(seed, 0).a);
    reset_player(&state->player, lane, LAST_INDEX, 4);
    state->ball_row[lane] = get_row(ball);
    state->ball_column[lane] = get_column(ball);
    state->row_velocity[lane] = 1;
    state->column_velocity[lane] = 2 * is_rightward(ball) - 1;
    state->trail[lane] = ball;
    state->bricks[lane] = ALL_BRICKS;
    state->was_target_brick[lane] = 0;
}

static void step_block(const void *, void *restrict raw_state, evc_turn *restrict turn) {
    breakout_state *state = raw_state;
    EVC_EACH_LANE (lane) {
        const uint32_t paddle = move_column(state->player.column[lane], turn->action[lane]);
        const uint32_t row = state->ball_row[lane], column = state->ball_column[lane];
        const uint32_t row_velocity = state->row_velocity[lane];
        const uint32_t column_velocity = state->column_velocity[lane];
        const uint32_t bricks = state->bricks[lane];

        const uint32_t hits_wall = column + column_velocity > LAST_INDEX;
        const uint32_t target_column = select_value(hits_wall, column, column + column_velocity);
        const uint32_t target_row = row + row_velocity;

        const uint32_t brick_index = (target_row - 1) * GRID_SIZE + target_column;
        const uint32_t brick =
            bricks & mask_value(brick_index < BRICK_COUNT, 1u << brick_index % 32);
        const uint32_t breaks_brick = (brick != 0) & (state->was_target_brick[lane] == 0);

        const uint32_t reaches_bottom = target_row == LAST_INDEX;
        const uint32_t hits_top_face = reaches_bottom & (paddle == column);
        const uint32_t hits_corner =
            reaches_bottom & (paddle != column) & (paddle == target_column);
        const uint32_t hits_paddle = hits_top_face | hits_corner;
        const uint32_t bounces = (target_row == UINT32_MAX) | breaks_brick | hits_paddle;

        add_behaviours(&state->player, lane, paddle, paddle != state->player.column[lane]);
        state->player.column[lane] = paddle;
        state->trail[lane] = make_entity(row, column);
        state->ball_row[lane] = select_value(bounces, row, target_row);
        state->ball_column[lane] = target_column;
        state->row_velocity[lane] = select_value(bounces, -row_velocity, row_velocity);
        state->column_velocity[lane] =
            select_value(hits_wall ^ hits_corner, -column_velocity, column_velocity);
        state->bricks[lane] = (bricks ^ mask_value(breaks_brick, brick)) |
                              mask_value(reaches_bottom & (bricks == 0), ALL_BRICKS);
        state->was_target_brick[lane] = brick != 0;
        finish_step(&state->player, turn, lane, breaks_brick, reaches_bottom ^ hits_paddle,
                    mask_value(hits_paddle, EVC_EVENT_FLAP));
    }
}

/* Moves bit i of `byte` to bit 4 * i. */
EVC_INLINE uint32_t spread_to_nibbles(uint32_t byte) {
    const uint32_t halves = (byte | byte << 12) & 0x000F000F;
    const uint32_t pairs = (halves | halves << 6) & 0x03030303;
    return (pairs | pairs << 3) & 0x11111111;
}

static void observe_block(const void *, const void *raw_state, uint32_t,
                          evc_words *restrict cells) {
    const breakout_state *state = raw_state;
    evc_words ball_indices;
    EVC_EACH_LANE (lane) {
        /* A word holds 8 cells, so word 1 starts 2 cells before the first brick. */
        const uint32_t bricks = state->bricks[lane] << 2;
#pragma GCC unroll 4
        for (uint32_t i = 0; i < 4; i++) {
            cells[1 + i][lane] = spread_to_nibbles(bricks >> 8 * i & 0xFF) << CHANNEL_BRICK;
        }
        ball_indices[lane] = get_element_index(state->ball_row[lane], state->ball_column[lane],
                                               CHANNEL_BALL, CHANNEL_COUNT);
    }
    set_player_elements(cells, &state->player, LAST_INDEX, LAST_INDEX, CHANNEL_COUNT);
    set_elements(cells, ball_indices, 0, LAST_INDEX, CHANNEL_COUNT);
    set_entity_elements(cells, state->trail, CHANNEL_TRAIL, 0, LAST_INDEX, CHANNEL_COUNT);
}

/* Sprites: paddle, brick (pose: its row, from 0), trail and ball. The ball belongs to the hero,
 * since each episode of a flock has its own. */
static void list_entities(const void *raw_state, int lane, display_list *list) {
    const breakout_state *state = raw_state;
    add_display_entity(list, "paddle", EVC_HERO, get_player_entity(&state->player, lane), 0);
    for (uint32_t i = 0; i < BRICK_COUNT; i++) {
        if (state->bricks[lane] >> i & 1) {
            add_display_entity(list, "brick", EVC_PRIZE,
                               make_entity(1 + i / GRID_SIZE, i % GRID_SIZE), i / GRID_SIZE);
        }
    }
    if (list->scene) {
        add_display_entity(list, "trail", EVC_HERO, state->trail[lane], 0);
    }
    add_display_entity(list, "ball", list->scene ? EVC_HERO : EVC_SOLID,
                       make_entity(state->ball_row[lane], state->ball_column[lane]), 0);
}

static const evc_sense channel_table[] = {
    MINATAR_CHANNEL("paddle", "the paddle"),
    MINATAR_CHANNEL("ball", "the ball"),
    MINATAR_CHANNEL("trail", "the ball's previous cell"),
    MINATAR_CHANNEL("brick", "a brick"),
    {},
};

static const evc_variable variable_table[] = {
    MINATAR_VARIABLE("column", breakout_state, player.column, "column of the paddle"),
    MINATAR_VARIABLE("ball_row", breakout_state, ball_row, "row of the ball"),
    MINATAR_VARIABLE("ball_column", breakout_state, ball_column, "column of the ball"),
    MINATAR_VARIABLE("score", breakout_state, player.score, "number of bricks removed"),
    {},
};

EVC_GAME = {
    MINATAR_DESCRIPTOR(breakout_state),
    .name = "minatar-breakout",
    .gymnasium_id = "MinAtar-Breakout-v1",
    .version = 1,
    .summary = "Break bricks with a ball and a paddle: MinAtar's Breakout",
    .ticks_per_second = 6,
    .minimal_actions = (const char *const[]){"none", "left", "right", nullptr},
    .bindings = MINATAR_BINDINGS(BIND_HORIZONTAL),
    .options = MINATAR_OPTIONS_WITHOUT_RAMPING,
    .behaviours = {{.name = "mean_column", .high = LAST_INDEX, .help = "mean column of the paddle"},
                   {.name = "move_rate",
                    .high = 1,
                    .help = "fraction of steps in which the paddle moved"}},
};
