/* The helpers of planning.h. */
#include "support/planning.h"

#include <inttypes.h>

void make_files(const char *paths)
{
    while (*paths) {
        size_t size = strcspn(paths, "|");
        write_text(text_of("%.*s", (int)size, paths), "");
        paths += size + (paths[size] == '|');
    }
}

const planned *plan_with(const plan_desc *desc)
{
    const larder_allocator *allocator = &test_arena()->allocator;
    planned *result = test_bytes(sizeof *result);
    larder_error error;
    larder_diagnostics_init(&result->diagnostics, allocator);
    if (!larder_plan_project(allocator, desc, &result->plan, &result->diagnostics, &error)) {
        fail_msg("no plan: %s", error.message);
    }
    larder_diagnostics_sort(&result->diagnostics);
    return result;
}

const planned *plan_here(void)
{
    return plan_with(&(plan_desc){.root = "."});
}

const planned *plan_of(const char *declarations)
{
    write_text("game.larder", declarations);
    return plan_here();
}

const char *codes_of(const planned *result)
{
    byte_buffer text = {.allocator = &test_arena()->allocator};
    for (size_t i = 0; i < result->diagnostics.kept.count; i++) {
        const diagnostic *item = &result->diagnostics.kept.items[i];
        larder_buffer_print(&text, "%s%" PRIu32 ":%" PRIu32 " %s", i ? ", " : "", item->line,
                            item->column, item->code);
    }
    return buffer_text(&text);
}

const char *messages_of(const planned *result)
{
    byte_buffer text = {.allocator = &test_arena()->allocator};
    for (size_t i = 0; i < result->diagnostics.kept.count; i++) {
        larder_diagnostic_print(&result->diagnostics.kept.items[i], ".", &text);
        larder_buffer_append_text(&text, "\n");
    }
    return buffer_text(&text);
}

const plan_asset *asset_named(const planned *result, const char *name)
{
    for (size_t i = 0; i < result->plan.assets.count; i++) {
        if (strcmp(result->plan.assets.items[i].name, name) == 0) {
            return &result->plan.assets.items[i];
        }
    }
    fail_msg("no asset '%s':\n%s", name, messages_of(result));
    return test_bytes(sizeof(plan_asset));
}

const plan_entry *entry_of(const planned *result, const char *name, size_t member)
{
    const plan_asset *asset = asset_named(result, name);
    if (member >= asset->member_count) {
        fail_msg("'%s' has no member %zu:\n%s", name, member, messages_of(result));
    }
    return &result->plan.entries.items[asset->members[member].entry];
}

const char *keys_of(const planned *result, const char *name)
{
    const plan_asset *asset = asset_named(result, name);
    byte_buffer text = {.allocator = &test_arena()->allocator};
    for (size_t i = 0; i < asset->member_count; i++) {
        larder_buffer_print(&text, "%s%s", i ? " " : "", asset->members[i].key);
    }
    return buffer_text(&text);
}
