/* Keeps the precision of map coordinates; see GM_FOLD. */
#include "import/scene.h"

#include <byteswap.h>
#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_far(float x, float y, float z) { return fmaxf(fabsf(x), fmaxf(fabsf(y), fabsf(z))) > 2 * GM_FOLD; }

static bool has_far_node(const struct aiNode *node)
{
    bool far = is_far(node->mTransformation.a4, node->mTransformation.b4, node->mTransformation.c4);
    for (unsigned i = 0; !far && i < node->mNumChildren; i++)
        far = has_far_node(node->mChildren[i]);
    return far;
}

bool gm_scene_is_far(const struct aiScene *scene)
{
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        const struct aiMesh *mesh = scene->mMeshes[i];
        for (unsigned v = 0; mesh->mVertices && v < mesh->mNumVertices; v++)
            if (is_far(mesh->mVertices[v].x, mesh->mVertices[v].y, mesh->mVertices[v].z))
                return true;
    }
    return scene->mRootNode && has_far_node(scene->mRootNode);
}

/* A whole number below `least_whole` may be a count or an index, so it stays; a float holds it exactly. */
static bool fold_word(char *word, size_t length, double least_whole)
{
    char text[64];
    double value;
    if (length < 3 || length >= sizeof text)
        return false;
    memcpy(text, word, length);
    text[length] = '\0';
    if (!gm_read_number(text, &value) || !isfinite(value) ||
        fabs(value) < (strpbrk(text, ".eE") ? GM_FOLD : least_whole))
        return false;
    size_t written = (size_t)snprintf(text, sizeof text, "%.9f", fmod(value, GM_FOLD));
    written = written < length ? written : length;
    written -= text[written - 1] == '.';
    memset(word, ' ', length);
    memcpy(word, text, written);
    return true;
}

static bool fold_text(gm_source *source)
{
    char *text = source->bytes + source->text_start, *end = text + source->text_size;
    bool json = text[strspn(text, " \t\r\n")] == '{', folded = false, quoted = false;
    double least_whole = json ? GM_MAX_FILE_BYTES : fmax(1 << FLT_MANT_DIG, (double)source->size);
    while (text < end) {
        size_t length = strcspn(text, json ? " \t\r\n,[]\"\\" : " \t\r\n<>");
        if (!quoted && text + length <= end && (isdigit((unsigned char)*text) || strchr("+-.", *text)))
            folded |= fold_word(text, length, least_whole);
        text += length;
        quoted ^= json && *text == '"';
        text += json && *text == '\\' ? 2 : 1;
    }
    return folded;
}

static void fold_double(char *bytes, bool swapped)
{
    union {
        uint64_t bits;
        double value;
    } number;
    memcpy(&number, bytes, sizeof number);
    number.bits = swapped ? bswap_64(number.bits) : number.bits;
    number.value = fmod(number.value, GM_FOLD);
    number.bits = swapped ? bswap_64(number.bits) : number.bits;
    memcpy(bytes, &number, sizeof number);
}

bool gm_source_fold(gm_source *source)
{
    for (size_t i = 0; i < source->doubles.count; i++)
        for (int axis = 0; axis < 3; axis++)
            fold_double(source->bytes + source->doubles.start[axis] + i * source->doubles.stride,
                        source->doubles.swapped);
    return source->doubles.count || fold_text(source);
}

double gm_unfold(float rounded, float folded)
{
    double exact = folded + GM_FOLD * round(((double)rounded - folded) / GM_FOLD);
    /* They disagree where Assimp computed the number, as for a translation that follows a rotation. */
    return fabs(exact - rounded) <= 4 * FLT_EPSILON * fabs(exact) ? exact : rounded;
}
