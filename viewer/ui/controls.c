#include "viewer/ui/controls.h"
#include "viewer/playback/bindings.h"

#include <string.h>

/* The keys 1 to 9 use this flag and the next eight, above the EVC_BUTTON flags. */
constexpr uint32_t FIRST_DIGIT_BUTTON = 1 << 16;
constexpr int MAX_POWER = 100;
constexpr double AIM_STEP = 0.02;

static const evc_game *get_game(const evc_controls *controls) {
    return evc_env_describe(controls->env)->game;
}

uint32_t evc_get_bound_buttons(const evc_game *game) {
    uint32_t buttons = 0;
    for (const evc_binding *binding = game->bindings; binding && binding->name; binding++) {
        buttons |= binding->buttons | binding->negative_buttons;
    }
    return buttons;
}

/* ---- From input events to buttons ---- */

static uint32_t map_key(const evc_game *game, int key) {
    uint32_t bound_buttons = evc_get_bound_buttons(game);
    bool up_is_primary = bound_buttons & EVC_BUTTON_PRIMARY && !(bound_buttons & EVC_BUTTON_UP);
    switch (key) {
    case 'a':
    case EVC_KEY_LEFT:
        return EVC_BUTTON_LEFT;
    case 'd':
    case EVC_KEY_RIGHT:
        return EVC_BUTTON_RIGHT;
    case 'w':
    case EVC_KEY_UP:
        return up_is_primary ? EVC_BUTTON_PRIMARY : EVC_BUTTON_UP;
    case 's':
    case EVC_KEY_DOWN:
        return EVC_BUTTON_DOWN;
    case ' ':
        return EVC_BUTTON_PRIMARY;
    case 'z':
        return bound_buttons & EVC_BUTTON_SECONDARY;
    default:
        return key >= '1' && key <= '9' ? FIRST_DIGIT_BUTTON << (key - '1') : 0;
    }
}

/* Treats the image as a direction pad, whose centre is the primary button. The offsets are from
 * the centre, as fractions of the image's size. */
static uint32_t map_direction_pad(uint32_t bound_buttons, double x_offset, double y_offset) {
    if (bound_buttons & EVC_BUTTON_PRIMARY && fmax(fabs(x_offset), fabs(y_offset)) < 1 / 6.0) {
        return EVC_BUTTON_PRIMARY;
    }
    if (bound_buttons & EVC_BUTTON_LEFT && fabs(x_offset) > fabs(y_offset)) {
        return x_offset < 0 ? EVC_BUTTON_LEFT : EVC_BUTTON_RIGHT;
    }
    return y_offset < 0 ? EVC_BUTTON_UP : EVC_BUTTON_DOWN;
}

static uint32_t map_pointer(const evc_game *game, double x, double y) {
    uint32_t bound_buttons = evc_get_bound_buttons(game);
    double x_fraction = x / game->width;
    if (bound_buttons == EVC_BUTTON_PRIMARY || evc_game_is_aimed(game)) {
        return EVC_BUTTON_PRIMARY;
    }
    if (bound_buttons & EVC_BUTTON_DOWN) {
        return map_direction_pad(bound_buttons, x_fraction - 0.5, y / game->height - 0.5);
    }
    if (!(bound_buttons & EVC_BUTTON_PRIMARY)) {
        return x_fraction < 0.5 ? EVC_BUTTON_LEFT : EVC_BUTTON_RIGHT;
    }
    uint32_t side = x_fraction < 1 / 3.0   ? EVC_BUTTON_LEFT
                    : x_fraction > 2 / 3.0 ? EVC_BUTTON_RIGHT
                                           : 0;
    return side && y > game->height / 2.0 ? side : side | EVC_BUTTON_PRIMARY;
}

static evc_held_input *find_held_input(evc_controls *controls, const evc_input *input) {
    for (int i = 0; i < EVC_MAX_HELD_INPUTS; i++) {
        evc_held_input *held = &controls->held_inputs[i];
        if (held->buttons && held->key == input->key && held->pointer_id == input->pointer_id) {
            return held;
        }
    }
    return nullptr;
}

static void press_buttons(evc_controls *controls, const evc_input *input, uint32_t buttons) {
    controls->pressed_buttons |= buttons;
    evc_held_input *held = find_held_input(controls, input);
    for (int i = 0; !held && i < EVC_MAX_HELD_INPUTS; i++) {
        if (!controls->held_inputs[i].buttons) {
            held = &controls->held_inputs[i];
        }
    }
    if (held) {
        *held = (evc_held_input){
            .key = input->key, .pointer_id = input->pointer_id, .buttons = buttons};
    }
}

bool evc_controls_handle_input(evc_controls *controls, const evc_input *input) {
    uint32_t buttons = map_key(get_game(controls), input->key);
    if (evc_input_is_pointer(input)) {
        buttons = map_pointer(get_game(controls), input->x, input->y);
        controls->aim_follows_pointer = true;
        controls->pointer_x = input->x;
        controls->pointer_y = input->y;
    }
    if (evc_input_is_press(input) && buttons) {
        press_buttons(controls, input, buttons);
        return true;
    }
    evc_held_input *held = find_held_input(controls, input);
    if (held && input->kind == EVC_POINTER_MOVED) {
        held->buttons = buttons;
    }
    if (held && (input->kind == EVC_KEY_RELEASED || input->kind == EVC_POINTER_RELEASED)) {
        held->buttons = 0;
    }
    return false;
}

void evc_controls_release_all(evc_controls *controls) {
    memset(controls->held_inputs, 0, sizeof controls->held_inputs);
    controls->pressed_buttons = 0;
    controls->charging = false;
}

static uint32_t get_held_buttons(const evc_controls *controls) {
    uint32_t buttons = 0;
    for (int i = 0; i < EVC_MAX_HELD_INPUTS; i++) {
        buttons |= controls->held_inputs[i].buttons;
    }
    return buttons;
}

/* ---- Discrete actions ---- */

static uint32_t cancel_opposite_buttons(uint32_t buttons) {
    constexpr uint32_t HORIZONTAL = EVC_BUTTON_LEFT | EVC_BUTTON_RIGHT;
    constexpr uint32_t VERTICAL = EVC_BUTTON_UP | EVC_BUTTON_DOWN;
    if ((buttons & HORIZONTAL) == HORIZONTAL) {
        buttons &= ~HORIZONTAL;
    }
    if ((buttons & VERTICAL) == VERTICAL) {
        buttons &= ~VERTICAL;
    }
    return buttons;
}

static int32_t select_generic_action(uint32_t buttons, int action_count) {
    if (buttons & EVC_BUTTON_PRIMARY) {
        return 1 % action_count;
    }
    return buttons & EVC_BUTTON_RIGHT ? action_count - 1 : 0;
}

/* Applies the selection rule of evc_binding_mode. */
static int32_t select_discrete_action(const evc_controls *controls, uint32_t buttons) {
    const evc_env_info *info = evc_env_describe(controls->env);
    if (buttons >= FIRST_DIGIT_BUTTON) {
        return __builtin_ctz(buttons / FIRST_DIGIT_BUTTON) % info->action_count;
    }
    buttons = cancel_opposite_buttons(buttons);
    if (!info->game->bindings) {
        return select_generic_action(buttons, info->action_count);
    }
    int32_t action = controls->action_count % info->action_count;
    int max_button_count = -1;
    for (const evc_binding *binding = info->game->bindings; binding->name; binding++) {
        uint32_t active_buttons =
            binding->mode == EVC_BIND_PRESSED ? buttons & controls->pressed_buttons : buttons;
        int button_count = __builtin_popcount(binding->buttons);
        int target = evc_find_binding_target(controls->env, binding);
        if (target >= 0 && !(binding->buttons & ~active_buttons) &&
            button_count > max_button_count) {
            action = target;
            max_button_count = button_count;
        }
    }
    return action;
}

/* ---- Continuous controls ---- */

static float read_axis(uint32_t buttons, uint32_t negative_buttons, uint32_t positive_buttons) {
    return (float)(((buttons & positive_buttons) != 0) - ((buttons & negative_buttons) != 0));
}

/* A triangle wave between 1 and MAX_POWER, which changes by 1 in each tick. */
static int get_power(const evc_controls *controls) {
    constexpr int PERIOD = 2 * (MAX_POWER - 1);
    int phase = controls->charge_ticks % PERIOD;
    return 1 + (phase < MAX_POWER ? phase : PERIOD - phase);
}

static void update_aim(evc_controls *controls, float direction) {
    if (direction != 0) {
        controls->aim_follows_pointer = false;
    }
    double aim = controls->aim + AIM_STEP * direction;
    if (controls->aim_follows_pointer) {
        evc_aim_geometry geometry = evc_get_aim_geometry(controls->env);
        double angle =
            atan2(controls->pointer_y - geometry.pivot_y, controls->pointer_x - geometry.pivot_x);
        double range = geometry.max_angle - geometry.min_angle;
        aim = range > 0 ? 2 * (angle - geometry.min_angle) / range - 1 : 0;
    }
    controls->aim = (float)fmin(fmax(aim, -1), 1);
}

/* Returns whether the shot is released in this tick. */
static bool update_charge(evc_controls *controls, uint32_t charge_buttons) {
    bool is_held = get_held_buttons(controls) & charge_buttons;
    if (controls->charging) {
        controls->charge_ticks += is_held;
    } else if (is_held || controls->pressed_buttons & charge_buttons) {
        controls->charging = true;
        controls->charge_ticks = 0;
    }
    if (!controls->charging || is_held) {
        return false;
    }
    controls->charging = false;
    return true;
}

/* Returns false while the game must wait for a shot to be released. */
static bool read_continuous_controls(evc_controls *controls, uint32_t buttons, float *values) {
    const evc_game *game = get_game(controls);
    if (!game->bindings) {
        values[0] = read_axis(buttons, EVC_BUTTON_LEFT, EVC_BUTTON_RIGHT);
        values[1] = read_axis(buttons, EVC_BUTTON_UP, EVC_BUTTON_DOWN);
        return true;
    }
    bool is_ready = true;
    for (const evc_binding *binding = game->bindings; binding->name; binding++) {
        float value = read_axis(buttons, binding->negative_buttons, binding->buttons);
        if (binding->mode == EVC_BIND_AIM) {
            update_aim(controls, value);
            value = controls->aim;
        } else if (binding->mode == EVC_BIND_CHARGE) {
            is_ready = update_charge(controls, binding->buttons);
            value = 2.0f * (get_power(controls) - 1) / (MAX_POWER - 1) - 1;
        }
        int target = evc_find_binding_target(controls->env, binding);
        if (target >= 0) {
            values[target] = value;
        }
    }
    return is_ready;
}

/* Returns whether a step begins in this tick. */
static bool select_action(evc_controls *controls, evc_action *action) {
    uint32_t buttons = get_held_buttons(controls) | controls->pressed_buttons;
    if (!get_game(controls)->actions) {
        return read_continuous_controls(controls, buttons, action->controls);
    }
    action->choice = select_discrete_action(controls, buttons);
    controls->action_count++;
    return true;
}

evc_status evc_controls_tick_playback(evc_controls *controls, evc_episode_playback *playback,
                                      int32_t *events) {
    evc_action action = {.controls = {}};
    bool needs_action = evc_playback_needs_action(playback);
    bool has_action = needs_action && select_action(controls, &action);
    /* A press during skipped frames is buffered, but one during a shot is discarded. */
    if (needs_action || evc_game_is_aimed(get_game(controls))) {
        controls->pressed_buttons = 0;
    }
    return evc_playback_tick_manually(playback, has_action ? &action : nullptr, events);
}

void evc_controls_draw_power_meter(const evc_controls *controls, evc_context *context) {
    if (!controls->charging) {
        return;
    }
    constexpr double RADIUS = 24;
    evc_aim_geometry geometry = evc_get_aim_geometry(controls->env);
    double x = geometry.pivot_x + 32;
    double y = fmax(geometry.pivot_y - 90, 70);
    double fraction = (double)get_power(controls) / MAX_POWER;
    evc_add_circle(context, x, y, RADIUS + 3);
    evc_fill_outlined(context, evc_fade_colour(EVC_NIGHT, 0.8), EVC_WHITE, 1.5);
    evc_move_to(context, x, y);
    evc_add_arc(context, x, y, RADIUS, -M_PI_2, 2 * M_PI * fraction - M_PI_2);
    evc_fill_path(context, fraction < 0.5
                               ? evc_blend_colours(EVC_MINT, EVC_GOLD, 2 * fraction)
                               : evc_blend_colours(EVC_GOLD, EVC_CORAL, 2 * fraction - 1));
    char text[12];
    snprintf(text, sizeof text, "%d", get_power(controls));
    evc_text_style style = {
        .size = 14, .colour = EVC_WHITE, .align = EVC_CENTRE, .bold = true, .outlined = true};
    evc_draw_text(context, x, y, style, text);
}

static const char *get_button_label(const evc_game *game, uint32_t button) {
    if (button != EVC_BUTTON_PRIMARY) {
        return button == EVC_BUTTON_LEFT ? "←" : "→";
    }
    for (const evc_binding *binding = game->bindings; binding->name; binding++) {
        if (binding->buttons == button && binding->label) {
            return binding->label;
        }
    }
    return "";
}

void evc_draw_touch_pads(const evc_game *game, evc_context *context, evc_area area) {
    /* Every zone boundary of map_pointer is at a multiple of a sixth of the width. */
    constexpr int COLUMN_COUNT = 6;
    if (area.height <= 0 || evc_game_is_aimed(game) ||
        evc_get_bound_buttons(game) & EVC_BUTTON_DOWN) {
        return;
    }
    const double column_width = area.width / COLUMN_COUNT;
    const double margin = area.width / 64;
    for (int first = 0; first < COLUMN_COUNT;) {
        const uint32_t button = map_pointer(game, (first + 0.5) * column_width, area.top);
        int end = first + 1;
        while (end < COLUMN_COUNT &&
               map_pointer(game, (end + 0.5) * column_width, area.top) == button) {
            end++;
        }
        const double width = (end - first) * column_width - 2 * margin;
        const double left = first * column_width + margin;
        evc_add_rounded_rectangle(context, left, area.top + 2 * margin, width,
                                  area.height - 3 * margin, 3 * margin);
        evc_fill_path(context, evc_blend_colours(EVC_NIGHT, EVC_MIST, 0.12));
        const evc_text_style style = {.size = 4 * margin,
                                      .colour = EVC_MIST,
                                      .align = EVC_CENTRE,
                                      .bold = true,
                                      .max_width = width - 2 * margin};
        evc_draw_text(context, left + width / 2, area.top + area.height / 2, style,
                      get_button_label(game, button));
        first = end;
    }
}
