#include "common/memory.h"
#include "replay/scene_source.h"
#include "replay/setup.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>

static void check_version(node *root)
{
    int version = read_integer(root, "version", REQUIRED, 1, INT32_MAX);
    if (version > SCENE_VERSION)
        node_fail(root, "is a version %d scene; this gridmesh reads up to version %d", version, SCENE_VERSION);
}

static void check_cases(scene_file *file, node *root)
{
    file->counts = zeroed_array(file->case_count, sizeof *file->counts);
    for (size_t i = 0; i < file->case_count && !node_failed(root); i++) {
        scene_setup setup;
        setup_read(&setup, file, i, root->error);
        file->counts[i] = (struct scene_counts){setup.body_count, setup.ray_count};
        file->reads_files |= setup.reads_files;
        setup_free(&setup);
    }
}

scene_file *scene_adopt(json_t *json, const char *path, const char *directory, gm_error *error)
{
    scene_file *file = zeroed_array(1, sizeof *file);
    file->json = json;
    file->path = or_exit(strdup(path));
    file->directory = or_exit(strdup(directory));
    node root = node_root(json, path, error);
    check_version(&root);
    vary_read(file, &root);
    if (!node_failed(&root))
        check_cases(file, &root);
    if (!node_failed(&root))
        return file;
    scene_free(file);
    return NULL;
}

scene_file *scene_parse(const char *text, size_t size, const char *path, gm_error *error)
{
    if (size > SCENE_MAX_BYTES) {
        replay_fail(error, GM_ERROR_LIMIT, "%s: a scene may have up to %d bytes", path, SCENE_MAX_BYTES);
        return NULL;
    }
    json_t *json = parse_json(text, size, path, 1, error);
    if (!json)
        return NULL;
    char *copy = or_exit(strdup(path));
    scene_file *file = scene_adopt(json, path, dirname(copy), error);
    free(copy);
    return file;
}

scene_file *scene_load(const char *path, gm_error *error)
{
    char *text = or_exit(malloc(SCENE_MAX_BYTES + 1));
    FILE *stream = fopen(path, "rb");
    size_t size = stream ? fread(text, 1, SCENE_MAX_BYTES + 1, stream) : 0;
    scene_file *file = NULL;
    if (!stream || ferror(stream))
        replay_fail(error, GM_ERROR_FILE, "%s: %s", path, strerror(errno));
    else
        file = scene_parse(text, size, path, error);
    if (stream)
        fclose(stream);
    free(text);
    return file;
}

void scene_free(scene_file *file)
{
    if (!file)
        return;
    json_decref(file->json);
    free(file->path);
    free(file->directory);
    free(file->labels);
    free(file->counts);
    free(file);
}

const char *scene_path(const scene_file *file) { return file->path; }
size_t scene_case_count(const scene_file *file) { return file->case_count; }

void scene_case_label(const scene_file *file, size_t index, char label[SCENE_LABEL_SIZE])
{
    memcpy(label, file->labels[index], SCENE_LABEL_SIZE);
}

static bool has_word(const char *label, const char *word, size_t length)
{
    for (; *label; label += strspn(label, " ")) {
        size_t own_length = strcspn(label, " ");
        if (own_length == length && strncmp(label, word, length) == 0)
            return true;
        label += own_length;
    }
    return false;
}

static bool has_words(const char *label, const char *words)
{
    for (words += strspn(words, " "); *words; words += strspn(words, " ")) {
        size_t length = strcspn(words, " ");
        if (!has_word(label, words, length))
            return false;
        words += length;
    }
    return true;
}

size_t scene_find_case(const scene_file *file, const char *words, size_t first)
{
    while (first < file->case_count && !has_words(file->labels[first], words))
        first++;
    return first;
}
