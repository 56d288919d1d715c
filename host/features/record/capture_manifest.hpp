// A capture's capture.toml, which says for `record --replace` which launches of the application it
// stands for.
#pragma once

#include <filesystem>

#include "engine/expand/experiment.hpp"
#include "model/report.hpp"
#include "workload/document.hpp"

namespace cldyno {

struct CaptureManifest {
  struct Argument {
    std::string name;
    std::string type;         // "pointer", "local", or the type of a value, an image or a sampler
    std::int64_t extent = 0;  // the bytes of its memory, or else of its value
    std::string value;        // the bytes of a value, in hexadecimal
  };

  std::string kernel, program;  // the second is the recorder's hash of the source and the options
  std::string device, platform;
  Shape global, local, offset;
  std::vector<Argument> arguments;
  std::map<std::string, std::string>
      includes;               // the hash of each of the application's, by its path
  std::string contents;       // folder_hash() when the capture was made
  std::string inputs;         // the recorder's hash of what led to the launch, if it is known
  std::int64_t launches = 0;  // of the kernel in the whole run, if that is known
};

std::string argument_type(const Parameter& parameter);
std::string hexadecimal(std::string_view bytes);
std::string from_hexadecimal(std::string_view digits);

bool is_capture(const std::filesystem::path& folder);
void write_manifest(const CaptureManifest& manifest, const std::filesystem::path& folder);
CaptureManifest read_manifest(const std::filesystem::path& folder);
// Returns a hash of the names and contents of all files but the manifest and `left_out`.
std::string folder_hash(const std::filesystem::path& folder, const std::string& left_out = {});

constexpr const char* manifest_name = "capture.toml";
constexpr const char* winners_name = "tuned.toml";
constexpr const char* original_name = "original";
// Returns the folder of the workload that has the application's own kernel, options and geometry.
// A capture from version 0.2 has no copy of those, so once it is edited there is none.
std::optional<std::filesystem::path> original_of(const std::filesystem::path& folder);

constexpr std::int64_t capture_format = 1;
// Reads capture.toml or tuned.toml, and throws if it has another format.
Node read_capture_file(const std::filesystem::path& path);

}  // namespace cldyno
