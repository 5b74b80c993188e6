set(warnings -Wall -Wextra -Wconversion)
if(CLUSTERBENCH_WERROR)
  list(APPEND warnings -Werror)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()
list(JOIN warnings "," nvcc_host_warnings)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX,HIP>:${warnings};-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${nvcc_host_warnings},-Wno-missing-field-initializers>")

# GCC 12 sees overlapping copies in every "text" + std::string.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)
endif()
