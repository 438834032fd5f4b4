#include "tests/judge/piece.h"

enum { MAX_ROUNDS = 100 };
static const double PRECISION = 1e-9;  /* of the inradius */
static const double LOOSENESS = 0.005; /* of the gap */

/* Without the ball. */
static vec3d farthest(const piece *part, double peel, vec3d direction)
{
    vec3d best = part->middle;
    double most = -INFINITY;
    for (const piece_corner *corner = part->corners; corner < part->corners + part->corner_count; corner++) {
        vec3d point = vec3d_step(corner->at, corner->inward, peel);
        if (vec3d_dot(point, direction) > most) {
            most = vec3d_dot(point, direction);
            best = point;
        }
    }
    if (part->disc_radius == 0)
        return best;
    vec3d outward = vec3d_cross(part->axis, vec3d_unit(vec3d_cross(direction, part->axis)));
    return vec3d_step(best, outward, part->disc_radius - peel);
}

double piece_reach(const piece *part, vec3d direction)
{
    return vec3d_dot(farthest(part, 0, direction), direction) + part->ball_radius;
}

typedef struct simplex {
    vec3d at[4];
    int count;
} simplex;

static double triple(vec3d a, vec3d b, vec3d c) { return vec3d_dot(vec3d_cross(a, b), c); }

/* The point nearest to the origin in the simplex's line, plane or space. Only the signs of its weights are right.
 * Cross products keep it square to the simplex, however much longer that is. */
static vec3d foot_of_origin(const simplex *shape, double weights[4])
{
    const vec3d *at = shape->at;
    weights[0] = 1;
    if (shape->count == 1)
        return at[0];
    vec3d edge = vec3d_sub(at[1], at[0]);
    if (shape->count == 2) {
        weights[0] = vec3d_dot(at[1], edge);
        weights[1] = -vec3d_dot(at[0], edge);
        vec3d along = vec3d_unit(edge);
        return vec3d_cross(along, vec3d_cross(at[0], along));
    }
    vec3d normal = vec3d_unit(vec3d_cross(edge, vec3d_sub(at[2], at[0])));
    if (shape->count == 3) {
        for (int i = 0; i < 3; i++)
            weights[i] = triple(at[(i + 1) % 3], vec3d_sub(at[(i + 2) % 3], at[(i + 1) % 3]), normal);
        return vec3d_scale(normal, vec3d_dot(at[0], normal));
    }
    double height = vec3d_dot(normal, vec3d_sub(at[3], at[0]));
    for (int i = 0; i < 4; i++)
        weights[i] = (i % 2 ? -height : height) * triple(at[(i + 1) % 4], at[(i + 2) % 4], at[(i + 3) % 4]);
    return (vec3d){0, 0, 0};
}

/* Keeps only the corners that the nearest point needs. */
static vec3d nearest_to_origin(simplex *shape)
{
    const simplex whole = *shape;
    double weights[4] = {0}, least = INFINITY;
    vec3d nearest = foot_of_origin(&whole, weights);
    for (int i = 0; i < whole.count; i++) {
        if (weights[i] > 0)
            continue;
        simplex side = whole;
        side.at[i] = side.at[--side.count];
        vec3d point = nearest_to_origin(&side);
        if (vec3d_dot(point, point) < least) {
            least = vec3d_dot(point, point);
            nearest = point;
            *shape = side;
        }
    }
    return nearest;
}

static vec3d farthest_corner(const vec3d triangle[3], vec3d direction)
{
    vec3d best = triangle[0];
    for (int i = 1; i < 3; i++)
        if (vec3d_dot(triangle[i], direction) > vec3d_dot(best, direction))
            best = triangle[i];
    return best;
}

/* Gilbert, Johnson and Keerthi's algorithm. */
gap piece_gap(const piece *part, double peel, const vec3d triangle[3], double enough)
{
    double ball = part->ball_radius > 0 ? part->ball_radius - peel : 0, precision = PRECISION * part->inradius;
    vec3d nearest = vec3d_sub(part->middle, triangle[0]);
    gap found = {0, vec3d_length(nearest), vec3d_unit(nearest)};
    simplex shape = {.count = 0};
    for (int round = 0; round < MAX_ROUNDS && shape.count < 4 && found.most > precision; round++) {
        vec3d normal = vec3d_unit(nearest);
        vec3d point = vec3d_sub(farthest(part, peel, vec3d_scale(normal, -1)), farthest_corner(triangle, normal));
        if (vec3d_dot(point, normal) > found.least) {
            found.least = vec3d_dot(point, normal);
            found.normal = normal;
        }
        if (found.least - ball > enough ||
            found.most - found.least < precision + LOOSENESS * fmax(0, found.least - ball))
            break;
        shape.at[shape.count++] = point;
        nearest = nearest_to_origin(&shape);
        /* Only rounding stops the progress. The first point replaces a guess, which may have been nearer. */
        if (round > 0 && vec3d_length(nearest) >= found.most)
            break;
        found.most = vec3d_length(nearest);
    }
    return (gap){found.least - ball, (found.most > precision ? found.most : 0) - ball, found.normal};
}
