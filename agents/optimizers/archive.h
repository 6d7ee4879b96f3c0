/* The archive of map-elites and cma-mae: a grid over two behaviours, with each cell's best genome.
 */
#pragma once

#include "agents/optimizers/method.h"

constexpr uint32_t EVC_NO_INDEX = UINT32_MAX;

typedef struct evc_elite_cell {
    double fitness;
    int64_t generation;
    uint32_t slot;      /* of its elite, or EVC_NO_INDEX */
    uint32_t candidate; /* during an insertion: the member that replaces the elite */
} evc_elite_cell;

/* The first member of the method's state. */
typedef struct evc_elite_archive {
    evc_optimizer base;
    int32_t grid;

    evc_elite_cell *cells;
    uint32_t elite_count;
    uint32_t *slot_cells; /* each slot's cell, in order of discovery */
    float *genomes;       /* by slot */

    uint32_t *updated_cells;  /* during an insertion: the cells that have a candidate */
    float *candidate_genomes; /* the genome of each of those candidates */
} evc_elite_archive;

#define EVC_GRID_OPTION \
    EVC_NUMBER(evc_elite_archive, grid, "16", 1, 1024, "archive cells per behaviour axis")

static inline size_t evc_archive_count_cells(const evc_elite_archive *archive) {
    return (size_t)archive->grid * (size_t)archive->grid;
}

evc_status evc_archive_initialize(evc_elite_archive *archive);

/* Returns the cell of a member, or EVC_NO_INDEX if its fitness or a behaviour is NaN. A value
 * outside a behaviour's bounds maps to the nearest cell. */
uint32_t evc_archive_find_cell(const evc_elite_archive *archive, double fitness,
                               const float behaviours[2]);

/* Stores each member of the current generation that is the best so far in its cell. */
void evc_archive_insert_members(evc_elite_archive *archive, const double *fitness,
                                const float *behaviours);

/* Returns the genome of a uniformly sampled elite. The archive must not be empty. */
const float *evc_archive_sample_elite(const evc_elite_archive *archive, evc_stream *stream);

/* Callbacks of evc_method. */
void evc_archive_serialize(void *self, evc_serializer *serializer);
evc_elite evc_archive_get_elite(const void *self, size_t index);
