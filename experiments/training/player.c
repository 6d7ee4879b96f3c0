/* Loads players from runs, archives, genome files and the built-in champions. */
#include "experiments/training/player.h"
#include "agents/network/player.h"
#include "base/files.h"
#include "base/text.h"
#include "experiments/training/lineage.h"
#include "experiments/training/replay_check.h"
#include "experiments/training/store_sink.h"
#include "experiments/training/stored_archive.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

extern const evc_embedded_file evc_champion_files[];

static evc_status build_run_network(const evc_run *run, const evc_task *task,
                                    evc_network *network) {
    static const evc_method_info external_method = {}; /* it evolves vectors of weights */
    const evc_method_info *method = &external_method;
    if (!evc_is_external_method(run->algo)) {
        EVC_TRY(evc_learner_find(run->algo, &method));
    }
    return evc_build_network(run, method, &task->info, network);
}

/* Sets the player's names, its environment or task, and its network. */
static evc_status init_run_player(const evc_run *run, const evc_source *source,
                                  evc_player *player) {
    if (run->state == EVC_RUN_OUTSIDE) {
        return evc_fail(EVC_NOT_FOUND,
                        "run %" PRId64 " was made by another program, and has no genomes", run->id);
    }
    if (run->generations < 1) {
        return evc_fail(EVC_NOT_FOUND, "run %" PRId64 " has no generations yet", run->id);
    }
    char label[EVC_VALUE_SIZE];
    snprintf(label, sizeof label, "run %" PRId64, run->id);
    player->run = run->id;
    EVC_TRY(evc_set_text(&player->label, *run->name ? run->name : label));
    EVC_TRY(evc_set_text(&player->algo, run->algo));
    EVC_TRY(evc_set_text(&player->command, run->command));
    if (source->task) {
        EVC_TRY(evc_check_run_task(run, source->task));
        player->vector_type = source->task->info.vector_type;
        return build_run_network(run, source->task, &player->network);
    }
    EVC_TRY(evc_run_env(run, source->game, &player->env));
    evc_game_task task;
    evc_game_task_init(&task, player->env);
    return build_run_network(run, &task.base, &player->network);
}

static void append_episodes(evc_player *player, const evc_generation_log *log, bool validation) {
    for (size_t i = 0; i < log->episode_count; i++) {
        if ((evc_seed_set(log->episodes[i].seed) == EVC_VALIDATION) == validation) {
            player->logged[player->logged_count++] = log->episodes[i];
        }
    }
}

evc_status evc_move_log_to_player(const evc_run *run, evc_generation_log *log, evc_player *player) {
    free(player->genome);
    player->genome = log->genome;
    player->size = log->genome_size;
    evc_played *episodes = reallocarray(
        player->logged, player->logged_count + log->episode_count + 1, sizeof *episodes);
    if (episodes) {
        player->logged = episodes;
        append_episodes(player, log, true);
    }
    /* Scheduled training episodes had other options than the player's environment. */
    if (episodes && !evc_pairs_get(evc_settings_pairs(&run->settings), "schedule")) {
        append_episodes(player, log, false);
    }
    free(log->episodes);
    *log = (evc_generation_log){};
    return episodes ? evc_genome_check(&player->network, player->genome, player->size)
                    : evc_out_of_memory();
}

static evc_status read_generation_best(evc_store *store, const evc_run *run,
                                       const evc_source *source, evc_player *player) {
    const int64_t generation = source->generation;
    if (generation < 0 || generation > run->generations) {
        return evc_fail(EVC_NOT_FOUND,
                        "run %" PRId64 " has generations 1..%" PRId64 ", not %" PRId64, run->id,
                        run->generations, generation);
    }
    player->generation = generation ? generation : run->champion;
    if (player->generation == run->champion) {
        EVC_TRY(evc_store_tests(store, run->id, &player->logged, &player->logged_count));
    }
    evc_generation_log log;
    EVC_TRY(evc_load_generation(store, run->id, player->generation, true, source->game,
                                source->hooks, &log));
    return evc_move_log_to_player(run, &log, player);
}

static evc_status read_run_player(evc_store *store, const evc_run *run, const evc_source *source,
                                  evc_player *player) {
    EVC_TRY(init_run_player(run, source, player));
    if (source->cell) {
        EVC_TRY(evc_read_elite(store, run, source->game, source->cell, player));
        return evc_set_player_lineage(store, run, 0, player);
    }
    EVC_TRY(read_generation_best(store, run, source, player));
    EVC_TRY(evc_set_player_lineage(store, run, source->generation, player));
    return player->vector_type ? EVC_OK : evc_check_plugin_player(run, player);
}

static evc_status load_run_player(evc_store *store, int64_t run_id, const evc_source *source,
                                  evc_player *player) {
    *player = (evc_player){};
    evc_run run;
    EVC_TRY(evc_store_run(store, run_id, &run));
    const evc_status status = read_run_player(store, &run, source, player);
    evc_run_free(&run);
    return evc_free_player_on_failure(player, status);
}

evc_status evc_player_from_run(evc_store *store, int64_t run, int64_t generation,
                               const evc_game *game, evc_player *player) {
    return load_run_player(store, run, &(evc_source){.generation = generation, .game = game},
                           player);
}

static evc_status load_champion(const char *game_name, evc_player *player) {
    const evc_game *game;
    EVC_TRY(evc_game_find(game_name, &game));
    const evc_embedded_file *file = evc_find_embedded_file(evc_champion_files, game->name);
    if (!file) {
        return evc_fail(EVC_NOT_FOUND, "%s has no built-in champion", game->name);
    }
    char label[EVC_VALUE_SIZE];
    snprintf(label, sizeof label, "%s champion", game->name);
    return evc_player_parse(file->text, label, nullptr, player);
}

/* Sets `*store` to null if the source is a genome file. */
static evc_status find_source_run(const evc_source *source, evc_store **store, int64_t *run_id) {
    const char *selector = source->which;
    const char *extension = selector ? strrchr(selector, '.') : nullptr;
    *store = nullptr;
    if (extension && evc_is_same_name(evc_make_span(extension), ".json")) {
        return EVC_OK;
    }
    evc_status status = evc_store_open(source->db, EVC_STORE_READ, store);
    if (status == EVC_OK) {
        status = evc_store_find(*store, selector, run_id);
    }
    if (status == EVC_OK) {
        return EVC_OK;
    }
    evc_store_close(*store);
    *store = nullptr;
    if (status != EVC_NOT_FOUND || !selector) {
        return status;
    }
    if (access(selector, F_OK) == 0) {
        return EVC_OK;
    }
    if (!evc_find_embedded_file(evc_champion_files, selector)) {
        return status;
    }
    return evc_fail(status, "%s; %s is a game, whose built-in champion is --champion %s",
                    evc_error(), selector, selector);
}

evc_status evc_player_open(const evc_source *source, evc_player *player) {
    evc_store *store = nullptr;
    int64_t run_id = 0;
    *player = (evc_player){};
    if (source->json) {
        return evc_player_parse(source->json, source->which, source->game, player);
    }
    if (!source->champion) {
        EVC_TRY(find_source_run(source, &store, &run_id));
    }
    if (!store && (source->generation || source->cell)) {
        return evc_fail(EVC_BAD_ARGUMENT, "only a run has generations and cells");
    }
    if (!store && source->task) {
        return evc_fail(EVC_BAD_ARGUMENT, "only a run can play the external task %s",
                        source->task->info.name);
    }
    if (source->champion) {
        return load_champion(source->champion, player);
    }
    if (!store) {
        return evc_player_from_file(source->which, source->game, player);
    }
    const evc_status status = load_run_player(store, run_id, source, player);
    evc_store_close(store);
    return status;
}
