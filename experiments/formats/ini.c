#include "base/files.h"
#include "experiments/formats/strings.h"

#include <evocade/ini.h>
#include <evocade/options.h>

#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t MAX_LINE_LENGTH = 4095;

typedef struct ini_parser {
    char line[MAX_LINE_LENGTH + 1];
    const char *value; /* in `line` */
    const char *next;
    int line_number;
    evc_ini_entry *callback;
    void *context;
    evc_settings seen_keys;
    evc_status status;
} ini_parser;

/* Returns the text before the first '#' or ';' that starts it or follows whitespace, trimmed. */
static evc_span remove_comment(const char *text) {
    size_t length = 0;
    while (text[length] &&
           !(strchr("#;", text[length]) && (!length || strchr(" \t", text[length - 1])))) {
        length++;
    }
    return evc_trim_span((evc_span){.start = text, .length = length});
}

/* Terminates and returns the value at `text`, without its quotes and comment. */
static const char *extract_value(char *text) {
    char *start = text + strspn(text, " \t");
    if (*start == '"' || *start == '\'') {
        for (char *end = strchr(start + 1, *start); end; end = strchr(end + 1, *start)) {
            if (!remove_comment(end + 1).length) {
                *end = '\0';
                return start + 1;
            }
        }
    }
    const size_t length =
        start == text && strchr("#;", *start) ? strlen(start) : remove_comment(start).length;
    start[length] = '\0';
    return start;
}

/* Reads the next line, and returns in `structure` what inih is to parse: a heading, or a key and
 * its separator. inih would cut a quoted value at a comment, and limits its length. */
static evc_status split_next_line(ini_parser *parser, evc_span *structure) {
    const size_t length = strcspn(parser->next, "\r\n");
    parser->line_number++;
    if (length > MAX_LINE_LENGTH) {
        return evc_fail(EVC_BAD_DATA, "line is longer than %zu bytes", MAX_LINE_LENGTH);
    }
    memcpy(parser->line, parser->next, length);
    parser->line[length] = '\0';
    parser->next += length;
    parser->next += *parser->next == '\r';
    parser->next += *parser->next == '\n';
    evc_replace_no_break_spaces(parser->line);
    *structure = remove_comment(parser->line);
    const bool is_heading = *structure->start == '[';
    const size_t end = strcspn(structure->start, is_heading ? "]" : "=:") + 1;
    if (is_heading && end < structure->length) {
        return evc_fail(EVC_BAD_DATA, "text follows the heading '%.*s'; put it on its own line",
                        (int)end, structure->start);
    }
    if (!is_heading && end <= structure->length) {
        structure->length = end;
        parser->value = extract_value(parser->line + (structure->start - parser->line) + end);
    }
    return EVC_OK;
}

/* inih's line reader. The default one gives handlers no line numbers, splits long lines, and treats
 * an indented line as a continuation. */
static char *read_line(char *buffer, int capacity, void *stream) {
    ini_parser *parser = stream;
    if (!*parser->next || parser->status != EVC_OK) {
        return nullptr;
    }
    evc_span structure = {};
    parser->status = split_next_line(parser, &structure);
    if (parser->status != EVC_OK) {
        return nullptr;
    }
    /* A key that is cut here lacks its separator, and so is refused. Newer inih versions take a
     * full buffer for a split line. */
    snprintf(buffer, (size_t)capacity - 2, "%.*s", (int)structure.length, structure.start);
    return buffer;
}

static evc_status process_entry(ini_parser *parser, const char *section_header, const char *key) {
    char section[EVC_VALUE_SIZE], qualified_key[4 * EVC_VALUE_SIZE];
    evc_span_to_string(evc_trim_span(evc_make_span(section_header)), section);
    snprintf(qualified_key, sizeof qualified_key, "[%s] %s", section, key);
    if (evc_pairs_get(evc_settings_pairs(&parser->seen_keys), qualified_key)) {
        return evc_fail(EVC_BAD_DATA, "%s is given twice", key);
    }
    EVC_TRY(evc_settings_set(&parser->seen_keys, qualified_key, ""));
    return parser->callback(parser->context, section, key, parser->value);
}

static int handle_inih_entry(void *user, const char *section, const char *key, const char *) {
    ini_parser *parser = user;
    parser->status = process_entry(parser, section, key);
    return true;
}

evc_status evc_ini_parse(const char *text, const char *name, evc_ini_entry *callback,
                         void *context) {
    ini_parser parser = {.next = text, .callback = callback, .context = context};
    int error_line = ini_parse_stream(read_line, &parser, handle_inih_entry, &parser);
    evc_settings_free(&parser.seen_keys);
    if (error_line) {
        return evc_fail(EVC_BAD_DATA, "%s:%d: expected [section] or key = value", name, error_line);
    }
    if (parser.status == EVC_OK) {
        return EVC_OK;
    }
    return evc_fail(parser.status, "%s:%d: %s", name, parser.line_number, evc_error());
}

evc_status evc_ini_read(const char *path, evc_ini_entry *callback, void *context) {
    char *text;
    EVC_TRY(evc_read_text_file(path, EVC_MAX_INI_FILE, &text));
    evc_status status = evc_ini_parse(text, path, callback, context);
    free(text);
    return status;
}
