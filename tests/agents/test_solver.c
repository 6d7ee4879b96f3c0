#include "base/hash.h"
#include "tests/agents/solver_helpers.h"
#include "tests/support/env_fixture.h"

#include <evocade/solver.h>

#include <stdio.h>

/* Solves a level and replays the solution independently. Returns a hash of the actions. */
static uint64_t assert_solved(const char *game, evc_pairs options, uint64_t seed) {
    env_fixture replay = open_fixture(game, options, seed);
    evc_verdict verdict;
    void *actions;
    assert_ok(evc_solve(replay.env, seed, 0, &verdict, &actions));
    if (!verdict.won) {
        fail_test("%s, %s: not won", game, options ? options[0] : "");
    }
    for (size_t i = 0; i < verdict.length; i++) {
        assert_int_equal(step_with_action(&replay, (char *)actions + i * verdict.action_size),
                         i + 1 < verdict.length);
    }
    assert_true(get_fixture_standing(&replay).success);
    assert_near(verdict.score, get_fixture_standing(&replay).score, 0);
    uint64_t hash = evc_hash_bytes(0, actions, verdict.length * verdict.action_size);
    free(actions);
    close_fixture(&replay);
    return hash;
}

static void assert_unsolved(const char *game, evc_pairs options, int64_t budget) {
    evc_env *env;
    evc_verdict verdict;
    void *actions = &verdict;
    assert_ok(evc_env_open(game, options, &env));
    assert_ok(evc_solve(env, 1, budget, &verdict, &actions));
    assert_false(verdict.won);
    assert_null(actions);
    assert_int_equal(verdict.length, 0);
    assert_in_range(verdict.searched, budget / 2, budget);
    evc_env_destroy(env);
}

TEST(a_sample_of_every_game_and_difficulty_is_won) {
    assert_generated_levels_are_won(20);
}

TEST(every_built_in_level_is_won) {
    int levels = 0;
    for (int i = 0; evc_game_at(i); i++) {
        const evc_game *game = evc_game_at(i);
        for (int level = 0; evc_game_level(game, level); level++, levels++) {
            char option[80];
            snprintf(option, sizeof option, "level=%s", evc_game_level(game, level));
            assert_solved(game->name, EVC_PAIRS(option), 0);
        }
    }
    assert_true(levels > 0);
}

TEST(levels_are_won_with_sticky_actions_and_frame_skip) {
    for (int i = 0; evc_game_at(i); i++) {
        const evc_game *game = evc_game_at(i);
        if (game->score_only) {
            continue;
        }
        if (game->controls) {
            continue; /* a repeated action wastes a shot */
        }
        assert_solved(game->name, EVC_PAIRS("sticky=0.25"), 3);
        assert_solved(game->name, EVC_PAIRS("frame_skip=3"), 3);
        assert_solved(game->name, EVC_PAIRS("frame_skip=2", "sticky=0.1", "max_steps=2999"), 3);
    }
}

TEST(a_solution_may_be_shorter_than_one_move) {
    assert_solved("flappy", EVC_PAIRS("max_steps=1"), 0);
    assert_solved("runner", EVC_PAIRS("max_steps=5", "frame_skip=1000"), 0);
}

/* The flag is right above the start, and the only way up is at the far end of each floor. */
TEST(a_level_that_leads_away_from_its_goal_is_won) {
    assert_solved("platformer",
                  EVC_PAIRS("level_text="
                            "..........................................F...\n"
                            "..-----...------...-----...------...---------.\n"
                            "..............................................\n"
                            "..............................................\n"
                            "---...........................................\n"
                            "..............................................\n"
                            "..............................................\n"
                            "---...........................................\n"
                            "..............................................\n"
                            "..........................................S...\n"
                            "#######...#######^#####...######...###########\n"),
                  0);
}

TEST(a_level_that_cannot_be_won_is_reported) {
    assert_unsolved("platformer",
                    EVC_PAIRS("level_text=.S..............................F.\n"
                              "####..........................####\n"),
                    2000000);
    assert_unsolved("flappy", EVC_PAIRS("gap=20"), 2000000); /* the bird is 24 high */
    assert_unsolved("runner", nullptr, 1024);                /* too small a budget */
}

TEST(a_game_without_a_success_criterion_is_rejected) {
    evc_env *env;
    evc_verdict verdict;
    assert_ok(evc_env_open("minatar-breakout", nullptr, &env));
    assert_fails(evc_solve(env, 1, 0, &verdict, nullptr), EVC_BAD_ARGUMENT, "no success criterion");
    evc_env_destroy(env);
}

TEST(a_negative_budget_is_rejected_on_any_thread) {
    evc_env *env;
    evc_pool *pool;
    evc_verdict verdicts[4];
    assert_ok(evc_env_open("cartpole", nullptr, &env));
    assert_ok(evc_pool_create(3, &pool));
    assert_fails(evc_solve_levels(env, (uint64_t[]){1, 2, 3, 4}, 4,
                                  (evc_solving){.budget = -1, .pool = pool}, verdicts, nullptr),
                 EVC_BAD_ARGUMENT, "budget");
    evc_pool_destroy(pool);
    evc_env_destroy(env);
}

TEST(cancellation_stops_the_search_without_a_solution) {
    const int cancelled = 1;
    evc_env *env;
    evc_verdict verdicts[2];
    void *solutions[2] = {verdicts, verdicts};
    assert_ok(evc_env_open("cannon", nullptr, &env));
    assert_fails(evc_solve_levels(env, (uint64_t[]){1, 2}, 2,
                                  (evc_solving){.interrupt = &cancelled}, verdicts, solutions),
                 EVC_INTERRUPTED, "interrupted");
    assert_false(verdicts[0].won);
    assert_false(verdicts[1].won);
    assert_null(solutions[0]);
    assert_null(solutions[1]);
    evc_env_destroy(env);
}

TEST(the_search_is_deterministic_on_any_thread) {
    assert_int_equal(assert_solved("runner", nullptr, 7), assert_solved("runner", nullptr, 7));
    assert_int_not_equal(assert_solved("runner", nullptr, 7), assert_solved("runner", nullptr, 8));
    const uint64_t seeds[] = {0, 1, UINT64_MAX, 77, 1};
    evc_env *env;
    evc_pool *pool;
    evc_verdict parallel[EVC_COUNT_OF(seeds)], serial;
    assert_ok(evc_env_open("platformer", nullptr, &env));
    assert_ok(evc_pool_create(3, &pool));
    assert_ok(evc_solve_levels(env, seeds, EVC_COUNT_OF(seeds), (evc_solving){.pool = pool},
                               parallel, nullptr));
    for (size_t i = 0; i < EVC_COUNT_OF(seeds); i++) {
        assert_ok(evc_solve(env, seeds[i], 0, &serial, nullptr));
        assert_int_equal(parallel[i].searched, serial.searched);
        assert_int_equal(parallel[i].length, serial.length);
    }
    evc_pool_destroy(pool);
    evc_env_destroy(env);
}

/* An external game with continuous actions and no rewards: a point must collect a key on the left
 * and reach a door on the right. The option `lane_dependent` makes the outcome depend on the lane.
 */
typedef struct key_door_state {
    evc_floats x, y;
    evc_ints score;
} key_door_state;

typedef struct key_door_config {
    bool lane_dependent;
} key_door_config;

static void reset_key_door(const void *, void *state, int lane, uint64_t) {
    key_door_state *game = state;
    game->x[lane] = 0;
    game->y[lane] = 0;
    game->score[lane] = 0;
}

static void step_key_door(const void *options, void *state, evc_turn *turn) {
    const key_door_config *config = options;
    key_door_state *game = state;
    for (int lane = 0; lane < EVC_LANES; lane++) {
        float x = evc_clamp(game->x[lane] + 4 * turn->control[0][lane], -250, 250);
        float y = evc_clamp(game->y[lane] + 4 * turn->control[1][lane], -100, 100);
        game->x[lane] = x;
        game->y[lane] = y;
        game->score[lane] |= evc_abs(x + 200) < 10 && evc_abs(y - 50) < 10;
        bool at_door = game->score[lane] && evc_abs(x - 200) < 10 && evc_abs(y + 50) < 10;
        turn->outcome[lane] = at_door && (lane || !config->lane_dependent) ? EVC_WON : EVC_PLAYING;
        turn->reward[lane] = 0;
        turn->events[lane] = 0;
    }
}

static void observe_key_door(const void *, const void *state, evc_floats *senses) {
    memcpy(senses, ((const key_door_state *)state)->x, sizeof *senses);
}

static int get_key_door_shapes(const void *, const void *state, int lane, evc_shape *shapes) {
    const key_door_state *game = state;
    shapes[0] = evc_box(game->x[lane], game->y[lane], 4, 4, EVC_HERO);
    return 1;
}

static const evc_game key_door_game = {
    .abi = EVC_GAME_ABI,
    .name = "key_door",
    .max_steps = 1000,
    .controls = (const char *const[]){"right", "down", nullptr},
    .senses =
        (const evc_sense[]){{.name = "x", .low = -250, .high = 250, .help = "horizontal position"},
                            {}},
    .variables =
        (const evc_variable[]){{EVC_VARIABLE(key_door_state, score, "1 with the key")}, {}},
    .options =
        (const evc_option[]){
            {EVC_FIELD(key_door_config, lane_dependent, "false", "lane 0 never wins")}, {}},
    .config_size = sizeof(key_door_config),
    .state_size = sizeof(key_door_state),
    .reset = reset_key_door,
    .step = step_key_door,
    .observe = observe_key_door,
    .shapes = get_key_door_shapes,
};

TEST(an_external_game_without_rewards_is_won) {
    evc_env *env;
    evc_verdict verdict;
    assert_ok(evc_env_create(&key_door_game, nullptr, &env));
    assert_ok(evc_solve(env, 0, 0, &verdict, nullptr));
    assert_true(verdict.won);
    assert_int_equal(verdict.action_size, 2 * sizeof(float));
    assert_true(verdict.length >= (190 + 380) / 4);
    evc_env_destroy(env);
}

TEST(a_solution_that_fails_verification_is_an_error) {
    evc_env *env;
    evc_verdict verdict;
    assert_ok(evc_env_create(&key_door_game, EVC_PAIRS("lane_dependent=true"), &env));
    assert_fails(evc_solve(env, 0, 0, &verdict, nullptr), EVC_BAD_DATA, "outside its state");
    assert_false(verdict.won);
    evc_env_destroy(env);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_of_every_game_and_difficulty_is_won),
        cmocka_unit_test(every_built_in_level_is_won),
        cmocka_unit_test(levels_are_won_with_sticky_actions_and_frame_skip),
        cmocka_unit_test(a_solution_may_be_shorter_than_one_move),
        cmocka_unit_test(a_level_that_leads_away_from_its_goal_is_won),
        cmocka_unit_test(a_level_that_cannot_be_won_is_reported),
        cmocka_unit_test(a_game_without_a_success_criterion_is_rejected),
        cmocka_unit_test(a_negative_budget_is_rejected_on_any_thread),
        cmocka_unit_test(cancellation_stops_the_search_without_a_solution),
        cmocka_unit_test(the_search_is_deterministic_on_any_thread),
        cmocka_unit_test(an_external_game_without_rewards_is_won),
        cmocka_unit_test(a_solution_that_fails_verification_is_an_error),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
