/* Construction of a Batch, and all of its methods except step. */
#include "python/binding/batch.h"

#include <evocade/render.h>

static void destroy_batch(PyObject *object) {
    batch *self = (batch *)object;
    display_close(self->display);
    batch_renderer_destroy(self->observation_renderer);
    batch_renderer_destroy(self->frame_renderer);
    evc_batch_destroy(self->native);
    evc_pool_destroy(self->pool);
    free(self->actions);
    free(self->rewards);
    free(self->ended_mask);
    free(self->final_states);
    free(self->final_observations);
    free(self->ended.items);
    free(self->pending_resets.items);
    for (int i = 0; i < RESULT_COUNT; i++) {
        array_pool_clear(&self->results[i]);
    }
    row_pool_clear(&self->final_rows);
    Py_XDECREF(self->env_capsules);
    Py_TYPE(object)->tp_free(object);
}

static frame_format get_frame_format(const batch *self) {
    const evc_game *game = self->info->game;
    return (frame_format){.height = game->height,
                          .width = game->width,
                          .channels = 3,
                          .layers = EVC_LAYER_SCORE | EVC_LAYER_RAYS};
}

/* Sets the element type and shape of `pool`: the batch axis, for a vector, then `lengths`. */
static void set_result_shape(const batch *self, array_pool *pool, int type, int count,
                             const int *lengths) {
    pool->type = type;
    pool->rank = !self->single;
    for (int i = 0; i < count; i++) {
        pool->shape[pool->rank++] = lengths[i];
    }
}

static void configure_result_pools(batch *self, frame_format observation_format, bool copy) {
    array_pool *pools = self->results;
    for (int i = 0; i < RESULT_COUNT; i++) {
        pools[i] = (array_pool){.type = NPY_BOOL,
                                .rank = 1,
                                .shape = {(npy_intp)self->size},
                                .reuse_while_referenced = !copy && i != FRAMES};
    }
    pools[REWARDS].type = NPY_FLOAT64;
    pools[SCORE].type = NPY_FLOAT64;
    pools[FINAL_OBSERVATION].type = NPY_OBJECT;
    pools[SEED].type = NPY_UINT64;
    pools[FINAL_SEED].type = NPY_UINT64;
    frame_format format = get_frame_format(self);
    set_result_shape(self, &pools[FRAMES], NPY_UINT8, 3,
                     (int[]){format.height, format.width, format.channels});
    if (self->observation_renderer) {
        set_result_shape(self, &pools[OBSERVATIONS], NPY_UINT8, 3,
                         (int[]){observation_format.height, observation_format.width,
                                 observation_format.channels});
        self->observation_bytes = (size_t)observation_format.height * observation_format.width *
                                  observation_format.channels;
    } else {
        const array_format native = get_observation_format(self->info);
        set_result_shape(self, &pools[OBSERVATIONS], native.type, native.rank, native.shape);
        self->observation_bytes =
            self->info->observation_size * evc_get_element_size(self->info->grid.element);
    }
}

static evc_status allocate_step_buffers(batch *self) {
    size_t size = self->size;
    size_t control_count = (size_t)self->info->control_count;
    bool stores_final_observations = self->autoreset == EVC_AUTORESET_SAME_STEP;
    self->kernels = EVC_BEST_VARIANT(python_array_kernels);
    self->actions = evc_allocate_aligned(
        size * (control_count ? control_count * sizeof(float) : sizeof(int32_t)));
    self->rewards = evc_allocate_aligned(size * sizeof *self->rewards);
    self->ended_mask = evc_allocate_aligned((size + MASK_PADDING) * sizeof *self->ended_mask);
    self->final_states = calloc(size, sizeof *self->final_states);
    self->ended.items = evc_allocate_aligned((size + MASK_PADDING) * sizeof *self->ended.items);
    self->pending_resets.items =
        evc_allocate_aligned((size + MASK_PADDING) * sizeof *self->pending_resets.items);
    if (stores_final_observations) {
        self->final_observations = calloc(size, self->observation_bytes);
        self->final_rows.items = calloc(size, sizeof(PyObject *));
    }
    bool allocated =
        self->actions && self->rewards && self->ended_mask && self->final_states &&
        self->ended.items && self->pending_resets.items &&
        ((self->final_observations && self->final_rows.items) || !stores_final_observations);
    return allocated ? EVC_OK : evc_out_of_memory();
}

static evc_status initialize_batch(batch *self, int thread_count, frame_format observation_format,
                                   bool copy) {
    evc_autoreset autoreset = self->autoreset;
    /* A final state must be rendered before its reset, so with pixels step.c performs the reset. */
    if (observation_format.channels && autoreset == EVC_AUTORESET_SAME_STEP) {
        autoreset = EVC_AUTORESET_NEXT_STEP;
    }
    EVC_TRY(evc_pool_create(thread_count, &self->pool));
    EVC_TRY(evc_batch_create(self->initial_env, self->size, autoreset, self->pool, &self->native));
    if (observation_format.channels) {
        EVC_TRY(batch_renderer_create(self->info->game, observation_format, self->pool,
                                      &self->observation_renderer));
    }
    configure_result_pools(self, observation_format, copy);
    return allocate_step_buffers(self);
}

static PyObject *create_batch(PyTypeObject *type, PyObject *args, PyObject *) {
    PyObject *capsule;
    evc_env *env;
    Py_ssize_t size;
    int single, autoreset, thread_count, copy, scenery, truncation_step, truncation_fails;
    frame_format observation_format = {};
    if (!PyArg_ParseTuple(args, "Onpiip(iiip)(ip)", &capsule, &size, &single, &autoreset,
                          &thread_count, &copy, &observation_format.height,
                          &observation_format.width, &observation_format.channels, &scenery,
                          &truncation_step, &truncation_fails) ||
        !parse_env(capsule, &env)) {
        return nullptr;
    }
    observation_format.layers = scenery ? 0 : EVC_LAYER_BARE;
    OWNED object = type->tp_alloc(type, 0);
    if (!object) {
        return nullptr;
    }
    batch *self = (batch *)object;
    self->env_capsules = Py_BuildValue("[O]", capsule);
    if (!self->env_capsules) {
        return nullptr;
    }
    self->initial_env = env;
    self->info = evc_env_describe(env);
    self->size = single ? 1 : (size_t)size;
    self->single = single;
    self->truncation_step = truncation_step;
    self->truncation_fails = truncation_fails;
    self->autoreset = (evc_autoreset)autoreset;
    return raise_on_error(initialize_batch(self, thread_count, observation_format, copy))
               ? nullptr
               : Py_NewRef(object);
}

static evc_status reset_and_observe(batch *self, const uint64_t *seeds, const bool *mask,
                                    void *observations) {
    /* Every episode is observed, so one that `mask` omits must have started. */
    for (size_t i = 0; mask && !self->has_started && i < self->size; i++) {
        evc_standing state;
        if (!mask[i]) {
            EVC_TRY(evc_batch_standing(self->native, i, &state));
        }
    }
    self->pending_resets_valid = false;
    EVC_TRY(evc_batch_reset(self->native, seeds, mask, nullptr));
    self->has_started = true;
    if (self->observation_renderer) {
        return batch_renderer_draw(self->observation_renderer, self->native, self->size, nullptr,
                                   observations);
    }
    return evc_batch_observe_native(self->native, observations);
}

static PyObject *reset_to_seeds(batch *self, const uint64_t *seeds, const bool *mask) {
    OWNED observations = array_pool_acquire(&self->results[OBSERVATIONS]);
    if (!observations) {
        return nullptr;
    }
    evc_status status;
    RUN_BATCH_OPERATION(
        self, status = reset_and_observe(self, seeds, mask, get_array_data(observations)));
    evc_standing first_state;
    if (raise_on_error(status) ||
        raise_on_error(evc_batch_standing(self->native, 0, &first_state))) {
        return nullptr;
    }
    OWNED info =
        self->single ? create_reset_info(first_state.seed) : create_vector_reset_infos(self, mask);
    return info ? PyTuple_Pack(2, observations, info) : nullptr;
}

static PyObject *reset_batch(batch *self, PyObject *args) {
    PyObject *seed_object, *mask_object;
    if (!PyArg_ParseTuple(args, "OO", &seed_object, &mask_object)) {
        return nullptr;
    }
    if (self->single && seed_object != Py_None) {
        uint64_t seed = PyLong_AsUnsignedLongLong(seed_object);
        return PyErr_Occurred() ? nullptr : reset_to_seeds(self, &seed, nullptr);
    }
    npy_intp size = (npy_intp)self->size;
    OWNED seeds =
        seed_object == Py_None ? nullptr : convert_array(seed_object, "seed", NPY_UINT64, 1, &size);
    if (PyErr_Occurred()) {
        return nullptr;
    }
    OWNED mask = mask_object == Py_None
                     ? nullptr
                     : convert_array(mask_object, "reset_mask", NPY_BOOL, 1, &size);
    if (PyErr_Occurred()) {
        return nullptr;
    }
    /* The mask is copied because it may alias an array that the reset overwrites. */
    return reset_to_seeds(self, seeds ? get_array_data(seeds) : nullptr,
                          mask ? memcpy(self->ended_mask, get_array_data(mask), self->size)
                               : nullptr);
}

static PyObject *get_next_seeds(batch *self, PyObject *) {
    OWNED seeds = PyArray_SimpleNew(1, &(npy_intp){(npy_intp)self->size}, NPY_UINT64);
    for (size_t i = 0; seeds && i < self->size; i++) {
        if (raise_on_error(
                evc_batch_get_next_seed(self->native, i, (uint64_t *)get_array_data(seeds) + i))) {
            return nullptr;
        }
    }
    return Py_XNewRef(seeds);
}

/* Returns a borrowed reference. */
static PyObject *find_env_capsule(const batch *self, const evc_env *env) {
    for (Py_ssize_t i = PyList_GET_SIZE(self->env_capsules) - 1;; i--) {
        PyObject *capsule = PyList_GET_ITEM(self->env_capsules, i);
        evc_env *candidate;
        if (parse_env(capsule, &candidate) && candidate == env) {
            return capsule;
        }
    }
}

/* Returns the list of the environments in which the episodes started. */
static PyObject *get_envs(batch *self, PyObject *) {
    OWNED capsules = PyList_New((Py_ssize_t)self->size);
    for (size_t i = 0; capsules && i < self->size; i++) {
        const evc_env *env;
        if (raise_on_error(evc_batch_get_env(self->native, i, &env))) {
            return nullptr;
        }
        PyList_SET_ITEM(capsules, (Py_ssize_t)i, Py_NewRef(find_env_capsule(self, env)));
    }
    return Py_XNewRef(capsules);
}

/* The constructor's environment is never released, because `info` and the display refer to it. */
static PyObject *set_env(batch *self, PyObject *capsule) {
    evc_env *env;
    if (!parse_env(capsule, &env)) {
        return nullptr;
    }
    OWNED episode_envs = get_envs(self, nullptr);
    OWNED unique_envs = episode_envs ? PySet_New(episode_envs) : nullptr;
    OWNED retained = unique_envs ? PySequence_List(unique_envs) : nullptr;
    if (!retained || PyList_Insert(retained, 0, PyList_GET_ITEM(self->env_capsules, 0)) ||
        PyList_Append(retained, capsule) || raise_on_error(evc_batch_set_env(self->native, env))) {
        return nullptr;
    }
    Py_SETREF(self->env_capsules, Py_NewRef(retained));
    Py_RETURN_NONE;
}

static PyObject *set_level_count(batch *self, PyObject *args) {
    unsigned level_count;
    if (!PyArg_ParseTuple(args, "I", &level_count)) {
        return nullptr;
    }
    evc_batch_set_level_count(self->native, level_count);
    Py_RETURN_NONE;
}

static PyObject *get_variables(batch *self, PyObject *) {
    npy_intp shape[] = {(npy_intp)self->size, self->info->variable_count};
    OWNED values = PyArray_SimpleNew(2, shape, NPY_FLOAT64);
    for (size_t i = 0; values && i < self->size; i++) {
        if (raise_on_error(evc_batch_variables(self->native, i,
                                               (double *)get_array_data(values) + i * shape[1]))) {
            return nullptr;
        }
    }
    return Py_XNewRef(values);
}

static PyObject *save_snapshot(batch *self, PyObject *args) {
    Py_ssize_t index;
    if (!PyArg_ParseTuple(args, "n", &index)) {
        return nullptr;
    }
    const evc_env *env;
    if (raise_on_error(evc_batch_get_env(self->native, index, &env))) {
        return nullptr;
    }
    OWNED bytes = PyBytes_FromStringAndSize(nullptr, (Py_ssize_t)evc_snapshot_size(env));
    if (!bytes ||
        raise_on_error(evc_batch_snapshot(self->native, index, PyBytes_AS_STRING(bytes)))) {
        return nullptr;
    }
    return Py_NewRef(bytes);
}

static PyObject *restore_snapshot(batch *self, PyObject *args) {
    Py_ssize_t index;
    Py_buffer snapshot;
    if (!PyArg_ParseTuple(args, "ny*", &index, &snapshot)) {
        return nullptr;
    }
    self->pending_resets_valid = false;
    evc_status status = evc_batch_restore(self->native, index, snapshot.buf, snapshot.len);
    PyBuffer_Release(&snapshot);
    return raise_on_error(status) ? nullptr : Py_NewRef(Py_None);
}

static PyObject *render_frames(batch *self, PyObject *) {
    if (!self->frame_renderer &&
        raise_on_error(batch_renderer_create(self->info->game, get_frame_format(self), self->pool,
                                             &self->frame_renderer))) {
        return nullptr;
    }
    OWNED frames = array_pool_acquire(&self->results[FRAMES]);
    if (!frames) {
        return nullptr;
    }
    evc_status status;
    WITHOUT_GIL(status = batch_renderer_draw(self->frame_renderer, self->native, self->size,
                                             nullptr, get_array_data(frames)));
    return raise_on_error(status) ? nullptr : Py_NewRef(frames);
}

static PyObject *show_window(batch *self, PyObject *) {
    evc_standing first_state;
    if (raise_on_error(evc_batch_standing(self->native, 0, &first_state))) {
        return nullptr;
    }
    if (!self->display &&
        raise_on_error(display_open(self->initial_env, self->native, &self->display))) {
        return nullptr;
    }
    evc_status status;
    WITHOUT_GIL(status = display_refresh(self->display));
    return raise_on_error(status) ? nullptr : Py_NewRef(Py_None);
}

static PyObject *close_window(batch *self, PyObject *) {
    display_close(self->display);
    self->display = nullptr;
    Py_RETURN_NONE;
}

#define DEFINE_LOCKED_METHOD(method) \
    static PyObject *locked_##method(PyObject *object, PyObject *argument) { \
        batch *self = (batch *)object; \
        return batch_try_lock(self) ? batch_unlock(self, method(self, argument)) : nullptr; \
    }
DEFINE_LOCKED_METHOD(reset_batch)
DEFINE_LOCKED_METHOD(get_next_seeds)
DEFINE_LOCKED_METHOD(get_envs)
DEFINE_LOCKED_METHOD(set_env)
DEFINE_LOCKED_METHOD(set_level_count)
DEFINE_LOCKED_METHOD(get_variables)
DEFINE_LOCKED_METHOD(save_snapshot)
DEFINE_LOCKED_METHOD(restore_snapshot)
DEFINE_LOCKED_METHOD(render_frames)
DEFINE_LOCKED_METHOD(show_window)
DEFINE_LOCKED_METHOD(close_window)

static PyMethodDef methods[] = {
    {"step", batch_step, METH_O},
    {"reset", locked_reset_batch, METH_VARARGS},
    {"get_next_seeds", locked_get_next_seeds, METH_NOARGS},
    {"get_envs", locked_get_envs, METH_NOARGS},
    {"set_env", locked_set_env, METH_O},
    {"set_level_count", locked_set_level_count, METH_VARARGS},
    {"get_variables", locked_get_variables, METH_NOARGS},
    {"save_snapshot", locked_save_snapshot, METH_VARARGS},
    {"restore_snapshot", locked_restore_snapshot, METH_VARARGS},
    {"render_frames", locked_render_frames, METH_NOARGS},
    {"show_window", locked_show_window, METH_NOARGS},
    {"close_window", locked_close_window, METH_NOARGS},
    {},
};

PyTypeObject batch_type = {
    .ob_base = {PyObject_HEAD_INIT(nullptr) 0},
    .tp_name = "evocade._core.Batch",
    .tp_basicsize = sizeof(batch),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = create_batch,
    .tp_dealloc = destroy_batch,
    .tp_methods = methods,
};
