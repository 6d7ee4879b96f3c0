/* Runs a batch of 1,000 flappy episodes with a random policy.
 *
 *     cc random_play.c $(pkg-config --cflags --libs evocade-env) */
#include <evocade/env.h>

#include <stdio.h>
#include <stdlib.h>

enum { BATCH_SIZE = 1000, STEP_COUNT = 500 };

static evc_status run_random_policy(evc_batch *batch) {
    static uint64_t seeds[BATCH_SIZE];
    static int32_t actions[BATCH_SIZE];
    static bool terminated[BATCH_SIZE];
    static evc_standing endings[BATCH_SIZE];
    for (int i = 0; i < BATCH_SIZE; i++) {
        seeds[i] = (uint64_t)i;
    }
    EVC_TRY(evc_batch_reset(batch, seeds, NULL, NULL));

    /* An agent would also request .observations and .rewards. */
    evc_results results = {.terminated = terminated, .endings = endings};
    int crash_count = 0;
    double best_score = 0;
    for (int step = 0; step < STEP_COUNT; step++) {
        for (int i = 0; i < BATCH_SIZE; i++) {
            actions[i] = rand() % 20 == 0;
        }
        EVC_TRY(evc_batch_step(batch, actions, &results));
        for (int i = 0; i < BATCH_SIZE; i++) {
            crash_count += terminated[i];
            if (terminated[i] && endings[i].score > best_score) {
                best_score = endings[i].score;
            }
        }
    }
    printf("%d crashes, best score %g\n", crash_count, best_score);
    return EVC_OK;
}

int main(void) {
    evc_env *env = NULL;
    evc_batch *batch = NULL;
    evc_status status = evc_env_open("flappy", EVC_PAIRS("difficulty=easy"), &env);
    if (status == EVC_OK) {
        status = evc_batch_create(env, BATCH_SIZE, EVC_AUTORESET_SAME_STEP, NULL, &batch);
    }
    if (status == EVC_OK) {
        status = run_random_policy(batch);
    }
    if (status != EVC_OK) {
        fprintf(stderr, "%s\n", evc_error());
    }
    evc_batch_destroy(batch);
    evc_env_destroy(env);
    return status != EVC_OK;
}
