/* Draws the play screen and its footer. */
#include "viewer/playback/bindings.h"
#include "viewer/screens/play/screen.h"
#include "viewer/ui/widgets.h"

constexpr int MARGIN = 8;

static void draw_footer_score(const evc_play_screen *screen, evc_context *context, double left,
                              double right, double y) {
    const evc_game *game = screen->config.game;
    const evc_text_style style = {.size = 11,
                                  .colour = EVC_WHITE,
                                  .align = EVC_CENTRE,
                                  .bold = true,
                                  .max_width = right - left - 12};
    const double x = (left + right) / 2;
    char score[EVC_SCORE_TEXT_SIZE];
    char text[48] = "";
    if (screen->level) {
        snprintf(text, sizeof text, "%d in all", evc_play_get_campaign_total(screen));
        evc_paint_coin(context, x - evc_measure_text_width(style, text) / 2 - 14, y, 9);
    } else if (evc_play_has_opponent(screen)) {
        const double opponent_score = screen->state == EVC_PLAY_OVER
                                          ? screen->opponent_score
                                          : evc_show_standing(screen->group.episodes[1].show).score;
        snprintf(text, sizeof text, "Agent %s", evc_format_score(game, opponent_score, score));
    } else if (!isnan(screen->best_score)) {
        snprintf(text, sizeof text, "Best %s", evc_format_score(game, screen->best_score, score));
    }
    evc_draw_text(context, x, y, style, text);
}

static void draw_footer(evc_play_screen *screen, evc_context *context) {
    evc_screen *base = &screen->base;
    evc_area area = {MARGIN, 6, EVC_BUTTON_SIZE, EVC_BUTTON_SIZE};
    evc_viewport_begin_footer(&base->viewport, context);
    const double right = evc_draw_common_buttons(
        base, context, evc_viewport_get_footer_width(&base->viewport) - MARGIN, area.top);
    if (screen->config.has_menu || (screen->level_count && screen->state != EVC_PLAY_MENU)) {
        evc_draw_icon_button(base, context, area, EVC_KEY_ESCAPE, EVC_ICON_MENU);
        area.left += EVC_BUTTON_PITCH;
    }
    if (screen->state == EVC_PLAY_MENU) {
        return;
    }
    if (!screen->level_count && screen->state != EVC_PLAY_OVER) {
        evc_draw_icon_button(base, context, area, 'p',
                             screen->state == EVC_PLAY_PAUSED ? EVC_ICON_PLAY : EVC_ICON_PAUSE);
    }
    area.left += screen->level_count ? 0 : EVC_BUTTON_PITCH;
    evc_draw_icon_button(base, context, area, 'r', EVC_ICON_RESTART);
    draw_footer_score(screen, context, area.left + area.width, right, area.top + area.height / 2);
}

/* Animates the background, and an airborne hero, while the episode has not started. */
static void animate_idle_scene(const evc_play_screen *screen, evc_scene *scene) {
    scene->frame += screen->tick_count - evc_group_get_frame(&screen->group);
    if (screen->state != EVC_PLAY_READY || !evc_has_airborne_hero(scene->game)) {
        return;
    }
    for (evc_sprite *sprite = scene->sprites; sprite < scene->sprites + scene->sprite_count;
         sprite++) {
        if (sprite->hero) {
            sprite->y += 4 * sinf(6 * (float)evc_play_get_state_seconds(screen));
        }
    }
}

evc_status evc_play_screen_draw(evc_screen *base) {
    evc_play_screen *screen = (evc_play_screen *)base;
    evc_viewport *viewport = &base->viewport;
    const evc_game *game = viewport->game;
    evc_viewport_capture(viewport, &screen->group);
    animate_idle_scene(screen, &viewport->scene);
    if (evc_playback_needs_action(screen->group.episodes)) {
        evc_set_aim_angle(screen->group.env, &viewport->scene, screen->controls.aim);
    }
    viewport->layers &= ~(unsigned)EVC_LAYER_SCORE;
    if (screen->state >= EVC_PLAY_RUNNING) {
        viewport->layers |= EVC_LAYER_SCORE;
    }
    EVC_TRY(evc_viewport_draw(viewport, &screen->group, nullptr));
    evc_context *context = evc_viewport_begin_overlay(viewport);
    evc_controls_draw_power_meter(&screen->controls, context);
    if (screen->flash_ticks) {
        evc_fill_rectangle(
            context, 0, 0, game->width, game->height,
            evc_fade_colour(EVC_WHITE, 3.2 * screen->flash_ticks / game->ticks_per_second));
    }
    if (screen->state == EVC_PLAY_RUNNING) {
        evc_draw_touch_pads(game, context, evc_viewport_get_panel_area(viewport));
    }
    evc_play_draw_dialog(screen, context);
    draw_footer(screen, context);
    return evc_end_drawing(context);
}

void evc_play_screen_format_title(const evc_screen *base, char title[EVC_TITLE_SIZE]) {
    static const char *const state_names[] = {"Menu", "Ready", "Playing", "Paused"};
    const evc_play_screen *screen = (const evc_play_screen *)base;
    const char *state_name = screen->controls.charging        ? "Charging"
                             : screen->state == EVC_PLAY_OVER ? evc_play_get_result_heading(screen)
                                                              : state_names[screen->state];
    char level_text[32] = "";
    char best_text[48] = "";
    if (screen->level) {
        snprintf(level_text, sizeof level_text, " level %d", screen->level);
    }
    if (!isnan(screen->best_score)) {
        snprintf(best_text, sizeof best_text, " - best %s",
                 evc_format_score(base->viewport.game, screen->best_score,
                                  (char[EVC_SCORE_TEXT_SIZE]){}));
    }
    snprintf(title, EVC_TITLE_SIZE, "%.40s%s - %s%s - Evocade", base->viewport.game->name,
             level_text, state_name, best_text);
}
