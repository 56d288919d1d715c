#include "model/element.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "support/error.hpp"
#include "support/text.hpp"
#include "support/vectorised.hpp"

namespace cldyno {
namespace {

constexpr std::array<std::string_view, 12> scalar_names{"char", "uchar", "short",  "ushort",
                                                        "int",  "uint",  "long",   "ulong",
                                                        "half", "float", "double", "long double"};

// Returns non-zero if T cannot hold the value. It has no branches, so that loops over it vectorise.
template <class T>
int unrepresentable(double value) {
  using Limits = std::numeric_limits<T>;
  if constexpr (Limits::is_integer) {
    return int{value < static_cast<double>(Limits::min())} |
           int{value >= static_cast<double>(Limits::max()) + 1} | int{std::trunc(value) != value};
  } else if constexpr (std::is_same_v<T, Half>) {
    return int{std::abs(value) > Half::max} & int{std::abs(value) < HUGE_VAL};
  } else if constexpr (sizeof(T) < sizeof(double)) {
    // Anything less rounds to the largest float, as its usual spelling 3.4028235e38 must.
    return int{std::abs(value) >= 0x1.ffffffp127} & int{std::abs(value) < HUGE_VAL};
  } else {
    return 0;
  }
}

CLDYNO_VECTORISED bool try_store(Scalar scalar, std::span<const double> values, std::byte* target,
                                 std::int64_t stride) {
  return visit_scalar(scalar, [=]<class T>(T item) {
    int any_unrepresentable = 0;
    for (const double value : values) any_unrepresentable |= unrepresentable<T>(value);
    if (any_unrepresentable != 0) return false;
    const auto scatter = [&](std::size_t step) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        item = static_cast<T>(values[i]);
        std::memcpy(target + i * step * sizeof(T), &item, sizeof(T));
      }
    };
    stride == 1 ? scatter(1) : scatter(static_cast<std::size_t>(stride));
    return true;
  });
}

[[noreturn]] void refuse_value(Scalar scalar, Number value) {
  fail(Exit::usage, "{} does not fit the type {}; change the value or the type",
       value.whole() ? Number(value.integer()).text() : value.text(), name_of(scalar));
}

}  // namespace

std::int64_t size_of(Scalar scalar) {
  return visit_scalar(scalar, []<class T>(T) { return std::int64_t{sizeof(T)}; });
}

bool is_real(Scalar scalar) { return scalar >= Scalar::f16; }

std::string name_of(Scalar scalar) {
  return std::string(scalar_names.at(static_cast<std::size_t>(scalar)));
}

std::string ElementType::name() const {
  return name_of(scalar) + (lanes == 1 ? "" : std::to_string(lanes));
}

std::vector<ElementType> element_types() {
  std::vector<ElementType> types;
  for (int scalar = 0; scalar < static_cast<int>(Scalar::extended); ++scalar) {
    for (const int lanes : {1, 2, 3, 4, 8, 16})
      types.push_back({static_cast<Scalar>(scalar), lanes});
  }
  return types;
}

std::optional<ElementType> parse_element_type(std::string_view name) {
  std::string spelling(name);
  if (spelling.starts_with("unsigned ")) spelling.replace(0, 9, 1, 'u');
  if (spelling.starts_with("signed ")) spelling.erase(0, 7);
  for (const ElementType type : element_types()) {
    if (type.name() == spelling) return type;
  }
  return std::nullopt;
}

CLDYNO_VECTORISED void load(Scalar scalar, const std::byte* source, std::int64_t stride,
                            std::span<double> values) {
  visit_scalar(scalar, [=]<class T>(T item) {
    const auto gather = [&](std::size_t step) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        std::memcpy(&item, source + i * step * sizeof(T), sizeof(T));
        values[i] = static_cast<double>(item);
      }
    };
    stride == 1 ? gather(1) : gather(static_cast<std::size_t>(stride));
  });
}

void store(Scalar scalar, std::span<const double> values, std::byte* target, std::int64_t stride) {
  if (try_store(scalar, values, target, stride)) return;
  for (const double value : values) encode(scalar, value);  // throws for the one at fault
}

std::vector<std::uint8_t> encode(Scalar scalar, Number value) {
  return visit_scalar(scalar, [=]<class T>(T item) {
    if constexpr (std::is_integral_v<T>) {
      const auto whole = value.whole();
      if (!whole || !std::in_range<T>(*whole)) refuse_value(scalar, value);
      item = static_cast<T>(*whole);
    } else {
      if (unrepresentable<T>(value.real()) != 0) refuse_value(scalar, value);
      item = static_cast<T>(value.real());
    }
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(&item);
    return std::vector<std::uint8_t>(bytes, bytes + sizeof(T));
  });
}

std::vector<std::uint8_t> encode(ElementType type, const Expression& value, const Lookup& lookup) {
  const bool listed = value.kind == Expression::Kind::tuple;
  if (listed && std::ssize(value.arguments) != type.lanes) {
    fail(Exit::usage, "the type {} takes {}, not {}", type.name(),
         counted(static_cast<std::size_t>(type.lanes), "value"), value.arguments.size());
  }
  std::vector<std::uint8_t> bytes;
  for (std::size_t lane = 0; lane < static_cast<std::size_t>(type.lanes); ++lane)
    append(bytes, encode(type.scalar, evaluate(listed ? value.arguments[lane] : value, lookup)));
  bytes.resize(static_cast<std::size_t>(type.bytes()));
  return bytes;
}

}  // namespace cldyno
