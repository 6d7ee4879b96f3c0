#include "experiments/training/stored_archive.h"
#include "base/cpu.h"
#include "experiments/training/store_sink.h"

#include <inttypes.h>

bool evc_run_has_archive(const evc_run *run) {
    const evc_method_info *method;
    return run->archive_side > 0 ||
           (run->state != EVC_RUN_OUTSIDE && evc_learner_find(run->algo, &method) == EVC_OK &&
            method->needs_behaviours);
}

/* A stopped run's elites are only in its checkpoint. */
static evc_status correct_checkpoint(evc_store *store, const evc_run *run, const evc_game *game,
                                     evc_corrected_archive *archive) {
    evc_session *session;
    EVC_TRY(evc_session_open_stored(store, run, (evc_components){.game = game}, nullptr, &session));
    evc_status status = evc_correct_session_archive(session, archive);
    evc_session_close(session);
    return status;
}

/* The store decodes the elites of a format 1 run, whose method this version may lack. */
static evc_status correct_decoded_cells(const evc_run *run, const evc_env *env,
                                        evc_corrected_archive *archive) {
    evc_game_task task;
    evc_game_task_init(&task, env);
    evc_train_config config;
    evc_network network;
    evc_learner_context context = {
        .run = run, .config = &config, .task = &task.base, .network = &network};
    const evc_method_info *method;
    EVC_TRY(evc_learner_find(run->algo, &method));
    EVC_TRY(evc_read_train_config(run, &config));
    EVC_TRY(evc_build_network(run, method, &task.base.info, &network));
    EVC_TRY(evc_parse_fitness(config.fitness, &task.base.info, &context.fitness));
    for (size_t i = 0; i < archive->cells.count; i++) {
        const evc_archive_cell *cell = &archive->cells.items[i];
        EVC_TRY(evc_genome_check(&network, cell->genome, cell->genome_size));
    }
    EVC_TRY(evc_evaluator_create(env, &network, nullptr, &context.evaluator));
    evc_status status = evc_correct_archive(&context, run->generations, archive);
    evc_evaluator_destroy(context.evaluator);
    return status;
}

static evc_status read_corrected_cells(evc_store *store, const evc_run *run, const evc_env *env,
                                       evc_corrected_archive *archive) {
    const evc_game *game = evc_env_describe(env)->game;
    if (!evc_run_has_archive(run) || !game->behave) {
        return evc_fail(EVC_NOT_FOUND, "run %" PRId64 " has no archive: its method is %s", run->id,
                        run->algo);
    }
    const bool is_format1 = run->protocol_version == 1;
    if (!is_format1 && run->state != EVC_RUN_FINISHED) {
        return correct_checkpoint(store, run, game, archive);
    }
    EVC_TRY(evc_store_archive_cells(store, run->id, &archive->cells.items, &archive->cells.count));
    archive->side = (int)run->archive_side;
    archive->coverage = run->coverage;
    archive->qd_score = run->qd_score;
    archive->max_fitness = run->max_fitness;
    return is_format1 ? correct_decoded_cells(run, env, archive) : EVC_OK;
}

/* The caller frees `archive`, after a failure too. `behaviours` may be null. */
static evc_status read_archive(evc_store *store, const evc_run *run, const evc_game *game,
                               evc_corrected_archive *archive, evc_behaviour behaviours[2]) {
    *archive = (evc_corrected_archive){};
    evc_env *env;
    EVC_TRY(evc_run_env(run, game, &env));
    if (behaviours) {
        memcpy(behaviours, evc_env_describe(env)->game->behaviours, 2 * sizeof *behaviours);
    }
    const evc_float_mode mode = evc_enter_default_float_mode();
    evc_status status = read_corrected_cells(store, run, env, archive);
    evc_restore_float_mode(mode);
    evc_env_destroy(env);
    return status;
}

static evc_status copy_fitness(const evc_corrected_archive *source, evc_archive *archive) {
    const size_t cell_count = (size_t)source->side * (size_t)source->side;
    archive->side = source->side;
    archive->coverage = source->coverage;
    archive->qd_score = source->qd_score;
    archive->max_fitness = source->max_fitness;
    archive->fitness = calloc(cell_count + 1, sizeof *archive->fitness);
    if (!archive->fitness) {
        return evc_out_of_memory();
    }
    for (size_t i = 0; i < cell_count; i++) {
        archive->fitness[i] = NAN;
    }
    for (size_t i = 0; i < source->cells.count; i++) {
        const evc_archive_cell *elite = &source->cells.items[i];
        if (elite->retained) {
            archive->fitness[elite->corrected_row * source->side + elite->corrected_column] =
                elite->corrected_fitness;
        }
    }
    return EVC_OK;
}

evc_status evc_store_archive(evc_store *store, int64_t run_id, const evc_game *game,
                             evc_archive *archive) {
    *archive = (evc_archive){};
    evc_run run;
    EVC_TRY(evc_store_run(store, run_id, &run));
    evc_corrected_archive corrected;
    evc_status status = read_archive(store, &run, game, &corrected, archive->behaviours);
    if (status == EVC_OK) {
        status = copy_fitness(&corrected, archive);
    }
    evc_corrected_archive_free(&corrected);
    evc_run_free(&run);
    return status;
}

evc_status evc_store_corrected_cells(evc_store *store, int64_t run_id, const evc_game *game,
                                     evc_archive_cell **cells, size_t *count) {
    *cells = nullptr;
    *count = 0;
    evc_run run;
    EVC_TRY(evc_store_run(store, run_id, &run));
    evc_corrected_archive archive;
    evc_status status = read_archive(store, &run, game, &archive, nullptr);
    evc_run_free(&run);
    if (status != EVC_OK) {
        evc_corrected_archive_free(&archive);
        return status;
    }
    *cells = archive.cells.items;
    *count = archive.cells.count;
    return EVC_OK;
}

static bool parse_index(evc_span text, int side, int *index) {
    double number;
    if (!evc_parse_number(evc_trim_span(text), &number) || number < 0 || number >= side) {
        return false;
    }
    *index = (int)number;
    return *index == number;
}

/* Moves the elite's genome into `player`. */
static evc_status take_elite(evc_corrected_archive *archive, const char *cell, evc_player *player) {
    const char *comma = strchr(cell, ',');
    int column;
    int row;
    if (!comma ||
        !parse_index((evc_span){.start = cell, .length = (size_t)(comma - cell)}, archive->side,
                     &column) ||
        !parse_index(evc_make_span(comma + 1), archive->side, &row)) {
        return evc_fail(EVC_BAD_ARGUMENT, "a cell must be COLUMN,ROW, each in 0..%d, not '%.80s'",
                        archive->side - 1, cell);
    }
    for (size_t i = 0; i < archive->cells.count; i++) {
        evc_archive_cell *elite = &archive->cells.items[i];
        if (elite->retained && elite->corrected_column == column && elite->corrected_row == row) {
            player->genome = elite->genome;
            player->size = elite->genome_size;
            player->generation = elite->generation;
            elite->genome = nullptr;
            return evc_genome_check(&player->network, player->genome, player->size);
        }
    }
    return evc_fail(EVC_NOT_FOUND, "cell %d,%d of run %" PRId64 " is empty", column, row,
                    player->run);
}

evc_status evc_read_elite(evc_store *store, const evc_run *run, const evc_game *game,
                          const char *cell, evc_player *player) {
    evc_corrected_archive archive;
    evc_status status = read_archive(store, run, game, &archive, nullptr);
    if (status == EVC_OK) {
        status = take_elite(&archive, cell, player);
    }
    evc_corrected_archive_free(&archive);
    return status;
}
