/* The status line of a run that is being computed. */
#include "base/clock.h"
#include "cli/cli.h"

#include <inttypes.h>
#include <math.h>

/* The point at which this process began, since speed and remaining time depend on the machine. */
typedef struct progress_origin {
    int64_t run, steps;
    double time, fraction;
} progress_origin;

static void show_progress(void *context, const evc_progress *progress) {
    progress_origin *origin = context;
    const evc_generation *latest = &progress->latest;
    if (progress->blocked) {
        cli_show_status("waiting for another program to unlock the database");
        return;
    }
    if (origin->run != progress->run->id || latest->steps <= origin->steps) {
        *origin = (progress_origin){.run = progress->run->id,
                                    .steps = latest->steps,
                                    .time = evc_get_time(),
                                    .fraction = progress->share};
        return;
    }
    if (progress->share >= 1) {
        return;
    }
    double seconds = evc_get_time() - origin->time,
           fraction_done = progress->share - origin->fraction;
    char speed[CLI_NUMBER_SIZE], remaining[CLI_NUMBER_SIZE] = "?";
    if (fraction_done > 0) {
        cli_format_duration(seconds * (1 - progress->share) / fraction_done, remaining);
    }
    char scores[CLI_LINE_SIZE] = "no episode ended";
    if (!isnan(latest->score)) {
        snprintf(scores, sizeof scores, "best %.1f  mean %.1f", latest->score, latest->mean_score);
    }
    cli_show_status("generation %" PRId64 "  %s  %s steps/s  %s%s left", latest->generation, scores,
                    cli_format_count((double)(latest->steps - origin->steps) / seconds, speed),
                    progress->limited ? "" : "at most ", remaining);
}

evc_hooks cli_make_hooks(cli_invocation *invocation) {
    static progress_origin origin;
    return (evc_hooks){.pool = invocation->pool,
                       .progress = show_progress,
                       .context = &origin,
                       .period = 0.1,
                       .interrupt = cli_enable_cancellation()};
}
