#include "planner/byte_views.hpp"

#include "data/array_file.hpp"
#include "data/fill.hpp"
#include "support/text.hpp"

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

}  // namespace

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
