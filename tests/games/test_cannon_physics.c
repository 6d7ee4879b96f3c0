/* Cannon: both a step and its tick-by-tick playback match the reference implementation. */
#include "tests/games/cannon_reference.h"
#include "tests/games/case_label.h"

#include <evocade/show.h>

#include <stdio.h>

typedef struct coverage_counts {
    int shots, ambiguous, coins, bounces, repeated_bounces;
} coverage_counts;

static void assert_scene_matches(const evc_scene *scene, const cannon_reference *reference) {
    assert_near(evc_scene_variable(scene, "ball_x"), reference->x, 2e-3);
    assert_near(evc_scene_variable(scene, "ball_y"), reference->y, 2e-3);
    assert_int_equal(evc_scene_variable(scene, "coins"), reference->coins);
    assert_int_equal(evc_scene_variable(scene, "blocked"), reference->blocked);
}

static void assert_same_items(const env_fixture *episode, const cannon_reference *reference) {
    cannon_reference after = load_reference(episode);
    int next = 0;
    for (const reference_item *item = reference->items;
         item < reference->items + reference->item_count; item++) {
        if (item->coin && item->removed) {
            continue;
        }
        assert_near(after.items[next].x, item->x, 0);
        assert_near(after.items[next].y, item->y, 0);
        next++;
    }
    assert_int_equal(next, after.item_count);
}

/* Advances the playback and the reference through one shot, and compares every tick. */
static void compare_playback(evc_show *show, cannon_reference *reference) {
    static evc_scene scene;
    for (int tick = 0, flying = true; flying; tick++) {
        int coins = reference->coins, blocked = reference->blocked;
        flying = advance_reference(reference);
        if (reference->ambiguous) {
            break;
        }
        int32_t events = evc_show_tick(show) & ~EVC_EVENT_WIN;
        assert_int_equal(events, (tick == 0) * EVC_EVENT_SHOT |
                                     (reference->coins > coins) * EVC_EVENT_COIN |
                                     (reference->blocked > blocked) * EVC_EVENT_HIT);
        assert_int_equal(evc_show_phase(show) == EVC_SHOW_STEPPING, flying);
        evc_show_scene(show, &scene);
        assert_scene_matches(&scene, reference);
    }
    while (evc_show_phase(show) == EVC_SHOW_STEPPING) {
        evc_show_tick(show);
    }
}

static void compare_episode(evc_pairs options, uint64_t seed, evc_stream *random,
                            coverage_counts *counts) {
    env_fixture episode = open_fixture("cannon", options, seed);
    evc_show *show;
    assert_ok(evc_show_create(episode.env, seed, &show));
    for (bool playing = true; playing; counts->shots++) {
        cannon_reference reference = load_reference(&episode);
        const int before = reference.coins;
        float action[2];
        sample_actions(episode.info, random, 1, action);
        playing = step_with_action(&episode, action);
        assert_ok(evc_show_act(show, action));
        fire_reference(&reference, get_fixture_variable(&episode, "angle"),
                       get_fixture_variable(&episode, "power"));
        compare_playback(show, &reference);
        counts->ambiguous += reference.ambiguous;
        if (reference.ambiguous) {
            continue;
        }
        assert_scene_matches(get_fixture_scene(&episode), &reference);
        assert_same_items(&episode, &reference);
        counts->coins += reference.coins - before;
        counts->bounces += reference.blocked;
        counts->repeated_bounces += reference.blocked > 1;
    }
    evc_show_destroy(show);
    close_fixture(&episode);
}

/* Checks that the compared shots covered coins and bounces, and that few were skipped. */
static void assert_coverage(coverage_counts counts) {
    assert_true(counts.ambiguous * 10 < counts.shots);
    assert_true(counts.coins * 10 > counts.shots);
    assert_true(counts.bounces * 20 > counts.shots);
    assert_true(counts.repeated_bounces > 0);
}

TEST(generated_levels_match_the_reference) {
    static const char *const difficulties[] = {"difficulty=easy", "difficulty=normal",
                                               "difficulty=hard"};
    evc_stream random = evc_stream_open(1, 0, 0, 0);
    coverage_counts counts = {};
    for (uint64_t seed = 0; seed < 1500; seed++) {
        label_case("%s, seed %d", difficulties[seed % 3], (int)seed);
        compare_episode(EVC_PAIRS(difficulties[seed % 3]), seed, &random, &counts);
    }
    clear_case_label();
    assert_coverage(counts);
}

static float sample_uniform(evc_stream *random, float low, float high) {
    return evc_between(evc_stream_next(random), low, high);
}

/* Samples each option from its range, with extra probability at the bounds. Gravity is biased low,
 * so that the ball reaches the grid. */
static char *write_physics(char *text, evc_stream *random) {
    static const char *const keys[] = {"gravity", "power_max",   "pivot_x",    "pivot_y",
                                       "barrel",  "ball_radius", "item_radius"};
    const evc_game *game;
    assert_ok(evc_game_find("cannon", &game));
    for (size_t i = 0; i < EVC_COUNT_OF(keys); i++) {
        const evc_option *option = evc_option_find(game->options, keys[i]);
        double fraction = evc_clamp(sample_uniform(random, -0.1f, 1.1f), 0, 1);
        double value =
            option->min + (option->max - option->min) * (i ? fraction : pow(fraction, 4));
        text += sprintf(text, "%s = %.3f\n", keys[i], value);
    }
    return text + sprintf(text, "angle_min = -1.55\nangle_max = %.2f\n",
                          sample_uniform(random, -1.5f, 1.55f));
}

/* Writes a random grid, with a density from nearly empty to full. */
static void write_grid(char *text, evc_stream *random) {
    const float density = evc_min(sample_uniform(random, 0, 1.2f), 1);
    const float coins = sample_uniform(random, 0.3f, 1.1f);
    for (int cell = 0; cell < 20 * 16; cell++) {
        bool item = cell == 0 || sample_uniform(random, 0, 1) < density * density;
        *text++ = !item ? '.' : cell == 0 || sample_uniform(random, 0, 1) < coins ? 'o' : '#';
        if (cell % 20 == 19) {
            *text++ = '\n';
        }
    }
    *text = '\0';
}

static void compare_level_files(bool random_physics) {
    evc_stream random = evc_stream_open(2, random_physics, 0, 0);
    coverage_counts counts = {};
    for (int level = 0; level < 300; level++) {
        label_case("level %d", level);
        char text[1024] = "level_text=", *end = text + strlen(text);
        write_grid(random_physics ? write_physics(end, &random) : end, &random);
        compare_episode(EVC_PAIRS(text), 0, &random, &counts);
    }
    clear_case_label();
    assert_coverage(counts);
}

TEST(dense_levels_match_the_reference) {
    compare_level_files(false);
}

TEST(random_physics_match_the_reference) {
    compare_level_files(true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(generated_levels_match_the_reference, report_case_label),
        cmocka_unit_test_teardown(dense_levels_match_the_reference, report_case_label),
        cmocka_unit_test_teardown(random_physics_match_the_reference, report_case_label),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
