#include "render/diagram/diagram.h"
#include "tests/render/fixture.h"

enum { SIDE = 400 };

/* Fully connected layers. If `recurrent`, each hidden layer is also connected to itself. */
static evc_diagram *create_layered_diagram(const int *sizes, int count, bool recurrent) {
    evc_edge *edges = malloc(200000 * sizeof *edges);
    evc_wiring wiring = {.node_count = sizes[0],
                         .inputs = sizes[0],
                         .outputs = sizes[count - 1],
                         .edges = edges,
                         .choice = true};
    for (int layer = 1; layer < count; layer++) {
        int first = wiring.node_count, end = first + sizes[layer];
        wiring.node_count = end;
        int sources_end = recurrent && layer < count - 1 ? end : first;
        for (int to = first; to < end; to++) {
            for (int from = first - sizes[layer - 1]; from < sources_end; from++) {
                edges[wiring.edge_count++] =
                    (evc_edge){.from = from, .to = to, .weight = sinf(1 + from + 7.3f * to)};
            }
        }
    }
    evc_diagram *diagram;
    assert_ok(evc_diagram_create(&wiring, &diagram));
    free(edges);
    return diagram;
}

static image_difference compare_activations(evc_diagram *diagram, const float *before,
                                            const float *after) {
    evc_image a = create_filled_image(SIDE, SIDE, 0), b = create_filled_image(SIDE, SIDE, 1);
    assert_ok(evc_diagram_draw(diagram, before, a));
    assert_ok(evc_diagram_draw(diagram, after, b));
    image_difference difference = compare_images(a, b);
    evc_image_destroy(&a);
    evc_image_destroy(&b);
    return difference;
}

TEST(layers_are_columns_even_when_recurrent) {
    const int sizes[] = {5, 8, 3, 2};
    for (int recurrent = 0; recurrent < 2; recurrent++) {
        evc_diagram *diagram = create_layered_diagram(sizes, 4, recurrent);
        assert_int_equal(diagram->column_count, 4);
        for (int i = 0; i < 4; i++) {
            assert_int_equal(diagram->columns[i].visible_count, sizes[i]);
        }
        assert_int_equal(diagram->edge_count, 40 + 24 + 6 + recurrent * (64 + 9));
        evc_diagram_destroy(diagram);
    }
}

TEST(a_graph_is_laid_out_by_depth_with_its_edges_uncrossed) {
    const evc_edge edges[] = {{1, 2, 1}, {0, 3, 1}, {3, 4, 1}, {4, 5, 1}, {2, 5, -1}, {5, 2, 1}};
    const int columns[] = {0, 0, 1, 1, 2, 3}, rows[] = {0, 1, 1, 0, 0, 0};
    evc_diagram *diagram;
    assert_ok(evc_diagram_create(
        &(evc_wiring){.node_count = 6, .inputs = 2, .outputs = 1, .edges = edges, .edge_count = 6},
        &diagram));
    for (int i = 0; i < 6; i++) {
        assert_int_equal(diagram->nodes[i].column, columns[i]);
        assert_int_equal(diagram->nodes[i].row, rows[i]);
    }
    evc_diagram_destroy(diagram);
}

TEST(a_large_network_is_subsampled_and_summarised) {
    evc_diagram *diagram = create_layered_diagram((int[]){182, 256, 256, 6}, 4, false);
    assert_int_equal(diagram->columns[1].total_count, 256);
    assert_in_range(diagram->columns[1].visible_count, 8, EVC_DIAGRAM_MAX_ROWS);
    assert_int_equal(diagram->columns[3].visible_count, 6);
    assert_string_equal(diagram->summary, "512 hidden · 113664 weights, 320 shown");
    evc_diagram_destroy(diagram);
}

TEST(each_activation_changes_its_own_node_and_the_argmax_is_highlighted) {
    evc_diagram *diagram = create_layered_diagram((int[]){2, 1, 2}, 3, false);
    const float zeros[5] = {};
    image_difference differences[5];
    for (int i = 0; i < 5; i++) {
        float values[5] = {};
        values[i] = 1;
        differences[i] = compare_activations(diagram, zeros, values);
    }
    for (int i = 0; i < 4; i++) {
        assert_true(differences[i].count > 100);
        assert_true(differences[i].bottom - differences[i].top < 26);
    }
    assert_true(differences[0].bottom < differences[1].top);
    assert_true(differences[1].right < differences[2].left);
    assert_true(differences[2].right < differences[3].left);
    /* The highlight moves from the first output to the second. */
    assert_true(differences[4].top < differences[3].top);
    assert_true(differences[4].bottom > differences[3].bottom + 26);
    assert_int_equal(compare_activations(diagram, zeros, zeros).count, 0);
    assert_true(compare_activations(diagram, (float[5]){1}, (float[5]){-1}).count > 100);
    evc_diagram_destroy(diagram);
}

TEST(names_are_copied_and_drawn_beside_their_nodes) {
    evc_image images[2];
    for (int i = 0; i < 2; i++) {
        char name[] = {i ? 'd' : 'b', 0};
        evc_diagram *diagram;
        assert_ok(evc_diagram_create(
            &(evc_wiring){
                .node_count = 2, .inputs = 1, .outputs = 1, .input_names = (const char *[]){name}},
            &diagram));
        name[0] = 0;
        images[i] = create_filled_image(SIDE, SIDE, 0);
        assert_ok(evc_diagram_draw(diagram, nullptr, images[i]));
        evc_diagram_destroy(diagram);
    }
    image_difference difference = compare_images(images[0], images[1]);
    assert_true(difference.count > 0);
    assert_true(difference.right < 40);
    assert_true(abs(difference.top - SIDE / 2) < 20);
    for (int i = 0; i < 2; i++) {
        evc_image_destroy(&images[i]);
    }
}

TEST(any_graph_is_drawn_at_any_size) {
    const float special_values[] = {1, -0.3f, 0, 4, NAN, INFINITY, 1e-42f, -3e38f};
    evc_stream stream = evc_stream_open(2, 0, 0, 0);
    for (int iteration = 0; iteration < 60; iteration++) {
        uint32_t random_words[4 * 200 + 6];
        evc_edge edges[200];
        float values[200];
        for (size_t i = 0; i < EVC_COUNT_OF(random_words); i++) {
            random_words[i] = evc_stream_next(&stream) >> 1;
        }
        const uint32_t *next = random_words;
        int inputs = 1 + *next++ % 40, outputs = 1 + *next++ % 40;
        int nodes = inputs + outputs + *next++ % 120;
        evc_wiring wiring = {.node_count = nodes,
                             .inputs = inputs,
                             .outputs = outputs,
                             .input_names = nullptr,
                             .output_names = nullptr,
                             .edges = edges,
                             .edge_count = *next++ % 200,
                             .choice = true};
        evc_image image = create_filled_image(1 + next[0] % 200, 1 + next[1] % 200, 0xFF00FF);
        for (int i = 0; i < 200; i++, next += 4) {
            edges[i] = (evc_edge){.from = next[2] % nodes,
                                  .to = next[3] % nodes,
                                  .weight = special_values[next[4] % 8]};
            values[i] = special_values[next[5] % 8];
        }
        evc_diagram *diagram;
        assert_ok(evc_diagram_create(&wiring, &diagram));
        assert_ok(evc_diagram_draw(diagram, values, image));
        assert_int_equal(count_colour(image, 0xFF00FF), 0);
        int placed_count = 0;
        for (int i = 0; i < diagram->column_count; i++) {
            placed_count += diagram->columns[i].total_count;
        }
        assert_int_equal(placed_count, nodes);
        assert_int_equal(diagram->columns[diagram->column_count - 1].total_count, outputs);
        evc_diagram_destroy(diagram);
        evc_image_destroy(&image);
    }
}

TEST(channels_and_feature_maps_are_one_node_each) {
    enum { INPUTS = 4 * 4 * 2, FEATURES = 2 * 2 * 3, NODES = INPUTS + FEATURES + 1 };
    /* Into filter 1 from the centre and the last cell of its first window, and on to the output. */
    const evc_edge edges[] = {{.from = 10, .to = INPUTS + 1, .weight = 4},
                              {.from = 21, .to = INPUTS + 1, .weight = -2},
                              {.from = INPUTS + 1, .to = NODES - 1, .weight = 1},
                              {.from = INPUTS + 4, .to = NODES - 1, .weight = 1}};
    evc_wiring wiring = {.node_count = NODES,
                         .inputs = INPUTS,
                         .outputs = 1,
                         .edges = edges,
                         .edge_count = EVC_COUNT_OF(edges),
                         .grid_rows = 4,
                         .grid_columns = 4,
                         .grid_channels = 2,
                         .filter_count = 3};
    evc_diagram *diagram;
    assert_ok(evc_diagram_create(&wiring, &diagram));
    assert_int_equal(diagram->node_count, 2 + 3 + 1);
    assert_int_equal(diagram->edge_count, 3);
    const float kernel[] = {0, 0, 0, 0, 1, 0, 0, 0, -0.5f};
    assert_memory_equal(diagram->nodes[3].kernel, kernel, sizeof kernel);
    for (int node = 0; node < NODES; node++) {
        float inactive[NODES] = {}, active[NODES] = {};
        active[node] = 1;
        if (!compare_activations(diagram, inactive, active).count) {
            fail_test("the activation of node %d is not drawn", node);
        }
    }
    evc_diagram_destroy(diagram);
    wiring.filter_count = 4;
    assert_fails(evc_diagram_create(&wiring, &diagram), EVC_BAD_ARGUMENT, "4 filters");
}

TEST(invalid_wiring_is_rejected) {
    evc_diagram *diagram;
    assert_fails(
        evc_diagram_create(&(evc_wiring){.node_count = 2, .inputs = 2, .outputs = 1}, &diagram),
        EVC_BAD_ARGUMENT, "2 nodes");
    assert_fails(evc_diagram_create(&(evc_wiring){.node_count = 2,
                                                  .inputs = 1,
                                                  .outputs = 1,
                                                  .input_names = nullptr,
                                                  .output_names = nullptr,
                                                  .edges = &(evc_edge){.from = 0, .to = 2},
                                                  .edge_count = 1},
                                    &diagram),
                 EVC_BAD_ARGUMENT, "nodes 0 and 2");
    assert_null(diagram);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_are_columns_even_when_recurrent),
        cmocka_unit_test(a_graph_is_laid_out_by_depth_with_its_edges_uncrossed),
        cmocka_unit_test(a_large_network_is_subsampled_and_summarised),
        cmocka_unit_test(each_activation_changes_its_own_node_and_the_argmax_is_highlighted),
        cmocka_unit_test(names_are_copied_and_drawn_beside_their_nodes),
        cmocka_unit_test(any_graph_is_drawn_at_any_size),
        cmocka_unit_test(channels_and_feature_maps_are_one_node_each),
        cmocka_unit_test(invalid_wiring_is_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
