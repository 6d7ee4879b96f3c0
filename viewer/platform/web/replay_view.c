#include "viewer/platform/web/replay_view.h"
#include "experiments/training/session.h"
#include "viewer/platform/web/jobs.h"

constexpr size_t MAX_CHECKPOINT_COUNT = 256;

static evc_genome_view view_genome(const evc_generation_data *data) {
    return evc_view_genome_buffer(&data->bytes);
}

/* The job starts from the latest checkpoint that is not after `max_checkpoint_generation`. */
static evc_status start_job(const evc_replay_view *view, evc_job_kind kind, int64_t generation,
                            int64_t max_checkpoint_generation) {
    const evc_bundle *bundle = &view->bundle;
    evc_bundle job = {.generation = generation,
                      .training_options = bundle->training_options,
                      .training_settings = bundle->training_settings,
                      .run_identity = bundle->run_identity};
    memcpy(job.game, bundle->game, sizeof job.game);
    const size_t count =
        evc_count_generations_up_to(&bundle->checkpoints, max_checkpoint_generation);
    if (count) {
        job.checkpoints =
            (evc_generation_list){.items = &bundle->checkpoints.items[count - 1], .count = 1};
    }
    void *bytes;
    size_t size;
    EVC_TRY(evc_bundle_save(&job, &bytes, &size));
    evc_host_start_job(kind, bytes, size);
    free(bytes);
    return EVC_OK;
}

/* ---- The generation loader ---- */

static evc_status start_load(void *context, int64_t generation, evc_group_mode mode) {
    evc_replay_view *view = context;
    view->requested_generation = generation;
    view->requested_mode = mode;
    view->load_failed = false;
    evc_clear_generation_list(&view->loaded_population);
    if (mode == EVC_GROUP_POPULATION) {
        return start_job(view, EVC_JOB_POPULATION, generation, generation - 1);
    }
    evc_host_cancel_job(EVC_JOB_POPULATION);
    return EVC_OK;
}

static evc_status replace_group(evc_replay_view *view, const evc_generation_data *members,
                                size_t count, int64_t generation, evc_group_mode mode) {
    evc_genome_view genomes[EVC_MAX_GROUP_SIZE];
    for (size_t i = 0; i < count; i++) {
        genomes[i] = view_genome(&members[i]);
    }
    evc_playback_group *group = &view->model.group;
    evc_group_clear(group);
    view->model.generation = generation;
    view->model.mode = mode;
    EVC_TRY(evc_group_add_population(group, &view->bundle.network, genomes, count));
    return evc_group_measure_episode(group);
}

/* If the requested generation's genome was not kept, this continues in the same direction. */
static evc_status show_best_genomes(evc_replay_view *view, evc_group_mode mode) {
    const evc_generation_list *bests = &view->bundle.best_genomes;
    const int64_t generation = view->requested_generation;
    const bool moves_forward = generation > view->model.generation;
    size_t count = evc_count_generations_up_to(bests, generation - moves_forward);
    count = evc_min_size(count + (moves_forward || !count), bests->count);
    if (!count) {
        return EVC_OK;
    }
    const evc_generation_data *last = &bests->items[count - 1];
    return mode == EVC_GROUP_BESTS
               ? replace_group(view, bests->items, count, last->generation, mode)
               : replace_group(view, last, 1, last->generation, mode);
}

static evc_status poll_load(void *context, bool *finished) {
    evc_replay_view *view = context;
    const evc_generation_list *population = &view->loaded_population;
    const evc_group_mode mode = view->requested_mode;
    *finished = mode != EVC_GROUP_POPULATION || view->load_failed || population->count;
    if (!*finished) {
        return EVC_OK;
    }
    if (population->count) {
        return replace_group(view, population->items, population->count, view->requested_generation,
                             mode);
    }
    /* After a failure, the next mode in the cycle is shown. */
    return show_best_genomes(view, view->load_failed ? EVC_GROUP_BESTS : mode);
}

/* ---- Training ---- */

static evc_status move_items(evc_generation_list *destination, evc_generation_list *source,
                             size_t max_count) {
    EVC_TRY(EVC_ARRAY_RESERVE(destination, destination->count + source->count));
    for (size_t i = 0; i < source->count; i++) {
        destination->items[destination->count++] = source->items[i];
    }
    source->count = 0;
    evc_thin_generation_list(destination, max_count, EVC_MAX_LIST_BYTES);
    return EVC_OK;
}

evc_status evc_replay_view_accept_result(evc_replay_view *view, evc_job_kind kind,
                                         evc_bundle *result) {
    if (kind == EVC_JOB_POPULATION) {
        evc_clear_generation_list(&view->loaded_population);
        view->loaded_population = result->members;
        result->members = (evc_generation_list){};
        return EVC_OK;
    }
    for (size_t i = 0; i < result->history.count; i++) {
        EVC_TRY(evc_append_scores(&view->model.history, result->history.items[i]));
    }
    EVC_TRY(move_items(&view->bundle.best_genomes, &result->best_genomes, EVC_MAX_GROUP_SIZE));
    EVC_TRY(move_items(&view->bundle.checkpoints, &result->checkpoints, MAX_CHECKPOINT_COUNT));
    view->screen->base.needs_redraw = true;
    return EVC_OK;
}

void evc_replay_view_finish_job(evc_replay_view *view, evc_job_kind kind, const char *error) {
    if (kind == EVC_JOB_TRAINING) {
        view->is_training = false;
        view->screen->feed = (evc_live_feed){};
    } else if (error) {
        view->load_failed = true;
        evc_replay_screen_set_notice(view->screen, error);
    }
}

evc_status evc_training_view_stop(evc_replay_view *view) {
    const int64_t generation = evc_replay_get_last_generation(&view->model);
    if (!generation) {
        evc_host_cancel_job(EVC_JOB_TRAINING);
        evc_replay_view_finish_job(view, EVC_JOB_TRAINING, nullptr);
        return evc_fail(EVC_INTERRUPTED, "Training was stopped before its first generation ended");
    }
    return start_job(view, EVC_JOB_TRAINING, generation, generation);
}

/* Results are applied when they arrive. The feed only tells the screen that more will follow. */
static evc_status update_feed(void *, evc_replay_screen *) {
    return EVC_OK;
}

/* ---- Construction ---- */

static evc_status fill_group(evc_replay_view *view) {
    const evc_bundle *bundle = &view->bundle;
    evc_playback_group *group = &view->model.group;
    if (!bundle->members.count) {
        EVC_TRY(
            evc_group_add_action_log(group, bundle->action_log.items,
                                     bundle->action_log.size / evc_get_action_size(group->env)));
        return evc_group_measure_episode(group);
    }
    EVC_TRY(evc_network_check(&bundle->network, group->env));
    for (size_t i = 0; i < bundle->members.count; i++) {
        EVC_TRY(
            evc_group_add_agent(group, &bundle->network, view_genome(&bundle->members.items[i])));
    }
    if (bundle->action_limit) {
        evc_group_get_leader(group)->action_limit = bundle->action_limit;
    }
    return evc_group_measure_episode(group);
}

static evc_status init_view(evc_replay_view *view) {
    evc_bundle *bundle = &view->bundle;
    evc_replay_model *model = &view->model;
    EVC_TRY(evc_bundle_create_env(bundle, &model->env));
    model->group = (evc_playback_group){.env = model->env, .seed = bundle->seed};
    model->mode = bundle->mode;
    model->generation = bundle->generation;
    model->run_id = bundle->run_identity != 0;
    model->history = bundle->history;
    bundle->history = (evc_score_history){};
    memcpy(model->label, bundle->label, sizeof model->label);
    EVC_TRY(fill_group(view));
    const evc_replay_config config = {
        .model = model,
        .loader = {.start = start_load, .poll = poll_load, .context = view},
        .feed = {.update = view->is_training ? update_feed : nullptr},
        .layers = bundle->layers,
        .show_network = bundle->show_network,
        .start_frame = (int)bundle->start_frame,
        .auto_advance = view->is_training,
    };
    return evc_replay_screen_create(&config, &view->screen);
}

static evc_status allocate_view(evc_bundle *bundle, evc_replay_view **view) {
    *view = calloc(1, sizeof **view);
    if (!*view) {
        return evc_out_of_memory();
    }
    (*view)->bundle = *bundle;
    *bundle = (evc_bundle){};
    return EVC_OK;
}

evc_status evc_replay_view_create(evc_bundle *bundle, evc_replay_view **view) {
    EVC_TRY(allocate_view(bundle, view));
    return init_view(*view);
}

/* Opening a session validates the settings, and gives the network. */
static evc_status describe_run(evc_bundle *bundle, evc_run *run) {
    EVC_TRY(evc_plan_bundled_run(bundle, run));
    evc_session *session;
    EVC_TRY(evc_session_open(run, (evc_components){}, nullptr, nullptr, &session));
    bundle->network = session->network;
    evc_session_close(session);
    bundle->run_identity = run->identity;
    bundle->seed = evc_seed_pick(EVC_VALIDATION, 0, 0, 0);
    bundle->mode = EVC_GROUP_POPULATION;
    bundle->layers = EVC_LAYER_SCORE;
    bundle->show_network = true;
    return evc_settings_add(&bundle->options, evc_settings_pairs(&run->options));
}

evc_status evc_training_view_create(evc_bundle *bundle, evc_replay_view **view) {
    EVC_TRY(allocate_view(bundle, view));
    evc_run run;
    const evc_status status = describe_run(&(*view)->bundle, &run);
    evc_run_free(&run);
    EVC_TRY(status);
    (*view)->is_training = true;
    EVC_TRY(init_view(*view));
    return start_job(*view, EVC_JOB_TRAINING, 0, 0);
}

void evc_replay_view_destroy(evc_replay_view *view) {
    if (!view) {
        return;
    }
    evc_replay_screen_destroy(view->screen);
    evc_replay_model_free(&view->model);
    evc_clear_generation_list(&view->loaded_population);
    evc_bundle_free(&view->bundle);
    free(view);
}
