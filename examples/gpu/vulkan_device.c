/* Opens a Vulkan 1.0 device with one queue. */
#include "vulkan_device.h"

enum { MAX_CHOICES = 16 };

static bool choose_physical(game_device *out)
{
    VkPhysicalDevice found[MAX_CHOICES];
    uint32_t count = MAX_CHOICES;
    if (vkEnumeratePhysicalDevices(out->instance, &count, found) < 0 || count == 0) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        out->physical = found[i];
        vkGetPhysicalDeviceProperties(found[i], &out->properties);
        if (out->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) {
            break;
        }
    }

    const VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    VkQueueFamilyProperties families[MAX_CHOICES];
    count = MAX_CHOICES;
    vkGetPhysicalDeviceQueueFamilyProperties(out->physical, &count, families);
    for (out->queue_family = 0; out->queue_family < count; out->queue_family++) {
        if ((families[out->queue_family].queueFlags & needed) == needed) {
            return true;
        }
    }
    return false;
}

bool device_open(game_device *out)
{
    VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    if (vkCreateInstance(&instance, NULL, &out->instance) != VK_SUCCESS || !choose_physical(out)) {
        return false;
    }

    VkPhysicalDeviceFeatures offered;
    vkGetPhysicalDeviceFeatures(out->physical, &offered);
    out->has_bc = offered.textureCompressionBC;

    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = out->queue_family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.textureCompressionBC = out->has_bc},
    };
    if (vkCreateDevice(out->physical, &device, NULL, &out->handle) != VK_SUCCESS) {
        return false;
    }
    vkGetDeviceQueue(out->handle, out->queue_family, 0, &out->queue);
    return true;
}

void *device_map_buffer(const game_device *device, VkDeviceSize size, VkBufferUsageFlags usage,
                        VkBuffer *out)
{
    VkBufferCreateInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    if (vkCreateBuffer(device->handle, &buffer, NULL, out) != VK_SUCCESS) {
        return NULL;
    }

    /* Vulkan promises every buffer such a type. */
    const VkMemoryPropertyFlags needed =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetBufferMemoryRequirements(device->handle, *out, &needs);
    vkGetPhysicalDeviceMemoryProperties(device->physical, &kinds);
    uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1) ||
           (kinds.memoryTypes[type].propertyFlags & needed) != needed) {
        type++;
    }

    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, type};
    VkDeviceMemory memory;
    void *mapped;
    bool ok = vkAllocateMemory(device->handle, &info, NULL, &memory) == VK_SUCCESS &&
              vkBindBufferMemory(device->handle, *out, memory, 0) == VK_SUCCESS &&
              vkMapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, &mapped) == VK_SUCCESS;
    return ok ? mapped : NULL;
}
