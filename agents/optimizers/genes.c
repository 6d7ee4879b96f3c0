/* Conversion between NEAT genes and graph genomes, and serialization of genes. */
#include "agents/optimizers/genes.h"

#include "agents/network/layers.h"

static void append_gene(evc_variation_context *variation, evc_genes *genome, uint32_t from,
                        uint32_t to, float weight) {
    evc_link link = {.from = (uint16_t)from, .to = (uint16_t)to, .weight = weight};
    genome->genes[genome->count++] =
        (evc_gene){.innovation = variation->next_innovation++, .enabled = true, .link = link};
}

void evc_genes_init_minimal(evc_variation_context *variation, evc_genes *genome) {
    genome->neurons = variation->outputs;
    for (uint32_t to = variation->inputs; to < variation->inputs + variation->outputs; to++) {
        append_gene(variation, genome, EVC_BIAS, to, 0);
        for (uint32_t from = 0; from < variation->inputs; from++) {
            append_gene(variation, genome, from, to, 0);
        }
    }
}

void evc_genes_init_from_graph(evc_variation_context *variation, const void *graph,
                               evc_genes *genome) {
    const evc_graph *header = graph;
    const float *biases = evc_graph_get_biases(header);
    const evc_link *links = evc_graph_get_links(header);
    genome->neurons = header->nodes;
    for (uint32_t i = 0; i < header->nodes; i++) {
        append_gene(variation, genome, EVC_BIAS, variation->inputs + i, biases[i]);
    }
    for (uint32_t i = 0; i < header->links; i++) {
        append_gene(variation, genome, links[i].from, links[i].to, links[i].weight);
    }
}

/* Counting sort of links by target, then insertion sort by source, which is nearly in order. */
void evc_genes_write_graph(const evc_genes *genome, uint32_t inputs, void *graph) {
    evc_graph *header = graph;
    float *biases = (float *)(header + 1);
    evc_link *links = (evc_link *)(biases + genome->neurons);
    const evc_gene *end = genome->genes + genome->count;
    uint32_t begins[EVC_MAX_GRAPH_NODES + 1], ends[EVC_MAX_GRAPH_NODES];
    memset(begins, 0, (genome->neurons + 1) * sizeof *begins);
    for (const evc_gene *gene = genome->genes; gene < end; gene++) {
        begins[gene->link.to - inputs + 1] += gene->enabled & (gene->link.from != EVC_BIAS);
    }
    for (uint32_t i = 0; i < genome->neurons; i++) {
        ends[i] = begins[i];
        begins[i + 1] += begins[i];
    }
    *header = (evc_graph){.nodes = genome->neurons, .links = begins[genome->neurons]};

    for (const evc_gene *gene = genome->genes; gene < end; gene++) {
        uint32_t neuron = gene->link.to - inputs;
        if (gene->link.from == EVC_BIAS) {
            biases[neuron] = gene->link.weight;
        } else if (gene->enabled) {
            uint32_t position = ends[neuron]++;
            for (; position > begins[neuron] && links[position - 1].from > gene->link.from;
                 position--) {
                links[position] = links[position - 1];
            }
            links[position] = gene->link;
        }
    }
}

static void serialize_gene(evc_gene *gene, evc_serializer *serializer) {
    uint64_t packed = (uint64_t)gene->innovation << 1 | gene->enabled;
    evc_serialize_bytes(serializer, &packed, sizeof packed);
    evc_serialize_bytes(serializer, &gene->link.from, sizeof gene->link.from);
    evc_serialize_bytes(serializer, &gene->link.to, sizeof gene->link.to);
    evc_serialize_finite_floats(serializer, &gene->link.weight, 1);
    if (serializer->loading) {
        gene->innovation = packed >> 1;
        gene->enabled = packed & 1;
    }
}

/* Returns whether each neuron has a bias and no duplicate source. */
static bool has_valid_sources(const evc_genes *genome, uint32_t inputs) {
    uint32_t neuron_end = inputs + genome->neurons;
    for (uint32_t to = inputs; to < neuron_end; to++) {
        bool seen[EVC_MAX_WIDTH + EVC_MAX_GRAPH_NODES + 1];
        memset(seen, 0, neuron_end + 1);
        for (const evc_gene *gene = genome->genes; gene < genome->genes + genome->count; gene++) {
            if (gene->link.to != to) {
                continue;
            }
            bool *source = &seen[gene->link.from == EVC_BIAS ? neuron_end : gene->link.from];
            if (*source) {
                return false;
            }
            *source = true;
        }
        if (!seen[neuron_end]) {
            return false;
        }
    }
    return true;
}

static bool is_valid_genome(const evc_genes *genome, const evc_variation_context *variation) {
    uint64_t min_innovation = variation->inputs, neuron_end = variation->inputs + genome->neurons;
    for (const evc_gene *gene = genome->genes; gene < genome->genes + genome->count; gene++) {
        evc_link link = gene->link;
        if (gene->innovation < min_innovation || link.to < variation->inputs ||
            link.to >= neuron_end || (link.from >= neuron_end && link.from != EVC_BIAS)) {
            return false;
        }
        min_innovation = (uint64_t)gene->innovation + 1;
    }
    return min_innovation <= variation->next_innovation && genome->neurons >= variation->outputs &&
           has_valid_sources(genome, variation->inputs);
}

void evc_genes_serialize(evc_genes *genome, const evc_variation_context *variation,
                         size_t max_genes, evc_serializer *serializer) {
    evc_serialize_count(serializer, &genome->count, max_genes);
    evc_serialize_count(serializer, &genome->neurons, EVC_MAX_GRAPH_NODES);
    for (uint32_t i = 0; i < genome->count; i++) {
        serialize_gene(&genome->genes[i], serializer);
    }
    if (serializer->loading && !serializer->failed) {
        evc_serializer_require(serializer, is_valid_genome(genome, variation));
    }
}
