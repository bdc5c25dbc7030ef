/* A backend's example, EXAMPLE, which draws a pack's texture into a picture of 256 by 256. */
#include "support/support.h"

enum { SIDE = 256 };

/* Quarters of red, green, blue and a grey that shows a wrong curve. BC1 holds each exactly. */
static const uint8_t *quarter_at(size_t pixel)
{
    static const uint8_t colours[4][4] = {
        {255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {132, 130, 132, 255}};
    return colours[pixel / SIDE / (SIDE / 2) * 2 + pixel % SIDE / (SIDE / 2)];
}

static void make_pack(void)
{
    uint8_t *pixels = test_bytes((size_t)SIDE * SIDE * 4);
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
        memcpy(pixels + 4 * i, quarter_at(i), 4);
    }
    write_png("assets/flag.png", SIDE, SIDE, pixels);
    write_text("assets/game.larder", "asset Texture flag = \"flag.png\";\n");
    larder_ok("build", "assets", "-o", "game.pack");
}

TEST(the_picture_is_the_texture_upright_and_in_its_own_colours)
{
    make_pack();
    run_ok(EXAMPLE, "game.pack", "flag", "out.ppm");

    const char header[] = "P6 256 256 255\n";
    byte_span file = read_file("out.ppm");
    assert_int_equal(file.size, strlen(header) + (size_t)SIDE * SIDE * 3);
    assert_memory_equal(file.bytes, header, strlen(header));
    for (size_t i = 0; i < (size_t)SIDE * SIDE * 3; i++) {
        assert_in_range(file.bytes[strlen(header) + i] + 2 - quarter_at(i / 3)[i % 3], 0, 4);
    }
}

TEST(a_texture_that_the_pack_lacks_is_reported)
{
    make_pack();
    run_result result = run(EXAMPLE, "game.pack", "banner", "out.ppm");
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "banner");
    assert_false(file_exists("out.ppm"));
}
