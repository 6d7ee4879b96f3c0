#include "experiments/training/log_schedule.h"

static constexpr int64_t THINNING_THRESHOLD_BYTES = 64'000'000;
/* What a thinned log gains each time the generation number grows by a factor of e. */
static constexpr int64_t DETAIL_BYTES_PER_E_FOLD = 8'000'000;
static constexpr int64_t ROWS_PER_E_FOLD = 2048; /* and as many validated rows */

/* The sizes of rows in the database, with their index entries. */
static constexpr size_t GENERATION_ROW_BYTES = 112;
static constexpr size_t METRIC_ROW_BYTES = 36;
static constexpr size_t EPISODE_ROW_BYTES = 36;
static constexpr size_t GENOME_ROW_BYTES = 40; /* excluding the genome */

evc_log_decision evc_schedule_generation(evc_log_schedule *schedule, evc_run *run,
                                         evc_log_candidate candidate) {
    const int64_t generation = candidate.generation;
    const int64_t detail_bytes = (int64_t)(GENOME_ROW_BYTES + candidate.genome_size +
                                           candidate.episode_count * EPISODE_ROW_BYTES);
    if (run->logged_bytes < THINNING_THRESHOLD_BYTES) {
        run->logged_bytes += detail_bytes;
        run->logged_bytes +=
            (int64_t)(GENERATION_ROW_BYTES + candidate.metric_count * METRIC_ROW_BYTES);
        return (evc_log_decision){.store_row = true, .store_details = true};
    }
    if (!run->thinned_from) {
        run->thinned_from = generation;
    }
    evc_log_decision decision = {.store_details = candidate.is_champion};
    if (generation >= schedule->next_details) {
        decision.store_details = true;
        schedule->next_details =
            generation + 1 + generation * detail_bytes / DETAIL_BYTES_PER_E_FOLD;
    }
    decision.store_row = decision.store_details;
    /* Validated rows have their own schedule, since they may be rare and form the plotted curve. */
    int64_t *next_row =
        candidate.is_validated ? &schedule->next_validated_row : &schedule->next_row;
    if (generation >= *next_row) {
        decision.store_row = true;
        *next_row = generation + 1 + generation / ROWS_PER_E_FOLD;
    }
    return decision;
}
