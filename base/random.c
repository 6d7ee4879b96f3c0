#include "base/random_kernels.h"

void evc_stream_words(evc_stream *stream, uint32_t *words, size_t count) {
    EVC_BEST_VARIANT(evc_draw_words)(stream, words, count);
}

void evc_stream_normals(evc_stream *stream, float *normals, size_t count) {
    evc_float_mode mode = evc_enter_default_float_mode();
    EVC_BEST_VARIANT(evc_draw_normals)(stream, normals, count);
    evc_restore_float_mode(mode);
}
