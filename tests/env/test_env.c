/* Seed sets, and the resolution of an environment's options. */
#include "tests/support/env_fixture.h"

TEST(derived_seeds_stay_in_their_set) {
    assert_int_equal(evc_seed_set(0x7fffffffffffffff), EVC_TRAINING);
    assert_int_equal(evc_seed_set(0x8000000000000000), EVC_VALIDATION);
    assert_int_equal(evc_seed_set(0xc000000000000000), EVC_TEST);
    for (evc_level_set set = EVC_TRAINING; set <= EVC_TEST; set++) {
        for (uint32_t i = 0; i < 1000; i++) {
            uint64_t seed = evc_seed_pick(set, 3, i % 7, i);
            assert_int_equal(evc_seed_set(seed), set);
            assert_int_equal(evc_seed_set(evc_seed_next(seed)), set);
            assert_int_not_equal(evc_seed_next(seed), seed);
        }
    }
}

TEST(explicit_options_override_difficulty_defaults) {
    env_fixture fixture = open_fixture("flappy", EVC_PAIRS("drift=5", "difficulty=hard"), 0);
    const evc_option *gap = evc_option_find(fixture.info->game->options, "gap");
    assert_string_equal(evc_pairs_get(fixture.info->settings, "gap"), gap->hard);
    assert_string_equal(evc_pairs_get(fixture.info->settings, "drift"), "5");
    close_fixture(&fixture);
}

TEST(unknown_games_and_options_are_rejected) {
    evc_env *env;
    assert_fails(evc_env_open("flapy", nullptr, &env), EVC_BAD_ARGUMENT, "did you mean 'flappy'");
    assert_fails(evc_env_open("cartpole", EVC_PAIRS("difficulty=hard"), &env), EVC_BAD_ARGUMENT,
                 "unknown cartpole option");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(derived_seeds_stay_in_their_set),
        cmocka_unit_test(explicit_options_override_difficulty_defaults),
        cmocka_unit_test(unknown_games_and_options_are_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
