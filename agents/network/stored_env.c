#include "agents/network/stored_env.h"
#include "base/array.h"
#include "base/text.h"
#include "env/core/ranges.h"

#include <evocade/genome_file.h>

#include <inttypes.h>
#include <string.h>

evc_status evc_resolve_stored_game(const char *name, int64_t version, const evc_game **game) {
    if (!*game && evc_game_find(name, game) != EVC_OK) {
        return evc_fail(EVC_NOT_FOUND, "game '%.80s' is not built in; pass its library with --game",
                        name);
    }
    if (!evc_is_same_name(evc_make_span(name), (*game)->name)) {
        return evc_fail(EVC_BAD_DATA, "its game is '%.80s', not '%s'", name, (*game)->name);
    }
    if ((*game)->version != version) {
        return evc_fail(EVC_BAD_DATA, "it needs version %" PRId64 " of %s, and this is version %d",
                        version, name, (*game)->version);
    }
    return EVC_OK;
}

evc_status evc_create_stored_env(const char *name, int64_t version, const evc_settings *options,
                                 const evc_game *game, evc_env **env) {
    *env = nullptr;
    EVC_TRY(evc_resolve_stored_game(name, version, &game));
    evc_status status = evc_env_recreate(game, evc_settings_pairs(options), env);
    return status == EVC_BAD_ARGUMENT ? EVC_BAD_DATA : status;
}

evc_status evc_canonicalise_option(const evc_option *option, const char *text,
                                   char buffer[EVC_VALUE_SIZE], const char **canonical) {
    alignas(max_align_t) char value[sizeof(max_align_t)];
    evc_option standalone = *option;
    standalone.offset = 0;
    EVC_TRY(evc_option_parse(&standalone, text, value));
    *canonical = evc_option_format(&standalone, value, buffer);
    return EVC_OK;
}

/* The level and the difficulty select the defaults of the other options. */
evc_status evc_env_changes(const evc_env *env, evc_settings *changes) {
    static const char *const selector_keys[] = {"level", "level_text", "difficulty"};
    const evc_env_info *info = evc_env_describe(env);
    evc_settings selectors = {};
    evc_env *default_env = nullptr;
    evc_status status = EVC_OK;
    for (size_t i = 0; i < EVC_COUNT_OF(selector_keys) && !status; i++) {
        const char *value = evc_pairs_get(info->settings, selector_keys[i]);
        if (value) {
            status = evc_settings_set(&selectors, selector_keys[i], value);
        }
    }
    if (!status) {
        status = evc_env_recreate(info->game, evc_settings_pairs(&selectors), &default_env);
    }
    for (const evc_option *option = info->options; option->name && !status; option++) {
        const char *name = option->name;
        const char *value = evc_pairs_get(info->settings, name);
        const char *default_value =
            evc_pairs_get(evc_settings_pairs(&selectors), name)
                ? option->preset
                : evc_pairs_get(evc_env_describe(default_env)->settings, name);
        if (strcmp(name, "level_text") == 0 && evc_pairs_get(info->settings, "level")) {
            continue;
        }
        if (value && (!default_value || strcmp(value, default_value) != 0)) {
            status = evc_settings_set(changes, name, value);
        }
    }
    evc_env_destroy(default_env);
    evc_settings_free(&selectors);
    return status;
}

evc_status evc_create_env_variant(const evc_env *env, evc_pairs options, evc_env **variant) {
    const evc_env_info *info = evc_env_describe(env);
    const char *level_text = evc_pairs_get(info->settings, "level_text");
    evc_settings settings = {};
    evc_status status = evc_env_changes(env, &settings);
    if (!status && level_text && !evc_pairs_get(options, "level")) {
        status = evc_settings_set(&settings, "level_text", level_text);
    }
    if (!status) {
        status = evc_settings_add(&settings, options);
    }
    if (!status) {
        status = evc_env_create(info->game, evc_settings_pairs(&settings), variant);
    }
    evc_settings_free(&settings);
    return status;
}

evc_status evc_check_game_option(const evc_game *game, const char *key, const char *value) {
    evc_env *env;
    evc_settings pair = {};
    EVC_TRY(evc_env_create(game, nullptr, &env));
    const evc_option *table = evc_env_describe(env)->options;
    const evc_option *option = evc_option_find(table, key);
    evc_status status =
        option ? evc_check_option_value(option, value) : evc_settings_set(&pair, key, value);
    if (status == EVC_OK) {
        status = evc_options_apply(table, game->name, evc_settings_pairs(&pair), nullptr);
    }
    evc_settings_free(&pair);
    evc_env_destroy(env);
    return status;
}
