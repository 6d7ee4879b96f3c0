/* Resampling of the beam. Each cell gets an equal fraction of the lanes, reduced by the number of
 * rounds in which it was visited, so the search explores even where rewards are deceptive. */
#include "agents/solver/beam.h"

static constexpr float CELL_SIZE = 16; /* pixels */

static evc_block *get_lane_block(const evc_beam *beam, size_t lane) {
    return evc_get_block(beam->env, beam->blocks, lane / EVC_LANES);
}

static bool is_playing(const evc_beam *beam, size_t lane) {
    return get_lane_block(beam, lane)->outcome[lane % EVC_LANES] == EVC_PLAYING;
}

/* A cell is the hero's discretised position and the score, which every game provides. */
static uint32_t visit_cell(evc_beam *beam, size_t index) {
    const evc_env *env = beam->env;
    const evc_block *block = get_lane_block(beam, index);
    int lane = (int)(index % EVC_LANES);
    evc_shape shapes[EVC_MAX_SHAPES];
    env->game->shapes(env->config, evc_block_get_state(block), lane, shapes);
    const float coordinates[] = {evc_round(shapes->left / CELL_SIZE),
                                 evc_round(shapes->top / CELL_SIZE),
                                 evc_round((float)evc_block_get_variable(block, lane, env->score))};
    uint32_t slot =
        (uint32_t)(evc_hash_bytes(0, coordinates, sizeof coordinates) & (beam->cell_count - 1));
    evc_visit_count *cell = &beam->cells[slot];
    if (cell->last_round != beam->round) {
        *cell = (evc_visit_count){.last_round = beam->round, .round_count = cell->round_count + 1};
    }
    cell->lane_count++;
    return slot;
}

static void weight_by_visits(evc_beam *beam) {
    for (size_t lane = 0; lane < beam->width; lane++) {
        if (beam->weights[lane] > 0) {
            beam->indices[lane] = visit_cell(beam, lane);
        }
    }
    for (size_t lane = 0; lane < beam->width; lane++) {
        if (beam->weights[lane] == 0) {
            continue;
        }
        const evc_visit_count *cell = &beam->cells[beam->indices[lane]];
        beam->weights[lane] /=
            (float)cell->lane_count * (float)cell->round_count * (float)cell->round_count;
    }
}

/* Rewards have no common scale, so returns are normalised to the beam's min and max. */
static void weight_by_return(evc_beam *beam) {
    float min = __builtin_inff(), max = -min;
    for (size_t lane = 0; lane < beam->width; lane++) {
        float total_reward = beam->entries[lane].total_reward;
        min = evc_min(beam->weights[lane] > 0 ? total_reward : min, min);
        max = evc_max(beam->weights[lane] > 0 ? total_reward : max, max);
    }
    float scale = max > min ? 1 / (max - min) : 0;
    for (size_t lane = 0; lane < beam->width; lane++) {
        float factor = 1 + evc_clamp((beam->entries[lane].total_reward - min) * scale, 0, 1);
        beam->weights[lane] *= factor * factor;
    }
}

/* Systematic resampling: indices[lane] becomes the lane's number of copies, `width` in all. */
static void count_copies(evc_beam *beam, size_t width) {
    double total = 0, sum = 0;
    double offset = evc_unit((uint32_t)evc_beam_next_random(beam));
    for (size_t lane = 0; lane < beam->width; lane++) {
        total += beam->weights[lane];
    }
    uint32_t allocated = 0;
    for (size_t lane = 0; lane < beam->width; lane++) {
        sum += beam->weights[lane];
        uint32_t cumulative = (uint32_t)(sum / total * (double)width + offset);
        beam->indices[lane] = cumulative - allocated;
        allocated = cumulative;
    }
}

/* A selected lane stays at its index, and its extra copies overwrite unselected lanes. */
static void copy_lanes(evc_beam *beam, size_t width) {
    uint32_t *copies = beam->indices;
    for (size_t target = 0, source = 0; target < width; target++) {
        if (copies[target]) {
            continue;
        }
        while (copies[source] <= (source < width)) {
            source++;
        }
        copies[source]--;
        beam->entries[target] = beam->entries[source];
        evc_block_copy_lane(beam->env, get_lane_block(beam, target), (int)(target % EVC_LANES),
                            get_lane_block(beam, source), (int)(source % EVC_LANES));
    }
}

bool evc_beam_resample(evc_beam *beam, size_t width) {
    bool any_playing = false;
    for (size_t lane = 0; lane < beam->width; lane++) {
        beam->weights[lane] = is_playing(beam, lane);
        any_playing |= is_playing(beam, lane);
    }
    if (!any_playing) {
        return false;
    }
    if (beam->cell_count) {
        weight_by_visits(beam);
    }
    if (beam->greedy) {
        weight_by_return(beam);
    }
    count_copies(beam, width);
    copy_lanes(beam, width);
    beam->width = width;
    return true;
}
