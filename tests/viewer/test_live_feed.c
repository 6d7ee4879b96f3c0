/* The pacing of a replay screen during training, with a fake trainer and loader. */
#include "tests/viewer/input_driver.h"
#include "viewer/screens/replay/screen.h"

/* Longer than a generation of flappy with no flap. */
constexpr int SLICE_TICKS = 200;

typedef struct live_fixture {
    evc_replay_model model;
    evc_replay_screen *screen;
    int64_t trained_generation;
    int64_t max_population_generation; /* later populations never finish loading; 0 for no limit */
} live_fixture;

static live_fixture fixture;

static evc_status append_history(void *, evc_replay_screen *) {
    for (int64_t generation = evc_replay_get_last_generation(&fixture.model) + 1;
         generation <= fixture.trained_generation; generation++) {
        EVC_TRY(evc_append_scores(&fixture.model.history,
                                  (evc_generation_scores){.generation = generation}));
    }
    return EVC_OK;
}

static evc_status start_load(void *, int64_t, evc_group_mode) {
    return EVC_OK;
}

static evc_status poll_load(void *, bool *finished) {
    static const int32_t actions[SLICE_TICKS] = {};
    const evc_replay_screen *screen = fixture.screen;
    *finished = screen->pending_mode != EVC_GROUP_POPULATION ||
                !fixture.max_population_generation ||
                screen->pending_generation <= fixture.max_population_generation;
    if (!*finished) {
        return EVC_OK;
    }
    fixture.model.generation = screen->pending_generation;
    fixture.model.mode = screen->pending_mode;
    evc_group_clear(&fixture.model.group);
    EVC_TRY(evc_group_add_action_log(&fixture.model.group, actions, SLICE_TICKS));
    return evc_group_measure_episode(&fixture.model.group);
}

static int create_fixture(void **) {
    fixture = (live_fixture){.model = {.run_id = 1, .mode = EVC_GROUP_POPULATION}};
    assert_ok(evc_env_open("flappy", nullptr, &fixture.model.env));
    fixture.model.group.env = fixture.model.env;
    assert_ok(evc_group_add_action_log(&fixture.model.group, nullptr, 0));
    const evc_replay_config config = {
        .model = &fixture.model,
        .loader = {.start = start_load, .poll = poll_load},
        .feed = {.update = append_history},
        .show_network = true,
        .auto_advance = true,
    };
    assert_ok(evc_replay_screen_create(&config, &fixture.screen));
    return 0;
}

static int destroy_fixture(void **) {
    evc_replay_screen_destroy(fixture.screen);
    evc_replay_model_free(&fixture.model);
    return 0;
}

/* Returns the generation that is displayed next, or the current one after `max_ticks`. */
static int64_t wait_for_next_generation(int max_ticks) {
    const int64_t generation = fixture.model.generation;
    for (int tick = 0; tick < max_ticks && fixture.model.generation == generation; tick++) {
        run_ticks(&fixture.screen->base, 1);
    }
    return fixture.model.generation;
}

TEST(it_starts_at_generation_1_however_far_training_is) {
    assert_int_equal(wait_for_next_generation(SLICE_TICKS), 0);
    assert_ok(evc_screen_draw(&fixture.screen->base, 0.25));
    fixture.trained_generation = 62;
    const int expected_generations[] = {1, 2, 3, 4, 6, 8, 11, 14, 18, 23, 29, 37, 47, 59, 62};
    for (size_t i = 0; i < EVC_COUNT_OF(expected_generations); i++) {
        assert_int_equal(wait_for_next_generation(SLICE_TICKS), expected_generations[i]);
        assert_int_equal(fixture.model.mode, EVC_GROUP_POPULATION);
    }
}

TEST(auto_advance_waits_for_the_trainer_and_ends_with_it) {
    fixture.trained_generation = 1;
    assert_int_equal(wait_for_next_generation(SLICE_TICKS), 1);
    assert_int_equal(wait_for_next_generation(SLICE_TICKS), 1);
    fixture.trained_generation = 2;
    assert_int_equal(wait_for_next_generation(2), 2);
    fixture.screen->feed = (evc_live_feed){};
    run_ticks(&fixture.screen->base, 1);
    assert_false(fixture.screen->auto_advance);
}

TEST(a_step_stops_auto_advance_which_resumes_from_there) {
    fixture.trained_generation = 10;
    assert_int_equal(wait_for_next_generation(SLICE_TICKS), 1);
    const int keys[] = {']', 'j', '[', 'e', '9'};
    const int expected_generations[] = {2, 4, 3, 4, 10};
    for (size_t i = 0; i < EVC_COUNT_OF(keys); i++) {
        tap_key(&fixture.screen->base, keys[i]);
        assert_int_equal(wait_for_next_generation(SLICE_TICKS), expected_generations[i]);
        assert_int_equal(fixture.screen->auto_advance, i >= 3);
    }
}

TEST(a_slow_population_is_replaced_by_its_best_member) {
    fixture.trained_generation = 10;
    fixture.max_population_generation = 1;
    assert_int_equal(wait_for_next_generation(SLICE_TICKS), 1);
    assert_int_equal(wait_for_next_generation(SLICE_TICKS + 10 * 60), 2);
    assert_int_equal(fixture.model.mode, EVC_GROUP_SINGLE);
}

TEST(the_history_is_bounded_and_keeps_early_rows_and_the_last) {
    fixture.trained_generation = 10'000'000;
    assert_ok(append_history(nullptr, fixture.screen));
    assert_in_range(fixture.model.history.count, 500, 4500);
    assert_int_equal(fixture.model.history.items[499].generation, 500);
    assert_int_equal(evc_replay_get_last_generation(&fixture.model), 10'000'000);
}

#define LIVE_TEST(name) cmocka_unit_test_setup_teardown(name, create_fixture, destroy_fixture)

int main(void) {
    const struct CMUnitTest tests[] = {
        LIVE_TEST(it_starts_at_generation_1_however_far_training_is),
        LIVE_TEST(auto_advance_waits_for_the_trainer_and_ends_with_it),
        LIVE_TEST(a_step_stops_auto_advance_which_resumes_from_there),
        LIVE_TEST(a_slow_population_is_replaced_by_its_best_member),
        LIVE_TEST(the_history_is_bounded_and_keeps_early_rows_and_the_last),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
