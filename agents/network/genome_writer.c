#include "agents/network/genome_format.h"
#include "agents/network/settings_json.h"
#include "base/hash.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static constexpr size_t MAX_SAVED_EPISODES = 16;

void evc_format_player_checksum(const evc_player *player, evc_pairs options,
                                char digits[EVC_CHECKSUM_SIZE]) {
    const evc_env_info *info = evc_env_describe(player->env);
    const evc_network *network = &player->network;
    uint64_t hash = evc_hash_text((uint64_t)info->game->version, info->game->name);
    for (; *options; options++) {
        hash +=
            evc_hash_text(0, *options); /* addition makes the hash independent of option order */
    }
    hash = evc_hash_text(hash, evc_activation_names[network->activation]);
    if (!network->graph) {
        hash = evc_hash_bytes(hash + network->recurrent, network->hidden,
                              (size_t)network->layers * sizeof *network->hidden);
    }
    hash += (uint64_t)network->conv;
    snprintf(digits, EVC_CHECKSUM_SIZE, "%016" PRIx64,
             evc_hash_bytes(hash, player->genome, player->size));
}

/* Like jansson's functions, the following accept null arguments and return null when out of memory.
 */

static json_t *append_value(json_t *array, json_t *value) {
    if (json_array_append_new(array, value) == 0) {
        return array;
    }
    json_decref(array);
    return nullptr;
}

static json_t *pack_floats(const float *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        array = append_value(array, json_real(values[i]));
    }
    return array;
}

static json_t *pack_layers(const evc_player *player) {
    const evc_network *network = &player->network;
    json_t *hidden = json_array();
    for (int i = 0; i < network->layers; i++) {
        hidden = append_value(hidden, json_integer(network->hidden[i]));
    }
    return json_pack("{so sb so}", "hidden", hidden, "recurrent", network->recurrent, "weights",
                     pack_floats(player->genome, evc_network_weights(network)));
}

static json_t *pack_graph(const evc_graph *graph) {
    const float *biases = (const float *)(graph + 1);
    const evc_link *link = (const evc_link *)(biases + graph->nodes);
    json_t *links = json_array();
    for (uint32_t i = 0; i < graph->links; i++, link++) {
        links = append_value(links, json_pack("[iif]", link->from, link->to, (double)link->weight));
    }
    return json_pack("{so so}", "biases", pack_floats(biases, graph->nodes), "links", links);
}

/* Returns the keys that version 2 added, for a network that needs them. */
static json_t *pack_input_stages(const evc_network *network, const float *normalization) {
    json_t *stages =
        network->conv ? json_pack("{s[iii] si}", "grid", network->grid_rows, network->grid_columns,
                                  network->grid_channels, "conv", network->conv)
                      : json_object();
    size_t inputs = (size_t)network->inputs;
    if (!normalization ||
        !json_object_update_new(
            stages, json_pack("{so so}", "means", pack_floats(normalization, inputs),
                              "inverse_deviations", pack_floats(normalization + inputs, inputs)))) {
        return stages;
    }
    json_decref(stages);
    return nullptr;
}

static json_t *pack_network(const evc_player *player) {
    const evc_network *network = &player->network;
    json_t *packed = json_pack("{si si ss}", "inputs", network->inputs, "outputs", network->outputs,
                               "activation", evc_activation_names[network->activation]);
    const float *normalization = evc_genome_normalization(network, player->genome);
    if (!json_object_update_new(packed, pack_input_stages(network, normalization)) &&
        !json_object_update_new(packed, network->graph ? pack_graph(player->genome)
                                                       : pack_layers(player))) {
        return packed;
    }
    json_decref(packed);
    return nullptr;
}

/* Seeds are strings, because most JSON parsers keep only 53 bits of a number. */
static json_t *pack_episodes(const evc_player *player) {
    json_t *episodes = json_array();
    for (size_t i = 0; i < player->logged_count && i < MAX_SAVED_EPISODES; i++) {
        const evc_played *episode = &player->logged[i];
        if (!isfinite(episode->score + episode->reward)) {
            continue;
        }
        episodes = append_value(
            episodes, json_pack("{so si sf sf sb}", "seed", json_sprintf("%" PRIu64, episode->seed),
                                "steps", episode->steps, "score", episode->score, "reward",
                                episode->reward, "success", episode->success));
    }
    return episodes;
}

evc_status evc_player_json(const evc_player *player, char **json) {
    const evc_env_info *info = evc_env_describe(player->env);
    json_t *options;
    char checksum[EVC_CHECKSUM_SIZE];
    *json = nullptr;
    EVC_TRY(evc_network_check(&player->network, player->env));
    EVC_TRY(evc_genome_check(&player->network, player->genome, player->size));
    if (player->size / sizeof(float) > EVC_MAX_FILE_WEIGHTS) {
        return evc_fail(EVC_BAD_ARGUMENT, "a genome file holds at most %d weights",
                        EVC_MAX_FILE_WEIGHTS);
    }
    EVC_TRY(evc_pairs_to_json(info->settings, &options));
    evc_format_player_checksum(player, info->settings, checksum);
    int version = player->network.conv || player->network.normalize ? 2 : 1;
    json_t *file =
        json_pack("{ss si ss si ss* ss* sI ss so so so}", "format", EVC_GENOME_FORMAT_NAME,
                  "version", version, "game", info->game->name, "game_version", info->game->version,
                  "algo", player->algo, "command", player->command, "generation",
                  (json_int_t)player->generation, "checksum", checksum, "options", options,
                  "episodes", pack_episodes(player), "network", pack_network(player));
    if (file && player->lineage && *player->lineage) {
        json_object_set_new(file, "lineage", json_string(player->lineage));
        json_object_set_new(file, "training_steps", json_integer(player->training_steps));
    }
    *json = file ? json_dumps(file, JSON_INDENT(1)) : nullptr;
    json_decref(file);
    return *json ? EVC_OK : evc_out_of_memory();
}
