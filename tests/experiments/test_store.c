/* The archive of a format 1 file, checked against its other tables. */
#include "tests/support/check.h"

#include <evocade/store.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static constexpr int64_t MAP_ELITES_RUN = 5;
static const unsigned char format1_database[] = {
#embed "../fixtures/format1/database.sqlite"
};

static evc_store *store;

static int open_fixture_copy(void **path) {
    if (asprintf((char **)path, BINARY_DIR "/test_store_%d.db", (int)getpid()) < 0) {
        return 1;
    }
    FILE *file = fopen(*path, "wb");
    return !file || fwrite(format1_database, sizeof format1_database, 1, file) != 1 ||
           fclose(file) || evc_store_open(*path, EVC_STORE_WRITE, &store);
}

static int remove_fixture_copy(void **path) {
    evc_store_close(store);
    const int failed = unlink(*path);
    free(*path);
    return failed;
}

/* The fittest elite is the best member of the first generation that reached its fitness. */
static void assert_best_elite_matches_log(void) {
    evc_generation *rows;
    size_t count;
    assert_ok(evc_store_generations(store, MAP_ELITES_RUN, &rows, &count));
    evc_generation best_row = rows[0];
    for (size_t i = 1; i < count; i++) {
        best_row = rows[i].best_fitness > best_row.best_fitness ? rows[i] : best_row;
    }
    free(rows);
    void *genome;
    size_t genome_size;
    assert_ok(evc_store_genome(store, MAP_ELITES_RUN, best_row.generation, &genome, &genome_size));
    evc_archive_cell *cells;
    assert_ok(evc_store_archive_cells(store, MAP_ELITES_RUN, &cells, &count));
    int match_count = 0;
    for (const evc_archive_cell *cell = cells; cell < cells + count; cell++) {
        assert_int_equal(cell->genome_size, genome_size);
        assert_true(cell->fitness <= best_row.best_fitness);
        assert_true(isnan(cell->corrected_fitness));
        match_count += cell->fitness == best_row.best_fitness &&
                       cell->generation == best_row.generation &&
                       memcmp(cell->genome, genome, genome_size) == 0;
    }
    assert_int_equal(match_count, 1);
    evc_archive_cells_free(cells, count);
    free(genome);
}

TEST(a_format1_archive_is_decoded_before_and_after_migration) {
    assert_best_elite_matches_log();
    assert_ok(evc_store_rename(store, 8, "migrated"));
    assert_best_elite_matches_log();
}

TEST(a_store_is_readable_after_a_rolled_back_migration) {
    assert_int_equal(evc_store_rename(store, 99, "missing"), EVC_NOT_FOUND);
    assert_best_elite_matches_log();
}

TEST(a_format1_run_has_no_metrics) {
    evc_metric_point *points;
    size_t count;
    assert_ok(evc_store_metric(store, MAP_ELITES_RUN, "coverage", &points, &count));
    assert_int_equal(count, 0);
    free(points);
}

#define STORE_TEST(name) \
    cmocka_unit_test_setup_teardown(name, open_fixture_copy, remove_fixture_copy)

int main(void) {
    const struct CMUnitTest tests[] = {
        STORE_TEST(a_format1_archive_is_decoded_before_and_after_migration),
        STORE_TEST(a_store_is_readable_after_a_rolled_back_migration),
        STORE_TEST(a_format1_run_has_no_metrics),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
