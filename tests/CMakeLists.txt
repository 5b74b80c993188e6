find_package(GTest REQUIRED CONFIG)
find_package(Boost REQUIRED CONFIG COMPONENTS context)
# The system's Python comes first, because the distribution's jsonschema package belongs to it.
find_program(CLUSTERBENCH_PYTHON python3 HINTS /usr/bin REQUIRED)

# Tests measure nothing.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:${CLUSTERBENCH_LIGHT_OPTIMISATION}>)
include_directories(${CMAKE_CURRENT_SOURCE_DIR})

# Lets Open MPI run as root and on few cores, keeps its traffic on this machine, and saves each start
# the search for network cards.
set(mpi_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_pml=ob1 OMPI_MCA_btl=^tcp,openib,ofi
  OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_odls_base_sigkill_timeout=0
  OMPI_MCA_mtl=^psm,psm2,ofi OMPI_MCA_osc=^ucx OMPI_MCA_mpi_yield_when_idle=1)

function(add_suite name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77 ENVIRONMENT
    "${mpi_environment};CLUSTERBENCH_BUILD=${PROJECT_BINARY_DIR};MPIEXEC=${MPIEXEC_EXECUTABLE}")
endfunction()

add_library(support STATIC support/deferred_device.cpp support/gtest_status.cpp)
target_link_libraries(support PUBLIC app GTest::gmock)

add_library(test_main OBJECT support/test_main.cpp)
target_link_libraries(test_main PUBLIC support)

# These folders mirror src. A file whose name ends in _mpi_test runs on several ranks.
set(mirrors base model hardware device comm harness benchmarks analysis output app)
list(TRANSFORM mirrors APPEND /*_test.cpp)
file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS ${mirrors})
set(mpi_sources ${unit_sources})
list(FILTER mpi_sources INCLUDE REGEX _mpi_test.cpp$)
list(REMOVE_ITEM unit_sources ${mpi_sources})
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE test_main)
compile_together(unit_tests "^tests/[a-z]+")
add_suite(unit unit_tests)

# One contract, over the real backends and over the kernels' source under the shim.
file(GLOB contract_sources CONFIGURE_DEPENDS kernels/*_contract.cpp)
add_library(contract OBJECT ${contract_sources})
target_link_libraries(contract PUBLIC support)
compile_together(contract ^tests)

add_executable(contract_tests kernels/native_targets.cpp)
target_link_libraries(contract_tests PRIVATE contract test_main)
add_suite(contract_cpu contract_tests --gtest_filter=-*/gpu*)
add_suite(contract_gpu contract_tests --gtest_filter=*/gpu*)

set_source_files_properties(${kernel_sources} PROPERTIES LANGUAGE CXX)
set(two_form_sources ${kernel_sources})
list(FILTER two_form_sources INCLUDE REGEX "/((matmul|sort)/tuned|mma).hip$")
list(REMOVE_ITEM kernel_sources ${two_form_sources})
file(GLOB shim_sources CONFIGURE_DEPENDS kernels/shim_*.cpp support/shim/*.cpp)
add_library(shim OBJECT ${shim_sources} ${kernel_sources}
  ${PROJECT_SOURCE_DIR}/src/device/gpu/sparse/own_products.cpp)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
target_include_directories(shim BEFORE PUBLIC support/shim)
target_compile_options(shim PUBLIC ${sanitizers} -Wno-unknown-pragmas -Wno-psabi)
target_link_options(shim PUBLIC ${sanitizers})
target_link_libraries(shim PUBLIC support Boost::context)
# These kernels have AMD's form, and NVIDIA's with asynchronous copies and padded shared memory.
foreach(path portable async)
  add_executable(shim_${path}_tests ${two_form_sources})
  target_link_libraries(shim_${path}_tests PRIVATE shim contract test_main)
endforeach()
target_compile_definitions(shim_async_tests PRIVATE CLUSTERBENCH_ASYNC_COPY CLUSTERBENCH_PAD_SHARED)
add_suite(shim_portable shim_portable_tests)
add_suite(shim_async shim_async_tests --gtest_filter=*Matmul*:TunedSort.*)

add_executable(mpi_tests support/world.cpp ${mpi_sources})
target_link_libraries(mpi_tests PRIVATE support)
compile_together(mpi_tests ^tests)
foreach(ranks 1 2 3 4 6 7 8)
  add_suite(mpi_${ranks} ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:mpi_tests>)
endforeach()
foreach(ranks 5 9 13)
  add_suite(mpi_${ranks}_sort ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:mpi_tests>
    --gtest_filter=*MergeNetwork*/cpu:*MergeNetwork*/staged_three*)
endforeach()

file(GLOB liveness_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/comm/liveness/*.cpp
  ${PROJECT_SOURCE_DIR}/src/base/*.cpp)
add_executable(thread_tests threads/liveness.cpp ${liveness_sources})
target_compile_options(thread_tests PRIVATE -fsanitize=thread)
target_link_options(thread_tests PRIVATE -fsanitize=thread)
target_link_libraries(thread_tests PRIVATE comm GTest::gtest_main)
compile_together(thread_tests "^src/[a-z]+")
# Older sanitizers cannot map their memory where addresses are as random as a new kernel makes them.
add_suite(threads setarch -R $<TARGET_FILE:thread_tests> --gtest_death_test_style=threadsafe)

add_executable(reader speed/reader.cpp)
target_link_libraries(reader PRIVATE benchmarks)
if(gpu_language)
  add_executable(peers speed/peers.cpp)
  target_link_libraries(peers PRIVATE benchmarks gpu_runtime)
  foreach(name alternate spread)
    add_executable(${name} speed/${name}.cpp)
    target_link_libraries(${name} PRIVATE benchmarks)
  endforeach()
  target_sources(contract_tests PRIVATE kernels/gpu_tiles_test.cpp kernels/chosen_methods_test.cpp)
  target_link_libraries(contract_tests PRIVATE gpu_runtime)
endif()

# Compiled so that it stays current. Only a build with libFuzzer can link it.
add_library(fuzz_targets OBJECT fuzz/matrix_readers.cpp)
target_link_libraries(fuzz_targets PRIVATE benchmarks)

add_library(fake_sensors MODULE support/fake_sensors.cpp support/fake_amd_sensors.cpp)
add_library(fake_rocm_smi MODULE support/fake_rocm_smi.cpp)
add_executable(clusterbench_faulty support/faulty_main.cpp support/faulty_device.cpp)
target_link_libraries(clusterbench_faulty PRIVATE support)
add_executable(clusterbench_toy support/toy_main.cpp)
target_link_libraries(clusterbench_toy PRIVATE support)
file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(file ${cli_tests})
  get_filename_component(name ${file} NAME_WE)
  string(REPLACE "test_" "cli_" name ${name})
  add_suite(${name} ${CLUSTERBENCH_PYTHON} -B ${file})
endforeach()

# There is only one GPU, and its tests judge its speed.
set_tests_properties(cli_gpu contract_gpu PROPERTIES RUN_SERIAL ON)

# Its ranks would starve any other suite.
set_tests_properties(cli_many_ranks PROPERTIES RUN_SERIAL ON)

add_subdirectory(cluster)

# Suites run side by side, and the long ones start first.
set_tests_properties(cli_endings cli_telemetry cli_check cli_manual PROPERTIES COST 100)
