/* Projects with a Cubemap, in the folder p, and their pack, game.pack. */
#pragma once

#include "support/serving.h"

/* The names of the faces, in the order of larder_cubemap_data. */
extern const char *const face_names[6];

/* Opaque noise, which nothing compresses away. */
uint8_t *face_noise(uint64_t seed, uint32_t side);

/* Writes p/sky_px.png and the other five. A face's noise has its number plus one as its seed. */
void write_faces(uint32_t side);

/* Writes p/game.larder, then builds and verifies game.pack. Gives the pack's size. */
size_t build_with(const char *declarations);

/* What a build of those declarations, which must fail, says. */
const char *build_errors(const char *declarations);

/* A new server of game.pack. */
larder_server *serve_game(void);

/* These fail the test unless the asset loads. */
const larder_cubemap_data *cube_named(larder_server *server, const char *name);
const larder_texture_data *texture_named(larder_server *server, const char *name);

/* In format, settings and every level, and in their exact copies too. */
void assert_same_texture(const larder_texture_data *a, const larder_texture_data *b);
