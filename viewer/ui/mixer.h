/* Synthesises the games' sound effects from frequency sweeps and noise. */
#pragma once

#include <stddef.h>
#include <stdint.h>

constexpr int EVC_SAMPLE_RATE = 44100;
constexpr int EVC_VOICE_COUNT = 6;

/* One voice for each EVC_EVENT bit. Zero-initialise it. */
typedef struct evc_mixer {
    int32_t active_events; /* EVC_EVENT bits */
    int32_t sample_positions[EVC_VOICE_COUNT];
} evc_mixer;

/* Restarts the voice of each event in `events`. */
void evc_mixer_start(evc_mixer *mixer, int32_t events);
/* Writes the next `count` samples, each in -1..1. */
void evc_mixer_fill(evc_mixer *mixer, float *samples, size_t count);
