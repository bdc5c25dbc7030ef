/* A server for the test to use, a small loader that it can steer, and gates to order threads by. */
#pragma once

#include "support/support.h"

#include <larder/larder.h>
#include <larder/project.h>

/* The type Level, with the extension lvl. A level is words: `+NAME` depends on an asset, `gate:N`
 * waits at that gate, and `bad` fails. */
typedef struct level_data {
    char *text;
    larder_handle needs[8];
    size_t need_count;
} level_data;

LARDER_DEFINE_TYPE(level, Level, level_data)

larder_loader_desc level_loader(void);

/* The paths that the loader has opened, each followed by a space; and how many levels exist. */
const char *levels_opened(void);
uint32_t levels_alive(void);

/* Gates start shut with each server. */
void gate_await(uint32_t gate, uint32_t arrivals);
void gate_open(uint32_t gate);
void gate_pass(uint32_t gate);

/* Makes the test's server, with the Level loader unless `desc` lists others. It is destroyed when
 * the test ends, or by end_server. */
larder_server *start_server(larder_server_desc desc);
void end_server(void);

/* A server of the working folder as a plain folder, and one of its project's pack, game.pack. */
larder_server *serve_folder(int32_t worker_count);
larder_server *serve_pack(const char *declarations);

/* The text of a Text or a Level, or the error of an asset with no data. */
const char *text_in(larder_server *server, larder_handle asset);
const char *error_in(larder_server *server, larder_handle asset);

/* A texture's first pixel as 0xRRGGBBAA. */
uint32_t colour_in(larder_server *server, larder_handle asset);

/* The folder's names, each followed by a space, and folders by a slash first. */
const char *names_in(larder_server *server, const char *folder);

/* Takes every event, and describes each as "kind:path ". */
const char *take_events(larder_server *server);

/* Waits for the asset's reload, and swaps it in. */
void finish_reload(larder_server *server, larder_handle asset);

/* Updates until the condition holds, for changes that come from a watcher. */
#define update_until(server, condition)                                                            \
    for (int64_t began_ = larder_steady_time(); (larder_update(server), !(condition));) {          \
        pause_within(began_, __FILE__, __LINE__);                                                  \
    }

#define update_until_text(server, asset, text)                                                     \
    update_until(server, strcmp(text_in(server, asset), text) == 0)

/* Yields for a moment, and fails the test if a minute has passed. */
void pause_within(int64_t began, const char *file, int line);

/* As an editor saves: to a temporary file that is then renamed. */
void save_text(const char *path, const char *text);
