/* Writing a grid observation to a caller's array. */
#pragma once

#include "env/core/kernels.h"

/* Unpacks one lane of workspace->cells as the observation of episode `index`. */
EVC_INLINE void write_grid_observation(const evc_env *env, evc_workspace *workspace, int lane,
                                       evc_observation_array array, size_t index) {
    const size_t size = (size_t)env->info.observation_size;
    const evc_element element = env->info.grid.element;
    if (array.is_native) {
        evc_unpack_cells(element, workspace->cells, lane, size,
                         (uint8_t *)array.data + index * size * evc_get_element_size(element));
    } else {
        evc_unpack_float_cells(element, workspace->cells, lane, size, (uint8_t *)workspace->senses,
                               (float *)array.data + index * size);
    }
}
