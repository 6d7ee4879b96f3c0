#include "base/buffer.h"
#include "base/array.h"

#include <stdckdint.h>
#include <string.h>

evc_status evc_buffer_resize(evc_buffer *buffer, size_t size) {
    EVC_TRY(evc_reserve_items(&buffer->items, &buffer->capacity, size, 1));
    buffer->size = size;
    return EVC_OK;
}

evc_status evc_buffer_append(evc_buffer *buffer, const void *bytes, size_t size) {
    const size_t offset = buffer->size;
    size_t total_size;
    if (ckd_add(&total_size, offset, size)) {
        return evc_out_of_memory();
    }
    EVC_TRY(evc_buffer_resize(buffer, total_size));
    if (size) {
        memcpy((char *)buffer->items + offset, bytes, size);
    }
    return EVC_OK;
}

evc_status evc_buffer_assign(evc_buffer *buffer, const void *bytes, size_t size) {
    buffer->size = 0;
    return evc_buffer_append(buffer, bytes, size);
}

void evc_buffer_free(evc_buffer *buffer) {
    free(buffer->items);
    *buffer = (evc_buffer){};
}
