/* A face that is also a Texture is stored once, and the blob that borrows it is read whole. */
#include "support/cubes.h"

#include "pack/joined.h"
#include "pack/verify.h"

static const char sky[] = "asset Cubemap sky = \"sky_??.png\";\n";

static size_t times_in_pack(const void *bytes, size_t size)
{
    byte_span pack = read_file("game.pack");
    size_t count = 0;
    for (size_t at = 0; at + size <= pack.size; at++) {
        count += memcmp(pack.bytes + at, bytes, size) == 0;
    }
    return count;
}

/* The project mount serves the blob as it was cooked, with nothing borrowed. */
static void assert_pack_serves_the_cooked_cube(void)
{
    for (int read = 0; read < 2; read++) {
        larder_server *server = start_server((larder_server_desc){0});
        assert_true(larder_mount_project(server, &(larder_project_desc){.root = "p"}, NULL));
        larder_handle handle = larder_load(server, "Cubemap", "sky");
        larder_pin pin = larder_pin_current(server, handle);
        const larder_cubemap_data *cooked = pin.data;
        larder_pack_desc desc = {.path = "game.pack", .read = read, .verify = read};
        assert_true(larder_mount_pack(server, &desc, NULL));
        finish_reload(server, handle);

        const larder_cubemap_data *packed = larder_get(server, handle);
        assert_ptr_not_equal(packed, cooked);
        for (size_t i = 0; i < 6; i++) {
            assert_same_texture(&packed->faces[i], &cooked->faces[i]);
        }
        larder_unpin(server, pin);
    }
}

TEST(a_face_is_stored_once_however_its_texture_is_declared)
{
    write_faces(16);
    write_png("p/folder/copy.png", 16, 16, face_noise(2, 16));
    write_png("p/list/copy.png", 16, 16, face_noise(3, 16));
    build_with(text_of("settings { compression = None; } %s"
                       "asset Texture same = \"sky_px.png\";"
                       "asset Folder folder = \"folder\";"
                       "[Wrap(Repeat), Filter(Point)] asset List<Texture> list = \"list/*\";"
                       "[Filter(Trilinear)] asset Texture with_mips = \"sky_ny.png\";",
                       sky));
    for (size_t i = 0; i < 6; i++) {
        assert_int_equal(times_in_pack(face_noise(i + 1, 16), 1024), 1);
    }
    assert_pack_serves_the_cooked_cube();
}

TEST(a_compressed_pack_does_not_grow_by_faces_that_it_has)
{
    static const struct {
        uint32_t side;
        const char *settings;
    } cases[] = {{128, ""}, {128, "settings { fallback = Exact; }"}, {60, ""}, {30, ""}};
    static const char some[] = "[Wrap(Mirror)] asset Map<Texture> some = \"sky_p?.png\";";
    static const char all[] = "[Filter(Trilinear)] asset Map<Texture> all = \"sky_*\";";
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_faces(cases[i].side);
        const char *settings = cases[i].settings;
        size_t alone = build_with(text_of("%s %s", settings, sky));
        size_t half = build_with(text_of("%s %s", settings, some));
        assert_true(build_with(text_of("%s %s %s", settings, sky, some)) < half + alone * 9 / 16);
        assert_pack_serves_the_cooked_cube();

        size_t textures = build_with(text_of("%s %s", settings, all));
        assert_true(build_with(text_of("%s %s %s", settings, sky, all)) < textures + alone / 16);
        assert_pack_serves_the_cooked_cube();
    }
}

TEST(a_cube_with_mips_borrows_its_largest_levels_and_keeps_the_rest)
{
    write_faces(16);
    build_with(text_of("settings { compression = None; } [Filter(Trilinear)] %s"
                       "asset Map<Texture> all = \"sky_*\";",
                       sky));
    assert_int_equal(times_in_pack(face_noise(6, 16), 1024), 1);
    assert_pack_serves_the_cooked_cube();
}

TEST(a_cube_file_that_is_also_a_texture_is_stored_once)
{
    write_faces(16);
    build_with(sky);
    larder_ok("extract", "game.pack", "sky", "p/cube.dds");
    for (int differs = 0; differs < 2; differs++) {
        build_with(text_of("settings { compression = None; } asset Cubemap sky = \"cube.dds\";"
                           "%s asset Texture layers = \"cube.dds\";",
                           differs ? "[Wrap(Repeat)]" : ""));
        assert_int_equal(times_in_pack(face_noise(3, 16), 1024), 1);
        assert_pack_serves_the_cooked_cube();
    }
}

TEST(b1_loans_follow_the_lenders_without_cooking_the_cube_again)
{
    write_faces(16);
    write_png("p/copy.png", 16, 16, face_noise(2, 16));
    build_with(text_of("%s asset Texture copy = \"copy.png\";", sky));
    for (uint64_t seed = 5; seed < 8; seed++) {
        write_png("p/copy.png", 16, 16, face_noise(seed, 16));
        assert_contains(larder_ok("build", "p", "-o", "game.pack").out, "1 cooked, 1 cached");
        larder_ok("build", "p", "-o", "clean.pack", "--cache", text_of("cache%d", (int)seed));
        assert_same_file("game.pack", "clean.pack");
        assert_pack_serves_the_cooked_cube();
    }
}

static void ignore_fault(void *user, const larder_error *fault)
{
    (void)user;
    (void)fault;
}

/* The cube's pixels, or NULL if they cannot be read. */
static const uint8_t *read_cube(const larder_allocator *allocator, byte_span bytes, bool verify,
                                bool *is_sound)
{
    pack_reader pack;
    larder_pack_desc desc = {.bytes = bytes.bytes, .size = bytes.size, .verify = verify};
    *is_sound = false;
    if (!larder_pack_open(allocator, &desc, &pack, NULL)) {
        return NULL;
    }

    pack_entry entry;
    pack_blob blob;
    uint8_t *copy = NULL;
    if (larder_tables_find_name(&pack.tables, "sky", &entry) &&
        larder_pack_read_blob(&pack, &entry, &blob, NULL)) {
        copy = memcpy(test_bytes(blob.content.size + 16), blob.content.bytes, blob.content.size);
        larder_free(allocator, blob.owned);
    }
    *is_sound = verify && larder_pack_verify(&pack, ignore_fault, NULL) == 0;
    larder_pack_close(&pack);
    return copy ? copy + 16 : NULL;
}

static byte_span build_small_pack(void)
{
    for (uint32_t i = 0; i < 6; i++) {
        write_solid_png(text_of("p/sky_%s.png", face_names[i]), 6, 6, 0x102030FF + (i << 8));
    }
    build_with(
        text_of("%s asset Texture a = \"sky_px.png\"; asset Texture b = \"sky_pz.png\";", sky));
    return read_file("game.pack");
}

TEST(x1_with_any_bit_flipped_a_joined_pack_fails_verify_and_does_no_harm)
{
    byte_span good = build_small_pack();
    uint8_t *bytes = memcpy(larder_allocate(NULL, good.size), good.bytes, good.size);
    byte_span pack = {bytes, good.size};
    counting_allocator counter;
    counting_allocator_init(&counter, 0);
    bool is_sound;
    const uint8_t *right = read_cube(NULL, pack, true, &is_sound);
    assert_true(right && is_sound);

    for (size_t bit = 0; bit < good.size * 8; bit++) {
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        read_cube(&counter.allocator, pack, false, &is_sound);
        const uint8_t *read = read_cube(&counter.allocator, pack, true, &is_sound);
        assert_false(is_sound);
        assert_true(!read || memcmp(read, right, (size_t)6 * 6 * 6 * 4) == 0);
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    assert_int_equal(counter.live, 0);
    assert_true(counter.largest < 1 << 22);
    larder_free(NULL, bytes);
}

TEST(a_blob_cannot_borrow_from_itself)
{
    byte_span good = build_small_pack();
    pack_reader pack;
    pack_entry entry;
    assert_true(larder_pack_open(NULL, &(larder_pack_desc){.path = "game.pack"}, &pack, NULL));
    assert_true(larder_tables_find_name(&pack.tables, "sky", &entry));
    assert_int_equal(entry.blob.codec, 3);
    larder_pack_close(&pack);

    uint8_t *bytes = memcpy(test_bytes(good.size), good.bytes, good.size);
    memcpy(bytes + entry.offset + 8 + offsetof(loan_record, lender), &entry.index, 4);
    bool is_sound;
    assert_null(read_cube(NULL, (byte_span){bytes, good.size}, false, &is_sound));
}

TEST(x4_each_allocation_of_a_joined_read_may_fail)
{
    byte_span pack = build_small_pack();
    const uint8_t *read = NULL;
    for (uint32_t fail_at = 1; !read; fail_at++) {
        counting_allocator counter;
        counting_allocator_init(&counter, fail_at);
        bool is_sound;
        read = read_cube(&counter.allocator, pack, false, &is_sound);
        assert_int_equal(counter.live, 0);
        assert_int_equal(read != NULL, counter.calls < fail_at);
    }
}
