/* gridmesh cook: saves a built mesh. */
#include "command/command.h"
#include "common/cli.h"

#include <err.h>
#include <stdlib.h>

typedef struct cook_paths {
    const char *input, *output;
} cook_paths;

static error_t parse_cook(int key, char *text, struct argp_state *state)
{
    cook_paths *paths = state->input;
    if (key == 'o')
        paths->output = text;
    else if (key == ARGP_KEY_ARG && !paths->input)
        paths->input = text;
    else if (key == ARGP_KEY_ARG)
        argp_error(state, "cook one file at a time, and name the output with -o");
    else if (key != ARGP_KEY_END)
        return ARGP_ERR_UNKNOWN;
    else if (!paths->input || !paths->output)
        argp_error(state, "name a mesh file and an output: gridmesh cook IN -o OUT.gmesh");
    else if (!gm_is_cooked_path(paths->output))
        argp_error(state, "the output's name must end in .gmesh, which '%s' does not", paths->output);
    return 0;
}

int command_cook(int argc, char **argv)
{
    static const struct argp_option own[] = {{"output", 'o', "OUT.gmesh", 0, "The file to write or replace", 0}, {0}};
    static const struct argp parser = {
        .options = own,
        .parser = parse_cook,
        .args_doc = "IN -o OUT.gmesh",
        .doc = "Build a mesh and save it as a cooked file, which gm_mesh_load and every command open at once."};
    cook_paths paths = {0};
    common_options options;
    parse_command_line(argc, argv, &parser, &paths, JSON_OPTION | FILE_OPTIONS, &options);
    gm_mesh *mesh;
    if (!load_mesh_file(paths.input, &options, NULL, &mesh))
        return EXIT_FAILURE;

    gm_error error;
    bool saved = gm_mesh_save(mesh, paths.output, &error);
    size_t faces = gm_mesh_get_info(mesh).faces, bytes = gm_mesh_save_memory(mesh, NULL, 0);
    gm_mesh_release(mesh);
    if (!saved)
        warnx("%s", error.message);
    else if (options.json)
        print_json(json_pack("{sososIsI}", "file", json_text(paths.input), "output", json_text(paths.output), "faces",
                             (json_int_t)faces, "bytes", (json_int_t)bytes));
    else
        printf("%s: %zu faces, %zu bytes\n", paths.output, faces, bytes);
    return saved ? EXIT_SUCCESS : EXIT_FAILURE;
}
