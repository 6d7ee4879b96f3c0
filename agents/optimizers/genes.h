/* NEAT genomes and their variation operators.
 *
 * A genome is a list of genes sorted by innovation number. Genes index neurons as a graph genome
 * does (see network.h), so a link's direction shows whether it is recurrent. Each neuron has a bias
 * gene, whose innovation number also identifies the neuron across genomes. */
#pragma once

#include "agents/optimizers/method.h"
#include "base/splitmix.h"

enum { EVC_BIAS = UINT16_MAX, EVC_MAX_GENES_ADDED = 3 };

typedef struct evc_gene {
    uint64_t innovation : 63, enabled : 1;
    evc_link link; /* `from` may be EVC_BIAS */
} evc_gene;

/* A structural mutation. Its repeats within a generation get the same innovation numbers. */
typedef struct evc_structural_mutation {
    uint64_t from, to; /* neuron ids; for a split, the link's innovation number and UINT64_MAX */
} evc_structural_mutation;

typedef struct evc_genes {
    evc_gene *genes;
    uint32_t count;
    uint32_t neurons; /* hidden and output neurons */
    /* The last genes, which `mutation` added and which await evc_number_new_genes. */
    uint32_t new_gene_count;
    evc_structural_mutation mutation;
} evc_genes;

/* A SplitMix64 generator. Each child has its own, so children can be created in parallel. */
typedef struct evc_word_generator {
    uint64_t seed, index;
} evc_word_generator;

static inline uint32_t evc_next_word(evc_word_generator *random) {
    return (uint32_t)(evc_get_splitmix_output(random->seed, random->index++) >> 32);
}

static inline bool evc_sample_bernoulli(evc_word_generator *random, float probability) {
    return evc_unit(evc_next_word(random)) < probability;
}

typedef struct evc_innovation {
    evc_structural_mutation mutation;
    uint64_t number; /* of its first gene; 0 in an empty slot */
} evc_innovation;

typedef struct evc_variation_context {
    uint32_t inputs, outputs;
    bool recurrent;
    float sigma, spread;
    uint64_t next_innovation;
    evc_innovation *innovations; /* this generation's hash table, with more slots than children */
    size_t slot_count;
    evc_word_generator random;
} evc_variation_context;

/* Initialise `genome` fully connected, or from a graph that evc_genome_check accepts. */
void evc_genes_init_minimal(evc_variation_context *variation, evc_genes *genome);
void evc_genes_init_from_graph(evc_variation_context *variation, const void *graph,
                               evc_genes *genome);
/* Writes the graph of the enabled genes. */
void evc_genes_write_graph(const evc_genes *genome, uint32_t inputs, void *graph);
/* Saves or loads a genome. genome->genes has capacity for `max_genes`. */
void evc_genes_serialize(evc_genes *genome, const evc_variation_context *variation,
                         size_t max_genes, evc_serializer *serializer);

/* Compatibility distance: the number of disjoint and excess genes, plus `weight_coefficient` times
 * the mean weight difference of the matching genes. */
float evc_genes_compute_distance(const evc_genes *a, const evc_genes *b, float weight_coefficient);

/* Recombines the matching genes of `other` into `child`, a copy of the fitter parent. */
void evc_genes_cross_over(evc_variation_context *variation, evc_genes *child,
                          const evc_genes *other);
/* Resamples each weight with probability `replace_rate`, and otherwise perturbs it. */
void evc_mutate_weights(evc_variation_context *variation, evc_genes *genome, float replace_rate);
/* Both need spare capacity for EVC_MAX_GENES_ADDED genes, and return false if they find no site. */
bool evc_add_link(evc_variation_context *variation, evc_genes *genome);
bool evc_add_neuron(evc_variation_context *variation, evc_genes *genome);
/* Assigns innovation numbers to the genes that either of them added. Unlike the operators, it
 * modifies the innovation table, so it is called serially, in member order. */
void evc_number_new_genes(evc_variation_context *variation, evc_genes *genome);
/* Removes a random hidden neuron and its links. The genome must have one. */
void evc_remove_neuron(evc_variation_context *variation, evc_genes *genome);
