/* The screen that displays a replay. */
#pragma once

#include "viewer/playback/replay_model.h"
#include "viewer/ui/controls.h"
#include "viewer/ui/screen.h"

typedef struct evc_replay_screen evc_replay_screen;

/* Asynchronous access to the other generations of a run. Neither function waits for a load. */
typedef struct evc_generation_loader {
    /* Starts loading on the model's current level, and cancels any load in progress. */
    evc_status (*start)(void *context, int64_t generation, evc_group_mode mode);
    /* Optional. Like `start` with EVC_GROUP_SINGLE, but may substitute a later generation to avoid
     * recomputing one. */
    evc_status (*start_stored)(void *context, int64_t generation);
    /* Sets `*finished`. After a successful load, it also replaces the contents of the model. */
    evc_status (*poll)(void *context, bool *finished);
    void *context;
} evc_generation_loader;

/* A run in training. Until its first generation loads, the model has generation 0 and an empty
 * action log. The owner clears the screen's feed when training ends. */
typedef struct evc_live_feed {
    /* Called before each tick, to append to the model's history. If it replaces the model's agents,
     * it must call evc_replay_screen_invalidate_agent. */
    evc_status (*update)(void *context, evc_replay_screen *screen);
    void *context;
} evc_live_feed;

typedef struct evc_replay_config {
    evc_replay_model *model;      /* must outlive the screen */
    evc_generation_loader loader; /* required if evc_replay_has_generations */
    evc_live_feed feed;           /* optional */
    unsigned layers;              /* EVC_LAYER bits */
    bool show_network;
    int start_frame;
    bool auto_advance;
} evc_replay_config;

struct evc_replay_screen {
    evc_screen base;
    evc_replay_model *model;
    evc_generation_loader loader;
    evc_live_feed feed;
    bool paused;
    bool scrubbing;
    bool auto_advance;            /* steps through the generations */
    bool has_selected_generation; /* so auto_advance continues from it, not from generation 1 */
    int ticks_since_end;
    int speed_exponent; /* the playback speed is 2 to this power */
    evc_controls controls;
    bool manual_control;
    bool awaiting_first_input;  /* under manual control */
    int64_t pending_generation; /* being loaded, or 0 */
    evc_group_mode pending_mode;
    int loading_ticks;
    bool load_has_timeout;
    int described_input;         /* the network's input row whose help is shown, from 1; or 0 */
    char notice[EVC_TITLE_SIZE]; /* displayed until the next press */
};

/* Sets the owner's fields of `viewport`, which determine its size. */
void evc_replay_configure_viewport(evc_viewport *viewport, const evc_replay_config *config);

/* Call evc_replay_screen_destroy after a failure too. */
evc_status evc_replay_screen_create(const evc_replay_config *config, evc_replay_screen **screen);
void evc_replay_screen_destroy(evc_replay_screen *screen);

/* Discards the state that belongs to the model's previous leader. */
void evc_replay_screen_invalidate_agent(evc_replay_screen *screen);
void evc_replay_screen_set_notice(evc_replay_screen *screen, const char *text);

/* Returns whether playback has reached the end of the episode. */
bool evc_replay_screen_is_at_end(const evc_replay_screen *screen);

/* Returns the generation being loaded, or else the one displayed. */
static inline int64_t evc_replay_screen_get_generation(const evc_replay_screen *screen) {
    return screen->pending_generation ? screen->pending_generation : screen->model->generation;
}

/* ---- generations.c ---- */

/* Starts loading `generation`, if the run has it. */
evc_status evc_replay_select_generation(evc_replay_screen *screen, int64_t generation);
/* Handles the keys that select generations and modes, and ignores the others. */
evc_status evc_replay_handle_generation_key(evc_replay_screen *screen, int key);
evc_status evc_replay_poll_loader(evc_replay_screen *screen);
evc_status evc_replay_tick_auto_advance(evc_replay_screen *screen);

/* ---- input_help.c ---- */

/* Describes the next input of the network, or none after the last. */
void evc_replay_describe_next_input(evc_replay_screen *screen);
/* Describes the input at this position in the viewport, if there is one, and otherwise none. */
void evc_replay_describe_input_at(evc_replay_screen *screen, double x, double y);
void evc_replay_draw_input_help(const evc_replay_screen *screen, evc_context *context);

/* ---- footer.c ---- */

void evc_replay_configure_footer(evc_viewport *viewport, bool has_generations);
/* In viewport units. */
evc_area evc_get_scrub_bar_area(const evc_viewport *viewport);
/* Writes text such as "run 3, generation 12 of 40". */
void evc_replay_format_player_name(const evc_replay_model *model, char *text, size_t size);
void evc_replay_draw_footer(evc_replay_screen *screen, evc_context *context);

/* ---- draw.c ---- */

evc_status evc_replay_screen_draw(evc_screen *base);
void evc_replay_screen_format_title(const evc_screen *base, char title[EVC_TITLE_SIZE]);
