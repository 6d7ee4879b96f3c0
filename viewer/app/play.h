/* Connects the play screen to a store's leaderboard. */
#pragma once

#include "viewer/screens/play/screen.h"

#include <evocade/play.h>

/* The result borrows `request`, which must outlive any screen created from it. */
evc_play_config evc_make_play_config(evc_play_request *request);
