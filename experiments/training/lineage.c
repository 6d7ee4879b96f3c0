#include "experiments/training/lineage.h"
#include "base/hash.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>

static evc_status set_lineage(char **lineage, const char *name, uint64_t hash) {
    char text[EVC_VALUE_SIZE];
    snprintf(text, sizeof text, "%.24s:%016" PRIx64, name, hash);
    return evc_set_text(lineage, text);
}

/* Omits the seed and the parent's id, so that the runs of one experiment get the same hash. */
static uint64_t hash_experiment(const evc_run *run, int64_t generation) {
    const int64_t numbers[] = {run->game_version, run->algo_version, run->protocol_version,
                               generation};
    uint64_t hash = evc_hash_text(evc_hash_bytes(0, numbers, sizeof numbers), run->lineage);
    const evc_settings *groups[] = {&run->options, &run->settings, &run->method, nullptr};
    for (int i = 0; groups[i]; i++) {
        for (evc_pairs pair = evc_settings_pairs(groups[i]); *pair; pair++) {
            const evc_span key = evc_get_pair_key(*pair);
            if (!evc_is_same_name(key, "seed") && !evc_is_same_name(key, "from")) {
                hash = evc_hash_text(hash, *pair);
            }
        }
    }
    return hash;
}

/* If the generation's row was thinned out, this uses the next stored row. */
static evc_status read_training_steps(evc_store *store, const evc_run *run, int64_t generation,
                                      int64_t *steps) {
    evc_generation *rows;
    size_t count;
    EVC_TRY(evc_store_generations(store, run->id, &rows, &count));
    for (; count && rows[count - 1].generation >= generation; count--) {
        *steps = rows[count - 1].training_steps;
    }
    free(rows);
    return EVC_OK;
}

static evc_status set_player_lineage(const evc_run *run, int64_t generation, int64_t steps,
                                     evc_player *player) {
    if (ckd_add(&player->training_steps, run->inherited_steps, steps)) {
        return evc_fail(EVC_BAD_DATA, "run %" PRId64 " has a step count out of range", run->id);
    }
    return set_lineage(&player->lineage, run->algo, hash_experiment(run, generation));
}

/* The champion is selected from the whole run, so it inherits all of its steps. */
evc_status evc_set_champion_lineage(const evc_run *run, evc_player *player) {
    return set_player_lineage(run, 0, run->training_steps, player);
}

evc_status evc_set_player_lineage(evc_store *store, const evc_run *run, int64_t generation,
                                  evc_player *player) {
    if (!generation) {
        return evc_set_champion_lineage(run, player);
    }
    int64_t steps = run->training_steps;
    EVC_TRY(read_training_steps(store, run, generation, &steps));
    return set_player_lineage(run, generation, steps, player);
}

evc_status evc_inherit_lineage(const evc_player *player, evc_run *run) {
    run->inherited_steps = player->training_steps;
    if (player->lineage && *player->lineage) {
        return evc_set_text(&run->lineage, player->lineage);
    }
    return set_lineage(&run->lineage, "genome", evc_hash_bytes(0, player->genome, player->size));
}
