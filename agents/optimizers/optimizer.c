/* The ask/tell front end: validates arguments and dispatches to a method. */
#include "agents/optimizers/space.h"
#include "base/hash.h"
#include "base/text.h"

#include <math.h>

static const evc_method *const methods[] = {
    &evc_ga,   &evc_es,   &evc_cmaes, &evc_neat,   &evc_map_elites, &evc_random_search,
    &evc_snes, &evc_pgpe, &evc_ars,   &evc_cma_mae};
static constexpr int METHOD_COUNT = EVC_COUNT_OF(methods);

const evc_method_info *evc_method_at(int index) {
    return index >= 0 && index < METHOD_COUNT ? &methods[index]->info : nullptr;
}

evc_status evc_method_find(const char *name, const evc_method_info **method) {
    const char *names[METHOD_COUNT + 1] = {};
    *method = nullptr;
    for (int i = 0; i < METHOD_COUNT; i++) {
        names[i] = methods[i]->info.name;
        if (evc_is_same_name(evc_trim_span(evc_make_span(name)), names[i])) {
            *method = &methods[i]->info;
            return EVC_OK;
        }
    }
    return evc_fail_unknown("method", name, names);
}

static evc_status check_vector_problem(const evc_problem *problem) {
    if (problem->dimensions < 1 || problem->dimensions > EVC_MAX_WEIGHTS) {
        return evc_fail(EVC_BAD_ARGUMENT, "dimensions must be in 1..%d, not %zu", EVC_MAX_WEIGHTS,
                        problem->dimensions);
    }
    if (!problem->start) {
        return EVC_OK;
    }
    if (problem->start_size != problem->dimensions * evc_get_coordinate_size(problem)) {
        return evc_fail(EVC_BAD_ARGUMENT, "start_size is %zu bytes, but the genome has %zu %s",
                        problem->start_size, problem->dimensions,
                        problem->float64 ? "doubles" : "floats");
    }
    for (size_t i = 0; i < problem->dimensions; i++) {
        if (!isfinite(evc_get_start_coordinate(problem, i))) {
            return evc_fail(EVC_BAD_ARGUMENT, "start[%zu] is not finite", i);
        }
    }
    return EVC_OK;
}

static evc_status initialize_optimizer(evc_optimizer *optimizer, evc_pairs options) {
    const evc_method_info *info = &optimizer->method->info;
    EVC_TRY(evc_options_preset(info->options, optimizer));
    EVC_TRY(evc_options_apply(info->options, info->name, options, optimizer));
    EVC_TRY(evc_settings_record(&optimizer->settings, info->options, optimizer));
    if (optimizer->problem.start) {
        void *copy = evc_optimizer_alloc(optimizer, nullptr, optimizer->problem.start_size, 1);
        EVC_TRY(optimizer->memory_status);
        optimizer->problem.start =
            memcpy(copy, optimizer->problem.start, optimizer->problem.start_size);
    }
    const evc_problem *problem = &optimizer->problem;
    if (!info->graphs) {
        EVC_TRY(check_vector_problem(problem));
    }
    optimizer->member_count = (size_t)optimizer->population;
    optimizer->genome_capacity = problem->dimensions * evc_get_coordinate_size(problem);
    if (!evc_needs_search_space(problem)) {
        return optimizer->method->initialize(optimizer);
    }
    if (info->graphs) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "%s evolves graphs, so it takes no bounds, per-coordinate sigma or float64",
                        info->name);
    }
    EVC_TRY(evc_space_create(optimizer));
    EVC_TRY(optimizer->method->initialize(optimizer));
    EVC_TRY(evc_space_allocate_outputs(optimizer));
    evc_space_update_mean(optimizer);
    return EVC_OK;
}

/* `owner` is null unless the optimiser is a component. */
static evc_status create_optimizer(const evc_optimizer *owner, const evc_method *method,
                                   const evc_problem *problem, evc_pairs options,
                                   evc_optimizer **optimizer) {
    evc_optimizer *created = calloc(1, method->state_size);
    if (!created) {
        return evc_out_of_memory();
    }
    created->method = method;
    created->problem = *problem;
    created->owner_name = owner ? owner->owner_name : method->info.name;
    created->allocated_bytes = owner ? owner->allocated_bytes : 0;
    evc_float_mode mode = evc_enter_default_float_mode();
    evc_status status = initialize_optimizer(created, options);
    evc_restore_float_mode(mode);
    if (status == EVC_OK) {
        *optimizer = created;
    } else {
        evc_optimizer_destroy(created);
    }
    return status;
}

evc_status evc_optimizer_create(const char *method, const evc_problem *problem, evc_pairs options,
                                evc_optimizer **optimizer) {
    *optimizer = nullptr;
    const evc_method_info *info;
    EVC_TRY(evc_method_find(method, &info));
    return create_optimizer(nullptr, (const evc_method *)info, problem, options, optimizer);
}

evc_status evc_create_component(evc_optimizer *owner, const evc_method *method,
                                const evc_problem *problem, evc_pairs options,
                                evc_optimizer **component) {
    EVC_TRY(create_optimizer(owner, method, problem, options, component));
    (*component)->next_component = owner->components;
    owner->components = *component;
    owner->allocated_bytes = (*component)->allocated_bytes;
    return EVC_OK;
}

void evc_optimizer_destroy(evc_optimizer *optimizer) {
    if (!optimizer) {
        return;
    }
    while (optimizer->components) {
        evc_optimizer *component = optimizer->components;
        optimizer->components = component->next_component;
        evc_optimizer_destroy(component);
    }
    evc_free_allocations(optimizer);
    evc_settings_free(&optimizer->settings);
    free(optimizer);
}

evc_pairs evc_optimizer_settings(const evc_optimizer *optimizer) {
    return evc_settings_pairs(&optimizer->settings);
}

int64_t evc_optimizer_generation(const evc_optimizer *optimizer) {
    return optimizer->generation;
}

const float *evc_optimizer_mean(const evc_optimizer *optimizer) {
    return optimizer->space ? evc_space_get_mean(optimizer->space) : optimizer->mean;
}

const double *evc_optimizer_get_float64_mean(const evc_optimizer *optimizer) {
    return optimizer->problem.float64 ? evc_space_get_precise_mean(optimizer->space) : nullptr;
}

const char *evc_optimizer_stopped(const evc_optimizer *optimizer) {
    static const char *const reasons[EVC_STOP_COUNT] = {
        [EVC_STOP_CONVERGED] = "converged: the step size is below the genome's precision",
        [EVC_STOP_DIVERGED] = "diverged: the step size grew without bound",
        [EVC_STOP_ILL_CONDITIONED] = "ill-conditioned: the covariance matrix is nearly singular",
        [EVC_STOP_FLAT] = "flat fitness: the better half of the members have the same fitness",
        [EVC_STOP_STAGNATED] = "stagnated: the best and the median fitness no longer improve",
    };
    return optimizer->memory_status == EVC_OK ? reasons[optimizer->stop] : "out of memory";
}

static const void *get_member(const void *source, size_t index, void *buffer) {
    const evc_optimizer *optimizer = source;
    evc_float_mode mode = evc_enter_default_float_mode();
    const void *genome = buffer;
    if (optimizer->space) {
        evc_space_write_member(optimizer, index, buffer);
    } else {
        genome = optimizer->method->get_member(optimizer, index, buffer);
    }
    evc_restore_float_mode(mode);
    return genome;
}

evc_status evc_optimizer_ask(evc_optimizer *optimizer, evc_members *members) {
    const char *reason = evc_optimizer_stopped(optimizer);
    if (reason) {
        return evc_fail(EVC_BAD_ORDER, "%s has stopped (%s)", optimizer->method->info.name, reason);
    }
    if (!optimizer->asked) {
        evc_float_mode mode = evc_enter_default_float_mode();
        if (optimizer->method->ask) {
            optimizer->method->ask(optimizer);
        }
        evc_restore_float_mode(mode);
        optimizer->asked = true;
    }
    *members = (evc_members){.count = optimizer->member_count,
                             .capacity = optimizer->genome_capacity,
                             .get = get_member,
                             .source = optimizer};
    return EVC_OK;
}

size_t evc_optimizer_genome_size(const evc_optimizer *optimizer, const void *genome) {
    if (!optimizer->method->info.graphs) {
        return optimizer->genome_capacity;
    }
    evc_graph graph;
    memcpy(&graph, genome, sizeof graph);
    return evc_graph_size(graph);
}

evc_status evc_optimizer_tell(evc_optimizer *optimizer, const double *fitness,
                              const float *behaviours) {
    const evc_method *method = optimizer->method;
    if (!optimizer->asked) {
        return evc_fail(EVC_BAD_ORDER, "each tell must follow an ask");
    }
    if (method->info.needs_behaviours && !behaviours) {
        return evc_fail(EVC_BAD_ARGUMENT, "%s requires two behaviours per member",
                        method->info.name);
    }
    evc_float_mode mode = evc_enter_default_float_mode();
    evc_status status = method->tell ? method->tell(optimizer, fitness, behaviours) : EVC_OK;
    if (optimizer->space) {
        evc_space_update_mean(optimizer);
    }
    evc_restore_float_mode(mode);
    optimizer->asked = false;
    optimizer->generation++;
    return status;
}

/* Hashes the method, problem and settings. A checkpoint loads only where the hash matches. */
static uint64_t compute_fingerprint(const evc_optimizer *optimizer) {
    const evc_method_info *info = &optimizer->method->info;
    const evc_problem *problem = &optimizer->problem;
    uint64_t shape = info->graphs ? (uint64_t)problem->inputs << 32 | (uint64_t)problem->outputs
                                  : problem->dimensions;
    const uint64_t fields[] = {(uint64_t)info->version, problem->seed, shape};
    uint64_t hash = evc_hash_bytes(evc_hash_text(0, info->name), fields, sizeof fields);
    for (evc_pairs pair = evc_optimizer_settings(optimizer); *pair; pair++) {
        hash = evc_hash_text(hash, *pair);
    }
    return optimizer->space ? evc_space_hash(optimizer, hash) : hash;
}

static void serialize(void *state, evc_serializer *serializer) {
    evc_optimizer *optimizer = state;
    uint64_t expected_fingerprint = compute_fingerprint(optimizer);
    uint64_t stored_fingerprint = expected_fingerprint;
    uint32_t stop = optimizer->stop;
    evc_serialize_bytes(serializer, &stored_fingerprint, sizeof stored_fingerprint);
    evc_serialize_bytes(serializer, &optimizer->generation, sizeof optimizer->generation);
    evc_serialize_count(serializer, &stop, EVC_STOP_COUNT - 1);
    if (!evc_serializer_require(serializer, stored_fingerprint == expected_fingerprint &&
                                                optimizer->generation >= 0 &&
                                                optimizer->generation < INT64_MAX / 2)) {
        return;
    }
    if (serializer->loading) {
        optimizer->stop = (evc_stop_reason)stop;
    }
    if (optimizer->method->serialize) {
        optimizer->method->serialize(optimizer, serializer);
    }
}

evc_status evc_optimizer_save(const evc_optimizer *optimizer, void **bytes, size_t *size) {
    if (optimizer->memory_status != EVC_OK) {
        return evc_out_of_memory();
    }
    return evc_serializer_save(serialize, optimizer, bytes, size);
}

evc_status evc_optimizer_load(evc_optimizer *optimizer, const void *bytes, size_t size) {
    optimizer->asked = false;
    evc_float_mode mode = evc_enter_default_float_mode();
    evc_status status = evc_serializer_load(serialize, optimizer, bytes, size);
    if (optimizer->space && status == EVC_OK) {
        evc_space_update_mean(optimizer);
    }
    evc_restore_float_mode(mode);
    return status;
}

int evc_optimizer_archive_side(const evc_optimizer *optimizer) {
    return optimizer->archive_side;
}

evc_elite evc_optimizer_elite(const evc_optimizer *optimizer, int column, int row) {
    int side = optimizer->archive_side;
    if (column < 0 || column >= side || row < 0 || row >= side) {
        return (evc_elite){};
    }
    size_t cell = (size_t)row * (size_t)side + (size_t)column;
    evc_elite elite = optimizer->method->get_elite(optimizer, cell);
    if (optimizer->space && elite.genome) {
        evc_float_mode mode = evc_enter_default_float_mode();
        elite = evc_space_map_elite(optimizer, cell, elite);
        evc_restore_float_mode(mode);
    }
    return elite;
}
