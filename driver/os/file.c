#include "driver/os/file.h"

#include <fcntl.h>

bool file_discard_start(int descriptor, off_t length)
{
    return fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, length) == 0;
}
