#include "tests/support/grid_game.h"

typedef struct grid_state {
    evc_words seed;
    evc_ints score;
} grid_state;

/* Callbacks do not receive their descriptor, so only the latest one is usable. */
static evc_grid_format format;

float compute_grid_game_element(evc_element element, uint64_t seed, int32_t score, int index) {
    const uint32_t bits = evc_philox((uint32_t)seed, (uint32_t)score, (uint32_t)index, 0, 0).a;
    if (element == EVC_ELEMENT_FLOAT) {
        return evc_unit(bits);
    }
    return (float)(bits & (element == EVC_ELEMENT_BOOL ? 1 : 255));
}

static void reset_episode(const void *, void *raw_state, int lane, uint64_t seed) {
    grid_state *state = raw_state;
    state->seed[lane] = (uint32_t)seed;
    state->score[lane] = 0;
}

static void step_block(const void *, void *raw_state, evc_turn *turn) {
    grid_state *state = raw_state;
    for (int lane = 0; lane < EVC_LANES; lane++) {
        state->score[lane] += turn->action[lane];
        turn->reward[lane] = (float)turn->action[lane];
        turn->outcome[lane] = turn->action[lane] == GRID_GAME_LOSING_ACTION ? EVC_LOST : 0;
        turn->events[lane] = 0;
    }
}

static void observe_grid(const void *, const void *raw_state, uint32_t lanes, evc_words *cells) {
    const grid_state *state = raw_state;
    EVC_EACH_LANE_IN (lane, lanes) {
        for (int i = 0; i < format.rows * format.columns * format.channels; i++) {
            const float value =
                compute_grid_game_element(format.element, state->seed[lane], state->score[lane], i);
            if (format.element == EVC_ELEMENT_FLOAT) {
                evc_set_float_cell(cells, (int)lane, i, value);
            } else if (format.element == EVC_ELEMENT_UINT8) {
                evc_set_uint8_cell(cells, (int)lane, i, (uint8_t)value);
            } else if (value != 0) {
                evc_set_bool_cell(cells, (int)lane, i);
            }
        }
    }
}

static int list_shapes(const void *, const void *, int, evc_shape *shapes) {
    shapes[0] = evc_box(5, 5, 1, 1, EVC_HERO);
    return 1;
}

static const evc_sense channels[] = {{.name = "red", .high = 255},
                                     {.name = "green", .high = 255},
                                     {.name = "blue", .high = 255},
                                     {}};
static const evc_variable variables[] = {{EVC_VARIABLE(grid_state, score, "sum of actions")}, {}};
static const char *const actions[] = {"none", "left", "unused", "right", "quit", nullptr};
static const char *const minimal_actions[] = {"none", "left", "right", "quit", nullptr};

evc_game make_grid_game(int rows, int columns, evc_element element) {
    format = (evc_grid_format){
        .rows = rows, .columns = columns, .channels = GRID_GAME_CHANNELS, .element = element};
    return (evc_game){
        .abi = EVC_GAME_ABI,
        .name = "grid",
        .version = 1,
        .summary = "A grid of hashes",
        .width = 10,
        .height = 10,
        .ticks_per_second = 10,
        .max_steps = 100,
        .actions = actions,
        .senses = channels,
        .variables = variables,
        .state_size = sizeof(grid_state),
        .reset = reset_episode,
        .step = step_block,
        .shapes = list_shapes,
        .grid = format,
        .observe_grid = observe_grid,
        .minimal_actions = minimal_actions,
        .score_only = true,
    };
}
