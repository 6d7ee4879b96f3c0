#include "experiments/training/archive.h"
#include "agents/optimizers/cell_coordinate.h"

static constexpr int MIN_CORRECTION_LEVELS = 16;
static constexpr int OFFSET_LEVELS = 32;
static constexpr size_t MAX_REQUEST_EPISODES = 1 << 16;
/* Past the seed indices that the validator uses. */
static constexpr uint32_t FIRST_SEED_INDEX = 1 << 21;

typedef struct correction_buffers {
    EVC_ARRAY(uint64_t) seeds;
    EVC_ARRAY(evc_episode) episodes;
    EVC_ARRAY(evc_archive_cell *) occupants; /* of each cell of the corrected archive */
    evc_buffer zero_genome;
} correction_buffers;

int evc_count_correction_levels(const evc_train_config *config) {
    return config->episodes > MIN_CORRECTION_LEVELS ? config->episodes : MIN_CORRECTION_LEVELS;
}

void evc_corrected_archive_free(evc_corrected_archive *archive) {
    evc_archive_cells_free(archive->cells.items, archive->cells.count);
    *archive = (evc_corrected_archive){};
}

static evc_status pick_seeds(uint64_t key, int64_t generation, int count,
                             correction_buffers *buffers) {
    EVC_TRY(EVC_ARRAY_RESIZE(&buffers->seeds, (size_t)count));
    for (uint32_t i = 0; i < (uint32_t)count; i++) {
        buffers->seeds.items[i] =
            evc_seed_pick(EVC_VALIDATION, key, (uint32_t)generation, FIRST_SEED_INDEX + i);
    }
    return EVC_OK;
}

static evc_status evaluate_members(const evc_learner_context *context, evc_members members,
                                   correction_buffers *buffers) {
    EVC_TRY(EVC_ARRAY_RESIZE(&buffers->episodes, members.count * buffers->seeds.count));
    const evc_trial request =
        evc_make_training_request(context, members, buffers->seeds.items, buffers->seeds.count);
    return evc_evaluate(context->evaluator, &request, buffers->episodes.items);
}

/* The offset is the lowest fitness of the all-zero genome, which ignores its observations, on
 * levels that are the same for every run; or 0 if that is lower. */
static evc_status compute_offset(const evc_learner_context *context, size_t genome_size,
                                 correction_buffers *buffers, double *offset) {
    EVC_TRY(evc_buffer_resize(&buffers->zero_genome, genome_size));
    memset(buffers->zero_genome.items, 0, genome_size);
    EVC_TRY(pick_seeds(0, 0, OFFSET_LEVELS, buffers));
    EVC_TRY(evaluate_members(context, evc_sole_member(buffers->zero_genome.items, genome_size),
                             buffers));
    *offset = 0;
    for (int i = 0; i < OFFSET_LEVELS; i++) {
        *offset =
            fmin(*offset, evc_get_episode_fitness(context->fitness, &buffers->episodes.items[i]));
    }
    return EVC_OK;
}

static const void *get_cell_genome(const void *cells, size_t index, void *) {
    return ((const evc_archive_cell *)cells)[index].genome;
}

static evc_status evaluate_cells(const evc_learner_context *context, evc_archive_cell *cells,
                                 size_t count, correction_buffers *buffers) {
    const evc_members members = {
        .count = count, .capacity = cells->genome_size, .get = get_cell_genome, .source = cells};
    EVC_TRY(evaluate_members(context, members, buffers));
    const size_t seed_count = buffers->seeds.count;
    for (size_t i = 0; i < count; i++) {
        const evc_member_means means = evc_average_episodes(
            context->fitness, &buffers->episodes.items[i * seed_count], seed_count);
        cells[i].corrected_fitness = means.fitness;
        cells[i].corrected_behaviours[0] = means.behaviours[0];
        cells[i].corrected_behaviours[1] = means.behaviours[1];
    }
    return EVC_OK;
}

static void insert_elite(const evc_behaviour *ranges, int side, evc_archive_cell *elite,
                         evc_archive_cell **occupants) {
    const double *behaviours = elite->corrected_behaviours;
    elite->retained = false;
    elite->corrected_column = -1;
    elite->corrected_row = -1;
    if (isnan(elite->corrected_fitness) || isnan(behaviours[0]) || isnan(behaviours[1])) {
        return;
    }
    elite->corrected_column = evc_get_cell_coordinate(&ranges[0], side, (float)behaviours[0]);
    elite->corrected_row = evc_get_cell_coordinate(&ranges[1], side, (float)behaviours[1]);
    evc_archive_cell **occupant = &occupants[elite->corrected_row * side + elite->corrected_column];
    if (*occupant && elite->corrected_fitness <= (*occupant)->corrected_fitness) {
        return;
    }
    if (*occupant) {
        (*occupant)->retained = false;
    }
    elite->retained = true;
    *occupant = elite;
}

static void summarize_archive(evc_corrected_archive *archive) {
    size_t retained_count = 0;
    archive->qd_score = 0;
    archive->max_fitness = NAN;
    for (size_t i = 0; i < archive->cells.count; i++) {
        const evc_archive_cell *elite = &archive->cells.items[i];
        if (elite->retained) {
            retained_count++;
            archive->qd_score += fmax(elite->corrected_fitness - archive->qd_offset, 0);
            archive->max_fitness = fmax(archive->max_fitness, elite->corrected_fitness);
        }
    }
    archive->coverage = (double)retained_count / archive->side / archive->side;
}

static evc_status correct_cells(const evc_learner_context *context, int64_t generation,
                                evc_corrected_archive *archive, correction_buffers *buffers) {
    evc_archive_cell *cells = archive->cells.items;
    const size_t count = archive->cells.count;
    EVC_TRY(compute_offset(context, cells->genome_size, buffers, &archive->qd_offset));
    EVC_TRY(pick_seeds(context->run->seed, generation, evc_count_correction_levels(context->config),
                       buffers));
    const size_t batch_size = MAX_REQUEST_EPISODES / buffers->seeds.count;
    for (size_t first = 0; first < count; first += batch_size) {
        const size_t remaining = count - first;
        EVC_TRY(evaluate_cells(context, cells + first,
                               remaining < batch_size ? remaining : batch_size, buffers));
    }
    const size_t cell_count = (size_t)archive->side * (size_t)archive->side;
    EVC_TRY(EVC_ARRAY_RESIZE(&buffers->occupants, cell_count));
    memset((void *)buffers->occupants.items, 0, cell_count * sizeof(evc_archive_cell *));
    for (size_t i = 0; i < count; i++) {
        insert_elite(context->task->info.behaviours, archive->side, &cells[i],
                     buffers->occupants.items);
    }
    return EVC_OK;
}

evc_status evc_correct_archive(const evc_learner_context *context, int64_t generation,
                               evc_corrected_archive *archive) {
    correction_buffers buffers = {};
    archive->qd_offset = NAN;
    evc_status status =
        archive->cells.count ? correct_cells(context, generation, archive, &buffers) : EVC_OK;
    free(buffers.seeds.items);
    free(buffers.episodes.items);
    free((void *)buffers.occupants.items);
    evc_buffer_free(&buffers.zero_genome);
    summarize_archive(archive);
    return status;
}
