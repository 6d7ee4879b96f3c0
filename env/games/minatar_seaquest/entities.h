/* Seaquest's lists of packed entities.
 *
 * A list is an array of slots, newest first. Removal leaves an empty slot, so a lane loop can
 * update one slot of every lane at a time, and only insertion compacts. A list's extent is a bound
 * on its used slots. Lane loops run to the block's largest extent, and leave empty slots unchanged.
 */
#pragma once

#include "env/games/common/minatar.h"

/* Two 4-bit timers in a packed entity. */
constexpr uint32_t MOVE_TIMER_UNIT = 1 << ENTITY_GAME_SHIFT;
constexpr uint32_t SHOT_TIMER_UNIT = MOVE_TIMER_UNIT << 4;

EVC_INLINE uint32_t is_timer_due(uint32_t entity, uint32_t unit) {
    return (entity & (ENTITY_PRESENT | 15 * unit)) == ENTITY_PRESENT;
}

/* Decrements a timer of `entity`, or sets it to `delay` if it is due. */
EVC_INLINE uint32_t advance_entity_timer(uint32_t entity, uint32_t unit, uint32_t delay) {
    return mask_value(entity != 0,
                      entity + select_value(is_timer_due(entity, unit), delay * unit, -unit));
}

/* Advances the move timer of `entity`, and moves it if that was due. */
EVC_INLINE uint32_t move_if_due(uint32_t entity, uint32_t delay) {
    const uint32_t timed = advance_entity_timer(entity, MOVE_TIMER_UNIT, delay);
    return select_value(is_timer_due(entity, MOVE_TIMER_UNIT), advance_entity(timed), timed);
}

EVC_INLINE void clear_slots(evc_words *slots, uint32_t capacity, int lane) {
    for (uint32_t slot = 0; slot < capacity; slot++) {
        slots[slot][lane] = 0;
    }
}

EVC_INLINE uint32_t get_max_extent(const evc_words extents, uint32_t capacity) {
    uint32_t max_extent = 0;
    for (int lane = 0; lane < EVC_LANES; lane++) {
        max_extent = extents[lane] > max_extent ? extents[lane] : max_extent;
    }
    return get_min(max_extent, capacity);
}

/* Inserts `entity` as the newest of one lane's list, and returns the new extent. The rules never
 * exceed `capacity`; in any other state the oldest entity is dropped. */
static uint32_t insert_entity(evc_words *slots, uint32_t capacity, uint32_t extent, int lane,
                              uint32_t entity) {
    uint32_t count = 0, pending = entity;
    for (uint32_t slot = 0; slot < get_min(extent, capacity); slot++) {
        const uint32_t current = slots[slot][lane], is_present = current != 0;
        slots[slot][lane] = 0;
        slots[count][lane] = pending;
        pending = select_value(is_present, current, pending);
        count += is_present;
    }
    if (count < capacity) {
        slots[count++][lane] = pending;
    }
    return count;
}
