#include "viewer/platform/sdl/library.h"

#include <dlfcn.h>

evc_status evc_sdl_init_subsystem(evc_sdl *sdl, Uint32 subsystem) {
    static const struct {
        const char *name;
        size_t offset;
    } functions[] = {
#define ROW(function) {.name = "SDL_" #function, .offset = offsetof(evc_sdl, function)},
        EVC_SDL_FUNCTIONS(ROW)};
    void *library = dlopen(EVC_SDL_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
        return evc_fail(EVC_SYSTEM, "a window needs SDL2 (%s)", dlerror());
    }
    for (size_t i = 0; i < SDL_arraysize(functions); i++) {
        void *address = dlsym(library, functions[i].name);
        if (!address) {
            return evc_fail(EVC_SYSTEM, "a window needs a newer SDL2 (%s)", dlerror());
        }
        memcpy((char *)sdl + functions[i].offset, &address, sizeof address);
    }
    sdl->SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    if (sdl->InitSubSystem(subsystem) < 0) {
        return evc_fail(EVC_SYSTEM, "SDL_InitSubSystem failed: %s", sdl->GetError());
    }
    return EVC_OK;
}
