/* The Vulkan rig's parts, for its own files and the tests that only Vulkan has. */
#pragma once

#include "gpu/rig.h"

#include <larder/vulkan.h>

#define assert_vulkan(call) assert_int_equal(call, VK_SUCCESS)

struct test_rig {
    larder_vulkan_desc desc; /* what rig_attach lends */

    /* A row of pixels to draw into, and a mapped buffer of the probes and then their colours. */
    VkImage target;
    VkDeviceMemory target_memory;
    VkImageView target_view;
    VkBuffer buffer;
    VkDeviceMemory buffer_memory;
    uint8_t *mapped;

    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool set_pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline pipelines[GPU_KIND_COUNT];
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;
};

/* A new device under the validation layer: a real GPU if there is one. */
larder_vulkan_desc open_vulkan_device(void);

/* The first message since the last call, or "". */
const char *take_vulkan_message(void);

/* The two halves of rig_sample, between which the frame is in flight. */
void rig_submit(test_rig *rig, const larder_gpu_view *view, gpu_kind kind, const rig_probe *probes,
                size_t count);
void rig_collect(test_rig *rig, size_t count, rig_colour *colours);
