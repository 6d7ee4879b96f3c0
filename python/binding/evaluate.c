/* Evaluation of many genomes on many seeds in one call. */
#include "python/binding/binding.h"

#include "agents/network/finite.h"

static const column episode_columns[] = {
    COLUMN("returns", NPY_FLOAT64, evc_episode, reward),
    COLUMN("scores", NPY_FLOAT64, evc_episode, score),
    COLUMN("steps", NPY_INT32, evc_episode, steps),
    COLUMN("success", NPY_BOOL, evc_episode, success),
    COLUMN("behaviours", NPY_FLOAT32, evc_episode, behaviours),
    {},
};

/* Graph genomes are a tuple of bytes; layered genomes are the rows of an array. Reading either
 * needs no GIL. */
typedef struct genome_list {
    PyObject *graphs;
    const char *rows;
    size_t row_size;
} genome_list;

static const void *get_genome(const void *source, size_t index, void *) {
    const genome_list *list = source;
    if (!list->graphs) {
        return list->rows + index * list->row_size;
    }
    return PyBytes_AS_STRING(PyTuple_GET_ITEM(list->graphs, index));
}

static evc_status check_members(const evc_network *network, evc_members *members) {
    const genome_list *list = members->source;
    /* Rows have the right size, so one pass validates them. The loop names an invalid genome. */
    if (!list->graphs &&
        EVC_BEST_VARIANT(evc_are_finite)((const float *)list->rows,
                                         members->count * list->row_size / sizeof(float))) {
        members->capacity = list->row_size;
        return EVC_OK;
    }
    for (size_t i = 0; i < members->count; i++) {
        size_t size = list->graphs ? (size_t)PyBytes_GET_SIZE(PyTuple_GET_ITEM(list->graphs, i))
                                   : list->row_size;
        evc_status status = evc_genome_check(network, get_genome(list, i, nullptr), size);
        if (status != EVC_OK) {
            return evc_fail(status, "genome %zu: %s", i, evc_error());
        }
        if (size > members->capacity) {
            members->capacity = size;
        }
    }
    return EVC_OK;
}

static PyObject *read_genomes(const evc_network *network, PyObject *genomes, genome_list *list) {
    if (!network->graph) {
        npy_intp shape[] = {-1, (npy_intp)(evc_network_weights(network) +
                                           evc_normalization_size(network) / sizeof(float))};
        PyObject *array = convert_array(genomes, "genomes", NPY_FLOAT32, 2, shape);
        *list = (genome_list){.rows = array ? get_array_data(array) : nullptr,
                              .row_size = shape[1] * sizeof(float)};
        return array;
    }
    OWNED tuple = PySequence_Tuple(genomes);
    for (Py_ssize_t i = 0; tuple && i < PyTuple_GET_SIZE(tuple); i++) {
        if (!PyBytes_Check(PyTuple_GET_ITEM(tuple, i))) {
            return PyErr_Format(PyExc_TypeError, "a graph genome must be bytes, not %s",
                                Py_TYPE(PyTuple_GET_ITEM(tuple, i))->tp_name);
        }
    }
    *list = (genome_list){.graphs = tuple};
    return Py_XNewRef(tuple);
}

static evc_status run_trial(const evc_env *env, const evc_network *network, int thread_count,
                            evc_trial *trial, evc_episode *episodes) {
    evc_pool *pool;
    evc_evaluator *evaluator;
    EVC_TRY(check_members(network, &trial->members));
    EVC_TRY(evc_pool_create(thread_count, &pool));
    evc_status status = evc_evaluator_create(env, network, pool, &evaluator);
    if (status == EVC_OK) {
        interrupt_scope scope;
        begin_interrupt_scope(&scope);
        evc_evaluator_watch(evaluator, &scope.interrupted);
        status = evc_evaluate(evaluator, trial, episodes);
        end_interrupt_scope(&scope);
    }
    evc_evaluator_destroy(evaluator);
    evc_pool_destroy(pool);
    return status;
}

static PyObject *evaluate_genomes(PyObject *, PyObject *args) {
    evc_env *env;
    evc_network network;
    PyObject *genomes, *seed_object;
    int thread_count;
    genome_list list = {};
    if (!PyArg_ParseTuple(args, "O&O&OOi", parse_env, &env, parse_network, &network, &genomes,
                          &seed_object, &thread_count)) {
        return nullptr;
    }
    OWNED genome_owner = read_genomes(&network, genomes, &list);
    OWNED seeds = genome_owner ? convert_array(seed_object, "seeds", NPY_UINT64, 1, &(npy_intp){-1})
                               : nullptr;
    if (!seeds) {
        return nullptr;
    }
    evc_trial trial = {
        .members = {.count = PyObject_Length(genome_owner), .get = get_genome, .source = &list},
        .seeds = get_array_data(seeds),
        .seed_count = get_array_size(seeds)};
    evc_episode *episodes = PyMem_Calloc(trial.members.count, trial.seed_count * sizeof *episodes);
    if (!episodes) {
        return PyErr_NoMemory();
    }
    evc_status status;
    do { /* retry if the user's SIGINT handler raises no exception */
        WITHOUT_GIL(status = run_trial(env, &network, thread_count, &trial, episodes));
    } while (status == EVC_INTERRUPTED && PyErr_CheckSignals() == 0);
    PyObject *columns = raise_on_error(status)
                            ? nullptr
                            : build_columns(episode_columns, episodes, sizeof *episodes,
                                            trial.members.count * trial.seed_count);
    PyMem_Free(episodes);
    return columns;
}

PyMethodDef evaluate_functions[] = {{"evaluate", evaluate_genomes, METH_VARARGS}, {}};
