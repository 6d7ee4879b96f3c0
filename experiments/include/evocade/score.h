/* Scoring players on test levels. */
#ifndef EVOCADE_SCORE_H
#define EVOCADE_SCORE_H

#include <evocade/player.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { EVC_TEST_EPISODES = 1000, EVC_MAX_TEST_EPISODES = 100000000 };

/* A test configuration. Equal `seed` and `episodes` give every player the same levels. */
typedef struct evc_exam {
    const char *seed; /* any text; NULL selects the levels of every run's final test */
    int64_t episodes;
    evc_pool *pool;                /* may be NULL */
    const volatile int *interrupt; /* may be NULL */
} evc_exam;

/* Returns the level seed of test episode `index`. */
uint64_t evc_exam_level(const char *seed, uint32_t index);

typedef struct evc_score {
    int64_t episodes;
    double mean_score, deviation, min_score, max_score;
    double mean_reward, mean_steps;
    double success_rate; /* 0..1, or NaN for a score_only game */
    bool solved;
    int64_t levels; /* distinct levels among the episodes */
} evc_score;

evc_status evc_player_score(const evc_player *player, const evc_exam *exam, evc_score *score);

/* Returns the text or name of the one level that an environment's settings select for every seed,
 * or NULL if its levels are generated. */
const char *evc_get_fixed_level(evc_pairs settings);

/* ---- Grading many players ---- */

typedef struct evc_grade {
    char *error; /* the error message if it has no score, else NULL */
    evc_player player;
    evc_score score;
    bool disputed; /* the players of its game played with different game options */
} evc_grade;

/* Fills one grade per source. A source that fails gets an error; the others are still scored. So
 * that easier options give no advantage, each plays at the game's defaults with `options` applied,
 * and retains only its observation, rays, ray_range, velocity and frame_skip. With `keep_options`
 * it plays at its own options with `options` applied. */
evc_status evc_grade_all(const evc_source *sources, size_t count, evc_pairs options,
                         const evc_exam *exam, evc_grade *grades);
void evc_grade_free(evc_grade *grade);

#ifdef __cplusplus
}
#endif
#endif
