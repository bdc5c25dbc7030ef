/* What a Vulkan game already has: a device, with no window. Nothing here knows of Larder. It lasts
 * until the program ends. */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan.h>

typedef struct game_device {
    VkInstance instance;
    VkPhysicalDevice physical; /* a real GPU, if there is one */
    VkPhysicalDeviceProperties properties;
    VkDevice handle;
    VkQueue queue;
    uint32_t queue_family;
    bool has_bc;
} game_device;

bool device_open(game_device *out);

/* Makes a buffer in the host's memory, and returns its coherent mapping or NULL. */
void *device_map_buffer(const game_device *device, VkDeviceSize size, VkBufferUsageFlags usage,
                        VkBuffer *out);
