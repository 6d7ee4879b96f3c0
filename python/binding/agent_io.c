/* Loads agents from runs, genome files and built-in champions, and saves genome files. */
#include "python/binding/components.h"

#include <evocade/train.h>

#include <evocade/output.h>
#include <evocade/player.h>

int parse_player(PyObject *tuple, void *result) {
    evc_player *player = result;
    Py_ssize_t size;
    *player = (evc_player){};
    long long run;
    long long training_steps;
    PyObject *handle;
    if (!PyArg_Parse(tuple, "(OO&y#(yLLy))", &handle, parse_network, &player->network,
                     &player->genome, &size, &player->label, &run, &training_steps,
                     &player->lineage)) {
        return false;
    }
    player->run = run;
    player->training_steps = training_steps;
    player->size = (size_t)size;
    const evc_task *task = get_task(handle);
    player->vector_type = task ? task->info.vector_type : nullptr;
    return task || parse_env(handle, &player->env);
}

/* Returns the tuple that parse_player accepts, with None for a task, and frees `player`. */
static PyObject *build_player_tuple(evc_player *player) {
    PyObject *tuple = Py_BuildValue(
        "NNy#(yLLy)", player->env ? build_env_capsule(player->env) : Py_NewRef(Py_None),
        build_network_tuple(&player->network), player->genome, (Py_ssize_t)player->size,
        player->label, (long long)player->run, (long long)player->training_steps,
        player->lineage ? player->lineage : "");
    player->env = nullptr;
    evc_player_free(player);
    return tuple;
}

static PyObject *load_agent(PyObject *, PyObject *args) {
    interrupt_scope scope;
    const evc_hooks hooks = {.interrupt = &scope.interrupted};
    evc_source source = {.hooks = &hooks};
    long long generation;
    evc_components components = {};
    if (!PyArg_ParseTuple(args, "O&O&O&LO&O&", parse_string, &source.db, parse_string,
                          &source.which, parse_string, &source.champion, &generation, parse_string,
                          &source.cell, parse_components, &components)) {
        return nullptr;
    }
    source.game = components.game;
    source.task = components.task;
    source.generation = generation;
    evc_player player;
    evc_status status;
    begin_interrupt_scope(&scope);
    WITHOUT_GIL(status = source.db || source.champion
                             ? evc_player_open(&source, &player)
                             : evc_player_from_file(source.which, source.game, &player));
    end_interrupt_scope(&scope);
    return raise_on_error(status) ? nullptr : build_player_tuple(&player);
}

static evc_status write_to_path(const char *path, output_writer *write, void *context) {
    evc_output output;
    EVC_TRY(evc_output_open(path, nullptr, &output));
    return evc_output_close(&output, write(context, output.file));
}

static evc_status write_to_memory(output_writer *write, void *context, char **bytes, size_t *size) {
    FILE *file = open_memstream(bytes, size);
    if (!file) {
        return evc_out_of_memory();
    }
    const evc_status status = write(context, file);
    return fclose(file) == 0 ? status : evc_out_of_memory();
}

PyObject *write_output(const char *path, output_writer *write, void *context) {
    char *bytes = nullptr;
    size_t size = 0;
    evc_status status;
    WITHOUT_GIL(status = path ? write_to_path(path, write, context)
                              : write_to_memory(write, context, &bytes, &size));
    PyObject *result = nullptr;
    if (!raise_on_error(status) && !PyErr_Occurred()) {
        result = path ? Py_NewRef(Py_None) : PyBytes_FromStringAndSize(bytes, (Py_ssize_t)size);
    }
    free(bytes);
    return result;
}

static evc_status write_genome_file(void *player, FILE *file) {
    char *json;
    EVC_TRY(evc_player_json(player, &json));
    fputs(json, file);
    free(json);
    return EVC_OK;
}

static PyObject *save_agent(PyObject *, PyObject *args) {
    evc_player player;
    const char *path;
    if (!PyArg_ParseTuple(args, "O&y", parse_player, &player, &path)) {
        return nullptr;
    }
    if (!player.env) {
        return PyErr_Format(PyExc_ValueError,
                            "a genome file needs a game; export the agent of %s with to_onnx",
                            player.vector_type->name);
    }
    return write_output(path, write_genome_file, &player);
}

static evc_status write_bytes(void *bytes, FILE *file) {
    fwrite(PyBytes_AS_STRING(bytes), 1, (size_t)PyBytes_GET_SIZE(bytes), file);
    return EVC_OK;
}

static PyObject *write_file(PyObject *, PyObject *args) {
    const char *path;
    PyObject *bytes;
    return PyArg_ParseTuple(args, "yS", &path, &bytes) ? write_output(path, write_bytes, bytes)
                                                       : nullptr;
}

PyMethodDef agent_io_functions[] = {
    {"load_agent", load_agent, METH_VARARGS},
    {"save_agent", save_agent, METH_VARARGS},
    {"write_file", write_file, METH_VARARGS},
    {},
};
