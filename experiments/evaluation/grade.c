/* Scores several players on the same test levels. */
#include "agents/network/player.h"
#include "base/text.h"

#include <evocade/score.h>

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Options that define an agent's observations and actions, not the game's difficulty. */
static const char *const agent_options[] = {"observation", "rays",       "ray_range",
                                            "velocity",    "frame_skip", nullptr};

static bool has_same_game_options(const evc_env_info *first, const evc_env_info *second) {
    for (const evc_option *option = first->options; option->name; option++) {
        const char *const *agent_option = agent_options;
        while (*agent_option && strcmp(*agent_option, option->name) != 0) {
            agent_option++;
        }
        const char *first_value = evc_pairs_get(first->settings, option->name);
        const char *second_value = evc_pairs_get(second->settings, option->name);
        if (!*agent_option &&
            strcmp(first_value ? first_value : "", second_value ? second_value : "") != 0) {
            return false;
        }
    }
    return true;
}

/* Sets `disputed` on all players of each game whose players have different game options. */
static void mark_option_conflicts(evc_grade *grades, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!grades[i].player.env) {
            continue;
        }
        const evc_env_info *info = evc_env_describe(grades[i].player.env);
        size_t first_index = 0;
        while (!grades[first_index].player.env ||
               evc_env_describe(grades[first_index].player.env)->game != info->game) {
            first_index++;
        }
        if (grades[first_index].disputed ||
            has_same_game_options(evc_env_describe(grades[first_index].player.env), info)) {
            continue;
        }
        for (size_t j = first_index; j < count; j++) {
            grades[j].disputed |=
                grades[j].player.env && evc_env_describe(grades[j].player.env)->game == info->game;
        }
    }
}

static evc_status reset_game_options(evc_player *player, evc_pairs options) {
    const evc_env_info *info = evc_env_describe(player->env);
    evc_settings settings = {};
    evc_env *env = nullptr;
    evc_status status = EVC_OK;
    for (const char *const *key = agent_options; *key && !status; key++) {
        const char *value = evc_pairs_get(info->settings, *key);
        if (value) {
            status = evc_settings_set(&settings, *key, value);
        }
    }
    if (!status) {
        status = evc_settings_add(&settings, options);
    }
    if (!status) {
        status = evc_env_create(info->game, evc_settings_pairs(&settings), &env);
    }
    evc_settings_free(&settings);
    return status ? status : evc_replace_player_env(player, env);
}

/* Records a player's failure in its grade. EVC_INTERRUPTED is propagated instead. */
static evc_status record_failure(evc_grade *grade, evc_status status) {
    if (status == EVC_OK || status == EVC_INTERRUPTED) {
        return status;
    }
    evc_player_free(&grade->player);
    return evc_set_text(&grade->error, evc_error());
}

/* A submitted file could be a FIFO or a device, and reading it would block. */
static evc_status check_regular_file(const char *path) {
    struct stat file;
    if (path && stat(path, &file) == 0 && !S_ISREG(file.st_mode)) {
        return evc_fail(EVC_BAD_DATA, "%s is not a regular file", path);
    }
    return EVC_OK;
}

static evc_status open_player(const evc_source *source, evc_pairs options, evc_player *player) {
    if (!source->keep_options) {
        EVC_TRY(check_regular_file(source->which));
    }
    EVC_TRY(evc_player_open(source, player));
    return source->keep_options ? evc_player_set(player, options)
                                : reset_game_options(player, options);
}

evc_status evc_grade_all(const evc_source *sources, size_t count, evc_pairs options,
                         const evc_exam *exam, evc_grade *grades) {
    memset(grades, 0, count * sizeof *grades);
    for (size_t i = 0; i < count; i++) {
        evc_grade *grade = &grades[i];
        evc_status status = open_player(&sources[i], options, &grade->player);
        if (status == EVC_OK) {
            status = evc_player_score(&grade->player, exam, &grade->score);
        }
        EVC_TRY(record_failure(grade, status));
    }
    mark_option_conflicts(grades, count);
    return EVC_OK;
}

void evc_grade_free(evc_grade *grade) {
    free(grade->error);
    evc_player_free(&grade->player);
    *grade = (evc_grade){};
}
