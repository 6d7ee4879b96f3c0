/* Typed arrays, byte buffers and bit sets. */
#include "base/array.h"
#include "base/bits.h"
#include "base/buffer.h"
#include "tests/support/check.h"

#include <evocade/random.h>

#include <inttypes.h>

typedef EVC_ARRAY(uint64_t) word_array;

TEST(array_append_preserves_items_and_grows_geometrically) {
    word_array array = {};
    int growth_count = 0;
    for (uint64_t i = 0; i < 10000; i++) {
        const size_t previous_capacity = array.capacity;
        assert_ok(EVC_ARRAY_APPEND(&array, i * i));
        growth_count += array.capacity != previous_capacity;
    }
    assert_int_equal(array.count, 10000);
    assert_in_range(growth_count, 1, 15);
    for (uint64_t i = 0; i < array.count; i++) {
        assert_int_equal(array.items[i], i * i);
    }
    free(array.items);
}

TEST(array_append_accepts_an_item_of_the_same_array) {
    word_array array = {};
    assert_ok(EVC_ARRAY_APPEND(&array, 7));
    for (int i = 0; i < 100; i++) {
        assert_ok(EVC_ARRAY_APPEND(&array, array.items[array.count - 1] + 1));
    }
    assert_int_equal(array.items[100], 107);
    free(array.items);
}

TEST(array_resize_preserves_items) {
    word_array array = {};
    assert_ok(EVC_ARRAY_RESIZE(&array, 0));
    assert_non_null(array.items);
    assert_ok(EVC_ARRAY_APPEND(&array, 7));
    assert_ok(EVC_ARRAY_RESIZE(&array, 1000));
    assert_int_equal(array.count, 1000);
    assert_in_range(array.capacity, 1000, 2000);
    assert_int_equal(array.items[0], 7);
    free(array.items);
}

TEST(array_is_unchanged_when_its_size_overflows) {
    word_array array = {};
    assert_ok(EVC_ARRAY_APPEND(&array, 7));
    const word_array expected = array;
    assert_fails(EVC_ARRAY_RESIZE(&array, SIZE_MAX / 4), EVC_NO_MEMORY, "out of memory");
    assert_memory_equal(&array, &expected, sizeof array);
    free(array.items);
}

TEST(buffer_appends_and_assigns_bytes) {
    evc_buffer buffer = {};
    assert_ok(evc_buffer_append(&buffer, nullptr, 0));
    assert_non_null(buffer.items);
    assert_ok(evc_buffer_append(&buffer, "a\0b", 3));
    assert_ok(evc_buffer_append(&buffer, "cd", 2));
    assert_int_equal(buffer.size, 5);
    assert_memory_equal(buffer.items, "a\0bcd", 5);
    assert_ok(evc_buffer_assign(&buffer, "xy", 2));
    assert_int_equal(buffer.size, 2);
    assert_memory_equal(buffer.items, "xy", 2);
    evc_buffer_free(&buffer);
    assert_null(buffer.items);
    assert_int_equal(buffer.capacity, 0);
}

TEST(buffer_is_unchanged_when_its_size_overflows) {
    evc_buffer buffer = {};
    assert_ok(evc_buffer_append(&buffer, "ab", 2));
    assert_fails(evc_buffer_append(&buffer, "c", SIZE_MAX), EVC_NO_MEMORY, "out of memory");
    assert_int_equal(buffer.size, 2);
    assert_memory_equal(buffer.items, "ab", 2);
    evc_buffer_free(&buffer);
}

static void assert_lists_set_bits(uint64_t bits) {
    constexpr uint32_t first_index = 1000;
    uint32_t indices[64 + 2 * EVC_SET_BIT_PADDING] = {};
    const size_t count = evc_list_set_bits(bits, first_index, indices);
    size_t expected_count = 0;
    for (uint32_t position = 0; position < 64; position++) {
        if (!(bits >> position & 1)) {
            continue;
        }
        if (indices[expected_count] != first_index + position) {
            fail_test("bits %#" PRIx64 ": bit %u is not at index %zu", bits, position,
                      expected_count);
        }
        expected_count++;
    }
    assert_int_equal(count, expected_count);
    for (size_t i = count + EVC_SET_BIT_PADDING; i < EVC_COUNT_OF(indices); i++) {
        if (indices[i]) {
            fail_test("bits %#" PRIx64 ": index %zu is past the padding", bits, i);
        }
    }
}

TEST(set_bits_are_listed_in_increasing_order) {
    assert_lists_set_bits(0);
    for (int shift = 0; shift < 64; shift++) {
        assert_lists_set_bits((uint64_t)1 << shift);
        assert_lists_set_bits(UINT64_MAX >> shift);
    }
    for (uint32_t i = 0; i < 1000; i++) {
        const evc_bits bits = evc_level_bits(1, i);
        assert_lists_set_bits((uint64_t)bits.a << 32 | (bits.b & bits.c));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(array_append_preserves_items_and_grows_geometrically),
        cmocka_unit_test(array_append_accepts_an_item_of_the_same_array),
        cmocka_unit_test(array_resize_preserves_items),
        cmocka_unit_test(array_is_unchanged_when_its_size_overflows),
        cmocka_unit_test(buffer_appends_and_assigns_bytes),
        cmocka_unit_test(buffer_is_unchanged_when_its_size_overflows),
        cmocka_unit_test(set_bits_are_listed_in_increasing_order),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
