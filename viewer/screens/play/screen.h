/* The screen on which the user plays a game. */
#pragma once

#include "viewer/ui/controls.h"
#include "viewer/ui/screen.h"

constexpr int EVC_PLAY_FOOTER_HEIGHT = 38;
/* A menu button's key is this plus its campaign level, or plus 0 for a random level. */
constexpr int EVC_KEY_LEVEL = 1000;

constexpr size_t EVC_MAX_SCORE_ROWS = 5;

/* One player's best entry on a leaderboard. */
typedef struct evc_score_row {
    char player[208];
    double score;
    bool is_agent;
    bool is_user; /* the person who is playing */
} evc_score_row;

typedef struct evc_score_list {
    evc_score_row rows[EVC_MAX_SCORE_ROWS]; /* best first */
    size_t count;
} evc_score_list;

/* Persistent storage for scores. */
typedef struct evc_score_recorder {
    /* Writes the best score of any user in `env`, or NaN if there is none. */
    evc_status (*get_best_score)(void *context, const evc_env *env, double *score);
    /* Stores a finished episode, which is the opponent's if it has an agent. Writes its score. */
    evc_status (*record_episode)(void *context, const evc_episode_playback *playback,
                                 double *score);
    /* Optional. Writes the top of the leaderboard of `env`. */
    evc_status (*list_scores)(void *context, const evc_env *env, evc_score_list *list);
    void *context;
} evc_score_recorder;

/* An agent that plays the user's level as a ghost. */
typedef struct evc_opponent {
    const evc_env *env; /* replaces the configured game and options; null if there is no opponent */
    const evc_network *network;
    evc_genome_view genome;
} evc_opponent;

/* Everything that it points to must outlive the screen. */
typedef struct evc_play_config {
    const evc_game *game;
    evc_pairs options;
    const uint64_t *fixed_seed; /* the level of every episode, or null for a new level each time */
    uint64_t initial_seed;      /* starts the sequence of levels if fixed_seed is null */
    evc_opponent opponent;
    evc_score_recorder recorder;
    bool muted;
    bool has_menu; /* the host has a game menu, to which Esc returns */
} evc_play_config;

typedef enum evc_play_state {
    EVC_PLAY_MENU, /* level selection, in a game with a campaign */
    EVC_PLAY_READY,
    EVC_PLAY_RUNNING, /* until the ending animation is complete */
    EVC_PLAY_PAUSED,
    EVC_PLAY_OVER,
} evc_play_state;

typedef struct evc_play_screen {
    evc_screen base;
    evc_play_config config;
    evc_env *owned_env;
    evc_playback_group group; /* the user's episode, then the opponent's */
    evc_controls controls;
    evc_play_state state;
    int tick_count;
    int state_start_tick;
    bool menu_requested; /* set with base.quit_requested */
    int flash_ticks;     /* remaining duration of the flash after a hit */

    int level_count;    /* of the campaign, or 0 if there is none */
    int level;          /* from 1, or 0 outside the campaign */
    int campaign_score; /* the total of the levels won since the menu */
    double best_score;  /* of any user with this game and options, or NaN */
    bool is_new_best;   /* the latest episode raised best_score */
    double opponent_score;
    evc_score_list leaderboard; /* as of the latest finished episode */
    int finished_episode_count;
    double session_best_score; /* among the finished episodes */
} evc_play_screen;

/* Call evc_play_screen_destroy after a failure too. */
evc_status evc_play_screen_create(const evc_play_config *config, evc_play_screen **screen);
void evc_play_screen_destroy(evc_play_screen *screen);

static inline bool evc_play_has_opponent(const evc_play_screen *screen) {
    return screen->config.opponent.env;
}

static inline evc_standing evc_play_get_standing(const evc_play_screen *screen) {
    return evc_show_standing(evc_group_get_leader(&screen->group)->show);
}

/* Returns the time since `state` was entered. */
static inline double evc_play_get_state_seconds(const evc_play_screen *screen) {
    return (screen->tick_count - screen->state_start_tick) /
           (double)screen->config.game->ticks_per_second;
}

static inline bool evc_play_is_campaign_won(const evc_play_screen *screen) {
    return screen->level && screen->level == screen->level_count &&
           evc_play_get_standing(screen).success;
}

/* ---- level.c ---- */

/* Loads a campaign level or, if `level` is 0, the next generated level. */
evc_status evc_play_load_level(evc_play_screen *screen, int level);
/* Passes the episode that has just ended, and the opponent's, to the recorder. */
evc_status evc_play_record_scores(evc_play_screen *screen);

/* ---- dialogs.c ---- */

/* Draws the dialog of the current state, if it has one. */
void evc_play_draw_dialog(evc_play_screen *screen, evc_context *context);
/* Returns the heading of the result dialog. */
const char *evc_play_get_result_heading(const evc_play_screen *screen);
/* Returns the coins of the campaign levels won, and of the current level unless it is lost. */
int evc_play_get_campaign_total(const evc_play_screen *screen);
/* A hero that is driven by one impulse for each press starts in mid-air. */
bool evc_has_airborne_hero(const evc_game *game);

/* ---- draw.c ---- */

evc_status evc_play_screen_draw(evc_screen *base);
void evc_play_screen_format_title(const evc_screen *base, char title[EVC_TITLE_SIZE]);
