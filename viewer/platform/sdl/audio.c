#include "viewer/platform/sdl/audio.h"
#include "viewer/platform/sdl/library.h"
#include "viewer/ui/mixer.h"

#include <stdlib.h>

struct evc_audio_device {
    evc_sdl sdl;
    SDL_AudioDeviceID device_id;
    evc_mixer mixer;
};

static void fill_audio_buffer(void *mixer, Uint8 *samples, int byte_count) {
    evc_mixer_fill(mixer, (float *)samples, (size_t)byte_count / sizeof(float));
}

evc_audio_device *evc_audio_open(void) {
    evc_audio_device *audio = calloc(1, sizeof *audio);
    if (!audio || evc_sdl_init_subsystem(&audio->sdl, SDL_INIT_AUDIO) != EVC_OK) {
        free(audio);
        return nullptr;
    }
    SDL_AudioSpec requested_spec = {.freq = EVC_SAMPLE_RATE,
                                    .format = AUDIO_F32SYS,
                                    .channels = 1,
                                    .samples = 512,
                                    .callback = fill_audio_buffer,
                                    .userdata = &audio->mixer};
    /* ALSA prints many errors to stderr when asked to open a device that does not exist. */
    if (audio->sdl.GetNumAudioDevices(0) != 0) {
        audio->device_id = audio->sdl.OpenAudioDevice(nullptr, 0, &requested_spec, nullptr, 0);
    }
    if (!audio->device_id) {
        evc_audio_close(audio);
        return nullptr;
    }
    audio->sdl.PauseAudioDevice(audio->device_id, 0);
    return audio;
}

void evc_audio_close(evc_audio_device *audio) {
    if (!audio) {
        return;
    }
    if (audio->device_id) {
        audio->sdl.CloseAudioDevice(audio->device_id);
    }
    audio->sdl.QuitSubSystem(SDL_INIT_AUDIO);
    free(audio);
}

void evc_audio_play(evc_audio_device *audio, int32_t events) {
    if (!audio || !events) {
        return;
    }
    audio->sdl.LockAudioDevice(audio->device_id);
    evc_mixer_start(&audio->mixer, events);
    audio->sdl.UnlockAudioDevice(audio->device_id);
}
