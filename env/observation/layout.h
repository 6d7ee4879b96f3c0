/* The layout of an observation: the game's senses that the options select, then any rays; or a
 * grid. */
#pragma once

#include "env/observation/rays.h"

#include <evocade/game.h>

typedef struct evc_observation_options {
    bool include_velocity;
    bool is_raw;
    int ray_count; /* 0 unless observation=rays */
    float ray_range;
} evc_observation_options;

typedef struct evc_observation_layout {
    bool is_identity;     /* the observation is exactly the output of the game's `observe` */
    int size;             /* elements in an observation */
    evc_sense *senses;    /* one per element, then a zeroed entry */
    int game_sense_count; /* rows that `observe` writes */
    int raw_sense_count;  /* rows that `observe_raw` writes after them; 0 unless observation=raw */
    int cell_row_count;   /* rows that `observe_grid` writes */
    int selected_count;
    int selected[2 * EVC_MAX_SENSES]; /* indices into the game's senses and raw senses */
    evc_ray_sensors rays;
    char (*names)[56]; /* of the rays or the grid elements */
} evc_observation_layout;

/* Returns the values of the option `observation`, or nullptr if the game has only "state". */
const char *const *evc_get_observation_modes(const evc_game *game);

/* `layout` must be zeroed, and must be freed even after a failure. */
evc_status evc_build_observation_layout(const evc_game *game, evc_observation_options options,
                                        evc_observation_layout *layout);
void evc_free_observation_layout(evc_observation_layout *layout);
