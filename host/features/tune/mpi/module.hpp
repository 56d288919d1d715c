// What the MPI module offers. It is a library of its own, loaded only under mpirun, so that cldyno
// and its workers neither need MPI nor pay for loading it.
#pragma once

extern "C" {

// Returns this process's rank.
int cldyno_mpi_start();
// Gives every rank's message to `receive`, in order.
void cldyno_mpi_exchange(const char* bytes, int size,
                         void (*receive)(void* context, const char* bytes, int size),
                         void* context);
void cldyno_mpi_finish();
}
