/* Cartpole, against the equations of Barto, Sutton and Anderson in double precision. The Python
 * tests compare it with Gymnasium itself. */
#include "tests/games/case_label.h"
#include "tests/support/env_fixture.h"

static void predict_step(const float *state, int action, double next[4]) {
    double angle = state[2], spin = state[3], force = action ? 10 : -10;
    double base_acceleration = (force + 0.1 * 0.5 * spin * spin * sin(angle)) / 1.1;
    double angular_acceleration = (9.8 * sin(angle) - cos(angle) * base_acceleration) /
                                  (0.5 * (4.0 / 3 - 0.1 * cos(angle) * cos(angle) / 1.1));
    next[0] = state[0] + 0.02 * state[1];
    next[1] =
        state[1] + 0.02 * (base_acceleration - 0.1 * 0.5 * angular_acceleration * cos(angle) / 1.1);
    next[2] = angle + 0.02 * spin;
    next[3] = spin + 0.02 * angular_acceleration;
}

TEST(steps_follow_the_equations) {
    env_fixture episode = open_fixture("cartpole", nullptr, 0);
    evc_stream stream = evc_stream_open(1, EVC_FOR_SOLVER, 0, 0);
    int off_track_count = 0, survived_count = 0;
    for (uint64_t seed = 0; seed < 300; seed++) {
        label_case("seed %d", (int)seed);
        reset_fixture(&episode, seed);
        const float *observation = episode.observation;
        for (int i = 0; i < 4; i++) {
            assert_near(observation[i], 0, 0.05);
        }
        for (bool playing = true; playing;) {
            double target_angle = seed % 3 ? -0.02 * observation[0] - 0.05 * observation[1] : 0.03;
            bool right = seed % 2 ? observation[2] + 0.3 * observation[3] > target_angle
                                  : evc_stream_next(&stream) & 1;
            double next[4];
            predict_step(observation, right, next);
            playing = step_fixture(&episode, right);
            for (int i = 0; i < 4; i++) {
                assert_near(observation[i], next[i], 1e-6);
            }
            assert_int_equal(episode.terminated, fabsf(observation[0]) > 2.4f ||
                                                     fabsf(observation[2]) > 12 * M_PI / 180);
            assert_near(episode.reward, 1, 0);
        }
        off_track_count += fabsf(observation[0]) > 2.4f;
        survived_count +=
            get_fixture_standing(&episode).success && get_fixture_standing(&episode).score == 500;
    }
    clear_case_label();
    assert_true(off_track_count > 0);
    assert_true(survived_count > 0);
    close_fixture(&episode);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(steps_follow_the_equations, report_case_label),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
