/* At the default options, no game is solved by an open-loop policy, which ignores the observation.
 */
#include "tests/support/env_fixture.h"

#include <stdio.h>

enum { MAX_LEVELS = 4096, MAX_PERIOD = 64, MAX_SHOTS = 16 };

/* An action sequence that is the same in every level, or random actions if `stream` is set. */
typedef struct policy {
    evc_stream *stream;
    int length; /* period of the sequence */
    union {
        int32_t choices[MAX_PERIOD];
        float controls[MAX_SHOTS][EVC_MAX_CONTROLS];
    };
} policy;

typedef struct evaluation {
    double success_rate, fitness; /* means over the levels of success and of 3^score */
    int max_length;               /* maximum episode length */
} evaluation;

static void select_actions(const evc_env_info *info, const policy *sequence, int step, size_t count,
                           void *out) {
    size_t controls = (size_t)info->control_count;
    if (sequence->stream) {
        sample_actions(info, sequence->stream, count, out);
        return;
    }
    int index = step % sequence->length;
    for (size_t i = 0; i < count && !controls; i++) {
        ((int32_t *)out)[i] = sequence->choices[index];
    }
    for (size_t i = 0; i < count && controls; i++) {
        memcpy((float *)out + i * controls, sequence->controls[index], controls * sizeof(float));
    }
}

/* Runs one episode on each of the first `count` levels of `set`. */
static evaluation evaluate_policy(const evc_env *env, const policy *sequence, evc_level_set set,
                                  size_t count) {
    static uint64_t seeds[MAX_LEVELS];
    static float actions[MAX_LEVELS * EVC_MAX_CONTROLS];
    static evc_standing endings[MAX_LEVELS];
    static bool terminated[MAX_LEVELS], truncated[MAX_LEVELS];
    evc_results results = {.terminated = terminated, .truncated = truncated, .endings = endings};
    evc_batch *batch;
    for (size_t i = 0; i < count; i++) {
        seeds[i] = evc_seed_in(set, i);
    }
    assert_ok(evc_batch_create(env, count, EVC_AUTORESET_SAME_STEP, nullptr, &batch));
    assert_ok(evc_batch_reset(batch, seeds, nullptr, nullptr));
    evaluation sum = {};
    for (size_t step = 0, remaining = count; remaining; step++) {
        select_actions(evc_env_describe(env), sequence, (int)step, count, actions);
        assert_ok(evc_batch_step(batch, actions, &results));
        if (!memchr(terminated, true, count) && !memchr(truncated, true, count)) {
            continue;
        }
        for (size_t i = 0; i < count; i++) {
            if (!(terminated[i] || truncated[i]) || endings[i].seed != seeds[i]) {
                continue;
            }
            sum.success_rate += endings[i].success;
            sum.fitness += pow(3, fmin(endings[i].score, 100));
            sum.max_length = (int)step + 1;
            remaining--;
        }
    }
    evc_batch_destroy(batch);
    return (evaluation){.success_rate = sum.success_rate / (double)count,
                        .fitness = sum.fitness / (double)count,
                        .max_length = sum.max_length};
}

/* Best success rate of the cycles of action `first` followed by `second`, over all periods and
 * splits. Period 1 is a constant action. A cycle is evaluated on 256 levels only if it wins one of
 * 16, which a cycle at the 20% threshold does with probability 0.97. */
static double search_cycles(const evc_env *env, int first, int second) {
    double best = 0;
    for (int period = 1; period <= (first == second ? 1 : MAX_PERIOD); period++) {
        for (int split = first != second; split < period; split++) {
            policy cycle = {.length = period};
            for (int i = 0; i < period; i++) {
                cycle.choices[i] = i < split ? first : second;
            }
            if (evaluate_policy(env, &cycle, EVC_TRAINING, 16).success_rate > 0) {
                best = fmax(best, evaluate_policy(env, &cycle, EVC_TEST, 256).success_rate);
            }
        }
    }
    return best;
}

static double search_all_cycles(const evc_env *env) {
    int choices = evc_env_describe(env)->action_count;
    double best = 0;
    for (int pair = 0; pair < choices * choices; pair++) {
        best = fmax(best, search_cycles(env, pair / choices, pair % choices));
    }
    return best;
}

/* Hill climbing on training levels: perturbs one shot by up to `radius`, and accepts the change
 * unless the fitness decreases. */
static void run_hill_climbing(const evc_env *env, evc_stream *stream, size_t levels, int trials,
                              float radius, policy *best) {
    const evc_env_info *info = evc_env_describe(env);
    evaluation incumbent = evaluate_policy(env, best, EVC_TRAINING, levels);
    for (int trial = 0; trial < trials; trial++) {
        policy candidate = *best;
        float direction[EVC_MAX_CONTROLS],
            *shot = candidate.controls[trial % incumbent.max_length % MAX_SHOTS];
        float size = evc_unit(evc_stream_next(stream));
        sample_actions(info, stream, 1, direction);
        for (int i = 0; i < info->control_count; i++) {
            shot[i] = evc_clamp(shot[i] + radius * size * size * direction[i], -1, 1);
        }
        evaluation result = evaluate_policy(env, &candidate, EVC_TRAINING, levels);
        if (result.fitness >= incumbent.fitness) {
            incumbent = result;
            *best = candidate;
        }
    }
}

/* Hill climbing on few levels overfits, so a second stage uses many levels and a smaller radius. */
static double search_sequences(const evc_env *env) {
    evc_stream stream = evc_stream_open(1, EVC_FOR_SOLVER, 0, 0);
    double best = 0;
    for (int start = 0; start < 3; start++) {
        policy shots = {.length = MAX_SHOTS};
        run_hill_climbing(env, &stream, 512, 2000, 2, &shots);
        run_hill_climbing(env, &stream, MAX_LEVELS, 500, 0.3f, &shots);
        best = fmax(best, evaluate_policy(env, &shots, EVC_TEST, MAX_LEVELS).success_rate);
    }
    return best;
}

static double evaluate_random_policy(const evc_env *env) {
    evc_stream stream = evc_stream_open(0, EVC_FOR_SOLVER, 0, 0);
    return evaluate_policy(env, &(policy){.stream = &stream}, EVC_TEST, MAX_LEVELS).success_rate;
}

static double search_open_loop_policies(const evc_env *env) {
    return evc_env_describe(env)->control_count ? search_sequences(env) : search_all_cycles(env);
}

static void assert_success_below(double (*measure_success_rate)(const evc_env *), double limit) {
    bool below_limit = true;
    for (int i = 0; evc_game_at(i); i++) {
        if (evc_game_at(i)->score_only) {
            continue;
        }
        evc_env *env;
        assert_ok(evc_env_create(evc_game_at(i), nullptr, &env));
        double rate = measure_success_rate(env);
        printf("%-12s %.1f%%\n", evc_game_at(i)->name, 100 * rate);
        below_limit &= rate < limit;
        evc_env_destroy(env);
    }
    assert_true(below_limit);
}

TEST(random_actions_win_under_5_percent) {
    assert_success_below(evaluate_random_policy, 0.05);
}

TEST(the_best_fixed_actions_win_under_20_percent) {
    assert_success_below(search_open_loop_policies, 0.2);
}

/* With gaps 400 high, a flap every 28 ticks passes all of them at constant altitude. */
TEST(the_search_finds_a_cycle_where_one_wins) {
    evc_env *env;
    assert_ok(evc_env_open(
        "flappy", EVC_PAIRS("gap=400", "gap_min=200", "gap_max=200", "max_steps=500"), &env));
    assert_near(search_open_loop_policies(env), 1, 0);
    evc_env_destroy(env);
}

/* A fixed fan of seven shots collects each coin with probability 0.75, which is why `normal` has 7
 * coins. */
TEST(the_search_finds_a_sequence_where_one_wins) {
    evc_env *env;
    assert_ok(evc_env_open("cannon", EVC_PAIRS("coins=5"), &env));
    assert_true(search_open_loop_policies(env) > 0.2);
    evc_env_destroy(env);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_actions_win_under_5_percent),
        cmocka_unit_test(the_best_fixed_actions_win_under_20_percent),
        cmocka_unit_test(the_search_finds_a_cycle_where_one_wins),
        cmocka_unit_test(the_search_finds_a_sequence_where_one_wins),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
