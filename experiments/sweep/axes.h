/* Parses the keys and values that a sweep varies, from pairs and from its INI file. */
#pragma once

#include "base/array.h"

#include <evocade/sweep.h>

constexpr int EVC_MAX_AXES = 128;

/* One key, and the values that it takes. */
typedef struct evc_sweep_axis {
    const char *key;
    enum { EVC_AXIS_GAME, EVC_AXIS_TRAINING, EVC_AXIS_METHOD } scope;
    EVC_ARRAY(char *) values;
} evc_sweep_axis;

typedef struct evc_sweep_axes {
    evc_sweep_axis items[EVC_MAX_AXES];
    int count;
    int explicit_count; /* the leading axes, which are from the request and not from its file */
    EVC_ARRAY(uint64_t) seeds; /* sorted and unique */
    char *name;
    /* The default environment of each game. They own the option names in `items`. */
    evc_env *envs[EVC_SUITE_GAME_COUNT];
    int game_count;
} evc_sweep_axes;

/* `axes` must be zero-initialised. The caller frees it, even on failure. `task_name` is null, or
 * names the external task that replaces the request's games. */
evc_status evc_read_sweep_axes(const evc_sweep_request *request, const char *task_name,
                               evc_sweep_axes *axes);
void evc_sweep_axes_free(evc_sweep_axes *axes);
