#define IMPORTS_NUMPY
#include "python/binding/batch.h"

#include "env/core/env.h"

static PyObject *order_error, *not_found_error;

bool raise_on_error(evc_status status) {
    if (status == EVC_OK) {
        return false;
    }
    PyObject *const exception_types[] = {
        [EVC_BAD_ARGUMENT] = PyExc_ValueError,       [EVC_BAD_ORDER] = order_error,
        [EVC_BAD_DATA] = PyExc_ValueError,           [EVC_NOT_FOUND] = not_found_error,
        [EVC_NO_MEMORY] = PyExc_MemoryError,         [EVC_SYSTEM] = PyExc_OSError,
        [EVC_INTERRUPTED] = PyExc_KeyboardInterrupt,
    };
    /* An exception from a callback or a signal handler takes precedence. */
    if (!PyErr_Occurred()) {
        PyErr_Format(exception_types[status], "%s", evc_error());
    }
    return true;
}

evc_status fail_with_exception() {
    return evc_fail(EVC_INTERRUPTED, "Python code raised an exception");
}

static PyObject *add_exception_type(PyObject *module, const char *name, const char *doc,
                                    PyObject *base, PyObject *second_base) {
    OWNED bases = PyTuple_Pack(2, base, second_base);
    PyObject *error = bases ? PyErr_NewExceptionWithDoc(name, doc, bases, nullptr) : nullptr;
    return PyModule_AddObjectRef(module, strchr(name, '.') + 1, error) == 0 ? error : nullptr;
}

static bool add_exception_types(PyObject *module) {
    OWNED errors = PyImport_ImportModule("gymnasium.error");
    OWNED reset_needed = errors ? PyObject_GetAttrString(errors, "ResetNeeded") : nullptr;
    if (!reset_needed) {
        return false;
    }
    order_error = add_exception_type(
        module, "evocade.OrderError",
        "A call that is invalid in the current state, such as a step before a reset.",
        PyExc_RuntimeError, reset_needed);
    if (!order_error) {
        return false;
    }
    not_found_error =
        add_exception_type(module, "evocade.NotFoundError", "No such file, run or generation.",
                           PyExc_FileNotFoundError, PyExc_LookupError);
    return not_found_error;
}

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {
        .m_base = PyModuleDef_HEAD_INIT, .m_name = "evocade._core", .m_size = -1};
    import_array();
    OWNED module = PyModule_Create(&definition);
    if (!module || !add_exception_types(module) || !initialize_infos() ||
        PyModule_AddType(module, &batch_type) < 0 ||
        PyModule_AddIntConstant(module, "max_steps_limit", EVC_MAX_STEPS) < 0 ||
        PyModule_AddIntConstant(module, "graph_limit", (long)EVC_GRAPH_LIMIT) < 0 ||
        PyModule_AddIntConstant(module, "normalized_limit", (long)EVC_NORMALIZED_LIMIT) < 0 ||
        PyModule_AddStringConstant(module, "version", evc_version()) < 0) {
        return nullptr;
    }
    PyMethodDef *tables[] = {game_functions,     network_functions,
                             evaluate_functions, optimizer_functions,
                             agent_io_functions, run_functions,
                             train_functions,    task_functions,
                             strategy_functions, sweep_functions,
                             figure_functions,   replay_functions,
                             program_functions,  nullptr};
    for (PyMethodDef **table = tables; *table; table++) {
        if (PyModule_AddFunctions(module, *table) < 0) {
            return nullptr;
        }
    }
    return Py_NewRef(module);
}
