/* Conformance checks: whether a game obeys the contract of <evocade/game.h>. They play the game
 * with seeded random actions, so a result is reproducible. */
#ifndef EVOCADE_CHECK_H
#define EVOCADE_CHECK_H

#include <evocade/env.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct evc_check_info {
    const char *name;
    const char *summary;
    bool is_quick; /* evc_run_quick_checks includes it */
} evc_check_info;

/* Returns check `index`, or NULL if `index` is out of range. If check 0 fails, no other can run. */
const evc_check_info *evc_check_at(int index);

/* A game's builds for the instruction sets that this processor has. */
typedef struct evc_game_builds {
    const evc_game *game;                   /* the one that evc_game_open selects */
    const evc_game *builds[EVC_AVX512 + 1]; /* by evc_simd; NULL where there is none */
} evc_game_builds;

/* Like evc_game_open, but it validates only the ABI, so that a faulty game can be checked. */
evc_status evc_game_open_builds(const char *name_or_path, evc_game_builds *builds);

/* Runs check `index` with `options`, which may be NULL. Fails with EVC_BAD_DATA and the cause if
 * the game is faulty. */
evc_status evc_run_check(const evc_game_builds *builds, evc_pairs options, int index);

/* Runs shortened forms of the quick checks, and returns the first failure. */
evc_status evc_run_quick_checks(const evc_game *game, evc_pairs options);

#ifdef __cplusplus
}
#endif
#endif
