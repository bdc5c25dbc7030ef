/* The table of targets, and what every run of one is given and held to. */
#include "targets.h"

#include "base/buffer.h"
#include "base/file.h"

#include <stdio.h>
#include <stdlib.h>

/* A name is also that of the target's folders of seeds and of cases. */
static const fuzz_target targets[] = {
    {"png", fuzz_image, "png", mend_png},
    {"jpg", fuzz_image, "jpg", NULL},
    {"tga", fuzz_image, "tga", NULL},
    {"bmp", fuzz_image, "bmp", NULL},
    {"webp", fuzz_webp, "webp", NULL},
    {"hdr", fuzz_image, "hdr", NULL},
    {"psd", fuzz_image, "psd", mend_zlib},
    {"dds", fuzz_image, "dds", NULL},
    {"ktx2", fuzz_image, "ktx2", mend_zlib},
    {"glb", fuzz_model, "glb", NULL},
    {"gltf", fuzz_model, "gltf", NULL},
    {"fbx", fuzz_model, "fbx", mend_zlib},
    {"fbx-text", fuzz_model, "fbx", NULL},
    {"obj", fuzz_model, "obj", NULL},
    {"mtl", fuzz_materials, "obj", NULL},
    {"wav", fuzz_sound, "wav", NULL},
    {"flac", fuzz_sound, "flac", mend_flac},
    {"ogg", fuzz_sound, "ogg", mend_ogg},
    {"mp3", fuzz_sound, "mp3", NULL},
    {"ttf", fuzz_font, "ttf", NULL},
    {"GPOS", fuzz_kerning, "GPOS", NULL},
    {"kern", fuzz_kerning, "kern", NULL},
    {"references", fuzz_references, "lvl", NULL},
    {"decode-png", fuzz_decode_png, "", mend_png},
    {"decode-glb", fuzz_decode_glb, "", NULL},

    {"Text", fuzz_blob, "Text", NULL},
    {"Image", fuzz_blob, "Image", NULL},
    {"Texture", fuzz_blob, "Texture", NULL},
    {"Cubemap", fuzz_blob, "Cubemap", NULL},
    {"Atlas", fuzz_blob, "Atlas", NULL},
    {"Font", fuzz_blob, "Font", NULL},
    {"Clip", fuzz_blob, "Clip", NULL},
    {"Mesh", fuzz_blob, "Mesh", NULL},
    {"SkinnedMesh", fuzz_blob, "SkinnedMesh", NULL},
    {"Animations", fuzz_blob, "Animations", NULL},
    {"Model", fuzz_blob, "Model", NULL},
    {"pack", fuzz_pack, "", NULL},
    {"patch", fuzz_patch, "", NULL},
    {"codec", fuzz_codec, "", NULL},

    {"larder", fuzz_project_file, "game.larder", NULL},
    {"manifest", fuzz_project_file, "assets.manifest", NULL},
    {"keep", fuzz_kept, "keep.txt", NULL},
    {"used-by", fuzz_kept, "game.c", NULL},
    {"journal", fuzz_journal, "", NULL},
    {"names", fuzz_names, "", NULL},
    {"depfile", fuzz_depfile, "", NULL},
    {"messages", fuzz_messages, "", NULL},
    {"html", fuzz_html, "", NULL},
    {"lsp-frames", fuzz_frames, "", NULL},
    {"lsp-document", fuzz_document, "", NULL},

    {"findings", fuzz_findings, "", NULL},
    {"segment", fuzz_segment, "", NULL},
    {"memo", fuzz_memo, "", NULL},
    {"remote-entry", fuzz_remote_entry, "", NULL},
};

const fuzz_target *fuzz_target_at(size_t index)
{
    return index < COUNT_OF(targets) ? &targets[index] : NULL;
}

const fuzz_target *fuzz_target_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (strcmp(targets[i].name, name) == 0) {
            return &targets[i];
        }
    }
    return NULL;
}

void fuzz_fail(const char *condition, const char *file, int line)
{
    (void)fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

void touch(const void *bytes, uint64_t size)
{
    static uint8_t sink[4096];
    for (uint64_t at = 0; at < size; at += sizeof sink) {
        size_t piece = min_size((size_t)(size - at), sizeof sink);
        void *volatile kept = sink;
        memcpy(kept, (const uint8_t *)bytes + at, piece);
    }
}

void touch_text(const char *text)
{
    touch(text, strlen(text) + 1);
}

void put_file(const char *path, const void *bytes, size_t size)
{
    char *copy = larder_print_text(NULL, "%s", path);
    require(copy && larder_make_folders_above(copy, NULL));
    larder_free(NULL, copy);
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

/* Freeing gives nothing back, so this bounds a run's time as well as its memory. */
enum { RUN_MEMORY = 24 << 20 };

typedef struct ration {
    size_t left;
    size_t live;
} ration;

static void *take(void *user, size_t size)
{
    ration *memory = user;
    void *block = size <= memory->left ? malloc(size) : NULL;
    memory->left -= block ? size : 0;
    memory->live += block != NULL;
    return block;
}

static void give_back(void *user, void *block)
{
    ((ration *)user)->live--;
    free(block);
}

bool fuzz_try(const fuzz_target *target, byte_span input)
{
    ration memory = {.left = RUN_MEMORY};
    larder_allocator allocator = {take, give_back, &memory};
    memory_arena arena;
    larder_arena_init(&arena, &allocator);
    larder_error error = {0};
    uint8_t *copy =
        (uint8_t *)larder_copy_text(NULL, input.size ? (const char *)input.bytes : "", input.size);
    require(copy);

    fuzz_run run = {copy, input.size, target->subject, &allocator, &arena, &error};
    if (target->mend) {
        target->mend(&run);
    }
    target->run(&run);

    larder_arena_free(&arena);
    larder_free(NULL, copy);
    require(memory.live == 0);
    require(error.code == LARDER_OK || error.message[0]);
    return error.code == LARDER_OK;
}
