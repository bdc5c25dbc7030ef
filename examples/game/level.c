/* The loader that turns a .lvl file into level_data. Larder calls it on a worker thread. */
#include "level.h"

#include <stdlib.h>
#include <string.h>

/* Returns what is wrong with the line, or NULL. */
static const char *read_line(const char *line, size_t length, level_data *data, int *rows)
{
    if (length == 0 || line[0] == '#') {
        return NULL;
    }
    if (line[0] == '|') {
        if (length != LEVEL_COLUMNS + 2 || *rows == LEVEL_ROWS) {
            return "this row does not fit; a room has 10 rows of 20 cells between bars";
        }
        memcpy(data->cells[(*rows)++], line + 1, LEVEL_COLUMNS);
        return NULL;
    }

    unsigned char letter = (unsigned char)line[0];
    if (letter >= 128 || length < 3 || line[1] != ' ' || length - 2 >= sizeof data->sprites[0]) {
        return "this is not a row or a sprite; write a letter, a space and a short path";
    }
    memset(data->sprites[letter], 0, sizeof data->sprites[0]);
    memcpy(data->sprites[letter], line + 2, length - 2);
    return NULL;
}

static void *open_level(void *user, larder_opening *opening, larder_error *error)
{
    (void)user;
    level_data *data = calloc(1, sizeof *data);
    if (!data) {
        larder_set_error(error, LARDER_ERROR_OUT_OF_MEMORY, "out of memory");
        return NULL;
    }

    /* A zero follows an asset's bytes, so they can be read as a string. */
    const char *line = opening->bytes;
    if (strncmp(line, "\xEF\xBB\xBF", 3) == 0) {
        line += 3; /* the byte-order mark that some editors write */
    }
    for (int number = 1, rows = 0; *line; number++) {
        const char *fault = read_line(line, strcspn(line, "\r\n"), data, &rows);
        if (fault) {
            /* If this is a reload, the game goes on with the last good level. */
            larder_set_error(error, LARDER_ERROR_DAMAGED, "line %d: %s", number, fault);
            free(data);
            return NULL;
        }
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
    opening->memory = sizeof *data;
    return data;
}

static void destroy_level(void *user, void *data)
{
    (void)user;
    free(data);
}

const larder_loader_desc level_loader = {
    .name = "Level",
    .extensions = "lvl",
    .input = LARDER_INPUT_BORROWED, /* the data keeps no pointer into the file's bytes */
    .open = open_level,
    .destroy = destroy_level,
};
