/* The replay of an external task, from the frames that its environment draws. */
#pragma once

#include "agents/rollout/vector/vector.h"

#include <evocade/replay.h>

/* Plays one whole episode of player->vector_type, and encodes the part that `look` selects. A null
 * `seed` selects the player's first logged episode, or the first test level. */
evc_status evc_write_task_replay(const evc_player *player, const uint64_t *seed,
                                 const evc_replay_look *look, evc_format format, FILE *file,
                                 evc_played *result);
