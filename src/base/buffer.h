/* Bytes or text built up piece by piece. Running out of memory is remembered, so a writer appends
 * freely and checks `failed` once. Start one as `byte_buffer out = {.allocator = allocator};`. */
#pragma once

#include "base/memory.h"

#include <stdarg.h>

typedef struct byte_buffer {
    const larder_allocator *allocator;
    uint8_t *bytes; /* NULL until the first append; from then on a zero follows the last byte */
    size_t size;
    size_t capacity;
    bool failed;
} byte_buffer;

/* Adds `size` bytes for the caller to fill, or returns NULL. */
uint8_t *larder_buffer_extend(byte_buffer *buffer, uint64_t size);

void larder_buffer_append(byte_buffer *buffer, const void *bytes, size_t size);
void larder_buffer_append_text(byte_buffer *buffer, const char *text);
LARDER_PRINTF(2, 3) void larder_buffer_print(byte_buffer *buffer, const char *format, ...);
LARDER_PRINTF(2, 0)
void larder_buffer_print_list(byte_buffer *buffer, const char *format, va_list arguments);

/* Appends zeros up to the next multiple of `alignment`. */
void larder_buffer_align(byte_buffer *buffer, size_t alignment);

void larder_buffer_truncate(byte_buffer *buffer, size_t size);
void larder_buffer_free(byte_buffer *buffer);

/* Never NULL. */
static inline const char *buffer_text(const byte_buffer *buffer)
{
    return buffer->bytes ? (const char *)buffer->bytes : "";
}

/* A new string for the caller to free, or NULL. */
LARDER_NODISCARD LARDER_PRINTF(2, 3) char *larder_print_text(const larder_allocator *allocator,
                                                             const char *format, ...);
