// Triangles: the world, hulls and mesh bodies, and patches painted over the world.

#ifdef VERTEX
layout(location = 7) in vec3 corner;
layout(location = 8) in vec3 corner_normal;
layout(location = 9) in vec4 corner_colour;

out vec3 position;
flat out vec3 normal, colour;
flat out float through_bodies;
flat out uint id, hide_back;

void main()
{
    position = place_point(corner);
    normal = place_normal(corner_normal);
    colour = part == BODIES ? item_colour.rgb : corner_colour.rgb;
    through_bodies = corner_colour.a;
    id = item_id_and_kind.x;
    hide_back = item_id_and_kind.y;
    gl_Position = projection * vec4(position, 1.0);
}
#endif

#ifdef FRAGMENT
in vec3 position;
flat in vec3 normal, colour;
flat in float through_bodies;
flat in uint id, hide_back;

layout(location = 0) out vec4 out_colour;
layout(location = 1) out uint out_id;

void main()
{
    float depth = -position.z, pixel = depth / focal_length;
    float height = dot(position, up);
    float rise = length(vec2(dFdx(height), dFdy(height))) * float(samples);
    if ((part != BODIES && height > cut) || (hide_back != 0u && !gl_FrontFacing))
        discard;

    vec3 facing = gl_FrontFacing ? normal : -normal;
    if (part == BODIES) {
        out_colour = vec4(body_shade(colour, facing, position), 0.0);
    } else if (part == SKETCH) {
        out_colour = vec4(mix(colour, lit(colour, facing, position, 0.0), 0.5), through_bodies);
        depth -= 0.12 * pixel;
    } else {
        float level = clamp((height - world_bottom) / world_height, 0.0, 1.0);
        vec3 tint = colour * mix(vec3(0.93, 0.99, 1.05), vec3(1.07, 1.04, 0.96), level);
        if (edge_classes && !gl_FrontFacing)
            tint = back_tint.rgb;
        // Of two faces back to back, the front shows.
        depth += gl_FrontFacing ? 0.0 : 0.05 * pixel;
        bool on_cut = cut - height < 1.3 * line_width * rise;
        out_colour = vec4(on_cut ? ink.rgb : line_drawing ? paper.rgb : lit(tint, facing, position, 0.0), 0.0);
    }
    out_id = part == BODIES ? id : world_id(facing);
    gl_FragDepth = depth / DEPTH_RANGE;
}
#endif
