/* Decodes a game's PNGs from memory to RGBA8 on one thread, beside libpng. Both allocate and free
 * each image, and both check the chunks' CRCs and the stream's Adler sum. */
#include "support/bench.h"

#include "import/image/image.h"

#include <png.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 3 };

typedef struct decoded_image {
    uint8_t *pixels;
    size_t size;
} decoded_image;

static void feed_libpng(png_structp png, png_bytep out, size_t size)
{
    read_into(png_get_io_ptr(png), out, size);
}

static void stop_on_error(png_structp png, png_const_charp message)
{
    (void)png;
    bench_require(false, message);
}

static void ignore_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static decoded_image decode_with_libpng(byte_span file)
{
    reader in = reader_over(file);
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, stop_on_error, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &in, feed_libpng);

    /* Larder reads no profiles or text, so libpng is spared them too. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    png_set_expand(png);
    png_set_scale_16(png);
    if (!(png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR)) {
        png_set_gray_to_rgb(png);
    }
    png_set_add_alpha(png, 255, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    size_t stride = png_get_rowbytes(png, info);
    decoded_image image = {.size = stride * png_get_image_height(png, info)};
    image.pixels = malloc(image.size);
    bench_require(image.pixels != NULL, "out of memory");
    for (int pass = 0; pass < passes; pass++) {
        for (size_t offset = 0; offset < image.size; offset += stride) {
            png_read_row(png, image.pixels + offset, NULL);
        }
    }
    png_read_end(png, NULL);
    png_destroy_read_struct(&png, &info, NULL);
    return image;
}

static byte_span decode_with_larder(memory_arena *arena, byte_span file)
{
    source_image image;
    larder_error error;
    bench_require(larder_import_image(arena, file, "png", larder_simd_best(), &image, &error),
                  error.message);

    const larder_texture_data *texels = &image.texels;
    if (texels->format == LARDER_FORMAT_RGBA8) {
        return (byte_span){texels->levels[0].bytes, texels->levels[0].size};
    }
    size_t size = (size_t)texels->width * texels->height * 4;
    uint8_t *pixels = larder_allocate(&arena->allocator, size);
    bench_require(pixels != NULL, "out of memory");
    bench_require(larder_texture_decode(texels, 0, 0, pixels, &error), error.message);
    return (byte_span){pixels, size};
}

static void run_larder(void *user)
{
    const bench_files *files = user;
    memory_arena arena;
    larder_arena_init(&arena, NULL);
    for (size_t i = 0; i < files->count; i++) {
        decode_with_larder(&arena, files->items[i].content);
        larder_arena_free(&arena);
    }
}

static void run_libpng(void *user)
{
    const bench_files *files = user;
    for (size_t i = 0; i < files->count; i++) {
        free(decode_with_libpng(files->items[i].content).pixels);
    }
}

/* Returns how many pixels there are. */
static size_t compare_pixels(const bench_files *files)
{
    size_t count = 0;
    memory_arena arena;
    larder_arena_init(&arena, NULL);
    for (size_t i = 0; i < files->count; i++) {
        byte_span ours = decode_with_larder(&arena, files->items[i].content);
        decoded_image peer = decode_with_libpng(files->items[i].content);
        bool same =
            ours.bytes && ours.size == peer.size && memcmp(ours.bytes, peer.pixels, peer.size) == 0;
        if (!same) {
            fprintf(stderr, "%s: ", files->items[i].path);
        }
        bench_require(same, "the pixels differ from libpng's");
        count += ours.size / 4;
        free(peer.pixels);
        larder_arena_free(&arena);
    }
    return count;
}

int main(int argument_count, char **arguments)
{
    memory_arena arena;
    larder_arena_init(&arena, NULL);
    bench_files files =
        bench_read_files(&arena, bench_data_folder(argument_count, arguments), "png");

    double megapixels = (double)compare_pixels(&files) / 1e6;
    bench_times times = bench_race(ROUNDS, run_larder, run_libpng, &files);

    printf("PNG decoding: %zu files, %.0f megapixels, one thread, the same pixels from both\n",
           files.count, megapixels);
    printf("  Larder  %6.1f MP/s\n", megapixels / times.ours);
    printf("  libpng  %6.1f MP/s\n", megapixels / times.peer);
    printf("  ratio   %6.2f\n", times.peer / times.ours);
    larder_arena_free(&arena);
    return 0;
}
