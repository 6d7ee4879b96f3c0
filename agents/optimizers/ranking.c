#include "agents/optimizers/ranking.h"

#include <float.h>
#include <math.h>
#include <string.h>

static constexpr size_t MAX_INSERTION_SORT_COUNT = 64;
static constexpr int DIGIT_BITS = 8;
static constexpr uint32_t RADIX = 1 << DIGIT_BITS;

/* Maps fitness to an integer key in the reverse order. */
static uint64_t make_sort_key(double fitness) {
    if (isnan(fitness)) {
        return UINT64_MAX;
    }
    uint64_t bits;
    fitness += 0.0; /* -0 ties with 0 */
    memcpy(&bits, &fitness, sizeof bits);
    return fitness < 0 ? bits : bits ^ INT64_MAX;
}

static void sort_by_insertion(evc_rank *ranks, size_t count) {
    for (size_t i = 1; i < count; i++) {
        evc_rank inserted = ranks[i];
        size_t position = i;
        for (; position > 0 && ranks[position - 1].key > inserted.key; position--) {
            ranks[position] = ranks[position - 1];
        }
        ranks[position] = inserted;
    }
}

static void sort_by_digit(const evc_rank *source, evc_rank *target, size_t count, int shift) {
    uint32_t offsets[RADIX] = {};
    for (size_t i = 0; i < count; i++) {
        offsets[(source[i].key >> shift) % RADIX]++;
    }
    for (uint32_t digit = 0, position = 0; digit < RADIX; digit++) {
        uint32_t digit_count = offsets[digit];
        offsets[digit] = position;
        position += digit_count;
    }
    for (size_t i = 0; i < count; i++) {
        target[offsets[(source[i].key >> shift) % RADIX]++] = source[i];
    }
}

/* LSD radix sort over only the bits that differ, so integer scores take two passes. */
const evc_rank *evc_rank_members(const double *fitness, size_t count, evc_rank *ranks) {
    uint64_t differing_bits = 0;
    for (size_t i = 0; i < count; i++) {
        ranks[i] = (evc_rank){.key = make_sort_key(fitness[i]), .member = (uint32_t)i};
        differing_bits |= ranks[i].key ^ ranks[0].key;
    }
    if (count <= MAX_INSERTION_SORT_COUNT) {
        sort_by_insertion(ranks, count);
        return ranks;
    }
    for (evc_rank *scratch = ranks + count; differing_bits;) {
        int shift = __builtin_ctzll(differing_bits);
        differing_bits &= ~((uint64_t)(RADIX - 1) << shift);
        evc_rank *sorted = scratch;
        sort_by_digit(ranks, sorted, count, shift);
        scratch = ranks;
        ranks = sorted;
    }
    return ranks;
}

evc_fitness_range evc_find_finite_range(const double *fitness, size_t count) {
    double low = DBL_MAX;
    double high = -DBL_MAX;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(fitness[i])) {
            continue;
        }
        low = fitness[i] < low ? fitness[i] : low;
        high = fitness[i] > high ? fitness[i] : high;
    }
    return (evc_fitness_range){.low = low / 2, .width = low < high ? high / 2 - low / 2 : 1};
}
