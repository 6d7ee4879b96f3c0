/* The ask/tell interface. These functions release the GIL, so evocade.Optimizer holds a lock. */
#include "python/binding/binding.h"

#include <evocade/optimizer.h>

typedef struct optimizer_handle {
    evc_optimizer *optimizer;
    evc_pool *pool;
    bool graphs, float64;
    size_t dimensions;
    evc_members pending; /* the population that awaits tell; its count is 0 if there is none */
} optimizer_handle;

static const char optimizer_capsule_name[] = "evocade.optimizer";

static void destroy_optimizer(PyObject *capsule) {
    optimizer_handle *handle = PyCapsule_GetPointer(capsule, optimizer_capsule_name);
    evc_optimizer_destroy(handle->optimizer);
    evc_pool_destroy(handle->pool);
    free(handle);
}

static int parse_optimizer(PyObject *capsule, void *handle) {
    *(optimizer_handle **)handle = PyCapsule_GetPointer(capsule, optimizer_capsule_name);
    return *(optimizer_handle **)handle != nullptr;
}

static PyObject *find_method(PyObject *, PyObject *args) {
    const char *name;
    const evc_method_info *method;
    if (!PyArg_ParseTuple(args, "s", &name) || raise_on_error(evc_method_find(name, &method))) {
        return nullptr;
    }
    return Py_BuildValue("sN", method->name, PyBool_FromLong(method->graphs));
}

static evc_status initialize_optimizer(optimizer_handle *handle, const char *name,
                                       evc_problem problem, int thread_count, evc_pairs options) {
    const evc_method_info *method;
    EVC_TRY(evc_method_find(name, &method));
    EVC_TRY(evc_pool_create(thread_count, &handle->pool));
    handle->graphs = method->graphs;
    handle->float64 = problem.float64;
    handle->dimensions = problem.dimensions;
    problem.pool = handle->pool;
    return evc_optimizer_create(name, &problem, options, &handle->optimizer);
}

/* Converts None to null, and otherwise requires the bytes of one double per coordinate. */
static bool parse_coordinates(PyObject *object, size_t dimensions, const double **values) {
    if (object == Py_None) {
        return true;
    }
    if (!PyBytes_Check(object) || (size_t)PyBytes_GET_SIZE(object) != dimensions * sizeof(double)) {
        PyErr_Format(PyExc_ValueError, "expected the bytes of %zu float64 values", dimensions);
        return false;
    }
    *values = (const double *)PyBytes_AS_STRING(object);
    return true;
}

static PyObject *create_optimizer(PyObject *, PyObject *args) {
    const char *name;
    unsigned long long seed;
    Py_ssize_t dimensions, start_size;
    evc_problem problem = {};
    evc_behaviour *behaviours = problem.behaviours;
    int thread_count;
    pair_list options;
    PyObject *low, *high, *scales;
    int float64;
    if (!PyArg_ParseTuple(args, "sKniiz#((ff)(ff))iO&OOOp", &name, &seed, &dimensions,
                          &problem.inputs, &problem.outputs, &problem.start, &start_size,
                          &behaviours[0].low, &behaviours[0].high, &behaviours[1].low,
                          &behaviours[1].high, &thread_count, parse_pairs, options, &low, &high,
                          &scales, &float64) ||
        !parse_coordinates(low, (size_t)dimensions, &problem.low) ||
        !parse_coordinates(high, (size_t)dimensions, &problem.high) ||
        !parse_coordinates(scales, (size_t)dimensions, &problem.scales)) {
        return nullptr;
    }
    problem.seed = seed;
    problem.float64 = float64;
    problem.dimensions = (size_t)dimensions;
    problem.start_size = (size_t)start_size;
    optimizer_handle *handle = calloc(1, sizeof *handle);
    OWNED capsule = handle ? PyCapsule_New(handle, optimizer_capsule_name, destroy_optimizer)
                           : PyErr_NoMemory();
    if (!capsule || !handle) {
        free(handle);
        return nullptr;
    }
    return raise_on_error(initialize_optimizer(handle, name, problem, thread_count, options))
               ? nullptr
               : Py_NewRef(capsule);
}

typedef struct population_copy {
    evc_members members;
    char *rows;
} population_copy;

static void copy_member(void *context, size_t index) {
    const population_copy *copy = context;
    char *row = copy->rows + index * copy->members.capacity;
    const void *genome = copy->members.get(copy->members.source, index, row);
    if (genome != row) {
        memcpy(row, genome, copy->members.capacity);
    }
}

static PyObject *build_population_array(const optimizer_handle *handle, evc_members members) {
    npy_intp shape[] = {(npy_intp)members.count, (npy_intp)handle->dimensions};
    PyObject *array = PyArray_SimpleNew(2, shape, handle->float64 ? NPY_FLOAT64 : NPY_FLOAT32);
    if (!array) {
        return nullptr;
    }
    population_copy copy = {.members = members, .rows = get_array_data(array)};
    WITHOUT_GIL(evc_pool_run(handle->pool, members.count, copy_member, &copy));
    return array;
}

/* Returns a copy of member `index` of the pending population, as bytes. */
static PyObject *build_member_bytes(const optimizer_handle *handle, size_t index) {
    const evc_members *members = &handle->pending;
    void *buffer = PyMem_Malloc(members->capacity);
    if (!buffer) {
        return PyErr_NoMemory();
    }
    const void *genome = members->get(members->source, index, buffer);
    size_t size = evc_optimizer_genome_size(handle->optimizer, genome);
    PyObject *bytes = PyBytes_FromStringAndSize(genome, (Py_ssize_t)size);
    PyMem_Free(buffer);
    return bytes;
}

static PyObject *build_population_list(const optimizer_handle *handle) {
    OWNED list = PyList_New((Py_ssize_t)handle->pending.count);
    for (size_t i = 0; list && i < handle->pending.count; i++) {
        PyObject *bytes = build_member_bytes(handle, i);
        if (!bytes) {
            return nullptr;
        }
        PyList_SET_ITEM(list, i, bytes);
    }
    return Py_XNewRef(list);
}

static PyObject *ask(PyObject *, PyObject *capsule) {
    optimizer_handle *handle;
    evc_members members;
    evc_status status;
    if (!parse_optimizer(capsule, &handle)) {
        return nullptr;
    }
    WITHOUT_GIL(status = evc_optimizer_ask(handle->optimizer, &members));
    if (raise_on_error(status)) {
        return nullptr;
    }
    handle->pending = members;
    return handle->graphs ? build_population_list(handle) : build_population_array(handle, members);
}

/* Returns (fitness, genome bytes) of the best pending member, or None if every fitness is NaN. The
 * genome comes from the optimiser, because the caller may have modified the result of ask. */
static PyObject *build_best_member(const optimizer_handle *handle, const double *fitness) {
    size_t best = 0;
    for (size_t i = 1; i < handle->pending.count; i++) {
        if (fitness[i] > fitness[best] || isnan(fitness[best])) {
            best = i;
        }
    }
    if (!handle->pending.count || isnan(fitness[best])) {
        Py_RETURN_NONE;
    }
    return Py_BuildValue("dN", fitness[best], build_member_bytes(handle, best));
}

static PyObject *tell(PyObject *, PyObject *args) {
    optimizer_handle *handle;
    PyObject *fitness_object, *behaviour_object;
    if (!PyArg_ParseTuple(args, "O&OO", parse_optimizer, &handle, &fitness_object,
                          &behaviour_object)) {
        return nullptr;
    }
    /* Without a pending ask, accept any length: evc_optimizer_tell then fails. */
    npy_intp shape[] = {handle->pending.count ? (npy_intp)handle->pending.count : -1, 2};
    OWNED fitness = convert_array(fitness_object, "fitness", NPY_FLOAT64, 1, shape);
    OWNED behaviours = fitness && behaviour_object != Py_None
                           ? convert_array(behaviour_object, "behaviours", NPY_FLOAT32, 2, shape)
                           : nullptr;
    if (!fitness || PyErr_Occurred()) {
        return nullptr;
    }
    OWNED best =
        build_best_member(handle, get_array_data(fitness)); /* tell invalidates `pending` */
    if (!best) {
        return nullptr;
    }
    evc_status status;
    WITHOUT_GIL(status = evc_optimizer_tell(handle->optimizer, get_array_data(fitness),
                                            behaviours ? get_array_data(behaviours) : nullptr));
    if (raise_on_error(status)) {
        return nullptr;
    }
    handle->pending.count = 0;
    return Py_NewRef(best);
}

static PyObject *get_optimizer_state(PyObject *, PyObject *capsule) {
    optimizer_handle *handle;
    if (!parse_optimizer(capsule, &handle)) {
        return nullptr;
    }
    return Py_BuildValue("Lz", (long long)evc_optimizer_generation(handle->optimizer),
                         evc_optimizer_stopped(handle->optimizer));
}

static PyObject *get_optimizer_settings(PyObject *, PyObject *capsule) {
    optimizer_handle *handle;
    return parse_optimizer(capsule, &handle)
               ? build_string_tuple(evc_optimizer_settings(handle->optimizer))
               : nullptr;
}

static PyObject *get_optimizer_mean(PyObject *, PyObject *capsule) {
    optimizer_handle *handle;
    if (!parse_optimizer(capsule, &handle)) {
        return nullptr;
    }
    if (handle->float64) {
        return Py_BuildValue("y#", evc_optimizer_get_float64_mean(handle->optimizer),
                             (Py_ssize_t)(handle->dimensions * sizeof(double)));
    }
    return Py_BuildValue("y#", evc_optimizer_mean(handle->optimizer),
                         (Py_ssize_t)(handle->dimensions * sizeof(float)));
}

static PyObject *get_optimizer_elites(PyObject *, PyObject *capsule) {
    optimizer_handle *handle;
    if (!parse_optimizer(capsule, &handle)) {
        return nullptr;
    }
    OWNED list = PyList_New(0);
    int grid_size = evc_optimizer_archive_side(handle->optimizer);
    for (int cell = 0; list && cell < grid_size * grid_size; cell++) {
        evc_elite elite =
            evc_optimizer_elite(handle->optimizer, cell / grid_size, cell % grid_size);
        if (!elite.genome) {
            continue;
        }
        OWNED item = Py_BuildValue("(ii)dy#", cell / grid_size, cell % grid_size, elite.fitness,
                                   elite.genome, (Py_ssize_t)elite.size);
        if (!item || PyList_Append(list, item) < 0) {
            return nullptr;
        }
    }
    return Py_XNewRef(list);
}

static PyObject *save_optimizer(PyObject *, PyObject *capsule) {
    optimizer_handle *handle;
    void *checkpoint;
    size_t size;
    if (!parse_optimizer(capsule, &handle) ||
        raise_on_error(evc_optimizer_save(handle->optimizer, &checkpoint, &size))) {
        return nullptr;
    }
    PyObject *bytes = PyBytes_FromStringAndSize(checkpoint, (Py_ssize_t)size);
    free(checkpoint);
    return bytes;
}

static PyObject *load_optimizer(PyObject *, PyObject *args) {
    optimizer_handle *handle;
    const char *checkpoint;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(args, "O&y#", parse_optimizer, &handle, &checkpoint, &size)) {
        return nullptr;
    }
    return raise_on_error(evc_optimizer_load(handle->optimizer, checkpoint, size))
               ? nullptr
               : Py_NewRef(Py_None);
}

PyMethodDef optimizer_functions[] = {
    {"find_method", find_method, METH_VARARGS},
    {"create_optimizer", create_optimizer, METH_VARARGS},
    {"ask", ask, METH_O},
    {"tell", tell, METH_VARARGS},
    {"get_optimizer_state", get_optimizer_state, METH_O},
    {"get_optimizer_settings", get_optimizer_settings, METH_O},
    {"get_optimizer_mean", get_optimizer_mean, METH_O},
    {"get_optimizer_elites", get_optimizer_elites, METH_O},
    {"save_optimizer", save_optimizer, METH_O},
    {"load_optimizer", load_optimizer, METH_VARARGS},
    {},
};
