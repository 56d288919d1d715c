#include "planner/standalone_image.hpp"

#include <array>

#include "data/array_file.hpp"
#include "planner/buffers.hpp"
#include "planner/image_files.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

const std::string* shaped_file(const std::string& name, const Configuration& configuration) {
  const auto bound = configuration.bindings.find(name);
  const std::string* path = bound != configuration.bindings.end() ? bound->second.file() : nullptr;
  return path != nullptr && !is_raw(*path) ? path : nullptr;
}

}  // namespace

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
    for (const std::int64_t length : pixel_shape(*path, rank))
      spec.shape.emplace_back(Number(length), spec.fill.origin());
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

}  // namespace cldyno
