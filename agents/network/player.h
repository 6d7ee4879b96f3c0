/* Operations shared by the code that loads players. */
#pragma once

#include <evocade/genome_file.h>

/* Makes `env` the player's environment if its network fits. Always takes ownership of `env`. */
evc_status evc_replace_player_env(evc_player *player, evc_env *env);

/* Frees the player unless `status` is EVC_OK. Returns `status`. */
evc_status evc_free_player_on_failure(evc_player *player, evc_status status);
