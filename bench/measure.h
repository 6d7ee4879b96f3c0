/* `measure CASE KEY=VALUE... [-- OPTION=VALUE...]` times one case in C and prints the result as
 * JSON. The options after "--" are the game's or the method's. bench/run.py runs it. */
#pragma once

#include "base/cpu.h"

#include <evocade/env.h>

typedef struct benchmark_config {
    const char *game, *method, *hidden;
    int32_t size, episodes, dimensions, threads;
    bool recurrent;
    double seconds;
    evc_pairs options;
} benchmark_config;

/* Calls `work`, which returns the number of units it processed, for config->seconds, and prints
 * their rate. */
void print_rate(const benchmark_config *config, double (*work)(void *context), void *context);
void print_figure(const char *name, double value);

/* A benchmark has no state to save, so any failure exits. */
void require_ok(evc_status status);
void *allocate_or_exit(size_t size);

void measure_batch(const benchmark_config *config);
void measure_rollout(const benchmark_config *config);
void measure_optimizer(const benchmark_config *config);
void measure_xor(const benchmark_config *config);
void measure_flock(const benchmark_config *config);
void measure_sgemm(const benchmark_config *config);
void measure_arithmetic(const benchmark_config *config);
void measure_memory(const benchmark_config *config);

/* Runs unfused multiply-adds from the L1 cache, and returns their count. */
typedef double peak_kernel_fn(void *rows);
EVC_DECLARE_VARIANTS(peak_kernel_fn, run_peak_kernel);
enum { PEAK_ROWS = 128 };
