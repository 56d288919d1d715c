#include "planner/standalone/guessed_buffers.hpp"

#include <array>

#include "data/array_file.hpp"
#include "data/fill.hpp"
#include "planner/problem/buffers.hpp"
#include "planner/problem/input_files.hpp"
#include "support/text.hpp"
#include "workload/kernel_file.hpp"

namespace cldyno {
namespace {

const std::string* typed_file(const Bindings& files, const std::string& name) {
  const auto found = files.find(name);
  const std::string* path = found != files.end() ? found->second.file() : nullptr;
  return path != nullptr && size_of(open_array(*path).scalar) > 1 ? path : nullptr;
}

// NumPy computes in double precision unless it is told otherwise.
Scalar likely_type(Scalar in_file, const ProgramCode& code) {
  const bool only_floats = !code.names_type("double") && code.names_type("float");
  return in_file == Scalar::f64 && only_floats ? Scalar::f32 : in_file;
}

bool fits_bytes(const std::string& path, const Parameter& parameter) {
  const Shape flat{count_of(open_array(path).shape)};
  const Scalar byte = parameter.type == "char" ? Scalar::i8 : Scalar::u8;
  try {
    fill_dense({{parameter.name, {byte}, make_layout(flat), {{}, path, flat, true}}},
               parameter.name, byte);
    return true;
  } catch (const Error&) {
    return false;
  }
}

const std::string* shaped_file(const std::string& name, const Configuration& configuration) {
  const auto bound = configuration.bindings.find(name);
  const std::string* path = bound != configuration.bindings.end() ? bound->second.file() : nullptr;
  return path != nullptr && !is_raw(*path) ? path : nullptr;
}

// Returns the shape of the elements in a file, on its own axes where those can be kept.
Shape shape_in_file(const BufferSpec& spec, const Parameter& parameter, std::int64_t per_struct,
                    const std::string& path) {
  if (reads_pixels(spec, path)) return pixel_shape(path, 2);
  const ArrayView& view = open_array(path);
  Shape shape = view.shape;
  if (!view.fields.empty()) return {shape.front()};
  if (spec.sized_by_kernel && is_real(view.scalar) && (shape.empty() || shape.back() != per_struct))
    fail(Exit::usage,
         "{0} holds {1} values, and no records; give --type {2}={1} if each {3} is made of them, "
         "or save a record array",
         path, name_of(view.scalar), spec.name, parameter.type);
  const std::int64_t lanes = spec.type.lanes;
  if (!view.raw && per_struct == 1 && (lanes == 1 || (shape.size() > 1 && shape.back() == lanes))) {
    if (lanes > 1) shape.pop_back();
    if (!shape.empty() && shape.size() <= 3) return shape;
  }
  const std::int64_t total = count_of(view.shape);
  const std::int64_t each = per_struct * (view.raw ? spec.type.bytes() : lanes);
  if (total == 0 || total % each != 0 ||
      (!view.raw && lanes == 3 && view.shape.size() > 1 && view.shape.back() != 3)) {
    fail(Exit::usage, "{} has {} {}, which does not divide into elements of {}: a {} has {}; {}",
         path, view.raw ? std::to_string(total) : to_text(view.shape),
         view.raw ? "bytes" : "values", spec.name, parameter.type, each,
         lanes == 3 && !view.raw && !view.shape.empty() && view.shape.back() == 4
             ? "drop the padding, as in array[..., :3]"
             : "check the file's type and length");
  }
  return {total / each};
}

// Returns float for a pointer to arrays, whose type reads like "const __global float[3]".
std::optional<ElementType> array_element(const Parameter& parameter) {
  auto words = words_of(parameter.type.substr(0, parameter.type.find('[')));
  std::erase_if(words, [](const std::string& word) {
    return mentions("const volatile __global __constant", word);
  });
  return contains(parameter.type, '[') ? parse_element_type(join(words, " ")) : std::nullopt;
}

// Sets the buffer's type, and returns how many of its elements make one of the argument's.
std::int64_t choose_type(const Parameter& parameter, const Kernel& kernel, BufferSpec& spec) {
  const auto declared = parse_element_type(parameter.type);
  const auto in_array = array_element(parameter);
  const auto chosen = kernel.types.find(spec.name);
  spec.type = chosen != kernel.types.end()
                  ? element_type(chosen->second)
                  : declared.value_or(in_array.value_or(ElementType{Scalar::u8}));
  if (declared) return 1;
  spec.sized_by_kernel = chosen == kernel.types.end() && !in_array;
  if (parameter.struct_bytes == 0) {
    fail(Exit::device,
         "the size of {}, to which {} points, is not known; give --source, or its type in "
         "--arguments",
         parameter.type, spec.name);
  }
  if (parameter.struct_bytes % spec.type.bytes() != 0) {
    fail(Exit::usage, "a {} has {} bytes, so it is not made of {}; choose another --type",
         parameter.type, parameter.struct_bytes, spec.type.name());
  }
  if (!in_array) spec.record = parameter.type;
  return parameter.struct_bytes / spec.type.bytes();
}

}  // namespace

BufferSpec standalone_buffer(const std::string& name, const Parameter& parameter,
                             const Configuration& configuration, const std::vector<Value>& global,
                             std::optional<Scalar> viewed_as, std::vector<std::string>& notices) {
  BufferSpec spec;
  spec.name = name;
  const std::int64_t per_struct = choose_type(parameter, configuration.kernel, spec);
  if (viewed_as) spec.type = {*viewed_as};
  if (configuration.kernel.images.contains(name)) {
    spec.format = configuration.kernel.images.at(name);
    spec.type = spec.format->element();
  }
  const bool bound = configuration.bindings.contains(name);
  spec.fill = bound ? configuration.bindings.at(name) : Value{"random", name};
  if (const auto local = spec.fill.local_count())
    fail_at(spec.fill.origin(), "{0} is no __local argument; fill it, as in {0}=zeros:{1}", name,
            local->spelling());
  if (const std::string* path = spec.fill.file()) {
    spec.shape = as_values(shape_in_file(spec, parameter, per_struct, *path), spec.fill.origin());
  } else if (const auto count = spec.fill.count()) {
    spec.shape = lengths_in(*count);
    if (spec.shape.size() > 3) fail_at(spec.fill.origin(), "a size has at most three values");
  } else {
    spec.assumed = true;
    const std::string element = parameter.struct_bytes == 0 ? spec.type.name() : parameter.type;
    spec.shape.assign(global.rbegin(), global.rend());
    const std::string by_field = parameter.fields.empty()
                                     ? ""
                                     : fmt::format("; '{}={{{}=random,...}}' fills it by field",
                                                   name, parameter.fields.front().name);
    notices.push_back(
        bound
            ? fmt::format("{} has no count, so it gets one {} for each work-item", name, element)
            : fmt::format(
                  "{} is not bound, so it gets one {} for each work-item, seeded from {}{}", name,
                  element, to_text(random_fill(spec.type, !spec.record.empty(), spec.format)),
                  spec.record.empty() || spec.type.bytes() > 1 ? "" : " in each byte" + by_field));
  }
  if (spec.record.empty() && per_struct == 1) return spec;
  for (; spec.shape.size() > 1; spec.shape.pop_back())
    spec.shape.front() = {
        Expression{Expression::Kind::call,
                   {},
                   "*",
                   {spec.shape.front().expression(), spec.shape.back().expression()}},
        spec.shape.front().origin()};
  spec.shape.emplace_back(Number(spec.sized_by_kernel ? 1 : per_struct), spec.fill.origin());
  return spec;
}

std::optional<ImageFormat> given_format(const std::string& name, const Parameter& parameter,
                                        const Configuration& configuration) {
  if (configuration.kernel.images.contains(name)) return configuration.kernel.images.at(name);
  const std::string* path = shaped_file(name, configuration);
  if (path == nullptr) return std::nullopt;
  return format_in_file(*path, rank_of(image_kind_of(parameter.type)));
}

BufferSpec standalone_image(const std::string& name, const Parameter& parameter,
                            const Configuration& configuration, const std::vector<Value>& global,
                            const std::optional<ImageFormat>& usual, Notices& notices) {
  const std::size_t rank = rank_of(image_kind_of(parameter.type));
  BufferSpec spec;
  spec.name = name;
  spec.fill = configuration.bindings.contains(name) ? configuration.bindings.at(name)
                                                    : Value{"random", name};
  if (const std::string* path = shaped_file(name, configuration)) {
    spec.shape = as_values(pixel_shape(*path, rank), spec.fill.origin());
  } else if (const auto count = spec.fill.count()) {
    spec.shape = lengths_in(*count);
    if (spec.shape.size() != rank)
      fail_at(spec.fill.origin(), "{0} is an {1}, so its size has {2}; write '{0}={3}:{4}'", name,
              parameter.type, counted(rank, "value"), spec.fill.without_count().spelling(),
              std::array{"w", "(w,h)", "(w,h,d)"}.at(rank - 1));
  } else {
    spec.assumed = true;
    spec.shape = global;
    spec.shape.resize(rank, {Number(1), name});
    std::ranges::reverse(spec.shape);
  }
  const auto given = given_format(name, parameter, configuration);
  ImageFormat format = given.value_or(usual.value_or(ImageFormat()));
  if (parameter.type.ends_with("depth_t") && !configuration.kernel.images.contains(name))
    format.order = "depth";
  spec.format = format;
  spec.type = format.element();

  std::vector<std::string> assumptions;
  if (spec.assumed) assumptions.emplace_back("a pixel for each work-item");
  if (!given) assumptions.push_back("the format " + format.text());
  if (!configuration.bindings.contains(name))
    assumptions.push_back("values from " + to_text(random_fill(spec.type, false, format)));
  if (!assumptions.empty())
    notices.push_back(fmt::format("the image {} gets {}", name, join(assumptions)));
  return spec;
}

// NumPy readily turns bytes into wider types. So an array whose values are all bytes is converted
// instead, if the code never names its type, or if it is only expected and no input is viewed.
std::map<std::string, Scalar> implied_types(const Configuration& configuration,
                                            const std::vector<Parameter>& parameters,
                                            const ProgramCode& code, Notices& notices) {
  std::map<std::string, Scalar> types;
  for (const Bindings* files : {&configuration.bindings, &configuration.workload->verify.expect}) {
    const bool likely =
        files == &configuration.bindings || !types.empty() || !configuration.kernel.types.empty();
    for (const Parameter& parameter : parameters) {
      const std::string& name = parameter.name;
      const std::string* path = parameter.takes_buffer() && parameter.points_to_bytes()
                                    ? typed_file(*files, name)
                                    : nullptr;
      if (path == nullptr || types.contains(name) || configuration.kernel.types.contains(name))
        continue;
      const Scalar in_file = open_array(*path).scalar;
      const std::string word = name_of(in_file).substr(name_of(in_file).starts_with('u') ? 1 : 0);
      const bool is_named = likely && code.names_type(word);
      if (!is_named && fits_bytes(*path, parameter)) continue;
      const Scalar type = types[name] = likely_type(in_file, code);
      notices.push_back(
          fmt::format("{0} is filled, counted and compared as {1}, to suit {2}; --type {0}=TYPE "
                      "chooses another type",
                      name, name_of(type), *path));
    }
  }
  return types;
}

}  // namespace cldyno
