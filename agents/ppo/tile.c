#include "agents/ppo/tile.h"
#include "agents/network/layers.h"

/* A bump allocator. With a null `memory` it only measures. */
typedef struct tile_arena {
    char *memory;
    size_t size;
} tile_arena;

static void *allocate_bytes(tile_arena *arena, size_t size) {
    void *result = arena->memory ? arena->memory + arena->size : nullptr;
    arena->size += evc_round_up(size, sizeof(evc_floats));
    return result;
}

/* Assigns the buffers that follow the struct in `memory`, and returns the total size. */
static size_t assign_buffers(const evc_ppo_model *model, evc_ppo_tile *tile, void *memory) {
    tile_arena arena = {.memory = memory, .size = sizeof *tile};
    const size_t input_count = (size_t)model->network.inputs;
    const size_t output_count = (size_t)model->network.outputs + 1;
    constexpr size_t column_size = sizeof(evc_ppo_column);
    tile->inputs = allocate_bytes(&arena, model->is_sparse ? 0 : input_count * column_size);
    tile->window_indices = allocate_bytes(&arena, input_count * sizeof(uint16_t));
    tile->outputs = allocate_bytes(&arena, output_count * column_size);
    tile->output_gradients = allocate_bytes(&arena, output_count * column_size);
    tile->actions = allocate_bytes(&arena, output_count * column_size);
    for (int t = 0; t < model->tower_count; t++) {
        size_t previous_width = 0;
        for (int i = 0; i < model->towers[t].layer_count; i++) {
            const evc_ppo_layer *layer = &model->towers[t].layers[i];
            evc_ppo_layer_buffers *buffers = &tile->layers[t][i];
            buffers->activations = allocate_bytes(&arena, layer->width * column_size);
            buffers->deltas = allocate_bytes(&arena, layer->width * column_size);
            buffers->masks = allocate_bytes(&arena, evc_round_up(layer->width, EVC_PPO_TILE_SIZE) *
                                                        sizeof(uint64_t));
            buffers->transposed_weights =
                allocate_bytes(&arena, (size_t)layer->neurons * previous_width * sizeof(float));
            previous_width = layer->width;
        }
    }
    return arena.size;
}

size_t evc_ppo_get_tile_size(const evc_ppo_model *model) {
    return assign_buffers(model, &(evc_ppo_tile){}, nullptr);
}

evc_ppo_tile *evc_ppo_create_tile(const evc_ppo_model *model, const float *parameters) {
    evc_ppo_tile *tile = evc_allocate_aligned(evc_ppo_get_tile_size(model));
    if (tile) {
        tile->model = model;
        tile->parameters = parameters;
        assign_buffers(model, tile, tile);
    }
    return tile;
}

void evc_ppo_set_dense_input(evc_ppo_tile *tile, int sample, const float *observation,
                             const float *normalization) {
    const size_t count = (size_t)tile->model->network.inputs;
    float *inputs = tile->inputs + (size_t)sample * count;
    if (!normalization) {
        memcpy(inputs, observation, count * sizeof(float));
        return;
    }
    for (size_t i = 0; i < count; i++) {
        inputs[i] = evc_normalize_input(observation[i], normalization[i], normalization[count + i]);
    }
}
