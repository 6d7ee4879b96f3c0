/* Properties of rendering for each built-in game, and for a plug-in game without art. */
#include "tests/render/fixture.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ALL_LAYERS = EVC_LAYER_SCORE | EVC_LAYER_BOXES | EVC_LAYER_RAYS,
    SENTINEL_COLOUR = 0xFF00FF
};

static const char *game;

static bool has_art() {
    return strcmp(game, TWO_POLES) != 0;
}

TEST(rendering_writes_exactly_the_pixels_of_the_image) {
    const double scales[] = {0.004, 0.29, 1, 1.37};
    for (size_t i = 0; i < EVC_COUNT_OF(scales) * 2; i++) {
        render_fixture *render = open_render_fixture(game, nullptr, scales[i / 2]);
        evc_image outer_image =
            create_filled_image(render->image.width + 7, render->image.height + 2, SENTINEL_COLOUR);
        evc_image part =
            evc_image_part(outer_image, 3, 1, render->image.width, render->image.height);
        render->overlays.layers = i % 2 ? EVC_LAYER_BARE : EVC_LAYER_SCORE;
        play_random_ticks(render, 40);
        render_image(render);
        assert_ok(evc_render(render->renderer, &render->scene, &render->overlays, part));
        assert_int_equal(compare_images(part, render->image).count, 0);
        assert_int_equal(count_colour(outer_image, SENTINEL_COLOUR),
                         outer_image.width * outer_image.height - part.width * part.height);
        evc_image_destroy(&outer_image);
        close_render_fixture(render);
    }
}

TEST(an_image_does_not_depend_on_cache_contents) {
    render_fixture *warm = open_render_fixture(game, nullptr, 0.6);
    evc_ghost ghosts[40];
    for (int iteration = 0; iteration < 4; iteration++) {
        for (unsigned i = 0; i < EVC_COUNT_OF(ghosts); i++) {
            play_random_ticks(warm, 2);
            render_image(warm);
            ghosts[i] = evc_ghost_of(&warm->scene);
            ghosts[i].coat = i;
        }
        render_fixture *cold = open_render_fixture(game, nullptr, 0.6);
        evc_overlays overlays = {.layers = ALL_LAYERS,
                                 .ghosts = ghosts,
                                 .ghost_count = EVC_COUNT_OF(ghosts),
                                 .caption = "caption"};
        assert_ok(evc_render(warm->renderer, &warm->scene, &overlays, warm->image));
        assert_ok(evc_render(cold->renderer, &warm->scene, &overlays, cold->image));
        assert_int_equal(compare_images(warm->image, cold->image).count, 0);
        close_render_fixture(cold);
    }
    close_render_fixture(warm);
}

static bool is_in_view(const evc_scene *scene, const evc_sprite *sprite) {
    return fabsf(sprite->x - scene->camera_x - scene->game->width / 2.0f) <=
               scene->game->width / 2.0f &&
           fabsf(sprite->y - scene->camera_y - scene->game->height / 2.0f) <=
               scene->game->height / 2.0f;
}

TEST(every_sprite_has_art) {
    if (!has_art()) {
        return;
    }
    render_fixture *render = open_render_fixture(game, nullptr, 0.25);
    evc_scene *full_scene = malloc(sizeof *full_scene);
    int visible_count = 0;
    for (int sample = 0; sample < 40; sample++) {
        play_random_ticks(render, 7);
        *full_scene = render->scene;
        render->scene.sprite_count = 0;
        render_reference(render);
        for (int i = 0; i < full_scene->sprite_count; i++) {
            if (!is_in_view(full_scene, &full_scene->sprites[i])) {
                continue;
            }
            render->scene.sprites[0] = full_scene->sprites[i];
            render->scene.sprite_count = 1;
            visible_count++;
            if (!render_and_compare(render).count) {
                fail_test("%s is not drawn", full_scene->sprites[i].name);
            }
        }
    }
    assert_true(visible_count >= 40);
    free(full_scene);
    close_render_fixture(render);
}

/* A human player predicts collisions from the image. */
TEST(the_hero_is_drawn_over_its_hit_box) {
    render_fixture *render = open_render_fixture(game, nullptr, 1);
    render->overlays.layers = EVC_LAYER_BARE;
    play_random_ticks(render, 3);
    render_image(render);
    evc_shape hero = render->scene.shapes[0];
    if (hero.angle != 0) {
        /* The central square lies inside the box at any angle. */
        const float side = 0.7f * fminf(hero.right - hero.left, hero.bottom - hero.top);
        hero = evc_box((hero.left + hero.right) / 2, (hero.top + hero.bottom) / 2, side, side,
                       hero.kind);
    }
    int width = (int)(hero.right - hero.left), height = (int)(hero.bottom - hero.top);
    evc_image box = evc_image_part(render->image, (int)(hero.left - render->scene.camera_x),
                                   (int)(hero.top - render->scene.camera_y), width, height);
    assert_true(count_colour(box, 0) < 0.4 * width * height);
    assert_true(count_colour(render->image, 0) > 0.5 * render->image.width * render->image.height);
    close_render_fixture(render);
}

TEST(the_score_is_drawn_at_the_top_only_with_its_layer) {
    render_fixture *render = open_render_fixture(game, nullptr, 1);
    render_reference(render);
    render->scene.score += 8;
    assert_int_equal(render_and_compare(render).count, 0);
    render->overlays.layers = EVC_LAYER_SCORE;
    image_difference score = render_and_compare(render);
    assert_true(score.count > 200);
    assert_true(score.bottom < render->image.height / 4);
    close_render_fixture(render);
}

TEST(a_ghost_is_drawn_where_its_hero_was_and_fades) {
    render_fixture *render = open_render_fixture(game, nullptr, 1);
    play_random_ticks(render, 3);
    evc_ghost ghost = evc_ghost_of(&render->scene);
    evc_shape hero = render->scene.shapes[0];
    assert_in_range(ghost.part_count, 1, EVC_GHOST_PARTS);
    for (int i = 0; i < ghost.part_count; i++) {
        ghost.parts[i].x += 100;
    }
    render_reference(render);
    render->overlays = (evc_overlays){.layers = 0, .ghosts = &ghost, .ghost_count = 1};
    image_difference difference = render_and_compare(render);
    double x = (hero.left + hero.right) / 2 + 100, y = (hero.top + hero.bottom) / 2;
    assert_true(difference.left < x);
    assert_true(x < difference.right);
    assert_true(difference.top < y);
    assert_true(y < difference.bottom);
    assert_true(difference.left > 50);
    ghost.opacity = 0;
    assert_int_equal(render_and_compare(render).count, 0);
    close_render_fixture(render);
}

TEST(any_accepted_options_can_be_drawn) {
    render_fixture *defaults = open_render_fixture(game, nullptr, 0.3);
    int drawn_count = 0;
    for (int iteration = 0; iteration < 400 && drawn_count < 25; iteration++) {
        evc_settings options =
            sample_options(evc_env_describe(defaults->env)->options, &defaults->stream);
        evc_env *env;
        if (evc_env_open(game, evc_settings_pairs(&options), &env) == EVC_OK) {
            render_fixture *render = open_render_fixture(game, evc_settings_pairs(&options), 0.3);
            for (unsigned sample = 0; sample < 4; sample++) {
                render->overlays.layers = sample % 2 * ALL_LAYERS;
                fill_image(render->image, SENTINEL_COLOUR);
                play_random_ticks(render, 25);
                render_image(render);
                assert_int_equal(count_colour(render->image, SENTINEL_COLOUR), 0);
            }
            close_render_fixture(render);
            drawn_count++;
        }
        evc_env_destroy(env);
        evc_settings_free(&options);
    }
    assert_true(drawn_count >= 10);
    close_render_fixture(defaults);
}

/* A game under development may put any value in a scene. */
TEST(extreme_scene_values_do_not_corrupt_the_renderer) {
    const float extreme_values[] = {NAN,   INFINITY, -INFINITY, 3e38f, -3e38f, 1e9f,
                                    -1e7f, 20000,    -5,        0,     1e-30f};
    render_fixture *render = open_render_fixture(game, nullptr, 0.3);
    render_reference(render);
    for (size_t iteration = 0; iteration < 16 * EVC_COUNT_OF(extreme_values); iteration++) {
        evc_scene *scene = &render->scene;
        evc_show_scene(render->show, scene);
        float number = extreme_values[iteration / 16];
        for (int i = 0; i < 16; i++) {
            evc_sprite *sprite = &scene->sprites[i];
            evc_shape *shape = &scene->shapes[i];
            float *const fields[16] = {
                &sprite->x,       &sprite->y,     &sprite->width,       &sprite->height,
                &sprite->angle,   &sprite->value, &shape->left,         &shape->top,
                &shape->right,    &shape->bottom, &shape->angle,        &scene->camera_x,
                &scene->camera_y, &scene->scroll, &scene->rays[0].to_x, &scene->rays[0].from_y};
            *fields[iteration % 16] = number;
        }
        scene->score = number;
        scene->ray_count = 1;
        scene->frame = INT32_MAX - (int32_t)iteration;
        evc_ghost ghost = evc_ghost_of(scene);
        assert_ok(
            evc_render(render->renderer, scene,
                       &(evc_overlays){.layers = ALL_LAYERS, .ghosts = &ghost, .ghost_count = 1},
                       render->image));
    }
    evc_show_scene(render->show, &render->scene);
    assert_int_equal(render_and_compare(render).count, 0);
    close_render_fixture(render);
}

#ifdef UNDER_THREAD_SANITIZER
/* cairo passes freed clips between threads using atomics that ThreadSanitizer does not instrument.
 */
const char *__tsan_default_suppressions() {
    return "called_from_lib:libcairo.so.2\n";
}
#endif

/* Returns the fixture if each of several new renderers reproduces the reference image; otherwise
 * null. */
static void *render_repeatedly(void *argument) {
    render_fixture *render = argument;
    bool identical = true;
    for (int iteration = 0; iteration < 6 && identical; iteration++) {
        evc_renderer *renderer;
        identical = !evc_renderer_create(render->scene.game, render->image.width,
                                         render->image.height, &renderer) &&
                    !evc_render(renderer, &render->scene, nullptr, render->image) &&
                    !compare_images(render->image, render->reference).count;
        evc_renderer_destroy(renderer);
    }
    return identical ? render : nullptr;
}

TEST(threads_and_forked_children_render_identical_images) {
    render_fixture *fixtures[3];
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) {
        fixtures[i] = open_render_fixture(game, nullptr, 0.5);
        play_random_ticks(fixtures[i], 9 * i);
        render_reference(fixtures[i]);
    }
    for (int i = 0; i < 3; i++) {
        pthread_create(&threads[i], nullptr, render_repeatedly, fixtures[i]);
    }
    for (int i = 0; i < 3; i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
    pid_t child = fork();
    if (child == 0) {
        _exit(!render_repeatedly(fixtures[0]) || render_and_compare(fixtures[1]).count);
    }
    int wait_status = -1;
    waitpid(child, &wait_status, 0);
    assert_int_equal(wait_status, 0);
    for (int i = 0; i < 3; i++) {
        close_render_fixture(fixtures[i]);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rendering_writes_exactly_the_pixels_of_the_image),
        cmocka_unit_test(an_image_does_not_depend_on_cache_contents),
        cmocka_unit_test(every_sprite_has_art),
        cmocka_unit_test(the_hero_is_drawn_over_its_hit_box),
        cmocka_unit_test(the_score_is_drawn_at_the_top_only_with_its_layer),
        cmocka_unit_test(a_ghost_is_drawn_where_its_hero_was_and_fades),
        cmocka_unit_test(any_accepted_options_can_be_drawn),
        cmocka_unit_test(extreme_scene_values_do_not_corrupt_the_renderer),
        cmocka_unit_test(threads_and_forked_children_render_identical_images),
    };
    int failures = 0;
    for (int i = 0; !game || has_art(); i++) {
        game = evc_game_at(i) ? evc_game_at(i)->name : TWO_POLES;
        print_message("%s\n", game);
        failures += cmocka_run_group_tests_name(game, tests, nullptr, nullptr);
    }
    return failures != 0;
}
