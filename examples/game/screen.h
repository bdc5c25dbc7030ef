/* Where frames go: a window or, with no display, a picture in memory. Nothing here calls Larder. */
#pragma once

#include <SDL.h>
#include <stdbool.h>

typedef struct game_screen {
    SDL_Renderer *renderer;
    SDL_Window *window;   /* NULL with no display */
    SDL_Surface *picture; /* NULL with one */
} game_screen;

/* These say why when they fail. */
bool screen_open(game_screen *screen, int width, int height);
bool screen_save_picture(const game_screen *screen, const char *path);

void screen_close(game_screen *screen);
