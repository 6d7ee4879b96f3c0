/* A page has only the built-in games, so the planner never has a plug-in to check. */
#include <evocade/check.h>

evc_status evc_run_quick_checks(const evc_game *game, evc_pairs) {
    return evc_fail(EVC_BAD_ARGUMENT, "%s is not a built-in game", game->name);
}
