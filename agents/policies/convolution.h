/* A convolution that reads only the nonzero inputs of one lane. It adds them in index order, so
 * each sum equals that of the dense form. Filters are packed in panels of EVC_LANES. */
#pragma once

#include "agents/network/layers.h"
#include "agents/policies/sums.h"
#include "base/bits.h"
#include "base/cpu.h"

typedef struct evc_sparse_inputs {
    int count;
    const float *values; /* of all inputs, or null if each listed input is 1 */
    uint32_t indices[EVC_MAX_WIDTH + EVC_SET_BIT_PADDING];
} evc_sparse_inputs;

/* `cells` is a boolean grid of `size` elements, packed as in <evocade/grid.h>. */
EVC_INLINE void evc_list_set_cells(evc_words *cells, int lane, int size,
                                   evc_sparse_inputs *inputs) {
    const uint32_t word_count = ((uint32_t)size + 31) / 32;
    uint32_t *end = inputs->indices;
    for (uint32_t word = 0; word < word_count; word += 2) {
        uint64_t high = word + 1 < word_count ? cells[word + 1][lane] : 0;
        uint64_t bits = high << 32 | cells[word][lane];
        end += evc_list_set_bits(bits, 32 * word, end);
    }
    inputs->count = (int)(end - inputs->indices);
    inputs->values = nullptr;
}

EVC_INLINE void evc_list_nonzero(const float *values, int size, evc_sparse_inputs *inputs) {
    int count = 0;
    for (int i = 0; i < size; i++) {
        inputs->indices[count] = (uint32_t)i;
        count += values[i] != 0;
    }
    inputs->count = count;
    inputs->values = values;
}

/* A convolution has an accumulator row for the window whose top left corner is each cell. Those of
 * windows that leave the grid are written but never used, so the scatter needs no bounds checks.
 * Returns how many of them precede cell 0's. */
EVC_INLINE int evc_get_conv_margin(const evc_network *network) {
    return (EVC_FILTER_SIZE - 1) * (network->grid_columns + 1);
}

EVC_INLINE size_t evc_count_conv_accumulators(const evc_network *network) {
    int count = evc_get_conv_margin(network) + network->grid_rows * network->grid_columns;
    return network->conv ? (size_t)count : 0;
}

/* Adds each listed input to the windows that contain it. */
EVC_INLINE void evc_scatter_inputs(const evc_network *network, evc_floats *weights,
                                   const evc_sparse_inputs *inputs, evc_floats *accumulators) {
    const uint32_t channels = (uint32_t)network->grid_channels;
    const ptrdiff_t columns = network->grid_columns;
    for (int i = 0; i < inputs->count; i++) {
        const uint32_t index = inputs->indices[i];
        const float value = inputs->values ? inputs->values[index] : 1;
        evc_floats *cell = accumulators + index / channels;
        evc_floats *taps = weights + index % channels;
        EVC_UNROLLED (y, EVC_FILTER_SIZE) {
            EVC_UNROLLED (x, EVC_FILTER_SIZE) {
                evc_sums sums, row;
                evc_sums_load(&sums, cell[-y * columns - x]);
                evc_sums_load(&row, *taps);
                evc_sums_add_scaled(&sums, &row, value);
                evc_sums_store(&sums, false, cell[-y * columns - x]);
                taps += channels;
            }
        }
    }
}

/* Writes the features of one panel of filters, whose biases are at `weights`, to every
 * network->conv floats of `features`. `count` is the number of floats written per position. */
EVC_INLINE void evc_convolve_panel(const evc_network *network, evc_floats *weights,
                                   const evc_sparse_inputs *inputs, evc_floats *scratch,
                                   float *features, size_t count) {
    const int columns = network->grid_columns, filter_count = network->conv;
    const int output_rows = network->grid_rows - EVC_FILTER_SIZE + 1;
    const int output_columns = columns - EVC_FILTER_SIZE + 1;
    const evc_activation activation = network->activation;
    evc_floats *accumulators = scratch + evc_get_conv_margin(network);
    evc_sums sums;
    evc_sums_load(&sums, weights[0]);
    for (int cell = 0; cell < output_rows * columns; cell++) {
        evc_sums_store(&sums, false, accumulators[cell]);
    }
    evc_scatter_inputs(network, weights + 1, inputs, accumulators);
    for (int row = 0; row < output_rows; row++) {
        for (int column = 0; column < output_columns; column++) {
            float *values = accumulators[row * columns + column];
            evc_activate(activation, values);
            evc_copy_row(features, values, count);
            features += filter_count;
        }
    }
}
