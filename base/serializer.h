/* Binary serializer for checkpoints. The format is the fields in order, little-endian, followed by
 * a 64-bit checksum. One evc_serialize_fn lists the fields for both saving and loading, so the two
 * cannot disagree.
 *
 * Loading stops at the first invalid field: later calls read nothing, and a rejected count is 0. */
#pragma once

#include <evocade/status.h>

#include <stddef.h>
#include <stdint.h>

typedef struct evc_serializer {
    bool loading;
    bool failed;        /* a field was invalid or the input was truncated */
    const char *source; /* input when loading */
    char *target;       /* output when saving; nullptr during the pass that measures the size */
    size_t offset;
    size_t size; /* of source, without the checksum */
} evc_serializer;

/* Serializes size bytes without validation. */
void evc_serialize_bytes(evc_serializer *serializer, void *bytes, size_t size);
/* Serializes a count or an index in [0, max]. */
void evc_serialize_count(evc_serializer *serializer, uint32_t *count, size_t max);
/* Serializes count values in [min, max]. NaN is rejected. */
void evc_serialize_floats(evc_serializer *serializer, float *values, size_t count, float min,
                          float max);
void evc_serialize_doubles(evc_serializer *serializer, double *values, size_t count, double min,
                           double max);
void evc_serialize_finite_floats(evc_serializer *serializer, float *values, size_t count);
/* Fails a load unless condition is true. Returns whether every field so far was valid. */
bool evc_serializer_require(evc_serializer *serializer, bool condition);

typedef void evc_serialize_fn(void *state, evc_serializer *serializer);

/* Serializes state into *bytes, which the caller frees. */
evc_status evc_serializer_save(evc_serialize_fn *serialize, const void *state, void **bytes,
                               size_t *size);
/* Verifies the checksum, then loads bytes into state. On failure, state may be partly written. */
evc_status evc_serializer_load(evc_serialize_fn *serialize, void *state, const void *bytes,
                               size_t size);
/* Writes the checksum of the first size - 8 bytes into the last 8. */
void evc_write_checksum(void *bytes, size_t size);
