/* An outside program, in the C that is also C++. It prints two assets from game.pack or, built with
 * PROJECT, from the folder assets. */
#include <larder/larder.h>
#ifdef PROJECT
#include <larder/project.h>
#endif

#include <stdio.h>
#include <string.h>

static larder_mount mount_assets(larder_server *server, larder_error *error)
{
#ifdef PROJECT
    larder_project_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.root = "assets";
    desc.watch = true;
    return larder_mount_project(server, &desc, error);
#else
    larder_pack_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.path = "game.pack";
    return larder_mount_pack(server, &desc, error);
#endif
}

int main(void)
{
    larder_error error;
    larder_server *server = larder_server_create(NULL, &error);
    if (!server || !mount_assets(server, &error)) {
        (void)fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    larder_text rules = larder_text_load(server, larder_text_named("rules"));
    larder_texture hero = larder_texture_load(server, larder_texture_named("hero"));
    if (larder_error_of(server, rules.handle, &error) ||
        larder_error_of(server, hero.handle, &error)) {
        (void)fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%s %u\n", larder_text_get(server, rules)->chars,
           (unsigned)larder_texture_get(server, hero)->width);
    larder_server_destroy(server);
    return 0;
}
