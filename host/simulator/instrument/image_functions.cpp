#include "simulator/instrument/image_functions.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

std::string plain_name(const std::string& symbol) {
  const auto start = symbol.find_first_not_of("_Z0123456789");
  return symbol.substr(start, static_cast<std::size_t>(std::atoll(&symbol[2])));
}

ImageFunction function_named(const std::string& name) {
  const std::map<std::string, Scalar> colours{
      {"f", Scalar::f32}, {"h", Scalar::f16}, {"i", Scalar::i32}, {"ui", Scalar::u32}};
  const std::map<std::string, std::size_t> axes{
      {"_width", 0}, {"_dim", 0}, {"_height", 1}, {"_depth", 2}};
  const std::size_t word = name.find("image");
  const std::string ending = word == std::string::npos ? name : name.substr(word + 5);
  if (colours.contains(ending))
    return {name.starts_with("read") ? ImageVerb::read : ImageVerb::write, colours.at(ending)};
  if (axes.contains(ending)) return {ImageVerb::size, Scalar::i32, Scalar::i32, axes.at(ending)};
  if (ending == "_array_size") return {ImageVerb::layers, Scalar::i64};
  fail(Exit::device, "it calls {}, which the simulator does not implement", name);
}

}  // namespace

std::optional<AccessKind> image_access(const std::string& symbol) {
  if (!is_image_function(symbol) || symbol == sampler_maker) return std::nullopt;
  const ImageVerb verb = function_named(plain_name(symbol)).verb;
  if (verb > ImageVerb::write) return std::nullopt;
  return verb == ImageVerb::read ? AccessKind::load : AccessKind::store;
}

std::optional<std::string> image_definition(const LlvmFunction& declared) {
  const std::string& symbol = declared.name;
  const std::string_view result = declared.result.text;
  if (symbol == sampler_maker)
    return fmt::format(
        "define internal {0} @{1}(i32 %bits) {{\n  %sampler = inttoptr i32 %bits to {0}\n  ret {0} "
        "%sampler\n}}",
        result, symbol);
  if (!is_image_function(symbol)) return std::nullopt;

  ImageFunction function = function_named(plain_name(symbol));
  const bool has_sampler = symbol.find("ocl_sampler") != std::string::npos;
  std::vector<std::string> roles{"image", "sampler", "coordinates", "value"};
  if (!has_sampler) std::erase(roles, "sampler");
  if (declared.parameters.size() > roles.size() - (function.verb == ImageVerb::write ? 0 : 1))
    fail(Exit::device, "it uses mipmaps, which the simulator does not implement");
  std::string body;
  for (const char* role : {"coordinates", "value"})
    body += fmt::format(
        "  %{0}.room = alloca <4 x i64>\n  store <4 x i64> zeroinitializer, <4 x i64>* %{0}.room\n "
        " %{0}.word = ptrtoint <4 x i64>* %{0}.room to i64\n",
        role);
  std::vector<std::string> parameters;
  for (std::size_t i = 0; i < declared.parameters.size(); ++i) {
    const LlvmType& type = declared.parameters[i].type;
    parameters.push_back(fmt::format("{} %{}", type.text, roles[i]));
    if (i == (has_sampler ? 2 : 1) && type.kind == LlvmType::Kind::real)
      function.coordinate = Scalar::f32;
    body += fmt::format(fmt::runtime(type.kind == LlvmType::Kind::pointer
                                         ? "  %{0}.word = ptrtoint {1} %{0} to i64\n"
                                         : "  %{0}.at = bitcast <4 x i64>* %{0}.room to "
                                           "{1}*\n  store {1} %{0}, {1}* %{0}.at\n"),
                        roles[i], type.text);
  }
  body += fmt::format(
      "  call void @cldyno_image(i32 {}, i64 %image.word, i64 {}, i64 %coordinates.word, i64 "
      "%value.word)\n",
      function.number(), has_sampler ? "%sampler.word" : "0");
  body += function.verb == ImageVerb::write
              ? "  ret void\n"
              : fmt::format(
                    "  %at = bitcast <4 x i64>* %value.room to {0}*\n  %result = load "
                    "{0}, {0}* %at\n  ret {0} %result\n",
                    result);
  return fmt::format("define internal {} @{}({}) noinline {{\n{}}}", result, symbol,
                     join(parameters), body);
}

}  // namespace cldyno
