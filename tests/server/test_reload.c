/* Reloading without a watcher, and assets made in code. */
#include "support/serving.h"

#include <unistd.h>

static void rewrite(larder_server *server, larder_handle asset, const char *text)
{
    write_text(larder_path_of(server, asset), text);
    larder_reload(server, asset);
    finish_reload(server, asset);
}

TEST(new_data_shows_through_the_same_handle_only_at_an_update)
{
    write_text("a.txt", "old");
    larder_server *server = serve_folder(0);
    larder_handle a = larder_load(server, NULL, "a.txt");
    const char *old = text_in(server, a);

    write_text("a.txt", "new");
    larder_reload(server, a);
    larder_wait(server, a);
    assert_ptr_equal(text_in(server, a), old);
    assert_string_equal(old, "old");
    larder_update(server);
    assert_string_equal(text_in(server, a), "new");
    assert_int_equal(larder_revision(server, a), 2);
    assert_string_equal(take_events(server), "reloaded:a.txt ");

    rewrite(server, a, "new");
    assert_int_equal(larder_revision(server, a), 2);
    assert_string_equal(take_events(server), "");
}

TEST(a_failed_reload_keeps_the_last_good_data_and_says_so)
{
    write_text("a.lvl", "good");
    larder_server *server = serve_folder(0);
    larder_handle a = larder_load(server, NULL, "a.lvl");
    rewrite(server, a, "bad");
    const larder_event *event = larder_poll_event(server);
    assert_int_equal(event->kind, LARDER_EVENT_RELOAD_FAILED);
    assert_true(larder_is_same(event->asset, a));
    assert_int_equal(event->code, LARDER_ERROR_DAMAGED);
    assert_string_equal(event->message, "a.lvl: the level is bad; mend it");

    unlink("a.lvl");
    larder_reload(server, a);
    finish_reload(server, a);
    assert_string_equal(take_events(server), "reload-failed:a.lvl ");
    assert_int_equal(larder_error_of(server, a, NULL), LARDER_ERROR_NOT_FOUND);
    assert_int_equal(larder_state_of(server, a), LARDER_READY);
    assert_string_equal(text_in(server, a), "good");

    rewrite(server, a, "good");
    assert_int_equal(larder_error_of(server, a, NULL), LARDER_OK);
    assert_int_equal(larder_revision(server, a), 1);
}

TEST(r3_a_failed_asset_heals_and_so_does_what_needs_it)
{
    write_text("top.lvl", "+leaf.lvl");
    larder_server *server = serve_folder(0);
    larder_handle leaf = larder_load(server, NULL, "leaf.lvl");
    larder_handle top = larder_load(server, NULL, "top.lvl");
    assert_string_equal(take_events(server), "load-failed:leaf.lvl load-failed:top.lvl ");

    rewrite(server, leaf, "bad");
    larder_wait(server, top);
    assert_contains(error_in(server, top), "the level is bad");
    take_events(server);
    rewrite(server, leaf, "mended");
    assert_int_equal(larder_wait(server, top), LARDER_READY);
    assert_string_equal(text_in(server, leaf), "mended");
    assert_string_equal(take_events(server), "reloaded:leaf.lvl reloaded:top.lvl ");
}

TEST(a_failure_that_nothing_holds_is_tried_again_by_the_next_load)
{
    larder_server *server = serve_folder(0);
    larder_release(server, larder_load(server, "Text", "a.txt"));
    write_text("a.txt", "here");
    assert_string_equal(text_in(server, larder_load(server, "Text", "a.txt")), "here");
}

TEST(r5_the_newer_file_wins_though_the_older_finishes_last)
{
    write_text("a.lvl", "first");
    write_text("fence.lvl", "gate:1");
    larder_server *server = serve_folder(1);
    larder_handle a = larder_load(server, NULL, "a.lvl");
    write_text("a.lvl", "older gate:0");
    larder_reload(server, a);
    gate_await(0, 1);

    rewrite(server, a, "newer");
    assert_string_equal(text_in(server, a), "newer");
    larder_load_async(server, NULL, "fence.lvl");
    gate_open(0);
    gate_await(1, 1);
    larder_update(server);
    assert_string_equal(text_in(server, a), "newer");
    assert_int_equal(larder_revision(server, a), 2);
}

TEST(a_reload_raises_the_revision_of_everything_above_once)
{
    write_text("top.lvl", "+left.lvl +right.lvl");
    write_text("left.lvl", "+leaf.txt");
    write_text("right.lvl", "+leaf.txt");
    write_text("leaf.txt", "1");
    larder_server *server = serve_folder(0);
    larder_handle top = larder_load(server, NULL, "top.lvl");
    rewrite(server, larder_find(server, NULL, "leaf.txt"), "2");
    assert_int_equal(larder_revision(server, top), 2);
    assert_int_equal(larder_revision(server, larder_find(server, NULL, "right.lvl")), 2);
    assert_contains(take_events(server), "reloaded:top.lvl");
}

TEST(reloading_an_asset_reads_its_dependencies_again)
{
    write_text("top.lvl", "+leaf.txt");
    write_text("leaf.txt", "1");
    larder_server *server = serve_folder(LARDER_NO_WORKERS);
    larder_handle top = larder_load(server, NULL, "top.lvl");
    write_text("leaf.txt", "2");
    larder_reload(server, top);
    larder_update(server);
    assert_string_equal(text_in(server, larder_find(server, NULL, "leaf.txt")), "2");
    assert_int_equal(larder_revision(server, top), 2);
}

TEST(a_reload_takes_new_dependencies_and_drops_old_ones)
{
    write_text("top.lvl", "+old.txt");
    write_text("old.txt", "");
    write_text("new.txt", "");
    larder_server *server = serve_folder(0);
    larder_handle top = larder_load(server, NULL, "top.lvl");
    rewrite(server, top, "+new.txt");
    assert_true(larder_is_null(larder_find(server, NULL, "old.txt")));
    assert_int_equal(larder_state_of(server, larder_find(server, NULL, "new.txt")), LARDER_READY);
}

TEST(a_reload_that_would_close_a_cycle_waits_until_it_would_not)
{
    write_text("a.lvl", "+b.lvl");
    write_text("b.lvl", "alone");
    larder_server *server = serve_folder(LARDER_NO_WORKERS);
    larder_handle a = larder_load(server, NULL, "a.lvl");
    larder_handle b = larder_load(server, NULL, "b.lvl");
    rewrite(server, b, "+a.lvl");
    assert_int_equal(larder_error_of(server, b, NULL), LARDER_ERROR_CYCLE);
    assert_string_equal(text_in(server, b), "alone");

    rewrite(server, a, "free");
    larder_update(server);
    assert_string_equal(text_in(server, b), "+a.lvl");
}

TEST(a_cycle_through_outdated_data_ends_when_that_is_freed)
{
    write_text("a.lvl", "alone");
    write_text("b.lvl", "+a.lvl");
    larder_server *server = serve_folder(LARDER_NO_WORKERS);
    larder_handle a = larder_load(server, NULL, "a.lvl");
    larder_handle b = larder_load(server, NULL, "b.lvl");
    write_text("a.lvl", "+b.lvl");
    write_text("b.lvl", "alone");
    larder_reload(server, b);
    larder_wait(server, a);
    assert_int_equal(larder_error_of(server, a, NULL), LARDER_ERROR_CYCLE);

    larder_release(server, b);
    larder_update(server);
    assert_string_equal(text_in(server, a), "+b.lvl");
}

TEST(events_that_nobody_polls_are_bounded)
{
    larder_server *server = start_server((larder_server_desc){0});
    larder_handle absent = larder_load(server, "Text", "absent");
    for (int i = 0; i < 70000; i++) {
        larder_reload(server, absent);
    }
    size_t count = 0;
    while (larder_poll_event(server)) {
        count++;
    }
    assert_int_equal(count, 65536);
}

static void count_destruction(void *user, void *data)
{
    (void)data;
    ++*(int *)user;
}

TEST(an_asset_made_in_code_lives_like_any_other)
{
    int destroyed = 0;
    larder_server *server = start_server((larder_server_desc){0});
    larder_data_desc desc = {"first", count_destruction, &destroyed, 40};
    larder_handle named = larder_add(server, "Song", "theme", &desc, NULL);
    larder_handle nameless = larder_add(server, "Song", NULL, &desc, NULL);
    assert_false(larder_is_same(nameless, larder_add(server, "Song", NULL, &desc, NULL)));
    assert_string_equal(larder_get(server, nameless), "first");
    assert_true(larder_is_same(larder_find(server, "Song", "theme"), named));
    assert_true(larder_is_null(larder_find(server, "Song", "")));
    assert_true(larder_is_same(larder_load(server, NULL, "theme"), named));
    assert_int_equal(larder_reference_count(server, named), 2);
    assert_int_equal(larder_memory_of(server, "Song"), 120);
    assert_int_equal(larder_error_of(server, larder_load(server, "Text", "theme"), NULL),
                     LARDER_ERROR_TYPE_MISMATCH);

    desc.data = "second";
    assert_true(larder_replace(server, named, &desc, NULL));
    assert_string_equal(larder_get(server, named), "first");
    larder_release(server, nameless);
    larder_update(server);
    assert_string_equal(larder_get(server, named), "second");
    assert_int_equal(larder_revision(server, named), 2);
    assert_int_equal(destroyed, 2);
    assert_false(larder_replace(server, nameless, &desc, NULL));
    end_server();
    assert_int_equal(destroyed, 4);
}

TEST(a_made_name_is_taken_only_while_it_is_held)
{
    larder_server *server = start_server((larder_server_desc){0});
    larder_error error;
    larder_handle first =
        larder_add(server, "Song", "theme", &(larder_data_desc){.data = "1"}, NULL);
    larder_data_desc second = {.data = "2"};
    assert_true(larder_is_null(larder_add(server, "Song", "theme", &second, &error)));
    assert_int_equal(error.code, LARDER_ERROR_EXISTS);
    assert_true(larder_is_null(larder_add(server, NULL, "other", &second, &error)));
    assert_int_equal(error.code, LARDER_ERROR_INVALID);

    larder_release(server, first);
    larder_add(server, "Song", "theme", &second, NULL);
    larder_update(server);
    assert_string_equal(larder_get(server, larder_find(server, NULL, "theme")), "2");
    assert_int_equal(larder_live_count(server), 1);
}

TEST(a_made_asset_heals_what_was_waiting_for_its_name)
{
    write_text("top.lvl", "+greeting");
    larder_server *server = serve_folder(LARDER_NO_WORKERS);
    larder_handle early = larder_load(server, "Text", "greeting");
    larder_handle top = larder_load(server, NULL, "top.lvl");
    larder_update(server);

    larder_text_data text = {"hello", 5};
    larder_add(server, "Text", "greeting", &(larder_data_desc){.data = &text}, NULL);
    larder_update(server);
    assert_string_equal(text_in(server, early), "hello");
    assert_int_equal(larder_state_of(server, top), LARDER_READY);
    end_server();
}

TEST(replaced_data_stands_until_the_file_changes)
{
    write_text("a.txt", "file");
    larder_server *server = serve_folder(0);
    larder_handle a = larder_load(server, NULL, "a.txt");
    larder_text_data text = {"code", 4};
    assert_true(larder_replace(server, a, &(larder_data_desc){.data = &text}, NULL));
    rewrite(server, a, "file");
    assert_string_equal(text_in(server, a), "code");
    rewrite(server, a, "edited");
    assert_string_equal(text_in(server, a), "edited");
}
