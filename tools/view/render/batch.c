#include "batch.h"

#include "gl.h"
#include "view_block.h"

/* A flat solid is given this share of its length as thickness, since the shaders divide by it. */
#define THINNEST 1e-6

/* In line widths: a body with a smaller radius would be all outline. */
#define SPECK_RADIUS 3

enum { FIRST_MODEL_ATTRIBUTE = 7, ATTRIBUTE_COUNT = 13 };

typedef struct attribute {
    GLint size;
    GLenum type; /* 32-bit integers stay integers, and shorter ones become fractions */
    size_t offset;
} attribute;

static const attribute instance_layout[] = {
    {3, GL_FLOAT, offsetof(instance, axes[0])},   {3, GL_FLOAT, offsetof(instance, axes[1])},
    {3, GL_FLOAT, offsetof(instance, axes[2])},   {3, GL_FLOAT, offsetof(instance, eye)},
    {3, GL_FLOAT, offsetof(instance, size)},      {GL_BGRA, GL_UNSIGNED_BYTE, offsetof(instance, colour)},
    {2, GL_UNSIGNED_INT, offsetof(instance, id)}, {0},
};

static const attribute face_layout[] = {
    {3, GL_FLOAT, offsetof(face_corner, position)},
    {3, GL_SHORT, offsetof(face_corner, normal)},
    {GL_BGRA, GL_UNSIGNED_BYTE, offsetof(face_corner, colour)},
    {0},
};

static const attribute edge_layout[] = {
    {3, GL_FLOAT, offsetof(edge, ends[0])},
    {3, GL_FLOAT, offsetof(edge, ends[1])},
    {3, GL_SHORT, offsetof(edge, normals[0])},
    {3, GL_SHORT, offsetof(edge, normals[1])},
    {GL_BGRA, GL_UNSIGNED_BYTE, offsetof(edge, colour)},
    {4, GL_UNSIGNED_BYTE, offsetof(edge, role)},
    {0},
};

static instance describe_item(const item *thing, rigid eye, double distance, double speck_angle, bool hide_back_faces)
{
    instance out = {.colour = thing->colour, .id = thing->id << FACET_BITS, .kind = thing->kind};
    quatd turn = quatd_then(thing->place.rotation, quatd_inverse(eye.rotation));
    for (int i = 0; i < 3; i++)
        store_floats(quatd_turn(turn, (vec3d){i == 0, i == 1, i == 2}), out.axes[i]);
    double least = THINNEST * vec3d_length(thing->size);
    vec3d size = {fmax(thing->size.x, least), fmax(thing->size.y, least), fmax(thing->size.z, least)};
    vec3d local = rigid_to_local(thing->place, eye.position);
    vec3d half = thing->model ? thing->model->half_size : (vec3d){1, 1, 1};
    double radius = vec3d_length((vec3d){half.x * size.x, half.y * size.y, half.z * size.z});
    if (thing->id && radius < speck_angle * vec3d_length(local))
        out.id |= SPECK;
    local = (vec3d){local.x / size.x, local.y / size.y, local.z / size.z};
    if (thing->model) {
        local = vec3d_sub(local, thing->model->centre);
        bool around_eye = fabs(local.x) < half.x && fabs(local.y) < half.y && fabs(local.z) < half.z;
        out.kind = thing->id ? around_eye : hide_back_faces;
    }
    store_floats(local, out.eye);
    store_floats(vec3d_scale(size, 1 / distance), out.size);
    return out;
}

static int by_model(const void *left, const void *right)
{
    const item *a = left, *b = right;
    GLuint first = a->model ? a->model->faces : 0, second = b->model ? b->model->faces : 0;
    return first != second ? (first > second) - (first < second) : (a->id > b->id) - (a->id < b->id);
}

static void add_items(batch *all, batch_part part, item_list *list, const camera *view, const style *look)
{
    if (list->count > 1 && part <= PART_BODIES)
        qsort(list->items, list->count, sizeof(item), by_model);
    rigid eye = camera_pose(view);
    double speck_angle = look->line_drawing ? 0 : SPECK_RADIUS * look->line_width / camera_focal_length(view);
    for (size_t i = 0; i < list->count; i++) {
        const item *thing = &list->items[i];
        if (i == 0 || thing->model != thing[-1].model)
            *LIST_ADD(all->runs) = (run){part, thing->model, all->instances.count, 0};
        all->runs.items[all->runs.count - 1].count++;
        *LIST_ADD(all->instances) = describe_item(thing, eye, view->distance, speck_angle, look->hide_back_faces);
    }
}

static void add_sketch(batch *all, const drawing *content, const camera *view, const style *look)
{
    all->sketch_faces.count = all->sketch_edges.count = 0;
    model *sketch = &all->sketch;
    sketch->centre = view->target;
    for (size_t i = 0; i < content->patches.count; i++) {
        const patch *face = &content->patches.items[i];
        add_face(&all->sketch_faces, face->corners, sketch->centre, with_alpha(face->colour, face->hidden));
    }
    for (size_t i = 0; i < content->strokes.count; i++) {
        const stroke *line = &content->strokes.items[i];
        edge *out = LIST_ADD(all->sketch_edges);
        *out = (edge){.colour = with_alpha(line->colour, line->opacity),
                      .role = EDGE_STROKE,
                      .width = (uint8_t)(line->width * 10),
                      .hidden = (uint8_t)(line->hidden * 100)};
        store_floats(vec3d_sub(line->from, sketch->centre), out->ends[0]);
        store_floats(vec3d_sub(line->to, sketch->centre), out->ends[1]);
    }
    sketch->corner_count = all->sketch_faces.count;
    sketch->edge_count = all->sketch_edges.count;
    gl_fill_buffer(&sketch->faces, all->sketch_faces.items, sketch->corner_count * sizeof(face_corner), GL_STREAM_DRAW);
    gl_fill_buffer(&sketch->edges, all->sketch_edges.items, sketch->edge_count * sizeof(edge), GL_STREAM_DRAW);
    item whole = {.model = sketch, .place.rotation = QUATD_IDENTITY, .size = {1, 1, 1}, .colour = COLOUR_WHITE};
    add_items(all, PART_SKETCH, &(item_list){&whole, 1, 1}, view, look);
}

void batch_fill(batch *all, drawing *content, const camera *view, const style *look)
{
    all->instances.count = all->runs.count = 0;
    all->draw_calls = 0;
    add_items(all, PART_WORLDS, &content->worlds, view, look);
    add_items(all, PART_BODIES, &content->bodies, view, look);
    add_items(all, PART_MARKERS, &content->markers, view, look);
    add_items(all, PART_CELLS, &content->cells, view, look);
    add_sketch(all, content, view, look);
    gl_fill_buffer(&all->instance_buffer, all->instances.items, all->instances.count * sizeof(instance),
                   GL_STREAM_DRAW);
}

void batch_free(batch *all)
{
    free(all->instances.items);
    free(all->runs.items);
    free(all->sketch_faces.items);
    free(all->sketch_edges.items);
    model_free(&all->sketch);
    glDeleteBuffers(1, &all->instance_buffer);
}

/* Points the attributes from `index` on into a buffer, and turns off those after them. */
static void bind_layout(GLuint index, const attribute *layout, GLuint buffer, size_t stride, size_t first,
                        GLuint divisor)
{
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    for (; layout->size; layout++, index++) {
        const void *start = (const void *)(first * stride + layout->offset); /* NOLINT(performance-no-int-to-ptr) */
        if (layout->type == GL_UNSIGNED_INT)
            glVertexAttribIPointer(index, layout->size, layout->type, (GLsizei)stride, start);
        else
            glVertexAttribPointer(index, layout->size, layout->type, layout->type != GL_FLOAT, (GLsizei)stride, start);
        glVertexAttribDivisor(index, divisor);
        glEnableVertexAttribArray(index);
    }
    for (; index < ATTRIBUTE_COUNT; index++)
        glDisableVertexAttribArray(index);
}

void batch_draw_solids(batch *all, batch_part part)
{
    for (const run *next = all->runs.items; next < all->runs.items + all->runs.count; next++) {
        if (next->part != part || next->model)
            continue;
        bind_layout(0, instance_layout, all->instance_buffer, sizeof(instance), next->first, 0);
        glDrawArrays(GL_POINTS, 0, (GLsizei)next->count);
        all->draw_calls++;
    }
}

void batch_draw_faces(batch *all, batch_part part)
{
    for (const run *next = all->runs.items; next < all->runs.items + all->runs.count; next++) {
        if (next->part != part || !next->model || !next->model->corner_count)
            continue;
        bind_layout(0, instance_layout, all->instance_buffer, sizeof(instance), next->first, 1);
        bind_layout(FIRST_MODEL_ATTRIBUTE, face_layout, next->model->faces, sizeof(face_corner), 0, 0);
        glDrawArraysInstanced(GL_TRIANGLES, 0, (GLsizei)next->model->corner_count, (GLsizei)next->count);
        all->draw_calls++;
    }
}

void batch_draw_edges(batch *all, batch_part part, bool with_flat_edges)
{
    for (const run *next = all->runs.items; next < all->runs.items + all->runs.count; next++) {
        if (next->part != part || !next->model || !next->model->edge_count)
            continue;
        size_t first = with_flat_edges ? 0 : next->model->flat_edge_count;
        bind_layout(0, instance_layout, all->instance_buffer, sizeof(instance), next->first, 1);
        bind_layout(FIRST_MODEL_ATTRIBUTE, edge_layout, next->model->edges, sizeof(edge), first, 0);
        glDrawArraysInstanced(GL_POINTS, 0, (GLsizei)(next->model->edge_count - first), (GLsizei)next->count);
        all->draw_calls++;
    }
}
