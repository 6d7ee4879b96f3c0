/* Cannon's generated levels, its campaign, and the validation of levels and options. */
#include "tests/games/cannon_reference.h"
#include "tests/games/case_label.h"

#include <stdio.h>

typedef struct difficulty {
    const char *option;
    int shots, coins, blockers;
} difficulty;

static const difficulty difficulties[] = {
    {.option = "difficulty=easy", .shots = 7, .coins = 3, .blockers = 0},
    {.option = "difficulty=normal", .shots = 7, .coins = 7, .blockers = 2},
    {.option = "difficulty=hard", .shots = 5, .coins = 7, .blockers = 4},
};

/* Whether no shot can collect both coins. A ball that touches `low` is below every muzzle position,
 * so it is falling, and only a blocker under `high` could bounce it up. */
static bool are_mutually_exclusive(const cannon_reference *reference, const reference_item *low,
                                   const reference_item *high) {
    if (!low->coin || !high->coin || low->y - 18 <= 300 + 30 * sin(0.25)) {
        return false;
    }
    for (const reference_item *item = reference->items;
         item < reference->items + reference->item_count; item++) {
        if (!item->coin && fabs(item->x - high->x) <= 36 && item->y >= low->y - 36) {
            return false;
        }
    }
    return high->x > low->x + 36 && high->y < low->y - 36;
}

static void check_level(const cannon_reference *reference, const difficulty *expected) {
    int coins = 0;
    bool needs_two_shots = false;
    for (const reference_item *item = reference->items;
         item < reference->items + reference->item_count; item++) {
        coins += item->coin;
        assert_in_range(item->x, 191, 533);
        assert_in_range(item->y, 99, 369);
        assert_true(fmod(item->x - 191, 18) == 0);
        assert_true(fmod(item->y - 99, 18) == 0);
        assert_true(item == reference->items || item->x != item[-1].x || item->y != item[-1].y);
        for (int i = 0; i < reference->item_count; i++) {
            needs_two_shots |= are_mutually_exclusive(reference, item, &reference->items[i]);
        }
    }
    assert_int_equal(coins, expected->coins);
    assert_int_equal(reference->item_count - coins, expected->blockers);
    assert_true(needs_two_shots);
}

TEST(generated_levels_have_their_items_and_need_two_shots) {
    for (const difficulty *preset = difficulties;
         preset < difficulties + EVC_COUNT_OF(difficulties); preset++) {
        env_fixture episode = open_fixture("cannon", EVC_PAIRS(preset->option), 0);
        for (uint64_t seed = 0; seed < 5000; seed++) {
            label_case("%s, seed %d", preset->option, (int)seed);
            reset_fixture(&episode, seed);
            cannon_reference reference = load_reference(&episode);
            check_level(&reference, preset);
            assert_int_equal(get_fixture_variable(&episode, "shots"), preset->shots);
            assert_int_equal(get_fixture_variable(&episode, "coins_to_win"), preset->coins);
        }
        clear_case_label();
        close_fixture(&episode);
    }
}

/* Success rate of uniformly random shots. */
static double measure_random_success(env_fixture *episode, int episode_count) {
    evc_stream random = evc_stream_open(1, 0, 0, 0);
    int wins = 0;
    for (int i = 0; i < episode_count; i++) {
        float action[2];
        reset_fixture(episode, 0);
        do {
            sample_actions(episode->info, &random, 1, action);
        } while (step_with_action(episode, action));
        wins += get_fixture_standing(episode).success;
    }
    return (double)wins / episode_count;
}

TEST(random_success_decreases_over_the_twelve_campaign_levels) {
    double previous_rate = 1;
    for (int number = 1; number <= 12; number++) {
        label_case("level=%d", number);
        char option[32];
        sprintf(option, "level=%d", number);
        env_fixture episode = open_fixture("cannon", EVC_PAIRS(option), 0);
        assert_int_equal(get_fixture_variable(&episode, "level"), number);
        assert_null(evc_game_level(episode.info->game, 12));
        double wins = measure_random_success(&episode, 10000);
        if (wins > previous_rate + 0.0005) {
            fail_test("level %d has a success rate of %g, after %g", number, wins, previous_rate);
        }
        assert_true(number > 1 || wins > 0.25);
        previous_rate = wins;
        close_fixture(&episode);
    }
    clear_case_label();
    assert_near(previous_rate, 0, 0);
}

TEST(full_grid_of_coins_can_be_collected) {
    char text[512] = "level_text=shots=100\nball_radius=30\nitem_radius=30\n";
    for (int row = 0; row < 16; row++) {
        sprintf(text + strlen(text), "oooooooooooooooooooo\n");
    }
    env_fixture episode = open_fixture("cannon", EVC_PAIRS(text), 0);
    assert_true(measure_random_success(&episode, 1) == 1);
    assert_int_equal(get_fixture_variable(&episode, "coins"), 320);
    close_fixture(&episode);
}

TEST(generator_terminates_when_no_cell_is_reachable) {
    env_fixture episode =
        open_fixture("cannon", EVC_PAIRS("power_max=1", "coins=16", "blockers=8"), 0);
    assert_int_equal(load_reference(&episode).item_count, 24);
    assert_near(measure_random_success(&episode, 10), 0, 0);
    close_fixture(&episode);
}

TEST(invalid_levels_and_options_are_rejected) {
    static const struct {
        const char *option, *cause;
        evc_status status;
    } cases[] = {
        {"level_text=o\n....................o", "line 2: the row has more than 20", EVC_BAD_DATA},
        {"level_text=o\n.\n.\n.\n.\n.\n.\n.\n.\n.\n.\n.\n.\n.\n.\n.\n#",
         "line 17: the grid has more than 16 rows", EVC_BAD_DATA},
        {"level_text=.#.", "no coin", EVC_BAD_DATA},
        {"level_text=target=3\noo", "more coins than the level has", EVC_BAD_DATA},
        {"target=8", "more coins than the level has", EVC_BAD_ARGUMENT},
        {"angle_min=1", "angle_min must not exceed angle_max", EVC_BAD_ARGUMENT},
        {"power_min=101", "power_min must not exceed power_max", EVC_BAD_ARGUMENT},
    };
    for (size_t i = 0; i < EVC_COUNT_OF(cases); i++) {
        label_case("%s", cases[i].option);
        evc_env *env;
        assert_fails(evc_env_open("cannon", EVC_PAIRS(cases[i].option), &env), cases[i].status,
                     cases[i].cause);
    }
    clear_case_label();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(generated_levels_have_their_items_and_need_two_shots,
                                  report_case_label),
        cmocka_unit_test_teardown(random_success_decreases_over_the_twelve_campaign_levels,
                                  report_case_label),
        cmocka_unit_test(full_grid_of_coins_can_be_collected),
        cmocka_unit_test(generator_terminates_when_no_cell_is_reachable),
        cmocka_unit_test_teardown(invalid_levels_and_options_are_rejected, report_case_label),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
