#include "cli/cli.h"

#include <evocade/play.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct command_flags {
    const char *against, *name;
    uint64_t seed;
    bool mute;
} command_flags;

static const evc_option flag_table[] = {
    {EVC_FIELD(command_flags, against, nullptr,
               "RUN: race its agent, as a ghost; or a genome file, or 'champion'")},
    {EVC_FIELD(command_flags, seed, nullptr, "play this level every time")},
    {EVC_FIELD(command_flags, name, nullptr,
               "TEXT: your name on the leaderboard; defaults to your login")},
    {EVC_FIELD(command_flags, mute, nullptr, "start with the sound off")},
    {},
};

static evc_status play_in_window(cli_invocation *invocation, evc_play_request *request,
                                 evc_window *window) {
    EVC_TRY(cli_open_store(invocation, EVC_STORE_CREATE));
    request->store = invocation->store;
    evc_play_summary summary;
    evc_status status = evc_play(request, window, &summary);
    json_object_set_new(invocation->result, "games", json_integer(summary.games));
    if (isnan(summary.best)) {
        cli_print(invocation, "games played: %d", summary.games);
    } else if (summary.games) {
        cli_print(invocation, "games played: %d, best score: %.7g", summary.games, summary.best);
        json_object_set_new(invocation->result, "best", cli_encode_number(summary.best));
    }
    return status;
}

static evc_status play_game(cli_invocation *invocation, evc_play_request *request) {
    evc_window *window;
    evc_status status = evc_play_window(request->game, &window);
    if (status != EVC_OK) {
        return evc_fail(status, "cannot open a window: %s", evc_error());
    }
    status = play_in_window(invocation, request, window);
    evc_window_close(window);
    return status;
}

static evc_status play_against(cli_invocation *invocation, evc_play_request request,
                               const char *selector) {
    evc_player opponent;
    EVC_TRY(evc_contender_open(invocation->db, request.game, selector, request.options, &opponent));
    request.against = &opponent;
    evc_status status = play_game(invocation, &request);
    evc_player_free(&opponent);
    return status;
}

static evc_status run_command(cli_invocation *invocation) {
    const command_flags *flags = invocation->flags;
    const char *login = getenv("USER");
    evc_play_request request = {
        .options = evc_settings_pairs(&invocation->options),
        .seed = cli_has_flag(invocation, "seed") ? &flags->seed : nullptr,
        .name = flags->name       ? flags->name
                : login && *login ? login
                                  : "player",
        .muted = flags->mute,
        .interrupt = cli_enable_cancellation(),
    };
    if (!*request.name || strlen(request.name) > EVC_MAX_NAME) {
        return evc_fail(EVC_BAD_ARGUMENT, "--name must have 1 to %d bytes; it has %zu",
                        EVC_MAX_NAME, strlen(request.name));
    }
    if (!invocation->argument_count) {
        if (flags->against || (request.options && *request.options)) {
            return evc_fail(EVC_BAD_ARGUMENT, "%s requires a GAME",
                            flags->against ? "--against" : "--set");
        }
        return play_game(invocation, &request);
    }
    EVC_TRY(evc_game_open(invocation->arguments[0], &request.game));
    if (flags->against) {
        return play_against(invocation, request, flags->against);
    }
    /* Validate the options before opening a window or creating a database. */
    evc_env *env;
    EVC_TRY(evc_env_create(request.game, request.options, &env));
    evc_env_destroy(env);
    return play_game(invocation, &request);
}

const cli_command cli_play = {
    .name = "play",
    .arguments = "[GAME]",
    .max_arguments = 1,
    .summary = "play a game yourself",
    .details =
        "Without GAME, it opens a menu of the built-in games. Each game that you finish goes on "
        "the leaderboard. In the window, H lists the keys.",
    .flags = flag_table,
    .flags_size = sizeof(command_flags),
    .shared_flags = CLI_SET,
    .examples = EVC_PAIRS("evocade play", "evocade play flappy --set difficulty=easy",
                          "evocade play cannon", "evocade play runner --against champion"),
    .run = run_command,
};
