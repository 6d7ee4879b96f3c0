/* Properties of the platformer over many levels and options. */
#include "env/core/batch.h"
#include "env/games/platformer/platformer.h"
#include "tests/games/case_label.h"
#include "tests/support/env_fixture.h"

typedef struct entity_list {
    int count;
    entity entities[MAX_ENTITIES];
} entity_list;

static const platformer_state *get_state(const env_fixture *episode) {
    return evc_block_get_state(episode->batch->blocks);
}

/* Lists all remaining entities of the level, independently of the collision cache. */
static void list_level(const env_fixture *episode, entity_list *all) {
    const platformer_config *config = episode->env->config;
    box whole_level = {0, -MAX_COORDINATE, MAX_COORDINATE, MAX_COORDINATE};
    all->count =
        list_entities(config, get_state(episode), 0, whole_level, all->entities, MAX_ENTITIES);
}

/* Checks a generated level against its options. Returns the bit mask of its entity kinds. */
static uint32_t check_generated_level(const env_fixture *episode) {
    static entity_list all;
    const generator_config *expected =
        &((const platformer_config *)episode->env->config)->generator;
    list_level(episode, &all);
    const entity *floor = all.entities;
    uint32_t kinds = 0;
    int gaps = 0;
    assert_near(floor->box.top, get_fixture_variable(episode, "y"), 0);
    for (const entity *object = all.entities + 1; object < all.entities + all.count; object++) {
        kinds |= 1u << object->kind;
        if (object->kind == SPIKES) {
            assert_true(object->box.left - floor->box.left >= expected->spike_margin);
            assert_true(floor->box.right - object->box.right >= expected->spike_margin);
        }
        if (object->kind > LIFT) {
            continue;
        }
        float gap = object->box.left - fabsf(object->amplitude) - floor->box.right -
                    fabsf(floor->amplitude);
        assert_in_range(gap, expected->gap_min, expected->gap_max);
        assert_true(fabsf(object->box.top - floor->box.top) <= expected->rise);
        assert_false(object->kind == LIFT && floor->kind == LIFT);
        floor = object;
        gaps++;
    }
    assert_true(gaps >= expected->jumps);
    assert_int_equal(all.entities[all.count - 1].kind, FLAG);
    assert_true(all.entities[all.count - 1].box.left >= expected->screens * WIDTH);
    return kinds;
}

TEST(generated_levels_respect_options_and_only_hard_has_lifts) {
    static const char *const difficulties[] = {"difficulty=easy", "difficulty=normal",
                                               "difficulty=hard"};
    for (size_t i = 0; i < EVC_COUNT_OF(difficulties); i++) {
        env_fixture episode = open_fixture("platformer", EVC_PAIRS(difficulties[i]), 0);
        uint32_t kinds = 0;
        for (uint64_t seed = 0; seed < 1000; seed++) {
            label_case("%s, seed %d", difficulties[i], (int)seed);
            reset_fixture(&episode, seed);
            kinds |= check_generated_level(&episode);
        }
        clear_case_label();
        assert_int_equal(kinds, 0x3f & ~(i < 2 ? 1u << LIFT : 0));
        close_fixture(&episode);
    }
}

TEST(a_normal_level_is_four_screens_and_eight_jumps_long) {
    env_fixture episode = open_fixture("platformer", nullptr, 0);
    assert_string_equal(evc_pairs_get(episode.info->settings, "screens"), "4");
    assert_string_equal(evc_pairs_get(episode.info->settings, "jumps"), "8");
    close_fixture(&episode);
}

/* 12t - t(t - 1)/4 is last above 80 at t = 41, and the first of those ticks is on the ground. */
TEST(gaps_shrink_to_what_the_hero_can_jump) {
    env_fixture episode = open_fixture("platformer", EVC_PAIRS("momentum=false"), 0);
    assert_near(((const platformer_config *)episode.env->config)->generator.gap_max, 4 + 40 * 2, 0);
    close_fixture(&episode);
}

TEST(zero_lift_speed_disables_lifts) {
    env_fixture episode =
        open_fixture("platformer", EVC_PAIRS("difficulty=hard", "lift_speed=0"), 0);
    assert_false(check_generated_level(&episode) & 1u << LIFT);
    close_fixture(&episode);
}

TEST(level_is_independent_of_the_hero_position) {
    static entity_list first, later;
    env_fixture episode =
        open_fixture("platformer", EVC_PAIRS("difficulty=hard", "hero_height=8"), 3);
    list_level(&episode, &first);
    static const double positions[] = {3900, 1000, 2500, 20};
    for (size_t i = 0; i < EVC_COUNT_OF(positions); i++) {
        label_case("x = %g", positions[i]);
        set_fixture_variable(&episode, "x", positions[i]);
        set_fixture_variable(&episode, "y", 0);
        assert_true(step_fixture(&episode, 0));
        list_level(&episode, &later);
        assert_int_equal(later.count, first.count);
        assert_memory_equal(later.entities, first.entities, (size_t)first.count * sizeof(entity));
    }
    clear_case_label();
    close_fixture(&episode);
}

/* Steps once, and checks the result by brute force against every entity. Returns the contact count.
 */
static int step_and_check_contacts(env_fixture *episode, int32_t action) {
    static entity_list all;
    const platformer_config *config = episode->env->config;
    const platformer_state *state = get_state(episode);
    list_level(episode, &all);
    float from_x = state->x[0], from_y = state->y[0];
    int coins = state->coins[0], contacts = 0;
    step_fixture(episode, action);
    float x = state->x[0], y = state->y[0];
    box body = {x - config->half_width, fminf(from_y, y) - config->hero_height,
                x + config->half_width, fmaxf(from_y, y)};
    bool supported = false, hurt = y >= DEAD_ZONE, won = false;
    for (const entity *object = all.entities; object < all.entities + all.count; object++) {
        box bounds = get_current_box(state, 0, object);
        float overlap_x = fminf(body.right - bounds.left, bounds.right - body.left);
        if (object->kind <= LIFT) {
            assert_false(overlap_x > 0.01f && from_y <= bounds.top && y > bounds.top);
            supported |= overlap_x > -0.01f && y == bounds.top;
            continue;
        }
        assert_false(from_x + config->half_width <= bounds.left && body.left >= bounds.right);
        assert_false(from_x - config->half_width >= bounds.right && body.right <= bounds.left);
        if (!boxes_overlap(body, bounds)) {
            continue;
        }
        contacts++;
        coins += object->kind == COIN;
        hurt |= object->kind == SPIKES;
        won |= object->kind == FLAG;
    }
    assert_true(supported || !state->on_ground[0]);
    assert_int_equal(state->coins[0], coins);
    assert_int_equal(episode->terminated, hurt || won);
    assert_int_equal(get_fixture_standing(episode).success, won && !hurt);
    return contacts;
}

static void set_random_grid(evc_stream *stream, evc_settings *settings) {
    enum { COLUMNS = 30, ROWS = 14, LINE = COLUMNS + 1 };
    static const char tiles[] = "###---~oooo^........................";
    char text[ROWS * LINE + 1] = "";
    for (int i = 0; i < ROWS * LINE; i++) {
        text[i] = i % LINE == COLUMNS ? '\n' : tiles[evc_stream_next(stream) % strlen(tiles)];
    }
    text[LINE + 10] = 'S';
    text[2 * LINE + 10] = '#';
    text[8 * LINE + 20] = 'F';
    assert_ok(evc_settings_set(settings, "level_text", text));
}

static int run_random_actions(env_fixture *episode, evc_stream *stream) {
    int contacts = 0;
    for (int32_t tick = 0, action = 0; tick < 400; tick++) {
        /* Actions repeat and are biased to the right, so that the hero gains speed and covers the
         * level. */
        if (evc_stream_next(stream) % 8 == 0) {
            action = "012345225"[evc_stream_next(stream) % 9] - '0';
        }
        contacts += step_and_check_contacts(episode, action);
        for (int i = 0; i < episode->info->observation_size; i++) {
            assert_true(episode->observation[i] >= episode->info->senses[i].low);
            assert_true(episode->observation[i] <= episode->info->senses[i].high);
        }
        assert_true(isfinite(episode->reward));
        if (episode->terminated) {
            reset_fixture(episode, evc_stream_next(stream));
        }
    }
    return contacts;
}

TEST(random_options_give_no_tunnelling_and_bounded_observations) {
    const evc_game *game;
    assert_ok(evc_game_find("platformer", &game));
    evc_stream stream = evc_stream_open(1, EVC_FOR_SOLVER, 0, 0);
    int contacts[2] = {};
    for (int trial = 0; trial < 1200; trial++) {
        label_case("trial %d", trial);
        evc_settings settings = {};
        evc_env *env;
        if (trial % 8 > 1) {
            settings = sample_options(game->options, &stream);
        }
        if (trial % 2) {
            set_random_grid(&stream, &settings);
        }
        if (evc_env_create(game, evc_settings_pairs(&settings), &env) == EVC_OK) {
            env_fixture episode =
                open_fixture("platformer", evc_settings_pairs(&settings), (uint64_t)trial);
            contacts[trial % 2] += run_random_actions(&episode, &stream);
            close_fixture(&episode);
        }
        evc_env_destroy(env);
        evc_settings_free(&settings);
    }
    clear_case_label();
    assert_true(contacts[0] > 500);
    assert_true(contacts[1] > 5000);
}

TEST(invalid_generator_options_are_rejected) {
    evc_env *env;
    assert_fails(evc_env_open("platformer", EVC_PAIRS("width_min=300"), &env), EVC_BAD_ARGUMENT,
                 "width_max must not be less");
    assert_fails(evc_env_open("platformer", EVC_PAIRS("gap_max=50"), &env), EVC_BAD_ARGUMENT,
                 "gap_max must not be less");
    assert_fails(evc_env_open("platformer", EVC_PAIRS("screens=100"), &env), EVC_BAD_ARGUMENT,
                 "at most 85 platforms");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(generated_levels_respect_options_and_only_hard_has_lifts,
                                  report_case_label),
        cmocka_unit_test(a_normal_level_is_four_screens_and_eight_jumps_long),
        cmocka_unit_test(gaps_shrink_to_what_the_hero_can_jump),
        cmocka_unit_test(zero_lift_speed_disables_lifts),
        cmocka_unit_test_teardown(level_is_independent_of_the_hero_position, report_case_label),
        cmocka_unit_test_teardown(random_options_give_no_tunnelling_and_bounded_observations,
                                  report_case_label),
        cmocka_unit_test(invalid_generator_options_are_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
