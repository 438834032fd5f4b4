#include "common/survey.h"

#include "common/memory.h"

#include <float.h>

enum { LEAF_FACES = 8 };

/* Nodes lie in depth-first order, so a node's first child follows it. */
typedef struct node {
    double low[3], high[3];
    uint32_t first, count; /* of a leaf's faces in `order`; an inner node has none */
    uint32_t after;        /* the next node outside this one */
} node;

struct survey {
    const soup *mesh;
    uint32_t *order;
    node *nodes;
    uint32_t node_count;
};

static const node EMPTY = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, 0, 0, 0};

static void grow(node *box, const double low[3], const double high[3])
{
    for (int k = 0; k < 3; k++) {
        box->low[k] = low[k] < box->low[k] ? low[k] : box->low[k];
        box->high[k] = high[k] > box->high[k] ? high[k] : box->high[k];
    }
}

static const double *corner_of(const survey *map, uint32_t place, int corner)
{
    return map->mesh->vertices[map->mesh->triangles[map->order[place]][corner]];
}

/* Parts faces by their first corners at the middle of the longest axis, and returns the lower side's count. */
static uint32_t split(survey *map, uint32_t first, uint32_t count)
{
    node box = EMPTY;
    for (uint32_t i = first; i < first + count; i++)
        grow(&box, corner_of(map, i, 0), corner_of(map, i, 0));
    int axis = 0;
    for (int k = 1; k < 3; k++)
        if (box.high[k] - box.low[k] > box.high[axis] - box.low[axis])
            axis = k;
    uint32_t lower = 0;
    for (uint32_t i = first; i < first + count; i++)
        if (corner_of(map, i, 0)[axis] < box.low[axis] / 2 + box.high[axis] / 2) {
            uint32_t face = map->order[i];
            map->order[i] = map->order[first + lower];
            map->order[first + lower++] = face;
        }
    return lower > 0 && lower < count ? lower : count / 2;
}

static const node *build(survey *map, uint32_t first, uint32_t count)
{
    node *box = &map->nodes[map->node_count++];
    *box = EMPTY;
    if (count <= LEAF_FACES) {
        box->first = first;
        box->count = count;
        for (uint32_t i = first; i < first + count; i++)
            for (int corner = 0; corner < 3; corner++)
                grow(box, corner_of(map, i, corner), corner_of(map, i, corner));
    } else {
        uint32_t lower = split(map, first, count);
        const node *left = build(map, first, lower), *right = build(map, first + lower, count - lower);
        grow(box, left->low, left->high);
        grow(box, right->low, right->high);
    }
    box->after = map->node_count;
    return box;
}

survey *survey_create(const soup *mesh)
{
    survey *map = zeroed_array(1, sizeof *map);
    map->mesh = mesh;
    map->order = zeroed_array(mesh->triangle_count, sizeof *map->order);
    map->nodes = zeroed_array(2 * mesh->triangle_count, sizeof *map->nodes);
    for (uint32_t i = 0; i < mesh->triangle_count; i++)
        map->order[i] = i;
    build(map, 0, (uint32_t)mesh->triangle_count);
    return map;
}

void survey_destroy(survey *map)
{
    if (!map)
        return;
    free(map->order);
    free(map->nodes);
    free(map);
}

bool survey_search(const survey *map, vec3d origin, vec3d low, vec3d high, face_visitor *visit, void *user)
{
    for (uint32_t at = 0; at < map->node_count;) {
        const node *box = &map->nodes[at];
        vec3d from = vec3d_sub(VEC3D(box->low), origin), to = vec3d_sub(VEC3D(box->high), origin);
        bool overlaps =
            from.x <= high.x && from.y <= high.y && from.z <= high.z && to.x >= low.x && to.y >= low.y && to.z >= low.z;
        at = overlaps ? at + 1 : box->after;
        for (uint32_t i = 0; overlaps && i < box->count; i++) {
            vec3d corners[3];
            for (size_t corner = 0; corner < 3; corner++)
                corners[corner] = vec3d_sub(soup_corner(map->mesh, map->order[box->first + i], corner), origin);
            if (visit(corners, user))
                return true;
        }
    }
    return false;
}

/* A path within rounding of an edge counts as inside it, so none slips between two faces or through a corner. */
static bool is_crossed(const vec3d corners[3], void *user)
{
    vec3d path = *(const vec3d *)user, normal = face_normal(corners);
    double start = -vec3d_dot(normal, corners[0]), end = start + vec3d_dot(normal, path);
    if ((start > 0) == (end > 0))
        return false;
    for (int i = 0; i < 3; i++) {
        vec3d a = corners[i], b = corners[(i + 1) % 3];
        double rounding = 8 * DBL_EPSILON * vec3d_length(path) * vec3d_length(a) * vec3d_length(b);
        if (vec3d_dot(path, vec3d_cross(a, b)) * (start > 0 ? 1 : -1) > rounding)
            return false;
    }
    return true;
}

bool survey_crosses(const survey *map, vec3d from, vec3d to)
{
    vec3d path = vec3d_sub(to, from);
    vec3d low = {fmin(path.x, 0), fmin(path.y, 0), fmin(path.z, 0)};
    return survey_search(map, from, low, vec3d_sub(path, low), is_crossed, &path);
}
