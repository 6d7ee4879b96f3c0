/* The input's header selects an optimiser, a generation count and a size change. The rest is XORed
 * into that optimiser's checkpoint, so even an empty corpus reaches every field. A checkpoint that
 * loads must produce valid genomes. */
#include "base/serializer.h"

#include <evocade/optimizer.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { POPULATION = 4, MAX_MEMBERS = 4 * POPULATION, INPUTS = 2, OUTPUTS = 2, HEADER_SIZE = 3 };

static const struct optimizer_config {
    const char *method;
    size_t dimensions;
    const char *options[4];
} configs[] = {
    {.method = "ga", .dimensions = 3, .options = {"population=4", "survival=0.5"}},
    {.method = "es", .dimensions = 3, .options = {"population=4"}},
    {.method = "cmaes", .dimensions = 3, .options = {"population=4", "restarts=2"}},
    {.method = "cmaes", .dimensions = 20, .options = {"population=4", "restarts=2"}},
    {.method = "cmaes",
     .dimensions = 3,
     .options = {"population=4", "restarts=2", "covariance=diagonal"}},
    {.method = "neat",
     .dimensions = 0,
     .options = {"population=4", "neuron_rate=0.5", "recurrent=true"}},
    {.method = "map-elites", .dimensions = 3, .options = {"population=4", "grid=3"}},
    {.method = "random", .dimensions = 3, .options = {"population=4"}},
    {.method = "snes", .dimensions = 3, .options = {"population=4"}},
    {.method = "pgpe", .dimensions = 3, .options = {"population=4"}},
    {.method = "ars", .dimensions = 3, .options = {"population=4"}},
    {.method = "cma-mae", .dimensions = 3, .options = {"population=5", "emitters=2", "grid=3"}},
};

static void require(bool condition) {
    if (!condition) {
        abort();
    }
}

static void run_generation(evc_optimizer *optimizer, const struct optimizer_config *config) {
    const evc_network graph = {.inputs = INPUTS, .outputs = OUTPUTS, .graph = true};
    double fitness[MAX_MEMBERS];
    float behaviours[2 * MAX_MEMBERS];
    evc_members members;
    if (evc_optimizer_ask(optimizer, &members) != EVC_OK) {
        return;
    }
    void *buffer = malloc(members.capacity);
    for (size_t i = 0; i < members.count; i++) {
        const float *genome = members.get(members.source, i, buffer);
        size_t size = evc_optimizer_genome_size(optimizer, genome);
        if (!config->dimensions) {
            require(evc_genome_check(&graph, genome, size) == EVC_OK);
        }
        for (size_t k = 0; k < config->dimensions; k++) {
            require(isfinite(genome[k]));
        }
        fitness[i] = genome[2];
        behaviours[2 * i] = genome[2];
        behaviours[2 * i + 1] = genome[2];
    }
    free(buffer);
    require(evc_optimizer_tell(optimizer, fitness, behaviours) == EVC_OK);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < HEADER_SIZE) {
        return 0;
    }
    const struct optimizer_config *config = &configs[data[0] % (sizeof configs / sizeof *configs)];
    evc_problem problem = {
        .seed = 1,
        .dimensions = config->dimensions,
        .inputs = INPUTS,
        .outputs = OUTPUTS,
        .behaviours = {{.name = "a", .low = -1, .high = 1}, {.name = "b", .low = -1, .high = 1}}};
    evc_optimizer *optimizer;
    require(evc_optimizer_create(config->method, &problem, config->options, &optimizer) == EVC_OK);
    for (int remaining = data[1] % 8; remaining > 0; remaining--) {
        run_generation(optimizer, config);
    }

    void *saved;
    size_t saved_size;
    require(evc_optimizer_save(optimizer, &saved, &saved_size) == EVC_OK);
    size_t mutated_size = saved_size + 4 * (size_t)(data[2] % 8) - 16; /* truncated or extended */
    uint8_t *mutated = calloc(mutated_size, 1);
    memcpy(mutated, saved, mutated_size < saved_size ? mutated_size : saved_size);
    for (size_t i = 0; i < size - HEADER_SIZE && i < mutated_size; i++) {
        mutated[i] ^= data[HEADER_SIZE + i];
    }
    evc_write_checksum(mutated, mutated_size);
    free(saved);

    if (evc_optimizer_load(optimizer, mutated, mutated_size) == EVC_OK) {
        for (int i = 0; i < 3; i++) {
            run_generation(optimizer, config);
        }
    }
    free(mutated);
    evc_optimizer_destroy(optimizer);
    return 0;
}
