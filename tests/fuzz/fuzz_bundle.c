/* The input, with a valid checksum appended, is loaded as a bundle. One that loads must load again
 * after it is saved. */
#include "base/serializer.h"
#include "viewer/playback/bundle.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const size_t input_size = size + sizeof(uint64_t);
    uint8_t *input = malloc(input_size);
    memcpy(input, data, size);
    evc_write_checksum(input, input_size);
    evc_bundle bundle, copy = {};
    void *saved = nullptr;
    size_t saved_size;
    if (evc_bundle_load(&bundle, input, input_size) == EVC_OK &&
        (evc_bundle_save(&bundle, &saved, &saved_size) != EVC_OK ||
         evc_bundle_load(&copy, saved, saved_size) != EVC_OK)) {
        abort();
    }
    evc_bundle_free(&bundle);
    evc_bundle_free(&copy);
    free(saved);
    free(input);
    return 0;
}
