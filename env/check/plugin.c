/* Loading of games in shared libraries. */
#include "env/check/probe.h"
#include "env/core/registry.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

static evc_status find_builds(void *library, evc_game_builds *builds) {
    for (evc_simd level = EVC_BASELINE; level <= evc_simd_level(); level++) {
        char symbol[32];
        snprintf(symbol, sizeof symbol, "evc_game_%s", evc_simd_name(level));
        const evc_game *game = dlsym(library, symbol);
        if (!game) {
            continue;
        }
        if (game->abi != EVC_GAME_ABI) {
            return evc_fail(EVC_BAD_DATA, "the library has game ABI %d, expected %d; rebuild it",
                            game->abi, EVC_GAME_ABI);
        }
        builds->builds[level] = game;
        builds->game = game;
    }
    return builds->game ? EVC_OK : evc_fail(EVC_BAD_DATA, "the library defines no EVC_GAME");
}

static evc_status check_builds(const evc_game_builds *builds) {
    EVC_TRY(evc_check_descriptor(builds->game));
    evc_env *env;
    EVC_TRY(evc_env_create(builds->game, nullptr, &env));
    evc_env_destroy(env);
    return evc_invoke_check(evc_check_instruction_sets, builds, nullptr, false);
}

static evc_status load_library(const char *path, bool validates, evc_game_builds *builds) {
    *builds = (evc_game_builds){};
    char explicit_path[PATH_MAX]; /* dlopen would search the library path for a name without '/' */
    snprintf(explicit_path, sizeof explicit_path, "%s%s", strchr(path, '/') ? "" : "./", path);
    void *library = dlopen(explicit_path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        return evc_fail(EVC_NOT_FOUND, "cannot load a game: %s", dlerror());
    }
    evc_status status = find_builds(library, builds);
    if (status == EVC_OK && validates) {
        status = check_builds(builds);
    }
    if (status == EVC_OK) {
        return EVC_OK;
    }
    *builds = (evc_game_builds){};
    dlclose(library);
    return evc_fail(status, "%s: %s", path, evc_error());
}

evc_status evc_game_load(const char *path, const evc_game **game) {
    evc_game_builds builds;
    const evc_status status = load_library(path, true, &builds);
    *game = builds.game;
    return status;
}

evc_status evc_game_open_builds(const char *name_or_path, evc_game_builds *builds) {
    if (evc_is_game_path(name_or_path)) {
        return load_library(name_or_path, false, builds);
    }
    *builds = (evc_game_builds){};
    EVC_TRY(evc_game_find(name_or_path, &builds->game));
    for (evc_simd level = EVC_BASELINE; level <= evc_simd_level(); level++) {
        builds->builds[level] = evc_get_builtin_game(evc_find_builtin_index(builds->game), level);
    }
    return EVC_OK;
}
