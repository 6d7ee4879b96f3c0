/* The info of a reset contains the seed; that of a final step contains the seed, the score and,
 * unless the game is score_only, the success flag. In a vector each entry is an array with a mask,
 * and both are zero for episodes without it.
 */
#include "env/core/seeds.h"
#include "python/binding/batch.h"

enum { FINAL_INFO = RESULT_COUNT, KEY_COUNT };

static PyObject *keys[KEY_COUNT];
static PyObject *seed_type;

bool initialize_infos(void) {
    static const char *const names[KEY_COUNT] = {
        [SEED] = "seed",
        [HAS_SEED] = "_seed",
        [FINAL_SEED] = "seed",
        [HAS_FINAL_SEED] = "_seed",
        [SCORE] = "score",
        [HAS_SCORE] = "_score",
        [SUCCESS] = "is_success",
        [HAS_SUCCESS] = "_is_success",
        [FINAL_OBSERVATION] = "final_obs",
        [HAS_FINAL_OBSERVATION] = "_final_obs",
        [FINAL_INFO] = "final_info",
        [HAS_FINAL_INFO] = "_final_info",
    };
    for (int i = SEED; i < KEY_COUNT; i++) {
        keys[i] = PyUnicode_InternFromString(names[i]);
        if (!keys[i]) {
            return false;
        }
    }
    OWNED seed_module = PyImport_ImportModule("evocade._seed");
    seed_type = seed_module ? PyObject_GetAttrString(seed_module, "Seed") : nullptr;
    return seed_type;
}

/* Steals the reference to `value`, which may be nullptr. */
static bool set_info_item(PyObject *info, int key, PyObject *value) {
    OWNED owned_value = value;
    return owned_value && PyDict_SetItem(info, keys[key], owned_value) == 0;
}

PyObject *create_reset_info(uint64_t seed) {
    OWNED info = PyDict_New();
    OWNED value = info ? PyLong_FromUnsignedLongLong(seed) : nullptr;
    bool succeeded = value && set_info_item(info, SEED, PyObject_CallOneArg(seed_type, value));
    return succeeded ? Py_NewRef(info) : nullptr;
}

PyObject *create_final_info(const batch *self) {
    const evc_standing *final_state = self->final_states;
    OWNED info = create_reset_info(final_state->seed);
    bool succeeded = info && set_info_item(info, SCORE, PyFloat_FromDouble(final_state->score)) &&
                     (self->info->game->score_only ||
                      set_info_item(info, SUCCESS, PyBool_FromLong(final_state->success)));
    return succeeded ? Py_NewRef(info) : nullptr;
}

/* Adds an array that is a copy of `source`, or zeroed if that is nullptr. Returns its data, or
 * nullptr on error. */
static void *add_array(batch *self, PyObject *infos, int key, const void *source) {
    PyObject *array = array_pool_acquire(&self->results[key]);
    if (!set_info_item(infos, key, array)) {
        return nullptr;
    }
    size_t bytes = self->size * PyArray_ITEMSIZE((PyArrayObject *)array);
    return source ? memcpy(get_array_data(array), source, bytes)
                  : memset(get_array_data(array), 0, bytes);
}

PyObject *create_vector_reset_infos(batch *self, const bool *mask) {
    OWNED infos = PyDict_New();
    uint64_t *seeds = infos ? add_array(self, infos, SEED, nullptr) : nullptr;
    bool *has_seed = seeds ? add_array(self, infos, HAS_SEED, nullptr) : nullptr;
    if (!has_seed) {
        return nullptr;
    }
    for (size_t i = 0; i < self->size; i++) {
        evc_standing state;
        if (mask && !mask[i]) {
            continue;
        }
        if (raise_on_error(evc_batch_standing(self->native, i, &state))) {
            return nullptr;
        }
        seeds[i] = state.seed;
        has_seed[i] = true;
    }
    return Py_NewRef(infos);
}

/* Adds the seeds of the episodes in `ended`, and the successor seeds of those in `restarted`. */
static bool add_seeds(batch *self, PyObject *infos, int key, index_list ended,
                      index_list restarted) {
    if (!ended.count && !restarted.count) {
        return true;
    }
    uint64_t *seeds = add_array(self, infos, key, nullptr);
    bool *has_seed = seeds ? add_array(self, infos, key + 1, nullptr) : nullptr;
    if (!has_seed) {
        return false;
    }
    for (const uint32_t *i = ended.items; i < ended.items + ended.count; i++) {
        seeds[*i] = self->final_states[*i].seed;
        has_seed[*i] = true;
    }
    for (const uint32_t *i = restarted.items; i < restarted.items + restarted.count; i++) {
        seeds[*i] = evc_get_next_seed(self->final_states[*i].seed);
        has_seed[*i] = true;
    }
    return true;
}

static bool add_successes(batch *self, PyObject *infos) {
    bool *successes = add_array(self, infos, SUCCESS, nullptr);
    for (size_t i = 0; successes && i < self->ended.count; i++) {
        successes[self->ended.items[i]] = self->final_states[self->ended.items[i]].success;
    }
    return successes && add_array(self, infos, HAS_SUCCESS, self->ended_mask);
}

static bool add_scores(batch *self, PyObject *infos) {
    index_list ended = self->ended;
    if (!ended.count) {
        return true;
    }
    double *scores = add_array(self, infos, SCORE, nullptr);
    if (!scores) {
        return false;
    }
    for (const uint32_t *i = ended.items; i < ended.items + ended.count; i++) {
        scores[*i] = self->final_states[*i].score;
    }
    return add_array(self, infos, HAS_SCORE, self->ended_mask) &&
           (self->info->game->score_only || add_successes(self, infos));
}

/* Sets every element to None, and moves the reusable rows among them to the pool. */
static void recycle_final_observations(batch *self, PyObject **items) {
    for (size_t start = 0; start < self->size; start += 64) {
        const size_t count = self->size - start < 64 ? self->size - start : 64;
        for (uint64_t bits =
                 self->kernels->find_unequal((void *const *)items + start, count, Py_None);
             bits; bits &= bits - 1) {
            PyObject **item = items + start + __builtin_ctzll(bits);
            PyObject *row = *item;
            *item = Py_NewRef(Py_None);
            row_pool_release(&self->final_rows, &self->results[OBSERVATIONS], row);
        }
    }
}

/* Returns an object array: the final observation of each ended episode, and None elsewhere. */
static PyObject *collect_final_observations(batch *self) {
    OWNED array = array_pool_acquire(&self->results[FINAL_OBSERVATION]);
    if (!array) {
        return nullptr;
    }
    PyObject **items = get_array_data(array);
    recycle_final_observations(self, items);
    size_t bytes = self->observation_bytes;
    for (const uint32_t *i = self->ended.items; i < self->ended.items + self->ended.count; i++) {
        PyObject *row = row_pool_acquire(&self->final_rows, &self->results[OBSERVATIONS]);
        if (!row) {
            return nullptr;
        }
        memcpy(get_array_data(row), (char *)self->final_observations + *i * bytes, bytes);
        Py_SETREF(items[*i], row);
    }
    return Py_NewRef(array);
}

static bool add_final_infos(batch *self, PyObject *infos) {
    index_list empty = {.items = self->ended.items};
    OWNED final_infos = PyDict_New();
    return final_infos && add_scores(self, final_infos) &&
           add_seeds(self, final_infos, FINAL_SEED, self->ended, empty) &&
           set_info_item(infos, FINAL_OBSERVATION, collect_final_observations(self)) &&
           add_array(self, infos, HAS_FINAL_OBSERVATION, self->ended_mask) &&
           set_info_item(infos, FINAL_INFO, Py_NewRef(final_infos)) &&
           add_array(self, infos, HAS_FINAL_INFO, self->ended_mask) &&
           add_seeds(self, infos, SEED, empty, self->ended);
}

PyObject *create_vector_step_infos(batch *self) {
    OWNED infos = PyDict_New();
    if (!infos) {
        return nullptr;
    }
    bool succeeded = self->autoreset == EVC_AUTORESET_SAME_STEP
                         ? !self->ended.count || add_final_infos(self, infos)
                         : add_scores(self, infos) &&
                               add_seeds(self, infos, SEED, self->ended, self->pending_resets);
    return succeeded ? Py_NewRef(infos) : nullptr;
}
