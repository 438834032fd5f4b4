#include "common/cli.h"

#include <stdlib.h>
#include <strings.h>

enum { KEY_JSON = 0x1000, KEY_UP, KEY_UNIT, KEY_SCALE, KEY_ONE_SIDED, KEY_THICKNESS };
enum { USAGE_STATUS = 2 };

double parse_number(const struct argp_state *state, const char *option, const char *text, double low, double high)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= low && value <= high))
        argp_error(state, "%s takes a number from %g to %g, not '%s'", option, low, high, text);
    return value;
}

int parse_integer(const struct argp_state *state, const char *option, const char *text, int low, int high)
{
    char *end;
    long long value = strtoll(text, &end, 10);
    if (end == text || *end || value < low || value > high)
        argp_error(state, "%s takes a whole number from %d to %d, not '%s'", option, low, high, text);
    return (int)value;
}

static gm_up_axis parse_axis(const struct argp_state *state, const char *text)
{
    static const char *const names[] = {[GM_UP_X] = "x", [GM_UP_Y] = "y", [GM_UP_Z] = "z"};
    for (gm_up_axis axis = GM_UP_X; axis <= GM_UP_Z; axis++)
        if (strcasecmp(text, names[axis]) == 0)
            return axis;
    argp_error(state, "--up takes x, y or z, not '%s'", text);
    return GM_UP_USUAL;
}

static double parse_unit(const struct argp_state *state, const char *text)
{
    static const struct {
        const char *name;
        double metres;
    } units[] = {{"m", 1}, {"cm", 0.01}, {"mm", 0.001}, {"km", 1000}, {"in", 0.0254}, {"ft", 0.3048}};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (strcasecmp(text, units[i].name) == 0)
            return units[i].metres;
    return parse_number(state, "--unit, besides m, cm, mm, km, in or ft,", text, 1e-9, 1e9);
}

static error_t parse_common(int key, char *text, struct argp_state *state)
{
    common_options *options = state->input;
    switch (key) {
    case KEY_JSON:
        options->json = true;
        return 0;
    case KEY_UP:
        options->import.up = parse_axis(state, text);
        return 0;
    case KEY_UNIT:
        options->import.unit = parse_unit(state, text);
        return 0;
    case KEY_SCALE:
        options->import.scale = parse_number(state, "--scale", text, 1e-9, 1e9);
        return 0;
    case KEY_THICKNESS:
        options->thickness = parse_number(state, "--thickness", text, 0, 1e9);
        options->one_sided = true;
        return 0;
    case KEY_ONE_SIDED:
        options->one_sided = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option json_options[] = {{"json", KEY_JSON, 0, 0, "Print the result as JSON", 0}, {0}};

static const struct argp_option file_options[] = {
    {"up", KEY_UP, "AXIS", 0, "Up axis of a file that states none: x, y or z (default: y for OBJ, z for STL and PLY)",
     0},
    {"unit", KEY_UNIT, "UNIT", 0, "Unit of a file that states none: m (default), cm, mm, km, in, ft, or metres", 0},
    {"scale", KEY_SCALE, "FACTOR", 0, "Make the mesh this many times larger", 0},
    {"one-sided", KEY_ONE_SIDED, 0, 0, "Collide only with the counter-clockwise side of each face", 0},
    {"thickness", KEY_THICKNESS, "METRES", 0, "One-sided, and bodies sunk up to this deep come back out", 0},
    {0}};

enum { MOST_PARSERS = 3 };

static error_t hand_out_inputs(int key, char *text, struct argp_state *state)
{
    (void)text;
    if (key != ARGP_KEY_INIT)
        return ARGP_ERR_UNKNOWN;
    void **inputs = state->input;
    for (int i = 0; i < MOST_PARSERS && (i == 0 || inputs[i]); i++)
        state->child_inputs[i] = inputs[i];
    return 0;
}

void parse_command_line(int argc, char **argv, const struct argp *parser, void *input, int groups,
                        common_options *common)
{
    static const struct argp json_parser = {.options = json_options, .parser = parse_common};
    static const struct argp file_parser = {.options = file_options, .parser = parse_common};
    struct argp_child children[MOST_PARSERS + 1] = {{.argp = parser}};
    void *inputs[MOST_PARSERS] = {input};
    int count = 1;
    if (groups & JSON_OPTION) {
        inputs[count] = common;
        children[count++] = (struct argp_child){.argp = &json_parser};
    }
    if (groups & FILE_OPTIONS) {
        inputs[count] = common;
        children[count] = (struct argp_child){.argp = &file_parser, .header = "Mesh files:", .group = 1};
    }
    if (common)
        *common = (common_options){0};
    argp_program_version = "gridmesh " GM_VERSION;
    argp_err_exit_status = USAGE_STATUS;
    if (argp_parse(&(struct argp){.parser = hand_out_inputs, .children = children}, argc, argv, 0, NULL, inputs))
        exit(USAGE_STATUS);
}
