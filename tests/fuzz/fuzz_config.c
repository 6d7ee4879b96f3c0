/* --config files. Every key that one sets must be a setting of its method, with a valid value. */
#include "experiments/training/config.h"
#include "experiments/training/settings.h"
#include "tests/fuzz/text_mutation.h"

static const char sample[] = "; a study\n[train]\nalgo = es\nhidden = 8,8\nsteps = 1e9\n"
                             "[es]\nsigma = 0.25 # small\n[neat]\nrecurrent = yes\n"
                             "[game]\ndifficulty = hard\ngap = 1_00\n[sweep]\nseeds = 3\n";

static void check_config(const char *text) {
    const evc_config_file config = {.text = text, .name = "fuzz"};
    const evc_method_info *method = evc_learner_at(0);
    evc_settings settings = {};
    evc_settings options = {};
    if (evc_config_read_method(config, &method) == EVC_OK &&
        evc_config_apply(config, method, evc_game_at(0), &settings, &options) == EVC_OK) {
        for (size_t i = 0; i < settings.count; i++) {
            char *value = strchr(settings.items[i], '=');
            *value++ = '\0';
            if (evc_setting_check(method, settings.items[i], value) != EVC_OK) {
                abort();
            }
        }
    }
    evc_settings_free(&settings);
    evc_settings_free(&options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    parse_mutated_sample(sample, data, size, check_config);
    parse_mutated_sample("", data, size, check_config);
    return 0;
}
