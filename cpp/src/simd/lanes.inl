// A vector of floats with operators, for kernels whose arithmetic is long.

struct V {
  F lanes;

  V() = default;
  V(F given) : lanes(given) {}            // NOLINT(*-explicit-*)
  V(float value) : lanes(splat(value)) {} // NOLINT(*-explicit-*)
};

V at(const float* from) { return load(from); }
void put(float* to, V a) { store(to, a.lanes); }
V operator+(V a, V b) { return add(a.lanes, b.lanes); }
V operator-(V a, V b) { return sub(a.lanes, b.lanes); }
V operator*(V a, V b) { return mul(a.lanes, b.lanes); }
V operator/(V a, V b) { return divide(a.lanes, b.lanes); }
void operator+=(V& a, V b) { a = a + b; }
V root(V a) { return square_root(a.lanes); }
V least_of(V a, V b) { return min(a.lanes, b.lanes); }
float summed(V a) { return sum(a.lanes); }

// `value` where a < b, and 0 elsewhere, as where either is NaN.
V if_less(V a, V b, V value) { return where_less(a.lanes, b.lanes, value.lanes); }

// The same where `test`, which is not negative, is a number.
V if_known(V test, V value) { return if_less(test, 3e38F, value); }

// The central differences at some cells, over two cells.
struct Gradient {
  V x, y;

  Gradient(const float* cell, std::ptrdiff_t down)
      : x(at(cell + 1) - at(cell - 1)), y(at(cell + down) - at(cell - down)) {}
  [[nodiscard]] V dot(const Gradient& other) const { return x * other.x + y * other.y; }
};
