#include "tests/support/check.h"
#include "viewer/ui/mixer.h"

#include <evocade/game.h>

static float samples[EVC_SAMPLE_RATE], other_samples[EVC_SAMPLE_RATE];

static void render_one_second(int32_t events, float *output) {
    evc_mixer mixer = {};
    evc_mixer_start(&mixer, events);
    evc_mixer_fill(&mixer, output, EVC_SAMPLE_RATE);
    assert_int_equal(mixer.active_events, 0);
}

static double find_peak(const float *values, size_t count) {
    double peak = 0;
    for (size_t i = 0; i < count; i++) {
        peak = fmax(peak, fabsf(values[i]));
    }
    return peak;
}

TEST(each_event_has_a_distinct_sound_shorter_than_a_second) {
    for (int voice = 0; voice < EVC_VOICE_COUNT; voice++) {
        render_one_second(1 << voice, samples);
        assert_true(find_peak(samples, EVC_SAMPLE_RATE) > 0.1);
        assert_true(find_peak(samples, 4) < 0.02);
        assert_true(find_peak(samples + EVC_SAMPLE_RATE - 100, 100) == 0);
        render_one_second(1 << (voice + 1) % EVC_VOICE_COUNT, other_samples);
        assert_memory_not_equal(samples, other_samples, sizeof samples);
    }
}

TEST(simultaneous_sounds_do_not_clip) {
    render_one_second(-1, samples);
    assert_true(find_peak(samples, EVC_SAMPLE_RATE) < 1);
}

TEST(output_is_independent_of_buffer_size) {
    render_one_second(EVC_EVENT_WIN, samples);
    evc_mixer mixer = {};
    evc_mixer_start(&mixer, EVC_EVENT_WIN);
    for (int offset = 0; offset < EVC_SAMPLE_RATE; offset += 63) {
        evc_mixer_fill(&mixer, other_samples + offset, 63);
    }
    assert_memory_equal(samples, other_samples, sizeof samples);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_event_has_a_distinct_sound_shorter_than_a_second),
        cmocka_unit_test(simultaneous_sounds_do_not_clip),
        cmocka_unit_test(output_is_independent_of_buffer_size),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
