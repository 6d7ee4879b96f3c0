/* Detects a game that was edited without a new version, by replaying logged episodes. */
#pragma once

#include "agents/network/genome.h"

#include <evocade/store.h>

/* Replays the first episodes of `logged`, which `genome` played to their end, and fails with
 * EVC_BAD_DATA if a result differs. */
evc_status evc_check_logged_episodes(const evc_run *run, evc_evaluator *evaluator,
                                     evc_genome_view genome, const evc_played *logged,
                                     size_t count);
/* Checks the logged episodes of a player from `run`, unless its game is built in. */
evc_status evc_check_plugin_player(const evc_run *run, const evc_player *player);
