/* Reads a store, and logs external runs to it. Each call opens its own connection, so that none is
 * shared between threads or across a fork. */
#include "python/binding/runs.h"

#include <evocade/train.h>

#include <evocade/player.h>

const column curve_columns[] = {
    COLUMN("generation", NPY_INT64, evc_generation, generation),
    COLUMN("steps", NPY_INT64, evc_generation, steps),
    COLUMN("training_steps", NPY_INT64, evc_generation, training_steps),
    COLUMN("seconds", NPY_FLOAT64, evc_generation, seconds),
    COLUMN("population", NPY_INT64, evc_generation, population),
    COLUMN("best_fitness", NPY_FLOAT64, evc_generation, best_fitness),
    COLUMN("mean_fitness", NPY_FLOAT64, evc_generation, mean_fitness),
    COLUMN("score", NPY_FLOAT64, evc_generation, score),
    COLUMN("success", NPY_FLOAT64, evc_generation, success),
    COLUMN("mean_score", NPY_FLOAT64, evc_generation, mean_score),
    COLUMN("validation_score", NPY_FLOAT64, evc_generation, validation_score),
    COLUMN("validation_success", NPY_FLOAT64, evc_generation, validation_success),
    {},
};

static const column episode_columns[] = {
    COLUMN("seed", NPY_UINT64, evc_played, seed),
    COLUMN("score", NPY_FLOAT64, evc_played, score),
    COLUMN("return", NPY_FLOAT64, evc_played, reward),
    COLUMN("steps", NPY_INT32, evc_played, steps),
    COLUMN("success", NPY_BOOL, evc_played, success),
    COLUMN("member", NPY_INT32, evc_played, member),
    {},
};

/* Opens `store`, assigns the result of `call` to `status` and closes the store, without the GIL. */
#define WITH_STORE(path, mode, status, call) \
    WITHOUT_GIL({ \
        evc_store *store = nullptr; \
        (status) = evc_store_open(path, mode, &store); \
        if ((status) == EVC_OK) { \
            (status) = (call); \
        } \
        evc_store_close(store); \
    })

static PyObject *build_settings_tuple(const evc_settings *settings) {
    return build_string_tuple(evc_settings_pairs(settings));
}

static PyObject *build_run_dict(const evc_run *run) {
    char digest[17];
    snprintf(digest, sizeof digest, "%016" PRIx64, run->digest);
    return Py_BuildValue(
        "{sLsNsNsNsNsNsNsssNsKsNsNsNsLsLsdsssLsNsLsdsNsNsLsLsLsdsNsNsL}", "id", (long long)run->id,
        "name", build_string(run->name), "game", build_string(run->game), "algo",
        build_string(run->algo), "sweep", build_string(run->sweep), "command",
        build_string(run->command), "created", build_string(run->created), "state",
        evc_run_state_names[run->state], "ending", build_string(run->ending), "seed",
        (unsigned long long)run->seed, "options", build_settings_tuple(&run->options), "settings",
        build_settings_tuple(&run->settings), "method", build_settings_tuple(&run->method),
        "generations", (long long)run->generations, "steps", (long long)run->steps, "seconds",
        run->seconds, "digest", digest, "champion", (long long)run->champion, "solved",
        run->score_only ? Py_NewRef(Py_None) : PyBool_FromLong(run->solved), "solved_steps",
        (long long)run->solved_steps, "test_score", run->test_score, "test_success",
        run->score_only ? Py_NewRef(Py_None) : PyFloat_FromDouble(run->test_success),
        "_has_archive", PyBool_FromLong(evc_run_has_archive(run)), "training_steps",
        (long long)run->training_steps, "inherited_steps", (long long)run->inherited_steps,
        "solved_training_steps", (long long)run->solved_training_steps, "validation_score",
        run->validation_score, "spaces", build_string(run->spaces), "repeatable",
        PyBool_FromLong(run->repeatable), "algo_version", (long long)run->algo_version);
}

static PyObject *read_runs(PyObject *, PyObject *args) {
    const char *path;
    PyObject *selector_tuple;
    evc_run *runs = nullptr;
    size_t count = 0;
    evc_status status;
    if (!PyArg_ParseTuple(args, "yO!", &path, &PyTuple_Type, &selector_tuple)) {
        return nullptr;
    }
    const char **selectors = parse_string_tuple(selector_tuple);
    if (!selectors) {
        return nullptr;
    }
    WITH_STORE(path, EVC_STORE_READ, status, evc_store_runs(store, selectors, &runs, &count));
    PyMem_Free((void *)selectors);
    if (raise_on_error(status)) {
        return nullptr;
    }
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; i++) {
        OWNED run = build_run_dict(&runs[i]);
        if (!run || PyList_Append(list, run) < 0) {
            Py_CLEAR(list);
        }
    }
    evc_runs_free(runs, count);
    return list;
}

static PyObject *find_run(PyObject *, PyObject *args) {
    const char *path, *selector;
    int64_t id = 0;
    evc_status status;
    if (!PyArg_ParseTuple(args, "yO&", &path, parse_string, &selector)) {
        return nullptr;
    }
    WITH_STORE(path, EVC_STORE_READ, status, evc_store_find(store, selector, &id));
    return raise_on_error(status) ? nullptr : PyLong_FromLongLong(id);
}

static PyObject *consume_rows(evc_status status, const column *columns, void *rows, size_t row_size,
                              size_t count) {
    if (raise_on_error(status)) {
        return nullptr;
    }
    PyObject *dict = build_columns(columns, rows, row_size, count);
    free(rows);
    return dict;
}

static PyObject *read_curve(PyObject *, PyObject *args) {
    const char *path;
    long long run;
    evc_generation *rows = nullptr;
    size_t count = 0;
    evc_status status;
    if (!PyArg_ParseTuple(args, "yL", &path, &run)) {
        return nullptr;
    }
    WITH_STORE(path, EVC_STORE_READ, status, evc_store_generations(store, run, &rows, &count));
    return consume_rows(status, curve_columns, rows, sizeof *rows, count);
}

static PyObject *read_metric(const char *path, int64_t run, const char *name) {
    static const column columns[] = {COLUMN("generation", NPY_INT64, evc_metric_point, generation),
                                     COLUMN("value", NPY_FLOAT64, evc_metric_point, value),
                                     {}};
    evc_metric_point *points = nullptr;
    size_t count = 0;
    evc_status status;
    WITH_STORE(path, EVC_STORE_READ, status, evc_store_metric(store, run, name, &points, &count));
    return consume_rows(status, columns, points, sizeof *points, count);
}

static PyObject *read_metrics(PyObject *, PyObject *args) {
    const char *path;
    long long run;
    evc_metric_name *names = nullptr;
    size_t count = 0;
    evc_status status;
    if (!PyArg_ParseTuple(args, "yL", &path, &run)) {
        return nullptr;
    }
    WITH_STORE(path, EVC_STORE_READ, status, evc_store_metric_names(store, run, &names, &count));
    PyObject *metrics = raise_on_error(status) ? nullptr : PyDict_New();
    for (size_t i = 0; metrics && i < count; i++) {
        OWNED points = read_metric(path, run, names[i].text);
        if (!points || PyDict_SetItemString(metrics, names[i].text, points) < 0) {
            Py_CLEAR(metrics);
        }
    }
    free(names);
    return metrics;
}

static PyObject *read_tests(PyObject *, PyObject *args) {
    const char *path;
    long long run;
    evc_played *rows = nullptr;
    size_t count = 0;
    evc_status status;
    if (!PyArg_ParseTuple(args, "yL", &path, &run)) {
        return nullptr;
    }
    WITH_STORE(path, EVC_STORE_READ, status, evc_store_tests(store, run, &rows, &count));
    return consume_rows(status, episode_columns, rows, sizeof *rows, count);
}

static PyObject *read_episodes(PyObject *, PyObject *args) {
    const char *path;
    long long run;
    long long generation;
    const evc_game *game;
    if (!PyArg_ParseTuple(args, "yLLO&", &path, &run, &generation, parse_game, &game)) {
        return nullptr;
    }
    interrupt_scope scope;
    const evc_hooks hooks = {.interrupt = &scope.interrupted};
    evc_generation_log log = {};
    evc_status status;
    begin_interrupt_scope(&scope);
    WITH_STORE(path, EVC_STORE_READ, status,
               evc_load_generation(store, run, generation, false, game, &hooks, &log));
    end_interrupt_scope(&scope);
    free(log.genome);
    return consume_rows(status, episode_columns, log.episodes, sizeof *log.episodes,
                        log.episode_count);
}

static PyObject *build_archive_dict(const evc_archive *archive) {
    PyObject *fitness =
        PyArray_SimpleNew(2, ((npy_intp[]){archive->side, archive->side}), NPY_FLOAT64);
    if (!fitness) {
        return nullptr;
    }
    PyArrayObject *array = (PyArrayObject *)fitness;
    memcpy(PyArray_DATA(array), archive->fitness, (size_t)PyArray_NBYTES(array));
    const evc_behaviour *axes = archive->behaviours;
    return Py_BuildValue("{sNsdsdsds((Ndd)(Ndd))}", "fitness", fitness, "coverage",
                         archive->coverage, "qd_score", archive->qd_score, "max_fitness",
                         archive->max_fitness, "behaviours", build_string(axes[0].name),
                         axes[0].low, axes[0].high, build_string(axes[1].name), axes[1].low,
                         axes[1].high);
}

static PyObject *read_archive(PyObject *, PyObject *args) {
    const char *path;
    long long run;
    const evc_game *game;
    if (!PyArg_ParseTuple(args, "yLO&", &path, &run, parse_game, &game)) {
        return nullptr;
    }
    evc_archive archive = {};
    evc_status status;
    WITH_STORE(path, EVC_STORE_READ, status, evc_store_archive(store, run, game, &archive));
    PyObject *result = raise_on_error(status) ? nullptr : build_archive_dict(&archive);
    free(archive.fitness);
    return result;
}

static PyObject *log_run(PyObject *, PyObject *args) {
    const char *path;
    unsigned long long seed;
    pair_list settings;
    PyObject *curve, *tests, *test_env;
    Py_ssize_t point_count, episode_count;
    evc_outside_run run = {.settings = settings};
    if (!PyArg_ParseTuple(args, "yO&yO&KO&O!nO!nO", &path, parse_env, &run.env, &run.algo,
                          parse_string, &run.name, &seed, parse_pairs, settings, &PyDict_Type,
                          &curve, &point_count, &PyDict_Type, &tests, &episode_count, &test_env)) {
        return nullptr;
    }
    if (test_env != Py_None && !parse_env(test_env, &run.test_env)) {
        return nullptr;
    }
    run.seed = seed;
    run.curve_count = (size_t)point_count;
    run.test_count = (size_t)episode_count;
    run.curve = parse_columns(curve_columns, curve, sizeof *run.curve, run.curve_count);
    if (run.curve) {
        run.tests = parse_columns(episode_columns, tests, sizeof *run.tests, run.test_count);
    }
    int64_t id = 0;
    evc_status status = EVC_BAD_ARGUMENT;
    if (run.tests) {
        WITH_STORE(path, EVC_STORE_CREATE, status, evc_store_log(store, &run, &id));
    }
    PyMem_Free((void *)run.curve);
    PyMem_Free((void *)run.tests);
    return raise_on_error(status) ? nullptr : PyLong_FromLongLong(id);
}

PyMethodDef run_functions[] = {
    {"read_tests", read_tests, METH_VARARGS},
    {"read_metrics", read_metrics, METH_VARARGS},
    {"read_runs", read_runs, METH_VARARGS},
    {"find_run", find_run, METH_VARARGS},
    {"read_curve", read_curve, METH_VARARGS},
    {"log_run", log_run, METH_VARARGS},
    {"read_episodes", read_episodes, METH_VARARGS},
    {"read_archive", read_archive, METH_VARARGS},
    {},
};
