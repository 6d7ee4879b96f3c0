#include "tests/agents/optimizer_helpers.h"

#include "base/hash.h"

evc_problem make_problem(uint64_t seed, size_t dimensions) {
    return (evc_problem){
        .seed = seed,
        .dimensions = dimensions,
        .inputs = 3,
        .outputs = 2,
        .behaviours = {{.name = "a", .low = -1, .high = 1}, {.name = "b", .low = -1, .high = 1}}};
}

evc_optimizer *create_optimizer(const char *method, evc_problem problem, evc_pairs options) {
    evc_optimizer *optimizer;
    assert_ok(evc_optimizer_create(method, &problem, options, &optimizer));
    return optimizer;
}

static bool evolves_graphs(const evc_optimizer *optimizer) {
    return evc_pairs_get(evc_optimizer_settings(optimizer), "neuron_rate") != nullptr;
}

static void check_genome(bool graph, const float *genome, size_t size) {
    if (graph) {
        assert_ok(evc_genome_check(&(evc_network){.inputs = 3, .outputs = 2, .graph = true}, genome,
                                   size));
    }
    for (size_t i = 0; !graph && i < size / sizeof(float); i++) {
        if (!isfinite(genome[i])) {
            fail_test("weight %zu is %g", i, genome[i]);
        }
    }
}

void *copy_members(evc_optimizer *optimizer, evc_members *members) {
    assert_ok(evc_optimizer_ask(optimizer, members));
    bool graphs = evolves_graphs(optimizer);
    char *genomes = calloc(members->count, members->capacity);
    for (size_t i = 0; i < members->count; i++) {
        void *buffer = genomes + i * members->capacity;
        const void *genome = members->get(members->source, i, buffer);
        size_t size = evc_optimizer_genome_size(optimizer, genome);
        assert_in_range(size, sizeof(float), members->capacity);
        check_genome(graphs, memmove(buffer, genome, size), size);
    }
    return genomes;
}

uint64_t run_generations(evc_optimizer *optimizer, int generations, uint64_t hash) {
    bool graphs = evolves_graphs(optimizer);
    for (int generation = 0; generation < generations; generation++) {
        evc_members members;
        char *genomes = copy_members(optimizer, &members);
        double *fitness = calloc(members.count, sizeof *fitness);
        float *behaviours = calloc(2 * members.count, sizeof *behaviours);
        for (size_t i = 0; i < members.count; i++) {
            const float *genome = (const float *)(genomes + i * members.capacity);
            size_t size = evc_optimizer_genome_size(optimizer, genome);
            uint64_t genome_hash = evc_hash_bytes(0, genome, size);
            hash = evc_mix_bits(hash ^ genome_hash);
            const float *values = graphs ? genome + 2 : genome; /* a graph's biases */
            fitness[i] = (double)(genome_hash % 4) / 16 - floor(16 * sphere(values, 2)) / 16;
            behaviours[2 * i] = values[0];
            behaviours[2 * i + 1] = values[1];
        }
        assert_ok(evc_optimizer_tell(optimizer, fitness, behaviours));
        free(genomes);
        free(fitness);
        free(behaviours);
    }
    return hash;
}

evc_optimizer *save_and_reload(evc_optimizer *optimizer, const char *method, evc_problem problem) {
    void *bytes;
    size_t size;
    assert_ok(evc_optimizer_save(optimizer, &bytes, &size));
    evc_optimizer *restored = create_optimizer(method, problem, evc_optimizer_settings(optimizer));
    assert_ok(evc_optimizer_load(restored, bytes, size));
    assert_int_equal(evc_optimizer_generation(restored), evc_optimizer_generation(optimizer));
    evc_optimizer_destroy(optimizer);
    free(bytes);
    return restored;
}

static double evaluate_two_poles(const void *evaluator, const void *genome, size_t size,
                                 bool *solved) {
    evc_episode episode;
    const uint64_t level = 0;
    if (*solved) {
        return 0;
    }
    assert_ok(evc_evaluate_genome((evc_evaluator *)evaluator, genome, size, &level, 1, &episode));
    *solved = episode.success;
    return episode.score;
}

long solve_two_poles(evc_pairs options, uint64_t seed) {
    evc_env *env;
    evc_evaluator *evaluator;
    assert_ok(evc_env_open(BINARY_DIR "/examples/libtwo_poles.so", nullptr, &env));
    evc_network network = evc_network_for(env);
    network.graph = true;
    network.activation = EVC_SIGMOID;
    assert_ok(evc_evaluator_create(env, &network, nullptr, &evaluator));
    evc_problem problem = {.seed = seed, .inputs = network.inputs, .outputs = network.outputs};
    long evaluations = run_method("neat", &problem, options, evaluate_two_poles, evaluator, 150000);
    evc_evaluator_destroy(evaluator);
    evc_env_destroy(env);
    return evaluations;
}

long measure_mean_evaluations(long (*solve)(evc_pairs options, uint64_t seed), int runs) {
    long total = 0;
    for (int seed = 0; seed < runs; seed++) {
        long evaluations = solve(nullptr, (uint64_t)seed);
        if (evaluations <= 0) {
            fail_test("seed %d was not solved", seed);
        }
        total += evaluations;
    }
    print_message("a mean of %ld evaluations\n", total / runs);
    return total / runs;
}
