/* Each game's art, and the overlays. */
#include "render/draw/font.h"
#include "tests/render/fixture.h"

static int count_changes_in_rows(const render_fixture *render, int top, int bottom) {
    return compare_images(
               evc_image_part(render->image, 0, top, render->image.width, bottom - top),
               evc_image_part(render->reference, 0, top, render->image.width, bottom - top))
        .count;
}

/* Reduces the scene to one sprite on a black background. */
static evc_sprite *isolate_sprite(render_fixture *render, const char *name) {
    render->scene.sprites[0] = *find_sprite(render, name);
    render->scene.sprite_count = 1;
    render->overlays.layers = EVC_LAYER_BARE;
    return render->scene.sprites;
}

static bool is_animated(render_fixture *render) {
    render_reference(render);
    render->scene.frame += 4;
    return render_and_compare(render).count > 0;
}

/* Whether row `y` begins with the reference image's row, shifted left by `shift` pixels. */
static bool is_row_shifted(const render_fixture *render, int y, int shift) {
    int width = (int)fmin(render->image.width - shift, 340);
    return !compare_images(evc_image_part(render->image, 0, y, width, 1),
                           evc_image_part(render->reference, shift, y, width, 1))
                .count;
}

TEST(wings_beat_until_the_bird_crashes) {
    for (int i = 0; i < 2; i++) {
        render_fixture *render = open_render_fixture(i ? "flutter" : "flappy", nullptr, 1);
        isolate_sprite(render, "bird");
        assert_true(is_animated(render));
        while (evc_show_phase(render->show) != EVC_SHOW_OVER) {
            play_random_ticks(render, 1);
        }
        isolate_sprite(render, "bird");
        assert_false(is_animated(render));
        close_render_fixture(render);
    }
}

TEST(flappy_ground_scrolls_at_the_pipe_speed) {
    render_fixture *render = open_render_fixture("flappy", nullptr, 1);
    render_reference(render);
    play_random_ticks(render, 5);
    render_image(render);
    assert_true(count_changes_in_rows(render, 400, 512) > 0);
    for (int y = 402; y < 512; y++) {
        assert_true(is_row_shifted(render, y, 5 * 3));
    }
    close_render_fixture(render);
}

TEST(legs_run_on_the_ground_and_not_in_the_air) {
    render_fixture *render = open_render_fixture("runner", nullptr, 1);
    evc_sprite *hero = isolate_sprite(render, "hero");
    assert_true(is_animated(render));
    hero->pose = 1;
    hero->value = -5;
    assert_false(is_animated(render));
    hero->value = 5;
    assert_true(render_and_compare(render).count > 50);
    close_render_fixture(render);
}

TEST(runner_has_a_static_sky_and_two_parallax_layers) {
    render_fixture *render = open_render_fixture("runner", nullptr, 1);
    render->scene.sprite_count = 0;
    render_reference(render);
    render->scene.scroll += 120;
    render_image(render);
    assert_int_equal(count_changes_in_rows(render, 0, 280), 0);
    assert_true(is_row_shifted(render, 390, 120 / 12));
    assert_false(is_row_shifted(render, 390, 0));
    assert_true(is_row_shifted(render, 490, 120 / 4));
    assert_false(is_row_shifted(render, 490, 0));
    close_render_fixture(render);
}

TEST(kinds_of_platform_look_different) {
    for (int i = 0; i < 6; i++) {
        render_fixture *render = open_render_fixture(i < 3 ? "runner" : "platformer", nullptr, 1);
        evc_sprite *platform = isolate_sprite(render, "platform");
        platform->pose = i % 3;
        render_reference(render);
        platform->pose = (i + 1) % 3;
        assert_true(render_and_compare(render).count > 10 * platform->width);
        close_render_fixture(render);
    }
}

TEST(platformer_mirrors_the_hero_and_follows_the_camera) {
    render_fixture *render = open_render_fixture("platformer", nullptr, 1);
    evc_sprite *hero = isolate_sprite(render, "hero");
    hero->x = 300;
    int x = (int)hero->x, y = (int)hero->y;
    render_reference(render);
    hero->value = -1;
    assert_true(render_and_compare(render).count > 100);
    int mismatch_count = 0;
    for (int row = y - 25; row < y + 25; row++) {
        for (int i = -25; i < 25; i++) {
            mismatch_count +=
                get_colour_distance(get_pixel(render->image, x + i, row),
                                    get_pixel(render->reference, x - 1 - i, row)) > 40;
        }
    }
    assert_int_equal(mismatch_count, 0);
    hero->value = 1;
    render->scene.camera_x += 70;
    render_image(render);
    assert_true(is_row_shifted(render, y, 70));
    assert_false(is_row_shifted(render, y, 0));
    close_render_fixture(render);
}

TEST(cannons_gulls_clouds_and_three_bands_of_water_move) {
    const int rows[][2] = {{40, 75}, {110, 200}, {326, 348}, {350, 372}, {374, 400}};
    render_fixture *render = open_render_fixture("cannon", nullptr, 1);
    render->scene.sprite_count = 0;
    assert_true(is_animated(render));
    for (size_t i = 0; i < EVC_COUNT_OF(rows); i++) {
        assert_true(count_changes_in_rows(render, rows[i][0], rows[i][1]) > 100);
    }
    assert_int_equal(count_changes_in_rows(render, 230, 320), 0);
    close_render_fixture(render);
}

TEST(cannons_ball_spins) {
    render_fixture *render = open_render_fixture("cannon", nullptr, 1);
    play_random_ticks(render, 1);
    evc_sprite *ball = isolate_sprite(render, "ball");
    render_reference(render);
    ball->angle += 0.4f;
    assert_true(render_and_compare(render).count > 40);
    close_render_fixture(render);
}

TEST(cannon_status_bar_shows_level_target_shots_and_coins_in_order) {
    const char *const names[] = {"level", "coins_to_win", "shots", "coins"};
    render_fixture *render = open_render_fixture("cannon", EVC_PAIRS("level=3"), 1);
    render->overlays.layers = EVC_LAYER_SCORE;
    int right = 0;
    for (size_t i = 0; i < EVC_COUNT_OF(names); i++) {
        int index;
        assert_ok(evc_game_variable(render->scene.game, names[i], &index));
        render_reference(render);
        render->scene.variables[index]++;
        image_difference difference = render_and_compare(render);
        assert_true(difference.count > 0);
        assert_true(difference.left > right);
        assert_true(difference.bottom < 45);
        right = difference.right;
    }
    close_render_fixture(render);
}

TEST(a_backdrop_has_no_seam_at_a_fractional_scale) {
    render_fixture *render = open_render_fixture("runner", nullptr, 0.237);
    render->scene.sprite_count = 0;
    render_image(render);
    for (int y = 1; y < 280 * 0.237; y++) {
        assert_in_range(
            get_colour_distance(get_pixel(render->image, 0, y), get_pixel(render->image, 0, y - 1)),
            0, 4);
    }
    close_render_fixture(render);
}

TEST(hit_boxes_change_only_the_outlines_of_shapes) {
    render_fixture *render = open_render_fixture("platformer", nullptr, 1);
    render->scene.shape_count = 0;
    render_reference(render);
    const uint32_t interior = get_pixel(render->reference, 200, 200);
    render->overlays.layers = EVC_LAYER_BOXES;
    render->scene.shapes[render->scene.shape_count++] = evc_box(200, 200, 100, 100, EVC_HAZARD);
    image_difference box = render_and_compare(render);
    assert_memory_equal(&box.left, ((int[]){148, 148, 252, 252}), 4 * sizeof(int));
    assert_int_equal(get_pixel(render->image, 200, 200), interior);
    close_render_fixture(render);
}

TEST(hit_boxes_and_rays_are_drawn_at_their_world_coordinates) {
    render_fixture *render = open_render_fixture("platformer", nullptr, 2);
    render->scene.camera_x = 1000;
    render->scene.camera_y = -50;
    render->scene.shape_count = 0;
    render->overlays.layers = EVC_LAYER_BOXES | EVC_LAYER_RAYS;
    render_reference(render);
    render->scene.shapes[render->scene.shape_count++] = (evc_shape){1100, 0, 1140, 30, EVC_HAZARD};
    image_difference box = render_and_compare(render);
    assert_memory_equal(&box.left, ((int[]){196, 96, 284, 164}), 4 * sizeof(int));
    render_reference(render);
    render->scene.rays[render->scene.ray_count++] =
        (evc_ray){.from_x = 1200, .from_y = 50, .to_x = 1300, .to_y = 50};
    image_difference ray = render_and_compare(render);
    assert_memory_equal(&ray.left, ((int[]){398, 198, 602, 202}), 4 * sizeof(int));
    close_render_fixture(render);
}

TEST(a_ghost_that_stopped_scrolls_away_with_the_ground) {
    render_fixture *render = open_render_fixture("runner", nullptr, 1);
    evc_ghost ghost = evc_ghost_of(&render->scene);
    render->scene.sprite_count = 0;
    render->overlays = (evc_overlays){.layers = EVC_LAYER_BARE, .ghosts = &ghost, .ghost_count = 1};
    render_reference(render);
    render->scene.scroll += 40;
    assert_true(render_and_compare(render).count > 0);
    assert_true(is_row_shifted(render, (int)ghost.parts[0].y, 40));
    close_render_fixture(render);
}

TEST(overlapping_ghosts_are_as_translucent_as_one) {
    render_fixture *render = open_render_fixture("cartpole", nullptr, 1);
    evc_ghost ghosts[50];
    for (size_t i = 0; i < EVC_COUNT_OF(ghosts); i++) {
        ghosts[i] = evc_ghost_of(&render->scene);
    }
    int x = (int)ghosts->parts->x - 14, y = (int)ghosts->parts->y - 3;
    render->scene.sprite_count = 0;
    render->overlays = (evc_overlays){.layers = EVC_LAYER_BARE, .ghosts = ghosts, .ghost_count = 1};
    render_reference(render);
    render->overlays.ghost_count = EVC_COUNT_OF(ghosts);
    render_image(render);
    assert_int_equal(get_pixel(render->image, x, y), get_pixel(render->reference, x, y));
    assert_in_range(get_colour_distance(get_pixel(render->image, x, y), 0), 100, 200);
    close_render_fixture(render);
}

TEST(a_game_with_no_art_has_a_colour_for_each_kind) {
    render_fixture *render = open_render_fixture(TWO_POLES, nullptr, 1);
    render->scene.shape_count = 4;
    for (int kind = 0; kind < 4; kind++) {
        render->scene.shapes[kind] = evc_box(100 + 100 * kind, 100, 60, 60, (evc_kind)kind);
    }
    render_image(render);
    for (int a = 0; a < 5; a++) {
        for (int b = 0; b < a; b++) {
            assert_true(get_colour_distance(get_pixel(render->image, 100 + 100 * a, 100),
                                            get_pixel(render->image, 100 + 100 * b, 100)) > 60);
        }
    }
    close_render_fixture(render);
}

/* Draws enough distinct sprites to clear the sprite cache several times. */
TEST(cache_eviction_does_not_change_the_image) {
    render_fixture *render = open_render_fixture(TWO_POLES, nullptr, 0.2);
    render->overlays.layers = EVC_LAYER_SCORE;
    render_reference(render);
    render->scene.shape_count = 500;
    for (int i = 0; i < 9000; i++) {
        int column = i % 100, row = i / 100;
        render->scene.shapes[i % 500] =
            evc_box(99, 99, 1 + column / 4.0f, 1 + row / 4.0f, EVC_HERO);
        if (i % 500 == 499) {
            render_image(render);
        }
    }
    evc_show_scene(render->show, &render->scene);
    assert_int_equal(render_and_compare(render).count, 0);
    close_render_fixture(render);
}

TEST(any_caption_stays_inside_the_image) {
    char long_caption[300] = "";
    memset(long_caption, 'W', sizeof long_caption - 1);
    const char *const captions[] = {"Génération 7", "%s%n", "\xFF\xC3 \xE2\x80", "世界",
                                    long_caption};
    render_fixture *render = open_render_fixture("flappy", nullptr, 1);
    render_reference(render);
    for (size_t i = 0; i < EVC_COUNT_OF(captions); i++) {
        render->overlays.caption = captions[i];
        image_difference difference = render_and_compare(render);
        assert_true(difference.count > 0);
        assert_true(difference.left > 0);
        assert_true(difference.right < 288);
        assert_true(difference.top > 460);
        assert_true(difference.bottom < 512);
    }
    close_render_fixture(render);
}

TEST(ascii_glyphs_are_distinct) {
    enum { CELL = 40, FIRST = '!', COUNT = '~' - FIRST + 1 };
    evc_image atlas = create_filled_image(CELL * COUNT, CELL, 0);
    evc_context *context = evc_begin_drawing(atlas);
    for (int i = 0; i < COUNT; i++) {
        evc_draw_text(context, CELL * i + 4, 16, (evc_text_style){.size = 22, .colour = EVC_WHITE},
                      (char[]){FIRST + i, 0});
    }
    assert_ok(evc_end_drawing(context));
    for (int a = 0; a < COUNT; a++) {
        for (int b = 0; b < a; b++) {
            assert_true(compare_images(evc_image_part(atlas, CELL * a, 0, CELL, CELL),
                                       evc_image_part(atlas, CELL * b, 0, CELL, CELL))
                            .count);
        }
    }
    evc_image_destroy(&atlas);
}

TEST(invalid_sizes_and_scenes_are_rejected) {
    render_fixture *render = open_render_fixture("flappy", nullptr, 1);
    render_fixture *other = open_render_fixture("cannon", nullptr, 1);
    evc_renderer *renderer;
    evc_image image;
    assert_fails(evc_renderer_create(render->scene.game, 0, 9, &renderer), EVC_BAD_ARGUMENT,
                 "1..8192");
    assert_fails(evc_image_create(9, INT32_MAX, &image), EVC_BAD_ARGUMENT, "1..8192");
    assert_fails(evc_render(render->renderer, &render->scene, nullptr, other->image),
                 EVC_BAD_ARGUMENT, "550 by 400 pixels, expected 288 by 512");
    assert_fails(evc_render(render->renderer, &render->scene, nullptr, image), EVC_BAD_ARGUMENT,
                 "image.pixels is null");
    assert_fails(evc_render(render->renderer, &other->scene, nullptr, render->image),
                 EVC_BAD_ARGUMENT, "scene.game is cannon, expected flappy");
    assert_fails(evc_render_bytes(render->renderer, &render->scene, nullptr, 4, nullptr),
                 EVC_BAD_ARGUMENT, "channels must be 1 or 3");
    close_render_fixture(render);
    close_render_fixture(other);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wings_beat_until_the_bird_crashes),
        cmocka_unit_test(flappy_ground_scrolls_at_the_pipe_speed),
        cmocka_unit_test(legs_run_on_the_ground_and_not_in_the_air),
        cmocka_unit_test(runner_has_a_static_sky_and_two_parallax_layers),
        cmocka_unit_test(kinds_of_platform_look_different),
        cmocka_unit_test(platformer_mirrors_the_hero_and_follows_the_camera),
        cmocka_unit_test(cannons_gulls_clouds_and_three_bands_of_water_move),
        cmocka_unit_test(cannons_ball_spins),
        cmocka_unit_test(cannon_status_bar_shows_level_target_shots_and_coins_in_order),
        cmocka_unit_test(a_backdrop_has_no_seam_at_a_fractional_scale),
        cmocka_unit_test(hit_boxes_change_only_the_outlines_of_shapes),
        cmocka_unit_test(hit_boxes_and_rays_are_drawn_at_their_world_coordinates),
        cmocka_unit_test(a_ghost_that_stopped_scrolls_away_with_the_ground),
        cmocka_unit_test(overlapping_ghosts_are_as_translucent_as_one),
        cmocka_unit_test(a_game_with_no_art_has_a_colour_for_each_kind),
        cmocka_unit_test(cache_eviction_does_not_change_the_image),
        cmocka_unit_test(any_caption_stays_inside_the_image),
        cmocka_unit_test(ascii_glyphs_are_distinct),
        cmocka_unit_test(invalid_sizes_and_scenes_are_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
