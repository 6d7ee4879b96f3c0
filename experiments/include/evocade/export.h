/* Exports networks as C, and logs as CSV. For genome files, see <evocade/genome_file.h>. */
#ifndef EVOCADE_EXPORT_H
#define EVOCADE_EXPORT_H

#include <evocade/player.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes a C99 file with no includes that computes the player's actions bit for bit. Its names
 * start with `prefix`, a C identifier; NULL means "agent". */
evc_status evc_export_c(const evc_player *player, const char *prefix, FILE *file);

typedef enum evc_csv_log {
    EVC_CSV_GENERATIONS,
    EVC_CSV_EPISODES, /* every training and validation episode that was logged */
    EVC_CSV_TESTS,    /* the champion's episodes on test levels */
    EVC_CSV_ARCHIVE,  /* the elites of the corrected quality-diversity archive */
    EVC_CSV_METRICS,  /* the learner's named metrics, one value per row */
} evc_csv_log;

/* "generations", "episodes", "tests", "archive", "metrics", NULL. */
extern const char *const evc_csv_log_names[];

/* Writes one log of `runs` (as for evc_store_runs), with numbers at full precision. */
evc_status evc_export_csv(evc_store *store, const char *const *runs, evc_csv_log log, FILE *file);

#ifdef __cplusplus
}
#endif
#endif
