// Following a source's #include lines. They are followed whatever #if they stand under, since
// another device or another -D may take other branches.
#pragma once

#include <filesystem>
#include <set>

#include "model/build_options.hpp"
#include "model/workload.hpp"

namespace cldyno {

struct WholeSource {
  // It has the kernel's source, preludes, includes, options and hash, but no defines. Its hash is
  // incomplete if a macro or an option names a file, or if a file is not found.
  Program program;
  std::string text{};  // the source, the preludes and the includes, in the order of the hash
};

// `launch` names the preludes, and the folders to search, some of them in its build options.
WholeSource whole_source(const Kernel& kernel, const LaunchSpec& launch);

// Returns the program with the text of each included file in place of its #include.
Program with_includes_inlined(Program program);

// This is where one part of a program finds its includes.
struct IncludeSearch {
  BuildOptions options;
  std::filesystem::path home;                     // the folder that the compiler runs in
  std::map<std::string, std::string> embedded{};  // the headers given to clCompileProgram
};

// Returns the search of a program's own compiler.
IncludeSearch include_search(const Program& program);

// An IncludeCollector gathers the files that sources include into one flat folder.
class IncludeCollector {
 public:
  struct File {
    std::string name, text;
    // This is the path by which it was found, which is relative if it starts from the search's
    // home. It is empty for an embedded header.
    std::filesystem::path origin;
    std::set<std::size_t> parts;  // of the program, that include it
  };

  // `prefix` starts the name of each gathered file.
  explicit IncludeCollector(std::string prefix = "") : prefix_(std::move(prefix)) {}

  // Returns the source of the next part, with each #include changed to name the gathered file.
  std::string add_part(const std::string& source, const IncludeSearch& search);

  std::map<std::string, File> files;  // by path

 private:
  [[nodiscard]] std::string free_name(const std::filesystem::path& path) const;

  std::string prefix_;
  std::size_t part_ = 0;
};

}  // namespace cldyno
