/* The solver's public API. A solution is reported only after it has won in a new batch. */
#include "agents/solver/search.h"
#include "base/cpu.h"

#include <inttypes.h>
#include <stdatomic.h>

/* Games with a short step limit have costly steps, so the budget scales with the default limit. */
int64_t evc_solver_budget(const evc_env *env) {
    const evc_env_info *info = evc_env_describe(env);
    int64_t default_steps = info->game->max_steps < 5000 ? info->game->max_steps : 5000;
    int64_t survival_budget = info->game->survival ? 500 * (int64_t)info->max_steps : 0;
    return 2000000 + 50000 * default_steps + survival_budget;
}

static evc_status replay_solution(evc_batch *batch, uint64_t seed, const char *actions,
                                  evc_verdict *verdict) {
    evc_standing standing = {};
    EVC_TRY(evc_batch_reset(batch, &seed, nullptr, nullptr));
    size_t played = 0;
    for (; played < verdict->length && standing.outcome == EVC_PLAYING; played++) {
        EVC_TRY(evc_batch_step(batch, actions + played * verdict->action_size,
                               &(evc_results){.endings = &standing}));
    }
    verdict->score = standing.score;
    if (standing.success && played == verdict->length) {
        return EVC_OK;
    }
    return evc_fail(EVC_BAD_DATA,
                    "the solution of level %" PRIu64 " did not win when replayed: "
                    "the game depends on something outside its state",
                    seed);
}

static evc_status verify_solution(const evc_env *env, uint64_t seed, const void *actions,
                                  evc_verdict *verdict) {
    evc_batch *batch;
    EVC_TRY(evc_batch_create(env, 1, EVC_AUTORESET_DISABLED, nullptr, &batch));
    evc_status status = replay_solution(batch, seed, actions, verdict);
    evc_batch_destroy(batch);
    return status;
}

static evc_status solve_level(const evc_env *env, uint64_t seed, evc_solving options,
                              evc_verdict *verdict, void **actions) {
    size_t controls = (size_t)evc_env_describe(env)->control_count;
    *verdict = (evc_verdict){.action_size = controls ? controls * sizeof(float) : sizeof(int32_t)};
    if (actions) {
        *actions = nullptr;
    }
    const evc_game *game = evc_env_describe(env)->game;
    if (game->score_only) {
        return evc_fail(EVC_BAD_ARGUMENT, "%s has no success criterion, so it cannot be solved",
                        game->name);
    }
    if (!options.budget) {
        options.budget = evc_solver_budget(env);
    }
    if (options.budget < 0) {
        return evc_fail(EVC_BAD_ARGUMENT, "the solver's budget must not be negative: %" PRId64,
                        options.budget);
    }
    void *solution = nullptr;
    evc_float_mode mode = evc_enter_default_float_mode();
    evc_status status = evc_solver_search(env, seed, options, verdict, &solution);
    evc_restore_float_mode(mode);
    if (status == EVC_OK && verdict->won) {
        status = verify_solution(env, seed, solution, verdict);
    }
    if (status != EVC_OK || !verdict->won) {
        *verdict = (evc_verdict){.searched = verdict->searched};
    }
    if (actions && verdict->won) {
        *actions = solution;
    } else {
        free(solution);
    }
    return status;
}

evc_status evc_solve(const evc_env *env, uint64_t seed, int64_t budget, evc_verdict *verdict,
                     void **actions) {
    return solve_level(env, seed, (evc_solving){.budget = budget}, verdict, actions);
}

typedef struct solver_job {
    const evc_env *env;
    const uint64_t *seeds;
    evc_solving options;
    evc_verdict *verdicts;
    void **solutions;
    atomic_int status; /* the first failure, and its message */
    char message[256];
} solver_job;

static void run_solver_task(void *context, size_t index) {
    solver_job *job = context;
    int expected_status = EVC_OK;
    void **solution = job->solutions ? &job->solutions[index] : nullptr;
    job->verdicts[index] = (evc_verdict){};
    if (solution) {
        *solution = nullptr;
    }
    if (job->status != EVC_OK) {
        return;
    }
    evc_status status =
        solve_level(job->env, job->seeds[index], job->options, &job->verdicts[index], solution);
    if (status != EVC_OK &&
        atomic_compare_exchange_strong(&job->status, &expected_status, status)) {
        strncat(job->message, evc_error(), sizeof job->message - 1);
    }
}

evc_status evc_solve_levels(const evc_env *env, const uint64_t *seeds, size_t count,
                            evc_solving options, evc_verdict *verdicts, void **solutions) {
    solver_job job = {.env = env,
                      .seeds = seeds,
                      .options = options,
                      .verdicts = verdicts,
                      .solutions = solutions,
                      .status = EVC_OK};
    evc_pool_run(options.pool, count, run_solver_task, &job);
    return job.status == EVC_OK ? EVC_OK : evc_fail((evc_status)job.status, "%s", job.message);
}
