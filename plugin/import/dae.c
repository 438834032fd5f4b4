/* Reads a COLLADA file's unit and up axis, which Assimp would round, and refuses the counts and the node graphs on
 * which it would abort, or run out of memory or stack. */
#include "import/source.h"

#include <expat.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ASSET_FIELD_DEPTH = 3, MOST_ELEMENT_DEPTH = GM_MAX_NODE_DEPTH + 16 };

/* What one <triangles>, <polylist> or the like declares, and what it holds. */
typedef struct face_list {
    double count, corners, index_lists;
} face_list;

/* A node is a JSON array of its children: arrays for nodes, and strings for the ids of those it instances. */
typedef struct dae_scan {
    gm_source *source;
    XML_Parser parser;
    bool failed;
    json_t *named;                        /* nodes by id or name */
    json_t *open[MOST_ELEMENT_DEPTH + 1]; /* the innermost node at each depth of elements */
    int depth;
    enum { OTHER_TEXT, UP_AXIS_TEXT, CORNER_COUNT_TEXT } text;
    double digits;     /* of the corner count being read */
    double array_size; /* of the array in this <source> */
    face_list faces;
    size_t nodes;
} dae_scan;

static void stop(dae_scan *scan, gm_status status, const char *cause)
{
    if (!scan->failed)
        gm_source_fail(scan->source, status, "line %lu: %s", XML_GetCurrentLineNumber(scan->parser), cause);
    scan->failed = true;
    XML_StopParser(scan->parser, XML_FALSE);
}

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return NULL;
}

static double number(const char **attributes, const char *name, double otherwise)
{
    const char *text = attribute(attributes, name);
    return text ? (double)strtoull(text, NULL, 10) : otherwise;
}

static bool is_face_list(const char *name)
{
    return strcmp(name, "triangles") == 0 || strcmp(name, "polylist") == 0 || strcmp(name, "polygons") == 0;
}

static void check_counts(dae_scan *scan, const char *name, const char **attributes)
{
    double count = number(attributes, "count", 0);
    if (fmax(count, number(attributes, "offset", 0)) > (double)scan->source->size)
        stop(scan, GM_ERROR_FORMAT, "the count or offset is more than the file can hold");
    else if (strcmp(name, "source") == 0)
        scan->array_size = (double)scan->source->size;
    else if (strstr(name, "_array"))
        scan->array_size = count;
    else if (strcmp(name, "accessor") == 0 &&
             number(attributes, "offset", 0) + count * number(attributes, "stride", 1) > scan->array_size)
        stop(scan, GM_ERROR_FORMAT, "the accessor reads more numbers than its array counts");
    else if (is_face_list(name))
        scan->faces = (face_list){.count = count};
    else if (strcmp(name, "p") == 0)
        scan->faces.index_lists++;
    else if (strcmp(name, "ph") == 0)
        stop(scan, GM_ERROR_FORMAT, "a polygon with holes; export the model as triangles");
}

static void open_node(dae_scan *scan, const char **attributes)
{
    json_t *node = json_array();
    if (json_array_append_new(scan->open[scan->depth], node) != 0) {
        stop(scan, GM_ERROR_MEMORY, "out of memory");
        return;
    }
    scan->open[scan->depth] = node;
    const char *id = attribute(attributes, "id"), *name = attribute(attributes, "name");
    if (id)
        json_object_set(scan->named, id, node);
    if (name && !json_object_get(scan->named, name))
        json_object_set(scan->named, name, node);
}

static void read_unit(dae_scan *scan, const char *metres)
{
    char word[64];
    snprintf(word, sizeof word, "%s", metres);
    if (!gm_read_number(word, &scan->source->unit) || !(scan->source->unit > 0 && isfinite(scan->source->unit)))
        stop(scan, GM_ERROR_FORMAT, "the unit is not a positive number of metres");
}

static void open_element(void *user, const char *name, const char **attributes)
{
    dae_scan *scan = user;
    if (++scan->depth > MOST_ELEMENT_DEPTH) {
        stop(scan, GM_ERROR_LIMIT, "elements are nested too deeply");
        return;
    }
    scan->open[scan->depth] = scan->open[scan->depth - 1];
    check_counts(scan, name, attributes);
    const char *url = attribute(attributes, "url");
    if (scan->depth == ASSET_FIELD_DEPTH && strcmp(name, "up_axis") == 0)
        scan->text = UP_AXIS_TEXT;
    else if (strcmp(name, "vcount") == 0)
        scan->text = CORNER_COUNT_TEXT;
    else if (strcmp(name, "node") == 0 || strcmp(name, "visual_scene") == 0)
        open_node(scan, attributes);
    else if (url && url[0] != '#' && (strcmp(name, "instance_node") == 0 || strcmp(name, "instance_geometry") == 0))
        stop(scan, GM_ERROR_FORMAT, "a part of the model lies in another file; export it as one");
    else if (url && strcmp(name, "instance_node") == 0)
        json_array_append_new(scan->open[scan->depth], json_string(url + 1));
    else if (scan->depth == ASSET_FIELD_DEPTH && strcmp(name, "unit") == 0 && attribute(attributes, "meter"))
        read_unit(scan, attribute(attributes, "meter"));
}

static void close_element(void *user, const char *name)
{
    dae_scan *scan = user;
    const face_list *faces = &scan->faces;
    if (faces->corners + scan->digits > (double)scan->source->size)
        stop(scan, GM_ERROR_FORMAT, "the corner counts are more than the file can hold");
    if (is_face_list(name) && faces->count > 0 &&
        faces->index_lists != (strcmp(name, "polygons") == 0 ? faces->count : 1))
        stop(scan, GM_ERROR_FORMAT, "the <p> lists do not match the count of faces");
    scan->depth--;
    scan->text = OTHER_TEXT;
    scan->digits = 0;
}

static void read_text(void *user, const char *text, int length)
{
    dae_scan *scan = user;
    for (int i = 0; scan->text == UP_AXIS_TEXT && i < length; i++)
        if (text[i] >= 'X' && text[i] <= 'Z')
            scan->source->up = (gm_up_axis)(GM_UP_X + text[i] - 'X');
    for (int i = 0; scan->text == CORNER_COUNT_TEXT && i < length; i++) {
        bool digit = text[i] >= '0' && text[i] <= '9';
        scan->faces.corners += digit ? 0 : scan->digits;
        scan->digits = digit ? 10 * scan->digits + (text[i] - '0') : 0;
    }
}

/* Counts nodes as instancing would copy them. A node that instances itself passes the depth limit. */
static bool count_nodes(dae_scan *scan, const json_t *node, unsigned depth)
{
    if (json_is_string(node))
        node = json_object_get(scan->named, json_string_value(node));
    if (depth > GM_MAX_NODE_DEPTH + 1)
        return gm_source_fail(scan->source, GM_ERROR_LIMIT, "a node holds itself, or nodes lie more than %u deep",
                              GM_MAX_NODE_DEPTH);
    if (++scan->nodes > GM_MAX_NODES)
        return gm_source_fail(scan->source, GM_ERROR_LIMIT, "more than %u nodes, with instances", GM_MAX_NODES);
    for (size_t i = 0; i < json_array_size(node); i++)
        if (!count_nodes(scan, json_array_get(node, i), depth + 1))
            return false;
    return true;
}

static bool scan_document(dae_scan *scan)
{
    XML_SetUserData(scan->parser, scan);
    XML_SetElementHandler(scan->parser, open_element, close_element);
    XML_SetCharacterDataHandler(scan->parser, read_text);
    size_t blank = strspn(scan->source->bytes, " \t\r\n");
    if (XML_Parse(scan->parser, scan->source->bytes + blank, (int)(scan->source->size - blank), XML_TRUE))
        return count_nodes(scan, scan->open[0], 0);
    return !scan->failed &&
           gm_source_fail(scan->source, GM_ERROR_FORMAT, "line %lu: cut or invalid XML: %s",
                          XML_GetCurrentLineNumber(scan->parser), XML_ErrorString(XML_GetErrorCode(scan->parser)));
}

/* Assimp cannot read some lists of numbers that start with a blank. */
static void trim_elements(gm_source *source)
{
    char *out = source->bytes;
    for (const char *in = source->bytes; *in;) {
        *out++ = *in;
        in += 1 + (*in == '>' ? strspn(in + 1, " \t\r\n") : 0);
    }
    *out = '\0';
    source->size = source->text_size = (size_t)(out - source->bytes);
}

bool gm_prepare_dae(gm_source *source)
{
    if (!gm_source_decode(source))
        return false;
    /* Names are often not in the encoding that the file declares; in Latin-1, any bytes are valid. */
    dae_scan scan = {
        .source = source, .parser = XML_ParserCreate("ISO-8859-1"), .named = json_object(), .open = {json_array()}};
    bool valid = scan.parser && scan.named && scan.open[0] ? scan_document(&scan) : gm_source_out_of_memory(source);
    json_decref(scan.open[0]);
    json_decref(scan.named);
    XML_ParserFree(scan.parser);
    trim_elements(source);
    return valid;
}
