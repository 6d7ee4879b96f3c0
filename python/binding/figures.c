/* Plots and reports of stored runs, as bytes or as files. */
#include "python/binding/components.h"

#include <evocade/output.h>
#include <evocade/plot.h>
#include <evocade/report.h>

typedef struct figure_call {
    const char *database_path;
    const char *path; /* the output file, or null */
    int format;       /* set from `path` if there is one */
    evc_selection selection;
    evc_components components;
    const char *title;
    evc_plot_request plot;
    evc_status (*write)(const struct figure_call *call, evc_store *store, FILE *file);
} figure_call;

static evc_status write_from_store(void *context, FILE *file) {
    const figure_call *call = context;
    evc_store *store;
    EVC_TRY(evc_store_open(call->database_path, EVC_STORE_READ, &store));
    const evc_status status = call->write(call, store, file);
    evc_store_close(store);
    return status;
}

static PyObject *write_figure(figure_call *call, PyObject *runs, const char *const *extensions) {
    if (call->path && raise_on_error(evc_output_format(call->path, extensions, &call->format))) {
        return nullptr;
    }
    const char **selectors = parse_string_tuple(runs);
    if (!selectors) {
        return nullptr;
    }
    call->selection.runs = selectors;
    PyObject *result = write_output(call->path, write_from_store, call);
    PyMem_Free((void *)selectors);
    return result;
}

/* ---- Plots. Their formats are evc_plot_format and text. ---- */

static constexpr int PLOT_TEXT = EVC_PLOT_PDF + 1;
static constexpr int PLOT_TEXT_COLUMNS = 80;
static constexpr int PLOT_TEXT_ROWS = 30;

static evc_status draw_plot(const figure_call *call, evc_store *store, FILE *file) {
    evc_plot_request request = call->plot;
    request.selection = call->selection;
    request.title = call->title;
    request.game = call->components.game;
    evc_plot *plot;
    EVC_TRY(evc_plot_create(store, &request, &plot));
    evc_status status = EVC_OK;
    if (call->format == PLOT_TEXT) {
        evc_plot_text(plot, PLOT_TEXT_COLUMNS, PLOT_TEXT_ROWS, false, file);
    } else {
        status = evc_plot_draw(plot, (evc_plot_format)call->format, file);
    }
    evc_plot_destroy(plot);
    return status;
}

static PyObject *write_plot(PyObject *, PyObject *args) {
    static const evc_option axis_option = {.name = "x",
                                           .type = EVC_CHOICE,
                                           .offset = offsetof(evc_plot_request, axis),
                                           .choices = evc_plot_axis_names};
    figure_call call = {.write = draw_plot};
    PyObject *runs;
    const char *axis;
    int log_x;
    if (!PyArg_ParseTuple(args, "O&i(yO!O&O&O&)(ypO&)", parse_string, &call.path, &call.format,
                          &call.database_path, &PyTuple_Type, &runs, parse_string,
                          &call.selection.by, parse_string, &call.title, parse_components,
                          &call.components, &axis, &log_x, parse_string, &call.plot.panels) ||
        raise_on_error(evc_option_parse(&axis_option, axis, &call.plot))) {
        return nullptr;
    }
    call.plot.log_x = log_x;
    return write_figure(&call, runs, EVC_PAIRS("png", "svg", "pdf"));
}

/* ---- Reports ---- */

enum { REPORT_PAGE, REPORT_CSV, REPORT_LATEX, REPORT_TEXT, REPORT_TABLES };

static evc_status write_comparison(const figure_call *call, evc_store *store, FILE *file) {
    static const evc_report_style styles[] = {[REPORT_CSV] = EVC_REPORT_CSV,
                                              [REPORT_LATEX] = EVC_REPORT_LATEX,
                                              [REPORT_TEXT] = EVC_REPORT_TEXT,
                                              [REPORT_TABLES] = EVC_REPORT_HTML};
    const evc_report_request request = {.selection = call->selection,
                                        .title = call->title,
                                        .game = call->components.game,
                                        .task = call->components.task};
    evc_comparison comparison;
    EVC_TRY(evc_compare(store, &call->selection, &comparison));
    const evc_status status = call->format == REPORT_PAGE
                                  ? evc_report_page(store, &comparison, &request, file)
                                  : evc_comparison_write(&comparison, styles[call->format], file);
    evc_comparison_free(&comparison);
    return status;
}

static PyObject *write_report(PyObject *, PyObject *args) {
    figure_call call = {.write = write_comparison};
    PyObject *runs;
    long long at_steps;
    int published;
    if (!PyArg_ParseTuple(args, "O&i(yO!O&O&O&)(Lp)", parse_string, &call.path, &call.format,
                          &call.database_path, &PyTuple_Type, &runs, parse_string,
                          &call.selection.by, parse_string, &call.title, parse_components,
                          &call.components, &at_steps, &published)) {
        return nullptr;
    }
    call.selection.at_steps = at_steps;
    call.selection.published = published;
    return write_figure(&call, runs, EVC_PAIRS("html", "csv", "tex"));
}

PyMethodDef figure_functions[] = {
    {"write_plot", write_plot, METH_VARARGS},
    {"write_report", write_report, METH_VARARGS},
    {},
};
