// Reading text files as editors save them.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace cldyno {

constexpr std::size_t max_text_bytes = std::size_t{64} << 20;

// Reads kernel source. A compiler gives meaning to the bytes of a literal, so they stay as they
// are. Only what drivers reject is changed: a byte order mark is dropped, and UTF-16 becomes UTF-8.
// Every line ends in a plain newline.
std::string read_source(const std::filesystem::path& path, std::size_t max_bytes = max_text_bytes);

// Reads a file that is to be parsed or shown, as UTF-8.
std::string read_text(const std::filesystem::path& path, std::size_t max_bytes = max_text_bytes);

// Returns the form in which a file's source is hashed. Stored winners are found by that hash, so
// the form never changes. It is UTF-8, with U+FFFD for each surrogate of a UTF-16 file.
std::string hashed_form(const std::string& source, const std::filesystem::path& path);

// Makes any bytes valid UTF-8. A byte that is not part of a UTF-8 character is read as Latin-1.
std::string as_utf8(std::string_view bytes);

// Makes any bytes safe to show. The result is UTF-8, and each control character other than a
// newline or a tab is spelt out, as in \x1b, so that a terminal does not obey it.
std::string printable(std::string_view bytes);

}  // namespace cldyno
