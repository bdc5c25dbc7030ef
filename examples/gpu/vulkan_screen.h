/* The game's renderer: a pipeline that fills a picture with one texture. Nothing here knows of
 * Larder. It lasts until the program ends. */
#pragma once

#include "vulkan_device.h"

typedef struct screen {
    game_device device;
    const uint8_t *pixels; /* the last frame, as RGBA */
    VkDescriptorSet set;   /* the game writes a combined image sampler to binding 0 */
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkCommandBuffer commands;
} screen;

bool screen_open(screen *out);

/* Returns once the frame is drawn. */
bool screen_draw(const screen *to);
