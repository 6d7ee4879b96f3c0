#include "agents/optimizers/species.h"

#include <float.h>
#include <math.h>

/* The best species are exempt from removal for stagnation. */
static constexpr uint32_t PROTECTED_SPECIES = 2;
static constexpr uint32_t NO_SPECIES = UINT32_MAX;

/* In multiplications, for evc_run_parallel_ranges. */
static constexpr size_t COMPARISON_COST_PER_GENE = 48;

/* Renumbers the species in order of first occurrence, which removes the empty ones. */
static void renumber_species(evc_speciation *speciation, const evc_rank *order, size_t population) {
    uint32_t new_indices[EVC_MAX_SPECIES];
    evc_species previous[EVC_MAX_SPECIES];
    memcpy(previous, speciation->list, speciation->count * sizeof *previous);
    memset(new_indices, 0xFF, sizeof new_indices);
    speciation->count = 0;
    for (size_t i = 0; i < population; i++) {
        uint32_t *index = &speciation->species_indices[order ? order[i].member : i];
        if (new_indices[*index] == NO_SPECIES) {
            speciation->list[speciation->count] =
                (evc_species){.best_fitness = previous[*index].best_fitness,
                              .stagnant_generations = previous[*index].stagnant_generations};
            new_indices[*index] = speciation->count++;
        }
        *index = new_indices[*index];
        speciation->list[*index].size++;
    }
}

static void group_members(evc_speciation *speciation, const evc_rank *order, size_t population) {
    renumber_species(speciation, order, population);
    for (uint32_t i = 0, end = 0; i < speciation->count; i++) {
        end += speciation->list[i].size;
        speciation->list[i].first = end;
    }
    for (size_t rank = population; rank-- > 0;) {
        evc_species *species = &speciation->list[speciation->species_indices[order[rank].member]];
        species->first--;
        speciation->members[species->first] = order[rank].member;
    }
}

/* Normalises fitness to [0, 1], so that sharing works at any sign and scale. */
static double compute_mean_fitness(const evc_speciation *speciation, const evc_species *species,
                                   const double *fitness, evc_fitness_range range) {
    double sum = 0;
    for (uint32_t i = species->first; i < species->first + species->size; i++) {
        sum += evc_normalise_fitness(fitness[speciation->members[i]], range);
    }
    return sum / species->size;
}

void evc_species_allocate_offspring(evc_speciation *speciation, const double *fitness,
                                    const evc_rank *order, size_t population, uint32_t stagnation) {
    const double epsilon = 1e-9; /* so that equal fitness gives equal shares */
    group_members(speciation, order, population);
    evc_fitness_range range = evc_find_finite_range(fitness, population);
    double cumulative[EVC_MAX_SPECIES], total = 0;
    for (uint32_t i = 0; i < speciation->count; i++) {
        evc_species *species = &speciation->list[i];
        double best = fitness[speciation->members[species->first]];
        species->stagnant_generations += species->stagnant_generations < INT32_MAX;
        if (best > species->best_fitness) {
            species->best_fitness = best;
            species->stagnant_generations = 0;
        }
        if (i < PROTECTED_SPECIES || species->stagnant_generations < stagnation) {
            total += compute_mean_fitness(speciation, species, fitness, range) + epsilon;
        }
        cumulative[i] = total;
    }
    /* Rounding the cumulative sum up gives the best species at least one child. */
    for (uint32_t i = 0, allocated = 0; i < speciation->count; i++) {
        speciation->list[i].offspring_count =
            (uint32_t)ceil(cumulative[i] / total * (double)population) - allocated;
        allocated += speciation->list[i].offspring_count;
    }
}

/* Compares the unmatched genomes with the representatives of species [first_species, count). */
typedef struct matching_round {
    evc_speciation *speciation;
    const evc_genes *genomes;
    float weight_coefficient;
    uint32_t first_species;
} matching_round;

static void match_genome(const matching_round *round, evc_unmatched_genome *entry) {
    const evc_speciation *speciation = round->speciation;
    uint32_t *species_index = &speciation->species_indices[entry->member];
    uint32_t index = round->first_species ? round->first_species : *species_index;
    for (uint32_t remaining = speciation->count - round->first_species;
         remaining && !(entry->min_distance < speciation->threshold); remaining--) {
        const evc_genes *representative = speciation->list[index].representative;
        float distance = representative
                             ? evc_genes_compute_distance(&round->genomes[entry->member],
                                                          representative, round->weight_coefficient)
                             : INFINITY;
        if (distance < entry->min_distance) {
            entry->min_distance = distance;
            *species_index = index;
        }
        index = index + 1 < speciation->count ? index + 1 : 0;
    }
}

static void match_genomes(void *context, size_t first, size_t end) {
    const matching_round *round = context;
    for (size_t i = first; i < end; i++) {
        match_genome(round, &round->speciation->unmatched[i]);
    }
}

/* Returns the number of entries that remain, in their original order. */
static size_t remove_matched_genomes(evc_speciation *speciation, size_t count) {
    size_t remaining = 0;
    for (size_t i = 0; i < count; i++) {
        speciation->unmatched[remaining] = speciation->unmatched[i];
        remaining += !(speciation->unmatched[i].min_distance < speciation->threshold);
    }
    return remaining;
}

/* Each round is parallel. After it, the first unmatched genome becomes the representative of a new
 * species, with which the next round compares the others. */
void evc_species_assign(evc_speciation *speciation, const evc_optimizer *optimizer,
                        const evc_genes *genomes, float weight_coefficient) {
    matching_round round = {
        .speciation = speciation, .genomes = genomes, .weight_coefficient = weight_coefficient};
    size_t count = optimizer->member_count;
    for (uint32_t i = 0; i < count; i++) {
        speciation->unmatched[i] = (evc_unmatched_genome){.member = i, .min_distance = INFINITY};
    }
    while (true) {
        size_t comparisons = evc_min_size(speciation->count - round.first_species, 4);
        evc_run_parallel_ranges(optimizer, count, 16,
                                COMPARISON_COST_PER_GENE * comparisons * genomes[0].count,
                                match_genomes, &round);
        count = remove_matched_genomes(speciation, count);
        if (!count || speciation->count >= speciation->max_count) {
            break;
        }
        evc_unmatched_genome *first = &speciation->unmatched[0];
        round.first_species = speciation->count++;
        speciation->list[round.first_species] =
            (evc_species){.best_fitness = -INFINITY, .representative = &genomes[first->member]};
        speciation->species_indices[first->member] = round.first_species;
        first->min_distance = -INFINITY;
    }
    renumber_species(speciation, nullptr, optimizer->member_count);
}

void evc_species_serialize(evc_speciation *speciation, size_t population,
                           evc_serializer *serializer) {
    evc_serialize_floats(serializer, &speciation->threshold, 1, 0, FLT_MAX);
    evc_serialize_count(serializer, &speciation->count, EVC_MAX_SPECIES);
    if (!evc_serializer_require(serializer, speciation->count > 0)) {
        return;
    }
    for (uint32_t i = 0; i < speciation->count; i++) {
        evc_serialize_doubles(serializer, &speciation->list[i].best_fitness, 1, -INFINITY,
                              INFINITY);
        evc_serialize_count(serializer, &speciation->list[i].stagnant_generations, INT32_MAX);
    }
    for (size_t i = 0; i < population; i++) {
        evc_serialize_count(serializer, &speciation->species_indices[i], speciation->count - 1);
    }
}
