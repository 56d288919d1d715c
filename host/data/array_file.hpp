// Arrays in files: npy, raw, PNG and PGM.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "model/array.hpp"
#include "model/plan.hpp"

namespace cldyno {

struct RecordField : Field {
  bool big_endian = false;
};

// An ArrayView describes a file's array in place, in the file's own type and axis order.
struct ArrayView {
  Scalar scalar = Scalar::u8;
  Shape shape;  // a raw file has one axis, of bytes
  bool raw = false, fortran_order = false, big_endian = false;
  const std::byte* data = nullptr;
  std::shared_ptr<const void> owner;
  bool picture = false;             // its axes are the rows, the columns and any channels
  std::vector<RecordField> fields;  // of a record array, which has a row of bytes for each record
  std::string notice;               // what was converted while reading
};

// Returns the array in a file. A process opens each file only once, so every sample starts from the
// same values even if the file is replaced meanwhile, as by `prev=@a.npy --save prev=a.npy`.
// A picture is 8-bit grey, unless it is a PNG that is read `in_colour`. This is not thread-safe.
const ArrayView& open_array(const std::string& path, bool in_colour = false);

// While a HeldArray lasts, open_array() finds its values under its path, which is no file's.
class HeldArray {
 public:
  explicit HeldArray(const Array& values);
  HeldArray(const HeldArray&) = delete;
  HeldArray& operator=(const HeldArray&) = delete;
  ~HeldArray();

  const std::string path;
};

// These three look only at the file's extension.
bool is_npy(const std::string& path);
bool is_raw(const std::string& path);
bool is_picture(const std::string& path);

// Throws if the file's extension is unknown, or its format can't hold the buffer.
void check_save(const Save& save, const Buffer& buffer);
// Passes the buffer's values to `write` as the parts of an npy file.
void write_npy(const Buffer& buffer, const Array& array,
               const std::function<void(std::string_view)>& write);
// Writes the buffer's values to the file, and returns a notice for the user, or an empty string.
std::string save_array(const Save& save, const Buffer& buffer, const Array& array);

}  // namespace cldyno
