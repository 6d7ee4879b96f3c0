/* A session's checkpoint: a checksum, the header, the latest policy, the champion candidates,
 * and the learner's state. The checksum covers the rest and is keyed by the run's identity, so a
 * checkpoint of another run is refused. */
#include "base/hash.h"
#include "base/serializer.h"
#include "experiments/training/session.h"

static constexpr size_t CHECKSUM_SIZE = sizeof(uint64_t);

typedef struct checkpoint_header {
    uint64_t policy_size, candidate_sizes[EVC_CANDIDATE_SLOTS];
    evc_generation latest;
    evc_validator_state validator;
    int64_t restart_count, last_restart_steps;
} checkpoint_header;

static void serialize_double(evc_serializer *serializer, double *value) {
    evc_serialize_bytes(serializer, value, sizeof *value);
}

static void serialize_uint64(evc_serializer *serializer, uint64_t *value) {
    evc_serialize_bytes(serializer, value, sizeof *value);
}

static void serialize_int64(evc_serializer *serializer, int64_t *value, int64_t min, int64_t max) {
    evc_serialize_bytes(serializer, value, sizeof *value);
    evc_serializer_require(serializer, *value >= min && *value <= max);
}

static void serialize_generation(evc_serializer *serializer, evc_generation *row) {
    serialize_int64(serializer, &row->generation, 1, INT32_MAX);
    serialize_int64(serializer, &row->steps, 0, INT64_MAX / 2);
    serialize_int64(serializer, &row->training_steps, 0, row->steps);
    serialize_double(serializer, &row->seconds);
    serialize_int64(serializer, &row->population, 0, INT64_MAX);
    serialize_double(serializer, &row->best_fitness);
    serialize_double(serializer, &row->mean_fitness);
    serialize_double(serializer, &row->score);
    serialize_double(serializer, &row->success);
    serialize_double(serializer, &row->mean_score);
    serialize_double(serializer, &row->validation_score);
    serialize_double(serializer, &row->validation_success);
    serialize_uint64(serializer, &row->digest);
}

static void serialize_candidates(evc_serializer *serializer, checkpoint_header *header) {
    bool has_candidate = false;
    for (int slot = 0; slot < EVC_CANDIDATE_SLOTS; slot++) {
        evc_candidate *candidate = &header->validator.candidates[slot];
        serialize_uint64(serializer, &header->candidate_sizes[slot]);
        serialize_int64(serializer, &candidate->generation, 0, header->latest.generation);
        serialize_double(serializer, &candidate->success);
        serialize_double(serializer, &candidate->fitness);
        serialize_double(serializer, &candidate->validation_score);
        has_candidate |= candidate->generation > 0;
    }
    evc_serializer_require(serializer, has_candidate);
}

static void serialize_header(evc_serializer *serializer, checkpoint_header *header) {
    serialize_uint64(serializer, &header->policy_size);
    serialize_generation(serializer, &header->latest);
    serialize_candidates(serializer, header);
    const evc_generation *latest = &header->latest;
    evc_validator_state *validator = &header->validator;
    serialize_int64(serializer, &validator->certified_steps, 0, latest->steps);
    serialize_int64(serializer, &validator->certified_training_steps, 0, latest->training_steps);
    serialize_int64(serializer, &validator->next_certification_steps, 0, INT64_MAX);
    serialize_int64(serializer, &header->restart_count, 0, latest->generation);
    serialize_int64(serializer, &header->last_restart_steps, 0, latest->training_steps);
}

/* Includes the checksum. */
static size_t measure_header(void) {
    evc_serializer serializer = {.offset = CHECKSUM_SIZE};
    serialize_header(&serializer, &(checkpoint_header){});
    return serializer.offset;
}

static uint64_t compute_checksum(const evc_session *session, const evc_buffer *checkpoint) {
    return evc_hash_bytes(session->run->identity, (const char *)checkpoint->items + CHECKSUM_SIZE,
                          checkpoint->size - CHECKSUM_SIZE);
}

evc_status evc_session_save(const evc_session *session, evc_buffer *checkpoint) {
    checkpoint_header header = {
        .policy_size = session->policy.size,
        .latest = session->latest,
        .validator = session->validator.state,
        .restart_count = session->restart_count,
        .last_restart_steps = session->last_restart_steps,
    };
    const evc_buffer *genomes = session->validator.genomes;
    for (int slot = 0; slot < EVC_CANDIDATE_SLOTS; slot++) {
        const bool is_occupied = header.validator.candidates[slot].generation > 0;
        header.candidate_sizes[slot] = is_occupied ? genomes[slot].size : 0;
    }
    EVC_TRY(evc_buffer_resize(checkpoint, measure_header()));
    serialize_header(&(evc_serializer){.target = checkpoint->items, .offset = CHECKSUM_SIZE},
                     &header);
    EVC_TRY(evc_buffer_append(checkpoint, session->policy.items, session->policy.size));
    for (int slot = 0; slot < EVC_CANDIDATE_SLOTS; slot++) {
        if (header.candidate_sizes[slot]) {
            EVC_TRY(evc_buffer_append(checkpoint, genomes[slot].items, genomes[slot].size));
        }
    }
    void *learner_state;
    size_t learner_size;
    EVC_TRY(session->learner->ops->save(session->learner, &learner_state, &learner_size));
    evc_status status = evc_buffer_append(checkpoint, learner_state, learner_size);
    free(learner_state);
    const uint64_t checksum = compute_checksum(session, checkpoint);
    memcpy(checkpoint->items, &checksum, sizeof checksum);
    return status;
}

static evc_status load_genome(evc_serializer *serializer, const evc_network *network, uint64_t size,
                              evc_buffer *genome) {
    const size_t remaining_size = serializer->size - serializer->offset;
    if (size > remaining_size) {
        return evc_fail(EVC_BAD_DATA, "it is truncated: a genome requires %llu bytes, %zu remain",
                        (unsigned long long)size, remaining_size);
    }
    EVC_TRY(evc_buffer_resize(genome, size));
    evc_serialize_bytes(serializer, genome->items, size);
    return evc_genome_check(network, genome->items, size);
}

evc_status evc_session_load(evc_session *session, const evc_buffer *checkpoint,
                            evc_buffer *learner_state) {
    if (checkpoint->size < measure_header()) {
        return evc_fail(EVC_BAD_DATA, "it is truncated: size is %zu bytes, header requires %zu",
                        checkpoint->size, measure_header());
    }
    evc_serializer serializer = {
        .loading = true, .source = checkpoint->items, .size = checkpoint->size};
    uint64_t checksum = 0;
    serialize_uint64(&serializer, &checksum);
    if (checksum != compute_checksum(session, checkpoint)) {
        return evc_fail(EVC_BAD_DATA, "its checksum does not match");
    }
    checkpoint_header header = {};
    serialize_header(&serializer, &header);
    if (serializer.failed) {
        return evc_fail(EVC_BAD_DATA, "the counter before byte %zu is out of range",
                        serializer.offset);
    }
    session->latest = header.latest;
    session->validator.state = header.validator;
    session->restart_count = header.restart_count;
    session->last_restart_steps = header.last_restart_steps;
    EVC_TRY(load_genome(&serializer, &session->network, header.policy_size, &session->policy));
    for (int slot = 0; slot < EVC_CANDIDATE_SLOTS; slot++) {
        if (header.validator.candidates[slot].generation) {
            EVC_TRY(load_genome(&serializer, &session->network, header.candidate_sizes[slot],
                                &session->validator.genomes[slot]));
        }
    }
    *learner_state = (evc_buffer){.items = (char *)checkpoint->items + serializer.offset,
                                  .size = checkpoint->size - serializer.offset};
    return EVC_OK;
}
