#include "viewer/playback/bundle.h"
#include "base/serializer.h"

#include <evocade/render.h>

#include <math.h>

evc_status evc_append_generation_data(evc_generation_list *list, int64_t generation,
                                      const void *bytes, size_t size) {
    EVC_TRY(EVC_ARRAY_APPEND(list, (evc_generation_data){.generation = generation}));
    return evc_buffer_assign(&list->items[list->count - 1].bytes, bytes, size);
}

/* Returns the interior item whose neighbours are closest to each other. */
static size_t find_redundant_item(const evc_generation_list *list) {
    size_t redundant_index = 1;
    double min_gap = INFINITY;
    for (size_t i = 1; i + 1 < list->count; i++) {
        const double gap = sqrt((double)list->items[i + 1].generation) -
                           sqrt((double)list->items[i - 1].generation);
        if (gap < min_gap) {
            min_gap = gap;
            redundant_index = i;
        }
    }
    return redundant_index;
}

void evc_thin_generation_list(evc_generation_list *list, size_t max_count, size_t max_bytes) {
    size_t byte_count = 0;
    for (size_t i = 0; i < list->count; i++) {
        byte_count += list->items[i].bytes.size;
    }
    while (list->count > 2 && (list->count > max_count || byte_count > max_bytes)) {
        const size_t index = find_redundant_item(list);
        evc_generation_data *item = &list->items[index];
        byte_count -= item->bytes.size;
        evc_buffer_free(&item->bytes);
        list->count--;
        memmove(item, item + 1, (list->count - index) * sizeof *item);
    }
}

size_t evc_count_generations_up_to(const evc_generation_list *list, int64_t generation) {
    size_t count = 0;
    while (count < list->count && list->items[count].generation <= generation) {
        count++;
    }
    return count;
}

void evc_clear_generation_list(evc_generation_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        evc_buffer_free(&list->items[i].bytes);
    }
    free(list->items);
    *list = (evc_generation_list){};
}

void evc_bundle_free(evc_bundle *bundle) {
    evc_settings_free(&bundle->options);
    evc_clear_generation_list(&bundle->members);
    evc_buffer_free(&bundle->action_log);
    free(bundle->history.items);
    evc_clear_generation_list(&bundle->best_genomes);
    evc_clear_generation_list(&bundle->checkpoints);
    evc_settings_free(&bundle->training_options);
    evc_settings_free(&bundle->training_settings);
    *bundle = (evc_bundle){};
}

evc_status evc_bundle_set_env(evc_bundle *bundle, const evc_env *env) {
    const evc_env_info *info = evc_env_describe(env);
    snprintf(bundle->game, sizeof bundle->game, "%s", info->game->name);
    evc_settings_free(&bundle->options);
    return evc_settings_add(&bundle->options, info->settings);
}

evc_status evc_bundle_create_env(const evc_bundle *bundle, evc_env **env) {
    const evc_game *game;
    *env = nullptr;
    EVC_TRY(evc_game_find(bundle->game, &game));
    return evc_env_recreate(game, evc_settings_pairs(&bundle->options), env);
}

evc_status evc_bundle_player(const evc_player *player, evc_bundle *bundle) {
    *bundle = (evc_bundle){
        .seed = player->logged_count ? player->logged->seed : evc_seed_pick(EVC_TEST, 0, 0, 0),
        .generation = player->generation,
        .network = player->network,
        .layers = EVC_LAYER_SCORE,
        .show_network = true,
    };
    snprintf(bundle->label, sizeof bundle->label, "%s", player->label);
    EVC_TRY(evc_bundle_set_env(bundle, player->env));
    return evc_append_generation_data(&bundle->members, 0, player->genome, player->size);
}

/* ---- Serialisation. Saving writes no field, because the bundle may be constant. ---- */

/* Returns `value` when saving, and the stored value, at most `max`, when loading. */
static uint32_t serialize_value(evc_serializer *serializer, size_t value, size_t max) {
    uint32_t count = serializer->failed ? 0 : (uint32_t)value;
    evc_serialize_count(serializer, &count, max);
    return count;
}

#define SERIALIZE_FIELD(serializer, field, max) \
    do { \
        const uint32_t stored_value = serialize_value(serializer, (size_t)(field), max); \
        if ((serializer)->loading) { \
            (field) = (typeof(field))stored_value; \
        } \
    } while (false)

/* Bounds a loaded count by the remaining input, so that a damaged one allocates little. */
static size_t serialize_length(evc_serializer *serializer, size_t length, size_t min_item_size) {
    return serialize_value(serializer, length,
                           (serializer->size - serializer->offset) / min_item_size);
}

static void serialize_text(evc_serializer *serializer, char *text, size_t capacity) {
    evc_serialize_bytes(serializer, text, serialize_value(serializer, strlen(text), capacity - 1));
}

static void serialize_buffer(evc_serializer *serializer, evc_buffer *buffer) {
    const size_t size = serialize_length(serializer, buffer->size, 1);
    if (serializer->loading) {
        evc_serializer_require(serializer, evc_buffer_resize(buffer, size) == EVC_OK);
    }
    evc_serialize_bytes(serializer, buffer->items, size);
}

static void serialize_settings(evc_serializer *serializer, evc_settings *settings) {
    const size_t count = serialize_length(serializer, settings->count, sizeof(uint32_t));
    for (size_t i = 0; i < count && !serializer->failed; i++) {
        if (!serializer->loading) {
            char *pair = settings->items[i];
            serialize_buffer(serializer, &(evc_buffer){.items = pair, .size = strlen(pair)});
            continue;
        }
        evc_buffer pair = {};
        serialize_buffer(serializer, &pair);
        evc_serializer_require(serializer,
                               !serializer->failed && evc_buffer_append(&pair, "", 1) == EVC_OK &&
                                   evc_settings_add(settings, EVC_PAIRS(pair.items)) == EVC_OK);
        evc_buffer_free(&pair);
    }
}

static void serialize_list(evc_serializer *serializer, evc_generation_list *list) {
    const size_t count = serialize_length(serializer, list->count, 2 * sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        const evc_status status =
            serializer->loading ? EVC_ARRAY_APPEND(list, (evc_generation_data){}) : EVC_OK;
        if (!evc_serializer_require(serializer, status == EVC_OK)) {
            return;
        }
        SERIALIZE_FIELD(serializer, list->items[i].generation, INT32_MAX);
        serialize_buffer(serializer, &list->items[i].bytes);
    }
}

static void serialize_history(evc_serializer *serializer, evc_score_history *history) {
    const size_t count = serialize_length(serializer, history->count, sizeof *history->items);
    if (serializer->loading) {
        evc_serializer_require(serializer, EVC_ARRAY_RESIZE(history, count) == EVC_OK);
    }
    evc_serialize_bytes(serializer, history->items, count * sizeof *history->items);
}

static void serialize_network(evc_serializer *serializer, evc_network *network) {
    SERIALIZE_FIELD(serializer, network->inputs, INT32_MAX);
    SERIALIZE_FIELD(serializer, network->outputs, INT32_MAX);
    SERIALIZE_FIELD(serializer, network->continuous, true);
    SERIALIZE_FIELD(serializer, network->activation, EVC_SIGMOID);
    SERIALIZE_FIELD(serializer, network->graph, true);
    SERIALIZE_FIELD(serializer, network->recurrent, true);
    SERIALIZE_FIELD(serializer, network->layers, EVC_MAX_LAYERS);
    evc_serialize_bytes(serializer, network->hidden, (size_t)network->layers * sizeof(int));
    SERIALIZE_FIELD(serializer, network->grid_rows, INT32_MAX);
    SERIALIZE_FIELD(serializer, network->grid_columns, INT32_MAX);
    SERIALIZE_FIELD(serializer, network->grid_channels, INT32_MAX);
    SERIALIZE_FIELD(serializer, network->conv, EVC_MAX_FILTERS);
    SERIALIZE_FIELD(serializer, network->normalize, true);
}

static void serialize_bundle(void *state, evc_serializer *serializer) {
    evc_bundle *bundle = state;
    serialize_text(serializer, bundle->game, sizeof bundle->game);
    serialize_text(serializer, bundle->label, sizeof bundle->label);
    serialize_settings(serializer, &bundle->options);
    evc_serialize_bytes(serializer, &bundle->seed, sizeof bundle->seed);
    SERIALIZE_FIELD(serializer, bundle->generation, INT32_MAX);
    SERIALIZE_FIELD(serializer, bundle->mode, EVC_GROUP_MODE_COUNT - 1);
    serialize_network(serializer, &bundle->network);
    serialize_list(serializer, &bundle->members);
    serialize_buffer(serializer, &bundle->action_log);
    SERIALIZE_FIELD(serializer, bundle->action_limit, UINT32_MAX);
    SERIALIZE_FIELD(serializer, bundle->layers, UINT32_MAX);
    SERIALIZE_FIELD(serializer, bundle->start_frame, INT32_MAX);
    SERIALIZE_FIELD(serializer, bundle->show_network, true);
    serialize_history(serializer, &bundle->history);
    serialize_list(serializer, &bundle->best_genomes);
    serialize_list(serializer, &bundle->checkpoints);
    serialize_settings(serializer, &bundle->training_options);
    serialize_settings(serializer, &bundle->training_settings);
    evc_serialize_bytes(serializer, &bundle->run_identity, sizeof bundle->run_identity);
    evc_serializer_require(serializer, bundle->members.count <= EVC_MAX_GROUP_SIZE);
    evc_serializer_require(serializer, bundle->best_genomes.count <= EVC_MAX_GROUP_SIZE);
}

evc_status evc_bundle_save(const evc_bundle *bundle, void **bytes, size_t *size) {
    return evc_serializer_save(serialize_bundle, bundle, bytes, size);
}

evc_status evc_bundle_load(evc_bundle *bundle, const void *bytes, size_t size) {
    *bundle = (evc_bundle){};
    if (evc_serializer_load(serialize_bundle, bundle, bytes, size) != EVC_OK) {
        return evc_fail(EVC_BAD_DATA, "the replay's data is damaged or truncated");
    }
    return EVC_OK;
}
