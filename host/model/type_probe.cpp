#include "model/type_probe.hpp"

#include <fmt/core.h>

#include "model/element.hpp"
#include "support/text.hpp"

namespace cldyno {

Parameter declared_parameter(const std::string& name, const std::string& type,
                             Parameter::Space space, bool is_const) {
  using Space = Parameter::Space;
  Parameter parameter{trimmed(name), trimmed(type), space, is_const || space == Space::constant};
  if (parameter.type.ends_with('*')) {
    parameter.type = trimmed(parameter.type.substr(0, parameter.type.size() - 1));
  } else if (space != Space::value ||
             contains(words_of("sampler_t queue_t clk_event_t"), parameter.type)) {
    // Images and pipes are in global memory, but they are not pointers.
    parameter.space = Space::opaque;
    return parameter;
  }
  if (parameter.type == "void") parameter.type = "uchar";
  const std::size_t prefix = parameter.type.starts_with("atomic_") ? 7 : 0;
  if (const auto known = parse_element_type(parameter.type.substr(prefix)))
    parameter.type = known->name();
  return parameter;
}

TypeProbe::TypeProbe(const Signature& signature) {
  for (const Entry& entry : signature) {
    for (const Parameter& parameter : entry.parameters) {
      if (parameter.space != Parameter::Space::opaque && !parse_element_type(parameter.type) &&
          !contains(types_, parameter.type))
        types_.push_back(parameter.type);
    }
  }
}

Program TypeProbe::appended_to(Program program) const {
  std::string text = program.source.str() + "\n";
  for (const char* bits : {"16", "64"}) {
    text += fmt::format(
        "#ifdef cl_khr_fp{0}\n#pragma OPENCL EXTENSION cl_khr_fp{0} : enable\n#endif\n", bits);
  }
  text += fmt::format("__constant ulong {}[] = {{\n", array_name);
  for (const std::string& type : types_) {
    text += fmt::format("sizeof({}), 0\n", type);
    int number = 0;
    for (const ElementType known : element_types()) {
      const char* needs = known.scalar == Scalar::f64 ? "defined(cl_khr_fp64)" : "1";
      if (known.scalar == Scalar::f16 && known.lanes > 1) needs = "defined(cl_khr_fp16)";
      text += fmt::format("#if {}\n+ {} * __builtin_types_compatible_p({}, {})\n#endif\n", needs,
                          ++number, type, known.name());
    }
    text += ",\n";
  }
  text += fmt::format(
      "}};\n__kernel void {0}(__global ulong* cldyno_out) {{\n"
      "cldyno_out[get_global_id(0)] = {1}[get_global_id(0)];\n}}\n",
      kernel_name, array_name);
  program.source = text;
  return program;
}

void TypeProbe::apply(std::span<const std::uint64_t> answers, Signature& signature) const {
  const auto known = element_types();
  for (Entry& entry : signature) {
    for (Parameter& parameter : entry.parameters) {
      const auto at =
          2 * static_cast<std::size_t>(std::ranges::find(types_, parameter.type) - types_.begin());
      if (at >= answers.size()) continue;
      if (answers[at + 1] == 0 || answers[at + 1] > known.size()) {
        parameter.struct_bytes = static_cast<std::int64_t>(answers[at]);
      } else {
        parameter.type = known[answers[at + 1] - 1].name();
      }
    }
  }
}

}  // namespace cldyno
