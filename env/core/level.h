/* Level files: `key = value` lines that set options, then a grid of tiles. */
#pragma once

#include <evocade/game.h>

enum {
    EVC_MAX_LEVEL_BYTES = 1 << 20,
    EVC_MAX_LEVEL_COLUMNS = 4096,
    EVC_MAX_LEVEL_ROWS = 256,
    EVC_MAX_LEVEL_KEYS = 256,
};

typedef struct evc_level {
    const char *name; /* for messages */
    char *text;       /* the original text; nullptr for generated levels */
    char *lines;      /* a copy of `text`, split into NUL-terminated lines */
    int key_count;
    struct {
        const char *pair;
        int line;
    } keys[EVC_MAX_LEVEL_KEYS];
    evc_grid grid;
    struct {
        const char *tiles;
        int line;
    } rows[EVC_MAX_LEVEL_ROWS];
} evc_level;

/* Parses the level selected by the options `level` and `level_text`, if any. `level` must be
 * zeroed, and must be freed even after a failure. */
evc_status evc_level_open(const evc_game *game, evc_pairs options, evc_level *level);
void evc_level_free(evc_level *level);

/* Whether evc_level_open would read a file. */
bool evc_level_needs_file(const evc_game *game, evc_pairs options);

/* Applies the level's keys like evc_options_apply, with the line number in any error message. It
 * skips ranges, whose values are passed as options. */
evc_status evc_level_apply(const evc_level *level, const evc_option *table, const char *owner,
                           void *target);

/* Fails with the game's `reason` for rejecting the grid, and the line of grid.faulty_row. */
evc_status evc_level_fail(const evc_level *level, const char *reason);
