/* Plays the mixer's output on the default audio device. */
#pragma once

#include <stdint.h>

typedef struct evc_audio_device evc_audio_device;

/* Returns null if there is no device. The other functions do nothing with a null device. */
evc_audio_device *evc_audio_open(void);
void evc_audio_close(evc_audio_device *audio);
/* Starts the sound of each EVC_EVENT bit in `events`. */
void evc_audio_play(evc_audio_device *audio, int32_t events);
