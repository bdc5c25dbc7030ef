/* larder extract. */
#include "cli/atlas.h"

#include "base/error.h"
#include "base/path.h"
#include "blob/blob.h"
#include "blob/texels.h"

/* Asks a server, which knows the likely mistakes, why the pack doesn't serve the name. */
static void explain_absence(const char *pack, const char *name, larder_error *error)
{
    larder_server_desc desc = {.pack = pack, .worker_count = LARDER_NO_WORKERS};
    larder_server *server = larder_server_create(&desc, error);
    if (server) {
        larder_set_error(error, LARDER_ERROR_NOT_FOUND, "%s: it is not in the pack; check the name",
                         name);
        larder_error_of(server, larder_load(server, NULL, name), error);
        larder_server_destroy(server);
    }
}

static bool find_entry(const pack_tables *tables, const char *name, pack_entry *out)
{
    asset_path path;
    return larder_tables_find_name(tables, name, out) ||
           (larder_path_resolve("", name, &path, NULL) &&
            larder_tables_find_default(tables, path.text, out));
}

static exit_status write_blob(command_call *call, const pack_entry *entry, byte_span blob)
{
    const char *pack = call->operands[0];
    const char *output = call->operands[2];
    uint32_t level = call->numbers[OPTION_LEVEL];
    const blob_type *type = larder_blob_type(entry->type);
    if (type && type->content == BLOB_ATLAS) {
        return larder_write_atlas(call, entry, blob);
    }

    larder_error error;
    if (call->numbers[OPTION_PAGE] > 0) {
        larder_set_error(&error, LARDER_ERROR_NOT_FOUND, "%s has no pages; leave out --page",
                         entry->type);
    } else if (type && type->content == BLOB_TEXELS) {
        blob_view view;
        larder_texture_data image;
        bool is_cube = type->open == larder_cubemap_open;
        if (type->open(blob, &view, &error) && larder_texels_open(blob, &image, &error)) {
            return larder_write_texels(call, pack, output, &image,
                                       is_cube ? LAYERS_CUBEMAP : LAYERS_PLAIN);
        }
    } else if (call->texts[OPTION_FACE]) {
        larder_set_error(&error, LARDER_ERROR_NOT_FOUND, "%s has no faces; leave out --face",
                         entry->type);
    } else if (level == 0) {
        return larder_write_output(call, pack, output, blob);
    } else {
        larder_set_error(&error, LARDER_ERROR_NOT_FOUND, "%s has no levels; leave out --level",
                         entry->type);
    }
    larder_prefix_error(&error, pack_entry_label(entry));
    return larder_report_error(call, pack, &error);
}

static exit_status write_entry(command_call *call, pack_reader *pack, const pack_entry *entry)
{
    pack_blob blob;
    larder_error error;
    if (entry->flags & ENTRY_COLLECTION) {
        larder_set_error(&error, LARDER_ERROR_TYPE_MISMATCH,
                         "%s: it is a %s, which has no file of its own; give a member's path",
                         call->operands[1], entry->type);
    } else if (larder_pack_read_blob(pack, entry, &blob, &error)) {
        exit_status status = write_blob(call, entry, blob.content);
        larder_free(NULL, blob.owned);
        return status;
    } else {
        larder_prefix_error(&error, pack_entry_label(entry));
    }
    return larder_report_error(call, call->operands[0], &error);
}

exit_status larder_command_extract(command_call *call)
{
    pack_reader pack;
    if (!larder_open_pack(call, call->operands[0], &pack)) {
        return EXIT_BAD_INPUT;
    }

    pack_entry entry;
    exit_status status;
    if (find_entry(&pack.tables, call->operands[1], &entry)) {
        status = write_entry(call, &pack, &entry);
    } else if (!larder_write_sprite(call, &pack, &status)) {
        larder_error error;
        explain_absence(call->operands[0], call->operands[1], &error);
        status = larder_report_error(call, call->operands[0], &error);
    }
    larder_pack_close(&pack);
    return status;
}
