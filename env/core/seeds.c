#include "env/core/seeds.h"

#include <evocade/env.h>

evc_level_set evc_seed_set(uint64_t seed) {
    return seed >> 62 == 3 ? EVC_TEST : seed >> 62 == 2 ? EVC_VALIDATION : EVC_TRAINING;
}

uint64_t evc_seed_in(evc_level_set set, uint64_t bits) {
    uint64_t prefix = set == EVC_TEST ? 3 : set == EVC_VALIDATION ? 2 : 0;
    return evc_copy_level_set_bits(prefix << 62, bits);
}

uint64_t evc_seed_next(uint64_t seed) {
    return evc_get_next_seed(seed);
}

uint64_t evc_seed_pick(evc_level_set set, uint64_t key, uint32_t sample_index, uint32_t index) {
    evc_bits bits = evc_philox(key, index, sample_index, set, EVC_FOR_EPISODES);
    return evc_seed_in(set, (uint64_t)bits.a << 32 | bits.b);
}
