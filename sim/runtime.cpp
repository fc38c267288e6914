// Verilator's runtime and our hooks into it. It is the same for every design, so it is cached.
#include "prelude.h"

#include "verilated.cpp"
#include "verilated_threads.cpp"
// Outside modules may import DPI functions or mark signals public.
#include "verilated_dpi.cpp"

#include <cstdarg>
#include <stdexcept>

std::string& shakedown_log() {
    static thread_local std::string log;
    return log;
}

int shakedown_printf(const char* format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    const int length = std::vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    std::string& log = shakedown_log();
    if (log.size() > 2 * sizeof line) log.erase(0, log.size() - sizeof line);
    log += line;
    return length;
}

void vl_fatal(const char* file, int line, const char*, const char* message) {
    throw std::runtime_error{std::string{file ? file : ""} + ":" + std::to_string(line) + ": "
                             + message};
}

void vl_finish(const char* file, int line, const char* scope) {
    vl_fatal(file, line, scope, "Verilog $finish");
}
