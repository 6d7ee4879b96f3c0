/* Snapshot format, little-endian: the environment's 64-bit identity hash, one 32-bit word per block
 * row, and a 64-bit checksum of the preceding bytes. With option ranges, the rows are padded with
 * zeros to the largest count that an instance can have. */
#include "base/hash.h"
#include "env/core/batch.h"

enum { WORD_SIZE = sizeof(uint32_t), HASH_SIZE = sizeof(uint64_t) };

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "stored bytes are little-endian");

static size_t count_snapshot_rows(const evc_env *env) {
    const size_t padding_size = env->instances ? evc_get_max_block_size(env) - env->block_size : 0;
    return evc_count_block_rows(env) + padding_size / sizeof(evc_words);
}

size_t evc_snapshot_size(const evc_env *env) {
    return HASH_SIZE + count_snapshot_rows(env) * WORD_SIZE + HASH_SIZE;
}

evc_status evc_batch_snapshot(const evc_batch *batch, size_t index, void *snapshot) {
    EVC_TRY(evc_batch_check_index(batch, index, true));
    const evc_episode_location episode = evc_batch_locate(batch, index);
    char *words = mempcpy(snapshot, &episode.env->identity, HASH_SIZE);
    char *next = words + count_snapshot_rows(episode.env) * WORD_SIZE;
    memset(words, 0, (size_t)(next - words));
    for (size_t row = 0; row < evc_count_block_rows(episode.instance); row++) {
        memcpy(words + row * WORD_SIZE, evc_block_get_cell(episode.block, row, episode.lane),
               WORD_SIZE);
    }
    uint64_t checksum = evc_hash_bytes(0, snapshot, (size_t)(next - (char *)snapshot));
    memcpy(next, &checksum, HASH_SIZE);
    return EVC_OK;
}

/* If sticky > 0, the last words are the previous action. Games do not validate actions, so it must
 * be in range. */
static bool is_last_action_valid(const evc_env *env, const char *words_end) {
    for (int row = 1; env->common->sticky > 0 && row <= env->action_row_count; row++) {
        uint32_t word;
        memcpy(&word, words_end - (ptrdiff_t)row * WORD_SIZE, WORD_SIZE);
        bool is_valid = env->info.control_count ? evc_abs(evc_bits_float(word)) <= 1
                                                : word < (uint32_t)env->info.action_count;
        if (!is_valid) {
            return false;
        }
    }
    return true;
}

static bool is_snapshot_of(const evc_env *env, const void *snapshot, size_t size) {
    return size == evc_snapshot_size(env) && memcmp(snapshot, &env->identity, HASH_SIZE) == 0;
}

static uint64_t read_seed(const char *words) {
    static_assert(offsetof(evc_block, seed_high) ==
                  offsetof(evc_block, seed_low) + sizeof(evc_words));
    uint64_t seed;
    memcpy(&seed, words + offsetof(evc_block, seed_low) / EVC_LANES, sizeof seed);
    return seed;
}

evc_status evc_batch_restore(evc_batch *batch, size_t index, const void *snapshot, size_t size) {
    EVC_TRY(evc_batch_check_index(batch, index, false));
    const char *bytes = snapshot;
    uint64_t checksum =
        size > (size_t)2 * HASH_SIZE ? evc_hash_bytes(0, bytes, size - HASH_SIZE) : 0;
    if (size <= (size_t)2 * HASH_SIZE ||
        memcmp(bytes + size - HASH_SIZE, &checksum, HASH_SIZE) != 0) {
        return evc_fail(EVC_BAD_DATA,
                        "the snapshot is damaged or truncated: its %zu bytes fail the checksum",
                        size);
    }
    /* An episode that predates evc_batch_set_env also accepts its own snapshots. */
    evc_episode_location episode = evc_batch_locate(batch, index);
    const bool is_current = is_snapshot_of(batch->env, bytes, size);
    const char *words = bytes + HASH_SIZE;
    if (!is_current && !(is_snapshot_of(episode.env, bytes, size) &&
                         evc_env_get_instance(episode.env, read_seed(words)) == episode.instance)) {
        return evc_fail(EVC_BAD_DATA, "the snapshot is of another game, version or options");
    }
    const uint64_t seed = read_seed(words);
    const evc_env *instance =
        is_current ? evc_env_get_instance(batch->env, seed) : episode.instance;
    const size_t row_count = evc_count_block_rows(instance);
    if (!is_last_action_valid(instance, words + row_count * WORD_SIZE)) {
        return evc_fail(EVC_BAD_DATA, "the snapshot contains an action that is out of range");
    }
    if (is_current) {
        episode = evc_batch_place(batch, index, seed);
    }
    for (size_t row = 0; row < row_count; row++) {
        memcpy(evc_block_get_cell(episode.block, row, episode.lane), words + row * WORD_SIZE,
               WORD_SIZE);
    }
    return EVC_OK;
}

evc_status evc_batch_copy(evc_batch *destination, size_t destination_index, const evc_batch *source,
                          size_t source_index) {
    EVC_TRY(evc_batch_check_index(destination, destination_index, false));
    EVC_TRY(evc_batch_check_index(source, source_index, true));
    if (destination == source && destination_index == source_index) {
        return EVC_OK;
    }
    evc_episode_location original = evc_batch_locate(source, source_index);
    if (destination->env->identity != original.env->identity) {
        return evc_fail(EVC_BAD_ARGUMENT, "the batches differ in game, version or options");
    }
    const evc_episode_location copy = evc_batch_place(
        destination, destination_index, evc_block_get_seed(original.block, original.lane));
    original = evc_batch_locate(source, source_index); /* the placement may have moved it */
    evc_block_copy_lane(copy.instance, copy.block, copy.lane, original.block, original.lane);
    return EVC_OK;
}
