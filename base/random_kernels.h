/* The entry points of base/kernels/random.c. */
#pragma once

#include "base/cpu.h"

#include <evocade/random.h>

typedef void evc_draw_words_fn(evc_stream *stream, uint32_t *words, size_t count);
typedef void evc_draw_normals_fn(evc_stream *stream, float *normals, size_t count);
EVC_DECLARE_VARIANTS(evc_draw_words_fn, evc_draw_words);
EVC_DECLARE_VARIANTS(evc_draw_normals_fn, evc_draw_normals);
