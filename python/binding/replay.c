/* An agent's replay as a file, or as the bytes of an interactive page or, failing that, a GIF. */
#include "python/binding/components.h"

#include "viewer/app/task_replay.h"

#include <evocade/web.h>

typedef struct replay_call {
    evc_player player;
    uint64_t seed;
    evc_replay_look look;
    evc_format format;
    bool prefers_page, is_page;
    evc_played result;
} replay_call;

static evc_status write_game_replay(replay_call *call, const char *json, FILE *file) {
    const evc_replay_request request = {
        .source = {.which = call->player.label,
                   .game = evc_env_describe(call->player.env)->game,
                   .json = json},
        .seed = &call->seed,
    };
    evc_replay *replay;
    EVC_TRY(evc_replay_open(&request, &replay));
    call->result.score = evc_replay_describe(replay).ending.score;
    call->result.steps = evc_replay_describe(replay).ending.steps;
    call->is_page |= call->prefers_page && evc_replay_has_page(replay);
    const evc_status status = call->is_page
                                  ? evc_replay_write_page(replay, &call->look, file)
                                  : evc_replay_write(replay, &call->look, call->format, file);
    evc_replay_close(replay);
    return status;
}

static evc_status encode_replay(void *context, FILE *file) {
    replay_call *call = context;
    if (call->player.vector_type && call->is_page) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "an .html replay needs a game, and %s is an external task",
                        call->player.vector_type->name);
    }
    if (call->player.vector_type) {
        return evc_write_task_replay(&call->player, &call->seed, &call->look, call->format, file,
                                     &call->result);
    }
    char *json;
    EVC_TRY(evc_player_json(&call->player, &json));
    const evc_status status = write_game_replay(call, json, file);
    free(json);
    return status;
}

/* Returns the result of write_output, whether it is a page, and the episode's score and steps. */
static PyObject *write_replay(PyObject *, PyObject *args) {
    replay_call call = {.format = EVC_GIF};
    const char *path;
    unsigned long long seed;
    int network, boxes;
    if (!PyArg_ParseTuple(args, "O&O&K(ppddd)", parse_string, &path, parse_player, &call.player,
                          &seed, &network, &boxes, &call.look.scale, &call.look.start,
                          &call.look.length)) {
        return nullptr;
    }
    call.is_page = path && evc_is_page_path(path);
    call.prefers_page = !path && call.look.length == 0; /* a page has no length */
    if (path && !call.is_page && evc_format_of(path, &call.format) != EVC_OK) {
        return PyErr_Format(PyExc_ValueError, "%s: the name must end in .gif, .png, .mp4 or .html",
                            path);
    }
    call.seed = seed;
    call.look.network = network;
    call.look.boxes = boxes;
    OWNED output = write_output(path, encode_replay, &call);
    return output ? Py_BuildValue("ONdi", output, PyBool_FromLong(call.is_page), call.result.score,
                                  call.result.steps)
                  : nullptr;
}

PyMethodDef replay_functions[] = {
    {"write_replay", write_replay, METH_VARARGS},
    {},
};
