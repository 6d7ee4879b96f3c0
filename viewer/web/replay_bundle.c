/* Copies a replay, and what a page needs to browse its run, into a bundle. */
#include "agents/policies/agent.h"
#include "experiments/training/plan.h"
#include "viewer/app/replay.h"
#include "viewer/web/page.h"

#include <math.h>

/* Limits of the best genomes of other generations. The first and the last are always included. */
constexpr size_t MAX_GENOME_COUNT = 200;
constexpr size_t MAX_GENOME_BYTES = 512 << 10;

static evc_status copy_group(const evc_playback_group *group, evc_bundle *bundle) {
    const evc_episode_playback *leader = evc_group_get_leader(group);
    bundle->seed = group->seed;
    if (!leader->agent) {
        return evc_buffer_assign(&bundle->action_log, leader->action_log.items,
                                 leader->action_log.size);
    }
    bundle->network = *evc_agent_get_network(leader->agent);
    bundle->action_limit = (uint32_t)leader->action_limit;
    for (int i = 0; i < group->count; i++) {
        const evc_genome_view genome = evc_agent_get_genome(group->episodes[i].agent);
        EVC_TRY(evc_append_generation_data(&bundle->members, 0, genome.data, genome.size));
    }
    return EVC_OK;
}

static evc_status copy_history(const evc_score_history *history, evc_score_history *copy) {
    for (size_t i = 0; i < history->count; i++) {
        EVC_TRY(evc_append_scores(copy, history->items[i]));
    }
    return EVC_OK;
}

/* Samples the stored generations evenly in the square root of their index. */
static evc_status read_sampled_genomes(evc_store *store, int64_t run_id, const int64_t *generations,
                                       size_t count, evc_generation_list *list) {
    size_t index = 0;
    for (size_t sample = 1; index < count; sample++) {
        void *genome;
        size_t size;
        EVC_TRY(evc_store_genome(store, run_id, generations[index], &genome, &size));
        const evc_status status =
            evc_append_generation_data(list, generations[index], genome, size);
        free(genome);
        EVC_TRY(status);
        evc_thin_generation_list(list, MAX_GENOME_COUNT, MAX_GENOME_BYTES);
        const double fraction = fmin(1, (double)sample / (MAX_GENOME_COUNT - 1));
        index = (size_t)fmax((double)index + 1, fraction * fraction * (double)(count - 1));
    }
    return EVC_OK;
}

static evc_status copy_run_settings(const evc_run *run, evc_bundle *bundle) {
    bundle->run_identity = run->identity;
    EVC_TRY(evc_settings_add(&bundle->training_options, evc_settings_pairs(&run->options)));
    return evc_get_effective_settings(run, &bundle->training_settings);
}

static evc_status read_run(evc_store *store, int64_t run_id, evc_bundle *bundle) {
    evc_run run;
    EVC_TRY(evc_store_run(store, run_id, &run));
    evc_status status = copy_run_settings(&run, bundle);
    evc_run_free(&run);
    EVC_TRY(status);
    int64_t *generations;
    size_t count;
    EVC_TRY(evc_store_logged_generations(store, run_id, &generations, &count));
    status = read_sampled_genomes(store, run_id, generations, count, &bundle->best_genomes);
    free(generations);
    return status;
}

evc_status evc_bundle_replay(const evc_replay *replay, const evc_replay_look *look,
                             evc_bundle *bundle) {
    const evc_replay_model *model = &replay->model;
    *bundle = (evc_bundle){.generation = model->generation,
                           .mode = model->mode,
                           .layers = evc_get_look_layers(look),
                           .show_network = look->network};
    int start_frame;
    EVC_TRY(evc_replay_resolve_look(replay, look, &start_frame));
    bundle->start_frame = (uint32_t)start_frame;
    snprintf(bundle->label, sizeof bundle->label, "%s", model->label);
    EVC_TRY(evc_bundle_set_env(bundle, model->env));
    EVC_TRY(copy_group(&model->group, bundle));
    if (!evc_replay_has_generations(model)) {
        return EVC_OK;
    }
    EVC_TRY(copy_history(&model->history, &bundle->history));
    evc_store *store;
    EVC_TRY(evc_store_open(replay->request.source.db, EVC_STORE_READ, &store));
    const evc_status status = read_run(store, model->run_id, bundle);
    evc_store_close(store);
    return status;
}
