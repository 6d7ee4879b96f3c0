/* The registry of built-in games. CMakeLists.txt generates EVC_GAMES. */
#include "env/core/registry.h"
#include "base/array.h"
#include "base/text.h"
#include "env/core/env.h"

#define X(name) EVC_DECLARE_VARIANTS(const evc_game, name);
EVC_GAMES
#undef X

enum { MAX_GAMES = 64 };

const evc_game *evc_get_builtin_game(int index, [[maybe_unused]] evc_simd level) {
#define X(name) EVC_GET_VARIANT(name, level),
    const evc_game *const games[] = {EVC_GAMES};
#undef X
    return index >= 0 && (size_t)index < EVC_COUNT_OF(games) ? games[index] : nullptr;
}

const evc_game *evc_game_at(int index) {
    return evc_get_builtin_game(index, evc_simd_level());
}

int evc_find_builtin_index(const evc_game *game) {
    for (int i = 0; evc_game_at(i); i++) {
        if (evc_game_at(i) == game) {
            return i;
        }
    }
    return -1;
}

evc_status evc_game_find(const char *name, const evc_game **game) {
    const char *names[MAX_GAMES + 1] = {};
    *game = nullptr;
    for (int i = 0; i < MAX_GAMES && evc_game_at(i); i++) {
        names[i] = evc_game_at(i)->name;
        if (evc_is_same_name(evc_make_span(name), names[i])) {
            *game = evc_game_at(i);
            return EVC_OK;
        }
    }
    return evc_fail_unknown("game", name, names);
}

bool evc_is_game_path(const char *name_or_path) {
    const char *extension = strrchr(name_or_path, '.');
    return strchr(name_or_path, '/') || (extension && strcmp(extension, ".so") == 0);
}

evc_status evc_game_open(const char *name_or_path, const evc_game **game) {
    return evc_is_game_path(name_or_path) ? evc_game_load(name_or_path, game)
                                          : evc_game_find(name_or_path, game);
}

evc_status evc_game_variable(const evc_game *game, const char *name, int *index) {
    const char *names[EVC_MAX_VARIABLES + 1] = {};
    for (*index = 0; game->variables[*index].name; ++*index) {
        names[*index] = game->variables[*index].name;
        if (evc_is_same_name(evc_make_span(name), names[*index])) {
            return EVC_OK;
        }
    }
    return evc_fail_unknown("variable", name, names);
}
