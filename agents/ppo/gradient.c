#include "agents/ppo/gradient.h"
#include "base/array.h"

#include <math.h>

/* The parameters of one task of the reduction or of Adam. It fixes the order of the norm's sum. */
static constexpr size_t CHUNK_SIZE = 4096;
/* The reference implementation's epsilon, with Adam's default decay rates. */
static constexpr double BETA1 = 0.9;
static constexpr double BETA2 = 0.999;
static constexpr double EPSILON = 1e-5;

static size_t count_chunks(size_t parameter_count) {
    return (parameter_count + CHUNK_SIZE - 1) / CHUNK_SIZE;
}

evc_status evc_ppo_init_gradient(evc_ppo_gradient *gradient, const evc_ppo_model *model,
                                 const float *parameters, size_t shard_size, size_t shard_count,
                                 evc_pool *pool) {
    *gradient = (evc_ppo_gradient){
        .parameter_count = model->parameter_count,
        .shard_size = shard_size,
        .shards = evc_allocate_aligned(shard_count * sizeof(evc_ppo_shard)),
        .chunk_squares = calloc(count_chunks(model->parameter_count), sizeof(double)),
        .pool = pool,
    };
    if (!gradient->shards || !gradient->chunk_squares) {
        return evc_out_of_memory();
    }
    gradient->shard_count = shard_count;
    for (size_t i = 0; i < shard_count; i++) {
        evc_ppo_shard *shard = &gradient->shards[i];
        shard->tile = evc_ppo_create_tile(model, parameters);
        shard->gradient = evc_allocate_aligned(model->parameter_count * sizeof(float));
        if (!shard->tile || !shard->gradient) {
            return evc_out_of_memory();
        }
    }
    gradient->values = gradient->shards[0].gradient;
    return EVC_OK;
}

void evc_ppo_free_gradient(evc_ppo_gradient *gradient) {
    for (size_t i = 0; i < gradient->shard_count; i++) {
        free(gradient->shards[i].tile);
        free(gradient->shards[i].gradient);
    }
    free(gradient->shards);
    free(gradient->chunk_squares);
}

static void load_tile(evc_ppo_tile *tile, const evc_ppo_minibatch *minibatch, size_t first,
                      size_t count) {
    const evc_ppo_dataset *dataset = minibatch->dataset;
    const evc_network *network = &tile->model->network;
    tile->count = (int)count;
    for (int i = 0; i < tile->count; i++) {
        const size_t index = minibatch->indices[first + (size_t)i];
        const evc_ppo_sample *sample = &dataset->samples[index];
        if (tile->model->is_sparse) {
            tile->active[i] = sample->active;
            __builtin_prefetch(sample->active.indices);
            __builtin_prefetch(sample->active.indices + sample->active.count);
        } else {
            evc_ppo_set_dense_input(tile, i,
                                    dataset->observations + index * (size_t)network->inputs,
                                    dataset->normalization);
        }
        tile->actions[0][i] = sample->action;
        for (int c = 0; network->continuous && c < network->outputs; c++) {
            tile->actions[c][i] = dataset->controls[index * (size_t)network->outputs + (size_t)c];
        }
        tile->log_probabilities[i] = sample->log_probability;
        tile->advantages[i] =
            (sample->advantage - minibatch->advantage_mean) * minibatch->advantage_scale;
        tile->returns[i] = sample->value_target;
    }
}

typedef struct gradient_job {
    evc_ppo_gradient *gradient;
    const evc_ppo_minibatch *minibatch;
    size_t shard_count;
} gradient_job;

static void differentiate_shard(void *context, size_t index) {
    const gradient_job *job = context;
    const evc_ppo_minibatch *minibatch = job->minibatch;
    evc_ppo_shard *shard = &job->gradient->shards[index];
    const size_t shard_size = job->gradient->shard_size;
    const size_t end = evc_min_size((index + 1) * shard_size, minibatch->size);
    memset(shard->gradient, 0, job->gradient->parameter_count * sizeof(float));
    memset(shard->terms, 0, sizeof shard->terms);
    EVC_BEST_VARIANT(evc_ppo_transpose_weights)(shard->tile);
    for (size_t first = index * shard_size; first < end; first += EVC_PPO_TILE_SIZE) {
        load_tile(shard->tile, minibatch, first, evc_min_size(end - first, EVC_PPO_TILE_SIZE));
        EVC_BEST_VARIANT(evc_ppo_run_forward)(shard->tile);
        EVC_BEST_VARIANT(evc_ppo_differentiate_loss)(shard->tile, minibatch->objective,
                                                     1.0f / (float)minibatch->size, shard->gradient,
                                                     shard->terms);
        EVC_BEST_VARIANT(evc_ppo_run_backward)(shard->tile, shard->gradient);
    }
}

static void reduce_chunk(void *context, size_t index) {
    const gradient_job *job = context;
    const evc_ppo_gradient *gradient = job->gradient;
    gradient->chunk_squares[index] = EVC_BEST_VARIANT(evc_ppo_sum_shards)(
        gradient->shards, job->shard_count, index * CHUNK_SIZE,
        evc_min_size((index + 1) * CHUNK_SIZE, gradient->parameter_count));
}

/* Returns null for so few parameters that dispatching to threads would cost more than it saves. */
static evc_pool *select_chunk_pool(const evc_ppo_gradient *gradient) {
    return gradient->parameter_count > 4 * CHUNK_SIZE ? gradient->pool : nullptr;
}

void evc_ppo_compute_gradient(evc_ppo_gradient *gradient, const evc_ppo_minibatch *minibatch) {
    gradient_job job = {
        .gradient = gradient,
        .minibatch = minibatch,
        .shard_count = (minibatch->size + gradient->shard_size - 1) / gradient->shard_size,
    };
    const size_t chunk_count = count_chunks(gradient->parameter_count);
    evc_pool_run(gradient->pool, job.shard_count, differentiate_shard, &job);
    evc_pool_run(select_chunk_pool(gradient), chunk_count, reduce_chunk, &job);

    double square_sum = 0;
    for (size_t i = 0; i < chunk_count; i++) {
        square_sum += gradient->chunk_squares[i];
    }
    gradient->norm = sqrt(square_sum);
    for (int term = 0; term < EVC_PPO_TERM_COUNT; term++) {
        double sum = 0;
        for (size_t shard = 0; shard < job.shard_count; shard++) {
            for (int i = 0; i < EVC_PPO_TILE_SIZE; i++) {
                sum += gradient->shards[shard].terms[term][i];
            }
        }
        gradient->terms[term] = sum / (double)minibatch->size;
    }
}

typedef struct adam_job {
    evc_ppo_adam_step step;
    size_t parameter_count;
} adam_job;

static void update_chunk(void *context, size_t index) {
    const adam_job *job = context;
    EVC_BEST_VARIANT(evc_ppo_update_parameters)(
        &job->step, index * CHUNK_SIZE,
        evc_min_size((index + 1) * CHUNK_SIZE, job->parameter_count));
}

void evc_ppo_apply_adam(evc_ppo_adam *adam, const evc_ppo_gradient *gradient, float gradient_scale,
                        double learning_rate, float *parameters) {
    adam->beta1_power *= BETA1;
    adam->beta2_power *= BETA2;
    const double deviation_correction = sqrt(1 - adam->beta2_power);
    adam_job job = {.parameter_count = gradient->parameter_count};
    job.step = (evc_ppo_adam_step){
        .gradient = gradient->values,
        .parameters = parameters,
        .first_moments = adam->first_moments,
        .second_moments = adam->second_moments,
        .gradient_scale = gradient_scale,
        .beta1 = (float)BETA1,
        .beta2 = (float)BETA2,
        .step_size = (float)(learning_rate * deviation_correction / (1 - adam->beta1_power)),
        .epsilon = (float)(EPSILON * deviation_correction),
    };
    evc_pool_run(select_chunk_pool(gradient), count_chunks(job.parameter_count), update_chunk,
                 &job);
}
