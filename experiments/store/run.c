#include "experiments/store/run.h"
#include "base/hash.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

const char *const evc_run_state_names[] = {"stopped", "running", "finished", "outside", nullptr};
const char *const evc_task_kind_names[] = {"game", "plugin", "external", nullptr};

double evc_solved_rate(const evc_game *game) {
    if (game->score_only) {
        return 0;
    }
    return game->solved_rate > 0 ? game->solved_rate : 0.95;
}

void evc_run_free(evc_run *run) {
    void *const allocations[] = {run->name,    run->game,    run->algo,    run->sweep,
                                 run->command, run->created, run->version, run->ending,
                                 run->lineage, run->spaces,  run->start};
    for (size_t i = 0; i < EVC_COUNT_OF(allocations); i++) {
        free(allocations[i]);
    }
    evc_settings_free(&run->options);
    evc_settings_free(&run->changes);
    evc_settings_free(&run->settings);
    evc_settings_free(&run->method);
    evc_settings_free(&run->test_options);
    *run = (evc_run){};
}

void evc_runs_free(evc_run *runs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        evc_run_free(&runs[i]);
    }
    free(runs);
}

void evc_archive_cells_free(evc_archive_cell *cells, size_t count) {
    for (size_t i = 0; i < count; i++) {
        free(cells[i].genome);
    }
    free(cells);
}

bool evc_is_run_id(const char *text) {
    return *text && !text[strspn(text, "0123456789")];
}

void evc_format_timestamp(char buffer[20]) {
    struct tm utc;
    strftime(buffer, 20, "%Y-%m-%d %H:%M:%S", gmtime_r(&(time_t){time(nullptr)}, &utc));
}

static uint64_t hash_settings(uint64_t hash, const evc_settings *settings, bool with_limits) {
    for (evc_pairs pair = evc_settings_pairs(settings); *pair; pair++) {
        if (with_limits || !evc_pair_is_limit(*pair)) {
            hash = evc_hash_text(hash, *pair);
        }
    }
    return evc_mix_bits(hash);
}

uint64_t evc_run_identity(const evc_run *run) {
    const int64_t numbers[] = {run->game_version, run->algo_version, (int64_t)run->seed};
    uint64_t hash = evc_hash_bytes(0, numbers, sizeof numbers);
    /* Format 1 identities have no protocol version. */
    if (run->protocol_version > 1) {
        hash = evc_hash_bytes(hash, &run->protocol_version, sizeof run->protocol_version);
    }
    hash = evc_hash_text(evc_hash_text(hash, run->game), run->algo);
    hash = hash_settings(hash, &run->options, true);
    hash = hash_settings(hash, &run->settings, false);
    hash = hash_settings(hash, &run->method, true);
    return evc_hash_bytes(hash, run->start, run->start_size);
}

evc_status evc_check_run_name(const char *name) {
    if (strlen(name) > EVC_MAX_NAME) {
        return evc_fail(EVC_BAD_ARGUMENT, "a name may have at most %d bytes", EVC_MAX_NAME);
    }
    if (evc_is_run_id(name)) {
        return evc_fail(EVC_BAD_ARGUMENT, "the name '%s' could not be told from a run's id", name);
    }
    return EVC_OK;
}

bool evc_pair_is_limit(const char *pair) {
#define LIMIT_KEY(key, min, max, help) #key,
    static const char *const limit_keys[] = {EVC_FOR_EACH_LIMIT(LIMIT_KEY)};
    for (size_t i = 0; i < EVC_COUNT_OF(limit_keys); i++) {
        if (evc_is_same_name(evc_get_pair_key(pair), limit_keys[i])) {
            return true;
        }
    }
    return false;
}

evc_status evc_run_check_identity(const evc_run *run) {
    if (evc_run_identity(run) != run->identity) {
        return evc_fail(EVC_BAD_DATA, "run %" PRId64 ": its settings are damaged or were edited",
                        run->id);
    }
    return EVC_OK;
}

evc_status evc_run_env(const evc_run *run, const evc_game *game, evc_env **env) {
    *env = nullptr;
    EVC_TRY(evc_run_check_identity(run));
    if (run->task_kind == EVC_TASK_EXTERNAL) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "run %" PRId64 " needs its environment %.200s, which a database never "
                        "creates: pass it as game= in Python, or as --game to python -m evocade",
                        run->id, run->game);
    }
    evc_status status =
        evc_create_stored_env(run->game, run->game_version, &run->options, game, env);
    return status ? evc_fail(status, "run %" PRId64 ": %s", run->id, evc_error()) : EVC_OK;
}

evc_status evc_run_init(evc_run *run, const char *game, const char *algo, const char *name,
                        const char *sweep) {
    char now[20];
    evc_format_timestamp(now);
    evc_run_summarize_tests(run, 0, nullptr, 0);
    run->task_kind = EVC_TASK_EXTERNAL;
    run->validation_score = NAN;
    run->coverage = NAN;
    run->qd_score = NAN;
    run->max_fitness = NAN;
    EVC_TRY(evc_set_text(&run->lineage, ""));
    EVC_TRY(evc_set_text(&run->spaces, ""));
    EVC_TRY(evc_set_text(&run->name, name));
    EVC_TRY(evc_set_text(&run->game, game));
    EVC_TRY(evc_set_text(&run->algo, algo));
    EVC_TRY(evc_set_text(&run->sweep, sweep));
    EVC_TRY(evc_set_text(&run->command, ""));
    EVC_TRY(evc_set_text(&run->created, now));
    EVC_TRY(evc_set_text(&run->version, evc_version()));
    return evc_set_text(&run->ending, "");
}

evc_status evc_run_describe(evc_run *run, const evc_env *env, const char *algo, const char *name,
                            const char *sweep) {
    const evc_env_info *info = evc_env_describe(env);
    EVC_TRY(evc_run_init(run, info->game->name, algo, name, sweep));
    run->game_version = info->game->version;
    const evc_game *builtin_game;
    const bool is_builtin =
        evc_game_find(info->game->name, &builtin_game) == EVC_OK && builtin_game == info->game;
    run->task_kind = is_builtin ? EVC_TASK_GAME : EVC_TASK_PLUGIN;
    run->repeatable = true;
    run->score_only = info->game->score_only;
    EVC_TRY(evc_settings_add(&run->test_options, info->settings));
    EVC_TRY(evc_settings_add(&run->options, info->settings));
    return evc_env_changes(env, &run->changes);
}

void evc_run_summarize_tests(evc_run *run, double solved_rate, const evc_played *tests,
                             size_t count) {
    double score_sum = 0;
    double success_count = 0;
    for (size_t i = 0; i < count; i++) {
        score_sum += tests[i].score;
        success_count += tests[i].success;
    }
    run->test_episodes = (int64_t)count;
    run->test_score = count ? score_sum / (double)count : NAN;
    run->test_success = count && solved_rate > 0 ? success_count / (double)count : NAN;
    run->solved = run->test_success >= solved_rate;
}
