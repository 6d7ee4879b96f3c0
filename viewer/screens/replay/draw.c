/* Draws the replay screen and its notices. */
#include "viewer/playback/bindings.h"
#include "viewer/screens/replay/curve.h"
#include "viewer/screens/replay/screen.h"
#include "viewer/ui/widgets.h"

#include <inttypes.h>

static void draw_controls_dialog(const evc_replay_screen *screen, evc_context *context) {
    evc_controls_help help;
    evc_describe_controls(screen->base.viewport.game, &help);
    double height = 56 + EVC_KEY_ROW_HEIGHT * help.row_count;
    evc_begin_dialog(&screen->base, context,
                     (evc_dialog_layout){.height = height, .alignment = 0.9});
    evc_draw_text(
        context, 0, 25,
        (evc_text_style){.size = 13, .colour = EVC_INK, .align = EVC_CENTRE, .bold = true},
        "Your turn");
    evc_draw_key_legend(context, help.rows, 42, false);
    evc_restore_context(context);
}

static const char *format_current_score(const evc_replay_screen *screen,
                                        char text[EVC_SCORE_TEXT_SIZE]) {
    const evc_episode_playback *leader = evc_group_get_leader(&screen->model->group);
    return evc_format_score(screen->base.viewport.game, evc_show_standing(leader->show).score,
                            text);
}

static void draw_notices(evc_replay_screen *screen, evc_context *context) {
    static const char *const result_names[] = {
        [EVC_RESULT_UNFINISHED] = "Truncated", [EVC_RESULT_SUCCESS] = "Success",
        [EVC_RESULT_GOAL] = "Goal reached",    [EVC_RESULT_TIME_LIMIT] = "Time is up",
        [EVC_RESULT_LOSS] = "Game over",
    };
    char score[EVC_SCORE_TEXT_SIZE];
    char text[EVC_TITLE_SIZE] = "";
    if (screen->pending_generation &&
        screen->loading_ticks > screen->base.viewport.game->ticks_per_second / 5) {
        snprintf(text, sizeof text, "Computing generation %" PRId64 "…",
                 screen->pending_generation);
    } else if (*screen->notice) {
        snprintf(text, sizeof text, "%s", screen->notice);
    } else if (screen->feed.update && !screen->model->generation) {
        snprintf(text, sizeof text, "Training the first generation");
    } else if (evc_replay_screen_is_at_end(screen)) {
        snprintf(text, sizeof text, "%s · score %s",
                 result_names[evc_playback_get_result(evc_group_get_leader(&screen->model->group))],
                 format_current_score(screen, score));
    } else if (screen->awaiting_first_input) {
        draw_controls_dialog(screen, context);
    }
    if (*text) {
        evc_draw_notice(&screen->base, context, 0.42, text);
    }
}

evc_status evc_replay_screen_draw(evc_screen *base) {
    evc_replay_screen *screen = (evc_replay_screen *)base;
    evc_viewport *viewport = &base->viewport;
    evc_playback_group *group = &screen->model->group;
    char caption[EVC_CAPTION_SIZE] = "";
    evc_viewport_capture(viewport, group);
    if (screen->manual_control && evc_playback_needs_action(group->episodes)) {
        evc_set_aim_angle(group->env, &viewport->scene, screen->controls.aim);
    }
    if (!evc_replay_format_caption(screen->model, caption) && screen->has_selected_generation &&
        screen->model->generation) {
        snprintf(caption, sizeof caption, "generation %" PRId64, screen->model->generation);
    }
    EVC_TRY(evc_viewport_draw(viewport, group, caption));
    evc_context *context = evc_viewport_begin_overlay(viewport);
    if (screen->manual_control) {
        evc_controls_draw_power_meter(&screen->controls, context);
    }
    draw_notices(screen, context);
    if (viewport->show_network) {
        evc_curve_draw(viewport, context, screen->model, evc_replay_screen_get_generation(screen));
        evc_replay_draw_input_help(screen, context);
    }
    evc_replay_draw_footer(screen, context);
    return evc_end_drawing(context);
}

/* The title is constant during playback, because window managers redraw it slowly. */
void evc_replay_screen_format_title(const evc_screen *base, char title[EVC_TITLE_SIZE]) {
    const evc_replay_screen *screen = (const evc_replay_screen *)base;
    const evc_playback_group *group = &screen->model->group;
    char player_name[EVC_TITLE_SIZE - 140];
    char state[64];
    evc_replay_format_player_name(screen->model, player_name, sizeof player_name);
    if (evc_replay_screen_is_at_end(screen)) {
        snprintf(state, sizeof state, "ended with %s",
                 format_current_score(screen, (char[EVC_SCORE_TEXT_SIZE]){}));
    } else if (screen->paused || screen->awaiting_first_input) {
        snprintf(state, sizeof state, "%s at tick %d",
                 screen->awaiting_first_input ? "your turn" : "paused", evc_group_get_frame(group));
    } else {
        snprintf(state, sizeof state, screen->manual_control ? "you play" : "playing");
    }
    snprintf(title, EVC_TITLE_SIZE, "%.40s - %s - %s - Evocade", base->viewport.game->name,
             player_name, state);
}
