/* The `evocade` program, for `python -m evocade`. */
#include "python/binding/components.h"

#include "cli/main.h"

/* The function returns a task's capsule, which it keeps alive, or the message of a usage error. */
static evc_status load_task(void *function, const char *name, evc_task **task) {
    OWNED result = PyObject_CallFunction(function, "y", name);
    if (!result) {
        return evc_fail(EVC_SYSTEM, "%.200s raised an exception", name);
    }
    *task = get_task(result);
    const char *message = PyBytes_Check(result) ? PyBytes_AS_STRING(result) : name;
    return *task ? EVC_OK : evc_fail(EVC_BAD_ARGUMENT, "%s", message);
}

/* It holds the GIL, which only this thread needs. Returns the exit status. */
static PyObject *run_program(PyObject *, PyObject *args) {
    PyObject *arguments;
    cli_task_loader loader = {.load = load_task};
    if (!PyArg_ParseTuple(args, "O!O", &PyTuple_Type, &arguments, &loader.context)) {
        return nullptr;
    }
    const char **words = parse_string_tuple(arguments);
    if (!words) {
        return nullptr;
    }
    const int exit_status = cli_run_program((int)PyTuple_GET_SIZE(arguments), words, &loader);
    PyMem_Free((void *)words);
    return PyErr_Occurred() ? nullptr : PyLong_FromLong(exit_status);
}

PyMethodDef program_functions[] = {
    {"run_program", run_program, METH_VARARGS},
    {},
};
