#include "env/core/level.h"
#include "base/files.h"
#include "base/text.h"
#include "env/core/ranges.h"

#include <evocade/env.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const evc_embedded_file evc_level_files[];

/* Returns the part of the file's name after "GAME/", or nullptr for another game's file. */
static const char *get_level_name(const evc_embedded_file *file, const evc_game *game) {
    size_t length = strlen(game->name);
    bool has_prefix = strncmp(file->name, game->name, length) == 0 && file->name[length] == '/';
    return has_prefix ? file->name + length + 1 : nullptr;
}

const char *evc_game_level(const evc_game *game, int index) {
    for (const evc_embedded_file *file = evc_level_files; file->name; file++) {
        if (get_level_name(file, game) && index-- == 0) {
            return get_level_name(file, game);
        }
    }
    return nullptr;
}

/* Returns `level_text`, or the text of the selected built-in level, or nullptr. */
static const char *find_level_text(const evc_game *game, evc_pairs options) {
    const char *text = evc_pairs_get(options, "level_text");
    const char *name = evc_pairs_get(options, "level");
    for (const evc_embedded_file *file = evc_level_files; !text && name && file->name; file++) {
        const char *level_name = get_level_name(file, game);
        if (level_name && evc_is_same_name(evc_trim_span(evc_make_span(name)), level_name)) {
            text = file->text;
        }
    }
    return text;
}

bool evc_level_needs_file(const evc_game *game, evc_pairs options) {
    const char *name = evc_pairs_get(options, "level");
    return name && *name && !evc_is_range(name) && !find_level_text(game, options);
}

static evc_status read_level_file(const evc_game *game, evc_level *level) {
    enum { MAX_SUGGESTIONS = 64 };
    evc_status status = evc_read_text_file(level->name, EVC_MAX_LEVEL_BYTES, &level->text);
    if (status != EVC_NOT_FOUND || strpbrk(level->name, "/.")) {
        return status;
    }
    const char *names[MAX_SUGGESTIONS + 1] = {};
    for (int i = 0; i < MAX_SUGGESTIONS; i++) {
        names[i] = evc_game_level(game, i);
    }
    return evc_fail_unknown("level", level->name, names);
}

[[gnu::format(printf, 3, 4)]]
static evc_status fail_at_line(const evc_level *level, int line, const char *format, ...) {
    char cause[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return evc_fail(EVC_BAD_DATA, "%s, line %d: %s", level->name, line, cause);
}

/* Terminates and returns the next line, without its comment and trailing whitespace. Accepts LF,
 * CRLF and CR. Sets `*remaining` to nullptr after the last line. */
static char *split_line(char **remaining) {
    char *line = *remaining, *end = line + strcspn(line, "\r\n");
    *remaining = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : nullptr;
    end = line + strcspn(line, ";\r\n");
    while (end > line && (end[-1] == ' ' || end[-1] == '\t')) {
        end--;
    }
    *end = '\0';
    return line;
}

static evc_status check_duplicate_key(const evc_level *level, evc_span key, int line_number) {
    char name[EVC_VALUE_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)key.length, key.start);
    for (int i = 0; i < level->key_count; i++) {
        if (!evc_pairs_get(EVC_PAIRS(level->keys[i].pair), name)) {
            continue;
        }
        return fail_at_line(level, line_number, "%s was already set on line %d", name,
                            level->keys[i].line);
    }
    return EVC_OK;
}

static evc_status add_key(evc_level *level, const char *line, int line_number) {
    evc_span key;
    const char *value;
    if (level->grid.height) {
        return fail_at_line(level, line_number,
                            "'=' is not a tile, and keys must come before the grid");
    }
    if (!evc_split_pair(line, &key, &value)) {
        return fail_at_line(level, line_number, "no key before '='");
    }
    if (evc_is_same_name(key, "name")) {
        return EVC_OK; /* a title, which has no effect */
    }
    if (evc_is_same_name(key, "level") || evc_is_same_name(key, "level_text")) {
        return fail_at_line(level, line_number, "a level cannot name another level");
    }
    if (level->key_count == EVC_MAX_LEVEL_KEYS) {
        return fail_at_line(level, line_number, "a level has at most %d keys", EVC_MAX_LEVEL_KEYS);
    }
    EVC_TRY(check_duplicate_key(level, key, line_number));
    level->keys[level->key_count].pair = line;
    level->keys[level->key_count++].line = line_number;
    return EVC_OK;
}

/* Returns the tile symbol that matches `character` case-insensitively, or 0. */
static char find_tile(const evc_game *game, char character) {
    if (character == ' ' || character == '.') {
        return '.';
    }
    bool is_letter = (character | 32) >= 'a' && (character | 32) <= 'z';
    for (const evc_tile *tile = game->tiles; tile->symbol; tile++) {
        if (character == tile->symbol || (is_letter && (character ^ 32) == tile->symbol)) {
            return tile->symbol;
        }
    }
    return 0;
}

static evc_status fail_invalid_tile(const evc_game *game, const evc_level *level, int line,
                                    int column, char character) {
    char symbols[EVC_VALUE_SIZE] = ".", *next = symbols + 1;
    for (const evc_tile *tile = game->tiles; tile->symbol && next < symbols + 120; tile++) {
        *next++ = ' ';
        *next++ = tile->symbol;
    }
    char quoted[] = {'\'', character, '\'', '\0'};
    const char *description = character == '\t'                     ? "a tab"
                              : character > ' ' && character <= '~' ? quoted
                                                                    : "a character";
    return fail_at_line(level, line, "%s in column %d is not a tile; %s has %s", description,
                        column, game->name, symbols);
}

static evc_status add_row(const evc_game *game, evc_level *level, char *row, int line_number) {
    int width = (int)strlen(row);
    if (level->grid.height == EVC_MAX_LEVEL_ROWS || width > EVC_MAX_LEVEL_COLUMNS) {
        return fail_at_line(level, line_number, "a grid has at most %d rows of %d cells",
                            EVC_MAX_LEVEL_ROWS, EVC_MAX_LEVEL_COLUMNS);
    }
    for (int x = 0; x < width; x++) {
        char tile = find_tile(game, row[x]);
        if (!tile) {
            return fail_invalid_tile(game, level, line_number, x + 1, row[x]);
        }
        row[x] = tile;
    }
    if (width > level->grid.width) {
        level->grid.width = width;
    }
    level->rows[level->grid.height].tiles = row;
    level->rows[level->grid.height++].line = line_number;
    return EVC_OK;
}

static evc_status parse_level(const evc_game *game, evc_level *level) {
    evc_grid *grid = &level->grid;
    *grid = (evc_grid){.faulty_row = -1};
    evc_replace_no_break_spaces(level->lines);
    char *remaining = level->lines + (strncmp(level->lines, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    for (int line_number = 1; remaining; line_number++) {
        char *line = split_line(&remaining);
        if (!*line) {
            continue;
        }
        if (strchr(line, '=')) {
            EVC_TRY(add_key(level, line, line_number));
        } else {
            EVC_TRY(add_row(game, level, line, line_number));
        }
    }
    if (!grid->height || !grid->width) {
        return evc_fail(EVC_BAD_DATA, "%s has no grid", level->name);
    }
    size_t size = (size_t)grid->width * (size_t)grid->height;
    char *cells = malloc(size);
    if (!cells) {
        return evc_out_of_memory();
    }
    grid->cells = memset(cells, '.', size);
    for (int y = 0; y < grid->height; y++) {
        memcpy(cells + y * grid->width, level->rows[y].tiles, strlen(level->rows[y].tiles));
    }
    return EVC_OK;
}

evc_status evc_level_open(const evc_game *game, evc_pairs options, evc_level *level) {
    const char *name = evc_pairs_get(options, "level"), *text = find_level_text(game, options);
    level->name = name && *name ? name : "the level";
    if (evc_level_needs_file(game, options)) {
        EVC_TRY(read_level_file(game, level));
    } else if (!text) {
        return EVC_OK;
    } else if (strlen(text) > EVC_MAX_LEVEL_BYTES) {
        return evc_fail(EVC_BAD_DATA, "%s is larger than the limit of %d bytes", level->name,
                        EVC_MAX_LEVEL_BYTES);
    } else {
        level->text = strdup(text);
    }
    level->lines = level->text ? strdup(level->text) : nullptr;
    if (!level->lines) {
        return evc_out_of_memory();
    }
    return parse_level(game, level);
}

void evc_level_free(evc_level *level) {
    free(level->text);
    free(level->lines);
    free((char *)level->grid.cells);
}

evc_status evc_level_apply(const evc_level *level, const evc_option *table, const char *owner,
                           void *target) {
    for (int i = 0; i < level->key_count; i++) {
        if (evc_is_range(evc_get_pair_value(level->keys[i].pair))) {
            continue;
        }
        if (evc_options_apply(table, owner, EVC_PAIRS(level->keys[i].pair), target) != EVC_OK) {
            return fail_at_line(level, level->keys[i].line, "%s", evc_error());
        }
    }
    return EVC_OK;
}

evc_status evc_level_fail(const evc_level *level, const char *reason) {
    int row = level->grid.faulty_row;
    if (row >= 0 && row < level->grid.height) {
        return fail_at_line(level, level->rows[row].line, "%s", reason);
    }
    return evc_fail(EVC_BAD_DATA, "%s: %s", level->name, reason);
}
