#include "ode/surface_boxes.h"

#include "base/array.h"
#include "query/query.h"

/* Faces whose normals have at least this cosine share a box. */
#define ALIKE 0.97

/* A mesh this many times smaller than the bounds gets one box, so that its faces need not be read. */
#define SMALL 4

/* Faces of about one direction. Its axes are the mesh's own, and lengths count from the middle of the bounds. */
typedef struct slab {
    gm_dvec axis[3]; /* the first is a face's normal */
    gm_dvec low, high;
} slab;

typedef struct cover {
    gm_dvec middle;
    double radius;
    int count;
    slab slabs[GM_MAX_SURFACE_BOXES];
} cover;

static double least(double a, double b) { return a < b ? a : b; }
static double most(double a, double b) { return a > b ? a : b; }

static slab *slab_for(cover *all, gm_dvec normal)
{
    slab *best = all->slabs;
    double likeness = -1;
    for (slab *other = all->slabs; other < all->slabs + all->count; other++) {
        double cosine = fabs(gm_ddot(other->axis[0], normal));
        if (cosine > likeness)
            best = other, likeness = cosine;
    }
    if (likeness >= ALIKE || all->count == GM_MAX_SURFACE_BOXES)
        return best;
    gm_dvec across = gm_widen(gm_perpendicular(gm_narrow(normal)));
    all->slabs[all->count] = (slab){{normal, across, gm_dcross(normal, across)},
                                    gm_dvec_of(INFINITY, INFINITY, INFINITY),
                                    gm_dvec_of(-INFINITY, -INFINITY, -INFINITY)};
    return &all->slabs[all->count++];
}

static void add_face(cover *all, const gm_mesh *mesh, uint32_t face)
{
    gm_dvec normal = gm_face_normal(mesh, face), corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = gm_dsub(gm_widen(gm_face_corner(mesh, face, i)), all->middle);
    slab *own = slab_for(all, normal);
    for (int axis = 0; axis < 3; axis++) {
        gm_dvec along = own->axis[axis];
        double a = gm_ddot(along, corners[0]), b = gm_ddot(along, corners[1]), c = gm_ddot(along, corners[2]);
        double low = least(least(a, b), c), high = most(most(a, b), c);
        /* The far corners of a large face would make a thick box of the slightest tilt. */
        if (axis == 0 && !(gm_face_flags(mesh, face) & GM_FACE_THIN)) {
            double cosine = gm_ddot(along, normal), height = cosine * gm_ddot(normal, corners[0]);
            double rise = all->radius * sqrt(most(1 - cosine * cosine, 0));
            low = most(low, height - rise), high = least(high, height + rise);
        }
        own->low.raw[axis] = least(own->low.raw[axis], low);
        own->high.raw[axis] = most(own->high.raw[axis], high);
    }
}

static gm_oriented_box box_of(const cover *all, const slab *own, const gm_frame *frame, double reach)
{
    gm_frame in_mesh = {all->middle, {own->axis[0], own->axis[1], own->axis[2]}};
    gm_dvec half;
    for (int axis = 0; axis < 3; axis++) {
        double low = most(own->low.raw[axis], -all->radius), high = least(own->high.raw[axis], all->radius);
        in_mesh.origin = gm_dalong(in_mesh.origin, own->axis[axis], (low + high) / 2);
        half.raw[axis] = most(high - low, 0) / 2 + reach;
    }
    return (gm_oriented_box){gm_frame_into(frame, &in_mesh), half};
}

static gm_dvec middle_of(gm_aabb box) { return gm_dscale(gm_dadd(gm_widen(box.low), gm_widen(box.high)), 0.5); }

static gm_dvec half_of(gm_aabb box, double reach)
{
    return gm_dadd(gm_dsub(gm_widen(box.high), middle_of(box)), gm_dvec_of(reach, reach, reach));
}

int gm_surface_boxes(const gm_mesh *mesh, const gm_frame *frame, gm_aabb bounds, double reach, size_t patience,
                     gm_oriented_box boxes[GM_MAX_SURFACE_BOXES])
{
    gm_dvec half = half_of(bounds, reach), own_half = half_of(mesh->bounds, reach);
    if (SMALL * gm_dlength(own_half) < gm_dlength(half)) {
        gm_frame own = gm_unturned_frame(middle_of(mesh->bounds));
        boxes[0] = (gm_oriented_box){gm_frame_into(frame, &own), own_half};
        return 1;
    }
    gm_frame window = *frame;
    window.origin = gm_point_out_of(frame, middle_of(bounds));
    const gm_mesh_view view = {mesh, NULL};
    GM_ARRAY(int, 1024) near;
    GM_ARRAY_INIT(near);
    size_t count = GM_DISPATCH(mesh->use_avx2, gm_list_faces)(&view, &window, half, near.items, near.capacity);
    if (count > patience)
        return -1;
    if (count > near.capacity) {
        if (!GM_ARRAY_RESERVE(near, count))
            return -1;
        GM_DISPATCH(mesh->use_avx2, gm_list_faces)(&view, &window, half, near.items, count);
    }
    cover all;
    all.middle = window.origin, all.radius = gm_dlength(half), all.count = 0;
    for (size_t i = 0; i < count; i++)
        add_face(&all, mesh, gm_triangle_face(mesh, near.items[i]));
    GM_ARRAY_FREE(near);
    for (int i = 0; i < all.count; i++)
        boxes[i] = box_of(&all, &all.slabs[i], frame, reach);
    return all.count;
}
