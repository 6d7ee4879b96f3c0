/* The screen on which the user selects a built-in game. */
#pragma once

#include "viewer/ui/screen.h"

/* A card's key is this plus the index of its game. */
constexpr int EVC_KEY_GAME = 2000;
/* The size of the landscape layout. */
constexpr int EVC_MENU_WIDTH = 800;
constexpr int EVC_MENU_HEIGHT = 450;

typedef struct evc_menu_screen {
    evc_screen base;
    const evc_game *selected_game; /* set with base.quit_requested; null if the user quit */
    int focused_index;             /* for evc_game_at */
    evc_game canvas;               /* supplies the viewport's size */
    int card_count;
    struct evc_menu_card *cards;
} evc_menu_screen;

/* Call evc_menu_screen_destroy after a failure too. */
evc_status evc_menu_screen_create(evc_menu_screen **screen);
void evc_menu_screen_destroy(evc_menu_screen *screen);
