/* For the image importers' tests: writing a file field by field, and what every format is put
 * through. */
#pragma once

#include "support/support.h"

#include "base/buffer.h"
#include "import/image/image.h"

/* A buffer in the test's arena. */
byte_buffer new_file(void);
void put_le(byte_buffer *file, uint64_t value, size_t size);
void put_be(byte_buffer *file, uint64_t value, size_t size);
void put_zeros(byte_buffer *file, size_t count);
void put_span(byte_buffer *file, byte_span bytes);
byte_span span_of(byte_buffer file);

#define BYTES(...)                                                                                 \
    ((byte_span){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})

/* A changed copy: `removed` bytes at `offset` give way to `inserted`. */
byte_span spliced(byte_span file, size_t offset, size_t removed, byte_span inserted);
byte_span patched(byte_span file, size_t offset, byte_span bytes);
byte_span cut_to(byte_span file, size_t size);

/* By zlib. */
byte_span deflated(byte_span bytes);

/* Fails the test unless the file imports, to the same bytes at every SIMD level. */
source_image imported(byte_span file, const char *extension);

/* Fails the test unless the file is refused with that code, a cause and a remedy. */
const char *refusal(byte_span file, const char *extension, larder_error_code code);

void assert_level(source_image image, uint32_t level, byte_span expected);

/* The whole of an RGBA8 image, as 0xRRGGBBAA. */
#define assert_colours(image, ...)                                                                 \
    expect_colours(image, (const uint32_t[]){__VA_ARGS__},                                         \
                   sizeof((const uint32_t[]){__VA_ARGS__}) / 4, __FILE__, __LINE__)
void expect_colours(source_image image, const uint32_t *colours, size_t count, const char *file,
                    int line);

/* A file that claims far more than it holds is refused without a large allocation. */
void assert_refused_cheaply(byte_span file, const char *extension);

/* Puts a sound file through three sweeps. Cut at any length, it is refused or gives the same
 * pixels. With any allocation failing, it reports that and leaks nothing. With any byte changed,
 * it is read or refused within bounded memory. */
void sweep_image(byte_span file, const char *extension);

/* For formats with checksums: with any bit flipped, it is refused or gives the same pixels. */
void sweep_flipped_bits(byte_span file, const char *extension);
