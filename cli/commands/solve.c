#include "cli/cli.h"

#include <evocade/solver.h>

#include <inttypes.h>
#include <stdlib.h>

constexpr int LEVELS_PER_THREAD = 8;    /* between progress reports */
constexpr size_t MAX_LISTED_SEEDS = 20; /* --json lists all of them */

typedef struct command_flags {
    uint64_t seed;
    int64_t episodes, budget;
} command_flags;

static const evc_option flag_table[] = {
    {EVC_FIELD(command_flags, seed, "0", "the level, or the first of several")},
    {EVC_NUMBER(command_flags, episodes, "1", 1, 1e6,
                "number of levels to solve, with consecutive seeds")},
    {EVC_NUMBER(command_flags, budget, nullptr, 1, 1e15,
                "STEPS: search budget for each level; the default takes a few seconds")},
    {},
};

typedef struct solver_totals {
    int64_t episodes, won, searched;
    json_t *unsolved_seeds;
    evc_verdict first_verdict;
    void *first_actions;
} solver_totals;

static json_t *encode_seed(uint64_t seed) {
    return json_sprintf("%" PRIu64, seed);
}

static json_t *encode_actions(const evc_env_info *info, const solver_totals *totals) {
    const int32_t *choices = totals->first_actions;
    const float *controls = totals->first_actions;
    json_t *actions = json_array();
    for (size_t step = 0; step < totals->first_verdict.length; step++) {
        json_t *action = info->control_count ? json_array() : json_integer(choices[step]);
        for (int i = 0; i < info->control_count; i++) {
            json_array_append_new(action, json_real(*controls++));
        }
        json_array_append_new(actions, action);
    }
    return actions;
}

static evc_status solve_next_levels(const evc_env *env, const command_flags *flags,
                                    evc_solving config, solver_totals *totals) {
    int64_t count = (int64_t)LEVELS_PER_THREAD * evc_pool_threads(config.pool);
    if (count > flags->episodes - totals->episodes) {
        count = flags->episodes - totals->episodes;
    }
    uint64_t *seeds = calloc((size_t)count, sizeof *seeds);
    evc_verdict *verdicts = calloc((size_t)count, sizeof *verdicts);
    evc_status status = seeds && verdicts ? EVC_OK : evc_out_of_memory();
    for (int64_t i = 0; !status && i < count; i++) {
        seeds[i] = flags->seed + (uint64_t)(totals->episodes + i);
    }
    if (!status) {
        status = evc_solve_levels(env, seeds, (size_t)count, config, verdicts,
                                  flags->episodes == 1 ? &totals->first_actions : nullptr);
    }
    for (int64_t i = 0; !status && i < count; i++) {
        if (totals->episodes == 0) {
            totals->first_verdict = verdicts[i];
        }
        totals->episodes++;
        totals->won += verdicts[i].won;
        totals->searched += verdicts[i].searched;
        if (!verdicts[i].won) {
            json_array_append_new(totals->unsolved_seeds, encode_seed(seeds[i]));
        }
    }
    free(seeds);
    free(verdicts);
    return status;
}

static void suggest_replay(const cli_invocation *invocation) {
    const command_flags *flags = invocation->flags;
    if (invocation->json) {
        return;
    }
    fputs("Watch it:  evocade replay --solve ", stdout);
    evc_write_shell_word(stdout, invocation->arguments[0]);
    printf(" --seed %" PRIu64, flags->seed);
    if (flags->budget) {
        printf(" --budget %" PRId64, flags->budget);
    }
    for (evc_pairs pair = evc_settings_pairs(&invocation->options); *pair; pair++) {
        fputs(" --set ", stdout);
        evc_write_shell_word(stdout, *pair);
    }
    putchar('\n');
}

static void report_solution(cli_invocation *invocation, const evc_env_info *info,
                            const solver_totals *totals) {
    char searched[CLI_NUMBER_SIZE];
    json_object_set_new(invocation->result, "score",
                        cli_encode_number(totals->first_verdict.score));
    json_object_set_new(invocation->result, "actions", encode_actions(info, totals));
    cli_print(invocation, "Won in %zu step%s with a score of %.10g, after searching %s steps",
              totals->first_verdict.length, totals->first_verdict.length == 1 ? "" : "s",
              totals->first_verdict.score, cli_format_count((double)totals->searched, searched));
    suggest_replay(invocation);
}

static void report_levels(const cli_invocation *invocation, const solver_totals *totals) {
    char searched[CLI_NUMBER_SIZE];
    cli_print(invocation, "Won %" PRId64 " of %" PRId64 " levels, after searching %s steps",
              totals->won, totals->episodes, cli_format_count((double)totals->searched, searched));
    cli_paragraph unsolved_seeds = cli_paragraph_open(invocation, "Not won");
    size_t count = json_array_size(totals->unsolved_seeds);
    for (size_t i = 0; i < count && i < MAX_LISTED_SEEDS; i++) {
        cli_paragraph_add(&unsolved_seeds, "%s",
                          json_string_value(json_array_get(totals->unsolved_seeds, i)));
    }
    if (count > MAX_LISTED_SEEDS) {
        cli_paragraph_add(&unsolved_seeds, "and %zu more", count - MAX_LISTED_SEEDS);
    }
    cli_paragraph_close(&unsolved_seeds);
}

static evc_status solve_all_levels(cli_invocation *invocation, const evc_env *env,
                                   solver_totals *totals) {
    const command_flags *flags = invocation->flags;
    const evc_env_info *info = evc_env_describe(env);
    evc_solving config = {.budget = flags->budget ? flags->budget : evc_solver_budget(env),
                          .pool = invocation->pool,
                          .interrupt = cli_enable_cancellation()};
    evc_status status = EVC_OK;
    while (!status && totals->episodes < flags->episodes) {
        if (totals->episodes) {
            cli_show_status("%" PRId64 " of %" PRId64 " levels searched, %" PRId64 " won",
                            totals->episodes, flags->episodes, totals->won);
        }
        status = solve_next_levels(env, flags, config, totals);
    }
    json_object_update_new(
        invocation->result,
        json_pack("{ss so sI sI sO sI sI}", "game", info->game->name, "seed",
                  encode_seed(flags->seed), "episodes", (json_int_t)totals->episodes, "won",
                  (json_int_t)totals->won, "not_won", totals->unsolved_seeds, "searched",
                  (json_int_t)totals->searched, "budget", (json_int_t)config.budget));
    if (flags->episodes > 1) {
        report_levels(invocation, totals);
    }
    if (totals->first_actions) {
        report_solution(invocation, info, totals);
    }
    if (status || totals->won == totals->episodes) {
        return status;
    }
    char budget[CLI_NUMBER_SIZE];
    return evc_fail(EVC_NOT_FOUND,
                    "found no winning play%s within %s steps; a greater --budget searches longer",
                    flags->episodes > 1 ? " of some levels" : "",
                    cli_format_count((double)config.budget, budget));
}

static evc_status run_command(cli_invocation *invocation) {
    evc_env *env;
    EVC_TRY(evc_env_open(invocation->arguments[0], evc_settings_pairs(&invocation->options), &env));
    solver_totals totals = {.unsolved_seeds = json_array()};
    evc_status status = solve_all_levels(invocation, env, &totals);
    json_decref(totals.unsolved_seeds);
    free(totals.first_actions);
    evc_env_destroy(env);
    return status;
}

const cli_command cli_solve = {
    .name = "solve",
    .arguments = "GAME",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "search for a winning play of a level",
    .details = "It tries actions on copies of the state, to tell whether a level that you drew, or "
               "physics that you changed, can be won. It fails if it finds no play of some level, "
               "which does not prove that there is none.",
    .flags = flag_table,
    .flags_size = sizeof(command_flags),
    .shared_flags = CLI_THREADS | CLI_SET,
    .examples =
        EVC_PAIRS("evocade solve platformer --set level=mine.txt", "evocade solve runner --seed 7",
                  "evocade solve flappy --set gap=80 --episodes 100"),
    .run = run_command,
};
