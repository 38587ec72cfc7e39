#include "compare/judge/verdict.h"

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {[VERDICT_PASS] = "pass",
                                        [VERDICT_INCONCLUSIVE] = "inconclusive",
                                        [VERDICT_INVALID] = "invalid",
                                        [VERDICT_REGRESSION] = "regression"};
    return names[verdict];
}
