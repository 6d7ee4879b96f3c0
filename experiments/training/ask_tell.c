#include "experiments/training/ask_tell.h"
#include "base/array.h"
#include "base/clock.h"
#include "experiments/training/normalization.h"

typedef struct ask_tell_learner {
    evc_learner base;
    evc_learner_context context;
    const evc_ask_tell_ops *optimizer_ops;
    void *optimizer;
    evc_members members;
    EVC_ARRAY(uint64_t) seeds;
    EVC_ARRAY(evc_episode) episodes;
    EVC_ARRAY(double) fitness;
    EVC_ARRAY(float) behaviours; /* two for each member */
    evc_buffer genome_buffer;
    evc_normalization normalization;
    bool has_archive;
} ask_tell_learner;

static evc_status ask_members(ask_tell_learner *learner) {
    EVC_TRY(learner->optimizer_ops->ask(learner->optimizer, &learner->members));
    const size_t member_count = learner->members.count;
    if (member_count * learner->seeds.count > EVC_MAX_GENERATION_EPISODES) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "%zu members with %zu episodes each exceed the limit of %d episodes in a "
                        "generation",
                        member_count, learner->seeds.count, EVC_MAX_GENERATION_EPISODES);
    }
    return EVC_OK;
}

/* Successive generations cycle through a fixed level pool. */
static void select_seeds(ask_tell_learner *learner, int64_t generation) {
    const int pool_size = learner->context.config->train_levels;
    const uint64_t run_seed = learner->context.run->seed;
    const size_t seed_count = learner->seeds.count;
    for (size_t i = 0; i < seed_count; i++) {
        learner->seeds.items[i] =
            pool_size ? evc_get_pool_seed(run_seed, pool_size,
                                          (uint64_t)(generation - 1) * seed_count + i)
                      : evc_seed_pick(EVC_TRAINING, run_seed, (uint32_t)generation, (uint32_t)i);
    }
}

/* An archive's fitness values hold only under the statistics that they were measured with, so those
 * are fixed after one calibration pass. */
static bool is_collecting_statistics(const ask_tell_learner *learner) {
    const evc_normalizer *normalizer = learner->normalization.normalizer;
    return normalizer && !(learner->has_archive && normalizer->count > 0);
}

static evc_status evaluate_members(ask_tell_learner *learner) {
    const evc_learner_context *context = &learner->context;
    const size_t member_count = learner->members.count;
    EVC_TRY(EVC_ARRAY_RESIZE(&learner->episodes, member_count * learner->seeds.count));
    EVC_TRY(EVC_ARRAY_RESIZE(&learner->fitness, member_count));
    EVC_TRY(EVC_ARRAY_RESIZE(&learner->behaviours, 2 * member_count));
    evc_trial request = evc_make_training_request(context, learner->members, learner->seeds.items,
                                                  learner->seeds.count);
    request.normalization = learner->normalization.statistics;
    if (is_collecting_statistics(learner)) {
        EVC_TRY(evc_request_observation_sums(&learner->normalization, &request));
    }
    return evc_evaluate(context->evaluator, &request, learner->episodes.items);
}

/* Averages each member's episodes, counts the steps, and selects the first fittest member. */
static void aggregate_episodes(ask_tell_learner *learner, evc_iteration *iteration) {
    const size_t seed_count = learner->seeds.count;
    double *fitness = learner->fitness.items;
    size_t best_index = 0;
    int64_t steps = 0;
    for (size_t i = 0; i < learner->episodes.count; i++) {
        steps += learner->episodes.items[i].steps;
    }
    for (size_t member = 0; member < learner->members.count; member++) {
        const evc_member_means means = evc_average_episodes(
            learner->context.fitness, &learner->episodes.items[member * seed_count], seed_count);
        fitness[member] = means.fitness;
        memcpy(&learner->behaviours.items[2 * member], means.behaviours, sizeof means.behaviours);
        if (fitness[member] > fitness[best_index] || isnan(fitness[best_index])) {
            best_index = member;
        }
    }
    iteration->policy_index = best_index;
    iteration->steps += steps;
}

/* Requires `genome_buffer` to have the capacity of a member. */
static bool is_mean_first_member(ask_tell_learner *learner) {
    const evc_ask_tell_ops *ops = learner->optimizer_ops;
    const float *mean = ops->get_mean ? ops->get_mean(learner->optimizer) : nullptr;
    if (!mean) {
        return false;
    }
    const void *first =
        learner->members.get(learner->members.source, 0, learner->genome_buffer.items);
    return memcmp(first, mean, ops->get_genome_size(learner->optimizer, first)) == 0;
}

static evc_status run_iteration(evc_learner *base, int64_t generation, evc_iteration *iteration) {
    ask_tell_learner *learner = (ask_tell_learner *)base;
    double mark = evc_get_time();
    EVC_TRY(ask_members(learner));
    evc_accumulate_time(&mark, &iteration->optimizer_seconds);
    select_seeds(learner, generation);
    if (learner->has_archive && is_collecting_statistics(learner)) {
        EVC_TRY(evaluate_members(learner));
        aggregate_episodes(learner, iteration);
        evc_update_normalization(&learner->normalization, learner->episodes.items);
    }
    EVC_TRY(evaluate_members(learner));
    aggregate_episodes(learner, iteration);

    const evc_members members = evc_append_normalization(&learner->normalization, learner->members);
    EVC_TRY(evc_buffer_resize(&learner->genome_buffer, members.capacity));
    /* The fittest member is a maximum over noisy evaluations, and usually worse than the mean. */
    if (is_mean_first_member(learner)) {
        iteration->policy_index = 0;
    }
    const void *policy =
        members.get(members.source, iteration->policy_index, learner->genome_buffer.items);
    iteration->policy = (evc_genome_view){
        .data = policy,
        .size = learner->optimizer_ops->get_genome_size(learner->optimizer, policy) +
                evc_normalization_size(learner->context.network)};
    iteration->population = members.count;
    iteration->fitness = learner->fitness.items;
    iteration->members = members;
    iteration->seeds = learner->seeds.items;
    iteration->seed_count = learner->seeds.count;
    iteration->episodes = learner->episodes.items;
    return EVC_OK;
}

static evc_status commit_iteration(evc_learner *base, bool *stalled) {
    ask_tell_learner *learner = (ask_tell_learner *)base;
    evc_update_normalization(&learner->normalization, learner->episodes.items);
    return learner->optimizer_ops->tell(learner->optimizer, learner->fitness.items,
                                        learner->behaviours.items, stalled);
}

static evc_status save_learner(const evc_learner *base, void **bytes, size_t *size) {
    const ask_tell_learner *learner = (const ask_tell_learner *)base;
    EVC_TRY(learner->optimizer_ops->save(learner->optimizer, bytes, size));
    return evc_save_normalization(&learner->normalization, bytes, size);
}

static void destroy_learner(evc_learner *base) {
    ask_tell_learner *learner = (ask_tell_learner *)base;
    if (learner->optimizer) {
        learner->optimizer_ops->destroy(learner->optimizer);
    }
    free(learner->seeds.items);
    free(learner->episodes.items);
    free(learner->fitness.items);
    free(learner->behaviours.items);
    evc_buffer_free(&learner->genome_buffer);
    evc_normalization_free(&learner->normalization);
    free(learner);
}

/* An optimiser's genomes omit the normalisation, which this appends. */
static evc_status append_elite(const ask_tell_learner *learner, int column, int row,
                               evc_archive_cell_array *cells) {
    const evc_elite elite = learner->optimizer_ops->get_elite(learner->optimizer, column, row);
    if (!elite.genome) {
        return EVC_OK;
    }
    const size_t normalization_size = evc_normalization_size(learner->context.network);
    const evc_archive_cell cell = {.column = column,
                                   .row = row,
                                   .generation = elite.generation + 1,
                                   .genome_size = elite.size + normalization_size,
                                   .fitness = elite.fitness,
                                   .behaviours = {NAN, NAN}};
    EVC_TRY(EVC_ARRAY_APPEND(cells, cell));
    char *genome = malloc(cell.genome_size);
    if (!genome) {
        return evc_out_of_memory();
    }
    cells->items[cells->count - 1].genome = genome;
    memcpy(genome, elite.genome, elite.size);
    if (normalization_size) {
        memcpy(genome + elite.size, learner->normalization.statistics, normalization_size);
    }
    return EVC_OK;
}

static evc_status copy_archive(const evc_learner *base, evc_archive_cell_array *cells) {
    for (int row = 0; row < base->archive_side; row++) {
        for (int column = 0; column < base->archive_side; column++) {
            EVC_TRY(append_elite((const ask_tell_learner *)base, column, row, cells));
        }
    }
    return EVC_OK;
}

static const evc_learner_ops learner_ops = {
    .iterate = run_iteration,
    .commit = commit_iteration,
    .save = save_learner,
    .destroy = destroy_learner,
    .copy_archive = copy_archive,
};

static evc_status init_learner(ask_tell_learner *learner, const evc_learner_type *type,
                               uint64_t seed, const evc_buffer *saved_state) {
    const evc_learner_context *context = &learner->context;
    const evc_network *network = context->network;
    const int32_t pool_size = context->config->train_levels;
    const int32_t episodes = context->config->episodes;
    const size_t seed_count = (size_t)(pool_size && pool_size < episodes ? pool_size : episodes);
    EVC_TRY(EVC_ARRAY_RESIZE(&learner->seeds, seed_count));
    learner->has_archive = type->info->needs_behaviours;
    EVC_TRY(evc_normalization_init(&learner->normalization, network, context->run->start));
    evc_problem problem = {
        .seed = seed,
        .dimensions = network->graph ? 0 : evc_network_weights(network),
        .inputs = network->inputs,
        .outputs = network->outputs,
        .start = context->run->start,
        .start_size =
            context->run->start ? context->run->start_size - evc_normalization_size(network) : 0,
        .pool = context->pool,
    };
    if (context->task->info.behaviours) {
        memcpy(problem.behaviours, context->task->info.behaviours, sizeof problem.behaviours);
    }
    const evc_ask_tell_ops *ops = learner->optimizer_ops;
    EVC_TRY(ops->create(type, &problem, evc_settings_pairs(&context->run->method),
                        &learner->optimizer));
    if (ops->get_archive_side) {
        learner->base.archive_side = ops->get_archive_side(learner->optimizer);
    }
    if (saved_state) {
        size_t size = saved_state->size;
        EVC_TRY(evc_load_normalization(&learner->normalization, saved_state->items, &size));
        EVC_TRY(ops->load(learner->optimizer, saved_state->items, size));
    }
    /* Asking now refuses an oversized population before the run is stored. */
    return ask_members(learner);
}

static evc_status create_learner(const evc_learner_type *type, const evc_learner_context *context,
                                 uint64_t seed, const evc_buffer *saved_state,
                                 evc_learner **result) {
    ask_tell_learner *learner = malloc(sizeof *learner);
    if (!learner) {
        return evc_out_of_memory();
    }
    *learner = (ask_tell_learner){
        .base.ops = &learner_ops, .context = *context, .optimizer_ops = type->data};
    evc_status status = init_learner(learner, type, seed, saved_state);
    if (status != EVC_OK) {
        destroy_learner(&learner->base);
        return status;
    }
    *result = &learner->base;
    return EVC_OK;
}

evc_learner_type evc_make_ask_tell_type(const evc_method_info *info, const evc_ask_tell_ops *ops) {
    return (evc_learner_type){.info = info, .create = create_learner, .data = ops};
}
