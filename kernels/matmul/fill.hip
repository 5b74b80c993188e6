#include "kernels/matmul/launchers.hpp"
#include "kernels/portability/launch.hpp"
#include "kernels/portability/unhoisted.hpp"

namespace clusterbench::kernels {
namespace {

constexpr int threads = 256;

template <typename T>
__global__ void fill_kernel(Panel panel, RandomOperand source) {
  source.integer_limit = unhoisted(source.integer_limit);
  for (std::int64_t i = thread_in_grid(); i < panel.outer * panel.depth; i += threads_in_grid()) {
    const std::int64_t outer = depth_contiguous<T> ? i / panel.depth : i % panel.outer;
    const std::int64_t depth = depth_contiguous<T> ? i % panel.depth : i / panel.outer;
    panel.at<T>(outer, depth) = static_cast<T>(source.at<T>(outer, depth));
  }
}

}  // namespace

void fill_panel(ElementType type, const Panel& panel, const RandomOperand& source,
                hipStream_t stream) {
  with_type(type, [&]<typename T>(T) {
    launch(fill_kernel<T>, blocks_for(panel.outer * panel.depth, threads), threads, stream, panel,
           source);
  });
}

}  // namespace clusterbench::kernels
