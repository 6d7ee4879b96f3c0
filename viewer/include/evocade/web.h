/* Self-contained web pages, which run the library's WebAssembly build. docs/web.md describes them.
 */
#ifndef EVOCADE_WEB_H
#define EVOCADE_WEB_H

#include <evocade/replay.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Fails, naming the toolchain that is needed, if the library was built without the module. */
evc_status evc_web_check_available(void);

/* Returns whether `path` ends in ".html", ignoring case. */
bool evc_is_page_path(const char *path);

/* Writes an HTML document in which to play, train and watch every built-in game. */
evc_status evc_web_write_arcade(FILE *file);

/* Returns whether evc_replay_write_page can succeed: the build has the module, and the game is
 * built in. */
bool evc_replay_has_page(const evc_replay *replay);
/* Writes an HTML document that fills its window or frame with an interactive replay. It ignores
 * the look's `scale` and `length`. */
evc_status evc_replay_write_page(const evc_replay *replay, const evc_replay_look *look, FILE *file);

#ifdef __cplusplus
}
#endif
#endif
