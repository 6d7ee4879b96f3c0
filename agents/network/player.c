#include "agents/network/player.h"
#include "agents/network/stored_env.h"

#include <stdlib.h>

void evc_player_free(evc_player *player) {
    evc_env_destroy(player->env);
    free(player->genome);
    free(player->label);
    free(player->algo);
    free(player->command);
    free(player->logged);
    free(player->lineage);
    *player = (evc_player){};
}

evc_status evc_free_player_on_failure(evc_player *player, evc_status status) {
    if (status != EVC_OK) {
        evc_player_free(player);
    }
    return status;
}

evc_status evc_replace_player_env(evc_player *player, evc_env *env) {
    evc_status status = evc_network_check(&player->network, env);
    evc_env_destroy(status == EVC_OK ? player->env : env);
    EVC_TRY(status);
    player->env = env;
    player->logged_count = 0;
    return EVC_OK;
}

evc_status evc_player_set(evc_player *player, evc_pairs options) {
    evc_env *env;
    if (!options || !*options) {
        return EVC_OK;
    }
    if (player->vector_type) {
        return evc_fail(EVC_BAD_ARGUMENT, "an external task takes no game options");
    }
    EVC_TRY(evc_create_env_variant(player->env, options, &env));
    return evc_replace_player_env(player, env);
}
