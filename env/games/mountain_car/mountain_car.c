/* The mountain car with three actions, as in Gymnasium's MountainCar-v0. */
#include "env/games/common/car.h"

static void step_block(const void *raw_config, void *raw_state, evc_turn *turn) {
    const car_config config = *(const car_config *)raw_config;
    car_state *state = raw_state;
    EVC_EACH_LANE (lane) {
        move_car(&config, state, lane, (float)(turn->action[lane] - 1), turn);
        state->score[lane] -= (float)turn->live[lane];
        turn->reward[lane] = config.reward_step;
    }
}

static const evc_option option_table[] = {
    CAR_OPTIONS("0.001", "0.5"),
    {EVC_NUMBER(car_config, reward_step, "-1", -100, 100,
                "reward per step, including the terminal step")},
    {},
};

static const evc_binding binding_table[] = {
    {.name = "nothing"},
    {.name = "left", .buttons = EVC_BUTTON_LEFT, .label = "drive"},
    {.name = "right", .buttons = EVC_BUTTON_RIGHT, .label = "drive"},
    {},
};

EVC_GAME = {
    CAR_DESCRIPTOR,
    .name = "mountain-car",
    .summary = "Rock a weak car out of a valley: Gymnasium's MountainCar-v0",
    .max_steps = 200,
    .actions = (const char *const[]){"left", "nothing", "right", nullptr},
    .options = option_table,
    .step = step_block,
    .bindings = binding_table,
    .gymnasium_id = "MountainCar-v0",
    .reward_threshold = -110,
};
