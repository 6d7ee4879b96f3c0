#include "python/binding/array_pool.h"

static inline bool is_unshared(PyObject *array) {
    return Py_REFCNT(array) == 1 && !((PyArrayObject_fields *)array)->weakreflist;
}

/* Compares with the pool's axes from `first_axis` on. The caller may have reshaped the array, or
 * made it read-only. */
static inline bool has_format(const array_pool *pool, int first_axis, PyObject *object) {
    PyArrayObject *array = (PyArrayObject *)object;
    if (PyArray_TYPE(array) != pool->type || PyArray_NDIM(array) != pool->rank - first_axis ||
        !PyArray_ISCARRAY(array)) {
        return false;
    }
    for (int i = first_axis; i < pool->rank; i++) {
        if (PyArray_DIM(array, i - first_axis) != pool->shape[i]) {
            return false;
        }
    }
    return true;
}

static bool is_reusable(const array_pool *pool, PyObject *cached) {
    return cached && (pool->reuse_while_referenced || is_unshared(cached)) &&
           has_format(pool, 0, cached);
}

PyObject *array_pool_acquire(array_pool *pool) {
    if (is_reusable(pool, pool->cached[0])) {
        return Py_NewRef(pool->cached[0]);
    }
    PyObject *older = pool->cached[1];
    pool->cached[1] = pool->cached[0];
    pool->cached[0] = older;
    if (!is_reusable(pool, older)) {
        Py_XSETREF(pool->cached[0], PyArray_SimpleNew(pool->rank, pool->shape, pool->type));
    }
    return Py_XNewRef(pool->cached[0]);
}

void array_pool_clear(array_pool *pool) {
    Py_CLEAR(pool->cached[0]);
    Py_CLEAR(pool->cached[1]);
}

PyObject *row_pool_acquire(row_pool *rows, const array_pool *pool) {
    if (!rows->count) {
        return PyArray_SimpleNew(pool->rank - 1, pool->shape + 1, pool->type);
    }
    rows->count--;
    return rows->items[rows->count];
}

void row_pool_release(row_pool *rows, const array_pool *pool, PyObject *row) {
    if (row && rows->count < pool->shape[0] && PyArray_CheckExact(row) && is_unshared(row) &&
        PyArray_CHKFLAGS((PyArrayObject *)row, NPY_ARRAY_OWNDATA) && has_format(pool, 1, row)) {
        rows->items[rows->count] = row;
        rows->count++;
    } else {
        Py_XDECREF(row);
    }
}

void row_pool_clear(row_pool *rows) {
    for (npy_intp i = 0; i < rows->count; i++) {
        Py_DECREF(rows->items[i]);
    }
    free(rows->items);
    *rows = (row_pool){};
}
