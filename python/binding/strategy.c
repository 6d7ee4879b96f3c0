/* A Python ask/tell object as a learner type, in a capsule. It calls evocade._strategy. */
#include "python/binding/components.h"

#include "experiments/training/ask_tell.h"

/* The libraries copy an evc_learner_type, so callbacks find this struct from its `info`. */
typedef struct python_method {
    evc_method_info info;
    evc_learner_type type;
    PyObject *create_adapter;
    PyObject *arguments; /* owns the name and the function */
} python_method;

typedef struct python_optimizer {
    PyObject *adapter;
    size_t dimensions;
    PyObject *population; /* from the latest ask, or null after a tell */
} python_optimizer;

static const char method_capsule_name[] = "evocade.method";

static bool call_create(const python_method *method, const evc_problem *problem,
                        python_optimizer *optimizer) {
    optimizer->dimensions = problem->dimensions;
    optimizer->adapter = PyObject_CallFunction(
        method->create_adapter, "nKy#", (Py_ssize_t)problem->dimensions,
        (unsigned long long)problem->seed, problem->start, (Py_ssize_t)problem->start_size);
    return optimizer->adapter;
}

static const void *get_member(const void *source, size_t index, void *) {
    const python_optimizer *optimizer = source;
    return (const float *)get_array_data(optimizer->population) + index * optimizer->dimensions;
}

static bool call_ask(python_optimizer *optimizer, evc_members *members) {
    if (!optimizer->population) {
        OWNED result = PyObject_CallMethod(optimizer->adapter, "ask", nullptr);
        const npy_intp shape[] = {-1, (npy_intp)optimizer->dimensions};
        optimizer->population =
            result ? convert_array(result, "the result of ask()", NPY_FLOAT32, 2, shape) : nullptr;
    }
    if (!optimizer->population) {
        return false;
    }
    *members = (evc_members){.count = get_array_size(optimizer->population) / optimizer->dimensions,
                             .capacity = optimizer->dimensions * sizeof(float),
                             .get = get_member,
                             .source = optimizer};
    return true;
}

static bool call_tell(python_optimizer *optimizer, const double *fitness) {
    const size_t count = get_array_size(optimizer->population) / optimizer->dimensions;
    OWNED array = PyArray_SimpleNew(1, (npy_intp[]){(npy_intp)count}, NPY_FLOAT64);
    if (!array) {
        return false;
    }
    memcpy(get_array_data(array), fitness, count * sizeof *fitness);
    Py_CLEAR(optimizer->population);
    OWNED result = PyObject_CallMethod(optimizer->adapter, "tell", "O", array);
    return result;
}

static bool call_save(const python_optimizer *optimizer, void **bytes, size_t *size) {
    OWNED state = PyObject_CallMethod(optimizer->adapter, "save", nullptr);
    char *data;
    Py_ssize_t length;
    if (!state || PyBytes_AsStringAndSize(state, &data, &length) < 0) {
        return false;
    }
    evc_buffer copy = {};
    if (raise_on_error(evc_buffer_assign(&copy, data, (size_t)length))) {
        return false;
    }
    *bytes = copy.items;
    *size = copy.size;
    return true;
}

static bool call_load(const python_optimizer *optimizer, const void *bytes, size_t size) {
    OWNED result = PyObject_CallMethod(optimizer->adapter, "load", "y#", bytes, (Py_ssize_t)size);
    return result;
}

static evc_status create_optimizer(const evc_learner_type *type, const evc_problem *problem,
                                   evc_pairs, void **result) {
    python_optimizer *optimizer = calloc(1, sizeof *optimizer);
    if (!optimizer) {
        return evc_out_of_memory();
    }
    *result = optimizer;
    evc_status status;
    WITH_GIL(status, call_create((const python_method *)type->info, problem, optimizer));
    return status;
}

static void destroy_optimizer(void *context) {
    python_optimizer *optimizer = context;
    const PyGILState_STATE gil_state = PyGILState_Ensure();
    Py_XDECREF(optimizer->adapter);
    Py_XDECREF(optimizer->population);
    PyGILState_Release(gil_state);
    free(optimizer);
}

static evc_status ask_members(void *optimizer, evc_members *members) {
    evc_status status;
    WITH_GIL(status, call_ask(optimizer, members));
    return status;
}

static size_t get_genome_size(const void *optimizer, const void *) {
    return ((const python_optimizer *)optimizer)->dimensions * sizeof(float);
}

static evc_status tell_fitness(void *optimizer, const double *fitness, const float *,
                               bool *stopped) {
    *stopped = false;
    evc_status status;
    WITH_GIL(status, call_tell(optimizer, fitness));
    return status;
}

static evc_status save_optimizer(const void *optimizer, void **bytes, size_t *size) {
    evc_status status;
    WITH_GIL(status, call_save(optimizer, bytes, size));
    return status;
}

static evc_status load_optimizer(void *optimizer, const void *bytes, size_t size) {
    evc_status status;
    WITH_GIL(status, call_load(optimizer, bytes, size));
    return status;
}

static void destroy_method(PyObject *capsule) {
    python_method *method = PyCapsule_GetPointer(capsule, method_capsule_name);
    Py_XDECREF(method->arguments);
    free(method);
}

static PyObject *create_method(PyObject *, PyObject *args) {
    static const evc_option no_options[] = {{}};
    static const evc_ask_tell_ops ops = {.create = create_optimizer,
                                         .destroy = destroy_optimizer,
                                         .ask = ask_members,
                                         .get_genome_size = get_genome_size,
                                         .tell = tell_fitness,
                                         .save = save_optimizer,
                                         .load = load_optimizer};
    python_method *method = calloc(1, sizeof *method);
    OWNED capsule =
        method ? PyCapsule_New(method, method_capsule_name, destroy_method) : PyErr_NoMemory();
    if (!capsule || !method) {
        free(method);
        return nullptr;
    }
    if (!PyArg_ParseTuple(args, "Oyi", &method->create_adapter, &method->info.name,
                          &method->info.version)) {
        return nullptr;
    }
    method->arguments = Py_NewRef(args);
    method->info.options = no_options;
    method->type = evc_make_ask_tell_type(&method->info, &ops);
    method->type.is_external = true;
    return Py_NewRef(capsule);
}

int parse_learner_type(PyObject *capsule, void *type) {
    const python_method *method =
        capsule == Py_None ? nullptr : PyCapsule_GetPointer(capsule, method_capsule_name);
    *(const evc_learner_type **)type = method ? &method->type : nullptr;
    return method || capsule == Py_None;
}

PyMethodDef strategy_functions[] = {
    {"create_method", create_method, METH_VARARGS},
    {},
};
