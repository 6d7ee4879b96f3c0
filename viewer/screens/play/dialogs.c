/* Draws the play screen's dialogs. */
#include "viewer/playback/bindings.h"
#include "viewer/screens/play/screen.h"
#include "viewer/ui/widgets.h"

constexpr int SCORE_ROW_HEIGHT = 17;
constexpr int MENU_COLUMNS = 6;
constexpr int TEXT_WIDTH = EVC_DIALOG_WIDTH - 36;

static const evc_text_style caption_style = {
    .size = 8.5, .colour = 0x6F6585, .align = EVC_CENTRE, .max_width = TEXT_WIDTH};

bool evc_has_airborne_hero(const evc_game *game) {
    return evc_find_binding(game, EVC_BIND_PRESSED) &&
           evc_get_bound_buttons(game) == EVC_BUTTON_PRIMARY;
}

/* The dialog slides in from above, and overshoots slightly. */
static void begin_animated_dialog(const evc_play_screen *screen, evc_context *context,
                                  evc_dialog_layout layout) {
    double remaining = fmax(0, 1 - evc_play_get_state_seconds(screen) / 0.35);
    layout.y_offset = -240 * remaining * remaining * (2.2 * remaining - 1.2);
    evc_begin_dialog(&screen->base, context, layout);
}

/* The letters are displaced vertically by a travelling sine wave. */
static void draw_heading(const evc_play_screen *screen, evc_context *context, evc_colour colour,
                         const char *text) {
    evc_text_style style = {
        .size = 23, .colour = colour, .align = EVC_LEFT, .bold = true, .outlined = true};
    style.size *= fmin(1, TEXT_WIDTH / (1.1 * evc_measure_text_width(style, text)));
    double seconds = screen->tick_count / (double)screen->base.viewport.game->ticks_per_second;
    double gap = style.size * 0.2;
    double x = gap / 2;
    for (const char *c = text; *c; c++) {
        x -= (evc_measure_text_width(style, (char[]){*c, 0}) + gap) / 2;
    }
    for (int i = 0; text[i]; i++) {
        char letter[] = {text[i], 0};
        evc_draw_text(context, x, 32 + 2.2 * sin(5 * seconds - 0.7 * i), style, letter);
        x += evc_measure_text_width(style, letter) + gap;
    }
}

static void draw_game_name(const evc_play_screen *screen, evc_context *context) {
    char name[EVC_GAME_TITLE_SIZE];
    evc_format_game_title(screen->config.game, name);
    draw_heading(screen, context, EVC_GOLD, name);
}

static bool is_key_hint_pressed(const evc_play_screen *screen) {
    return fmod(evc_play_get_state_seconds(screen), 1) > 0.7;
}

/* A wide game gets two columns along its top edge, which leaves the level visible. */
static void draw_start_dialog(evc_play_screen *screen, evc_context *context) {
    constexpr double LINE_HEIGHT = 15;
    constexpr double BUTTON_HEIGHT = 32;
    const evc_game *game = screen->config.game;
    evc_controls_help help;
    evc_describe_controls(game, &help);
    const evc_wrapped_text summary =
        evc_wrap_text(caption_style, game->summary ? game->summary : "");
    const double title_height = 61 + LINE_HEIGHT * summary.line_count;
    const double keys_height = EVC_KEY_ROW_HEIGHT * help.row_count;
    constexpr double BANNER_WIDTH = 2 * EVC_DIALOG_WIDTH + 84;
    const bool is_banner =
        game->width > (BANNER_WIDTH + 16) * evc_get_dialog_zoom(&screen->base.viewport);
    evc_dialog_layout layout = {.height = title_height + keys_height + BUTTON_HEIGHT + 24,
                                .alignment = evc_has_airborne_hero(game) ? 0.75 : 0.1};
    if (is_banner) {
        layout = (evc_dialog_layout){.width = BANNER_WIDTH,
                                     .height = fmax(title_height + 4, keys_height + 16)};
    }
    begin_animated_dialog(screen, context, layout);
    evc_translate(context, is_banner ? (EVC_DIALOG_WIDTH - BANNER_WIDTH) / 2 : 0, 0);
    draw_game_name(screen, context);
    for (int i = 0; i < summary.line_count; i++) {
        evc_draw_text(context, 0, 63 + LINE_HEIGHT * i, caption_style, summary.lines[i]);
    }
    evc_translate(context, is_banner ? EVC_DIALOG_WIDTH - 20 : 0, 0);
    const double keys_top = is_banner ? (layout.height - keys_height) / 2 : title_height;
    const double bottom =
        evc_draw_key_legend(context, help.rows, keys_top, is_key_hint_pressed(screen));
    const evc_area button =
        is_banner ? (evc_area){134, (layout.height - BUTTON_HEIGHT) / 2, 80, BUTTON_HEIGHT}
                  : (evc_area){-55, bottom + 8, 110, BUTTON_HEIGHT};
    evc_draw_dialog_button(&screen->base, context, button, '\r', EVC_MINT, "Start");
    evc_restore_context(context);
}

static void draw_menu(evc_play_screen *screen, evc_context *context) {
    evc_controls_help help;
    evc_describe_controls(screen->config.game, &help);
    int row_count = (screen->level_count + MENU_COLUMNS - 1) / MENU_COLUMNS;
    begin_animated_dialog(
        screen, context,
        (evc_dialog_layout){.height = 136 + 34 * row_count + EVC_KEY_ROW_HEIGHT * help.row_count,
                            .alignment = 0.5});
    draw_game_name(screen, context);
    evc_draw_text(context, 0, 61, caption_style, "Collect the coins before your shots run out");
    double top = evc_draw_key_legend(context, help.rows, 71, is_key_hint_pressed(screen)) + 8;
    for (int i = 0; i < screen->level_count; i++) {
        int row = i / MENU_COLUMNS;
        char number[12];
        snprintf(number, sizeof number, "%d", i + 1);
        evc_area area = {-108 + 37 * (i % MENU_COLUMNS), top + 34 * row, 31, 27};
        evc_draw_dialog_button(&screen->base, context, area, EVC_KEY_LEVEL + i + 1, EVC_GOLD,
                               number);
    }
    top += 34 * row_count + 6;
    evc_draw_dialog_button(&screen->base, context, (evc_area){-108, top, 105, 34}, '\r', EVC_MINT,
                           "Campaign");
    evc_draw_dialog_button(&screen->base, context, (evc_area){3, top, 105, 34}, 'r', EVC_AZURE,
                           "Random");
    evc_restore_context(context);
}

static void draw_statistic(const evc_game *game, evc_context *context, double x, const char *label,
                           double value, evc_colour colour) {
    char number[EVC_SCORE_TEXT_SIZE];
    evc_format_score(game, value, number);
    evc_draw_text(context, x, 70, caption_style, label);
    evc_draw_text(
        context, x, 96,
        (evc_text_style){
            .size = 22, .colour = colour, .align = EVC_CENTRE, .bold = true, .max_width = 68},
        number);
}

int evc_play_get_campaign_total(const evc_play_screen *screen) {
    const evc_scene *scene = &screen->base.viewport.scene;
    bool lost = scene->ended && !scene->success;
    return screen->campaign_score + (lost ? 0 : (int)scene->score);
}

static void draw_statistics(const evc_play_screen *screen, evc_context *context) {
    bool has_third_column = screen->level || evc_play_has_opponent(screen);
    double pitch = has_third_column ? 76 : 100;
    double x = has_third_column ? -pitch : -pitch / 2;
    draw_statistic(screen->config.game, context, x, screen->level ? "Coins" : "Score",
                   evc_play_get_standing(screen).score, EVC_INK);
    draw_statistic(screen->config.game, context, x + pitch,
                   screen->is_new_best ? "New best!" : "Best", screen->best_score,
                   screen->is_new_best ? EVC_CORAL : EVC_INK);
    if (has_third_column) {
        draw_statistic(
            screen->config.game, context, x + 2 * pitch, screen->level ? "Total" : "Agent",
            screen->level ? evc_play_get_campaign_total(screen) : screen->opponent_score, EVC_INK);
    }
}

typedef struct result_text {
    const char *heading;
    const char *button_label;
    evc_colour colour;
} result_text;

static result_text get_result_text(const evc_play_screen *screen) {
    bool won = evc_play_get_standing(screen).success;
    if (evc_play_is_campaign_won(screen)) {
        return (result_text){.heading = "Victory!", .button_label = "Menu", .colour = EVC_GOLD};
    }
    if (!evc_game_is_aimed(screen->config.game)) {
        static const result_text texts[] = {
            [EVC_RESULT_UNFINISHED] = {.heading = ""},
            [EVC_RESULT_SUCCESS] = {.heading = "You win!", .colour = EVC_MINT},
            [EVC_RESULT_GOAL] = {.heading = "Goal reached", .colour = EVC_MINT},
            [EVC_RESULT_TIME_LIMIT] = {.heading = "Time is up", .colour = EVC_AZURE},
            [EVC_RESULT_LOSS] = {.heading = "Game over", .colour = EVC_CORAL},
        };
        result_text text = texts[evc_playback_get_result(evc_group_get_leader(&screen->group))];
        text.button_label = "Play again";
        return text;
    }
    return won ? (result_text){.heading = "Level won",
                               .button_label = screen->level ? "Next level" : "Play again",
                               .colour = EVC_MINT}
               : (result_text){.heading = "Out of shots",
                               .button_label = screen->level ? "Retry" : "Play again",
                               .colour = EVC_CORAL};
}

const char *evc_play_get_result_heading(const evc_play_screen *screen) {
    return get_result_text(screen).heading;
}

static void draw_leaderboard(const evc_play_screen *screen, evc_context *context, double top) {
    constexpr double RIGHT = TEXT_WIDTH / 2.0;
    const evc_score_list *list = &screen->leaderboard;
    int rank = 0;
    for (int i = 0; i < (int)list->count; i++) {
        const evc_score_row *row = &list->rows[i];
        const double y = top + SCORE_ROW_HEIGHT * (i + 0.5);
        evc_add_rounded_rectangle(context, -RIGHT, y - 7.5, TEXT_WIDTH, 15, 4);
        evc_fill_path(context, row->is_user ? evc_fade_colour(EVC_GOLD, 0.6)
                                            : evc_fade_colour(EVC_INK, 0.07));
        char text[sizeof row->player + 16];
        rank = i && row->score == row[-1].score ? rank : i + 1;
        snprintf(text, sizeof text, "%d", rank);
        evc_text_style style = {
            .size = 8, .colour = EVC_INK, .bold = row->is_user, .max_width = 136};
        evc_draw_text(context, 6 - RIGHT, y, style, text);
        snprintf(text, sizeof text, "%s%s", row->player, row->is_agent ? " (agent)" : "");
        evc_draw_text(context, 22 - RIGHT, y, style, text);
        style.align = EVC_RIGHT;
        style.max_width = 52;
        evc_draw_text(context, RIGHT - 6, y, style,
                      evc_format_score(screen->config.game, row->score, text));
    }
}

static void draw_falling_coins(const evc_play_screen *screen, evc_context *context) {
    const evc_game *game = screen->config.game;
    for (uint32_t i = 0; i < 40; i++) {
        evc_bits bits = evc_level_bits(0, i);
        double fall_distance = evc_play_get_state_seconds(screen) * evc_between(bits.a, 90, 220);
        double y = fmod(fall_distance - evc_between(bits.b, 0, 300), game->height + 30) - 15;
        evc_paint_coin(context, evc_between(bits.c, 0, game->width), y, evc_between(bits.d, 6, 12));
    }
}

static void draw_result_dialog(evc_play_screen *screen, evc_context *context) {
    result_text result = get_result_text(screen);
    if (evc_play_is_campaign_won(screen)) {
        draw_falling_coins(screen, context);
    }
    const double button_top = 126 + SCORE_ROW_HEIGHT * (double)screen->leaderboard.count;
    /* A goal is near the top of the scene, and must remain visible. */
    const bool reached_goal =
        evc_playback_get_result(evc_group_get_leader(&screen->group)) == EVC_RESULT_GOAL;
    begin_animated_dialog(
        screen, context,
        (evc_dialog_layout){.height = button_top + 64, .alignment = reached_goal ? 1 : 0.5});
    draw_heading(screen, context, result.colour, result.heading);
    draw_statistics(screen, context);
    draw_leaderboard(screen, context, 118);
    evc_draw_dialog_button(&screen->base, context, (evc_area){-65, button_top, 130, 34}, '\r',
                           EVC_GOLD, result.button_label);
    evc_draw_text(context, 0, button_top + 49, caption_style, "or press any key");
    evc_restore_context(context);
}

void evc_play_draw_dialog(evc_play_screen *screen, evc_context *context) {
    switch (screen->state) {
    case EVC_PLAY_MENU:
        draw_menu(screen, context);
        break;
    case EVC_PLAY_READY:
        draw_start_dialog(screen, context);
        break;
    case EVC_PLAY_PAUSED:
        evc_draw_notice(&screen->base, context, 0.42, "Paused");
        break;
    case EVC_PLAY_OVER:
        draw_result_dialog(screen, context);
        break;
    case EVC_PLAY_RUNNING:
        break;
    }
}
