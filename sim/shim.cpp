// The C interface to one Verilated bench.sv. src/verilator/simulator.rs is its only caller.
#include "prelude.h"

#include "Vbench.h"
// Every file that Verilator generated: one unit compiles several times faster than many.
#include "generated.h"

#include <exception>
#include <memory>

#define EXPORT extern "C" __attribute__((visibility("default")))

struct Instance {
    VerilatedContext context;
    std::unique_ptr<Vbench> bench;
    std::string failure;
};

// Returns null, or why the design stopped.
template <typename Action>
static const char* guarded(Instance& instance, Action action) {
    Verilated::threadContextp(&instance.context);
    shakedown_log().clear();
    try {
        action();
        return nullptr;
    } catch (const std::exception& error) {
        instance.failure = shakedown_log() + error.what();
        return instance.failure.c_str();
    }
}

// Registers start with random contents, because zeros would hide a missing reset.
EXPORT Instance* shakedown_create(int seed) {
    Instance* instance = new Instance;
    Verilated::threadContextp(&instance->context);
    instance->context.threads(1);
    instance->context.randReset(2);
    instance->context.randSeed(seed);
    instance->bench.reset(new Vbench{&instance->context});
    return instance;
}

EXPORT void shakedown_destroy(Instance* instance) {
    Verilated::threadContextp(&instance->context);
    delete instance;
}

// Applies the inputs with the clock low, and samples the probes.
EXPORT const char* shakedown_settle(Instance* instance, bool reset, const uint64_t* drive,
                                    uint64_t* probe) {
    return guarded(*instance, [&] {
        Vbench& bench = *instance->bench;
        std::memcpy(&bench.drive[0], drive, sizeof bench.drive);
        bench.reset = reset;
        bench.clock = 0;
        bench.sample = 0;
        bench.eval();
        bench.sample = 1;
        bench.eval();
        std::memcpy(probe, &bench.probe[0], sizeof bench.probe);
    });
}

EXPORT const char* shakedown_tick(Instance* instance) {
    return guarded(*instance, [&] {
        instance->bench->clock = 1;
        instance->bench->eval();
        instance->context.timeInc(1);
    });
}

EXPORT const char* shakedown_warnings() { return shakedown_warning_log().c_str(); }
