// Gathering the files that a source includes into one flat folder. Includes are followed whatever
// #if they stand under, since another device may take other branches.
#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "model/build_options.hpp"

namespace cldyno {

// This is where one part of a program finds its includes.
struct IncludeSearch {
  BuildOptions options;
  std::filesystem::path home;                   // the application's current folder
  std::map<std::string, std::string> embedded;  // the headers given to clCompileProgram
};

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
  std::string rewrite(const std::string& source, const std::filesystem::path& folder);
  // Returns the gathered file's name, or an empty string if there is no such file.
  std::string gather(const std::string& name, const std::filesystem::path& folder);
  [[nodiscard]] std::string name_in(const std::string& operand) const;
  [[nodiscard]] std::string free_name(const std::filesystem::path& path) const;

  std::string prefix_;
  const IncludeSearch* search_ = nullptr;
  std::size_t part_ = 0;
  std::map<std::string, std::set<std::string>> macros_;  // every value of each, so far
};

}  // namespace cldyno
