#include "env/observation/layout.h"
#include "env/observation/cells.h"

#include <stdio.h>

/* Finite for axis-aligned rays, so that the slab test never computes 0 * infinity. */
static float compute_reciprocal(float x) {
    return 1 / (evc_abs(x) < 1e-6f ? 1e-6f : x);
}

/* Returns whether ray `index` extends `run`, which contains the previous ray. */
static bool extends_run(const evc_ray_sensors *rays, const evc_ray_run *run, int index) {
    const bool is_steeper = rays->scale_x[index] >= rays->scale_x[index - 1] &&
                            rays->scale_y[index] <= rays->scale_y[index - 1];
    const bool is_flatter = rays->scale_x[index] <= rays->scale_x[index - 1] &&
                            rays->scale_y[index] >= rays->scale_y[index - 1];
    return run->is_leftward == (rays->inverse_x[index] < 0) &&
           run->is_upward == (rays->inverse_y[index] < 0) &&
           (run->step > 0 ? is_steeper : is_flatter);
}

static void group_rays_by_quadrant(evc_ray_sensors *rays) {
    for (int first = 0; first < rays->count;) {
        evc_ray_run run = {.is_leftward = rays->inverse_x[first] < 0,
                           .is_upward = rays->inverse_y[first] < 0};
        run.step = run.is_leftward == run.is_upward ? 1 : -1; /* rays are spaced clockwise */
        int end = first + 1;
        while (end < rays->count && extends_run(rays, &run, end)) {
            end++;
        }
        run.first = (int16_t)(run.step > 0 ? first : end - 1);
        run.end = (int16_t)(run.step > 0 ? end : first - 1);
        rays->runs[rays->run_count] = run;
        rays->run_count++;
        first = end;
    }
}

static evc_status initialize_rays(const evc_game *game, evc_observation_options options,
                                  evc_ray_sensors *rays) {
    const size_t padded_count = evc_round_up((size_t)options.ray_count, EVC_LANES);
    float *rows = evc_allocate_aligned(6 * padded_count * sizeof *rows);
    if (!rows) {
        return evc_out_of_memory();
    }
    *rays = (evc_ray_sensors){
        .count = options.ray_count,
        .range = options.ray_range,
        .kinds = game->ray_kinds,
        .x = rows,
        .y = rows + padded_count,
        .inverse_x = rows + 2 * padded_count,
        .inverse_y = rows + 3 * padded_count,
        .scale_x = rows + 4 * padded_count,
        .scale_y = rows + 5 * padded_count,
    };
    evc_float_mode mode = evc_enter_default_float_mode();
    const float sector = (game->ray_to - game->ray_from) / (float)rays->count;
    for (size_t i = 0; i < padded_count; i++) {
        const float angle = (game->ray_from + sector * ((float)i + 0.5f)) * EVC_DEGREE;
        rays->x[i] = evc_cos(angle);
        rays->y[i] = evc_sin(angle);
        rays->inverse_x[i] = compute_reciprocal(rays->x[i]);
        rays->inverse_y[i] = compute_reciprocal(rays->y[i]);
        rays->scale_x[i] = evc_abs(rays->inverse_x[i]);
        rays->scale_y[i] = evc_abs(rays->inverse_y[i]);
    }
    evc_restore_float_mode(mode);
    group_rays_by_quadrant(rays);
    return EVC_OK;
}

static int count_senses(const evc_sense *senses) {
    int count = 0;
    while (senses && senses[count].name) {
        count++;
    }
    return count;
}

const char *const *evc_get_observation_modes(const evc_game *game) {
    static const char *const rays[] = {"state", "rays", nullptr};
    static const char *const raw[] = {"state", "raw", nullptr};
    static const char *const both[] = {"state", "rays", "raw", nullptr};
    if (game->grid.rows) {
        return nullptr;
    }
    bool has_raw = game->raw_senses != nullptr;
    for (int i = 0; i < count_senses(game->senses); i++) {
        has_raw |= game->senses[i].derived;
    }
    if (game->ray_kinds) {
        return has_raw ? both : rays;
    }
    return has_raw ? raw : nullptr;
}

static void append_game_senses(const evc_game *game, evc_observation_options options,
                               evc_observation_layout *layout) {
    const int count = layout->game_sense_count;
    for (int i = 0; i < count + layout->raw_sense_count; i++) {
        const evc_sense *sense = i < count ? &game->senses[i] : &game->raw_senses[i - count];
        if ((sense->speed && !options.include_velocity) || (options.ray_count && !sense->body) ||
            (options.is_raw && sense->derived)) {
            continue;
        }
        layout->selected[layout->selected_count++] = i;
        layout->senses[layout->size++] = *sense;
    }
}

static void append_ray_senses(evc_observation_layout *layout) {
    static const char *const kind_names[EVC_RAY_KIND_COUNT] = {"hazard", "solid", "prize"};
    for (int kind = 0; kind < EVC_RAY_KIND_COUNT; kind++) {
        if (!(layout->rays.kinds >> kind & 1)) {
            continue;
        }
        for (int i = 0; i < layout->rays.count; i++) {
            char *name = layout->names[layout->size - layout->selected_count];
            snprintf(name, sizeof *layout->names, "%s_%d", kind_names[kind], i);
            layout->senses[layout->size++] = (evc_sense){
                .name = name,
                .low = 0,
                .high = 1,
                .help = "distance to the nearest shape of this kind, divided by ray_range",
            };
        }
    }
}

static evc_status allocate_senses(evc_observation_layout *layout, size_t count) {
    layout->senses = calloc(count + 1, sizeof *layout->senses);
    layout->names = calloc(count + 1, sizeof *layout->names);
    return layout->senses && layout->names ? EVC_OK : evc_out_of_memory();
}

/* An element is named CHANNEL_ROW_COLUMN. */
static evc_status build_grid_layout(const evc_game *game, evc_observation_layout *layout) {
    const evc_grid_format grid = game->grid;
    layout->size = grid.rows * grid.columns * grid.channels;
    layout->cell_row_count = (layout->size * evc_get_element_bits(grid.element) + 31) / 32;
    EVC_TRY(allocate_senses(layout, (size_t)layout->size));
    for (int i = 0; i < layout->size; i++) {
        const evc_sense *channel = &game->senses[i % grid.channels];
        const int cell = i / grid.channels;
        snprintf(layout->names[i], sizeof *layout->names, "%.24s_%d_%d", channel->name,
                 cell / grid.columns, cell % grid.columns);
        layout->senses[i] = *channel;
        layout->senses[i].name = layout->names[i];
    }
    return EVC_OK;
}

evc_status evc_build_observation_layout(const evc_game *game, evc_observation_options options,
                                        evc_observation_layout *layout) {
    if (!game->senses) {
        return evc_fail(EVC_BAD_ARGUMENT, "%s: the game descriptor has no senses", game->name);
    }
    if (game->grid.rows) {
        return build_grid_layout(game, layout);
    }
    if (options.ray_count) {
        EVC_TRY(initialize_rays(game, options, &layout->rays));
    }
    layout->game_sense_count = count_senses(game->senses);
    layout->raw_sense_count = options.is_raw ? count_senses(game->raw_senses) : 0;
    const int ray_sense_count = options.ray_count * __builtin_popcount(game->ray_kinds);
    const int max_size = layout->game_sense_count + layout->raw_sense_count + ray_sense_count;
    EVC_TRY(allocate_senses(layout, (size_t)max_size));
    append_game_senses(game, options, layout);
    append_ray_senses(layout);
    layout->is_identity =
        !options.ray_count && !options.is_raw && layout->size == layout->game_sense_count;
    if (layout->size == 0) {
        return evc_fail(EVC_BAD_ARGUMENT, "%s: the observation is empty with these options",
                        game->name);
    }
    return EVC_OK;
}

void evc_free_observation_layout(evc_observation_layout *layout) {
    free(layout->senses);
    free(layout->names);
    free(layout->rays.x);
}
