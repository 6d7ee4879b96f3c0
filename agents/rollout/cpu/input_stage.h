/* The optional stage between observation and inference: it sums a block's observations, and then
 * normalises them. Each lane has a column of statistics and a column of sums. */
#pragma once

#include "agents/network/layers.h"
#include "base/cpu.h"

/* One allocation, released by free. Each array has 2 * inputs rows. */
typedef struct evc_input_stage {
    size_t inputs;
    evc_floats *slot_statistics; /* a column per slot of the policy */
    double (*sums)[EVC_LANES];
    evc_floats statistics[];
} evc_input_stage;

static inline evc_input_stage *evc_allocate_input_stage(int inputs) {
    size_t rows = 2 * (size_t)inputs;
    evc_input_stage *stage =
        evc_allocate_aligned(sizeof *stage + rows * (2 * sizeof(evc_floats) + sizeof *stage->sums));
    if (stage) {
        stage->inputs = (size_t)inputs;
        stage->slot_statistics = stage->statistics + rows;
        stage->sums = (void *)(stage->slot_statistics + rows);
    }
    return stage;
}

EVC_INLINE void evc_load_slot_statistics(evc_input_stage *stage, int slot,
                                         const float *normalization) {
    for (size_t i = 0; i < 2 * stage->inputs; i++) {
        stage->slot_statistics[i][slot] = normalization[i];
    }
}

/* Gives `lane` the statistics of `slot`, and clears its sums. */
EVC_INLINE void evc_reset_input_lane(evc_input_stage *stage, int lane, int slot) {
    for (size_t i = 0; i < 2 * stage->inputs; i++) {
        stage->statistics[i][lane] = stage->slot_statistics[i][slot];
        stage->sums[i][lane] = 0;
    }
}

/* Copies a lane's sums to every `stride` doubles of `sums`. */
EVC_INLINE void evc_copy_input_sums(const evc_input_stage *stage, int lane, double *sums,
                                    size_t stride) {
    for (size_t i = 0; i < 2 * stage->inputs; i++) {
        sums[i * stride] = stage->sums[i][lane];
    }
}

EVC_INLINE void evc_sum_inputs(evc_input_stage *stage, evc_floats *senses) {
    for (size_t i = 0; i < stage->inputs; i++) {
        double *sums = stage->sums[i], *squares = stage->sums[stage->inputs + i];
        EVC_EACH_LANE (lane) {
            double value = senses[i][lane];
            sums[lane] += value;
            squares[lane] += value * value;
        }
    }
}

EVC_INLINE void evc_normalize_inputs(const evc_input_stage *stage, evc_floats *senses) {
    for (size_t i = 0; i < stage->inputs; i++) {
        const float *means = stage->statistics[i], *scales = stage->statistics[stage->inputs + i];
        EVC_EACH_LANE (lane) {
            senses[i][lane] = evc_normalize_input(senses[i][lane], means[lane], scales[lane]);
        }
    }
}
