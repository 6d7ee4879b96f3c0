#include "bench/measure.h"
#include "base/clock.h"

#include <stdio.h>

static const evc_option config_options[] = {
    {EVC_FIELD(benchmark_config, game, "flappy", "")},
    {EVC_FIELD(benchmark_config, method, "ga", "")},
    {EVC_FIELD(benchmark_config, hidden, "16", "")},
    {EVC_NUMBER(benchmark_config, size, "4096", 1, EVC_MAX_BATCH,
                "of a batch, population or flock")},
    {EVC_NUMBER(benchmark_config, episodes, "1", 1, 1000, "")},
    {EVC_NUMBER(benchmark_config, dimensions, "100", 1, 1e6, "")},
    {EVC_NUMBER(benchmark_config, threads, "1", 0, EVC_MAX_THREADS, "")},
    {EVC_FIELD(benchmark_config, recurrent, "false", "")},
    {EVC_NUMBER(benchmark_config, seconds, "0.2", 0, 1000, "")},
    {},
};

static const struct {
    const char *name;
    void (*measure)(const benchmark_config *config);
} cases[] = {
    {.name = "batch", .measure = measure_batch},
    {.name = "rollout", .measure = measure_rollout},
    {.name = "optimizer", .measure = measure_optimizer},
    {.name = "xor", .measure = measure_xor},
    {.name = "flock", .measure = measure_flock},
    {.name = "sgemm", .measure = measure_sgemm},
    {.name = "arithmetic", .measure = measure_arithmetic},
    {.name = "memory", .measure = measure_memory},
};

void require_ok(evc_status status) {
    if (status == EVC_OK) {
        return;
    }
    fprintf(stderr, "measure: %s\n", evc_error());
    exit(1);
}

void *allocate_or_exit(size_t size) {
    void *memory = evc_allocate_aligned(size);
    require_ok(memory ? EVC_OK : evc_out_of_memory());
    return memory;
}

void print_figure(const char *name, double value) {
    printf(", \"%s\": %.6g", name, value);
}

void print_rate(const benchmark_config *config, double (*work)(void *context), void *context) {
    work(context); /* warms the caches */
    const double start = evc_get_time();
    double work_count = 0;
    double elapsed;
    do {
        work_count += work(context);
        elapsed = evc_get_time() - start;
    } while (elapsed < config->seconds);
    printf("{\"simd\": \"%s\"", evc_simd_name(evc_simd_level()));
    print_figure("rate", work_count / elapsed);
}

int main(int count, char **words) {
    benchmark_config config = {};
    for (int i = 2; i < count && !config.options; i++) {
        if (strcmp(words[i], "--") == 0) {
            words[i] = nullptr;
            config.options = (evc_pairs)words + i + 1;
        }
    }
    for (size_t i = 0; count > 1 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(words[1], cases[i].name) != 0) {
            continue;
        }
        require_ok(evc_options_preset(config_options, &config));
        require_ok(evc_options_apply(config_options, "measure", (evc_pairs)words + 2, &config));
        cases[i].measure(&config);
        puts("}");
        return 0;
    }
    fputs("usage: measure CASE KEY=VALUE... [-- OPTION=VALUE...]\n", stderr);
    return 2;
}
