// What any call may come to: an error, or one more or one fewer reference to an object. A
// function's types and its name tell which.
#pragma once

#include "recorder/hooks.hpp"

namespace cldyno::recorder {

// This is object_kinds for a type that is no handle of those.
template <class Handle>
constexpr auto object_of = [] {
  constexpr std::array<bool, object_kinds> is{
      std::is_same_v<Handle, cl_mem>,     std::is_same_v<Handle, cl_event>,
      std::is_same_v<Handle, cl_kernel>,  std::is_same_v<Handle, cl_program>,
      std::is_same_v<Handle, cl_sampler>, std::is_same_v<Handle, cl_command_queue>,
      std::is_same_v<Handle, cl_context>};
  return static_cast<Object>(std::ranges::find(is, true) - is.begin());
}();

// The kernel's handle may be the very mistake, so the driver is not asked about it.
template <Function Which, class... Arguments>
void log_failure(cl_int error, const std::tuple<Arguments...>& arguments) {
  // This is how an application learns that a platform has no such device.
  if (error == CL_DEVICE_NOT_FOUND) return;
  std::string kernel;
  if constexpr (Which == Function::clCreateKernel) {
    if (const char* name = std::get<1>(arguments)) kernel = name;
  } else if constexpr ((std::is_same_v<Arguments, cl_kernel> || ...)) {
    if (const auto known = state().kernels.find(std::get<cl_kernel>(arguments)))
      kernel = known->name;
  }
  log_record(Record::failed, FailureRecord{error, Which}, kernel);
}

template <Function Which, class Result, class... Arguments>
void note_success(const std::tuple<Arguments...>& arguments) {
  constexpr std::string_view name = function_names.at(static_cast<std::size_t>(Which));
  if constexpr (name.starts_with("clRetain") || name.starts_with("clRelease")) {
    count_references(object_of<Arguments...>, name.starts_with("clRetain") ? 1 : -1);
  } else if constexpr (static_cast<std::size_t>(object_of<Result>) < object_kinds) {
    count_references(object_of<Result>, 1);
  } else if constexpr ((std::is_same_v<Arguments, cl_event*> || ...)) {
    if (std::get<cl_event*>(arguments) != nullptr) count_references(Object::event, 1);
  }
}

// A function that returns a pointer has its error in its last argument, which may be null.
template <Function Which, class Result, class... Arguments>
Result intercept_and_note(Call& call, Result (*real)(Arguments...), Arguments... given) {
  std::tuple arguments(given...);
  auto& last = std::get<sizeof...(Arguments) - 1>(arguments);
  constexpr bool has_error_place = std::is_same_v<decltype(last), cl_int*&>;
  if constexpr (!has_error_place && !std::is_same_v<Result, cl_int>) {
    return intercept(Tag<Which>(), call, real, given...);
  } else {
    cl_int error = CL_SUCCESS;
    if constexpr (has_error_place) last = last != nullptr ? last : &error;
    const Result result = std::apply(
        [&](auto... each) { return intercept(Tag<Which>(), call, real, each...); }, arguments);
    if constexpr (has_error_place) {
      error = *last;
    } else {
      error = result;
    }
    error == CL_SUCCESS ? note_success<Which, Result>(arguments)
                        : log_failure<Which>(error, arguments);
    return result;
  }
}

}  // namespace cldyno::recorder
