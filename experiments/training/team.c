/* Each broadcast_ function runs on every process: the leader sends, and the followers receive. */
#include "experiments/training/team.h"

typedef struct team_endpoint {
    const evc_team *team;
    bool is_leader;
} team_endpoint;

static evc_status broadcast_bytes(team_endpoint endpoint, void *bytes, size_t size) {
    return size ? endpoint.team->broadcast(endpoint.team->context, bytes, size) : EVC_OK;
}

/* A follower's copy is followed by a NUL. */
static evc_status broadcast_blob(team_endpoint endpoint, void **bytes, size_t *size) {
    EVC_TRY(broadcast_bytes(endpoint, size, sizeof *size));
    if (!endpoint.is_leader && *size) {
        *bytes = calloc(*size + 1, 1);
        if (!*bytes) {
            return evc_out_of_memory();
        }
    }
    return broadcast_bytes(endpoint, *bytes, *size);
}

static evc_status broadcast_text(team_endpoint endpoint, char **text) {
    return broadcast_blob(endpoint, (void **)text,
                          &(size_t){endpoint.is_leader ? strlen(*text) + 1 : 0});
}

static evc_status broadcast_settings(team_endpoint endpoint, evc_settings *settings) {
    size_t count = settings->count;
    EVC_TRY(broadcast_bytes(endpoint, &count, sizeof count));
    evc_status status = EVC_OK;
    for (size_t i = 0; i < count && status == EVC_OK; i++) {
        char *pair = endpoint.is_leader ? settings->items[i] : nullptr;
        status = broadcast_text(endpoint, &pair);
        if (endpoint.is_leader) {
            continue;
        }
        if (status == EVC_OK) {
            status = evc_settings_add(settings, EVC_PAIRS(pair));
        }
        free(pair);
    }
    return status;
}

static evc_status broadcast_run(team_endpoint endpoint, evc_run *run, evc_buffer *checkpoint) {
    void *numbers[] = {&run->id,   &run->game_version, &run->algo_version,
                       &run->seed, &run->identity,     &run->protocol_version,
                       nullptr};
    for (void **number = numbers; *number; number++) {
        EVC_TRY(broadcast_bytes(endpoint, *number, sizeof(int64_t)));
    }
    EVC_TRY(broadcast_text(endpoint, &run->game));
    EVC_TRY(broadcast_text(endpoint, &run->algo));
    EVC_TRY(broadcast_settings(endpoint, &run->options));
    EVC_TRY(broadcast_settings(endpoint, &run->settings));
    EVC_TRY(broadcast_settings(endpoint, &run->method));
    EVC_TRY(broadcast_blob(endpoint, &run->start, &run->start_size));
    return broadcast_blob(endpoint, &checkpoint->items, &checkpoint->size);
}

evc_status evc_team_broadcast_continue(const evc_team *team, bool should_continue) {
    return team ? broadcast_bytes((team_endpoint){.team = team, .is_leader = true},
                                  &should_continue, sizeof should_continue)
                : EVC_OK;
}

evc_status evc_team_broadcast_session(const evc_team *team, const evc_session *session) {
    if (!team) {
        return EVC_OK;
    }
    evc_buffer checkpoint = {};
    evc_run run = *session->run;
    evc_status status =
        session->latest.generation ? evc_session_save(session, &checkpoint) : EVC_OK;
    if (status == EVC_OK) {
        status = broadcast_run((team_endpoint){.team = team, .is_leader = true}, &run, &checkpoint);
    }
    free(checkpoint.items);
    return status;
}

static evc_status follow_generations(team_endpoint endpoint, evc_session *session) {
    for (bool should_continue;;) {
        EVC_TRY(broadcast_bytes(endpoint, &should_continue, sizeof should_continue));
        if (!should_continue) {
            return EVC_OK;
        }
        EVC_TRY(evc_session_iterate(session));
        EVC_TRY(evc_session_commit(session));
    }
}

evc_status evc_follow(const evc_game *game, const evc_hooks *hooks) {
    if (!hooks || !hooks->team) {
        return evc_fail(EVC_BAD_ARGUMENT, "evc_follow requires hooks->team");
    }
    team_endpoint endpoint = {.team = hooks->team};
    bool should_continue;
    EVC_TRY(broadcast_bytes(endpoint, &should_continue, sizeof should_continue));
    if (!should_continue) {
        return EVC_OK;
    }
    evc_run run = {};
    evc_buffer checkpoint = {};
    evc_session *session = nullptr;
    evc_status status = broadcast_run(endpoint, &run, &checkpoint);
    if (status == EVC_OK) {
        status =
            evc_session_open(&run, (evc_components){.game = game}, &checkpoint, hooks, &session);
    }
    free(checkpoint.items);
    if (status == EVC_OK) {
        status = follow_generations(endpoint, session);
    }
    evc_session_close(session);
    evc_run_free(&run);
    return status;
}
