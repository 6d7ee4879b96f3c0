/* Reads the corrected archive of a stored run. */
#pragma once

#include <evocade/player.h>

/* Sets the genome and generation of `player` to those of the elite in `cell`, "COLUMN,ROW". */
evc_status evc_read_elite(evc_store *store, const evc_run *run, const evc_game *game,
                          const char *cell, evc_player *player);
