#pragma once

#include "python/binding/binding.h"

/* The fields of evc_generation. */
extern const column curve_columns[];
