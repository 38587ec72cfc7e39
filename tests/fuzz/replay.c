/* Runs a fuzz target on the empty input and on each file named, without libFuzzer. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "scenarios/base/memory.h"
#include "tests/fuzz/support/fuzz.h"

static void file_replay(const char *path)
{
    struct stat status;
    fprintf(stderr, "%s\n", path);
    FILE *file = fopen(path, "rbe");
    fuzz_require(file && fstat(fileno(file), &status) == 0);
    /* A block of the exact size lets the sanitizer see a read past the input. */
    size_t length = (size_t)status.st_size;
    uint8_t *bytes = memory_allocate(length, 1);
    fuzz_require(fread(bytes, 1, length, file) == length);
    fclose(file);
    LLVMFuzzerTestOneInput(bytes, length);
    free(bytes);
}

int main(int argc, char **argv)
{
    LLVMFuzzerTestOneInput((const uint8_t *)"", 0);
    for (int i = 1; i < argc; i++)
        file_replay(argv[i]);
    return 0;
}
