/* Deep Neuroevolution's genetic algorithm (Such et al., 2017): truncation selection and elitism,
 * with optional uniform crossover (Syswerda, 1989). Only the parents are stored. */
#include "agents/optimizers/noise.h"
#include "agents/optimizers/ranking.h"
#include "agents/optimizers/vectors.h"

typedef struct ga_state {
    evc_optimizer base;
    float survival, sigma, sigma_range, mutation_rate, crossover, spread;
    int32_t elites;

    size_t max_parents;
    uint32_t parent_count; /* 0 in the first generation */
    float *parents;        /* in descending order of fitness */

    float *origin, *next_parents;
    evc_noise noise;
    evc_rank *ranks;
    const evc_rank *order;
} ga_state;

static evc_status initialize(void *self) {
    ga_state *ga = self;
    evc_optimizer *optimizer = &ga->base;
    if (ga->elites >= optimizer->population) {
        return evc_fail(EVC_BAD_ARGUMENT, "elites (%d) must be less than population (%d)",
                        ga->elites, optimizer->population);
    }
    ga->max_parents = evc_count_fraction(optimizer->member_count, ga->survival);
    if (ga->max_parents < (size_t)ga->elites) {
        ga->max_parents = (size_t)ga->elites;
    }
    EVC_ALLOC(optimizer, ga->origin, optimizer->problem.dimensions);
    EVC_ALLOC(optimizer, ga->parents, ga->max_parents * optimizer->problem.dimensions);
    EVC_ALLOC(optimizer, ga->next_parents, ga->max_parents * optimizer->problem.dimensions);
    EVC_ALLOC(optimizer, ga->ranks, 2 * optimizer->member_count);
    evc_noise_alloc(&ga->noise, optimizer, optimizer->member_count);
    EVC_TRY(optimizer->memory_status);
    evc_get_initial_point(optimizer, 0, ga->origin);
    return EVC_OK;
}

static void ask(void *self) {
    ga_state *ga = self;
    evc_noise_sample(&ga->noise);
}

static const void *get_member(const void *self, size_t index, void *buffer) {
    const ga_state *ga = self;
    size_t dimensions = ga->base.problem.dimensions;
    if (!ga->parent_count) {
        return evc_sample_initial_member(&ga->noise, ga->origin, ga->sigma, ga->spread, index,
                                         buffer);
    }
    if (index < (size_t)ga->elites) {
        return ga->parents + index * dimensions;
    }

    evc_ga_child child =
        evc_sample_ga_child(evc_open_optimizer_stream(&ga->base, EVC_STREAM_VARIATION, index),
                            ga->parent_count, ga->crossover, ga->sigma, ga->sigma_range);
    evc_ga_variation variation = {.mutation = {.noise = &ga->noise.source,
                                               .vector = (uint32_t)index,
                                               .scale = child.sigma,
                                               .base = ga->parents + child.parent_a * dimensions},
                                  .parent_b = ga->parents + child.parent_b * dimensions,
                                  .rate = ga->mutation_rate,
                                  .key = child.key};
    EVC_BEST_VARIANT(evc_vary_genome)(&variation, buffer);
    return buffer;
}

static void generate_parents(void *self, size_t first, size_t end) {
    const ga_state *ga = self;
    for (size_t rank = first; rank < end; rank++) {
        evc_copy_member(&ga->base, ga->order[rank].member,
                        ga->next_parents + rank * ga->base.problem.dimensions);
    }
}

static evc_status tell(void *self, const double *fitness, const float *) {
    ga_state *ga = self;
    ga->order = evc_rank_members(fitness, ga->base.member_count, ga->ranks);
    evc_run_parallel_ranges(&ga->base, ga->max_parents, 1, ga->base.problem.dimensions,
                            generate_parents, ga);
    float *selected = ga->next_parents;
    ga->next_parents = ga->parents;
    ga->parents = selected;
    ga->parent_count = (uint32_t)ga->max_parents;
    return EVC_OK;
}

static void serialize(void *self, evc_serializer *serializer) {
    ga_state *ga = self;
    evc_serialize_count(serializer, &ga->parent_count, ga->max_parents);
    evc_serializer_require(serializer,
                           ga->parent_count == 0 || ga->parent_count == ga->max_parents);
    evc_serialize_finite_floats(serializer, ga->parents,
                                ga->parent_count * ga->base.problem.dimensions);
}

static const evc_option option_table[] = {
    {EVC_POPULATION_OPTION("256", 2, "population size")},
    {EVC_NUMBER(ga_state, survival, "0.1", 0, 1,
                "top fraction of the population selected as parents")},
    {EVC_NUMBER(ga_state, elites, "1", 0, EVC_MAX_POPULATION,
                "number of best members copied unchanged")},
    {EVC_NUMBER(ga_state, sigma, "0.3", 0, 1e6, "standard deviation of a mutation")},
    {EVC_NUMBER(ga_state, sigma_range, "10", 1, 1e9,
                "max of the log-uniform divisor of sigma, sampled per child")},
    {EVC_NUMBER(ga_state, mutation_rate, "1", 0, 1, "mutation probability per weight")},
    {EVC_NUMBER(ga_state, crossover, "0", 0, 1, "probability of uniform crossover")},
    {EVC_NUMBER(ga_state, spread, "0.5", 0, 1e6, "standard deviation of the initial weights")},
    {},
};

const evc_method evc_ga = {
    .info = {.name = "ga",
             .version = 2,
             .summary = "A genetic algorithm with elitism",
             .options = option_table},
    .state_size = sizeof(ga_state),
    .initialize = initialize,
    .ask = ask,
    .get_member = get_member,
    .tell = tell,
    .serialize = serialize,
};
