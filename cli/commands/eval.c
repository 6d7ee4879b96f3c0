#include "agents/rollout/vector/vector.h"
#include "base/hash.h"
#include "cli/results.h"

#include <dirent.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct command_flags {
    int64_t episodes, generation;
    const char *seed, *champion, *cell, *out;
} command_flags;

static const evc_option flag_table[] = {
    {EVC_NUMBER(command_flags, episodes, "1000", 1, EVC_MAX_TEST_EPISODES,
                "number of test levels")},
    {EVC_FIELD(command_flags, seed, nullptr,
               "any text; selects test levels other than the default ones")},
    {EVC_NUMBER(command_flags, generation, nullptr, 1, 1e15,
                "G: use the best of generation G instead of the champion")},
    {EVC_FIELD(command_flags, cell, nullptr, "COLUMN,ROW: an elite of a MAP-Elites run")},
    {EVC_FIELD(command_flags, champion, nullptr, "GAME: the game's built-in champion")},
    {EVC_FIELD(command_flags, out, nullptr, "FILE: also write the table as X.csv")},
    {},
};

static evc_source make_source(const cli_invocation *invocation, const char *selector) {
    const command_flags *flags = invocation->flags;
    return (evc_source){.db = invocation->db,
                        .which = selector,
                        .champion = flags->champion,
                        .generation = flags->generation,
                        .cell = flags->cell,
                        .game = invocation->game,
                        .task = invocation->task};
}

static const char *get_game_name(const evc_player *player) {
    if (player->vector_type) {
        return player->vector_type->name;
    }
    return player->env ? evc_env_describe(player->env)->game->name : "";
}

static evc_pairs get_game_options(const evc_player *player) {
    return player->env ? evc_env_describe(player->env)->settings : nullptr;
}

static json_t *encode_solved(const evc_score *score) {
    return isnan(score->success_rate) ? json_null() : json_boolean(score->solved);
}

static json_t *encode_score(const evc_player *player, const evc_score *score) {
    return json_pack(
        "{so ss sI so so so so so so so so sI so}", "player", cli_encode_text(player->label),
        "game", get_game_name(player), "episodes", (json_int_t)score->episodes, "mean_score",
        cli_encode_number(score->mean_score), "success_rate",
        cli_encode_number(score->success_rate), "deviation", cli_encode_number(score->deviation),
        "min_score", cli_encode_number(score->min_score), "max_score",
        cli_encode_number(score->max_score), "mean_return", cli_encode_number(score->mean_reward),
        "mean_steps", cli_encode_number(score->mean_steps), "solved", encode_solved(score),
        "levels", (json_int_t)score->levels, "options", cli_encode_pairs(get_game_options(player)));
}

/* The options that differ from the game's defaults. */
static const char *format_changed_options(const evc_player *player, char buffer[CLI_LINE_SIZE]) {
    evc_settings changes = {};
    if (player->env) {
        (void)evc_env_changes(player->env, &changes);
    }
    cli_format_options(evc_settings_pairs(&changes), buffer);
    evc_settings_free(&changes);
    return buffer;
}

/* Returns 0 if the player's levels are generated. */
static uint64_t hash_fixed_level(const evc_player *player) {
    const char *level = evc_get_fixed_level(get_game_options(player));
    return level ? evc_hash_text(0, level) : 0;
}

static evc_status score_single_player(cli_invocation *invocation, const evc_exam *exam,
                                      evc_player *player) {
    evc_score score;
    char changes[CLI_LINE_SIZE];
    char levels[CLI_LINE_SIZE];
    const uint64_t training_level_hash = hash_fixed_level(player);
    EVC_TRY(evc_player_set(player, evc_settings_pairs(&invocation->options)));
    EVC_TRY(evc_player_score(player, exam, &score));
    json_object_update_new(invocation->result, encode_score(player, &score));
    format_changed_options(player, changes);
    const bool trained_on =
        *player->algo && training_level_hash && training_level_hash == hash_fixed_level(player);
    cli_print(invocation, "%s on %s of %s%s%s", player->label,
              cli_format_test_levels(score.episodes, score.levels, trained_on, levels),
              get_game_name(player), *changes ? " with " : "", changes);
    cli_print(invocation, "Mean score %.2f (deviation %.2f, from %.6g to %.6g)", score.mean_score,
              score.deviation, score.min_score, score.max_score);
    if (!isnan(score.success_rate)) {
        cli_print(invocation, "Success %.1f%%: %s", 100 * score.success_rate,
                  score.solved ? "solved" : "not solved");
    }
    return EVC_OK;
}

typedef struct grade_list {
    json_t *names;             /* command-line arguments, with directories expanded */
    json_t *directory_entries; /* the names that came from a directory, as keys */
    int count;
    evc_grade *grades;
} grade_list;

static int is_genome_file(const struct dirent *entry) {
    return entry->d_name[0] != '.' && fnmatch("*.json", entry->d_name, FNM_CASEFOLD) == 0;
}

/* A directory expands to the genome files in it. */
static evc_status add_names(grade_list *list, const char *argument) {
    struct dirent **entries = nullptr;
    int count = scandir(argument, &entries, is_genome_file, alphasort), failed = 0;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        bool slash = argument[strlen(argument) - 1] == '/';
        snprintf(path, sizeof path, "%s%s%s", argument, slash ? "" : "/", entries[i]->d_name);
        failed |= json_array_append_new(list->names, json_string_nocheck(path));
        failed |= json_object_set_new_nocheck(list->directory_entries, path, json_true());
        free(entries[i]);
    }
    free(entries);
    if (count <= 0) {
        failed = json_array_append_new(list->names, json_string_nocheck(argument));
    }
    return failed ? evc_out_of_memory() : EVC_OK;
}

static const char *get_argument(const grade_list *list, int index) {
    return json_string_value(json_array_get(list->names, (size_t)index));
}

static const char *get_player_name(const grade_list *list, int index) {
    const char *argument = get_argument(list, index);
    const char *label = list->grades[index].player.label;
    return argument ? argument : label ? label : "";
}

static evc_table build_table(const grade_list *list) {
    static const char *const headings[] = {"player",       "game",   "mean_score",
                                           "success_rate", "solved", "episodes",
                                           "options",      "error",  nullptr};
    evc_table table = {.headings = headings};
    for (int i = 0; i < list->count; i++) {
        const evc_grade *grade = &list->grades[i];
        char changes[CLI_LINE_SIZE];
        evc_table_text(&table, "%s", get_player_name(list, i));
        evc_table_text(&table, "%s", get_game_name(&grade->player));
        evc_table_number(&table, grade->error ? NAN : grade->score.mean_score, 3);
        evc_table_number(&table, grade->error ? NAN : grade->score.success_rate, 3);
        const bool has_success = !grade->error && !isnan(grade->score.success_rate);
        evc_table_text(&table, "%s", !has_success ? "" : grade->score.solved ? "yes" : "no");
        evc_table_number(&table, grade->error ? NAN : (double)grade->score.episodes, 0);
        evc_table_text(&table, "%s", format_changed_options(&grade->player, changes));
        evc_table_text(&table, "%s", grade->error ? grade->error : "");
    }
    return table;
}

static evc_status report_grades(cli_invocation *invocation, const grade_list *list, FILE *csv) {
    json_t *rows = json_array();
    int count = list->count, error_count = 0;
    bool disputed = false;
    for (int i = 0; i < count; i++) {
        const evc_grade *grade = &list->grades[i];
        error_count += grade->error != nullptr;
        disputed |= grade->disputed;
        json_t *row = grade->error ? json_pack("{so}", "error", cli_encode_text(grade->error))
                                   : encode_score(&grade->player, &grade->score);
        json_object_set_new(row, "player", cli_encode_text(get_player_name(list, i)));
        json_array_append_new(rows, row);
    }
    if (count == 1) {
        json_object_update(invocation->result, json_array_get(rows, 0));
    }
    json_object_set_new(invocation->result, "players", rows);
    json_object_set_new(invocation->result, "broken", json_integer(error_count));
    evc_table table = build_table(list);
    EVC_TRY(cli_print_table(invocation, &table));
    if (disputed) {
        cli_log("Their options differ, so the scores are not comparable. To grade files on the "
                "same options, give their directory.");
    }
    if (error_count && error_count < count) {
        cli_log("%d of %d could not be scored", error_count, count);
    }
    table = build_table(list);
    EVC_TRY(evc_table_finish(&table, EVC_TABLE_CSV, csv));
    return error_count < count ? EVC_OK : evc_fail(EVC_BAD_DATA, "none could be scored");
}

static evc_status grade_players(cli_invocation *invocation, const evc_exam *exam, grade_list *list,
                                FILE *csv) {
    size_t count = (size_t)list->count;
    evc_source *sources = calloc(count, sizeof *sources);
    evc_grade *grades = calloc(count, sizeof *grades);
    list->grades = grades;
    evc_status status = sources && grades ? EVC_OK : evc_out_of_memory();
    for (int i = 0; !status && i < list->count; i++) {
        const char *name = get_argument(list, i);
        sources[i] = make_source(invocation, name);
        sources[i].keep_options = !name || !json_object_get(list->directory_entries, name);
    }
    if (!status) {
        status =
            evc_grade_all(sources, count, evc_settings_pairs(&invocation->options), exam, grades);
    }
    if (!status) {
        status = report_grades(invocation, list, csv);
    }
    for (size_t i = 0; grades && i < count; i++) {
        evc_grade_free(&grades[i]);
    }
    free(sources);
    free(grades);
    return status;
}

static evc_status evaluate_players(cli_invocation *invocation, grade_list *list) {
    const command_flags *flags = invocation->flags;
    evc_exam exam = {.seed = flags->seed,
                     .episodes = flags->episodes,
                     .pool = invocation->pool,
                     .interrupt = cli_enable_cancellation()};
    for (int i = 0; i < invocation->argument_count; i++) {
        EVC_TRY(add_names(list, invocation->arguments[i]));
    }
    list->count = invocation->argument_count ? (int)json_array_size(list->names) : 1;
    evc_output output = {};
    int format;
    if (flags->out) {
        EVC_TRY(evc_output_format(flags->out, EVC_PAIRS("csv"), &format));
        EVC_TRY(cli_open_output(invocation, flags->out, &output));
    }
    if (flags->out || list->count > 1 || json_object_size(list->directory_entries)) {
        return evc_output_close(&output, grade_players(invocation, &exam, list, output.file));
    }
    evc_source source = make_source(invocation, get_argument(list, 0));
    const evc_hooks hooks = cli_make_hooks(invocation);
    source.hooks = &hooks;
    evc_player player;
    EVC_TRY(evc_player_open(&source, &player));
    evc_status status = score_single_player(invocation, &exam, &player);
    evc_player_free(&player);
    return status;
}

static evc_status run_command(cli_invocation *invocation) {
    const command_flags *flags = invocation->flags;
    if (flags->champion && invocation->argument_count) {
        return evc_fail(EVC_BAD_ARGUMENT, "give either --champion, or runs and files");
    }
    grade_list list = {.names = json_array(), .directory_entries = json_object()};
    evc_status status = evaluate_players(invocation, &list);
    json_decref(list.names);
    json_decref(list.directory_entries);
    return status;
}

const cli_command cli_eval = {
    .name = "eval",
    .arguments = "[RUN | FILE...]",
    .max_arguments = CLI_UNLIMITED_ARGUMENTS,
    .summary = "score agents on test levels",
    .details =
        "Several runs or files, or a directory of files, give a table, in which an "
        "unreadable one gets an error row. All play the same levels. A run or file plays at its "
        "own options, and the files of a directory at the game's defaults; --set changes either.",
    .flags = flag_table,
    .flags_size = sizeof(command_flags),
    .shared_flags = CLI_THREADS | CLI_SET | CLI_GAME,
    .examples = EVC_PAIRS("evocade eval", "evocade eval --champion flappy --set difficulty=hard",
                          "evocade eval class/ --seed SECRET --out grades.csv"),
    .run = run_command,
};
