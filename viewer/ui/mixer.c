#include "viewer/ui/mixer.h"
#include "base/hash.h"

#include <evocade/game.h>

#include <math.h>

/* A linear frequency sweep with a quadratic decay. Noise is sampled once in each period. */
typedef struct tone {
    int32_t event;
    double delay, duration; /* seconds */
    double start_hz, end_hz;
    double volume;
    bool noise;
} tone;

static const tone tones[] = {
    {.event = EVC_EVENT_FLAP,
     .duration = 0.10,
     .start_hz = 1500,
     .end_hz = 5000,
     .volume = 0.10,
     .noise = true},
    {.event = EVC_EVENT_FLAP, .duration = 0.09, .start_hz = 260, .end_hz = 470, .volume = 0.16},
    {.event = EVC_EVENT_JUMP, .duration = 0.17, .start_hz = 240, .end_hz = 720, .volume = 0.20},
    {.event = EVC_EVENT_COIN, .duration = 0.08, .start_hz = 1047, .end_hz = 1047, .volume = 0.16},
    {.event = EVC_EVENT_COIN,
     .delay = 0.06,
     .duration = 0.26,
     .start_hz = 1568,
     .end_hz = 1568,
     .volume = 0.16},
    {.event = EVC_EVENT_SHOT,
     .duration = 0.40,
     .start_hz = 2400,
     .end_hz = 300,
     .volume = 0.30,
     .noise = true},
    {.event = EVC_EVENT_SHOT, .duration = 0.30, .start_hz = 130, .end_hz = 40, .volume = 0.35},
    {.event = EVC_EVENT_HIT,
     .duration = 0.12,
     .start_hz = 5000,
     .end_hz = 900,
     .volume = 0.25,
     .noise = true},
    {.event = EVC_EVENT_HIT, .duration = 0.28, .start_hz = 220, .end_hz = 60, .volume = 0.30},
    {.event = EVC_EVENT_WIN, .duration = 0.14, .start_hz = 523, .end_hz = 523, .volume = 0.18},
    {.event = EVC_EVENT_WIN,
     .delay = 0.11,
     .duration = 0.14,
     .start_hz = 659,
     .end_hz = 659,
     .volume = 0.18},
    {.event = EVC_EVENT_WIN,
     .delay = 0.22,
     .duration = 0.14,
     .start_hz = 784,
     .end_hz = 784,
     .volume = 0.18},
    {.event = EVC_EVENT_WIN,
     .delay = 0.33,
     .duration = 0.50,
     .start_hz = 1047,
     .end_hz = 1047,
     .volume = 0.18},
    {},
};

static double compute_sample(const tone *sound, double time) {
    double fraction = time / sound->duration;
    double cycles = time * (sound->start_hz + (sound->end_hz - sound->start_hz) * fraction / 2);
    double wave = sound->noise ? 2 * evc_unit((uint32_t)evc_mix_bits((uint64_t)cycles)) - 1
                               : 0.8 * sin(2 * M_PI * cycles) + 0.2 * sin(6 * M_PI * cycles);
    /* A 3 ms attack avoids a click. */
    return wave * sound->volume * fmin(time / 0.003, 1) * (1 - fraction) * (1 - fraction);
}

void evc_mixer_start(evc_mixer *mixer, int32_t events) {
    mixer->active_events |= events & ((1 << EVC_VOICE_COUNT) - 1);
    for (int voice = 0; voice < EVC_VOICE_COUNT; voice++) {
        if (events >> voice & 1) {
            mixer->sample_positions[voice] = 0;
        }
    }
}

static float mix_next_sample(evc_mixer *mixer) {
    double sum = 0;
    int32_t active_events = 0;
    for (const tone *sound = tones; sound->event; sound++) {
        if (!(mixer->active_events & sound->event)) {
            continue;
        }
        double time =
            (double)mixer->sample_positions[__builtin_ctz(sound->event)] / EVC_SAMPLE_RATE -
            sound->delay;
        if (time >= sound->duration) {
            continue;
        }
        active_events |= sound->event;
        if (time > 0) {
            sum += compute_sample(sound, time);
        }
    }
    mixer->active_events = active_events;
    for (int voice = 0; voice < EVC_VOICE_COUNT; voice++) {
        mixer->sample_positions[voice] += active_events >> voice & 1;
    }
    return (float)tanh(sum);
}

void evc_mixer_fill(evc_mixer *mixer, float *samples, size_t count) {
    for (size_t i = 0; i < count; i++) {
        samples[i] = mixer->active_events ? mix_next_sample(mixer) : 0;
    }
}
