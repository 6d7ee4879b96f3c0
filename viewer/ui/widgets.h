/* Buttons, dialogs, key legends and notices. */
#pragma once

#include "viewer/ui/screen.h"

constexpr int EVC_BUTTON_SIZE = 26;
constexpr int EVC_BUTTON_PITCH = 29;
constexpr int EVC_DIALOG_WIDTH = 256;
constexpr int EVC_KEY_ROW_HEIGHT = 22;

typedef enum evc_icon {
    EVC_ICON_PLAY,
    EVC_ICON_PAUSE,
    EVC_ICON_STEP,
    EVC_ICON_PREVIOUS,
    EVC_ICON_NEXT,
    EVC_ICON_SKIP,
    EVC_ICON_RESTART,
    EVC_ICON_MENU,
    EVC_ICON_SOUND,
    EVC_ICON_MUTED,
} evc_icon;

/* Makes a click on `area`, in the context's units, press `key`. Returns whether the pointer is over
 * it. */
bool evc_register_button(evc_screen *screen, evc_context *context, evc_area area, int key);
/* Each draws a button, and registers it with the screen so that a click on it presses `key`. */
void evc_draw_dialog_button(evc_screen *screen, evc_context *context, evc_area area, int key,
                            evc_colour colour, const char *label);
void evc_draw_footer_button(evc_screen *screen, evc_context *context, evc_area area, int key,
                            bool active, const char *label);
void evc_draw_icon_button(evc_screen *screen, evc_context *context, evc_area area, int key,
                          evc_icon icon);
/* Draws the mute and help buttons, aligned to `right`. Returns their left edge. */
double evc_draw_common_buttons(evc_screen *screen, evc_context *context, double right, double top);

/* Returns the scale of dialogs and notices, which is 1 for the narrowest game. */
double evc_get_dialog_zoom(const evc_viewport *viewport);

typedef struct evc_dialog_layout {
    double width; /* 0 selects EVC_DIALOG_WIDTH */
    double height;
    /* From 0 at the top of the game to 1 at its bottom. Where there is a panel below the game, the
     * dialog is at the bottom of that instead. */
    double alignment;
    double y_offset; /* added to the position, for animation */
} evc_dialog_layout;

/* Draws an empty dialog, scales the context to the dialog's units, and moves its origin to the
 * midpoint of the top edge. evc_restore_context undoes this. */
void evc_begin_dialog(const evc_screen *screen, evc_context *context, evc_dialog_layout layout);

constexpr int EVC_MAX_TEXT_LINES = 4;

typedef struct evc_wrapped_text {
    char lines[EVC_MAX_TEXT_LINES][160];
    int line_count;
} evc_wrapped_text;

/* Breaks `text` at spaces into lines of at most style.max_width. The last line takes any excess. */
evc_wrapped_text evc_wrap_text(evc_text_style style, const char *text);
/* Draws key caps and their descriptions in a dialog. Returns the bottom edge. */
double evc_draw_key_legend(evc_context *context, const evc_key_help *rows, double top,
                           bool pressed);
/* Draws one line of text over the game, at `y_fraction` of its height. */
void evc_draw_notice(const evc_screen *screen, evc_context *context, double y_fraction,
                     const char *text);
void evc_draw_help_overlay(evc_screen *screen, evc_context *context);

constexpr size_t EVC_GAME_TITLE_SIZE = 48;

/* Converts a name such as "minatar-space-invaders" to "Space invaders". */
void evc_format_game_title(const evc_game *game, char title[EVC_GAME_TITLE_SIZE]);
