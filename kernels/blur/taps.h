// The sum of the taps along one axis, by which a blurred value is divided.
inline float tap_sum(__constant float* weights) {
  float sum = 0;
  for (int i = 0; i <= 2 * RADIUS; ++i) sum += weights[i];
  return sum;
}
