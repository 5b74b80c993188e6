add_library(benchmarks STATIC ${sources})
target_link_libraries(benchmarks PUBLIC harness PRIVATE ZLIB::ZLIB
  nlohmann_json::nlohmann_json)

# Each family of sparse routines has the same names for its parts.
list(FILTER sources INCLUDE REGEX ^sparse/routines/)
set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
