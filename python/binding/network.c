/* Networks and agents. */
#include "python/binding/binding.h"

static const evc_option activation_option = {
    EVC_ONE_OF(evc_network, activation, nullptr, evc_activation_names, "")};

int parse_network(PyObject *tuple, void *result) {
    evc_network *network = result;
    int inputs, outputs, continuous, graph, recurrent, grid[3], conv, normalize;
    const char *activation_name, *hidden;
    if (!PyArg_Parse(tuple, "(iipspps(iii)ip)", &inputs, &outputs, &continuous, &activation_name,
                     &graph, &recurrent, &hidden, &grid[0], &grid[1], &grid[2], &conv,
                     &normalize)) {
        return false;
    }
    *network = (evc_network){.inputs = inputs,
                             .outputs = outputs,
                             .continuous = continuous,
                             .graph = graph,
                             .recurrent = recurrent,
                             .grid_rows = grid[0],
                             .grid_columns = grid[1],
                             .grid_channels = grid[2],
                             .conv = conv,
                             .normalize = normalize};
    return !raise_on_error(evc_option_parse(&activation_option, activation_name, network)) &&
           !raise_on_error(evc_network_set_hidden(network, hidden)) &&
           !raise_on_error(evc_network_check(network, nullptr));
}

PyObject *build_network_tuple(const evc_network *network) {
    char hidden[EVC_MAX_LAYERS * 12] = "";
    char *end = hidden;
    for (int i = 0; i < network->layers; i++) {
        end += sprintf(end, i ? ",%d" : "%d", network->hidden[i]);
    }
    return Py_BuildValue(
        "iiNsNNs(iii)iN", network->inputs, network->outputs, PyBool_FromLong(network->continuous),
        evc_activation_names[network->activation], PyBool_FromLong(network->graph),
        PyBool_FromLong(network->recurrent), hidden, network->grid_rows, network->grid_columns,
        network->grid_channels, network->conv, PyBool_FromLong(network->normalize));
}

/* Returns the normalised shape tuple and the weight count. */
static PyObject *check_network(PyObject *, PyObject *shape) {
    evc_network network;
    if (!parse_network(shape, &network)) {
        return nullptr;
    }
    return Py_BuildValue("Nn", build_network_tuple(&network),
                         (Py_ssize_t)(network.graph ? 0 : evc_network_weights(&network)));
}

/* Agents hold the GIL: that makes each call atomic, and a forward pass is cheaper than releasing
 * it. */
typedef struct agent {
    evc_agent *native;
    evc_network network;
    bool has_memory;
} agent;

static const char agent_capsule_name[] = "evocade.agent";

static void destroy_agent(PyObject *capsule) {
    agent *self = PyCapsule_GetPointer(capsule, agent_capsule_name);
    evc_agent_destroy(self->native);
    free(self);
}

static evc_status detect_memory(agent *self) {
    self->has_memory = self->network.recurrent;
    if (!self->network.graph) {
        return EVC_OK;
    }
    size_t count = evc_agent_connection_count(self->native);
    evc_connection *connections = calloc(count + 1, sizeof *connections);
    if (!connections) {
        return evc_out_of_memory();
    }
    evc_agent_connections(self->native, connections);
    self->has_memory = false;
    for (size_t i = 0; i < count; i++) {
        self->has_memory |= connections[i].from >= connections[i].to;
    }
    free(connections);
    return EVC_OK;
}

static PyObject *create_agent(PyObject *, PyObject *args) {
    evc_network network;
    PyObject *genome;
    if (!PyArg_ParseTuple(args, "O&S", parse_network, &network, &genome)) {
        return nullptr;
    }
    agent *self = calloc(1, sizeof *self);
    OWNED capsule =
        self ? PyCapsule_New(self, agent_capsule_name, destroy_agent) : PyErr_NoMemory();
    if (!capsule || !self) {
        free(self);
        return nullptr;
    }
    self->network = network;
    if (raise_on_error(evc_agent_create(&network, PyBytes_AS_STRING(genome),
                                        PyBytes_GET_SIZE(genome), &self->native))) {
        return nullptr;
    }
    return raise_on_error(detect_memory(self)) ? nullptr : Py_NewRef(capsule);
}

static PyObject *reset_agent(PyObject *, PyObject *capsule) {
    agent *self = PyCapsule_GetPointer(capsule, agent_capsule_name);
    if (self) {
        evc_agent_reset(self->native);
    }
    return self ? Py_NewRef(Py_None) : nullptr;
}

static PyObject *has_memory(PyObject *, PyObject *capsule) {
    const agent *self = PyCapsule_GetPointer(capsule, agent_capsule_name);
    return self ? PyBool_FromLong(self->has_memory) : nullptr;
}

/* Accepts one observation, or a two-dimensional array with one per row. */
static PyObject *read_observations(const agent *self, PyObject *value) {
    OWNED input = PyArray_CheckExact(value) ? Py_NewRef(value) : PyArray_FROM_O(value);
    if (!input) {
        return nullptr;
    }
    bool batched = PyArray_NDIM((PyArrayObject *)input) == 2;
    if (batched && self->has_memory) {
        return PyErr_Format(
            PyExc_ValueError,
            "an agent with memory accepts one observation per call, not an array of rank 2");
    }
    npy_intp shape[] = {-1, self->network.inputs};
    OWNED array = convert_array(input, "observation", NPY_FLOAT32, 1 + batched, shape + !batched);
    if (!array) {
        return nullptr;
    }
    const float *values = get_array_data(array);
    for (size_t i = 0, count = get_array_size(array); i < count; i++) {
        if (!isfinite(values[i])) {
            return PyErr_Format(PyExc_ValueError,
                                "observation must be finite: element %zu is NaN or infinite", i);
        }
    }
    return Py_NewRef(array);
}

static PyObject *compute_action(PyObject *, PyObject *const *args, Py_ssize_t count) {
    if (count != 2) {
        return PyErr_Format(PyExc_TypeError, "compute_action takes 2 arguments, not %zd", count);
    }
    agent *self = PyCapsule_GetPointer(args[0], agent_capsule_name);
    OWNED array = self ? read_observations(self, args[1]) : nullptr;
    if (!array) {
        return nullptr;
    }
    const float *observations = get_array_data(array);
    bool batched = PyArray_NDIM((PyArrayObject *)array) == 2;
    bool continuous = self->network.continuous;
    int32_t action;
    if (!batched && !continuous) {
        evc_agent_act(self->native, observations, &action);
        return PyLong_FromLong(action);
    }
    npy_intp shape[] = {batched ? PyArray_DIM((PyArrayObject *)array, 0) : 1,
                        self->network.outputs};
    PyObject *actions = PyArray_SimpleNew(batched + continuous, shape + !batched,
                                          continuous ? NPY_FLOAT32 : NPY_INT32);
    size_t stride = continuous ? shape[1] * sizeof(float) : sizeof action;
    for (npy_intp i = 0; actions && i < shape[0]; i++) {
        evc_agent_act(self->native, observations + i * self->network.inputs,
                      (char *)get_array_data(actions) + i * stride);
    }
    return actions;
}

PyMethodDef network_functions[] = {
    {"check_network", check_network, METH_O},
    {"create_agent", create_agent, METH_VARARGS},
    {"has_memory", has_memory, METH_O},
    {"reset_agent", reset_agent, METH_O},
    {"compute_action", (PyCFunction)(void (*)(void))compute_action, METH_FASTCALL},
    {},
};
