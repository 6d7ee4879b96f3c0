#include "experiments/statistics/comparison.h"
#include "base/array.h"
#include "experiments/statistics/groups.h"
#include "experiments/statistics/measures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A group with its result, and the samples that the pairwise comparisons reuse. */
typedef struct group_state {
    evc_group group;
    evc_result result;
    size_t original_index;
    evc_bootstrap *bootstrap;
    double *values; /* scratch, one per run; finally the samples' scores */
} group_state;

/* Copies one field of every run's result into state->values. */
#define GATHER_VALUES(state, field) gather_values(state, offsetof(evc_run_result, field))

static double *gather_values(group_state *state, size_t offset) {
    for (size_t i = 0; i < state->group.count; i++) {
        memcpy(&state->values[i], (const char *)&state->result.runs[i] + offset, sizeof(double));
    }
    return state->values;
}

static evc_estimate estimate_runs(const group_state *state, double *values) {
    evc_average_samples(&state->group, values);
    return evc_interquartile_mean(state->bootstrap, values);
}

static evc_status compute_result(evc_store *store, int64_t at_steps, group_state *state) {
    const evc_group *group = &state->group;
    evc_result *result = &state->result;
    EVC_TRY(evc_bootstrap_create(group->sample_tasks, group->sample_count, EVC_RESAMPLE_COUNT,
                                 (uint32_t)state->original_index, &state->bootstrap));
    state->values = calloc(group->count, sizeof *state->values);
    result->runs = calloc(group->count, sizeof *result->runs);
    if (!state->values || !result->runs) {
        return evc_out_of_memory();
    }
    result->min_score = NAN;
    result->max_score = NAN;
    for (size_t i = 0; i < group->count; i++) {
        EVC_TRY(evc_measure_run(store, group->runs[i], at_steps, &result->runs[i]));
        result->solved += isfinite(result->runs[i].steps_to_solve) != 0;
        result->min_score = fmin(result->min_score, result->runs[i].score);
        result->max_score = fmax(result->max_score, result->runs[i].score);
    }
    result->steps = evc_median(GATHER_VALUES(state, steps), group->count);
    result->steps_to_solve = evc_median(GATHER_VALUES(state, steps_to_solve), group->count);
    result->coverage = estimate_runs(state, GATHER_VALUES(state, coverage));
    result->qd_score = estimate_runs(state, GATHER_VALUES(state, qd_score));
    result->max_fitness = estimate_runs(state, GATHER_VALUES(state, max_fitness));
    result->success = estimate_runs(state, GATHER_VALUES(state, success));
    result->score = estimate_runs(state, GATHER_VALUES(state, score));
    return EVC_OK;
}

/* ---- Ranks ---- */

static double get_sort_key(const evc_result *result) {
    return isnan(result->score.value) ? -INFINITY : result->score.value;
}

static int compare_states(const void *left, const void *right) {
    const group_state *first = left;
    const group_state *second = right;
    const int order = strverscmp(first->group.task, second->group.task);
    if (order) {
        return order;
    }
    if (get_sort_key(&first->result) != get_sort_key(&second->result)) {
        return get_sort_key(&first->result) > get_sort_key(&second->result) ? -1 : 1;
    }
    return first->original_index < second->original_index ? -1 : 1;
}

/* Equal scores have equal ranks. */
static void rank_groups(evc_comparison *comparison, group_state *states) {
    qsort(states, comparison->groups.count, sizeof *states, compare_states);
    for (size_t i = 0, task_start = 0; i < comparison->groups.count; i++) {
        evc_result *result = &states[i].result;
        if (strcmp(states[i].group.task, states[task_start].group.task) != 0) {
            task_start = i;
        }
        if (i > task_start && result->score.value == states[i - 1].result.score.value) {
            result->rank = states[i - 1].result.rank;
        } else if (!isnan(result->score.value)) {
            result->rank = i - task_start + 1;
        }
        if (get_sort_key(result) > get_sort_key(&states[comparison->best].result)) {
            comparison->best = i;
        }
    }
}

/* ---- Pairwise comparisons ---- */

bool evc_is_common_opponent(const evc_comparison *comparison, size_t group_index) {
    const evc_groups *groups = &comparison->groups;
    const char *task = groups->items[group_index].task;
    if (!group_index || strcmp(groups->items[group_index - 1].task, task) != 0) {
        return true;
    }
    size_t group_count = 0;
    for (size_t i = 0; i < groups->count && group_count <= EVC_MAX_ROUND_ROBIN; i++) {
        group_count += strcmp(groups->items[i].task, task) == 0;
    }
    return group_count <= EVC_MAX_ROUND_ROBIN;
}

static int compare_duels(const void *left, const void *right) {
    const evc_duel *first = left;
    const evc_duel *second = right;
    if (first->winner != second->winner) {
        return first->winner < second->winner ? -1 : 1;
    }
    return first->loser < second->loser ? -1 : 1;
}

/* Adds nothing if the groups share no task. */
static evc_status add_duel(evc_comparison *comparison, size_t *capacity, const group_state *states,
                           size_t first, size_t second) {
    evc_duel duel = {.winner = first, .loser = second};
    duel.probability = evc_improvement(states[first].bootstrap, states[first].values,
                                       states[second].bootstrap, states[second].values);
    if (isnan(duel.probability.value)) {
        return EVC_OK;
    }
    if (duel.probability.value < 0.5) {
        duel = (evc_duel){
            .winner = second, .loser = first, .probability = evc_complement(duel.probability)};
    }
    if (isnan(duel.probability.low)) {
        duel.probability.value = NAN;
    }
    EVC_TRY(evc_reserve_items((void *)&comparison->duels, capacity, comparison->duel_count + 1,
                              sizeof duel));
    comparison->duels[comparison->duel_count++] = duel;
    return EVC_OK;
}

static evc_status compare_pairs(evc_comparison *comparison, const group_state *states) {
    size_t capacity = 0;
    for (size_t first = 0; first < comparison->groups.count; first++) {
        if (!evc_is_common_opponent(comparison, first)) {
            continue;
        }
        for (size_t second = first + 1; second < comparison->groups.count; second++) {
            EVC_TRY(add_duel(comparison, &capacity, states, first, second));
        }
    }
    if (comparison->duel_count) {
        qsort(comparison->duels, comparison->duel_count, sizeof *comparison->duels, compare_duels);
    }
    return EVC_OK;
}

/* ---- The whole comparison ---- */

static evc_status check_any_score(const evc_comparison *comparison) {
    if (!comparison->at_steps || comparison->results[comparison->best].rank) {
        return EVC_OK;
    }
    double min_steps = INFINITY;
    for (size_t i = 0; i < comparison->groups.count; i++) {
        const evc_group *group = &comparison->groups.items[i];
        for (size_t j = 0; j < group->count; j++) {
            min_steps = fmin(min_steps, evc_count_training_steps(group->runs[j], nullptr));
        }
    }
    return evc_fail(
        EVC_BAD_ARGUMENT,
        "at_steps is %lld, but no group has a validation of every run by then and "
        "trains that long; the shortest run has %.0f training steps, without validation",
        (long long)comparison->at_steps, min_steps);
}

static evc_status compute_comparison(evc_store *store, const evc_selection *selection,
                                     evc_comparison *comparison, group_state *states) {
    evc_groups *groups = &comparison->groups;
    evc_status status = EVC_OK;
    for (size_t i = 0; i < groups->count; i++) {
        states[i] = (group_state){.group = groups->items[i], .original_index = i};
        if (status == EVC_OK) {
            status = compute_result(store, selection->at_steps, &states[i]);
        }
    }
    rank_groups(comparison, states);
    for (size_t i = 0; i < groups->count; i++) {
        groups->items[i] = states[i].group;
        comparison->results[i] = states[i].result;
    }
    EVC_TRY(status);
    EVC_TRY(check_any_score(comparison));
    EVC_TRY(compare_pairs(comparison, states));
    EVC_TRY(evc_compare_suites(comparison, selection->published));
    return evc_annotate_comparison(comparison, selection->published);
}

evc_status evc_compare(evc_store *store, const evc_selection *selection,
                       evc_comparison *comparison) {
    *comparison = (evc_comparison){.at_steps = selection->at_steps};
    evc_groups *groups = &comparison->groups;
    EVC_TRY(evc_store_runs(store, selection->runs, &groups->runs, &groups->run_count));
    group_state *states = calloc(groups->run_count + 1, sizeof *states);
    comparison->results = calloc(groups->run_count + 1, sizeof *comparison->results);
    evc_status status = states && comparison->results ? evc_group_runs(groups, selection->by, false)
                                                      : evc_out_of_memory();
    if (status == EVC_OK) {
        status = compute_comparison(store, selection, comparison, states);
    }
    for (size_t i = 0; states && i < groups->count; i++) {
        evc_bootstrap_destroy(states[i].bootstrap);
        free(states[i].values);
    }
    free(states);
    if (status != EVC_OK) {
        evc_comparison_free(comparison);
    }
    return status;
}

void evc_comparison_free(evc_comparison *comparison) {
    for (size_t i = 0; i < comparison->groups.count; i++) {
        free(comparison->results[i].runs);
    }
    for (size_t i = 0; i < comparison->suite_count; i++) {
        free(comparison->suites[i].rows);
    }
    for (size_t i = 0; i < comparison->note_count; i++) {
        free(comparison->notes[i]);
    }
    evc_groups_free(&comparison->groups);
    free(comparison->results);
    free(comparison->duels);
    free(comparison->suites);
    free((void *)comparison->published);
    free(comparison->caption);
    free((void *)comparison->notes);
    *comparison = (evc_comparison){};
}
