/* Reads an arm's `cgroup`, or one that holds only the process that `pid_command` names. */
#pragma once

#include "driver/meter/source.h"

extern const struct meter_source CGROUP_METER;
