/* Larder calls this inside larder_update: once a texture has loaded and the renderer exists, and
 * again whenever the texture's file is saved. */
#include "textures.h"

#include <SDL.h>

static larder_outcome make_texture(void *user, larder_processing *processing, larder_error *error)
{
    (void)user;
    const larder_texture_data *data = processing->data;
    SDL_Surface *surface = SDL_CreateRGBSurfaceWithFormat(0, (int)data->width, (int)data->height,
                                                          32, SDL_PIXELFORMAT_RGBA32);
    if (!surface) {
        larder_set_error(error, LARDER_ERROR_OUT_OF_MEMORY, "%s", SDL_GetError());
        return LARDER_OUTCOME_FAILED;
    }

    /* SDL_Renderer takes no compressed textures, so ask for the largest level as RGBA. */
    if (!larder_texture_decode(data, 0, 0, surface->pixels, error)) {
        SDL_FreeSurface(surface);
        return LARDER_OUTCOME_FAILED;
    }
    SDL_Texture *texture = SDL_CreateTextureFromSurface(processing->backend, surface);
    SDL_FreeSurface(surface);
    if (!texture) {
        larder_set_error(error, LARDER_ERROR_UNSUPPORTED, "%s", SDL_GetError());
        return LARDER_OUTCOME_FAILED;
    }

    bool point = data->filter == LARDER_FILTER_POINT;
    SDL_SetTextureScaleMode(texture, point ? SDL_ScaleModeNearest : SDL_ScaleModeLinear);
    processing->result = texture;
    return LARDER_OUTCOME_DONE;
}

static void destroy_texture(void *user, void *backend, void *result)
{
    (void)user;
    (void)backend;
    SDL_DestroyTexture(result);
}

const larder_processor_desc texture_processor = {
    .name = "sdl-texture",
    .type = "Texture",
    .backend = RENDERER_BACKEND,
    .process = make_texture,
    .destroy = destroy_texture,
};
