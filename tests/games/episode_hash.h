/* Runs episodes directly through a game's descriptor. episode_hash.c is compiled twice: with the
 * default EVC_LANES, and with EVC_LANES = 1 together with the games' sources. */
#pragma once

#include <evocade/game.h>

/* Hash of the observations, rewards, outcomes and events of one episode of random actions in the
 * block's last lane. The other lanes play other levels with other actions. */
typedef uint64_t episode_hasher(const evc_game *game, const void *config, uint64_t seed);
episode_hasher hash_episode_baseline;
__attribute__((visibility("default"))) episode_hasher hash_episode_one_lane;

/* The built-in game `name`, compiled with EVC_LANES = 1, or nullptr. */
__attribute__((visibility("default"))) const evc_game *find_one_lane_game(const char *name);
