/* Plots of stored runs. A plot of one run shows its best and mean on training levels, and its
 * validation results. Several runs are grouped as in <evocade/comparison.h>: the plot shows each
 * group's interquartile mean on validation levels with a band, and any stored random search of the
 * same task. A group's curve spans only what all of its runs measured. Steps are training steps,
 * including those of the runs that a run continues. */
#ifndef EVOCADE_PLOT_H
#define EVOCADE_PLOT_H

#include <evocade/comparison.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The number of distinct combinations of colour and marker. */
enum { EVC_MAX_PLOT_GROUPS = 30 };

typedef enum evc_plot_axis { EVC_BY_STEPS, EVC_BY_GENERATIONS, EVC_BY_SECONDS } evc_plot_axis;

/* "steps", "generations", "seconds", NULL. */
extern const char *const evc_plot_axis_names[];

/* All fields are optional. */
typedef struct evc_plot_request {
    evc_selection selection;
    evc_plot_axis axis;
    /* Up to six panels, such as "score,success", from fitness, score, success, the runs' logged
     * metrics and, for one quality-diversity run, archive. */
    const char *panels;
    const char *title;
    const evc_game *game; /* as for evc_run_env; only an archive needs it */
    bool log_x;           /* a logarithmic x axis */
} evc_plot_request;

typedef struct evc_plot evc_plot;

evc_status evc_plot_create(evc_store *store, const evc_plot_request *request, evc_plot **plot);
void evc_plot_destroy(evc_plot *plot);

/* Returns the plotted groups. */
const evc_groups *evc_plot_groups(const evc_plot *plot);

typedef enum evc_plot_format { EVC_PLOT_PNG, EVC_PLOT_SVG, EVC_PLOT_PDF } evc_plot_format;

/* Runs gnuplot, which must be on the PATH. */
evc_status evc_plot_draw(const evc_plot *plot, evc_plot_format format, FILE *file);
/* Writes the script, including its data, that evc_plot_draw pipes to gnuplot. */
void evc_plot_script(const evc_plot *plot, evc_plot_format format, FILE *file);
/* Writes the plot as UTF-8 text for a terminal of the given size, without gnuplot. */
void evc_plot_text(const evc_plot *plot, int column_count, int row_count, bool use_colour,
                   FILE *file);

#ifdef __cplusplus
}
#endif
#endif
