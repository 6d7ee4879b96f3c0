/* Environments as files and databases store them: a game's name, its version and its options. */
#pragma once

#include <evocade/env.h>

/* Finds the built-in game `name` if `*game` is null, and checks the game's name and version. */
evc_status evc_resolve_stored_game(const char *name, int64_t version, const evc_game **game);
/* `game` is null for a built-in game. */
evc_status evc_create_stored_env(const char *name, int64_t version, const evc_settings *options,
                                 const evc_game *game, evc_env **env);

/* Creates a copy of `env` with `options` changed. Options at their defaults take the new defaults,
 * so that a change of difficulty takes effect. */
evc_status evc_create_env_variant(const evc_env *env, evc_pairs options, evc_env **variant);

/* Validates a single option, so that a parser can report its line number. */
evc_status evc_check_game_option(const evc_game *game, const char *key, const char *value);

/* Gives the stored form of `text`, in which "1e3" and "1_000" are equal. `*canonical` may point to
 * `buffer`. */
evc_status evc_canonicalise_option(const evc_option *option, const char *text,
                                   char buffer[EVC_VALUE_SIZE], const char **canonical);
