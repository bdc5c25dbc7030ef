/* The pack format, against a reader written from docs/pack-format.md, and against damage. */
#include "support/serving.h"

#include "pack/verify.h"

#define XXH_INLINE_ALL
#include <xxhash.h>
#include <zstd.h>

static byte_span build_small_pack(void)
{
    write_text("p/a.txt", "alpha");
    write_text("p/copy.txt", "alpha");
    write_text("p/long.txt", text_of("%1000s", "omega"));
    write_text("p/empty.txt", "");
    write_solid_png("p/hero.png", 16, 16, 0x10203040);
    write_text("p/game.larder", "asset Text a = \"a.txt\"; asset Map<Text> all = \"*.txt\";"
                                "asset Texture hero = \"hero.png\";");
    larder_ok("build", "p", "-o", "game.pack");
    return read_file("game.pack");
}

static uint64_t number_at(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    while (size--) {
        value = value << 8 | bytes[size];
    }
    return value;
}

static byte_span section_of(const uint8_t *pack, uint32_t kind)
{
    const uint8_t *section = pack + 64;
    while (number_at(section, 4) != kind) {
        section += 24;
    }
    return (byte_span){pack + number_at(section + 8, 8), number_at(section + 16, 8)};
}

/* Through the index of paths (2) or of names (3). */
static const uint8_t *entry_of(const uint8_t *pack, uint32_t kind, const char *text)
{
    byte_span index = section_of(pack, kind);
    uint64_t hash = XXH3_64bits(text, strlen(text));
    for (;; hash++) {
        uint64_t number = number_at(index.bytes + hash % (index.size / 8) * 8 + 4, 4);
        assert_int_not_equal(number, 0);
        const uint8_t *entry = section_of(pack, 0).bytes + (number - 1) * sizeof(entry_record);
        const uint8_t *string = section_of(pack, 4).bytes + number_at(entry + (kind - 2) * 4, 4);
        if (strcmp((const char *)string, text) == 0) {
            return entry;
        }
    }
}

TEST(the_documented_layout_is_enough_to_read_a_pack)
{
    byte_span file = build_small_pack();
    const uint8_t *pack = file.bytes;
    assert_memory_equal(pack, "\x89LRD\r\n\x1A\n\1\0\0\0", 12);
    assert_int_equal(number_at(pack + 16, 8), file.size);
    assert_int_equal(number_at(pack + 48, 8), XXH3_64bits(pack + 64, number_at(pack + 24, 8) - 64));
    assert_int_equal(number_at(pack + 56, 8), XXH3_64bits(pack, 56));

    const uint8_t *a = entry_of(pack, 3, "a");
    uint64_t offset = number_at(a + 32, 8);
    assert_ptr_equal(entry_of(pack, 2, "a.txt"), a);
    assert_int_equal(offset, number_at(pack + 24, 8));
    assert_string_equal((const char *)pack + offset, "alpha");
    assert_int_equal(number_at(a + 72, 8), XXH3_128bits("alpha", 5).low64);
    assert_int_equal(number_at(entry_of(pack, 2, "copy.txt") + 32, 8), offset);
    assert_int_equal(number_at(entry_of(pack, 2, "empty.txt") + 32, 8), offset + 16);

    const uint8_t *packed = entry_of(pack, 2, "long.txt");
    char *text = test_bytes(1001);
    assert_int_equal(number_at(packed + 40, 4), 1);
    assert_int_equal(number_at(packed + 48, 8), 1000);
    assert_int_equal(
        ZSTD_decompress(text, 1000, pack + number_at(packed + 32, 8), number_at(packed + 56, 8)),
        1000);
    assert_string_equal(text, read_text("p/long.txt"));

    const uint8_t *all = entry_of(pack, 3, "all");
    const uint8_t *link = section_of(pack, 1).bytes + (number_at(all + 20, 4) + 3) * 16;
    assert_int_equal(number_at(all + 24, 4), 4);
    assert_string_equal((const char *)section_of(pack, 4).bytes + number_at(link, 4), "long.txt");
    assert_ptr_equal(section_of(pack, 0).bytes + number_at(link + 4, 4) * sizeof(entry_record),
                     packed);
}

static void ignore_fault(void *user, const larder_error *fault)
{
    (void)user;
    assert_contains(fault->message, "; ");
}

static bool verifies(const uint8_t *bytes, size_t size)
{
    pack_reader pack;
    larder_pack_desc desc = {.bytes = bytes, .size = size, .verify = true};
    if (!larder_pack_open(NULL, &desc, &pack, NULL)) {
        return false;
    }
    size_t fault_count = larder_pack_verify(&pack, ignore_fault, NULL);
    larder_pack_close(&pack);
    return fault_count == 0;
}

static bool ignore_name(void *user, const char *name, bool is_folder)
{
    (void)is_folder;
    *(size_t *)user += strlen(name);
    return true;
}

/* Under AddressSanitizer this shows any read out of bounds. */
static void use_pack(larder_server *server, const uint8_t *bytes, size_t size, bool verify)
{
    larder_pack_desc desc = {.bytes = bytes, .size = size, .verify = verify};
    larder_mount mount = larder_mount_pack(server, &desc, NULL);
    if (!mount) {
        return;
    }

    larder_group *group = larder_load_declared(server, NULL);
    larder_handle member = larder_load_member(server, "Text", "all", "long.txt");
    larder_handle hero = larder_load(server, "Texture", "hero");
    size_t total = 0;
    larder_list_folder(server, "", ignore_name, &total, NULL);
    larder_update(server);
    larder_member_find(server, larder_find(server, "Map", "all"), "a.txt");

    const larder_text_data *text = larder_get(server, member);
    assert_true(!text || text->chars[text->size] == '\0');
    if (verify) {
        assert_true(!text || (text->size == 1000 && strcmp(text->chars + 995, "omega") == 0));
        assert_true(!larder_get(server, hero) || colour_in(server, hero) == 0x10203040);
    }

    larder_group_destroy(group);
    larder_release(server, member);
    larder_release(server, hero);
    larder_update(server);
    assert_int_equal(larder_live_count(server), 0);
    assert_true(larder_unmount(server, mount, NULL));
}

TEST(x1_a_pack_cut_anywhere_or_with_any_bit_flipped_fails_verify_and_does_no_harm)
{
    byte_span good = build_small_pack();
    uint8_t *bytes = memcpy(larder_allocate(NULL, good.size), good.bytes, good.size);
    larder_server *server = start_server((larder_server_desc){.worker_count = LARDER_NO_WORKERS});
    assert_true(verifies(bytes, good.size));
    for (size_t size = 0; size < good.size; size++) {
        assert_false(verifies(bytes, size));
        use_pack(server, bytes, size, false);
    }

    for (size_t bit = 0; bit < good.size * 8; bit++) {
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_false(verifies(bytes, good.size));
        use_pack(server, bytes, good.size, false);
        use_pack(server, bytes, good.size, true);
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    larder_free(NULL, bytes);
    assert_false(verifies(good.bytes, good.size + 1));
}

/* Changes a number in the pack, and mends the hashes over it. */
static larder_error forge(byte_span good, size_t at, uint64_t value, size_t size)
{
    uint8_t *pack = memcpy(test_bytes(good.size), good.bytes, good.size);
    memcpy(pack + at, &value, size);
    uint64_t hash = XXH3_64bits(pack + 64, number_at(good.bytes + 24, 8) - 64);
    memcpy(pack + 48, &hash, sizeof hash);
    hash = XXH3_64bits(pack, 56);
    memcpy(pack + 56, &hash, sizeof hash);

    counting_allocator *counter = test_bytes(sizeof *counter);
    counting_allocator_init(counter, 0);
    larder_server *server = start_server((larder_server_desc){.allocator = counter->allocator});
    larder_error error = {0};
    if (larder_mount_pack(server, &(larder_pack_desc){.bytes = pack, .size = good.size}, &error)) {
        larder_error_of(server, larder_load(server, NULL, "hero"), &error);
    }
    assert_true(counter->largest < 1 << 20);
    return error;
}

TEST(a_newer_or_lying_pack_is_refused_with_the_reason)
{
    byte_span good = build_small_pack();
    size_t hero = (size_t)(entry_of(good.bytes, 3, "hero") - good.bytes);
    assert_int_equal(forge(good, 0, 0x89, 1).code, LARDER_OK);
    assert_contains(forge(good, 8, 2, 4).message, "format version 2");
    assert_contains(forge(good, 64 + 24, 99, 4).message, "a feature that this Larder lacks");
    assert_int_equal(forge(good, 64 + 24, 99, 8).code, LARDER_OK);
    assert_contains(forge(good, hero + 44, 99, 4).message, "layout version 99");
    assert_int_equal(forge(good, hero + 48, UINT32_MAX, 8).code, LARDER_ERROR_DAMAGED);
    assert_int_equal(forge(good, hero + 48, UINT64_MAX, 8).code, LARDER_ERROR_LIMIT);
    assert_int_equal(forge(good, hero + 56, UINT64_MAX, 8).code, LARDER_ERROR_DAMAGED);
    assert_int_equal(forge(good, 24, UINT64_MAX, 8).code, LARDER_ERROR_DAMAGED);
}
