#include "features/record/capture_arguments.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "data/npy.hpp"
#include "planner/arguments/arguments.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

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

// Returns a number that is read back as exactly these bytes, or nothing if there is none.
std::optional<std::string> exact_number(Scalar scalar, const char* bytes) {
  return visit_scalar(scalar, [&]<class T>(T value) -> std::optional<std::string> {
    std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
    if constexpr (std::is_integral_v<T>) {
      if (std::cmp_equal(value, INT64_MIN)) return std::nullopt;
      return std::to_string(value);
    } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
      if (!std::isnormal(value) && (value != 0 || std::signbit(value))) return std::nullopt;
      std::string text = fmt::format("{}", value);
      if (static_cast<T>(std::strtod(text.c_str(), nullptr)) != value)
        text = fmt::format("{}", static_cast<double>(value));
      return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
    } else {
      return std::nullopt;
    }
  });
}

std::optional<std::string> exact_value(const Parameter& parameter, const std::string& bytes) {
  const auto type = parse_element_type(parameter.type);
  // A list cannot hold the largest unsigned numbers.
  if (!type || std::ssize(bytes) != type->bytes() ||
      (type->lanes > 1 && type->scalar == Scalar::u64))
    return std::nullopt;
  std::vector<std::string> lanes;
  for (std::int64_t lane = 0; lane < type->lanes; ++lane) {
    const auto text = exact_number(type->scalar, bytes.data() + lane * size_of(type->scalar));
    if (!text) return std::nullopt;
    lanes.push_back(*text);
  }
  return lanes.size() == 1 ? lanes.front() : "(" + join(lanes) + ")";
}

std::int64_t element_bytes(const Parameter& parameter) {
  const auto type = parse_element_type(parameter.type);
  return std::max<std::int64_t>(1, type ? type->bytes() : parameter.struct_bytes);
}

class ArgumentWriter {
 public:
  ArgumentWriter(const RawLaunch& launch, const Entry& entry, const ProgramCode& code,
                 std::filesystem::path folder, Experiment& experiment)
      : launch_(launch),
        arguments_(launch.entries.all("argument")),
        parameters_(entry.parameters),
        code_(code),
        folder_(std::move(folder)),
        experiment_(experiment) {}

  std::vector<std::string> write() {
    if (arguments_.size() != parameters_.size())
      fail(Exit::usage, "it was given {} arguments, but its source has {} when cldyno builds it",
           arguments_.size(), parameters_.size());
    std::filesystem::create_directories(folder_);
    std::ranges::for_each(parameters_, check_bindable);
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (!is_in_memory(i)) bind(i, value_of(parameters_[i], arguments_[i]));
    }
    const auto regions = launch_.entries.all("region");
    for (std::size_t i = 0; i < regions.size(); ++i) bind_region(i, regions[i]);
    VerifySpec& verify = experiment_.workload_overrides.verify;
    if (verify.expect.empty()) {
      remarks_.push_back(
          fmt::format("this launch changed no memory, so there is nothing to verify; capture "
                      "another, as in {}:{}",
                      launch_.entries.text("kernel"), launch_.entries.number("number") + 1));
    }
    verify.outputs = keys_of(verify.expect);
    return remarks_;
  }

 private:
  [[nodiscard]] bool is_in_memory(std::size_t index) const {
    return parameters_[index].takes_buffer() && arguments_[index].has("region");
  }

  void bind(std::size_t index, const Value& value) {
    experiment_.axes.bindings.push_back({parameters_[index].name, {value}});
  }

  Value value_of(const Parameter& parameter, const recorder::Entries& argument) {
    const std::string& name = parameter.name;
    const std::string bytes = argument.text("bytes");
    if (parameter.space == Parameter::Space::local) {
      const std::int64_t each = element_bytes(parameter);
      return {fmt::format("local:{}",
                          (static_cast<std::int64_t>(argument.number("extent")) + each - 1) / each),
              name};
    }
    if (parameter.is_sampler()) return {"sampler:" + argument.text("sampler"), name};
    if (parameter.takes_buffer()) {
      if (bytes.find_first_not_of('\0') == std::string::npos) return {"null", name};
      fail(Exit::usage,
           "{} was made by an extension, such as sharing with OpenGL, and cldyno cannot read it",
           name);
    }
    if (const auto text = exact_value(parameter, bytes)) return {*text, name};
    return store(name + ".raw", {}, bytes, bytes.size());
  }

  // The data is padded with zeros to `size`, since a buffer need not hold whole elements.
  Value store(const std::string& name, const std::string& header, std::string_view data,
              std::size_t size) {
    OutputFile file(folder_ / name);
    file.write(header);
    file.write(data);
    file.write(std::string(size - data.size(), '\0'));
    file.commit();
    return Value::of_file(folder_ / name, name);
  }

  // The first argument that starts a region names it, and the others are aliases.
  void bind_region(std::size_t region, const recorder::Entries& description) {
    std::vector<std::size_t> users;
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (is_in_memory(i) && arguments_[i].number("region") == region) users.push_back(i);
    }
    if (users.empty()) return;
    std::ranges::stable_sort(users, {},
                             [&](std::size_t i) { return arguments_[i].number("offset"); });
    const Parameter& owner = parameters_[users.front()];
    const std::string_view before = launch_.before.at(region);
    const std::string_view after = launch_.after.at(region);
    const bool changed = before != after;

    const FileForm form = owner.is_image() ? image_form(owner, description)
                                           : buffer_form(owner, changed ? before : "", after);
    const std::size_t size = (before.size() + form.unit - 1) / form.unit * form.unit;
    const std::string ending = form.header.empty() ? ".raw" : ".npy";
    bind(users.front(), store(owner.name + ending, form.header, before, size));
    if (changed)
      experiment_.workload_overrides.verify.expect[owner.name] =
          store(owner.name + ".expected" + ending, form.header, after, size);
    for (const std::size_t user : std::span(users).subspan(1)) {
      const std::size_t offset = arguments_[user].number("offset");
      if (offset % form.unit != 0)
        fail(Exit::usage, "{} starts within an element of {}, which a workload cannot express",
             parameters_[user].name, owner.name);
      bind(user,
           {"alias:" + owner.name + (offset != 0 ? fmt::format("+{}", offset / form.unit) : ""),
            parameters_[user].name});
    }
  }

  struct FileForm {
    std::string header;  // of an .npy file; empty for a raw one
    std::size_t unit;    // the bytes of one element
  };

  FileForm buffer_form(const Parameter& parameter, std::string_view before,
                       std::string_view after) {
    auto type = parse_element_type(parameter.type);
    if (const auto real =
            parameter.points_to_bytes() ? reals_in_bytes(before, after, code_) : std::nullopt) {
      type = {*real};
      experiment_.kernel_overrides.types[parameter.name] = {type->name(), parameter.name};
      remarks_.push_back(
          fmt::format("{} points to bytes, and is taken to hold {}", parameter.name, type->name()));
    }
    const std::int64_t unit = type ? type->bytes() : element_bytes(parameter);
    // Structs and three lanes have padding, which only a raw file keeps.
    if (!type || type->lanes == 3) return {{}, static_cast<std::size_t>(unit)};
    Shape shape{(std::ssize(after) + unit - 1) / unit};
    if (type->lanes > 1) shape.push_back(type->lanes);
    return {npy_header(type->scalar, shape), static_cast<std::size_t>(unit)};
  }

  FileForm image_form(const Parameter& parameter, const recorder::Entries& image) {
    const auto format = ImageFormat::with_codes(image.number("order"), image.number("type"));
    if (!format)
      fail(Exit::usage, "{} has the channel order {:#x} and type {:#x}, which cldyno does not know",
           parameter.name, image.number("order"), image.number("type"));
    experiment_.kernel_overrides.images[parameter.name] = *format;
    const auto pixels = image.as_struct<std::array<std::int64_t, 3>>("pixels");
    const auto rank = static_cast<std::ptrdiff_t>(rank_of(image_kind_of(parameter.type)));
    Shape shape(pixels.rend() - rank, pixels.rend());
    const ElementType element = format->element();
    if (element.lanes > 1) shape.push_back(element.lanes);
    return {npy_header(element.scalar, shape), 1};
  }

  const RawLaunch& launch_;
  const std::vector<recorder::Entries> arguments_;
  const std::vector<Parameter>& parameters_;
  const ProgramCode& code_;
  std::filesystem::path folder_;
  Experiment& experiment_;
  std::vector<std::string> remarks_;
};

}  // namespace

std::vector<std::string> bind_captured_arguments(const RawLaunch& launch, const Entry& entry,
                                                 const ProgramCode& code,
                                                 const std::filesystem::path& folder,
                                                 Experiment& experiment) {
  return ArgumentWriter(launch, entry, code, folder, experiment).write();
}

std::optional<Scalar> reals_in_bytes(std::string_view before, std::string_view after,
                                     const ProgramCode& code) {
  if (code.names_type("float") && holds_reals<float>(before, after)) return Scalar::f32;
  if (code.names_type("double") && holds_reals<double>(before, after)) return Scalar::f64;
  return std::nullopt;
}

}  // namespace cldyno
