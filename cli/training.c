#include "cli/training.h"
#include "base/clock.h"
#include "cli/results.h"

#include <evocade/cluster.h>
#include <evocade/watch.h>

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct progress_observers {
    evc_hooks status_hooks;
    int64_t run; /* 0 until the first progress report */
    bool window_requested;
    evc_watch *watch;
    double status_deadline;
} progress_observers;

static void notify_observers(void *context, const evc_progress *progress) {
    progress_observers *observers = context;
    const evc_run *run = progress->run;
    if (!observers->run) {
        cli_log("%s run %" PRId64 ": %s, %s, seed %" PRIu64,
                run->generations ? "Resuming" : "Starting", run->id, run->game, run->algo,
                run->seed);
    }
    if (!observers->run && observers->window_requested &&
        evc_watch_start(progress->env, progress->network, &observers->watch) != EVC_OK) {
        cli_log("%s, so it trains with no window", evc_error());
    }
    observers->run = run->id;
    evc_watch_offer(observers->watch, progress);
    if (observers->window_requested && evc_get_time() < observers->status_deadline) {
        return;
    }
    observers->status_deadline = evc_get_time() + observers->status_hooks.period;
    observers->status_hooks.progress(observers->status_hooks.context, progress);
}

static void print_results(const cli_invocation *invocation, const evc_run *run) {
    char text[CLI_LINE_SIZE];
    if (strcmp(run->ending, "pool") == 0) {
        cli_print(invocation, "It stopped because it solved its fixed pool of training levels");
    }
    if (strcmp(run->ending, "diverged") == 0) {
        cli_print(invocation, "It stopped because its loss diverged, and kept its last finite "
                              "policy; try a lower --learning-rate");
    }
    if (run->test_episodes) {
        cli_format_test_result(run, text);
        cli_print(invocation, "%c%s", toupper((unsigned char)text[0]), text + 1);
    }
    if (!isnan(run->max_fitness)) {
        cli_print(invocation, "Corrected archive: %s", cli_format_archive_metrics(run, text));
    }
}

static void print_outcome(const cli_invocation *invocation, const evc_run *run) {
    char steps[CLI_NUMBER_SIZE], time[CLI_NUMBER_SIZE], speed[CLI_NUMBER_SIZE], id[CLI_NUMBER_SIZE];
    snprintf(id, sizeof id, "%" PRId64, run->id);
    bool finished = run->state == EVC_RUN_FINISHED;
    cli_print(invocation,
              "Run %" PRId64 " %s: %" PRId64 " generation%s, %s steps in %s (%s steps/s)", run->id,
              finished ? "finished" : "stopped", run->generations, run->generations == 1 ? "" : "s",
              cli_format_count((double)run->steps, steps), cli_format_duration(run->seconds, time),
              cli_format_count(run->steps ? (double)run->steps / run->seconds : 0, speed));
    if (finished) {
        print_results(invocation, run);
    }
    if (!finished) {
        cli_suggest_command(invocation, "Resume:", "resume", id);
    }
    if (!run->generations) {
        return;
    }
    cli_suggest_command(invocation, "Watch it:", "replay", id);
    cli_suggest_command(invocation, "Plot it:", "plot", id);
}

/* `cpu_seconds` is summed over all threads. */
static json_t *encode_timing(const evc_summary *summary, double seconds, double cpu_seconds,
                             int threads) {
    double live_fraction = (double)summary->lanes.live_steps / (double)summary->lanes.lane_steps;
    return json_pack("{sI si sf sf sf sf sf sf sf so}", "steps", (json_int_t)summary->steps,
                     "threads", threads, "seconds", seconds, "rollouts", summary->rollouts,
                     "optimizer", summary->optimizer, "validation", summary->validation, "store",
                     summary->store, "test", summary->test, "waiting",
                     fmax(seconds - cpu_seconds / threads, 0), "live_lanes",
                     cli_encode_number(live_fraction));
}

static evc_status train_and_report(cli_invocation *invocation, cli_trainer *trainer,
                                   const evc_team *team, progress_observers *observers) {
    evc_hooks hooks = observers->status_hooks;
    hooks.progress = notify_observers;
    hooks.context = observers;
    if (observers->window_requested) {
        hooks.period = 0; /* the window's curve shows every generation */
    }
    hooks.team = team;
    evc_summary summary = {};
    double start = evc_get_time(), cpu_seconds = -evc_read_clock(CLOCK_PROCESS_CPUTIME_ID);
    evc_status status = trainer(invocation, &hooks, &summary);
    double seconds = evc_get_time() - start;
    cpu_seconds += evc_read_clock(CLOCK_PROCESS_CPUTIME_ID);
    if (status == EVC_SYSTEM && observers->run) {
        return evc_fail(status,
                        "%s; 'evocade resume %" PRId64 "' continues from the last checkpoint",
                        evc_error(), summary.run);
    }
    if (status != EVC_OK && (status != EVC_INTERRUPTED || !summary.run)) {
        return status;
    }
    evc_run run;
    EVC_TRY(evc_store_run(invocation->store, summary.run, &run));
    if (!observers->run) {
        cli_log("This run has already reached its limit; give a higher one to continue it.");
    }
    json_object_update_new(invocation->result, cli_encode_run(&run));
    json_object_set_new(
        invocation->result, "time",
        encode_timing(&summary, seconds, cpu_seconds, evc_pool_threads(invocation->pool)));
    print_outcome(invocation, &run);
    evc_run_free(&run);
    return status ? evc_fail(status, "interrupted") : EVC_OK;
}

static evc_status run_leader(cli_invocation *invocation, cli_trainer *trainer,
                             const evc_team *team) {
    const cli_training_flags *flags = invocation->flags;
    progress_observers observers = {.status_hooks = cli_make_hooks(invocation),
                                    .window_requested = flags->watch};
    evc_status status = train_and_report(invocation, trainer, team, &observers);
    if (status != EVC_OK) {
        (void)evc_watch_finish(observers.watch, nullptr);
        return status;
    }
    char run[24];
    snprintf(run, sizeof run, "%" PRId64, observers.run);
    fflush(stdout);
    if (evc_watch_is_open(observers.watch)) {
        cli_log("Training has ended; close the window to exit.");
    }
    evc_replay_request final_replay = {
        .source = {.db = invocation->db, .which = run, .game = invocation->game},
        .hooks = {.pool = invocation->pool, .interrupt = observers.status_hooks.interrupt}};
    return evc_watch_finish(observers.watch, &final_replay);
}

static evc_status run_follower(cli_invocation *invocation, const evc_team *team) {
    invocation->json = false;
    cli_enable_cancellation(); /* rank 0 decides when all ranks stop */
    return evc_follow(invocation->game, &(evc_hooks){.pool = invocation->pool, .team = team});
}

/* Avoids oversubscribing a node that has several ranks. */
static evc_status divide_cores(cli_invocation *invocation, int local_rank_count) {
    if (invocation->threads) {
        return EVC_OK;
    }
    int threads = evc_pool_threads(invocation->pool) / local_rank_count;
    evc_pool_destroy(invocation->pool);
    invocation->pool = nullptr;
    return evc_pool_create(threads ? threads : 1, &invocation->pool);
}

evc_status cli_run_trainer(cli_invocation *invocation, cli_trainer *trainer) {
    const cli_training_flags *flags = invocation->flags;
    if (invocation->task && (flags->mpi || flags->watch)) {
        return evc_fail(EVC_BAD_ARGUMENT, "--%s needs a game, and %s is an external task",
                        flags->mpi ? "mpi" : "watch", invocation->library);
    }
    if (!flags->mpi) {
        return run_leader(invocation, trainer, nullptr);
    }
    evc_cluster *cluster;
    EVC_TRY(evc_cluster_open(&cluster));
    const evc_team *team = evc_cluster_team(cluster);
    evc_status status = divide_cores(invocation, evc_cluster_crowd(cluster));
    if (status == EVC_OK) {
        status = evc_cluster_leads(cluster) ? run_leader(invocation, trainer, team)
                                            : run_follower(invocation, team);
    }
    evc_cluster_close(cluster, status);
    return status;
}
