/*
 * nvidia_compiler LIBRARY OPTIONS FILE...: builds OpenCL C with the compiler of NVIDIA's driver, which needs no GPU.
 * The library is libnvidia-nvvm. Its entry is undocumented, so only the tests use it.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int count, char **arguments) {
    void *library = count > 3 ? dlopen(arguments[1], RTLD_NOW) : NULL;
    int (*compile)(const char **sources, unsigned count, const size_t *lengths, const char *options, char **log,
                   char **ptx) = library ? dlsym(library, "NvCliCompileProgram") : NULL;
    if (!compile) {
        fprintf(stderr, "no compiler: %s\n", count > 3 ? dlerror() : "too few arguments");
        return 2;
    }
    for (int i = 3; i < count; i++) {
        char *source = NULL, *log = NULL, *ptx = NULL;
        size_t room = 0;
        FILE *file = fopen(arguments[i], "r");
        if (!file || getdelim(&source, &room, 0, file) < 0) {
            perror(arguments[i]);
            return 2;
        }
        fclose(file);
        if (compile(&(const char *){source}, 1, &(size_t){strlen(source)}, arguments[2], &log, &ptx) || !ptx) {
            fprintf(stderr, "%s did not compile:\n%s\n", arguments[i], log ? log : "");
            return 1;
        }
        puts(ptx);
    }
    return 0;
}
