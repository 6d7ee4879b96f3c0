/* Builds the shell command that reproduces a run. */
#include "base/files.h"
#include "experiments/store/run.h"
#include "experiments/training/config.h"
#include "experiments/training/plan.h"
#include "experiments/training/registry.h"

#include <evocade/table.h>

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

static void write_flag(FILE *stream, const char *name, const char *value) {
    fputs(" --", stream);
    for (; *name; name++) {
        fputc(*name == '_' ? '-' : *name, stream);
    }
    if (strcmp(value, "true") == 0) {
        return;
    }
    fputc(strcmp(value, "false") == 0 ? '=' : ' ', stream);
    evc_write_shell_word(stream, value);
}

/* Writes the settings of `table` that differ from their defaults and are not in `excluded_options`.
 */
static void write_non_default_flags(FILE *stream, const evc_option *table,
                                    const evc_option *excluded_options,
                                    const evc_settings *settings, evc_pairs defaults) {
    for (; table->name; table++) {
        const char *value = evc_pairs_get(evc_settings_pairs(settings), table->name);
        const char *default_value = evc_pairs_get(defaults, table->name);
        char buffer[EVC_VALUE_SIZE];
        if (!default_value) {
            default_value = table->preset;
        }
        if (default_value) {
            (void)evc_canonicalise_option(table, default_value, buffer, &default_value);
        }
        if (value && !evc_option_find(excluded_options, table->name) &&
            (!default_value || strcmp(value, default_value) != 0)) {
            write_flag(stream, table->name, value);
        }
    }
}

static void write_game(FILE *stream, const char *name) {
    const evc_game *game;
    bool is_builtin = evc_game_find(name, &game) == EVC_OK;
    fputs(is_builtin ? "" : "./lib", stream);
    evc_write_shell_word(stream, name);
    fputs(is_builtin ? "" : ".so", stream);
}

static evc_status write_command(FILE *stream, const evc_run *run, evc_settings *defaults) {
    const evc_method_info *method;
    evc_pairs settings = evc_settings_pairs(&run->settings);
    EVC_TRY(evc_learner_find(run->algo, &method));
    const bool is_external = run->task_kind == EVC_TASK_EXTERNAL;
    evc_config_file default_file =
        is_external ? evc_get_external_defaults() : evc_get_game_defaults(run->game);
    default_file.method_defaults = evc_get_learner_defaults(method);
    EVC_TRY(evc_config_apply(default_file, method, nullptr, defaults, nullptr));
    EVC_TRY(evc_settings_set(defaults, "algo", "")); /* so that --algo is always written */
    if (method->graphs) {
        EVC_TRY(evc_settings_set(defaults, "hidden", "none"));
    }
    if (is_external) {
        fputs("python -m evocade train ", stream);
        evc_write_shell_word(stream, run->game);
    } else {
        fputs("evocade train ", stream);
        write_game(stream, run->game);
    }
    write_non_default_flags(stream, evc_train_options, nullptr, &run->settings,
                            evc_settings_pairs(defaults));
    write_non_default_flags(stream, method->options, evc_train_options, &run->method,
                            evc_settings_pairs(defaults));
    for (evc_pairs pair = evc_settings_pairs(&run->changes); *pair; pair++) {
        write_flag(stream, "set", *pair);
    }
    if (evc_pairs_get(settings, "from")) {
        write_flag(stream, "from", evc_pairs_get(settings, "from"));
    }
    /* A time limit is not reproducible, so it is replaced by the generation count. */
    if (run->state == EVC_RUN_FINISHED && evc_pairs_get(settings, "seconds")) {
        fprintf(stream, " --generations %" PRId64, run->generations);
    } else {
        write_non_default_flags(stream, evc_limit_options, nullptr, &run->settings, nullptr);
    }
    return EVC_OK;
}

evc_status evc_run_set_command(evc_run *run) {
    char *text = nullptr;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) {
        return evc_out_of_memory();
    }
    evc_settings defaults = {};
    evc_status status = write_command(stream, run, &defaults);
    if (fclose(stream)) {
        status = evc_out_of_memory();
    }
    if (status == EVC_OK) {
        status = evc_set_text(&run->command, text);
    }
    evc_settings_free(&defaults);
    free(text);
    return status;
}

static bool is_level_builtin(const evc_run *run, const char *level) {
    const evc_game *game;
    if (evc_game_find(run->game, &game) != EVC_OK) {
        return false;
    }
    for (int i = 0; evc_game_level(game, i); i++) {
        if (evc_is_same_name(evc_trim_span(evc_make_span(level)), evc_game_level(game, i))) {
            return true;
        }
    }
    return false;
}

/* The path comes from a database, so only a regular file is opened. */
static bool file_has_text(const char *path, const char *expected_text) {
    struct stat file;
    char *text = nullptr;
    const bool is_equal =
        stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
        evc_read_text_file(path, 2 * strlen(expected_text) + 3, &text) == EVC_OK &&
        strcmp(text, expected_text) == 0;
    free(text);
    return is_equal;
}

/* Writes a one-line shell word that expands to `text`, without its trailing newlines. */
static void write_multiline_word(FILE *stream, const char *text) {
    fputs("\"$(printf %b '", stream);
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (*byte == '\n') {
            fputs("\\n", stream);
        } else if (*byte < ' ' || *byte > '~' || *byte == '\'' || *byte == '\\') {
            fprintf(stream, "\\0%03o", *byte);
        } else {
            fputc(*byte, stream);
        }
    }
    fputs("')\"", stream);
}

evc_status evc_run_check_level_file(const evc_run *run, char **repeat_command) {
    *repeat_command = nullptr;
    const evc_pairs options = evc_settings_pairs(&run->options);
    const char *level = evc_pairs_get(options, "level");
    const char *level_text = evc_pairs_get(options, "level_text");
    if (!*run->command || !level || !*level || !level_text || is_level_builtin(run, level) ||
        file_has_text(level, level_text)) {
        return EVC_OK;
    }
    size_t size;
    FILE *stream = open_memstream(repeat_command, &size);
    if (!stream) {
        return evc_out_of_memory();
    }
    fprintf(stream, "%s --set level_text=", run->command);
    write_multiline_word(stream, level_text);
    if (fclose(stream)) {
        free(*repeat_command);
        *repeat_command = nullptr;
        return evc_out_of_memory();
    }
    return EVC_OK;
}
