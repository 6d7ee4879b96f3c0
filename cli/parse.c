/* Parses a command line into an invocation. */
#include "base/text.h"
#include "cli/flags.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

/* getopt_long returns 1 for a positional argument, and FIRST_FLAG_CODE + i for flag i. */
constexpr int POSITIONAL_CODE = 1;
constexpr int FIRST_FLAG_CODE = 256;

typedef struct argument_parser {
    const cli_command *command;
    cli_invocation *invocation;
    cli_flags flags;
    const char **arguments;
    int option_count, setting_count;
} argument_parser;

/* Returns "name=value" in storage that the invocation owns, or null. */
static const char *make_pair(cli_invocation *invocation, const char *name, const char *value) {
    char *text;
    if (asprintf(&text, "%s=%s", name, value) < 0) {
        return nullptr;
    }
    json_t *pair = json_string_nocheck(text);
    free(text);
    return json_array_append_new(invocation->string_pool, pair) == 0 ? json_string_value(pair)
                                                                     : nullptr;
}

/* Like --set, --schedule may be given once for each option. */
static evc_status join_repeated_schedule(cli_invocation *invocation, const evc_option *option,
                                         const char **pair) {
    const char *previous = evc_pairs_get(evc_settings_pairs(&invocation->settings), "schedule");
    if (!previous || strcmp(option->name, "schedule") != 0) {
        return EVC_OK;
    }
    char *entries;
    if (asprintf(&entries, "%s,%s", previous, evc_get_pair_value(*pair)) < 0) {
        return evc_out_of_memory();
    }
    *pair = make_pair(invocation, option->name, entries);
    free(entries);
    return *pair ? EVC_OK : evc_out_of_memory();
}

static evc_status store_flag(argument_parser *parser, const cli_flag *flag, const char *value) {
    cli_invocation *invocation = parser->invocation;
    const evc_option *option = flag->option;
    EVC_TRY(evc_settings_set(&invocation->explicit_flags, option->name, value));
    if (flag->destination == CLI_TO_OPTIONS) {
        invocation->ordered_options[parser->option_count++] = value;
        return evc_settings_add(&invocation->options, EVC_PAIRS(value));
    }
    if (flag->destination == CLI_TO_SETTINGS) {
        const char *pair = make_pair(invocation, option->name, value);
        if (!pair) {
            return evc_out_of_memory();
        }
        invocation->ordered_settings[parser->setting_count++] = pair;
        EVC_TRY(join_repeated_schedule(invocation, option, &pair));
        return evc_settings_add(&invocation->settings, EVC_PAIRS(pair));
    }
    return evc_option_parse(
        option, value, flag->destination == CLI_TO_INVOCATION ? invocation : invocation->flags);
}

static bool is_game_option(const char *name) {
    bool found = false;
    evc_env *env;
    for (int i = 0; !found && evc_game_at(i) && !evc_env_create(evc_game_at(i), nullptr, &env);
         i++) {
        found = evc_option_find(evc_env_describe(env)->options, name);
        evc_env_destroy(env);
    }
    return found;
}

static evc_status reject_unknown_flag(const argument_parser *parser, evc_span typed_name) {
    char name[EVC_VALUE_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)typed_name.length, typed_name.start);
    const char *bare_name = name + strspn(name, "-");
    if (parser->command->shared_flags & CLI_SET && is_game_option(bare_name)) {
        return evc_fail(EVC_BAD_ARGUMENT, "%s is a game's option; give it as --set %s=VALUE",
                        bare_name, bare_name);
    }
    const char *names[CLI_MAX_FLAGS + 1] = {};
    for (int i = 0; i < parser->flags.count; i++) {
        names[i] = parser->flags.rows[i].name;
    }
    const evc_status status = evc_fail_unknown("flag", name, names);
    /* Without a suggestion, that message would list every flag. */
    if (strstr(evc_error(), "did you mean")) {
        return status;
    }
    return evc_fail(status, "unknown flag '%s'; see 'evocade %s --help'", name,
                    parser->command->name);
}

/* `code` is what getopt_long returned for `word`. */
static evc_status handle_word(argument_parser *parser, int code, const char *word) {
    if (code == POSITIONAL_CODE) {
        parser->arguments[parser->invocation->argument_count++] = optarg;
        return EVC_OK;
    }
    if (code == 'h') {
        parser->invocation->help = true;
        return EVC_OK;
    }
    const evc_span name = evc_get_pair_key(word);
    const int index = (code == ':' ? optopt : code) - FIRST_FLAG_CODE;
    /* Abbreviations are refused: a flag added later would change their meaning. */
    if (index < 0 || strlen(parser->flags.rows[index].name) != name.length) {
        return reject_unknown_flag(parser, name);
    }
    if (code == ':') {
        return evc_fail(EVC_BAD_ARGUMENT, "%s needs a value", word);
    }
    return store_flag(parser, &parser->flags.rows[index], optarg ? optarg : "true");
}

static evc_status parse_words(argument_parser *parser, int count, const char **words) {
    struct option table[CLI_MAX_FLAGS + 1] = {};
    for (int i = 0; i < parser->flags.count; i++) {
        const cli_flag *flag = &parser->flags.rows[i];
        table[i] = (struct option){.name = flag->name + strlen("--"),
                                   .has_arg = flag->option->type == EVC_BOOL ? optional_argument
                                                                             : required_argument,
                                   .val = FIRST_FLAG_CODE + i};
    }
    while (true) {
        const char *word = words[optind];
        const int code = getopt_long(count, (char *const *)words, "-:h", table, nullptr);
        if (code == -1) {
            break;
        }
        EVC_TRY(handle_word(parser, code, word));
    }
    /* Every word after "--" is positional. */
    for (int i = optind; i < count; i++) {
        parser->arguments[parser->invocation->argument_count++] = words[i];
    }
    return EVC_OK;
}

static evc_status check_argument_count(const cli_command *command,
                                       const cli_invocation *invocation) {
    if (invocation->argument_count < command->min_arguments) {
        return evc_fail(EVC_BAD_ARGUMENT, "%s needs %s; see 'evocade %s --help'", command->name,
                        command->arguments, command->name);
    }
    if (invocation->argument_count > command->max_arguments) {
        return evc_fail(EVC_BAD_ARGUMENT, "unexpected '%.80s'; the usage is: evocade %s %s",
                        invocation->arguments[command->max_arguments], command->name,
                        command->arguments);
    }
    return EVC_OK;
}

static evc_status apply_defaults(const argument_parser *parser) {
    for (int i = 0; i < parser->flags.count; i++) {
        const cli_flag *flag = &parser->flags.rows[i];
        if (flag->destination == CLI_TO_INVOCATION && flag->option->preset) {
            EVC_TRY(evc_option_parse(flag->option, flag->option->preset, parser->invocation));
        }
    }
    return evc_options_preset(parser->command->flags, parser->invocation->flags);
}

evc_status cli_parse_arguments(const cli_command *command, int count, const char **words,
                               cli_invocation *invocation) {
    const size_t capacity = (size_t)count + 1;
    argument_parser parser = {.command = command,
                              .invocation = invocation,
                              .arguments = calloc(capacity, sizeof(char *))};
    invocation->arguments = parser.arguments;
    invocation->ordered_options = calloc(capacity, sizeof(char *));
    invocation->ordered_settings = calloc(capacity, sizeof(char *));
    invocation->flags = calloc(1, command->flags_size + 1);
    invocation->string_pool = json_array();
    if (!parser.arguments || !invocation->ordered_options || !invocation->ordered_settings ||
        !invocation->flags) {
        return evc_out_of_memory();
    }
    cli_list_flags(command, &parser.flags);
    EVC_TRY(apply_defaults(&parser));
    EVC_TRY(parse_words(&parser, count, words));
    return invocation->help ? EVC_OK : check_argument_count(command, invocation);
}

void cli_free_invocation(cli_invocation *invocation) {
    evc_store_close(invocation->store);
    evc_pool_destroy(invocation->pool);
    evc_settings_free(&invocation->options);
    evc_settings_free(&invocation->settings);
    evc_settings_free(&invocation->explicit_flags);
    free((void *)invocation->arguments);
    free(invocation->ordered_options);
    free(invocation->ordered_settings);
    free(invocation->flags);
    json_decref(invocation->result);
    json_decref(invocation->string_pool);
}
