/* Maps cooked files, and replaces them atomically. */
#include "base/base.h"
#include "builder/cooked.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Paths are clipped in messages, so that the cause always fits. */
static bool file_failed(gm_error *error, const char *verb, const char *path, const char *cause)
{
    return gm_fail(error, errno == ENOMEM ? GM_ERROR_MEMORY : GM_ERROR_FILE, "cannot %s %.300s: %s", verb, path,
                   cause ? cause : strerror(errno));
}

static bool is_regular(const struct stat *status, gm_error *error, const char *verb, const char *path)
{
    errno = EISDIR;
    return S_ISREG(status->st_mode) ||
           file_failed(error, verb, path, S_ISDIR(status->st_mode) ? NULL : "it is not a regular file");
}

static gm_mesh *load_open_file(int file, const char *path, gm_error *error)
{
    struct stat status;
    if (fstat(file, &status) != 0) {
        file_failed(error, "read", path, NULL);
        return NULL;
    }
    if (!is_regular(&status, error, "read", path))
        return NULL;
    size_t size = (size_t)status.st_size;
    void *block = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : NULL;
    if (block == MAP_FAILED) {
        file_failed(error, "map", path, NULL);
        return NULL;
    }
    gm_error cause;
    gm_mesh *mesh = gm_cooked_open(block, size, block != NULL, &cause);
    if (mesh)
        gm_succeed(error);
    else
        gm_fail(error, cause.status, "%.300s: %s", path, cause.message);
    return mesh;
}

gm_mesh *gm_mesh_load(const char *path, gm_error *error)
{
    if (!path) {
        gm_fail(error, GM_ERROR_INPUT, "the path is NULL");
        return NULL;
    }
    /* Opening a pipe must not wait for a writer. */
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        file_failed(error, "open", path, NULL);
        return NULL;
    }
    gm_mesh *mesh = load_open_file(file, path, error);
    close(file);
    return mesh;
}

/* Creates a file in the directory of `target`. Unlike mkstemp, it gets the permissions that the umask allows. */
static int create_beside(const char *target, char name[PATH_MAX])
{
    static atomic_uint serial;
    const char *slash = strrchr(target, '/');
    int file;
    do {
        errno = ENAMETOOLONG;
        if (snprintf(name, PATH_MAX, "%.*s.gridmesh-%d-%u.tmp", slash ? (int)(slash + 1 - target) : 0, target,
                     (int)getpid(), atomic_fetch_add(&serial, 1)) >= PATH_MAX)
            return -1;
        file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (file < 0 && errno == EEXIST);
    return file;
}

static bool write_all(int file, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file, bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return fsync(file) == 0;
}

static bool replace_file(const char *path, const char *bytes, size_t size, gm_error *error)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !is_regular(&old, error, "write", path))
        return false;
    /* A link keeps pointing at the file. */
    char resolved[PATH_MAX], temporary[PATH_MAX];
    const char *target = exists && realpath(path, resolved) ? resolved : path;
    int file = create_beside(target, temporary);
    if (file < 0)
        return file_failed(error, "write", path, NULL);
    if (exists)
        fchmod(file, old.st_mode & 0777);
    bool written = write_all(file, bytes, size);
    if (close(file) == 0 && written && rename(temporary, target) == 0)
        return true;
    file_failed(error, "write", path, NULL);
    unlink(temporary);
    return false;
}

bool gm_mesh_save(const gm_mesh *mesh, const char *path, gm_error *error)
{
    if (!mesh || !path)
        return gm_fail(error, GM_ERROR_INPUT, "the %s is NULL", mesh ? "path" : "mesh");
    size_t size = gm_mesh_save_memory(mesh, NULL, 0);
    char *bytes = gm_allocate(size, 1);
    if (!bytes)
        return gm_out_of_memory(error);
    gm_succeed(error);
    bool saved = replace_file(path, bytes, gm_mesh_save_memory(mesh, bytes, size), error);
    gm_free(bytes);
    return saved;
}
