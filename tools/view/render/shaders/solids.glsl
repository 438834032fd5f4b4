// Exact spheres, capsules, cylinders and boxes. Each is one point, which grows into a quad that just covers
// its projected bounding box; every fragment then meets the true shape with its own ray.

#define SOLID Solid { flat mat3 axes; flat vec3 eye; flat vec3 size; flat vec3 colour; flat uint id; flat uint kind; }

const uint SPHERE = 0u, CAPSULE = 1u, CYLINDER = 2u, BOX = 3u;

// How far a point is from the axis of a capsule, of which a sphere is one with no length.
vec3 from_core(vec3 point, vec3 size) { return vec3(point.xy, point.z - clamp(point.z, size.x - size.z, size.z - size.x)); }

bool contains(uint kind, vec3 size, vec3 point)
{
    if (kind == BOX)
        return all(lessThan(abs(point), size));
    if (kind == CYLINDER)
        return length(point.xy) < size.x && abs(point.z) < size.z;
    return length(from_core(point, size)) < size.x;
}

#ifdef VERTEX
out SOLID solid;

void main()
{
    solid.axes = mat3(to_viewpoint) * item_axes;
    solid.eye = item_eye * item_size - to_viewpoint[3].xyz * solid.axes;
    solid.size = item_size;
    solid.colour = item_colour.rgb;
    solid.id = item_id_and_kind.x;
    solid.kind = item_id_and_kind.y;
}
#endif

#ifdef GEOMETRY
layout(points) in;
layout(triangle_strip, max_vertices = 4) out;
in SOLID given[];
out SOLID solid;

vec2 low = vec2(1e30), high = vec2(-1e30);

void cover(vec3 point)
{
    vec2 place = (projection * vec4(point, 1.0)).xy / -point.z;
    low = min(low, place);
    high = max(high, place);
}

void main()
{
    if (contains(given[0].kind, given[0].size, given[0].eye))
        return;

    // What lies beyond the near plane is spanned by the corners there and by where edges cross it.
    for (int i = 0; i < 8; i++) {
        vec3 side = vec3(i & 1, i >> 1 & 1, i >> 2) * 2.0 - 1.0;
        vec3 corner = given[0].axes * (side * given[0].size - given[0].eye);
        if (corner.z > -near)
            continue;
        cover(corner);
        for (int axis = 0; axis < 3; axis++) {
            vec3 along = given[0].axes[axis] * (-2.0 * side[axis] * given[0].size[axis]);
            if (corner.z + along.z > -near)
                cover(vec3(corner.xy + along.xy * ((-near - corner.z) / along.z), -near));
        }
    }
    low = max(low, -1.0);
    high = min(high, 1.0);
    if (any(greaterThan(low, high)))
        return;

    for (int i = 0; i < 4; i++) {
        solid.axes = given[0].axes;
        solid.eye = given[0].eye;
        solid.size = given[0].size;
        solid.colour = given[0].colour;
        solid.id = given[0].id;
        solid.kind = given[0].kind;
        gl_Position = vec4(mix(low, high, vec2(i & 1, i >> 1)), 0.0, 1.0);
        EmitVertex();
    }
}
#endif

#ifdef FRAGMENT
in SOLID solid;

layout(location = 0) out vec4 out_colour;
layout(location = 1) out uint out_id;

struct Hit {
    float distance; // negative for a miss
    vec3 normal;    // towards the ray's origin
    uint facet;
};

// Majercik, Crassin, Shirley and McGuire, "A Ray-Box Intersection Algorithm and Efficient Dynamic Voxel
// Rendering" (2018): only three sides can be hit, those that face the ray or, from inside, the other three.
Hit hit_box(vec3 origin, vec3 direction, bool inside)
{
    vec3 facing = -sign(direction);
    vec3 distances = ((inside ? -facing : facing) * solid.size - origin) / direction;
    for (int axis = 0; axis < 3; axis++) {
        vec3 normal = vec3(equal(ivec3(axis), ivec3(0, 1, 2)));
        vec3 across = (origin + distances[axis] * direction) * (1.0 - normal);
        if (distances[axis] >= 0.0 && all(lessThanEqual(abs(across), solid.size * 1.00001)))
            return Hit(distances[axis], normal * facing, uint(axis));
    }
    return Hit(-1.0, vec3(0.0), 0u);
}

// A span is where a ray enters and leaves a convex shape.
const vec2 NO_SPAN = vec2(1e30, -1e30);

vec2 overlap(vec2 a, vec2 b)
{
    vec2 both = vec2(max(a.x, b.x), min(a.y, b.y));
    return both.x <= both.y ? both : NO_SPAN;
}

// Measuring from the point of closest approach keeps small, distant shapes exact.
vec2 ball_span(vec3 origin, vec3 direction, float radius)
{
    float squared = max(dot(direction, direction), 1e-20);
    float middle = -dot(origin, direction) / squared;
    vec3 closest = origin + middle * direction;
    float room = radius * radius - dot(closest, closest);
    return room < 0.0 ? NO_SPAN : middle + vec2(-1.0, 1.0) * sqrt(room / squared);
}

vec2 slab_span(float origin, float direction, float half_length)
{
    float speed = abs(direction) < 1e-20 ? 1e-20 : direction;
    return (vec2(-half_length, half_length) * sign(speed) - origin) / speed;
}

Hit hit_round(vec3 origin, vec3 direction, bool inside)
{
    float radius = solid.size.x, half_length = solid.size.z - (solid.kind == CYLINDER ? 0.0 : radius);
    vec2 tube = ball_span(vec3(origin.xy, 0.0), vec3(direction.xy, 0.0), radius);
    vec2 span = overlap(tube, slab_span(origin.z, direction.z, half_length));
    if (solid.kind != CYLINDER) {
        vec2 top = ball_span(origin - vec3(0.0, 0.0, half_length), direction, radius);
        vec2 bottom = ball_span(origin + vec3(0.0, 0.0, half_length), direction, radius);
        span = vec2(min(span.x, min(top.x, bottom.x)), max(span.y, max(top.y, bottom.y)));
    }
    float distance = span.x > span.y ? -1.0 : inside ? span.y : span.x;
    vec3 point = origin + distance * direction;
    bool on_cap = solid.kind == CYLINDER && distance != (inside ? tube.y : tube.x);
    vec3 outward = on_cap                   ? vec3(0.0, 0.0, sign(point.z))
                   : solid.kind == CYLINDER ? vec3(point.xy / radius, 0.0)
                                            : from_core(point, solid.size) / radius;
    return Hit(distance, inside ? -outward : outward, uint(on_cap));
}

vec4 shade(vec3 local, vec3 position, vec3 normal)
{
    if (part == MARKERS)
        return vec4(mix(solid.colour, lit(solid.colour, normal, position, 0.6), 0.7), 0.8);
    if (part == CELLS) {
        vec3 border = step((solid.size - abs(local)) * focal_length / -position.z, vec3(0.5 * line_width));
        vec3 colour = lit(solid.colour, normal, position, 0.0);
        return border.x + border.y + border.z > 1.5 ? vec4(0.7 * colour, 0.85) : vec4(colour, 0.62);
    }
    // Paler quarters show a round body's spin.
    float quarter = local.x * local.y * (solid.kind == SPHERE ? local.z : 1.0);
    bool pale = solid.kind != BOX && quarter > 0.0 && !line_drawing;
    return vec4(body_shade(mix(solid.colour, vec3(1.0), pale ? 0.22 : 0.0), normal, position), 0.0);
}

void main()
{
    // The ray starts on the near plane, so a shape that crosses it is seen cut open.
    vec3 ray = ray_through(gl_FragCoord.xy / float(samples));
    vec3 direction = ray * solid.axes, origin = solid.eye + near * direction;
    bool inside = contains(solid.kind, solid.size, origin);
    Hit hit;
    if (solid.kind == BOX)
        hit = hit_box(origin, direction, inside);
    else
        hit = hit_round(origin, direction, inside);
    if (hit.distance < 0.0)
        discard;

    float depth = near + hit.distance;
    out_colour = shade(origin + hit.distance * direction, depth * ray, solid.axes * hit.normal);
    out_id = solid.id == 0u ? 0u : solid.id | hit.facet;
    gl_FragDepth = depth / DEPTH_RANGE;
}
#endif
