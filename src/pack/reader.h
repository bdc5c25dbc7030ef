/* An open pack, mapped, in memory or read piece by piece. Any thread may read from it. Errors don't
 * name the pack. */
#pragma once

#include "pack/codec.h"
#include "pack/tables.h"

/* Must not be moved. */
typedef struct pack_reader {
    const larder_allocator *allocator;
    pack_tables tables;
    codec_contexts *codec;
    bool verify;
    uint64_t available; /* the bytes that the pack was given, which may be more than it has */

    const uint8_t *memory; /* the whole pack, or NULL if it is read through `file` */
    bool is_mapped;
    larder_files files;
    void *file;
    uint64_t start; /* in that file */
    uint8_t *table_copy;
} pack_reader;

/* Bytes that are aligned to 16 and followed by a zero. */
typedef struct pack_blob {
    byte_span content;
    void *owned; /* to free, or NULL if the content lies in the pack's own memory */
} pack_blob;

/* Uses all of `desc` but `release`. On failure there is nothing to close. */
LARDER_NODISCARD bool larder_pack_open(const larder_allocator *allocator,
                                       const larder_pack_desc *desc, pack_reader *out,
                                       larder_error *error);
void larder_pack_close(pack_reader *pack);

/* Whether the entry's blob lies within the pack and the limits, in a layout that this Larder
 * reads. */
LARDER_NODISCARD bool larder_pack_check_entry(const pack_reader *pack, const pack_entry *entry,
                                              larder_error *error);

/* The entry's blob, in place where it can be. */
LARDER_NODISCARD bool larder_pack_read_blob(const pack_reader *pack, const pack_entry *entry,
                                            pack_blob *out, larder_error *error);

/* Any range within the pack, as it is stored. The zero and the alignment are not promised. */
LARDER_NODISCARD bool larder_pack_read_range(const pack_reader *pack, uint64_t offset,
                                             uint64_t size, pack_blob *out, larder_error *error);

/* Decodes untrusted stored bytes into a new allocation. */
LARDER_NODISCARD bool larder_blob_decode(const larder_allocator *allocator, codec_contexts *codec,
                                         const blob_facts *facts, byte_span stored, pack_blob *out,
                                         larder_error *error);
