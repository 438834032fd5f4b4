#include "tests/support/props.h"

#include "common/dirt.h"
#include "common/generate.h"

#include <check.h>
#include <string.h>

/* Turns an outline of (radius, 0, z) about z. It runs counter-clockwise in the x-z plane. */
static void add_turned(soup *mesh, const vec3d *outline, int count, int segments)
{
    for (int i = 0; i < segments; i++) {
        quatd from = quatd_about((vec3d){0, 0, 1}, 2 * M_PI * i / segments);
        quatd to = quatd_about((vec3d){0, 0, 1}, 2 * M_PI * ((i + 1) % segments) / segments);
        for (int k = 0; k < count; k++) {
            vec3d a = outline[k], b = outline[(k + 1) % count];
            soup_add_quad(mesh, quatd_turn(from, a), quatd_turn(to, a), quatd_turn(to, b), quatd_turn(from, b));
        }
    }
}

void soup_add_torus(soup *mesh, double radius, double tube, int segments)
{
    vec3d outline[128];
    ck_assert_int_le(segments / 2, 128);
    for (int k = 0; k < segments / 2; k++)
        outline[k] = (vec3d){radius + tube * cos(4 * M_PI * k / segments), 0, tube * sin(4 * M_PI * k / segments)};
    add_turned(mesh, outline, segments / 2, segments);
}

void soup_add_hook(soup *mesh)
{
    static const vec3d outline[6] = {{0, 0, 0},       {0, 0, -0.5},    {0.05, 0, -0.5},
                                     {0.05, 0, 0.05}, {-0.3, 0, 0.05}, {-0.3, 0, 0}};
    vec3d near[6], far[6];
    for (int i = 0; i < 6; i++) {
        near[i] = vec3d_add(outline[i], (vec3d){0, -0.1, 0});
        far[i] = vec3d_add(outline[i], (vec3d){0, 0.1, 0});
    }
    for (int i = 0; i < 6; i++)
        soup_add_quad(mesh, near[i], far[i], far[(i + 1) % 6], near[(i + 1) % 6]);
    for (int i = 1; i < 5; i++) {
        soup_add_face(mesh, near[0], near[i], near[i + 1]);
        soup_add_face(mesh, far[0], far[i + 1], far[i]);
    }
}

soup prop_soup(prop_kind kind)
{
    static const vec3d cup[6] = {{0, 0, -0.15},    {0.15, 0, -0.15},   {0.2, 0, 0.15},
                                 {0.194, 0, 0.15}, {0.145, 0, -0.144}, {0, 0, -0.144}};
    soup mesh = {0};
    if (kind == PROP_TORUS || kind == PROP_FINE_TORUS || kind == PROP_OPEN)
        soup_add_torus(&mesh, 0.25, 0.06, kind == PROP_FINE_TORUS ? 96 : 24);
    if (kind == PROP_HOOK)
        soup_add_hook(&mesh);
    if (kind == PROP_CUP)
        add_turned(&mesh, cup, 6, 20);
    if (kind == PROP_TABLE || kind == PROP_BOX || kind == PROP_CRATE)
        soup_add_box(&mesh, (vec3d){0, 0, 0.18}, (vec3d){0.6, 0.4, kind == PROP_TABLE ? 0.04 : 0.3}, 0);
    for (size_t i = mesh.triangle_count; kind == PROP_CRATE && i-- > 0;)
        if (fmin(fmin(soup_corner(&mesh, i, 0).z, soup_corner(&mesh, i, 1).z), soup_corner(&mesh, i, 2).z) > 0.18)
            memmove(mesh.triangles[i], mesh.triangles[--mesh.triangle_count], sizeof *mesh.triangles);
    for (int leg = 0; leg < 4 && kind == PROP_TABLE; leg++)
        soup_add_box(&mesh, (vec3d){leg & 1 ? 0.26 : -0.26, leg & 2 ? 0.16 : -0.16, 0}, (vec3d){0.04, 0.04, 0.36}, 0);
    soup_weld(&mesh);
    if (kind == PROP_OPEN) {
        soup_dirty(&mesh, DIRT_T_JUNCTIONS, 1);
        soup_dirty(&mesh, DIRT_WINDING, 2);
    }
    return mesh;
}

dGeomID gridmesh_geom(const gm_mesh_def *def)
{
    gm_error error;
    gm_mesh *mesh = gm_mesh_create(def, &error);
    ck_assert_msg(mesh, "%s", error.message);
    dGeomID geom = gm_geom_create(0, mesh);
    gm_mesh_release(mesh);
    return geom;
}

twin_geoms twin_geoms_create(soup faces)
{
    for (size_t i = 0; i < 3 * faces.vertex_count; i++)
        faces.vertices[i / 3][i % 3] = (float)faces.vertices[i / 3][i % 3];
    gm_mesh_def def = soup_def(&faces);
    twin_geoms twins = {faces, ode_mesh_create(&faces), 0, gridmesh_geom(&def)};
    twins.trimesh = ode_mesh_geom(&twins.data, 0);
    return twins;
}

void twin_geoms_pose(const twin_geoms *twins, rigid pose)
{
    geom_set_pose(twins->trimesh, pose);
    geom_set_pose(twins->gridmesh, pose);
}

void twin_geoms_free(twin_geoms *twins)
{
    dGeomDestroy(twins->trimesh);
    dGeomDestroy(twins->gridmesh);
    ode_mesh_free(&twins->data);
    soup_free(&twins->faces);
}

double lowest_along(const soup *mesh, rigid pose, vec3d up)
{
    vec3d own_up = quatd_turn(quatd_inverse(pose.rotation), up);
    double lowest = INFINITY;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        lowest = fmin(lowest, vec3d_dot(own_up, VEC3D(mesh->vertices[i])));
    return lowest + vec3d_dot(up, pose.position);
}

touches collide_checked(dGeomID first, dGeomID second, int limit)
{
    touches found = {.deepest = -1};
    found.count = dCollide(first, second, limit, found.at, sizeof *found.at);
    /* Each passing assertion costs Check a system call. */
    bool sound = found.count <= limit;
    for (const dContactGeom *contact = found.at; contact < found.at + found.count; contact++) {
        sound &= contact->g1 == first && contact->g2 == second && contact->depth >= 0;
        sound &= fabs(vec3d_length(VEC3D(contact->normal)) - 1) < 1e-5;
        sound &= isfinite(vec3d_length(VEC3D(contact->pos)) + contact->depth);
        found.deepest = fmax(found.deepest, contact->depth);
    }
    if (!sound)
        ck_abort_msg("a contact is malformed");
    return found;
}

bool touches_equal(const touches *a, const touches *b)
{
    bool same = a->count == b->count;
    for (int i = 0; same && i < a->count; i++) {
        const dContactGeom *one = &a->at[i], *other = &b->at[i];
        same = one->depth == other->depth && one->side1 == other->side1 && one->side2 == other->side2 &&
               !vec3d_compare(VEC3D(one->pos), VEC3D(other->pos)) &&
               !vec3d_compare(VEC3D(one->normal), VEC3D(other->normal));
    }
    return same;
}

bool allow_west(dGeomID geom, dGeomID other, int triangle, void *user)
{
    (void)other, (void)user;
    dReal corners[3][3];
    gm_geom_get_triangle(geom, triangle, corners);
    return corners[0][0] <= 0 && corners[1][0] <= 0 && corners[2][0] <= 0;
}
