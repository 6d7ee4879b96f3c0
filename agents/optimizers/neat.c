/* NEAT (Stanley and Miikkulainen, 2002): networks grow from a minimal topology, innovation numbers
 * align genomes for crossover, and speciation protects new structure while its weights are tuned.
 * The compatibility threshold adapts to a target species count, as in the authors' 2004 paper. */
#include "agents/optimizers/elements.h"
#include "agents/optimizers/species.h"

/* The champion of a species larger than this is copied unchanged. */
static constexpr uint32_t ELITISM_THRESHOLD = 5;
static constexpr uint32_t SPECIES_MARGIN = 16;
static constexpr float THRESHOLD_STEP = 0.3f;
/* In multiplications, for evc_run_parallel_ranges. */
static constexpr size_t VARIATION_COST_PER_GENE = 128;

typedef struct genome_pool {
    evc_genes *genomes;
    evc_gene *genes;         /* of all genomes */
    size_t genes_per_genome; /* the stride of `genes` */
} genome_pool;

typedef struct neat_state {
    evc_optimizer base;
    bool recurrent;
    float sigma, spread, weight_rate, replace_rate, link_rate, neuron_rate, prune_rate;
    float crossover, interspecies, survival, threshold, weight_distance;
    int32_t species, stagnation;

    genome_pool current;
    evc_speciation speciation;
    evc_variation_context variation;

    genome_pool next;
    size_t max_gene_count; /* in any current genome */
    evc_rank *ranks;
} neat_state;

static evc_status reserve_genes(neat_state *neat, genome_pool *pool, size_t max_gene_count) {
    if (max_gene_count > pool->genes_per_genome) {
        pool->genes_per_genome = max_gene_count + max_gene_count / 2;
        EVC_ALLOC(&neat->base, pool->genes, neat->base.member_count * pool->genes_per_genome);
    }
    return neat->base.memory_status;
}

/* Points genome `index` at its storage. */
static evc_genes *begin_genome(const genome_pool *pool, size_t index) {
    evc_genes *genome = &pool->genomes[index];
    genome->genes = pool->genes + index * pool->genes_per_genome;
    return genome;
}

static evc_word_generator open_generator(const neat_state *neat, evc_stream_purpose purpose) {
    evc_stream stream = evc_open_optimizer_stream(&neat->base, purpose, 0);
    return (evc_word_generator){.seed = evc_draw_key(&stream)};
}

static evc_genes *copy_genome(const genome_pool *pool, size_t index, const evc_genes *parent) {
    evc_genes *child = begin_genome(pool, index);
    memcpy(child->genes, parent->genes, parent->count * sizeof(evc_gene));
    child->count = parent->count;
    child->neurons = parent->neurons;
    return child;
}

static void update_max_gene_count(neat_state *neat) {
    neat->max_gene_count = 0;
    for (size_t i = 0; i < neat->base.member_count; i++) {
        if (neat->current.genomes[i].count > neat->max_gene_count) {
            neat->max_gene_count = neat->current.genomes[i].count;
        }
    }
    neat->base.genome_capacity =
        evc_graph_size((evc_graph){.links = (uint32_t)neat->max_gene_count});
}

static void create_initial_population(neat_state *neat) {
    const void *graph = neat->base.problem.start;
    evc_genes *first = begin_genome(&neat->current, 0);
    if (graph) {
        evc_genes_init_from_graph(&neat->variation, graph, first);
    } else {
        evc_genes_init_minimal(&neat->variation, first);
    }
    for (size_t i = 1; i < neat->base.member_count; i++) {
        copy_genome(&neat->current, i, first);
    }
    for (size_t i = graph ? 1 : 0; i < neat->base.member_count; i++) {
        evc_mutate_weights(&neat->variation, &neat->current.genomes[i], graph ? 0 : 1);
    }
}

static evc_status initialize(void *self) {
    neat_state *neat = self;
    evc_optimizer *optimizer = &neat->base;
    const evc_problem *problem = &optimizer->problem;
    evc_network network = {.inputs = problem->inputs, .outputs = problem->outputs, .graph = true};
    EVC_TRY(evc_network_check(&network, nullptr));
    if (problem->start) {
        EVC_TRY(evc_genome_check(&network, problem->start, problem->start_size));
    }
    const evc_graph *graph = problem->start;
    size_t genes =
        graph ? graph->nodes + graph->links : (size_t)(problem->inputs + 1) * problem->outputs;
    neat->variation = (evc_variation_context){.inputs = (uint32_t)problem->inputs,
                                              .outputs = (uint32_t)problem->outputs,
                                              .recurrent = neat->recurrent,
                                              .sigma = neat->sigma,
                                              .spread = neat->spread,
                                              .next_innovation = (uint64_t)problem->inputs,
                                              .slot_count = 2 * optimizer->member_count,
                                              .random = open_generator(neat, EVC_STREAM_INITIAL)};
    EVC_ALLOC(optimizer, neat->variation.innovations, neat->variation.slot_count);
    EVC_ALLOC(optimizer, neat->current.genomes, optimizer->member_count);
    EVC_ALLOC(optimizer, neat->next.genomes, optimizer->member_count);
    EVC_ALLOC(optimizer, neat->speciation.species_indices, optimizer->member_count);
    EVC_ALLOC(optimizer, neat->speciation.members, optimizer->member_count);
    EVC_ALLOC(optimizer, neat->speciation.unmatched, optimizer->member_count);
    EVC_ALLOC(optimizer, neat->ranks, 2 * optimizer->member_count);
    EVC_TRY(reserve_genes(neat, &neat->next, genes + EVC_MAX_GENES_ADDED));
    EVC_TRY(reserve_genes(neat, &neat->current, genes + EVC_MAX_GENES_ADDED));
    create_initial_population(neat);
    neat->speciation.threshold = neat->threshold;
    /* Without a cap, a large population far overshoots the target, and speciation is quadratic. */
    neat->speciation.max_count =
        neat->species ? 2 * (uint32_t)neat->species + SPECIES_MARGIN : EVC_MAX_SPECIES;
    evc_species_assign(&neat->speciation, optimizer, neat->current.genomes, neat->weight_distance);
    update_max_gene_count(neat);
    return EVC_OK;
}

static const void *get_member(const void *self, size_t index, void *buffer) {
    const neat_state *neat = self;
    evc_genes_write_graph(&neat->current.genomes[index], neat->variation.inputs, buffer);
    return buffer;
}

static uint32_t sample_member(const neat_state *neat, evc_word_generator *random,
                              const evc_species *species, size_t top_count) {
    uint32_t rank = evc_below(evc_next_word(random), (uint32_t)top_count);
    return neat->speciation.members[species->first + rank];
}

static uint32_t sample_parent(const neat_state *neat, evc_word_generator *random,
                              const evc_species *species) {
    return sample_member(neat, random, species, evc_count_fraction(species->size, neat->survival));
}

/* A child gets at most one structural addition, so its genes stay sorted. The pruning probability
 * rises with size, so genome size and time per generation level off in a long run. */
static void mutate_genome(const neat_state *neat, evc_variation_context *variation,
                          evc_genes *child) {
    float hidden_count = (float)(child->neurons - variation->outputs);
    if (evc_sample_bernoulli(&variation->random, hidden_count * neat->prune_rate)) {
        evc_remove_neuron(variation, child);
    }
    if (evc_sample_bernoulli(&variation->random, neat->neuron_rate) &&
        evc_add_neuron(variation, child)) {
        return;
    }
    if (evc_sample_bernoulli(&variation->random, neat->link_rate) &&
        evc_add_link(variation, child)) {
        return;
    }
    if (evc_sample_bernoulli(&variation->random, neat->weight_rate)) {
        evc_mutate_weights(variation, child, neat->replace_rate);
    }
}

static void create_child(const neat_state *neat, const evc_species *species, const double *fitness,
                         size_t index) {
    evc_variation_context variation = neat->variation;
    evc_word_generator *random = &variation.random;
    *random =
        (evc_word_generator){.seed = evc_get_splitmix_output(random->seed, random->index + index)};
    uint32_t parent_a = sample_parent(neat, random, species);
    uint32_t parent_b = parent_a;
    if (evc_sample_bernoulli(random, neat->crossover)) {
        if (evc_sample_bernoulli(random, neat->interspecies)) {
            species =
                &neat->speciation.list[evc_below(evc_next_word(random), neat->speciation.count)];
        }
        parent_b = sample_parent(neat, random, species);
    }
    bool swap = fitness[parent_b] > fitness[parent_a];
    evc_genes *child =
        copy_genome(&neat->next, index, &neat->current.genomes[swap ? parent_b : parent_a]);
    if (parent_b != parent_a) {
        evc_genes_cross_over(&variation, child, &neat->current.genomes[swap ? parent_a : parent_b]);
    }
    mutate_genome(neat, &variation, child);
}

typedef struct reproduction {
    const neat_state *neat;
    const double *fitness;
} reproduction;

/* The population's champion is always copied unchanged, as member 0. */
static void create_children(void *context, size_t first, size_t end) {
    const reproduction *job = context;
    const neat_state *neat = job->neat;
    const uint32_t *species_indices = neat->speciation.species_indices;
    for (size_t i = first; i < end; i++) {
        const evc_species *species = &neat->speciation.list[species_indices[i]];
        if (i == 0 ||
            (species_indices[i] != species_indices[i - 1] && species->size > ELITISM_THRESHOLD)) {
            copy_genome(&neat->next, i,
                        &neat->current.genomes[neat->speciation.members[species->first]]);
        } else {
            create_child(neat, species, job->fitness, i);
        }
    }
}

static void create_offspring(neat_state *neat, const double *fitness) {
    size_t index = 0;
    neat->variation.random = open_generator(neat, EVC_STREAM_VARIATION);
    for (uint32_t species_index = 0; species_index < neat->speciation.count; species_index++) {
        evc_species *species = &neat->speciation.list[species_index];
        if (species->offspring_count) {
            uint32_t member = sample_member(neat, &neat->variation.random, species, species->size);
            species->representative = &neat->current.genomes[member];
        }
        for (uint32_t i = 0; i < species->offspring_count; i++) {
            neat->speciation.species_indices[index++] = species_index;
        }
    }
    evc_run_parallel_ranges(&neat->base, neat->base.member_count, 16,
                            VARIATION_COST_PER_GENE * neat->max_gene_count, create_children,
                            &(reproduction){.neat = neat, .fitness = fitness});
    memset(neat->variation.innovations, 0, neat->variation.slot_count * sizeof(evc_innovation));
    for (size_t i = 0; i < neat->base.member_count; i++) {
        evc_number_new_genes(&neat->variation, &neat->next.genomes[i]);
    }
}

static void adapt_threshold(neat_state *neat) {
    evc_speciation *speciation = &neat->speciation;
    if (!neat->species || speciation->count == (uint32_t)neat->species) {
        return;
    }
    float step = speciation->count > (uint32_t)neat->species ? THRESHOLD_STEP : -THRESHOLD_STEP;
    speciation->threshold = evc_max(speciation->threshold + step, THRESHOLD_STEP);
}

static evc_status tell(void *self, const double *fitness, const float *) {
    neat_state *neat = self;
    evc_optimizer *optimizer = &neat->base;
    EVC_TRY(reserve_genes(neat, &neat->next, neat->max_gene_count + EVC_MAX_GENES_ADDED));
    evc_species_allocate_offspring(&neat->speciation, fitness,
                                   evc_rank_members(fitness, optimizer->member_count, neat->ranks),
                                   optimizer->member_count, (uint32_t)neat->stagnation);
    create_offspring(neat, fitness);
    adapt_threshold(neat);
    evc_species_assign(&neat->speciation, optimizer, neat->next.genomes, neat->weight_distance);
    genome_pool parents = neat->current;
    neat->current = neat->next;
    neat->next = parents;
    update_max_gene_count(neat);
    return EVC_OK;
}

static void serialize(void *self, evc_serializer *serializer) {
    neat_state *neat = self;
    uint32_t max_gene_count = (uint32_t)neat->max_gene_count;
    evc_serialize_bytes(serializer, &neat->variation.next_innovation, sizeof(uint64_t));
    evc_serializer_require(serializer, neat->variation.next_innovation < INT64_MAX / 2);
    evc_serialize_count(serializer, &max_gene_count,
                        serializer->loading ? serializer->size / sizeof(evc_gene) : max_gene_count);
    if (serializer->loading &&
        !evc_serializer_require(serializer,
                                reserve_genes(neat, &neat->current, max_gene_count) == EVC_OK)) {
        return;
    }
    for (size_t i = 0; i < neat->base.member_count; i++) {
        if (serializer->loading) {
            begin_genome(&neat->current, i);
        }
        evc_genes_serialize(&neat->current.genomes[i], &neat->variation, max_gene_count,
                            serializer);
    }
    evc_species_serialize(&neat->speciation, neat->base.member_count, serializer);
    if (serializer->loading) {
        update_max_gene_count(neat);
    }
}

static const evc_option option_table[] = {
    {EVC_POPULATION_OPTION("150", 2, "population size")},
    {EVC_FIELD(neat_state, recurrent, "false", "allow new links to form cycles")},
    {EVC_NUMBER(neat_state, sigma, "1", 0, 1e6, "standard deviation of a weight's mutation")},
    {EVC_NUMBER(neat_state, spread, "3", 0, 1e6, "standard deviation of a new weight")},
    {EVC_NUMBER(neat_state, prune_rate, "0.01", 0, 1,
                "probability of removing a hidden neuron, multiplied by their count")},
    {EVC_NUMBER(neat_state, neuron_rate, "0.03", 0, 1,
                "probability of adding a neuron by splitting a link")},
    {EVC_NUMBER(neat_state, link_rate, "0.3", 0, 1,
                "probability of adding a link, if no neuron was added")},
    {EVC_NUMBER(neat_state, weight_rate, "0.8", 0, 1,
                "probability of weight mutation, if no neuron or link was added")},
    {EVC_NUMBER(neat_state, replace_rate, "0.1", 0, 1,
                "probability that a mutated weight is resampled")},
    {EVC_NUMBER(neat_state, crossover, "0.75", 0, 1, "probability of crossover")},
    {EVC_NUMBER(neat_state, interspecies, "0.001", 0, 1,
                "probability that the second parent is from a random species")},
    {EVC_NUMBER(neat_state, survival, "0.2", 0, 1,
                "top fraction of each species selected as parents")},
    {EVC_NUMBER(neat_state, species, "10", 0, 100, "target species count; 0 fixes the threshold")},
    {EVC_NUMBER(neat_state, threshold, "3", 0, 1e6, "initial compatibility threshold")},
    {EVC_NUMBER(neat_state, weight_distance, "0.4", 0, 1e6,
                "distance per unit of mean weight difference; an unmatched gene adds 1")},
    {EVC_NUMBER(neat_state, stagnation, "15", 1, 1e9,
                "generations without improvement before a species is removed")},
    {},
};

const evc_method evc_neat = {
    .info = {.name = "neat",
             .version = 2,
             .summary = "NEAT: evolves a network's topology and weights",
             .options = option_table,
             .graphs = true},
    .state_size = sizeof(neat_state),
    .initialize = initialize,
    .get_member = get_member,
    .tell = tell,
    .serialize = serialize,
};
