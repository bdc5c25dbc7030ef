/* The window or picture of screen.h. */
#include "screen.h"

#include <png.h>
#include <stdio.h>

enum { ZOOM = 3 };

/* With no display, SDL may still start one of its two drivers that show nothing. */
static bool has_display(void)
{
    return SDL_InitSubSystem(SDL_INIT_VIDEO) == 0 &&
           SDL_strcmp(SDL_GetCurrentVideoDriver(), "dummy") != 0 &&
           SDL_strcmp(SDL_GetCurrentVideoDriver(), "offscreen") != 0;
}

bool screen_open(game_screen *screen, int width, int height)
{
    *screen = (game_screen){0};
    SDL_Init(SDL_INIT_EVENTS);
    if (has_display()) {
        screen->window = SDL_CreateWindow("Larder's example game", SDL_WINDOWPOS_CENTERED,
                                          SDL_WINDOWPOS_CENTERED, width * ZOOM, height * ZOOM,
                                          SDL_WINDOW_RESIZABLE);
        screen->renderer = SDL_CreateRenderer(screen->window, -1, SDL_RENDERER_PRESENTVSYNC);
    } else {
        screen->picture = SDL_CreateRGBSurfaceWithFormat(0, width * ZOOM, height * ZOOM, 32,
                                                         SDL_PIXELFORMAT_RGBA32);
        screen->renderer = SDL_CreateSoftwareRenderer(screen->picture);
    }

    if (!screen->renderer || SDL_RenderSetLogicalSize(screen->renderer, width, height) != 0) {
        (void)fprintf(stderr, "cannot draw: %s\n", SDL_GetError());
        return false;
    }
    return true;
}

bool screen_save_picture(const game_screen *screen, const char *path)
{
    SDL_RenderPresent(screen->renderer);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)screen->picture->w,
                       .height = (png_uint_32)screen->picture->h,
                       .format = PNG_FORMAT_RGBA};

    /* Written beside its place and renamed, so that a viewer never sees half a picture. */
    char part[4096];
    SDL_snprintf(part, sizeof part, "%s.part", path);
    if (!png_image_write_to_file(&image, part, 0, screen->picture->pixels, 0, NULL) ||
        rename(part, path) != 0) {
        perror(path);
        return false;
    }
    printf("There is no display, so a frame is saved in %s\n", path);
    return true;
}

void screen_close(game_screen *screen)
{
    SDL_DestroyRenderer(screen->renderer);
    SDL_DestroyWindow(screen->window);
    SDL_FreeSurface(screen->picture);
    SDL_Quit();
}
