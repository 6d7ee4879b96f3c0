/* The test for NaN and infinity. On short episodes it is a large part of evaluating a genome. */
#pragma once

#include "base/cpu.h"

typedef bool evc_are_finite_fn(const float *values, size_t count);
EVC_DECLARE_VARIANTS(evc_are_finite_fn, evc_are_finite);
