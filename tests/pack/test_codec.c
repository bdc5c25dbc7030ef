/* How blobs are stored. */
#include "support/support.h"

#include "pack/codec.h"

TEST(a_repetitive_blob_comes_back)
{
    size_t size = 2500000;
    uint8_t *blob = test_bytes(size);
    memcpy(blob + 1048000, random_bytes(1, 5000), 5000);
    codec_contexts *contexts = larder_codec_create(&test_arena()->allocator);
    blob_codec codec;
    byte_span stored;
    assert_true(larder_codec_encode(contexts, NULL, "Bytes", (byte_span){blob, size}, &codec,
                                    &stored, NULL));
    assert_int_equal(codec, CODEC_ZSTD);
    uint8_t *back = test_bytes(size);
    assert_true(larder_codec_decode(contexts, codec, stored, back, size, NULL));
    assert_memory_equal(back, blob, size);
    larder_codec_destroy(contexts);
}
