/* Layered networks that read a boolean grid as a bit set. The first layer adds the weight rows of
 * the set bits in index order, which equals the dense sum. Each lane caches its partial sums, and
 * resumes at the first part of the grid that changed since its previous step.
 *
 * An episode reads few of the weights, so a slot keeps its genome's own layout. A vector that
 * passes the end of a weight row computes neurons that are never read. */
#include "agents/policies/policy.h"
#include "agents/policies/sums.h"

/* The grid's words are partitioned into at most this many groups, one per bit of a mask. */
static constexpr int MAX_GROUPS = 32;
static constexpr int VECTOR_SIZE = sizeof(evc_vector) / sizeof(float);
static constexpr int MAX_TILE = 4;

typedef struct sparse_policy {
    evc_policy base;
    evc_words nonzero_groups, changed_groups;
    evc_words is_reset; /* 1 if the lane's partial sums belong to an earlier episode */
    int word_count, group_size;
    size_t slot_rows;
    /* A lane has `value_rows` of activations, as many of recurrent state, and then the first
     * layer's sums after each group. */
    size_t value_rows, lane_rows;
    evc_words *previous_cells;
    evc_floats *slots;
    evc_floats lanes[];
} sparse_policy;

/* An active lane, at the layer being evaluated. */
typedef struct lane_cursor {
    int lane;
    const float *weights;
    float *values;
} lane_cursor;

static size_t count_rows(size_t float_count) {
    return (float_count + EVC_LANES - 1) / EVC_LANES;
}

static evc_policy *allocate(const evc_network *network, size_t capacity, int slot_count) {
    const int word_count = (network->inputs + 31) / 32;
    const size_t slot_rows = count_rows(capacity / sizeof(float)) + 1;
    size_t value_rows = 0;
    for (int i = 0; i <= network->layers; i++) {
        value_rows += count_rows((size_t)evc_get_layer(network, i).neurons);
    }
    const size_t lane_rows =
        2 * value_rows + MAX_GROUPS * count_rows((size_t)evc_get_layer(network, 0).neurons);
    const size_t rows = EVC_LANES * lane_rows + (size_t)slot_count * slot_rows +
                        (size_t)network->outputs + (size_t)word_count;
    sparse_policy *self = evc_allocate_aligned(sizeof *self + rows * sizeof(evc_floats));
    if (!self) {
        return nullptr;
    }
    self->word_count = word_count;
    self->group_size = (word_count + MAX_GROUPS - 1) / MAX_GROUPS;
    self->slot_rows = slot_rows;
    self->value_rows = value_rows;
    self->lane_rows = lane_rows;
    self->slots = self->lanes + EVC_LANES * lane_rows;
    self->base = (evc_policy){.kind = &EVC_VARIANT(evc_sparse_policy),
                              .network = *network,
                              .slot_count = slot_count,
                              .shares_slots = true,
                              .outputs = self->slots + (size_t)slot_count * slot_rows};
    self->previous_cells = (evc_words *)(self->base.outputs + network->outputs);
    return &self->base;
}

static void *get_slot_buffer(evc_policy *policy, int slot) {
    const sparse_policy *self = (sparse_policy *)policy;
    return self->slots + (size_t)slot * self->slot_rows;
}

static void load_genome(evc_policy *policy, int slot, const void *genome) {
    void *buffer = get_slot_buffer(policy, slot);
    if (buffer != genome) {
        memcpy(buffer, genome, evc_network_weights(&policy->network) * sizeof(float));
    }
}

static void reset_state(evc_policy *policy, int lane) {
    sparse_policy *self = (sparse_policy *)policy;
    self->is_reset[lane] = 1;
    if (policy->network.recurrent) {
        memset(self->lanes + (size_t)lane * self->lane_rows + self->value_rows, 0,
               self->value_rows * sizeof(evc_floats));
    }
}

static void compare_cells(sparse_policy *self, evc_words *cells) {
    evc_words nonzero = {}, changed;
    evc_copy_row(changed, self->is_reset, EVC_LANES);
    memset(self->is_reset, 0, sizeof self->is_reset);
    for (int word = 0, group = 0; word < self->word_count; group++) {
        const uint32_t group_bit = 1u << group;
        for (int i = 0; i < self->group_size && word < self->word_count; i++, word++) {
            uint32_t *previous = self->previous_cells[word];
            EVC_EACH_LANE (lane) {
                const uint32_t bits = cells[word][lane];
                nonzero[lane] |= bits ? group_bit : 0;
                changed[lane] |= bits != previous[lane] ? group_bit : 0;
                previous[lane] = bits;
            }
        }
    }
    evc_copy_row(self->nonzero_groups, nonzero, EVC_LANES);
    evc_copy_row(self->changed_groups, changed, EVC_LANES);
}

EVC_INLINE evc_vector load_vector(const float *values, int index) {
    evc_vector vector;
    memcpy(&vector, values + (ptrdiff_t)index * VECTOR_SIZE, sizeof vector);
    return vector;
}

/* Writes `vector_count` vectors of a lane's first layer from neuron `first`, without the recurrent
 * terms. */
EVC_INLINE void sum_set_bits(const sparse_policy *self, evc_words *cells, lane_cursor cursor,
                             size_t neurons, size_t first, int vector_count, int group_size) {
    const size_t stride = count_rows(neurons) * EVC_LANES;
    float *partial_sums = cursor.values + 2 * self->value_rows * EVC_LANES + first;
    const uint32_t changed = self->changed_groups[cursor.lane];
    const uint32_t nonzero = self->nonzero_groups[cursor.lane];
    const uint32_t cached = nonzero & ~(changed | -changed);
    const float *start = cached ? partial_sums + (size_t)(31 - __builtin_clz(cached)) * stride
                                : cursor.weights + first;
    evc_vector sums[MAX_TILE];
    EVC_UNROLLED (n, vector_count) {
        sums[n] = load_vector(start, n);
    }
    for (uint32_t groups = nonzero & ~cached; groups; groups &= groups - 1) {
        const int group = __builtin_ctz(groups);
        for (int i = 0; i < group_size; i++) {
            const size_t word = (size_t)group * (size_t)group_size + (size_t)i;
            const float *rows = cursor.weights + (1 + 32 * word) * neurons + first;
            uint32_t bits =
                i == 0 || word < (size_t)self->word_count ? cells[word][cursor.lane] : 0;
            for (; bits; bits &= bits - 1) {
                EVC_UNROLLED (n, vector_count) {
                    sums[n] += load_vector(rows + (size_t)__builtin_ctz(bits) * neurons, n);
                }
            }
        }
        EVC_UNROLLED (n, vector_count) {
            ((evc_vector *)(partial_sums + (size_t)group * stride))[n] = sums[n];
        }
    }
    EVC_UNROLLED (n, vector_count) {
        ((evc_vector *)(cursor.values + first))[n] = sums[n];
    }
}

EVC_INLINE void sum_lanes(const sparse_policy *self, evc_words *cells, const lane_cursor *cursors,
                          int lane_count, size_t neurons, size_t first, int vector_count) {
    for (int k = 0; k < lane_count; k++) {
        if (self->group_size == 1) {
            sum_set_bits(self, cells, cursors[k], neurons, first, vector_count, 1);
        } else {
            sum_set_bits(self, cells, cursors[k], neurons, first, vector_count, self->group_size);
        }
    }
}

static void run_first_layer(const sparse_policy *self, evc_words *cells, const lane_cursor *cursors,
                            int lane_count) {
    const int neurons = evc_get_layer(&self->base.network, 0).neurons;
    int first = 0;
    for (; neurons - first > (MAX_TILE - 1) * VECTOR_SIZE; first += MAX_TILE * VECTOR_SIZE) {
        sum_lanes(self, cells, cursors, lane_count, (size_t)neurons, (size_t)first, MAX_TILE);
    }
    if (neurons - first > VECTOR_SIZE) {
        sum_lanes(self, cells, cursors, lane_count, (size_t)neurons, (size_t)first, 2);
        first += 2 * VECTOR_SIZE;
    }
    if (first < neurons) {
        sum_lanes(self, cells, cursors, lane_count, (size_t)neurons, (size_t)first, 1);
    }
}

/* Products to add to a layer. Offsets are in floats, from a cursor's weights or values. */
typedef struct dense_pass {
    size_t neurons, input_count;
    size_t weight_offset;
    ptrdiff_t input_offset;
    bool starts_from_biases; /* rather than from the layer's values */
} dense_pass;

/* A tile is several vectors of one lane, or one vector of several lanes. */
EVC_INLINE void run_tile(dense_pass pass, const lane_cursor *cursors, int lane_count, size_t first,
                         int vector_count) {
    evc_vector sums[MAX_TILE];
    EVC_UNROLLED (k, lane_count) {
        const float *start = pass.starts_from_biases ? cursors[k].weights : cursors[k].values;
        EVC_UNROLLED (n, vector_count) {
            sums[n + k] = load_vector(start + first, n);
        }
    }
    for (size_t i = 0, row = pass.weight_offset + first; i < pass.input_count; i++) {
        EVC_UNROLLED (k, lane_count) {
            const float input = (cursors[k].values + pass.input_offset)[i];
            EVC_UNROLLED (n, vector_count) {
                sums[n + k] += load_vector(cursors[k].weights + row, n) * input;
            }
        }
        row += pass.neurons;
    }
    EVC_UNROLLED (k, lane_count) {
        EVC_UNROLLED (n, vector_count) {
            ((evc_vector *)(cursors[k].values + first))[n] = sums[n + k];
        }
    }
}

static void add_products(dense_pass pass, const lane_cursor *cursors, int lane_count) {
    constexpr size_t TILE_SIZE = (size_t)MAX_TILE * VECTOR_SIZE;
    size_t first = 0;
    for (; first + TILE_SIZE <= pass.neurons; first += TILE_SIZE) {
        for (int k = 0; k < lane_count; k++) {
            run_tile(pass, cursors + k, 1, first, MAX_TILE);
        }
    }
    for (; first < pass.neurons; first += VECTOR_SIZE) {
        int k = 0;
        for (; k + MAX_TILE <= lane_count; k += MAX_TILE) {
            run_tile(pass, cursors + k, MAX_TILE, first, 1);
        }
        for (; k < lane_count; k++) {
            run_tile(pass, cursors + k, 1, first, 1);
        }
    }
}

static int list_active_lanes(sparse_policy *self, lane_cursor *cursors) {
    int count = 0;
    for (int slot = 0; slot < self->base.slot_count; slot++) {
        EVC_EACH_LANE_IN (lane, self->base.slot_lanes[slot]) {
            cursors[count++] = (lane_cursor){.lane = (int)lane,
                                             .weights = get_slot_buffer(&self->base, slot),
                                             .values = self->lanes[lane * self->lane_rows]};
        }
    }
    return count;
}

/* Activates a hidden layer, and moves the cursor to the next. */
EVC_INLINE void finish_layer(const sparse_policy *self, evc_layer layer, lane_cursor *cursor) {
    const evc_activation activation = self->base.network.activation;
    const size_t row_count = count_rows((size_t)layer.neurons);
    evc_floats *rows = (evc_floats *)cursor->values;
    for (size_t i = 0; activation == EVC_RELU && i < row_count; i++) {
        evc_activate(EVC_RELU, rows[i]);
    }
    evc_activate_rows(activation, rows, (int)row_count,
                      layer.state_size ? rows + self->value_rows : nullptr);
    cursor->weights += evc_layer_count_rows(layer) * (size_t)layer.neurons;
    cursor->values += row_count * EVC_LANES;
}

static void run_forward_sparse(evc_policy *policy, evc_words *cells) {
    sparse_policy *self = (sparse_policy *)policy;
    const evc_network *network = &policy->network;
    lane_cursor cursors[EVC_LANES];
    const int lane_count = list_active_lanes(self, cursors);
    compare_cells(self, cells);
    run_first_layer(self, cells, cursors, lane_count);
    for (int index = 0; index <= network->layers; index++) {
        const evc_layer layer = evc_get_layer(network, index);
        const size_t neurons = (size_t)layer.neurons, inputs = (size_t)layer.inputs;
        if (index > 0) {
            add_products((dense_pass){.neurons = neurons,
                                      .input_count = inputs,
                                      .weight_offset = neurons,
                                      .input_offset = -(ptrdiff_t)(count_rows(inputs) * EVC_LANES),
                                      .starts_from_biases = true},
                         cursors, lane_count);
        }
        if (layer.state_size) {
            add_products((dense_pass){.neurons = neurons,
                                      .input_count = neurons,
                                      .weight_offset = (1 + inputs) * neurons,
                                      .input_offset = (ptrdiff_t)(self->value_rows * EVC_LANES)},
                         cursors, lane_count);
        }
        for (int k = 0; layer.hidden && k < lane_count; k++) {
            finish_layer(self, layer, &cursors[k]);
        }
    }
    for (int i = 0; i < network->outputs; i++) {
        for (int k = 0; k < lane_count; k++) {
            policy->outputs[i][cursors[k].lane] = cursors[k].values[i];
        }
    }
}

const evc_policy_kind EVC_VARIANT(evc_sparse_policy) = {
    .allocate = allocate,
    .get_slot_buffer = get_slot_buffer,
    .load_genome = load_genome,
    .reset_state = reset_state,
    .run_forward_sparse = run_forward_sparse,
};
