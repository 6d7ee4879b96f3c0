/* Optimisers with a common ask/tell interface. Fitness is maximised, and NaN ranks last.
 *
 *     evc_optimizer_create("cmaes", &problem, EVC_PAIRS("sigma=0.5"), &optimizer);
 *     while (!evc_optimizer_stopped(optimizer)) {
 *         evc_optimizer_ask(optimizer, &members);
 *         ... fitness[i] = evaluate(members.get(members.source, i, buffer)) ...
 *         evc_optimizer_tell(optimizer, fitness, NULL);
 *     }
 *
 * The same seed, settings and fitness values give the same genomes on every machine. */
#ifndef EVOCADE_OPTIMIZER_H
#define EVOCADE_OPTIMIZER_H

#include <evocade/rollout.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { EVC_MAX_POPULATION = 1 << 20 };
/* Max memory of one optimiser. A configuration that needs more is rejected. */
#define EVC_MAX_OPTIMIZER_BYTES ((size_t)2 << 30)

typedef struct evc_method_info {
    const char *name;
    int version; /* incremented when a seed's genomes change */
    const char *summary;
    const evc_option *options; /* each method has "population" */
    bool graphs;               /* evolves graph genomes, not vectors of floats */
    bool needs_behaviours;
} evc_method_info;

/* Returns the method at `index`, or NULL past the last one. */
const evc_method_info *evc_method_at(int index);
evc_status evc_method_find(const char *name, const evc_method_info **method);

typedef struct evc_problem {
    uint64_t seed;
    size_t dimensions;   /* coordinates of a genome; unused for graphs */
    int inputs, outputs; /* graph genomes only */
    const void *start;   /* initial genome, which is copied; or NULL */
    size_t start_size;
    evc_behaviour behaviours[2]; /* bounds, for methods with needs_behaviours */
    evc_pool *pool;              /* may be NULL; otherwise it must outlive the optimiser */

    /* For general problems with vector genomes. Each array is NULL or has `dimensions` values,
     * which are copied. With any of these fields, the method searches offsets from `start`, or from
     * the centre of the bounds, so weight decay is toward that point. */
    const double *low, *high; /* inclusive bounds of every genome; they may be infinite */
    const double *scales;     /* each coordinate's factor of sigma and of every other step size */
    /* `start`, members and elites are doubles. cmaes computes in double throughout; the other
     * methods store their offsets as floats. */
    bool float64;
} evc_problem;

typedef struct evc_optimizer evc_optimizer;

evc_status evc_optimizer_create(const char *method, const evc_problem *problem, evc_pairs options,
                                evc_optimizer **optimizer);
void evc_optimizer_destroy(evc_optimizer *optimizer);

/* Returns the effective value of every option. */
evc_pairs evc_optimizer_settings(const evc_optimizer *optimizer);
/* Returns the number of completed tells. */
int64_t evc_optimizer_generation(const evc_optimizer *optimizer);
/* Returns the termination reason, or NULL while the optimiser can continue. */
const char *evc_optimizer_stopped(const evc_optimizer *optimizer);

/* Returns the current generation's members, valid until the next tell. A repeated ask returns the
 * same members. members->count may change between generations. */
evc_status evc_optimizer_ask(evc_optimizer *optimizer, evc_members *members);
/* Returns the size in bytes of `genome`, one of this optimiser's members. */
size_t evc_optimizer_genome_size(const evc_optimizer *optimizer, const void *genome);
/* `fitness` has one value per member. `behaviours` has two per member, or is NULL. */
evc_status evc_optimizer_tell(evc_optimizer *optimizer, const double *fitness,
                              const float *behaviours);

/* Returns the mean of the search distribution as `dimensions` floats, valid until the next tell, or
 * NULL if the method has no mean. */
const float *evc_optimizer_mean(const evc_optimizer *optimizer);
/* The same as doubles, or NULL unless the problem has float64. */
const double *evc_optimizer_get_float64_mean(const evc_optimizer *optimizer);

/* Serializes the state after the latest tell into *bytes, which the caller frees. */
evc_status evc_optimizer_save(const evc_optimizer *optimizer, void **bytes, size_t *size);
/* Loads saved state into an optimiser created with the same method, problem and settings. Corrupt
 * data is rejected, after which the optimiser can only be destroyed. */
evc_status evc_optimizer_load(evc_optimizer *optimizer, const void *bytes, size_t size);

/* ---- The archive of map-elites and cma-mae: a square grid over the two behaviours ---- */

typedef struct evc_elite {
    const void *genome; /* NULL in an empty cell; valid until the next tell */
    size_t size;
    double fitness;
    int64_t generation; /* zero-based generation in which the genome was evaluated */
} evc_elite;

/* Returns the number of cells per axis, or 0 if the method has no archive. */
int evc_optimizer_archive_side(const evc_optimizer *optimizer);
/* `column` indexes the first behaviour and `row` the second. An out-of-range cell is empty. */
evc_elite evc_optimizer_elite(const evc_optimizer *optimizer, int column, int row);

#ifdef __cplusplus
}
#endif
#endif
