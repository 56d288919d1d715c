// The MPI module's interface. The module is a separate library, loaded only under mpirun, so that
// cldyno and its workers neither need MPI nor pay for loading it.
#pragma once

extern "C" {

// Initialises MPI, and returns this process's rank.
int cldyno_mpi_start();
// Sends `bytes` to all ranks, and calls `receive` with every rank's message, in rank order.
void cldyno_mpi_exchange(const char* bytes, int size,
                         void (*receive)(void* context, const char* bytes, int size),
                         void* context);
void cldyno_mpi_finish();
}
