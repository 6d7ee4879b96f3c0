/* Sweeps, with a progress callback and SIGINT handling. */
#include "python/binding/components.h"

#include "experiments/sweep/sweep.h"

static constexpr Py_ssize_t MAX_METHODS = 64;

typedef struct sweep_call {
    const char *path;
    int thread_count;
    PyObject *callback;
    evc_sweep *sweep;
    int64_t *run_ids;
    interrupt_scope interrupt;
    /* The callback's exception. It may be raised on a pool thread, whose Python state is temporary.
     */
    PyObject *error_type, *error_value, *error_traceback;
} sweep_call;

static void report_progress(void *context, const evc_sweep_tally *counts) {
    sweep_call *call = context;
    const PyGILState_STATE gil_state = PyGILState_Ensure();
    if (!call->error_type && !PyErr_Occurred()) {
        OWNED result = PyObject_CallFunction(
            call->callback, "nndL",
            (Py_ssize_t)(counts->trained + counts->present + counts->elsewhere),
            (Py_ssize_t)evc_sweep_size(call->sweep), counts->underway, (long long)counts->steps);
        if (!result) {
            PyErr_Fetch(&call->error_type, &call->error_value, &call->error_traceback);
            call->interrupt.interrupted = 1;
        }
    }
    PyGILState_Release(gil_state);
}

static evc_status train_runs(sweep_call *call) {
    call->run_ids = calloc(evc_sweep_size(call->sweep) + 1, sizeof *call->run_ids);
    if (!call->run_ids) {
        return evc_out_of_memory();
    }
    evc_sweep_hooks hooks = {.progress = call->callback == Py_None ? nullptr : report_progress,
                             .context = call,
                             .interrupt = &call->interrupt.interrupted};
    evc_sweep_tally counts;
    EVC_TRY(evc_pool_create(call->thread_count, &hooks.pool));
    begin_interrupt_scope(&call->interrupt);
    const evc_status status =
        evc_sweep_run_with_ids(call->sweep, call->path, &hooks, &counts, call->run_ids);
    end_interrupt_scope(&call->interrupt);
    evc_pool_destroy(hooks.pool);
    return status;
}

static PyObject *build_id_list(const sweep_call *call) {
    OWNED list = PyList_New(0);
    for (size_t i = 0; list && i < evc_sweep_size(call->sweep); i++) {
        OWNED id = PyLong_FromLongLong(call->run_ids[i]);
        if (!id || PyList_Append(list, id) < 0) {
            return nullptr;
        }
    }
    return Py_XNewRef(list);
}

static PyObject *run_sweep(sweep_call *call, const evc_sweep_request *request,
                           evc_sweep_components components) {
    evc_status status;
    WITHOUT_GIL(status = evc_sweep_create_with(request, components, &call->sweep));
    if (status == EVC_OK) {
        WITHOUT_GIL(status = train_runs(call));
    }
    if (call->error_type) {
        PyErr_Restore(call->error_type, call->error_value, call->error_traceback);
    } else if (status == EVC_INTERRUPTED && !PyErr_Occurred()) {
        (void)PyErr_CheckSignals(); /* so that the handler does not raise a second time */
    }
    PyObject *result = raise_on_error(status) || PyErr_Occurred() ? nullptr : build_id_list(call);
    free(call->run_ids);
    evc_sweep_destroy(call->sweep);
    return result;
}

/* Returns the id of each run, or 0 where another process is creating it. */
static PyObject *sweep_runs(PyObject *, PyObject *args) {
    pair_list options, settings;
    evc_sweep_request request = {.options = options, .settings = settings};
    sweep_call call = {};
    evc_components components = {};
    const char *suite;
    PyObject *methods;
    if (!PyArg_ParseTuple(args, "yiOO&O&O!O&O&O&O&O&O&", &call.path, &call.thread_count,
                          &call.callback, parse_components, &components, parse_string, &suite,
                          &PyTuple_Type, &methods, parse_pairs, options, parse_pairs, settings,
                          parse_string, &request.seeds, parse_string, &request.config, parse_string,
                          &request.name, parse_string, &request.shard)) {
        return nullptr;
    }
    if (PyTuple_GET_SIZE(methods) > MAX_METHODS) {
        return PyErr_Format(PyExc_ValueError, "a sweep has at most %zd Python optimisers, not %zd",
                            MAX_METHODS, PyTuple_GET_SIZE(methods));
    }
    const evc_learner_type *types[MAX_METHODS + 1] = {};
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(methods); i++) {
        if (!parse_learner_type(PyTuple_GET_ITEM(methods, i), (void *)&types[i])) {
            return nullptr;
        }
    }
    request.game = components.game;
    request.suite = suite ? evc_suite_find(suite) : nullptr;
    if (!request.game && !request.suite && !components.task) {
        return PyErr_Format(PyExc_ValueError, "a sweep needs a game, a suite or a task");
    }
    return run_sweep(&call, &request,
                     (evc_sweep_components){.task = components.task, .learner_types = types});
}

static PyObject *is_suite(PyObject *, PyObject *args) {
    const char *name;
    return PyArg_ParseTuple(args, "y", &name) ? PyBool_FromLong(evc_suite_find(name) != nullptr)
                                              : nullptr;
}

PyMethodDef sweep_functions[] = {
    {"sweep", sweep_runs, METH_VARARGS},
    {"is_suite", is_suite, METH_VARARGS},
    {},
};
