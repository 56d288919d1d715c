// This stands in front of every kernel of the shot. A stencil that sees the macro may apply the
// sponge in its own store, by taking loss_x, loss_y and loss_z as workload.toml describes.
#define CLDYNO_SPONGE
