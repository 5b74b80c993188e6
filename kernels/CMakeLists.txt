# The plain headers and plans, which the CPU backend and the tests share with the kernels.
add_library(kernel_plans STATIC matmul/planner.cpp matmul/tile_options.cpp sort/pass_plan.cpp
  sparse/sweep/blocks.cpp)
target_include_directories(kernel_plans PUBLIC ${PROJECT_SOURCE_DIR})

# These need no vendor's library, so the tests also run them on the host.
set(kernel_sources elements/elements.hip math/math.hip matmul/check.hip matmul/fill.hip
  matmul/ladder.hip matmul/mma/mma.hip matmul/partial_sums.hip matmul/tuned.hip
  sort/merge.hip sort/naive.hip sort/radix/radix.hip sort/tuned.hip
  sparse/carries.hip sparse/naive.hip sparse/pack.hip sparse/sweep/analysis.hip
  sparse/sweep/product.hip sparse/tiles/analysis.hip sparse/tiles/product.hip)
list(TRANSFORM kernel_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(kernel_sources ${kernel_sources} PARENT_SCOPE)

if(gpu_language)
  add_library(kernels STATIC sort/vendor.hip ${kernel_sources})
  set_source_files_properties(sort/vendor.hip ${kernel_sources} PROPERTIES LANGUAGE ${gpu_language})
  target_link_libraries(kernels PUBLIC kernel_plans gpu_runtime PRIVATE gpu_primitives)
endif()

# wgmma needs a target of its own, whatever the architectures of the rest.
if(gpu_language STREQUAL "CUDA")
  add_library(hopper_kernels OBJECT matmul/hopper/product.cu)
  set_target_properties(hopper_kernels PROPERTIES CUDA_ARCHITECTURES OFF)
  target_compile_options(hopper_kernels PRIVATE -gencode=arch=compute_90a,code=sm_90a)
  target_link_libraries(hopper_kernels PRIVATE kernel_plans gpu_runtime)
  target_link_libraries(kernels PRIVATE hopper_kernels ${CMAKE_DL_LIBS})
endif()
