/* An INI parser whose errors include line numbers. */
#ifndef EVOCADE_INI_H
#define EVOCADE_INI_H

#include <evocade/status.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { EVC_MAX_INI_FILE = 1 << 20 /* bytes */ };

/* Called for each `key = value`. `section` is "" before the first section header. */
typedef evc_status evc_ini_entry(void *context, const char *section, const char *key,
                                 const char *value);

/* Error messages, including the callback's, have the form "NAME:LINE: cause". A duplicate key in
 * one section is an error. */
evc_status evc_ini_parse(const char *text, const char *name, evc_ini_entry *callback,
                         void *context);
evc_status evc_ini_read(const char *path, evc_ini_entry *callback, void *context);

#ifdef __cplusplus
}
#endif
#endif
