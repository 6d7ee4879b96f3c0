/* The archives of quality-diversity runs. */
#include "base/hash.h"
#include "base/serializer.h"
#include "experiments/store/tables.h"

#include <inttypes.h>
#include <math.h>

typedef struct archive_row {
    evc_archive_cell cell;
    uint64_t checksum; /* of the genome */
} archive_row;

typedef EVC_ARRAY(evc_archive_cell) cell_array;

#define CELL(name, field, type) EVC_NAMED_COLUMN(name, archive_row, cell.field, type)
static const evc_sql_column columns[] = {
    CELL("cell_column", column, INT32),
    CELL("cell_row", row, INT32),
    CELL("generation", generation, INT64),
    CELL("fitness", fitness, REAL),
    CELL("behaviour_0", behaviours[0], REAL),
    CELL("behaviour_1", behaviours[1], REAL),
    CELL("corrected_fitness", corrected_fitness, REAL),
    CELL("corrected_behaviour_0", corrected_behaviours[0], REAL),
    CELL("corrected_behaviour_1", corrected_behaviours[1], REAL),
    CELL("corrected_column", corrected_column, INT32),
    CELL("corrected_row", corrected_row, INT32),
    CELL("retained", retained, BOOL),
    CELL("genome", genome, BLOB),
    EVC_COLUMN(archive_row, checksum, INT64),
    {},
};

const evc_record evc_archive_record = {
    .table = "archive_cells", .size = sizeof(archive_row), .columns = columns};

evc_status evc_write_archive(evc_store *store, const evc_run *run, const evc_archive_cell *cells,
                             size_t count) {
    EVC_TRY(evc_sql(store, nullptr, "DELETE FROM archive_cells WHERE run = ?", "i", run->id));
    EVC_ARRAY(archive_row) rows = {};
    EVC_TRY(EVC_ARRAY_RESIZE(&rows, count));
    for (size_t i = 0; i < count; i++) {
        rows.items[i] = (archive_row){
            .cell = cells[i], .checksum = evc_hash_bytes(0, cells[i].genome, cells[i].genome_size)};
    }
    const evc_status status = evc_insert(store, &evc_archive_record, run, rows.items, count);
    free(rows.items);
    return status;
}

static evc_status fail_damaged_archive(const evc_run *run, const char *cause) {
    return evc_fail(EVC_BAD_DATA, "the archive of run %" PRId64 " is damaged: %s", run->id, cause);
}

static bool is_in_grid(const evc_run *run, int32_t column, int32_t row) {
    return column >= 0 && column < run->archive_side && row >= 0 && row < run->archive_side;
}

static evc_status check_row(const evc_run *run, const archive_row *row) {
    const evc_archive_cell *cell = &row->cell;
    if (!is_in_grid(run, cell->column, cell->row) ||
        (cell->retained && !is_in_grid(run, cell->corrected_column, cell->corrected_row))) {
        return fail_damaged_archive(run, "a cell is outside the grid");
    }
    if (evc_hash_bytes(0, cell->genome, cell->genome_size) != row->checksum) {
        return fail_damaged_archive(run, "a genome's checksum does not match");
    }
    return EVC_OK;
}

static evc_status read_cells(evc_store *store, const evc_run *run, cell_array *cells) {
    evc_query query = evc_select(store, &evc_archive_record,
                                 "WHERE run = ?1 ORDER BY cell_row, cell_column", run->id, 0);
    for (archive_row row = {}; evc_select_next(&query, &evc_archive_record, &row);
         row = (archive_row){}) {
        query.status = check_row(run, &row);
        if (query.status == EVC_OK) {
            query.status = EVC_ARRAY_APPEND(cells, row.cell);
        }
        if (query.status != EVC_OK) {
            free(row.cell.genome);
        }
    }
    return evc_query_close(&query);
}

/* A protocol 1 checkpoint of MAP-Elites version 1 is, in little-endian order:
 *
 *     u64 checksum of the rest, keyed by the run's identity
 *     u64 policy size, u64 champion size, 22 8-byte counters
 *     the policy and the champion
 *     u64 fingerprint, i64 generation, u32 stop reason, u32 elite count
 *     per elite: u32 cell index, f64 fitness, i64 generation from 0
 *     per elite: its genome
 *     u64 checksum of the optimiser's part */
static constexpr size_t PROTOCOL1_COUNTERS_SIZE = 22 * sizeof(int64_t);
static constexpr size_t PROTOCOL1_OPTIMIZER_HEADER_SIZE = 2 * sizeof(int64_t) + sizeof(uint32_t);

static void skip_bytes(evc_serializer *reader, uint64_t size) {
    if (evc_serializer_require(reader, size <= reader->size - reader->offset)) {
        reader->offset += size;
    }
}

static evc_archive_cell decode_protocol1_cell(evc_serializer *reader, uint32_t side) {
    evc_archive_cell cell = {.behaviours = {NAN, NAN},
                             .corrected_fitness = NAN,
                             .corrected_behaviours = {NAN, NAN},
                             .corrected_column = -1,
                             .corrected_row = -1};
    uint32_t cell_index = 0;
    evc_serialize_count(reader, &cell_index, (size_t)side * side - 1);
    evc_serialize_bytes(reader, &cell.fitness, sizeof cell.fitness);
    evc_serialize_bytes(reader, &cell.generation, sizeof cell.generation);
    cell.column = (int32_t)(cell_index % side);
    cell.row = (int32_t)(cell_index / side);
    if (evc_serializer_require(reader, cell.generation >= 0 && cell.generation < INT32_MAX)) {
        cell.generation++;
    }
    return cell;
}

static int compare_cells(const void *first_address, const void *second_address) {
    const evc_archive_cell *first = first_address;
    const evc_archive_cell *second = second_address;
    return first->row == second->row ? first->column - second->column : first->row - second->row;
}

static evc_status decode_protocol1_archive(const evc_run *run, const evc_buffer *checkpoint,
                                           cell_array *cells) {
    evc_serializer reader = {
        .loading = true, .source = checkpoint->items, .size = checkpoint->size};
    uint64_t checksum = 0;
    evc_serialize_bytes(&reader, &checksum, sizeof checksum);
    if (reader.failed || checksum != evc_hash_bytes(run->identity, reader.source + reader.offset,
                                                    reader.size - reader.offset)) {
        return fail_damaged_archive(run, "the checkpoint's checksum does not match");
    }
    uint64_t genome_size = 0;
    evc_serialize_bytes(&reader, &genome_size, sizeof genome_size);
    skip_bytes(&reader, sizeof(uint64_t) + PROTOCOL1_COUNTERS_SIZE);
    skip_bytes(&reader, genome_size);
    skip_bytes(&reader, genome_size);
    skip_bytes(&reader, PROTOCOL1_OPTIMIZER_HEADER_SIZE);
    const uint32_t side = (uint32_t)run->archive_side;
    uint32_t elite_count = 0;
    evc_serialize_count(&reader, &elite_count, (size_t)side * side);
    for (uint32_t i = 0; i < elite_count && !reader.failed; i++) {
        EVC_TRY(EVC_ARRAY_APPEND(cells, decode_protocol1_cell(&reader, side)));
    }
    for (size_t i = 0; i < cells->count && !reader.failed; i++) {
        evc_buffer genome = {};
        EVC_TRY(evc_buffer_resize(&genome, genome_size));
        evc_serialize_bytes(&reader, genome.items, genome_size);
        cells->items[i].genome = genome.items;
        cells->items[i].genome_size = genome_size;
    }
    if (reader.failed || reader.size - reader.offset != sizeof checksum) {
        return fail_damaged_archive(run, "the checkpoint's size or a cell index is invalid");
    }
    if (cells->count) {
        qsort(cells->items, cells->count, sizeof *cells->items, compare_cells);
    }
    return EVC_OK;
}

static evc_status read_archive(evc_store *store, const evc_run *run, cell_array *cells) {
    if (run->protocol_version != 1 || !run->archive_side || !run->generations) {
        return read_cells(store, run, cells);
    }
    evc_buffer checkpoint;
    EVC_TRY(evc_store_read_checkpoint(store, run->id, &checkpoint));
    const evc_status status = decode_protocol1_archive(run, &checkpoint, cells);
    evc_buffer_free(&checkpoint);
    return status;
}

evc_status evc_store_archive_cells(evc_store *store, int64_t run_id, evc_archive_cell **result,
                                   size_t *count) {
    constexpr int64_t max_side = 1024;
    *result = nullptr;
    *count = 0;
    evc_run run;
    EVC_TRY(evc_store_run(store, run_id, &run));
    cell_array cells = {};
    const evc_status status = run.archive_side < 0 || run.archive_side > max_side
                                  ? fail_damaged_archive(&run, "archive_side is not in 0..1024")
                                  : read_archive(store, &run, &cells);
    evc_run_free(&run);
    if (status != EVC_OK) {
        evc_archive_cells_free(cells.items, cells.count);
        return status;
    }
    *result = cells.items;
    *count = cells.count;
    return EVC_OK;
}
