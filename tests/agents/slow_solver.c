#include "tests/agents/solver_helpers.h"
#include "tests/support/check.h"

TEST(a_thousand_levels_of_every_game_and_difficulty_are_won) {
    assert_generated_levels_are_won(1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thousand_levels_of_every_game_and_difficulty_are_won),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
