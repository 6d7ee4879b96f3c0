/* Tick-by-tick playback of one episode, whose actions come from an agent, an action log or the
 * user. */
#pragma once

#include "agents/network/genome.h"
#include "base/buffer.h"

#include <evocade/network.h>
#include <evocade/show.h>

/* An agent's default limit, in game steps: over four hours of any built-in game. */
constexpr int EVC_MAX_PLAYBACK_STEPS = 1000000;

typedef union evc_action {
    int32_t choice;
    float controls[EVC_MAX_CONTROLS];
} evc_action;

/* Returns the number of bytes of an evc_action that `env` reads. */
static inline size_t evc_get_action_size(const evc_env *env) {
    int control_count = evc_env_describe(env)->control_count;
    return control_count ? (size_t)control_count * sizeof(float) : sizeof(int32_t);
}

typedef struct evc_episode_playback {
    const evc_env *env;
    evc_show *show;
    evc_agent *agent;      /* selects the actions; if null, they are read from action_log */
    float *observation;    /* the agent's input buffer */
    evc_buffer action_log; /* packed actions, in the layout of evc_batch_step */
    bool recording;        /* actions are appended to action_log instead of read from it */
    size_t action_limit;   /* evc_playback_tick takes no action once action_count reaches this */
    size_t action_count;
    int frame;
    int end_frame;      /* the frame in which the episode ended, or 0 */
    int aim_ticks;      /* elapsed ticks of the aiming animation, or 0 */
    bool win_signalled; /* EVC_EVENT_WIN occurred in end_frame */
    evc_action action;
    evc_action previous_action;
} evc_episode_playback;

/* `network` is null for playback without an agent. Call evc_playback_free after a failure too. */
evc_status evc_playback_init(evc_episode_playback *playback, const evc_env *env, uint64_t seed,
                             const evc_network *network, evc_genome_view genome);
/* Initialises `playback` and runs the agent to the end of its episode, recording its actions. */
evc_status evc_playback_record_agent(evc_episode_playback *playback, const evc_env *env,
                                     uint64_t seed, const evc_network *network,
                                     evc_genome_view genome);
void evc_playback_free(evc_episode_playback *playback);
void evc_playback_reset(evc_episode_playback *playback, uint64_t seed);

/* Advances one tick, and adds its EVC_EVENT bits to `*events`. */
evc_status evc_playback_tick(evc_episode_playback *playback, int32_t *events);
/* Like evc_playback_tick, with the user's action. If `action` is null, no step begins. */
evc_status evc_playback_tick_manually(evc_episode_playback *playback, const evc_action *action,
                                      int32_t *events);
/* Ticks until evc_playback_is_finished. `interrupt` may be null. */
evc_status evc_playback_run_to_end(evc_episode_playback *playback, const volatile int *interrupt);

static inline bool evc_playback_needs_action(const evc_episode_playback *playback) {
    return evc_show_phase(playback->show) == EVC_SHOW_WAITING;
}

/* Returns whether the ending animation is complete or action_limit is reached. */
bool evc_playback_is_finished(const evc_episode_playback *playback);

typedef enum evc_playback_result {
    EVC_RESULT_UNFINISHED,
    EVC_RESULT_SUCCESS,
    EVC_RESULT_GOAL, /* a score-only game, which has no EVC_WON, ended with EVC_EVENT_WIN */
    EVC_RESULT_TIME_LIMIT,
    EVC_RESULT_LOSS,
} evc_playback_result;

evc_playback_result evc_playback_get_result(const evc_episode_playback *playback);
/* The step limit is a loss only in a game that has a success criterion. */
bool evc_playback_has_failed(const evc_episode_playback *playback);

/* Returns its opacity as a ghost, which falls from 1 to 0 after a loss. */
float evc_playback_get_opacity(const evc_episode_playback *playback);

/* Writes the current scene, including the aiming animation. */
void evc_playback_get_scene(const evc_episode_playback *playback, evc_scene *scene);
