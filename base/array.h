/* Typed growable arrays. Zero-initialise one, and free its `items`.
 *
 *     typedef EVC_ARRAY(uint64_t) seed_array;
 *     seed_array seeds = {};
 *     EVC_TRY(EVC_ARRAY_APPEND(&seeds, 7));
 *
 * The macros evaluate `array` and `new_count` more than once. */
#pragma once

#include <evocade/status.h>

#include <stddef.h>
#include <stdlib.h>

#define EVC_COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline size_t evc_min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

#define EVC_ARRAY(type) \
    struct { \
        typeof(type) *items; \
        size_t count, capacity; \
    }

/* Grows the allocation at `*items_address` geometrically until it holds `count` items. On success
 * the pointer is not null, even for a count of 0. On failure nothing changes. */
evc_status evc_reserve_items(void *items_address, size_t *capacity, size_t count, size_t item_size);

#define EVC_ARRAY_RESERVE(array, new_count) \
    evc_reserve_items((void *)&(array)->items, &(array)->capacity, (new_count), \
                      sizeof(typeof(*(array)->items)))

/* Preserves existing items, and leaves new ones uninitialised. */
#define EVC_ARRAY_RESIZE(array, new_count) \
    (EVC_ARRAY_RESERVE(array, new_count) == EVC_OK ? ((array)->count = (new_count), EVC_OK) \
                                                   : EVC_NO_MEMORY)

#define EVC_ARRAY_APPEND(array, ...) \
    (EVC_ARRAY_RESERVE(array, (array)->count + 1) == EVC_OK \
         ? ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count++, EVC_OK) \
         : EVC_NO_MEMORY)
