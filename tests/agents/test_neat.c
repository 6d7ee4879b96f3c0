#include "agents/network/layers.h"
#include "agents/optimizers/species.h"
#include "base/hash.h"
#include "tests/agents/optimizer_helpers.h"

enum { GENE_CAPACITY = 16 };

typedef struct neat_fixture {
    evc_variation_context variation;
    evc_innovation innovations[8];
    evc_gene genes[3][GENE_CAPACITY];
    evc_genes genomes[3];
} neat_fixture;

/* Three genomes with one input (neuron 0) and one output, a bias of 0 and a link of weight 2. */
static void init_fixture(neat_fixture *neat) {
    *neat = (neat_fixture){.variation = {.inputs = 1,
                                         .outputs = 1,
                                         .spread = 1,
                                         .next_innovation = 1,
                                         .innovations = neat->innovations,
                                         .slot_count = 8}};
    for (int i = 0; i < 3; i++) {
        neat->variation.next_innovation = 1;
        neat->genomes[i].genes = neat->genes[i];
        evc_genes_init_minimal(&neat->variation, &neat->genomes[i]);
        neat->genes[i][1].link.weight = 2;
    }
}

static void add_numbered_neuron(neat_fixture *neat, int genome_index) {
    assert_true(evc_add_neuron(&neat->variation, &neat->genomes[genome_index]));
    evc_number_new_genes(&neat->variation, &neat->genomes[genome_index]);
}

TEST(a_split_preserves_the_weight_and_reuses_innovations_within_a_generation) {
    neat_fixture neat;
    init_fixture(&neat);
    assert_false(evc_add_link(&neat.variation, &neat.genomes[0]));
    add_numbered_neuron(&neat, 0);
    add_numbered_neuron(&neat, 1);
    assert_memory_equal(neat.genes[0], neat.genes[1], sizeof neat.genes[0]);
    memset(neat.innovations, 0, sizeof neat.innovations);
    add_numbered_neuron(&neat, 2);
    assert_int_equal(neat.genes[2][2].innovation, neat.genes[0][2].innovation + 3);

    struct {
        evc_graph header;
        float biases[2];
        evc_link links[2];
    } graph, expected = {
                 .header = {.nodes = 2, .links = 2},
                 .biases = {0, 0},
                 .links = {{.from = 0, .to = 1, .weight = 1}, {.from = 1, .to = 2, .weight = 2}}};
    evc_genes_write_graph(&neat.genomes[0], 1, &graph);
    assert_memory_equal(&graph, &expected, sizeof graph);
}

TEST(distance_counts_unmatched_genes_and_the_mean_weight_difference) {
    neat_fixture neat;
    init_fixture(&neat);
    add_numbered_neuron(&neat, 0);
    neat.genes[1][1].link.weight = -3;
    assert_near(evc_genes_compute_distance(&neat.genomes[0], &neat.genomes[1], 0.4f),
                3 + 0.4 * 5 / 2, 1e-6);
    assert_near(evc_genes_compute_distance(&neat.genomes[1], &neat.genomes[2], 0.4f), 0.4 * 5 / 2,
                1e-6);
}

TEST(crossover_uses_the_published_probabilities) {
    neat_fixture neat;
    init_fixture(&neat);
    add_numbered_neuron(&neat, 1);
    neat.genes[1][1].link.weight = 4;
    int weights[5] = {}, enabled = 0;
    for (int i = 0; i < 10000; i++) {
        memcpy(neat.genes[0], neat.genes[2], sizeof neat.genes[0]);
        evc_genes_cross_over(&neat.variation, &neat.genomes[0], &neat.genomes[1]);
        weights[(int)neat.genes[0][1].link.weight]++;
        enabled += neat.genes[0][1].enabled;
    }
    assert_int_equal(neat.genomes[0].count, 2);
    assert_near(weights[2], 3000, 200);
    assert_near(weights[3], 4000, 200);
    assert_near(weights[4], 3000, 200);
    assert_near(enabled, 2500, 200);
}

TEST(offspring_are_proportional_to_mean_fitness_until_stagnation) {
    const double fitness[] = {-10, -9, -9, -9, -9, -9, -6, -6, -6, -6,
                              -6,  -5, -5, -5, -5, -5, -5, -9, -9, -8};
    enum { COUNT = EVC_COUNT_OF(fitness) };
    uint32_t species_indices[COUNT] = {0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 0, 0, 0},
             members[COUNT];
    evc_speciation speciation = {.list = {{.best_fitness = -INFINITY},
                                          {.best_fitness = -INFINITY},
                                          {.best_fitness = -INFINITY}},
                                 .count = 3,
                                 .species_indices = species_indices,
                                 .members = members};
    evc_rank ranks[2 * COUNT];
    const evc_rank *order = evc_rank_members(fitness, COUNT, ranks);
    for (int generation = 0; generation < 15; generation++) {
        evc_species_allocate_offspring(&speciation, fitness, order, COUNT, 15);
        const int fitness_above_min[] = {5, 4, 1};
        for (int i = 0; i < 3; i++) {
            assert_near(speciation.list[i].offspring_count, 2 * fitness_above_min[i], 1);
        }
    }
    evc_species_allocate_offspring(&speciation, fitness, order, COUNT, 15);
    assert_int_equal(speciation.list[0].offspring_count + speciation.list[1].offspring_count,
                     COUNT);
    assert_int_equal(speciation.list[2].offspring_count, 0);
    assert_int_equal(members[speciation.list[2].first], 19);
}

static int count_recurrent_links(const char *recurrent) {
    evc_optimizer *optimizer =
        create_optimizer("neat", make_problem(1, 0), EVC_PAIRS(recurrent, "neuron_rate=0.3"));
    run_generations(optimizer, 40, 0);
    evc_members members;
    char *genomes = copy_members(optimizer, &members);
    int recurrent_count = 0;
    for (size_t i = 0; i < members.count; i++) {
        const evc_graph *graph = (const evc_graph *)(genomes + i * members.capacity);
        for (uint32_t k = 0; k < graph->links; k++) {
            recurrent_count +=
                evc_graph_get_links(graph)[k].from >= evc_graph_get_links(graph)[k].to;
        }
    }
    free(genomes);
    evc_optimizer_destroy(optimizer);
    return recurrent_count;
}

TEST(cycles_require_the_recurrent_option) {
    assert_int_equal(count_recurrent_links("recurrent=false"), 0);
    assert_true(count_recurrent_links("recurrent=true") > 0);
}

TEST(member_zero_is_the_initial_genome_and_then_the_champion) {
    const struct {
        evc_graph header;
        float biases[3];
        evc_link links[3];
    } start = {.header = {.nodes = 3, .links = 3},
               .biases = {1, 2, 3},
               .links = {{.from = 0, .to = 3, .weight = 4},
                         {.from = 5, .to = 3, .weight = 5},
                         {.from = 3, .to = 5, .weight = 6}}};
    evc_problem problem = make_problem(1, 0);
    problem.start = &start;
    problem.start_size = sizeof start;
    evc_optimizer *optimizer = create_optimizer("neat", problem, nullptr);
    evc_members members;
    char *previous = copy_members(optimizer, &members),
         *champion = previous + 77 * members.capacity;
    assert_memory_equal(previous, &start, sizeof start);
    assert_ok(evc_optimizer_tell(optimizer, (double[150]){[77] = 1}, nullptr));
    char *next = copy_members(optimizer, &members);
    assert_memory_equal(next, champion, sizeof start);
    free(previous);
    free(next);
    evc_optimizer_destroy(optimizer);
}

static double evaluate_node_count(const void *context, const void *genome, size_t size, bool *) {
    uint32_t nodes = ((const evc_graph *)genome)->nodes;
    uint32_t *max_nodes = (uint32_t *)context;
    assert_ok(
        evc_genome_check(&(evc_network){.inputs = 3, .outputs = 2, .graph = true}, genome, size));
    *max_nodes = nodes > *max_nodes ? nodes : *max_nodes;
    return nodes;
}

TEST(growth_stops_at_the_node_limit) {
    evc_problem problem = make_problem(1, 0);
    uint32_t max_nodes = 0;
    run_method("neat", &problem, EVC_PAIRS("population=4", "neuron_rate=1", "prune_rate=0"),
               evaluate_node_count, &max_nodes, 2000);
    assert_int_equal(max_nodes, EVC_MAX_GRAPH_NODES);
}

static double evaluate_randomly(const void *context, const void *genome, size_t size,
                                bool *solved) {
    static uint64_t draws;
    evaluate_node_count(context, genome, size, solved);
    return (double)(evc_mix_bits(++draws) % 1000);
}

static uint32_t measure_max_nodes(const char *pruning) {
    evc_problem problem = make_problem(1, 0);
    uint32_t max_nodes = 0;
    evc_pairs options = EVC_PAIRS("population=20", "recurrent=true", "neuron_rate=0.1", pruning);
    run_method("neat", &problem, options, evaluate_randomly, &max_nodes, 40000);
    return max_nodes;
}

TEST(pruning_bounds_genome_size) {
    assert_in_range(measure_max_nodes("prune_rate=0"), 60, EVC_MAX_GRAPH_NODES);
    assert_in_range(measure_max_nodes(nullptr), 5, 35);
}

TEST(neuron_removal_reverts_a_split_except_the_disabled_link) {
    neat_fixture neat;
    init_fixture(&neat);
    add_numbered_neuron(&neat, 0);
    evc_remove_neuron(&neat.variation, &neat.genomes[0]);
    neat.genes[1][1].enabled = false;
    assert_int_equal(neat.genomes[0].neurons, 1);
    assert_int_equal(neat.genomes[0].count, 2);
    assert_memory_equal(neat.genes[0], neat.genes[1], 2 * sizeof(evc_gene));
}

TEST(neat_solves_xor_in_100_of_100_runs) {
    assert_in_range(measure_mean_evaluations(solve_xor, 100), 1, 5999);
}

TEST(neat_solves_two_poles) {
    assert_in_range(measure_mean_evaluations(solve_two_poles, 3), 1, 11999);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_split_preserves_the_weight_and_reuses_innovations_within_a_generation),
        cmocka_unit_test(distance_counts_unmatched_genes_and_the_mean_weight_difference),
        cmocka_unit_test(crossover_uses_the_published_probabilities),
        cmocka_unit_test(offspring_are_proportional_to_mean_fitness_until_stagnation),
        cmocka_unit_test(cycles_require_the_recurrent_option),
        cmocka_unit_test(member_zero_is_the_initial_genome_and_then_the_champion),
        cmocka_unit_test(growth_stops_at_the_node_limit),
        cmocka_unit_test(pruning_bounds_genome_size),
        cmocka_unit_test(neuron_removal_reverts_a_split_except_the_disabled_link),
        cmocka_unit_test(neat_solves_xor_in_100_of_100_runs),
        cmocka_unit_test(neat_solves_two_poles),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
