/* Runner's generator and its invariants under random options, tested through the public API. */
#include "base/hash.h"
#include "tests/games/case_label.h"
#include "tests/support/env_fixture.h"

enum { NOTHING, JUMP, MAX_PLATFORMS = 400 };

/* The platforms of an episode, in world coordinates. */
typedef struct platform_log {
    int count, kinds[3], coins;
    evc_shape platforms[MAX_PLATFORMS];
} platform_log;

static void log_platforms(const env_fixture *episode, platform_log *history) {
    const evc_scene *scene = get_fixture_scene(episode);
    for (const evc_sprite *sprite = scene->sprites; sprite < scene->sprites + scene->sprite_count;
         sprite++) {
        evc_shape box =
            evc_box(sprite->x + scene->scroll, sprite->y, sprite->width, sprite->height, EVC_SOLID);
        bool known = history->count && box.left < history->platforms[history->count - 1].right;
        if (strcmp(sprite->name, "platform") != 0 || known || history->count == MAX_PLATFORMS) {
            continue;
        }
        history->platforms[history->count++] = box;
        history->kinds[sprite->pose]++;
    }
}

/* Whether a jump now lands on another platform, without a side collision, with `leeway` ticks of
 * that platform remaining. */
static bool is_valid_takeoff(const env_fixture *episode, env_fixture *trial, int leeway) {
    assert_ok(evc_batch_copy(trial->batch, 0, episode->batch, 0));
    bool crossed = false;
    do {
        double edge = get_fixture_variable(trial, "edge");
        if (!step_fixture(trial, JUMP)) {
            return false;
        }
        crossed |= get_fixture_variable(trial, "edge") > edge;
    } while (!get_fixture_variable(trial, "on_ground"));
    return crossed && get_fixture_variable(trial, "x") == 100 &&
           get_fixture_variable(trial, "edge") - 100 >=
               leeway * get_fixture_variable(trial, "speed");
}

/* Worst case of the reachability invariant: on each platform, jumps on the last of `leeway` valid
 * take-off ticks. */
static platform_log run_latest_takeoffs(evc_pairs options, uint64_t seed, int platforms) {
    env_fixture episode = open_fixture("runner", options, seed), trial = episode;
    int leeway = (int)strtol(evc_pairs_get(episode.info->settings, "leeway"), nullptr, 10);
    assert_ok(evc_batch_create(episode.env, 1, EVC_AUTORESET_DISABLED, nullptr, &trial.batch));
    platform_log history = {};
    for (int takeoff_count = 0; platforms > 0;) {
        if (!get_fixture_variable(&episode, "on_ground")) {
            fail_test("%s, seed %d: only %d take-offs", options[1], (int)seed, takeoff_count);
        }
        log_platforms(&episode, &history);
        takeoff_count += is_valid_takeoff(&episode, &trial, leeway);
        assert_true(step_fixture(&episode, takeoff_count == leeway));
        if (takeoff_count < leeway) {
            continue;
        }
        while (!get_fixture_variable(&episode, "on_ground")) {
            assert_true(step_fixture(&episode, NOTHING));
        }
        takeoff_count = 0;
        platforms--;
    }
    history.coins = (int)get_fixture_variable(&episode, "coins");
    evc_batch_destroy(trial.batch);
    close_fixture(&episode);
    return history;
}

#define LONG_RUN(...) EVC_PAIRS("max_steps=1e6", __VA_ARGS__)

static void assert_in_ranges(const platform_log *history, float gap_max, float step_max,
                             int tiles_min) {
    for (const evc_shape *platform = history->platforms + 1;
         platform < history->platforms + history->count; platform++) {
        float gap = platform->left - platform[-1].right;
        float tiles = (platform->right - platform->left) / 30;
        assert_true(gap > 100 - 0.05f);
        assert_true(gap < gap_max + 0.05f);
        assert_true(fabsf(platform->top - platform[-1].top) <= step_max);
        assert_true(platform->top >= 150);
        assert_true(platform->top <= 550);
        assert_near(tiles, roundf(tiles), 1e-3);
        assert_in_range(lroundf(tiles), tiles_min, 20);
        assert_near(platform->bottom, 600, 0);
    }
}

TEST(every_jump_has_its_leeway_and_every_platform_is_in_range) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        label_case("seed %d", (int)seed);
        platform_log easy = run_latest_takeoffs(LONG_RUN("difficulty=easy"), seed, 100);
        platform_log normal = run_latest_takeoffs(LONG_RUN("difficulty=normal"), seed, 100);
        platform_log hard = run_latest_takeoffs(LONG_RUN("difficulty=hard"), seed, 100);
        assert_in_ranges(&easy, 150, 30, 12);
        assert_in_ranges(&normal, 200, 50, 8);
        assert_in_ranges(&hard, 260, 50, 2);
        assert_true(normal.count > 100);
        assert_true(normal.coins > 0);
        for (int kind = 0; kind < 3; kind++) {
            assert_true(normal.kinds[kind] > 0);
        }
    }
    clear_case_label();
}

TEST(the_leeway_holds_under_other_physics) {
    const char *const changes[] = {
        "gravity=0.8",    "gravity=0.2",     "jump=14",      "jump=7",
        "spring=20",      "spring=7",        "top_speed=30", "leeway=12",
        "acceleration=0", "acceleration=1",  "hero_size=60", "tile=10",
        "step_max=400",   "crumble_ticks=8", "tight=1",      "gap_max=600"};
    for (size_t i = 0; i < EVC_COUNT_OF(changes); i++) {
        for (uint64_t seed = 0; seed < 3; seed++) {
            label_case("%s, seed %d", changes[i], (int)seed);
            run_latest_takeoffs(LONG_RUN(changes[i]), seed, 40);
        }
        clear_case_label();
    }
}

TEST(the_generator_is_pinned) {
    const char *const difficulties[] = {"difficulty=easy", "difficulty=normal", "difficulty=hard"};
    uint64_t hash = 0;
    for (size_t i = 0; i < EVC_COUNT_OF(difficulties); i++) {
        platform_log history = run_latest_takeoffs(LONG_RUN(difficulties[i]), 1, 60);
        for (int k = 0; k < history.count; k++) {
            hash = evc_hash_bytes(hash, &history.platforms[k], offsetof(evc_shape, kind));
        }
        hash = evc_hash_bytes(hash, &history, offsetof(platform_log, platforms));
    }
    assert_int_equal(hash, 0x7e574c590db9fb2c);
}

static bool open_with_random_options(evc_stream *stream, env_fixture *episode) {
    const evc_game *game;
    assert_ok(evc_game_find("runner", &game));
    evc_settings options = sample_options(game->options, stream);
    evc_env *env;
    bool accepted = evc_env_create(game, evc_settings_pairs(&options), &env) == EVC_OK;
    if (accepted) {
        *episode = open_fixture("runner", evc_settings_pairs(&options), evc_stream_next(stream));
    }
    evc_env_destroy(env);
    evc_settings_free(&options);
    return accepted;
}

static bool shapes_overlap(evc_shape a, evc_shape b) {
    const float tolerance = 0.01f;
    return a.left + tolerance < b.right && b.left + tolerance < a.right &&
           a.top + tolerance < b.bottom && b.top + tolerance < a.bottom;
}

/* Whether the hero moved from above the platform to below the viewport, or from its left to its
 * right below its top. `previous` is shifted by this tick's scroll. */
static bool has_tunnelled(evc_shape previous, evc_shape current, evc_shape platform) {
    bool overlaps_x = previous.right > platform.left && current.left + 0.01f < platform.right;
    bool under_top = fminf(previous.bottom, current.bottom) > platform.top + 0.01f;
    return (overlaps_x && current.right > platform.left + 0.01f &&
            current.top >= platform.bottom) ||
           (under_top && previous.right <= platform.left && current.left >= platform.right);
}

/* Whether `coin` overlaps the straight path from `previous` to `current`. */
static bool is_on_path(evc_shape previous, evc_shape current, evc_shape coin) {
    for (int i = 1; i <= 8; i++) {
        float dx = (previous.left - current.left) * (float)(8 - i) / 8;
        float dy = (previous.top - current.top) * (float)(8 - i) / 8;
        evc_shape sample = {current.left + dx, current.top + dy, current.right + dx,
                            current.bottom + dy};
        if (shapes_overlap(sample, coin)) {
            return true;
        }
    }
    return false;
}

static void assert_tick_invariants(const env_fixture *episode, evc_shape previous) {
    const evc_scene *scene = get_fixture_scene(episode);
    evc_shape current = scene->shapes[0];
    float scroll_dx = (float)get_fixture_variable(episode, "speed");
    previous.left -= scroll_dx;
    previous.right -= scroll_dx;
    for (const evc_shape *shape = scene->shapes + 1; shape < scene->shapes + scene->shape_count;
         shape++) {
        assert_false(shapes_overlap(current, *shape));
        assert_false(shape->kind == EVC_SOLID ? has_tunnelled(previous, current, *shape)
                                              : is_on_path(previous, current, *shape));
    }
    for (int i = 0; i < episode->info->observation_size; i++) {
        const evc_sense *sense = &episode->info->senses[i];
        assert_true(episode->observation[i] >= sense->low);
        assert_true(episode->observation[i] <= sense->high);
    }
    assert_true(isfinite(episode->reward));
    assert_true(scene->score >= 0);
}

TEST(random_options_give_no_tunnelling_and_bounded_observations) {
    evc_stream stream = evc_stream_open(3, 0, 0, 0);
    double coins = 0;
    for (int accepted = 0; accepted < 600;) {
        label_case("option set %d", accepted);
        env_fixture episode;
        if (!open_with_random_options(&stream, &episode)) {
            continue;
        }
        accepted++;
        for (int tick = 0; tick < 3000; tick++) {
            evc_shape previous = get_fixture_scene(&episode)->shapes[0];
            bool near_edge = get_fixture_variable(&episode, "edge") - previous.left <
                             3 * get_fixture_variable(&episode, "speed");
            bool alive = step_fixture(&episode,
                                      evc_below(evc_stream_next(&stream), near_edge ? 2 : 60) == 0);
            assert_tick_invariants(&episode, previous);
            if (alive) {
                continue;
            }
            coins += get_fixture_variable(&episode, "coins");
            reset_fixture(&episode, evc_stream_next(&stream));
        }
        close_fixture(&episode);
    }
    clear_case_label();
    assert_true(coins > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(every_jump_has_its_leeway_and_every_platform_is_in_range,
                                  report_case_label),
        cmocka_unit_test_teardown(the_leeway_holds_under_other_physics, report_case_label),
        cmocka_unit_test(the_generator_is_pinned),
        cmocka_unit_test_teardown(random_options_give_no_tunnelling_and_bounded_observations,
                                  report_case_label),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
