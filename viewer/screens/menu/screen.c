#include "viewer/screens/menu/screen.h"
#include "viewer/ui/widgets.h"

#include <stdlib.h>

constexpr int PORTRAIT_WIDTH = 320;
constexpr int PORTRAIT_HEIGHT = 580;
constexpr int HEADER_HEIGHT = 40;
constexpr int FOOTER_HEIGHT = 38;
constexpr int MARGIN = 8;
constexpr int CARD_PADDING = 5;
constexpr int CARD_LABEL_HEIGHT = 24;
/* A thumbnail is the middle of an episode of at most this many steps of action 0. */
constexpr size_t THUMBNAIL_STEPS = 100;

typedef struct evc_menu_card {
    evc_scene scene;
    evc_renderer *renderer; /* for a thumbnail of `width` by `height` pixels */
    int width, height;
} menu_card;

static int get_column_count(const evc_menu_screen *screen) {
    return screen->base.viewport.portrait ? 3 : 5;
}

static void update_layout(evc_screen *base) {
    evc_game *canvas = &((evc_menu_screen *)base)->canvas;
    canvas->width = base->viewport.portrait ? PORTRAIT_WIDTH : EVC_MENU_WIDTH;
    canvas->height = (base->viewport.portrait ? PORTRAIT_HEIGHT : EVC_MENU_HEIGHT) - FOOTER_HEIGHT;
}

static evc_area get_card_area(const evc_menu_screen *screen, int index) {
    const int column_count = get_column_count(screen);
    const int row_count = (screen->card_count + column_count - 1) / column_count;
    const int row = index / column_count;
    const double column_pitch = (double)(screen->canvas.width - MARGIN) / column_count;
    const double row_pitch =
        (double)(screen->canvas.height - HEADER_HEIGHT + MARGIN - 2) / row_count;
    return (evc_area){MARGIN + (index % column_count) * column_pitch,
                      HEADER_HEIGHT + row * row_pitch, column_pitch - MARGIN, row_pitch - MARGIN};
}

/* ---- Drawing ---- */

static evc_status draw_thumbnail(evc_menu_screen *screen, int index) {
    menu_card *card = &screen->cards[index];
    const evc_game *game = card->scene.game;
    const evc_area area = get_card_area(screen, index);
    const double scale = fmin((area.width - 2 * CARD_PADDING) / game->width,
                              (area.height - CARD_PADDING - CARD_LABEL_HEIGHT) / game->height);
    const double width = scale * game->width;
    const double height = scale * game->height;
    const double top = area.top + (CARD_PADDING + area.height - CARD_LABEL_HEIGHT - height) / 2;
    const evc_image image = evc_viewport_get_image_part(
        &screen->base.viewport,
        (evc_area){area.left + (area.width - width) / 2, top, width, height});
    if (!card->renderer || image.width != card->width || image.height != card->height) {
        evc_renderer_destroy(card->renderer);
        card->width = image.width;
        card->height = image.height;
        EVC_TRY(evc_renderer_create(game, image.width, image.height, &card->renderer));
    }
    return evc_render(card->renderer, &card->scene, nullptr, image);
}

static void draw_card(evc_menu_screen *screen, evc_context *context, int index) {
    const evc_area area = get_card_area(screen, index);
    const bool is_focused = index == screen->focused_index;
    evc_register_button(&screen->base, context, area, EVC_KEY_GAME + index);
    evc_add_rounded_rectangle(context, area.left, area.top, area.width, area.height, 8);
    evc_fill_path(context, is_focused ? EVC_GOLD : evc_blend_colours(EVC_NIGHT, EVC_MIST, 0.18));
    char title[EVC_GAME_TITLE_SIZE];
    evc_format_game_title(screen->cards[index].scene.game, title);
    const evc_text_style style = {.size = 8,
                                  .colour = is_focused ? EVC_INK : EVC_WHITE,
                                  .align = EVC_CENTRE,
                                  .bold = true,
                                  .max_width = area.width - 6};
    const evc_wrapped_text text = evc_wrap_text(style, title);
    const double centre_y = area.top + area.height - CARD_LABEL_HEIGHT / 2.0;
    for (int i = 0; i < text.line_count; i++) {
        evc_draw_text(context, area.left + area.width / 2,
                      centre_y + 10.5 * (i - (text.line_count - 1) / 2.0), style, text.lines[i]);
    }
}

static void draw_footer(evc_menu_screen *screen, evc_context *context) {
    evc_viewport_begin_footer(&screen->base.viewport, context);
    const double right =
        evc_draw_common_buttons(&screen->base, context, screen->canvas.width - MARGIN, 6);
    const evc_text_style style = {.size = 8, .colour = EVC_MIST, .max_width = right - 3 * MARGIN};
    const evc_wrapped_text text = evc_wrap_text(style, evc_game_at(screen->focused_index)->summary);
    for (int i = 0; i < text.line_count; i++) {
        evc_draw_text(context, MARGIN + 2,
                      FOOTER_HEIGHT / 2.0 + 12 * (i - (text.line_count - 1) / 2.0), style,
                      text.lines[i]);
    }
}

static evc_status draw_screen(evc_screen *base) {
    evc_menu_screen *screen = (evc_menu_screen *)base;
    evc_context *context = evc_viewport_begin_overlay(&base->viewport);
    evc_fill_rectangle(context, 0, 0, 2 * screen->canvas.width, 2 * screen->canvas.height,
                       EVC_NIGHT);
    evc_draw_text(
        context, screen->canvas.width / 2.0, HEADER_HEIGHT / 2.0,
        (evc_text_style){.size = 15, .colour = EVC_GOLD, .align = EVC_CENTRE, .bold = true},
        "Choose a game");
    for (int i = 0; i < screen->card_count; i++) {
        draw_card(screen, context, i);
    }
    draw_footer(screen, context);
    EVC_TRY(evc_end_drawing(context));
    for (int i = 0; i < screen->card_count; i++) {
        EVC_TRY(draw_thumbnail(screen, i));
    }
    return EVC_OK;
}

static void format_title(const evc_screen *base, char title[EVC_TITLE_SIZE]) {
    snprintf(title, EVC_TITLE_SIZE, "Choose a game: %s - Evocade",
             evc_game_at(((const evc_menu_screen *)base)->focused_index)->name);
}

/* ---- Input ---- */

static void move_focus(evc_menu_screen *screen, int key) {
    const int column_step = (key == EVC_KEY_RIGHT) - (key == EVC_KEY_LEFT);
    const int row_step = (key == EVC_KEY_DOWN) - (key == EVC_KEY_UP);
    const int index = screen->focused_index + column_step + row_step * get_column_count(screen);
    if (index >= 0 && index < screen->card_count) {
        screen->focused_index = index;
    }
}

static evc_status handle_input(evc_screen *base, const evc_input *input) {
    evc_menu_screen *screen = (evc_menu_screen *)base;
    for (int i = 0; input->kind == EVC_POINTER_MOVED && i < screen->card_count; i++) {
        if (evc_area_contains(get_card_area(screen, i), input->x, input->y)) {
            screen->focused_index = i;
        }
    }
    if (input->kind == EVC_KEY_PRESSED || input->kind == EVC_KEY_REPEATED) {
        move_focus(screen, input->key);
    }
    if (input->kind != EVC_KEY_PRESSED) {
        return EVC_OK;
    }
    const bool is_card =
        input->key >= EVC_KEY_GAME && input->key < EVC_KEY_GAME + screen->card_count;
    if (is_card) {
        screen->focused_index = input->key - EVC_KEY_GAME;
    }
    if (is_card || input->key == '\r' || input->key == ' ') {
        screen->selected_game = evc_game_at(screen->focused_index);
    }
    base->quit_requested = screen->selected_game || input->key == EVC_KEY_ESCAPE;
    return EVC_OK;
}

static double get_tick_rate(const evc_screen *) {
    return 0;
}

static const evc_key_help key_help[] = {
    {.keys = "← → ↑ ↓", .description = "select"},
    {.keys = "Enter Click", .description = "play"},
    {},
};

static const evc_screen_vtable vtable = {
    .handle_input = handle_input,
    .get_tick_rate = get_tick_rate,
    .draw = draw_screen,
    .format_title = format_title,
    .update_layout = update_layout,
    .key_help = key_help,
};

/* ---- Creation ---- */

static evc_status capture_scene(evc_playback_group *group, evc_scene *scene) {
    const evc_action actions[THUMBNAIL_STEPS] = {{.controls = {}}};
    EVC_TRY(evc_group_add_action_log(group, actions, THUMBNAIL_STEPS));
    EVC_TRY(evc_group_measure_episode(group));
    const int end_frame = group->final_standing.outcome == EVC_LOST ? group->final_standing.steps
                                                                    : group->frame_count;
    EVC_TRY(evc_group_seek(group, end_frame / 2));
    evc_playback_get_scene(evc_group_get_leader(group), scene);
    return EVC_OK;
}

static evc_status init_card(menu_card *card, const evc_game *game) {
    evc_env *env;
    EVC_TRY(evc_env_create(game, nullptr, &env));
    evc_playback_group group = {.env = env, .seed = 1};
    const evc_status status = capture_scene(&group, &card->scene);
    evc_group_clear(&group);
    evc_env_destroy(env);
    return status;
}

static evc_status init_screen(evc_menu_screen *screen) {
    screen->base.vtable = &vtable;
    screen->base.viewport.game = &screen->canvas;
    screen->base.viewport.footer_height = FOOTER_HEIGHT;
    screen->canvas.name = "menu";
    update_layout(&screen->base);
    int game_count = 1;
    while (evc_game_at(game_count)) {
        game_count++;
    }
    screen->cards = calloc((size_t)game_count, sizeof *screen->cards);
    if (!screen->cards) {
        return evc_out_of_memory();
    }
    screen->card_count = game_count;
    for (int i = 0; i < game_count; i++) {
        EVC_TRY(init_card(&screen->cards[i], evc_game_at(i)));
    }
    return EVC_OK;
}

evc_status evc_menu_screen_create(evc_menu_screen **screen) {
    *screen = calloc(1, sizeof **screen);
    return *screen ? init_screen(*screen) : evc_out_of_memory();
}

void evc_menu_screen_destroy(evc_menu_screen *screen) {
    if (!screen) {
        return;
    }
    for (int i = 0; i < screen->card_count; i++) {
        evc_renderer_destroy(screen->cards[i].renderer);
    }
    free(screen->cards);
    evc_viewport_free(&screen->base.viewport);
    free(screen);
}
