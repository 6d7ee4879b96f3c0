/* A small grid game, for tests of the host. */
#pragma once

#include <evocade/game.h>

enum { GRID_GAME_CHANNELS = 3, GRID_GAME_LOSING_ACTION = 4 };

/* Returns a descriptor with the actions none, left, unused, right and quit; the minimal set omits
 * `unused`. Each step adds the full set's action index to the score, and `quit` ends the episode.
 */
evc_game make_grid_game(int rows, int columns, evc_element element);

/* Returns element `index` of the observation of level `seed` at the given score. */
float compute_grid_game_element(evc_element element, uint64_t seed, int32_t score, int index);
