/* Merging leaderboards. Private to the store. */
#pragma once

#include <evocade/leaderboard.h>

/* Copies the entries that `target` lacks. Requires a write transaction. */
evc_status evc_leaderboard_merge(evc_store *target, evc_store *source);
