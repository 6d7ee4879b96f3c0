#include "agents/network/layers.h"
#include "base/files.h"
#include "base/text.h"

#include <evocade/export.h>

#include <string.h>

extern const evc_embedded_file evc_export_files[];

static constexpr size_t NUMBERS_PER_LINE = 6;
static constexpr int MAX_PREFIX_LENGTH = 40;

typedef struct source_writer {
    FILE *out;
    const char *prefix;
} source_writer;

/* Writes `code` with each '@' replaced by the prefix. */
static void write_code(const source_writer *writer, const char *code) {
    for (; *code; code++) {
        if (*code == '@') {
            fputs(writer->prefix, writer->out);
        } else {
            fputc(*code, writer->out);
        }
    }
}

/* Copies the library's own activation functions, translating its identifiers. */
static void write_activations(const source_writer *writer) {
    static const char fragment[] = {
#embed "../../base/include/evocade/activations.inc" suffix(, )
        '\0'};
    static const char library_inline[] = "EVC_INLINE";
    for (const char *next = fragment; *next;) {
        if (strncmp(next, library_inline, strlen(library_inline)) == 0) {
            fputs("static inline", writer->out);
            next += strlen(library_inline);
        } else if (strncmp(next, "evc_", strlen("evc_")) == 0) {
            fputs(writer->prefix, writer->out);
            next += strlen("evc");
        } else {
            fputc(*next++, writer->out);
        }
    }
}

static void write_template(const source_writer *writer, const char *name) {
    write_code(writer, evc_find_embedded_file(evc_export_files, name)->text);
}

/* Writes `literal`, then `text` without the characters that could end a comment: '*', and the '\\'
 * and '?' (trigraphs) that can splice lines. */
static void write_comment(const source_writer *writer, const char *literal, const char *text) {
    fputs(literal, writer->out);
    for (; *text; text++) {
        fputc((unsigned char)*text < ' ' || strchr("*\\?", *text) ? '_' : *text, writer->out);
    }
}

static void write_header(const source_writer *writer, const evc_player *player) {
    const evc_env_info *info = evc_env_describe(player->env);
    write_comment(writer, "/* An agent for Evocade's ", info->game->name);
    if (player->command && *player->command) {
        write_comment(writer, ", made by:\n *     ", player->command);
    }
    fputs("\n *\n * Its observation:", writer->out);
    const evc_grid_format grid = info->grid;
    if (grid.rows) {
        fprintf(writer->out, " float[%d][%d][%d], by row, column and these channels:", grid.rows,
                grid.columns, grid.channels);
    }
    const evc_sense *senses = grid.rows ? info->game->senses : info->senses;
    for (int i = 0; i < (grid.rows ? grid.channels : info->observation_size); i++) {
        fprintf(writer->out, "\n *   %3d", i);
        write_comment(writer, "  ", senses[i].name);
    }
    const char *const *names = info->action_count ? info->actions : info->game->controls;
    fprintf(writer->out, "\n * Its %s:", info->action_count ? "actions" : "controls");
    for (int i = 0; names[i]; i++) {
        fprintf(writer->out, "\n *   %3d", i);
        write_comment(writer, "  ", names[i]);
    }
    fputc('\n', writer->out);
    write_template(writer, "header");
}

/* Writes a double literal that converts to exactly `number`. */
static void write_float(FILE *out, float number) {
    char text[EVC_VALUE_SIZE];
    evc_format_number(number, true, text, sizeof text);
    fprintf(out, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

static void write_floats(const source_writer *writer, const char *name, const float *numbers,
                         size_t count) {
    fprintf(writer->out, "static const float %s_%s[] = {", writer->prefix, name);
    for (size_t i = 0; i < count; i++) {
        fputs(i % NUMBERS_PER_LINE ? " " : "\n    ", writer->out);
        write_float(writer->out, numbers[i]);
        fputc(',', writer->out);
    }
    fputs("\n};\n\n", writer->out);
}

static void write_constant(const source_writer *writer, const char *name, int value) {
    fprintf(writer->out, "enum { %s_%s = %d };\n", writer->prefix, name, value);
}

static void write_float_constant(const source_writer *writer, const char *name, float value) {
    fprintf(writer->out, "static const float %s_%s = ", writer->prefix, name);
    write_float(writer->out, value);
    fputs(";\n\n", writer->out);
}

static void write_layers(const source_writer *writer, const evc_network *network,
                         const float *weights) {
    int max_width = 0;
    fprintf(writer->out, "static const int %s_sizes[] = {%d", writer->prefix,
            evc_get_layer(network, 0).inputs);
    for (int i = 0; i <= network->layers; i++) {
        int neurons = evc_get_layer(network, i).neurons;
        if (neurons > max_width) {
            max_width = neurons;
        }
        fprintf(writer->out, ", %d", neurons);
    }
    fputs("};\n", writer->out);
    write_constant(writer, "layers", network->layers + 1);
    write_constant(writer, "max_width", max_width);
    write_constant(writer, "recurrent", network->recurrent);
    fputc('\n', writer->out);
    size_t first = evc_count_conv_weights(network);
    write_floats(writer, "weights", weights + first, evc_network_weights(network) - first);
    write_template(writer, "layered");
}

static void write_graph(const source_writer *writer, const evc_graph *graph) {
    write_float_constant(writer, "limit", EVC_GRAPH_LIMIT);
    write_floats(writer, "biases", evc_graph_get_biases(graph), graph->nodes);
    write_code(
        writer,
        "static const struct @_link {\n    int from, to;\n    float weight;\n} @_links[] = {\n");
    const evc_link *links = evc_graph_get_links(graph);
    for (const evc_link *link = links; link < links + graph->links; link++) {
        fprintf(writer->out, "    {%d, %d, ", link->from, link->to);
        write_float(writer->out, link->weight);
        fputs("},\n", writer->out);
    }
    fputs("    {0, -1, 0},\n};\n\n", writer->out);
    write_template(writer, "graph");
}

static void write_normalization(const source_writer *writer, size_t inputs,
                                const float *normalization) {
    write_float_constant(writer, "input_limit", EVC_NORMALIZED_LIMIT);
    write_floats(writer, "means", normalization, inputs);
    write_floats(writer, "inverse_deviations", normalization + inputs, inputs);
    write_template(writer, "normalize");
}

static void write_convolution(const source_writer *writer, const evc_network *network,
                              const float *weights) {
    write_constant(writer, "rows", network->grid_rows);
    write_constant(writer, "columns", network->grid_columns);
    write_constant(writer, "channels", network->grid_channels);
    write_constant(writer, "filters", network->conv);
    fputc('\n', writer->out);
    write_floats(writer, "filter_weights", weights, evc_count_conv_weights(network));
    write_template(writer, "conv");
}

static void write_run_network(const source_writer *writer, const evc_network *network) {
    write_code(writer,
               "static void @_run_network(@_memory *memory, const float *observation, "
               "float *outputs) {\n"
               "    for (int i = 0; i < @_inputs; i++) memory->values[i] = observation[i];\n");
    write_code(writer, network->normalize ? "    @_normalize(memory->values);\n" : "");
    write_code(writer, network->conv ? "    @_convolve(memory->values);\n"
                                       "    @_forward(memory->values + @_inputs, outputs);\n}\n\n"
                                     : "    @_forward(memory->values, outputs);\n}\n\n");
}

static bool is_identifier(const char *name) {
    static const char allowed[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    size_t length = strspn(name, allowed);
    return length && length <= MAX_PREFIX_LENGTH && !name[length] && (*name < '0' || *name > '9');
}

evc_status evc_export_c(const evc_player *player, const char *prefix, FILE *file) {
    const source_writer writer = {.out = file, .prefix = prefix ? prefix : "agent"};
    const evc_network *network = &player->network;
    const evc_graph *graph = player->genome;
    if (!is_identifier(writer.prefix)) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "prefix must be a C identifier of at most %d characters, not '%.80s'",
                        MAX_PREFIX_LENGTH, writer.prefix);
    }
    EVC_TRY(evc_genome_check(network, player->genome, player->size));
    write_header(&writer, player);
    write_constant(&writer, "inputs", network->inputs);
    write_constant(&writer, "outputs", network->outputs);
    write_constant(&writer, "neurons", evc_count_values(network, player->genome));
    write_constant(&writer, "activation", network->activation);
    write_code(&writer,
               "\ntypedef struct @_memory {\n    float values[@_neurons];\n} @_memory;\n\n");
    write_activations(&writer);
    write_template(&writer, "activate");
    if (network->normalize) {
        write_normalization(&writer, (size_t)network->inputs,
                            evc_genome_normalization(network, player->genome));
    }
    if (network->conv) {
        write_convolution(&writer, network, player->genome);
    }
    if (network->graph) {
        write_graph(&writer, graph);
    } else {
        write_layers(&writer, network, player->genome);
    }
    write_template(&writer, "agent");
    write_run_network(&writer, network);
    write_template(&writer, network->continuous ? "controls" : "choice");
    write_template(&writer, "footer");
    return EVC_OK;
}
