/* UTF-8 validation, by table 3-7 of the Unicode standard. */
#include "base/utf8.h"

#include "base/error.h"

static bool starts_with(byte_span text, const char *mark, size_t size)
{
    return text.size >= size && memcmp(text.bytes, mark, size) == 0;
}

/* The size of the character at `bytes`, or 0 if it is malformed. */
static size_t character_size(const uint8_t *bytes, size_t left)
{
    uint8_t lead = bytes[0];
    if (lead < 0x80) {
        return 1;
    }
    size_t size = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (lead < 0xC2 || lead > 0xF4 || size > left) {
        return 0;
    }

    /* The second byte's range rules out overlong forms, surrogates and values past U+10FFFF. */
    uint8_t lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    uint8_t highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (bytes[1] < lowest || bytes[1] > highest) {
        return 0;
    }
    for (size_t i = 2; i < size; i++) {
        if (!utf8_is_continuation((char)bytes[i])) {
            return 0;
        }
    }
    return size;
}

size_t larder_utf8_valid_size(byte_span text)
{
    size_t at = 0;
    while (at < text.size) {
        uint64_t word = UINT64_MAX;
        if (text.size - at >= sizeof word) {
            memcpy(&word, text.bytes + at, sizeof word);
        }
        bool is_ascii = (word & UINT64_C(0x8080808080808080)) == 0;
        size_t size = is_ascii ? sizeof word : character_size(text.bytes + at, text.size - at);
        if (size == 0) {
            break;
        }
        at += size;
    }
    return at;
}

byte_span larder_utf8_skip_mark(byte_span text)
{
    return starts_with(text, "\xEF\xBB\xBF", 3) ? (byte_span){text.bytes + 3, text.size - 3} : text;
}

/* Names the wide encoding that the text opens in: by its mark, or by the zero beside each of its
 * first two letters, which would otherwise pass as UTF-8. */
static const char *wide_encoding(byte_span text)
{
    if (starts_with(text, "\xFF\xFE\0\0", 4) || starts_with(text, "\0\0\xFE\xFF", 4)) {
        return "UTF-32";
    }
    if (starts_with(text, "\xFF\xFE", 2) || starts_with(text, "\xFE\xFF", 2)) {
        return "UTF-16";
    }
    const uint8_t *b = text.bytes;
    bool alternates = text.size >= 4 && !b[0] == !b[2] && !b[1] == !b[3] && !b[0] != !b[1];
    return alternates ? "UTF-16" : NULL;
}

bool larder_utf8_check(byte_span text, larder_error *error)
{
    const char *encoding = wide_encoding(text);
    if (encoding) {
        return larder_fail(error, LARDER_ERROR_UNSUPPORTED,
                           "the text is %s, not UTF-8; save it as UTF-8", encoding);
    }

    size_t valid = larder_utf8_valid_size(text);
    if (valid == text.size) {
        return true;
    }

    size_t line = 1;
    for (size_t i = 0; i < valid; i++) {
        line += text.bytes[i] == '\n';
    }
    return larder_fail(error, LARDER_ERROR_DAMAGED,
                       "the text is not UTF-8 (byte 0x%02X on line %zu); save it as UTF-8",
                       text.bytes[valid], line);
}
