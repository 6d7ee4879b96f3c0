/* Clocks, for progress reports and commit intervals. No genome depends on them. */
#pragma once

#include <time.h>

static inline double evc_read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline double evc_get_time(void) {
    return evc_read_clock(CLOCK_MONOTONIC);
}

/* Adds the seconds since `*start_time` to `*total`, and sets `*start_time` to the current time. */
static inline void evc_accumulate_time(double *start_time, double *total) {
    double now = evc_get_time();
    *total += now - *start_time;
    *start_time = now;
}
