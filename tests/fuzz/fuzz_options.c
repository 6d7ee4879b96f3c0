/* The input is one byte that selects the game, then one KEY=VALUE per line. Accepted options must
 * run, and their recorded settings must recreate the same environment. */
#include "env/core/env.h"
#include "tests/support/random_rollout.h"

#include <evocade/network.h>

enum { MAX_PAIRS = 16 };

static void check_options(const evc_game *game, evc_pairs pairs) {
    evc_env *env, *recreated;
    uint64_t hash;
    if (evc_env_recreate(game, pairs, &env) != EVC_OK) {
        return;
    }
    if (evc_env_recreate(game, env->info.settings, &recreated) != EVC_OK) {
        abort();
    }
    if (recreated->identity != env->identity) {
        abort();
    }
    if (hash_random_rollout(env, 1, 1, 1 + 30 / env->info.frame_skip, 1, &hash) != EVC_OK) {
        abort();
    }
    evc_env_destroy(recreated);
    evc_env_destroy(env);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const evc_game *game = size ? evc_game_at(data[0] % 16) : nullptr;
    if (!game) {
        return 0;
    }
    char *text = strndup((const char *)data + 1, size - 1), *remaining = text;
    const char *pairs[MAX_PAIRS + 1] = {};
    evc_network network = {.inputs = 4, .outputs = 2};
    if (evc_network_set_hidden(&network, text) == EVC_OK) {
        (void)evc_network_check(&network, nullptr);
    }
    for (int i = 0; i < MAX_PAIRS && remaining; i++) {
        pairs[i] = strsep(&remaining, "\n");
    }
    check_options(game, pairs);
    free(text);
    return 0;
}
