/* Reference implementation of the cannon's rules: one pixel at a time, in double precision, with
 * libm's sine and cosine. It shares no code with the game. */
#pragma once

#include "tests/support/env_fixture.h"

enum { MAX_REFERENCE_ITEMS = 320 };

typedef struct reference_item {
    double x, y;
    bool coin, removed;
} reference_item;

typedef struct cannon_reference {
    double gravity, contact_distance, pivot_x, pivot_y, barrel;
    reference_item items[MAX_REFERENCE_ITEMS]; /* in row-major order */
    int item_count, coins;
    /* State of the current shot. */
    double x, y, vx, vy, sine;
    int blocked;
    bool ambiguous; /* a comparison was close enough to a tie that rounding could decide it */
} cannon_reference;

/* Copies the current level of `episode`. */
cannon_reference load_reference(const env_fixture *episode);
void fire_reference(cannon_reference *reference, double angle, double power);
/* Advances one tick. Returns whether the ball is still in flight. */
bool advance_reference(cannon_reference *reference);
