// The rules of docs/architecture.md that a script can check.
#include <map>
#include <regex>

#include "base/files.hpp"
#include "base/text.hpp"
#include "spec/catalog.hpp"
#include "support/scratch.hpp"

namespace cldyno {
namespace {

void for_each_source(
    const std::function<void(const std::string& folder, const std::string& text)>& check) {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(SOURCE_FOLDER "/host")) {
    if (entry.path().extension() != ".cpp" && entry.path().extension() != ".hpp") continue;
    INFO(entry.path().string());
    check(entry.path().parent_path().filename(), read_text(entry.path()));
  }
}

TEST_CASE("a folder includes only the folders that it may use") {
  const std::map<std::string, std::string> allowed{
      {"base", ""},
      {"model", ""},
      {"formats", "model"},
      {"fills", "model formats"},
      {"spec", "model formats fills"},
      {"opencl", "model"},
      {"native", "model fills"},
      {"analysis", "model"},
      {"measure", "model formats fills"},
      {"toolchain", "model"},
      {"study", "model spec analysis toolchain"},
      {"render", "model"},
      {"json", "model"},
      {"html", "model render"},
      {"mpi", ""},
      {"tuning", "model spec analysis study json"},
      {"tracer", "model fills native analysis toolchain"},
      {"worker", "model opencl native measure tracer mpi"},
      {"cli", "model spec analysis study tuning render html json worker"}};
  const std::regex include("#include \"(\\w+)/");
  for_each_source([&](const std::string& folder, const std::string& text) {
    for (std::sregex_iterator match(text.begin(), text.end(), include), end; match != end;
         ++match) {
      CHECK_MESSAGE(mentions("base " + folder + " " + allowed.at(folder), match->str(1)),
                    match->str());
    }
    if (folder == "opencl") return;
    CHECK(text.find("<CL/") == std::string::npos);
    CHECK(text.find("opencl/api.hpp") == std::string::npos);
  });
}

TEST_CASE("the core names no workload") {
  const auto workloads = builtin_workloads();
  for_each_source([&](const std::string& folder, const std::string& text) {
    // The help has examples, and acosh is a function of OpenCL C too.
    if (folder == "native" || mentions(text, "Examples") || mentions(text, "asinh")) return;
    for (const std::string& name : workloads) {
      // `copy` is a common word, and a command.
      if (name != "copy" || folder != "cli")
        CHECK_FALSE(mentions(text, name == "copy" ? "\"copy\"" : name));
    }
  });
}

}  // namespace
}  // namespace cldyno
