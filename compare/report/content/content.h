/* What a report says: the one walk over an assessment, whatever the format. */
#pragma once

#include "compare/report/model/model.h"
#include "compare/study/assessment.h"

/* The report borrows from the assessment, and must not move. Free its arena. */
void content_make(struct report *report, const struct assessment *assessment);
