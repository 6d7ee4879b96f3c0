/* The registry of built-in games. */
#pragma once

#include <evocade/env.h>

/* Like evc_game_at, for the build for `level`. */
const evc_game *evc_get_builtin_game(int index, evc_simd level);
/* Returns the index for which evc_game_at returns `game`, or -1 for a plug-in. */
int evc_find_builtin_index(const evc_game *game);

/* Whether evc_game_open would load a library. */
bool evc_is_game_path(const char *name_or_path);
