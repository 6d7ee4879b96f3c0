/* The forward and backward passes of a tile. A first layer is dense, sparse or a convolution. */
#include "agents/network/activation.h"
#include "agents/network/layers.h"
#include "agents/ppo/kernels/products.h"

/* ---- Sparse inputs: a layer is a sum of the active inputs' weight rows ---- */

/* Returns a bit for each of 64 bytes that are 0 or 1. */
EVC_INLINE uint64_t pack_cells(const uint8_t *cells) {
    uint64_t bits = 0;
#ifdef __AVX2__
    for (int i = 0; i < 64; i += 32) {
        const __m256i bytes = _mm256_loadu_si256((const __m256i *)(cells + i));
        bits |= (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_slli_epi16(bytes, 7)) << i;
    }
#else
    for (int i = 0; i < 64; i += 8) {
        uint64_t bytes;
        memcpy(&bytes, cells + i, sizeof bytes);
        bits |= bytes * 0x0102040810204080 >> 56 << i;
    }
#endif
    return bits;
}

size_t EVC_VARIANT(evc_ppo_list_active_inputs)(const uint8_t *cells, size_t count,
                                               uint16_t *indices) {
    size_t active_count = 0;
    for (size_t first = 0; first < count; first += 64) {
        uint64_t bits = pack_cells(cells + first);
        bits &= count - first < 64 ? (UINT64_C(1) << (count - first)) - 1 : UINT64_MAX;
        uint16_t *next = indices + active_count;
        active_count += (size_t)__builtin_popcountll(bits);
        do { /* whole groups, so that the exit is seldom mispredicted */
            UNROLLED for (int i = 0; i < 4; i++) {
                *next++ = (uint16_t)(first + (size_t)__builtin_ctzg(bits, 64));
                bits &= bits - 1;
            }
        } while (bits);
    }
    return active_count;
}

EVC_INLINE void sum_active_rows(const evc_ppo_tile *tile, const evc_ppo_layer *layer, float *result,
                                size_t column, size_t vector_count) {
    const size_t stride = layer->stride;
    const float *biases = tile->parameters + layer->offset + column;
    for (size_t sample = 0; sample < (size_t)tile->count; sample++) {
        const evc_ppo_active_inputs active = tile->active[sample];
        float_vector sums[MAX_ROW_VECTORS];
        UNROLLED for (size_t v = 0; v < vector_count; v++) {
            sums[v] = get_vectors(biases)[v];
        }
        for (size_t i = 0; i < active.count; i++) {
            const float_vector *row = get_vectors(biases + stride + active.indices[i] * stride);
            UNROLLED for (size_t v = 0; v < vector_count; v++) {
                sums[v] += row[v];
            }
        }
        UNROLLED for (size_t v = 0; v < vector_count; v++) {
            get_vectors(result + sample * stride + column)[v] = sums[v];
        }
    }
}

EVC_INLINE void add_to_active_rows(const evc_ppo_tile *tile, size_t stride, const float *deltas,
                                   float *rows, size_t column, size_t vector_count) {
    for (size_t sample = 0; sample < (size_t)tile->count; sample++) {
        const evc_ppo_active_inputs active = tile->active[sample];
        float_vector addends[MAX_ROW_VECTORS];
        UNROLLED for (size_t v = 0; v < vector_count; v++) {
            addends[v] = get_vectors(deltas + sample * stride + column)[v];
        }
        for (size_t i = 0; i < active.count; i++) {
            float_vector *row = get_vectors(rows + active.indices[i] * stride + column);
            UNROLLED for (size_t v = 0; v < vector_count; v++) {
                row[v] += addends[v];
            }
        }
    }
}

/* ---- Convolution: each nonzero input contributes to the windows that contain it ---- */

static evc_ppo_active_inputs list_nonzero_inputs(const evc_ppo_tile *tile, const float *inputs) {
    size_t count = 0;
    for (int i = 0; i < tile->model->network.inputs; i++) {
        tile->window_indices[count] = (uint16_t)i;
        count += inputs[i] != 0;
    }
    return (evc_ppo_active_inputs){.indices = tile->window_indices, .count = count};
}

/* Adds input * weights to one sample's features. With `is_backward`, it instead adds input *
 * features, which then are deltas, to `weights`, which then is their gradient. */
EVC_INLINE void convolve_filters(const evc_ppo_tile *tile, size_t sample, float *restrict weights,
                                 float *restrict features, bool is_backward, int filter_count) {
    const evc_network *network = &tile->model->network;
    const int channels = network->grid_channels, columns = network->grid_columns;
    const int window_rows = network->grid_rows - EVC_FILTER_SIZE + 1;
    const int window_columns = columns - EVC_FILTER_SIZE + 1;
    const bool is_sparse = tile->model->is_sparse;
    const float *inputs = is_sparse ? nullptr : tile->inputs + sample * (size_t)network->inputs;
    const evc_ppo_active_inputs active =
        is_sparse ? tile->active[sample] : list_nonzero_inputs(tile, inputs);
    for (size_t i = 0; i < active.count; i++) {
        const int index = active.indices[i], cell = index / channels;
        const float input = is_sparse ? 1 : inputs[index];
        UNROLLED for (int y = 0; y < EVC_FILTER_SIZE; y++) {
            UNROLLED for (int x = 0; x < EVC_FILTER_SIZE; x++) {
                const int row = cell / columns - y, column = cell % columns - x;
                if (row < 0 || row >= window_rows || column < 0 || column >= window_columns) {
                    continue;
                }
                const int tap = (y * EVC_FILTER_SIZE + x) * channels + index % channels;
                float *filters = weights + (ptrdiff_t)tap * filter_count;
                float *window =
                    features + (ptrdiff_t)(row * window_columns + column) * filter_count;
                float *sums = is_backward ? filters : window;
                const float *factors = is_backward ? window : filters;
                EVC_SIMD_LOOP for (int f = 0; f < filter_count; f++) {
                    sums[f] += input * factors[f];
                }
            }
        }
    }
}

/* `parameters` is the layer's, or their gradient. */
EVC_INLINE void convolve_tile(const evc_ppo_tile *tile, const evc_ppo_layer *layer,
                              float *restrict parameters, float *restrict features,
                              bool is_backward, int filter_count) {
    const int position_count = evc_count_conv_positions(&tile->model->network);
    for (size_t sample = 0; sample < (size_t)tile->count; sample++) {
        float *sample_features = features + sample * layer->width;
        for (int position = 0; position < position_count; position++) {
            float *window = sample_features + (ptrdiff_t)position * filter_count;
            EVC_SIMD_LOOP for (int f = 0; f < filter_count; f++) {
                if (is_backward) {
                    parameters[f] += window[f];
                } else {
                    window[f] = parameters[f];
                }
            }
        }
        convolve_filters(tile, sample, parameters + filter_count, sample_features, is_backward,
                         filter_count);
    }
}

/* Specialises the common filter counts. */
EVC_INLINE void convolve(const evc_ppo_tile *tile, const evc_ppo_layer *layer, float *parameters,
                         float *features, bool is_backward) {
    if (layer->neurons == 8) {
        convolve_tile(tile, layer, parameters, features, is_backward, 8);
    } else if (layer->neurons == 16) {
        convolve_tile(tile, layer, parameters, features, is_backward, 16);
    } else {
        convolve_tile(tile, layer, parameters, features, is_backward, layer->neurons);
    }
}

/* ---- Activations ---- */

static void apply_relu(const evc_ppo_layer_buffers *buffers, size_t width, size_t sample_count) {
    typedef int32_t int_vector __attribute__((vector_size(sizeof(float_vector))));
    for (size_t first = 0; first < width; first += EVC_PPO_TILE_SIZE) {
        const size_t size = width - first < EVC_PPO_TILE_SIZE ? width - first : EVC_PPO_TILE_SIZE;
        uint64_t *masks = buffers->masks + first;
        for (size_t sample = 0; sample < sample_count; sample++) {
            float_vector *values = get_vectors(buffers->activations + sample * width + first);
            uint64_t mask = 0;
            UNROLLED for (size_t v = 0; v < EVC_PPO_TILE_SIZE / VECTOR_SIZE; v++) {
                if (v * VECTOR_SIZE < size) {
                    mask |= get_positive_mask(values[v]) << v * VECTOR_SIZE;
                    values[v] = (float_vector)((int_vector)values[v] & (values[v] > 0));
                }
            }
            masks[sample] = mask;
        }
        memset(masks + sample_count, 0, (EVC_PPO_TILE_SIZE - sample_count) * sizeof *masks);
    }
}

static void apply_activation(const evc_ppo_tile *tile, const evc_ppo_layer_buffers *buffers,
                             size_t width) {
    const evc_activation activation = tile->model->network.activation;
    if (activation == EVC_RELU) {
        apply_relu(buffers, width, (size_t)tile->count);
        return;
    }
    for (size_t i = 0; i < (size_t)tile->count * width; i += EVC_LANES) {
        evc_activate(activation, buffers->activations + i);
    }
}

/* Multiplies the deltas by the activation's derivative, which is a function of its value. */
static void apply_derivative(evc_activation activation, const float *restrict values,
                             float *restrict deltas, size_t count) {
    if (activation == EVC_RELU) { /* NOLINT(bugprone-branch-clone): it cannot see into the loops */
        EVC_SIMD_LOOP for (size_t i = 0; i < count; i++) {
            deltas[i] = evc_bits_float(evc_float_bits(deltas[i]) & -(uint32_t)(values[i] > 0));
        }
    } else if (activation == EVC_TANH) {
        EVC_SIMD_LOOP for (size_t i = 0; i < count; i++) {
            deltas[i] *= 1 - values[i] * values[i];
        }
    } else {
        EVC_SIMD_LOOP for (size_t i = 0; i < count; i++) {
            deltas[i] *= 4.9f * values[i] * (1 - values[i]);
        }
    }
}

/* ---- Towers ---- */

/* Returns null unless layer `index` has ReLU activations. */
static uint64_t *get_masks(const evc_ppo_tile *tile, int tower, int index) {
    const bool is_hidden = index >= 0 && index < tile->model->towers[tower].layer_count - 1;
    return is_hidden && tile->model->network.activation == EVC_RELU
               ? tile->layers[tower][index].masks
               : nullptr;
}

static void compute_sums(const evc_ppo_tile *tile, int tower, int index) {
    const evc_ppo_layer *layer = &tile->model->towers[tower].layers[index];
    const evc_ppo_layer_buffers *buffers = &tile->layers[tower][index];
    const float *biases = tile->parameters + layer->offset;
    if (layer->is_conv) {
        convolve(tile, layer, (float *)biases, buffers->activations, false);
    } else if (index == 0 && tile->model->is_sparse) {
        FOR_EACH_PANEL((size_t)layer->neurons, sum_active_rows, tile, layer, buffers->activations)
    } else {
        multiply_matrices((matrix_product){
            .rows = (size_t)tile->count,
            .columns = (size_t)layer->neurons,
            .depth = (size_t)layer->inputs,
            .left = index ? buffers[-1].activations : tile->inputs,
            .left_row_stride = index ? layer[-1].width : (size_t)layer->inputs,
            .left_depth_stride = 1,
            .left_masks = get_masks(tile, tower, index - 1),
            .right = biases + layer->stride,
            .initial = biases,
            .result = buffers->activations,
            .stride = layer->stride,
        });
    }
}

void EVC_VARIANT(evc_ppo_run_forward)(evc_ppo_tile *tile) {
    evc_ppo_column *output = tile->outputs;
    for (int t = 0; t < tile->model->tower_count; t++) {
        const evc_ppo_tower *tower = &tile->model->towers[t];
        const int last = tower->layer_count - 1;
        for (int i = 0; i < last; i++) {
            compute_sums(tile, t, i);
            apply_activation(tile, &tile->layers[t][i], tower->layers[i].width);
        }
        compute_sums(tile, t, last);
        const float *sums = tile->layers[t][last].activations;
        const size_t width = tower->layers[last].width;
        for (size_t neuron = 0; neuron < (size_t)tower->layers[last].neurons; neuron++) {
            for (size_t sample = 0; sample < (size_t)tile->count; sample++) {
                (*output)[sample] = sums[sample * width + neuron];
            }
            output++;
        }
    }
}

void EVC_VARIANT(evc_ppo_transpose_weights)(evc_ppo_tile *tile) {
    for (int t = 0; t < tile->model->tower_count; t++) {
        for (int i = 1; i < tile->model->towers[t].layer_count; i++) {
            const evc_ppo_layer *layer = &tile->model->towers[t].layers[i];
            const float *weights = tile->parameters + layer->offset + layer->stride;
            float *transposed = tile->layers[t][i].transposed_weights;
            const size_t input_count = (size_t)layer->inputs, width = layer[-1].width;
            for (size_t first = 0; first < input_count; first += EVC_LANES) {
                const size_t end =
                    first + EVC_LANES < input_count ? first + EVC_LANES : input_count;
                for (size_t neuron = 0; neuron < (size_t)layer->neurons; neuron++) {
                    for (size_t input = first; input < end; input++) {
                        transposed[neuron * width + input] =
                            weights[input * layer->stride + neuron];
                    }
                }
            }
        }
    }
}

EVC_INLINE void add_bias_gradient(size_t sample_count, size_t stride, const float *deltas,
                                  float *gradient, size_t column, size_t vector_count) {
    float_vector sums[MAX_ROW_VECTORS] = {};
    for (size_t sample = 0; sample < sample_count; sample++) {
        UNROLLED for (size_t v = 0; v < vector_count; v++) {
            sums[v] += get_vectors(deltas + sample * stride + column)[v];
        }
    }
    UNROLLED for (size_t v = 0; v < vector_count; v++) {
        get_vectors(gradient + column)[v] += sums[v];
    }
}

/* Adds a layer's gradient, which is the sum over the samples of input x delta. */
static void add_layer_gradient(const evc_ppo_tile *tile, int tower, int index, float *gradient) {
    const evc_ppo_layer *layer = &tile->model->towers[tower].layers[index];
    const evc_ppo_layer_buffers *buffers = &tile->layers[tower][index];
    if (layer->is_conv) {
        convolve(tile, layer, gradient + layer->offset, buffers->deltas, true);
        return;
    }
    const size_t neuron_count = (size_t)layer->neurons, sample_count = (size_t)tile->count;
    float *biases = gradient + layer->offset, *weights = biases + layer->stride;
    FOR_EACH_PANEL(neuron_count, add_bias_gradient, sample_count, layer->stride, buffers->deltas,
                   biases)
    if (index == 0 && tile->model->is_sparse) {
        FOR_EACH_PANEL(neuron_count, add_to_active_rows, tile, layer->stride, buffers->deltas,
                       weights)
        return;
    }
    const uint64_t *masks =
        neuron_count >= MIN_MASKED_COLUMNS ? get_masks(tile, tower, index - 1) : nullptr;
    for (size_t first = 0; first < (size_t)layer->inputs; first += EVC_PPO_TILE_SIZE) {
        const size_t remaining = (size_t)layer->inputs - first;
        uint64_t sample_masks[EVC_PPO_TILE_SIZE]; /* for each input, the samples where it is set */
        if (masks) {
            memcpy(sample_masks, masks + first, sizeof sample_masks);
            transpose_bits(sample_masks);
        }
        multiply_matrices((matrix_product){
            .rows = remaining < EVC_PPO_TILE_SIZE ? remaining : EVC_PPO_TILE_SIZE,
            .columns = neuron_count,
            .depth = sample_count,
            .left = (index ? buffers[-1].activations : tile->inputs) + first,
            .left_row_stride = 1,
            .left_depth_stride = index ? layer[-1].width : (size_t)layer->inputs,
            .left_masks = masks ? sample_masks : nullptr,
            .right = buffers->deltas,
            .initial = weights + first * layer->stride,
            .initial_stride = layer->stride,
            .result = weights + first * layer->stride,
            .stride = layer->stride,
        });
    }
}

/* Computes the deltas of layer `index` - 1 from those of layer `index`. */
static void propagate_deltas(const evc_ppo_tile *tile, int tower, int index) {
    const evc_ppo_layer *layer = &tile->model->towers[tower].layers[index];
    const evc_ppo_layer_buffers *buffers = &tile->layers[tower][index];
    multiply_matrices((matrix_product){
        .rows = (size_t)tile->count,
        .columns = (size_t)layer->inputs,
        .depth = (size_t)layer->neurons,
        .left = buffers->deltas,
        .left_row_stride = layer->width,
        .left_depth_stride = 1,
        .left_masks = get_masks(tile, tower, index),
        .right = buffers->transposed_weights,
        .result = buffers[-1].deltas,
        .stride = layer[-1].width,
    });
    apply_derivative(tile->model->network.activation, buffers[-1].activations, buffers[-1].deltas,
                     (size_t)tile->count * layer[-1].width);
}

void EVC_VARIANT(evc_ppo_run_backward)(evc_ppo_tile *tile, float *gradient) {
    evc_ppo_column *output_gradient = tile->output_gradients;
    for (int t = 0; t < tile->model->tower_count; t++) {
        const evc_ppo_tower *tower = &tile->model->towers[t];
        const int last = tower->layer_count - 1;
        float *deltas = tile->layers[t][last].deltas;
        const size_t width = tower->layers[last].width;
        for (size_t neuron = 0; neuron < (size_t)tower->layers[last].neurons; neuron++) {
            for (size_t sample = 0; sample < (size_t)tile->count; sample++) {
                deltas[sample * width + neuron] = (*output_gradient)[sample];
            }
            output_gradient++;
        }
        for (int i = last; i > 0; i--) {
            add_layer_gradient(tile, t, i, gradient);
            propagate_deltas(tile, t, i);
        }
        add_layer_gradient(tile, t, 0, gradient);
    }
}
