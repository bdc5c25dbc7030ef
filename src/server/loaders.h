/* The registry of loaders and types. */
#pragma once

#include "server/state.h"

/* The loader of a type such as "Text" or "List<Text>", or NULL. Any thread. */
const loader_record *larder_loader_named(const larder_server *server, const char *type);

/* The latest loader that lists the path's extension, or NULL. Any thread. */
const loader_record *larder_loader_for(const larder_server *server, const char *path);

/* Returns the new loader, which no load can see yet, or NULL. Owner thread. */
loader_record *larder_loader_make(larder_server *server, const larder_loader_desc *desc,
                                  larder_error *error);
void larder_loader_publish(larder_server *server, loader_record *loader);

/* Finds or adds the record of a type; every List shares one. NULL means out of memory. Locked. */
type_record *larder_type_record(larder_server *server, const char *name);

void larder_loaders_destroy(larder_server *server);

/* Text, Bytes, Image, Texture, List, Map and Folder. */
LARDER_NODISCARD bool larder_register_builtin_loaders(larder_server *server, larder_error *error);

/* Takes the next word from a list that spaces or commas divide. Returns its size, 0 at the end. */
static inline size_t next_word(const char **list, const char **word)
{
    *word = *list + strspn(*list, " ,");
    size_t size = strcspn(*word, " ,");
    *list = *word + size;
    return size;
}
