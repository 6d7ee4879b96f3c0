/* A plug-in with a uint8 grid, a control in 0..4, and no success criterion. The reward is the
 * control as the game receives it. The episode ends when that is 1. */
#include <evocade/game.h>

typedef struct counter_state {
    evc_ints score;
} counter_state;

#define GRID {.rows = 2, .columns = 3, .channels = 1, .element = EVC_ELEMENT_UINT8}

static void reset_episode(const void *, void *raw_state, int lane, uint64_t) {
    ((counter_state *)raw_state)->score[lane] = 0;
}

static void step_block(const void *, void *raw_state, evc_turn *turn) {
    counter_state *state = raw_state;
    EVC_EACH_LANE (lane) {
        state->score[lane] += turn->live[lane];
        turn->reward[lane] = turn->control[0][lane];
        turn->outcome[lane] = turn->control[0][lane] == 1 ? EVC_LOST : EVC_PLAYING;
        turn->events[lane] = 0;
    }
}

static void observe_grid(const void *, const void *raw_state, uint32_t lanes, evc_words *cells) {
    const counter_state *state = raw_state;
    const int index = evc_get_cell_index((evc_grid_format)GRID, 1, 2, 0);
    EVC_EACH_LANE_IN (lane, lanes) {
        evc_set_uint8_cell(cells, (int)lane, index, (uint8_t)(200 + state->score[lane]));
    }
}

static int list_shapes(const void *, const void *, int, evc_shape *shapes) {
    shapes[0] = evc_box(8, 8, 4, 4, EVC_HERO);
    return 1;
}

EVC_GAME = {
    .abi = EVC_GAME_ABI,
    .name = "counter",
    .version = 1,
    .summary = "Count steps",
    .width = 16,
    .height = 16,
    .ticks_per_second = 10,
    .max_steps = 5,
    .controls = (const char *const[]){"throttle", nullptr},
    .senses = (const evc_sense[]){{.name = "count", .high = 255, .help = "200 + steps"}, {}},
    .variables = (const evc_variable[]){{EVC_VARIABLE(counter_state, score, "steps")}, {}},
    .state_size = sizeof(counter_state),
    .reset = reset_episode,
    .step = step_block,
    .shapes = list_shapes,
    .grid = GRID,
    .observe_grid = observe_grid,
    .score_only = true,
    .control_bounds = (const evc_bounds[]){{0, 4}},
};
