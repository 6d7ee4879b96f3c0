/* SDL2 is loaded on demand, because loading it and its dependencies takes longer than most
 * commands. */
#pragma once

#include <evocade/status.h>

#define SDL_MAIN_HANDLED
#define SDL_DISABLE_IMMINTRIN_H
#include <SDL.h>

#define EVC_SDL_LIBRARY "libSDL2-2.0.so.0"

/* clang-format off */
#define EVC_SDL_FUNCTIONS(X) \
    X(InitSubSystem) X(QuitSubSystem) X(GetError) X(SetHint) X(GetCurrentVideoDriver) \
    X(GetDisplayUsableBounds) X(CreateWindow) X(DestroyWindow) X(SetWindowTitle) \
    X(SetWindowMinimumSize) X(GetWindowSize) X(SetWindowSize) X(GetWindowFlags) \
    X(SetWindowFullscreen) X(SetWindowData) X(GetWindowData) X(GetWindowFromID) \
    X(CreateRenderer) X(DestroyRenderer) X(GetRendererOutputSize) X(RenderClear) X(RenderCopy) \
    X(RenderPresent) X(CreateTexture) X(DestroyTexture) X(UpdateTexture) X(PollEvent) \
    X(GetNumAudioDevices) X(OpenAudioDevice) X(CloseAudioDevice) X(PauseAudioDevice) \
    X(LockAudioDevice) X(UnlockAudioDevice)
/* clang-format on */

typedef struct evc_sdl {
#define EVC_SDL_FIELD(name) typeof(SDL_##name) *(name);
    EVC_SDL_FUNCTIONS(EVC_SDL_FIELD)
} evc_sdl;

/* Resolves the function table and initialises `subsystem`, which the caller must later quit. */
evc_status evc_sdl_init_subsystem(evc_sdl *sdl, Uint32 subsystem);
