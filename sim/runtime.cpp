// Verilator's runtime and our hooks into it. It is the same for every design, so it is cached.
#include "prelude.h"

#include "verilated.cpp"
#include "verilated_threads.cpp"
// Outside modules may import DPI functions or mark signals public.
#include "verilated_dpi.cpp"

#include <cstdarg>
#include <stdexcept>

#include <sys/stat.h>

std::string& shakedown_log() {
    static thread_local std::string log;
    return log;
}

std::string& shakedown_warning_log() {
    static thread_local std::string log;
    return log;
}

// Every run repeats the warnings of power-up, so each is kept once.
static void warn(const std::string& warning) {
    std::string& log = shakedown_warning_log();
    if (log.size() < 4096 && log.find(warning + "\n") == std::string::npos) log += warning + "\n";
}

void vl_warn(const char* file, int line, const char*, const char* message) {
    std::string place = file ? file : "";
    if (line > 0) place += ":" + std::to_string(line);
    warn(place.empty() ? message : place + ": " + message);
}

// The path for a $readmem: in the working folder, else beside the source, as Yosys looks for it.
extern "C" const char* shakedown_locate(const char* folder, const char* name) {
    static thread_local std::string path;
    path = std::string{folder} + "/" + name;
    struct stat here, beside;
    const bool is_here = stat(name, &here) == 0;
    const bool is_beside = name[0] != '/' && stat(path.c_str(), &beside) == 0;
    if (is_here && is_beside && (here.st_dev != beside.st_dev || here.st_ino != beside.st_ino)) {
        warn(std::string{name} + ": $readmem takes the file in the working folder, and not " + path);
    }
    if (is_here || !is_beside) path = name;
    return path.c_str();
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
