/* Builds a game's key legend from the labels of its bindings. */
#include "base/array.h"
#include "viewer/playback/bindings.h"
#include "viewer/ui/controls.h"

#include <stdio.h>
#include <string.h>

static void add_row(evc_controls_help *help, const char *keys, const char *description) {
    if (help->row_count == EVC_MAX_CONTROL_HELP_ROWS) {
        return;
    }
    auto text = help->text[help->row_count];
    snprintf(text[0], sizeof text[0], "%s", keys);
    snprintf(text[1], sizeof text[1], "%s", description);
    help->rows[help->row_count++] = (evc_key_help){.keys = text[0], .description = text[1]};
}

/* `pointer_name` is "", or a key cap that precedes those of `buttons`. */
static void add_button_row(evc_controls_help *help, const char *pointer_name, uint32_t buttons,
                           const char *description) {
    static const struct {
        uint32_t button;
        const char *name;
    } key_caps[] = {
        {.button = EVC_BUTTON_LEFT, .name = "←"},
        {.button = EVC_BUTTON_RIGHT, .name = "→"},
        {.button = EVC_BUTTON_UP, .name = "↑"},
        {.button = EVC_BUTTON_DOWN, .name = "↓"},
        {.button = EVC_BUTTON_PRIMARY, .name = "Space"},
        {.button = EVC_BUTTON_SECONDARY, .name = "Z"},
    };
    char keys[sizeof help->text[0][0]];
    int length = snprintf(keys, sizeof keys, "%s", pointer_name);
    for (size_t i = 0; i < EVC_COUNT_OF(key_caps); i++) {
        if (buttons & key_caps[i].button) {
            length +=
                snprintf(keys + length, sizeof keys - (size_t)length, " %s", key_caps[i].name);
        }
    }
    add_row(help, keys, description);
}

static bool has_label(const evc_binding *binding, const char *label) {
    return binding->label && !strcmp(binding->label, label);
}

/* Returns the buttons of all bindings that share the label of `labelled`, or 0 if it is not the
 * first of them. */
static uint32_t collect_label_buttons(const evc_game *game, const evc_binding *labelled) {
    uint32_t buttons = 0;
    for (const evc_binding *binding = game->bindings; binding->name; binding++) {
        if (!has_label(binding, labelled->label)) {
            continue;
        }
        if (binding < labelled) {
            return 0;
        }
        buttons |= binding->buttons | binding->negative_buttons;
    }
    return buttons;
}

static void add_binding_rows(evc_controls_help *help, const evc_game *game,
                             const evc_binding *binding, uint32_t buttons) {
    const uint32_t vertical_buttons = buttons & (EVC_BUTTON_UP | EVC_BUTTON_DOWN);
    if (binding->mode == EVC_BIND_AIM) {
        add_button_row(help, "Mouse", vertical_buttons ? vertical_buttons : buttons,
                       binding->label);
    } else if (binding->mode == EVC_BIND_CHARGE) {
        char description[sizeof help->text[0][1]];
        snprintf(description, sizeof description, "release to %s", binding->label);
        add_button_row(help, "Button", buttons, "hold to charge");
        add_row(help, "", description);
    } else if (evc_get_bound_buttons(game) == EVC_BUTTON_PRIMARY) {
        add_row(help, "Space Click", binding->label);
    } else {
        add_button_row(help, "", buttons, binding->label);
    }
}

static void add_touch_row(evc_controls_help *help, const evc_game *game) {
    uint32_t buttons = evc_get_bound_buttons(game);
    if (evc_game_is_aimed(game)) {
        return;
    }
    if (buttons & EVC_BUTTON_DOWN) {
        add_row(help, "Touch",
                buttons & EVC_BUTTON_PRIMARY ? "edges move, centre is Space" : "edges move");
    } else if (buttons & (EVC_BUTTON_LEFT | EVC_BUTTON_RIGHT)) {
        add_row(help, "Touch",
                buttons & EVC_BUTTON_PRIMARY ? "sides move, top is Space" : "either side");
    }
}

void evc_describe_controls(const evc_game *game, evc_controls_help *help) {
    *help = (evc_controls_help){};
    if (game->bindings) {
        for (const evc_binding *binding = game->bindings; binding->name; binding++) {
            uint32_t buttons = binding->label ? collect_label_buttons(game, binding) : 0;
            if (buttons) {
                add_binding_rows(help, game, binding, buttons);
            }
        }
        add_touch_row(help, game);
    } else if (game->actions) {
        add_row(help, "← →", "first, last action");
        add_row(help, "Space", "second action");
        add_row(help, "1–9", "action by number");
    } else {
        add_row(help, "← → ↑ ↓", "steer");
    }
}
