/* The scratch folder, and what the linker puts in front of the library's two ways to read a named file. A model's side
 * files need no such guard, since the reader itself keeps them inside the model's folder. */
#include "files.h"

#include "os/file.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int __real_orw_file_open(orw_file **out, orw_arena *arena, const char *path);
int __wrap_orw_file_open(orw_file **out, orw_arena *arena, const char *path);
int __wrap_orw_read_all(orw_bytes *out, orw_arena *arena, const char *path, size_t limit);

static char folder[PATH_MAX], input[PATH_MAX], output[PATH_MAX], weights[PATH_MAX];

static void fill(const char *path, orw_bytes content)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(content.data, 1, content.size, file) != content.size || fclose(file) != 0) {
        perror(path);
        abort();
    }
}

static void remove_folder(void)
{
    unlink(input);
    unlink(output);
    unlink(weights);
    rmdir(folder);
}

static void make_folder(void)
{
    static const char zeros[4096];
    const char *parent = getenv("TMPDIR");
    if (*folder) {
        return;
    }
    snprintf(folder, sizeof folder, "%s/onnxrw-fuzz-XXXXXX", parent ? parent : "/tmp");
    if (!mkdtemp(folder)) {
        perror(folder);
        abort();
    }
    atexit(remove_folder);
    snprintf(input, sizeof input, "%s/input.onnx", folder);
    snprintf(output, sizeof output, "%s/output.onnx", folder);
    snprintf(weights, sizeof weights, "%s/weights", folder);
    fill(weights, (orw_bytes){zeros, sizeof zeros});
}

const char *fuzz_input_path(void)
{
    make_folder();
    return input;
}

const char *fuzz_output_path(void)
{
    make_folder();
    return output;
}

const char *fuzz_write_input(orw_bytes content)
{
    fill(fuzz_input_path(), content);
    return input;
}

int __wrap_orw_file_open(orw_file **out, orw_arena *arena, const char *path)
{
    return strcmp(path, input) == 0 || strcmp(path, output) == 0 ? __real_orw_file_open(out, arena, path) : EACCES;
}

int __wrap_orw_read_all(orw_bytes *out, orw_arena *arena, const char *path, size_t limit)
{
    (void)out, (void)arena, (void)path, (void)limit;
    return EACCES;
}
