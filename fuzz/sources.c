/* An artist's or a player's file goes through its importer and a cook, and what comes out must open
 * and be fit to use. An input's size picks the options, so that it stays a plain file. */
#include "targets.h"

#include "cook/findings.h"
#include "cook/inputs.h"
#include "cook/references.h"
#include "cook/vertex.h"
#include "import/font/kerning.h"

#include <larder/decode.h>

#include <webp/decode.h>

#define PICK(run, choices) (choices)[(run)->size % COUNT_OF(choices)]

/* One source, and the one other file that it finds under any name. */
typedef struct fuzz_cook {
    cook_findings findings;
    cook_inputs inputs;
    const fuzz_run *run;
    byte_span source;
    byte_span beside;
} fuzz_cook;

static bool read_beside(cook_findings *findings, size_t input, const char *path, byte_span *out,
                        larder_error *error)
{
    (void)input;
    (void)error;
    touch_text(path);
    *out = ((fuzz_cook *)findings)->beside;
    return true;
}

static bool read_input(cook_inputs *inputs, size_t index, byte_span *out, larder_error *error)
{
    (void)index;
    const fuzz_cook *cook = (fuzz_cook *)((char *)inputs - offsetof(fuzz_cook, inputs));
    const char *copy =
        larder_copy_text(cook->run->memory, (const char *)cook->source.bytes, cook->source.size);
    *out = (byte_span){(const uint8_t *)copy, cook->source.size};
    larder_set_error(copy ? NULL : error, LARDER_ERROR_OUT_OF_MEMORY, "out of memory");
    return copy != NULL;
}

static void blame_input(cook_inputs *inputs, size_t index, const larder_error *fault)
{
    require(index <= inputs->count && fault->code != LARDER_OK);
}

typedef struct recipe {
    const char *type;
    cook_options options;
} recipe;

static bool cook_with(fuzz_cook cook, const asset_type *type, cook_options options,
                      cook_details details)
{
    const fuzz_run *run = cook.run;
    cook_input input = {"file", "file", run->subject};
    cook.findings = (cook_findings){.arena = run->arena, .read = read_beside};
    cook.inputs = (cook_inputs){&input, 1, read_input, blame_input};
    details.vertex = type->vertex ? larder_builtin_vertex(type->vertex) : NULL;
    cook_job job = {.call = {.source = cook.source, .path = "file", .extension = run->subject},
                    .arena = run->arena,
                    .simd = (simd_level)(run->size / 16 % (larder_simd_best() + 1U)),
                    .inputs = type->gathers ? &cook.inputs : NULL,
                    .options = options,
                    .details = details,
                    .findings = type->explores ? &cook.findings : NULL};

    byte_span blob;
    if (!type->cook(&job.call, &blob, run->error)) {
        require(run->error->code != LARDER_OK || cook.findings.errors.count > 0);
        return false;
    }
    require(cook.findings.has_failed || !larder_blob_type(type->name) ||
            use_blob(run, type->name, blob) || run->error->code == LARDER_ERROR_OUT_OF_MEMORY);
    return true;
}

static bool cook_as(const fuzz_run *run, byte_span source, byte_span beside, recipe how)
{
    static const character_range capitals = {'A', 'Z'};
    static const character_set characters = {.ranges = &capitals, .range_count = 1};
    fuzz_cook cook = {.run = run, .source = source, .beside = beside};
    return cook_with(cook, larder_asset_type(how.type), how.options,
                     (cook_details){.characters = &characters});
}

/* Only the first has to take every sound file, so it decides whether the run has an error. */
static void cook_twice(const fuzz_run *run, byte_span beside, recipe first, recipe second)
{
    larder_error ignored = {0};
    fuzz_run again = *run;
    again.error = &ignored;
    if (cook_as(run, input_of(run), beside, first)) {
        cook_as(&again, input_of(run), beside, second);
    }
}

void fuzz_image(const fuzz_run *run)
{
    static const recipe recipes[] = {
        {"Image", {0}},
        {"Texture", {.mips = 1, .cutout = 128, .max_size = 64}},
        {"Texture", {.compress = LARDER_FORMAT_BC3, .premultiply = 1, .max_size = 16}},
        {"Texture", {.normal = 1, .mips = 1, .max_size = 16}},
        {"Texture", {.compress = LARDER_FORMAT_BC7, .exact = 1, .max_size = 8}},
        {"Cubemap", {.max_size = 16}},
        {"Atlas", {0}},
    };
    cook_twice(run, (byte_span){0}, (recipe){"Texture", {0}}, PICK(run, recipes));
}

/* A sound WebP of 28 bytes can hold a gigabyte of pixels, and libwebp's memory is outside the run's
 * budget. What is left still includes sizes that the importer tries before it trusts them. */
void fuzz_webp(const fuzz_run *run)
{
    byte_span file = input_of(run);
    int width = 0;
    int height = 0;
    if (!WebPGetInfo(file.bytes, file.size, &width, &height) ||
        (int64_t)width * height <= 1 << 24) {
        fuzz_image(run);
    }
}

#define SPAN_OF(text) ((byte_span){(const uint8_t *)(text), sizeof(text) - 1})

/* A glTF's outside buffer is the glTF itself. */
void fuzz_model(const fuzz_run *run)
{
    static const recipe recipes[] = {
        {"Mesh", {.lod = 1, .left_handed = 1}},
        {"Mesh", {.index16 = 1, .streams = 1}},
        {"SkinnedMesh", {0}},
        {"SkinnedMesh", {.lod = 1, .left_handed = 1}},
        {"Animations", {0}},
    };
    byte_span materials = SPAN_OF("newmtl m\nKd 1 0 0\nmap_Kd a.png\n");
    cook_twice(run, strcmp(run->subject, "obj") == 0 ? materials : input_of(run),
               (recipe){"Model", {0}}, PICK(run, recipes));
}

void fuzz_materials(const fuzz_run *run)
{
    byte_span model = SPAN_OF("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n");
    cook_as(run, model, input_of(run), (recipe){"Model", {0}});
}

void fuzz_sound(const fuzz_run *run)
{
    static const recipe recipes[] = {
        {"Clip", {.decoded = 1}}, {"Clip", {.streamed = 1}}, {"Clip", {.streamed = 1, .mono = 1}}};
    cook_as(run, input_of(run), (byte_span){0}, PICK(run, recipes));
}

void fuzz_font(const fuzz_run *run)
{
    static const recipe recipes[] = {
        {"Font", {0}}, {"Font", {.font_size = 8}}, {"Font", {.font_size = 4, .distance_field = 1}}};
    cook_as(run, input_of(run), (byte_span){0}, PICK(run, recipes));
}

/* The input is the one table of a font. */
void fuzz_kerning(const fuzz_run *run)
{
    enum { GLYPHS = 48 };
    uint8_t record[16] = {0};
    memcpy(record, run->subject, 4);
    for (int i = 0; i < 4; i++) {
        record[12 + i] = (uint8_t)(run->size >> (24 - 8 * i));
    }
    larder_glyph glyphs[GLYPHS] = {0};
    for (int i = 0; i < GLYPHS; i++) {
        glyphs[i].index = (uint16_t)(i * i / 32 + i / 2);
    }

    font_tables tables = {input_of(run), {record, sizeof record}, 1};
    kerning_table table;
    if (!larder_import_kerning(run->arena, &tables, glyphs, GLYPHS, &table, run->error)) {
        require(run->error->code != LARDER_OK);
    }
}

void fuzz_references(const fuzz_run *run)
{
    path_pattern pattern;
    require(larder_pattern_resolve("", "*.png", &pattern, NULL));
    string_pattern images = {.compiled =
                                 larder_glob_compile(&run->arena->allocator, &pattern, false)};
    reference_rules rules = {.references = {.items = &images, .count = 1}};
    fuzz_cook cook = {.run = run, .source = input_of(run)};
    cook_with(cook, larder_referring_type(), (cook_options){0},
              (cook_details){.references = &rules});
}

static void use_decoded(const fuzz_run *run, larder_decoded *decoded, const char *type)
{
    require(decoded || run->error->code != LARDER_OK);
    if (decoded) {
        const void *clips = larder_decoded_get(decoded, "Animations");
        use_data(run, type, larder_decoded_get(decoded, type));
        if (clips) {
            use_data(run, "Animations", clips);
        }
    }
    larder_decoded_release(decoded);
}

void fuzz_decode_png(const fuzz_run *run)
{
    const char *type = run->size % 2 ? "Image" : "Texture";
    larder_png_desc desc = {.bytes = run->bytes,
                            .size = run->size,
                            .allocator = *run->memory,
                            .max_memory = 4 << 20,
                            .mips = run->size % 4 == 0};
    use_decoded(run, larder_decode_png(type, &desc, run->error), type);
}

void fuzz_decode_glb(const fuzz_run *run)
{
    const char *type = run->size / 4 % 2 ? "Mesh" : "SkinnedMesh";
    larder_glb_desc desc = {.bytes = run->bytes,
                            .size = run->size,
                            .allocator = *run->memory,
                            .max_memory = 4 << 20,
                            .max_extent = 1e6F};
    use_decoded(run, larder_decode_glb(type, &desc, run->error), type);
}
