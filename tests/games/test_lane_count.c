/* Every built-in game gives the same episodes, bit for bit, when compiled with EVC_LANES = 1. */
#include "env/core/batch.h"
#include "tests/games/episode_hash.h"
#include "tests/support/check.h"

enum { SEED_COUNT = 200 };

static void compare_episodes(const evc_game *game, evc_pairs options) {
    const evc_game *one_lane_game = find_one_lane_game(game->name);
    if (!one_lane_game) {
        fail_test("%s has no one-lane build", game->name);
    }
    assert_int_equal(one_lane_game->state_size * EVC_LANES, game->state_size);
    evc_env *env;
    assert_ok(evc_env_create(game, options, &env));
    for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
        if (hash_episode_one_lane(one_lane_game, env->config, seed) !=
            hash_episode_baseline(game, env->config, seed)) {
            fail_test("%s, %s: the episodes of seed %d differ", game->name,
                      options ? options[0] : "default options", (int)seed);
        }
    }
    evc_env_destroy(env);
}

TEST(episodes_are_independent_of_the_lane_count) {
    for (int i = 0; evc_game_at(i); i++) {
        const evc_game *game = evc_game_at(i);
        compare_episodes(game, nullptr);
        if (game->has_difficulty) {
            compare_episodes(game, EVC_PAIRS("difficulty=easy"));
            compare_episodes(game, EVC_PAIRS("difficulty=hard"));
        }
        if (game->tiles) {
            compare_episodes(game, EVC_PAIRS("level=6"));
        }
    }
}

/* These fill the generator's arrays, reach its fallback, and need several broad-phase groups. */
TEST(crowded_cannon_levels_are_independent_of_the_lane_count) {
    const evc_game *game;
    assert_ok(evc_game_find("cannon", &game));
    compare_episodes(game, EVC_PAIRS("coins=16", "blockers=8", "ball_radius=30"));
    compare_episodes(game, EVC_PAIRS("power_max=20"));
    compare_episodes(game, EVC_PAIRS("level=12"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(episodes_are_independent_of_the_lane_count),
        cmocka_unit_test(crowded_cannon_levels_are_independent_of_the_lane_count),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
