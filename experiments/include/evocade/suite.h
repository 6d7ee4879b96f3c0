/* Suites of games, and results that others have published. docs/suites.md has the method behind
 * each number. */
#ifndef EVOCADE_SUITE_H
#define EVOCADE_SUITE_H

#include <evocade/options.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { EVC_SUITE_GAME_COUNT = 5 };

/* A normalised score is (score - random_score) / (reference_score - random_score). */
typedef struct evc_suite_game {
    const char *name;
    double random_score, reference_score;
} evc_suite_game;

typedef struct evc_suite {
    const char *name;
    evc_pairs options; /* of every game */
    evc_suite_game games[EVC_SUITE_GAME_COUNT];
} evc_suite;

/* Returns NULL past the last suite. */
const evc_suite *evc_suite_at(int index);
/* Returns NULL if no suite has this name. */
const evc_suite *evc_suite_find(const char *name);

typedef struct evc_publication {
    const char *name;   /* short, for tables */
    const char *source; /* where the numbers are */
    bool is_read_from_plot;
} evc_publication;

typedef struct evc_published_result {
    const evc_publication *publication;
    const char *method, *game;
    evc_pairs options; /* those that give the publication's protocol, without defaults */
    double steps, score;
} evc_published_result;

/* Returns NULL past the last result. */
const evc_published_result *evc_published_result_at(int index);

#ifdef __cplusplus
}
#endif
#endif
