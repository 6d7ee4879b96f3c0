/* Batches: autoreset, reset masks, call order, observation rows and snapshot validation. */
#include "base/hash.h"
#include "tests/support/env_fixture.h"

#include <stdio.h>

enum { BATCH_SIZE = 37, OBSERVATION_SIZE = 4 };

typedef struct batch_fixture {
    evc_env *env;
    evc_batch *batch;
    uint64_t seeds[BATCH_SIZE];
    int32_t actions[BATCH_SIZE];
    float observations[BATCH_SIZE][OBSERVATION_SIZE],
        final_observations[BATCH_SIZE][OBSERVATION_SIZE], rewards[BATCH_SIZE];
    bool terminated[BATCH_SIZE], truncated[BATCH_SIZE];
    evc_standing endings[BATCH_SIZE];
} batch_fixture;

static batch_fixture open_batch_fixture(evc_autoreset mode) {
    batch_fixture fixture = {};
    assert_ok(evc_env_open("cartpole", EVC_PAIRS("max_steps=20"), &fixture.env));
    assert_ok(evc_batch_create(fixture.env, BATCH_SIZE, mode, nullptr, &fixture.batch));
    for (int i = 0; i < BATCH_SIZE; i++) {
        fixture.seeds[i] = evc_seed_in(EVC_TEST, (uint64_t)i);
    }
    return fixture;
}

static void close_batch_fixture(batch_fixture *fixture) {
    evc_batch_destroy(fixture->batch);
    evc_env_destroy(fixture->env);
}

static evc_status step_batch(batch_fixture *fixture) {
    evc_results results = {
        .observations = (float *)fixture->observations,
        .rewards = fixture->rewards,
        .terminated = fixture->terminated,
        .truncated = fixture->truncated,
        .final_observations = (float *)fixture->final_observations,
        .endings = fixture->endings,
    };
    return evc_batch_step(fixture->batch, fixture->actions, &results);
}

/* Steps `reference` with manual resets that emulate `mode`, and compares it with episode `i` of the
 * batch. */
static void assert_matches_reference(env_fixture *reference, const batch_fixture *fixture, int i,
                                     evc_autoreset mode) {
    if (reference->terminated || reference->truncated) {
        reset_fixture(reference, evc_seed_next(get_fixture_standing(reference).seed));
    } else {
        step_fixture(reference, fixture->actions[i]);
    }
    assert_near(fixture->rewards[i], reference->reward, 0);
    assert_int_equal(fixture->terminated[i], reference->terminated);
    assert_int_equal(fixture->truncated[i], reference->truncated);
    if (reference->terminated || reference->truncated) {
        assert_memory_equal(fixture->final_observations[i], reference->observation,
                            sizeof fixture->final_observations[i]);
        assert_int_equal(fixture->endings[i].seed, get_fixture_standing(reference).seed);
        assert_int_equal(fixture->endings[i].success, reference->truncated);
        if (mode == EVC_AUTORESET_SAME_STEP) {
            reset_fixture(reference, evc_seed_next(get_fixture_standing(reference).seed));
        }
    }
    assert_memory_equal(fixture->observations[i], reference->observation,
                        sizeof fixture->observations[i]);
}

TEST(autoreset_matches_manual_reset) {
    static env_fixture references[BATCH_SIZE];
    for (evc_autoreset mode = EVC_AUTORESET_SAME_STEP; mode <= EVC_AUTORESET_NEXT_STEP; mode++) {
        batch_fixture fixture = open_batch_fixture(mode);
        evc_stream stream = evc_stream_open(1, EVC_FOR_SOLVER, 0, 0);
        assert_ok(evc_batch_reset(fixture.batch, fixture.seeds, nullptr, nullptr));
        for (int i = 0; i < BATCH_SIZE; i++) {
            references[i] = open_fixture("cartpole", EVC_PAIRS("max_steps=20"), fixture.seeds[i]);
        }
        for (int step = 0; step < 100; step++) {
            sample_actions(references->info, &stream, BATCH_SIZE, fixture.actions);
            assert_ok(step_batch(&fixture));
            for (int i = 0; i < BATCH_SIZE; i++) {
                assert_matches_reference(&references[i], &fixture, i, mode);
            }
        }
        for (int i = 0; i < BATCH_SIZE; i++) {
            close_fixture(&references[i]);
        }
        close_batch_fixture(&fixture);
    }
}

TEST(reset_affects_only_masked_episodes) {
    batch_fixture fixture = open_batch_fixture(EVC_AUTORESET_DISABLED);
    bool mask[BATCH_SIZE] = {[20] = true};
    assert_ok(evc_batch_reset(fixture.batch, fixture.seeds, nullptr, nullptr));
    assert_ok(step_batch(&fixture));
    assert_ok(evc_batch_reset(fixture.batch, nullptr, mask, nullptr));
    for (size_t i = 0; i < BATCH_SIZE; i++) {
        evc_standing standing;
        assert_ok(evc_batch_standing(fixture.batch, i, &standing));
        assert_int_equal(standing.steps, !mask[i]);
        assert_int_equal(standing.seed,
                         mask[i] ? evc_seed_next(fixture.seeds[i]) : fixture.seeds[i]);
    }
    close_batch_fixture(&fixture);
}

TEST(invalid_calls_fail_without_side_effects) {
    batch_fixture fixture = open_batch_fixture(EVC_AUTORESET_DISABLED);
    evc_standing standing;
    evc_batch *rejected_batch;
    assert_fails(evc_batch_create(fixture.env, 0, 0, nullptr, &rejected_batch), EVC_BAD_ARGUMENT,
                 "1..");
    assert_fails(evc_batch_create(fixture.env, SIZE_MAX, 0, nullptr, &rejected_batch),
                 EVC_BAD_ARGUMENT, "1..");
    assert_fails(step_batch(&fixture), EVC_BAD_ORDER, "reset");
    assert_fails(evc_batch_reset(fixture.batch, nullptr, nullptr, nullptr), EVC_BAD_ORDER,
                 "with a seed");
    assert_ok(evc_batch_reset(fixture.batch, fixture.seeds, (bool[BATCH_SIZE]){true}, nullptr));
    assert_fails(step_batch(&fixture), EVC_BAD_ORDER, "episode 1 ");
    assert_ok(evc_batch_reset(fixture.batch, fixture.seeds, nullptr, nullptr));
    assert_fails(evc_batch_standing(fixture.batch, BATCH_SIZE, &standing), EVC_BAD_ARGUMENT,
                 "no episode");
    for (int32_t invalid_action = -1; invalid_action <= 2; invalid_action += 3) {
        fixture.actions[BATCH_SIZE - 1] = invalid_action;
        assert_fails(step_batch(&fixture), EVC_BAD_ARGUMENT, "episode 36 must be in 0..1");
    }
    assert_ok(evc_batch_standing(fixture.batch, 0, &standing));
    assert_int_equal(standing.steps, 0);
    fixture.actions[BATCH_SIZE - 1] = 0;
    while (step_batch(&fixture) == EVC_OK) {
        assert_ok(evc_batch_standing(fixture.batch, 0, &standing));
    }
    assert_fails(step_batch(&fixture), EVC_BAD_ORDER, "has ended");
    close_batch_fixture(&fixture);
}

TEST(observation_rows_of_any_size_match_single_episodes) {
    enum { MAX_RAY_COUNT = 16, MAX_ROW_SIZE = MAX_RAY_COUNT + 2 };
    for (int rays = 1; rays <= MAX_RAY_COUNT; rays++) {
        char option[16];
        snprintf(option, sizeof option, "rays=%d", rays);
        env_fixture reference = open_fixture("flappy", EVC_PAIRS("observation=rays", option), 0);
        size_t row_size = (size_t)reference.info->observation_size;
        float expected[BATCH_SIZE * MAX_ROW_SIZE], rows[BATCH_SIZE * MAX_ROW_SIZE];
        evc_batch *batch;
        assert_ok(
            evc_batch_create(reference.env, BATCH_SIZE, EVC_AUTORESET_DISABLED, nullptr, &batch));
        for (size_t i = 0; i < BATCH_SIZE; i++) {
            assert_true(step_fixture(&reference, i == 20));
            memcpy(expected + i * row_size, reference.observation, row_size * sizeof(float));
            assert_ok(evc_batch_copy(batch, i, reference.batch, 0));
        }
        assert_ok(evc_batch_observe(batch, rows));
        assert_memory_equal(rows, expected, BATCH_SIZE * row_size * sizeof(float));
        evc_batch_destroy(batch);
        close_fixture(&reference);
    }
}

TEST(snapshot_with_invalid_action_is_rejected) {
    for (int game = 0; evc_game_at(game); game++) {
        env_fixture reference = open_fixture(evc_game_at(game)->name, EVC_PAIRS("sticky=0.5"), 1);
        size_t size = evc_snapshot_size(reference.env), checksum_offset = size - sizeof(uint64_t);
        char *bytes = malloc(size);
        assert_ok(evc_batch_snapshot(reference.batch, 0, bytes));
        memcpy(bytes + checksum_offset - sizeof(float), &(float){2}, sizeof(float));
        memcpy(bytes + checksum_offset, &(uint64_t){evc_hash_bytes(0, bytes, checksum_offset)},
               sizeof(uint64_t));
        assert_fails(evc_batch_restore(reference.batch, 0, bytes, size), EVC_BAD_DATA, "an action");
        free(bytes);
        close_fixture(&reference);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(autoreset_matches_manual_reset),
        cmocka_unit_test(reset_affects_only_masked_episodes),
        cmocka_unit_test(invalid_calls_fail_without_side_effects),
        cmocka_unit_test(observation_rows_of_any_size_match_single_episodes),
        cmocka_unit_test(snapshot_with_invalid_action_is_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
