#include "tests/games/episode_hash.h"
#include "base/hash.h"
#include "env/observation/cells.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_STEPS = 1000, HASHED_LANE = EVC_LANES - 1 };

static int count_names(const char *const *names) {
    int count = 0;
    while (names && names[count]) {
        count++;
    }
    return count;
}

static uint64_t get_lane_seed(uint64_t seed, int lane) {
    return seed + (uint64_t)(HASHED_LANE - lane) * 1000003;
}

static void sample_action(const evc_game *game, evc_stream *stream, int lane, evc_turn *turn) {
    if (game->actions) {
        const uint32_t action_count = (uint32_t)count_names(game->actions);
        /* Action 0 is favoured, so that birds do not fly straight out of the viewport. */
        const bool idle = evc_below(evc_stream_next(stream), 8) > 0 && action_count == 2;
        turn->action[lane] = idle ? 0 : (int32_t)evc_below(evc_stream_next(stream), action_count);
    }
    for (int i = 0; i < count_names(game->controls); i++) {
        turn->control[i][lane] = evc_between(evc_stream_next(stream), -1, 1);
    }
}

static uint64_t hash_grid(const evc_game *game, const void *config, const void *state,
                          uint64_t hash) {
    const evc_grid_format grid = game->grid;
    const int word_count =
        (grid.rows * grid.columns * grid.channels * evc_get_element_bits(grid.element) + 31) / 32;
    static evc_words cells[EVC_MAX_GRID_SIZE];
    memset(cells, 0, (size_t)word_count * sizeof *cells);
    game->observe_grid(config, state, 1u << HASHED_LANE, cells);
    for (int i = 0; i < word_count; i++) {
        hash = evc_hash_bytes(hash, &cells[i][HASHED_LANE], sizeof(uint32_t));
    }
    return hash;
}

static uint64_t hash_observation(const evc_game *game, const void *config, const void *state,
                                 uint64_t hash) {
    if (game->observe_grid) {
        return hash_grid(game, config, state, hash);
    }
    evc_floats observations[EVC_MAX_SENSES];
    game->observe(config, state, observations);
    for (int i = 0; game->senses[i].name; i++) {
        hash = evc_hash_bytes(hash, &observations[i][HASHED_LANE], sizeof(float));
    }
    return hash;
}

uint64_t EVC_VARIANT(hash_episode)(const evc_game *game, const void *config, uint64_t seed) {
    void *state = aligned_alloc(alignof(evc_floats), game->state_size);
    if (!state) {
        abort();
    }
    memset(state, 0, game->state_size);
    evc_turn turn = {};
    evc_stream streams[EVC_LANES];
    for (int lane = 0; lane < EVC_LANES; lane++) {
        game->reset(config, state, lane, get_lane_seed(seed, lane));
        streams[lane] = evc_stream_open(get_lane_seed(seed, lane), EVC_FOR_SOLVER, 0, 0);
        turn.live[lane] = 1;
    }
    uint64_t hash = hash_observation(game, config, state, 0);
    for (int step = 0; step < MAX_STEPS && turn.live[HASHED_LANE]; step++) {
        for (int lane = 0; lane < EVC_LANES; lane++) {
            sample_action(game, &streams[lane], lane, &turn);
        }
        game->step(config, state, &turn);
        hash = hash_observation(game, config, state, hash);
        hash = evc_hash_bytes(hash, &turn.reward[HASHED_LANE], sizeof(float));
        hash = evc_hash_bytes(hash, &turn.outcome[HASHED_LANE], sizeof(int32_t));
        hash = evc_hash_bytes(hash, &turn.events[HASHED_LANE], sizeof(int32_t));
        for (int lane = 0; lane < EVC_LANES; lane++) {
            turn.live[lane] &= turn.outcome[lane] == EVC_PLAYING;
        }
    }
    free(state);
    return hash;
}
