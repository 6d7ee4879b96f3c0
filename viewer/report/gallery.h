/* The replay section of the HTML report. */
#pragma once

#include <evocade/report.h>

/* Writes a replay of the best run of each of the EVC_REPORT_REPLAYS highest-scoring groups. */
void evc_write_gallery(FILE *out, const char *database_path, const evc_comparison *comparison,
                       const evc_report_request *request);
