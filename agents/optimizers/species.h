/* NEAT's speciation and offspring allocation. */
#pragma once

#include "agents/optimizers/genes.h"
#include "agents/optimizers/ranking.h"

enum { EVC_MAX_SPECIES = 256 };

typedef struct evc_species {
    double best_fitness;
    uint32_t stagnant_generations; /* since best_fitness last improved */

    /* Valid from evc_species_allocate_offspring until the next evc_species_assign. */
    uint32_t first, size; /* its range in `members` */
    uint32_t offspring_count;
    const evc_genes *representative;
} evc_species;

/* A genome that is not yet within the threshold of any species. */
typedef struct evc_unmatched_genome {
    uint32_t member;
    float min_distance; /* to the species in its species_indices entry */
} evc_unmatched_genome;

typedef struct evc_speciation {
    evc_species list[EVC_MAX_SPECIES];
    uint32_t count;
    uint32_t max_count; /* at this count, an incompatible genome joins the nearest species */
    float threshold;
    uint32_t *species_indices;       /* by member */
    uint32_t *members;               /* grouped by species, each in descending order of fitness */
    evc_unmatched_genome *unmatched; /* scratch, with an entry per member */
} evc_speciation;

/* Fitness sharing: sorts the species by their best members, and allocates offspring in proportion
 * to mean fitness. Species that have not improved for `stagnation` generations get none, except the
 * best two. */
void evc_species_allocate_offspring(evc_speciation *speciation, const double *fitness,
                                    const evc_rank *order, size_t population, uint32_t stagnation);

/* Assigns each genome to a species whose representative is within the threshold, or to a new one,
 * and removes empty species. On entry, species_indices has each genome's first candidate.
 * `optimizer` provides the member count and thread pool. */
void evc_species_assign(evc_speciation *speciation, const evc_optimizer *optimizer,
                        const evc_genes *genomes, float weight_coefficient);

void evc_species_serialize(evc_speciation *speciation, size_t population,
                           evc_serializer *serializer);
