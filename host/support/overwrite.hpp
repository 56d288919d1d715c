// Keeping a command from writing over a file that it reads. A command claims its outputs before it
// reads anything, and every read is checked against them, however the file came to be named.
#pragma once

#include <filesystem>

namespace cldyno {

// An array that is saved may replace one that fills a buffer, since that is how a run is continued.
enum class FileRole { other, buffer_contents };

// Records that this process will write the file.
void claim_output(const std::filesystem::path& path, FileRole role = FileRole::other);
// Throws if the file, which is about to be read, has been claimed as an output.
void check_not_claimed(const std::filesystem::path& path, FileRole role = FileRole::other);

// Returns whether both paths lead to one file that exists.
bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace cldyno
