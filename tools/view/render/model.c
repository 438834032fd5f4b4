#include "model.h"

#include "gl.h"

/* Faces that meet at more than 32 degrees make a crease; a twelve-sided tube still counts as round. */
#define CREASE_COSINE 0.848

const edge_style edge_styles[EDGE_STYLE_COUNT] = {
    [GM_EDGE_OPEN] = {"open", COLOUR_EDGE_OPEN, 13},
    [GM_EDGE_CONVEX] = {"convex", COLOUR_EDGE_CONVEX, 7},
    [GM_EDGE_CONCAVE] = {"concave", COLOUR_EDGE_CONCAVE, 7},
    [GM_EDGE_FLAT] = {"flat", COLOUR_EDGE_FLAT, 5},
    [GM_EDGE_NON_MANIFOLD] = {"non-manifold", COLOUR_EDGE_NON_MANIFOLD, 12},
    [GM_EDGE_SEAM] = {"repaired seam", COLOUR_EDGE_SEAM, 14},
    [EDGE_STYLE_CLASH] = {"winding clash", COLOUR_EDGE_CLASH, 22},
};

typedef LIST(edge) edge_list;

bool read_face(const gm_mesh *mesh, int triangle, vec3d corners[3])
{
    double xyz[3][3];
    if (!gm_mesh_get_triangle(mesh, triangle, xyz))
        return false;
    for (int i = 0; i < 3; i++)
        corners[i] = VEC3D(xyz[i]);
    return true;
}

static vec3d face_normal(const vec3d corners[3])
{
    return vec3d_unit(vec3d_cross(vec3d_sub(corners[1], corners[0]), vec3d_sub(corners[2], corners[0])));
}

static void pack_normal(vec3d normal, int16_t out[4])
{
    out[0] = (int16_t)(normal.x * INT16_MAX);
    out[1] = (int16_t)(normal.y * INT16_MAX);
    out[2] = (int16_t)(normal.z * INT16_MAX);
}

void add_face(corner_list *list, const vec3d corners[3], vec3d origin, uint32_t colour)
{
    face_corner corner = {.colour = colour};
    pack_normal(face_normal(corners), corner.normal);
    for (int i = 0; i < 3; i++) {
        store_floats(vec3d_sub(corners[i], origin), corner.position);
        *LIST_ADD(*list) = corner;
    }
}

/* Pale, so that the layers' colours stand out on any of them. */
static rgb material_tint(uint32_t material)
{
    static const rgb tints[] = {0xf1ede6, 0xd9e3d2, 0xd5dde8, 0xeadbc8, 0xdcdcdc, 0xd2e2e0, 0xe8e3c6, 0xe2d9e0};
    return tints[material % (sizeof tints / sizeof *tints)];
}

static edge describe_edge(const gm_mesh *mesh, vec3d normal, gm_edge_info info)
{
    const edge_style *style = edge_style_of(info);
    edge line = {.colour = with_alpha(style->colour, 1), .width = style->width, .role = EDGE_CREASE};
    vec3d across[3], other = normal;
    if (info.kind != GM_EDGE_SEAM && read_face(mesh, info.neighbour, across))
        other = vec3d_scale(face_normal(across), info.winding_clash ? -1 : 1);

    if (style == &edge_styles[GM_EDGE_FLAT])
        line.role = EDGE_FLAT;
    else if (info.kind != GM_EDGE_OPEN && info.kind != GM_EDGE_NON_MANIFOLD && vec3d_dot(normal, other) > CREASE_COSINE)
        line.role = EDGE_SMOOTH;
    pack_normal(normal, line.normals[0]);
    pack_normal(other, line.normals[1]);
    return line;
}

static void add_edges(const gm_mesh *mesh, int triangle, const vec3d corners[3], vec3d origin, edge_list by_style[])
{
    gm_edge_info infos[3];
    if (!gm_mesh_get_edges(mesh, triangle, infos))
        return;
    vec3d normal = face_normal(corners);
    for (int i = 0; i < 3; i++) {
        /* The first of two faces draws the edge they share. */
        bool is_pair =
            infos[i].neighbour >= 0 && infos[i].kind != GM_EDGE_NON_MANIFOLD && infos[i].kind != GM_EDGE_SEAM;
        if (is_pair && infos[i].neighbour < triangle)
            continue;
        edge line = describe_edge(mesh, normal, infos[i]);
        store_floats(vec3d_sub(corners[i], origin), line.ends[0]);
        store_floats(vec3d_sub(corners[(i + 1) % 3], origin), line.ends[1]);
        *LIST_ADD(by_style[edge_style_of(infos[i]) - edge_styles]) = line;
    }
}

model model_from_mesh(const gm_mesh *mesh)
{
    gm_mesh_info info = gm_mesh_get_info(mesh);
    model shape = {.centre = vec3d_mix(VEC3D(info.bounds_min), VEC3D(info.bounds_max), 0.5)};
    shape.half_size = vec3d_sub(VEC3D(info.bounds_max), shape.centre);

    corner_list faces = {0};
    edge_list by_style[EDGE_STYLE_COUNT] = {0};
    for (int triangle = 0; (size_t)triangle < info.input_triangles; triangle++) {
        vec3d corners[3];
        if (!read_face(mesh, triangle, corners))
            continue;
        add_face(&faces, corners, shape.centre, material_tint(gm_mesh_get_material(mesh, triangle)));
        add_edges(mesh, triangle, corners, shape.centre, by_style);
    }
    edge_list edges = by_style[GM_EDGE_FLAT];
    shape.flat_edge_count = edges.count;
    /* The edges that point to a fault are drawn over the others. */
    static const int order[] = {GM_EDGE_CONVEX, GM_EDGE_CONCAVE, GM_EDGE_NON_MANIFOLD,
                                GM_EDGE_SEAM,   GM_EDGE_OPEN,    EDGE_STYLE_CLASH};
    for (size_t i = 0; i < sizeof order / sizeof *order; i++) {
        for (size_t k = 0; k < by_style[order[i]].count; k++)
            *LIST_ADD(edges) = by_style[order[i]].items[k];
        free(by_style[order[i]].items);
    }

    shape.corner_count = faces.count;
    shape.edge_count = edges.count;
    gl_fill_buffer(&shape.faces, faces.items, faces.count * sizeof(face_corner), GL_STATIC_DRAW);
    gl_fill_buffer(&shape.edges, edges.items, edges.count * sizeof(edge), GL_STATIC_DRAW);
    free(faces.items);
    free(edges.items);
    return shape;
}

void model_free(model *shape)
{
    glDeleteBuffers(1, &shape->faces);
    glDeleteBuffers(1, &shape->edges);
}
