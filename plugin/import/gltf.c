/* Refuses the glTF files that Assimp would misread, or run out of memory or stack on. */
#include "import/source.h"

#include <endian.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GLB_FILE_SIZE_AT = 8, GLB_JSON_SIZE_AT = 12, GLB_JSON_AT = 20, FLOAT_COMPONENT = 5126 };
enum { TRIANGLES_MODE = 4 }; /* strips and fans come after it, and points and lines before */

/* An accessor without a buffer stands for zeros, of which no real file needs this many. */
enum { MOST_IMPLIED_VALUES = 1 << 22 };

enum { COUNT_DIGITS = 24 };

static size_t read_size(const gm_source *source, size_t at)
{
    uint32_t size;
    memcpy(&size, source->bytes + at, sizeof size);
    return le32toh(size);
}

static bool find_json(gm_source *source)
{
    if (strncmp(source->bytes, "glTF", 4) != 0)
        return gm_source_decode(source);
    if (source->size < GLB_JSON_AT || read_size(source, GLB_FILE_SIZE_AT) > source->size ||
        read_size(source, GLB_JSON_SIZE_AT) > source->size - GLB_JSON_AT)
        return gm_source_fail(source, GM_ERROR_FORMAT, "cut, or not glTF 2: it is shorter than its header says");
    source->text_start = GLB_JSON_AT;
    source->text_size = read_size(source, GLB_JSON_SIZE_AT);
    return true;
}

static double number(const json_t *object, const char *key) { return json_number_value(json_object_get(object, key)); }

/* The item that `index` numbers in one of the file's lists; NULL if there is none. */
static json_t *item(const json_t *root, const char *list, const json_t *index)
{
    json_t *items = json_object_get(root, list);
    double at = json_number_value(index);
    return index && at >= 0 && at < (double)json_array_size(items) ? json_array_get(items, (size_t)at) : NULL;
}

bool gm_refuse_compression(const gm_source *source, const char *name)
{
    return gm_source_fail(source, GM_ERROR_FORMAT,
                          "its geometry is compressed with %s, which Assimp cannot decode; export it again without "
                          "compression (Blender can), as glTF, PLY or OBJ",
                          name);
}

/* Notes how many triangles a primitive has. Without a stated mode, it is a list of them. */
static bool expect_faces(gm_source *source, const json_t *root, const json_t *primitive, const json_t *positions)
{
    json_t *indices = item(root, "accessors", json_object_get(primitive, "indices"));
    double mode = json_object_get(primitive, "mode") ? number(primitive, "mode") : TRIANGLES_MODE;
    double corners = number(indices ? indices : positions, "count");
    char faces[COUNT_DIGITS];
    snprintf(faces, sizeof faces, "%.0f", mode > TRIANGLES_MODE ? corners - 2 : floor(corners / 3));
    json_int_t alike = json_integer_value(json_object_get(source->face_counts, faces));
    return mode < TRIANGLES_MODE || json_object_set_new(source->face_counts, faces, json_integer(alike + 1)) == 0 ||
           gm_source_out_of_memory(source);
}

bool gm_source_expects(const gm_source *source, unsigned triangles)
{
    if (!source->face_counts || source->has_draco)
        return true;
    char faces[COUNT_DIGITS];
    snprintf(faces, sizeof faces, "%u", triangles);
    json_t *alike = json_object_get(source->face_counts, faces);
    json_integer_set(alike, json_integer_value(alike) - 1);
    return alike && json_integer_value(alike) >= 0;
}

static bool check_primitive(gm_source *source, const json_t *root, const json_t *primitive)
{
    json_t *positions = item(root, "accessors", json_object_get(json_object_get(primitive, "attributes"), "POSITION"));
    json_t *view = item(root, "bufferViews", json_object_get(positions, "bufferView"));
    if (json_object_get(json_object_get(primitive, "extensions"), "KHR_draco_mesh_compression") && !view)
        source->has_draco = true;
    if (json_object_get(json_object_get(view, "extensions"), "EXT_meshopt_compression"))
        return gm_refuse_compression(source, "meshopt");
    if (positions && number(positions, "componentType") != FLOAT_COMPONENT)
        return gm_refuse_compression(source, "KHR_mesh_quantization");
    return expect_faces(source, root, primitive, positions);
}

static bool check_geometry(gm_source *source, const json_t *root)
{
    size_t i, j;
    json_t *mesh, *primitive, *accessor;
    json_array_foreach(json_object_get(root, "meshes"), i, mesh)
        json_array_foreach(json_object_get(mesh, "primitives"), j, primitive)
            if (!check_primitive(source, root, primitive))
                return false;
    json_array_foreach(json_object_get(root, "accessors"), i, accessor) {
        json_t *view = item(root, "bufferViews", json_object_get(accessor, "bufferView"));
        if (number(accessor, "count") > (view ? number(view, "byteLength") : MOST_IMPLIED_VALUES))
            return gm_source_fail(source, GM_ERROR_FORMAT, "accessor %zu counts more values than the file holds", i);
    }
    return true;
}

/* Nodes must form trees. `parents` holds one more than each node's parent, or 0. */
static bool check_nodes(const gm_source *source, const json_t *root, size_t *parents)
{
    size_t i, j;
    json_t *nodes = json_object_get(root, "nodes"), *node, *child;
    json_array_foreach(nodes, i, node)
        json_array_foreach(json_object_get(node, "children"), j, child) {
            if (!item(root, "nodes", child) || parents[(size_t)json_number_value(child)])
                return gm_source_fail(source, GM_ERROR_FORMAT, "a child of node %zu is missing or has two parents", i);
            parents[(size_t)json_number_value(child)] = i + 1;
        }
    json_array_foreach(nodes, i, node)
        for (size_t above = parents[i], depth = 1; above; above = parents[above - 1])
            if (++depth > GM_MAX_NODE_DEPTH)
                return gm_source_fail(source, GM_ERROR_LIMIT,
                                      "node %zu holds itself, or "
                                      "lies more than %u deep",
                                      i, GM_MAX_NODE_DEPTH);
    return true;
}

static bool check_document(gm_source *source, const json_t *root)
{
    const char *version = json_string_value(json_object_get(json_object_get(root, "asset"), "version"));
    if (!version || version[0] != '2')
        return gm_source_fail(source, GM_ERROR_FORMAT, "its asset.version is not 2.0: export it as glTF 2");
    size_t nodes = json_array_size(json_object_get(root, "nodes"));
    if (nodes > GM_MAX_NODES)
        return gm_source_fail(source, GM_ERROR_LIMIT, "more than %u nodes", GM_MAX_NODES);
    size_t *parents = calloc(nodes + 1, sizeof *parents);
    bool valid = parents ? check_nodes(source, root, parents) : gm_source_out_of_memory(source);
    free(parents);
    return valid && check_geometry(source, root);
}

bool gm_prepare_gltf(gm_source *source)
{
    source->up = GM_UP_Y;
    source->unit = 1;
    source->face_counts = json_object();
    if (!find_json(source))
        return false;
    json_error_t error;
    json_t *root = json_loadb(source->bytes + source->text_start, source->text_size,
                              JSON_DECODE_INT_AS_REAL | JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &error);
    if (!root)
        return gm_source_fail(source, GM_ERROR_FORMAT, "line %d: cut or invalid JSON: %s", error.line, error.text);
    bool valid = check_document(source, root);
    json_decref(root);
    return valid;
}
