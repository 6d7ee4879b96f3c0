/* JSON encoders for the result under --json. */
#include "base/array.h"
#include "base/text.h"
#include "cli/cli.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *cli_encode_text(const char *text) {
    json_t *json = text ? json_string(text) : json_null();
    if (json) {
        return json;
    }
    char *escaped = nullptr; /* it is not UTF-8 */
    size_t size;
    FILE *out = open_memstream(&escaped, &size);
    if (!out) {
        return nullptr;
    }
    evc_write_printable(out, text);
    if (fclose(out) == 0) {
        json = json_string(escaped);
    }
    free(escaped);
    return json;
}

json_t *cli_encode_number(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *cli_encode_pairs(evc_pairs pairs) {
    json_t *object = json_object();
    for (; pairs && *pairs; pairs++) {
        const evc_span key = evc_get_pair_key(*pairs);
        json_object_setn_new(object, key.start, key.length,
                             cli_encode_text(evc_get_pair_value(*pairs)));
    }
    return object;
}

json_t *cli_encode_run(const evc_run *run) {
    const struct {
        const char *key;
        json_t *value;
    } fields[] = {
        {"run", json_integer(run->id)},
        {"name", cli_encode_text(run->name)},
        {"game", cli_encode_text(run->game)},
        {"algo", cli_encode_text(run->algo)},
        {"seed", run->seed <= INT64_MAX ? json_integer((json_int_t)run->seed)
                                        : json_sprintf("%" PRIu64, run->seed)},
        {"sweep", cli_encode_text(run->sweep)},
        {"state", json_string(evc_run_state_names[run->state])},
        {"ending", cli_encode_text(run->ending)},
        {"generations", json_integer(run->generations)},
        {"steps", json_integer(run->steps)},
        {"training_steps", json_integer(run->training_steps)},
        {"inherited_steps", json_integer(run->inherited_steps)},
        {"seconds", cli_encode_number(run->seconds)},
        {"solved", run->score_only ? json_null() : json_boolean(run->solved)},
        {"digest", json_sprintf("%016" PRIx64, run->digest)},
        {"champion", json_integer(run->champion)},
        {"solved_generation", json_integer(run->solved_generation)},
        {"solved_steps", json_integer(run->solved_steps)},
        {"solved_training_steps", json_integer(run->solved_training_steps)},
        {"solved_seconds", cli_encode_number(run->solved_seconds)},
        {"validation_score", cli_encode_number(run->validation_score)},
        {"test_episodes", json_integer(run->test_episodes)},
        {"test_score", cli_encode_number(run->test_score)},
        {"test_success", cli_encode_number(run->test_success)},
        {"test_levels", run->test_levels ? json_integer(run->test_levels) : json_null()},
        {"tests_trained_on", json_boolean(run->tests_trained_on)},
        {"coverage", cli_encode_number(run->coverage)},
        {"qd_score", cli_encode_number(run->qd_score)},
        {"max_fitness", cli_encode_number(run->max_fitness)},
        {"lineage", cli_encode_text(run->lineage)},
        {"spaces", cli_encode_text(run->spaces)},
        {"repeatable", json_boolean(run->repeatable)},
        {"command", cli_encode_text(run->command)},
        {"created", cli_encode_text(run->created)},
        {"version", cli_encode_text(run->version)},
        {"game_version", json_integer(run->game_version)},
        {"algo_version", json_integer(run->algo_version)},
        {"protocol_version", json_integer(run->protocol_version)},
        {"options", cli_encode_pairs(evc_settings_pairs(&run->options))},
        {"settings", cli_encode_pairs(evc_settings_pairs(&run->settings))},
        {"method", cli_encode_pairs(evc_settings_pairs(&run->method))},
    };
    json_t *json = json_object();
    for (size_t i = 0; i < EVC_COUNT_OF(fields); i++) {
        json_object_set_new(json, fields[i].key, fields[i].value);
    }
    return json;
}
