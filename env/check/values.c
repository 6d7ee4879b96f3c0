/* Checks of the values that a game declares and returns. */
#include "base/text.h"
#include "env/check/probe.h"

#include <inttypes.h>
#include <math.h>

/* Fills an output before a call, to detect that the game leaves it unset. It is a NaN. */
static constexpr uint32_t UNSET_BITS = 0x7FC5A5A5;

static void fill_unset(void *words, size_t size) {
    for (size_t offset = 0; offset < size; offset += sizeof UNSET_BITS) {
        memcpy((char *)words + offset, &UNSET_BITS, sizeof UNSET_BITS);
    }
}

/* ---- The descriptor ---- */

static evc_status check_sense_bounds(const evc_sense *senses) {
    for (const evc_sense *sense = senses; sense && sense->name; sense++) {
        if (!(sense->low < sense->high)) {
            return evc_fail(EVC_BAD_DATA, "sense '%s' has bounds %g..%g; low must be below high",
                            sense->name, sense->low, sense->high);
        }
    }
    return EVC_OK;
}

evc_status evc_check_declarations(evc_check_context *context) {
    const evc_game *game = context->builds->game;
    EVC_TRY(check_sense_bounds(game->senses));
    EVC_TRY(check_sense_bounds(game->raw_senses));
    for (const evc_variable *variable = game->variables; variable->name; variable++) {
        if (variable->offset >= game->state_size || variable->offset % sizeof(evc_words)) {
            return evc_fail(EVC_BAD_DATA, "variable '%s' is not a row within state_size %zu",
                            variable->name, game->state_size);
        }
    }
    for (int i = 0; game->behave && i < 2; i++) {
        if (!(game->behaviours[i].low < game->behaviours[i].high)) {
            return evc_fail(EVC_BAD_DATA, "behaviours[%d] must have low below high", i);
        }
    }
    evc_probe *probe = &context->probes[0];
    const evc_check_context defaults = {.builds = context->builds};
    if (evc_open_probe(&defaults, (evc_probe_definition){.size = 1}, probe) != EVC_OK) {
        return evc_fail(EVC_BAD_DATA, "the game does not open with its defaults: %s", evc_error());
    }
    for (const evc_option *option = probe->env->options; option->name; option++) {
        if (evc_option_find(probe->env->options, option->name) != option) {
            return evc_fail(EVC_BAD_DATA, "option '%s' is declared twice, or is a common option",
                            option->name);
        }
    }
    return evc_open_probe(context, (evc_probe_definition){.size = 1}, probe);
}

/* ---- Random play ---- */

/* Inspects the probe before its next step. */
typedef evc_status inspect_fn(const evc_check_context *context, evc_probe *probe);

static evc_status inspect_steps(evc_check_context *context, inspect_fn *inspect, int step_count) {
    evc_probe *probe = &context->probes[0];
    for (int step = 0; step < step_count; step++) {
        EVC_TRY(inspect(context, probe));
        EVC_TRY(evc_step_probe(probe));
    }
    return EVC_OK;
}

static evc_status fail_with_options(const evc_check_context *context) {
    char options[512];
    evc_join_names(evc_settings_pairs(&context->sampled_options), options, sizeof options);
    return evc_fail(EVC_BAD_DATA, "%s, with the options %s", evc_error(), options);
}

/* Plays with the context's options and then with `sample_count` random sets of options, of which it
 * skips those that the game rejects. */
static evc_status inspect_play(evc_check_context *context, inspect_fn *inspect, int sample_count) {
    evc_probe *probe = &context->probes[0];
    evc_probe *reference = &context->probes[1];
    EVC_TRY(evc_open_probe(context, (evc_probe_definition){.size = EVC_LANES}, probe));
    EVC_TRY(inspect_steps(context, inspect, context->is_thorough ? 2000 : 256));
    EVC_TRY(evc_open_probe(context, (evc_probe_definition){.size = 1}, reference));
    for (int i = 0; context->is_thorough && i < sample_count; i++) {
        evc_stream stream = evc_stream_open((uint64_t)i, EVC_FOR_SOLVER, 0, 0);
        evc_settings_free(&context->sampled_options);
        EVC_TRY(evc_sample_options(reference->env->options, &stream, &context->sampled_options));
        const evc_probe_definition definition = {.options =
                                                     evc_settings_pairs(&context->sampled_options),
                                                 .size = 1,
                                                 .first_seed = (uint64_t)i};
        const evc_status status = evc_open_probe(context, definition, probe);
        if (status == EVC_NO_MEMORY) {
            return status;
        }
        if (status == EVC_OK && inspect_steps(context, inspect, 300) != EVC_OK) {
            return fail_with_options(context);
        }
    }
    return EVC_OK;
}

static evc_status fail_in_episode(evc_episode_location episode) {
    return evc_fail(EVC_BAD_DATA, "%s, at step %d of seed %" PRIu64, evc_error(),
                    episode.block->steps[episode.lane],
                    evc_block_get_seed(episode.block, episode.lane));
}

/* Whether the episode's block differs from that of the previous index. */
static bool starts_block(const evc_probe *probe, size_t index) {
    return !index || evc_batch_locate(probe->batch, index).block !=
                         evc_batch_locate(probe->batch, index - 1).block;
}

/* ---- The outputs of step ---- */

static evc_status check_lane_outputs(const evc_check_context *context, const evc_env *env,
                                     const evc_block *block, const evc_turn *turn, int lane) {
    const evc_game *game = env->game;
    const int32_t outcome = turn->outcome[lane];
    const char *unset = evc_float_bits(turn->reward[lane]) == UNSET_BITS ? "reward"
                        : (uint32_t)outcome == UNSET_BITS                ? "outcome"
                                                                         : nullptr;
    /* Events affect only sounds and effects, so they do not prevent training. */
    if (!unset && context->is_thorough && (uint32_t)turn->events[lane] == UNSET_BITS) {
        unset = "events";
    }
    if (unset) {
        return evc_fail(EVC_BAD_DATA, "step does not set turn->%s in a live lane", unset);
    }
    if (!isfinite(turn->reward[lane])) {
        return evc_fail(EVC_BAD_DATA, "the reward is %g, which is not finite", turn->reward[lane]);
    }
    if (outcome != EVC_PLAYING && outcome != EVC_LOST && outcome != EVC_WON) {
        return evc_fail(EVC_BAD_DATA, "the outcome is %d, not EVC_PLAYING, EVC_LOST or EVC_WON",
                        outcome);
    }
    if (outcome == EVC_WON && game->score_only) {
        return evc_fail(EVC_BAD_DATA, "the outcome is EVC_WON in a score_only game");
    }
    if (!isfinite(evc_block_get_variable(block, lane, env->score))) {
        return evc_fail(EVC_BAD_DATA, "variable 'score' is not finite");
    }
    float measures[2] = {};
    if (game->behave && outcome != EVC_PLAYING) {
        game->behave(env->config, evc_block_get_state(block), lane, block->steps[lane] + 1,
                     measures);
    }
    return isfinite(measures[0] + measures[1])
               ? EVC_OK
               : evc_fail(EVC_BAD_DATA, "behave returns a measure that is not finite");
}

/* The host normalises the outputs, so this calls the game directly, on a copy of each block. */
static evc_status inspect_step_outputs(const evc_check_context *context, evc_probe *probe) {
    evc_block *copy = context->scratch;
    evc_turn turn = {};
    for (size_t i = 0; i < probe->size; i++) {
        const evc_episode_location episode = evc_batch_locate(probe->batch, i);
        const evc_env *env = episode.instance;
        if (starts_block(probe, i)) {
            memcpy(copy, episode.block, env->block_row_count * sizeof(evc_words));
            evc_load_actions(env, probe->actions, 0, probe->size, &turn);
            evc_prepare_actions(env, copy, &turn);
            fill_unset(turn.reward, sizeof turn.reward);
            fill_unset(turn.outcome, sizeof turn.outcome);
            fill_unset(turn.events, sizeof turn.events);
            EVC_EACH_LANE (lane) {
                turn.live[lane] = copy->outcome[lane] == EVC_PLAYING;
            }
            env->game->step(env->config, evc_block_get_state(copy), &turn);
            memset(turn.control, 0, sizeof turn.control);
        }
        if (check_lane_outputs(context, env, copy, &turn, episode.lane) != EVC_OK) {
            return fail_in_episode(episode);
        }
    }
    return EVC_OK;
}

evc_status evc_check_step_outputs(evc_check_context *context) {
    EVC_TRY(evc_allocate_scratch(context, sizeof(evc_block) + context->builds->game->state_size +
                                              EVC_MAX_CONTROLS * sizeof(evc_words)));
    return inspect_play(context, inspect_step_outputs, 200);
}

/* ---- Observations ---- */

static evc_status check_observation(const evc_env_info *info, const float *observation) {
    for (int i = 0; i < info->observation_size; i++) {
        const evc_sense *sense = &info->senses[i];
        const float value = observation[i];
        if (!isfinite(value)) {
            return evc_fail(EVC_BAD_DATA, "sense '%s' is %g, which is not finite", sense->name,
                            value);
        }
        if (value < sense->low || value > sense->high) {
            return evc_fail(EVC_BAD_DATA, "sense '%s' is %.9g, outside its bounds %g..%g",
                            sense->name, value, sense->low, sense->high);
        }
    }
    return EVC_OK;
}

typedef void observe_fn(const void *config, const void *state, evc_floats *senses);

/* `rows` has room for 2 * EVC_MAX_SENSES. */
static evc_status check_written_rows(evc_episode_location episode, observe_fn *observe,
                                     const evc_sense *senses, evc_floats *rows) {
    const int count = EVC_COUNT_ROWS(senses);
    if (!observe) {
        return EVC_OK;
    }
    fill_unset(rows, (size_t)(count + 1) * sizeof *rows);
    observe(episode.instance->config, evc_block_get_state(episode.block), rows);
    for (int i = 0; i < count; i++) {
        if (evc_float_bits(rows[i][episode.lane]) == UNSET_BITS) {
            return evc_fail(EVC_BAD_DATA, "sense '%s' is not set", senses[i].name);
        }
    }
    return evc_float_bits(rows[count][episode.lane]) == UNSET_BITS
               ? EVC_OK
               : evc_fail(EVC_BAD_DATA, "more rows are written than the %d declared senses", count);
}

static evc_status inspect_observations(const evc_check_context *context, evc_probe *probe) {
    const evc_env_info *info = &probe->env->info;
    const evc_game *game = info->game;
    const evc_results *results = &probe->results;
    for (size_t i = 0; i < probe->size; i++) {
        const evc_episode_location episode = evc_batch_locate(probe->batch, i);
        const size_t offset = i * (size_t)info->observation_size;
        if (results->terminated[i] || results->truncated[i]) {
            EVC_TRY(evc_add_cause(check_observation(info, results->final_observations + offset),
                                  "in an episode's final observation"));
        }
        if (check_written_rows(episode, game->observe, game->senses, context->scratch) ||
            check_written_rows(episode, game->observe_raw, game->raw_senses, context->scratch) ||
            check_observation(info, results->observations + offset)) {
            return fail_in_episode(episode);
        }
    }
    return EVC_OK;
}

evc_status evc_check_observations(evc_check_context *context) {
    EVC_TRY(evc_allocate_scratch(context, (size_t)2 * EVC_MAX_SENSES * sizeof(evc_floats)));
    return inspect_play(context, inspect_observations, 400);
}

/* ---- Shapes ---- */

static evc_status check_shape_list(const evc_shape *shapes, int count) {
    if (count < 1 || count > EVC_MAX_SHAPES) {
        return evc_fail(EVC_BAD_DATA, "shapes returns %d, outside 1..%d", count, EVC_MAX_SHAPES);
    }
    for (int i = 0; i < count; i++) {
        const evc_shape *shape = &shapes[i];
        if (evc_float_bits(shape->left) == UNSET_BITS) {
            return evc_fail(EVC_BAD_DATA, "shapes returns %d, but does not set shape %d", count, i);
        }
        if (!isfinite(shape->left + shape->top + shape->right + shape->bottom + shape->angle)) {
            return evc_fail(EVC_BAD_DATA,
                            "shape %d is not a finite box: left %g, top %g, right %g, bottom %g", i,
                            shape->left, shape->top, shape->right, shape->bottom);
        }
        if ((unsigned)shape->kind > EVC_HERO) {
            return evc_fail(EVC_BAD_DATA, "shape %d has the invalid kind %d", i, (int)shape->kind);
        }
    }
    return shapes->kind == EVC_HERO ? EVC_OK
                                    : evc_fail(EVC_BAD_DATA, "the first shape is not EVC_HERO");
}

static evc_status inspect_shapes(const evc_check_context *context, evc_probe *probe) {
    constexpr uint32_t STEP_INTERVAL = 16;
    evc_shape *shapes = context->scratch;
    for (size_t i = 0; probe->step_count % STEP_INTERVAL == 0 && i < probe->size; i++) {
        const evc_episode_location episode = evc_batch_locate(probe->batch, i);
        const evc_env *env = episode.instance;
        for (int j = 0; j < EVC_MAX_SHAPES; j++) {
            shapes[j] = (evc_shape){.left = evc_bits_float(UNSET_BITS)};
        }
        const int count = env->game->shapes(env->config, evc_block_get_state(episode.block),
                                            episode.lane, shapes);
        if (check_shape_list(shapes, count) != EVC_OK) {
            return fail_in_episode(episode);
        }
    }
    return EVC_OK;
}

/* The buffer is oversized, so that a game that writes too many shapes is reported. */
evc_status evc_check_shapes(evc_check_context *context) {
    EVC_TRY(evc_allocate_scratch(context, (size_t)16 * EVC_MAX_SHAPES * sizeof(evc_shape)));
    return inspect_play(context, inspect_shapes, 400);
}
