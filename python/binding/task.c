/* A Python vector environment as a task, in a capsule. */
#include "python/binding/components.h"

#include "experiments/training/vector_task.h"

typedef struct python_task {
    evc_task base;
    python_vector_type vector_type;
    PyObject *arguments; /* owns the strings and the function */
} python_task;

static const char task_capsule_name[] = "evocade.task";

evc_task *get_task(PyObject *capsule) {
    return PyCapsule_IsValid(capsule, task_capsule_name)
               ? PyCapsule_GetPointer(capsule, task_capsule_name)
               : nullptr;
}

int parse_components(PyObject *capsule, void *result) {
    evc_components *components = result;
    components->task = get_task(capsule);
    return components->task || parse_game(capsule, &components->game);
}

static void destroy_task(PyObject *capsule) {
    python_task *task = (python_task *)get_task(capsule);
    Py_XDECREF(task->arguments);
    free(task);
}

static bool parse_task(PyObject *args, python_task *task) {
    evc_vector_type *type = &task->vector_type.base;
    evc_task_info *info = &task->base.info;
    int autoreset, can_reset_lanes, can_seed_lanes, can_skip_lanes, is_registered;
    Py_ssize_t lane_count;
    if (!PyArg_ParseTuple(args, "Oyyp(iii(iii))(ippp)in", &task->vector_type.open_vector,
                          &type->name, &info->spaces, &is_registered, &type->observation_size,
                          &type->action_count, &type->control_count, &info->grid_shape[0],
                          &info->grid_shape[1], &info->grid_shape[2], &autoreset, &can_reset_lanes,
                          &can_seed_lanes, &can_skip_lanes, &type->max_steps, &lane_count)) {
        return false;
    }
    task->arguments = Py_NewRef(args);
    type->ops = &python_vector_ops;
    type->autoreset = (evc_autoreset)autoreset;
    type->can_reset_lanes = can_reset_lanes;
    type->can_seed_lanes = can_seed_lanes;
    type->can_skip_lanes = can_skip_lanes;
    type->lane_count = (size_t)lane_count;
    info->is_registered = is_registered;
    return true;
}

/* Returns the task's capsule, and whether it is repeatable. */
static PyObject *create_task(PyObject *, PyObject *args) {
    python_task *task = calloc(1, sizeof *task);
    OWNED capsule = task ? PyCapsule_New(task, task_capsule_name, destroy_task) : PyErr_NoMemory();
    if (!capsule || !task) {
        free(task);
        return nullptr;
    }
    if (!parse_task(args, task) ||
        raise_on_error(evc_vector_task_init(&task->base, &task->vector_type.base))) {
        return nullptr;
    }
    return Py_BuildValue("ON", capsule, PyBool_FromLong(!task->base.info.is_unrepeatable));
}

PyMethodDef task_functions[] = {
    {"create_task", create_task, METH_VARARGS},
    {},
};
