#include "model/extensions.hpp"

#include <array>
#include <regex>

#include "model/build_options.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {

void refuse_missing_extension(const std::string& path, const std::string& log,
                              const std::string& device_name,
                              const std::vector<std::string>& features) {
  struct Need {
    const char *feature, *extension, *symptom;
  };
  // Compilers quote the types and the functions that they do not know.
  constexpr std::array<Need, 4> needs{
      {{"half", "cl_khr_fp16", R"(cl_khr_fp16|'(\w+ )*(convert_|as_)?half\d*(_rt.)?[' ])"},
       {"double", "cl_khr_fp64", R"(cl_khr_fp64|'(\w+ )*(convert_|as_)?double\d*(_rt.)?[' ])"},
       {"sub-groups", "cl_intel_subgroups", "intel_sub_group"},
       {"sub-groups", "cl_khr_subgroups",
        R"(cl_khr_subgroups|('|_Z\d+)(get_\w*sub_group(s|_size|_id|_local_id)|sub_group_(barrier|all|any|broadcast|reduce_|scan_|shuffle|ballot|elect|non_uniform)))"}}};
  const std::regex is_error("error|fatal|symbol", std::regex::icase);
  for (std::string line : lines_of(log)) {
    line.resize(std::min<std::size_t>(line.size(), 1000));
    if (line.find("warning") != std::string::npos || !std::regex_search(line, is_error)) continue;
    for (const auto& [feature, extension, symptom] : needs) {
      if (contains(features, feature) || !std::regex_search(line, std::regex(symptom))) continue;
      fail(Exit::device,
           "{} needs {}, which {} lacks; use a device that lists '{}' in `cldyno devices`", path,
           extension, device_name, feature);
    }
  }
}

void refuse_old_language(const Program& program, const std::string& log,
                         const std::string& language, const std::vector<std::string>& features) {
  if (language.empty() || !language_of(program.options).empty()) return;
  const std::regex symptom(fmt::format(
      R"(error[^']*'((work_group{})_(barrier|all|any|broadcast|reduce_\w+|scan_\w+)|atomic_\w+_explicit|atomic_(u?int|u?long|flag|load|store|fetch_\w+)|memory_(order|scope)_\w+|to_(global|local|private)|get_(enqueued_local_size|\w+_linear_id{}))')",
      contains(features, "sub-groups") ? "|sub_group" : "",
      contains(features, "sub-groups") ? "|\\w*sub_group\\w*" : ""));
  for (std::string line : lines_of(log)) {
    line.resize(std::min<std::size_t>(line.size(), 1000));
    if (std::smatch found; std::regex_search(line, found, symptom))
      fail(Exit::build, "{} uses {}, which OpenCL C 1.2 lacks; add --build-options=-cl-std={}",
           program.path, found.str(1), language);
  }
}

}  // namespace cldyno
