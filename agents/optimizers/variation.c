/* NEAT's compatibility distance, crossover and mutation operators. */
#include "agents/optimizers/genes.h"

static constexpr int MAX_ATTEMPTS = 20;

/* The paper's probabilities that crossover averages weights, and that a gene disabled in either
 * parent stays disabled. */
static constexpr float AVERAGE_RATE = 0.4f;
static constexpr float STAY_DISABLED_RATE = 0.75f;

/* Advances *i and *j to the next matching gene. Returns false if there is none. */
static inline bool find_matching_gene(const evc_genes *a, uint32_t *i, const evc_genes *b,
                                      uint32_t *j) {
    while (*i < a->count && *j < b->count) {
        uint64_t left = a->genes[*i].innovation, right = b->genes[*j].innovation;
        if (left == right) {
            return true;
        }
        *i += left < right;
        *j += right < left;
    }
    return false;
}

float evc_genes_compute_distance(const evc_genes *a, const evc_genes *b, float weight_coefficient) {
    uint32_t matching_count = 0;
    float difference = 0;
    for (uint32_t i = 0, j = 0; find_matching_gene(a, &i, b, &j); i++, j++, matching_count++) {
        difference += evc_abs(a->genes[i].link.weight - b->genes[j].link.weight);
    }
    float unmatched_count = (float)(a->count + b->count - 2 * matching_count);
    return unmatched_count +
           weight_coefficient * difference / (float)(matching_count ? matching_count : 1);
}

void evc_genes_cross_over(evc_variation_context *variation, evc_genes *child,
                          const evc_genes *other) {
    bool average = evc_sample_bernoulli(&variation->random, AVERAGE_RATE);
    for (uint32_t i = 0, j = 0; find_matching_gene(child, &i, other, &j); i++, j++) {
        evc_gene *gene = &child->genes[i];
        uint32_t random_word = evc_next_word(&variation->random);
        const float weights[] = {gene->link.weight, other->genes[j].link.weight};
        gene->link.weight = average ? weights[0] / 2 + weights[1] / 2 : weights[random_word & 1];
        if (!(gene->enabled & other->genes[j].enabled)) {
            gene->enabled = evc_unit(random_word) >= STAY_DISABLED_RATE;
        }
    }
}

/* Uniform with mean 0 and standard deviation 1. */
static float to_standard_uniform(uint32_t word) {
    return evc_between(word, -1.7320508f, 1.7320508f);
}

void evc_mutate_weights(evc_variation_context *variation, evc_genes *genome, float replace_rate) {
    for (uint32_t i = 0; i < genome->count; i++) {
        float *weight = &genome->genes[i].link.weight;
        float change = to_standard_uniform(evc_next_word(&variation->random));
        const float choices[] = {*weight + variation->sigma * change, variation->spread * change};
        *weight = choices[evc_sample_bernoulli(&variation->random, replace_rate)];
    }
}

static evc_innovation *find_innovation_slot(const evc_variation_context *variation,
                                            evc_structural_mutation mutation) {
    for (size_t slot = evc_mix_bits(evc_mix_bits(mutation.from) ^ mutation.to);; slot++) {
        evc_innovation *entry = &variation->innovations[slot % variation->slot_count];
        if (!entry->number ||
            (entry->mutation.from == mutation.from && entry->mutation.to == mutation.to)) {
            return entry;
        }
    }
}

void evc_number_new_genes(evc_variation_context *variation, evc_genes *genome) {
    if (!genome->new_gene_count) {
        return;
    }
    evc_innovation *entry = find_innovation_slot(variation, genome->mutation);
    if (!entry->number) {
        *entry =
            (evc_innovation){.mutation = genome->mutation, .number = variation->next_innovation};
        variation->next_innovation += genome->new_gene_count;
    }
    evc_gene *new_genes = genome->genes + genome->count - genome->new_gene_count;
    for (uint32_t i = 0; i < genome->new_gene_count; i++) {
        new_genes[i].innovation = entry->number + i;
    }
    genome->new_gene_count = 0;
}

static evc_gene *find_gene(const evc_genes *genome, uint32_t from, uint32_t to) {
    for (evc_gene *gene = genome->genes; gene < genome->genes + genome->count; gene++) {
        if (gene->link.from == from && gene->link.to == to) {
            return gene;
        }
    }
    return nullptr;
}

static uint64_t get_neuron_id(const evc_variation_context *variation, const evc_genes *genome,
                              uint32_t neuron) {
    return neuron < variation->inputs ? neuron : find_gene(genome, EVC_BIAS, neuron)->innovation;
}

static uint32_t get_first_output(const evc_variation_context *variation, const evc_genes *genome) {
    return variation->inputs + genome->neurons - variation->outputs;
}

/* Unless links may be recurrent, the source is an input or an earlier hidden neuron. */
bool evc_add_link(evc_variation_context *variation, evc_genes *genome) {
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        uint32_t to =
            variation->inputs + evc_below(evc_next_word(&variation->random), genome->neurons);
        size_t source_count = variation->recurrent
                                  ? variation->inputs + genome->neurons
                                  : evc_min_size(to, get_first_output(variation, genome));
        uint32_t from = evc_below(evc_next_word(&variation->random), (uint32_t)source_count);
        evc_gene *gene = find_gene(genome, from, to);
        if (gene && gene->enabled) {
            continue;
        }
        if (!gene) {
            genome->mutation =
                (evc_structural_mutation){.from = get_neuron_id(variation, genome, from),
                                          .to = get_neuron_id(variation, genome, to)};
            genome->new_gene_count = 1;
            gene = &genome->genes[genome->count++];
            *gene = (evc_gene){.link = {.from = (uint16_t)from, .to = (uint16_t)to}};
        }
        gene->enabled = true;
        gene->link.weight =
            variation->spread * to_standard_uniform(evc_next_word(&variation->random));
        return true;
    }
    return false;
}

/* Inserts the new neuron directly before the link's target, or after the last hidden neuron. */
static void split_link(evc_variation_context *variation, evc_genes *genome, evc_gene *original) {
    uint16_t neuron =
        (uint16_t)evc_min_size(original->link.to, get_first_output(variation, genome));
    for (evc_gene *gene = genome->genes; gene < genome->genes + genome->count; gene++) {
        gene->link.from += gene->link.from >= neuron && gene->link.from != EVC_BIAS;
        gene->link.to += gene->link.to >= neuron;
    }
    genome->neurons++;
    original->enabled = false;
    const evc_link links[EVC_MAX_GENES_ADDED] = {
        {.from = EVC_BIAS, .to = neuron, .weight = 0},
        {.from = original->link.from, .to = neuron, .weight = 1},
        {.from = neuron, .to = original->link.to, .weight = original->link.weight},
    };
    genome->mutation = (evc_structural_mutation){.from = original->innovation, .to = UINT64_MAX};
    genome->new_gene_count = EVC_MAX_GENES_ADDED;
    for (int i = 0; i < EVC_MAX_GENES_ADDED; i++) {
        genome->genes[genome->count++] = (evc_gene){.enabled = true, .link = links[i]};
    }
}

bool evc_add_neuron(evc_variation_context *variation, evc_genes *genome) {
    for (int attempt = 0; attempt < MAX_ATTEMPTS && genome->neurons < EVC_MAX_GRAPH_NODES;
         attempt++) {
        evc_gene *gene =
            &genome->genes[evc_below(evc_next_word(&variation->random), genome->count)];
        if (!gene->enabled || gene->link.from == EVC_BIAS) {
            continue;
        }
        split_link(variation, genome, gene);
        return true;
    }
    return false;
}

void evc_remove_neuron(evc_variation_context *variation, evc_genes *genome) {
    uint32_t hidden_count = genome->neurons - variation->outputs;
    uint32_t retained_count = 0;
    uint32_t neuron =
        variation->inputs + evc_below(evc_next_word(&variation->random), hidden_count);
    for (uint32_t i = 0; i < genome->count; i++) {
        evc_gene gene = genome->genes[i];
        if (gene.link.from == neuron || gene.link.to == neuron) {
            continue;
        }
        gene.link.from -= gene.link.from > neuron && gene.link.from != EVC_BIAS;
        gene.link.to -= gene.link.to > neuron;
        genome->genes[retained_count++] = gene;
    }
    genome->count = retained_count;
    genome->neurons--;
}
