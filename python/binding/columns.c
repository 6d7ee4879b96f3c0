#include "python/binding/binding.h"

static void copy_strided(char *destination, size_t destination_stride, const char *source,
                         size_t source_stride, size_t size, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char *to = destination + i * destination_stride;
        const char *from = source + i * source_stride;
        /* A constant size compiles to one move instead of a call. */
        if (size == sizeof(double)) {
            memcpy(to, from, sizeof(double));
        } else if (size == sizeof(float)) {
            memcpy(to, from, sizeof(float));
        } else if (size == 1) {
            *to = *from;
        } else {
            memcpy(to, from, size);
        }
    }
}

/* A field that is an array of floats becomes a row of a two-dimensional array. */
static PyObject *allocate_column(const column *field, size_t count) {
    npy_intp shape[] = {(npy_intp)count, (npy_intp)(field->size / sizeof(float))};
    return PyArray_SimpleNew(field->type == NPY_FLOAT32 && shape[1] > 1 ? 2 : 1, shape,
                             field->type);
}

PyObject *build_columns(const column *columns, const void *rows, size_t row_size, size_t count) {
    OWNED dict = PyDict_New();
    for (const column *field = columns; dict && field->name; field++) {
        OWNED array = allocate_column(field, count);
        if (!array || PyDict_SetItemString(dict, field->name, array) < 0) {
            return nullptr;
        }
        if (count) {
            copy_strided(get_array_data(array), field->size, (const char *)rows + field->offset,
                         row_size, field->size, count);
        }
    }
    return Py_XNewRef(dict);
}

static bool check_column_names(const column *columns, PyObject *dict) {
    const char *names[32] = {};
    for (int i = 0; columns[i].name; i++) {
        names[i] = columns[i].name;
    }
    PyObject *key;
    for (Py_ssize_t position = 0; PyDict_Next(dict, &position, &key, nullptr);) {
        const char *name = PyUnicode_AsUTF8(key);
        const char **known_name = names;
        if (!name) {
            return false;
        }
        while (*known_name && strcmp(*known_name, name) != 0) {
            known_name++;
        }
        if (!*known_name) {
            return !raise_on_error(evc_fail_unknown("column", name, names));
        }
    }
    return true;
}

static bool fill_column(const column *field, PyObject *dict, char *rows, size_t row_size,
                        size_t count) {
    PyObject *values = PyDict_GetItemString(dict, field->name);
    if (!values) {
        if (field->type == NPY_FLOAT64) {
            copy_strided(rows + field->offset, row_size, (char *)&(double){NAN}, 0, field->size,
                         count);
        }
        return true;
    }
    OWNED array = convert_array(values, field->name, field->type, 1, &(npy_intp){(npy_intp)count});
    if (array) {
        copy_strided(rows + field->offset, row_size, get_array_data(array), field->size,
                     field->size, count);
    }
    return array;
}

void *parse_columns(const column *columns, PyObject *dict, size_t row_size, size_t count) {
    if (!check_column_names(columns, dict)) {
        return nullptr;
    }
    char *rows = PyMem_Calloc(count, row_size);
    if (!rows) {
        return PyErr_NoMemory();
    }
    for (const column *field = columns; field->name; field++) {
        if (fill_column(field, dict, rows, row_size, count)) {
            continue;
        }
        PyMem_Free(rows);
        return nullptr;
    }
    return rows;
}
