/* Settings from INI files: a game's built-in defaults, and a user's --config. */
#include "experiments/training/config.h"
#include "agents/network/stored_env.h"
#include "base/files.h"
#include "base/text.h"
#include "experiments/training/settings.h"

#include <evocade/ini.h>

extern const evc_embedded_file evc_default_files[];

evc_config_file evc_get_game_defaults(const char *game) {
    const evc_embedded_file *file = evc_find_embedded_file(evc_default_files, game);
    return (evc_config_file){.text = file ? file->text : nullptr, .name = "the game's defaults"};
}

evc_config_file evc_get_external_defaults() {
    return evc_get_game_defaults("external");
}

static bool matches_name(const char *text, const char *name) {
    return evc_is_same_name(evc_make_span(text), name);
}

static bool is_train_section(const char *section) {
    return !*section || matches_name(section, "train");
}

static evc_status read_method_entry(void *method, const char *section, const char *key,
                                    const char *value) {
    return is_train_section(section) && matches_name(key, "algo") ? evc_learner_find(value, method)
                                                                  : EVC_OK;
}

evc_status evc_config_read_method(evc_config_file config, const evc_method_info **method) {
    return config.text ? evc_ini_parse(config.text, config.name, read_method_entry, method)
                       : EVC_OK;
}

typedef struct config_reader {
    const evc_method_info *method;
    const evc_game *game;
    evc_settings *settings, *options;
    evc_settings method_settings; /* from the method's section, which overrides [train] */
} config_reader;

/* An option of another method is validated against that method, and then skipped. */
static evc_status add_train_entry(config_reader *reader, const char *key, const char *value) {
    const evc_method_info *owner = reader->method;
    for (int i = 0; !evc_setting_find(owner, key) && evc_learner_at(i); i++) {
        owner = evc_learner_at(i);
    }
    if (!evc_setting_find(owner, key)) {
        owner = reader->method;
    }
    EVC_TRY(evc_setting_check(owner, key, value));
    return evc_learner_uses_setting(reader->method, key)
               ? evc_settings_set(reader->settings, key, value)
               : EVC_OK;
}

static evc_status add_game_entry(config_reader *reader, const char *key, const char *value) {
    EVC_TRY(evc_check_game_option(reader->game, key, value));
    return evc_settings_set(reader->options, key, value);
}

static evc_status read_entry(void *context, const char *section, const char *key,
                             const char *value) {
    constexpr int MAX_SECTIONS = 32;
    config_reader *reader = context;
    if (is_train_section(section)) {
        return add_train_entry(reader, key, value);
    }
    if (matches_name(section, "game") && reader->game) {
        return add_game_entry(reader, key, value);
    }
    if (matches_name(section, "sweep")) {
        return EVC_OK; /* a sweep reads its own section */
    }
    const char *sections[MAX_SECTIONS + 1] = {"train", "game", "sweep"};
    for (int i = 0; evc_learner_at(i) && i + 3 < MAX_SECTIONS; i++) {
        const evc_method_info *method = evc_learner_at(i);
        sections[i + 3] = method->name;
        if (!matches_name(section, method->name)) {
            continue;
        }
        if (matches_name(key, "algo")) {
            return evc_fail(EVC_BAD_ARGUMENT, "algo belongs in [train]");
        }
        EVC_TRY(evc_setting_check(method, key, value));
        return method == reader->method && evc_learner_uses_setting(method, key)
                   ? evc_settings_set(&reader->method_settings, key, value)
                   : EVC_OK;
    }
    return evc_fail_unknown("section", section, sections);
}

evc_status evc_config_apply(evc_config_file config, const evc_method_info *method,
                            const evc_game *game, evc_settings *settings, evc_settings *options) {
    config_reader reader = {
        .method = method, .game = game, .settings = settings, .options = options};
    evc_status status = evc_settings_add(&reader.method_settings, config.method_defaults);
    if (status == EVC_OK && config.text) {
        status = evc_ini_parse(config.text, config.name, read_entry, &reader);
    }
    if (status == EVC_OK) {
        status = evc_settings_add(settings, evc_settings_pairs(&reader.method_settings));
    }
    evc_settings_free(&reader.method_settings);
    return status;
}
