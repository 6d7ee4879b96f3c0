/* A genome's training history, which runs that start from it inherit. */
#pragma once

#include <evocade/player.h>

/* Sets the player's `lineage` and `training_steps` from `run`, which it was loaded from.
 * `generation` is the one that was requested, or 0 for the champion or an elite. */
evc_status evc_set_player_lineage(evc_store *store, const evc_run *run, int64_t generation,
                                  evc_player *player);
/* The same for the champion, which needs no store. */
evc_status evc_set_champion_lineage(const evc_run *run, evc_player *player);
/* Sets the `lineage` and `inherited_steps` of a run that starts from `player`. */
evc_status evc_inherit_lineage(const evc_player *player, evc_run *run);
