/* The fixture server, which is installed beside abload. */
#pragma once

#include "scenarios/base/error.h"

/* Puts its path in $ABLOAD_FIXTURE, for the commands that abload runs. */
bool fixture_export(struct error *error);
