#include "experiments/statistics/measures.h"

#include <math.h>
#include <stdlib.h>

double evc_count_training_steps(const evc_run *run, const evc_generation *row) {
    return (double)(run->inherited_steps + (row ? row->training_steps : run->training_steps));
}

evc_status evc_describe_lineage(const evc_run *run, evc_settings *settings) {
    /* A run of protocol 1 has no lineage, only its parent's id or file. */
    const char *from =
        *run->lineage ? run->lineage : evc_pairs_get(evc_settings_pairs(&run->settings), "from");
    return from ? evc_settings_set(settings, "from", from) : EVC_OK;
}

static double count_solved_steps(const evc_run *run) {
    return (double)(run->inherited_steps + run->solved_training_steps);
}

/* Another program's run has no champion, so all of its steps count. */
static double find_champion_steps(const evc_run *run, const evc_generation *rows, size_t count) {
    for (const evc_generation *row = rows; row < rows + count; row++) {
        if (row->generation == run->champion) {
            return evc_count_training_steps(run, row);
        }
    }
    return evc_count_training_steps(run, nullptr);
}

static void measure_at_steps(const evc_run *run, const evc_generation *rows, size_t count,
                             double at_steps, evc_run_result *result) {
    if (result->steps < at_steps) {
        return;
    }
    for (const evc_generation *row = rows;
         row < rows + count && evc_count_training_steps(run, row) <= at_steps; row++) {
        if (!isnan(row->validation_score)) {
            result->score = row->validation_score;
            result->success = row->validation_success;
            result->steps = evc_count_training_steps(run, row);
        }
    }
    const double solved_steps = count_solved_steps(run);
    if (run->solved_generation && solved_steps <= at_steps) {
        result->steps_to_solve = solved_steps;
    }
}

evc_status evc_measure_run(evc_store *store, const evc_run *run, int64_t at_steps,
                           evc_run_result *result) {
    *result = (evc_run_result){.score = at_steps ? NAN : run->test_score,
                               .success = at_steps ? NAN : run->test_success,
                               .coverage = at_steps ? NAN : run->coverage,
                               .qd_score = at_steps ? NAN : run->qd_score,
                               .max_fitness = at_steps ? NAN : run->max_fitness,
                               .steps = evc_count_training_steps(run, nullptr),
                               .steps_to_solve = INFINITY};
    if (!at_steps && !run->solved) {
        return EVC_OK;
    }
    if (!at_steps && run->solved_generation) {
        result->steps_to_solve = count_solved_steps(run);
        return EVC_OK;
    }
    evc_generation *rows;
    size_t count;
    EVC_TRY(evc_store_generations(store, run->id, &rows, &count));
    if (at_steps) {
        measure_at_steps(run, rows, count, (double)at_steps, result);
    } else {
        result->steps_to_solve = find_champion_steps(run, rows, count);
    }
    free(rows);
    return EVC_OK;
}
