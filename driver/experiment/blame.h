/* Rules out the machine before a candidate is blamed for not starting. */
#pragma once

#include "driver/experiment/testbed.h"

/* Call after a round. If only the candidate did not start in it, this starts the baseline in its
 * place. Should that fail too, the candidate gets an excuse. */
void blame_check(struct testbed *testbed);
