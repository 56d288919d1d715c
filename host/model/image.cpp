#include "model/image.hpp"

#include <array>
#include <limits>
#include <map>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// These are in the order of ImageKind.
constexpr std::array<std::string_view, 7> image_types{
    "pointer",   "image1d_t",       "image1d_buffer_t", "image1d_array_t",
    "image2d_t", "image2d_array_t", "image3d_t"};

const std::map<std::string, std::string>& channel_orders() {
  static const std::map<std::string, std::string> orders{
      {"r", "r"},        {"a", "a"},         {"rg", "rg"},       {"ra", "ra"},
      {"rgb", "rgb"},    {"rgba", "rgba"},   {"bgra", "bgra"},   {"argb", "argb"},
      {"abgr", "abgr"},  {"intensity", "r"}, {"luminance", "r"}, {"depth", "r"},
      {"rx", "r"},       {"rgx", "rg"},      {"rgbx", "rgba"},   {"srgb", "rgb"},
      {"srgbx", "rgba"}, {"srgba", "rgba"},  {"sbgra", "bgra"}};
  return orders;
}

// The first type of each scalar is the usual one.
struct ChannelType {
  std::string name;
  Scalar scalar;
  Shape bits{};  // of a packed type's channels, from the highest
};

const std::vector<ChannelType>& channel_types() {
  static const std::vector<ChannelType> types{{"unorm_int8", Scalar::u8},
                                              {"unorm_int16", Scalar::u16},
                                              {"snorm_int8", Scalar::i8},
                                              {"snorm_int16", Scalar::i16},
                                              {"signed_int8", Scalar::i8},
                                              {"signed_int16", Scalar::i16},
                                              {"signed_int32", Scalar::i32},
                                              {"unsigned_int8", Scalar::u8},
                                              {"unsigned_int16", Scalar::u16},
                                              {"unsigned_int32", Scalar::u32},
                                              {"half_float", Scalar::f16},
                                              {"float", Scalar::f32},
                                              {"unorm_short_565", Scalar::u16, {5, 6, 5}},
                                              {"unorm_short_555", Scalar::u16, {5, 5, 5}},
                                              {"unorm_int_101010", Scalar::u32, {10, 10, 10}},
                                              {"unorm_int_101010_2", Scalar::u32, {10, 10, 10, 2}}};
  return types;
}

// The specification numbers these in a row. An empty name is a value that cldyno has no use for.
constexpr std::uint32_t first_order_code = 0x10B0;
constexpr std::array<std::string_view, 20> orders_by_code{
    "r",  "a",   "rg",   "ra",    "rgb", "rgba", "bgra",  "argb",  "intensity", "luminance",
    "rx", "rgx", "rgbx", "depth", "",    "srgb", "srgbx", "srgba", "sbgra",     "abgr"};
constexpr std::uint32_t first_type_code = 0x10D0;
constexpr std::array<std::string_view, 17> types_by_code{"snorm_int8",
                                                         "snorm_int16",
                                                         "unorm_int8",
                                                         "unorm_int16",
                                                         "unorm_short_565",
                                                         "unorm_short_555",
                                                         "unorm_int_101010",
                                                         "signed_int8",
                                                         "signed_int16",
                                                         "signed_int32",
                                                         "unsigned_int8",
                                                         "unsigned_int16",
                                                         "unsigned_int32",
                                                         "half_float",
                                                         "float",
                                                         "",
                                                         "unorm_int_101010_2"};

}  // namespace

std::optional<ImageFormat> ImageFormat::with_codes(std::uint64_t order, std::uint64_t type) {
  order -= first_order_code;
  type -= first_type_code;
  if (order >= orders_by_code.size() || type >= types_by_code.size() ||
      orders_by_code.at(order).empty() || types_by_code.at(type).empty())
    return std::nullopt;
  return ImageFormat{std::string(orders_by_code.at(order)), std::string(types_by_code.at(type))};
}

std::uint32_t ImageFormat::order_code() const {
  return first_order_code + static_cast<std::uint32_t>(std::ranges::find(orders_by_code, order) -
                                                       orders_by_code.begin());
}

std::uint32_t ImageFormat::type_code() const {
  return first_type_code +
         static_cast<std::uint32_t>(std::ranges::find(types_by_code, type) - types_by_code.begin());
}

ImageKind image_kind_of(std::string_view type) {
  if (type == "image2d_depth_t") return ImageKind::plane;
  if (type == "image2d_array_depth_t") return ImageKind::plane_array;
  const auto* found = std::ranges::find(image_types, type);
  return found == image_types.end() ? ImageKind::none
                                    : static_cast<ImageKind>(found - image_types.begin());
}

std::string name_of(ImageKind kind) {
  return std::string(image_types.at(static_cast<std::size_t>(kind)));
}

std::size_t rank_of(ImageKind kind) {
  if (kind <= ImageKind::line_buffer) return 1;
  return kind <= ImageKind::plane ? 2 : 3;
}

ImageFormat ImageFormat::parse(const std::string& text) {
  auto words = split_list(lowercase(text));
  if (words.size() != 2)
    fail(Exit::usage,
         "'{}' is no image format; give a channel order and a type, as in rgba,unorm_int8", text);
  for (std::string& word : words) word.erase(0, word.starts_with("cl_") ? 3 : 0);
  if (!channel_orders().contains(words[0]))
    fail(Exit::usage, "there is no channel order '{}'{}", words[0],
         suggestion(words[0], keys_of(channel_orders())));
  if (find_named(channel_types(), words[1]) == nullptr)
    fail(Exit::usage, "there is no channel type '{}'{}", words[1],
         suggestion(words[1], names_of(channel_types())));
  return {words[0], words[1]};
}

ImageFormat ImageFormat::usual_for(ElementType type) {
  const std::map<Scalar, Scalar> narrowed{
      {Scalar::f64, Scalar::f32}, {Scalar::i64, Scalar::i32}, {Scalar::u64, Scalar::u32}};
  const Scalar scalar = narrowed.contains(type.scalar) ? narrowed.at(type.scalar) : type.scalar;
  return {std::string("rgba").substr(0, type.lanes < 3 ? static_cast<std::size_t>(type.lanes) : 4),
          std::ranges::find(channel_types(), scalar, &ChannelType::scalar)->name};
}

ElementType ImageFormat::element() const {
  const ChannelType& channel = *find_named(channel_types(), type);
  return {channel.scalar, channel.bits.empty() ? std::ssize(channels()) : 1};
}

std::string ImageFormat::channels() const { return channel_orders().at(order); }

std::vector<Field> ImageFormat::packed_channels() const {
  const ChannelType& channel = *find_named(channel_types(), type);
  std::vector<Field> fields;
  for (const std::int64_t bits : channel.bits) {
    for (Field& higher : fields) higher.first_bit += bits;
    fields.push_back(Field::declared({"rgba"[fields.size()]}, {channel.scalar}, 0, {}));
    fields.back().bits = bits;
  }
  return fields;
}

double full_scale(Scalar scalar) {
  return visit_scalar(
      scalar, []<class T>(T) { return static_cast<double>(std::numeric_limits<T>::max()); });
}

ImageSampler ImageSampler::parse(const std::string& text) {
  const std::vector<std::vector<std::string>> groups{
      {"none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"},
      {"nearest", "linear"},
      {"unnormalized", "normalized"}};
  std::vector<std::string> known;
  for (const auto& group : groups) append(known, group);
  std::string spaced = lowercase(text);
  std::ranges::replace(spaced, '+', ' ');
  std::array<std::optional<std::size_t>, 3> chosen;
  for (std::string word : words_of(spaced)) {
    if (word.ends_with("normalised")) word[word.size() - 3] = 'z';
    if (!contains(known, word))
      fail(Exit::usage, "a sampler has no mode '{}'{}", word, suggestion(word, known));
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (!contains(groups[i], word)) continue;
      if (const auto earlier = chosen.at(i))
        fail(Exit::usage, "a sampler cannot be both {} and {}; keep one", groups[i][*earlier],
             word);
      chosen.at(i) = std::ranges::find(groups[i], word) - groups[i].begin();
    }
  }
  const std::size_t mode = chosen[0].value_or(1);
  const ImageSampler sampler{static_cast<Addressing>(mode), chosen[1] == 1, chosen[2] == 1};
  if (sampler.addressing >= Addressing::repeat && !sampler.normalised)
    fail(Exit::usage,
         "OpenCL allows {} only with normalized coordinates; add +normalized, or use clamp_to_edge",
         groups[0][mode]);
  return sampler;
}

std::uint32_t ImageSampler::bits() const {
  return 2 * static_cast<std::uint32_t>(addressing) + (linear ? 0x20 : 0x10) + (normalised ? 1 : 0);
}

}  // namespace cldyno
