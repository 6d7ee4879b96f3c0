/* Declarations shared by the extension module `evocade._core`. The module only converts values: the
 * logic is in the C libraries, and the public API is in python/evocade. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL evocade_numpy
#ifndef IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include <evocade/store.h>

#include <signal.h>

/* OWNED declares a strong reference that is released at the end of its scope. */
static inline void release_reference(PyObject **reference) {
    Py_XDECREF(*reference);
}
#define OWNED __attribute__((cleanup(release_reference))) PyObject *

/* Runs `statement` with the GIL released. */
#define WITHOUT_GIL(statement) \
    do { \
        PyThreadState *thread_state = PyEval_SaveThread(); \
        statement; \
        PyEval_RestoreThread(thread_state); \
    } while (0)

/* The method table of each source file. */
extern PyMethodDef game_functions[], network_functions[], evaluate_functions[],
    optimizer_functions[], agent_io_functions[], run_functions[], train_functions[],
    task_functions[], strategy_functions[], sweep_functions[], figure_functions[],
    replay_functions[], program_functions[];

/* ---- module.c ---- */

/* Sets the Python exception for `status`. Returns true if `status` is an error. */
bool raise_on_error(evc_status status);

/* For a callback whose Python code has raised. The exception stays pending, and the status makes
 * the library save the run and return. */
evc_status fail_with_exception();

/* ---- convert.c. The parse_ functions that return int are converters for "O&". ---- */

/* A null-terminated list of "key=value" strings, borrowed from a tuple of bytes. */
constexpr int MAX_PAIRS = 512;
typedef const char *pair_list[MAX_PAIRS + 1];
int parse_pairs(PyObject *tuple, void *pairs);

/* Converts bytes to a borrowed string, and None to nullptr. */
int parse_string(PyObject *bytes, void *string);

/* Returns a null-terminated list of any length, to release with PyMem_Free, or nullptr. */
const char **parse_string_tuple(PyObject *tuple);

/* These two treat nullptr as an empty string or list. */
PyObject *build_string(const char *string);
PyObject *build_string_tuple(const char *const *strings);

/* Converts `value` to a contiguous array of `type` and `shape`, where -1 matches any length.
 * Rejects non-numeric values, and floats for an integer type. Error messages use `name`. */
PyObject *convert_array(PyObject *value, const char *name, int type, int rank,
                        const npy_intp *shape);

static inline void *get_array_data(PyObject *array) {
    return PyArray_DATA((PyArrayObject *)array);
}
static inline size_t get_array_size(PyObject *array) {
    return PyArray_SIZE((PyArrayObject *)array);
}

/* ---- columns.c: conversion between an array of structs and a dict of arrays ---- */

typedef struct column {
    const char *name;
    int type;
    size_t offset, size;
} column;

#define COLUMN(column_name, numpy_type, owner, field) \
    {.name = (column_name), \
     .type = (numpy_type), \
     .offset = offsetof(owner, field), \
     .size = sizeof(((owner *)0)->field)}

/* `columns` is terminated by a zeroed entry. */
PyObject *build_columns(const column *columns, const void *rows, size_t row_size, size_t count);
/* Returns rows to release with PyMem_Free, or nullptr. A missing column is filled with NaN or 0. */
void *parse_columns(const column *columns, PyObject *dict, size_t row_size, size_t count);

/* ---- game.c ---- */

/* The NumPy type and shape of one state or grid observation. */
typedef struct array_format {
    int type, rank;
    int shape[3];
} array_format;
array_format get_observation_format(const evc_env_info *info);

/* Takes ownership of `env`, also on failure. */
PyObject *build_env_capsule(evc_env *env);
int parse_env(PyObject *capsule, void *env);
/* Converts an environment capsule to its game, and None to nullptr. */
int parse_game(PyObject *capsule, void *game);

/* ---- network.c ---- */

/* A network is passed as the tuple that evocade.network.Shape describes. */
int parse_network(PyObject *tuple, void *result);
PyObject *build_network_tuple(const evc_network *network);

/* ---- agent_io.c ---- */

/* Fills an evc_player with pointers borrowed from the tuple (env or task, shape, bytes, origin). */
int parse_player(PyObject *tuple, void *result);

/* Calls `write` without the GIL. Returns the bytes that it wrote if `path` is null, and otherwise
 * None, once they have replaced that file. */
typedef evc_status output_writer(void *context, FILE *file);
PyObject *write_output(const char *path, output_writer *write, void *context);

/* ---- interrupt.c: SIGINT during long C calls ---- */

typedef struct interrupt_scope {
    volatile int interrupted;
    bool installed;
    struct interrupt_scope *outer;
    struct sigaction previous;
} interrupt_scope;

/* Between these calls, SIGINT sets scope->interrupted and also runs Python's handler. */
void begin_interrupt_scope(interrupt_scope *scope);
void end_interrupt_scope(interrupt_scope *scope);
