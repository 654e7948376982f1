option(EIGENPOSE_FUZZ "Build the libFuzzer targets; needs Clang" OFF)
option(EIGENPOSE_SIMDE "Run the AVX-512 kernels on any x86 CPU, through SIMDe" OFF)
find_program(EIGENPOSE_TEST_PYTHON NAMES python python3 REQUIRED DOC "A Python that has eigenpose")
find_package(Threads REQUIRED)

set(fixtures ${CMAKE_CURRENT_BINARY_DIR}/fixtures)
foreach(kind trained crafted released)
  add_test(NAME make_${kind}
    COMMAND ${EIGENPOSE_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/make_${kind}.py ${fixtures}/${kind})
  set_tests_properties(make_${kind} PROPERTIES FIXTURES_SETUP fixtures)
endforeach()

add_library(fixtures OBJECT fixtures.cpp)
eigenpose_configure(fixtures)
target_compile_definitions(fixtures PRIVATE EIGENPOSE_FIXTURES="${fixtures}")
target_link_libraries(fixtures PUBLIC eigenpose Threads::Threads)

add_library(check OBJECT check.cpp)
eigenpose_configure(check)
target_link_libraries(check PUBLIC eigenpose)

set(tests answers c_abi errors find model_files threads tracker)
if(UNIX)
  list(APPEND tests frames)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(APPEND tests system_calls)
  # This replaces glibc's malloc, as a sanitizer does too.
  include(CheckSymbolExists)
  check_symbol_exists(__GLIBC__ stdlib.h EIGENPOSE_GLIBC)
  if(EIGENPOSE_GLIBC AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    list(APPEND tests allocations)
  endif()
endif()

if(EIGENPOSE_PYTHON OR NOT BUILD_SHARED_LIBS)
  # A shared library hides these.
  list(APPEND tests fit_kernels resampler scan_kernels shrinker tracker_rules)
endif()

foreach(test IN LISTS tests)
  add_executable(test_${test} test_${test}.cpp)
  eigenpose_configure(test_${test})
  target_include_directories(test_${test} PRIVATE ../src)
  target_link_libraries(test_${test} PRIVATE check fixtures eigenpose_eigen)
  foreach(simd scalar ${wide_sets})
    add_test(NAME ${test}.${simd} COMMAND test_${test})
    set_tests_properties(${test}.${simd} PROPERTIES
      ENVIRONMENT EIGENPOSE_SIMD=${simd} FIXTURES_REQUIRED fixtures SKIP_RETURN_CODE 77)
  endforeach()
endforeach()

add_executable(test_released released/test_released.c)
target_include_directories(test_released BEFORE PRIVATE released) # the first release's header
target_link_libraries(test_released PRIVATE eigenpose)
set_target_properties(test_released PROPERTIES LINKER_LANGUAGE CXX)
add_test(NAME released COMMAND test_released ${fixtures}/released)
set_tests_properties(released PROPERTIES FIXTURES_REQUIRED fixtures)

if(EIGENPOSE_FUZZ)
  foreach(target fuzz_model fuzz_frame)
    add_executable(${target} ${target}.cpp)
    eigenpose_configure(${target})
    target_include_directories(${target} PRIVATE ../src)
    target_link_libraries(${target} PRIVATE fixtures eigenpose_eigen -fsanitize=fuzzer)
  endforeach()
endif()

if(EIGENPOSE_SIMDE)
  set_source_files_properties(../src/simd/avx512.cpp TARGET_DIRECTORY eigenpose PROPERTIES
    COMPILE_OPTIONS -Wno-psabi INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR}/simde)
  set_source_files_properties(../src/simd/dispatch.cpp TARGET_DIRECTORY eigenpose PROPERTIES
    COMPILE_OPTIONS "-D__builtin_cpu_supports(feature)=true")
endif()
