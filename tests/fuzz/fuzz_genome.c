/* Fuzzes the genome file parser, with the input as a whole file and as an edit to valid samples. A
 * file that parses must be playable and must round-trip. */
#include "base/array.h"
#include "tests/fuzz/text_mutation.h"

#include <evocade/score.h>

#define COMMON_PREFIX \
    "{\"format\":\"evocade-genome\",\"version\":1,\"game\":\"cartpole\",\"game_version\":1," \
    "\"options\":{\"max_steps\":9,\"sticky\":\"0.5\"},\"generation\":1,\"episodes\":[{\"seed\":" \
    "\"1\",\"steps\":1,\"score\":1,\"reward\":1,\"success\":true}],\"network\":{\"inputs\":4," \
    "\"outputs\":2,\"activation\":\"tanh\","

static const char *const samples[] = {
    COMMON_PREFIX "\"hidden\":[1],\"recurrent\":true,\"weights\":[1,2,3,4,5,6,7,8,9,0.5]}}",
    COMMON_PREFIX "\"biases\":[1,2,3],\"links\":[[0,4,1],[6,4,-1],[4,5,2],[6,6,3e3]]}}",
};

static void check_round_trip(const char *text) {
    evc_player player, reparsed;
    char *json;
    if (evc_player_parse(text, "fuzz", nullptr, &player) != EVC_OK) {
        return;
    }
    if (evc_player_json(&player, &json) || evc_player_parse(json, "reparsed", nullptr, &reparsed)) {
        abort();
    }
    if (reparsed.size != player.size || memcmp(reparsed.genome, player.genome, player.size) != 0) {
        abort();
    }
    evc_score score;
    if (evc_env_describe(player.env)->max_steps < 1000 &&
        evc_player_score(&player, &(evc_exam){.episodes = 2}, &score) != EVC_OK) {
        abort();
    }
    free(json);
    evc_player_free(&player);
    evc_player_free(&reparsed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (size_t i = 0; i < EVC_COUNT_OF(samples); i++) {
        parse_mutated_sample(samples[i], data, size, check_round_trip);
    }
    parse_mutated_sample("", data, size, check_round_trip);
    return 0;
}
