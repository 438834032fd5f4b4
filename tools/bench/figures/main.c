#include "bench/figures/figures.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

const json_t *find_named(const json_t *object, const char *key, const char *name)
{
    const json_t *item;
    size_t item_index;
    json_array_foreach(json_object_get(object, key), item_index, item)
        if (strcmp(text_in(item, "name"), name) == 0)
            return item;
    return NULL;
}

const char *peer_title(const char *engine)
{
    static const char *const titles[][2] = {
        {"trimesh", "ODE trimesh"}, {"jolt", "Jolt"}, {"embree", "Embree"}, {"embree8", "Embree packets"}};
    for (size_t i = 0; i < sizeof titles / sizeof *titles; i++)
        if (strcmp(engine, titles[i][0]) == 0)
            return titles[i][1];
    return NULL;
}

static json_t *load(const char *path)
{
    json_error_t error;
    json_t *report = json_load_file(path, 0, &error);
    if (!report)
        errx(EXIT_FAILURE, "%s: %s", path, error.text);
    return report;
}

/* Copies the page, with a new table after each <!-- table NAME --> in place of all up to <!-- end -->. */
static void write_page(const json_t *worlds, const json_t *hard)
{
    char *line = NULL, name[32];
    size_t room = 0;
    bool in_table = false;
    while (getline(&line, &room, stdin) >= 0) {
        in_table &= strncmp(line, "<!-- end -->", strlen("<!-- end -->")) != 0;
        if (in_table)
            continue;
        fputs(line, stdout);
        in_table = sscanf(line, "<!-- table %31s -->", name) == 1;
        if (in_table && !write_table(stdout, name, worlds, hard))
            errx(EXIT_FAILURE, "there is no table called %s", name);
    }
    if (in_table)
        errx(EXIT_FAILURE, "the table %s has no <!-- end -->", name);
    free(line);
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 3)
        errx(EXIT_FAILURE, "give WORLDS.json for the chart, or WORLDS.json HARD.json to refresh the page on stdin");
    json_t *worlds = load(argv[1]), *hard = argc == 3 ? load(argv[2]) : NULL;
    if (hard)
        write_page(worlds, hard);
    else
        write_chart(stdout, worlds);
    json_decref(worlds);
    json_decref(hard);
    return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
