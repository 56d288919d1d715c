// The rules of docs/architecture.md that a script can check.
#include <map>
#include <regex>
#include <set>

#include "helpers/scratch.hpp"
#include "source/lexer.hpp"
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

// Reads the table of folders in the manual, whose last column lists what each may use.
std::map<std::string, std::vector<std::string>> allowed_folders() {
  std::map<std::string, std::vector<std::string>> allowed;
  const std::regex row(R"(\| ([a-z/]+) \|[^|]+\|([^|]+)\|)");
  for (const std::string& line : lines_of(read_text(SOURCE_FOLDER "/docs/architecture.md"))) {
    std::smatch cells;
    if (!std::regex_match(line, cells, row)) continue;
    auto& usable = allowed[cells[1]] = split_list(cells.str(2));
    for (const char* base : {"support", "expr", "model", "source"}) {
      if (cells[1] == "recorder") break;
      usable.emplace_back(base);
      if (cells[1] == base) break;
    }
    usable.push_back(cells[1]);
  }
  return allowed;
}

TEST_CASE("a folder includes only the folders that it may use") {
  const auto allowed = allowed_folders();
  const std::regex include("#include \"([\\w/]+)/");
  for_each_source([&](const std::string& folder, const std::string& text) {
    REQUIRE_MESSAGE(allowed.contains(folder), "the table lacks this folder");
    for (std::sregex_iterator match(text.begin(), text.end(), include), end; match != end;
         ++match) {
      const auto covers = [used = match->str(1) + "/"](const std::string& entry) {
        return entry.ends_with('*') ? used.starts_with(entry.substr(0, entry.size() - 1))
                                    : used == entry + "/";
      };
      CHECK_MESSAGE(std::ranges::any_of(allowed.at(folder), covers), match->str());
    }
    if (folder == "backend/opencl" || folder == "recorder") return;
    CHECK(text.find("<CL/") == std::string::npos);
    CHECK(text.find("opencl/api.hpp") == std::string::npos);
  });
}

// Fails for each of the patterns that stands in the code of a file other than its `homes`, which
// are folders or files.
void check_only_in(const std::string& homes, const std::vector<std::string>& patterns) {
  int at_home = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(SOURCE_FOLDER "/host")) {
    if (entry.path().extension() != ".cpp" && entry.path().extension() != ".hpp") continue;
    const std::string path = entry.path().lexically_relative(SOURCE_FOLDER "/host");
    const std::string code =
        spelling_of(LexedSource(read_text(entry.path()), LexedSource::Language::cxx).tokens);
    const bool is_home = std::ranges::any_of(
        words_of(homes), [&](const std::string& home) { return path.starts_with(home); });
    for (const std::string& pattern : patterns) {
      if (code.find(pattern) == std::string::npos) continue;
      CHECK_MESSAGE(is_home, fmt::format("{} has {}", path, pattern));
      at_home += static_cast<int>(is_home);
    }
  }
  CHECK_MESSAGE(at_home > 0,
                fmt::format("{} has none of the patterns, so they are outdated", homes));
}

TEST_CASE("only the command line looks at its text") {
  check_only_in("cli/", {"argv[", "argv +", "CLI::", "ExperimentText", "starts_with(\"--",
                         ".command.front()", ".command[0]"});
}

TEST_CASE("a value's kind is decided in one place, and it is parsed only there") {
  // The sigil @ has other meanings in LLVM text and in PTX.
  check_only_in("expr/value.cpp toolchain/llvm/ toolchain/assembly.cpp", {"'@'"});
  check_only_in("expr/value.cpp", {"\"local:\"", "== \"zeros\"", "== \"iota\""});
  // The recorder gets expressions as the text that expr/ has written.
  check_only_in("expr/ recorder/replacement_rules.cpp", {"parse_expression("});
}

TEST_CASE("only source/ reads C") {
  check_only_in("source/", {"source/lexer.hpp", ".lexed()", "\"/*\"", "\"endif\"", "\"ifndef\"",
                            "\"__kernel\"", "\"#include", "\"static\"", "\"typedef\""});
  // The other files here only copy the text, hash it or show it.
  check_only_in("source/ model/program. simulator/tracer.cpp", {".c_text", ">c_text", "::c_text"});
  check_only_in(
      "model/program. backend/opencl/compiler.cpp toolchain/clang.cpp "
      "engine/stores/build_cache.cpp "
      "verify/runs/expected_outputs.cpp",
      {"translation_unit("});
  check_only_in("source/ support/encoding. workload/kernel_file.cpp workload/catalog.cpp",
                {"read_source(", "read_kernel_source("});
}

TEST_CASE("drivers and vendors are recognised in one place") {
  check_only_in("backend/opencl/vendors.cpp", {"\"Portable", "\"NVIDIA\"", "\"Advanced", "is_pocl(",
                                               "is_nvidia(", "\"POCL_CACHE_DIR", "-cl-nv-verbose"});
}

TEST_CASE("only toolchain/llvm reads LLVM text") {
  // The simulator writes LLVM text, but only a reader needs these words, or one of them alone.
  check_only_in(
      "toolchain/llvm/",
      {"addrspace", "spir_kernel", "spir_func", "!dbg", "getelementptr", " shufflevector ",
       "atomicrmw", "fadd", "noundef", "\"zeroext\"", "\"declare \"", "\"define \"", "\" = load \"",
       "\"  store \"", "\"llvm.", "\"!kernel_arg", "\"kernel_arg"});
  for_each_source([](const std::string& folder, const std::string& text) {
    if (!folder.starts_with("simulator")) return;
    CHECK_FALSE(mentions(text, "lines_of"));
    CHECK_FALSE(mentions(text, "words_of"));
  });
}

TEST_CASE("the planner knows no runner and no result") {
  check_only_in("model/ engine/ features/ report/ worker/ cli/",
                {"model/runner.hpp", "model/report.hpp", "model/description.hpp"});
  check_only_in("planner/planner.cpp", {"Planner"});
}

TEST_CASE("no file name stands in two folders") {
  std::set<std::string> seen;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(SOURCE_FOLDER "/host")) {
    const std::string name = entry.path().filename();
    if (entry.is_regular_file()) CHECK_MESSAGE(seen.insert(name).second, name);
  }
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
