/* MAP-Elites (Mouret and Clune, 2015): a grid over two behaviours stores the best genome of each
 * cell. Children use the Iso+LineDD operator (Vassiliades and Mouret, 2018): isotropic noise on an
 * elite, plus noise along the line to a second elite. */
#include "agents/optimizers/archive.h"
#include "agents/optimizers/noise.h"
#include "agents/optimizers/vectors.h"

typedef struct map_elites_state {
    evc_elite_archive archive;
    float sigma, line_sigma, spread;

    float *origin, *line_noise;
    evc_noise noise;
} map_elites_state;

static evc_status initialize(void *self) {
    map_elites_state *map = self;
    evc_optimizer *optimizer = &map->archive.base;
    EVC_ALLOC(optimizer, map->origin, optimizer->problem.dimensions);
    EVC_ALLOC(optimizer, map->line_noise, optimizer->member_count);
    evc_noise_alloc(&map->noise, optimizer, optimizer->member_count);
    EVC_TRY(evc_archive_initialize(&map->archive));
    evc_get_initial_point(optimizer, 0, map->origin);
    return EVC_OK;
}

static void ask(void *self) {
    map_elites_state *map = self;
    const evc_optimizer *optimizer = &map->archive.base;
    evc_stream stream =
        evc_open_optimizer_stream(optimizer, EVC_STREAM_VARIATION, optimizer->member_count);
    evc_stream_normals(&stream, map->line_noise, optimizer->member_count);
    evc_noise_sample(&map->noise);
}

static const void *get_member(const void *self, size_t index, void *buffer) {
    const map_elites_state *map = self;
    const evc_optimizer *optimizer = &map->archive.base;
    if (!map->archive.elite_count) {
        return evc_sample_initial_member(&map->noise, map->origin, map->sigma, map->spread, index,
                                         buffer);
    }
    evc_stream stream = evc_open_optimizer_stream(optimizer, EVC_STREAM_VARIATION, index);
    const float *parent = evc_archive_sample_elite(&map->archive, &stream);
    const float *second_parent = evc_archive_sample_elite(&map->archive, &stream);
    evc_noise_add(&map->noise, index, map->sigma, parent, buffer);
    EVC_BEST_VARIANT(evc_add_difference)(buffer, parent, second_parent,
                                         map->line_sigma * map->line_noise[index],
                                         optimizer->problem.dimensions);
    return buffer;
}

static evc_status tell(void *self, const double *fitness, const float *behaviours) {
    evc_archive_insert_members(self, fitness, behaviours);
    return EVC_OK;
}

static const evc_option option_table[] = {
    {EVC_POPULATION_OPTION("256", 1, "children per generation")},
    {EVC_GRID_OPTION},
    {EVC_NUMBER(map_elites_state, sigma, "0.1", 0, 1e6, "standard deviation of a mutation")},
    {EVC_NUMBER(map_elites_state, line_sigma, "0.2", 0, 10,
                "standard deviation along the line to a second elite, relative to its distance")},
    {EVC_NUMBER(map_elites_state, spread, "0.5", 0, 1e6,
                "standard deviation of the initial weights")},
    {},
};

const evc_method evc_map_elites = {
    .info = {.name = "map-elites",
             .version = 2,
             .summary = "MAP-Elites: the best genome for each behaviour cell",
             .options = option_table,
             .needs_behaviours = true},
    .state_size = sizeof(map_elites_state),
    .initialize = initialize,
    .ask = ask,
    .get_member = get_member,
    .tell = tell,
    .serialize = evc_archive_serialize,
    .get_elite = evc_archive_get_elite,
};
