/* The callbacks of a vector environment, which convert arrays for evocade._vectors. An adapter's
 * arrays have a row for each listed lane, and the library's have a row for every lane. */
#include "python/binding/components.h"

#include <math.h>

typedef struct python_vector {
    const evc_vector_type *type;
    size_t lane_count;
    PyObject *adapter;
    PyObject *frame; /* keeps the latest evc_vector_frame valid */
} python_vector;

/* Returns an array of the listed rows. A `column_count` of 0 gives it one axis. */
static PyObject *gather_rows(evc_lane_list lanes, const void *rows, int type, int column_count) {
    npy_intp shape[] = {(npy_intp)lanes.count, column_count};
    PyObject *array = PyArray_SimpleNew(column_count ? 2 : 1, shape, type);
    if (!array) {
        return nullptr;
    }
    const size_t row_size = (size_t)PyArray_STRIDE((PyArrayObject *)array, 0);
    for (size_t i = 0; i < lanes.count; i++) {
        memcpy((char *)get_array_data(array) + i * row_size,
               (const char *)rows + (size_t)lanes.indices[i] * row_size, row_size);
    }
    return array;
}

static bool is_finite_array(PyObject *array, int type) {
    const void *data = get_array_data(array);
    const size_t count = get_array_size(array);
    bool is_finite = true;
    for (size_t i = 0; type == NPY_FLOAT32 && i < count; i++) {
        is_finite &= isfinite(((const float *)data)[i]) != 0;
    }
    for (size_t i = 0; type == NPY_FLOAT64 && i < count; i++) {
        is_finite &= isfinite(((const double *)data)[i]) != 0;
    }
    return is_finite;
}

static bool scatter_rows(PyObject *value, const char *name, evc_lane_list lanes, int type,
                         int column_count, void *rows) {
    const npy_intp shape[] = {(npy_intp)lanes.count, column_count};
    OWNED array = convert_array(value, name, type, column_count ? 2 : 1, shape);
    if (!array) {
        return false;
    }
    if (!is_finite_array(array, type)) {
        PyErr_Format(PyExc_ValueError, "%s must be finite, and one is NaN or infinite", name);
        return false;
    }
    const size_t row_size = (size_t)PyArray_NBYTES((PyArrayObject *)array) / lanes.count;
    for (size_t i = 0; i < lanes.count; i++) {
        memcpy((char *)rows + (size_t)lanes.indices[i] * row_size,
               (const char *)get_array_data(array) + i * row_size, row_size);
    }
    return true;
}

static bool scatter_observations(const python_vector *vector, PyObject *value, evc_lane_list lanes,
                                 float *observations) {
    return scatter_rows(value, "the environment's observations", lanes, NPY_FLOAT32,
                        vector->type->observation_size, observations);
}

/* Returns None for every lane. */
static PyObject *build_lane_indices(const python_vector *vector, evc_lane_list lanes) {
    if (lanes.count == vector->lane_count) {
        return Py_NewRef(Py_None);
    }
    PyObject *array = PyArray_SimpleNew(1, (npy_intp[]){(npy_intp)lanes.count}, NPY_INT32);
    if (array) {
        memcpy(get_array_data(array), lanes.indices, lanes.count * sizeof *lanes.indices);
    }
    return array;
}

static bool call_reset(const python_vector *vector, evc_lane_list lanes, const uint64_t *seeds,
                       float *observations) {
    OWNED indices = build_lane_indices(vector, lanes);
    OWNED seed_array = seeds ? gather_rows(lanes, seeds, NPY_UINT64, 0) : Py_NewRef(Py_None);
    OWNED result = indices && seed_array
                       ? PyObject_CallMethod(vector->adapter, "reset", "OO", indices, seed_array)
                       : nullptr;
    return result && scatter_observations(vector, result, lanes, observations);
}

static bool call_step(const python_vector *vector, evc_lane_list lanes, const void *actions,
                      const evc_vector_results *results) {
    const int control_count = vector->type->control_count;
    OWNED indices = build_lane_indices(vector, lanes);
    OWNED action_array =
        gather_rows(lanes, actions, control_count ? NPY_FLOAT32 : NPY_INT32, control_count);
    OWNED result = indices && action_array
                       ? PyObject_CallMethod(vector->adapter, "step", "OO", indices, action_array)
                       : nullptr;
    PyObject *observations, *rewards, *terminated, *truncated, *final_observations;
    return result &&
           PyArg_ParseTuple(result, "OOOOO", &observations, &rewards, &terminated, &truncated,
                            &final_observations) &&
           scatter_observations(vector, observations, lanes, results->observations) &&
           scatter_rows(rewards, "the environment's rewards", lanes, NPY_FLOAT64, 0,
                        results->rewards) &&
           scatter_rows(terminated, "terminated", lanes, NPY_BOOL, 0, results->terminated) &&
           scatter_rows(truncated, "truncated", lanes, NPY_BOOL, 0, results->truncated) &&
           (final_observations == Py_None ||
            scatter_observations(vector, final_observations, lanes, results->final_observations));
}

static bool call_render(python_vector *vector, evc_vector_frame *frame) {
    OWNED result = PyObject_CallMethod(vector->adapter, "render", nullptr);
    PyObject *pixels;
    if (!result || !PyArg_ParseTuple(result, "Od", &pixels, &frame->frames_per_second)) {
        return false;
    }
    Py_XSETREF(vector->frame, convert_array(pixels, "the environment's frame", NPY_UINT8, 3,
                                            (npy_intp[]){-1, -1, 3}));
    if (!vector->frame) {
        return false;
    }
    frame->pixels = get_array_data(vector->frame);
    frame->height = (int)PyArray_DIM((PyArrayObject *)vector->frame, 0);
    frame->width = (int)PyArray_DIM((PyArrayObject *)vector->frame, 1);
    return true;
}

static bool call_open(python_vector *vector, uint64_t seed, bool renders) {
    vector->adapter = PyObject_CallFunction(((const python_vector_type *)vector->type)->open_vector,
                                            "nKO", (Py_ssize_t)vector->lane_count,
                                            (unsigned long long)seed, renders ? Py_True : Py_False);
    return vector->adapter;
}

static evc_status open_vector(const evc_vector_type *type, size_t lane_count, uint64_t seed,
                              bool renders, void **result) {
    python_vector *vector = malloc(sizeof *vector);
    if (!vector) {
        return evc_out_of_memory();
    }
    *vector = (python_vector){.type = type, .lane_count = lane_count};
    evc_status status;
    WITH_GIL(status, call_open(vector, seed, renders));
    if (status != EVC_OK) {
        free(vector);
        return status;
    }
    *result = vector;
    return EVC_OK;
}

/* It preserves a pending exception, which is the likely cause of a failure here. */
static void close_vector(void *context) {
    python_vector *vector = context;
    const PyGILState_STATE gil_state = PyGILState_Ensure();
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyObject *result = PyObject_CallMethod(vector->adapter, "close", nullptr);
    if (!result && !type) {
        PyErr_WriteUnraisable(vector->adapter);
    }
    Py_XDECREF(result);
    Py_XDECREF(vector->frame);
    Py_DECREF(vector->adapter);
    PyErr_Restore(type, value, traceback);
    PyGILState_Release(gil_state);
    free(vector);
}

static evc_status reset_vector(void *vector, evc_lane_list lanes, const uint64_t *seeds,
                               float *observations) {
    evc_status status;
    WITH_GIL(status, call_reset(vector, lanes, seeds, observations));
    return status;
}

static evc_status step_vector(void *vector, evc_lane_list lanes, const void *actions,
                              const evc_vector_results *results) {
    evc_status status;
    WITH_GIL(status, call_step(vector, lanes, actions, results));
    return status;
}

static evc_status render_vector(void *vector, evc_vector_frame *frame) {
    evc_status status;
    WITH_GIL(status, call_render(vector, frame));
    return status;
}

const evc_vector_ops python_vector_ops = {
    .open = open_vector,
    .close = close_vector,
    .reset = reset_vector,
    .step = step_vector,
    .render = render_vector,
};
