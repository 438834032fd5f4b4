/* Assimp trusts a PLY header's counts, makes up what a cut file lacks, and loses its place at a comment or an
 * element that it does not know. So the body is measured against the header, and only vertices and faces pass. */
#include "import/source.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_ELEMENTS = 16, MOST_PROPERTIES = 128 };

typedef struct ply_type {
    const char *name, *other_name;
    size_t bytes;
} ply_type;

typedef struct ply_property {
    const char *name;
    const ply_type *type, *length_type; /* the second only for a list */
} ply_property;

typedef struct ply_element {
    const char *name;
    size_t count, property_count;
    ply_property properties[MOST_PROPERTIES];
} ply_element;

typedef struct ply_file {
    gm_source *source;
    gm_lines lines; /* `next` is also the place in a binary body */
    const char *format;
    bool text, big_endian;
    size_t element_count;
    ply_element elements[MOST_ELEMENTS];
} ply_file;

static const ply_type *find_type(const char *name)
{
    static const ply_type types[] = {{"char", "int8", 1},     {"uchar", "uint8", 1},   {"short", "int16", 2},
                                     {"ushort", "uint16", 2}, {"int", "int32", 4},     {"uint", "uint32", 4},
                                     {"float", "float32", 4}, {"double", "float64", 8}};
    for (size_t i = 0; name && i < sizeof types / sizeof *types; i++)
        if (strcmp(name, types[i].name) == 0 || strcmp(name, types[i].other_name) == 0)
            return &types[i];
    return NULL;
}

static bool read_property(ply_file *ply)
{
    ply_property property = {0};
    const char *word = gm_next_word(&ply->lines);
    bool list = word && strcmp(word, "list") == 0;
    if (list) {
        property.length_type = find_type(gm_next_word(&ply->lines));
        word = gm_next_word(&ply->lines);
    }
    property.type = find_type(word);
    property.name = gm_next_word(&ply->lines);
    if (!property.type || !property.name || (list && !property.length_type) || !ply->element_count)
        return false;
    ply_element *element = &ply->elements[ply->element_count - 1];
    if (element->property_count == MOST_PROPERTIES)
        return false;
    element->properties[element->property_count++] = property;
    return true;
}

static bool read_element(ply_file *ply)
{
    const char *name = gm_next_word(&ply->lines), *count = gm_next_word(&ply->lines);
    if (!count || count[strspn(count, "0123456789")] || ply->element_count == MOST_ELEMENTS)
        return false;
    ply->elements[ply->element_count++] = (ply_element){.name = name, .count = strtoull(count, NULL, 10)};
    return true;
}

static bool read_format(ply_file *ply)
{
    ply->format = gm_next_word(&ply->lines);
    if (!ply->format)
        return false;
    ply->text = strcmp(ply->format, "ascii") == 0;
    ply->big_endian = strcmp(ply->format, "binary_big_endian") == 0;
    return ply->text || ply->big_endian || strcmp(ply->format, "binary_little_endian") == 0;
}

static bool read_header(ply_file *ply)
{
    if (strncasecmp(ply->lines.next + strspn(ply->lines.next, " \t\r\n"), "ply", 3) != 0)
        return gm_source_fail(ply->source, GM_ERROR_FORMAT, "it does not start with 'ply': not a PLY file");
    while (gm_next_line(&ply->lines)) {
        const char *keyword = gm_next_word(&ply->lines);
        if (!keyword)
            continue;
        if (strcmp(keyword, "end_header") == 0 && ply->format)
            return true;
        if ((strcmp(keyword, "format") == 0 && !read_format(ply)) ||
            (strcmp(keyword, "element") == 0 && !read_element(ply)) ||
            (strcmp(keyword, "property") == 0 && !read_property(ply)))
            return gm_source_fail(ply->source, GM_ERROR_FORMAT, "line %zu: this %s is incomplete or of an unknown kind",
                                  ply->lines.number, keyword);
    }
    return gm_source_fail(ply->source, GM_ERROR_FORMAT, "the header is cut: it lacks 'format' or 'end_header'");
}

static bool is_kept(const ply_element *element)
{
    return strcmp(element->name, "vertex") == 0 || strcmp(element->name, "face") == 0;
}

static int axis_of(const ply_element *element, const ply_property *property)
{
    bool coordinate = strcmp(element->name, "vertex") == 0 && !property->length_type && strlen(property->name) == 1;
    return coordinate && strchr("xyz", property->name[0]) ? property->name[0] - 'x' : -1;
}

static bool holds_corners(const ply_element *element, const ply_property *property)
{
    return strcmp(element->name, "face") == 0 && property->length_type &&
           strncmp(property->name, "vertex_ind", strlen("vertex_ind")) == 0;
}

static bool write_header(const ply_file *ply, FILE *out)
{
    int axes = 0, vertex_elements = 0, face_lists = 0;
    fprintf(out, "ply\nformat %s 1.0\n", ply->format);
    for (const ply_element *element = ply->elements; element < ply->elements + ply->element_count; element++) {
        if (!is_kept(element))
            continue;
        vertex_elements += strcmp(element->name, "vertex") == 0;
        fprintf(out, "element %s %zu\n", element->name, element->count);
        for (const ply_property *p = element->properties; p < element->properties + element->property_count; p++) {
            const char *name = "other";
            const int axis = axis_of(element, p);
            if (axis >= 0) {
                axes |= (element->count > 0) << axis;
                name = p->name;
            } else if (holds_corners(element, p)) {
                face_lists += element->count > 0;
                name = "vertex_indices";
            }
            if (p->length_type)
                fprintf(out, "property list %s %s %s\n", p->length_type->name, p->type->name, name);
            else
                fprintf(out, "property %s %s\n", p->type->name, name);
        }
    }
    /* After a bare line feed, Assimp would swallow a first byte of the body that looks like another. */
    fputs("end_header\r\n", out);
    if (axes != 7 || vertex_elements != 1)
        return gm_source_fail(ply->source, GM_ERROR_FORMAT, "it needs one 'vertex' element, with x, y and z");
    return face_lists == 1 ||
           gm_source_fail(ply->source, GM_ERROR_FORMAT, "no faces with 'vertex_indices'; a point cloud needs meshing");
}

static bool pass_text_item(ply_file *ply, const ply_element *element, FILE *out)
{
    char *word = NULL;
    while (!word && gm_next_line(&ply->lines))
        word = gm_next_word(&ply->lines);
    for (const ply_property *p = element->properties; p < element->properties + element->property_count; p++) {
        bool is_length = p->length_type, whole = holds_corners(element, p);
        for (size_t left = 1; left > 0; left--, is_length = false, word = gm_next_word(&ply->lines)) {
            double value;
            if (!word || !gm_read_number(word, &value))
                return false;
            if ((is_length || whole) && !(value >= 0 && value <= INT32_MAX && value == floor(value)))
                return false;
            left += is_length ? (size_t)value : 0;
            if (out && axis_of(element, p) >= 0)
                fprintf(out, "%s ", word);
            else if (out)
                fprintf(out, "%d ", is_length || whole ? (int)value : 0);
        }
    }
    if (out)
        fputc('\n', out);
    return !word;
}

static bool pass_binary_item(ply_file *ply, const ply_element *element, FILE *out)
{
    const unsigned char *item = (const unsigned char *)ply->lines.next;
    uint64_t size = 0, left = ply->source->size - (size_t)(ply->lines.next - ply->source->bytes);
    for (const ply_property *p = element->properties; p < element->properties + element->property_count; p++) {
        size_t length_bytes = p->length_type ? p->length_type->bytes : 0;
        if (size + length_bytes > left)
            return false;
        uint64_t length = !p->length_type;
        for (size_t i = 0; i < length_bytes; i++)
            length = length << 8 | item[size + (ply->big_endian ? i : length_bytes - 1 - i)];
        if (length > left || (length > INT8_MAX && length_bytes == 1 && p->length_type->name[0] == 'c'))
            return false;
        size += length_bytes + length * p->type->bytes;
    }
    if (size > left)
        return false;
    if (out)
        fwrite(item, 1, size, out);
    ply->lines.next += size;
    return true;
}

static void note_doubles(const ply_file *ply, const ply_element *element, size_t start)
{
    size_t stride = 0, found = 0;
    for (const ply_property *p = element->properties; p < element->properties + element->property_count; p++) {
        if (p->length_type)
            return;
        if (axis_of(element, p) >= 0 && p->type->bytes == sizeof(double)) {
            ply->source->doubles.start[axis_of(element, p)] = start + stride;
            found++;
        }
        stride += p->type->bytes;
    }
    if (found == 3) {
        ply->source->doubles.stride = stride;
        ply->source->doubles.count = element->count;
        ply->source->doubles.swapped = ply->big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    }
}

static bool pass_element(ply_file *ply, const ply_element *element, FILE *out)
{
    if (out && !ply->text)
        note_doubles(ply, element, (size_t)ftell(out));
    if (out && !element->property_count)
        return gm_source_fail(ply->source, GM_ERROR_FORMAT, "the '%s' element has no properties", element->name);
    for (size_t i = 0; i < element->count && element->property_count; i++) {
        if (ply->text && !pass_text_item(ply, element, out))
            return gm_source_fail(ply->source, GM_ERROR_FORMAT,
                                  "line %zu: %.40s %zu of %zu is missing, or its numbers do not match the header",
                                  ply->lines.number, element->name, i + 1, element->count);
        if (!ply->text && !pass_binary_item(ply, element, out))
            return gm_source_fail(ply->source, GM_ERROR_FORMAT, "the file is cut or corrupt at %.40s %zu of %zu",
                                  element->name, i + 1, element->count);
    }
    return true;
}

static bool write_plainly(gm_source *source, FILE *out)
{
    ply_file *ply = calloc(1, sizeof *ply);
    if (!ply)
        return gm_source_out_of_memory(source);
    ply->source = source;
    ply->lines.next = source->bytes;
    bool valid = read_header(ply) && write_header(ply, out);
    for (size_t i = 0; valid && i < ply->element_count; i++)
        valid = pass_element(ply, &ply->elements[i], is_kept(&ply->elements[i]) ? out : NULL);
    if (valid && ply->text && ply->lines.next[strspn(ply->lines.next, " \t\r\n\x1A")])
        valid = gm_source_fail(source, GM_ERROR_FORMAT, "line %zu: more data follows than the header counts",
                               ply->lines.number + 1);
    free(ply);
    return valid;
}

bool gm_prepare_ply(gm_source *source)
{
    if (!gm_source_decode(source) || !gm_source_rewrite(source, write_plainly))
        return false;
    static const char text_start[] = "ply\nformat ascii";
    if (strncmp(source->bytes, text_start, sizeof text_start - 1) != 0)
        source->text_size = 0;
    return true;
}
