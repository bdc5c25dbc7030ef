/* The table of image formats, and which of them a file is. */
#include "import/image/formats.h"

#include "base/path.h"

typedef struct signature {
    const char *bytes; /* `_` stands for any byte */
    size_t size;
} signature;

#define SIGNATURE(text)                                                                            \
    {                                                                                              \
        text, sizeof(text) - 1                                                                     \
    }

typedef struct image_format {
    const char *name;
    const char *extensions[4];
    signature signature; /* empty if the format has none */
    bool (*import)(const image_import *import);
} image_format;

static const image_format formats[] = {
    {"PNG", {"png", "apng"}, SIGNATURE("\x89PNG"), larder_import_png},
    {"JPEG", {"jpg", "jpeg", "jpe", "jfif"}, SIGNATURE("\xFF\xD8\xFF"), larder_import_jpeg},
    {"TGA", {"tga"}, SIGNATURE(""), larder_import_tga},
    {"BMP", {"bmp"}, SIGNATURE("BM"), larder_import_bmp},
    {"DIB", {"dib"}, SIGNATURE(""), larder_import_bmp},
    {"WebP", {"webp"}, SIGNATURE("RIFF____WEBP"), larder_import_webp},
    {"Radiance HDR", {"hdr", "rgbe"}, SIGNATURE("#?"), larder_import_hdr},
    {"PSD", {"psd"}, SIGNATURE("8BPS"), larder_import_psd},
    {"DDS", {"dds"}, SIGNATURE("DDS "), larder_import_dds},
    {"KTX2", {"ktx2"}, SIGNATURE("\xABKTX 20"), larder_import_ktx2},
};

/* What turns up under an image's name, and is not read. */
typedef struct foreign_file {
    signature signature;
    const char *message;
} foreign_file;

#define NOT_READ(what) "this is " what ", which Larder does not read; export it as a PNG"

static const foreign_file foreign_files[] = {
    {SIGNATURE("version https://git-lfs"),
     "this is a Git LFS pointer, not the image itself; install Git LFS and run `git lfs pull`"},
    {SIGNATURE("GIF8"), NOT_READ("a GIF")},
    {SIGNATURE("II*\0"), NOT_READ("a TIFF")},
    {SIGNATURE("MM\0*"), NOT_READ("a TIFF")},
    {SIGNATURE("____ftypavi"), NOT_READ("an AVIF image")},
    {SIGNATURE("____ftyphei"), NOT_READ("a HEIC image")},
    {SIGNATURE("____ftypmif1"), NOT_READ("a HEIF image")},
    {SIGNATURE("\xFF\x0A"), NOT_READ("a JPEG XL image")},
    {SIGNATURE("____JXL "), NOT_READ("a JPEG XL image")},
    {SIGNATURE("____jP  "), NOT_READ("a JPEG 2000 image")},
    {SIGNATURE("qoif"), NOT_READ("a QOI image")},
    {SIGNATURE("gimp xcf"), NOT_READ("a GIMP document")},
    {SIGNATURE("____\xE0\xA5"), NOT_READ("an Aseprite document")},
    {SIGNATURE("%PDF"), NOT_READ("a PDF")},
    {SIGNATURE("<svg"), NOT_READ("an SVG drawing")},
    {SIGNATURE("<?xml"), NOT_READ("an SVG drawing or other XML")},
    {SIGNATURE("<!DOCTYPE"), "this is a web page, not an image; download the image itself"},
    {SIGNATURE("<!doctype"), "this is a web page, not an image; download the image itself"},
    {SIGNATURE("v/1\x01"),
     "this is an OpenEXR image, which Larder does not read; export it as a Radiance HDR"},
    {SIGNATURE("\xABKTX 11"),
     "this is a version 1 KTX, which Larder does not read; convert it to KTX2 with ktx2ktx2"},
};

static bool starts_with(byte_span file, signature start)
{
    if (start.size == 0 || file.size < start.size) {
        return false;
    }
    for (size_t i = 0; i < start.size; i++) {
        if (start.bytes[i] != '_' && (uint8_t)start.bytes[i] != file.bytes[i]) {
            return false;
        }
    }
    return true;
}

static const image_format *format_by_signature(byte_span file)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (starts_with(file, formats[i].signature)) {
            return &formats[i];
        }
    }
    return NULL;
}

static const image_format *format_by_extension(const char *extension)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *const *known = formats[i].extensions;
        for (size_t j = 0; j < COUNT_OF(formats[i].extensions) && known[j]; j++) {
            if (larder_equals_caseless(extension, known[j])) {
                return &formats[i];
            }
        }
    }
    return NULL;
}

static const image_format *identify(byte_span file, const char *extension, larder_error *error)
{
    const image_format *format = format_by_signature(file);
    if (format) {
        return format;
    }

    for (size_t i = 0; i < COUNT_OF(foreign_files); i++) {
        if (starts_with(file, foreign_files[i].signature)) {
            larder_set_error(error, LARDER_ERROR_UNSUPPORTED, "%s", foreign_files[i].message);
            return NULL;
        }
    }

    format = format_by_extension(extension);
    if (!format) {
        larder_set_error(error, LARDER_ERROR_UNSUPPORTED,
                         "this is not an image in a format that Larder reads; export it as a PNG");
        return NULL;
    }
    if (format->signature.size > 0) {
        larder_set_error(error, LARDER_ERROR_DAMAGED,
                         "this does not start as a %s does; export it again, or give it the "
                         "extension of what it really is",
                         format->name);
        return NULL;
    }
    return format;
}

bool larder_is_image_extension(const char *extension)
{
    return format_by_extension(extension) != NULL;
}

bool larder_import_image(memory_arena *arena, byte_span file, const char *extension,
                         simd_level simd, source_image *out, larder_error *error)
{
    if (file.size == 0) {
        return larder_fail(error, LARDER_ERROR_DAMAGED,
                           "the file is empty; save the image again, or wait for its copy to end");
    }

    const image_format *format = identify(file, extension, error);
    if (!format) {
        return false;
    }

    memory_arena scratch;
    larder_arena_init(&scratch, arena->backing);
    *out = (source_image){.format_name = format->name};
    bool ok = format->import(&(image_import){arena, &scratch, file, simd, out, error});
    larder_arena_free(&scratch);
    return ok;
}
