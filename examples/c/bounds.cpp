// Structs as words and as the result, a template, and a top in a namespace.
#include <algorithm>
#include <cstdint>

namespace geometry {

struct Point {
  int16_t x, y;
};

struct Box {
  Point low, high;

  void include(Point point) {
    low = {std::min(low.x, point.x), std::min(low.y, point.y)};
    high = {std::max(high.x, point.x), std::max(high.y, point.y)};
  }
};

template <int N> static Box around(const Point (&points)[N]) {
  Box box{points[0], points[0]};
  for (Point point : points)
    box.include(point);
  return box;
}

Box bounds(const Point (&points)[32]) { return around(points); }

} // namespace geometry
