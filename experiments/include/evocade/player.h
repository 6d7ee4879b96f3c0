/* Loads a player (see <evocade/genome_file.h>) from a stored run, a genome file or the built-in
 * champions. A `game` parameter is NULL for a built-in game, or a plug-in that the caller has
 * loaded: reading a store or a file never loads code. */
#ifndef EVOCADE_PLAYER_H
#define EVOCADE_PLAYER_H

#include <evocade/genome_file.h>
#include <evocade/store.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Identifies a player to load. */
typedef struct evc_source {
    const char *db; /* opened only for a run */
    /* A genome file's path if it ends in ".json", or names an existing file and no run. Otherwise a
     * run's id or name. NULL means the latest run. */
    const char *which;
    const char *champion; /* if not NULL, load this game's built-in champion instead */
    int64_t generation;   /* of a run: that generation's best; 0 is the run's champion */
    const char *cell;     /* of a corrected archive: "COLUMN,ROW" from 0; or NULL */
    const evc_game *game;
    bool keep_options; /* for evc_grade_all: play at its own options, not the game's defaults */
    /* For recomputing a generation that a thinned log omits: see <evocade/train.h>. May be NULL. */
    const struct evc_hooks *hooks;
    struct evc_task *task; /* the external task of a run; only the Python package creates one */
    const char *json; /* if not NULL, the text of a genome file to load, which `which` labels */
} evc_source;

/* On failure, the functions in this header leave nothing to free. */
evc_status evc_player_open(const evc_source *source, evc_player *player);
evc_status evc_player_from_run(evc_store *store, int64_t run, int64_t generation,
                               const evc_game *game, evc_player *player);

/* If the run's level file is missing or differs from the stored level, `run->command` does not
 * reproduce the run. `*repeat_command`, which the caller frees, is then a command that does, and
 * otherwise NULL. */
evc_status evc_run_check_level_file(const evc_run *run, char **repeat_command);

/* ---- The corrected archive of a quality-diversity run: its elites, evaluated again on fresh
 * levels and inserted into an empty archive. It is computed on request for a stopped or format 1
 * run. ---- */

typedef struct evc_archive {
    int side;
    evc_behaviour behaviours[2]; /* along the columns, then along the rows */
    double *fitness;             /* [row * side + column], NaN in an empty cell; the caller frees */
    double coverage, qd_score, max_fitness;
} evc_archive;

bool evc_run_has_archive(const evc_run *run);

/* Returns EVC_NOT_FOUND for a run of another method. */
evc_status evc_store_archive(evc_store *store, int64_t run, const evc_game *game,
                             evc_archive *archive);
/* Like evc_store_archive_cells, but the corrected fields are always set. */
evc_status evc_store_corrected_cells(evc_store *store, int64_t run, const evc_game *game,
                                     evc_archive_cell **cells, size_t *count);

#ifdef __cplusplus
}
#endif
#endif
