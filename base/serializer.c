#include "base/serializer.h"

#include "base/hash.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "checkpoints are little-endian");

static constexpr size_t CHECKSUM_SIZE = sizeof(uint64_t);

bool evc_serializer_require(evc_serializer *serializer, bool condition) {
    serializer->failed |= serializer->loading && !condition;
    return !serializer->failed;
}

void evc_serialize_bytes(evc_serializer *serializer, void *bytes, size_t size) {
    if (!size ||
        !evc_serializer_require(serializer, size <= serializer->size - serializer->offset)) {
        return;
    }
    if (serializer->loading) {
        memcpy(bytes, serializer->source + serializer->offset, size);
    }
    if (serializer->target) {
        memcpy(serializer->target + serializer->offset, bytes, size);
    }
    serializer->offset += size;
}

void evc_serialize_count(evc_serializer *serializer, uint32_t *count, size_t max) {
    evc_serialize_bytes(serializer, count, sizeof *count);
    if (!evc_serializer_require(serializer, *count <= max)) {
        *count = 0;
    }
}

void evc_serialize_floats(evc_serializer *serializer, float *values, size_t count, float min,
                          float max) {
    evc_serialize_bytes(serializer, values, count * sizeof *values);
    for (size_t i = 0; serializer->loading && i < count; i++) {
        if (!evc_serializer_require(serializer, values[i] >= min && values[i] <= max)) {
            return;
        }
    }
}

void evc_serialize_doubles(evc_serializer *serializer, double *values, size_t count, double min,
                           double max) {
    evc_serialize_bytes(serializer, values, count * sizeof *values);
    for (size_t i = 0; serializer->loading && i < count; i++) {
        if (!evc_serializer_require(serializer, values[i] >= min && values[i] <= max)) {
            return;
        }
    }
}

void evc_serialize_finite_floats(evc_serializer *serializer, float *values, size_t count) {
    evc_serialize_floats(serializer, values, count, -FLT_MAX, FLT_MAX);
}

void evc_write_checksum(void *bytes, size_t size) {
    uint64_t checksum = evc_hash_bytes(0, bytes, size - CHECKSUM_SIZE);
    memcpy((char *)bytes + size - CHECKSUM_SIZE, &checksum, CHECKSUM_SIZE);
}

static bool has_valid_checksum(const char *bytes, size_t size) {
    if (size < CHECKSUM_SIZE) {
        return false;
    }
    uint64_t checksum = evc_hash_bytes(0, bytes, size - CHECKSUM_SIZE);
    return memcmp(bytes + size - CHECKSUM_SIZE, &checksum, CHECKSUM_SIZE) == 0;
}

evc_status evc_serializer_save(evc_serialize_fn *serialize, const void *state, void **bytes,
                               size_t *size) {
    evc_serializer size_pass = {};
    serialize((void *)state, &size_pass);
    *size = size_pass.offset + CHECKSUM_SIZE;
    *bytes = malloc(*size);
    if (!*bytes) {
        return evc_out_of_memory();
    }
    serialize((void *)state, &(evc_serializer){.target = *bytes});
    evc_write_checksum(*bytes, *size);
    return EVC_OK;
}

evc_status evc_serializer_load(evc_serialize_fn *serialize, void *state, const void *bytes,
                               size_t size) {
    if (!has_valid_checksum(bytes, size)) {
        return evc_fail(EVC_BAD_DATA, "the checkpoint is damaged: its checksum does not match");
    }
    evc_serializer serializer = {.loading = true, .source = bytes, .size = size - CHECKSUM_SIZE};
    serialize(state, &serializer);
    if (evc_serializer_require(&serializer, serializer.offset == serializer.size)) {
        return EVC_OK;
    }
    return evc_fail(EVC_BAD_DATA,
                    "the checkpoint is damaged, or is of another method, problem or settings");
}
