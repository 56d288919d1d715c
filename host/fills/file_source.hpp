// A buffer's values from a file, whatever the file's type, byte order and order of axes.
#pragma once

#include "fills/source.hpp"

namespace cldyno {

Source file_source(const Buffer& buffer);

}  // namespace cldyno
