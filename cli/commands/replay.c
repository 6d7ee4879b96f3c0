#include "cli/cli.h"
#include "viewer/app/task_replay.h"

#include <evocade/web.h>

#include <inttypes.h>
#include <unistd.h>

typedef struct command_flags {
    const char *out, *champion, *solve, *cell;
    int64_t generation, entry, budget;
    uint64_t seed;
    bool flock, bests, network, boxes;
    double scale, start, length;
} command_flags;

static const evc_option flag_table[] = {
    {EVC_FIELD(command_flags, out, nullptr,
               "FILE: write a .gif, .png, .mp4 or interactive .html instead of opening a window")},
    {EVC_NUMBER(command_flags, generation, nullptr, 1, 1e15,
                "G: show the best of generation G instead of the champion")},
    {EVC_FIELD(command_flags, seed, nullptr, "the level, instead of one from the log")},
    {EVC_FIELD(command_flags, flock, nullptr, "show the generation's whole population")},
    {EVC_FIELD(command_flags, bests, nullptr, "show a flock of the best of each generation")},
    {EVC_FIELD(command_flags, network, nullptr, "show the network beside the game")},
    {EVC_FIELD(command_flags, boxes, nullptr, "show hit boxes and rays")},
    {EVC_FIELD(command_flags, champion, nullptr, "GAME: show its built-in champion")},
    {EVC_FIELD(command_flags, solve, nullptr, "GAME: show the solver's play of a level")},
    {EVC_NUMBER(command_flags, budget, nullptr, 1, 1e15, "STEPS: the solver's search budget")},
    {EVC_FIELD(command_flags, cell, nullptr, "COLUMN,ROW: show that elite of a MAP-Elites run")},
    {EVC_NUMBER(command_flags, entry, nullptr, 1, 1e15, "show that entry of the leaderboard")},
    {EVC_NUMBER(command_flags, scale, "1", 0.1, 6, "image scale of the output file")},
    {EVC_NUMBER(command_flags, start, nullptr, -1e6, 1e6,
                "seconds into the episode; negative from its end")},
    {EVC_NUMBER(command_flags, length, nullptr, 0.01, 1e6,
                "duration of the output file in seconds; 12 by default")},
    {},
};

static evc_status make_request(cli_invocation *invocation, evc_replay_request *request) {
    const command_flags *flags = invocation->flags;
    int source_count = !!flags->champion + !!flags->solve + !!flags->entry;
    if (invocation->argument_count + source_count > 1) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "give only one of a run, a file, --champion, --solve and --entry");
    }
    if (source_count && (flags->generation || flags->cell)) {
        return evc_fail(EVC_BAD_ARGUMENT, "--generation and --cell choose an agent of a run");
    }
    if (flags->flock && flags->bests) {
        return evc_fail(EVC_BAD_ARGUMENT, "give --flock or --bests, not both");
    }
    if (flags->budget && !flags->solve) {
        return evc_fail(EVC_BAD_ARGUMENT, "--budget requires --solve");
    }
    *request = (evc_replay_request){
        .source = {.db = invocation->db,
                   .which = invocation->arguments[0],
                   .champion = flags->champion,
                   .generation = flags->generation,
                   .cell = flags->cell,
                   .game = invocation->game,
                   .task = invocation->task},
        .entry = flags->entry,
        .options = evc_settings_pairs(&invocation->options),
        .seed = cli_has_flag(invocation, "seed") ? &flags->seed : nullptr,
        .flock = flags->bests   ? EVC_FLOCK_BESTS
                 : flags->flock ? EVC_FLOCK_POPULATION
                                : EVC_FLOCK_NONE,
        .budget = flags->budget,
        .hooks = cli_make_hooks(invocation),
    };
    return flags->solve ? evc_game_open(flags->solve, &request->solve) : EVC_OK;
}

static void report_episode(cli_invocation *invocation, const evc_replay *replay) {
    evc_replay_info info = evc_replay_describe(replay);
    char generation[40] = "", flock[40] = "", seed[24];
    if (info.generation) {
        snprintf(generation, sizeof generation, ", generation %" PRId64, info.generation);
    }
    if (info.agents > 1) {
        snprintf(flock, sizeof flock, "the best of %d agents ", info.agents);
    }
    snprintf(seed, sizeof seed, "%" PRIu64, info.ending.seed);
    cli_print(invocation, "%s, %s%s: %sscores %.10g in %d steps on level %s%s", info.game->name,
              info.label, generation, flock, info.ending.score, info.ending.steps, seed,
              info.logged ? ", as logged" : "");
    json_object_update_new(
        invocation->result,
        json_pack("{ss so sI sI ss so si sb si sb}", "game", info.game->name, "player",
                  cli_encode_text(info.label), "run", (json_int_t)info.run, "generation",
                  (json_int_t)info.generation, "seed", seed, "score",
                  cli_encode_number(info.ending.score), "steps", info.ending.steps, "success",
                  info.ending.success, "agents", info.agents, "logged", info.logged));
}

static evc_status write_file(cli_invocation *invocation, evc_replay *replay,
                             const evc_replay_look *look, const char *path, evc_format format) {
    evc_output output;
    EVC_TRY(cli_open_output(invocation, path, &output));
    EVC_TRY(evc_output_close(&output, evc_is_page_path(path)
                                          ? evc_replay_write_page(replay, look, output.file)
                                          : evc_replay_write(replay, look, format, output.file)));
    cli_print(invocation, "wrote %s", path);
    json_object_set_new(invocation->result, "out", cli_encode_text(path));
    return EVC_OK;
}

/* This path was not requested, so it must not overwrite a file. */
static const char *find_default_path(char path[EVC_VALUE_SIZE]) {
    snprintf(path, EVC_VALUE_SIZE, "replay.gif");
    for (int copy = 2; access(path, F_OK) == 0; copy++) {
        snprintf(path, EVC_VALUE_SIZE, "replay-%d.gif", copy);
    }
    return path;
}

static evc_status write_default_file(cli_invocation *invocation, evc_replay *replay,
                                     const evc_replay_look *look) {
    char path[EVC_VALUE_SIZE];
    find_default_path(path);
    cli_log("%s, so the replay goes to %s", evc_error(), path);
    return write_file(invocation, replay, look, path, EVC_GIF);
}

static evc_replay_look make_look(const cli_invocation *invocation) {
    const command_flags *flags = invocation->flags;
    return (evc_replay_look){.network = flags->network,
                             .boxes = flags->boxes,
                             .scale = flags->scale,
                             .start = flags->start,
                             .length = flags->length,
                             .from_start = cli_has_flag(invocation, "start")};
}

static evc_status write_task_file(cli_invocation *invocation, const evc_player *player,
                                  const uint64_t *seed, evc_format format) {
    const command_flags *flags = invocation->flags;
    const evc_replay_look look = make_look(invocation);
    char buffer[EVC_VALUE_SIZE];
    const char *path = flags->out ? flags->out : find_default_path(buffer);
    evc_output output;
    evc_played result;
    EVC_TRY(cli_open_output(invocation, path, &output));
    EVC_TRY(evc_output_close(
        &output, evc_write_task_replay(player, seed, &look, format, output.file, &result)));
    cli_print(invocation,
              "%s, %s, generation %" PRId64 ": scores %.10g in %d steps with seed %" PRIu64,
              invocation->library, player->label, player->generation, result.score, result.steps,
              result.seed);
    cli_print(invocation, "wrote %s", path);
    json_object_update_new(
        invocation->result,
        json_pack("{so so sI sI so so si so}", "game", cli_encode_text(player->vector_type->name),
                  "player", cli_encode_text(player->label), "run", (json_int_t)player->run,
                  "generation", (json_int_t)player->generation, "seed",
                  json_sprintf("%" PRIu64, result.seed), "score", cli_encode_number(result.score),
                  "steps", result.steps, "out", cli_encode_text(path)));
    return EVC_OK;
}

static evc_status replay_task(cli_invocation *invocation, const evc_replay_request *request,
                              evc_format format) {
    const command_flags *flags = invocation->flags;
    if (request->flock || request->solve || request->entry || invocation->options.count ||
        (flags->out && evc_is_page_path(flags->out))) {
        return evc_fail(
            EVC_BAD_ARGUMENT,
            "--flock, --bests, --solve, --entry, --set and X.html need a game, and %s is an "
            "external task",
            invocation->library);
    }
    evc_player player;
    EVC_TRY(evc_player_open(&request->source, &player));
    const evc_status status = write_task_file(invocation, &player, request->seed, format);
    evc_player_free(&player);
    return status;
}

static evc_status show_replay(cli_invocation *invocation, evc_replay *replay, evc_format format) {
    const command_flags *flags = invocation->flags;
    const evc_replay_look look = make_look(invocation);
    report_episode(invocation, replay);
    if (flags->out) {
        return write_file(invocation, replay, &look, flags->out, format);
    }
    evc_window *window;
    if (evc_replay_window(replay, &look, &window) != EVC_OK) {
        return write_default_file(invocation, replay, &look);
    }
    evc_status status = evc_replay_show(replay, &look, window);
    evc_window_close(window);
    return status;
}

static evc_status run_command(cli_invocation *invocation) {
    const command_flags *flags = invocation->flags;
    evc_format format = EVC_GIF;
    if (flags->out && evc_is_page_path(flags->out)) {
        if (cli_has_flag(invocation, "scale") || cli_has_flag(invocation, "length")) {
            return evc_fail(EVC_BAD_ARGUMENT, "--scale and --length have no effect on a page");
        }
        EVC_TRY(evc_web_check_available());
    } else if (flags->out && evc_format_of(flags->out, &format) != EVC_OK) {
        return evc_fail(EVC_BAD_ARGUMENT, "%s: the name must end in .gif, .png, .mp4 or .html",
                        flags->out);
    }
    evc_replay_request request;
    EVC_TRY(make_request(invocation, &request));
    if (invocation->task) {
        return replay_task(invocation, &request, format);
    }
    evc_replay *replay;
    EVC_TRY(evc_replay_open(&request, &replay));
    evc_status status = show_replay(invocation, replay, format);
    evc_replay_close(replay);
    return status;
}

const cli_command cli_replay = {
    .name = "replay",
    .arguments = "[RUN | FILE]",
    .max_arguments = 1,
    .summary = "watch an agent play, in a window or a file",
    .details = "With no display it writes a GIF. It first plays an episode from the log again, and "
               "fails if the score differs. In the window, H lists the keys.",
    .flags = flag_table,
    .flags_size = sizeof(command_flags),
    .shared_flags = CLI_THREADS | CLI_SET | CLI_GAME,
    .examples = EVC_PAIRS("evocade replay --champion flappy",
                          "evocade replay --generation 5 --flock --network",
                          "evocade replay --out best.gif --start 10 --length 5"),
    .run = run_command,
};
