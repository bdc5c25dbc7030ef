/* The images of an Atlas: decoded, trimmed, and kept once however many files hold them. */
#pragma once

#include "base/hash.h"
#include "cook/cook.h"

#include <larder/image.h>

typedef struct atlas_image {
    larder_sprite sprite; /* with no page or position yet */
    digest content;

    /* The first image with the same visible pixels, which may be this one. Only that has `pixels`,
     * as straight RGBA8, and an image that is all clear has none. */
    uint32_t original;
    uint8_t *pixels;
} atlas_image;

/* Fills in a zeroed image for each of the job's inputs, on its threads, and blames every input that
 * is damaged or has a side past `max_side`. Free the pixels whether or not it succeeds. */
LARDER_NODISCARD bool larder_atlas_read_images(const cook_job *job, uint32_t max_side,
                                               atlas_image *images, larder_error *error);
void larder_atlas_free_pixels(const cook_job *job, atlas_image *images);
