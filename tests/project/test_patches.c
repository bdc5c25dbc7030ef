/* Patches: what they hold, and how they mount. */
#include "support/cubes.h"
#include "support/gltf_files.h"
#include "support/sounds.h"
#include "support/versions.h"

#include "pack/patch.h"
#include "pack/verify.h"
#include "server/mounts.h"

#include <stdio.h>

static const char *listed(const char *pack, const char *key)
{
    return member_of(larder_ok("ls", pack, "--json"), key);
}

static larder_mount mount_file(larder_server *server, const char *path)
{
    larder_error error = {0};
    larder_mount mount = larder_mount_pack(server, &(larder_pack_desc){.path = path}, &error);
    assert_string_equal(error.message, "");
    return mount;
}

static larder_server *start_quiet_server(void)
{
    return start_server((larder_server_desc){.worker_count = LARDER_NO_WORKERS});
}

static entry_record record_without_places(const pack_tables *tables, uint32_t index)
{
    entry_record record;
    memcpy(&record, tables->sections[SECTION_ENTRIES].bytes + index * sizeof record, sizeof record);
    record.offset = 0;
    record.first_link = 0;
    record.blob.codec = 0;
    record.blob.stored_size = 0;
    record.blob.stored_hash = 0;
    return record;
}

static void assert_same_entry(asset_source *source, const pack_reader *full, uint32_t index)
{
    entry_record records[] = {record_without_places(source->tables, index),
                              record_without_places(&full->tables, index)};
    assert_memory_equal(&records[0], &records[1], sizeof *records);

    pack_entry got;
    pack_entry wanted;
    assert_true(larder_tables_entry(source->tables, index, &got));
    assert_true(larder_tables_entry(&full->tables, index, &wanted));
    assert_memory_equal(
        source->tables->sections[SECTION_LINKS].bytes + got.first_link * sizeof(link_record),
        full->tables.sections[SECTION_LINKS].bytes + wanted.first_link * sizeof(link_record),
        wanted.link_count * sizeof(link_record));
    if (!entry_has_blob(&wanted)) {
        return;
    }

    source_blob served = {0};
    pack_blob blob;
    assert_true(source->kind->read(source, &(source_request){.entry = &got}, &served, NULL));
    assert_true(larder_pack_read_blob(full, &wanted, &blob, NULL));
    assert_int_equal(served.whole.content.size, blob.content.size);
    assert_memory_equal(served.whole.content.bytes, blob.content.bytes, blob.content.size + 1);
    assert_true(digest_equals(served.stamp, with_links(wanted.blob.content, &wanted)));
    larder_free(NULL, served.whole.owned);
    larder_free(NULL, blob.owned);
}

/* Compares raw bytes, so that it covers whatever the tables come to hold. */
static void assert_level_is(larder_server *server, size_t place, const char *path)
{
    pack_reader full;
    assert_true(larder_pack_open(NULL, &(larder_pack_desc){.path = path}, &full, NULL));
    asset_source *source = server->stack->levels[place].source;
    assert_true(digest_equals(source->tables->header.identity, full.tables.header.identity));
    for (size_t kind = 0; kind < SECTION_KIND_COUNT; kind++) {
        byte_span section = source->tables->sections[kind];
        assert_int_equal(section.size, full.tables.sections[kind].size);
        if (kind != SECTION_ENTRIES && kind != SECTION_LINKS) {
            assert_memory_equal(section.bytes, full.tables.sections[kind].bytes, section.size);
        }
    }
    for (uint32_t i = 0; i < full.tables.entry_count; i++) {
        assert_same_entry(source, &full, i);
    }
    larder_pack_close(&full);
}

static void assert_patch_makes(const char *base, const char *patch, const char *full)
{
    larder_server *server = start_quiet_server();
    mount_file(server, base);
    mount_file(server, patch);
    assert_int_equal(server->stack->count, 1);
    assert_level_is(server, 0, full);
}

TEST(b5_a_patch_holds_only_what_changed_deletions_included)
{
    build_two_versions();
    larder_ok("verify", "2.patch");
    assert_string_equal(listed("2.patch", "assets"), "notes/added.txt rules.txt ");
    assert_string_equal(listed("2.patch", "deleted"), "notes/gone.txt notes/old.txt ");
    assert_string_equal(listed("2.patch", "reused"), "notes/new.txt ");
    assert_string_equal(listed("2.patch", "base"), listed("1.pack", "hash"));
    assert_string_equal(listed("2.patch", "hash"), listed("2.pack", "hash"));
    assert_contains(larder_ok("ls", "2.patch").out, "deleted  notes/gone.txt");
    larder_ok("extract", "2.patch", "rules", "out.txt");
    assert_string_equal(read_text("out.txt"), "be fair");
    assert_contains(larder("extract", "2.patch", "notes/kept.txt", "out.txt").err, "this patch");

    larder_server *server = start_quiet_server();
    larder_mount base = mount_file(server, "1.pack");
    mount_file(server, "2.patch");
    assert_string_equal(names_in(server, "notes"), "added.txt kept.txt new.txt ");
    assert_string_equal(text_in(server, larder_load(server, NULL, "notes/new.txt")), "moves");
    assert_contains(error_in(server, larder_load(server, NULL, "notes/gone.txt")), "no asset");
    larder_handle notes = larder_load(server, NULL, "notes");
    assert_string_equal(text_in(server, larder_member_at(server, notes, 0)), "added");

    larder_identity identity;
    assert_true(larder_identity_of(server, base, &identity, NULL));
    assert_string_equal(identity.chars, listed("2.pack", "identity"));
}

static void edit_at_random(uint64_t *seed)
{
    static const char *const optional[] = {
        "asset Map<Text> words = \"d/*.txt\";",
        "[Order(Natural)] asset List<Text> pair = \"?.txt\";",
        "type Level { extensions = \"lvl\"; references = \"*.txt\"; }",
        "[Client] asset Text a = \"a.txt\";",
        "asset Bytes raw_b = \"b.txt\";",
        "[Raw] asset Texture raw = \"paint.png\";",
        "[Wrap(Repeat)] asset Texture tiled = \"paint.png\";",
        "asset Model house = \"house.glb\";",
        "struct V { float3 position; } asset Mesh<V> shape = \"house.glb\";",
        "asset Atlas sprites = \"*.png\";",
        "settings { compression = None; }",
    };
    const char *declarations = "asset Folder d = \"d\"; asset Text b = \"b.txt\";";
    for (size_t i = 0; i < COUNT_OF(optional); i++) {
        declarations = text_of("%s %s", declarations, next_random(seed) % 2 ? optional[i] : "");
    }
    write_text("p/game.larder", declarations);
    write_solid_png("p/paint.png", 8, 8, next_random(seed) % 2 ? 0xFF0000FF : 0x00FF00FF);

    for (int edit = 0; edit < 6; edit++) {
        const char *path = text_of("p/d/%u.%s", next_random(seed) % 6, edit % 2 ? "txt" : "bin");
        if (next_random(seed) % 3 == 0) {
            (void)remove(path);
        } else {
            write_text(path, text_of("%300u", next_random(seed) % 8));
        }
    }
    if (next_random(seed) % 4 == 0) {
        (void)remove("p/assets.manifest");
    } else {
        larder_ok("scan", "p");
    }
}

TEST(after_any_edits_a_base_and_its_patches_have_the_tables_and_blobs_of_a_full_build)
{
    write_text("p/a.txt", "");
    write_text("p/b.txt", "bee");
    write_text("p/d/one.lvl", "\"../b.txt\" \"always.txt\"");
    write_text("p/d/always.txt", "always");
    write_gltf(gltf_textured_cube("paint.png", false), "p/house.glb");
    larder_server *server = start_quiet_server();
    uint64_t seed = test_seed();
    size_t uid_bytes = 0;
    for (int version = 0; version < (int)test_steps(24); version++) {
        edit_at_random(&seed);
        const char *full = text_of("%d.pack", version);
        const char *kind = version % 5 == 3 ? "--server" : "-j1";
        larder_ok("build", "p", "-o", full, kind);
        if (version == 0) {
            mount_file(server, full);
            continue;
        }

        const char *base = text_of("%d.pack", version - 1);
        const char *patch = text_of("%d.patch", version);
        larder_ok("build", "p", "-o", patch, kind, "--base", base);
        larder_ok("verify", patch);
        assert_string_equal(member_of(larder_ok("diff", base, full, "--json"), "cost"),
                            text_of("%zu", read_file(patch).size));
        larder_pack_desc desc = {.path = patch, .read = version % 2, .verify = version % 3};
        assert_true(larder_mount_pack(server, &desc, NULL));
        assert_level_is(server, 0, full);
        uid_bytes += server->stack->levels[0].source->tables->sections[SECTION_UIDS].size;
    }
    assert_true(uid_bytes > 0);
}

TEST(a_patchs_size_follows_the_change_and_not_the_pack)
{
    write_text("p/game.larder", "asset Folder all = \"d\"; asset List<Text> texts = \"d/**.txt\";");
    for (int i = 0; i < 1500; i++) {
        write_text(text_of("p/d/%d/file-%d.txt", i % 7, i), text_of("%d", i % 40));
    }
    larder_ok("build", "p", "-o", "1.pack");
    build_version("1", "same");
    assert_in_range(read_file("same.patch").size, 1, 512);
    assert_patch_makes("1.pack", "same.patch", "1.pack");

    write_bytes("p/d/0/a.bin", random_bytes(1, 5000), 5000);
    write_text("p/d/3/file-3.txt", "edited");
    build_version("1", "2");
    assert_in_range(read_file("2.patch").size, 5000, 5000 + 1536);
    assert_patch_makes("1.pack", "2.patch", "2.pack");
}

TEST(a_patch_whose_changes_compress_unusually_well_is_padded_so_that_it_mounts)
{
    build_first_version();
    for (int i = 0; i < 100; i++) {
        write_text(text_of("p/d/%0240d.txt", i), "");
        write_text(text_of("p/%d.larder", i), text_of("asset Folder f%d = \"d\";", i));
    }
    build_version("1", "2");
    assert_true(read_file("2.patch").size > 100 * 100 * 480 / PATCH_MAX_GROWTH / 2);
    larder_ok("verify", "2.patch");
    assert_patch_makes("1.pack", "2.patch", "2.pack");
}

TEST(a_patch_fits_its_base_however_that_is_compressed_and_no_other)
{
    write_text("p/notes/long.txt", text_of("%9000s", "long"));
    build_two_versions();
    write_text("p/more.larder", "settings { compression = None; }");
    larder_ok("build", "p", "-o", "plain.pack");
    assert_true(read_file("plain.pack").size > read_file("2.pack").size + 8000);

    /* This changes no shared asset, so the identity could not tell these bases apart. */
    write_solid_png("p/hero.png", 4, 4, 0xFF0000FF);
    write_text("p/more.larder", "asset Texture hero = \"hero.png\";");
    build_version("2", "3");
    assert_string_equal(listed("3.pack", "identity"), listed("2.pack", "identity"));
    assert_patch_makes("plain.pack", "3.patch", "3.pack");

    const char *others[] = {NULL, "1.pack", "3.pack"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        larder_server *server = start_server((larder_server_desc){.pack = others[i]});
        larder_error error;
        assert_false(larder_mount_pack(server, &(larder_pack_desc){.path = "3.patch"}, &error));
        assert_contains(error.message, "3.patch: this is a patch");
        assert_contains(error.message, listed("2.pack", "hash"));
    }
}

TEST(live_handles_follow_a_patch_which_lies_under_a_mod_and_needs_its_base)
{
    build_two_versions();
    write_text("mod/notes/added.txt", "modded");
    larder_server *server = start_quiet_server();
    larder_mount base = mount_file(server, "1.pack");
    assert_true(larder_mount_folder(server, &(larder_folder_desc){.root = "mod"}, NULL));
    larder_handle rules = larder_load(server, NULL, "rules");
    larder_handle kept = larder_load(server, NULL, "notes/kept.txt");
    larder_update(server);
    take_events(server);

    larder_mount patch = mount_file(server, "2.patch");
    update_until_text(server, rules, "be fair");
    assert_string_equal(take_events(server), "reloaded:rules.txt ");
    assert_string_equal(text_in(server, larder_load(server, NULL, "notes/added.txt")), "modded");
    assert_true(larder_unmount(server, patch, NULL));
    update_until_text(server, rules, "be kind");

    patch = mount_file(server, "2.patch");
    update_until_text(server, rules, "be fair");
    assert_true(larder_unmount(server, base, NULL));
    assert_string_equal(names_in(server, ""), "notes/ ");
    assert_string_equal(text_in(server, kept), "kept");
    assert_false(larder_remount(server, patch, NULL));
    base = mount_file(server, "1.pack");
    assert_level_is(server, 1, "2.pack");

    write_text("p/rules.txt", "be brave");
    larder_ok("build", "p", "-o", "1.pack");
    assert_true(larder_remount(server, base, NULL));
    update_until_text(server, rules, "be brave");
    assert_contains(take_events(server), "mount");

    write_text("p/rules.txt", "be quick");
    build_version("1", "2");
    assert_true(larder_remount(server, patch, NULL));
    update_until_text(server, rules, "be quick");
}

TEST(a_chain_of_patches_stops_at_a_gap_and_goes_on_once_that_is_filled)
{
    build_two_versions();
    write_text("p/rules.txt", "be brave");
    build_version("2", "3");
    larder_server *server = start_quiet_server();
    mount_file(server, "1.pack");
    larder_mount second = mount_file(server, "2.patch");
    mount_file(server, "3.patch");
    assert_false(larder_mount_pack(server, &(larder_pack_desc){.path = "2.patch"}, NULL));
    assert_true(larder_unmount(server, second, NULL));
    assert_level_is(server, 0, "1.pack");
    mount_file(server, "2.patch");
    assert_level_is(server, 0, "3.pack");
}

TEST(a_streamed_clip_is_read_in_pieces_from_the_base_or_the_patch)
{
    test_sound sounds[] = {make_sound(8000, 1, 4000), make_sound(8000, 1, 3000)};
    write_text("p/game.larder", "[Stream] asset List<Clip> all = \"*.wav\";");
    for (size_t i = 0; i < COUNT_OF(sounds); i++) {
        byte_span file = encode_sound(sounds[i], sound_formats[AS_WAV].code, NULL);
        write_bytes(i ? "p/a.wav" : "p/b.wav", file.bytes, file.size);
        larder_ok("build", "p", "-o", i ? "2.patch" : "1.pack", i ? "--base=1.pack" : "-j1");
    }

    larder_server *server = start_quiet_server();
    assert_true(larder_mount_pack(server, &(larder_pack_desc){"1.pack", .read = true}, NULL));
    assert_true(larder_mount_pack(server, &(larder_pack_desc){"2.patch", .read = true}, NULL));
    for (size_t i = 0; i < COUNT_OF(sounds); i++) {
        const larder_clip_data *clip =
            larder_get(server, larder_load(server, NULL, i ? "a.wav" : "b.wav"));
        assert_non_null(clip->stream);
        assert_int_equal(clip->frames, sounds[i].frames);
    }
}

TEST(a_cubemap_borrows_only_from_its_patch_so_it_can_be_extracted_alone)
{
    write_faces(64);
    build_with("asset Cubemap sky = \"sky_*.png\"; asset Map<Texture> faces = \"sky_*.png\";");
    write_png("p/sky_ny.png", 64, 64, face_noise(9, 64));
    build_version("game", "2");
    larder_ok("verify", "2.patch");
    larder_ok("extract", "2.patch", "sky", "patched.dds");
    larder_ok("extract", "2.pack", "sky", "full.dds");
    assert_same_file("patched.dds", "full.dds");
    assert_patch_makes("game.pack", "2.patch", "2.pack");

    assert_string_equal(member_of(larder_ok("diff", "game.pack", "2.pack", "--json"), "cost"),
                        text_of("%zu", read_file("2.patch").size));
}

TEST(each_further_pack_is_a_patch_to_its_namesake_or_is_whole)
{
    write_text("p/more.larder", "[Pack(\"town\")] asset Text town = \"town.txt\";");
    write_text("p/town.txt", "small");
    build_first_version();
    write_text("p/town.txt", "large");
    write_text("p/sea.txt", "wet");
    write_text("p/sea.larder", "[Pack(\"sea\")] asset Text sea = \"sea.txt\";");
    build_version("1", "2");
    assert_patch_makes("1.pack", "2.patch", "2.pack");
    assert_patch_makes("1.town.pack", "2.town.patch", "2.town.pack");
    assert_same_file("2.sea.patch", "2.sea.pack");
    assert_contains(larder("build", "p", "-o", "1.town.pack", "--base", "1.pack").err,
                    "1.town.pack: error: the patch would replace");
}

TEST(a_patch_is_pruned_and_budgeted_as_the_full_build_is)
{
    write_bytes("p/notes/big.bin", random_bytes(1, 9000), 9000);
    build_first_version();
    write_text("keep.txt", "rules");
    larder_ok("build", "p", "-o", "2.pack", "--keep", "keep.txt");
    larder_ok("build", "p", "-o", "2.patch", "--keep", "keep.txt", "--base", "1.pack");
    assert_patch_makes("1.pack", "2.patch", "2.pack");

    write_text("p/more.larder", "settings { budget = \"8 KiB\"; }");
    assert_contains(larder("build", "p", "-o", "3.patch", "--base", "1.pack").err, "budget");
    assert_false(file_exists("3.patch"));
}

TEST(a_base_is_a_full_pack_that_is_neither_the_output_nor_an_input)
{
    build_two_versions();
    assert_contains(larder("build", "p", "-o", "x.pack", "--base", "2.patch").err, "full pack");
    assert_contains(larder("build", "p", "-o", "./1.pack", "--base", "1.pack").err, "replace");
    assert_contains(larder("build", "p", "-o", "x.pack", "--base", "no.pack").err, "no.pack: ");
    assert_contains(larder("build", "p", "-o", "x.pack", "--base", "p/rules.txt").err, "not a");
    assert_false(file_exists("x.pack"));

    assert_contains(larder_ok("build", "p", "-o", "2.patch", "--base", "1.pack").out, "unchanged");
    larder_ok("build", "p", "-o", "2.patch", "--base", "2.pack");
    assert_string_equal(listed("2.patch", "base"), listed("2.pack", "hash"));
    larder_ok("build", "p", "-o", "2.patch");
    assert_same_file("2.patch", "2.pack");

    write_text("p/game.larder",
               "asset Folder all = \".\"; [Pack(\"r\")] asset Text r = \"rules.txt\";");
    larder_ok("build", "p", "-o", "p/old.pack");
    larder_ok("build", "p", "-o", "p/new.pack", "--base", "p/old.pack");
    assert_string_equal(listed("p/new.pack", "hash"), listed("p/old.pack", "hash"));
}

static void ignore_fault(void *user, const larder_error *fault)
{
    (void)user;
    (void)fault;
}

static bool verifies(byte_span bytes)
{
    pack_reader pack;
    larder_pack_desc desc = {.bytes = bytes.bytes, .size = bytes.size, .verify = true};
    if (!larder_pack_open(NULL, &desc, &pack, NULL)) {
        return false;
    }
    size_t fault_count = larder_pack_verify(&pack, ignore_fault, NULL);
    larder_pack_close(&pack);
    return fault_count == 0;
}

/* Whatever is served must be the second version's. Returns whether the patch mounted. */
static bool try_patch(larder_server *server, byte_span bytes)
{
    larder_pack_desc desc = {.bytes = bytes.bytes, .size = bytes.size, .verify = true};
    larder_mount mount = larder_mount_pack(server, &desc, NULL);
    if (mount) {
        larder_handle rules = larder_load(server, NULL, "rules");
        assert_true(!larder_get(server, rules) || strcmp(text_in(server, rules), "be fair") == 0);
        larder_release(server, rules);
        larder_update(server);
        assert_true(larder_unmount(server, mount, NULL));
    }
    return mount != 0;
}

static byte_span with_mended_hashes(byte_span pack, size_t tables_size)
{
    uint8_t *bytes = memcpy(test_bytes(pack.size), pack.bytes, pack.size);
    uint64_t hash = larder_hash(bytes + sizeof(pack_header), tables_size - sizeof(pack_header));
    memcpy(bytes + offsetof(pack_header, tables_hash), &hash, sizeof hash);
    hash = larder_hash(bytes, offsetof(pack_header, header_hash));
    memcpy(bytes + offsetof(pack_header, header_hash), &hash, sizeof hash);
    return (byte_span){bytes, pack.size};
}

TEST(x1_x2_a_damaged_or_lying_patch_gives_errors_or_the_right_data_in_little_memory)
{
    build_two_versions();
    byte_span good = read_file("2.patch");
    uint8_t *bytes = memcpy(test_bytes(good.size), good.bytes, good.size);
    byte_span changed = {bytes, good.size};
    pack_header header;
    memcpy(&header, bytes, sizeof header);

    counting_allocator *counter = test_bytes(sizeof *counter);
    counting_allocator_init(counter, 0);
    larder_server *server = start_server((larder_server_desc){
        .pack = "1.pack", .worker_count = LARDER_NO_WORKERS, .allocator = counter->allocator});
    assert_true(verifies(good) && try_patch(server, good));
    for (size_t at = 0; at < good.size; at++) {
        assert_false(verifies((byte_span){bytes, at}) || try_patch(server, (byte_span){bytes, at}));
        for (int bit = 0; bit < 8; bit += 3) {
            bytes[at] ^= (uint8_t)(1 << bit);
            assert_false(verifies(changed));
            try_patch(server, changed);
            try_patch(server, with_mended_hashes(changed, (size_t)header.tables_size));
            bytes[at] = good.bytes[at];
        }
    }
    assert_true(counter->largest < 1 << 20);
}

TEST(x4_a_mount_of_a_patch_that_runs_out_of_memory_changes_nothing)
{
    build_two_versions();
    counting_allocator *counter = test_bytes(sizeof *counter);
    counting_allocator_init(counter, 0);
    larder_server *server = start_server((larder_server_desc){
        .pack = "1.pack", .worker_count = LARDER_NO_WORKERS, .allocator = counter->allocator});
    uint32_t live = counter->live;
    larder_error error;
    for (uint32_t call = 1;; call++) {
        counter->fail_at = counter->calls + call;
        if (larder_mount_pack(server, &(larder_pack_desc){.path = "2.patch"}, &error)) {
            break;
        }
        assert_int_equal(error.code, LARDER_ERROR_OUT_OF_MEMORY);
        assert_int_equal(counter->live, live);
    }
    assert_true(counter->calls < counter->fail_at);
    counter->fail_at = 0;
    assert_level_is(server, 0, "2.pack");
}

/* Gives the patch another script, stored plain. */
static bool applies(const pack_tables *base, pack_tables patch, patch_header header,
                    byte_span script, const larder_allocator *allocator)
{
    header.codec = CODEC_PLAIN;
    header.stored_size = script.size;
    patch.sections[SECTION_PATCH] = join((byte_span){(uint8_t *)&header, sizeof header}, script);
    patched_tables out;
    larder_error error;
    if (!larder_patch_apply(allocator, base, &patch, &out, &error)) {
        assert_contains(error.message, "; ");
        return false;
    }
    assert_true(digest_equals(out.tables.listing_hash, header.result));
    larder_patched_free(&out);
    return true;
}

TEST(x2_a_lying_script_is_an_error_with_no_leak)
{
    build_two_versions();
    const larder_allocator *arena = &test_arena()->allocator;
    pack_reader base;
    pack_reader patch;
    patch_script good;
    assert_true(larder_pack_open(arena, &(larder_pack_desc){.path = "1.pack"}, &base, NULL));
    assert_true(larder_pack_open(arena, &(larder_pack_desc){.path = "2.patch"}, &patch, NULL));
    assert_true(larder_patch_open(arena, &patch.tables, &good, NULL));
    uint8_t *bytes = good.owned;
    byte_span script = {bytes, (size_t)good.header.script_size};

    counting_allocator counter;
    counting_allocator_init(&counter, 0);
    assert_true(applies(&base.tables, patch.tables, good.header, script, &counter.allocator));
    size_t accepted = 0;
    for (size_t bit = good.notes.size * 8; bit < script.size * 8; bit++) {
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        accepted += applies(&base.tables, patch.tables, good.header, script, &counter.allocator);
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    assert_in_range(accepted, 0, 16); /* an empty range may start anywhere in the old listing */

    patch_step greedy = {.kept_size = UINT32_MAX};
    patch_header header = {.listing_size = greedy.kept_size, .script_size = sizeof greedy};
    script = (byte_span){(uint8_t *)&greedy, sizeof greedy};
    assert_false(applies(&base.tables, patch.tables, header, script, &counter.allocator));
    header.script_size = UINT32_MAX;
    assert_false(applies(&base.tables, patch.tables, header, script, &counter.allocator));
    assert_true(counter.live == 0 && counter.largest < 1 << 20);
    larder_pack_close(&base);
    larder_pack_close(&patch);
}
