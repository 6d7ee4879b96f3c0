#include "tests/support/env_fixture.h"
#include "env/check/probe.h"

env_fixture open_fixture(const char *game, evc_pairs options, uint64_t seed) {
    env_fixture fixture = {};
    assert_ok(evc_env_open(game, options, &fixture.env));
    fixture.info = evc_env_describe(fixture.env);
    assert_ok(evc_batch_create(fixture.env, 1, EVC_AUTORESET_DISABLED, nullptr, &fixture.batch));
    reset_fixture(&fixture, seed);
    return fixture;
}

void close_fixture(env_fixture *fixture) {
    evc_batch_destroy(fixture->batch);
    evc_env_destroy(fixture->env);
}

void reset_fixture(env_fixture *fixture, uint64_t seed) {
    assert_ok(evc_batch_reset(fixture->batch, &seed, nullptr, fixture->observation));
    fixture->reward = 0;
    fixture->terminated = false;
    fixture->truncated = false;
}

bool step_with_action(env_fixture *fixture, const void *action) {
    evc_results results = {.observations = fixture->observation,
                           .rewards = &fixture->reward,
                           .terminated = &fixture->terminated,
                           .truncated = &fixture->truncated};
    assert_ok(evc_batch_step(fixture->batch, action, &results));
    return !fixture->terminated && !fixture->truncated;
}

bool step_fixture(env_fixture *fixture, int32_t action) {
    return step_with_action(fixture, &action);
}

static const evc_variable *find_variable(const env_fixture *fixture, const char *name) {
    int index;
    assert_ok(evc_game_variable(fixture->info->game, name, &index));
    return &fixture->info->game->variables[index];
}

double get_fixture_variable(const env_fixture *fixture, const char *variable) {
    double values[EVC_MAX_VARIABLES];
    assert_ok(evc_batch_variables(fixture->batch, 0, values));
    return values[find_variable(fixture, variable) - fixture->info->game->variables];
}

void set_fixture_variable(env_fixture *fixture, const char *variable, double value) {
    const evc_variable *descriptor = find_variable(fixture, variable);
    void *cell = (char *)evc_block_get_state(fixture->batch->blocks) + descriptor->offset;
    if (descriptor->type == EVC_FLOAT) {
        *(float *)cell = (float)value;
    } else {
        *(int32_t *)cell = (int32_t)value;
    }
}

evc_standing get_fixture_standing(const env_fixture *fixture) {
    evc_standing standing;
    assert_ok(evc_batch_standing(fixture->batch, 0, &standing));
    return standing;
}

const evc_scene *get_fixture_scene(const env_fixture *fixture) {
    static evc_scene scene;
    assert_ok(evc_batch_scene(fixture->batch, 0, &scene));
    return &scene;
}

evc_settings sample_options(const evc_option *table, evc_stream *stream) {
    evc_settings settings = {};
    assert_ok(evc_sample_options(table, stream, &settings));
    return settings;
}
