/* The level solver: a game-independent beam search for a winning action sequence. It simulates
 * actions on copies of the state, so it shows whether a level can be won, not whether an agent
 * could learn to win it. Finding no solution does not prove that none exists.
 *
 *     evc_verdict verdict;
 *     void *actions;
 *     evc_solve(env, seed, 0, &verdict, &actions);
 *     for (size_t i = 0; i < verdict.length; i++)
 *         evc_batch_step(batch, (char *)actions + i * verdict.action_size, &results);
 *     free(actions);
 *
 * The same environment, seed and budget give the same solution on any machine. A search uses at
 * most about 100 MB, plus a few bytes per step of the solution. */
#ifndef EVOCADE_SOLVER_H
#define EVOCADE_SOLVER_H

#include <evocade/env.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct evc_verdict {
    bool won;         /* a solution was found, and verified in a new batch */
    int64_t searched; /* game steps simulated */
    /* The remaining fields are 0 unless the level was won. */
    size_t length;      /* actions in the solution */
    size_t action_size; /* bytes per action: one int32_t, or control_count floats */
    double score;
} evc_verdict;

/* Returns the default budget in game steps, which takes several seconds to exhaust. */
int64_t evc_solver_budget(const evc_env *env);

/* Searches level `seed` for up to `budget` steps, where 0 means evc_solver_budget. Finding no
 * solution is not an error. Unless `actions` is NULL, it receives the solution, which the caller
 * frees, or NULL if none was found. */
evc_status evc_solve(const evc_env *env, uint64_t seed, int64_t budget, evc_verdict *verdict,
                     void **actions);

/* Every field is optional. */
typedef struct evc_solving {
    int64_t budget; /* per level */
    evc_pool *pool;
    const volatile int *interrupt; /* cancellation flag: nonzero gives EVC_INTERRUPTED */
} evc_solving;

/* Runs evc_solve for `count` levels on options.pool. `solutions` is NULL, or has one entry per
 * level, which the caller frees even after a failure. */
evc_status evc_solve_levels(const evc_env *env, const uint64_t *seeds, size_t count,
                            evc_solving options, evc_verdict *verdicts, void **solutions);

#ifdef __cplusplus
}
#endif
#endif
