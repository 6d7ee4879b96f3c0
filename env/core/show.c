/* Playback holds two copies of the episode. `simulation` takes only whole game steps, so it matches
 * a batch. `display` also takes the animation ticks within and after them. */
#include "env/core/batch.h"

#include <evocade/show.h>

typedef struct playback_state {
    evc_phase phase;
    int32_t frame;
    int remaining_steps; /* of frame_skip */
    bool is_mid_step;    /* inside a step of several ticks */
} playback_state;

struct evc_show {
    const evc_env *source_env; /* may have ranges */
    const evc_env *env;        /* the instance of the current level */
    evc_workspace *workspace;
    evc_block *simulation, *display;
    playback_state playback;
};

evc_status evc_show_create(const evc_env *env, uint64_t seed, evc_show **show) {
    *show = nullptr;
    evc_show *created = calloc(1, sizeof *created);
    if (!created) {
        return evc_out_of_memory();
    }
    *created = (evc_show){.source_env = env,
                          .workspace = evc_allocate_workspace(env),
                          .simulation = evc_allocate_aligned(2 * evc_get_max_block_size(env))};
    if (!created->workspace || !created->simulation) {
        evc_show_destroy(created);
        return evc_out_of_memory();
    }
    created->display = (evc_block *)((char *)created->simulation + evc_get_max_block_size(env));
    evc_show_reset(created, seed);
    *show = created;
    return EVC_OK;
}

void evc_show_destroy(evc_show *show) {
    if (!show) {
        return;
    }
    free(show->workspace);
    free(show->simulation);
    free(show);
}

static void sync_display(evc_show *show) {
    evc_block_copy_lane(show->env, show->display, 0, show->simulation, 0);
}

static void select_instance(evc_show *show, const evc_env *instance) {
    show->env = instance;
    evc_clear_block(instance, show->simulation);
    evc_clear_block(instance, show->display);
}

void evc_show_reset(evc_show *show, uint64_t seed) {
    select_instance(show, evc_env_get_instance(show->source_env, seed));
    evc_float_mode mode = evc_enter_default_float_mode();
    evc_block_reset(show->env, show->simulation, 0, seed);
    evc_restore_float_mode(mode);
    sync_display(show);
    show->playback = (playback_state){.phase = EVC_SHOW_WAITING};
}

evc_status evc_show_follow(evc_show *show, const evc_batch *batch, size_t index) {
    EVC_TRY(evc_batch_check_index(batch, index, true));
    const evc_episode_location episode = evc_batch_locate(batch, index);
    EVC_TRY(evc_check_same_spaces(show->source_env, episode.instance));
    select_instance(show, episode.instance);
    evc_block_copy_lane(show->env, show->simulation, 0, episode.block, episode.lane);
    sync_display(show);
    bool playing = show->simulation->outcome[0] == EVC_PLAYING;
    show->playback = (playback_state){.phase = playing ? EVC_SHOW_WAITING : EVC_SHOW_OVER,
                                      .frame = show->playback.frame};
    return EVC_OK;
}

evc_phase evc_show_phase(const evc_show *show) {
    return show->playback.phase;
}

void evc_show_observe(const evc_show *show, float *observation) {
    evc_float_mode mode = evc_enter_default_float_mode();
    evc_block_observe(show->env, show->simulation, 1, show->workspace);
    evc_restore_float_mode(mode);
    evc_copy_observation(show->env, show->workspace, 0, observation);
}

evc_status evc_show_act(evc_show *show, const void *action) {
    if (show->playback.phase != EVC_SHOW_WAITING) {
        return evc_fail(EVC_BAD_ORDER, "the game is not waiting for an action");
    }
    EVC_TRY(evc_check_actions(show->env, action, 1));
    evc_load_actions(show->env, action, 0, 1, &show->workspace->turn);
    evc_prepare_actions(show->env, show->simulation, &show->workspace->turn);
    show->playback.phase = EVC_SHOW_STEPPING;
    show->playback.remaining_steps = show->env->info.frame_skip;
    return EVC_OK;
}

static int32_t step_simulation(evc_show *show) {
    const evc_env *env = show->env;
    evc_block_tick(env, show->simulation, &show->workspace->turn, env->info.max_steps);
    sync_display(show);
    int32_t outcome = show->simulation->outcome[0];
    if (outcome == EVC_PLAYING) {
        show->playback.remaining_steps--;
        if (show->playback.remaining_steps == 0) {
            show->playback.phase = EVC_SHOW_WAITING;
        }
    } else {
        bool has_final_animation = env->game->coast && outcome != EVC_OUT_OF_TIME;
        show->playback.phase = has_final_animation ? EVC_SHOW_ENDING : EVC_SHOW_OVER;
    }
    return show->workspace->turn.events[0] | (evc_is_success(env, outcome) ? EVC_EVENT_WIN : 0);
}

static int32_t tick_animated_step(evc_show *show) {
    const evc_env *env = show->env;
    void *state = evc_block_get_state(show->display);
    int32_t events = 0;
    if (!show->playback.is_mid_step) {
        env->game->launch(env->config, state, 0, &show->workspace->turn);
        events = show->workspace->turn.events[0];
    }
    show->playback.is_mid_step = env->game->coast(env->config, state, 0, &events);
    return show->playback.is_mid_step ? events : events | (step_simulation(show) & EVC_EVENT_WIN);
}

int32_t evc_show_tick(evc_show *show) {
    const evc_env *env = show->env;
    evc_float_mode mode = evc_enter_default_float_mode();
    int32_t events = 0;
    show->playback.frame++;
    if (show->playback.phase == EVC_SHOW_STEPPING) {
        events = env->game->launch ? tick_animated_step(show) : step_simulation(show);
    } else if (show->playback.phase == EVC_SHOW_ENDING &&
               !env->game->coast(env->config, evc_block_get_state(show->display), 0, &events)) {
        show->playback.phase = EVC_SHOW_OVER;
    }
    evc_restore_float_mode(mode);
    return events;
}

void evc_show_scene(const evc_show *show, evc_scene *scene) {
    evc_block_build_scene(show->env, show->display, 0, scene);
    scene->frame = show->playback.frame;
}

evc_standing evc_show_standing(const evc_show *show) {
    evc_standing standing;
    evc_block_get_standing(show->env, show->simulation, 0, &standing);
    return standing;
}
