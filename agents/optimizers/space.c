/* Bounds follow Hansen's box transformation in pycma. It is the identity except within a margin of
 * each bound, where it is a parabola whose vertex is on the bound, and it is mirrored about that
 * vertex. An optimum on a bound thus becomes a smooth one, and no sample is rejected or penalised.
 */
#include "agents/optimizers/space.h"

#include "base/hash.h"

#include <float.h>
#include <math.h>

static constexpr double MIN_SCALE = 1e-100;
static constexpr double MAX_SCALE = 1e100;
/* A margin is at most these fractions of the interval and of the initial standard deviation. */
static constexpr double MARGIN_PER_WIDTH = 0.05;
static constexpr double MARGIN_PER_SIGMA = 0.25;

typedef struct coordinate_map {
    double origin, scale;
    double low, high; /* finite, and representable in the problem's type */
    double margin;
} coordinate_map;

struct evc_search_space {
    coordinate_map *maps;
    float *mean;
    double *precise_mean;
    char *elites; /* by cell */
};

static double clamp(double value, double low, double high) {
    return value > low ? value < high ? value : high : low;
}

static double map_offset(const coordinate_map *map, double offset) {
    double value = map->origin + map->scale * offset;
    double low_vertex = map->low - map->margin;
    double high_vertex = map->high + map->margin;
    if (value < low_vertex || value > high_vertex) {
        double period = 2 * (high_vertex - low_vertex);
        /* fmod is exact, so its result is the same in every C library. */
        double excess = fmod(value < low_vertex ? low_vertex - value : value - high_vertex, period);
        excess = excess > period / 2 ? period - excess : excess;
        value = value < low_vertex ? low_vertex + excess : high_vertex - excess;
    }
    if (value < map->low + map->margin) {
        value = map->low + (value - low_vertex) * (value - low_vertex) / (4 * map->margin);
    } else if (value > map->high - map->margin) {
        value = map->high - (high_vertex - value) * (high_vertex - value) / (4 * map->margin);
    }
    return clamp(value, map->low, map->high);
}

/* Returns the origin at which an offset of zero maps to `value`. */
static double find_origin(const coordinate_map *map, double value) {
    if (value < map->low + map->margin) {
        return map->low - map->margin + 2 * sqrt(map->margin * (value - map->low));
    }
    if (value > map->high - map->margin) {
        return map->high + map->margin - 2 * sqrt(map->margin * (map->high - value));
    }
    return value;
}

static double round_to_type(const evc_problem *problem, double value) {
    return problem->float64 ? value : (float)value;
}

/* Returns the finite value of the problem's type that is nearest to `bound` on the side of
 * `direction`, so that rounding a genome never violates a bound. */
static double round_bound(const evc_problem *problem, double bound, float direction) {
    double max = problem->float64 ? DBL_MAX : FLT_MAX;
    double rounded = round_to_type(problem, clamp(bound, -max, max));
    bool is_outside = direction > 0 ? rounded < bound : rounded > bound;
    if (!is_outside) {
        return rounded;
    }
    return problem->float64 ? nextafter(rounded, direction) : nextafterf((float)rounded, direction);
}

static double get_sigma(const evc_optimizer *optimizer) {
    const evc_option *option = evc_option_find(optimizer->method->info.options, "sigma");
    const void *field = (const char *)optimizer + option->offset;
    return option->type == EVC_DOUBLE ? *(const double *)field : *(const float *)field;
}

static evc_status initialize_map(const evc_problem *problem, size_t index, double sigma,
                                 coordinate_map *map) {
    double low = problem->low ? problem->low[index] : -INFINITY;
    double high = problem->high ? problem->high[index] : INFINITY;
    *map = (coordinate_map){.scale = problem->scales ? problem->scales[index] : 1,
                            .low = round_bound(problem, low, INFINITY),
                            .high = round_bound(problem, high, -INFINITY)};
    if (!(low <= high && map->low <= map->high)) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "the bounds of coordinate %zu, %g..%g, contain no finite %s value", index,
                        low, high, problem->float64 ? "float64" : "float32");
    }
    if (!(map->scale >= MIN_SCALE && map->scale <= MAX_SCALE)) {
        return evc_fail(EVC_BAD_ARGUMENT, "scales[%zu] must be in %g..%g, not %g", index, MIN_SCALE,
                        MAX_SCALE, map->scale);
    }
    map->margin =
        fmin(MARGIN_PER_WIDTH * (map->high - map->low), MARGIN_PER_SIGMA * sigma * map->scale);
    double start = isfinite(low) && isfinite(high) ? low / 2 + high / 2 : 0;
    if (problem->start) {
        start = evc_get_start_coordinate(problem, index);
        if (start < round_to_type(problem, low) || start > round_to_type(problem, high)) {
            return evc_fail(EVC_BAD_ARGUMENT, "start[%zu] is %g, outside its bounds %g..%g", index,
                            start, low, high);
        }
    }
    map->origin = find_origin(map, clamp(start, map->low, map->high));
    return EVC_OK;
}

evc_status evc_space_create(evc_optimizer *optimizer) {
    evc_problem *problem = &optimizer->problem;
    EVC_ALLOC(optimizer, optimizer->space, 1);
    EVC_TRY(optimizer->memory_status);
    EVC_ALLOC(optimizer, optimizer->space->maps, problem->dimensions);
    EVC_TRY(optimizer->memory_status);
    double sigma = get_sigma(optimizer);
    for (size_t i = 0; i < problem->dimensions; i++) {
        EVC_TRY(initialize_map(problem, i, sigma, &optimizer->space->maps[i]));
    }
    problem->low = nullptr;
    problem->high = nullptr;
    problem->scales = nullptr;
    if (problem->start) {
        problem->start_size = problem->dimensions * sizeof(float);
        problem->start =
            evc_optimizer_alloc(optimizer, (void *)problem->start, problem->start_size, 1);
    }
    return optimizer->memory_status;
}

evc_status evc_space_allocate_outputs(evc_optimizer *optimizer) {
    evc_search_space *space = optimizer->space;
    size_t side = (size_t)optimizer->archive_side;
    if (optimizer->mean) {
        EVC_ALLOC(optimizer, space->mean, optimizer->problem.dimensions);
        EVC_ALLOC(optimizer, space->precise_mean, optimizer->problem.dimensions);
    }
    EVC_ALLOC(optimizer, space->elites, side * side * optimizer->genome_capacity);
    return optimizer->memory_status;
}

void evc_space_update_mean(const evc_optimizer *optimizer) {
    const evc_search_space *space = optimizer->space;
    for (size_t i = 0; optimizer->mean && i < optimizer->problem.dimensions; i++) {
        double offset = optimizer->precise_mean ? optimizer->precise_mean[i] : optimizer->mean[i];
        space->precise_mean[i] = map_offset(&space->maps[i], offset);
        space->mean[i] = (float)clamp(space->precise_mean[i], -FLT_MAX, FLT_MAX);
    }
}

const float *evc_space_get_mean(const evc_search_space *space) {
    return space->mean;
}

const double *evc_space_get_precise_mean(const evc_search_space *space) {
    return space->precise_mean;
}

static void write_coordinate(const evc_optimizer *optimizer, size_t index, double offset,
                             char *genome) {
    double value = map_offset(&optimizer->space->maps[index], offset);
    float rounded = (float)value;
    if (optimizer->problem.float64) {
        memcpy(genome + index * sizeof value, &value, sizeof value);
    } else {
        memcpy(genome + index * sizeof rounded, &rounded, sizeof rounded);
    }
}

/* The order is descending, so that `offsets` may be `genome` even when it is widened. */
static void map_genome(const evc_optimizer *optimizer, const float *offsets, void *genome) {
    for (size_t i = optimizer->problem.dimensions; i-- > 0;) {
        write_coordinate(optimizer, i, offsets[i], genome);
    }
}

void evc_space_write_member(const evc_optimizer *optimizer, size_t index, void *genome) {
    const evc_method *method = optimizer->method;
    if (!method->get_coordinate) {
        map_genome(optimizer, method->get_member(optimizer, index, genome), genome);
        return;
    }
    for (size_t i = 0; i < optimizer->problem.dimensions; i++) {
        write_coordinate(optimizer, i, method->get_coordinate(optimizer, index, i), genome);
    }
}

evc_elite evc_space_map_elite(const evc_optimizer *optimizer, size_t cell, evc_elite elite) {
    char *genome = optimizer->space->elites + cell * optimizer->genome_capacity;
    map_genome(optimizer, elite.genome, genome);
    elite.genome = genome;
    return elite;
}

double evc_get_resolution(const evc_optimizer *optimizer, size_t index, double offset) {
    double epsilon = optimizer->problem.float64 ? DBL_EPSILON : FLT_EPSILON;
    const coordinate_map *map = optimizer->space ? &optimizer->space->maps[index] : nullptr;
    double scaled_origin = map ? map->origin / map->scale : 0;
    return fmax(fabs(scaled_origin + offset) * epsilon, fabs(offset) * DBL_EPSILON);
}

uint64_t evc_space_hash(const evc_optimizer *optimizer, uint64_t hash) {
    return evc_hash_bytes(hash ^ optimizer->problem.float64, optimizer->space->maps,
                          optimizer->problem.dimensions * sizeof(coordinate_map));
}
