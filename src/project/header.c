/* Writes the header of typed keys. Users' text goes only into macro names, as capitals and digits,
 * and into strings, as escaped ASCII. None goes into a comment. */
#include "project/header.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/path.h"
#include "declare/spelling.h"

#include <inttypes.h>
#include <utf8proc.h>

/* A member's possible macros, shortest first. It gets the first that nothing else could have had,
 * so adding a file may take a macro away, but never hands it to another file. */
typedef enum name_form { FORM_STEM, FORM_EXTENSION, FORM_HASH, FORM_COUNT } name_form;

typedef struct member_macros {
    const char *longest;
    size_t sizes[FORM_COUNT]; /* each form is the start of the next */
} member_macros;

typedef struct header_writer {
    const project_plan *plan;
    const larder_allocator *arena;
    byte_buffer name;     /* the macro being spelt */
    hash_map declared;    /* declarations' places, by macro */
    hash_map member_uses; /* how many members could have each macro */
    ARRAY(member_macros) members;
    bool failed;
} header_writer;

static void spell_declared(byte_buffer *name, const plan_asset *asset)
{
    larder_buffer_truncate(name, 0);
    larder_buffer_append_text(name, "ASSET_");
    for (const char *at = asset->name; *at; at++) {
        char letter = ascii_upper(*at);
        larder_buffer_append(name, &letter, 1);
    }
}

/* The character without its accents, or 0 if it is only an accent. */
static int32_t strip_accents(int32_t code)
{
    utf8proc_int32_t parts[4] = {code};
    utf8proc_ssize_t count =
        code < 0x80 ? 1
                    : utf8proc_decompose_char(code, parts, COUNT_OF(parts),
                                              UTF8PROC_DECOMPOSE | UTF8PROC_STRIPMARK, NULL);
    return count == 0 ? 0 : count == 1 && parts[0] < 0x80 ? parts[0] : code;
}

/* Appends each run of letters and digits after an underscore. A character beyond ASCII that is not
 * just an accented letter is spelt by its number, as U52C7. */
static void spell_words(byte_buffer *name, const char *text, const char *end)
{
    bool starts_word = true;
    while (text < end) {
        int32_t code = 0;
        utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)text, end - text, &code);
        text += size > 0 ? size : 1;
        code = size > 0 ? strip_accents(code) : 0;

        if (code >= 0x80) {
            larder_buffer_print(name, "_U%04" PRIX32, (uint32_t)code);
            starts_word = true;
        } else if (ascii_is_alphanumeric((char)code)) {
            const char letters[] = {'_', ascii_upper((char)code)};
            larder_buffer_append(name, letters + !starts_word, starts_word ? 2 : 1);
            starts_word = false;
        } else {
            starts_word = true;
        }
    }
}

static const char *keep_name(header_writer *writer)
{
    const char *name =
        larder_copy_text(writer->arena, buffer_text(&writer->name), writer->name.size);
    writer->failed |= !name || writer->name.failed;
    return name;
}

static void reject_clash(const plan_asset *asset, const plan_asset *first, const char *macro,
                         diagnostic_list *diagnostics)
{
    const source_place *place = first->name_place;
    larder_diagnose(diagnostics, LARDER_SEVERITY_ERROR, "macro-clash", asset->name_place,
                    "'%s' and '%s' (%s:%" PRIu32 ":%" PRIu32
                    ") would both be %s in the header; rename one of them",
                    asset->name, first->name, place->file, place->line, place->column, macro);
}

static void note_declared(header_writer *writer, size_t index, diagnostic_list *diagnostics)
{
    const plan_asset *assets = writer->plan->assets.items;
    spell_declared(&writer->name, &assets[index]);
    const char *macro = keep_name(writer);
    if (writer->failed) {
        return;
    }
    const uint32_t *first = larder_map_insert(writer->arena, &writer->declared, macro,
                                              writer->name.size, (uint32_t)index);
    writer->failed |= !first;
    if (first && *first != index) {
        reject_clash(&assets[index], &assets[*first], macro, diagnostics);
    }
}

static void note_member(header_writer *writer, const plan_asset *asset, const plan_member *member)
{
    const char *path = writer->plan->entries.items[member->entry].file->path + asset->base_size;
    const char *end = path + strlen(path);
    const char *extension = larder_path_extension(path);
    extension = *extension ? extension : end;

    byte_buffer *name = &writer->name;
    member_macros macros;
    spell_declared(name, asset);
    spell_words(name, path, extension);
    macros.sizes[FORM_STEM] = name->size;
    spell_words(name, extension, end);
    macros.sizes[FORM_EXTENSION] = name->size;
    digest identity = larder_digest_add(larder_digest(asset->name, strlen(asset->name)),
                                        member->key, strlen(member->key));
    larder_buffer_print(name, "_%016" PRIX64, identity.low);
    macros.sizes[FORM_HASH] = name->size;
    macros.longest = keep_name(writer);

    for (size_t form = 0; form < FORM_COUNT && !writer->failed; form++) {
        if (form == 0 || macros.sizes[form] != macros.sizes[form - 1]) {
            uint32_t *uses = larder_map_insert(writer->arena, &writer->member_uses, macros.longest,
                                               macros.sizes[form], 0);
            writer->failed |= !uses;
            if (uses) {
                ++*uses;
            }
        }
    }
    writer->failed |= !array_push(writer->arena, &writer->members, macros);
}

static bool is_free(const header_writer *writer, const char *macro, size_t size)
{
    const uint32_t *uses = larder_map_find(&writer->member_uses, macro, size);
    return (!uses || *uses == 1) && !larder_map_find(&writer->declared, macro, size);
}

/* Octal escapes end after three digits, and an escaped `?` starts no trigraph. */
static void write_string(byte_buffer *out, const char *text)
{
    larder_buffer_append_text(out, "\"");
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        if (byte < ' ' || byte > '~') {
            larder_buffer_print(out, "\\%03o", (unsigned)byte);
        } else {
            larder_buffer_append_text(out, byte == '"' || byte == '\\' || byte == '?' ? "\\" : "");
            larder_buffer_append(out, text, 1);
        }
    }
    larder_buffer_append_text(out, "\"");
}

static void write_declared(header_writer *writer, const plan_asset *asset, byte_buffer *out)
{
    static const char *const kinds[] = {[SHAPE_SINGLE] = "",
                                        [SHAPE_LIST] = "List_",
                                        [SHAPE_MAP] = "Map_",
                                        [SHAPE_FOLDER] = "Folder"};

    spell_declared(&writer->name, asset);
    larder_buffer_print(out, "#define %s LARDER_KEY(%s%s, \"%s\", NULL)\n",
                        buffer_text(&writer->name), kinds[asset->shape],
                        asset->member_type ? asset->member_type : "", asset->name);
}

static void write_member(const header_writer *writer, const plan_asset *asset,
                         const plan_member *member, const member_macros *macros, byte_buffer *out)
{
    size_t form = 0;
    while (form < FORM_HASH && !is_free(writer, macros->longest, macros->sizes[form])) {
        form++;
    }

    /* A declared name can spell even the hashed form, but never with a lower-case letter. */
    bool is_taken = larder_map_find(&writer->declared, macros->longest, macros->sizes[form]);
    larder_buffer_print(out, "#define %.*s%s LARDER_KEY(%s, \"%s\", ", (int)macros->sizes[form],
                        macros->longest, is_taken ? "_member" : "",
                        writer->plan->entries.items[member->entry].type, asset->name);
    write_string(out, member->key);
    larder_buffer_append_text(out, ")\n");
}

static size_t keyed_member_count(const plan_asset *asset)
{
    return asset->shape == SHAPE_MAP || asset->shape == SHAPE_FOLDER ? asset->member_count : 0;
}

static void write_macros(header_writer *writer, byte_buffer *out)
{
    size_t members_done = 0;
    bool follows_members = false;
    for (size_t i = 0; i < writer->plan->assets.count; i++) {
        const plan_asset *asset = &writer->plan->assets.items[i];
        size_t count = keyed_member_count(asset);
        larder_buffer_append_text(out, i == 0 || follows_members || count > 0 ? "\n" : "");
        write_declared(writer, asset, out);
        for (size_t j = 0; j < count && members_done < writer->members.count; j++) {
            write_member(writer, asset, &asset->members[j], &writer->members.items[members_done++],
                         out);
        }
        follows_members = count > 0;
    }
}

void larder_header_write(const project_plan *plan, byte_buffer *out, diagnostic_list *diagnostics)
{
    memory_arena arena;
    larder_arena_init(&arena, out->allocator);
    header_writer writer = {plan, &arena.allocator, .name = {.allocator = &arena.allocator}};
    for (size_t i = 0; i < plan->assets.count && !writer.failed; i++) {
        const plan_asset *asset = &plan->assets.items[i];
        note_declared(&writer, i, diagnostics);
        for (size_t j = 0; j < keyed_member_count(asset) && !writer.failed; j++) {
            note_member(&writer, asset, &asset->members[j]);
        }
    }

    byte_buffer macros = {.allocator = out->allocator};
    if (!writer.failed) {
        write_macros(&writer, &macros);
    }

    /* The guard follows the content, so that a program can include the headers of two projects. */
    uint64_t guard = larder_hash(buffer_text(&macros), macros.size);
    larder_buffer_print(out,
                        "/* Typed asset keys, written by `larder build --header`. Do not edit. */\n"
                        "#ifndef LARDER_ASSETS_%016" PRIX64 "\n"
                        "#define LARDER_ASSETS_%016" PRIX64 "\n\n"
                        "#include <larder/larder.h>\n",
                        guard, guard);
    larder_buffer_append(out, buffer_text(&macros), macros.size);
    larder_buffer_append_text(out, "\n#endif\n");

    out->failed |= writer.failed || writer.name.failed || macros.failed;
    larder_buffer_free(&macros);
    larder_arena_free(&arena);
}
