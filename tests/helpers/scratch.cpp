#include "helpers/scratch.hpp"

#include <cstdlib>

#include "data/array_file.hpp"
#include "data/npy.hpp"
#include "support/files.hpp"

namespace cldyno {

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "cldyno-test-XXXXXX";
  REQUIRE(::mkdtemp(pattern.data()) != nullptr);
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::write(const std::string& name, std::string_view bytes) const {
  std::filesystem::create_directories((folder_ / name).parent_path());
  write_file(path(name), bytes);
  return path(name);
}

std::string Scratch::write_npy(const std::string& name, const Shape& shape,
                               const std::vector<float>& values) const {
  return write(name, npy_header(Scalar::f32, shape)
                         .append(reinterpret_cast<const char*>(values.data()),
                                 values.size() * sizeof(float)));
}

std::string Scratch::read(const std::string& name) const {
  return std::string(map_file(path(name)).bytes);
}

std::vector<double> Scratch::read_array(const std::string& name) const {
  // open_array() keeps each file that it has read, and a test may have written this one again.
  static int copies = 0;
  const std::string copy =
      path(name) + std::to_string(++copies) + std::filesystem::path(name).extension().string();
  std::filesystem::copy_file(path(name), copy);
  const ArrayView view = open_array(copy);
  std::filesystem::remove(copy);
  std::vector<double> values(static_cast<std::size_t>(count_of(view.shape)));
  load(view.scalar, view.data, 1, values);
  return values;
}

std::vector<std::string> Scratch::files() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder_))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

std::string error_of(const std::function<void()>& work, Exit code) {
  try {
    work();
  } catch (const Error& error) {
    CHECK_MESSAGE(error.code() == code, std::string(error.what()));
    return error.what();
  }
  FAIL_CHECK("no error was thrown");
  return {};
}

void check_has(const std::string& text, const std::vector<std::string>& parts) {
  for (const std::string& part : parts) {
    CHECK_MESSAGE(text.find(part) != std::string::npos, fmt::format("no '{}' in: {}", part, text));
  }
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  const auto at = text.find(from);
  REQUIRE_MESSAGE(at != std::string::npos, from);
  return text.replace(at, from.size(), to);
}

}  // namespace cldyno
