/* The server's own costs: a handle's lookup, an update with nothing to do, and the wait from saving
 * a file to seeing it. It makes its own projects, so it needs no game data. */
#include "support/bench.h"

#include "base/file.h"
#include "base/thread.h"

#include <larder/larder.h>
#include <larder/project.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FEW = 100,
    MANY = 100000,
    LOOKUPS = 1 << 16,
    IDLE_UPDATES = 100000,
    SAVES = 41,
    ROUNDS = 25
};

typedef struct live_project {
    char root[16];
    uint32_t count;
    larder_server *server;
    larder_handle *handles;
    const larder_text_data **plain; /* the same data, by slot index */
    larder_handle *draws;           /* a random sequence of the handles */
    size_t total;
} live_project;

static void save(const live_project *project, uint32_t index, uint32_t number)
{
    char path[64];
    char text[16];
    (void)snprintf(path, sizeof path, "%u/%u/%u.txt", project->count, index / 100, index);
    byte_span content = {(uint8_t *)text, (size_t)snprintf(text, sizeof text, "%u", number)};
    bench_require(larder_file_write(NULL, path, &content, 1, NULL), "cannot write a file");
}

static larder_outcome keep_data(void *user, larder_processing *call, larder_error *error)
{
    (void)user;
    (void)error;
    call->result = (void *)call->data;
    return LARDER_OUTCOME_DONE;
}

/* A watched project whose files are all loaded and processed. */
static live_project open_project(memory_arena *arena, uint32_t count)
{
    live_project project = {.count = count, .server = larder_server_create(NULL, NULL)};
    (void)snprintf(project.root, sizeof project.root, "%u", count);
    for (uint32_t i = 0; i < count; i++) {
        save(&project, i, 0);
    }

    larder_server *server = project.server;
    larder_processor_desc keeper = {.name = "keep", .type = "Text", .process = keep_data};
    project.handles = larder_allocate(&arena->allocator, count * sizeof(larder_handle));
    project.plain = larder_allocate(&arena->allocator, count * sizeof(void *));
    project.draws = larder_allocate(&arena->allocator, LOOKUPS * sizeof(larder_handle));
    bench_require(
        server && project.handles && project.plain && project.draws &&
            larder_register_processor(server, &keeper, NULL) &&
            larder_mount_project(server,
                                 &(larder_project_desc){.root = project.root, .watch = true}, NULL),
        "cannot mount the project");

    for (uint32_t i = 0; i < count; i++) {
        char path[64];
        (void)snprintf(path, sizeof path, "%u/%u.txt", i / 100, i);
        project.handles[i] = larder_load(server, "Text", path);
        project.plain[i] = larder_get(server, project.handles[i]);
        bench_require(project.plain[i] && project.handles[i].index == i, "a load failed");
    }
    uint64_t seed = 1;
    for (uint32_t i = 0; i < LOOKUPS; i++) {
        seed = seed * UINT64_C(6364136223846793005) + 1;
        project.draws[i] = project.handles[(seed >> 32) % count];
    }
    larder_update(server);
    return project;
}

static void look_up_by_handle(void *user)
{
    live_project *project = user;
    const larder_server *server = project->server;
    const larder_handle *draws = project->draws;
    size_t total = 0;
    for (uint32_t i = 0; i < LOOKUPS; i++) {
        total += ((const larder_text_data *)larder_get(server, draws[i]))->size;
    }
    project->total += total;
}

static void look_up_in_array(void *user)
{
    live_project *project = user;
    size_t total = 0;
    for (uint32_t i = 0; i < LOOKUPS; i++) {
        total += project->plain[project->draws[i].index]->size;
    }
    project->total += total;
}

static void race_lookups(live_project *project)
{
    bench_times times = bench_race(ROUNDS * 8, look_up_by_handle, look_up_in_array, project);
    bench_require(project->total == (size_t)ROUNDS * 8 * 2 * LOOKUPS, "a lookup gave other data");
    printf("larder_get, %6u live: %5.2f ns; array %5.2f ns; %.2f times\n", project->count,
           times.ours / LOOKUPS * 1e9, times.peer / LOOKUPS * 1e9, times.ours / times.peer);
}

static void idle(larder_server *server)
{
    for (int i = 0; i < IDLE_UPDATES; i++) {
        larder_update(server);
    }
}

static void idle_with_many(void *projects)
{
    idle(((live_project *)projects)[1].server);
}

static void idle_with_few(void *projects)
{
    idle(((live_project *)projects)[0].server);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* From before the save until the update that shows it, with an update every 0.2 ms. */
static void time_saves(const live_project *project)
{
    double times[SAVES];
    for (uint32_t i = 0; i < SAVES; i++) {
        larder_handle asset = project->handles[i];
        int64_t start = larder_steady_time();
        save(project, i, i + 1);
        while (larder_revision(project->server, asset) == 1) {
            bench_require(larder_steady_time() - start < INT64_C(10000000000), "a save was missed");
            usleep(200);
            larder_update(project->server);
        }
        times[i] = (double)(larder_steady_time() - start) / 1e6;
    }
    larder_sort(times, SAVES, sizeof *times, compare_times);
    printf("save to new data, %6u live: median %.1f ms, worst of %d %.1f ms\n", project->count,
           times[SAVES / 2], SAVES, times[SAVES - 1]);
}

int main(void)
{
    memory_arena arena;
    larder_arena_init(&arena, NULL);
    const char *scratch = bench_enter_scratch(&arena);
    live_project projects[] = {open_project(&arena, FEW), open_project(&arena, MANY)};

    race_lookups(&projects[0]);
    race_lookups(&projects[1]);
    bench_times idles = bench_race(ROUNDS, idle_with_many, idle_with_few, projects);
    printf("idle update: %.1f ns with %d live, %.1f ns with %d; %.2f times\n",
           idles.ours / IDLE_UPDATES * 1e9, MANY, idles.peer / IDLE_UPDATES * 1e9, FEW,
           idles.ours / idles.peer);
    for (size_t i = 0; i < COUNT_OF(projects); i++) {
        time_saves(&projects[i]);
        larder_server_destroy(projects[i].server);
    }

    bench_remove_scratch(scratch);
    larder_arena_free(&arena);
    return 0;
}
