/* Assimp reads the source from memory. The only files it may open are a glTF's buffers, beside that file. */
#include "import/scene.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <ctype.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct file_system {
    struct aiFileIO calls;
    const gm_source *source;
    char name[32];
    bool has_buffers;
} file_system;

typedef struct open_file {
    struct aiFile calls;
    FILE *stream;
    size_t size;
} open_file;

static FILE *stream_of(struct aiFile *file) { return ((open_file *)file)->stream; }
static size_t file_size(struct aiFile *file) { return ((open_file *)file)->size; }
static size_t file_tell(struct aiFile *file) { return (size_t)ftell(stream_of(file)); }

static size_t file_read(struct aiFile *file, char *to, size_t size, size_t count)
{
    return fread(to, size, count, stream_of(file));
}

static enum aiReturn file_seek(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    static const int origins[] = {[aiOrigin_SET] = SEEK_SET, [aiOrigin_CUR] = SEEK_CUR, [aiOrigin_END] = SEEK_END};
    return fseek(stream_of(file), (long)offset, origins[origin]) == 0 ? aiReturn_SUCCESS : aiReturn_FAILURE;
}

/* `uri` is relative to the folder of `path`, and writes a space as %20. */
static FILE *open_beside(const char *path, const char *uri, size_t *size)
{
    const char *slash = strrchr(path, '/');
    size_t length = slash ? (size_t)(slash + 1 - path) : 0;
    char joined[PATH_MAX] = "";
    if (length + strlen(uri) >= sizeof joined)
        return NULL;
    memcpy(joined, path, length);
    while (*uri) {
        bool escaped = uri[0] == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2]);
        joined[length++] = (char)(escaped ? strtol((char[]){uri[1], uri[2], 0}, NULL, 16) : uri[0]);
        uri += escaped ? 3 : 1;
    }
    return gm_open_regular(joined, size);
}

static struct aiFile *file_open(struct aiFileIO *calls, const char *name, const char *mode)
{
    (void)mode;
    const file_system *files = (const file_system *)calls;
    open_file *file = calloc(1, sizeof *file);
    if (!file)
        return NULL;
    file->calls =
        (struct aiFile){.ReadProc = file_read, .TellProc = file_tell, .FileSizeProc = file_size, .SeekProc = file_seek};
    file->size = files->source->size;
    if (strcmp(name, files->name) == 0)
        file->stream = fmemopen(files->source->bytes, file->size, "rb");
    else if (files->has_buffers)
        file->stream = open_beside(files->source->path, name, &file->size);
    if (file->stream)
        return &file->calls;
    free(file);
    return NULL;
}

static void file_close(struct aiFileIO *calls, struct aiFile *file)
{
    (void)calls;
    fclose(stream_of(file));
    free(file);
}

const struct aiScene *gm_scene_read(const gm_source *source, const char *extension)
{
    file_system files = {{file_open, file_close, NULL}, source, "", strncmp(extension, "gl", 2) == 0};
    snprintf(files.name, sizeof files.name, "mesh.%s", extension);
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);

    /* Assimp's C interface has one error message for the whole process. */
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&turn);
    const struct aiScene *scene = aiImportFileExWithProperties(files.name, 0, &files.calls, settings);
    if (!scene && strcmp(aiGetErrorString(), "std::bad_alloc") == 0)
        gm_source_out_of_memory(source);
    else if (!scene && source->has_draco && !strstr(aiGetErrorString(), "could not open"))
        gm_refuse_compression(source, "Draco");
    else if (!scene)
        gm_source_fail(source, GM_ERROR_FORMAT, "%s", aiGetErrorString());
    pthread_mutex_unlock(&turn);
    aiReleasePropertyStore(settings);
    return scene;
}
