#include "recorder/replacement_rules.hpp"

#include <algorithm>
#include <bit>
#include <filesystem>

namespace cldyno::recorder {
namespace {

constexpr std::array size_members{&Geometry::global, &Geometry::local, &Geometry::offset};

std::optional<Expression> expression_in(const Entries& entries) {
  if (!entries.has("expression")) return std::nullopt;
  return parse_expression(entries.text("expression"));
}

template <class Value>
Value value_at(std::string_view bytes) {
  Value value{};
  std::memcpy(&value, bytes.data(), std::min(sizeof value, bytes.size()));
  return value;
}

Number lane_value(const ValueType& type, std::string_view bytes) {
  if (type.is_real != 0)
    return type.lane_bytes == 4 ? double{value_at<float>(bytes)} : value_at<double>(bytes);
  const std::uint32_t unused = 64 - 8 * type.lane_bytes;
  const std::uint64_t top = value_at<std::uint64_t>(bytes) << unused;
  return type.is_signed != 0 ? Number(static_cast<std::int64_t>(top) >> unused)
                             : Number(top >> unused);
}

template <class Plain>
std::uint64_t hash_of_structs(const Plain* first, std::size_t count) {
  return hash_of({reinterpret_cast<const char*>(first), count * sizeof *first});
}

}  // namespace

Replacement::Replacement(Entries given)
    : settings(std::move(given)),
      index(settings.number("index")),
      kernel(settings.text("kernel")),
      device(settings.text("device")),
      identity_(settings.number("identity")),
      captured_(settings.as_struct<Geometry>("geometry")),
      own_axes_(settings.number("own_axes")) {
  for (const Entries& argument : settings.all("argument")) {
    slots_.push_back({argument.as_struct<ValueType>("type"), argument.has("memory"),
                      argument.has("pinned") ? argument.text("bytes") : ""});
  }
  for (const Entries& parameter : settings.all("parameter")) {
    parameters.push_back(parameter.number("argument"));
    local_bytes_.push_back(expression_in(parameter));
  }
  for (const Entries& condition : settings.all("condition"))
    conditions_.push_back(parse_expression(condition.text("expression")));
  for (const Entries& own : settings.all("sizes")) {
    Sizes& sizes = sizes_.at(own.number("member")).emplace(Sizes{{}, own.has("pinned")});
    for (const Entries& axis : own.all("axis")) sizes.axes.push_back(expression_in(axis));
  }
}

// The same source and options can reach other files, from another folder or on another day.
bool Replacement::is_for(TrackedProgram& program) const {
  if (identity_ != program.identity || program.varies_by_device) return false;
  {
    const Lock lock;
    if (program.has_includes_of.contains(this)) return program.has_includes_of.at(this);
  }
  const bool same = std::ranges::all_of(settings.all("include"), [&](const Entries& include) {
    return hash_of(get_file(std::filesystem::path(program.folder) / include.text("path"))) ==
           include.number("hash");
  });
  const Lock lock;
  return program.has_includes_of[this] = same;
}

bool Replacement::knows_memory(const std::vector<KernelArgument>& arguments,
                               const LaunchMemory& memory) const {
  for (std::size_t i = 0; i < std::min(slots_.size(), arguments.size()); ++i) {
    if (slots_[i].takes_memory && arguments[i].as_handle() != nullptr &&
        memory.arguments[i].region == 0)
      return false;
  }
  return true;
}

// In an expression, v3 is the value of argument 3, and b3 is the size of its memory.
Lookup Replacement::lookup_in(const std::vector<KernelArgument>& arguments,
                              const LaunchMemory& memory) const {
  return [&](const std::string& name) -> std::optional<Number> {
    const std::size_t place = std::stoul(name.substr(1));
    if (name.starts_with('b')) return memory.arguments.at(place).bytes;
    return lane_value(slots_.at(place).type, arguments.at(place).bytes);
  };
}

std::optional<Geometry> Replacement::own_geometry(const Geometry& given,
                                                  const Lookup& lookup) const {
  if (own_axes_ == 0) return given;
  if (given.axes != captured_.axes) return std::nullopt;
  Geometry own = given;
  own.axes = own_axes_;
  for (std::size_t i = 0; i < sizes_.size(); ++i) {
    const auto member = size_members.at(i);
    const std::optional<Sizes>& sizes = sizes_.at(i);
    if (!sizes) continue;
    if (sizes->is_pinned && given.*member != captured_.*member) return std::nullopt;
    own.*member = {};
    for (std::size_t axis = 0; axis < sizes->axes.size(); ++axis) {
      const std::optional<Expression>& size = sizes->axes[axis];
      const std::int64_t value = size ? evaluate(*size, lookup).integer()
                                      : static_cast<std::int64_t>((given.*member).at(axis));
      if (value < 0) return std::nullopt;
      (own.*member).at(axis) = static_cast<std::uint64_t>(value);
    }
  }
  for (std::size_t axis = 0; axis < own.axes; ++axis) {
    const std::uint64_t local = own.local[0] != 0 ? own.local.at(axis) : 1;
    if (own.global.at(axis) == 0 || local == 0 || own.global.at(axis) % local != 0)
      return std::nullopt;
  }
  return own;
}

std::optional<TwinLaunch> Replacement::launch_for(const std::vector<KernelArgument>& arguments,
                                                  const LaunchMemory& memory,
                                                  const Geometry& geometry) const {
  if (arguments.size() != slots_.size()) return std::nullopt;
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (!slots_[i].pinned.empty() && slots_[i].pinned != arguments[i].bytes) return std::nullopt;
  }
  const Lookup lookup = lookup_in(arguments, memory);
  try {
    const auto holds = [&](const Expression& each) { return evaluate(each, lookup).real() != 0; };
    if (!std::ranges::all_of(conditions_, holds)) return std::nullopt;
    const auto own = own_geometry(geometry, lookup);
    if (!own) return std::nullopt;
    TwinLaunch twin{*own, {}};
    for (const auto& bytes : local_bytes_) {
      const std::int64_t size = bytes ? evaluate(*bytes, lookup).integer() : 0;
      if (bytes && size <= 0) return std::nullopt;
      twin.local_bytes.push_back(static_cast<std::size_t>(size));
    }
    return twin;
  } catch (const std::exception&) {
    return std::nullopt;  // an expression has no value here, as after a division by zero
  }
}

LaunchKind Replacement::kind_of(const std::vector<KernelArgument>& arguments,
                                const std::vector<ArgumentShape>& shapes,
                                const Geometry& geometry) const {
  LaunchKind kind{
      mixed(hash_of_structs(&geometry, 1), hash_of_structs(shapes.data(), shapes.size())), {}};
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const ValueType& type = slots_[i].type;
    const std::string_view bytes = arguments[i].bytes;
    for (std::size_t at = 0; at < std::min(std::size_t{type.lanes} * type.lane_bytes, bytes.size());
         at += type.lane_bytes) {
      const Number value = lane_value(type, bytes.substr(at));
      kind.words.push_back(
          {value.is_integer() ? value.integer() : std::bit_cast<std::int64_t>(value.real()),
           !value.is_integer()});
    }
  }
  return kind;
}

Trust Replacement::first_trust() const {
  std::vector<KernelArgument> arguments;
  std::vector<ArgumentShape> shapes;
  for (const Entries& argument : settings.all("argument")) {
    arguments.push_back({.bytes = argument.text("bytes")});
    shapes.push_back(argument.as_struct<ArgumentShape>("shape"));
  }
  const auto extra = settings.as_structs<std::uint64_t>("extra_launches");
  CheckSchedule schedule{settings.as_struct<double>("spacing"),
                         settings.number("last_launch"),
                         {extra.begin(), extra.end()}};
  if (settings.has("inputs")) schedule.captured_inputs = settings.number("inputs");
  std::optional<Mark> captured;
  if (settings.has("verified")) captured = kind_of(arguments, shapes, captured_).exact();
  return {settings.as_structs<Mark>("passed"), captured, schedule};
}

const std::vector<Replacement>& replacements() {
  static const auto* const all =
      new std::vector<Replacement>(settings().replacements.begin(), settings().replacements.end());
  return *all;
}

}  // namespace cldyno::recorder
