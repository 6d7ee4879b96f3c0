#include "experiments/training/components.h"
#include "experiments/store/run.h"
#include "experiments/training/registry.h"

#include <inttypes.h>

/* The status is not EVC_BAD_DATA, which would mean that the run differs from its recomputation. */
static evc_status check_version(const evc_run *run, const char *name, int64_t stored_version,
                                int64_t version) {
    if (stored_version != version) {
        return evc_fail(EVC_BAD_ORDER,
                        "run %" PRId64 " needs version %" PRId64
                        " of %s, and this is version %" PRId64 "; train with --from %" PRId64
                        " to continue from its champion",
                        run->id, stored_version, name, version, run->id);
    }
    return EVC_OK;
}

static evc_status check_component(const evc_run *run, const char *stored_name,
                                  int64_t stored_version, const char *name, int64_t version) {
    if (strcmp(stored_name, name) != 0) {
        return evc_fail(EVC_BAD_DATA, "run %" PRId64 " needs '%.80s', not '%.80s'", run->id,
                        stored_name, name);
    }
    return check_version(run, name, stored_version, version);
}

evc_status evc_check_run_task(const evc_run *run, const evc_task *task) {
    const evc_task_info *info = &task->info;
    EVC_TRY(evc_run_check_identity(run));
    if (strcmp(run->game, info->name) != 0) {
        return evc_fail(EVC_BAD_ARGUMENT, "run %" PRId64 " needs '%.200s', not '%.200s'", run->id,
                        run->game, info->name);
    }
    if (info->spaces && strcmp(run->spaces, info->spaces) != 0) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "run %" PRId64 " needs the spaces %.300s, and this environment has %.300s",
                        run->id, run->spaces, info->spaces);
    }
    return EVC_OK;
}

static evc_status resolve_task(const evc_run *run, evc_components components,
                               evc_resolved_components *resolved) {
    if (components.task) {
        const evc_task_info *info = &components.task->info;
        resolved->task = components.task;
        EVC_TRY(evc_check_run_task(run, components.task));
        if (info->vector_type && run->game_version != info->version) {
            return evc_fail(EVC_BAD_ORDER,
                            "this environment's episodes differ from those of %.200s in run "
                            "%" PRId64 "; train with start=run to continue from its champion",
                            run->game, run->id);
        }
        return check_version(run, info->name, run->game_version, info->version);
    }
    EVC_TRY(evc_run_env(run, components.game, &resolved->env));
    evc_game_task_init(&resolved->game_task, resolved->env);
    resolved->task = &resolved->game_task.base;
    return EVC_OK;
}

static evc_status resolve_schedule(const evc_run *run, evc_resolved_components *resolved) {
    const char *text = evc_pairs_get(evc_settings_pairs(&run->settings), "schedule");
    resolved->training_task = resolved->task;
    if (!text || !resolved->env) {
        return EVC_OK;
    }
    EVC_TRY(evc_parse_schedule(text, resolved->env, &resolved->schedule));
    resolved->scheduled_task = resolved->game_task;
    resolved->scheduled_task.schedule = &resolved->schedule;
    resolved->training_task = &resolved->scheduled_task.base;
    return evc_advance_schedule(&resolved->schedule, 0, 1);
}

evc_status evc_advance_training_task(evc_resolved_components *resolved,
                                     const evc_train_config *config, const evc_generation *latest) {
    if (resolved->training_task == resolved->task) {
        return EVC_OK;
    }
    return config->schedule_generations
               ? evc_advance_schedule(&resolved->schedule, latest->generation,
                                      config->schedule_generations)
               : evc_advance_schedule(&resolved->schedule, latest->training_steps,
                                      config->schedule_steps);
}

void evc_free_components(evc_resolved_components *resolved) {
    evc_free_schedule(&resolved->schedule);
    evc_env_destroy(resolved->env);
}

evc_status evc_resolve_components(const evc_run *run, evc_components components,
                                  evc_resolved_components *resolved) {
    *resolved = (evc_resolved_components){};
    if (run->state == EVC_RUN_OUTSIDE) {
        return evc_fail(EVC_BAD_ORDER, "run %" PRId64 " was made by another program", run->id);
    }
    EVC_TRY(resolve_task(run, components, resolved));
    EVC_TRY(resolve_schedule(run, resolved));
    if (components.learner_type) {
        resolved->learner_type = *components.learner_type;
    } else if (evc_is_external_method(run->algo)) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "run %" PRId64 " needs its optimiser %.80s: pass it as algo= in Python",
                        run->id, run->algo);
    } else {
        EVC_TRY(evc_find_learner_type(run->algo, &resolved->learner_type));
    }
    const evc_method_info *method = resolved->learner_type.info;
    EVC_TRY(check_component(run, run->algo, run->algo_version, method->name, method->version));
    EVC_TRY(
        check_version(run, "the evaluation protocol", run->protocol_version, EVC_PROTOCOL_VERSION));
    if (method->needs_behaviours && !resolved->task->info.behaviours) {
        return evc_fail(EVC_BAD_ARGUMENT, "%s needs behaviours, and %s declares none", run->algo,
                        resolved->task->info.name);
    }
    return EVC_OK;
}
