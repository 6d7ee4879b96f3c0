/* Validation of a game descriptor. */
#include "env/core/env.h"

static const char *find_unmet_grid_requirement(const evc_game *game) {
    const evc_grid_format grid = game->grid;
    if (!game->observe_grid) {
        const bool has_grid = grid.rows || grid.columns || grid.channels || grid.element;
        return has_grid ? "observe_grid, since it has a grid" : nullptr;
    }
    if (grid.rows < 1 || grid.columns < 1 || grid.channels < 1 ||
        (double)grid.rows * grid.columns * grid.channels > EVC_MAX_GRID_SIZE) {
        return "a grid of 1..65536 elements, since it has observe_grid";
    }
    if ((unsigned)grid.element > EVC_ELEMENT_UINT8) {
        return "an evc_element as the grid's element type";
    }
    if (EVC_COUNT_ROWS(game->senses) != grid.channels) {
        return "one sense for each channel of the grid";
    }
    if (game->ray_kinds || game->raw_senses) {
        return "no ray_kinds and no raw_senses, since it has a grid";
    }
    return nullptr;
}

static const char *find_unmet_action_requirement(const evc_game *game) {
    if (!game->actions == !game->controls) {
        return "either actions or controls";
    }
    int actions = EVC_COUNT_ROWS(game->actions), controls = EVC_COUNT_ROWS(game->controls);
    if (actions + controls < 1 || actions > EVC_MAX_ACTIONS || controls > EVC_MAX_CONTROLS) {
        return "1..64 actions or 1..8 controls";
    }
    const int minimal_count = EVC_COUNT_ROWS(game->minimal_actions);
    if (game->minimal_actions && (minimal_count < 1 || minimal_count > actions)) {
        return "minimal_actions to be a non-empty subset of actions";
    }
    for (int i = 0; game->control_bounds && i < controls; i++) {
        const float range = game->control_bounds[i].high - game->control_bounds[i].low;
        if (!(range > 0) || __builtin_isinf(range)) {
            return "finite control_bounds with low < high";
        }
    }
    return nullptr;
}

static const char *find_unmet_requirement(const evc_game *game) {
    if (!game->name || !game->summary || game->version < 1) {
        return "a name, summary and version";
    }
    if (!game->reset || !game->step || !(game->observe || game->observe_grid) || !game->shapes) {
        return "reset, step, observe and shapes";
    }
    if (game->launch && !game->coast) {
        return "coast, since it has launch";
    }
    if (!EVC_COUNT_ROWS(game->raw_senses) != !game->observe_raw ||
        EVC_COUNT_ROWS(game->raw_senses) > EVC_MAX_SENSES) {
        return "observe_raw and at most 256 raw_senses, or neither";
    }
    if (game->score_only && (game->success || game->survival)) {
        return "no success and no survival, since it is score_only";
    }
    if (!EVC_COUNT_ROWS(game->senses) || EVC_COUNT_ROWS(game->senses) > EVC_MAX_SENSES) {
        return "1..256 senses";
    }
    if (!EVC_COUNT_ROWS(game->variables) || EVC_COUNT_ROWS(game->variables) > EVC_MAX_VARIABLES) {
        return "1..32 variables";
    }
    if (!game->state_size || game->state_size % sizeof(evc_floats)) {
        return "a state made of evc_floats, evc_ints and evc_words alone";
    }
    if (game->max_steps < 1 || game->width < 1 || game->height < 1 ||
        !(game->ticks_per_second > 0)) {
        return "max_steps, width, height and ticks_per_second";
    }
    if (game->ray_kinds >> EVC_RAY_KIND_COUNT) {
        return "ray_kinds without EVC_HERO";
    }
    const char *requirement = find_unmet_action_requirement(game);
    return requirement ? requirement : find_unmet_grid_requirement(game);
}

evc_status evc_check_descriptor(const evc_game *game) {
    const char *requirement = find_unmet_requirement(game);
    return requirement ? evc_fail(EVC_BAD_DATA, "the game descriptor requires %s", requirement)
                       : EVC_OK;
}
