/* larder extract. */
#include "cli/command.h"

#include "base/error.h"
#include "base/path.h"
#include "blob/blob.h"
#include "blob/texels.h"

#include <inttypes.h>

/* Asks a server, which knows the likely mistakes, why the pack doesn't serve the name. */
static bool fail_as_a_game_would(const char *pack, const char *name, larder_error *error)
{
    larder_server_desc desc = {.pack = pack, .worker_count = LARDER_NO_WORKERS};
    larder_server *server = larder_server_create(&desc, error);
    if (server) {
        larder_set_error(error, LARDER_ERROR_NOT_FOUND, "%s: it is not in the pack; check the name",
                         name);
        larder_error_of(server, larder_load(server, NULL, name), error);
        larder_server_destroy(server);
    }
    return false;
}

static bool find_entry(const command_call *call, const pack_tables *tables, pack_entry *out,
                       larder_error *error)
{
    const char *name = call->operands[1];
    asset_path path;
    if (!larder_tables_find_name(tables, name, out) &&
        !(larder_path_resolve("", name, &path, NULL) &&
          larder_tables_find_default(tables, path.text, out))) {
        return fail_as_a_game_would(call->operands[0], name, error);
    }
    return !(out->flags & ENTRY_COLLECTION) ||
           larder_fail(error, LARDER_ERROR_TYPE_MISMATCH,
                       "%s: it is a %s, which has no file of its own; give a member's path", name,
                       out->type);
}

static exit_status write_page(command_call *call, const pack_entry *entry, const blob_type *type,
                              byte_span blob)
{
    const char *pack = call->operands[0];
    uint32_t page = call->numbers[OPTION_PAGE];
    larder_error error;
    larder_atlas_data *atlas = larder_blob_open(NULL, type, blob, &error);
    if (atlas && page < atlas->page_count) {
        larder_answer(call, "pages", json_integer((json_int_t)atlas->page_count));
        exit_status status =
            larder_write_texels(call, pack, call->operands[2], &atlas->pages[page], LAYERS_PLAIN);
        larder_free(NULL, atlas);
        return status;
    }

    if (atlas) {
        larder_set_error(&error, LARDER_ERROR_NOT_FOUND,
                         "there is no page %" PRIu32 "; give one from 0 to %zu", page,
                         atlas->page_count - 1);
    }
    larder_free(NULL, atlas);
    larder_prefix_error(&error, pack_entry_label(entry));
    return larder_report_error(call, pack, &error);
}

static exit_status write_blob(command_call *call, const pack_entry *entry, byte_span blob)
{
    const char *pack = call->operands[0];
    const char *output = call->operands[2];
    uint32_t level = call->numbers[OPTION_LEVEL];
    const blob_type *type = larder_blob_type(entry->type);
    if (type && type->content == BLOB_ATLAS) {
        return write_page(call, entry, type, blob);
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

exit_status larder_command_extract(command_call *call)
{
    pack_reader pack;
    if (!larder_open_pack(call, call->operands[0], &pack)) {
        return EXIT_BAD_INPUT;
    }

    pack_entry entry;
    pack_blob blob;
    larder_error error;
    exit_status status;
    if (find_entry(call, &pack.tables, &entry, &error) &&
        (larder_pack_read_blob(&pack, &entry, &blob, &error) ||
         larder_fail_in(&error, pack_entry_label(&entry)))) {
        status = write_blob(call, &entry, blob.content);
        larder_free(NULL, blob.owned);
    } else {
        status = larder_report_error(call, call->operands[0], &error);
    }
    larder_pack_close(&pack);
    return status;
}
