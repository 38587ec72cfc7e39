#include "compare/report/folded.h"

#include <string.h>

#include "compare/result/schema.h"

void report_folded(const struct assessment *assessment, struct text *out)
{
    const struct result *result = assessment->result;
    for (size_t index = 0; index < result->case_count; index++) {
        const struct result_case *source = &result->cases[index];
        for (size_t i = 0; i < source->profile.stack_count * ARMS_MAX; i++) {
            size_t arm = i / source->profile.stack_count;
            const struct profile_stack *stack =
                &source->profile.stacks[i % source->profile.stack_count];
            if (!stack->samples[arm])
                continue;
            text_format(out, "%s;", schema_arm_name(source, arm));
            if (result->case_count > 1)
                text_format(out, "case %zu;", index + 1);
            text_add_printable(out, stack->frames, strlen(stack->frames));
            text_format(out, " %u\n", stack->samples[arm]);
        }
    }
}
