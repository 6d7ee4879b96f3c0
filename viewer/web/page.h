/* The parts of a web page, for documents that embed replays. */
#pragma once

#include "viewer/playback/bundle.h"

#include <evocade/web.h>

/* Writes the doctype and the head up to the title. The page may make no request. If `has_scripts`,
 * it may run the project's own scripts, and otherwise none. */
void evc_write_document_start(FILE *out, const char *title, bool has_scripts);
/* Writes the element of one replay. Its height follows from its width, unless it is a child of the
 * body. */
evc_status evc_write_replay_element(FILE *out, const evc_replay *replay,
                                    const evc_replay_look *look);
/* Writes the module and the scripts that start the replay elements before them. */
void evc_write_replay_scripts(FILE *out);

/* ---- replay_bundle.c ---- */

/* Call evc_bundle_free after a failure too. */
evc_status evc_bundle_replay(const evc_replay *replay, const evc_replay_look *look,
                             evc_bundle *bundle);
