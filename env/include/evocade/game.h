/* The game interface. A game is one source file that exports one descriptor:
 *
 *     EVC_GAME = {.abi = EVC_GAME_ABI, .name = "mygame", ...};
 *
 * It needs this header alone, and links to nothing. The CMake function evocade_add_game()
 * compiles it for each instruction set.
 *
 * A game has two structs. Its configuration is parsed from the options and is immutable. Its state
 * is one block of EVC_LANES episodes: every field is evc_floats, evc_ints, evc_words or an array of
 * them, so that a snapshot is a copy of one lane. Step limits, frame skipping, sticky actions, ray
 * sensors and autoreset are implemented by the host. */
#ifndef EVOCADE_GAME_H
#define EVOCADE_GAME_H

#include <evocade/grid.h>
#include <evocade/lanes.h>
#include <evocade/maths.h>
#include <evocade/options.h>
#include <evocade/random.h>
#include <evocade/rays.h>
#include <evocade/scene.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { EVC_GAME_ABI = 2, EVC_MAX_ACTIONS = 64, EVC_MAX_CONTROLS = 8, EVC_MAX_SENSES = 256 };

/* The status of an episode. A game sets the first three; the host sets EVC_OUT_OF_TIME at the step
 * limit. */
typedef enum evc_outcome { EVC_PLAYING, EVC_LOST, EVC_WON, EVC_OUT_OF_TIME } evc_outcome;

/* Bit flags for the events of a tick, which trigger sounds and visual effects. */
enum {
    EVC_EVENT_FLAP = 1,
    EVC_EVENT_JUMP = 2,
    EVC_EVENT_COIN = 4, /* any point scored */
    EVC_EVENT_SHOT = 8,
    EVC_EVENT_HIT = 16,
    EVC_EVENT_WIN = 32,
};

/* The inputs and outputs of one step of a block. */
typedef struct evc_turn {
    /* 1 in lanes with a running episode, otherwise 0. A game may skip the other lanes or step them
     * too, whichever is faster; stepping an episode that has ended must then be safe. */
    evc_ints live;
    /* The game sets these three in every live lane. */
    evc_floats reward;
    evc_ints outcome;
    evc_ints events;
    /* The host has validated and clamped these. */
    union {
        evc_ints action;                      /* an index into the game's `actions` */
        evc_floats control[EVC_MAX_CONTROLS]; /* each in -1..1 */
    };
} evc_turn;

/* Describes one element of a vector observation, or one channel of a grid. */
typedef struct evc_sense {
    const char *name;
    float low, high; /* inclusive bounds, valid for all option values */
    const char *help;
    bool speed;   /* a velocity, which velocity=false removes */
    bool body;    /* proprioceptive, so observation=rays retains it */
    bool derived; /* neither a position nor a velocity, so observation=raw removes it */
} evc_sense;

/* An inclusive range. */
typedef struct evc_bounds {
    float low, high;
} evc_bounds;

/* Clamps the first `count` rows of `senses` to the bounds in `table`. Call it at the end of
 * `observe`. */
EVC_INLINE void evc_bound_senses(const evc_sense *table, int count, evc_floats *senses) {
    __asm__("" : "+r"(table)); /* GCC emits a slower clamp for constant bounds */
#pragma GCC unroll 32
    for (int i = 0; i < count; i++) {
        const float low = table[i].low, high = table[i].high;
        EVC_EACH_LANE (lane) {
            senses[i][lane] = evc_clamp(senses[i][lane], low, high);
        }
    }
}

/* A state field that users can read by name. Every game has one named "score". */
typedef struct evc_variable {
    const char *name;
    evc_type type; /* EVC_FLOAT or EVC_INT */
    size_t offset;
    const char *help;
} evc_variable;

#define EVC_VARIABLE(owner, field, help_text) \
    .name = #field, .type = EVC_TYPE_OF(((owner *)0)->field[0]), .offset = offsetof(owner, field), \
    .help = (help_text)

/* One dimension of the behaviour descriptor, for MAP-Elites. */
typedef struct evc_behaviour {
    const char *name;
    float low, high;
    const char *help;
} evc_behaviour;

/* A character of a level file's grid. */
typedef struct evc_tile {
    char symbol;
    const char *help;
} evc_tile;

/* A level file's grid: `height` rows of `width` cells, each '.' for empty or a tile symbol. A game
 * that rejects a grid sets `faulty_row` to the index of the invalid row, if there is one. */
typedef struct evc_grid {
    int width, height;
    const char *cells;
    int faulty_row;
} evc_grid;

/* Platform-neutral buttons, as bit flags. A front end maps keys, pointers and touches to them. */
enum {
    EVC_BUTTON_LEFT = 1,
    EVC_BUTTON_RIGHT = 2,
    EVC_BUTTON_UP = 4,
    EVC_BUTTON_DOWN = 8,
    EVC_BUTTON_PRIMARY = 16,
    EVC_BUTTON_SECONDARY = 32,
};

/* How a binding turns buttons into an action or a control value.
 *
 * Of the action bindings whose `buttons` are all active, the one with the most buttons is selected,
 * and the first of those on a tie. So the no-op action is bound to no buttons. Opposite directions
 * cancel. If no binding matches, successive steps cycle through the actions. */
typedef enum evc_binding_mode {
    EVC_BIND_HELD,    /* an action, selected in every step while `buttons` are down */
    EVC_BIND_PRESSED, /* an action, selected once for each press of `buttons` */
    /* A control: 1 while any of `buttons` is down, -1 while any of `negative_buttons` is, else 0.
     */
    EVC_BIND_AXIS,
    /* A control that keeps its value. Any of `buttons` increases it, any of `negative_buttons`
     * decreases it, and the pointer sets it as `aim` describes. */
    EVC_BIND_AIM,
    /* A control that oscillates from -1 to 1 while `buttons` are down. The game takes a step only
     * when they are released. */
    EVC_BIND_CHARGE,
} evc_binding_mode;

/* Maps the pointer's direction from a pivot to a control. The first four are option names. */
typedef struct evc_aim {
    const char *pivot_x, *pivot_y;     /* the pivot, in scene coordinates */
    const char *angle_min, *angle_max; /* the angles at -1 and 1, in radians clockwise from right */
    const char *sprite;                /* optional: the sprite whose angle shows the aim */
} evc_aim;

/* The input that lets a person select one action or set one control. */
typedef struct evc_binding {
    const char *name; /* an entry of the game's `actions` or `controls` */
    evc_binding_mode mode;
    uint32_t buttons, negative_buttons; /* EVC_BUTTON_ flags */
    /* A verb for the help screen, where bindings with the same label share a row. NULL for none. */
    const char *label;
    evc_aim aim; /* for EVC_BIND_AIM */
} evc_binding;

/* The game descriptor. Tables end with a zeroed entry, and string lists with NULL. Optional fields
 * may be zero. */
typedef struct evc_game {
    int abi;
    const char *name;
    int version; /* incremented whenever the same seed and actions would give a different episode */
    const char *summary;
    const char *success; /* description of the success criterion */
    int width, height;   /* of the image, in pixels */
    float ticks_per_second;

    int max_steps;       /* the option's default */
    bool survival;       /* being alive at the step limit is a success */
    bool has_difficulty; /* some options have `easy` and `hard` defaults */
    double solved_rate;  /* optional: the test success rate that counts as solved (0.95) */

    const char *const *actions;  /* names of the discrete actions, or NULL */
    const char *const *controls; /* names of the continuous controls, or NULL */
    const evc_sense *senses;
    const evc_variable *variables;
    const evc_option *options;   /* optional; reward terms are named reward_... */
    const evc_tile *tiles;       /* optional: the game reads level files */
    evc_behaviour behaviours[2]; /* optional, with `behave` */

    /* Optional. Rays start at the hero's centre and are spaced clockwise from `ray_from` to
     * `ray_to`, in degrees, where 0 points right. `ray_kinds` has bit 1 << kind set for each
     * evc_kind that they detect. */
    float ray_from, ray_to;
    uint32_t ray_kinds;
    int rays, ray_range; /* optional: defaults of these options (16 and 400) */

    size_t config_size, state_size;

    /* Optional. Validates the combination of options and computes derived fields. `grid` is NULL
     * without a level file. Returns NULL on success, or an error message. */
    const char *(*configure)(void *config, evc_grid *grid);
    /* Starts level `seed` in one lane. It must set every field that `step` modifies; other fields
     * are 0. */
    void (*reset)(const void *config, void *state, int lane, uint64_t seed);
    /* Advances the whole block by one step. */
    void (*step)(const void *config, void *state, evc_turn *turn);
    /* Writes one row per sense. */
    void (*observe)(const void *config, const void *state, evc_floats *senses);
    /* Writes the hero's shape, then every other visible shape, at most EVC_MAX_SHAPES in total.
     * Returns their count. */
    int (*shapes)(const void *config, const void *state, int lane, evc_shape *shapes);
    /* Optional. Sets the camera and adds sprites. Without art, a game is drawn from its shapes. */
    void (*scene)(const void *config, const void *state, int lane, evc_scene *scene);
    /* Optional. Computes the behaviour descriptor of an episode that ended after `steps` steps. */
    void (*behave)(const void *config, const void *state, int lane, int steps, float measures[2]);

    /* Optional animation callbacks, called only on a display copy of the state. If a step lasts
     * several ticks, `launch` begins it and sets turn->events. `coast` advances one tick without an
     * action: the remainder of such a step, or the animation after termination. It adds flags to
     * `events`, and returns false when the animation has finished. */
    void (*launch)(const void *config, void *state, int lane, evc_turn *turn);
    bool (*coast)(const void *config, void *state, int lane, int32_t *events);

    /* Optional: input bindings for interactive play. */
    const evc_binding *bindings;

    /* Optional: the observation is a grid of at most EVC_MAX_GRID_SIZE elements. `senses` then
     * describes its channels, and `observe_grid` replaces `observe`. It sets the nonzero elements
     * in `cells`, which the host has zeroed, at least for the lanes in the mask `lanes`. */
    evc_grid_format grid;
    void (*observe_grid)(const void *config, const void *state, uint32_t lanes, evc_words *cells);

    /* Optional: senses that only observation=raw has, after those that are not derived.
     * `observe_raw` writes one row for each. */
    const evc_sense *raw_senses;
    void (*observe_raw)(const void *config, const void *state, evc_floats *senses);

    /* Optional: a subset of `actions`, which adds the option action_set=minimal|full. `step` always
     * receives indices into `actions`. */
    const char *const *minimal_actions;
    /* Optional: defaults for the common options, such as EVC_PAIRS("sticky=0.1"). */
    evc_pairs defaults;
    /* Sticky actions also apply to an episode's first step, where the previous action is 0. */
    bool sticky_first_step;
    /* The game has no success criterion: `success` is NULL, and no episode ends in EVC_WON. */
    bool score_only;

    /* Optional, for Gymnasium. The id without its namespace, such as "Pendulum-v1"; the spec's
     * reward_threshold; and the bounds of each control, which map linearly to -1..1. */
    const char *gymnasium_id;
    double reward_threshold;
    const evc_bounds *control_bounds;

    /* Optional, for speed. Passes `caster` the boxes that `shapes` lists, for every live lane; it
     * may omit those that no ray can hit. Returns false to make the host call `shapes` instead. */
    bool (*cast_rays)(const void *config, const void *state, evc_ray_caster *caster);
    size_t ray_cache_size;
} evc_game;

#ifndef EVC_GAME_SYMBOL
#define EVC_GAME_SYMBOL evc_game
#endif
#define EVC_GAME __attribute__((visibility("default"))) const evc_game EVC_VARIANT(EVC_GAME_SYMBOL)

#ifdef __cplusplus
}
#endif
#endif
