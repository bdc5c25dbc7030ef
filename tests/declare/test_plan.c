/* What a plan holds: assets, entries, and which declaration wins a file. */
#include "support/planning.h"

#include <larder/image.h>

/* Each entry as "path Type/variant=name", with `!` on the default one. */
static const char *entries_of(const planned *result)
{
    const char *text = "";
    for (size_t i = 0; i < result->plan.entries.count; i++) {
        const plan_entry *entry = &result->plan.entries.items[i];
        text = text_of("%s%s%s %s/%s=%s%s", text, i ? ", " : "", entry->file->path, entry->type,
                       entry->variant, entry->name, entry->is_default ? "!" : "");
    }
    return text;
}

TEST(an_asset_has_its_type_pattern_places_and_stamp)
{
    write_text("data/rules.txt", "12345");
    write_text("data/more.larder", "\n  asset Text rules = \"./rules.txt\";\n"
                                   "asset List<Bytes> all = \"../data/*.txt\";");
    const planned *result = plan_here();
    assert_string_equal(codes_of(result), "");
    assert_true(result->plan.is_understood);
    assert_int_equal(result->plan.root[0], '/');

    const plan_asset *rules = asset_named(result, "rules");
    assert_int_equal(rules->shape, SHAPE_SINGLE);
    assert_string_equal(rules->pattern, "data/rules.txt");
    assert_string_equal(rules->name_place->file, "data/more.larder");
    assert_int_equal(rules->name_place->column, 14);
    assert_null(rules->fault);

    const plan_entry *entry = entry_of(result, "rules", 0);
    assert_ptr_equal(entry->cooker, larder_asset_type("Text"));
    assert_int_equal(entry->file->stamp.size, 5);
    assert_int_equal(entry->place->line, 2);
    assert_int_equal(entry->place->column, 22);
    assert_int_equal(entry->place->width, 13);

    const plan_asset *all = asset_named(result, "all");
    assert_string_equal(all->type, "List<Bytes>");
    assert_string_equal(all->member_type, "Bytes");
    assert_string_equal(all->pattern, "data/*.txt");
}

TEST(a_project_without_declarations_is_one_folder)
{
    assert_string_equal(keys_of(plan_here(), "all"), "");

    make_files("b.bin|a/x.PNG|a.txt|assets.manifest|a/assets.manifest");
    const planned *result = plan_here();
    assert_string_equal(codes_of(result), "");
    assert_string_equal(entries_of(result), "a.txt Bytes/=!, a/assets.manifest Bytes/=!, "
                                            "a/x.PNG Texture/=!, b.bin Bytes/=!");
    assert_null(asset_named(result, "all")->name_place);
    assert_string_equal(asset_named(result, "all")->pattern, "");
    assert_null(entry_of(result, "all", 0)->place);
    assert_true(entry_of(result, "all", 0)->is_untyped);
    assert_false(entry_of(result, "all", 2)->is_untyped);
}

TEST(an_empty_declaration_file_declares_nothing)
{
    make_files("a.txt");
    const planned *result = plan_of("");
    assert_string_equal(codes_of(result), "");
    assert_int_equal(result->plan.assets.count + result->plan.entries.count, 0);
}

TEST(assets_are_in_order_of_file_then_line)
{
    make_files("a.txt");
    write_text("a/x.LARDER", "asset Text third = \"../a.txt\";");
    write_text("a.larder", "asset Text z = \"a.txt\"; asset Text second = \"a.txt\";");
    const planned *result = plan_here();
    assert_string_equal(result->plan.assets.items[0].name, "z");
    assert_string_equal(result->plan.assets.items[2].name, "third");
    assert_string_equal(entries_of(result),
                        "a.txt Text/=z!, a.txt Text/second=second, a.txt Text/third=third");
}

TEST(one_file_beats_a_glob_and_a_glob_beats_a_folder)
{
    make_files("a.png|b.png|c/c.png");
    const planned *result = plan_of("[Wrap(Mirror)] asset Folder folder = \".\";\n"
                                    "[Wrap(Repeat)] asset Map<Texture> glob = \"*.png\";\n"
                                    "asset Texture one = \"a.png\";");
    assert_string_equal(entries_of(result),
                        "a.png Texture/=one!, a.png Texture/folder=, a.png Texture/glob=, "
                        "b.png Texture/=!, b.png Texture/folder=, c/c.png Texture/=!");
    assert_int_equal(entry_of(result, "folder", 0)->options.wrap, LARDER_WRAP_MIRROR);
    assert_int_equal(entry_of(result, "glob", 0)->options.wrap, LARDER_WRAP_REPEAT);
    assert_string_equal(entry_of(result, "glob", 1)->variant, "");
}

TEST(declarations_that_agree_share_an_entry)
{
    make_files("a.bin");
    const planned *result = plan_of("asset Folder folder = \".\";\n"
                                    "asset List<Text> texts = \"*\";\n"
                                    "asset Map<Bytes> map = \"a.bin\";\n"
                                    "asset Bytes one = \"a.bin\";");
    assert_string_equal(entries_of(result), "a.bin Bytes/=one!, a.bin Text/=");
    assert_ptr_equal(entry_of(result, "folder", 0), entry_of(result, "one", 0));
    assert_ptr_equal(entry_of(result, "map", 0), entry_of(result, "one", 0));
    assert_false(entry_of(result, "folder", 0)->is_untyped);
    assert_int_equal(entry_of(result, "folder", 0)->place->line, 4);
}

TEST(a_fault_fails_one_asset_and_leaves_the_plan_understood)
{
    make_files("a.txt");
    const planned *result = plan_of("asset Text a = \"a.txt\";\nasset Text b = \"nowhere\";");
    assert_true(result->plan.is_understood);
    assert_string_equal(codes_of(result), "2:16 missing-file");
    assert_contains(asset_named(result, "b")->fault, "game.larder:2:16: there is no file");
    assert_int_equal(asset_named(result, "b")->member_count, 0);
    assert_string_equal(entries_of(result), "a.txt Text/=a!");
}

TEST(what_is_understood_survives_an_error)
{
    make_files("a.txt");
    const planned *result = plan_of("asset Txet b = \"a.txt\";\nasset Text a = \"a.txt\";");
    assert_false(result->plan.is_understood);
    assert_string_equal(entries_of(result), "a.txt Text/=a!");
}

TEST(a_root_that_is_no_folder_fails)
{
    make_files("file");
    const char *roots[] = {"file", "missing"};
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        project_plan plan;
        diagnostic_list diagnostics;
        larder_error error;
        larder_diagnostics_init(&diagnostics, NULL);
        assert_false(
            larder_plan_project(NULL, &(plan_desc){.root = roots[i]}, &plan, &diagnostics, &error));
        assert_contains(error.message, "folder");
        larder_plan_free(&plan);
        larder_diagnostics_free(&diagnostics);
    }
}

TEST(x4_each_failed_allocation_is_an_error_and_leaks_nothing)
{
    byte_buffer text = {.allocator = &test_arena()->allocator};
    for (int i = 0; i < 40; i++) {
        make_files(text_of("É%d/A.lvl|É%d/b.png", i, i));
        larder_buffer_print(&text,
                            "const string C%d = \"É%d/**\"; type T%d { extensions = \"E%d\"; }\n"
                            "[Except(\"**/b*\")] asset Map<T%d> m%d = C%d;\n"
                            "asset Folder f%d = \".\"; asset Txt t%d = \"é%d/a.lvl\";\n",
                            i, i, i, i, i, i, i, i, i, i);
    }
    size_t entry_count = plan_of(buffer_text(&text))->plan.entries.count;

    for (uint32_t fail_at = 1;; fail_at++) {
        counting_allocator counter;
        counting_allocator_init(&counter, fail_at);
        project_plan plan;
        diagnostic_list diagnostics;
        larder_error error;
        larder_diagnostics_init(&diagnostics, &test_arena()->allocator);
        if (larder_plan_project(&counter.allocator, &(plan_desc){.root = "."}, &plan, &diagnostics,
                                &error)) {
            assert_true(counter.calls < fail_at);
            assert_int_equal(plan.entries.count, entry_count);
        } else {
            assert_int_equal(error.code, LARDER_ERROR_OUT_OF_MEMORY);
        }
        larder_plan_free(&plan);
        assert_int_equal(counter.live, 0);
        if (counter.calls < fail_at) {
            break;
        }
    }
}
