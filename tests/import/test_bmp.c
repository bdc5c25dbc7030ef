/* BMP. */
#include "support/image_files.h"

enum { PLAIN, RLE8, RLE4, MASKS, EMBEDDED_JPEG, ALPHA_MASKS = 6 };

/* The colours of `palette`. */
enum { A = 0x030201FF, B = 0x060504FF, C = 0x090807FF };
static const uint8_t palette[] = {1, 2, 3, 4, 5, 6, 7, 8, 9};

typedef struct bmp_header {
    uint32_t size;
    int32_t width;
    int32_t height;
    uint32_t depth;
    uint32_t coding;
    uint32_t masks[4];
} bmp_header;

#define HEADER(size_, width_, height_, depth_, ...)                                                \
    ((bmp_header){.size = (size_),                                                                 \
                  .width = (width_),                                                               \
                  .height = (height_),                                                             \
                  .depth = (depth_),                                                               \
                  .coding = __VA_ARGS__})

static byte_span bmp_of(bmp_header header, byte_span data)
{
    byte_buffer info = new_file();
    put_le(&info, header.size, 4);
    put_le(&info, (uint32_t)header.width, header.size == 12 ? 2 : 4);
    put_le(&info, (uint32_t)header.height, header.size == 12 ? 2 : 4);
    put_le(&info, 1, 2);
    put_le(&info, header.depth, 2);
    if (header.size >= 40) {
        put_le(&info, header.coding, 4);
        put_zeros(&info, 20);
    }
    if (header.masks[0]) {
        larder_buffer_append(&info, header.masks, header.masks[3] ? 16 : 12);
    }
    put_zeros(&info, max_size(header.size, info.size) - info.size);
    for (size_t i = 0; header.depth <= 8 && i < 3; i++) {
        larder_buffer_append(&info, palette + 3 * i, 3);
        put_zeros(&info, header.size != 12);
    }

    byte_buffer file = new_file();
    larder_buffer_append_text(&file, "BM");
    put_le(&file, 14 + info.size + data.size, 8);
    put_le(&file, 14 + info.size, 4);
    put_span(&file, span_of(info));
    put_span(&file, data);
    return span_of(file);
}

static source_image read_bmp(bmp_header header, byte_span data)
{
    return imported(bmp_of(header, data), "bmp");
}

static const char *damage(bmp_header header, byte_span data)
{
    return refusal(bmp_of(header, data), "bmp", LARDER_ERROR_DAMAGED);
}

TEST(every_header_is_read)
{
    const uint32_t sizes[] = {12, 16, 40, 52, 56, 64, 108, 124};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        byte_span file = bmp_of(HEADER(sizes[i], 2, 2, 8, PLAIN), BYTES(0, 1, 9, 9, 2, 0, 9, 9));
        assert_colours(imported(file, "bmp"), C, A, A, B);
        sweep_image(file, "bmp");
    }
}

TEST(every_depth_is_read)
{
    assert_colours(read_bmp(HEADER(40, 3, 1, 1, PLAIN), BYTES(0xA0, 0, 0, 0)), B, A, B);
    assert_colours(read_bmp(HEADER(40, 3, 1, 2, PLAIN), BYTES(0x93, 0, 0, 0)), C, B, A);
    assert_colours(read_bmp(HEADER(40, 3, 1, 4, PLAIN), BYTES(0x21, 0x0F, 0, 0)), C, B, A);
    assert_colours(read_bmp(HEADER(40, 1, 1, 16, PLAIN), BYTES(0x03, 0x7E, 0, 0)), 0xFF8419FF);
    assert_colours(read_bmp(HEADER(40, 1, 1, 24, PLAIN), BYTES(1, 2, 3, 0)), A);
}

TEST(a_negative_height_runs_from_the_top)
{
    byte_span rows = BYTES(1, 2, 3, 0, 4, 5, 6); /* the last padding is missing too */
    assert_colours(read_bmp(HEADER(40, 1, -2, 24, PLAIN), rows), A, B);
    assert_colours(read_bmp(HEADER(40, 1, 2, 24, PLAIN), rows), B, A);
}

TEST(the_fourth_byte_is_alpha_unless_it_is_empty)
{
    assert_colours(read_bmp(HEADER(40, 1, 1, 32, PLAIN), BYTES(1, 2, 3, 0)), A);
    assert_colours(read_bmp(HEADER(40, 2, 1, 32, PLAIN), BYTES(1, 2, 3, 0, 1, 2, 3, 9)), 0x03020100,
                   0x03020109);
}

TEST(masks_place_the_channels)
{
    byte_span data = BYTES(1, 2, 3, 4);
    assert_colours(read_bmp(HEADER(40, 1, 1, 32, MASKS, .masks = {0xFF00, 0xFF000000, 0xFF}), data),
                   0x020401FF);
    assert_colours(
        read_bmp(HEADER(40, 1, 1, 32, ALPHA_MASKS, .masks = {0xFF, 0xFF00, 0xFF0000, 0xFF000000}),
                 data),
        0x01020304);
    assert_colours(
        read_bmp(HEADER(40, 1, 1, 16, MASKS, .masks = {0xF800, 0x07E0, 0x001F}), BYTES(0x1F, 0x04)),
        0x0082FFFF);

    byte_span file = bmp_of(HEADER(124, 1, 1, 16, MASKS, .masks = {0xF00, 0xF0, 0xF, 0xF000}),
                            BYTES(0x23, 0x41));
    assert_colours(imported(file, "bmp"), 0x11223344);
    sweep_image(file, "bmp");
}

TEST(channels_of_ten_bits_keep_their_precision)
{
    bmp_header header = HEADER(40, 1, 1, 32, MASKS, .masks = {0x3FF00000, 0xFFC00, 0x3FF});
    source_image image = read_bmp(header, BYTES(0x01, 0x00, 0xF0, 0x3F));
    assert_int_equal(image.texels.format, LARDER_FORMAT_RGBA16);
    assert_level(image, 0, BYTES(255, 255, 0, 0, 64, 0, 255, 255));
}

TEST(runs_and_literals_are_expanded)
{
    byte_span bytes =
        bmp_of(HEADER(40, 4, 2, 8, RLE8), BYTES(4, 1, 0, 0, 0, 3, 2, 1, 0, 9, 1, 2, 0, 1));
    assert_colours(imported(bytes, "bmp"), C, B, A, C, B, B, B, B);
    sweep_image(bytes, "bmp");

    byte_span nibbles =
        bmp_of(HEADER(40, 3, 2, 4, RLE4), BYTES(4, 0x12, 0, 0, 0, 3, 0x21, 0x0F, 0, 1));
    assert_colours(imported(nibbles, "bmp"), C, B, A, B, C, B);
    sweep_image(nibbles, "bmp");
}

TEST(pixels_that_runs_skip_are_clear)
{
    assert_colours(read_bmp(HEADER(40, 3, 2, 8, RLE8), BYTES(0, 2, 1, 1, 1, 2, 0, 1)), 0, C, 0, 0,
                   0, 0);
}

TEST(damage_is_refused)
{
    assert_contains(damage(HEADER(40, 1, 1, 8, PLAIN), BYTES(3, 0, 0, 0)),
                    "colour 3 of a palette of 3");
    assert_contains(damage(HEADER(40, 4, 2, 8, RLE8), BYTES(5, 0, 0, 1)), "end of its row");
    assert_contains(damage(HEADER(40, 4, 2, 8, RLE8), BYTES(4, 0, 0, 0)), "cut short");
    assert_contains(damage(HEADER(40, 1, 1, 16, MASKS, .masks = {5, 2, 8}), BYTES(0, 0)), "masks");
    assert_contains(damage(HEADER(41, 1, 1, 24, PLAIN), BYTES(0, 0, 0)), "header");
    assert_contains(damage(HEADER(40, -1, 1, 24, PLAIN), BYTES(0, 0, 0)), "header");
}

TEST(rare_kinds_are_refused)
{
    const bmp_header headers[] = {HEADER(40, 1, 1, 0, EMBEDDED_JPEG), HEADER(40, 1, 1, 64, PLAIN),
                                  HEADER(64, 1, 1, 1, MASKS)};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        assert_contains(refusal(bmp_of(headers[i], BYTES(0)), "bmp", LARDER_ERROR_UNSUPPORTED),
                        "rare");
    }
}

TEST(x2_a_small_file_that_claims_a_huge_image_is_refused_cheaply)
{
    assert_refused_cheaply(bmp_of(HEADER(40, 16384, 16384, 1, PLAIN), BYTES(0)), "bmp");
    assert_refused_cheaply(bmp_of(HEADER(40, 16384, 16384, 8, RLE8), BYTES(0, 1)), "bmp");
    assert_refused_cheaply(bmp_of(HEADER(40, 1, INT32_MIN, 24, PLAIN), BYTES(0)), "bmp");
}

TEST(a_dib_is_read_with_or_without_the_file_header)
{
    byte_span plain = bmp_of(HEADER(40, 1, 1, 24, PLAIN), BYTES(1, 2, 3, 0));
    byte_span masked =
        bmp_of(HEADER(40, 1, 1, 32, MASKS, {0xFF0000, 0xFF00, 0xFF}), BYTES(1, 2, 3, 0));
    byte_span mapped = patched(bmp_of(HEADER(40, 1, 1, 8, PLAIN), BYTES(0, 0, 0, 0)), 46, BYTES(3));
    byte_span files[] = {plain, masked, mapped};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        byte_span bare = {files[i].bytes + 14, files[i].size - 14};
        assert_colours(imported(files[i], "dib"), A);
        assert_colours(imported(bare, "dib"), A);
        sweep_image(bare, "dib");
    }
}
