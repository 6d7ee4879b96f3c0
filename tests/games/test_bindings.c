/* The input bindings of every built-in game are consistent with its actions, controls and options.
 */
#include "tests/support/check.h"

#include <evocade/env.h>

static bool has_name(const char *const *names, const char *name) {
    for (; names && *names; names++) {
        if (strcmp(*names, name) == 0) {
            return true;
        }
    }
    return false;
}

static bool has_binding(const evc_game *game, const char *name) {
    for (const evc_binding *binding = game->bindings; binding && binding->name; binding++) {
        if (strcmp(binding->name, name) == 0) {
            return true;
        }
    }
    return false;
}

static void check_aim(const evc_game *game, const evc_aim *aim) {
    const char *const options[] = {aim->pivot_x, aim->pivot_y, aim->angle_min, aim->angle_max};
    for (size_t i = 0; i < EVC_COUNT_OF(options); i++) {
        if (!options[i] || !evc_option_find(game->options, options[i])) {
            fail_test("%s: field %zu of the aim is not an option name", game->name, i);
        }
    }
}

static void check_binding(const evc_game *game, const evc_binding *binding) {
    const bool is_action = binding->mode == EVC_BIND_HELD || binding->mode == EVC_BIND_PRESSED;
    if (!has_name(is_action ? game->actions : game->controls, binding->name)) {
        fail_test("%s has no %s named %s", game->name, is_action ? "action" : "control",
                  binding->name);
    }
    for (const evc_binding *other = game->bindings; is_action && other < binding; other++) {
        if (other->buttons == binding->buttons) {
            fail_test("%s: %s and %s have the same buttons", game->name, other->name,
                      binding->name);
        }
    }
    if (binding->mode == EVC_BIND_AIM) {
        check_aim(game, &binding->aim);
    }
}

TEST(every_action_and_control_has_a_binding) {
    for (int i = 0; evc_game_at(i); i++) {
        const evc_game *game = evc_game_at(i);
        const char *const *actions = game->minimal_actions ? game->minimal_actions : game->actions;
        const char *const *names = actions ? actions : game->controls;
        for (; *names; names++) {
            if (!has_binding(game, *names)) {
                fail_test("%s has no binding for %s", game->name, *names);
            }
        }
    }
}

TEST(every_binding_is_valid_and_unambiguous) {
    for (int i = 0; evc_game_at(i); i++) {
        const evc_game *game = evc_game_at(i);
        for (const evc_binding *binding = game->bindings; binding && binding->name; binding++) {
            check_binding(game, binding);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_action_and_control_has_a_binding),
        cmocka_unit_test(every_binding_is_valid_and_unambiguous),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
