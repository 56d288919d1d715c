// Converting buffers between rows and bricks.
#include "model/folding.hpp"

#include <doctest/doctest.h>

#include "data/fill.hpp"

namespace cldyno {
namespace {

Buffer numbered_grid(const Layout& layout) {
  return {"a", {Scalar::i32}, layout, {{Expression::Kind::name, {}, "index", {}}}};
}

void in_pieces(std::span<std::byte> all, std::size_t bytes, const Executor::Visitor& visit) {
  for (std::size_t at = 0; at < all.size(); at += bytes)
    visit(static_cast<std::int64_t>(at), all.subspan(at, std::min(bytes, all.size() - at)));
}

// Counts the points that are not where the manual's formula puts them.
std::int64_t misplaced_points(const Layout& layout, const std::int32_t* bricks) {
  const Strides strides = layout.on_device();
  const Shape& f = layout.fold;
  std::int64_t misplaced = 0;
  for (std::int64_t index = 0; index < layout.count(); ++index) {
    const std::int64_t x = index % layout.nx;
    const std::int64_t y = index / layout.nx % layout.ny;
    const std::int64_t z = index / layout.nx / layout.ny;
    const std::int64_t brick = strides.origin + x / f[0] * count_of(f) +
                               y / f[1] * strides.stride_y + z / f[2] * strides.stride_z;
    misplaced += bricks[brick + x % f[0] + f[0] * (y % f[1] + f[1] * (z % f[2]))] == index ? 0 : 1;
  }
  return misplaced;
}

void check_round_trip(const Layout& layout, std::size_t piece_bytes) {
  const Buffer buffer = numbered_grid(layout);
  const auto bytes = static_cast<std::size_t>(buffer.bytes());
  const auto untimed = [](const auto& work) { work(); };
  const Pages bricks(bytes);
  in_pieces(bricks.bytes(), piece_bytes, folding(buffer, filler({buffer}, "a"), untimed));
  CHECK(misplaced_points(layout, bricks.as<std::int32_t>()) == 0);

  std::vector<std::uint8_t> rows(bytes, 1);
  const auto collect = [&](std::int64_t offset, std::span<std::byte> piece) {
    std::memcpy(rows.data() + offset, piece.data(), piece.size());
  };
  in_pieces(bricks.bytes(), piece_bytes, unfolding(buffer, collect, untimed));
  CHECK(static_cast<bool>(rows == initial_bytes(buffer)));
}

TEST_CASE("a folded grid has each point where the manual says, and unfolds to its rows") {
  for (const Shape& fold : {Shape{1, 4, 4}, {4, 2, 1}, {3, 5, 2}, {2, 1, 3}, {8, 1, 1}}) {
    for (const std::int64_t halo : {0, 1, 8}) {
      check_round_trip(folded(make_layout({5, 7, 9}, halo), fold, 1), 1 << 20);
      check_round_trip(folded(make_layout({1, 13, 2}, halo), fold, 32), 12);
    }
  }
  check_round_trip(folded(make_layout({11, 6}, 2), {4, 4, 1}, 8), 100);
}

TEST_CASE("a large grid is converted in parts, wherever its pieces end") {
  const Layout layout = folded(make_layout({150, 250, 260}, 3), {1, 4, 4}, 32);
  for (const std::size_t piece_bytes : {5000004U, 32U << 20, 1U << 30})
    check_round_trip(layout, piece_bytes);
}

TEST_CASE("a grid without a halo is padded to whole bricks, and no further") {
  const Layout layout = folded(make_layout({5, 7, 9}), {2, 4, 4}, 1);
  CHECK(layout.size == 8 * 8 * 10);
  CHECK(layout.on_device().origin == 0);
  CHECK(layout.on_device().stride_y == 10 * 16);
  CHECK(layout.on_device().stride_z == 10 * 8 * 4);
}

TEST_CASE("the first point of a margin starts a brick, and rows of bricks are aligned") {
  const Layout layout = folded(make_layout({5, 7, 9}, 3, 32, {1, 2, 3}, {3, 2, 1}), {1, 4, 4}, 32);
  CHECK(layout.shape == Shape{5, 7, 9});
  CHECK(layout.on_device().origin % 32 == 0);
  CHECK(layout.on_device().stride_y % 64 == 32);
  CHECK(layout.on_device().stride_z % 64 == 32);
}

}  // namespace
}  // namespace cldyno
