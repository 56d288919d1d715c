// The rules of docs/architecture.md that a script can check.
#include <map>
#include <regex>

#include "helpers/scratch.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "workload/catalog.hpp"

namespace cldyno {
namespace {

void for_each_source(
    const std::function<void(const std::string& folder, const std::string& text)>& check) {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(SOURCE_FOLDER "/host")) {
    if (entry.path().extension() != ".cpp" && entry.path().extension() != ".hpp") continue;
    INFO(entry.path().string());
    check(entry.path().parent_path().lexically_relative(SOURCE_FOLDER "/host"),
          read_text(entry.path()));
  }
}

TEST_CASE("a folder includes only the folders that it may use") {
  const std::map<std::string, std::string> allowed{
      {"support", ""},
      {"expr", ""},
      {"model", ""},
      {"data", ""},
      {"workload", "data"},
      {"planner", "data workload"},
      {"toolchain", ""},
      {"engine", "workload planner toolchain"},
      {"features/analyze", "workload planner engine toolchain features/peaks"},
      {"features/check", "workload planner engine toolchain"},
      {"features/compile", "workload planner engine toolchain"},
      {"features/peaks", "workload planner engine"},
      {"features/report", "engine"},
      {"features/tune", "workload planner engine report/json features/tune/mpi"},
      {"features/tune/mpi", ""},
      {"report/json", ""},
      {"report/text", ""},
      {"report/html", "report/text"},
      {"builtin", "data"},
      {"backend/opencl", ""},
      {"backend/openmp", "builtin"},
      {"simulator", "data builtin backend/openmp toolchain"},
      {"worker", ""},
      {"worker/server", "worker data builtin backend/opencl backend/openmp simulator"},
      {"worker/client", "worker worker/server backend/opencl backend/openmp"},
      {"cli",
       "workload planner engine features/analyze features/check features/compile features/peaks "
       "features/report features/tune report/json report/text report/html worker/client "
       "worker worker/server backend/opencl"}};
  const std::regex include("#include \"([\\w/]+)/");
  for_each_source([&](const std::string& folder, const std::string& text) {
    for (std::sregex_iterator match(text.begin(), text.end(), include), end; match != end;
         ++match) {
      CHECK_MESSAGE(contains(words_of("support expr model " + folder + " " + allowed.at(folder)),
                             match->str(1)),
                    match->str());
    }
    if (folder == "backend/opencl") return;
    CHECK(text.find("<CL/") == std::string::npos);
    CHECK(text.find("opencl/api.hpp") == std::string::npos);
  });
}

TEST_CASE("the core names no workload") {
  const auto workloads = builtin_workloads();
  for_each_source([&](const std::string& folder, const std::string& text) {
    // The help has examples, and acosh is a function of OpenCL C too.
    if (folder == "builtin" || mentions(text, "Examples") || mentions(text, "asinh")) return;
    for (const std::string& name : workloads) {
      // `copy` is a common word, and a command.
      if (name != "copy" || folder != "cli")
        CHECK_FALSE(mentions(text, name == "copy" ? "\"copy\"" : name));
    }
  });
}

}  // namespace
}  // namespace cldyno
