#include "env/core/block.h"
#include "env/observation/rays.h"

enum { RAY_BUFFER_SIZE = EVC_RAY_KIND_COUNT * (EVC_MAX_RAYS + EVC_LANES) };

size_t evc_get_max_block_size(const evc_env *env) {
    const size_t omitted_row_count = env->common->sticky > 0 ? 0 : (size_t)env->action_row_count;
    return env->block_size + omitted_row_count * sizeof(evc_words);
}

evc_workspace *evc_allocate_workspace(const evc_env *env) {
    const evc_observation_layout *layout = &env->layout;
    const int game_row_count = layout->game_sense_count + layout->raw_sense_count;
    const size_t rows =
        (size_t)layout->size + (size_t)game_row_count + (size_t)layout->cell_row_count;
    evc_workspace *workspace = evc_allocate_aligned(sizeof *workspace + rows * sizeof(evc_floats) +
                                                    evc_get_max_block_size(env));
    if (!workspace) {
        return nullptr;
    }
    workspace->senses = (evc_floats *)(workspace + 1);
    workspace->game_senses = workspace->senses + env->info.observation_size;
    workspace->cells = (evc_words *)(workspace->game_senses + game_row_count);
    workspace->saved_lanes = (evc_block *)(workspace->senses + rows);
    return workspace;
}

evc_block *evc_create_empty_block(const evc_env *env) {
    evc_block *block = evc_allocate_aligned(env->block_size);
    if (!block) {
        return nullptr;
    }
    evc_float_mode mode = evc_enter_default_float_mode();
    evc_block_reset(env, block, 0, 0);
    evc_restore_float_mode(mode);
    block->outcome[0] = EVC_LANE_EMPTY;
    for (int lane = 1; lane < EVC_LANES; lane++) {
        evc_block_copy_lane(env, block, lane, block, 0);
    }
    return block;
}

evc_block *evc_allocate_blocks(const evc_env *env, size_t count) {
    evc_block *blocks = aligned_alloc(sizeof(evc_floats), count * env->block_size);
    for (size_t i = 0; blocks && i < count; i++) {
        evc_clear_block(env, evc_get_block(env, blocks, i));
    }
    return blocks;
}

/* Returns false if the rays must be cast one lane at a time. */
static bool cast_block_rays(const evc_env *env, const evc_block *block, uint32_t lanes,
                            evc_floats *rows) {
    enum { MIN_LANE_COUNT = 3 }; /* fewer lanes are faster one at a time */
    if (!env->game->cast_rays || __builtin_popcount(lanes) < MIN_LANE_COUNT) {
        return false;
    }
    const evc_ray_source source = {.game = env->game,
                                   .config = env->config,
                                   .state = evc_block_get_state(block),
                                   .cache = evc_block_get_cell(block, env->block_row_count, 0)};
    return EVC_BEST_VARIANT(evc_cast_block_rays)(&env->layout.rays, &source, lanes, rows);
}

void evc_block_observe_selected(const evc_env *env, const evc_block *block, uint32_t lanes,
                                evc_workspace *workspace) {
    const void *state = evc_block_get_state(block);
    env->game->observe(env->config, state, workspace->game_senses);
    if (env->layout.raw_sense_count) {
        env->game->observe_raw(env->config, state,
                               workspace->game_senses + env->layout.game_sense_count);
    }
    for (int i = 0; i < env->layout.selected_count; i++) {
        memcpy(workspace->senses[i], workspace->game_senses[env->layout.selected[i]],
               sizeof(evc_floats));
    }
    evc_floats *rows = workspace->senses + env->layout.selected_count;
    if (!env->layout.rays.count || cast_block_rays(env, block, lanes, rows)) {
        return;
    }
    evc_cast_rays_fn *cast_rays = EVC_BEST_VARIANT(evc_cast_rays);
    int row_count = env->info.observation_size - env->layout.selected_count;
    EVC_EACH_LANE_IN (lane, lanes) {
        evc_shape shapes[EVC_MAX_SHAPES];
        float distances[RAY_BUFFER_SIZE];
        const int shape_count = env->game->shapes(env->config, state, (int)lane, shapes);
        cast_rays(&env->layout.rays, shapes, shape_count, distances);
        for (int i = 0; i < row_count; i++) {
            rows[i][lane] = distances[i];
        }
    }
}

static void add_rays(const evc_env *env, evc_scene *scene) {
    float distances[RAY_BUFFER_SIZE];
    EVC_BEST_VARIANT(evc_cast_rays)(&env->layout.rays, scene->shapes, scene->shape_count,
                                    distances);
    const evc_shape *hero = scene->shapes;
    float x = (hero->left + hero->right) / 2, y = (hero->top + hero->bottom) / 2;
    int row_count = env->info.observation_size - env->layout.selected_count;
    for (int i = 0; i < env->layout.rays.count; i++) {
        float distance = 1;
        for (int row = i; row < row_count; row += env->layout.rays.count) {
            distance = evc_min(distance, distances[row]);
        }
        float length = distance * env->common->ray_range;
        scene->rays[scene->ray_count++] = (evc_ray){.from_x = x,
                                                    .from_y = y,
                                                    .to_x = x + length * env->layout.rays.x[i],
                                                    .to_y = y + length * env->layout.rays.y[i],
                                                    .hit = distance < 1};
    }
}

void evc_block_build_scene(const evc_env *env, const evc_block *block, int lane, evc_scene *scene) {
    const evc_game *game = env->game;
    memset(scene, 0, offsetof(evc_scene, shapes));
    scene->game = game;
    scene->seed = evc_block_get_seed(block, lane);
    scene->frame = block->steps[lane];
    scene->ended = block->outcome[lane] != EVC_PLAYING;
    scene->success = evc_is_success(env, block->outcome[lane]);
    scene->score = evc_block_get_variable(block, lane, env->score);
    for (int i = 0; i < env->info.variable_count; i++) {
        scene->variables[i] = evc_block_get_variable(block, lane, &game->variables[i]);
    }
    scene->shape_count = game->shapes(env->config, evc_block_get_state(block), lane, scene->shapes);
    if (game->scene) {
        game->scene(env->config, evc_block_get_state(block), lane, scene);
    }
    if (env->layout.rays.count) {
        add_rays(env, scene);
    }
}

double evc_scene_variable(const evc_scene *scene, const char *name) {
    for (int i = 0; scene->game->variables[i].name; i++) {
        if (strcmp(scene->game->variables[i].name, name) == 0) {
            return scene->variables[i];
        }
    }
    return 0;
}
