/* Grows a piece from a seed: a tetrahedron between the face and a point in the material. It starts as a box, the fence.
 * Each other face that enters it, nearest first, cuts it with a plane that spares the seed. The idea is that of IRIS
 * (Deits and Tedrake, 2014). The fence shrinks until few faces are in it, which bounds the work for any mesh.
 *
 * All is in the face's own frame, with the material below z = 0. */
#include "contact/body/piece.h"

#include "base/base.h"
#include "contact/body/interior.h"
#include "contact/body/window.h"
#include "math/gjk.h"
#include "math/polytope.h"

#include <stdlib.h>

enum { MOST_OBSTACLES = 160, MOST_TRIES = 24 };

typedef struct obstacle {
    double squared; /* its distance from the seed's middle */
    uint32_t face;
} obstacle;

typedef struct growth {
    const gm_mesh *mesh;
    uint32_t face;
    gm_frame frame;
    gm_dvec seed[4]; /* the face's corners, and the apex */
    double slack;
    gm_window fence;
    int obstacle_count;
    obstacle obstacles[MOST_OBSTACLES];
    gm_clipped_polytope region;
} growth;

static void corners_of(const growth *grown, uint32_t face, gm_dvec corners[3])
{
    for (int i = 0; i < 3; i++)
        corners[i] = gm_point_into(&grown->frame, gm_widen(gm_face_corner(grown->mesh, face, i)));
}

static unsigned cull_slots(void *context, const gm_node *node, unsigned slots)
{
    return slots & gm_window_slots(&((const growth *)context)->fence, node);
}

/* False if there are too many. Faces in the seed's plane or above it are outside the fence already. */
static bool list_obstacles(void *context, uint32_t packet)
{
    growth *grown = context;
    uint32_t own_patch = gm_face_patch(gm_face_flags(grown->mesh, grown->face));
    for (unsigned lanes = gm_window_lanes(&grown->fence, &(gm_mesh_view){grown->mesh, NULL}, packet); lanes;) {
        uint32_t face = 8 * packet + (uint32_t)gm_pop_lane(&lanes);
        if (own_patch && gm_face_patch(gm_face_flags(grown->mesh, face)) == own_patch)
            continue;
        gm_dvec corners[3];
        corners_of(grown, face, corners);
        if (corners[0].z >= -grown->slack && corners[1].z >= -grown->slack && corners[2].z >= -grown->slack)
            continue;
        if (grown->obstacle_count == MOST_OBSTACLES)
            return false;
        grown->obstacles[grown->obstacle_count++].face = face;
    }
    return true;
}

static int nearest_first(const void *first, const void *second)
{
    const obstacle *a = first, *b = second;
    return a->squared != b->squared ? (a->squared > b->squared ? 1 : -1) : (a->face > b->face) - (a->face < b->face);
}

static gm_dvec middle_of_seed(const gm_dvec seed[4])
{
    return gm_dscale(gm_dadd(gm_dadd(seed[0], seed[1]), gm_dadd(seed[2], seed[3])), 0.25);
}

static void sort_obstacles(growth *grown)
{
    gm_dvec middle = middle_of_seed(grown->seed);
    for (obstacle *next = grown->obstacles; next < grown->obstacles + grown->obstacle_count; next++) {
        gm_dvec corners[3];
        corners_of(grown, next->face, corners);
        for (int i = 0; i < 3; i++)
            corners[i] = gm_dsub(corners[i], middle);
        next->squared = gm_simplex_nearest(corners, 3).squared;
    }
    qsort(grown->obstacles, (size_t)grown->obstacle_count, sizeof *grown->obstacles, nearest_first);
}

typedef struct separation {
    const gm_dvec *seed, *triangle;
    double slack;
    gm_plane best; /* through the triangle's nearest point */
    double room;   /* from the seed's middle to that plane; 0 until there is one */
} separation;

static void try_axis(separation *search, gm_dvec axis)
{
    double length = gm_dlength(axis), seed[4], triangle[3], mean = 0;
    if (!(length > GM_TINY))
        return;
    for (int i = 0; i < 4; i++)
        mean += (seed[i] = gm_ddot(axis, search->seed[i])) / 4;
    for (int i = 0; i < 3; i++)
        triangle[i] = gm_ddot(axis, search->triangle[i]);
    double scale = (triangle[0] > mean ? 1 : -1) / length, low = INFINITY, high = -INFINITY;
    for (int i = 0; i < 3; i++)
        low = triangle[i] * scale < low ? triangle[i] * scale : low;
    for (int i = 0; i < 4; i++)
        high = seed[i] * scale > high ? seed[i] * scale : high;
    if (high <= low + search->slack && low - mean * scale > search->room) {
        search->best = (gm_plane){gm_dscale(axis, scale), low};
        search->room = low - mean * scale;
    }
}

/* The face's own plane is best, as it keeps the piece on the surface. Otherwise this takes the separating axis that
 * leaves the seed most room. False if the face enters the seed. */
static bool separate(const gm_dvec seed[4], const gm_dvec triangle[3], gm_dvec normal, double slack, gm_plane *plane)
{
    separation search = {seed, triangle, slack, .room = 0};
    try_axis(&search, normal);
    for (int from = 0, by_normal = search.room > 0; from < 4 && !by_normal; from++) {
        try_axis(&search,
                 gm_dcross(gm_dsub(seed[(from + 1) % 4], seed[from]), gm_dsub(seed[(from + 2) % 4], seed[from])));
        for (int to = 0; to < from; to++)
            for (int edge = 0; edge < 3; edge++)
                try_axis(&search,
                         gm_dcross(gm_dsub(seed[to], seed[from]), gm_dsub(triangle[(edge + 1) % 3], triangle[edge])));
    }
    *plane = search.best;
    return search.room > 0;
}

typedef enum outcome { GROWN, FENCE_TOO_WIDE, SEED_TOO_DEEP, OUTSIDE_BODY } outcome;

/* Whether the surface is beyond each of the region's vertices, as seen from the seed. */
static bool is_enclosed(const growth *grown)
{
    gm_dvec middle = gm_point_out_of(&grown->frame, middle_of_seed(grown->seed));
    for (int i = 0; i < grown->region.vertex_count; i++) {
        gm_dvec way = gm_dsub(gm_point_out_of(&grown->frame, grown->region.vertices[i].point), middle);
        if (gm_distance_to_surface(grown->mesh, gm_dalong(middle, way, 0.99), gm_dunit(way)) == 0)
            return false;
    }
    return true;
}

static outcome cut_by_obstacles(growth *grown)
{
    bool ignored = false;
    for (const obstacle *next = grown->obstacles; next < grown->obstacles + grown->obstacle_count; next++) {
        gm_dvec corners[3], normal = gm_direction_into(&grown->frame, gm_face_normal(grown->mesh, next->face));
        corners_of(grown, next->face, corners);
        if (!gm_polytope_is_entered(&grown->region, corners, grown->slack))
            continue;
        gm_plane plane;
        if (separate(grown->seed, corners, normal, grown->slack, &plane)) {
            if (!gm_polytope_clip(&grown->region, plane, grown->slack / 8))
                return FENCE_TOO_WIDE;
            continue;
        }

        gm_dvec thin[4] = {grown->seed[0], grown->seed[1], grown->seed[2], gm_dvec_of(0, 0, -4 * grown->slack)};
        if (separate(thin, corners, normal, grown->slack, &plane))
            return SEED_TOO_DEEP;
        /* It cuts through the seed's own face, as where shells overlap. Most often both its sides are material. */
        ignored = true;
    }
    return !ignored || is_enclosed(grown) ? GROWN : OUTSIDE_BODY;
}

/* The fence reaches `margin` beyond the seed, on every side but the face's. */
static outcome grow_within(growth *grown, double margin)
{
    gm_dvec low = grown->seed[3], high = {{0}};
    for (int i = 0; i < 3; i++) {
        for (int axis = 0; axis < 2; axis++) {
            low.raw[axis] = fmin(low.raw[axis], grown->seed[i].raw[axis]);
            high.raw[axis] = fmax(high.raw[axis], grown->seed[i].raw[axis]);
        }
    }
    low = gm_dsub(low, gm_dvec_of(margin, margin, margin));
    high = gm_dadd(high, gm_dvec_of(margin, margin, 0));
    grown->fence = gm_window_at(grown->mesh, &grown->frame, (gm_aabb){gm_narrow(low), gm_narrow(high)}, 0);
    grown->obstacle_count = 0;
    if (!gm_walk_box(grown->mesh, gm_window_bounds(&grown->fence), cull_slots, list_obstacles, grown))
        return FENCE_TOO_WIDE;
    sort_obstacles(grown);
    gm_polytope_from_box(&grown->region, low, high);
    return cut_by_obstacles(grown);
}

/* False if no region could be found, as under a sliver. */
static bool grow(growth *grown, double material_depth, double margin)
{
    grown->seed[3] = gm_dvec_of(0, 0, -material_depth / 2);
    for (int tries = 0; tries < MOST_TRIES && grown->seed[3].z < -8 * grown->slack; tries++) {
        outcome result = grow_within(grown, margin);
        if (result == GROWN || result == OUTSIDE_BODY)
            return result == GROWN;
        if (result == SEED_TOO_DEEP)
            grown->seed[3].z /= 2;
        else
            margin /= 2;
    }
    return false;
}

/* Returns how many distinct points there are. Without a region, they are the face's corners. */
static int list_vertices(const growth *grown, gm_dvec *points)
{
    int count = grown->region.vertex_count ? 0 : 3;
    memcpy(points, grown->seed, 3 * sizeof *points);
    for (int i = 0; i < grown->region.vertex_count; i++) {
        bool known = false;
        for (int k = 0; k < count && !known; k++)
            known = gm_dsize(gm_dsub(points[k], grown->region.vertices[i].point)) < 8 * grown->slack;
        if (!known)
            points[count++] = grown->region.vertices[i].point;
    }
    return count;
}

/* The contact rule takes sides by the centre, so it must be deep. The mean of the vertices lies near a curved surface.
 */
static gm_dvec find_centre(const gm_dvec *points, int count)
{
    gm_dvec mean = {{0}}, deepest = points[0];
    for (int i = 0; i < count; i++) {
        mean = gm_dalong(mean, points[i], 1.0 / count);
        deepest = points[i].z < deepest.z ? points[i] : deepest;
    }
    double short_by = mean.z - deepest.z / 2;
    return short_by > 0 && deepest.z < 0 ? gm_dalong(mean, gm_dsub(deepest, mean), short_by / (mean.z - deepest.z))
                                         : mean;
}

static gm_piece *store_piece(const growth *grown)
{
    gm_dvec points[3 + GM_CLIP_VERTICES];
    int count = list_vertices(grown, points), plane_count = (grown->region.plane_count + 3) & ~3;
    size_t stride = ((size_t)count + 7) & ~(size_t)7;
    gm_piece *piece = gm_allocate(1, sizeof *piece + (3 * stride + 4 * (size_t)plane_count) * sizeof(float));
    if (!piece)
        return NULL;
    gm_aabb box = {gm_narrow(points[0]), gm_narrow(points[0])};
    for (int i = 1; i < count; i++)
        box = (gm_aabb){gm_vec_min(box.low, gm_narrow(points[i])), gm_vec_max(box.high, gm_narrow(points[i]))};
    vec3s middle = glms_vec3_center(box.low, box.high);
    float *rows = (float *)(piece + 1), *planes = rows + 3 * stride;
    for (size_t i = 0; i < 3 * stride; i++)
        rows[i] = (float)(points[i % stride < (size_t)count ? i % stride : 0].raw[i / stride] - middle.raw[i / stride]);
    for (int i = 0; i < plane_count; i++) {
        gm_plane plane = grown->region.planes[i < grown->region.plane_count ? i : 0];
        gm_dvec normal = gm_direction_out_of(&grown->frame, plane.normal);
        for (int axis = 0; axis < 3; axis++)
            planes[axis * plane_count + i] = (float)normal.raw[axis];
        planes[3 * plane_count + i] = (float)(plane.offset + gm_ddot(normal, grown->frame.origin));
    }
    vec3s centre = glms_vec3_sub(gm_narrow(find_centre(points, count)), middle);
    *piece = (gm_piece){.hull = gm_convex_of_hull(gm_frame_at(&grown->frame, middle), glms_vec3_sub(box.high, middle),
                                                  (gm_hull){rows, stride, count}, centre),
                        .flat = !plane_count,
                        .slack = (float)(2 * grown->slack),
                        .plane_count = plane_count,
                        .planes = planes};
    return piece;
}

/* Its x runs along the edge that gives the face the smallest box, which for half a rectangle is a side of that. */
static gm_frame frame_of_face(const gm_dvec corners[3], gm_dvec middle, gm_dvec normal)
{
    gm_frame frame = {middle, {[2] = normal}};
    double squarest = INFINITY;
    for (int i = 0; i < 3; i++) {
        gm_dvec edge = gm_dsub(corners[(i + 1) % 3], corners[i]), other = gm_dsub(corners[(i + 2) % 3], corners[i]);
        gm_dvec across = gm_dcross(normal, edge);
        double cosine = fabs(gm_ddot(edge, other)) / (gm_dlength(edge) * gm_dlength(other));
        if (cosine < squarest && gm_dlength(across) > 0) {
            squarest = cosine;
            frame.axis[1] = gm_dunit(across);
        }
    }
    frame.axis[1] = squarest < INFINITY ? frame.axis[1] : gm_widen(gm_perpendicular(gm_narrow(normal)));
    frame.axis[0] = gm_dcross(frame.axis[1], normal);
    return frame;
}

static gm_piece *build_piece(const gm_mesh *mesh, const gm_body *body, uint32_t face)
{
    gm_dvec corners[3], middle = gm_face_middle(mesh, face), normal = gm_face_normal(mesh, face);
    for (int i = 0; i < 3; i++)
        corners[i] = gm_widen(gm_face_corner(mesh, face, i));
    double depth = gm_material_depth(mesh, body, face);
    growth grown;
    grown.mesh = mesh;

    grown.face = face;
    grown.frame = frame_of_face(corners, middle, gm_dscale(normal, depth > 0 ? -1 : 1));
    grown.slack = GM_ROUNDING * (mesh->max_coordinate + gm_largest(mesh->rounded_at));
    corners_of(&grown, face, grown.seed);
    if (!grow(&grown, fabs(depth), 2 * glms_vec3_norm(body->half)))
        grown.region.plane_count = grown.region.vertex_count = 0;
    return store_piece(&grown);
}

const gm_piece *gm_piece_of(const gm_mesh *mesh, const gm_body *body, uint32_t face)
{
    const gm_piece *known = atomic_load_explicit(&body->pieces[face], memory_order_acquire);
    return known ? known : gm_mesh_attach(mesh, &body->pieces[face], (gm_attachment *)build_piece(mesh, body, face));
}

bool gm_piece_holds(const gm_piece *piece, const gm_body *body, uint32_t face)
{
    const uint32_t *corners = body->faces[face].vertex;
    gm_wide_triangle t = {gm_splat3(body->vertices[corners[0]]), gm_splat3(body->vertices[corners[1]]),
                          gm_splat3(body->vertices[corners[2]])};
    size_t count = (size_t)piece->plane_count;
    for (const float *row = piece->planes; row < piece->planes + count; row += GM_LANES)
        if (gm_any(gm_triangle_top(t, gm_load3(row, count)) > gm_load(row + 3 * count) + piece->slack))
            return false;
    return !piece->flat;
}
