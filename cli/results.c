#include "cli/results.h"

#include <inttypes.h>

const char *cli_format_test_levels(int64_t episode_count, int64_t level_count, bool trained_on,
                                   char buffer[CLI_LINE_SIZE]) {
    const char *plural = episode_count == 1 ? "" : "s";
    if (level_count == 1 && (episode_count > 1 || trained_on)) {
        snprintf(buffer, CLI_LINE_SIZE, "%" PRId64 " episode%s of one level%s", episode_count,
                 plural, trained_on ? " (also used in training)" : "");
    } else {
        snprintf(buffer, CLI_LINE_SIZE, "%" PRId64 " test level%s", episode_count, plural);
    }
    return buffer;
}

const char *cli_format_test_result(const evc_run *run, char buffer[CLI_LINE_SIZE]) {
    char levels[CLI_LINE_SIZE];
    cli_format_test_levels(run->test_episodes, run->test_levels, run->tests_trained_on, levels);
    if (run->score_only) {
        snprintf(buffer, CLI_LINE_SIZE, "mean score %.1f on %.80s", run->test_score, levels);
    } else {
        snprintf(buffer, CLI_LINE_SIZE, "%s: success on %.1f%% of %.80s, mean score %.1f",
                 run->solved ? "solved" : "not solved", 100 * run->test_success, levels,
                 run->test_score);
    }
    return buffer;
}

const char *cli_format_archive_metrics(const evc_run *run, char buffer[CLI_LINE_SIZE]) {
    snprintf(buffer, CLI_LINE_SIZE, "coverage %.1f%%, QD score %.1f, max fitness %.1f",
             100 * run->coverage, run->qd_score, run->max_fitness);
    return buffer;
}
