// An OpenCL executor that times what a program with its data on the host would wait for: getting
// the inputs to the device, the launches, and getting the results back.
//
// Each chunk of the problem has buffers of its own and its own chain of events. On an out-of-order
// queue the chains are independent, so that one chunk's transfers overlap another's kernel.
#include "backend/opencl/device_context.hpp"
#include "backend/opencl/device_memory.hpp"
#include "backend/opencl/launches.hpp"
#include "support/process.hpp"

namespace cldyno {
namespace {

using Events = std::vector<cl::Event>;

// One chunk of one buffer. Between two runs the host can use `address`.
struct Piece {
  Extent extent;
  Allocation host;
  Allocation device;  // none if mapped: the kernel then uses the host's buffer
  void* address = nullptr;
  bool write_only = false;

  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(extent.bytes); }
};

double busy_seconds(const Events& events) {
  double seconds = 0;
  for (const cl::Event& event : events) {
    seconds += seconds_between(event.getProfilingInfo<CL_PROFILING_COMMAND_START>(),
                               event.getProfilingInfo<CL_PROFILING_COMMAND_END>());
  }
  return seconds;
}

class EndToEndExecutor final : public DeviceContext {
 public:
  explicit EndToEndExecutor(const Placement& placement)
      : DeviceContext(placement),
        mapped_(placement.mapped),
        up_(placement.out_of_order ? another_queue() : queue()),
        down_(placement.out_of_order ? another_queue() : queue()) {}
  ~EndToEndExecutor() override { release(); }

  void allocate(const Plan& plan) override {
    release();
    translated("allocating", [&] {
      std::size_t stagger = 0;
      for (const Chunk& chunk : plan.chunks) {
        auto& pieces = chunks_.emplace_back();
        for (const auto& [name, extent] : chunk.extents) {
          Piece& piece = pieces[name];
          piece.extent = extent;
          piece.write_only = buffer_named(plan.buffers, name).write_only;
          piece.host = allocate_buffer(queue(), piece.bytes(), ++stagger,
                                       mapped_ ? Use::mapped : Use::staging);
          if (!mapped_)
            piece.device = allocate_buffer(queue(), piece.bytes(), ++stagger, Use::resident);
          map(piece, {}).wait();
        }
      }
      queue().finish();
    });
  }

  void write(const std::string& buffer, const Visitor& produce) override {
    visit(buffer, produce);
    if (mapped_) return;
    // No run uploads a write-only buffer, but verification needs its fill on the device.
    translated("uploading " + buffer, [&] {
      for (const Pieces& pieces : chunks_) {
        const Piece& piece = pieces.at(buffer);
        if (piece.write_only)
          queue().enqueueWriteBuffer(piece.device.handle, CL_TRUE, 0, piece.bytes(), piece.address);
      }
      queue().finish();
    });
  }

  void read(const std::string& buffer, const Visitor& consume) override { visit(buffer, consume); }

  std::optional<Overrun> overrun(const std::string& buffer) override {
    return translated("reading the guard zones", [&]() -> std::optional<Overrun> {
      for (const Pieces& pieces : chunks_) {
        const Piece& piece = pieces.at(buffer);
        if (const auto found = find_overrun(queue(), mapped_ ? piece.host : piece.device))
          return Overrun{found->first + piece.extent.offset, found->last + piece.extent.offset};
      }
      return std::nullopt;
    });
  }

  Timing advance(const Plan& plan, const Stage& stage, const StepDone& step_done) override {
    return translated("transferring and launching", [&] {
      const auto per_chunk = std::ranges::count(plan.launches, stage.when, &Launch::when);
      EventLog& log = log_for(plan);
      Launches launches(queue(), per_chunk * std::ssize(chunks_), step_done, log);
      Events uploads;
      Events downloads;
      // A program would not upload what it only expects back, nor fetch its inputs again. Mapping
      // may do both, so those halves happen off the clock.
      off_the_clock([&](Piece& piece) {
        if (piece.write_only) unmap(piece);
      });
      const double start = now_seconds();
      for (std::size_t i = 0; i < chunks_.size(); ++i) {
        auto& pieces = chunks_[i];
        const Events arrived = hand_over(pieces);
        uploads.insert(uploads.end(), arrived.begin(), arrived.end());
        take_back(plan, pieces, launch_chunk(plan, i, stage, launches, arrived), downloads);
        for (const cl::CommandQueue* each :
             std::array<const cl::CommandQueue*, 3>{&up_, &queue(), &down_})
          each->flush();
      }
      Timing timing = launches.finish();
      down_.finish();
      timing.end_to_end = now_seconds() - start;
      off_the_clock([&](Piece& piece) {
        if (piece.address == nullptr) map(piece, {});
      });
      const bool apart = plan.placement.out_of_order;
      for (const cl::Event& event : uploads)
        log.note(event, apart ? "upload queue" : main_queue, "upload", start);
      for (const cl::Event& event : downloads)
        log.note(event, apart ? "download queue" : main_queue, "download", start);
      timing.upload = busy_seconds(uploads);
      timing.download = busy_seconds(downloads);
      return timing;
    });
  }

 private:
  using Pieces = std::map<std::string, Piece>;

  Events launch_chunk(const Plan& plan, std::size_t chunk, const Stage& stage, Launches& launches,
                      Events after) {
    Pieces& pieces = chunks_[chunk];
    const Handles handles = [&](const std::string& name) {
      return (mapped_ ? pieces.at(name).host : pieces.at(name).device).handle;
    };
    auto sequence = ready(plan, plan.chunks[chunk].launches, stage.when);
    for (std::int64_t step = stage.first; step < stage.first + stage.steps; ++step) {
      for (ReadyLaunch& launch : sequence) after = {launches.enqueue(launch, step, handles, after)};
      if (stage.when == When::each_step && !plan.swap.empty())
        std::swap(pieces.at(plan.swap[0]), pieces.at(plan.swap[1]));
    }
    return after;
  }

  void visit(const std::string& buffer, const Visitor& visitor) const {
    for (const Pieces& pieces : chunks_) {
      const Piece& piece = pieces.at(buffer);
      visitor(piece.extent.offset, {static_cast<std::byte*>(piece.address),
                                    static_cast<std::size_t>(piece.extent.own_bytes)});
    }
  }

  cl::Event map(Piece& piece, const Events& after) const {
    cl::Event event;
    piece.address = down_.enqueueMapBuffer(piece.host.handle, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE,
                                           0, piece.bytes(), &after, &event);
    return event;
  }

  cl::Event unmap(Piece& piece) const {
    cl::Event event;
    up_.enqueueUnmapMemObject(piece.host.handle, std::exchange(piece.address, nullptr), nullptr,
                              &event);
    return event;
  }

  void off_the_clock(const std::function<void(Piece&)>& action) {
    if (!mapped_) return;
    for (Pieces& pieces : chunks_) {
      for (auto& [name, piece] : pieces) action(piece);
    }
    up_.finish();
    down_.finish();
  }

  Events hand_over(Pieces& pieces) const {
    Events events;
    for (auto& [name, piece] : pieces) {
      if (piece.write_only) continue;
      if (mapped_) {
        events.push_back(unmap(piece));
      } else {
        up_.enqueueWriteBuffer(piece.device.handle, CL_FALSE, 0, piece.bytes(), piece.address,
                               nullptr, &events.emplace_back());
      }
    }
    return events;
  }

  void take_back(const Plan& plan, Pieces& pieces, const Events& after, Events& events) const {
    for (auto& [name, piece] : pieces) {
      if (!buffer_named(plan.buffers, name).written) continue;
      if (mapped_) {
        events.push_back(map(piece, after));
      } else {
        down_.enqueueReadBuffer(piece.device.handle, CL_FALSE, 0, piece.bytes(), piece.address,
                                &after, &events.emplace_back());
      }
    }
  }

  void release() {
    for (const Pieces& pieces : chunks_) {
      for (const auto& [name, piece] : pieces)
        unmap_quietly(queue(), piece.host.handle, piece.address);
    }
    chunks_.clear();
  }

  bool mapped_;
  // NVIDIA overlaps transfers with each other only if they are on different queues.
  cl::CommandQueue up_, down_;
  std::vector<Pieces> chunks_;
};

}  // namespace

std::unique_ptr<Executor> make_end_to_end_executor(const Placement& placement) {
  return std::make_unique<EndToEndExecutor>(placement);
}

}  // namespace cldyno
