/* Adapts <evocade/optimizer.h> to the ask/tell learner's callbacks. */
#include "experiments/training/ask_tell.h"

static evc_status create_optimizer(const evc_learner_type *type, const evc_problem *problem,
                                   evc_pairs options, void **result) {
    evc_optimizer *optimizer;
    EVC_TRY(evc_optimizer_create(type->info->name, problem, options, &optimizer));
    *result = optimizer;
    return EVC_OK;
}

static void destroy_optimizer(void *optimizer) {
    evc_optimizer_destroy(optimizer);
}

static evc_status ask_members(void *optimizer, evc_members *members) {
    return evc_optimizer_ask(optimizer, members);
}

static size_t get_genome_size(const void *optimizer, const void *genome) {
    return evc_optimizer_genome_size(optimizer, genome);
}

static evc_status tell_fitness(void *optimizer, const double *fitness, const float *behaviours,
                               bool *stopped) {
    EVC_TRY(evc_optimizer_tell(optimizer, fitness, behaviours));
    *stopped = evc_optimizer_stopped(optimizer) != nullptr;
    return EVC_OK;
}

static evc_status save_optimizer(const void *optimizer, void **bytes, size_t *size) {
    return evc_optimizer_save(optimizer, bytes, size);
}

static evc_status load_optimizer(void *optimizer, const void *bytes, size_t size) {
    return evc_optimizer_load(optimizer, bytes, size);
}

static const float *get_mean(const void *optimizer) {
    return evc_optimizer_mean(optimizer);
}

static int get_archive_side(const void *optimizer) {
    return evc_optimizer_archive_side(optimizer);
}

static evc_elite get_elite(const void *optimizer, int column, int row) {
    return evc_optimizer_elite(optimizer, column, row);
}

const evc_ask_tell_ops evc_builtin_optimizer_ops = {
    .create = create_optimizer,
    .destroy = destroy_optimizer,
    .ask = ask_members,
    .get_genome_size = get_genome_size,
    .tell = tell_fitness,
    .save = save_optimizer,
    .load = load_optimizer,
    .get_mean = get_mean,
    .get_archive_side = get_archive_side,
    .get_elite = get_elite,
};
