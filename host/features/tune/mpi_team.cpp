// The Team of the processes that one `mpirun` or `srun` started.
#include "features/tune/tuner.hpp"

#include <dlfcn.h>
#include <algorithm>
#include <array>
#include <cstdlib>

#include "features/tune/mpi/module.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace cldyno {
namespace {

// Slurm sets its other variables for a whole job, in which a plain command runs alone.
bool has_other_tasks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* size = std::getenv(name)) return std::string_view(size) != "1";
  }
  return false;
}

bool can_reach_other_tasks() {
  return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMIX_RANK"},
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

void* load_module() {
  if (const auto path = own_library("libcldyno_mpi.so"); !path.empty()) {
    // MPI's own plugins look for its symbols among the global ones.
    if (void* module = ::dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL)) return module;
    fail(Exit::environment, "MPI does not load: {}; install the package {}", ::dlerror(),
         package_name("openmpi-bin"));
  }
  fail(Exit::environment,
       "this cldyno was built without MPI; install the package {}, and run cmake and the build "
       "again",
       package_name("libopenmpi-dev"));
}

class MpiTeam final : public Team {
 public:
  MpiTeam()
      : rank_(
            static_cast<std::size_t>(function<decltype(cldyno_mpi_start)>("cldyno_mpi_start")())) {}
  // A rank that fails must not wait for the others. Its exit makes mpirun end them.
  ~MpiTeam() override {
    if (std::uncaught_exceptions() == 0)
      function<decltype(cldyno_mpi_finish)>("cldyno_mpi_finish")();
  }

  [[nodiscard]] std::size_t rank() const override { return rank_; }

  std::vector<std::string> exchange(const std::string& message) override {
    std::vector<std::string> messages;
    const auto receive = [](void* list, const char* bytes, int size) {
      static_cast<std::vector<std::string>*>(list)->emplace_back(bytes,
                                                                 static_cast<std::size_t>(size));
    };
    function<decltype(cldyno_mpi_exchange)>("cldyno_mpi_exchange")(
        message.data(), static_cast<int>(message.size()), receive, &messages);
    return messages;
  }

 private:
  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(::dlsym(module_, name));
  }

  void* module_ = load_module();
  std::size_t rank_;
};

}  // namespace

std::unique_ptr<Team> join_team(std::vector<std::string>& notices) {
  if (!has_other_tasks()) return std::make_unique<Team>();
  auto team = can_reach_other_tasks() ? std::make_unique<MpiTeam>() : std::make_unique<Team>();
  // Under another MPI's launcher, MPI starts each task as a world of one.
  if (team->exchange("").size() == 1)
    notices.emplace_back(
        "MPI has not joined the tasks that were started, so each searches alone; to share one "
        "search, use the mpirun of the MPI that cldyno was built with, or srun --mpi=pmix");
  return team;
}

}  // namespace cldyno
