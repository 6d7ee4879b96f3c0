#include "env/check/probe.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>

void evc_close_probe(evc_probe *probe) {
    evc_batch_destroy(probe->batch);
    evc_pool_destroy(probe->pool);
    evc_env_destroy(probe->env);
    free(probe->actions);
    free(probe->results.observations);
    free(probe->results.final_observations);
    free(probe->results.rewards);
    free(probe->results.terminated);
    free(probe->results.truncated);
    *probe = (evc_probe){};
}

static evc_status create_env(const evc_check_context *context, evc_probe_definition definition,
                             evc_env **env) {
    evc_settings options = {};
    evc_status status = evc_settings_add(&options, context->options);
    if (status == EVC_OK) {
        status = evc_settings_add(&options, definition.options);
    }
    if (status == EVC_OK) {
        status = evc_env_create(definition.game ? definition.game : context->builds->game,
                                evc_settings_pairs(&options), env);
    }
    evc_settings_free(&options);
    return status;
}

evc_status evc_open_probe(const evc_check_context *context, evc_probe_definition definition,
                          evc_probe *probe) {
    evc_close_probe(probe);
    EVC_TRY(create_env(context, definition, &probe->env));
    if (definition.thread_count) {
        EVC_TRY(evc_pool_create(definition.thread_count, &probe->pool));
    }
    const size_t size = definition.size;
    const size_t observation_count = size * (size_t)probe->env->info.observation_size;
    EVC_TRY(
        evc_batch_create(probe->env, size, EVC_AUTORESET_SAME_STEP, probe->pool, &probe->batch));
    probe->size = size;
    probe->period = definition.period ? definition.period : size;
    probe->actions = calloc(size * (size_t)probe->env->action_row_count, sizeof(uint32_t));
    evc_results *results = &probe->results;
    *results = (evc_results){.observations = calloc(observation_count, sizeof(float)),
                             .final_observations = calloc(observation_count, sizeof(float)),
                             .rewards = calloc(size, sizeof(float)),
                             .terminated = calloc(size, sizeof(bool)),
                             .truncated = calloc(size, sizeof(bool))};
    if (!probe->actions || !results->observations || !results->final_observations ||
        !results->rewards || !results->terminated || !results->truncated) {
        return evc_out_of_memory();
    }
    return evc_reset_probe(probe, definition.first_seed);
}

evc_status evc_reset_probe(evc_probe *probe, uint64_t first_seed) {
    uint64_t *seeds = calloc(probe->size, sizeof *seeds);
    if (!seeds) {
        return evc_out_of_memory();
    }
    for (size_t i = 0; i < probe->size; i++) {
        seeds[i] = first_seed + i % probe->period;
        probe->results.rewards[i] = 0;
        probe->results.terminated[i] = false;
        probe->results.truncated[i] = false;
    }
    probe->first_seed = first_seed;
    probe->step_count = 0;
    const evc_status status =
        evc_batch_reset(probe->batch, seeds, nullptr, probe->results.observations);
    free(seeds);
    return status;
}

/* An episode holds each action for 1 to 8 steps, which reaches more states than new actions in
 * every step do. */
void evc_draw_probe_actions(evc_probe *probe) {
    const evc_env *env = probe->env;
    uint32_t *action = probe->actions;
    for (size_t i = 0; i < probe->size; i++) {
        const uint64_t seed = probe->first_seed + i % probe->period;
        for (uint32_t row = 0; row < (uint32_t)env->action_row_count; row++) {
            const uint32_t bits =
                evc_philox(seed, probe->step_count >> seed % 4, row, 0, EVC_FOR_SOLVER).a;
            *action++ = env->info.control_count ? evc_float_bits(evc_between(bits, -1, 1))
                                                : evc_below(bits, (uint32_t)env->info.action_count);
        }
    }
    probe->step_count++;
}

evc_status evc_step_probe(evc_probe *probe) {
    evc_draw_probe_actions(probe);
    return evc_batch_step(probe->batch, probe->actions, &probe->results);
}

static evc_status compare_values(const char *kind, const char *name, double first, double second) {
    if (isnan(first) ? isnan(second) : first == second && !signbit(first) == !signbit(second)) {
        return EVC_OK;
    }
    return evc_fail(EVC_BAD_DATA, "%s '%s' is %.9g in one and %.9g in the other", kind, name, first,
                    second);
}

static evc_status compare_results(const evc_probe *first, size_t first_index,
                                  const evc_probe *second, size_t second_index) {
    const evc_env_info *info = &first->env->info;
    const size_t size = (size_t)info->observation_size;
    const evc_results *left = &first->results;
    const evc_results *right = &second->results;
    EVC_TRY(compare_values("the flag", "terminated", left->terminated[first_index],
                           right->terminated[second_index]));
    EVC_TRY(compare_values("the flag", "truncated", left->truncated[first_index],
                           right->truncated[second_index]));
    double left_values[EVC_MAX_VARIABLES], right_values[EVC_MAX_VARIABLES];
    EVC_TRY(evc_batch_variables(first->batch, first_index, left_values));
    EVC_TRY(evc_batch_variables(second->batch, second_index, right_values));
    for (int i = 0; i < info->variable_count; i++) {
        EVC_TRY(compare_values("variable", info->game->variables[i].name, left_values[i],
                               right_values[i]));
    }
    const float *left_row = left->observations + first_index * size;
    const float *right_row = right->observations + second_index * size;
    const bool is_equal = memcmp(left_row, right_row, size * sizeof(float)) == 0;
    for (size_t i = 0; !is_equal && i < size; i++) {
        EVC_TRY(compare_values("sense", info->senses[i].name, left_row[i], right_row[i]));
    }
    return compare_values("the output", "reward", left->rewards[first_index],
                          right->rewards[second_index]);
}

evc_status evc_compare_episodes(const evc_probe *first, size_t first_index, const evc_probe *second,
                                size_t second_index) {
    const evc_status status = compare_results(first, first_index, second, second_index);
    if (status == EVC_OK) {
        return EVC_OK;
    }
    return evc_fail(status, "%" PRIu32 " steps from seed %" PRIu64 ", %s", first->step_count,
                    first->first_seed + first_index % first->period, evc_error());
}

evc_status evc_compare_probes(evc_check_context *context, int step_count) {
    evc_probe *first = &context->probes[0];
    evc_probe *second = &context->probes[1];
    for (int step = 0; step < step_count; step++) {
        EVC_TRY(evc_step_probe(first));
        EVC_TRY(evc_step_probe(second));
        for (size_t i = 0; i < first->size && i < second->size; i++) {
            EVC_TRY(evc_compare_episodes(first, i, second, i));
        }
    }
    return EVC_OK;
}

evc_status evc_allocate_scratch(evc_check_context *context, size_t size) {
    free(context->scratch);
    context->scratch = evc_allocate_aligned(size);
    return context->scratch ? EVC_OK : evc_out_of_memory();
}

evc_status evc_add_cause(evc_status status, const char *cause) {
    return status == EVC_BAD_DATA ? evc_fail(status, "%s: %s", cause, evc_error()) : status;
}

evc_status evc_sample_options(const evc_option *table, evc_stream *stream, evc_settings *options) {
    for (const evc_option *option = table; option->name; option++) {
        const uint32_t category = evc_below(evc_stream_next(stream), 12);
        const uint32_t bits = evc_stream_next(stream);
        const bool is_sampled = category < 3 || option->type == EVC_CHOICE;
        if (!is_sampled || option->type == EVC_TEXT || strcmp(option->name, "frame_skip") == 0) {
            continue;
        }
        const double uniform = option->min + evc_unit(bits) * (option->max - option->min);
        const double number = category == 0 ? option->min : category == 1 ? option->max : uniform;
        const bool is_real = option->type == EVC_FLOAT || option->type == EVC_DOUBLE;
        char text[EVC_VALUE_SIZE];
        evc_format_number(is_real ? number : round(number), false, text, sizeof text);
        const char *value = text;
        if (option->type == EVC_BOOL) {
            value = bits & 1 ? "true" : "false";
        } else if (option->type == EVC_CHOICE) {
            value = option->choices[evc_below(bits, (uint32_t)EVC_COUNT_ROWS(option->choices))];
        }
        EVC_TRY(evc_settings_set(options, option->name, value));
    }
    return EVC_OK;
}
