# The suffix finds the Eigen that pip installs for a Python build.
find_package(Eigen3 REQUIRED NO_MODULE PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)

function(eigenpose_configure target)
  target_compile_features(${target} PUBLIC cxx_std_17)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  if(MSVC)
    # 4251 and 4275 warn of standard types in exported classes.
    target_compile_options(${target} PRIVATE
      /W3 /wd4251 /wd4275 /utf-8 $<$<BOOL:${EIGENPOSE_WERROR}>:/WX>)
  else()
    target_compile_options(${target} PRIVATE
      -Wall -Wextra -Wpedantic -Wshadow -fno-math-errno $<$<BOOL:${EIGENPOSE_WERROR}>:-Werror>)
  endif()
endfunction()

# The extension calls the library's internals, which a shared library hides.
if(EIGENPOSE_PYTHON)
  set(BUILD_SHARED_LIBS OFF)
endif()

set(rooms api find fit image memory model query search)
list(TRANSFORM rooms REPLACE ".+" "src/\\0/*.cpp")
file(GLOB sources CONFIGURE_DEPENDS ${rooms})
list(FILTER sources EXCLUDE REGEX "threads.cpp$") # the extension's alone
add_library(eigenpose ${sources} src/simd/dispatch.cpp src/simd/scalar.cpp)
target_include_directories(eigenpose PRIVATE src)
add_library(eigenpose::eigenpose ALIAS eigenpose)
eigenpose_configure(eigenpose)
target_include_directories(eigenpose PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(eigenpose PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)

if(BUILD_SHARED_LIBS)
  target_compile_definitions(eigenpose PUBLIC EIGENPOSE_SHARED PRIVATE EIGENPOSE_BUILDING)
  set_target_properties(eigenpose PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/cmake/exports.map)
    # Binding at load keeps the dynamic linker out of the first query.
    target_link_options(eigenpose PRIVATE LINKER:--version-script=${exports} LINKER:-z,now)
    set_target_properties(eigenpose PROPERTIES LINK_DEPENDS ${exports})
  endif()
endif()

# Only these files are built for a wider instruction set; dispatch.cpp picks one at run time.
if(CMAKE_OSX_ARCHITECTURES)
  set(processor "${CMAKE_OSX_ARCHITECTURES}")
else()
  set(processor "${CMAKE_SYSTEM_PROCESSOR}")
endif()
if(processor MATCHES "^(x86_64|AMD64|amd64)$")
  set(wide_sets avx2 avx512)
  target_sources(eigenpose PRIVATE src/simd/avx2.cpp src/simd/avx512.cpp)
  target_compile_definitions(eigenpose PRIVATE EIGENPOSE_X86)
  if(MSVC)
    set(avx2 /arch:AVX2)
    set(avx512 /arch:AVX512)
  else()
    set(avx2 -mavx2 -mfma -mbmi)
    set(avx512 ${avx2} -mavx512f -mavx512bw)
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
      # GCC would regroup and reorder the integer sums, and then spill their terms.
      list(APPEND avx2 -fno-tree-reassoc -fno-tree-ter)
      list(APPEND avx512 -fno-tree-reassoc -fno-tree-ter)
      # GCC 12 warns about the deliberately undefined vectors in its own intrinsics.
      list(APPEND avx512 -Wno-uninitialized -Wno-maybe-uninitialized)
    endif()
  endif()
  set_source_files_properties(src/simd/avx2.cpp PROPERTIES COMPILE_OPTIONS "${avx2}")
  set_source_files_properties(src/simd/avx512.cpp PROPERTIES COMPILE_OPTIONS "${avx512}")
elseif(processor MATCHES "^(aarch64|arm64|ARM64)$" AND NOT MSVC)
  # MSVC may give all NEON vectors one type, and the kernels overload on them.
  set(wide_sets neon)
  target_sources(eigenpose PRIVATE src/simd/neon.cpp)
  target_compile_definitions(eigenpose PRIVATE EIGENPOSE_ARM64)
endif()

if(EIGENPOSE_PYTHON)
  find_package(Threads REQUIRED)
  set(PYBIND11_FINDPYTHON ON)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cpp)
  pybind11_add_module(_core NO_EXTRAS ${bindings} src/api/threads.cpp)
  eigenpose_configure(_core)
  target_include_directories(_core PRIVATE src)
  target_link_libraries(_core PRIVATE eigenpose Eigen3::Eigen Threads::Threads)
  install(TARGETS _core DESTINATION eigenpose)
elseif(EIGENPOSE_INSTALL)
  include(cmake/install.cmake)
endif()

if(EIGENPOSE_TESTS)
  add_subdirectory(tests)
endif()
