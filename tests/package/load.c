/* A user of libgridmesh-import, as C and as C++: prints how many triangles a file has. */
#include <gridmesh/import.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    gm_error error;
    gm_mesh *mesh = gm_mesh_import(argv[argc - 1], NULL, &error);
    if (!mesh) {
        puts(error.message);
        return 1;
    }
    printf("%zu\n", gm_mesh_get_info(mesh).input_triangles);
    gm_mesh_release(mesh);
    return 0;
}
