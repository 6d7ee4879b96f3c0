#include "base/serializer.h"
#include "tests/support/check.h"
#include "viewer/playback/bundle.h"

static void save_example(void **bytes, size_t *size) {
    evc_bundle bundle = {.game = "flappy",
                         .seed = UINT64_MAX,
                         .mode = EVC_GROUP_BESTS,
                         .network = {.layers = 2, .hidden = {5, 7}, .recurrent = true}};
    assert_ok(evc_settings_set(&bundle.options, "gap", "100"));
    assert_ok(evc_append_generation_data(&bundle.best_genomes, 12, "abc", 3));
    assert_ok(EVC_ARRAY_APPEND(&bundle.history, (evc_generation_scores){.best_score = 2.5}));
    assert_ok(evc_bundle_save(&bundle, bytes, size));
    evc_bundle_free(&bundle);
}

static void test_round_trip(void **) {
    void *bytes;
    size_t size;
    save_example(&bytes, &size);
    evc_bundle bundle;
    assert_ok(evc_bundle_load(&bundle, bytes, size));
    assert_string_equal(bundle.game, "flappy");
    assert_int_equal(bundle.seed, UINT64_MAX);
    assert_int_equal(bundle.mode, EVC_GROUP_BESTS);
    assert_int_equal(bundle.network.hidden[1], 7);
    assert_true(bundle.network.recurrent);
    assert_string_equal(evc_pairs_get(evc_settings_pairs(&bundle.options), "gap"), "100");
    assert_int_equal(bundle.best_genomes.items->generation, 12);
    assert_memory_equal(bundle.best_genomes.items->bytes.items, "abc", 3);
    assert_true(bundle.history.items->best_score == 2.5);
    evc_bundle_free(&bundle);
    free(bytes);
}

static void test_every_truncation_is_refused(void **) {
    void *bytes;
    size_t size;
    save_example(&bytes, &size);
    while (--size >= sizeof(uint64_t)) {
        evc_write_checksum(bytes, size);
        evc_bundle bundle;
        if (evc_bundle_load(&bundle, bytes, size) != EVC_BAD_DATA) {
            fail_msg("a bundle truncated to %zu bytes was not refused", size);
        }
        evc_bundle_free(&bundle);
    }
    free(bytes);
}

static void test_thinning_keeps_the_ends_and_bounds_the_gaps(void **) {
    evc_generation_list list = {};
    for (int generation = 1; generation <= 10000; generation++) {
        assert_ok(evc_append_generation_data(&list, generation, "abcd", 4));
        evc_thin_generation_list(&list, 1000, 400);
    }
    assert_int_equal(list.count, 100);
    assert_int_equal(list.items[0].generation, 1);
    assert_int_equal(list.items[99].generation, 10000);
    /* Even spacing in the square root would give a last gap of 200. */
    for (size_t i = 1; i < list.count; i++) {
        assert_in_range(list.items[i].generation - list.items[i - 1].generation, 1, 400);
    }
    evc_clear_generation_list(&list);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_round_trip),
        cmocka_unit_test(test_every_truncation_is_refused),
        cmocka_unit_test(test_thinning_keeps_the_ends_and_bounds_the_gaps),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
