#include "viewer/web/page.h"
#include "base/files.h"
#include "base/text.h"
#include "experiments/formats/escape.h"
#include "viewer/report/gallery.h"

#include <evocade/plot.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const evc_embedded_file evc_report_files[];

static void write_head(FILE *out, const char *title, const evc_groups *groups) {
    evc_write_document_start(out, title, evc_web_check_available() == EVC_OK);
    fprintf(out, "<style>\n%s</style>\n<h1>", evc_report_files[0].text);
    evc_write_html(out, title);
    size_t run_count = groups->run_count - groups->unfinished - groups->repeated;
    fprintf(out, "</h1>\n<p>%zu run%s in %zu group%s.", run_count, run_count == 1 ? "" : "s",
            groups->count, groups->count == 1 ? "" : "s");
    fputs("</p>\n", out);
}

static evc_status write_results(FILE *out, const evc_comparison *comparison) {
    fputs("<h2>Results</h2>\n<div class='results wide'>\n", out);
    EVC_TRY(evc_comparison_write(comparison, EVC_REPORT_HTML, out));
    fputs(
        "</div>\n<p>Steps are medians of training steps, without validation. Intervals are from a "
        "stratified bootstrap over seeds.</p>\n",
        out);
    return EVC_OK;
}

static evc_status write_svg(FILE *out, const evc_plot *plot) {
    char *svg = nullptr;
    size_t size;
    FILE *stream = open_memstream(&svg, &size);
    if (!stream) {
        return evc_out_of_memory();
    }
    evc_status status = evc_plot_draw(plot, EVC_PLOT_SVG, stream);
    if (fclose(stream) != 0) {
        status = evc_out_of_memory();
    }
    const char *element = status == EVC_OK ? strstr(svg, "<svg") : nullptr;
    if (element) {
        fputs(element, out);
    }
    free(svg);
    return status;
}

static evc_status write_curves(FILE *out, evc_store *store, const evc_report_request *request) {
    evc_plot_request plot_request = {
        .selection = request->selection, .title = request->title, .game = request->game};
    evc_plot *plot;
    evc_status status = evc_plot_create(store, &plot_request, &plot);
    fputs("<h2>Learning curves</h2>\n", out);
    if (status == EVC_OK) {
        status = write_svg(out, plot);
    } else if (status == EVC_BAD_ARGUMENT || status == EVC_NOT_FOUND) {
        fputs("<p>No curves: ", out);
        evc_write_html(out, evc_error());
        fputs(".</p>\n", out);
        status = EVC_OK;
    }
    evc_plot_destroy(plot);
    return status;
}

static void write_runs(FILE *out, const evc_group *group, bool is_expanded) {
    fprintf(out, "<details%s><summary>", is_expanded ? " open" : "");
    evc_write_html(out, group->label);
    fputs("</summary><div class=wide><table>\n<thead><tr><th>Run<th class=number>Test score"
          "<th class=number>Success %<th>Digest<th>Command\n<tbody>\n",
          out);
    for (size_t i = 0; i < group->count; i++) {
        const evc_run *run = group->runs[i];
        fprintf(out, "<tr><td>%" PRId64 " ", run->id);
        evc_write_html(out, run->name);
        fprintf(out, "<td class=number>%.2f<td class=number>", run->test_score);
        if (!isnan(run->test_success)) {
            fprintf(out, "%.1f", 100 * run->test_success);
        }
        fputs("<td>", out);
        if (run->state != EVC_RUN_OUTSIDE) {
            fprintf(out, "<code>%016" PRIx64 "</code>", run->digest);
        }
        fputs("<td><code>", out);
        evc_write_html(out, run->command);
        fputs("</code>\n", out);
    }
    fputs("</table></div></details>\n", out);
}

static evc_status write_page(evc_store *store, const evc_comparison *comparison,
                             const evc_report_request *request, FILE *out) {
    const evc_groups *groups = &comparison->groups;
    write_head(out, request->title ? request->title : groups->setting, groups);
    EVC_TRY(write_curves(out, store, request));
    EVC_TRY(write_results(out, comparison));
    evc_write_gallery(out, evc_store_path(store), comparison, request);
    fputs("<h2>Every run</h2>\n<p>Each command makes its run again. For a game, it has the same "
          "digest on any machine.</p>\n",
          out);
    for (size_t i = 0; i < groups->count; i++) {
        write_runs(out, &groups->items[i], i == 0);
    }
    fprintf(out, "<footer>Made by Evocade %s</footer>\n</html>\n", evc_version());
    return EVC_OK;
}

evc_status evc_report_page(evc_store *store, const evc_comparison *comparison,
                           const evc_report_request *request, FILE *file) {
    locale_t previous_locale = evc_enter_c_locale();
    evc_status status = write_page(store, comparison, request, file);
    evc_restore_locale(previous_locale);
    return status;
}
