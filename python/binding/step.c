/* Batch.step: validates the actions and returns Gymnasium's five-element result. */
#include "python/binding/batch.h"

static bool raise_action_error(const batch *self, const int64_t *actions, size_t count) {
    size_t index = 0;
    while (index + 1 < count && (uint64_t)actions[index] < (uint64_t)self->info->action_count) {
        index++;
    }
    PyErr_Format(PyExc_ValueError, "the action for episode %zu must be in 0..%d, not %lld", index,
                 self->info->action_count - 1, (long long)actions[index]);
    return false;
}

/* evc_batch_step checks the range, so this only rejects values that overflow int32. */
static bool store_discrete_actions(batch *self, const int64_t *actions, size_t count) {
    return self->kernels->narrow_actions(self->actions, actions, count) <= INT32_MAX ||
           raise_action_error(self, actions, count);
}

/* Maps each control from its bounds in the action space to -1..1. */
static void normalize_controls(batch *self, const evc_bounds *bounds) {
    const size_t control_count = (size_t)self->info->control_count;
    float *controls = self->actions;
    for (size_t control = 0; control < control_count; control++) {
        const float centre = (bounds[control].low + bounds[control].high) / 2;
        const float radius = (bounds[control].high - bounds[control].low) / 2;
        for (size_t i = control; i < self->size * control_count; i += control_count) {
            controls[i] = (controls[i] - centre) / radius;
        }
    }
}

/* Copies the actions, because another thread could modify the array after validation. */
static bool read_actions(batch *self, PyObject *actions) {
    npy_intp shape[] = {(npy_intp)self->size, self->info->control_count};
    int type = shape[1] ? NPY_FLOAT32 : NPY_INT64;
    if (!shape[1] && PyArray_Check(actions) &&
        PyArray_TYPE((PyArrayObject *)actions) == NPY_INT32) {
        type = NPY_INT32;
    }
    OWNED array = convert_array(actions, self->single ? "action" : "actions", type,
                                !self->single + !!shape[1], shape + self->single);
    if (!array) {
        return false;
    }
    if (type == NPY_INT64) {
        return store_discrete_actions(self, get_array_data(array), self->size);
    }
    memcpy(self->actions, get_array_data(array), PyArray_NBYTES((PyArrayObject *)array));
    if (self->info->game->control_bounds) {
        normalize_controls(self, self->info->game->control_bounds);
    }
    return true;
}

static bool read_action(batch *self, PyObject *action) {
    if (self->info->control_count || !(PyLong_Check(action) || PyArray_IsScalar(action, Integer))) {
        return read_actions(self, action);
    }
    int64_t value = PyNumber_AsSsize_t(action, nullptr); /* clamps on overflow */
    return !(value == -1 && PyErr_Occurred()) && store_discrete_actions(self, &value, 1);
}

/* For next-step autoreset: lists the episodes that the next step will reset. */
static evc_status find_pending_resets(batch *self) {
    self->pending_resets.count = 0;
    for (size_t i = 0; i < self->size; i++) {
        EVC_TRY(evc_batch_standing(self->native, i, &self->final_states[i]));
        if (self->final_states[i].outcome != EVC_PLAYING) {
            self->pending_resets.items[self->pending_resets.count++] = (uint32_t)i;
        }
    }
    self->pending_resets_valid = true;
    return EVC_OK;
}

static evc_status render_observations(batch *self, uint8_t *frames) {
    if (self->final_observations && self->ended.count) {
        EVC_TRY(batch_renderer_draw(self->observation_renderer, self->native, self->size,
                                    self->ended_mask, self->final_observations));
        EVC_TRY(evc_batch_reset(self->native, nullptr, self->ended_mask, nullptr));
    }
    return batch_renderer_draw(self->observation_renderer, self->native, self->size, nullptr,
                               frames);
}

/* Matches Gymnasium's TimeLimit, which sets `truncated` even if the episode also terminates. */
static void apply_time_limit(batch *self, bool *truncated) {
    for (size_t i = 0; i < self->ended.count; i++) {
        uint32_t index = self->ended.items[i];
        evc_standing *final_state = &self->final_states[index];
        if (self->truncation_fails && truncated[index]) {
            final_state->success = false;
        }
        truncated[index] |= final_state->steps >= self->truncation_step;
    }
}

static evc_status advance_batch(batch *self, void *observations, bool *terminated,
                                bool *truncated) {
    evc_results results = {.rewards = self->rewards,
                           .terminated = terminated,
                           .truncated = truncated,
                           .endings = self->final_states};
    if (!self->observation_renderer) {
        results.native_observations = observations;
        results.native_final_observations = self->final_observations;
    }
    if (self->display) {
        EVC_TRY(display_begin_step(self->display));
    }
    EVC_TRY(evc_batch_step(self->native, self->actions, &results));
    if (self->single) {
        self->ended.items[0] = 0;
        self->ended.count = *terminated || *truncated;
    } else {
        self->ended.count = self->kernels->list_ended(terminated, truncated, self->size,
                                                      self->ended_mask, self->ended.items);
    }
    if (self->truncation_step) {
        apply_time_limit(self, truncated);
    }
    if (self->observation_renderer) {
        EVC_TRY(render_observations(self, observations));
    }
    return self->display ? display_animate_step(self->display, self->actions) : EVC_OK;
}

static PyObject *step_single(batch *self, PyObject *action) {
    if (!read_action(self, action)) {
        return nullptr;
    }
    OWNED observation = array_pool_acquire(&self->results[OBSERVATIONS]);
    if (!observation) {
        return nullptr;
    }
    bool terminated = false;
    bool truncated = false;
    evc_status status;
    RUN_BATCH_OPERATION(
        self, status = advance_batch(self, get_array_data(observation), &terminated, &truncated));
    if (raise_on_error(status)) {
        return nullptr;
    }
    OWNED reward = PyFloat_FromDouble(self->rewards[0]);
    OWNED info = self->ended.count ? create_final_info(self) : PyDict_New();
    if (!reward || !info) {
        return nullptr;
    }
    return PyTuple_Pack(5, observation, reward, terminated ? Py_True : Py_False,
                        truncated ? Py_True : Py_False, info);
}

static evc_status advance_vector(batch *self, void *observations, double *rewards, bool *terminated,
                                 bool *truncated) {
    bool resets_next_step = self->autoreset == EVC_AUTORESET_NEXT_STEP;
    if (resets_next_step && !self->pending_resets_valid) {
        EVC_TRY(find_pending_resets(self));
    }
    self->pending_resets_valid = false; /* until this step's infos are built */
    EVC_TRY(advance_batch(self, observations, terminated, truncated));
    self->kernels->widen_rewards(rewards, self->rewards, self->size);
    return EVC_OK;
}

static PyObject *step_vector(batch *self, PyObject *actions) {
    if (!read_actions(self, actions)) {
        return nullptr;
    }
    OWNED observations = array_pool_acquire(&self->results[OBSERVATIONS]);
    OWNED rewards = observations ? array_pool_acquire(&self->results[REWARDS]) : nullptr;
    OWNED terminated = rewards ? array_pool_acquire(&self->results[TERMINATED]) : nullptr;
    OWNED truncated = terminated ? array_pool_acquire(&self->results[TRUNCATED]) : nullptr;
    if (!truncated) {
        return nullptr;
    }
    evc_status status;
    RUN_BATCH_OPERATION(
        self, status = advance_vector(self, get_array_data(observations), get_array_data(rewards),
                                      get_array_data(terminated), get_array_data(truncated)));
    OWNED infos = raise_on_error(status) ? nullptr : create_vector_step_infos(self);
    if (!infos) {
        return nullptr;
    }
    if (self->autoreset == EVC_AUTORESET_NEXT_STEP) {
        index_list previous = self->pending_resets;
        self->pending_resets = self->ended;
        self->ended = previous;
        self->pending_resets_valid = true;
    }
    return PyTuple_Pack(5, observations, rewards, terminated, truncated, infos);
}

PyObject *batch_step(PyObject *object, PyObject *actions) {
    batch *self = (batch *)object;
    if (!batch_try_lock(self)) {
        return nullptr;
    }
    return batch_unlock(self,
                        self->single ? step_single(self, actions) : step_vector(self, actions));
}
