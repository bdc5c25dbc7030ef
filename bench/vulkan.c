/* The rate at which textures go from an uncompressed pack to the GPU, beside a plain copy of the
 * same bytes into staging memory.
 *
 * Larder's time runs from mounting the pack, on a new server and attachment, until the queue is
 * idle. So it takes in the page faults of a new mapping, and making each image and its memory. The
 * copy has none of those: it is one memcpy for each texture, from pages that are already mapped.
 * It has one thread, and so has the upload with no workers. */
#include "support/bench.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/thread.h"
#include "project/build.h"
#include "vulkan_device.h"

#include <larder/vulkan.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define PACK "textures.pack"

enum { STAGING_SIZE = 48 << 20, LARGE = 1 << 20, ROUNDS = 9, SOFTWARE_ROUNDS = 2 };

typedef struct packed_texture {
    const char *name;
    byte_span texels; /* all its levels, in a mapping that stays */
} packed_texture;

typedef ARRAY(packed_texture) texture_set;

static double seconds_since(int64_t start)
{
    return (double)(larder_steady_time() - start) / 1e9;
}

static void write_file(const char *path, byte_span content)
{
    bench_require(path && larder_file_write(NULL, path, &content, 1, NULL), "cannot write a file");
}

static void build_pack(void)
{
    static const char declarations[] =
        "settings { compression = None; }\nasset Folder all = \"art\";\n";
    write_file("project/all.larder", (byte_span){(uint8_t *)declarations, sizeof declarations - 1});

    project_kitchen kitchen;
    project_plan plan;
    build_report report;
    diagnostic_list diagnostics;
    larder_diagnostics_init(&diagnostics, NULL);
    bench_require(larder_kitchen_open(NULL, &(kitchen_desc){.root = "project"}, &kitchen, NULL) &&
                      larder_kitchen_plan(&kitchen, &plan, &diagnostics, NULL) &&
                      larder_build(&kitchen, &plan, &(build_desc){.pack = PACK}, &report,
                                   &diagnostics, NULL) &&
                      diagnostics.error_count == 0,
                  "cannot build the pack");
    larder_plan_free(&plan);
    larder_diagnostics_free(&diagnostics);
    larder_kitchen_close(&kitchen);
}

/* Packs the images, and loads them on `server` for the copy to read. */
static texture_set pack_images(memory_arena *arena, bench_files files, larder_server *server)
{
    const larder_allocator *allocator = &arena->allocator;
    for (size_t i = 0; i < files.count; i++) {
        write_file(larder_print_text(allocator, "project/art/%05zu.png", i),
                   files.items[i].content);
    }
    build_pack();
    bench_require(larder_mount_pack(server, &(larder_pack_desc){.path = PACK}, NULL),
                  "cannot mount the pack");

    texture_set all = {0};
    for (size_t i = 0; i < files.count; i++) {
        packed_texture packed = {.name = larder_print_text(allocator, "art/%05zu.png", i)};
        const larder_texture_data *data =
            larder_get(server, larder_load(server, "Texture", packed.name));
        bench_require(data, "a load failed");
        packed.texels.bytes = data->levels[0].bytes;
        for (uint32_t level = 0; level < data->level_count; level++) {
            packed.texels.size += data->levels[level].size;
        }
        bench_require(array_push(allocator, &all, packed), "out of memory");
    }
    return all;
}

static double time_copy(const texture_set *set, uint8_t *staging)
{
    int64_t start = larder_steady_time();
    size_t head = 0;
    for (size_t i = 0; i < set->count; i++) {
        byte_span texels = set->items[i].texels;
        bench_require(texels.size <= STAGING_SIZE, "a texture is larger than the staging buffer");
        head = head + texels.size <= STAGING_SIZE ? head : 0;
        memcpy(staging + head, texels.bytes, texels.size);
        head += (size_t)align_up(texels.size, 64);
    }
    return seconds_since(start);
}

static double time_upload(const texture_set *set, uint64_t size, const game_device *device,
                          int32_t worker_count)
{
    larder_vulkan_desc desc = {.get_function = vkGetInstanceProcAddr,
                               .instance = device->instance,
                               .physical_device = device->physical,
                               .device = device->handle,
                               .queue = device->queue,
                               .queue_family = device->queue_family,
                               .bc_enabled = true,
                               .staging_size = STAGING_SIZE};
    larder_server *server =
        larder_server_create(&(larder_server_desc){.worker_count = worker_count}, NULL);
    larder_gpu *gpu = server ? larder_gpu_create(server, NULL, NULL) : NULL;
    bench_require(gpu && larder_vulkan_attach(gpu, &desc, NULL) &&
                      vkQueueWaitIdle(device->queue) == VK_SUCCESS,
                  "cannot attach the device");

    int64_t start = larder_steady_time();
    bench_require(larder_mount_pack(server, &(larder_pack_desc){.path = PACK}, NULL),
                  "cannot mount the pack");
    for (size_t i = 0; i < set->count; i++) {
        larder_gpu_load(gpu, larder_texture_named(set->items[i].name));
    }
    larder_gpu_finish(gpu);
    bench_require(vkQueueWaitIdle(device->queue) == VK_SUCCESS, "the device failed");
    double time = seconds_since(start);

    bench_require(!larder_poll_event(server) && larder_gpu_stats_of(gpu)->uploaded_bytes == size,
                  "the upload was not of the same bytes");
    larder_gpu_destroy(gpu);
    larder_server_destroy(server);
    return time;
}

static void race(const char *title, const texture_set *set, const game_device *device,
                 uint8_t *staging)
{
    uint64_t size = 0;
    for (size_t i = 0; i < set->count; i++) {
        size += set->items[i].texels.size;
    }

    bool is_software = device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    double copy = HUGE_VAL;
    double usual = HUGE_VAL;
    double alone = HUGE_VAL;
    for (int round = 0; round < (is_software ? SOFTWARE_ROUNDS : ROUNDS); round++) {
        copy = fmin(copy, time_copy(set, staging));
        usual = fmin(usual, time_upload(set, size, device, 0));
        alone = fmin(alone, time_upload(set, size, device, LARDER_NO_WORKERS));
    }

    double gigabytes = (double)size / 1e9;
    printf("%s: %zu textures, %.0f MB\n", title, set->count, gigabytes * 1000);
    printf("  plain copy          %5.2f GB/s\n", gigabytes / copy);
    printf("  upload              %5.2f GB/s, %3.0f%%\n", gigabytes / usual, 100 * copy / usual);
    printf("  upload, no workers  %5.2f GB/s, %3.0f%%\n", gigabytes / alone, 100 * copy / alone);
}

int main(int argument_count, char **arguments)
{
    const char *folder = bench_data_folder(argument_count, arguments);
    game_device device;
    if (!device_open(&device) || !device.has_bc) {
        puts("Skipped: there is no Vulkan device with block compression");
        return 0;
    }
    printf("%s%s\n", device.properties.deviceName,
           device.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU
               ? ", which is software: its own copies take the processor's time"
               : "");
    VkBuffer buffer;
    uint8_t *staging =
        device_map_buffer(&device, STAGING_SIZE, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, &buffer);
    larder_server *server = larder_server_create(NULL, NULL);
    bench_require(staging && server, "out of memory");

    memory_arena arena;
    larder_arena_init(&arena, NULL);
    bench_files files = bench_read_files(&arena, folder, "png");
    const char *scratch = bench_enter_scratch(&arena);
    texture_set all = pack_images(&arena, files, server);
    texture_set large = {0};
    for (size_t i = 0; i < all.count; i++) {
        bench_require(all.items[i].texels.size < LARGE ||
                          array_push(&arena.allocator, &large, all.items[i]),
                      "out of memory");
    }

    race("every image", &all, &device, staging);
    race("those of 1 MiB or more", &large, &device, staging);
    larder_server_destroy(server);
    bench_remove_scratch(scratch);
    larder_arena_free(&arena);
    return 0;
}
