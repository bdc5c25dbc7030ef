/* The fuzz targets: one for each thing that Larder parses. libFuzzer runs them through main.c, and
 * tests/fuzz/ replays the kept cases. A target that finds a fault aborts. */
#pragma once

#include "base/memory.h"
#include "base/reader.h"
#include "blob/blob.h"

/* One run of a target. */
typedef struct fuzz_run {
    uint8_t *bytes; /* a copy of the input, which a zero follows, for the target to change */
    size_t size;
    const char *subject;            /* from the target's row: an extension or a type */
    const larder_allocator *memory; /* it runs out early, and all of it must be freed */
    memory_arena *arena;
    larder_error *error;
} fuzz_run;

typedef struct fuzz_target {
    const char *name;
    void (*run)(const fuzz_run *run);
    const char *subject;
    void (*mend)(const fuzz_run *run); /* puts checksums right first; may be NULL */
} fuzz_target;

/* NULL past the last, and for an unknown name. */
const fuzz_target *fuzz_target_at(size_t index);
const fuzz_target *fuzz_target_named(const char *name);

/* Some targets keep files in the working folder. Returns whether the input was read without an
 * error. */
bool fuzz_try(const fuzz_target *target, byte_span input);

/* ---- For the targets ---- */

#define require(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

static inline byte_span input_of(const fuzz_run *run)
{
    return (byte_span){run->bytes, run->size};
}

/* These read every byte, so that a sanitizer sees whether it may be read. */
void touch(const void *bytes, uint64_t size);
void touch_text(const char *text);

/* Writes in place, and makes any missing folders. */
void put_file(const char *path, const void *bytes, size_t size);

/* sources.c: an artist's file, imported, cooked and used. */
void fuzz_image(const fuzz_run *run);
void fuzz_webp(const fuzz_run *run);
void fuzz_model(const fuzz_run *run);
void fuzz_materials(const fuzz_run *run);
void fuzz_sound(const fuzz_run *run);
void fuzz_font(const fuzz_run *run);
void fuzz_kerning(const fuzz_run *run);
void fuzz_references(const fuzz_run *run);
void fuzz_decode_png(const fuzz_run *run);
void fuzz_decode_glb(const fuzz_run *run);

/* blobs.c */
void fuzz_blob(const fuzz_run *run);
bool use_blob(const fuzz_run *run, const char *type, byte_span blob);
void use_data(const fuzz_run *run, const char *type, const void *data);
larder_server *new_server(const fuzz_run *run);

/* packs.c */
void fuzz_pack(const fuzz_run *run);
void fuzz_patch(const fuzz_run *run);
void fuzz_codec(const fuzz_run *run);

/* projects.c: the files of a project and of its tools. */
void fuzz_project_file(const fuzz_run *run);
void fuzz_kept(const fuzz_run *run);
void fuzz_journal(const fuzz_run *run);
void fuzz_names(const fuzz_run *run);
void fuzz_depfile(const fuzz_run *run);
void fuzz_messages(const fuzz_run *run);
void fuzz_html(const fuzz_run *run);

/* editors.c: what an editor sends the language server. */
void fuzz_frames(const fuzz_run *run);
void fuzz_document(const fuzz_run *run);

/* caches.c */
void fuzz_findings(const fuzz_run *run);
void fuzz_segment(const fuzz_run *run);
void fuzz_memo(const fuzz_run *run);
void fuzz_remote_entry(const fuzz_run *run);

/* checksums.c */
void mend_zlib(const fuzz_run *run);
void mend_png(const fuzz_run *run);
void mend_ogg(const fuzz_run *run);
void mend_flac(const fuzz_run *run);
