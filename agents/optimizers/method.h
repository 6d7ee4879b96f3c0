/* The interface between the ask/tell front end (optimizer.c) and the methods. */
#pragma once

#include "base/array.h"
#include "base/cpu.h"
#include "base/serializer.h"

#include <evocade/optimizer.h>

/* A method's state is one struct whose first member is an evc_optimizer. Its options are fields of
 * that struct. Every callback runs in the default floating-point mode. */
typedef struct evc_method {
    evc_method_info info;
    size_t state_size; /* of the state struct */
    /* Initialises generation 0. The options are already set. */
    evc_status (*initialize)(void *self);
    /* Optional. Prepares the generation's members without changing serialized state. */
    void (*ask)(void *self);
    const void *(*get_member)(const void *self, size_t index, void *buffer);
    /* Optional, for a method that computes in double. Returns one weight of a member, unrounded. */
    double (*get_coordinate)(const void *self, size_t member, size_t index);
    /* Optional. Updates the state from the generation's fitness. */
    evc_status (*tell)(void *self, const double *fitness, const float *behaviours);
    /* Optional. Saves or loads the state. */
    void (*serialize)(void *self, evc_serializer *serializer);
    /* Optional. Archive cells are indexed in row-major order. */
    evc_elite (*get_elite)(const void *self, size_t cell);
} evc_method;

extern const evc_method evc_ga, evc_es, evc_cmaes, evc_neat, evc_map_elites, evc_random_search,
    evc_snes, evc_pgpe, evc_ars, evc_cma_mae;

typedef enum evc_stop_reason {
    EVC_NOT_STOPPED,
    EVC_STOP_CONVERGED,
    EVC_STOP_DIVERGED,
    EVC_STOP_ILL_CONDITIONED,
    EVC_STOP_FLAT,
    EVC_STOP_STAGNATED,
    EVC_STOP_COUNT,
} evc_stop_reason;

typedef struct evc_allocation evc_allocation;
typedef struct evc_search_space evc_search_space;

struct evc_optimizer {
    const evc_method *method;
    evc_problem problem;     /* problem.start points to an owned copy */
    evc_search_space *space; /* null if genomes are the method's own floats */
    evc_settings settings;
    int32_t population; /* the option's value */
    int64_t generation;
    bool asked;

    /* Set by the method. The first two default to the population and a vector genome's size. */
    size_t member_count;
    size_t genome_capacity; /* in bytes */
    evc_stop_reason stop;
    const float *mean;
    const double *precise_mean; /* of a method that computes in double */
    int archive_side;

    evc_allocation *allocations; /* a linked list */
    size_t allocated_bytes;      /* in a component, including its owner's */
    const char *owner_name;      /* the method that the caller created, for messages */
    evc_status memory_status;
    evc_optimizer *components, *next_component; /* a linked list */
};

#define EVC_POPULATION_OPTION(preset, min, help) \
    EVC_NUMBER(evc_optimizer, population, preset, min, EVC_MAX_POPULATION, help)

/* Returns zeroed, aligned memory owned by the optimiser, and frees `previous` unless it is null.
 * After a failure every call returns null, so a method may allocate everything and then check
 * memory_status once. */
void *evc_optimizer_alloc(evc_optimizer *optimizer, void *previous, size_t count, size_t size);

#define EVC_ALLOC(optimizer, array, count) \
    ((array) = evc_optimizer_alloc(optimizer, array, count, sizeof *(array)))

void evc_free_allocations(evc_optimizer *optimizer);

/* Creates an optimiser that `owner` destroys, and whose memory counts toward the owner's limit. */
evc_status evc_create_component(evc_optimizer *owner, const evc_method *method,
                                const evc_problem *problem, evc_pairs options,
                                evc_optimizer **component);

typedef enum evc_stream_purpose {
    EVC_STREAM_INITIAL,
    EVC_STREAM_NOISE,
    EVC_STREAM_VARIATION,
} evc_stream_purpose;

/* Opens the current generation's random stream for `purpose` and a member or chunk `index`. */
static inline evc_stream evc_open_optimizer_stream(const evc_optimizer *optimizer,
                                                   evc_stream_purpose purpose, size_t index) {
    return evc_stream_open(optimizer->problem.seed, EVC_FOR_OPTIMIZER + purpose,
                           (uint32_t)optimizer->generation, (uint32_t)index);
}

/* Writes problem.start to `point` if there is one, and otherwise samples N(0, spread^2). */
void evc_get_initial_point(const evc_optimizer *optimizer, float spread, float *point);

/* Returns a coordinate of the caller's problem->start, in either type. */
static inline double evc_get_start_coordinate(const evc_problem *problem, size_t index) {
    return problem->float64 ? ((const double *)problem->start)[index]
                            : ((const float *)problem->start)[index];
}

/* Writes the method's member `index` to `genome`. */
void evc_copy_member(const evc_optimizer *optimizer, size_t index, float *genome);

/* Returns count * fraction, rounded, and at least 1. */
static inline size_t evc_count_fraction(size_t count, float fraction) {
    size_t rounded = (size_t)((double)count * fraction + 0.5);
    return rounded ? rounded : 1;
}

/* Calls task(context, first, end) on ranges that partition [0, count), each starting at a multiple
 * of `grain`. `cost` estimates the multiplications per item; small jobs run serially.
 */
void evc_run_parallel_ranges(const evc_optimizer *optimizer, size_t count, size_t grain,
                             size_t cost, void (*task)(void *context, size_t first, size_t end),
                             void *context);
