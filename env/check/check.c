/* The table of conformance checks, and their runner. */
#include "base/array.h"
#include "env/check/probe.h"

#include <evocade/show.h>

static const struct {
    evc_check_info info;
    evc_check_fn *run;
} checks[] = {
#define CHECK(check_name, function, quick, text) \
    {.info = {.name = (check_name), .summary = (text), .is_quick = (quick)}, .run = (function)}
    CHECK("descriptor", evc_check_declarations, true, "its fields, bounds and defaults are valid"),
    CHECK("step", evc_check_step_outputs, true, "step sets a finite reward and a valid outcome"),
    CHECK("reset", evc_check_reset, true, "reset sets every field that step changes"),
    CHECK("observations", evc_check_observations, true,
          "every sense is set, finite and within its bounds"),
    CHECK("determinism", evc_check_determinism, true,
          "the same seed and actions give the same episode"),
    CHECK("lane-index", evc_check_lane_index, true, "an episode is the same in every lane"),
    CHECK("other-lanes", evc_check_other_lanes, true,
          "an episode does not depend on other lanes, the batch size or threads"),
    CHECK("instruction-sets", evc_check_instruction_sets, false,
          "every build plays the same episodes"),
    CHECK("snapshots", evc_check_snapshots, false, "a restored episode continues identically"),
    CHECK("shapes", evc_check_shapes, false, "the shapes are valid, and the first is the hero"),
    CHECK("playback", evc_check_playback, false, "animation ends, and changes no result"),
#undef CHECK
};

const evc_check_info *evc_check_at(int index) {
    return index >= 0 && (size_t)index < EVC_COUNT_OF(checks) ? &checks[index].info : nullptr;
}

evc_status evc_invoke_check(evc_check_fn *check, const evc_game_builds *builds, evc_pairs options,
                            bool is_thorough) {
    EVC_TRY(evc_check_descriptor(builds->game));
    evc_check_context context = {.builds = builds, .options = options, .is_thorough = is_thorough};
    const evc_float_mode mode = evc_enter_default_float_mode();
    const evc_status status = check(&context);
    evc_restore_float_mode(mode);
    evc_show_destroy(context.show);
    evc_close_probe(&context.probes[0]);
    evc_close_probe(&context.probes[1]);
    evc_settings_free(&context.sampled_options);
    free(context.scratch);
    return status;
}

evc_status evc_run_check(const evc_game_builds *builds, evc_pairs options, int index) {
    if (!evc_check_at(index)) {
        return evc_fail(EVC_BAD_ARGUMENT, "there is no check %d", index);
    }
    return evc_invoke_check(checks[index].run, builds, options, true);
}

evc_status evc_run_quick_checks(const evc_game *game, evc_pairs options) {
    const evc_game_builds builds = {.game = game};
    for (size_t i = 0; i < EVC_COUNT_OF(checks); i++) {
        const evc_status status = checks[i].info.is_quick
                                      ? evc_invoke_check(checks[i].run, &builds, options, false)
                                      : EVC_OK;
        if (status == EVC_BAD_DATA) {
            return evc_fail(status, "%s fails the %s check: %s", game->name, checks[i].info.name,
                            evc_error());
        }
        EVC_TRY(status);
    }
    return EVC_OK;
}
