/* A pool of result arrays. Reusing an array that Python no longer references avoids an allocation
 * and, for a large array, the page faults of newly mapped memory. */
#pragma once

#include "python/binding/binding.h"

typedef struct array_pool {
    int type, rank;
    npy_intp shape[4];
    bool reuse_while_referenced; /* copy=False */
    /* Two, because a caller's loop still references one step's results during the next step. */
    PyObject *cached[2];
} array_pool;

/* Returns a new reference to an array with unspecified contents, or nullptr. */
PyObject *array_pool_acquire(array_pool *pool);
void array_pool_clear(array_pool *pool);

/* A free list of arrays that each have the type and shape of one row of a pool's arrays. */
typedef struct row_pool {
    PyObject **items; /* its capacity is the row count */
    npy_intp count;
} row_pool;

/* Returns a new reference to a row with unspecified contents, or nullptr. */
PyObject *row_pool_acquire(row_pool *rows, const array_pool *pool);
/* Steals the reference to `row`, which may be any object or nullptr, and retains it if reusable. */
void row_pool_release(row_pool *rows, const array_pool *pool, PyObject *row);
void row_pool_clear(row_pool *rows);
