#include "backend/opencl/device_image.hpp"

#include <cstring>

#include "support/pages.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

cl_image_format code_of(const ImageFormat& format) {
  return {format.order_code(), format.type_code()};
}

cl_mem_object_type code_of(ImageKind kind) {
  constexpr std::array<cl_mem_object_type, 7> codes{
      CL_MEM_OBJECT_BUFFER,        CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE1D_BUFFER,
      CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY,
      CL_MEM_OBJECT_IMAGE3D};
  return codes.at(static_cast<std::size_t>(kind));
}

std::vector<ImageFormat> listed_formats(const cl::Context& context, ImageKind kind,
                                        cl_mem_flags access) {
  std::vector<cl::ImageFormat> codes;
  context.getSupportedImageFormats(access, code_of(kind), &codes);
  std::vector<ImageFormat> formats;
  for (const auto& code : codes) {
    if (const auto format =
            ImageFormat::with_codes(code.image_channel_order, code.image_channel_data_type))
      formats.push_back(*format);
  }
  return formats;
}

// Returns the widest access that the device allows, or 0.
cl_mem_flags access_for(const cl::Context& context, ImageKind kind, const ImageFormat& format) {
  for (const cl_mem_flags access :
       std::array<cl_mem_flags, 3>{CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY}) {
    if (contains(listed_formats(context, kind, access), format)) return access;
  }
  return 0;
}

cl::Image2D create_image(const cl::Context& context, cl_mem_flags flags, const ImageFormat& format,
                         const cl_image_desc& description) {
  const cl_image_format code = code_of(format);
  cl_int status = CL_SUCCESS;
  cl_mem image = ::clCreateImage(context(), flags, &code, &description, nullptr, &status);
  if (status != CL_SUCCESS) throw cl::Error(status, "clCreateImage");
  return cl::Image2D(image);  // for any kind, since the base class cannot be made
}

class DeviceImage final : public DeviceMemory {
 public:
  DeviceImage(const cl::CommandQueue& queue, ImageKind kind, const ImageFormat& format,
              const Shape& shape, Use use)
      : DeviceMemory(queue, static_cast<std::size_t>(count_of(shape) * format.element().bytes())),
        kind_(kind) {
    std::ranges::copy(shape.rbegin(), shape.rend(), region_.begin());
    const bool layered = kind == ImageKind::line_array || kind == ImageKind::plane_array;
    cl_image_desc description{};
    description.image_type = code_of(kind);
    description.image_width = region_[0];
    description.image_height = kind >= ImageKind::plane ? region_[1] : 0;
    description.image_depth = kind == ImageKind::volume ? region_[2] : 0;
    description.image_array_size = layered ? region_.at(shape.size() - 1) : 0;
    const cl::Context context = queue.getInfo<CL_QUEUE_CONTEXT>();
    image_ = create_image(
        context,
        access_for(context, kind, format) | (use == Use::mapped ? CL_MEM_ALLOC_HOST_PTR : 0),
        format, description);
  }
  ~DeviceImage() override { abandon_mapping(); }

  cl::Memory argument(const Argument::BufferName& /*passed*/) override { return image_; }

  [[nodiscard]] cl::Event upload(const cl::CommandQueue& queue, std::size_t /*offset*/,
                                 std::span<const std::byte> source) const override {
    cl::Event event;
    queue.enqueueWriteImage(image_, CL_FALSE, {}, region_, 0, 0, source.data(), nullptr, &event);
    return event;
  }

  [[nodiscard]] cl::Event download(const cl::CommandQueue& queue, std::size_t /*offset*/,
                                   std::span<std::byte> target,
                                   const Events& after) const override {
    cl::Event event;
    queue.enqueueReadImage(image_, CL_FALSE, {}, region_, 0, 0, target.data(), &after, &event);
    return event;
  }

  cl::Event map(const cl::CommandQueue& queue, const Events& after) override {
    cl::Event event;
    set_mapping(image_, queue.enqueueMapImage(image_, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, {},
                                              region_, &row_pitch_, &slice_pitch_, &after, &event));
    if (kind_ == ImageKind::line_array && slice_pitch_ != 0) row_pitch_ = slice_pitch_;
    return event;
  }

  void visit_mapping(const std::function<void(std::span<std::byte>)>& visitor) const override {
    const std::size_t rows = region_[1] * region_[2];
    const std::size_t row_bytes = bytes() / rows;
    const Pages dense(bytes());
    const auto mapped_row = [&](std::size_t row) {
      return mapping().data() + row % region_[1] * row_pitch_ + row / region_[1] * slice_pitch_;
    };
    for (std::size_t row = 0; row < rows; ++row)
      std::memcpy(&dense.bytes()[row * row_bytes], mapped_row(row), row_bytes);
    visitor(dense.bytes());
    for (std::size_t row = 0; row < rows; ++row)
      std::memcpy(mapped_row(row), &dense.bytes()[row * row_bytes], row_bytes);
  }

 private:
  ImageKind kind_;
  std::array<std::size_t, 3> region_{1, 1, 1};
  cl::Image2D image_;
  std::size_t row_pitch_ = 0, slice_pitch_ = 0;  // of the mapping
};

}  // namespace

std::unique_ptr<DeviceMemory> make_device_image(const cl::CommandQueue& queue, ImageKind kind,
                                                const ImageFormat& format, const Shape& shape,
                                                DeviceMemory::Use use) {
  return std::make_unique<DeviceImage>(queue, kind, format, shape, use);
}

cl::Memory make_buffer_image(const cl::Context& context, const ImageFormat& format,
                             const cl::Buffer& buffer) {
  cl_image_desc description{};
  description.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
  description.image_width =
      buffer.getInfo<CL_MEM_SIZE>() / static_cast<std::size_t>(format.element().bytes());
  description.buffer = buffer();
  return create_image(context, access_for(context, ImageKind::line_buffer, format), format,
                      description);
}

cl::Sampler make_sampler(const cl::Context& context, const ImageSampler& sampler) {
  constexpr std::array<cl_addressing_mode, 5> modes{CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE,
                                                    CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
                                                    CL_ADDRESS_MIRRORED_REPEAT};
  // The bindings would call a function of OpenCL 2.0, which NVIDIA lacks.
  cl_int status = CL_SUCCESS;
  cl::Sampler made(::clCreateSampler(context(), sampler.normalised ? CL_TRUE : CL_FALSE,
                                     modes.at(static_cast<std::size_t>(sampler.addressing)),
                                     sampler.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST,
                                     &status));
  if (status != CL_SUCCESS) throw cl::Error(status, "clCreateSampler");
  return made;
}

void check_image_format(const cl::Context& context, const std::string& name, ImageKind kind,
                        const ImageFormat& format, bool written) {
  const auto listed = listed_formats(context, kind, written ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY);
  if (contains(listed, format)) return;
  std::vector<std::string> near;
  for (const ImageFormat& other : listed) {
    if (other.type == format.type) near.push_back(other.text());
  }
  for (const ImageFormat& other : near.empty() ? listed : std::vector<ImageFormat>()) {
    if (other.order == "rgba") near.push_back(other.text());
  }
  fail(Exit::device,
       "{} cannot {} an {} of the format {}, which {} has; give --image {}=FORMAT with one that it "
       "lists, such as {}",
       trimmed(context.getInfo<CL_CONTEXT_DEVICES>().front().getInfo<CL_DEVICE_NAME>()),
       written ? "write" : "read", name_of(kind), format.text(), name, name, join(near, " or "));
}

ImageLimits image_limits(const cl::Device& device) {
  const auto limit = [&](cl_device_info name) {
    std::size_t value = 0;
    ::clGetDeviceInfo(device(), name, sizeof value, &value, nullptr);
    return static_cast<std::int64_t>(value);
  };
  return {{limit(CL_DEVICE_IMAGE2D_MAX_WIDTH), limit(CL_DEVICE_IMAGE2D_MAX_HEIGHT)},
          {limit(CL_DEVICE_IMAGE3D_MAX_WIDTH), limit(CL_DEVICE_IMAGE3D_MAX_HEIGHT),
           limit(CL_DEVICE_IMAGE3D_MAX_DEPTH)},
          limit(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE),
          limit(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE)};
}

}  // namespace cldyno
