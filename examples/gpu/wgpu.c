/* Draws a texture from a pack with WebGPU, with no window, and saves the picture.
 * Usage: example-wgpu PACK NAME OUT.ppm */
#include "picture.h"
#include "wgpu_screen.h"

#include <larder/wgpu.h>

typedef struct material {
    larder_gpu_texture texture;
    WGPUBindGroup group;
    uint32_t revision; /* of the view that the group was made from */
} material;

/* The revision covers everything: the texture's arrival, reloads, eviction and a new device. */
static WGPUBindGroup group_of(const screen *to, larder_gpu *gpu, material *surface)
{
    const larder_gpu_view *view = larder_gpu_texture_view(gpu, surface->texture);
    if (view && view->revision != surface->revision) {
        if (surface->group) {
            wgpuBindGroupRelease(surface->group);
        }
        WGPUBindGroupEntry entries[] = {{.binding = 0, .textureView = larder_wgpu_view(view)},
                                        {.binding = 1, .sampler = larder_wgpu_sampler(view)}};
        WGPUBindGroupDescriptor desc = {.layout = to->layout, .entryCount = 2, .entries = entries};
        surface->group = wgpuDeviceCreateBindGroup(to->device, &desc);
        surface->revision = view->revision;
    }
    return surface->group;
}

static bool show(const screen *to, larder_server *server, larder_gpu *gpu, const char *name,
                 larder_error *error)
{
    material surface = {.texture = larder_gpu_load(gpu, larder_texture_named(name))};
    for (bool has_arrived = false; !has_arrived;) {
        larder_update(server);
        has_arrived = larder_gpu_update(gpu);
        screen_draw(to, group_of(to, gpu, &surface));
    }
    wgpuBindGroupRelease(surface.group);
    return larder_gpu_error_of(gpu, surface.texture.handle, error) == LARDER_OK;
}

int main(int argument_count, char **arguments)
{
    if (argument_count != 4) {
        fputs("Usage: example-wgpu PACK NAME OUT.ppm\n", stderr);
        return 2;
    }

    screen to;
    larder_error error = {.message = "there is no WebGPU device; install a Vulkan driver"};
    larder_server *server =
        larder_server_create(&(larder_server_desc){.pack = arguments[1]}, &error);
    larder_gpu *gpu = server ? larder_gpu_create(server, NULL, &error) : NULL;
    bool ok = gpu && screen_open(&to) &&
              larder_wgpu_attach(gpu, &(larder_wgpu_desc){to.device, to.queue}, &error) &&
              show(&to, server, gpu, arguments[2], &error) &&
              save_picture(arguments[3], screen_read(&to), &error);
    if (!ok) {
        fprintf(stderr, "%s\n", error.message);
    }

    larder_gpu_destroy(gpu);
    larder_server_destroy(server);
    return !ok;
}
