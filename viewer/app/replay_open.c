/* Loads a replay's model from a run, a genome file, a leaderboard entry or the solver. */
#include "base/array.h"
#include "base/buffer.h"
#include "viewer/app/replay.h"

#include <evocade/leaderboard.h>
#include <evocade/solver.h>

#include <inttypes.h>
#include <stdlib.h>

/* Takes ownership of `env`. */
static void init_model(evc_replay *replay, evc_env *env, uint64_t default_seed, const char *label) {
    evc_replay_model *model = &replay->model;
    const uint64_t *seed = replay->request.seed;
    model->env = env;
    model->group = (evc_playback_group){.env = env, .seed = seed ? *seed : default_seed};
    model->mode = (evc_group_mode)replay->request.flock;
    snprintf(model->label, sizeof model->label, "%s", label);
}

/* ---- Action logs ---- */

static evc_status load_leaderboard_entry(evc_replay *replay) {
    const evc_replay_request *request = &replay->request;
    if (request->seed || (request->options && *request->options)) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "cannot set a seed or options: leaderboard entry %" PRId64
                        " has its own level and options",
                        request->entry);
    }
    evc_store *store;
    evc_entry entry;
    evc_env *env;
    EVC_TRY(evc_store_open(request->source.db, EVC_STORE_READ, &store));
    evc_status status =
        evc_leaderboard_open(store, request->entry, request->source.game, &entry, &env);
    evc_store_close(store);
    EVC_TRY(status);
    init_model(replay, env, entry.seed, entry.player);
    replay->logged = true;
    status = evc_group_add_action_log(&replay->model.group, entry.actions, entry.steps);
    free(entry.actions);
    return status;
}

static evc_status load_solution(evc_replay *replay) {
    const evc_replay_request *request = &replay->request;
    evc_playback_group *group = &replay->model.group;
    evc_env *env;
    EVC_TRY(evc_env_create(request->solve, request->options, &env));
    init_model(replay, env, 0, "the solver");
    evc_verdict verdict;
    void *actions = nullptr;
    evc_solving config = {.budget = request->budget, .interrupt = request->hooks.interrupt};
    evc_status status = evc_solve_levels(env, &group->seed, 1, config, &verdict, &actions);
    if (status == EVC_OK && !verdict.won) {
        status = evc_fail(EVC_NOT_FOUND, "the solver found no winning play in %" PRId64 " steps",
                          verdict.searched);
    }
    if (status == EVC_OK) {
        status = evc_group_add_action_log(group, actions, verdict.length);
    }
    free(actions);
    return status;
}

/* ---- Agents ---- */

static evc_genome_view get_genome(const evc_player *player) {
    return (evc_genome_view){.data = player->genome, .size = player->size};
}

static const evc_played *find_logged_episode(const evc_player *player, uint64_t seed) {
    for (size_t i = 0; i < player->logged_count; i++) {
        if (player->logged[i].seed == seed) {
            return &player->logged[i];
        }
    }
    return nullptr;
}

static evc_status verify_logged_episode(const evc_player *player, const evc_played *logged,
                                        const volatile int *interrupt) {
    evc_episode_playback playback;
    evc_status status = evc_playback_init(&playback, player->env, logged->seed, &player->network,
                                          get_genome(player));
    playback.action_limit = (size_t)logged->steps;
    if (status == EVC_OK) {
        status = evc_playback_run_to_end(&playback, interrupt);
    }
    double score = status == EVC_OK ? evc_show_standing(playback.show).score : 0;
    size_t step_count = playback.action_count;
    evc_playback_free(&playback);
    EVC_TRY(status);
    if (score == logged->score && step_count == (size_t)logged->steps) {
        return EVC_OK;
    }
    return evc_fail(EVC_BAD_DATA,
                    "the replay differs from its log: on level %" PRIu64 ", generation %" PRId64
                    " of %s scores %.10g in %zu steps, but the log has %.10g in %d",
                    logged->seed, player->generation, player->label, score, step_count,
                    logged->score, logged->steps);
}

/* Verifies the player against its log, and moves its environment into the model. */
static evc_status init_model_from_player(evc_replay *replay, evc_player *player) {
    const evc_replay_request *request = &replay->request;
    uint64_t default_seed = evc_seed_pick(EVC_TEST, 0, 0, 0);
    if (player->logged_count) {
        const evc_played *requested =
            request->seed ? find_logged_episode(player, *request->seed) : nullptr;
        EVC_TRY(verify_logged_episode(player, requested ? requested : player->logged,
                                      request->hooks.interrupt));
        default_seed = player->logged->seed;
    }
    EVC_TRY(evc_player_set(player, request->options));
    init_model(replay, player->env, default_seed, player->label);
    player->env = nullptr;
    replay->model.run_id = player->run;
    replay->model.generation = player->generation;
    return EVC_OK;
}

static evc_status add_single_agent(evc_replay *replay, const evc_player *player) {
    evc_playback_group *group = &replay->model.group;
    EVC_TRY(evc_group_add_agent(group, &player->network, get_genome(player)));
    evc_episode_playback *leader = evc_group_get_leader(group);
    const evc_played *logged = find_logged_episode(player, group->seed);
    replay->logged = logged && (size_t)logged->steps <= leader->action_limit;
    if (replay->logged) {
        leader->action_limit = (size_t)logged->steps;
    }
    return EVC_OK;
}

static evc_status add_population(evc_replay *replay, const evc_population *population) {
    evc_genome_view genomes[EVC_MAX_GROUP_SIZE];
    for (size_t i = 0; i < population->count; i++) {
        const struct evc_member *member = &population->members[i];
        genomes[i] = (evc_genome_view){.data = member->genome, .size = member->size};
    }
    return evc_group_add_population(&replay->model.group, &population->best.network, genomes,
                                    population->count);
}

/* Reads an even sample of `generations`, latest first. The last is population->best's. */
static evc_status read_sampled_genomes(evc_store *store, const int64_t *generations,
                                       size_t generation_count, evc_population *population) {
    const size_t count = evc_min_size(generation_count, EVC_MAX_GROUP_SIZE);
    population->members = calloc(count, sizeof *population->members);
    if (!population->members) {
        return evc_out_of_memory();
    }
    evc_buffer latest = {};
    EVC_TRY(evc_buffer_assign(&latest, population->best.genome, population->best.size));
    population->members[0] = (struct evc_member){.genome = latest.items, .size = latest.size};
    for (population->count = 1; population->count < count; population->count++) {
        struct evc_member *member = &population->members[population->count];
        const size_t index = generation_count - 1 - population->count * generation_count / count;
        EVC_TRY(evc_store_genome(store, population->best.run, generations[index], &member->genome,
                                 &member->size));
    }
    return EVC_OK;
}

/* Reads population->best's genome, and those of the stored generations before it. */
static evc_status read_best_genomes(evc_store *store, evc_population *population) {
    int64_t *generations;
    size_t count;
    EVC_TRY(evc_store_logged_generations(store, population->best.run, &generations, &count));
    while (count && generations[count - 1] >= population->best.generation) {
        count--;
    }
    const evc_status status = read_sampled_genomes(store, generations, count + 1, population);
    free(generations);
    return status;
}

static evc_status recompute_population(const evc_replay_request *request, evc_store *store,
                                       evc_population *population) {
    evc_population recomputed;
    EVC_TRY(evc_population_open(store, population->best.run, population->best.generation,
                                EVC_MAX_GROUP_SIZE, request->source.game, &request->hooks,
                                &recomputed));
    evc_population_free(population);
    *population = recomputed;
    return EVC_OK;
}

static evc_status read_history(evc_store *store, int64_t run_id, evc_score_history *history) {
    evc_generation *rows;
    size_t row_count;
    EVC_TRY(evc_store_generations(store, run_id, &rows, &row_count));
    evc_status status = EVC_OK;
    for (size_t i = 0; status == EVC_OK && i < row_count; i++) {
        status = evc_append_generation_scores(history, &rows[i]);
    }
    free(rows);
    return status;
}

static evc_status read_run(evc_replay *replay, evc_store *store, evc_population *population) {
    EVC_TRY(read_history(store, population->best.run, &replay->model.history));
    if (replay->request.flock == EVC_FLOCK_NONE) {
        return EVC_OK;
    }
    return replay->request.flock == EVC_FLOCK_BESTS
               ? read_best_genomes(store, population)
               : recompute_population(&replay->request, store, population);
}

/* On entry, only population->best is set. */
static evc_status fill_group(evc_replay *replay, evc_population *population) {
    if (population->best.run && !replay->request.source.cell) {
        evc_store *store;
        EVC_TRY(evc_store_open(replay->request.source.db, EVC_STORE_READ, &store));
        evc_status status = read_run(replay, store, population);
        evc_store_close(store);
        EVC_TRY(status);
    }
    EVC_TRY(init_model_from_player(replay, &population->best));
    return population->count ? add_population(replay, population)
                             : add_single_agent(replay, &population->best);
}

static evc_status load_agents(evc_replay *replay) {
    evc_population population = {};
    evc_source source = replay->request.source;
    source.hooks = &replay->request.hooks;
    EVC_TRY(evc_player_open(&source, &population.best));
    evc_status status = fill_group(replay, &population);
    evc_population_free(&population);
    return status;
}

static evc_status load_model(evc_replay *replay) {
    if (replay->request.entry) {
        EVC_TRY(load_leaderboard_entry(replay));
    } else if (replay->request.solve) {
        EVC_TRY(load_solution(replay));
    } else {
        EVC_TRY(load_agents(replay));
    }
    if (replay->request.flock && !evc_replay_has_generations(&replay->model)) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "a flock requires the generations of a run, and the replay of %s has none",
                        replay->model.label);
    }
    return evc_group_measure_episode(&replay->model.group);
}

evc_status evc_replay_open(const evc_replay_request *request, evc_replay **replay) {
    *replay = calloc(1, sizeof **replay);
    if (!*replay) {
        return evc_out_of_memory();
    }
    (*replay)->request = *request;
    evc_status status = load_model(*replay);
    if (status != EVC_OK) {
        evc_replay_close(*replay);
        *replay = nullptr;
    }
    return status;
}
