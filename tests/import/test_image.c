/* Telling what a file is. */
#include "support/image_files.h"

static byte_span text_file(const char *text)
{
    return (byte_span){(const uint8_t *)text, strlen(text)};
}

TEST(extensions_match_in_any_letter_case)
{
    const char *images[] = {"png",  "PNG", "Jpg", "jpeg", "tga", "BMP",
                            "webp", "hdr", "psd", "dds",  "KTX2"};
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        assert_true(larder_is_image_extension(images[i]));
    }
    const char *others[] = {"", "pn", "pngx", "txt", "gif", "ktx"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        assert_false(larder_is_image_extension(others[i]));
    }
}

TEST(the_first_bytes_beat_the_extension)
{
    write_solid_png("a.png", 1, 1, 0x11223344);
    const char *extensions[] = {"jpg", "tga", "dat", ""};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        source_image image = imported(read_file("a.png"), extensions[i]);
        assert_string_equal(image.format_name, "PNG");
        assert_colours(image, 0x11223344);
    }
}

TEST(an_empty_file_says_so)
{
    assert_contains(refusal(text_file(""), "png", LARDER_ERROR_DAMAGED), "the file is empty");
}

TEST(a_git_lfs_pointer_says_how_to_fetch_the_image)
{
    byte_span pointer = text_file("version https://git-lfs.github.com/spec/v1\noid sha256:00\n");
    assert_contains(refusal(pointer, "png", LARDER_ERROR_UNSUPPORTED), "git lfs pull");
    assert_contains(refusal(pointer, "tga", LARDER_ERROR_UNSUPPORTED), "git lfs pull");
}

TEST(a_format_that_is_not_read_is_named)
{
    assert_contains(refusal(text_file("GIF89a..."), "png", LARDER_ERROR_UNSUPPORTED), "a GIF");
    assert_contains(refusal(BYTES('I', 'I', 42, 0, 8), "tif", LARDER_ERROR_UNSUPPORTED), "a TIFF");
    assert_contains(refusal(text_file("1234ftypavif"), "jpg", LARDER_ERROR_UNSUPPORTED), "AVIF");
    assert_contains(refusal(text_file("\xABKTX 11\xBB"), "ktx", LARDER_ERROR_UNSUPPORTED), "KTX2");
    assert_contains(refusal(text_file("<!DOCTYPE html>"), "png", LARDER_ERROR_UNSUPPORTED),
                    "web page");
}

TEST(unknown_bytes_are_described_by_their_extension)
{
    byte_span notes = text_file("these are notes about the hero's sprite");
    assert_contains(refusal(notes, "PNG", LARDER_ERROR_DAMAGED), "as a PNG does");
    assert_contains(refusal(notes, "tga", LARDER_ERROR_UNSUPPORTED), "not a TGA");
    assert_contains(refusal(notes, "txt", LARDER_ERROR_UNSUPPORTED), "not an image");
}
