/* Draws with a compute shader, which needs far less setting up than a render pass. */
#include "vulkan_screen.h"

#include "picture.h"

enum { GROUP_SIDE = 8 };

static const uint32_t code[] =
#include "screen.inc"
    ;

static bool make_set(screen *out, VkDescriptorSetLayout *set_layout)
{
    VkDevice device = out->device.handle;
    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
        {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
    };
    const VkDescriptorPoolSize sizes[] = {{bindings[0].descriptorType, 1},
                                          {bindings[1].descriptorType, 1}};
    VkDescriptorSetLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                              NULL, 0, 2, bindings};
    VkDescriptorPoolCreateInfo pool = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, 1, 2, sizes};
    VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorSetCount = 1,
                                       .pSetLayouts = set_layout};
    VkDescriptorBufferInfo picture = {.range = VK_WHOLE_SIZE};
    out->pixels = device_map_buffer(&out->device, PICTURE_SIZE, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
                                    &picture.buffer);
    if (!out->pixels ||
        vkCreateDescriptorSetLayout(device, &layout, NULL, set_layout) != VK_SUCCESS ||
        vkCreateDescriptorPool(device, &pool, NULL, &set.descriptorPool) != VK_SUCCESS ||
        vkAllocateDescriptorSets(device, &set, &out->set) != VK_SUCCESS) {
        return false;
    }

    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = out->set,
                                  .dstBinding = 1,
                                  .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                  .pBufferInfo = &picture};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    return true;
}

bool screen_open(screen *out)
{
    VkDescriptorSetLayout set_layout;
    if (!device_open(&out->device) || !make_set(out, &set_layout)) {
        return false;
    }

    VkDevice device = out->device.handle;
    VkShaderModuleCreateInfo shader = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                       sizeof code, code};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &set_layout};
    VkComputePipelineCreateInfo pipeline = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"}};
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    out->device.queue_family};
    VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandBufferCount = 1};
    if (vkCreateShaderModule(device, &shader, NULL, &pipeline.stage.module) != VK_SUCCESS ||
        vkCreatePipelineLayout(device, &layout, NULL, &pipeline.layout) != VK_SUCCESS) {
        return false;
    }
    out->layout = pipeline.layout;
    return vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &pipeline, NULL, &out->pipeline) ==
               VK_SUCCESS &&
           vkCreateCommandPool(device, &pool, NULL, &commands.commandPool) == VK_SUCCESS &&
           vkAllocateCommandBuffers(device, &commands, &out->commands) == VK_SUCCESS;
}

bool screen_draw(const screen *to)
{
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    if (vkBeginCommandBuffer(to->commands, &begin) != VK_SUCCESS) {
        return false;
    }
    vkCmdBindPipeline(to->commands, VK_PIPELINE_BIND_POINT_COMPUTE, to->pipeline);
    vkCmdBindDescriptorSets(to->commands, VK_PIPELINE_BIND_POINT_COMPUTE, to->layout, 0, 1,
                            &to->set, 0, NULL);
    vkCmdDispatch(to->commands, SIDE / GROUP_SIDE, SIDE / GROUP_SIDE, 1);
    VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(to->commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                         VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, NULL, 0, NULL);

    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &to->commands};
    return vkEndCommandBuffer(to->commands) == VK_SUCCESS &&
           vkQueueSubmit(to->device.queue, 1, &submit, VK_NULL_HANDLE) == VK_SUCCESS &&
           vkQueueWaitIdle(to->device.queue) == VK_SUCCESS;
}
