// An OpenCV application for `tools/benchmark replacing-applications`. It denoises the frames of a
// video with a median filter on the OpenCL device, and prints a hash of all of them.
#include <opencv2/core/ocl.hpp>
#include <opencv2/imgproc.hpp>

#include <cstdint>
#include <iostream>
#include <string>

int main(int count, char** words) {
  if (count != 2 || !cv::ocl::useOpenCL()) {
    std::cerr << "usage: replacing_opencv FRAMES, with a device in OPENCV_OPENCL_DEVICE\n";
    return 2;
  }
  cv::RNG random(1);
  cv::Mat frame(360, 640, CV_8UC1);
  cv::UMat noisy;
  cv::UMat clean;
  std::uint64_t hash = 0;
  for (int left = std::stoi(words[1]); left > 0; --left) {
    random.fill(frame, cv::RNG::UNIFORM, 0, 64 + left % 192);
    frame.copyTo(noisy);
    cv::medianBlur(noisy, clean, 5);
    const cv::Mat_<unsigned char> pixels = clean.getMat(cv::ACCESS_READ);
    for (const unsigned char pixel : pixels) hash = (hash ^ pixel) * 0x100000001b3U + 1;
  }
  std::cout << hash << '\n';
}
