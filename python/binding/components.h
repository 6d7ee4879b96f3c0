/* Tasks and optimisers that Python code implements. The libraries call them without the GIL, on the
 * thread that entered the module, so an exception stays pending until that call returns. */
#pragma once

#include "python/binding/binding.h"

#include "agents/rollout/vector/vector.h"
#include "experiments/training/components.h"

/* Evaluates `call`, which returns whether it succeeded, with the GIL and stores its status. It is
 * skipped while an exception is pending. */
#define WITH_GIL(status, call) \
    do { \
        const PyGILState_STATE gil_state = PyGILState_Ensure(); \
        (status) = !PyErr_Occurred() && (call) ? EVC_OK : fail_with_exception(); \
        PyGILState_Release(gil_state); \
    } while (0)

/* ---- vector.c ---- */

typedef struct python_vector_type {
    evc_vector_type base;
    PyObject *open_vector; /* returns an evocade._vectors.VectorAdapter */
} python_vector_type;

extern const evc_vector_ops python_vector_ops;

/* ---- task.c ---- */

/* Returns null, without an exception, unless `capsule` holds a task. */
evc_task *get_task(PyObject *capsule);
/* Sets the game or the task of an evc_components from a capsule, and neither from None. */
int parse_components(PyObject *capsule, void *result);

/* ---- strategy.c ---- */

/* Converts a capsule to a `const evc_learner_type *`, and None to nullptr. */
int parse_learner_type(PyObject *capsule, void *type);
