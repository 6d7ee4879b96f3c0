/* A play screen whose best scores are in the browser's storage. */
#pragma once

#include "viewer/playback/bundle.h"
#include "viewer/screens/play/screen.h"

/* Set `options` or, for a race, `opponent`, and zero the rest. */
typedef struct evc_play_view {
    evc_settings options;
    evc_bundle opponent;
    evc_env *opponent_env;
    evc_play_screen *screen;
} evc_play_view;

/* `game` is unused in a race. Call evc_play_view_free after a failure too. */
evc_status evc_play_view_init(evc_play_view *view, const evc_game *game);
void evc_play_view_free(evc_play_view *view);
