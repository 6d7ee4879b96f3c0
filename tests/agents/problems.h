/* Problems from the optimisers' papers, for the tests and the benchmarks. */
#pragma once

#include <evocade/optimizer.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- Cost functions, each with a minimum of 0 ---- */

typedef double cost_fn(const float *x, size_t n);

static inline double sphere(const float *x, size_t n) {
    double sum = 0;
    for (size_t i = 0; i < n; i++) {
        sum += (double)x[i] * x[i];
    }
    return sum;
}

/* Its condition number is 1e6. */
static inline double ellipsoid(const float *x, size_t n) {
    double sum = 0, scale = 1, ratio = evc_exp(evc_log(1e6f) / (float)(n - 1));
    for (size_t i = 0; i < n; i++) {
        sum += scale * x[i] * x[i];
        scale *= ratio;
    }
    return sum;
}

static inline double rosenbrock(const float *x, size_t n) {
    double sum = 0;
    for (size_t i = 0; i + 1 < n; i++) {
        double valley_error = x[i + 1] - (double)x[i] * x[i], optimum_error = 1.0 - x[i];
        sum += 100 * valley_error * valley_error + optimum_error * optimum_error;
    }
    return sum;
}

typedef struct benchmark {
    const char *name;
    cost_fn *cost;
    size_t dimensions;
    float start;            /* in every dimension */
    long pycma_evaluations; /* pycma 4.6.0, median of seeds 1..11, to 1e-10 from sigma 0.5 */
} benchmark;

static const benchmark cma_benchmarks[] = {
    {.name = "sphere", .cost = sphere, .dimensions = 10, .start = 1, .pycma_evaluations = 1660},
    {.name = "ellipsoid",
     .cost = ellipsoid,
     .dimensions = 10,
     .start = 1,
     .pycma_evaluations = 4320},
    {.name = "ellipsoid",
     .cost = ellipsoid,
     .dimensions = 20,
     .start = 1,
     .pycma_evaluations = 13284},
    {.name = "rosenbrock",
     .cost = rosenbrock,
     .dimensions = 10,
     .start = 0.1f,
     .pycma_evaluations = 5170},
    {.name = "rosenbrock",
     .cost = rosenbrock,
     .dimensions = 20,
     .start = 0.1f,
     .pycma_evaluations = 17136},
};

/* ---- The ask/tell loop for any problem ---- */

/* Returns a genome's fitness, and sets *solved if it meets the problem's target. */
typedef double fitness_fn(const void *context, const void *genome, size_t size, bool *solved);

/* Runs until a member solves the problem. Returns the evaluation count, including the whole last
 * generation, or -1 if the optimiser stopped or the count exceeded `budget`. */
static inline long run_until_solved(evc_optimizer *optimizer, fitness_fn *evaluate,
                                    const void *context, long budget) {
    long evaluations = 0;
    evc_members members;
    for (bool solved = false; !solved; evaluations += (long)members.count) {
        if (evaluations >= budget || evc_optimizer_ask(optimizer, &members) != EVC_OK) {
            return -1;
        }
        double *fitness = malloc(members.count * sizeof *fitness + members.capacity);
        if (!fitness) {
            return -1;
        }
        for (size_t i = 0; i < members.count; i++) {
            const void *genome = members.get(members.source, i, fitness + members.count);
            fitness[i] =
                evaluate(context, genome, evc_optimizer_genome_size(optimizer, genome), &solved);
        }
        evc_status status = evc_optimizer_tell(optimizer, fitness, nullptr);
        free(fitness);
        if (status != EVC_OK) {
            return -1;
        }
    }
    return evaluations;
}

static inline long run_method(const char *method, const evc_problem *problem, evc_pairs options,
                              fitness_fn *evaluate, const void *context, long budget) {
    evc_optimizer *optimizer;
    if (evc_optimizer_create(method, problem, options, &optimizer) != EVC_OK) {
        return -1;
    }
    long evaluations = run_until_solved(optimizer, evaluate, context, budget);
    evc_optimizer_destroy(optimizer);
    return evaluations;
}

static inline double evaluate_cost(const void *context, const void *genome, size_t size,
                                   bool *solved) {
    double cost = ((const benchmark *)context)->cost(genome, size / sizeof(float));
    *solved |= cost <= 1e-10;
    return -cost;
}

/* Returns the evaluations to reach a cost of 1e-10, or -1. */
static inline long minimise_benchmark(const char *method, const benchmark *function,
                                      evc_pairs options, uint64_t seed) {
    float *start = malloc(function->dimensions * sizeof *start);
    if (!start) {
        return -1;
    }
    for (size_t i = 0; i < function->dimensions; i++) {
        start[i] = function->start;
    }
    evc_problem problem = {.seed = seed,
                           .dimensions = function->dimensions,
                           .start = start,
                           .start_size = function->dimensions * sizeof *start};
    long evaluations = run_method(method, &problem, options, evaluate_cost, function, 1000000);
    free(start);
    return evaluations;
}

/* ---- XOR, scored as in the NEAT paper ---- */

/* Fitness is (4 - total error)^2. XOR is solved when all four outputs round correctly. */
static inline double evaluate_xor(const void *, const void *genome, size_t size, bool *solved) {
    const evc_network network = {
        .inputs = 2, .outputs = 1, .continuous = true, .activation = EVC_SIGMOID, .graph = true};
    evc_agent *agent;

    if (evc_agent_create(&network, genome, size, &agent) != EVC_OK) {
        return NAN;
    }
    float accuracy = 4, values[2 + EVC_MAX_GRAPH_NODES], action;
    bool all_correct = true;
    for (int row = 0; row < 4; row++) {
        const float inputs[] = {(float)(row & 1), (float)(row >> 1)};
        evc_agent_act(agent, inputs, &action);
        evc_agent_values(agent, values);
        float output = 1 / (1 + evc_exp(-4.9f * values[evc_agent_neuron_count(agent) - 1]));
        float error = inputs[0] != inputs[1] ? 1 - output : output;
        accuracy -= error;
        all_correct &= error < 0.5f;
    }
    evc_agent_destroy(agent);
    *solved |= all_correct;
    return accuracy * accuracy;
}

/* Returns the evaluations that NEAT needs, or -1. */
static inline long solve_xor(evc_pairs options, uint64_t seed) {
    evc_problem problem = {.seed = seed, .inputs = 2, .outputs = 1};
    return run_method("neat", &problem, options, evaluate_xor, nullptr, 150000);
}
