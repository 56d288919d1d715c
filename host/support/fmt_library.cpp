// The compiled part of fmt. The system's libfmt would load the system's libstdc++, which keeps some
// drivers from loading, so the program compiles its own copy here. All other files include only
// fmt/core.h.
#include <fmt/format-inl.h>

// fmt/format.h declares these as instantiated elsewhere.
namespace fmt::detail {
template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
template char decimal_point_impl<char>(locale_ref);
}  // namespace fmt::detail
