/* The Batch type, which implements both the single and the vector environment. */
#pragma once

#include "python/binding/array_kernels.h"
#include "python/binding/array_pool.h"
#include "python/binding/batch_renderer.h"
#include "python/binding/display.h"

/* The arrays that a batch returns. From SEED on they are entries of a vector's infos, each followed
 * by its mask. */
enum {
    OBSERVATIONS,
    FRAMES,
    REWARDS,
    TERMINATED,
    TRUNCATED,
    SEED,
    HAS_SEED,
    FINAL_SEED,
    HAS_FINAL_SEED,
    SCORE,
    HAS_SCORE,
    SUCCESS,
    HAS_SUCCESS,
    FINAL_OBSERVATION,
    HAS_FINAL_OBSERVATION,
    HAS_FINAL_INFO,
    RESULT_COUNT
};

typedef struct index_list {
    uint32_t *items;
    size_t count;
} index_list;

typedef struct batch {
    PyObject ob_base;
    /* A list of the environments that may be in use: the constructor's, and those of set_env. */
    PyObject *env_capsules;
    const evc_env *initial_env;
    const evc_env_info *info;
    size_t size;
    bool single; /* results have no batch axis */
    evc_autoreset autoreset;
    /* max_episode_steps: the first game step of the last permitted action, or 0 if unset. */
    int32_t truncation_step;
    bool truncation_fails; /* max_episode_steps is below the game's limit */
    evc_pool *pool;
    evc_batch *native;
    bool has_started; /* a reset has succeeded */
    bool busy;        /* a method call is in progress */

    batch_renderer *observation_renderer; /* nullptr unless observations are pixels */
    batch_renderer *frame_renderer;       /* created by the first render_frames call */
    display *display;

    /* Step buffers, with one entry per episode. */
    const array_kernels *kernels;
    void *actions;
    float *rewards;
    bool *ended_mask;
    evc_standing *final_states;
    void *final_observations;
    size_t observation_bytes;
    index_list ended;          /* episodes that ended in this step */
    index_list pending_resets; /* episodes that ended earlier, with next-step autoreset */
    bool pending_resets_valid;

    array_pool results[RESULT_COUNT];
    row_pool final_rows; /* for the elements of "final_obs" */
} batch;

extern PyTypeObject batch_type;

/* Every method that uses the native batch holds this lock, because it may release the GIL. */
static inline bool batch_try_lock(batch *self) {
    if (!self->busy) {
        self->busy = true;
        return true;
    }
    PyErr_SetString(PyExc_RuntimeError, "another thread is using this environment");
    return false;
}

static inline PyObject *batch_unlock(batch *self, PyObject *result) {
    self->busy = false;
    return result;
}

/* Runs `operation`, and releases the GIL unless the operation is cheaper than the release. */
constexpr size_t MIN_SIZE_TO_RELEASE_GIL = 128;
#define RUN_BATCH_OPERATION(self, operation) \
    do { \
        if ((self)->size >= MIN_SIZE_TO_RELEASE_GIL || (self)->observation_renderer || \
            (self)->display) { \
            WITHOUT_GIL(operation); \
        } else { \
            (operation); \
        } \
    } while (0)

/* ---- step.c ---- */

PyObject *batch_step(PyObject *object, PyObject *actions);

/* ---- infos.c: info dicts, in the layout of Gymnasium's SyncVectorEnv ---- */

bool initialize_infos(void);
PyObject *create_reset_info(uint64_t seed);
PyObject *create_final_info(const batch *self);
PyObject *create_vector_reset_infos(batch *self, const bool *mask);
PyObject *create_vector_step_infos(batch *self);
