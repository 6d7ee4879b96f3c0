/* The mapping from a behaviour to an archive's grid. */
#pragma once

#include <evocade/env.h>
#include <evocade/maths.h>

/* A value outside the behaviour's bounds maps to the nearest of the `side` cells. */
static inline int32_t evc_get_cell_coordinate(const evc_behaviour *range, int side, float value) {
    const float coordinate = (value - range->low) / (range->high - range->low) * (float)side;
    return (int32_t)evc_clamp(coordinate, 0, (float)side - 1);
}
