// Sixteen pixels by way of floats, for v4 to v6.
static inline void halve_as_floats(__global const uchar* src, __global uchar* dst, long at) {
  vstore16(convert_uchar16(convert_float16(vload16(0, src + at)) * 0.5f), 0, dst + at);
}
