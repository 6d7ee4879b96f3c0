#include "viewer/playback/group.h"

#include <evocade/rollout.h>

#include <stdlib.h>

void evc_group_clear(evc_playback_group *group) {
    for (int i = 0; i < group->count; i++) {
        evc_playback_free(&group->episodes[i]);
    }
    free(group->episodes);
    *group = (evc_playback_group){.env = group->env, .seed = group->seed};
}

evc_status evc_group_add_agent(evc_playback_group *group, const evc_network *network,
                               evc_genome_view genome) {
    if (!group->episodes) {
        group->episodes = calloc(EVC_MAX_GROUP_SIZE, sizeof *group->episodes);
    }
    if (!group->episodes) {
        return evc_out_of_memory();
    }
    evc_episode_playback *playback = &group->episodes[group->count];
    group->count++;
    return evc_playback_init(playback, group->env, group->seed, network, genome);
}

evc_status evc_group_add_action_log(evc_playback_group *group, const void *actions,
                                    size_t action_count) {
    EVC_TRY(evc_group_add_agent(group, nullptr, (evc_genome_view){}));
    evc_episode_playback *playback = &group->episodes[group->count - 1];
    playback->action_limit = action_count;
    return evc_buffer_append(&playback->action_log, actions,
                             action_count * evc_get_action_size(group->env));
}

/* In a survival game the leader must outlast its ghosts, because scrolling stops when it loses. */
static bool is_better_leader(const evc_game *game, const evc_episode *candidate,
                             const evc_episode *leader) {
    if (candidate->success != leader->success) {
        return candidate->success;
    }
    if (game->survival && candidate->steps != leader->steps) {
        return candidate->steps > leader->steps;
    }
    return candidate->reward > leader->reward;
}

static const void *get_genome(const void *genomes, size_t index, void *) {
    return ((const evc_genome_view *)genomes)[index].data;
}

static evc_status find_leader(const evc_playback_group *group, const evc_network *network,
                              const evc_genome_view *genomes, size_t genome_count,
                              size_t *leader_index) {
    evc_trial trial = {
        .members = {.count = genome_count, .get = get_genome, .source = genomes},
        .seeds = &group->seed,
        .seed_count = 1,
    };
    for (size_t i = 0; i < genome_count; i++) {
        EVC_TRY(evc_genome_check(network, genomes[i].data, genomes[i].size));
        if (genomes[i].size > trial.members.capacity) {
            trial.members.capacity = genomes[i].size;
        }
    }
    evc_evaluator *evaluator;
    EVC_TRY(evc_evaluator_create(group->env, network, nullptr, &evaluator));
    evc_episode episodes[EVC_MAX_GROUP_SIZE];
    evc_status status = evc_evaluate(evaluator, &trial, episodes);
    evc_evaluator_destroy(evaluator);
    EVC_TRY(status);
    const evc_game *game = evc_env_describe(group->env)->game;
    *leader_index = 0;
    for (size_t i = 1; i < genome_count; i++) {
        if (is_better_leader(game, &episodes[i], &episodes[*leader_index])) {
            *leader_index = i;
        }
    }
    return EVC_OK;
}

evc_status evc_group_add_population(evc_playback_group *group, const evc_network *network,
                                    const evc_genome_view *genomes, size_t genome_count) {
    size_t leader_index = 0;
    EVC_TRY(find_leader(group, network, genomes, genome_count, &leader_index));
    for (size_t i = 0; i < genome_count; i++) {
        EVC_TRY(evc_group_add_agent(group, network, genomes[(leader_index + i) % genome_count]));
    }
    return EVC_OK;
}

evc_status evc_group_measure_episode(evc_playback_group *group) {
    evc_episode_playback *leader = evc_group_get_leader(group);
    EVC_TRY(evc_playback_run_to_end(leader, nullptr));
    group->frame_count = leader->frame;
    group->final_standing = evc_show_standing(leader->show);
    evc_playback_reset(leader, group->seed);
    return EVC_OK;
}

evc_status evc_group_seek(evc_playback_group *group, int frame) {
    evc_episode_playback *leader = evc_group_get_leader(group);
    if (group->diverged) {
        evc_playback_reset(leader, group->seed);
    }
    group->diverged = false;
    for (int i = 0; i < group->count; i++) {
        if (group->episodes[i].frame > frame) {
            evc_playback_reset(&group->episodes[i], group->seed);
        }
    }
    int32_t events = 0;
    while (leader->frame < frame) {
        EVC_TRY(evc_playback_tick(leader, &events));
    }
    return EVC_OK;
}

/* A ghost that has faded out needs no further ticks. */
static bool is_lagging(const evc_playback_group *group, const evc_episode_playback *ghost) {
    return ghost->frame < evc_group_get_frame(group) && evc_playback_get_opacity(ghost) > 0;
}

evc_status evc_group_sync_ghosts(evc_playback_group *group, int64_t tick_budget) {
    int32_t events = 0;
    for (int i = 1; i < group->count && tick_budget > 0; i++) {
        while (is_lagging(group, &group->episodes[i])) {
            EVC_TRY(evc_playback_tick(&group->episodes[i], &events));
            tick_budget--;
        }
    }
    return EVC_OK;
}

bool evc_group_is_synced(const evc_playback_group *group) {
    for (int i = 1; i < group->count; i++) {
        if (is_lagging(group, &group->episodes[i])) {
            return false;
        }
    }
    return true;
}

int evc_group_count_survivors(const evc_playback_group *group) {
    int survivor_count = 0;
    for (int i = 0; i < group->count; i++) {
        survivor_count += !evc_playback_has_failed(&group->episodes[i]);
    }
    return survivor_count;
}
