/* Steps per second of a batch, and frames per second of a flock. */
#include "bench/measure.h"
#include "tests/support/random_rollout.h"

#include <evocade/render.h>

typedef struct batch_state {
    evc_batch *batch;
    size_t size, action_words, action_sets, next_set;
    uint32_t *actions; /* drawn before the timing */
    evc_results results;
} batch_state;

static batch_state create_batch_state(const benchmark_config *config, evc_env **env,
                                      bool one_level) {
    evc_pool *pool;
    batch_state state = {.size = (size_t)config->size};
    require_ok(evc_env_open(config->game, config->options, env));
    require_ok(evc_pool_create(config->threads, &pool));
    require_ok(evc_batch_create(*env, state.size, EVC_AUTORESET_SAME_STEP, pool, &state.batch));
    const evc_env_info *info = evc_env_describe(*env);
    /* Enough that no pattern repeats within a short episode, or trains the branch predictor. */
    state.action_sets = state.size > 65536 ? 16 : state.size > 1024 ? 128 : 131072 / state.size;
    state.action_words = state.size * (size_t)(info->control_count ? info->control_count : 1);
    state.actions =
        allocate_or_exit(state.action_sets * state.action_words * sizeof *state.actions);
    evc_stream stream = evc_stream_open(1, EVC_FOR_SOLVER, 0, 0);
    sample_actions(info, &stream, state.action_sets * state.size, state.actions);
    state.results = (evc_results){.observations = allocate_or_exit(
                                      state.size * (size_t)info->observation_size * sizeof(float)),
                                  .rewards = allocate_or_exit(state.size * sizeof(float)),
                                  .terminated = allocate_or_exit(state.size),
                                  .truncated = allocate_or_exit(state.size)};
    uint64_t *seeds = allocate_or_exit(state.size * sizeof *seeds);
    for (size_t i = 0; i < state.size; i++) {
        seeds[i] = one_level ? 0 : i;
    }
    require_ok(evc_batch_reset(state.batch, seeds, nullptr, nullptr));
    free(seeds);
    return state;
}

static void step_batch(batch_state *state) {
    require_ok(evc_batch_step(state->batch, state->actions + state->next_set * state->action_words,
                              &state->results));
    state->next_set++;
    if (state->next_set == state->action_sets) {
        state->next_set = 0;
    }
}

static double run_steps(void *context) {
    batch_state *state = context;
    size_t steps = 1 + 16384 / state->size;
    for (size_t i = 0; i < steps; i++) {
        step_batch(state);
    }
    return (double)(steps * state->size);
}

void measure_batch(const benchmark_config *config) {
    evc_env *env;
    batch_state state = create_batch_state(config, &env, false);
    print_rate(config, run_steps, &state);
}

enum { INPUTS = 6, HIDDEN = 16, NODES = INPUTS + HIDDEN + 2, PANEL_WIDTH = 400 };

typedef struct flock_state {
    batch_state games;
    evc_renderer *renderer;
    evc_diagram *diagram;
    evc_image image, panel;
    evc_ghost *ghosts;
    evc_scene scene;
} flock_state;

static double draw_frame(void *context) {
    flock_state *flock = context;
    float values[NODES];
    step_batch(&flock->games);
    for (size_t i = 0; i < flock->games.size; i++) {
        require_ok(evc_batch_scene(flock->games.batch, i, &flock->scene));
        flock->ghosts[i] = evc_ghost_of(&flock->scene);
    }
    for (int i = 0; i < NODES; i++) {
        values[i] = evc_sin((float)(i + flock->scene.frame));
    }
    evc_overlays overlays = {
        .layers = EVC_LAYER_SCORE, .ghosts = flock->ghosts, .ghost_count = (int)flock->games.size};
    require_ok(evc_render(flock->renderer, &flock->scene, &overlays, flock->image));
    require_ok(evc_diagram_draw(flock->diagram, values, flock->panel));
    return 1;
}

void measure_flock(const benchmark_config *config) {
    evc_env *env;
    static flock_state flock;
    flock.games = create_batch_state(config, &env, true);
    flock.ghosts = allocate_or_exit(flock.games.size * sizeof *flock.ghosts);
    const evc_game *game = evc_env_describe(env)->game;
    require_ok(evc_renderer_create(game, game->width, game->height, &flock.renderer));
    require_ok(evc_image_create(game->width, game->height, &flock.image));
    require_ok(evc_image_create(PANEL_WIDTH, game->height, &flock.panel));
    evc_edge edges[NODES * HIDDEN];
    size_t count = 0;
    for (int hidden = INPUTS; hidden < INPUTS + HIDDEN; hidden++) {
        for (int i = 0; i < INPUTS; i++) {
            edges[count++] = (evc_edge){.from = i, .to = hidden, .weight = evc_sin(i * hidden)};
        }
        for (int output = NODES - 2; output < NODES; output++) {
            edges[count++] = (evc_edge){.from = hidden, .to = output, .weight = 1};
        }
    }
    require_ok(evc_diagram_create(&(evc_wiring){.node_count = NODES,
                                                .inputs = INPUTS,
                                                .outputs = 2,
                                                .edges = edges,
                                                .edge_count = count},
                                  &flock.diagram));
    print_rate(config, draw_frame, &flock);
}
