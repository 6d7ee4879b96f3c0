#include "experiments/training/normalization.h"
#include "agents/network/layers.h"

#include <stdlib.h>
#include <string.h>

/* Doubles per request. A population that would need more is sampled by its first members. */
static constexpr size_t MAX_EPISODE_SUMS = 1 << 22;

evc_status evc_normalization_init(evc_normalization *normalization, const evc_network *network,
                                  const void *start) {
    *normalization = (evc_normalization){.network = network};
    if (!network->normalize) {
        return EVC_OK;
    }
    normalization->normalizer = evc_normalizer_create(
        network->inputs, start ? evc_genome_normalization(network, start) : nullptr);
    normalization->statistics = malloc(evc_normalization_size(network));
    if (!normalization->normalizer || !normalization->statistics) {
        return evc_out_of_memory();
    }
    evc_normalizer_write(normalization->normalizer, normalization->statistics);
    return EVC_OK;
}

void evc_normalization_free(evc_normalization *normalization) {
    free(normalization->normalizer);
    free(normalization->statistics);
    free(normalization->episode_sums.items);
}

evc_status evc_request_observation_sums(evc_normalization *normalization, evc_trial *request) {
    if (!normalization->normalizer) {
        return EVC_OK;
    }
    const size_t sums_per_member = request->seed_count * 2 * normalization->normalizer->inputs;
    const size_t max_count = (MAX_EPISODE_SUMS + sums_per_member - 1) / sums_per_member;
    const size_t count = request->members.count < max_count ? request->members.count : max_count;
    EVC_TRY(EVC_ARRAY_RESIZE(&normalization->episode_sums, count * sums_per_member));
    request->summed_members = count;
    request->observation_sums = normalization->episode_sums.items;
    return EVC_OK;
}

void evc_update_normalization(evc_normalization *normalization, const evc_episode *episodes) {
    evc_normalizer *normalizer = normalization->normalizer;
    if (!normalization->episode_sums.count) {
        return;
    }
    for (size_t i = 0; i < normalization->episode_sums.count; i += 2 * normalizer->inputs) {
        evc_normalizer_add_sums(normalizer, episodes->steps, &normalization->episode_sums.items[i]);
        episodes++;
    }
    normalization->episode_sums.count = 0;
    evc_normalizer_write(normalizer, normalization->statistics);
}

static const void *get_whole_genome(const void *source, size_t index, void *buffer) {
    const evc_normalization *normalization = source;
    const evc_members *members = &normalization->weights;
    const void *weights = members->get(members->source, index, buffer);
    const size_t size = evc_get_weights_size(normalization->network, weights);
    memmove(buffer, weights, size);
    memcpy((char *)buffer + size, normalization->statistics,
           evc_normalization_size(normalization->network));
    return buffer;
}

evc_members evc_append_normalization(evc_normalization *normalization, evc_members weights) {
    if (!normalization->normalizer) {
        return weights;
    }
    normalization->weights = weights;
    return (evc_members){.count = weights.count,
                         .capacity =
                             weights.capacity + evc_normalization_size(normalization->network),
                         .get = get_whole_genome,
                         .source = normalization};
}

static size_t measure_state(evc_normalizer *normalizer) {
    evc_serializer serializer = {};
    evc_normalizer_serialize(normalizer, &serializer);
    return serializer.offset;
}

evc_status evc_save_normalization(const evc_normalization *normalization, void **bytes,
                                  size_t *size) {
    if (!normalization->normalizer) {
        return EVC_OK;
    }
    evc_serializer serializer = {
        .target = realloc(*bytes, *size + measure_state(normalization->normalizer)),
        .offset = *size};
    if (!serializer.target) {
        free(*bytes);
        return evc_out_of_memory();
    }
    evc_normalizer_serialize(normalization->normalizer, &serializer);
    *bytes = serializer.target;
    *size = serializer.offset;
    return EVC_OK;
}

evc_status evc_load_normalization(evc_normalization *normalization, const void *bytes,
                                  size_t *size) {
    if (!normalization->normalizer) {
        return EVC_OK;
    }
    const size_t state_size = measure_state(normalization->normalizer);
    evc_serializer serializer = {.loading = true, .source = bytes, .size = *size};
    *size -= *size < state_size ? *size : state_size;
    serializer.offset = *size;
    evc_normalizer_serialize(normalization->normalizer, &serializer);
    if (serializer.failed) {
        return evc_fail(EVC_BAD_DATA, "its observation statistics are truncated or not finite");
    }
    evc_normalizer_write(normalization->normalizer, normalization->statistics);
    return EVC_OK;
}
