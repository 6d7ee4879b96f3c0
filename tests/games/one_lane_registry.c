/* The registry of the games compiled with EVC_LANES = 1. CMake defines ONE_LANE_GAMES as X(name)
 * for each. */
#include "base/array.h"
#include "tests/games/episode_hash.h"

#include <string.h>

static_assert(EVC_LANES == 1);

#define X(name) extern const evc_game EVC_VARIANT(name);
ONE_LANE_GAMES
#undef X

const evc_game *find_one_lane_game(const char *name) {
#define X(symbol) &EVC_VARIANT(symbol),
    static const evc_game *const games[] = {ONE_LANE_GAMES};
#undef X
    for (size_t i = 0; i < EVC_COUNT_OF(games); i++) {
        if (strcmp(games[i]->name, name) == 0) {
            return games[i];
        }
    }
    return nullptr;
}
