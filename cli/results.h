/* Descriptions of test results, for the terminal. Each function returns `buffer`. */
#pragma once

#include "cli/cli.h"

/* Such as "1000 test levels". `level_count` is 0 if it is unknown. */
const char *cli_format_test_levels(int64_t episode_count, int64_t level_count, bool trained_on,
                                   char buffer[CLI_LINE_SIZE]);
/* Such as "solved: success on 99.0% of 1000 test levels, mean score 165.4". */
const char *cli_format_test_result(const evc_run *run, char buffer[CLI_LINE_SIZE]);
const char *cli_format_archive_metrics(const evc_run *run, char buffer[CLI_LINE_SIZE]);
