// Scales the surfaces down to the picture, with their soft shadows, their edges and an outline around each body's sides.

#ifdef FRAGMENT
out vec4 out_colour;

ivec2 within_picture(ivec2 pixel) { return clamp(pixel, ivec2(0), ivec2(picture_size) - 1); }

float light_at(ivec2 pixel)
{
    float depth = depth_at(pixel * samples), sum = 0.0, weights = 0.0;
    for (int i = 0; i < 16; i++) {
        ivec2 there = within_picture(pixel + ivec2(i & 3, i >> 2) - 2);
        float weight = abs(depth_at(there * samples) - depth) * focal_length < 14.0 * depth ? 1.0 : 0.001;
        sum += weight * texelFetch(occlusion, there, 0).r;
        weights += weight;
    }
    return sum / weights;
}

// Where lines crowd together they are lightened, so that the shapes around them still stand out.
float ink_at(ivec2 pixel)
{
    float here = texelFetch(inks, pixel, 0).r, around = 0.0;
    if (here == 0.0)
        return 0.0;
    for (int i = 0; i < 16; i++) {
        vec2 offset = vec2(cos(float(i) * GOLDEN_ANGLE), sin(float(i) * GOLDEN_ANGLE)) * sqrt(float(i) + 0.5);
        around += texelFetch(inks, within_picture(ivec2(gl_FragCoord.xy + 0.8 * line_width * offset)), 0).r / 16.0;
    }
    return here * mix(1.0, 0.6, smoothstep(0.35, 0.8, around));
}

bool has_outline(uint id) { return id != 0u && (id & (WORLD_ID | SPECK)) == 0u; }

// The ink across a texel: bodies' outlines, and the valleys where one piece of the world passes through
// another, which no edge of the mesh runs along.
float outline_at(ivec2 texel, ivec2 way, int width)
{
    ivec2 first = texel - way * (width / 2);
    uint a = texelFetch(ids, within_surfaces(first), 0).r, b = texelFetch(ids, within_surfaces(first + way * width), 0).r;
    if (a == b || min(a, b) < WORLD_ID)
        return float(a != b && (has_outline(a) || has_outline(b)));
    vec3 left = world_normal(a), right = world_normal(b), ray = ray_through(gl_FragCoord.xy);
    vec2 bend = left.xy / -dot(left, ray) - right.xy / -dot(right, ray);
    return dot(left, right) < 0.83 && dot(bend, vec2(way)) > 0.0 ? 0.5 : 0.0;
}

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float light = samples > 1 && !line_drawing ? light_at(pixel) : 1.0;
    vec3 shade = mix(vec3(0.30, 0.35, 0.50), vec3(1.0), light);
    int width = max(int((line_drawing ? 1.0 : 0.6) * line_width * float(samples) + 0.5), 1);
    vec4 sum = vec4(0.0);
    for (int i = 0; i < samples * samples; i++) {
        ivec2 texel = pixel * samples + ivec2(i & 1, i >> 1);
        vec4 surface = texelFetch(colours, texel, 0);
        vec3 colour = surface.rgb * mix(shade, vec3(1.0), min(1.5 * surface.a, 1.0));
        float outline = max(outline_at(texel, ivec2(1, 0), width), outline_at(texel, ivec2(0, 1), width));
        sum += vec4(colour, outline) / float(samples * samples);
    }
    out_colour = vec4(mix(sum.rgb, ink.rgb, max(sum.a, ink_at(pixel)) * (line_drawing ? 1.0 : 0.5)), 1.0);
}
#endif
