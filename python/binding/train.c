/* Training and verification, with progress callbacks and SIGINT handling. */
#include "python/binding/components.h"
#include "python/binding/runs.h"

#include "experiments/training/train.h"

/* State of one train, resume or verify call. `run` is 0 until the run exists. */
typedef struct training_call {
    const char *path;
    int thread_count;
    PyObject *callback;
    double period;
    evc_components components;
    const evc_request *request;
    int64_t run;
    pair_list limits;
    bool verifies;
    interrupt_scope interrupt;
    bool is_stopped; /* the callback returned True */
} training_call;

static PyObject *build_metric_dict(const evc_progress *progress) {
    OWNED dict = PyDict_New();
    for (int i = 0; dict && i < progress->metric_count; i++) {
        OWNED value = PyFloat_FromDouble(progress->metrics[i].value);
        if (!value || PyDict_SetItemString(dict, progress->metrics[i].name, value) < 0) {
            return nullptr;
        }
    }
    return Py_XNewRef(dict);
}

static bool invoke_callback(training_call *call, const evc_progress *progress) {
    OWNED latest = build_columns(curve_columns, &progress->latest, sizeof progress->latest, 1);
    OWNED metrics = latest ? build_metric_dict(progress) : nullptr;
    OWNED result =
        metrics ? PyObject_CallFunction(call->callback, "LKdOOO", (long long)progress->run->id,
                                        (unsigned long long)progress->run->seed, progress->share,
                                        progress->blocked ? Py_True : Py_False, latest, metrics)
                : nullptr;
    call->is_stopped |= result == Py_True;
    return result;
}

static void report_progress(void *context, const evc_progress *progress) {
    training_call *call = context;
    evc_status status;
    WITH_GIL(status, PyErr_CheckSignals() == 0 &&
                         (call->callback == Py_None || invoke_callback(call, progress)));
    if (status != EVC_OK || call->is_stopped) {
        call->interrupt.interrupted = 1;
    }
}

static evc_status call_library(evc_store *store, training_call *call, const evc_hooks *hooks) {
    if (call->verifies) {
        int64_t generation;
        return evc_verify_with(store, call->run, call->components, hooks, &generation);
    }
    evc_summary summary;
    const evc_status status =
        call->run
            ? evc_resume_with(store, call->run, call->components, call->limits, hooks, &summary)
            : evc_train_with(store, call->request, call->components, hooks, &summary);
    if (summary.run) {
        call->run = summary.run;
    }
    return status;
}

static evc_status train_in_store(evc_store *store, training_call *call) {
    evc_hooks hooks = {.progress = report_progress,
                       .context = call,
                       .period = call->period,
                       .interrupt = &call->interrupt.interrupted};
    EVC_TRY(evc_pool_create(call->thread_count, &hooks.pool));
    begin_interrupt_scope(&call->interrupt);
    const evc_status status = call_library(store, call, &hooks);
    end_interrupt_scope(&call->interrupt);
    evc_pool_destroy(hooks.pool);
    return status;
}

static evc_status open_and_train(training_call *call) {
    evc_store_mode mode = call->verifies ? EVC_STORE_READ : EVC_STORE_WRITE;
    if (!call->run) {
        /* This comes first, so that a usage error creates no database. */
        EVC_TRY(evc_check_request_with(call->request, call->components, nullptr));
        mode = EVC_STORE_CREATE;
    }
    evc_store *store;
    EVC_TRY(evc_store_open(call->path, mode, &store));
    evc_status status = train_in_store(store, call);
    evc_store_close(store);
    return status;
}

static PyObject *run_training(training_call *call) {
    evc_status status;
    do { /* resume if the user's SIGINT handler raises no exception */
        WITHOUT_GIL(status = open_and_train(call));
    } while (status == EVC_INTERRUPTED && !call->is_stopped && !PyErr_Occurred() &&
             PyErr_CheckSignals() == 0);
    if (status == EVC_INTERRUPTED && call->is_stopped) {
        status = EVC_OK;
    }
    return raise_on_error(status) || PyErr_Occurred() ? nullptr : PyLong_FromLongLong(call->run);
}

/* Parses the tuple (db, threads, callback, period, game or task, method) into a training_call. */
static int parse_call(PyObject *tuple, void *result) {
    training_call *call = result;
    return PyArg_Parse(tuple, "(yiOdO&O&)", &call->path, &call->thread_count, &call->callback,
                       &call->period, parse_components, &call->components, parse_learner_type,
                       &call->components.learner_type);
}

static PyObject *train_run(PyObject *, PyObject *args) {
    pair_list options, settings;
    PyObject *start;
    evc_player initial_agent;
    evc_request request = {.options = options, .settings = settings};
    training_call call = {.request = &request};
    if (!PyArg_ParseTuple(args, "O&O&O&O&O&O", parse_call, &call, parse_pairs, options, parse_pairs,
                          settings, parse_string, &request.config, parse_string, &request.name,
                          &start) ||
        (start != Py_None && !parse_player(start, &initial_agent))) {
        return nullptr;
    }
    request.game = call.components.game;
    request.from = start == Py_None ? nullptr : &initial_agent;
    return run_training(&call);
}

static PyObject *resume_run(PyObject *, PyObject *args) {
    long long run;
    training_call call = {};
    if (!PyArg_ParseTuple(args, "O&LO&", parse_call, &call, &run, parse_pairs, call.limits)) {
        return nullptr;
    }
    call.run = run;
    return run_training(&call);
}

static PyObject *verify_run(PyObject *, PyObject *args) {
    long long run;
    training_call call = {.verifies = true};
    if (!PyArg_ParseTuple(args, "O&L", parse_call, &call, &run)) {
        return nullptr;
    }
    call.run = run;
    return run_training(&call);
}

static bool is_setting_name(const char *name) {
    bool is_setting =
        evc_option_find(evc_train_options, name) || evc_option_find(evc_limit_options, name);
    for (int i = 0; evc_learner_at(i); i++) {
        is_setting |= evc_option_find(evc_learner_at(i)->options, name) != nullptr;
    }
    return is_setting;
}

static PyObject *is_setting(PyObject *, PyObject *args) {
    const char *name;
    return PyArg_ParseTuple(args, "s", &name) ? PyBool_FromLong(is_setting_name(name)) : nullptr;
}

/* Trainer and optimiser options take precedence over a game option of the same name. */
static PyObject *is_game_option(PyObject *, PyObject *args) {
    evc_env *env;
    const char *name;
    if (!PyArg_ParseTuple(args, "O&s", parse_env, &env, &name)) {
        return nullptr;
    }
    return PyBool_FromLong(!is_setting_name(name) &&
                           evc_option_find(evc_env_describe(env)->options, name));
}

PyMethodDef train_functions[] = {
    {"is_game_option", is_game_option, METH_VARARGS},
    {"is_setting", is_setting, METH_VARARGS},
    {"train", train_run, METH_VARARGS},
    {"resume", resume_run, METH_VARARGS},
    {"verify", verify_run, METH_VARARGS},
    {},
};
