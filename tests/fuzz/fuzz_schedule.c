/* The `schedule` setting and its ranges. The canonical text of an accepted one must be a fixed
 * point of parsing and formatting. */
#include "experiments/training/option_schedule.h"
#include "tests/fuzz/text_mutation.h"

static char *canonicalise_schedule(const char *text, const evc_env *env) {
    evc_option_schedule schedule;
    char *canonical = nullptr;
    if (evc_parse_schedule(text, env, &schedule) == EVC_OK && schedule.first.count) {
        (void)evc_format_schedule(&schedule, &canonical);
        (void)evc_advance_schedule(&schedule, 1, 3);
    }
    evc_free_schedule(&schedule);
    return canonical;
}

static void check_schedule(const char *text) {
    evc_env *env;
    if (evc_env_open("flappy", nullptr, &env) != EVC_OK) {
        abort();
    }
    char *first = canonicalise_schedule(text, env);
    char *second = first ? canonicalise_schedule(first, env) : nullptr;
    if (first && (!second || strcmp(first, second) != 0)) {
        abort();
    }
    free(first);
    free(second);
    evc_env_destroy(env);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    parse_mutated_sample("gap=140:96, gravity = 0.55:0.4..0.7,max_steps=1k:2_000", data, size,
                         check_schedule);
    return 0;
}
