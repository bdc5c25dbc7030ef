/* Appending for buffer.h. */
#include "base/buffer.h"

#include "base/array.h"

#include <stdio.h>
#include <string.h>

uint8_t *larder_buffer_extend(byte_buffer *buffer, uint64_t size)
{
    if (buffer->failed || size >= SIZE_MAX - buffer->size) {
        buffer->failed = true;
        return NULL;
    }

    size_t total = buffer->size + (size_t)size;
    if (total >= buffer->capacity &&
        !larder_array_grow(buffer->allocator, &buffer->bytes, &buffer->capacity, buffer->size,
                           total + 1, 1)) {
        buffer->failed = true;
        return NULL;
    }

    uint8_t *added = buffer->bytes + buffer->size;
    buffer->size = total;
    buffer->bytes[total] = 0;
    return added;
}

void larder_buffer_append(byte_buffer *buffer, const void *bytes, size_t size)
{
    uint8_t *added = larder_buffer_extend(buffer, size);
    if (added && size) {
        memcpy(added, bytes, size);
    }
}

void larder_buffer_append_text(byte_buffer *buffer, const char *text)
{
    larder_buffer_append(buffer, text, strlen(text));
}

void larder_buffer_print_list(byte_buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(NULL, 0, format, again);
    va_end(again);

    buffer->failed |= size < 0;
    char *added = (char *)larder_buffer_extend(buffer, (uint64_t)size);
    if (added) {
        (void)vsnprintf(added, (size_t)size + 1, format, arguments);
    }
}

void larder_buffer_print(byte_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    larder_buffer_print_list(buffer, format, arguments);
    va_end(arguments);
}

void larder_buffer_align(byte_buffer *buffer, size_t alignment)
{
    size_t padding = (size_t)align_up(buffer->size, alignment) - buffer->size;
    uint8_t *added = larder_buffer_extend(buffer, padding);
    if (added) {
        memset(added, 0, padding);
    }
}

void larder_buffer_truncate(byte_buffer *buffer, size_t size)
{
    if (size < buffer->size) {
        buffer->size = size;
        buffer->bytes[size] = 0;
    }
}

void larder_buffer_free(byte_buffer *buffer)
{
    larder_free(buffer->allocator, buffer->bytes);
    *buffer = (byte_buffer){.allocator = buffer->allocator};
}

char *larder_print_text(const larder_allocator *allocator, const char *format, ...)
{
    byte_buffer text = {.allocator = allocator};
    va_list arguments;
    va_start(arguments, format);
    larder_buffer_print_list(&text, format, arguments);
    va_end(arguments);
    return (char *)text.bytes;
}
