#include "tests/agents/solver_helpers.h"
#include "tests/support/check.h"

#include <evocade/solver.h>

static void assert_won(const evc_game *game, const char *option, size_t count, evc_pool *pool) {
    evc_env *env;
    uint64_t *seeds = test_calloc(count, sizeof *seeds);
    evc_verdict *verdicts = test_calloc(count, sizeof *verdicts);
    for (size_t i = 0; i < count; i++) {
        seeds[i] = i;
    }
    assert_ok(evc_env_create(game, EVC_PAIRS(option), &env));
    assert_ok(evc_solve_levels(env, seeds, count, (evc_solving){.pool = pool}, verdicts, nullptr));
    for (size_t i = 0; i < count; i++) {
        if (!verdicts[i].won) {
            fail_test("%s, %s: seed %zu was not won", game->name, option, i);
        }
    }
    evc_env_destroy(env);
    test_free(verdicts);
    test_free(seeds);
}

void assert_generated_levels_are_won(size_t count) {
    evc_pool *pool;
    assert_ok(evc_pool_create(0, &pool));
    for (int i = 0; evc_game_at(i); i++) {
        const evc_game *game = evc_game_at(i);
        if (game->score_only) {
            continue;
        }
        assert_won(game, game->has_difficulty ? "difficulty=normal" : "sticky=0", count, pool);
        if (!game->has_difficulty) {
            continue;
        }
        assert_won(game, "difficulty=easy", count, pool);
        assert_won(game, "difficulty=hard", count, pool);
    }
    evc_pool_destroy(pool);
}
