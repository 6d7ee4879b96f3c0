#include "viewer/playback/episode.h"
#include "base/cancellation.h"
#include "viewer/playback/bindings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr int FADE_TICKS = 24;
/* Duration of the aiming animation, in games where one step is a whole shot. */
constexpr int AIM_TICKS = 16;

evc_status evc_playback_init(evc_episode_playback *playback, const evc_env *env, uint64_t seed,
                             const evc_network *network, evc_genome_view genome) {
    *playback = (evc_episode_playback){.env = env};
    EVC_TRY(evc_show_create(env, seed, &playback->show));
    if (!network) {
        return EVC_OK;
    }
    playback->action_limit = (size_t)(EVC_MAX_PLAYBACK_STEPS / evc_env_describe(env)->frame_skip);
    EVC_TRY(evc_network_check(network, env));
    playback->observation = calloc((size_t)network->inputs, sizeof *playback->observation);
    if (!playback->observation) {
        return evc_out_of_memory();
    }
    return evc_agent_create(network, genome.data, genome.size, &playback->agent);
}

evc_status evc_playback_record_agent(evc_episode_playback *playback, const evc_env *env,
                                     uint64_t seed, const evc_network *network,
                                     evc_genome_view genome) {
    EVC_TRY(evc_playback_init(playback, env, seed, network, genome));
    playback->recording = true;
    return evc_playback_run_to_end(playback, nullptr);
}

void evc_playback_free(evc_episode_playback *playback) {
    evc_show_destroy(playback->show);
    evc_agent_destroy(playback->agent);
    free(playback->observation);
    evc_buffer_free(&playback->action_log);
    *playback = (evc_episode_playback){};
}

void evc_playback_reset(evc_episode_playback *playback, uint64_t seed) {
    evc_show_reset(playback->show, seed);
    if (playback->agent) {
        evc_agent_reset(playback->agent);
    }
    if (playback->recording) {
        playback->action_log.size = 0;
    }
    *playback = (evc_episode_playback){
        .env = playback->env,
        .show = playback->show,
        .agent = playback->agent,
        .observation = playback->observation,
        .action_log = playback->action_log,
        .recording = playback->recording,
        .action_limit = playback->action_limit,
    };
}

static bool has_next_action(const evc_episode_playback *playback) {
    return playback->action_count < playback->action_limit;
}

static void select_action(evc_episode_playback *playback) {
    playback->previous_action = playback->action;
    if (playback->agent) {
        evc_show_observe(playback->show, playback->observation);
        evc_agent_act(playback->agent, playback->observation, &playback->action);
    } else {
        size_t action_size = evc_get_action_size(playback->env);
        const char *actions = playback->action_log.items;
        memcpy(&playback->action, actions + playback->action_count * action_size, action_size);
    }
}

static evc_status advance_frame(evc_episode_playback *playback, const evc_action *action,
                                int32_t *events) {
    if (action && evc_playback_needs_action(playback)) {
        EVC_TRY(evc_show_act(playback->show, action));
        if (playback->recording) {
            size_t action_size = evc_get_action_size(playback->env);
            EVC_TRY(evc_buffer_append(&playback->action_log, action, action_size));
        }
        playback->action_count++;
        playback->aim_ticks = 0;
    }
    const int32_t tick_events = evc_show_tick(playback->show);
    *events |= tick_events;
    playback->frame++;
    if (!playback->end_frame && evc_show_phase(playback->show) >= EVC_SHOW_ENDING) {
        playback->end_frame = playback->frame;
        playback->win_signalled = tick_events & EVC_EVENT_WIN;
    }
    return EVC_OK;
}

evc_status evc_playback_tick(evc_episode_playback *playback, int32_t *events) {
    if (!evc_playback_needs_action(playback) || !has_next_action(playback)) {
        return advance_frame(playback, nullptr, events);
    }
    if (!playback->aim_ticks) {
        select_action(playback);
    }
    if (evc_env_describe(playback->env)->game->launch) {
        playback->aim_ticks++;
        if (playback->aim_ticks <= AIM_TICKS) {
            return advance_frame(playback, nullptr, events);
        }
    }
    return advance_frame(playback, &playback->action, events);
}

evc_status evc_playback_tick_manually(evc_episode_playback *playback, const evc_action *action,
                                      int32_t *events) {
    /* The agent still observes, so that its recurrent state is current when it regains control. */
    if (action && playback->agent && evc_playback_needs_action(playback) && !playback->aim_ticks) {
        select_action(playback);
    }
    if (action) {
        playback->action = *action;
    }
    return advance_frame(playback, action, events);
}

bool evc_playback_is_finished(const evc_episode_playback *playback) {
    return evc_show_phase(playback->show) == EVC_SHOW_OVER ||
           (evc_playback_needs_action(playback) && !has_next_action(playback));
}

evc_status evc_playback_run_to_end(evc_episode_playback *playback, const volatile int *interrupt) {
    int32_t events = 0;
    while (!evc_playback_is_finished(playback)) {
        EVC_TRY(evc_check_cancellation(interrupt));
        EVC_TRY(evc_playback_tick(playback, &events));
    }
    return EVC_OK;
}

evc_playback_result evc_playback_get_result(const evc_episode_playback *playback) {
    if (!playback->end_frame) {
        return EVC_RESULT_UNFINISHED;
    }
    const evc_standing standing = evc_show_standing(playback->show);
    if (standing.success) {
        return EVC_RESULT_SUCCESS;
    }
    if (playback->win_signalled && evc_env_describe(playback->env)->game->score_only) {
        return EVC_RESULT_GOAL;
    }
    return standing.outcome == EVC_OUT_OF_TIME ? EVC_RESULT_TIME_LIMIT : EVC_RESULT_LOSS;
}

bool evc_playback_has_failed(const evc_episode_playback *playback) {
    const evc_playback_result result = evc_playback_get_result(playback);
    return result == EVC_RESULT_LOSS ||
           (result == EVC_RESULT_TIME_LIMIT && !evc_env_describe(playback->env)->game->score_only);
}

float evc_playback_get_opacity(const evc_episode_playback *playback) {
    if (!evc_playback_has_failed(playback)) {
        return 1;
    }
    return fmaxf(0, 1 - (float)(playback->frame - playback->end_frame) / FADE_TICKS);
}

void evc_playback_get_scene(const evc_episode_playback *playback, evc_scene *scene) {
    evc_show_scene(playback->show, scene);
    if (!playback->aim_ticks) {
        return;
    }
    float remaining = fmaxf(0, 1 - 1.5f * (float)playback->aim_ticks / AIM_TICKS);
    float origin = evc_get_aim_control(playback->env, playback->previous_action.controls);
    float target = evc_get_aim_control(playback->env, playback->action.controls);
    evc_set_aim_angle(playback->env, scene, target + (origin - target) * remaining * remaining);
}
