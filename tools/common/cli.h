/* What the commands share: options, loading and output. Report other errors with warnx or errx. */
#ifndef TOOLS_COMMON_CLI_H
#define TOOLS_COMMON_CLI_H

#include "common/soup.h"

#include <argp.h>
#include <gridmesh/gridmesh.h>
#include <gridmesh/import.h>
#include <jansson.h>

typedef struct common_options {
    bool json;                /* --json */
    gm_import_options import; /* --up, --unit, --scale */
    bool one_sided;           /* --one-sided */
    double thickness;         /* --thickness */
} common_options;

enum { JSON_OPTION = 1, FILE_OPTIONS = 2 };

/* Parses a command line with the command's own `parser`, which gets `input`, and with the shared `groups`
 * of options, which fill in `common`. Exits after --help or --version, and with status 2 on a mistake. */
void parse_command_line(int argc, char **argv, const struct argp *parser, void *input, int groups,
                        common_options *common);

/* An option's value, for use inside a parser. Exits with a message unless it is from `low` to `high`. */
double parse_number(const struct argp_state *state, const char *option, const char *text, double low, double high);
int parse_integer(const struct argp_state *state, const char *option, const char *text, int low, int high);

/* Loads a mesh file or a cooked mesh as plain `triangles`, as a built `mesh`, or both, with the same triangle
 * numbers; pass NULL for the one not wanted. On failure prints why and returns false. */
bool load_mesh_file(const char *path, const common_options *options, soup *triangles, gm_mesh **mesh);

/* Builds a mesh under the options. On failure prints why, after `name`, and returns NULL. */
gm_mesh *build_mesh(const char *name, gm_mesh_def def, const common_options *options);

/* A JSON string of any bytes, such as a file name: those that are not UTF-8 become U+FFFD. */
json_t *json_text(const char *text);

/* Prints `value` on standard output and releases it. */
void print_json(json_t *value);

/* Rewrites one line of progress on standard error if that is a terminal. clear_progress wipes it. */
void show_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));
void clear_progress(void);

#endif
