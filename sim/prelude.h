// Comes first in both translation units, so that a Verilated model never prints to the host's
// standard output and never ends the host process.
#pragma once

#define VL_TIME_CONTEXT
#define VL_USER_FATAL
#define VL_USER_FINISH
#define VL_USER_WARN
#define VL_PRINTF shakedown_printf

#include <string>

int shakedown_printf(const char* format, ...);

// The end of what models on this thread have printed.
std::string& shakedown_log();

// The first warnings of models on this thread, a line for each.
std::string& shakedown_warning_log();
