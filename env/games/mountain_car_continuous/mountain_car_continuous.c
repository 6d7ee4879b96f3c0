/* The mountain car with a throttle, as in Gymnasium's MountainCarContinuous-v0. */
#include "env/games/common/car.h"

static void step_block(const void *raw_config, void *raw_state, evc_turn *turn) {
    const car_config config = *(const car_config *)raw_config;
    car_state *state = raw_state;
    EVC_EACH_LANE (lane) {
        const float throttle = turn->control[0][lane], effort = throttle * throttle;
        const float reached_goal = (float)move_car(&config, state, lane, throttle, turn);
        state->score[lane] += (100 * reached_goal - 0.1f * effort) * (float)turn->live[lane];
        turn->reward[lane] = config.reward_goal * reached_goal + config.reward_effort * effort;
    }
}

static const evc_option option_table[] = {
    CAR_OPTIONS("0.0015", "0.45"),
    {EVC_NUMBER(car_config, reward_goal, "100", -1000, 1000, "reward for reaching the flag")},
    {EVC_NUMBER(car_config, reward_effort, "-0.1", -100, 100,
                "reward per step, times the squared throttle")},
    {},
};

static const evc_binding binding_table[] = {
    {.name = "throttle",
     .mode = EVC_BIND_AXIS,
     .buttons = EVC_BUTTON_RIGHT,
     .negative_buttons = EVC_BUTTON_LEFT,
     .label = "drive"},
    {},
};

EVC_GAME = {
    CAR_DESCRIPTOR,
    .name = "mountain-car-continuous",
    .summary = "The mountain car with a throttle: Gymnasium's MountainCarContinuous-v0",
    .max_steps = 999,
    .controls = (const char *const[]){"throttle", nullptr},
    .options = option_table,
    .step = step_block,
    .bindings = binding_table,
    .gymnasium_id = "MountainCarContinuous-v0",
    .reward_threshold = 90,
};
