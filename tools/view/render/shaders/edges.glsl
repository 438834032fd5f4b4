// Lines of a width in pixels. Each edge is one point; those to be drawn from this view grow into a quad.

#define EDGE Edge { vec3 from; vec3 to; vec4 colour; float width; float hidden; float fade; }
#define LINE Line { flat vec3 from; flat vec3 to; flat vec4 colour; flat float width; flat float hidden; }

#ifdef VERTEX
layout(location = 7) in vec3 edge_from;
layout(location = 8) in vec3 edge_to;
layout(location = 9) in vec3 left_normal;
layout(location = 10) in vec3 right_normal;
layout(location = 11) in vec4 edge_colour;
layout(location = 12) in vec4 edge_bytes;

out EDGE edge;

const int FLAT = 0, SMOOTH = 1, CREASE = 2, STROKE = 3;

void main()
{
    ivec3 bytes = ivec3(edge_bytes.xyz * 255.0 + 0.5);
    int role = bytes.x;
    vec3 to_eye = item_eye - edge_from;
    bool left_front = dot(left_normal, to_eye) > 0.0, right_front = dot(right_normal, to_eye) > 0.0;
    bool silhouette = left_front != right_front, from_behind = role != STROKE && !left_front && !right_front;

    edge.from = place_point(edge_from);
    edge.to = place_point(edge_to);
    edge.hidden = float(bytes.z) / 100.0;
    if (role == STROKE || (edge_classes && part == WORLDS)) {
        edge.colour = edge_colour;
        edge.width = float(bytes.y) / 10.0;
        bool is_fault = edge.width > 1.0;
        edge.fade = role == STROKE ? 1.0 : is_fault ? 0.6 : 0.15;
        // A ridge from the front is a valley from behind, so of two sheets back to back the front one prevails.
        if (!is_fault && from_behind)
            edge.colour.a = 0.4;
    } else {
        edge.colour = vec4(1.0, 1.0, 1.0, silhouette ? 1.0 : 0.75);
        edge.width = !silhouette && role != CREASE ? 0.0 : line_drawing && silhouette ? 1.0 : 0.75;
        edge.fade = 1.0;
    }
    if ((item_id_and_kind.x & SPECK) != 0u || (item_id_and_kind.y != 0u && from_behind))
        edge.width = 0.0;
    edge.width *= line_width;
}
#endif

#ifdef GEOMETRY
layout(points) in;
layout(triangle_strip, max_vertices = 4) out;
in EDGE edge[];
out LINE line;

vec3 from, to;

// Keeps the part of the line where dot(plane, point) is positive; false if there is none.
bool clip(vec4 plane)
{
    float a = dot(plane, vec4(from, 1.0)), b = dot(plane, vec4(to, 1.0));
    if (a < 0.0 && b < 0.0)
        return false;
    if (a < 0.0)
        from = mix(to, from, b / (b - a));
    else if (b < 0.0)
        to = mix(from, to, a / (a - b));
    return true;
}

// Pixels and the inverse of depth, all of which change evenly along a line in the picture.
vec3 project(vec3 point) { return vec3(point.xy * focal_length / -point.z + 0.5 * picture_size, -1.0 / point.z); }

void main()
{
    from = edge[0].from;
    to = edge[0].to;
    vec2 slope = (0.5 * picture_size + edge[0].width) / focal_length;
    if (edge[0].width == 0.0 || (part == WORLDS && !clip(vec4(-up, cut))) || !clip(vec4(0.0, 0.0, -1.0, -near)) ||
        !clip(vec4(1.0, 0.0, -slope.x, 0.0)) || !clip(vec4(-1.0, 0.0, -slope.x, 0.0)) ||
        !clip(vec4(0.0, 1.0, -slope.y, 0.0)) || !clip(vec4(0.0, -1.0, -slope.y, 0.0)))
        return;

    vec3 start = project(from), end = project(to);
    float pixels = distance(start.xy, end.xy);
    if (pixels < 0.01)
        return;
    // Detail too fine to make out fades, where it would otherwise run together into a blot.
    float opacity = mix(edge[0].fade, 1.0, smoothstep(0.0, 8.0 * line_width, pixels));
    vec2 along = (end.xy - start.xy) / pixels * (0.5 * edge[0].width + 0.5), across = vec2(-along.y, along.x);
    for (int i = 0; i < 4; i++) {
        line.from = start;
        line.to = end;
        line.colour = vec4(edge[0].colour.rgb, edge[0].colour.a * opacity);
        line.width = edge[0].width;
        line.hidden = edge[0].hidden;
        vec2 corner = (i < 2 ? start.xy - along : end.xy + along) + (i % 2 == 0 ? across : -across);
        gl_Position = vec4(corner / picture_size * 2.0 - 1.0, 0.0, 1.0);
        EmitVertex();
    }
}
#endif

#ifdef FRAGMENT
in LINE line;
out vec4 out_colour;

// Tests the line's middle, and not each fragment, so that its own faces do not eat into its width. The
// surface is carried on to there from each of four sides, which also finds the very bottom of a valley.
bool is_seen(vec3 spine)
{
    vec2 place = spine.xy * float(samples) - 0.5;
    float texel_share = 1.0 / (focal_length * float(samples));
    for (int i = 0; i < 4; i++) {
        ivec2 side = ivec2(i & 1, i >> 1), texel = ivec2(floor(place)) + side, outward = 2 * side - 1;
        float nearness = 1.0 / depth_at(texel);
        vec2 beyond = 1.0 / vec2(depth_at(texel + ivec2(outward.x, 0)), depth_at(texel + ivec2(0, outward.y)));
        float change = dot(nearness - beyond, abs(place - vec2(texel)));
        // A greater change is the rim of something else, not a slope.
        float most = 8.0 * texel_share * nearness;
        if (nearness + clamp(change, -most, most) <= spine.z * (1.0 + 0.5 * texel_share))
            return true;
    }
    return false;
}

void main()
{
    vec2 way = line.to.xy - line.from.xy;
    float share = dot(gl_FragCoord.xy - line.from.xy, way) / dot(way, way);
    vec3 spine = mix(line.from, line.to, clamp(share, 0.0, 1.0));
    float away = distance(gl_FragCoord.xy, spine.xy);
    float cover = clamp(0.5 * line.width + 0.5 - away, 0.0, min(line.width, 1.0));
    out_colour = vec4(line.colour.rgb, 1.0) * line.colour.a * cover * (is_seen(spine) ? 1.0 : line.hidden);
}
#endif
