/* The processor that gives every Texture an SDL_Texture. Its backend is an SDL_Renderer. */
#pragma once

#include <larder/larder.h>

#define RENDERER_BACKEND "renderer"

extern const larder_processor_desc texture_processor;
