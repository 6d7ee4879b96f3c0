/* Runs the checks of <evocade/check.h> on every built-in game, and tests the host's features with
 * each. Most cover bugs reported against other environment suites. */
#include "base/hash.h"
#include "env/core/env.h"
#include "tests/support/env_fixture.h"

#include <evocade/check.h>

#include <fenv.h>
#include <stdio.h>

static const evc_game *game;

typedef float action_buffer[EVC_MAX_CONTROLS];

static bool step_random_action(env_fixture *fixture, evc_stream *stream) {
    action_buffer action;
    sample_actions(fixture->info, stream, 1, action);
    return step_with_action(fixture, action);
}

static evc_stream open_stream(uint64_t seed) {
    return evc_stream_open(seed, EVC_FOR_SOLVER, 0, 0);
}

static uint64_t hash_step(uint64_t hash, const env_fixture *fixture) {
    hash = evc_hash_bytes(hash, fixture->observation,
                          (size_t)fixture->info->observation_size * sizeof(float));
    return evc_hash_bytes(hash + fixture->terminated + 2 * (uint64_t)fixture->truncated,
                          &fixture->reward, sizeof(float));
}

static uint64_t hash_continuation(env_fixture *fixture, evc_stream stream, int steps) {
    uint64_t hash = 0;
    while (steps-- && get_fixture_standing(fixture).outcome == EVC_PLAYING) {
        step_random_action(fixture, &stream);
        hash = hash_step(hash, fixture);
    }
    return hash;
}

static uint64_t hash_state(const env_fixture *fixture) {
    size_t size = evc_snapshot_size(fixture->env);
    void *bytes = malloc(size);
    assert_ok(evc_batch_snapshot(fixture->batch, 0, bytes));
    uint64_t hash = evc_hash_bytes(0, bytes, size);
    free(bytes);
    return hash_step(hash, fixture);
}

/* `state` is the index of the check. */
static void run_library_check(void **state) {
    evc_game_builds builds;
    assert_ok(evc_game_open_builds(game->name, &builds));
    assert_ok(evc_run_check(&builds, nullptr, *(const int *)*state));
}

/* A plug-in may omit these. */
TEST(descriptor_has_the_optional_parts) {
    assert_int_equal(game->success == nullptr, game->score_only);
    assert_non_null(game->behave);
    assert_non_null(game->scene);
    for (const evc_sense *sense = game->senses; sense->name; sense++) {
        if (!sense->help) {
            fail_test("sense %s has no help", sense->name);
        }
        if (!isfinite(sense->high - sense->low)) {
            fail_test("sense %s has bounds %g..%g", sense->name, sense->low, sense->high);
        }
    }
    env_fixture fixture = open_fixture(game->name, nullptr, 0);
    for (const evc_option *option = fixture.info->options; option->name; option++) {
        if (!option->help || !*option->help) {
            fail_test("option %s has no help", option->name);
        }
    }
    close_fixture(&fixture);
}

/* Batches of this size are prefetched. */
TEST(very_large_batch_matches_a_small_one) {
    env_fixture fixture =
        open_fixture(game->name, EVC_PAIRS("sticky=0.2", "frame_skip=3", "max_steps=100"), 0);
    uint64_t expected_hash, actual_hash;
    assert_ok(hash_random_rollout(fixture.env, 1100, 1100, 2, 1, &expected_hash));
    assert_ok(hash_random_rollout(fixture.env, 65537, 1100, 2, 3, &actual_hash));
    assert_int_equal(expected_hash, actual_hash);
    close_fixture(&fixture);
}

TEST(results_do_not_depend_on_rounding_mode) {
    uint64_t hashes[2];
    for (int i = 0; i < 2; i++) {
        env_fixture fixture = open_fixture(game->name, nullptr, 5);
        action_buffer action = {};
        fesetround(i ? FE_UPWARD : FE_TONEAREST);
        reset_fixture(&fixture, 5);
        for (int step = 0; step < 20 && step_with_action(&fixture, action);) {
            step++;
        }
        assert_int_equal(fegetround(), i ? FE_UPWARD : FE_TONEAREST);
        fesetround(FE_TONEAREST);
        hashes[i] = hash_state(&fixture);
        close_fixture(&fixture);
    }
    assert_int_equal(hashes[0], hashes[1]);
}

/* Hashes the observable content of a level. A snapshot would not do, since it contains the seed. */
static uint64_t hash_level(env_fixture *fixture, uint64_t seed) {
    uint64_t hash = 0;
    double values[EVC_MAX_VARIABLES] = {};
    reset_fixture(fixture, seed);
    assert_ok(evc_batch_variables(fixture->batch, 0, values));
    const evc_scene *scene = get_fixture_scene(fixture);
    for (int i = 0; i < scene->shape_count; i++) {
        hash = evc_hash_bytes(hash, &scene->shapes[i], offsetof(evc_shape, kind));
    }
    return evc_hash_bytes(hash ^ hash_continuation(fixture, open_stream(0), 400), values,
                          sizeof values);
}

/* The limit on equal hashes among 1,000 levels. */
static size_t get_max_duplicate_count(void) {
    /* A random policy observes only flutter's first gap, which has 201 possible positions. */
    if (strcmp(game->name, "flutter") == 0) {
        return 805;
    }
    /* A grid game may have as few as two initial states. */
    return game->grid.rows ? 998 : 5;
}

TEST(seeds_give_different_levels) {
    static uint64_t hashes[1000];
    const uint64_t edge_seeds[] = {0, 1, UINT32_MAX, (uint64_t)1 << 32, UINT64_MAX};
    env_fixture fixture = open_fixture(game->name, nullptr, 0);
    size_t duplicate_count = 0;
    for (size_t i = 0; i < EVC_COUNT_OF(hashes); i++) {
        uint64_t seed = i < EVC_COUNT_OF(edge_seeds) ? edge_seeds[i] : i;
        hashes[i] = hash_level(&fixture, seed);
        size_t first_match = 0;
        while (hashes[first_match] != hashes[i]) {
            first_match++;
        }
        duplicate_count += first_match < i;
        if (i < EVC_COUNT_OF(edge_seeds)) {
            if (!game->grid.rows) {
                assert_int_equal(first_match, i);
            }
            assert_int_equal(hash_level(&fixture, seed), hashes[i]);
        }
    }
    assert_in_range(duplicate_count, 0, get_max_duplicate_count());
    close_fixture(&fixture);
}

TEST(restore_rejects_foreign_and_damaged_snapshots) {
    env_fixture fixture = open_fixture(game->name, EVC_PAIRS("sticky=0.4", "max_steps=150"), 3);
    env_fixture other = open_fixture(game->name, EVC_PAIRS("sticky=0.4"), 0);
    size_t size = evc_snapshot_size(fixture.env);
    char *snapshot = malloc(size);
    assert_ok(evc_batch_snapshot(fixture.batch, 0, snapshot));
    assert_fails(evc_batch_restore(other.batch, 0, snapshot, size), EVC_BAD_DATA, "another game");
    assert_fails(evc_batch_restore(fixture.batch, 0, snapshot, size - 1), EVC_BAD_DATA, "damaged");
    snapshot[size / 2] ^= 1;
    assert_fails(evc_batch_restore(fixture.batch, 0, snapshot, size), EVC_BAD_DATA, "damaged");
    free(snapshot);
    close_fixture(&other);
    close_fixture(&fixture);
}

static evc_standing run_with_step_limit(uint64_t seed, int max_steps, bool *truncated) {
    char limit[32];
    snprintf(limit, sizeof limit, "max_steps=%d", max_steps);
    env_fixture fixture = open_fixture(game->name, EVC_PAIRS(limit), seed);
    hash_continuation(&fixture, open_stream(seed), -1);
    evc_standing standing = get_fixture_standing(&fixture);
    assert_true(fixture.terminated != fixture.truncated);
    *truncated = fixture.truncated;
    close_fixture(&fixture);
    return standing;
}

TEST(truncation_is_distinct_from_termination) {
    bool truncated = false;
    uint64_t seed = 0;
    evc_standing ending;
    do {
        seed++;
        ending = run_with_step_limit(seed, 5000, &truncated);
    } while ((truncated || ending.steps < 2) && seed < 100);
    /* Random actions never terminate some games. */
    if (!truncated) {
        assert_int_equal(ending.success, ending.outcome == EVC_WON);
        evc_standing on_last_step = run_with_step_limit(seed, ending.steps, &truncated);
        assert_false(truncated);
        assert_int_equal(on_last_step.outcome, ending.outcome);
    }
    evc_standing before_last_step = run_with_step_limit(seed, ending.steps - 1, &truncated);
    assert_true(truncated);
    assert_int_equal(before_last_step.steps, ending.steps - 1);
    assert_int_equal(before_last_step.success, game->survival);
}

TEST(frame_skip_equals_repeated_actions) {
    env_fixture reference = open_fixture(game->name, EVC_PAIRS("max_steps=202", "sticky=0"), 0);
    env_fixture skipping =
        open_fixture(game->name, EVC_PAIRS("max_steps=202", "sticky=0", "frame_skip=4"), 0);
    for (uint64_t seed = 0; seed < 30; seed++) {
        evc_stream stream = open_stream(seed);
        reset_fixture(&reference, seed);
        reset_fixture(&skipping, seed);
        for (bool playing = true; playing;) {
            action_buffer action;
            float reward = 0;
            sample_actions(reference.info, &stream, 1, action);
            for (int i = 0; i < 4 && playing; i++) {
                playing = step_with_action(&reference, action);
                reward += reference.reward;
            }
            reference.reward = reward;
            step_with_action(&skipping, action);
            assert_int_equal(hash_step(0, &skipping), hash_step(0, &reference));
        }
    }
    close_fixture(&reference);
    close_fixture(&skipping);
}

TEST(sticky_probability_one_repeats_the_first_action) {
    env_fixture reference = open_fixture(game->name, EVC_PAIRS("sticky=0"), 2);
    env_fixture sticky = open_fixture(game->name, EVC_PAIRS("sticky=1"), 2);
    evc_stream stream = open_stream(7), stream_copy = stream;
    action_buffer first = {};
    if (!game->sticky_first_step) {
        sample_actions(reference.info, &stream_copy, 1, first);
    }
    for (bool playing = true; playing;) {
        playing = step_with_action(&reference, first);
        step_random_action(&sticky, &stream);
        assert_int_equal(hash_step(0, &sticky), hash_step(0, &reference));
    }
    close_fixture(&reference);
    close_fixture(&sticky);
}

TEST(velocity_false_retains_the_other_senses) {
    if (game->grid.rows) {
        skip();
    }
    env_fixture full = open_fixture(game->name, nullptr, 4);
    env_fixture reduced = open_fixture(game->name, EVC_PAIRS("velocity=false"), 4);
    hash_continuation(&full, open_stream(1), 5);
    hash_continuation(&reduced, open_stream(1), 5);
    int retained_count = 0;
    for (int i = 0; i < full.info->observation_size; i++) {
        if (!full.info->senses[i].speed) {
            assert_near(reduced.observation[retained_count++], full.observation[i], 0);
        }
    }
    assert_int_equal(retained_count, reduced.info->observation_size);
    close_fixture(&full);
    close_fixture(&reduced);
}

TEST(raw_observation_omits_only_derived_senses) {
    if (!game->raw_senses) {
        skip();
    }
    env_fixture state = open_fixture(game->name, nullptr, 4);
    env_fixture raw = open_fixture(game->name, EVC_PAIRS("observation=raw"), 4);
    hash_continuation(&state, open_stream(1), 5);
    hash_continuation(&raw, open_stream(1), 5);
    int index = 0;
    for (int i = 0; i < state.info->observation_size; i++) {
        if (!state.info->senses[i].derived) {
            assert_string_equal(raw.info->senses[index].name, state.info->senses[i].name);
            assert_near(raw.observation[index], state.observation[i], 0);
            index++;
        }
    }
    assert_int_equal(raw.info->observation_size, index + EVC_COUNT_ROWS(game->raw_senses));
    close_fixture(&state);
    close_fixture(&raw);
}

static int run_library_checks(void) {
    int failures = 0;
    for (int i = 0; evc_check_at(i); i++) {
        const struct CMUnitTest tests[] = {
            {.name = evc_check_at(i)->name, .test_func = run_library_check, .initial_state = &i}};
        failures += cmocka_run_group_tests_name(game->name, tests, nullptr, nullptr);
    }
    return failures;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(descriptor_has_the_optional_parts),
        cmocka_unit_test(very_large_batch_matches_a_small_one),
        cmocka_unit_test(results_do_not_depend_on_rounding_mode),
        cmocka_unit_test(seeds_give_different_levels),
        cmocka_unit_test(restore_rejects_foreign_and_damaged_snapshots),
        cmocka_unit_test(truncation_is_distinct_from_termination),
        cmocka_unit_test(frame_skip_equals_repeated_actions),
        cmocka_unit_test(sticky_probability_one_repeats_the_first_action),
        cmocka_unit_test(velocity_false_retains_the_other_senses),
        cmocka_unit_test(raw_observation_omits_only_derived_senses),
    };
    int failures = 0;
    for (int i = 0; evc_game_at(i); i++) {
        game = evc_game_at(i);
        print_message("%s\n", game->name);
        failures += run_library_checks();
        failures += cmocka_run_group_tests_name(game->name, tests, nullptr, nullptr);
    }
    return failures != 0;
}
