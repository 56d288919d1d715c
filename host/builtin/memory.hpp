// The two ways for an OpenMP kernel to access its buffers: Direct and Traced. A kernel is a
// template on them, so `analyze` sees the same loops that are timed.
#pragma once

#include <source_location>

#include "builtin/simd.hpp"
#include "model/trace.hpp"

namespace cldyno {

struct Direct {
  static constexpr bool traced = false;

  template <class T>
  static T load(const T* address) {
    return *address;
  }
  template <class T>
  static void store(T* address, T value) {
    *address = value;
  }
  // Marks the start of the work for another point, which corresponds to an OpenCL work-item.
  static void next_point() {}

  template <class Body>
  static void with_vectors(const Body& body) {
    with_simd(body);
  }
};

void count_flops(int flops);
void record_access(const void* address, std::size_t bytes, AccessKind kind,
                   const std::source_location& place);
void record_next_point();

// Stands in for `Count` floats. It holds no value, and only counts the operations done on it.
template <int Count>
struct Counted {
  Counted() = default;
  Counted(float /*value*/) {}

  static Counted after(int flops_per_lane) {
    count_flops(Count * flops_per_lane);
    return {};
  }
  friend Counted operator+(Counted, Counted) { return after(1); }
  friend Counted operator-(Counted, Counted) { return after(1); }
  friend Counted operator*(Counted, Counted) { return after(1); }
  friend Counted operator>>(Counted, int) { return {}; }
  Counted& operator+=(Counted) { return *this = after(1); }
};

// TracedLanes has the interface of Lanes, but records each access instead of making it.
template <int Count>
struct TracedLanes {
  using Place = std::source_location;
  using Floats = Counted<Count>;
  static constexpr int count = Count;

  static Floats broadcast(float /*value*/) { return {}; }
  static Floats load(const float* address, Place place = Place::current()) {
    record_access(address, Count * sizeof(float), AccessKind::load, place);
    return {};
  }
  static Floats load_here(const float* address, Place place = Place::current()) {
    return load(address, place);
  }
  static Floats reload(const Floats& /*value*/) { return {}; }
  static void store(float* address, Floats /*value*/, Place place = Place::current()) {
    record_access(address, Count * sizeof(float), AccessKind::store, place);
  }
  static Floats here(Floats /*value*/) { return {}; }
  template <int Group, int Shift>
  static Floats window(Floats /*low*/, Floats /*high*/) {
    return {};
  }
  static Floats corner(Floats /*inside*/, Floats /*outside*/, int /*lanes*/, int /*groups*/) {
    return {};
  }
};

// Traced records accesses without touching memory. That is enough, because no address in these
// kernels depends on a loaded value.
struct Traced {
  using Place = std::source_location;
  static constexpr bool traced = true;

  template <class T>
  static Counted<1> load(const T* address, Place place = Place::current()) {
    record_access(address, sizeof(T), AccessKind::load, place);
    return {};
  }
  template <class T>
  static void store(T* address, Counted<1> /*value*/, Place place = Place::current()) {
    record_access(address, sizeof(T), AccessKind::store, place);
  }
  static void next_point() { record_next_point(); }

  template <class Body>
  static void with_vectors(const Body& body) {
    if (instruction_set() == InstructionSet::avx512) return body(TracedLanes<16>{});
    if (instruction_set() == InstructionSet::avx2) return body(TracedLanes<8>{});
    body(TracedLanes<4>{});
  }
};

}  // namespace cldyno
