/* A run's checkpoint. The input's header selects a learner and a length, and its remainder is XORed
 * into a valid checkpoint, whose checksum is then recomputed. A checkpoint that loads must train.
 */
#include "base/hash.h"
#include "experiments/training/plan.h"
#include "experiments/training/results.h"

#include <stdio.h>

static constexpr int MAX_LEARNERS = 32;
static constexpr size_t HEADER_SIZE = 2;

typedef struct checkpoint_fixture {
    evc_run run;
    evc_buffer checkpoint;
} checkpoint_fixture;

static void require_ok(evc_status status) {
    if (status != EVC_OK) {
        abort();
    }
}

static void run_two_generations(evc_session *session) {
    for (int i = 0; i < 2; i++) {
        require_ok(evc_session_iterate(session));
        require_ok(evc_session_commit(session));
    }
}

static void create_fixture(checkpoint_fixture *fixture, const evc_method_info *method) {
    evc_settings settings = {};
    require_ok(evc_settings_set(&settings, "algo", method->name));
    const char *const small_run[][2] = {
        {"seed", "1"},       {"population", "4"},    {"episodes", "1"},      {"hidden", "none"},
        {"restart", "5000"}, {"test_episodes", "1"}, {"rollout_steps", "8"},
    };
    for (size_t i = 0; i < EVC_COUNT_OF(small_run); i++) {
        if (evc_learner_uses_setting(method, small_run[i][0])) {
            require_ok(evc_settings_set(&settings, small_run[i][0], small_run[i][1]));
        }
    }
    evc_request request = {.options = EVC_PAIRS("max_steps=4"),
                           .settings = evc_settings_pairs(&settings)};
    require_ok(evc_game_find("cartpole", &request.game));
    require_ok(evc_plan_run(&request, (evc_components){}, &fixture->run));
    evc_settings_free(&settings);
    evc_session *session;
    require_ok(evc_session_open(&fixture->run, (evc_components){}, nullptr, nullptr, &session));
    run_two_generations(session);
    require_ok(evc_session_save(session, &fixture->checkpoint));
    evc_session_close(session);
}

static const checkpoint_fixture *get_fixture(uint8_t selector) {
    static checkpoint_fixture fixtures[MAX_LEARNERS];
    int learner_count = 1;
    while (learner_count < MAX_LEARNERS && evc_learner_at(learner_count)) {
        learner_count++;
    }
    const int index = selector % learner_count;
    if (!fixtures[index].checkpoint.size) {
        create_fixture(&fixtures[index], evc_learner_at(index));
    }
    return &fixtures[index];
}

static void train_if_accepted(const evc_run *run, const evc_buffer *checkpoint) {
    evc_session *session;
    if (evc_session_open(run, (evc_components){}, checkpoint, nullptr, &session) != EVC_OK) {
        return;
    }
    evc_run finished_run = *run;
    evc_run_results results = {};
    require_ok(evc_compute_run_results(session, &finished_run, &results));
    evc_run_results_free(&results);
    run_two_generations(session);
    evc_session_close(session);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < HEADER_SIZE) {
        return 0;
    }
    const checkpoint_fixture *fixture = get_fixture(data[0]);
    const evc_buffer *original = &fixture->checkpoint;
    uint64_t checksum;
    const size_t length = data[1] < sizeof checksum ? original->size : data[1];
    uint8_t *mutated = calloc(length, 1);
    uint8_t *body = mutated + sizeof checksum;
    memcpy(mutated, original->items, length < original->size ? length : original->size);
    for (size_t i = 0; i < size - HEADER_SIZE && i < length - sizeof checksum; i++) {
        body[i] ^= data[HEADER_SIZE + i];
    }
    checksum = evc_hash_bytes(fixture->run.identity, body, length - sizeof checksum);
    memcpy(mutated, &checksum, sizeof checksum);
    train_if_accepted(&fixture->run, &(evc_buffer){.items = mutated, .size = length});
    free(mutated);
    return 0;
}
