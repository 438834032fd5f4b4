/* Collides the chosen body again, to show its cells and how far each face got. */
#include "viewer.h"

/* Past this many cells along an axis, only the outline of the range is drawn. */
enum { MOST_CELLS_DRAWN = 48 };

const rgb fate_colours[FATE_COUNT] = {COLOUR_SKIPPED, COLOUR_FAILED_AABB, COLOUR_FAILED_BOX, COLOUR_UNTOUCHED,
                                      COLOUR_TOUCHED};

typedef struct face_fate {
    int triangle;
    fate reached;
} face_fate;

typedef LIST(face_fate) fate_list;

static void note_stage(int triangle, gm_stage stage, void *faces)
{
    static const fate at_least[GM_STAGE_COUNT] = {
        [GM_STAGE_CELLS] = FATE_FAILED_AABB, [GM_STAGE_AABB] = FATE_FAILED_BOX, [GM_STAGE_BOX] = FATE_UNTOUCHED};
    *LIST_ADD(*(fate_list *)faces) = (face_fate){triangle, at_least[stage]};
}

static int by_triangle_then_furthest(const void *left, const void *right)
{
    const face_fate *a = left, *b = right;
    return a->triangle != b->triangle ? a->triangle - b->triangle : (int)b->reached - (int)a->reached;
}

/* The borders of a range of cells along one axis. */
typedef struct borders {
    int low, high, far_side, spacing;
} borders;

static void add_cell_line(viewer *app, const tile *part, const borders range[3], int axis, int at[3])
{
    int outer = 0, far = 0;
    for (int i = 0; i < 3; i++) {
        outer += i != axis && (at[i] == range[i].low || at[i] == range[i].high);
        far += i != axis && at[i] == range[i].far_side;
    }
    if (outer < 2 && far == 0)
        return;
    at[axis] = range[axis].low;
    vec3d from = document_grid_point(app->file, part, VEC3D(at));
    at[axis] = range[axis].high;
    vec3d to = document_grid_point(app->file, part, VEC3D(at));
    *LIST_ADD(app->content.strokes) = (stroke){from, to, COLOUR_BODY_CELLS, outer == 2 ? 0.8 : 0.35, 0.7, 0.15};
}

/* The range's outline, and the cells on its three far sides: a whole lattice would hide the body. */
static void add_cell_lines(viewer *app, const tile *part, const int first[3], const int last[3])
{
    vec3d back = quatd_turn(quatd_then(camera_pose(&app->view).rotation, quatd_inverse(app->file->place.rotation)),
                            (vec3d){0, 0, 1});
    bool eye_is_above[3] = {back.x > 0, back.y > 0, back.z > 0};
    borders range[3];
    for (int axis = 0; axis < 3; axis++) {
        int low = first[axis], high = last[axis] + 1;
        if (high <= low)
            return;
        range[axis] =
            (borders){low, high, eye_is_above[axis] ? low : high, high - low > MOST_CELLS_DRAWN ? high - low : 1};
    }
    for (int axis = 0; axis < 3; axis++) {
        int u = (axis + 1) % 3, v = (axis + 2) % 3, at[3];
        for (at[u] = range[u].low; at[u] <= range[u].high; at[u] += range[u].spacing)
            for (at[v] = range[v].low; at[v] <= range[v].high; at[v] += range[v].spacing)
                add_cell_line(app, part, range, axis, at);
    }
}

/* The collider skips whole groups of a cell's faces by their bounds or their plane, and never reports those. */
static void note_listed_faces(const tile *part, const int first[3], const int last[3], fate_list *faces)
{
    int cell[3];
    for (cell[2] = first[2]; cell[2] <= last[2]; cell[2]++) {
        for (cell[1] = first[1]; cell[1] <= last[1]; cell[1]++) {
            for (cell[0] = first[0]; cell[0] <= last[0]; cell[0]++) {
                size_t count = gm_mesh_get_cell(part->mesh, cell, NULL, 0);
                int *triangles = zeroed_array(count, sizeof *triangles);
                gm_mesh_get_cell(part->mesh, cell, triangles, count);
                for (size_t i = 0; i < count; i++)
                    *LIST_ADD(*faces) = (face_fate){triangles[i], FATE_SKIPPED};
                free(triangles);
            }
        }
    }
}

static bool overlap(dGeomID first, dGeomID second)
{
    dReal a[6], b[6];
    dGeomGetAABB(first, a);
    dGeomGetAABB(second, b);
    return a[0] <= b[1] && b[0] <= a[1] && a[2] <= b[3] && b[2] <= a[3] && a[4] <= b[5] && b[4] <= a[5];
}

static void trace_tile(viewer *app, const tile *part, fate_list *faces)
{
    dGeomID geom = body_shape_geom(app->file->stage.bodies[app->body].shape, 0);
    geom_set_pose(geom, app->frame->poses[app->body]);
    dContactGeom contact;
    gm_trace trace = {.passed = note_stage, .user = faces};
    gm_collide_traced(part->geom, geom, 1, &contact, sizeof contact, &trace);
    /* A body outside the grid is given the nearest cells, which mean nothing. */
    if (faces->count > 0 || overlap(geom, part->geom)) {
        add_cell_lines(app, part, trace.first_cell, trace.last_cell);
        note_listed_faces(part, trace.first_cell, trace.last_cell, faces);
    }
    dGeomDestroy(geom);
}

static void add_faces(viewer *app, const tile *part, fate_list *faces)
{
    if (faces->count > 1)
        qsort(faces->items, faces->count, sizeof(face_fate), by_triangle_then_furthest);
    /* Where faces overlap, the one that got furthest is painted last. */
    for (fate reached = 0; reached < FATE_COUNT; reached++) {
        for (size_t i = 0; i < faces->count; i++) {
            const face_fate *face = &faces->items[i];
            patch painted = {.colour = fate_colours[reached], .hidden = reached == FATE_TOUCHED ? 0.3 : 0};
            if (face->reached != reached || (i > 0 && face[-1].triangle == face->triangle) ||
                !document_face(app->file, part, face->triangle, painted.corners))
                continue;
            app->fates[reached]++;
            *LIST_ADD(app->content.patches) = painted;
            for (int k = 0; k < 3; k++)
                *LIST_ADD(app->content.strokes) =
                    (stroke){painted.corners[k], painted.corners[(k + 1) % 3], COLOUR_INK, 0.18, 0.6, 0};
        }
    }
}

void add_stages(viewer *app)
{
    /* The other engines have no such stages, and a mesh body takes another path. */
    body_kind kind = app->file->stage.bodies[app->body].shape->def.kind;
    app->traced = app->file->engine == SCENE_GRIDMESH && kind != BODY_MESH && kind != BODY_MESH_BOX;
    for (int i = 0; i < FATE_COUNT; i++)
        app->fates[i] = 0;

    fate_list faces = {0};
    for (size_t number = 0; number < app->file->tiles.count; number++) {
        const tile *part = &app->file->tiles.items[number];
        faces.count = 0;
        if (app->traced)
            trace_tile(app, part, &faces);
        for (size_t i = 0; i < app->frame->contact_count; i++) {
            const scene_contact *contact = &app->frame->contacts[i];
            if (contact->body == app->body && contact->tile == (int)number)
                *LIST_ADD(faces) = (face_fate){contact->triangle, FATE_TOUCHED};
        }
        add_faces(app, part, &faces);
    }
    free(faces.items);
}
