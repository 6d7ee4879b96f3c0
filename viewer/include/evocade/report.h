/* Writes a comparison as a self-contained HTML page: tables, curves, a replay and network diagram
 * of each leading group's best run, and every run's command. */
#ifndef EVOCADE_REPORT_H
#define EVOCADE_REPORT_H

#include <evocade/comparison.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { EVC_REPORT_REPLAYS = 4 };

typedef struct evc_report_request {
    evc_selection selection; /* the one passed to evc_compare */
    const char *title;       /* may be NULL */
    const evc_game *game;    /* as for evc_run_env */
    evc_pool *pool;          /* may be NULL */
    struct evc_task *task;   /* as in evc_source */
} evc_report_request;

/* Requires gnuplot. If a run cannot be replayed, the page shows the error message instead. */
evc_status evc_report_page(evc_store *store, const evc_comparison *comparison,
                           const evc_report_request *request, FILE *file);

#ifdef __cplusplus
}
#endif
#endif
