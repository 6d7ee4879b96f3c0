/* A test fixture with one episode. Its functions fail the test on any error. */
#pragma once

#include "tests/support/check.h"
#include "tests/support/random_rollout.h"

enum { MAX_OBSERVATION_SIZE = EVC_MAX_SENSES + 3 * EVC_MAX_RAYS };

typedef struct env_fixture {
    evc_env *env;
    const evc_env_info *info;
    evc_batch *batch;
    /* From the latest reset or step. */
    float observation[MAX_OBSERVATION_SIZE], reward;
    bool terminated, truncated;
} env_fixture;

env_fixture open_fixture(const char *game, evc_pairs options, uint64_t seed);
void close_fixture(env_fixture *fixture);
void reset_fixture(env_fixture *fixture, uint64_t seed);

/* Both return true until the episode ends. */
bool step_with_action(env_fixture *fixture, const void *action);
bool step_fixture(env_fixture *fixture, int32_t action);

double get_fixture_variable(const env_fixture *fixture, const char *variable);
/* Writes directly to the game state, to set up a test case. */
void set_fixture_variable(env_fixture *fixture, const char *variable, double value);
evc_standing get_fixture_standing(const env_fixture *fixture);
/* Valid until the next call. */
const evc_scene *get_fixture_scene(const env_fixture *fixture);

/* Samples option values: each is the default, a bound of its range, or uniform in its range. */
evc_settings sample_options(const evc_option *table, evc_stream *stream);
