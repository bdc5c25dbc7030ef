/* What the codecs share: borrowed zstd contexts, and single frames through them. */
#pragma once

#include "pack/codec.h"

/* The most that one frame holds. Frames are independent, so threads can share a blob. */
enum { CODEC_PIECE_SIZE = 1 << 20 };

/* One thread's zstd state and scratch memory. */
typedef struct codec_worker codec_worker;

const larder_allocator *larder_codec_allocator(const codec_contexts *contexts);

/* NULL when out of memory. */
LARDER_NODISCARD codec_worker *larder_codec_borrow(codec_contexts *contexts);
void larder_codec_return(codec_worker *worker);

/* At least `size` bytes that last until the next call, or NULL. */
LARDER_NODISCARD uint8_t *larder_codec_scratch(codec_worker *worker, size_t size);

size_t larder_frame_bound(size_t size);

typedef enum frame_method {
    FRAME_USUAL,
    FRAME_PROBE,    /* for a sample that tells whether bytes compress at all */
    FRAME_SKIMMED,  /* finds long repeats only */
    FRAME_RESIDUALS /* for filtered pixels */
} frame_method;

/* Writes one frame, no larger than larder_frame_bound. Returns its size; 0 when out of memory. */
LARDER_NODISCARD size_t larder_frame_encode(codec_worker *worker, byte_span content,
                                            frame_method method, uint8_t *frame);

typedef struct codec_frame {
    byte_span stored;
    size_t content_size;
} codec_frame;

/* Steps over one frame. False unless it is whole and states a size, from 1 to CODEC_PIECE_SIZE,
 * that so many bytes could hold. */
LARDER_NODISCARD bool larder_frame_read(reader *in, codec_frame *out);

/* Writes exactly `frame->content_size` bytes. */
LARDER_NODISCARD bool larder_frame_decode(codec_worker *worker, const codec_frame *frame,
                                          uint8_t *content, larder_error *error);

#define fail_damaged_stream(error)                                                                 \
    larder_fail(error, LARDER_ERROR_DAMAGED,                                                       \
                "the stored bytes are damaged; build or download the pack again")
