#include "base/array.h"

#include <stdckdint.h>
#include <string.h>

evc_status evc_reserve_items(void *items_address, size_t *capacity, size_t count,
                             size_t item_size) {
    /* memcpy, because the pointer's declared type is not void *. */
    void *items;
    memcpy((void *)&items, items_address, sizeof items);
    if (items && count <= *capacity) {
        return EVC_OK;
    }
    const size_t new_capacity = count > 2 * *capacity ? count : 2 * *capacity + 1;
    size_t size;
    if (ckd_mul(&size, new_capacity, item_size)) {
        return evc_out_of_memory();
    }
    void *new_items = realloc(items, size);
    if (!new_items) {
        return evc_out_of_memory();
    }
    memcpy(items_address, (const void *)&new_items, sizeof new_items);
    *capacity = new_capacity;
    return EVC_OK;
}
