#include "agents/network/genome_format.h"
#include "agents/network/player.h"
#include "agents/network/settings_json.h"
#include "agents/network/stored_env.h"
#include "base/files.h"
#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A parsed JSON value takes far more memory than its text, so the value count is limited too. */
static constexpr size_t MAX_JSON_VALUES = EVC_MAX_FILE_WEIGHTS + (1 << 16);

typedef struct genome_reader {
    const evc_game *game;
    evc_player *player;
    evc_settings options;  /* as written in the file */
    const char *error_key; /* the key that caused the failure, or null */
} genome_reader;

/* Calls json_unpack, and rejects any key that is not in `keys`. */
static evc_status unpack_object(genome_reader *reader, json_t *json, const char *object_name,
                                const char *const *keys, const char *format, ...) {
    const char *key;
    json_t *value;
    json_object_foreach (json, key, value) {
        const char *const *known_key = keys;
        while (*known_key && strcmp(*known_key, key) != 0) {
            known_key++;
        }
        if (!*known_key) {
            reader->error_key = key;
            return evc_fail_unknown("key", key, keys);
        }
    }
    json_error_t error;
    va_list targets;
    va_start(targets, format);
    int failed = json_vunpack_ex(json, &error, 0, format, targets);
    va_end(targets);
    return failed ? evc_fail(EVC_BAD_DATA, "in %s: %s", object_name, error.text) : EVC_OK;
}

static evc_status read_float(const json_t *json, float *value) {
    if (!json_is_number(json) || fabs(json_number_value(json)) > FLT_MAX) {
        return evc_fail(EVC_BAD_DATA, "a weight is not a number that fits a float");
    }
    *value = (float)json_number_value(json);
    return EVC_OK;
}

static evc_status read_floats(const json_t *array, float *values) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        EVC_TRY(read_float(json_array_get(array, i), &values[i]));
    }
    return EVC_OK;
}

/* Returns -1 unless `json` is an integer in 0..max_value. */
static int read_integer(const json_t *json, int max_value) {
    double value = json_is_number(json) ? json_number_value(json) : -1;
    return value >= 0 && value <= max_value && value == floor(value) ? (int)value : -1;
}

/* `size` excludes the normalisation. */
static evc_status allocate_genome(evc_player *player, size_t size) {
    player->size = size + evc_normalization_size(&player->network);
    player->genome = calloc(player->size + 1, 1);
    return player->genome ? EVC_OK : evc_out_of_memory();
}

static evc_status read_layers(const json_t *hidden, const json_t *weights, evc_player *player) {
    evc_network *network = &player->network;
    if (!json_is_array(hidden) || json_array_size(hidden) > EVC_MAX_LAYERS ||
        !json_is_array(weights)) {
        return evc_fail(
            EVC_BAD_DATA,
            "a layered network needs weights (an array) and hidden (an array of up to %d sizes)",
            EVC_MAX_LAYERS);
    }
    network->layers = (int)json_array_size(hidden);
    for (int i = 0; i < network->layers; i++) {
        network->hidden[i] = read_integer(json_array_get(hidden, (size_t)i), INT32_MAX);
    }
    EVC_TRY(allocate_genome(player, json_array_size(weights) * sizeof(float)));
    return read_floats(weights, player->genome);
}

static evc_status read_graph(const json_t *biases, const json_t *links, evc_player *player) {
    if (!json_is_array(biases) || !json_is_array(links)) {
        return evc_fail(EVC_BAD_DATA, "a graph needs biases and links");
    }
    evc_graph graph = {.nodes = (uint32_t)json_array_size(biases),
                       .links = (uint32_t)json_array_size(links)};
    EVC_TRY(allocate_genome(player, evc_graph_size(graph)));
    evc_graph *header = player->genome;
    *header = graph;
    float *values = (float *)(header + 1);
    EVC_TRY(read_floats(biases, values));
    evc_link *link = (evc_link *)(values + graph.nodes);
    for (size_t i = 0; i < graph.links; i++, link++) {
        const json_t *fields = json_array_get(links, i);
        int from = read_integer(json_array_get(fields, 0), UINT16_MAX);
        int to = read_integer(json_array_get(fields, 1), UINT16_MAX);
        if (json_array_size(fields) != 3 || from < 0 || to < 0) {
            return evc_fail(EVC_BAD_DATA, "link %zu is not [from, to, weight]", i);
        }
        *link = (evc_link){.from = (uint16_t)from, .to = (uint16_t)to};
        EVC_TRY(read_float(json_array_get(fields, 2), &link->weight));
    }
    return EVC_OK;
}

/* Sets the network's fields from the keys that version 2 added. Each may be null. */
static evc_status read_input_stages(const json_t *grid, const json_t *conv, const json_t *means,
                                    const json_t *inverse_deviations, evc_network *network) {
    if (grid && json_array_size(grid) != 3) {
        return evc_fail(EVC_BAD_DATA, "grid must be [rows, columns, channels]");
    }
    if (grid) {
        network->grid_rows = read_integer(json_array_get(grid, 0), INT32_MAX);
        network->grid_columns = read_integer(json_array_get(grid, 1), INT32_MAX);
        network->grid_channels = read_integer(json_array_get(grid, 2), INT32_MAX);
    }
    network->conv = conv ? read_integer(conv, INT32_MAX) : 0;
    network->normalize = means || inverse_deviations;
    if (network->normalize && (json_array_size(means) != (size_t)network->inputs ||
                               json_array_size(inverse_deviations) != (size_t)network->inputs)) {
        return evc_fail(
            EVC_BAD_DATA,
            "means and inverse_deviations must each have a number for each of %d inputs",
            network->inputs);
    }
    return EVC_OK;
}

static evc_status read_network(genome_reader *reader, json_t *json) {
    evc_player *player = reader->player;
    static const evc_option activation_option = {
        .name = "activation", .type = EVC_CHOICE, .choices = evc_activation_names};
    json_t *inputs;
    json_t *outputs;
    json_t *hidden = nullptr;
    json_t *weights = nullptr;
    json_t *biases = nullptr;
    json_t *links = nullptr;
    json_t *grid = nullptr;
    json_t *conv = nullptr;
    json_t *means = nullptr;
    json_t *inverse_deviations = nullptr;
    const char *name;
    int recurrent = false;
    int32_t activation;
    EVC_TRY(unpack_object(
        reader, json, "network",
        EVC_PAIRS("inputs", "outputs", "activation", "hidden", "recurrent", "weights", "biases",
                  "links", "grid", "conv", "means", "inverse_deviations"),
        "{so so ss s?o s?b s?o s?o s?o s?o s?o s?o s?o}", "inputs", &inputs, "outputs", &outputs,
        "activation", &name, "hidden", &hidden, "recurrent", &recurrent, "weights", &weights,
        "biases", &biases, "links", &links, "grid", &grid, "conv", &conv, "means", &means,
        "inverse_deviations", &inverse_deviations));
    EVC_TRY(evc_option_parse(&activation_option, name, &activation));
    evc_network *network = &player->network;
    *network = evc_network_for(player->env);
    network->inputs = read_integer(inputs, INT32_MAX);
    network->outputs = read_integer(outputs, INT32_MAX);
    network->activation = (evc_activation)activation;
    network->graph = links != nullptr;
    network->recurrent = recurrent && !links;
    EVC_TRY(read_input_stages(grid, conv, means, inverse_deviations, network));
    EVC_TRY(links ? read_graph(biases, links, player) : read_layers(hidden, weights, player));
    float *normalization =
        (float *)((char *)player->genome + player->size - evc_normalization_size(network));
    EVC_TRY(read_floats(means, normalization));
    EVC_TRY(read_floats(inverse_deviations, normalization + json_array_size(means)));
    EVC_TRY(evc_network_check(network, player->env));
    return evc_genome_check(network, player->genome, player->size);
}

static evc_status read_episodes(genome_reader *reader, const json_t *episodes) {
    evc_player *player = reader->player;
    static const evc_option seed_option = {EVC_FIELD(evc_played, seed, nullptr, nullptr)};
    size_t count = json_array_size(episodes);
    player->logged = calloc(count + 1, sizeof *player->logged);
    if (!player->logged) {
        return evc_out_of_memory();
    }
    for (; player->logged_count < count; player->logged_count++) {
        evc_played *episode = &player->logged[player->logged_count];
        const char *seed;
        json_t *steps;
        int success;
        EVC_TRY(unpack_object(reader, json_array_get(episodes, player->logged_count), "episodes",
                              EVC_PAIRS("seed", "steps", "score", "reward", "success"),
                              "{ss so sF sF sb}", "seed", &seed, "steps", &steps, "score",
                              &episode->score, "reward", &episode->reward, "success", &success));
        EVC_TRY(evc_option_parse(&seed_option, seed, episode));
        episode->success = success;
        episode->steps = read_integer(steps, INT32_MAX);
        if (episode->steps < 0) {
            return evc_fail(EVC_BAD_DATA, "episodes[%zu].steps must be a non-negative integer",
                            player->logged_count);
        }
    }
    return EVC_OK;
}

static evc_status check_format(const json_t *file) {
    const char *format_name = json_string_value(json_object_get(file, "format"));
    int version = read_integer(json_object_get(file, "version"), INT32_MAX);
    if (!format_name || strcmp(format_name, EVC_GENOME_FORMAT_NAME) != 0) {
        return evc_fail(EVC_BAD_DATA, "not an Evocade genome: format must be '%s'",
                        EVC_GENOME_FORMAT_NAME);
    }
    if (version < 1) {
        return evc_fail(EVC_BAD_DATA, "version must be a positive integer");
    }
    if (version > EVC_GENOME_FORMAT) {
        return evc_fail(
            EVC_BAD_DATA,
            "the file has format %d, from a newer Evocade; this version reads format %d", version,
            EVC_GENOME_FORMAT);
    }
    return EVC_OK;
}

static evc_status read_env(genome_reader *reader, const char *name, int64_t version,
                           const json_t *options) {
    const evc_game *game = reader->game;
    if (options) {
        EVC_TRY(evc_settings_from_json(options, &reader->options));
    }
    evc_status status =
        evc_create_stored_env(name, version, &reader->options, game, &reader->player->env);
    if (status == EVC_OK) {
        return EVC_OK;
    }
    /* Checks the options one at a time, to find the key whose line to report. */
    if (evc_resolve_stored_game(name, version, &game) != EVC_OK) {
        return status;
    }
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)options, key, value) {
        const char *text = evc_pairs_get(evc_settings_pairs(&reader->options), key);
        if (evc_check_game_option(game, key, text ? text : "") == EVC_OK) {
            continue;
        }
        reader->error_key = key;
        break;
    }
    return status;
}

static evc_status read_file(genome_reader *reader, json_t *file) {
    evc_player *player = reader->player;
    const char *name;
    const char *algo = nullptr;
    const char *command = nullptr;
    const char *checksum = nullptr;
    json_t *version;
    json_t *generation = nullptr;
    json_t *options = nullptr;
    json_t *episodes = nullptr;
    json_t *network;
    EVC_TRY(check_format(file));
    EVC_TRY(unpack_object(
        reader, file, "the file",
        EVC_PAIRS("format", "version", "game", "game_version", "algo", "command", "generation",
                  "checksum", "options", "episodes", "network", "lineage", "training_steps"),
        "{ss so s?s s?s s?o s?s s?o s?o so}", "game", &name, "game_version", &version, "algo",
        &algo, "command", &command, "generation", &generation, "checksum", &checksum, "options",
        &options, "episodes", &episodes, "network", &network));
    if (read_integer(version, INT32_MAX) < 0) {
        reader->error_key = "game_version";
        return evc_fail(EVC_BAD_DATA, "game_version must be a non-negative integer");
    }
    EVC_TRY(read_env(reader, name, read_integer(version, INT32_MAX), options));
    EVC_TRY(read_network(reader, network));
    char actual_checksum[EVC_CHECKSUM_SIZE];
    evc_format_player_checksum(player, evc_settings_pairs(&reader->options), actual_checksum);
    if (checksum && strcmp(checksum, actual_checksum) != 0) {
        return evc_fail(EVC_BAD_DATA,
                        "checksum is %.80s, expected %s: the options or weights were edited",
                        checksum, actual_checksum);
    }
    player->generation =
        read_integer(generation, INT32_MAX) > 0 ? read_integer(generation, INT32_MAX) : 0;
    EVC_TRY(evc_set_text(&player->algo, algo));
    EVC_TRY(evc_set_text(&player->command, command));
    EVC_TRY(evc_set_text(&player->lineage, json_string_value(json_object_get(file, "lineage"))));
    const json_int_t steps = json_integer_value(json_object_get(file, "training_steps"));
    player->training_steps = steps > 0 ? steps : 0;
    return read_episodes(reader, episodes);
}

/* Returns ":LINE" for the first quoted occurrence of `key` in `json`, or "". */
static const char *format_key_location(const char *json, const char *key,
                                       char buffer[EVC_VALUE_SIZE]) {
    snprintf(buffer, EVC_VALUE_SIZE, "\"%s\"", key ? key : "");
    const char *found = key ? strstr(json, buffer) : nullptr;
    if (!found) {
        return "";
    }
    int line = 1;
    while (json < found) {
        line += *json++ == '\n';
    }
    snprintf(buffer, EVC_VALUE_SIZE, ":%d", line);
    return buffer;
}

/* Estimates the value count before parsing. An object takes the memory of about eight numbers. */
static bool has_too_many_values(const char *json) {
    size_t values = 0;
    for (; *json; json++) {
        values += (*json == ',' || *json == '[') + 8 * (*json == '{');
    }
    return values > MAX_JSON_VALUES;
}

evc_status evc_player_parse(const char *json, const char *label, const evc_game *game,
                            evc_player *player) {
    json_error_t error;
    *player = (evc_player){};
    if (has_too_many_values(json)) {
        return evc_fail(EVC_BAD_DATA, "%s has more values than the limit of %d weights allows",
                        label, EVC_MAX_FILE_WEIGHTS);
    }
    json_t *file = json_loads(json, JSON_REJECT_DUPLICATES, &error);
    if (!file && error.line < 1) {
        return evc_fail(EVC_BAD_DATA, "%s: %s", label, error.text);
    }
    if (!file) {
        return evc_fail(EVC_BAD_DATA, "%s:%d: %s", label, error.line, error.text);
    }
    genome_reader reader = {.game = game, .player = player};
    char location[EVC_VALUE_SIZE];
    evc_status status = read_file(&reader, file);
    if (status == EVC_OK) {
        status = evc_set_text(&player->label, label);
    }
    if (status != EVC_OK) {
        status = evc_fail(status == EVC_BAD_ARGUMENT ? EVC_BAD_DATA : status, "%s%s: %s", label,
                          format_key_location(json, reader.error_key, location), evc_error());
    }
    json_decref(file);
    evc_settings_free(&reader.options);
    return evc_free_player_on_failure(player, status);
}

evc_status evc_player_from_file(const char *path, const evc_game *game, evc_player *player) {
    char *json;
    *player = (evc_player){};
    EVC_TRY(evc_read_text_file(path, EVC_MAX_GENOME_FILE, &json));
    evc_status status = evc_player_parse(json, path, game, player);
    free(json);
    return status;
}
