/* The support function: a convex shape's farthest point along a direction, both in the shape's own frame. convex.h
 * includes this twice, with the macros of each number type. */

GM_INLINE VECTOR NAME(hull_support)(const gm_convex *shape, VECTOR direction)
{
    VECTOR scale = {.x = CONSTANT(shape->scale.x), .y = CONSTANT(shape->scale.y), .z = CONSTANT(shape->scale.z)};
    NUMBER x = direction.x * scale.x, y = direction.y * scale.y, z = direction.z * scale.z;
    NUMBER most = CONSTANT(-INFINITY), best_x = CONSTANT(0), best_y = CONSTANT(0), best_z = CONSTANT(0);
    for (int i = 0; i < shape->hull.count; i++) {
        vec3s vertex = gm_hull_vertex(&shape->hull, i);
        NUMBER along = x * vertex.x + y * vertex.y + z * vertex.z;
        best_x = SELECT(along > most, CONSTANT(vertex.x), best_x);
        best_y = SELECT(along > most, CONSTANT(vertex.y), best_y);
        best_z = SELECT(along > most, CONSTANT(vertex.z), best_z);
        most = GREATER(along, most);
    }
    return (VECTOR){.x = best_x * scale.x, .y = best_y * scale.y, .z = best_z * scale.z};
}

/* Leaves out the convex radius. The direction may have any length. */
GM_INLINE VECTOR NAME(core_support)(const gm_convex *shape, VECTOR direction)
{
    if (shape->kind == GM_HULL)
        return NAME(hull_support)(shape, direction);
    NUMBER z = SIGNED_AS(CONSTANT(shape->core.z), direction.z);
    if (shape->kind != GM_CYLINDER)
        return (VECTOR){.x = SIGNED_AS(CONSTANT(shape->core.x), direction.x),
                        .y = SIGNED_AS(CONSTANT(shape->core.y), direction.y),
                        .z = z};
    NUMBER to_rim = CONSTANT(shape->core.x) / LENGTH(direction.x * direction.x + direction.y * direction.y);
    return (VECTOR){.x = direction.x * to_rim, .y = direction.y * to_rim, .z = z};
}

/* For a unit direction. */
GM_INLINE VECTOR NAME(support)(const gm_convex *shape, VECTOR direction)
{
    VECTOR point = NAME(core_support)(shape, direction);
    if (!gm_is_rounded(shape->kind))
        return point;
    NUMBER radius = CONSTANT(shape->convex_radius);
    return (VECTOR){
        .x = point.x + direction.x * radius, .y = point.y + direction.y * radius, .z = point.z + direction.z * radius};
}

#undef NAME
#undef VECTOR
#undef NUMBER
#undef CONSTANT
#undef SIGNED_AS
#undef LENGTH
#undef SELECT
#undef GREATER
