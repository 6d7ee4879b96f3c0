/* Logging the results of a method that ran in another program. */
#include "base/hash.h"
#include "experiments/store/tables.h"

#include <inttypes.h>
#include <math.h>

typedef EVC_ARRAY(evc_generation) generation_array;

static evc_status check_test_env(const evc_env *run_env, const evc_env *test_env) {
    const evc_env_info *run = evc_env_describe(run_env);
    const evc_env_info *test = evc_env_describe(test_env);
    if (strcmp(run->game->name, test->game->name) != 0 ||
        run->game->version != test->game->version) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "the tests were played on %s version %d, but the run's game is %s "
                        "version %d",
                        test->game->name, test->game->version, run->game->name, run->game->version);
    }
    for (const evc_option *option = run->options; option->name; option++) {
        const char *run_value = evc_pairs_get(run->settings, option->name);
        const char *test_value = evc_pairs_get(test->settings, option->name);
        if (run_value && test_value ? strcmp(run_value, test_value) != 0
                                    : run_value != test_value) {
            return evc_fail(EVC_BAD_ARGUMENT,
                            "the tests were played with %s=%.80s, but the run's game has %s=%.80s",
                            option->name, test_value ? test_value : "", option->name,
                            run_value ? run_value : "");
        }
    }
    return EVC_OK;
}

static evc_status check_outside_run(const evc_outside_run *outside) {
    if (!outside->algo || !*outside->algo || strlen(outside->algo) > EVC_MAX_NAME) {
        return evc_fail(EVC_BAD_ARGUMENT, "algo must be a name of 1..%d bytes", EVC_MAX_NAME);
    }
    for (size_t i = 0; i < outside->curve_count; i++) {
        const int64_t previous_steps = i ? outside->curve[i - 1].steps : 0;
        if (outside->curve[i].steps < previous_steps) {
            return evc_fail(EVC_BAD_ARGUMENT,
                            "curve.steps must be non-decreasing: steps[%zu] is %" PRId64
                            ", previous is %" PRId64,
                            i, outside->curve[i].steps, previous_steps);
        }
    }
    for (size_t i = 0; i < outside->test_count; i++) {
        if (!isfinite(outside->tests[i].score)) {
            return evc_fail(EVC_BAD_ARGUMENT, "test score %zu is not finite", i);
        }
        if (evc_seed_set(outside->tests[i].seed) != EVC_TEST) {
            return evc_fail(EVC_BAD_ARGUMENT,
                            "test %zu has seed %" PRIu64 ", which is not in the test set", i,
                            outside->tests[i].seed);
        }
    }
    return outside->test_env ? check_test_env(outside->env, outside->test_env) : EVC_OK;
}

/* Copies the curve with generation numbers and digests, and sets the run's totals from it. */
static evc_status summarize_curve(const evc_outside_run *outside, double solved_rate, evc_run *run,
                                  generation_array *curve) {
    for (size_t i = 0; i < outside->curve_count; i++) {
        evc_generation row = outside->curve[i];
        const double hashed_values[] = {(double)row.steps, row.score, row.validation_score};
        run->digest = evc_hash_bytes(run->digest, hashed_values, sizeof hashed_values);
        run->generations++;
        run->steps = row.steps;
        run->seconds = row.seconds;
        row.generation = run->generations;
        row.digest = run->digest;
        row.training_steps = row.steps;
        if (!run->solved_generation && !run->score_only && row.validation_success >= solved_rate) {
            run->solved_generation = row.generation;
            run->solved_steps = row.steps;
            run->solved_seconds = row.seconds;
        }
        EVC_TRY(EVC_ARRAY_APPEND(curve, row));
    }
    run->training_steps = run->steps;
    run->solved_training_steps = run->solved_steps;
    return EVC_OK;
}

static evc_status add_outside_run(evc_store *store, const evc_outside_run *outside, evc_run *run,
                                  generation_array *curve) {
    const double solved_rate = evc_solved_rate(evc_env_describe(outside->env)->game);
    EVC_TRY(evc_run_describe(run, outside->env, outside->algo, outside->name, nullptr));
    EVC_TRY(evc_settings_add(&run->method, outside->settings));
    run->identity = evc_run_identity(run);
    EVC_TRY(summarize_curve(outside, solved_rate, run, curve));
    for (size_t i = 0; i < outside->test_count; i++) {
        run->digest = evc_hash_bytes(run->digest, &outside->tests[i].score, sizeof(double));
    }
    evc_run_summarize_tests(run, run->score_only ? 0 : solved_rate, outside->tests,
                            outside->test_count);
    EVC_TRY(evc_run_add(store, run));
    EVC_TRY(evc_insert(store, &evc_generation_record, run, curve->items, curve->count));
    return evc_write_tests(store, run, outside->tests, outside->test_count);
}

evc_status evc_store_log(evc_store *store, const evc_outside_run *outside, int64_t *id) {
    EVC_TRY(check_outside_run(outside));
    EVC_TRY(evc_begin(store));
    evc_run run = {.seed = outside->seed, .state = EVC_RUN_OUTSIDE};
    generation_array curve = {};
    const evc_status status = evc_end(store, add_outside_run(store, outside, &run, &curve));
    *id = status == EVC_OK ? run.id : 0;
    evc_run_free(&run);
    free(curve.items);
    return status;
}
