/* Types shared by the platformer's sources: config, state and the level source interface.
 *
 * A lane does not store its level. It stores a collision cache of the geometry near the hero, and
 * the zone in which that cache is valid. Lane loops read only the cache. The level source is
 * queried only when the hero leaves the zone, or enters the bounding box of spikes or pickups. */
#pragma once

#include <evocade/game.h>

enum { WIDTH = 800, HEIGHT = 480, DEAD_ZONE = 450, VIEW_DISTANCE = WIDTH / 2 };
enum { ISLAND_DEPTH = 40, PLANK_DEPTH = 16, SPIKE_WIDTH = 20, SPIKE_HEIGHT = 16 };
enum { COIN_SIZE = 20, FLAG_WIDTH = 20, FLAG_HEIGHT = 80, FLAG_SCORE = 10, MAX_COINS = 256 };
enum { MAX_COORDINATE = 1 << 20 }; /* exceeds every level coordinate */

typedef struct box {
    float left, top, right, bottom;
} box;

#define EMPTY_BOX ((box){-MAX_COORDINATE, -MAX_COORDINATE, -MAX_COORDINATE, -MAX_COORDINATE})

/* Kinds up to LIFT are platforms. */
typedef enum entity_kind : int32_t { ISLAND, PLANK, LIFT, SPIKES, COIN, FLAG } entity_kind;

typedef struct entity {
    box box; /* for a lift, at the centre of its oscillation */
    entity_kind kind;
    float amplitude; /* signed amplitude of a lift's oscillation; 0 for other kinds */
    uint32_t coin;   /* index of a coin */
} entity;

#define NO_PLATFORM \
    ((entity){.box = {MAX_COORDINATE, MAX_COORDINATE, MAX_COORDINATE, MAX_COORDINATE}})

/* Generator options. `prepare` clamps them to the hero's jump range. */
typedef struct generator_config {
    float screens, width_min, width_max, gap_min, gap_max, rise;
    float spike_chance, spike_margin, coin_chance, lift_chance;
    int32_t jumps, spike_row;
} generator_config;

enum { MAX_ENTITIES = 4096, MAX_COLUMNS = 4096, MAX_ENTRIES = 32768 };

/* A parsed level file. entries[column_starts[i]] up to entries[column_starts[i + 1]] are the
 * indices of the entities that a hero in column i can overlap. */
typedef struct level_file {
    int columns, entity_count, coin_count;
    float start_x, start_y, flag_x, flag_y;
    entity entities[MAX_ENTITIES];
    uint16_t column_starts[MAX_COLUMNS + 1], entries[MAX_ENTRIES];
} level_file;

/* Covers both movement modes: vx is multiplied by `damping`, accelerated, then clamped. */
typedef struct movement_config {
    float damping, ground_acceleration, air_acceleration, max_speed, min_speed;
} movement_config;

typedef struct platformer_config {
    bool momentum;
    float friction, acceleration, max_speed, stop_speed, walk_speed, air_speed;
    float jump, gravity, max_fall, edge_fall, hero_width, hero_height, lift_swing, lift_speed;
    float reward_progress, reward_coin, reward_flag, reward_death, reward_tick;
    generator_config generator;
    /* Derived from the options. */
    movement_config movement;
    float half_width, reward_per_pixel;
    float phase_rate;  /* 0 if the level has no lifts */
    float flag_margin; /* distance from the flag to the level's right boundary */
    float level_top;   /* y of the level's top */
    float one; /* GCC clamps to a variable in two instructions, and to a constant in eight */
    bool from_file;
    level_file file;
} platformer_config;

typedef enum hero_pose : int32_t {
    HERO_STANDING,
    HERO_RUNNING,
    HERO_RISING,
    HERO_FALLING,
    HERO_HURT,
    HERO_CHEERING,
} hero_pose;

/* In the collision cache, left and right are expanded by half the hero's width, so they are
 * compared directly with x. */
typedef struct surface_lanes {
    evc_floats left, right, top, amplitude;
} surface_lanes;

typedef struct box_lanes {
    evc_floats left, top, right, bottom;
} box_lanes;

typedef struct platformer_state {
    evc_floats x, y, vx, vy, facing;
    evc_floats fall_limit; /* max_fall during a jump, else edge_fall */
    evc_ints on_ground, ground_ticks;
    evc_floats phase, displacement; /* shared by all lifts: phase in -2..2, displacement in -1..1 */

    evc_floats zone_left, zone_right, zone_top;
    surface_lanes floor, next; /* the platform below or just behind the hero; its successor */
    box_lanes spikes, pickups; /* bounding boxes of those reachable in the zone */
    evc_floats flag_x, flag_y;

    /* Not accessed by the lane loops. */
    evc_ints score, coins, final_pose;
    evc_words collected[MAX_COINS / 32];
    evc_words seed_low, seed_high;
    evc_words segment_index; /* generated levels: index, left x and climb of the current segment */
    evc_floats segment_left, segment_climb;
} platformer_state;

/* A range query: collects up to `capacity` entities that overlap `area`. */
typedef struct entity_query {
    box area;
    entity *entities;
    int capacity, count;
} entity_query;

/* Implemented by generated levels and by level files. */
typedef struct level_source {
    /* Validates the options and grid. Returns nullptr or an error message. */
    const char *(*prepare)(platformer_config *config, evc_grid *grid);
    /* Sets the initial positions of the hero and the flag. */
    void (*start)(const platformer_config *config, platformer_state *state, int lane,
                  uint64_t seed);
    /* Rebuilds the collision cache and its zone for the hero's position. */
    void (*update_cache)(const platformer_config *config, platformer_state *state, int lane);
    /* Adds the entities that currently overlap the query's area. */
    void (*list)(const platformer_config *config, const platformer_state *state, int lane,
                 entity_query *query);
} level_source;

extern const level_source evc_platformer_generated_source, evc_platformer_file_source;

static inline const level_source *get_level_source(const platformer_config *config) {
    return config->from_file ? &evc_platformer_file_source : &evc_platformer_generated_source;
}

/* Descriptor callbacks, defined in scene.c. */
int evc_platformer_list_shapes(const void *raw_config, const void *raw_state, int lane,
                               evc_shape *shapes);
void evc_platformer_build_scene(const void *raw_config, const void *raw_state, int lane,
                                evc_scene *scene);
bool evc_platformer_animate_ending(const void *raw_config, void *raw_state, int lane,
                                   int32_t *events);

EVC_INLINE float compute_next_vx(const movement_config *movement, float vx, float direction,
                                 bool on_ground) {
    vx = vx * movement->damping +
         direction * (on_ground ? movement->ground_acceleration : movement->air_acceleration);
    vx = evc_clamp(vx, -movement->max_speed, movement->max_speed);
    return evc_abs(vx) < movement->min_speed ? 0 : vx;
}

/* The part of the configuration that positions the viewport. */
typedef struct camera_config {
    float flag_margin, half_width, level_top, hero_height;
    float min_limit; /* lower bound of the limit on the viewport's left edge */
} camera_config;

/* A generated level's end is unknown until the hero is near it, so clamping to it would make the
 * camera jump. */
EVC_INLINE camera_config get_camera_config(const platformer_config *config) {
    return (camera_config){.flag_margin = config->flag_margin,
                           .half_width = config->half_width,
                           .level_top = config->level_top,
                           .hero_height = config->hero_height,
                           .min_limit = config->from_file ? -MAX_COORDINATE : MAX_COORDINATE};
}

EVC_INLINE float compute_camera_x(const camera_config *camera, float hero_x, float flag_x) {
    const float right_end = flag_x + camera->flag_margin + camera->half_width;
    return evc_max(evc_min(hero_x - WIDTH / 2.0f, evc_max(right_end - WIDTH, camera->min_limit)),
                   0);
}

EVC_INLINE float compute_camera_y(const camera_config *camera, float hero_y) {
    return evc_min(evc_clamp(hero_y - 0.55f * HEIGHT, camera->level_top, 0),
                   hero_y - camera->hero_height - 10);
}

static inline evc_kind get_shape_kind(const entity *object) {
    return object->kind <= LIFT ? EVC_SOLID : object->kind == SPIKES ? EVC_HAZARD : EVC_PRIZE;
}

EVC_INLINE bool boxes_overlap(box a, box b) {
    return (a.left < b.right) & (b.left < a.right) & (a.top < b.bottom) & (b.top < a.bottom);
}

/* Bounding box of `a` and `b`. `a` may be EMPTY_BOX. */
static inline box merge_boxes(box a, box b) {
    if (a.right == -MAX_COORDINATE) {
        return b;
    }
    return (box){evc_min(a.left, b.left), evc_min(a.top, b.top), evc_max(a.right, b.right),
                 evc_max(a.bottom, b.bottom)};
}

static inline box get_current_box(const platformer_state *state, int lane, const entity *object) {
    float shift = object->amplitude * state->displacement[lane];
    return (box){object->box.left + shift, object->box.top, object->box.right + shift,
                 object->box.bottom};
}

static inline bool is_coin_collected(const platformer_state *state, int lane, uint32_t coin) {
    return state->collected[coin / 32][lane] >> coin % 32 & 1;
}

static inline bool is_removed(const platformer_state *state, int lane, const entity *object) {
    return object->kind == COIN && is_coin_collected(state, lane, object->coin);
}

EVC_INLINE void add_if_overlapping(const platformer_state *state, int lane, entity object,
                                   entity_query *query) {
    if (!boxes_overlap(get_current_box(state, lane, &object), query->area) ||
        is_removed(state, lane, &object)) {
        return;
    }
    if (query->count < query->capacity) {
        query->entities[query->count++] = object;
    }
}

/* Lists up to `capacity` entities that currently overlap `area`. Returns their count. */
static inline int list_entities(const platformer_config *config, const platformer_state *state,
                                int lane, box area, entity *entities, int capacity) {
    entity_query query = {.area = area, .entities = entities, .capacity = capacity};
    get_level_source(config)->list(config, state, lane, &query);
    return query.count;
}

static inline entity make_coin(float x, float y, uint32_t index) {
    const float radius = COIN_SIZE / 2.0f;
    return (entity){
        .box = {x - radius, y - radius, x + radius, y + radius}, .kind = COIN, .coin = index};
}

static inline entity make_flag(float x, float bottom) {
    return (entity){
        .box = {x - FLAG_WIDTH / 2.0f, bottom - FLAG_HEIGHT, x + FLAG_WIDTH / 2.0f, bottom},
        .kind = FLAG};
}

static inline void store_platform(const platformer_config *config, surface_lanes *lanes, int lane,
                                  const entity *object) {
    lanes->left[lane] = object->box.left - config->half_width;
    lanes->right[lane] = object->box.right + config->half_width;
    lanes->top[lane] = object->box.top;
    lanes->amplitude[lane] = object->amplitude;
}

/* In the observation, the next platform ends at its first spikes. */
static inline void store_next_platform(const platformer_config *config, platformer_state *state,
                                       int lane, const entity *object, box spikes) {
    store_platform(config, &state->next, lane, object);
    if (spikes.right > 0) {
        state->next.right[lane] = spikes.left - config->half_width;
    }
}

static inline void store_box(const platformer_config *config, box_lanes *lanes, int lane,
                             box bounds) {
    lanes->left[lane] = bounds.left - config->half_width;
    lanes->right[lane] = bounds.right + config->half_width;
    lanes->top[lane] = bounds.top;
    lanes->bottom[lane] = bounds.bottom;
}
