#include "compare/result/usage.h"

#include <math.h>

struct usage usage_unknown(void)
{
    /* By position, so that the compiler names a figure that is left out. */
    return (struct usage){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
}
