/* The functions that spy.h puts in place of Vulkan's. */
#include "gpu/vulkan/spy.h"

vulkan_spy spy;

static struct spy_notes {
    struct {
        VkDeviceMemory memory;
        uint64_t size;
    } blocks[64];
    uint8_t *mapped;
    uint8_t *cache; /* what the host writes to, if it is incoherent */
} notes;

static size_t find_block(VkDeviceMemory memory)
{
    size_t index = 0;
    while (notes.blocks[index].memory != memory) {
        assert_true(++index < COUNT_OF(notes.blocks));
    }
    return index;
}

static bool is_failing(void)
{
    return ++spy.calls == spy.fail_at ||
           (spy.failure == VK_ERROR_DEVICE_LOST && spy.fail_at && spy.calls > spy.fail_at);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and whole lists. */

#define FALLIBLE(name, parameters, arguments)                                                      \
    static VKAPI_ATTR VkResult VKAPI_CALL spy_##name parameters                                    \
    {                                                                                              \
        return is_failing() ? spy.failure : vk##name arguments;                                    \
    }

#define MAKER(thing)                                                                               \
    FALLIBLE(Create##thing,                                                                        \
             (VkDevice device, const Vk##thing##CreateInfo *info,                                  \
              const VkAllocationCallbacks *callbacks, Vk##thing *out),                             \
             (device, info, callbacks, out))

#define BINDER(thing)                                                                              \
    FALLIBLE(Bind##thing##Memory,                                                                  \
             (VkDevice device, Vk##thing bound, VkDeviceMemory memory, VkDeviceSize offset),       \
             (device, bound, memory, offset))

/* NOLINTEND(bugprone-macro-parentheses) */

MAKER(Buffer)
MAKER(CommandPool)
MAKER(Fence)
MAKER(Image)
MAKER(ImageView)
MAKER(Sampler)
BINDER(Buffer)
BINDER(Image)
FALLIBLE(AllocateCommandBuffers,
         (VkDevice device, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *out),
         (device, info, out))
FALLIBLE(BeginCommandBuffer, (VkCommandBuffer commands, const VkCommandBufferBeginInfo *info),
         (commands, info))
FALLIBLE(EndCommandBuffer, (VkCommandBuffer commands), (commands))
FALLIBLE(ResetFences, (VkDevice device, uint32_t count, const VkFence *fences),
         (device, count, fences))

static VKAPI_ATTR VkResult VKAPI_CALL spy_AllocateMemory(VkDevice device,
                                                         const VkMemoryAllocateInfo *info,
                                                         const VkAllocationCallbacks *callbacks,
                                                         VkDeviceMemory *out)
{
    if (is_failing()) {
        return spy.failure;
    }
    if (spy.memory_limit && spy.memory + info->allocationSize > spy.memory_limit) {
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    assert_vulkan(vkAllocateMemory(device, info, callbacks, out));
    size_t index = find_block(VK_NULL_HANDLE);
    notes.blocks[index].memory = *out;
    notes.blocks[index].size = info->allocationSize;
    spy.memory += info->allocationSize;
    spy.allocations++;
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL spy_FreeMemory(VkDevice device, VkDeviceMemory memory,
                                                 const VkAllocationCallbacks *callbacks)
{
    size_t index = find_block(memory);
    spy.memory -= notes.blocks[index].size;
    notes.blocks[index].memory = VK_NULL_HANDLE;
    notes.blocks[index].size = 0;
    vkFreeMemory(device, memory, callbacks);
}

static VKAPI_ATTR VkResult VKAPI_CALL spy_MapMemory(VkDevice device, VkDeviceMemory memory,
                                                    VkDeviceSize offset, VkDeviceSize size,
                                                    VkMemoryMapFlags flags, void **out)
{
    if (is_failing()) {
        return spy.failure;
    }
    assert_vulkan(vkMapMemory(device, memory, offset, size, flags, out));
    if (spy.is_incoherent) {
        notes.mapped = *out;
        notes.cache = test_bytes((size_t)notes.blocks[find_block(memory)].size);
        *out = notes.cache;
    }
    return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL spy_FlushMappedMemoryRanges(VkDevice device, uint32_t count,
                                                                  const VkMappedMemoryRange *ranges)
{
    if (is_failing()) {
        return spy.failure;
    }
    for (uint32_t i = 0; spy.is_incoherent && i < count; i++) {
        assert_int_equal((ranges[i].offset | ranges[i].size) % 256, 0); /* the largest atom */
        memcpy(notes.mapped + ranges[i].offset, notes.cache + ranges[i].offset,
               (size_t)ranges[i].size);
    }
    return vkFlushMappedMemoryRanges(device, count, ranges);
}

static VKAPI_ATTR VkResult VKAPI_CALL spy_QueueSubmit(VkQueue queue, uint32_t count,
                                                      const VkSubmitInfo *infos, VkFence fence)
{
    spy.submissions++;
    return is_failing() ? spy.failure : vkQueueSubmit(queue, count, infos, fence);
}

static VKAPI_ATTR VkResult VKAPI_CALL spy_WaitForFences(VkDevice device, uint32_t count,
                                                        const VkFence *fences, VkBool32 all,
                                                        uint64_t timeout)
{
    spy.waits += timeout > 0;
    return is_failing()                  ? spy.failure
           : spy.is_slow && timeout == 0 ? VK_TIMEOUT
                                         : vkWaitForFences(device, count, fences, all, timeout);
}

static VKAPI_ATTR void VKAPI_CALL spy_DestroyImage(VkDevice device, VkImage image,
                                                   const VkAllocationCallbacks *callbacks)
{
    spy.destroyed_images++;
    vkDestroyImage(device, image, callbacks);
}

static VKAPI_ATTR void VKAPI_CALL spy_GetPhysicalDeviceMemoryProperties(
    VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties *out)
{
    vkGetPhysicalDeviceMemoryProperties(device, out);
    for (uint32_t i = 0; spy.is_incoherent && i < out->memoryTypeCount; i++) {
        out->memoryTypes[i].propertyFlags &= ~(uint32_t)VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    }
}

static VKAPI_ATTR void VKAPI_CALL spy_GetPhysicalDeviceProperties(VkPhysicalDevice device,
                                                                  VkPhysicalDeviceProperties *out)
{
    vkGetPhysicalDeviceProperties(device, out);
    if (spy.max_side) {
        out->limits.maxImageDimension2D = spy.max_side;
    }
}

static VKAPI_ATTR void VKAPI_CALL spy_GetPhysicalDeviceFormatProperties(VkPhysicalDevice device,
                                                                        VkFormat format,
                                                                        VkFormatProperties *out)
{
    vkGetPhysicalDeviceFormatProperties(device, format, out);
    if (format == spy.unfiltered) {
        out->optimalTilingFeatures &= ~(uint32_t)VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
    }
}

static VKAPI_ATTR VkResult VKAPI_CALL spy_GetPhysicalDeviceImageFormatProperties(
    VkPhysicalDevice device, VkFormat format, VkImageType type, VkImageTiling tiling,
    VkImageUsageFlags usage, VkImageCreateFlags flags, VkImageFormatProperties *out)
{
    VkResult result =
        vkGetPhysicalDeviceImageFormatProperties(device, format, type, tiling, usage, flags, out);
    if (spy.max_image_size) {
        out->maxResourceSize = spy.max_image_size;
    }
    return result;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL spy_GetDeviceProcAddr(VkDevice device,
                                                                      const char *name);

static PFN_vkVoidFunction replace(const char *name, PFN_vkVoidFunction real)
{
#define ROW(name)                                                                                  \
    {                                                                                              \
        "vk" #name, (PFN_vkVoidFunction)spy_##name                                                 \
    }
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } rows[] = {
        ROW(AllocateCommandBuffers),
        ROW(AllocateMemory),
        ROW(BeginCommandBuffer),
        ROW(BindBufferMemory),
        ROW(BindImageMemory),
        ROW(CreateBuffer),
        ROW(CreateCommandPool),
        ROW(CreateFence),
        ROW(CreateImage),
        ROW(CreateImageView),
        ROW(CreateSampler),
        ROW(DestroyImage),
        ROW(EndCommandBuffer),
        ROW(FlushMappedMemoryRanges),
        ROW(FreeMemory),
        ROW(GetDeviceProcAddr),
        ROW(GetPhysicalDeviceFormatProperties),
        ROW(GetPhysicalDeviceImageFormatProperties),
        ROW(GetPhysicalDeviceMemoryProperties),
        ROW(GetPhysicalDeviceProperties),
        ROW(MapMemory),
        ROW(QueueSubmit),
        ROW(ResetFences),
        ROW(WaitForFences),
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (strcmp(rows[i].name, name) == 0) {
            return rows[i].function;
        }
    }
    return real;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL spy_GetDeviceProcAddr(VkDevice device,
                                                                      const char *name)
{
    return replace(name, vkGetDeviceProcAddr(device, name));
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_function(VkInstance instance, const char *name)
{
    return replace(name, vkGetInstanceProcAddr(instance, name));
}

test_stage open_spied_stage(larder_server_desc server, larder_gpu_desc gpu)
{
    spy = (vulkan_spy){0};
    notes = (struct spy_notes){0};
    test_stage stage = {.server = larder_server_create(&server, NULL), .rig = rig_open()};
    assert_non_null(stage.server);
    stage.gpu = larder_gpu_create(stage.server, &gpu, NULL);
    assert_non_null(stage.gpu);
    stage.rig->desc.get_function = get_function;
    return stage;
}
