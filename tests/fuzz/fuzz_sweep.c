/* Fuzzes the sweep's list parser. The input's lines are the seeds, a game option, then settings. */
#include "experiments/sweep/axes.h"

#include <stdlib.h>
#include <string.h>

static constexpr int MAX_PAIRS = 8;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    char *cursor = text;
    const char *options[2] = {};
    const char *settings[MAX_PAIRS + 1] = {};
    evc_sweep_request request = {.game = evc_game_at(0),
                                 .options = options,
                                 .settings = settings,
                                 .seeds = strsep(&cursor, "\n")};
    options[0] = strsep(&cursor, "\n");
    for (int i = 0; i < MAX_PAIRS && cursor; i++) {
        settings[i] = strsep(&cursor, "\n");
    }
    evc_sweep_axes axes = {};
    if (evc_read_sweep_axes(&request, nullptr, &axes) == EVC_OK) {
        if (!axes.seeds.count || axes.seeds.count > EVC_MAX_SWEEP_RUNS) {
            abort();
        }
        for (size_t i = 1; i < axes.seeds.count; i++) {
            if (axes.seeds.items[i] <= axes.seeds.items[i - 1]) {
                abort();
            }
        }
    }
    evc_sweep_axes_free(&axes);
    free(text);
    return 0;
}
