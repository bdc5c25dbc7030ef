/* The race and the measure of quality for blocks.h. Both sides' blocks go through Larder's decoder,
 * which the tests hold to the formats' specifications. */
#include "support/blocks.h"

#include "base/buffer.h"
#include "pixels/compress.h"

#include <math.h>
#include <stb_dxt.h>
#include <stb_image.h>
#include <stdio.h>

enum { ROUNDS = 5 };

void bench_add_images(memory_arena *arena, const char *folder, const char *below,
                      const char *extension, bool (*wanted)(const bench_image *image),
                      bench_images *images)
{
    const char *path = larder_print_text(&arena->allocator, "%s/%s", folder, below);
    bench_require(path, "out of memory");
    bench_files files = bench_read_files(arena, path, extension);
    for (size_t i = 0; i < files.count; i++) {
        int width;
        int height;
        byte_span file = files.items[i].content;
        uint8_t *pixels =
            stbi_load_from_memory(file.bytes, (int)file.size, &width, &height, NULL, 4);
        bench_require(pixels, "stb_image cannot read one of the images");

        bench_image image = {(uint32_t)width / 4 * 4, (uint32_t)height / 4 * 4, pixels};
        size_t row_size = 4 * (size_t)image.width;
        for (size_t y = 0; y < image.height; y++) {
            memmove(pixels + y * row_size, pixels + 4 * y * (size_t)width, row_size);
        }
        if (row_size * image.height > 0 && (!wanted || wanted(&image))) {
            image.pixels = larder_allocate(&arena->allocator, row_size * image.height);
            bench_require(image.pixels, "out of memory");
            bench_require(array_push(&arena->allocator, images, image), "out of memory");
            memcpy(image.pixels, pixels, row_size * image.height);
        }
        stbi_image_free(pixels);
    }
}

bool bench_is_opaque(const bench_image *image)
{
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        if (image->pixels[4 * i + 3] != 255) {
            return false;
        }
    }
    return true;
}

typedef struct block_race {
    const bench_images *images;
    larder_format format;
    larder_format peer_format;
    uint8_t *blocks; /* of each image in turn */
    uint8_t *peer_blocks;
} block_race;

static void encode_with_larder(void *user)
{
    const block_race *race = user;
    uint8_t *blocks = race->blocks;
    for (size_t i = 0; i < race->images->count; i++) {
        const bench_image *image = &race->images->items[i];
        larder_compress_blocks(race->format, image->pixels, image->width, image->height,
                               larder_simd_best(), NULL, blocks);
        blocks += larder_format_size(race->format, image->width, image->height);
    }
}

static void encode_with_stb(void *user)
{
    const block_race *race = user;
    bool has_alpha = race->peer_format == LARDER_FORMAT_BC3;
    uint8_t *block = race->peer_blocks;
    for (size_t i = 0; i < race->images->count; i++) {
        const bench_image *image = &race->images->items[i];
        for (size_t y = 0; y < image->height; y += 4) {
            for (size_t x = 0; x < image->width; x += 4, block += has_alpha ? 16 : 8) {
                uint8_t texels[4][16];
                for (size_t row = 0; row < 4; row++) {
                    memcpy(texels[row], image->pixels + 4 * ((y + row) * image->width + x), 16);
                }
                stb_compress_dxt_block(block, (const uint8_t *)texels, has_alpha, STB_DXT_HIGHQUAL);
            }
        }
    }
}

static double psnr(const block_race *race, larder_format format, const uint8_t *blocks)
{
    bool has_alpha = race->peer_format == LARDER_FORMAT_BC3;
    uint64_t squares = 0;
    uint64_t count = 0;
    for (size_t i = 0; i < race->images->count; i++) {
        const bench_image *image = &race->images->items[i];
        larder_texture_data texture = {.width = image->width,
                                       .height = image->height,
                                       .layer_count = 1,
                                       .level_count = 1,
                                       .format = format};
        larder_texture_place(&texture, blocks);
        blocks += texture.levels[0].size;

        size_t size = 4 * (size_t)image->width * image->height;
        uint8_t *decoded = larder_allocate(NULL, size);
        bench_require(decoded, "out of memory");
        bench_require(larder_texture_decode(&texture, 0, 0, decoded, NULL),
                      "the blocks cannot be decoded");
        for (size_t at = 0; at < size; at++) {
            if (at % 4 == 3 ? has_alpha : !has_alpha || image->pixels[at | 3] != 0) {
                int miss = decoded[at] - image->pixels[at];
                squares += (uint64_t)(miss * miss);
                count++;
            }
        }
        larder_free(NULL, decoded);
    }
    return 10 * log10(255.0 * 255.0 * (double)count / (double)squares);
}

void bench_race_blocks(const char *title, const bench_images *images, larder_format format,
                       larder_format peer_format)
{
    size_t pixel_count = 0;
    for (size_t i = 0; i < images->count; i++) {
        pixel_count += (size_t)images->items[i].width * images->items[i].height;
    }
    bench_require(pixel_count > 0, "the data folder holds no images of the kind needed");

    /* No BC format takes more than a byte for each pixel. */
    block_race race = {images, format, peer_format, larder_allocate(NULL, pixel_count),
                       larder_allocate(NULL, pixel_count)};
    bench_require(race.blocks && race.peer_blocks, "out of memory");
    bench_times times = bench_race(ROUNDS, encode_with_larder, encode_with_stb, &race);
    double ours = psnr(&race, format, race.blocks);
    double peer = psnr(&race, peer_format, race.peer_blocks);

    double megapixels = (double)pixel_count / 1e6;
    printf("%s (%zu images, %.1f MP)\n"
           "  Larder %s %.0f MP/s, %.2f dB; stb_dxt HIGHQUAL %s %.0f MP/s, %.2f dB: "
           "%.2f times the speed, %+.2f dB\n",
           title, images->count, megapixels, larder_format_info(format)->name,
           megapixels / times.ours, ours, larder_format_info(peer_format)->name,
           megapixels / times.peer, peer, times.peer / times.ours, ours - peer);
    larder_free(NULL, race.blocks);
    larder_free(NULL, race.peer_blocks);
}
