/* CMA-MAE (Fontaine and Nikolaidis, 2023, "Covariance matrix adaptation MAP-annealing"). Each
 * emitter is a CMA-ES that maximises a member's improvement over its cell's threshold. A threshold
 * anneals toward the fitness of the members that exceed it. */
#include "agents/optimizers/archive.h"
#include "agents/optimizers/cmaes.h"
#include "agents/optimizers/elements.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

/* The paper's population size per emitter. */
static constexpr size_t DEFAULT_EMITTER_SIZE = 36;
/* An emitter restarts once its members' improvements differ by less than this. */
static constexpr double MIN_IMPROVEMENT_RANGE = 1e-12;

typedef struct threshold_update {
    double fitness_sum;
    double retained_fraction; /* (1 - archive_rate)^count */
    uint32_t count;           /* of this generation's members that exceed the threshold */
} threshold_update;

typedef struct cma_mae_state {
    evc_elite_archive archive;
    int32_t emitters, covariance;
    double sigma, archive_rate, min_threshold, spread;

    double *thresholds; /* by cell */
    size_t emitter_count;
    evc_optimizer **emitter_list;

    threshold_update *updates; /* by cell */
    uint32_t *member_cells;
    double *improvements; /* by member */
} cma_mae_state;

/* The population is split among the emitters in consecutive ranges of nearly equal size. */
static size_t get_first_member(const cma_mae_state *mae, size_t emitter) {
    return (emitter * mae->archive.base.member_count + mae->emitter_count - 1) / mae->emitter_count;
}

static evc_status create_emitter(cma_mae_state *mae, size_t index) {
    evc_optimizer *optimizer = &mae->archive.base;
    evc_stream stream = evc_open_optimizer_stream(optimizer, EVC_STREAM_INITIAL, index);
    evc_problem problem = {.seed = evc_draw_key(&stream),
                           .dimensions = optimizer->problem.dimensions,
                           .start = optimizer->problem.start,
                           .start_size = optimizer->problem.start_size};
    char population[32];
    snprintf(population, sizeof population, "population=%zu",
             get_first_member(mae, index + 1) - get_first_member(mae, index));
    evc_settings settings = {};
    evc_status status = evc_settings_add(
        &settings, EVC_PAIRS(population, "active=false", "restarts=0", "tolerance=0"));
    for (evc_pairs key = EVC_PAIRS("sigma", "covariance", "spread"); *key && status == EVC_OK;
         key++) {
        status = evc_settings_set(&settings, *key,
                                  evc_pairs_get(evc_optimizer_settings(optimizer), *key));
    }
    if (status == EVC_OK) {
        status = evc_create_component(optimizer, &evc_cmaes, &problem,
                                      evc_settings_pairs(&settings), &mae->emitter_list[index]);
    }
    evc_settings_free(&settings);
    return status;
}

static evc_status initialize(void *self) {
    cma_mae_state *mae = self;
    evc_optimizer *optimizer = &mae->archive.base;
    size_t cell_count = evc_archive_count_cells(&mae->archive);
    mae->emitter_count =
        mae->emitters ? (size_t)mae->emitters
                      : evc_count_fraction(optimizer->member_count, 1.0f / DEFAULT_EMITTER_SIZE);
    if (optimizer->member_count < 2 * mae->emitter_count) {
        return evc_fail(EVC_BAD_ARGUMENT, "population (%d) must be at least twice emitters (%d)",
                        optimizer->population, mae->emitters);
    }
    EVC_ALLOC(optimizer, mae->thresholds, cell_count);
    EVC_ALLOC(optimizer, mae->updates, cell_count);
    EVC_ALLOC(optimizer, mae->emitter_list, mae->emitter_count);
    EVC_ALLOC(optimizer, mae->member_cells, optimizer->member_count);
    EVC_ALLOC(optimizer, mae->improvements, optimizer->member_count);
    EVC_TRY(evc_archive_initialize(&mae->archive));
    for (size_t i = 0; i < cell_count; i++) {
        mae->thresholds[i] = mae->min_threshold;
    }
    for (size_t i = 0; i < mae->emitter_count; i++) {
        EVC_TRY(create_emitter(mae, i));
    }
    return EVC_OK;
}

static void run_for_each_emitter(cma_mae_state *mae, void (*task)(void *, size_t, size_t)) {
    size_t dimensions = mae->archive.base.problem.dimensions;
    evc_run_parallel_ranges(&mae->archive.base, mae->emitter_count, 1,
                            get_first_member(mae, 1) * dimensions * (dimensions + 32), task, mae);
}

static void sample_emitters(void *self, size_t first, size_t end) {
    const cma_mae_state *mae = self;
    for (size_t i = first; i < end; i++) {
        evc_cmaes.ask(mae->emitter_list[i]);
    }
}

static void ask(void *self) {
    run_for_each_emitter(self, sample_emitters);
}

static const void *get_member(const void *self, size_t index, void *buffer) {
    const cma_mae_state *mae = self;
    size_t emitter = index * mae->emitter_count / mae->archive.base.member_count;
    return evc_cmaes.get_member(mae->emitter_list[emitter], index - get_first_member(mae, emitter),
                                buffer);
}

/* Improvements are relative to the thresholds before this generation. */
static void compute_improvements(cma_mae_state *mae, const double *fitness,
                                 const float *behaviours) {
    for (size_t i = 0; i < mae->archive.base.member_count; i++) {
        uint32_t cell = evc_archive_find_cell(&mae->archive, fitness[i], behaviours + 2 * i);
        mae->member_cells[i] = cell;
        mae->improvements[i] = cell == EVC_NO_INDEX ? NAN : fitness[i] - mae->thresholds[cell];
        if (mae->improvements[i] > 0) {
            threshold_update *update = &mae->updates[cell];
            update->retained_fraction =
                (update->count ? update->retained_fraction : 1) * (1 - mae->archive_rate);
            update->fitness_sum += fmin(fitness[i], FLT_MAX);
            update->count++;
        }
    }
}

/* The paper's batch rule, which does not depend on the order of a cell's members. */
static void update_thresholds(cma_mae_state *mae) {
    for (size_t i = 0; i < mae->archive.base.member_count; i++) {
        uint32_t cell = mae->member_cells[i];
        if (cell == EVC_NO_INDEX || !mae->updates[cell].count) {
            continue;
        }
        threshold_update update = mae->updates[cell];
        mae->thresholds[cell] = update.retained_fraction * mae->thresholds[cell] +
                                (1 - update.retained_fraction) * update.fitness_sum / update.count;
        mae->updates[cell] = (threshold_update){};
    }
}

static bool has_flat_improvements(const double *improvements, size_t count) {
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        low = improvements[i] < low ? improvements[i] : low;
        high = improvements[i] > high ? improvements[i] : high;
    }
    return !(high - low >= MIN_IMPROVEMENT_RANGE);
}

static void update_emitters(void *self, size_t first, size_t end) {
    const cma_mae_state *mae = self;
    for (size_t i = first; i < end; i++) {
        evc_optimizer *emitter = mae->emitter_list[i];
        const double *improvements = mae->improvements + get_first_member(mae, i);
        (void)evc_cmaes.tell(emitter, improvements, nullptr); /* only its own restarts can fail */
        emitter->generation++;
        if (emitter->stop || has_flat_improvements(improvements, emitter->member_count)) {
            evc_stream stream =
                evc_open_optimizer_stream(&mae->archive.base, EVC_STREAM_VARIATION, i);
            evc_restart_cmaes(emitter, mae->archive.elite_count
                                           ? evc_archive_sample_elite(&mae->archive, &stream)
                                           : nullptr);
        }
    }
}

static evc_status tell(void *self, const double *fitness, const float *behaviours) {
    cma_mae_state *mae = self;
    compute_improvements(mae, fitness, behaviours);
    update_thresholds(mae);
    evc_archive_insert_members(&mae->archive, fitness, behaviours);
    run_for_each_emitter(mae, update_emitters);
    return EVC_OK;
}

static void serialize(void *self, evc_serializer *serializer) {
    const double max_threshold = 2.0 * FLT_MAX;
    cma_mae_state *mae = self;
    evc_archive_serialize(self, serializer);
    evc_serialize_doubles(serializer, mae->thresholds, evc_archive_count_cells(&mae->archive),
                          -max_threshold, max_threshold);
    for (size_t i = 0; i < mae->emitter_count; i++) {
        if (serializer->loading) {
            mae->emitter_list[i]->generation = mae->archive.base.generation;
        }
        evc_cmaes.serialize(mae->emitter_list[i], serializer);
    }
}

static const evc_option option_table[] = {
    {EVC_POPULATION_OPTION("540", 2, "members per generation, of all emitters together")},
    {EVC_NUMBER(cma_mae_state, emitters, "0", 0, 1024,
                "number of CMA-ES instances; 0 means one per 36 members")},
    {EVC_GRID_OPTION},
    {EVC_NUMBER(cma_mae_state, sigma, "0.5", 1e-12, 1e6, "initial step size of an emitter")},
    {EVC_NUMBER(cma_mae_state, archive_rate, "0.01", 0, 1,
                "learning rate of a cell's threshold; 0 gives CMA-ES, and 1 gives CMA-ME")},
    {EVC_NUMBER(cma_mae_state, min_threshold, "0", -1e30, 1e30,
                "initial threshold of every cell: the lowest fitness of interest")},
    {EVC_COVARIANCE_OPTION(cma_mae_state)},
    {EVC_NUMBER(cma_mae_state, spread, "0.1", 0, 1e6,
                "standard deviation of an emitter's initial mean")},
    {},
};

const evc_method evc_cma_mae = {
    .info = {.name = "cma-mae",
             .version = 1,
             .summary = "CMA-MAE: quality diversity with CMA-ES emitters",
             .options = option_table,
             .needs_behaviours = true},
    .state_size = sizeof(cma_mae_state),
    .initialize = initialize,
    .ask = ask,
    .get_member = get_member,
    .tell = tell,
    .serialize = serialize,
    .get_elite = evc_archive_get_elite,
};
