/* Episodes that play the same level in lockstep. The camera follows the first, the leader, and the
 * others are drawn as ghosts. */
#pragma once

#include "viewer/playback/episode.h"

constexpr int EVC_MAX_GROUP_SIZE = 1000;

/* Initialise `env` and `seed`, and zero the other fields. */
typedef struct evc_playback_group {
    const evc_env *env;
    uint64_t seed;
    evc_episode_playback *episodes;
    int count;
    /* Of the leader's episode; set by evc_group_measure_episode. */
    int frame_count;
    evc_standing final_standing;
    bool diverged; /* the user has taken control, so the leader has left that episode */
} evc_playback_group;

/* Frees the episodes, and preserves `env` and `seed`. */
void evc_group_clear(evc_playback_group *group);

evc_status evc_group_add_agent(evc_playback_group *group, const evc_network *network,
                               evc_genome_view genome);
/* Adds an episode that replays a copy of `actions`. */
evc_status evc_group_add_action_log(evc_playback_group *group, const void *actions,
                                    size_t action_count);
/* Fills an empty group with at most EVC_MAX_GROUP_SIZE agents. The best on the level leads. */
evc_status evc_group_add_population(evc_playback_group *group, const evc_network *network,
                                    const evc_genome_view *genomes, size_t genome_count);

/* Runs the leader to the end to set `frame_count` and `final_standing`, then rewinds it. */
evc_status evc_group_measure_episode(evc_playback_group *group);

/* Moves the leader to `frame` of its original episode. evc_group_sync_ghosts moves the ghosts. */
evc_status evc_group_seek(evc_playback_group *group, int frame);
/* Advances ghosts to the leader's frame, until about `tick_budget` ticks are spent in total. A
 * ghost that lags is hidden, so a screen can spread a long seek over several frames. */
evc_status evc_group_sync_ghosts(evc_playback_group *group, int64_t tick_budget);
bool evc_group_is_synced(const evc_playback_group *group);

static inline evc_episode_playback *evc_group_get_leader(const evc_playback_group *group) {
    return &group->episodes[0];
}

static inline int evc_group_get_frame(const evc_playback_group *group) {
    return evc_group_get_leader(group)->frame;
}

/* Returns the number of episodes that have not been lost. */
int evc_group_count_survivors(const evc_playback_group *group);
