/* A growable byte buffer. Zero-initialise it, and release it with evc_buffer_free. */
#pragma once

#include <evocade/status.h>

#include <stdlib.h>
#include <string.h>

typedef struct evc_buffer {
    void *items;
    size_t size, capacity; /* in bytes */
} evc_buffer;

/* Preserves the contents. On success `items` is not null, even for a size of 0. */
evc_status evc_buffer_resize(evc_buffer *buffer, size_t size);
evc_status evc_buffer_append(evc_buffer *buffer, const void *bytes, size_t size);
evc_status evc_buffer_assign(evc_buffer *buffer, const void *bytes, size_t size);
void evc_buffer_free(evc_buffer *buffer);
