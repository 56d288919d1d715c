#include "data/fill.hpp"

#include <cmath>
#include <numeric>

#include "data/fill_source.hpp"
#include "data/npy.hpp"
#include "helpers/scratch.hpp"

namespace cldyno {
namespace {

using Values = std::vector<double>;

Buffer filled(const std::string& name, const Shape& shape, const std::string& expression,
              ElementType type = {}) {
  return {name, type, make_layout(shape), {parse_expression(expression)}};
}

Values dense_values(const std::vector<Buffer>& buffers) {
  const Array array = fill_dense(buffers, buffers.back().name, Scalar::f64);
  return {array.memory.as<double>(), array.memory.as<double>() + count_of(array.shape)};
}

TEST_CASE("rows are aligned, and the halo lies within the buffer") {
  for (const Shape& shape : {Shape{1, 1, 1}, Shape{45, 29, 37}, Shape{1300, 1300, 1300}}) {
    const Layout layout = make_layout(shape, 8, 32);
    CHECK(layout.origin % 32 == 0);
    CHECK(layout.stride_y % 64 == 32);
    CHECK(layout.stride_z % 64 == 32);
    CHECK(layout.stride_y >= layout.nx + 16);
    const std::int64_t reach = 8 * (1 + layout.stride_y + layout.stride_z);
    const std::int64_t last = layout.origin + layout.nx - 1 + (layout.ny - 1) * layout.stride_y +
                              (layout.nz - 1) * layout.stride_z;
    CHECK(layout.origin >= reach);
    CHECK(last + reach < layout.size);
    CHECK(layout.position(last) == Shape{layout.nz - 1, layout.ny - 1, layout.nx - 1});
    CHECK(layout.position(layout.origin - 1 - layout.stride_z) == Shape{-1, 0, -1});
  }
}

TEST_CASE("a margin gets the nearest value of the interior, through either of its layouts") {
  Buffer buffer = filled("a", {2, 3, 700}, "1 + index");
  buffer.layout = make_layout(buffer.layout.shape, 1, 8, {1, 0, 1200}, {2, 3, 1100});
  const Buffer wide = with_margins({buffer}).front();
  REQUIRE(wide.layout.shape == Shape{5, 6, 3000});
  CHECK(wide.layout.origin % 8 == 0);
  CHECK(wide.layout.without_margin() == buffer.layout);
  CHECK(wide.layout.position(wide.layout.origin) == Shape{-1, 0, -1200});
  Values expected;
  for (int z = -1; z < 4; ++z) {
    for (int y = 0; y < 6; ++y) {
      for (int x = -1200; x < 1800; ++x)
        expected.push_back(1 + std::clamp(x, 0, 699) +
                           700 * (std::min(y, 2) + 3 * std::clamp(z, 0, 1)));
    }
  }
  CHECK(dense_values({wide}) == expected);
  CHECK(dense_values({buffer}) == dense_values({filled("a", {2, 3, 700}, "1 + index")}));
  CHECK(content_key({buffer}, "a") == content_key({wide}, "a"));
  const auto bytes = initial_bytes(buffer);
  Values all(static_cast<std::size_t>(buffer.layout.size));
  load(buffer.type.scalar, reinterpret_cast<const std::byte*>(bytes.data()), 1, all);
  std::erase(all, 0);
  CHECK(all == expected);
}

TEST_CASE("a padded buffer gets the dense values and zeros, in pieces of any size") {
  Buffer buffer = filled("a", {3, 4, 300}, "1 + index");
  buffer.layout = make_layout(buffer.layout.shape, 2, 8);
  const Layout& layout = buffer.layout;
  std::vector<float> memory(static_cast<std::size_t>(layout.size), -1);
  const auto bytes = std::as_writable_bytes(std::span(memory));
  for (std::size_t at = 0; at < bytes.size(); at += 404) {
    filler({buffer}, "a")(static_cast<std::int64_t>(at),
                          bytes.subspan(at, std::min<std::size_t>(404, bytes.size() - at)));
  }
  CHECK(memory[static_cast<std::size_t>(layout.origin + 299 + layout.stride_y +
                                        2 * layout.stride_z)] == 3000);
  CHECK(std::accumulate(memory.begin(), memory.end(), 0.0) == 3600 * 3601 / 2);
}

TEST_CASE("fills use positions, lists and other buffers") {
  CHECK(dense_values({filled("a", {2, 1, 2}, "100 * index.z + index.x")}) ==
        Values{0, 1, 100, 101});
  CHECK(dense_values({filled("a", {4}, "index / 2")}) == Values{0, 0, 1, 1});
  CHECK(dense_values({filled("a", {3}, "(5, 6, 7)"), filled("b", {3}, "if(a > 5, a / 2, -1)")}) ==
        Values{-1, 3, 3.5});
  CHECK(dense_values({filled("a", {2}, "(index, -index)", {Scalar::f32, 2})}) ==
        Values{0, 0, 1, -1});
  CHECK(dense_values({filled("a", {1}, "0.1")}) == Values{0.1F});
  check_has(error_of([] {
              dense_values({filled("a", {300}, "index", {Scalar::u8, 1})});
            }),
            {"buffer a", "256", "uchar"});
}

TEST_CASE("random fills are seeded, uniform, and unrelated between buffers") {
  const Values a = dense_values({filled("a", {100000}, "random(-1, 1)")});
  const Values b = dense_values({filled("b", {100000}, "random(-1, 1)")});
  CHECK(a == dense_values({filled("a", {100000}, "random(-1, 1)")}));
  CHECK(std::abs(std::accumulate(a.begin(), a.end(), 0.0)) < 1000);
  CHECK(std::inner_product(a.begin(), a.end(), a.begin(), 0.0) ==
        doctest::Approx(100000 / 3.0).epsilon(0.02));
  CHECK(std::abs(std::inner_product(a.begin(), a.end(), b.begin(), 0.0)) < 500);
  CHECK(std::abs(std::inner_product(a.begin() + 1, a.end(), a.begin(), 0.0)) < 500);
  const Values bytes = dense_values({filled("a", {10000}, "random(0, 256)", {Scalar::u8, 1})});
  CHECK(std::ranges::min(bytes) == 0);
  CHECK(std::ranges::max(bytes) == 255);
}

TEST_CASE("random numbers depend on the position alone, also across 2^32") {
  constexpr std::int64_t wrap = std::int64_t{1} << 32;
  Values across(4);
  Values after(2);
  Values start(2);
  uniform(1, wrap - 2, false, across);
  uniform(1, wrap, false, after);
  uniform(1, 0, false, start);
  CHECK(after == Values{across[2], across[3]});
  CHECK(after != start);
}

TEST_CASE("a file fills a buffer whatever its order, and its unit axes repeat") {
  const Scratch scratch;
  const auto from = [&](const std::string& name, const std::string& header, std::string_view data) {
    Buffer buffer = filled("a", {2, 2, 3}, "0");
    buffer.fill = {{}, scratch.write(name, header + std::string(data)), {2, 1, 3}};
    return dense_values({buffer});
  };
  const Values expected{1, 2, 3, 1, 2, 3, 4, 5, 6, 4, 5, 6};
  const std::string header = npy_header(Scalar::u8, {2, 1, 3});
  CHECK(from("c.npy", header, "\1\2\3\4\5\6") == expected);
  CHECK(from("fortran.npy", replaced(header, "False", "True "), "\1\4\2\5\3\6") == expected);
  CHECK(from("big.npy", replaced(header, "|u1", ">i2"), {"\0\1\0\2\0\3\0\4\0\5\0\6", 12}) ==
        expected);
}

TEST_CASE(
    "a whole file has one content key for every vector width, unless it is repeated or padded") {
  const auto key = [](std::int64_t count, int lanes, const Shape& in_file) {
    return content_key({{"a", {Scalar::f32, lanes}, make_layout({count}), {{}, "a.npy", in_file}}},
                       "a");
  };
  CHECK(key(12, 1, {12}) == key(3, 4, {3, 4}));
  CHECK(key(12, 1, {12}) != key(4, 3, {4, 3}));
  CHECK(key(3, 4, {3, 1}) != key(3, 4, {3, 4}));
  CHECK(key(3, 4, {3, 1}) != key(12, 1, {1}));
}

TEST_CASE("extremes are exact for values, and the bounds for random ones") {
  CHECK(extremes({filled("a", {1000}, "index - 3")}, "a").min == -3);
  CHECK(extremes({filled("a", {1000}, "index - 3")}, "a").max == 996);
  CHECK(extremes({filled("a", {1}, "random(-2, 5)")}, "a").min == -2);
  check_has(error_of([] { extremes({filled("a", {4}, "1.0 / (index - 2)")}, "a"); }),
            {"a[2] is inf"});
}

}  // namespace
}  // namespace cldyno
