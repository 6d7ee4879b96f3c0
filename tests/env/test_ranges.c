/* Option ranges, and batches whose episodes differ in their options. */
#include "env/check/probe.h"
#include "tests/support/env_fixture.h"

static evc_env *open_env(const char *game, evc_pairs options) {
    evc_env *env;
    assert_ok(evc_env_open(game, options, &env));
    return env;
}

static const char *get_drawn_text(const evc_env *env, uint64_t seed, const char *key) {
    return evc_pairs_get(evc_env_describe(evc_env_get_instance(env, seed))->settings, key);
}

static double get_drawn_value(const evc_env *env, uint64_t seed, const char *key) {
    return strtod(get_drawn_text(env, seed, key), nullptr);
}

TEST(real_range_is_uniform_and_includes_its_bounds) {
    constexpr int SEED_COUNT = 20000;
    evc_env *env = open_env("flappy", EVC_PAIRS("gravity=0.4..0.7"));
    double min = 1, max = 0, sum = 0, square_sum = 0;
    for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
        const double gravity = get_drawn_value(env, seed, "gravity");
        min = fmin(min, gravity);
        max = fmax(max, gravity);
        sum += gravity;
        square_sum += (gravity - 0.55) * (gravity - 0.55);
    }
    assert_near(min, 0.4, 0);
    assert_near(max, 0.7, 0);
    assert_near(sum / SEED_COUNT, 0.55, 0.003);
    assert_near(sqrt(square_sum / SEED_COUNT), 0.3 / sqrt(12), 0.003);
    evc_env_destroy(env);
}

TEST(level_range_draws_each_built_in_level_equally) {
    evc_env *env = open_env("platformer", EVC_PAIRS("level=2..5"));
    int counts[8] = {};
    for (uint64_t seed = 0; seed < 4000; seed++) {
        counts[(int)get_drawn_value(env, seed, "level")]++;
    }
    for (int level = 2; level <= 5; level++) {
        assert_in_range(counts[level], 900, 1100);
    }
    assert_int_equal(counts[2] + counts[3] + counts[4] + counts[5], 4000);
    evc_env_destroy(env);
}

TEST(several_ranges_are_uncorrelated) {
    evc_env *env = open_env("flappy", EVC_PAIRS("gravity=0.4..0.7", "gap=100..140"));
    double product_sum = 0;
    for (uint64_t seed = 0; seed < 10000; seed++) {
        product_sum += (get_drawn_value(env, seed, "gravity") - 0.55) / 0.3 *
                       (get_drawn_value(env, seed, "gap") - 120) / 40;
    }
    assert_near(12 * product_sum / 10000, 0, 0.15);
    evc_env_destroy(env);
}

static const struct {
    const char *game, *options[4];
} cases[] = {
    {"flappy", {"gravity=0.4..0.7", "drift=0..20", "sticky=0..0.3"}},
    {"flappy", {"gap=90..140", "observation=rays", "frame_skip=2"}},
    {"runner", {"tile=30..34", "observation=rays"}},
    {"platformer", {"level=1..6", "max_steps=20..60"}},
    {"cannon", {"level=1..12"}},
    {"pendulum", {"max_steps=10..30", "sticky=0..0.5"}},
    {"minatar-seaquest", {"sticky=0..0.5", "max_steps=30"}},
};

TEST(settings_recreate_the_same_instances) {
    for (size_t i = 0; i < EVC_COUNT_OF(cases); i++) {
        evc_env *env = open_env(cases[i].game, cases[i].options);
        evc_env *recreated;
        assert_ok(evc_env_recreate(env->game, env->info.settings, &recreated));
        for (uint64_t seed = 0; seed < 100; seed++) {
            if (evc_env_get_instance(env, seed)->identity !=
                evc_env_get_instance(recreated, seed)->identity) {
                fail_test("case %zu: seed %d has other options", i, (int)seed);
            }
        }
        evc_env_destroy(recreated);
        evc_env_destroy(env);
    }
}

/* Replays episode `index` of `probe`, which has just been reset, in plain environments that have
 * the values that each of its levels draws. */
static void assert_episode_matches_fixed_options(evc_probe *probe, size_t index, const char *game) {
    const size_t size = (size_t)probe->env->info.observation_size;
    uint64_t seed = probe->first_seed + index;
    env_fixture fixture =
        open_fixture(game, evc_env_get_instance(probe->env, seed)->info.settings, seed);
    for (int step = 0; step < 100; step++) {
        assert_ok(evc_step_probe(probe));
        const evc_results *results = &probe->results;
        const bool is_playing =
            step_with_action(&fixture, probe->actions + index * probe->env->action_row_count);
        assert_near(results->rewards[index], fixture.reward, 0);
        assert_int_equal(results->terminated[index], fixture.terminated);
        assert_int_equal(results->truncated[index], fixture.truncated);
        if (!is_playing) {
            assert_memory_equal(results->final_observations + index * size, fixture.observation,
                                size * sizeof(float));
            close_fixture(&fixture);
            seed = evc_seed_next(seed);
            fixture =
                open_fixture(game, evc_env_get_instance(probe->env, seed)->info.settings, seed);
        }
        assert_memory_equal(results->observations + index * size, fixture.observation,
                            size * sizeof(float));
    }
    close_fixture(&fixture);
}

TEST(level_equals_that_of_its_drawn_options_anywhere_in_a_batch) {
    for (size_t i = 0; i < EVC_COUNT_OF(cases); i++) {
        print_message("case %zu\n", i);
        evc_game_builds builds;
        assert_ok(evc_game_open_builds(cases[i].game, &builds));
        const evc_check_context context = {.builds = &builds, .options = cases[i].options};
        /* The first case has two partitions, and several blocks for each instance in the third. */
        const size_t size = i == 0 ? 700 : i == 2 ? 200 : 40;
        evc_probe probe = {};
        assert_ok(evc_open_probe(&context, (evc_probe_definition){.size = size, .thread_count = 2},
                                 &probe));
        for (size_t index = 1; index < size; index += size / 3) {
            assert_ok(evc_reset_probe(&probe, 1000 * index));
            assert_episode_matches_fixed_options(&probe, index, cases[i].game);
        }
        evc_close_probe(&probe);
    }
}

TEST(snapshots_and_playback_pass_their_checks_with_ranges) {
    for (size_t i = 0; i < EVC_COUNT_OF(cases); i++) {
        print_message("case %zu\n", i);
        evc_game_builds builds;
        assert_ok(evc_game_open_builds(cases[i].game, &builds));
        assert_ok(evc_invoke_check(evc_check_snapshots, &builds, cases[i].options, false));
        assert_ok(evc_invoke_check(evc_check_playback, &builds, cases[i].options, false));
    }
}

TEST(copy_within_a_batch_keeps_the_drawn_options) {
    evc_game_builds builds;
    assert_ok(evc_game_open_builds("flappy", &builds));
    const evc_check_context context = {.builds = &builds, .options = EVC_PAIRS("max_steps=50..51")};
    evc_probe probe = {};
    assert_ok(evc_open_probe(&context, (evc_probe_definition){.size = 100}, &probe));
    for (size_t target = 0; target < 99; target++) {
        evc_standing standing;
        assert_ok(evc_batch_copy(probe.batch, target, probe.batch, target + 1));
        assert_ok(evc_batch_standing(probe.batch, target, &standing));
        assert_int_equal(standing.seed, target + 1);
        assert_ptr_equal(evc_batch_locate(probe.batch, target).instance,
                         evc_env_get_instance(probe.env, target + 1));
    }
    evc_close_probe(&probe);
}

TEST(invalid_ranges_are_refused_with_their_cause) {
    static const struct {
        const char *game, *options[3], *cause;
    } invalid[] = {
        {"flappy", {"gravity=0.7..0.4"}, "LOW exceeds HIGH"},
        {"flappy", {"gravity=0.4..11"}, "gravity must be a number in 0.05..10, not '11'"},
        {"flappy", {"gravity=0.4.."}, "not '0.4..'"},
        {"flappy", {"gravity=1...2"}, "not '1...2'"},
        {"flappy", {"max_steps=1.5..3"}, "max_steps must be an integer"},
        {"flappy", {"velocity=0..1"}, "velocity is not a number"},
        {"flappy", {"frame_skip=1..2"}, "frame_skip cannot vary"},
        {"flappy", {"rays=4..8", "observation=rays"}, "observation or action space"},
        {"flappy", {"gravit=0.4..0.7"}, "did you mean 'gravity'"},
        {"flappy",
         {"gap_min=100..200", "gap_max=199..290"},
         "with gap_min=200, gap_max=199: flappy: the gap range is empty"},
        {"platformer", {"level=1..99"}, "no built-in level 99"},
    };
    for (size_t i = 0; i < EVC_COUNT_OF(invalid); i++) {
        evc_env *env;
        assert_fails(evc_env_open(invalid[i].game, invalid[i].options, &env), EVC_BAD_ARGUMENT,
                     invalid[i].cause);
    }
}

TEST(path_with_two_dots_is_not_a_range) {
    evc_env *env;
    assert_fails(evc_env_open("platformer", EVC_PAIRS("level=../1..2.txt"), &env), EVC_NOT_FOUND,
                 "../1..2.txt");
}

TEST(range_of_one_value_equals_that_value) {
    evc_env *ranged = open_env("flappy", EVC_PAIRS("gap=100 .. 1e2"));
    evc_env *fixed = open_env("flappy", EVC_PAIRS("gap=100"));
    assert_int_equal(ranged->identity, fixed->identity);
    evc_env_destroy(ranged);
    evc_env_destroy(fixed);
}

/* A cart-pole outlasts these limits, so an episode's length shows its options. */
TEST(set_env_applies_from_each_episodes_next_reset) {
    constexpr size_t SIZE = 40;
    evc_env *envs[] = {open_env("cartpole", EVC_PAIRS("max_steps=5")),
                       open_env("cartpole", EVC_PAIRS("max_steps=2..4", "sticky=0.5")),
                       open_env("cartpole", EVC_PAIRS("max_steps=3"))};
    evc_batch *batch;
    uint64_t seeds[SIZE];
    const evc_env *started_in[SIZE];
    for (size_t i = 0; i < SIZE; i++) {
        seeds[i] = i;
        started_in[i] = envs[0];
    }
    assert_ok(evc_batch_create(envs[0], SIZE, EVC_AUTORESET_SAME_STEP, nullptr, &batch));
    assert_ok(evc_batch_reset(batch, seeds, nullptr, nullptr));
    evc_stream stream = evc_stream_open(1, EVC_FOR_SOLVER, 0, 0);
    const evc_env *current = envs[0];
    for (int step = 0; step < 520; step++) {
        if (step >= 500 || evc_below(evc_stream_next(&stream), 3) == 0) {
            current = envs[step >= 500 ? 2 : evc_below(evc_stream_next(&stream), 3)];
            assert_ok(evc_batch_set_env(batch, current));
        }
        bool truncated[SIZE];
        evc_standing endings[SIZE];
        assert_ok(evc_batch_step(batch, (int32_t[SIZE]){},
                                 &(evc_results){.truncated = truncated, .endings = endings}));
        for (size_t i = 0; i < SIZE; i++) {
            if (truncated[i]) {
                assert_int_equal(endings[i].seed, seeds[i]);
                assert_int_equal(endings[i].steps,
                                 evc_env_get_instance(started_in[i], seeds[i])->info.max_steps);
                seeds[i] = evc_seed_next(seeds[i]);
                started_in[i] = current;
            }
            const evc_env *actual;
            assert_ok(evc_batch_get_env(batch, i, &actual));
            assert_ptr_equal(actual, started_in[i]);
        }
    }
    assert_null(batch->groups); /* it is back on the fast path */
    evc_batch_destroy(batch);
    for (size_t i = 0; i < EVC_COUNT_OF(envs); i++) {
        evc_env_destroy(envs[i]);
    }
}

TEST(set_env_refuses_another_observation) {
    env_fixture fixture = open_fixture("flappy", nullptr, 0);
    evc_env *other = open_env("flappy", EVC_PAIRS("velocity=false"));
    assert_fails(evc_batch_set_env(fixture.batch, other), EVC_BAD_ARGUMENT, "observation");
    evc_env_destroy(other);
    close_fixture(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_range_is_uniform_and_includes_its_bounds),
        cmocka_unit_test(level_range_draws_each_built_in_level_equally),
        cmocka_unit_test(several_ranges_are_uncorrelated),
        cmocka_unit_test(settings_recreate_the_same_instances),
        cmocka_unit_test(level_equals_that_of_its_drawn_options_anywhere_in_a_batch),
        cmocka_unit_test(snapshots_and_playback_pass_their_checks_with_ranges),
        cmocka_unit_test(copy_within_a_batch_keeps_the_drawn_options),
        cmocka_unit_test(invalid_ranges_are_refused_with_their_cause),
        cmocka_unit_test(path_with_two_dots_is_not_a_range),
        cmocka_unit_test(range_of_one_value_equals_that_value),
        cmocka_unit_test(set_env_applies_from_each_episodes_next_reset),
        cmocka_unit_test(set_env_refuses_another_observation),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
