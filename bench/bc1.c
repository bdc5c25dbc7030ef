/* BC1 and BC3 encoding beside stb_dxt at HIGHQUAL, on one thread. Each kind of art has its own
 * line, since solid blocks are quick for both sides and would hide a slow or poor fit. */
#include "support/blocks.h"

static bool has_alpha(const bench_image *image)
{
    return !bench_is_opaque(image);
}

static const struct {
    const char *title;
    const char *below;
    const char *extension;
    bool (*wanted)(const bench_image *image);
    larder_format format;
} sets[] = {
    {"Paintings: every JPEG", "images", "jpg", NULL, LARDER_FORMAT_BC1},
    {"Opaque backgrounds", "images/background", "png", bench_is_opaque, LARDER_FORMAT_BC1},
    {"Opaque tiles", "images/tiles", "png", bench_is_opaque, LARDER_FORMAT_BC1},
    {"Sprites with alpha", "images/creatures", "png", has_alpha, LARDER_FORMAT_BC3},
};

int main(int argument_count, char **arguments)
{
    const char *folder = bench_data_folder(argument_count, arguments);
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        memory_arena arena;
        larder_arena_init(&arena, NULL);
        bench_images images = {0};
        bench_add_images(&arena, folder, sets[i].below, sets[i].extension, sets[i].wanted, &images);
        bench_race_blocks(sets[i].title, &images, sets[i].format, sets[i].format);
        larder_arena_free(&arena);
    }
    return 0;
}
