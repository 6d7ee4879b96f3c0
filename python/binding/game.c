/* Environments, their descriptions, and level seeds. */
#include "python/binding/binding.h"

#include <evocade/score.h>

static const char env_capsule_name[] = "evocade.env";

static void destroy_env(PyObject *capsule) {
    evc_env_destroy(PyCapsule_GetPointer(capsule, env_capsule_name));
}

PyObject *build_env_capsule(evc_env *env) {
    PyObject *capsule = PyCapsule_New(env, env_capsule_name, destroy_env);
    if (!capsule) {
        evc_env_destroy(env);
    }
    return capsule;
}

int parse_env(PyObject *capsule, void *env) {
    *(evc_env **)env = PyCapsule_GetPointer(capsule, env_capsule_name);
    return *(evc_env **)env != nullptr;
}

int parse_game(PyObject *capsule, void *game) {
    evc_env *env = nullptr;
    if (capsule != Py_None && !parse_env(capsule, &env)) {
        return false;
    }
    *(const evc_game **)game = env ? evc_env_describe(env)->game : nullptr;
    return true;
}

/* Maps each built-in game's name to (version, gymnasium_id, reward_threshold). */
static PyObject *list_games(PyObject *, PyObject *) {
    OWNED games = PyDict_New();
    for (int i = 0; games && evc_game_at(i); i++) {
        const evc_game *game = evc_game_at(i);
        OWNED entry = Py_BuildValue("iNd", game->version, build_string(game->gymnasium_id),
                                    game->reward_threshold);
        if (!entry || PyDict_SetItemString(games, game->name, entry) < 0) {
            return nullptr;
        }
    }
    return Py_XNewRef(games);
}

static PyObject *open_env(PyObject *, PyObject *args) {
    const char *name;
    pair_list options;
    evc_env *env;
    if (!PyArg_ParseTuple(args, "yO&", &name, parse_pairs, options)) {
        return nullptr;
    }
    return raise_on_error(evc_env_open(name, options, &env)) ? nullptr : build_env_capsule(env);
}

static PyObject *build_range(const char *name, float low, float high) {
    return Py_BuildValue("Ndd", build_string(name), low, high);
}

static PyObject *build_ranges(const evc_sense *features, int count) {
    OWNED ranges = PyTuple_New(count);
    for (int i = 0; ranges && i < count; i++) {
        const evc_sense *feature = &features[i];
        PyObject *range = build_range(feature->name, feature->low, feature->high);
        if (!range) {
            return nullptr;
        }
        PyTuple_SET_ITEM(ranges, i, range);
    }
    return Py_XNewRef(ranges);
}

static PyObject *build_control_ranges(const evc_env_info *info) {
    const evc_bounds *bounds = info->game->control_bounds;
    evc_sense controls[EVC_MAX_CONTROLS] = {};
    for (int i = 0; i < info->control_count; i++) {
        controls[i] = (evc_sense){.name = info->game->controls[i],
                                  .low = bounds ? bounds[i].low : -1,
                                  .high = bounds ? bounds[i].high : 1};
    }
    return build_ranges(controls, info->control_count);
}

array_format get_observation_format(const evc_env_info *info) {
    static const int types[] = {[EVC_ELEMENT_FLOAT] = NPY_FLOAT32,
                                [EVC_ELEMENT_BOOL] = NPY_BOOL,
                                [EVC_ELEMENT_UINT8] = NPY_UINT8};
    const evc_grid_format grid = info->grid;
    if (!grid.rows) {
        return (array_format){.type = NPY_FLOAT32, .rank = 1, .shape = {info->observation_size}};
    }
    return (array_format){
        .type = types[grid.element], .rank = 3, .shape = {grid.rows, grid.columns, grid.channels}};
}

static PyObject *describe_spaces(const evc_env_info *info) {
    const array_format format = get_observation_format(info);
    const char *channels[EVC_MAX_SENSES + 1] = {};
    for (int i = 0; i < info->grid.channels; i++) {
        channels[i] = info->game->senses[i].name;
    }
    return Py_BuildValue("{sNsNsNsNsNsNsN}", "observation_ranges",
                         build_ranges(info->senses, info->observation_size), "observation_shape",
                         Py_BuildValue(format.rank == 1 ? "(i)" : "(iii)", format.shape[0],
                                       format.shape[1], format.shape[2]),
                         "observation_dtype", PyArray_DescrFromType(format.type), "channels",
                         build_string_tuple(channels), "actions", build_string_tuple(info->actions),
                         "controls", build_string_tuple(info->game->controls), "control_ranges",
                         build_control_ranges(info));
}

static PyObject *describe_env(PyObject *, PyObject *capsule) {
    evc_env *env;
    if (!parse_env(capsule, &env)) {
        return nullptr;
    }
    const evc_env_info *info = evc_env_describe(env);
    const evc_game *game = info->game;
    const evc_behaviour *behaviours = game->behaviours;
    const char *variables[EVC_MAX_VARIABLES + 1] = {};
    for (int i = 0; i < info->variable_count; i++) {
        variables[i] = game->variables[i].name;
    }
    evc_settings overrides = {};
    OWNED description = nullptr;
    if (!raise_on_error(evc_env_changes(env, &overrides))) {
        description = Py_BuildValue(
            "{sNsNsisisdsisisNsNs(NN)sNsN}", "name", build_string(game->name), "summary",
            build_string(game->summary), "width", game->width, "height", game->height,
            "ticks_per_second", game->ticks_per_second, "max_steps", info->max_steps, "frame_skip",
            info->frame_skip, "score_only", PyBool_FromLong(game->score_only), "variables",
            build_string_tuple(variables), "behaviours",
            build_range(behaviours[0].name, behaviours[0].low, behaviours[0].high),
            build_range(behaviours[1].name, behaviours[1].low, behaviours[1].high), "settings",
            build_string_tuple(info->settings), "overrides",
            build_string_tuple(evc_settings_pairs(&overrides)));
    }
    evc_settings_free(&overrides);
    OWNED spaces = description ? describe_spaces(info) : nullptr;
    return spaces && PyDict_Update(description, spaces) == 0 ? Py_NewRef(description) : nullptr;
}

static PyObject *get_level_settings(PyObject *, PyObject *args) {
    evc_env *env;
    unsigned long long seed;
    if (!PyArg_ParseTuple(args, "O&K", parse_env, &env, &seed)) {
        return nullptr;
    }
    return build_string_tuple(evc_env_describe(evc_env_get_instance(env, seed))->settings);
}

static PyObject *map_seed_to_set(PyObject *, PyObject *args) {
    int level_set;
    unsigned long long bits;
    if (!PyArg_ParseTuple(args, "iK", &level_set, &bits)) {
        return nullptr;
    }
    return PyLong_FromUnsignedLongLong(evc_seed_in(level_set, bits));
}

static PyObject *pick_levels(PyObject *, PyObject *args) {
    npy_intp count;
    int level_set;
    unsigned long long key;
    if (!PyArg_ParseTuple(args, "niK", &count, &level_set, &key)) {
        return nullptr;
    }
    PyObject *array = PyArray_SimpleNew(1, &count, NPY_UINT64);
    for (npy_intp i = 0; array && i < count; i++) {
        ((uint64_t *)get_array_data(array))[i] = evc_seed_pick(level_set, key, 0, (uint32_t)i);
    }
    return array;
}

static PyObject *get_test_seeds(PyObject *, PyObject *args) {
    npy_intp count;
    const char *seed;
    if (!PyArg_ParseTuple(args, "nO&", &count, parse_string, &seed)) {
        return nullptr;
    }
    PyObject *array = PyArray_SimpleNew(1, &count, NPY_UINT64);
    for (npy_intp i = 0; array && i < count; i++) {
        ((uint64_t *)get_array_data(array))[i] = evc_exam_level(seed, (uint32_t)i);
    }
    return array;
}

PyMethodDef game_functions[] = {
    {"list_games", list_games, METH_NOARGS},
    {"open_env", open_env, METH_VARARGS},
    {"describe_env", describe_env, METH_O},
    {"get_level_settings", get_level_settings, METH_VARARGS},
    {"map_seed_to_set", map_seed_to_set, METH_VARARGS},
    {"pick_levels", pick_levels, METH_VARARGS},
    {"get_test_seeds", get_test_seeds, METH_VARARGS},
    {},
};
