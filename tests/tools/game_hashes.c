/* Prints the hash of a random rollout for each game and each set of options. */
#include "base/array.h"
#include "tests/support/random_rollout.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const option_sets[][5] = {
    {"frame_skip=1"},
    {"difficulty=easy"},
    {"difficulty=hard"},
    {"sticky=0.25", "frame_skip=3", "velocity=false"},
    {"observation=rays", "rays=19"},
    {"level=3"},
    {"action_set=full", "ramping=false", "frame_skip=2"},
};

int main(void) {
    for (int game_index = 0; evc_game_at(game_index); game_index++) {
        const evc_game *game = evc_game_at(game_index);
        for (size_t i = 0; i < EVC_COUNT_OF(option_sets); i++) {
            evc_env *env;
            uint64_t hash = 0;
            if (evc_env_create(game, option_sets[i], &env) != EVC_OK) {
                continue; /* this game does not have the option */
            }
            evc_status status = hash_random_rollout(env, 50, 50, 600, 1, &hash);
            evc_env_destroy(env);
            if (status != EVC_OK) {
                return 1;
            }
            printf("%s v%d %s %016" PRIx64 "\n", game->name, game->version, option_sets[i][0],
                   hash);
        }
    }
    return 0;
}
