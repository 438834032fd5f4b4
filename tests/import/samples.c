#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for memmem
#include "tests/import/samples.h"

#include <dirent.h>
#include <endian.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *const sample_names[SAMPLE_KINDS] = {"roof.obj", "roof.stl", "roof.ply", "roof.dae", "roof.gltf",
                                                "roof.glb", "roof.ply", "roof.ply", "roof.stl"};

static const vec3d ROOF[4] = {{0, 0, 1}, {2.5, 0, 1}, {2.5, 2, 1.25}, {0, 2, 1}};
static const int CORNERS[6] = {0, 1, 2, 0, 2, 3};

static void append(sample *file, const void *bytes, size_t size)
{
    if (file->size + size >= sizeof file->bytes)
        ck_abort_msg("the sample is too large");
    memcpy(file->bytes + file->size, bytes, size);
    file->size += size;
}

void sample_print(sample *file, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    append(file, text, strlen(text));
}

sample sample_replace(sample file, const char *old, const char *replacement)
{
    sample changed = {0};
    const char *rest = file.bytes, *end = file.bytes + file.size;
    for (const char *found; (found = memmem(rest, (size_t)(end - rest), old, strlen(old)));) {
        append(&changed, rest, (size_t)(found - rest));
        append(&changed, replacement, strlen(replacement));
        rest = found + strlen(old);
    }
    ck_assert_msg(rest > file.bytes, "no '%s' in the sample", old);
    append(&changed, rest, (size_t)(end - rest));
    return changed;
}

static vec3d y_up(vec3d p) { return (vec3d){p.x, p.z, -p.y}; }

static void print_point(sample *file, const char *before, vec3d p)
{
    sample_print(file, "%s%.4f %.4f %.4f\n", before, p.x, p.y, p.z);
}

static void append_floats(sample *file, vec3d p) { append(file, (float[]){(float)p.x, (float)p.y, (float)p.z}, 12); }

static void make_obj(sample *file, const vec3d points[4])
{
    for (int i = 0; i < 4; i++)
        print_point(file, "v ", y_up(points[i]));
    sample_print(file, "f 1 2 3\nf 1 3 4\n");
}

static void make_stl(sample *file, const vec3d points[4])
{
    sample_print(file, "solid roof\n");
    for (int i = 0; i < 6; i += 3) {
        sample_print(file, "facet normal 0 0 1\nouter loop\n");
        for (int corner = i; corner < i + 3; corner++)
            print_point(file, "vertex ", points[CORNERS[corner]]);
        sample_print(file, "endloop\nendfacet\n");
    }
    sample_print(file, "endsolid roof\n");
}

static void make_binary_stl(sample *file, const vec3d points[4])
{
    sample_print(file, "%-80s", "solid roof");
    append(file, &(uint32_t){2}, 4);
    for (int i = 0; i < 6; i += 3) {
        append_floats(file, (vec3d){0, 0, 1});
        for (int corner = i; corner < i + 3; corner++)
            append_floats(file, points[CORNERS[corner]]);
        append(file, &(uint16_t){0}, 2);
    }
}

static void make_ply(sample *file, const vec3d points[4], sample_kind kind)
{
    bool big = kind == SAMPLE_PLY_BIG;
    sample_print(file,
                 "ply\nformat %s 1.0\nelement vertex 4\nproperty double x\nproperty double y\nproperty double z\n"
                 "element face 2\nproperty list uchar uchar vertex_indices\nend_header\n",
                 kind == SAMPLE_PLY ? "ascii"
                 : big              ? "binary_big_endian"
                                    : "binary_little_endian");
    if (kind == SAMPLE_PLY) {
        for (int i = 0; i < 4; i++)
            print_point(file, "", points[i]);
        sample_print(file, "3 0 1 2\n3 0 2 3\n");
        return;
    }
    uint64_t numbers[12];
    memcpy(numbers, points, sizeof numbers);
    for (int i = 0; i < 12; i++)
        append(file, &(uint64_t){big ? htobe64(numbers[i]) : numbers[i]}, 8);
    append(file, "\3\0\1\2\3\0\2\3", 8);
}

static void make_dae(sample *file, const vec3d points[4])
{
    sample_print(file, "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<COLLADA version=\"1.4.1\">\n"
                       "<asset><unit meter=\"1.0\"/><up_axis>Z_UP</up_axis></asset>\n"
                       "<library_geometries><geometry id=\"g\"><mesh><source id=\"p\">\n"
                       "<float_array id=\"a\" count=\"12\">");
    for (int i = 0; i < 4; i++)
        print_point(file, "", points[i]);
    sample_print(file, "</float_array><technique_common><accessor source=\"#a\" count=\"4\" stride=\"3\">\n"
                       "<param name=\"X\" type=\"float\"/><param name=\"Y\" type=\"float\"/>"
                       "<param name=\"Z\" type=\"float\"/></accessor></technique_common></source>\n"
                       "<vertices id=\"v\"><input semantic=\"POSITION\" source=\"#p\"/></vertices>\n"
                       "<triangles count=\"2\"><input semantic=\"VERTEX\" source=\"#v\" offset=\"0\"/>\n"
                       "<p>0 1 2 0 2 3</p></triangles></mesh></geometry></library_geometries>\n"
                       "<library_visual_scenes><visual_scene id=\"s\">\n"
                       "<node id=\"n\"><instance_geometry url=\"#g\"/></node></visual_scene></library_visual_scenes>\n"
                       "<scene><instance_visual_scene url=\"#s\"/></scene></COLLADA>\n");
}

static void make_gltf(sample *file, vec3d shift, bool binary)
{
    sample buffer = {0}, json = {0};
    for (int i = 0; i < 6; i++)
        append_floats(&buffer, y_up(ROOF[CORNERS[i]]));
    shift = y_up(shift);
    sample_print(&json,
                 "{\"asset\": {\"version\": \"2.0\"}, \"scene\": 0, \"scenes\": [{\"nodes\": [0]}],\n"
                 "\"nodes\": [{\"children\": [1], \"translation\": [%.4f,%.4f,%.4f]}, {\"mesh\": 0}],\n"
                 "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}],\n"
                 "\"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 6, \"type\": \"VEC3\"}],\n"
                 "\"bufferViews\": [{\"buffer\": 0, \"byteLength\": 72}], \"buffers\": [{%s\"byteLength\": 72}]}\n",
                 shift.x, shift.y, shift.z, binary ? "" : "\"uri\": \"roof%20data.bin\", ");
    if (!binary) {
        sample_write("roof data.bin", buffer);
        *file = json;
        return;
    }
    append(&json, "   ", -json.size % 4);
    append(file, "glTF", 4);
    append(file, (uint32_t[]){2, (uint32_t)(28 + json.size + buffer.size), (uint32_t)json.size}, 12);
    append(file, "JSON", 4);
    append(file, json.bytes, json.size);
    append(file, &(uint32_t){(uint32_t)buffer.size}, 4);
    append(file, "BIN", 4);
    append(file, buffer.bytes, buffer.size);
}

sample roof_sample(sample_kind kind, vec3d shift)
{
    sample file = {0};
    vec3d points[4];
    for (int i = 0; i < 4; i++)
        points[i] = vec3d_add(ROOF[i], shift);
    if (kind == SAMPLE_OBJ)
        make_obj(&file, points);
    else if (kind == SAMPLE_STL)
        make_stl(&file, points);
    else if (kind == SAMPLE_STL_BINARY)
        make_binary_stl(&file, points);
    else if (kind == SAMPLE_DAE)
        make_dae(&file, points);
    else if (kind == SAMPLE_GLTF || kind == SAMPLE_GLB)
        make_gltf(&file, shift, kind == SAMPLE_GLB);
    else
        make_ply(&file, points, kind);
    return file;
}

static char folder[64];

static void enter_folder(void)
{
    snprintf(folder, sizeof folder, "%s/gridmesh-XXXXXX", P_tmpdir);
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static void remove_folder(void)
{
    DIR *files = opendir(folder);
    ck_assert_ptr_nonnull(files);
    for (struct dirent *entry; (entry = readdir(files));)
        unlinkat(dirfd(files), entry->d_name, 0);
    closedir(files);
    ck_assert(chdir("/") == 0 && rmdir(folder) == 0);
}

void use_scratch_folder(TCase *tests) { tcase_add_checked_fixture(tests, enter_folder, remove_folder); }

const char *sample_write(const char *name, sample file)
{
    FILE *out = fopen(name, "wb");
    ck_assert(out && fwrite(file.bytes, 1, file.size, out) == file.size && fclose(out) == 0);
    return name;
}

gm_model sample_load(const char *name, sample file, const gm_import_options *options)
{
    gm_model model;
    gm_error error;
    ck_assert_msg(gm_model_load(&model, sample_write(name, file), options, &error), "%s", error.message);
    ck_assert_int_eq(error.status, GM_OK);
    return model;
}

void assert_refused(const char *name, sample file, gm_status status, const char *cause)
{
    gm_model model;
    gm_error error;
    ck_assert_msg(!gm_model_load(&model, sample_write(name, file), NULL, &error), "loaded despite: %s", cause);
    ck_assert_msg(strstr(error.message, name) && strstr(error.message, cause), "no '%s' in: %s", cause, error.message);
    ck_assert_int_eq(error.status, status);
    ck_assert(!model.vertices && !model.triangle_count);
}

void assert_roof(gm_model model, vec3d shift, double tolerance)
{
    ck_assert_uint_eq(model.triangle_count, 2);
    for (int i = 0; i < 6; i++) {
        vec3d corner = VEC3D(model.vertices[model.triangles[i / 3][i % 3]]);
        ck_assert_double_le(vec3d_distance(corner, vec3d_add(ROOF[CORNERS[i]], shift)), tolerance);
    }
    gm_model_free(&model);
}
