/* Why a connection ended or did not open. */
#pragma once

#include "compare/result/tally.h"

struct connection_failure {
    bool is_drivers;         /* abload itself is at fault, and not the server */
    enum driver_fault fault; /* if it is the driver's */
    enum error_class class;  /* if not */
    char cause[CAUSE_SIZE];
};
