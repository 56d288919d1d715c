#include "support/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "support/error.hpp"
#include "support/files.hpp"

namespace cldyno {
namespace {

// Converts to UTF-8 with iconv. A code unit that is invalid in the encoding is replaced by what
// `substitute` makes of it.
std::string converted(std::string_view bytes, const char* encoding, std::size_t unit_bytes,
                      std::string (*substitute)(std::string_view unit)) {
  iconv_t converter = ::iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    fail(Exit::environment, "iconv cannot read {}: {}; install the C library's gconv modules",
         encoding, std::strerror(errno));
  std::string text(2 * bytes.size(), '\0');
  char* in = const_cast<char*>(bytes.data());  // iconv only reads it
  char* out = text.data();
  std::size_t left = bytes.size() - bytes.size() % unit_bytes;
  std::size_t room = text.size();
  while (left > 0) {
    ::iconv(converter, &in, &left, &out, &room);
    if (left == 0) break;
    const std::string other = substitute({in, unit_bytes});
    out += other.copy(out, room);
    room -= other.size();
    in += unit_bytes;
    left -= unit_bytes;
  }
  ::iconv_close(converter);
  text.resize(text.size() - room);
  return text;
}

std::string replacement_character(std::string_view /*unit*/) { return "\xEF\xBF\xBD"; }

bool is_utf16(std::string_view start) {
  return start.starts_with("\xFE\xFF") || start.starts_with("\xFF\xFE");
}

std::string from_latin1(std::string_view unit) {
  return converted(unit, "ISO-8859-1", 1, replacement_character);
}

}  // namespace

std::string as_utf8(std::string_view bytes) { return converted(bytes, "UTF-8", 1, from_latin1); }

std::string printable(std::string_view bytes) {
  const std::string text = as_utf8(bytes);
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = [&](std::size_t index) { return static_cast<unsigned char>(text[index]); };
    const bool high_control = byte(at) == 0xC2 && byte(at + 1) < 0xA0;
    if (high_control || byte(at) == 0x7F ||
        (byte(at) < ' ' && text[at] != '\n' && text[at] != '\t')) {
      shown += fmt::format("\\x{:02x}", byte(high_control ? ++at : at));
    } else {
      shown += text[at];
    }
  }
  return shown;
}

std::string read_source(const std::filesystem::path& path, std::size_t max_bytes) {
  const MappedFile file = map_file(path);
  std::string_view bytes = file.bytes;
  if (bytes.size() > max_bytes) {
    fail(Exit::usage, "{} is over {} MiB, too large for source text; check the path", path.string(),
         max_bytes >> 20);
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  const std::string raw =
      is_utf16(bytes) ? converted(bytes, "UTF-16", 2, replacement_character) : std::string(bytes);
  if (raw.find('\0') != std::string::npos)
    fail(Exit::usage, "{} is not text: it holds NUL bytes; save it as UTF-8", path.string());
  std::string text;
  for (std::size_t i = 0; i < raw.size(); ++i) {
    if (raw[i] != '\r') {
      text += raw[i];
    } else if (raw[i + 1] != '\n') {
      text += '\n';
    }
  }
  return text;
}

std::string hashed_form(const std::string& source, const std::filesystem::path& path) {
  std::string text = as_utf8(source);
  const auto starts_pair = [](char byte) { return static_cast<unsigned char>(byte) >= 0xF0; };
  if (std::ranges::none_of(text, starts_pair) || !is_utf16(map_file(path).bytes)) return text;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (starts_pair(text[at]))
      text.replace(at, 4, replacement_character({}) + replacement_character({}));
  }
  return text;
}

std::string read_text(const std::filesystem::path& path, std::size_t max_bytes) {
  return as_utf8(read_source(path, max_bytes));
}

}  // namespace cldyno
