/* Checks that an episode depends on its seed, options and actions alone. */
#include "base/array.h"
#include "env/check/probe.h"

#include <evocade/show.h>

#include <inttypes.h>
#include <stdio.h>

static int count_steps(const evc_check_context *context) {
    return context->is_thorough ? 2000 : 256;
}

static void describe_state_row(const evc_game *game, size_t offset, char name[EVC_VALUE_SIZE]) {
    snprintf(name, EVC_VALUE_SIZE, "the state's field at byte offset %zu (row %zu, counted from 0)",
             offset, offset / sizeof(evc_words));
    for (const evc_variable *variable = game->variables; variable->name; variable++) {
        if (variable->offset == offset) {
            snprintf(name, EVC_VALUE_SIZE, "the state's field '%s'", variable->name);
        }
    }
}

/* Compares an episode that has just been reset with the same level in an unused block. */
static evc_status compare_with_first_reset(const evc_probe *probe, size_t index, evc_block *fresh) {
    const evc_episode_location episode = evc_batch_locate(probe->batch, index);
    const evc_game *game = episode.instance->game;
    evc_block_copy_lane(episode.instance, fresh, episode.lane, episode.instance->empty_block, 0);
    evc_block_reset(episode.instance, fresh, episode.lane,
                    evc_block_get_seed(episode.block, episode.lane));
    for (size_t offset = 0; offset < game->state_size; offset += sizeof(evc_words)) {
        const size_t row = (sizeof(evc_block) + offset) / sizeof(evc_words);
        if (memcmp(evc_block_get_cell(episode.block, row, episode.lane),
                   evc_block_get_cell(fresh, row, episode.lane), sizeof(uint32_t)) != 0) {
            char name[EVC_VALUE_SIZE];
            describe_state_row(game, offset, name);
            return evc_fail(EVC_BAD_DATA,
                            "reset does not set %s from the seed alone: its value differs between "
                            "a new lane and one that has played an episode",
                            name);
        }
    }
    return EVC_OK;
}

evc_status evc_check_reset(evc_check_context *context) {
    evc_probe *probe = &context->probes[0];
    EVC_TRY(evc_open_probe(context, (evc_probe_definition){.size = 2 * EVC_LANES}, probe));
    EVC_TRY(evc_allocate_scratch(context, evc_get_max_block_size(probe->env)));
    evc_clear_block(evc_env_get_instance(probe->env, 0), context->scratch);
    for (int step = 0; step < count_steps(context); step++) {
        EVC_TRY(evc_step_probe(probe));
        for (size_t i = 0; i < probe->size; i++) {
            if (probe->results.terminated[i] || probe->results.truncated[i]) {
                EVC_TRY(compare_with_first_reset(probe, i, context->scratch));
            }
        }
    }
    EVC_TRY(evc_reset_probe(probe, 1000));
    for (size_t i = 0; i < probe->size; i++) {
        EVC_TRY(compare_with_first_reset(probe, i, context->scratch));
    }
    return EVC_OK;
}

static evc_status compare_definitions(evc_check_context *context, evc_probe_definition first,
                                      evc_probe_definition second, int step_count,
                                      const char *cause) {
    EVC_TRY(evc_open_probe(context, first, &context->probes[0]));
    EVC_TRY(evc_open_probe(context, second, &context->probes[1]));
    return evc_add_cause(evc_compare_probes(context, step_count), cause);
}

evc_status evc_check_determinism(evc_check_context *context) {
    const evc_probe_definition definition = {.size = EVC_LANES};
    return compare_definitions(context, definition, definition, count_steps(context),
                               "two identical batches differ, so the game uses a global variable, "
                               "uninitialised memory or a generator other than evc_level_bits");
}

evc_status evc_check_lane_index(evc_check_context *context) {
    constexpr int SEED_COUNT = 4;
    evc_probe *probe = &context->probes[0];
    EVC_TRY(evc_open_probe(context, (evc_probe_definition){.size = EVC_LANES, .period = 1}, probe));
    for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
        EVC_TRY(evc_reset_probe(probe, seed));
        for (int step = 0; step < count_steps(context) / SEED_COUNT; step++) {
            EVC_TRY(evc_step_probe(probe));
            for (size_t lane = 1; lane < EVC_LANES; lane++) {
                if (evc_compare_episodes(probe, 0, probe, lane) != EVC_OK) {
                    return evc_fail(EVC_BAD_DATA,
                                    "an episode depends on its lane index; lanes 0 and %zu have "
                                    "the same seed and actions, but %s",
                                    lane, evc_error());
                }
            }
        }
    }
    return EVC_OK;
}

/* The unused lanes of a batch are stepped long after their episodes would have ended. */
evc_status evc_check_other_lanes(evc_check_context *context) {
    static const char cause[] = "an episode depends on the other lanes of its block; in batches of "
                                "different sizes";
    static const size_t sizes[] = {1, 2, EVC_LANES - 1, EVC_LANES + 1, 257, 1100};
    const int step_count = context->is_thorough ? 5000 : count_steps(context);
    for (size_t i = 0; i < 3; i++) {
        EVC_TRY(compare_definitions(context, (evc_probe_definition){.size = sizes[i]},
                                    (evc_probe_definition){.size = EVC_LANES},
                                    i ? step_count / 4 : step_count, cause));
    }
    const evc_pairs options = EVC_PAIRS("sticky=0.2", "frame_skip=3", "max_steps=100");
    for (size_t i = 1; context->is_thorough && i < EVC_COUNT_OF(sizes); i++) {
        EVC_TRY(compare_definitions(
            context, (evc_probe_definition){.options = options, .size = sizes[i - 1]},
            (evc_probe_definition){.options = options, .size = sizes[i], .thread_count = 3}, 60,
            "an episode depends on the batch size or on other threads"));
    }
    return EVC_OK;
}

evc_status evc_check_instruction_sets(evc_check_context *context) {
    const evc_game *reference = nullptr;
    evc_simd reference_level = EVC_BASELINE;
    for (evc_simd level = EVC_BASELINE; level <= EVC_AVX512; level++) {
        const evc_game *game = context->builds->builds[level];
        if (!game) {
            continue;
        }
        EVC_TRY(evc_check_descriptor(game));
        if (!reference) {
            reference = game;
            reference_level = level;
            continue;
        }
        char cause[2 * EVC_VALUE_SIZE];
        snprintf(cause, sizeof cause,
                 "the game plays differently under %s and %s; use the functions in "
                 "<evocade/maths.h>, and no global variable or uninitialised memory",
                 evc_simd_name(level), evc_simd_name(reference_level));
        if (EVC_COUNT_ROWS(game->senses) != EVC_COUNT_ROWS(reference->senses) ||
            EVC_COUNT_ROWS(game->variables) != EVC_COUNT_ROWS(reference->variables)) {
            return evc_fail(EVC_BAD_DATA, "%s: their descriptors differ", cause);
        }
        EVC_TRY(compare_definitions(context,
                                    (evc_probe_definition){.game = game, .size = EVC_LANES},
                                    (evc_probe_definition){.game = reference, .size = EVC_LANES},
                                    count_steps(context), cause));
    }
    return EVC_OK;
}

/* Episode 0 of the first probe continues in a different lane of the second in each round. */
evc_status evc_check_snapshots(evc_check_context *context) {
    constexpr size_t ROUND_COUNT = 150;
    constexpr int STEPS_PER_ROUND = 30;
    const evc_pairs options = EVC_PAIRS("sticky=0.4", "max_steps=150");
    evc_probe *source = &context->probes[0];
    evc_probe *target = &context->probes[1];
    EVC_TRY(evc_open_probe(context, (evc_probe_definition){.options = options, .size = 1}, source));
    EVC_TRY(evc_open_probe(
        context, (evc_probe_definition){.options = options, .size = EVC_LANES, .period = 1},
        target));
    const size_t size = evc_snapshot_size(source->env);
    EVC_TRY(evc_allocate_scratch(context, size));
    for (size_t round = 0; round < ROUND_COUNT; round++) {
        const size_t lane = round % EVC_LANES;
        const uint32_t step_count = source->step_count;
        EVC_TRY(evc_batch_snapshot(source->batch, 0, context->scratch));
        EVC_TRY(evc_batch_restore(target->batch, lane, context->scratch, size));
        target->step_count = step_count;
        for (int step = 0; step < STEPS_PER_ROUND; step++) {
            EVC_TRY(evc_step_probe(source));
            EVC_TRY(evc_step_probe(target));
            EVC_TRY(evc_add_cause(evc_compare_episodes(source, 0, target, lane),
                                  "a restored episode differs from the original, so some of its "
                                  "state is outside its lane of the state struct"));
        }
        EVC_TRY(evc_batch_restore(source->batch, 0, context->scratch, size));
        source->step_count = step_count;
        EVC_TRY(evc_step_probe(source));
    }
    return EVC_OK;
}

static evc_status animate_step(evc_show *show, evc_scene *scene) {
    constexpr int MAX_TICKS = 10000;
    for (int tick = 0; tick < MAX_TICKS; tick++) {
        evc_show_tick(show);
        evc_show_scene(show, scene);
        if (evc_show_phase(show) == EVC_SHOW_WAITING || evc_show_phase(show) == EVC_SHOW_OVER) {
            return EVC_OK;
        }
    }
    return evc_fail(EVC_BAD_DATA, "coast still returns true after %d ticks", MAX_TICKS);
}

static evc_status play_back_episode(evc_check_context *context, uint64_t seed) {
    evc_probe *probe = &context->probes[0];
    evc_show *show = context->show;
    evc_scene *scene = context->scratch;
    float *observation = (float *)(scene + 1);
    const size_t size = (size_t)probe->env->info.observation_size * sizeof(float);
    EVC_TRY(evc_reset_probe(probe, seed));
    evc_show_reset(show, seed);
    while (evc_show_phase(show) != EVC_SHOW_OVER) {
        EVC_TRY(evc_step_probe(probe));
        EVC_TRY(evc_show_act(show, probe->actions));
        EVC_TRY(animate_step(show, scene));
        evc_show_observe(show, observation);
        const evc_results *results = &probe->results;
        const bool has_ended = *results->terminated || *results->truncated;
        const float *expected = has_ended ? results->final_observations : results->observations;
        if (has_ended != (evc_show_phase(show) == EVC_SHOW_OVER) ||
            memcmp(observation, expected, size) != 0) {
            return evc_fail(EVC_BAD_DATA,
                            "playback differs from a batch %" PRIu32 " steps from seed %" PRIu64
                            ", so shapes, scene, launch or coast changes more than its lane",
                            probe->step_count, seed);
        }
    }
    return EVC_OK;
}

evc_status evc_check_playback(evc_check_context *context) {
    evc_probe *probe = &context->probes[0];
    const evc_pairs options = EVC_PAIRS("sticky=0.3", "frame_skip=2", "max_steps=301");
    EVC_TRY(evc_open_probe(context, (evc_probe_definition){.options = options, .size = 1}, probe));
    EVC_TRY(evc_allocate_scratch(
        context, sizeof(evc_scene) + (size_t)probe->env->info.observation_size * sizeof(float)));
    EVC_TRY(evc_show_create(probe->env, 0, &context->show));
    for (uint64_t seed = 0; seed < 10; seed++) {
        EVC_TRY(play_back_episode(context, seed));
    }
    return EVC_OK;
}
