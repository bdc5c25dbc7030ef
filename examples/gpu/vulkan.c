/* Draws a texture from a pack with Vulkan, with no window, and saves the picture.
 * Usage: example-vulkan PACK NAME OUT.ppm */
#include "picture.h"
#include "vulkan_screen.h"

#include <larder/vulkan.h>

static bool attach(const game_device *device, larder_gpu *gpu, larder_error *error)
{
    larder_vulkan_desc desc = {.get_function = vkGetInstanceProcAddr,
                               .instance = device->instance,
                               .physical_device = device->physical,
                               .device = device->handle,
                               .queue = device->queue,
                               .queue_family = device->queue_family,
                               .bc_enabled = device->has_bc};
    return larder_vulkan_attach(gpu, &desc, error);
}

/* No frame may be using the set. A game with frames in flight keeps a set for each. */
static void bind(const screen *to, const larder_gpu_view *view)
{
    VkDescriptorImageInfo image = larder_vulkan_descriptor(view);
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = to->set,
                                  .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                  .pImageInfo = &image};
    vkUpdateDescriptorSets(to->device.handle, 1, &write, 0, NULL);
}

static bool show(const screen *to, larder_server *server, larder_gpu *gpu, const char *name,
                 larder_error *error)
{
    larder_gpu_texture texture = larder_gpu_load(gpu, larder_texture_named(name));
    uint32_t bound_revision = 0;
    for (bool has_arrived = false; !has_arrived;) {
        larder_update(server);
        has_arrived = larder_gpu_update(gpu);

        /* The revision covers the texture's arrival, reloads, eviction and a new device. */
        const larder_gpu_view *view = larder_gpu_texture_view(gpu, texture);
        bool can_draw = larder_vulkan_image_view(view) != VK_NULL_HANDLE;
        if (can_draw && view->revision != bound_revision) {
            bind(to, view);
            bound_revision = view->revision;
        }
        if (!can_draw || !screen_draw(to)) {
            larder_set_error(error, LARDER_ERROR_IO, "the device has failed; run it again");
            return false;
        }
    }
    return larder_gpu_error_of(gpu, texture.handle, error) == LARDER_OK;
}

int main(int argument_count, char **arguments)
{
    if (argument_count != 4) {
        fputs("Usage: example-vulkan PACK NAME OUT.ppm\n", stderr);
        return 2;
    }

    screen to;
    larder_error error = {.message = "there is no Vulkan device; install a driver"};
    larder_server *server =
        larder_server_create(&(larder_server_desc){.pack = arguments[1]}, &error);
    larder_gpu *gpu = server ? larder_gpu_create(server, NULL, &error) : NULL;
    bool ok = gpu && screen_open(&to) && attach(&to.device, gpu, &error) &&
              show(&to, server, gpu, arguments[2], &error) &&
              save_picture(arguments[3], to.pixels, &error);
    if (!ok) {
        fprintf(stderr, "%s\n", error.message);
    }

    larder_gpu_destroy(gpu);
    larder_server_destroy(server);
    return !ok;
}
