#include "agents/optimizers/archive.h"
#include "agents/optimizers/cell_coordinate.h"

#include <math.h>

static float *get_slot_genome(const evc_elite_archive *archive, uint32_t slot) {
    return archive->genomes + slot * archive->base.problem.dimensions;
}

static void clear_cells(evc_elite_archive *archive) {
    for (size_t i = 0; i < evc_archive_count_cells(archive); i++) {
        archive->cells[i] = (evc_elite_cell){.slot = EVC_NO_INDEX, .candidate = EVC_NO_INDEX};
    }
}

evc_status evc_archive_initialize(evc_elite_archive *archive) {
    evc_optimizer *optimizer = &archive->base;
    for (int axis = 0; axis < 2; axis++) {
        const evc_behaviour *range = &optimizer->problem.behaviours[axis];
        if (!(range->low < range->high && isfinite(range->high - range->low))) {
            return evc_fail(EVC_BAD_ARGUMENT,
                            "%s requires two behaviours with finite bounds and low < high: "
                            "behaviour %d has %g..%g",
                            optimizer->method->info.name, axis, range->low, range->high);
        }
    }
    size_t cell_count = evc_archive_count_cells(archive);
    size_t max_candidates = evc_min_size(optimizer->member_count, cell_count);
    optimizer->archive_side = archive->grid;
    EVC_ALLOC(optimizer, archive->cells, cell_count);
    EVC_ALLOC(optimizer, archive->slot_cells, cell_count);
    EVC_ALLOC(optimizer, archive->genomes, cell_count * optimizer->problem.dimensions);
    EVC_ALLOC(optimizer, archive->updated_cells, max_candidates);
    EVC_ALLOC(optimizer, archive->candidate_genomes,
              max_candidates * optimizer->problem.dimensions);
    EVC_TRY(optimizer->memory_status);
    clear_cells(archive);
    return EVC_OK;
}

uint32_t evc_archive_find_cell(const evc_elite_archive *archive, double fitness,
                               const float behaviours[2]) {
    if (isnan(fitness) || isnan(behaviours[0]) || isnan(behaviours[1])) {
        return EVC_NO_INDEX;
    }
    const evc_behaviour *ranges = archive->base.problem.behaviours;
    const int32_t column = evc_get_cell_coordinate(&ranges[0], archive->grid, behaviours[0]);
    const int32_t row = evc_get_cell_coordinate(&ranges[1], archive->grid, behaviours[1]);
    return (uint32_t)(row * archive->grid + column);
}

static size_t select_candidates(evc_elite_archive *archive, const double *fitness,
                                const float *behaviours) {
    size_t count = 0;
    for (size_t i = 0; i < archive->base.member_count; i++) {
        uint32_t cell_index = evc_archive_find_cell(archive, fitness[i], behaviours + 2 * i);
        if (cell_index == EVC_NO_INDEX) {
            continue;
        }
        evc_elite_cell *cell = &archive->cells[cell_index];
        bool empty = cell->slot == EVC_NO_INDEX && cell->candidate == EVC_NO_INDEX;
        if (!empty && fitness[i] <= cell->fitness) {
            continue;
        }
        if (cell->candidate == EVC_NO_INDEX) {
            archive->updated_cells[count++] = cell_index;
        }
        cell->candidate = (uint32_t)i;
        cell->fitness = fitness[i];
        cell->generation = archive->base.generation;
    }
    return count;
}

static void generate_candidates(void *self, size_t first, size_t end) {
    const evc_elite_archive *archive = self;
    for (size_t i = first; i < end; i++) {
        evc_copy_member(&archive->base, archive->cells[archive->updated_cells[i]].candidate,
                        archive->candidate_genomes + i * archive->base.problem.dimensions);
    }
}

void evc_archive_insert_members(evc_elite_archive *archive, const double *fitness,
                                const float *behaviours) {
    size_t count = select_candidates(archive, fitness, behaviours);
    size_t dimensions = archive->base.problem.dimensions;
    /* Candidates may be generated from the archive, so generate all before inserting any. */
    evc_run_parallel_ranges(&archive->base, count, 1, 2 * dimensions, generate_candidates, archive);
    for (size_t i = 0; i < count; i++) {
        evc_elite_cell *cell = &archive->cells[archive->updated_cells[i]];
        if (cell->slot == EVC_NO_INDEX) {
            cell->slot = archive->elite_count++;
            archive->slot_cells[cell->slot] = archive->updated_cells[i];
        }
        cell->candidate = EVC_NO_INDEX;
        memcpy(get_slot_genome(archive, cell->slot), archive->candidate_genomes + i * dimensions,
               dimensions * sizeof(float));
    }
}

const float *evc_archive_sample_elite(const evc_elite_archive *archive, evc_stream *stream) {
    return get_slot_genome(archive, evc_below(evc_stream_next(stream), archive->elite_count));
}

void evc_archive_serialize(void *self, evc_serializer *serializer) {
    evc_elite_archive *archive = self;
    size_t cell_count = evc_archive_count_cells(archive);
    if (serializer->loading) {
        clear_cells(archive);
    }
    evc_serialize_count(serializer, &archive->elite_count, cell_count);
    for (uint32_t slot = 0; slot < archive->elite_count; slot++) {
        evc_serialize_count(serializer, &archive->slot_cells[slot], cell_count - 1);
        evc_elite_cell *cell = &archive->cells[archive->slot_cells[slot]];
        if (!evc_serializer_require(serializer, cell->slot == EVC_NO_INDEX)) {
            return;
        }
        if (serializer->loading) {
            cell->slot = slot;
        }
        evc_serialize_doubles(serializer, &cell->fitness, 1, -INFINITY, INFINITY);
        evc_serialize_bytes(serializer, &cell->generation, sizeof cell->generation);
        evc_serializer_require(serializer, cell->generation >= 0 &&
                                               cell->generation < archive->base.generation);
    }
    evc_serialize_finite_floats(serializer, archive->genomes,
                                archive->elite_count * archive->base.problem.dimensions);
}

evc_elite evc_archive_get_elite(const void *self, size_t index) {
    const evc_elite_archive *archive = self;
    const evc_elite_cell *cell = &archive->cells[index];
    if (cell->slot == EVC_NO_INDEX) {
        return (evc_elite){};
    }
    return (evc_elite){.genome = get_slot_genome(archive, cell->slot),
                       .size = archive->base.genome_capacity,
                       .fitness = cell->fitness,
                       .generation = cell->generation};
}
