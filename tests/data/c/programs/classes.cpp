// Templates, classes, references, lambdas, virtual calls and the standard library's headers.
#include <algorithm>
#include <array>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <optional>

template <typename T, int N> class Window {
    std::array<T, N> taps{};

  public:
    void push(const T &sample) {
        std::copy_backward(taps.begin(), taps.end() - 1, taps.end());
        taps.front() = sample;
    }
    int sum() const { return std::accumulate(taps.begin(), taps.end(), 0); }
    T peak() const { return *std::max_element(taps.begin(), taps.end()); }
};

struct Stage { virtual int apply(int x) const = 0; };
struct Gain : Stage {
    int factor;
    explicit Gain(int factor) : factor(factor) {}
    int apply(int x) const override { return x * factor; }
};
struct Clip : Stage { int apply(int x) const override { return std::clamp(x, -500, 500); } };

struct Pair { int16_t low, high; };
std::ostream &operator<<(std::ostream &out, const Pair &pair) { return out << pair.low << ' ' << pair.high; }

static Gain gain(3);

int top(const std::array<int8_t, 8> &samples, Pair &range, bool clips) {
    static Window<int16_t, 4> window;
    Clip clip;
    const Stage &stage = clips ? static_cast<const Stage &>(clip) : gain;
    std::optional<int> first;
    auto note = [&](int value) { if (!first && value > range.low) first = value; };
    for (auto sample : samples) {
        window.push(sample * 4);
        note(stage.apply(window.sum()));
    }
    std::swap(range.low, range.high);
    range.high = window.peak();
    std::cout << "range " << std::setw(4) << std::hex << range << std::endl;
    return first.value_or(-1);
}
