/* BC7 encoding beside stb_dxt's BC1 at HIGHQUAL, on one thread.
 *
 * The headline is for detailed art, which is where BC7 is chosen and where it costs most to encode.
 * An image counts as that if it is opaque, since BC1 has no alpha, and if on average a sample
 * differs from the one to its left by DETAIL or more. That leaves out skies and flat fills. */
#include "support/blocks.h"

#include <stdlib.h>

enum { DETAIL = 4 };

static bool is_detailed(const bench_image *image)
{
    size_t row_size = 4 * (size_t)image->width;
    uint64_t differences = 0;
    for (size_t y = 0; y < image->height; y++) {
        const uint8_t *row = image->pixels + y * row_size;
        for (size_t at = 4; at < row_size; at++) {
            differences += (uint64_t)abs(row[at] - row[at - 4]);
        }
    }
    uint64_t colour_samples = 3 * (uint64_t)(image->width - 1) * image->height;
    return bench_is_opaque(image) && differences >= DETAIL * colour_samples;
}

int main(int argument_count, char **arguments)
{
    const char *folder = bench_data_folder(argument_count, arguments);
    memory_arena arena;
    larder_arena_init(&arena, NULL);

    bench_images detailed = {0};
    bench_add_images(&arena, folder, "images", "png", is_detailed, &detailed);
    bench_add_images(&arena, folder, "images", "jpg", is_detailed, &detailed);
    bench_race_blocks("Detailed art: every opaque image whose neighbouring samples differ by 4 or "
                      "more on average",
                      &detailed, LARDER_FORMAT_BC7, LARDER_FORMAT_BC1);

    bench_images paintings = {0};
    bench_add_images(&arena, folder, "images", "jpg", NULL, &paintings);
    bench_race_blocks("Paintings: every JPEG", &paintings, LARDER_FORMAT_BC7, LARDER_FORMAT_BC1);

    bench_images sprites = {0};
    bench_add_images(&arena, folder, "images/creatures", "png", NULL, &sprites);
    bench_race_blocks("Sprites", &sprites, LARDER_FORMAT_BC7, LARDER_FORMAT_BC3);

    larder_arena_free(&arena);
    return 0;
}
