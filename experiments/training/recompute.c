/* Recomputes a stored run, to verify it or to recover a generation's population. */
#include "agents/network/layers.h"
#include "base/cancellation.h"
#include "base/clock.h"
#include "experiments/training/player.h"
#include "experiments/training/store_sink.h"
#include "experiments/training/train.h"

#include <inttypes.h>
#include <math.h>

typedef struct recomputation {
    evc_store *store;
    evc_run run;
    evc_session *session;
    double start_time;
    double report_deadline; /* in seconds since `start_time` */
    EVC_ARRAY(size_t) ranking;
    evc_buffer genome_buffer;
    int64_t checked_generation; /* the one being compared, or 0 */
} recomputation;

static evc_status open_recomputation(recomputation *state, int64_t id, evc_components components,
                                     const evc_hooks *hooks) {
    state->start_time = evc_get_time();
    EVC_TRY(evc_store_run(state->store, id, &state->run));
    if (state->run.task_kind == EVC_TASK_EXTERNAL && !state->run.repeatable) {
        return evc_fail(EVC_BAD_ORDER,
                        "run %" PRId64 " cannot be recomputed: its environment %.200s did not "
                        "repeat an episode exactly, given the same seed and actions",
                        id, state->run.game);
    }
    return evc_session_open(&state->run, components, nullptr, hooks, &state->session);
}

static evc_status close_recomputation(recomputation *state, evc_status status) {
    evc_session_close(state->session);
    evc_run_free(&state->run);
    free(state->ranking.items);
    free(state->genome_buffer.items);
    return status;
}

/* Leaves the generation uncommitted, so that its members remain valid. */
static evc_status recompute_generation(recomputation *state, int64_t last_generation) {
    evc_session *session = state->session;
    evc_generation *latest = &session->latest;
    EVC_TRY(evc_check_cancellation(session->hooks.interrupt));
    if (latest->generation) {
        EVC_TRY(evc_session_commit(session));
    }
    EVC_TRY(evc_session_iterate(session));
    latest->seconds = evc_get_time() - state->start_time;
    if (latest->seconds < state->report_deadline && latest->generation < last_generation) {
        return EVC_OK;
    }
    evc_session_report_progress(
        session, (evc_progress){.share = (double)latest->generation / (double)last_generation,
                                .limited = true});
    state->report_deadline = latest->seconds + session->hooks.period;
    return EVC_OK;
}

static evc_status fail_difference(const recomputation *state, const char *field) {
    if (!state->checked_generation) {
        return evc_fail(EVC_BAD_DATA, "run %" PRId64 " differs in its %s", state->run.id, field);
    }
    return evc_fail(EVC_BAD_DATA,
                    "run %" PRId64 " first differs at generation %" PRId64 ", in its %s",
                    state->run.id, state->checked_generation, field);
}

static evc_status compare_generation(const recomputation *state, const evc_generation *row,
                                     char difference[EVC_VALUE_SIZE]) {
    const evc_session *session = state->session;
    *difference = '\0';
    return evc_store_compare_generation(state->store, &state->run, row, &session->episode_rows,
                                        evc_view_genome_buffer(&session->policy), difference);
}

static evc_status check_generation(recomputation *state) {
    char difference[EVC_VALUE_SIZE];
    const evc_session *session = state->session;
    evc_generation row = session->latest;
    state->checked_generation = row.generation;
    EVC_TRY(compare_generation(state, &row, difference));
    /* A generation at which the run once finished has a measurement off the schedule. */
    if (isnan(row.validation_score) && strstr(difference, "validation_score")) {
        EVC_TRY(evc_measure_last_policy(session, &row));
        EVC_TRY(compare_generation(state, &row, difference));
    }
    if (*difference) {
        return fail_difference(state, difference);
    }
    state->checked_generation = 0;
    return EVC_OK;
}

/* Compares every stored generation on the way, so that a changed game is detected. */
static evc_status recompute_through(recomputation *state, int64_t generation) {
    while (state->session->latest.generation < generation) {
        EVC_TRY(recompute_generation(state, generation));
        EVC_TRY(check_generation(state));
    }
    return EVC_OK;
}

static evc_status check_results(recomputation *state, evc_run *computed, evc_run_results *results) {
    char difference[EVC_VALUE_SIZE] = "";
    EVC_TRY(evc_session_commit(state->session));
    EVC_TRY(evc_compute_run_results(state->session, computed, results));
    EVC_TRY(evc_store_compare_tests(state->store, state->run.id, &results->tests, difference));
    return *difference ? fail_difference(state, difference) : EVC_OK;
}

static evc_status verify_run(recomputation *state, evc_components components) {
    EVC_TRY(recompute_through(state, state->run.generations));
    evc_run computed = state->run;
    evc_run_results results = {};
    evc_session_update_run(state->session, &computed);
    computed.seconds = state->run.seconds;
    bool finished = state->run.state == EVC_RUN_FINISHED && state->run.generations > 0;
    evc_status status = finished ? check_results(state, &computed, &results) : EVC_OK;
    evc_run_results_free(&results);
    EVC_TRY(status);
    const char *column = evc_run_find_difference(&state->run, &computed);
    if (column) {
        return fail_difference(state, column);
    }
    evc_session *saved;
    EVC_TRY(evc_session_open_stored(state->store, &state->run, components, nullptr, &saved));
    bool is_stale = saved->latest.generation < state->run.generations;
    evc_session_close(saved);
    return is_stale ? fail_difference(state, "checkpoint") : EVC_OK;
}

evc_status evc_verify(evc_store *store, int64_t run, const evc_game *game, const evc_hooks *hooks,
                      int64_t *generation) {
    return evc_verify_with(store, run, (evc_components){.game = game}, hooks, generation);
}

evc_status evc_verify_with(evc_store *store, int64_t run, evc_components components,
                           const evc_hooks *hooks, int64_t *generation) {
    recomputation state = {.store = store};
    evc_status status = open_recomputation(&state, run, components, hooks);
    if (status == EVC_OK) {
        status = verify_run(&state, components);
    }
    *generation = state.checked_generation;
    return close_recomputation(&state, status);
}

/* Copies the session's latest generation. A thinned run has logged its best member only. */
static evc_status copy_generation_log(const evc_session *session, evc_generation_log *log) {
    evc_buffer genome = {};
    EVC_TRY(evc_buffer_assign(&genome, session->policy.items, session->policy.size));
    const size_t count = session->episode_rows.count;
    evc_played *episodes = calloc(count + 1, sizeof *episodes);
    if (!episodes) {
        evc_buffer_free(&genome);
        return evc_out_of_memory();
    }
    for (size_t i = 0; i < count; i++) {
        episodes[i] = session->episode_rows.items[i].played;
    }
    *log = (evc_generation_log){.genome = genome.items,
                                .genome_size = genome.size,
                                .episodes = episodes,
                                .episode_count = count};
    return EVC_OK;
}

/* `*nearest` is 0 unless a thinned log omits `generation`. */
static evc_status find_nearest_if_omitted(evc_store *store, int64_t run_id, int64_t generation,
                                          int64_t *nearest) {
    evc_run run;
    EVC_TRY(evc_store_run(store, run_id, &run));
    const bool is_optional =
        generation < run.generations && evc_is_generation_optional(&run, generation);
    evc_run_free(&run);
    *nearest = generation;
    if (is_optional) {
        EVC_TRY(evc_store_find_nearest_generation(store, run_id, generation, nearest));
    }
    *nearest = *nearest == generation ? 0 : *nearest;
    return EVC_OK;
}

evc_status evc_load_generation(evc_store *store, int64_t run, int64_t generation, bool best_only,
                               const evc_game *game, const evc_hooks *hooks,
                               evc_generation_log *log) {
    *log = (evc_generation_log){};
    int64_t nearest;
    EVC_TRY(find_nearest_if_omitted(store, run, generation, &nearest));
    if (!nearest) {
        EVC_TRY(evc_store_genome(store, run, generation, &log->genome, &log->genome_size));
        const evc_status status = evc_store_episodes(store, run, generation, best_only,
                                                     &log->episodes, &log->episode_count);
        if (status != EVC_OK) {
            free(log->genome);
            *log = (evc_generation_log){};
        }
        return status;
    }
    recomputation state = {.store = store};
    evc_status status = open_recomputation(&state, run, (evc_components){.game = game}, hooks);
    if (status == EVC_OK) {
        status = recompute_through(&state, generation);
    }
    if (status == EVC_OK) {
        status = copy_generation_log(state.session, log);
    } else {
        status = evc_fail(status,
                          "generation %" PRId64 " is not stored, and was not recomputed: %s; the "
                          "nearest stored generation is %" PRId64,
                          generation, evc_error(), nearest);
    }
    return close_recomputation(&state, status);
}

/* Orders member indices by descending fitness, with NaN last. */
static int compare_members(const void *first_element, const void *second_element, void *fitness) {
    const size_t first_index = *(const size_t *)first_element;
    const size_t second_index = *(const size_t *)second_element;
    const double first = ((const double *)fitness)[first_index];
    const double second = ((const double *)fitness)[second_index];
    if (isnan(first) != isnan(second)) {
        return isnan(first) ? 1 : -1;
    }
    if (first > second || first < second) {
        return first > second ? -1 : 1;
    }
    return first_index < second_index ? -1 : 1;
}

static evc_status copy_members(recomputation *state, size_t max_count, evc_population *population) {
    const evc_session *session = state->session;
    const evc_members *members = &session->iteration.members;
    const double *fitness = session->iteration.fitness;
    size_t count = max_count && max_count < members->count ? max_count : members->count;
    EVC_TRY(EVC_ARRAY_RESIZE(&state->ranking, members->count));
    size_t *order = state->ranking.items;
    for (size_t i = 0; i < members->count; i++) {
        order[i] = i;
    }
    qsort_r(order, members->count, sizeof *order, compare_members, (void *)fitness);
    population->members = calloc(count + 1, sizeof *population->members);
    if (!population->members) {
        return evc_out_of_memory();
    }
    for (size_t i = 0; i < count; i++) {
        size_t index = order[i * members->count / count];
        EVC_TRY(evc_buffer_resize(&state->genome_buffer, members->capacity));
        const void *genome = members->get(members->source, index, state->genome_buffer.items);
        const size_t size = evc_get_weights_size(&session->network, genome) +
                            evc_normalization_size(&session->network);
        evc_buffer copy = {};
        EVC_TRY(evc_buffer_assign(&copy, genome, size));
        population->members[population->count++] =
            (struct evc_member){.genome = copy.items, .size = copy.size, .fitness = fitness[index]};
    }
    return EVC_OK;
}

static evc_status recompute_population(recomputation *state, int64_t generation, size_t max_count,
                                       evc_population *population) {
    evc_player *best = &population->best;
    EVC_TRY(recompute_through(state, generation ? generation : best->generation));
    if (generation && generation != best->generation) {
        evc_generation_log log;
        EVC_TRY(copy_generation_log(state->session, &log));
        best->generation = generation;
        best->logged_count = 0;
        EVC_TRY(evc_move_log_to_player(&state->run, &log, best));
    }
    return copy_members(state, max_count, population);
}

evc_status evc_population_open(evc_store *store, int64_t run, int64_t generation, size_t max_count,
                               const evc_game *game, const evc_hooks *hooks,
                               evc_population *population) {
    *population = (evc_population){};
    int64_t nearest;
    EVC_TRY(find_nearest_if_omitted(store, run, generation, &nearest));
    /* For an omitted generation, the recomputation replaces this player's genome. */
    EVC_TRY(
        evc_player_from_run(store, run, nearest ? nearest : generation, game, &population->best));
    recomputation state = {.store = store};
    evc_status status = open_recomputation(&state, run, (evc_components){.game = game}, hooks);
    if (status == EVC_OK) {
        status = recompute_population(&state, generation, max_count, population);
    }
    if (status != EVC_OK) {
        evc_population_free(population);
    }
    return close_recomputation(&state, status);
}

void evc_population_free(evc_population *population) {
    for (size_t i = 0; i < population->count; i++) {
        free(population->members[i].genome);
    }
    free(population->members);
    evc_player_free(&population->best);
    *population = (evc_population){};
}
