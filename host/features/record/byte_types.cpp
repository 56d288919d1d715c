#include "features/record/byte_types.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace cldyno {
namespace {

template <class Real>
bool holds_reals(std::string_view before, std::string_view after) {
  constexpr std::size_t size = sizeof(Real);
  constexpr std::size_t least_values = 8;
  if (after.size() % size != 0) return false;
  std::size_t values = 0;
  // Pixels of a narrow range look like reals too, but still do with their bytes rotated.
  std::array<std::size_t, size> implausible{};
  for (std::size_t at = 0; at < after.size() && values < 1000000; at += size) {
    const std::string_view bytes = after.substr(at, size);
    if (!before.empty() && bytes == before.substr(at, size)) continue;
    if (bytes.find_first_not_of('\0') == std::string_view::npos) continue;
    ++values;
    for (std::size_t turn = 0; turn < size; ++turn) {
      std::array<char, size> turned{};
      std::ranges::rotate_copy(bytes, bytes.begin() + turn, turned.begin());
      Real value = 0;
      std::memcpy(&value, turned.data(), size);
      if (value != 0 && !(std::abs(value) > 1e-12 && std::abs(value) < 1e12))
        ++implausible.at(turn);
    }
  }
  return values >= least_values && 100 * implausible[0] < values &&
         std::all_of(implausible.begin() + 1, implausible.end(),
                     [&](std::size_t count) { return 5 * count > values; });
}

}  // namespace

std::optional<Scalar> reals_in_bytes(std::string_view before, std::string_view after,
                                     const ProgramCode& code) {
  if (code.names_type("float") && holds_reals<float>(before, after)) return Scalar::f32;
  if (code.names_type("double") && holds_reals<double>(before, after)) return Scalar::f64;
  return std::nullopt;
}

}  // namespace cldyno
