#pragma once

#include <evocade/train.h>

/* Replaces the player's genome with the log's, appends the log's episodes, validation first, and
 * frees the log. */
evc_status evc_move_log_to_player(const evc_run *run, evc_generation_log *log, evc_player *player);
