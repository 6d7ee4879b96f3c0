#include "tests/agents/optimizer_helpers.h"

TEST(neat_solves_two_poles_in_under_6000_evaluations_on_average) {
    assert_in_range(measure_mean_evaluations(solve_two_poles, 100), 1, 5999);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neat_solves_two_poles_in_under_6000_evaluations_on_average),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
