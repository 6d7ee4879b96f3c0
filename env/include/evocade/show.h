/* Tick-by-tick playback of one episode, for display. The episode is identical to a batch's, but
 * includes the intermediate ticks: skipped frames, multi-tick steps and the final animation.
 *
 *     while (evc_show_phase(show) != EVC_SHOW_OVER) {
 *         if (evc_show_phase(show) == EVC_SHOW_WAITING) {
 *             EVC_TRY(evc_show_act(show, &action));
 *         }
 *         evc_show_tick(show);
 *         evc_show_scene(show, &scene);
 *     } */
#ifndef EVOCADE_SHOW_H
#define EVOCADE_SHOW_H

#include <evocade/env.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct evc_show evc_show;

typedef enum evc_phase {
    EVC_SHOW_WAITING,  /* for an action */
    EVC_SHOW_STEPPING, /* advancing through the ticks of a step */
    EVC_SHOW_ENDING,   /* the episode has ended, and its final animation is running */
    EVC_SHOW_OVER,
} evc_phase;

/* Starts level `seed`. `env` must outlive `show`. */
evc_status evc_show_create(const evc_env *env, uint64_t seed, evc_show **show);
void evc_show_destroy(evc_show *show);
void evc_show_reset(evc_show *show, uint64_t seed);
/* Copies the current state of episode `index` from a batch of the same environment. */
evc_status evc_show_follow(evc_show *show, const evc_batch *batch, size_t index);

evc_phase evc_show_phase(const evc_show *show);
/* Writes observation_size values. */
void evc_show_observe(const evc_show *show, float *observation);
/* Begins a step. `action` is one int32_t, or control_count floats. */
evc_status evc_show_act(evc_show *show, const void *action);
/* Advances one tick, and returns its EVC_EVENT flags. In EVC_SHOW_WAITING and EVC_SHOW_OVER only
 * the frame number changes. */
int32_t evc_show_tick(evc_show *show);

void evc_show_scene(const evc_show *show, evc_scene *scene);
evc_standing evc_show_standing(const evc_show *show);

#ifdef __cplusplus
}
#endif
#endif
