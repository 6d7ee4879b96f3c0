/* Level files: the grid is parsed into a list of entities with a per-column spatial index. */
#include "env/games/platformer/platformer.h"

enum { TILE = 40, GRID_BOTTOM = DEAD_ZONE - 20 };

static char get_cell(const evc_grid *grid, int column, int row) {
    return grid->cells[row * grid->width + column];
}

static float get_row_top(const evc_grid *grid, int row) {
    return (float)(GRID_BOTTOM - (grid->height - row) * TILE);
}

static int get_column(const level_file *level, float x) {
    return (int)evc_clamp(x / TILE, 0, (float)(level->columns - 1));
}

/* First and last columns from which the hero can overlap `object`. */
static int get_first_column(const platformer_config *config, const entity *object) {
    return get_column(&config->file, object->box.left - object->amplitude - config->half_width);
}

static int get_last_column(const platformer_config *config, const entity *object) {
    return get_column(&config->file, object->box.right + object->amplitude + config->half_width);
}

static const char *place_start(level_file *level, const evc_grid *grid, int column, int row) {
    if (level->start_x > 0) {
        return "a second start (S); a level has one";
    }
    for (row++; row < grid->height && get_cell(grid, column, row) != '^'; row++) {
        char below = get_cell(grid, column, row);
        if (below != '#' && below != '-' && below != '~') {
            continue;
        }
        level->start_x = ((float)column + 0.5f) * TILE;
        level->start_y = get_row_top(grid, row);
        return nullptr;
    }
    return "the start (S) needs a platform below it, free of spikes";
}

/* `area` is one cell for a coin or the flag, and a horizontal run of cells for other tiles. */
static const char *add_entity(platformer_config *config, char tile, box area) {
    level_file *level = &config->file;
    if (level->entity_count >= MAX_ENTITIES) {
        return "a level has at most 4096 platforms, rows of spikes and coins together";
    }
    entity *object = &level->entities[level->entity_count++];
    box plank = {area.left, area.top, area.right, area.top + PLANK_DEPTH};
    float centre_x = (area.left + area.right) / 2;
    switch (tile) {
    case '#':
        *object = (entity){.box = area, .kind = ISLAND};
        break;
    case '-':
        *object = (entity){.box = plank, .kind = PLANK};
        break;
    case '~':
        *object = (entity){.box = plank, .kind = LIFT, .amplitude = config->lift_swing};
        config->phase_rate = config->lift_speed / config->lift_swing;
        break;
    case '^':
        *object = (entity){.box = {area.left, area.bottom - SPIKE_HEIGHT, area.right, area.bottom},
                           .kind = SPIKES};
        break;
    case 'o':
        if (level->coin_count == MAX_COINS) {
            return "a level has at most 256 coins";
        }
        *object = make_coin(centre_x, (area.top + area.bottom) / 2, (uint32_t)level->coin_count++);
        break;
    default:
        if (level->flag_x > 0) {
            return "a second flag (F); a level has one";
        }
        level->flag_x = centre_x;
        level->flag_y = area.bottom;
        *object = make_flag(level->flag_x, level->flag_y);
    }
    return nullptr;
}

static const char *parse_row(platformer_config *config, const evc_grid *grid, int row) {
    const char *error = nullptr;
    for (int column = 0, end = 1; column < grid->width && !error; column = end++) {
        char tile = get_cell(grid, column, row);
        bool merges = tile != 'o' && tile != 'S' && tile != 'F';
        while (merges && end < grid->width && get_cell(grid, end, row) == tile) {
            end++;
        }
        float top = get_row_top(grid, row);
        if (tile == 'S') {
            error = place_start(&config->file, grid, column, row);
        } else if (tile != '.') {
            error = add_entity(config, tile,
                               (box){(float)column * TILE, top, (float)end * TILE, top + TILE});
        }
    }
    return error;
}

/* Counting sort: column_starts[i] first holds the column's end, and is decremented per entry. */
static const char *index_columns(platformer_config *config) {
    level_file *level = &config->file;
    for (int entity_index = 0; entity_index < level->entity_count; entity_index++) {
        const entity *object = &level->entities[entity_index];
        for (int column = get_first_column(config, object), last = get_last_column(config, object);
             column <= last; column++) {
            level->column_starts[column]++;
        }
    }
    for (int column = 0, total = 0; column <= level->columns; column++) {
        total += level->column_starts[column];
        if (total > MAX_ENTRIES) {
            return "a level has at most 32768 column index entries: one per entity per column from "
                   "which the hero can touch it";
        }
        level->column_starts[column] = (uint16_t)total;
    }
    for (int entity_index = level->entity_count - 1; entity_index >= 0; entity_index--) {
        const entity object = level->entities[entity_index];
        const int last = get_last_column(config, &object);
        for (int column = get_first_column(config, &object); column <= last; column++) {
            level->entries[--level->column_starts[column]] = (uint16_t)entity_index;
        }
    }
    return nullptr;
}

static const char *prepare_level(platformer_config *config, evc_grid *grid) {
    level_file *level = &config->file;
    if (grid->width > MAX_COLUMNS) {
        return "a level has at most 4096 columns";
    }
    level->columns = grid->width;
    for (int row = 0; row < grid->height; row++) {
        const char *error = parse_row(config, grid, row);
        if (error) {
            grid->faulty_row = row;
            return error;
        }
    }
    if (level->start_x == 0) {
        return "the grid has no start (S)";
    }
    if (level->flag_x == 0) {
        return "the grid has no flag (F)";
    }
    config->flag_margin =
        evc_max((float)level->columns * TILE - config->half_width - level->flag_x, 0);
    config->level_top = evc_min(get_row_top(grid, -3), 0);
    return index_columns(config);
}

static void start_level(const platformer_config *config, platformer_state *state, int lane,
                        uint64_t) {
    state->x[lane] = config->file.start_x;
    state->y[lane] = config->file.start_y;
    state->flag_x[lane] = config->file.flag_x;
    state->flag_y[lane] = config->file.flag_y;
}

static const entity *get_entry(const level_file *level, int entry) {
    return &level->entities[level->entries[entry]];
}

/* Iterates over the indices into `entries` of one column. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `entry` is a declared name */
#define EACH_IN_COLUMN(entry, level, column) \
    for (int entry = (level)->column_starts[column], end = (level)->column_starts[(column) + 1]; \
         entry < end; entry++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A collision cache under construction. */
typedef struct cache_builder {
    float x, y;
    box zone, spikes, pickups, next_spikes;
    const entity *floor, *next;
} cache_builder;

/* Shrinks the zone to the x range in which the supporting platform is unchanged. A column lists
 * entities from top to bottom, so platforms below the floor are skipped. */
static void cache_platform(const platformer_config *config, const platformer_state *state, int lane,
                           const entity *object, cache_builder *cache) {
    if (cache->floor && cache->floor->box.top < object->box.top) {
        return;
    }
    if (object->box.top < cache->y) {
        cache->zone.top = object->box.top;
        return;
    }
    box bounds = get_current_box(state, lane, object);
    float left = bounds.left - config->half_width, right = bounds.right + config->half_width;
    if (object->kind == LIFT) {
        cache->zone.right =
            -MAX_COORDINATE; /* its edges move, so the cache is valid for one tick */
    }
    if (cache->x <= left) {
        cache->zone.right = evc_min(cache->zone.right, left);
    } else if (cache->x >= right) {
        cache->zone.left = evc_max(cache->zone.left, right);
    } else {
        cache->zone.left = evc_max(cache->zone.left, left + 0.125f);
        cache->zone.right = evc_min(cache->zone.right, right);
        if (!cache->floor) {
            cache->floor = object;
        }
    }
}

/* Skips spikes and pickups that are vertically unreachable in a tick that starts in the zone. */
static void cache_contact(const platformer_config *config, const entity *object,
                          cache_builder *cache) {
    if (object->box.bottom <= cache->zone.top - config->hero_height - config->jump) {
        return;
    }
    if (cache->floor && object->box.top >= cache->floor->box.top) {
        return;
    }
    box *bounds = object->kind == SPIKES ? &cache->spikes : &cache->pickups;
    *bounds = merge_boxes(*bounds, object->box);
}

static float compute_distance(const cache_builder *cache, const entity *object) {
    return evc_max(object->box.left - cache->x, cache->x - object->box.right) +
           evc_abs(object->box.top - cache->y);
}

static const entity *select_nearest(const cache_builder *cache, const entity *nearest,
                                    const entity *object) {
    return !nearest || compute_distance(cache, object) < compute_distance(cache, nearest) ? object
                                                                                          : nearest;
}

/* The following queries serve only the observation: their results are unreachable from the zone. */

static const entity *find_platform_behind(const platformer_config *config, int hero_column,
                                          const cache_builder *cache) {
    const entity *behind = nullptr;
    for (int column = hero_column;
         !behind && column >= 0 && column > hero_column - VIEW_DISTANCE / TILE; column--) {
        EACH_IN_COLUMN (entry, &config->file, column) {
            const entity *object = get_entry(&config->file, entry);
            if (object->kind <= LIFT &&
                object->box.right + object->amplitude + config->half_width <= cache->zone.left) {
                behind = select_nearest(cache, behind, object);
            }
        }
    }
    return behind;
}

static bool is_on_platform(const entity *spikes, const entity *platform) {
    return platform && spikes->box.bottom == platform->box.top &&
           spikes->box.left < platform->box.right && spikes->box.right > platform->box.left;
}

static void find_entities_ahead(const platformer_config *config, const platformer_state *state,
                                int lane, int hero_column, cache_builder *cache) {
    const level_file *level = &config->file;
    const entity *spikes = nullptr, *next_spikes = nullptr, *pickup = nullptr;
    for (int column = hero_column;
         column < level->columns && column <= hero_column + VIEW_DISTANCE / TILE; column++) {
        EACH_IN_COLUMN (entry, level, column) {
            const entity *object = get_entry(level, entry);
            if (object->box.left - config->half_width <= cache->x || object == cache->floor) {
                continue;
            }
            if (object->kind <= LIFT) {
                cache->next = select_nearest(cache, cache->next, object);
            } else if (object->kind != SPIKES) {
                pickup = is_removed(state, lane, object) ? pickup
                                                         : select_nearest(cache, pickup, object);
            } else if (is_on_platform(object, cache->floor)) {
                spikes = select_nearest(cache, spikes, object);
            } else if (is_on_platform(object, cache->next)) {
                next_spikes = select_nearest(cache, next_spikes, object);
            }
        }
    }
    if (spikes && cache->spikes.right < 0) {
        cache->spikes = spikes->box;
    }
    if (pickup && cache->pickups.right < 0) {
        cache->pickups = pickup->box;
    }
    if (next_spikes && is_on_platform(next_spikes, cache->next)) {
        cache->next_spikes = next_spikes->box;
    }
}

static void update_cache(const platformer_config *config, platformer_state *state, int lane) {
    const int column = get_column(&config->file, state->x[lane]);
    box zone = {
        .left = (float)column * TILE, .top = -MAX_COORDINATE, .right = (float)(column + 1) * TILE};
    cache_builder cache = {.x = state->x[lane],
                           .y = state->y[lane],
                           .zone = zone,
                           .spikes = EMPTY_BOX,
                           .pickups = EMPTY_BOX,
                           .next_spikes = EMPTY_BOX};
    EACH_IN_COLUMN (entry, &config->file, column) {
        const entity *object = get_entry(&config->file, entry);
        if (object->kind <= LIFT) {
            cache_platform(config, state, lane, object, &cache);
        }
    }
    EACH_IN_COLUMN (entry, &config->file, column) {
        const entity *object = get_entry(&config->file, entry);
        if (object->kind > LIFT && !is_removed(state, lane, object)) {
            cache_contact(config, object, &cache);
        }
    }
    if (!cache.floor) {
        cache.floor = find_platform_behind(config, column, &cache);
    }
    find_entities_ahead(config, state, lane, column, &cache);
    state->zone_left[lane] = cache.zone.left;
    state->zone_right[lane] = cache.zone.right;
    state->zone_top[lane] = cache.zone.top;
    store_box(config, &state->spikes, lane, cache.spikes);
    store_box(config, &state->pickups, lane, cache.pickups);
    store_platform(config, &state->floor, lane,
                   cache.floor ? cache.floor : &(entity){.box = EMPTY_BOX});
    store_next_platform(config, state, lane, cache.next ? cache.next : &NO_PLATFORM,
                        cache.next_spikes);
}

static void query_entities(const platformer_config *config, const platformer_state *state, int lane,
                           entity_query *query) {
    const level_file *level = &config->file;
    int first = get_column(level, query->area.left), last = get_column(level, query->area.right);
    for (int column = first; column <= last; column++) {
        EACH_IN_COLUMN (entry, level, column) {
            const entity *object = get_entry(level, entry);
            if (column == first || column == get_first_column(config, object)) {
                add_if_overlapping(state, lane, *object, query);
            }
        }
    }
}

const level_source evc_platformer_file_source = {.prepare = prepare_level,
                                                 .start = start_level,
                                                 .update_cache = update_cache,
                                                 .list = query_entities};
