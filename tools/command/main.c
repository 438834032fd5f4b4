#include "bench/bench.h"
#include "command/command.h"
#include "common/cli.h"
#include "replay/command.h"

#include <err.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The viewer is a program of its own, so that the other commands run without OpenGL. */
static int command_view(int argc, char **argv)
{
    (void)argc;
    static const char suffix[] = "-view";
    char path[PATH_MAX + sizeof suffix];
    if (!realpath("/proc/self/exe", path))
        err(EXIT_FAILURE, "cannot find the folder of this program");
    memcpy(path + strlen(path), suffix, sizeof suffix);
    execv(path, argv);
    warn("cannot run the viewer, %s", path);
    errx(EXIT_FAILURE, "it needs GLFW, libepoxy, libpng and cairo: run `make deps`, then build again");
}

typedef struct command {
    const char *name;
    int (*run)(int argc, char **argv);
} command;

static const command commands[] = {{"info", command_info},     {"drop", command_drop},   {"cook", command_cook},
                                   {"replay", command_replay}, {"bench", command_bench}, {"view", command_view}};

static const char help[] = "Static triangle meshes for the Open Dynamics Engine.\n\n"
                           "Commands:\n"
                           "  info FILE...       Size, dirt, grid and memory of a mesh\n"
                           "  drop [FILE]        Drop bodies on gridmesh and on ODE's trimesh, and compare\n"
                           "  cook IN -o OUT     Save a built mesh as a .gmesh file that opens at once\n"
                           "  replay SCENE...    Run scenes and check what must hold in them\n"
                           "  bench FILE...      Time each kind of query against other engines\n"
                           "  view FILE          Show what the collider sees"
                           "\vA mesh FILE is OBJ, STL, PLY, DAE, glTF or cooked. "
                           "`gridmesh COMMAND --help` lists a command's options; all but view take --json.";

static error_t refuse_argument(int key, char *text, struct argp_state *state)
{
    if (key == ARGP_KEY_ARG)
        argp_error(state, "'%s' is not a command; choose info, drop, cook, replay, bench or view", text);
    if (key == ARGP_KEY_NO_ARGS)
        argp_state_help(state, stderr, (ARGP_HELP_STD_HELP & ~ARGP_HELP_EXIT_OK) | ARGP_HELP_EXIT_ERR);
    return ARGP_ERR_UNKNOWN;
}

static int run(const command *chosen, int argc, char **argv)
{
    char name[32];
    snprintf(name, sizeof name, "gridmesh %s", chosen->name);
    argv[0] = name;
    dInitODE2(0);
    dAllocateODEDataForThread((unsigned)dAllocateMaskAll);
    int status = chosen->run(argc, argv);
    dCloseODE();
    if (fflush(stdout) != 0 || ferror(stdout))
        err(EXIT_FAILURE, "cannot write the result");
    return status;
}

int main(int argc, char **argv)
{
    /* `gridmesh --json info FILE` means `gridmesh info --json FILE`. */
    if (argc > 2 && strcmp(argv[1], "--json") == 0) {
        char *option = argv[1];
        argv[1] = argv[2];
        argv[2] = option;
    }
    for (size_t i = 0; argc > 1 && i < sizeof commands / sizeof *commands; i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return run(&commands[i], argc - 1, argv + 1);

    static const struct argp parser = {.parser = refuse_argument, .args_doc = "COMMAND [ARGUMENT...]", .doc = help};
    parse_command_line(argc < 2 ? argc : 2, argv, &parser, NULL, 0, NULL);
    return EXIT_FAILURE;
}
