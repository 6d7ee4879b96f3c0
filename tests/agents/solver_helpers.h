/* Helpers for the solver's quick and slow tests. */
#pragma once

#include <stddef.h>

/* Fails the test unless the solver wins seeds 0..count - 1 of every game at every difficulty. */
void assert_generated_levels_are_won(size_t count);
