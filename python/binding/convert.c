/* Conversion of strings and arrays between Python and C. */
#include "python/binding/binding.h"

int parse_string(PyObject *bytes, void *string) {
    *(const char **)string = nullptr;
    return bytes == Py_None || PyBytes_AsStringAndSize(bytes, string, nullptr) == 0;
}

int parse_pairs(PyObject *tuple, void *pairs) {
    const char **items = pairs;
    Py_ssize_t count = PyTuple_Size(tuple);
    if (count > MAX_PAIRS) {
        PyErr_Format(PyExc_ValueError, "the option count must be at most %d, not %zd", MAX_PAIRS,
                     count);
    }
    if (count < 0 || count > MAX_PAIRS) {
        return false;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!parse_string(PyTuple_GET_ITEM(tuple, i), &items[i])) {
            return false;
        }
    }
    items[count] = nullptr;
    return true;
}

const char **parse_string_tuple(PyObject *tuple) {
    const char **strings = PyMem_Calloc((size_t)PyTuple_GET_SIZE(tuple) + 1, sizeof *strings);
    for (Py_ssize_t i = 0; strings && i < PyTuple_GET_SIZE(tuple); i++) {
        if (!parse_string(PyTuple_GET_ITEM(tuple, i), (void *)&strings[i])) {
            PyMem_Free((void *)strings);
            return nullptr;
        }
    }
    return strings ? strings : (const char **)PyErr_NoMemory();
}

PyObject *build_string(const char *string) {
    return PyUnicode_DecodeFSDefault(string ? string : "");
}

PyObject *build_string_tuple(const char *const *strings) {
    OWNED list = PyList_New(0);
    for (; list && strings && *strings; strings++) {
        OWNED string = build_string(*strings);
        if (!string || PyList_Append(list, string) < 0) {
            return nullptr;
        }
    }
    return list ? PyList_AsTuple(list) : nullptr;
}

static bool has_shape(PyArrayObject *array, int rank, const npy_intp *shape) {
    if (PyArray_NDIM(array) != rank) {
        return false;
    }
    for (int i = 0; i < rank; i++) {
        if (shape[i] >= 0 && PyArray_DIM(array, i) != shape[i]) {
            return false;
        }
    }
    return true;
}

static PyObject *raise_shape_error(PyObject *array, const char *name, int rank,
                                   const npy_intp *shape) {
    char expected[80] = "";
    char *end = expected;
    for (int i = 0; i < rank; i++) {
        end += shape[i] < 0 ? sprintf(end, "any") : sprintf(end, "%zd", (Py_ssize_t)shape[i]);
        end = stpcpy(end, rank == 1 ? "," : i + 1 < rank ? ", " : "");
    }
    OWNED actual = PyObject_GetAttrString(array, "shape");
    if (!actual) {
        return nullptr;
    }
    return PyErr_Format(PyExc_ValueError, "%s must have shape (%s), not %R", name, expected,
                        actual);
}

PyObject *convert_array(PyObject *value, const char *name, int type, int rank,
                        const npy_intp *shape) {
    OWNED actual = PyArray_CheckExact(value) ? Py_NewRef(value) : PyArray_FROM_O(value);
    if (!actual) {
        return nullptr;
    }
    PyArrayObject *array = (PyArrayObject *)actual;
    bool needs_integers = !PyTypeNum_ISFLOAT(type);
    if (!PyArray_ISINTEGER(array) && !PyArray_ISBOOL(array) &&
        (!PyArray_ISFLOAT(array) || (needs_integers && get_array_size(actual)))) {
        return PyErr_Format(PyExc_TypeError, "%s must be of %s type, not %S", name,
                            needs_integers ? "an integer" : "a real", PyArray_DESCR(array));
    }
    if (!has_shape(array, rank, shape)) {
        return raise_shape_error(actual, name, rank, shape);
    }
    if (PyArray_TYPE(array) == type && PyArray_ISCARRAY_RO(array)) {
        return Py_NewRef(actual);
    }
    return PyArray_FROM_OTF(actual, type, NPY_ARRAY_IN_ARRAY | NPY_ARRAY_FORCECAST);
}
