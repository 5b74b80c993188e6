// The tuned product without matrix cores.
#include "kernels/matmul/launchers.hpp"
#include "kernels/matmul/slice_loader.hpp"
#include "kernels/matmul/slice_pipeline.hpp"
#include "kernels/matmul/thread_tile.hpp"

namespace clusterbench::kernels {
namespace {

template <typename Shape>
__global__ void LAUNCH_BOUNDS(Shape::threads, Shape::blocks_per_unit)
    tuned_kernel(Product product, Schedule schedule) {
  __shared__ typename Shape::Stage stages[Shape::stages];
  static_assert(pads_shared || Shape::blocks_per_unit * sizeof(stages) <= amd_shared_bytes);
  do_job<Shape>(product, schedule, stages);
}

}  // namespace

void multiply_in_registers(const Product& product, const Schedule& schedule, hipStream_t stream) {
  with_type(product.type, [&]<typename T>(T) {
    if constexpr (!is_narrow<T>) {
      with_index<register_tile_count(std::is_same_v<T, float>)>(
          schedule.tile.variant, [&](auto variant) {
            using Shape = Tiling<T, variant>;
            launch(tuned_kernel<Shape>, schedule.jobs(), Shape::threads, stream, product, schedule);
          });
    }
  });
}

}  // namespace clusterbench::kernels
