/* Settings from INI files: a game's built-in defaults, and a user's --config. */
#pragma once

#include <evocade/train.h>

typedef struct evc_config_file {
    const char *text;          /* null for no file */
    const char *name;          /* for error messages */
    evc_pairs method_defaults; /* precede the entries of the method's section; may be null */
} evc_config_file;

evc_config_file evc_get_game_defaults(const char *game_name);
evc_config_file evc_get_external_defaults();
/* Sets `*method` if the file names one. */
evc_status evc_config_read_method(evc_config_file config, const evc_method_info **method);
/* Adds the settings that apply to `method`, and the options in [game]. That section is checked
 * against `game`, and is refused if `game` is null. */
evc_status evc_config_apply(evc_config_file config, const evc_method_info *method,
                            const evc_game *game, evc_settings *settings, evc_settings *options);
