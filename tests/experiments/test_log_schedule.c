#include "experiments/training/log_schedule.h"
#include "tests/support/check.h"

typedef struct log_totals {
    int64_t row_count, detail_count;
    int64_t last_validated_row, stored_champion_count;
    double max_relative_gap; /* between stored validated rows, beyond the validation interval */
} log_totals;

/* Every 64th generation is validated, and every 100,000th is a champion. */
static log_totals simulate_run(int64_t generation_count, size_t genome_size) {
    evc_log_schedule schedule = {};
    evc_run run = {};
    log_totals totals = {};
    for (int64_t generation = 1; generation <= generation_count; generation++) {
        const evc_log_candidate candidate = {.generation = generation,
                                             .genome_size = genome_size,
                                             .episode_count = 4,
                                             .is_validated = generation % 64 == 0,
                                             .is_champion = generation % 100'000 == 0};
        const evc_log_decision decision = evc_schedule_generation(&schedule, &run, candidate);
        totals.row_count += decision.store_row;
        totals.detail_count += decision.store_details;
        totals.stored_champion_count += candidate.is_champion && decision.store_details;
        if (candidate.is_validated && decision.store_row) {
            const double gap =
                (double)(generation - totals.last_validated_row - 64) / (double)generation;
            totals.max_relative_gap = gap > totals.max_relative_gap ? gap : totals.max_relative_gap;
            totals.last_validated_row = generation;
        }
    }
    return totals;
}

/* At 3,000 generations a second with a 40-byte genome, and at 100 with a 280 kB one. */
TEST(eight_hours_store_under_300_megabytes) {
    const log_totals small = simulate_run(8 * 3600 * 3000, 40);
    assert_in_range(small.row_count * 112 + small.detail_count * 224, 64'000'000, 300'000'000);
    const log_totals large = simulate_run(8 * 3600 * 100, 280'000);
    assert_in_range(large.row_count * 112 + large.detail_count * 280'184, 64'000'000, 300'000'000);
}

TEST(each_doubling_stores_as_many_rows) {
    const int64_t first = simulate_run(1 << 20, 280'000).row_count;
    const int64_t second = simulate_run(1 << 21, 280'000).row_count;
    const int64_t third = simulate_run(1 << 22, 280'000).row_count;
    assert_in_range(third - second, (second - first) * 9 / 10, (second - first) * 11 / 10);
}

TEST(the_validation_curve_has_no_gap_over_a_thousandth_of_its_length) {
    assert_true(simulate_run(1 << 22, 280'000).max_relative_gap < 0.001);
}

TEST(every_champion_is_stored) {
    assert_int_equal(simulate_run(1'000'000, 280'000).stored_champion_count, 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eight_hours_store_under_300_megabytes),
        cmocka_unit_test(each_doubling_stores_as_many_rows),
        cmocka_unit_test(the_validation_curve_has_no_gap_over_a_thousandth_of_its_length),
        cmocka_unit_test(every_champion_is_stored),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
