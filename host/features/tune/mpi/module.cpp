#include "features/tune/mpi/module.hpp"

#include <mpi.h>
#include <unistd.h>

#include <numeric>
#include <vector>

int cldyno_mpi_start() {
  int level = 0;
  int rank = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

void cldyno_mpi_exchange(const char* bytes, int size, void (*receive)(void*, const char*, int),
                         void* context) {
  // MPI waits by spinning, which would disturb a rank on the same cores that is still timing.
  MPI_Request arrival = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &arrival);
  for (int all_here = 0; MPI_Test(&arrival, &all_here, MPI_STATUS_IGNORE), all_here == 0;)
    ::usleep(2000);

  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  std::vector<int> sizes(static_cast<std::size_t>(count));
  MPI_Allgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::vector<int> starts(sizes.size() + 1);
  std::partial_sum(sizes.begin(), sizes.end(), starts.begin() + 1);
  std::vector<char> all(static_cast<std::size_t>(starts.back()) + 1);
  MPI_Allgatherv(bytes, size, MPI_CHAR, all.data(), sizes.data(), starts.data(), MPI_CHAR,
                 MPI_COMM_WORLD);
  for (std::size_t rank = 0; rank < sizes.size(); ++rank)
    receive(context, all.data() + starts[rank], sizes[rank]);
}

void cldyno_mpi_finish() { MPI_Finalize(); }
