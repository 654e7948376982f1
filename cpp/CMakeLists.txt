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
      -Wall -Wextra -Wpedantic -Wshadow -fno-math-errno -fno-trapping-math $<$<PLATFORM_ID:Linux>:-fno-plt>
      $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-pass-failed> $<$<BOOL:${EIGENPOSE_WERROR}>:-Werror>)
  endif()
endfunction()

# A wheel has the engine once: the extension calls the library that C and C++ programs link.
if(EIGENPOSE_PYTHON)
  set(BUILD_SHARED_LIBS ON)
endif()

# Eigen's templates are weak symbols, which a linker would merge with those of a program's own Eigen,
# whatever its version and alignment. So this copy has a namespace of its own.
add_library(eigenpose_eigen INTERFACE)
target_link_libraries(eigenpose_eigen INTERFACE Eigen3::Eigen)
target_compile_definitions(eigenpose_eigen INTERFACE Eigen=EigenposeEigen)

set(rooms api find fit image memory model query search)
list(TRANSFORM rooms REPLACE ".+" "src/\\0/*.cpp")
file(GLOB sources CONFIGURE_DEPENDS ${rooms})
list(FILTER sources EXCLUDE REGEX "threads.cpp$") # the extension's alone
add_library(eigenpose ${sources} src/simd/dispatch.cpp src/simd/scalar.cpp)
target_include_directories(eigenpose PRIVATE src)
add_library(eigenpose::eigenpose ALIAS eigenpose)
eigenpose_configure(eigenpose)
target_include_directories(eigenpose PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(eigenpose PRIVATE $<BUILD_INTERFACE:eigenpose_eigen>)

if(BUILD_SHARED_LIBS)
  target_compile_definitions(eigenpose PUBLIC EIGENPOSE_SHARED PRIVATE EIGENPOSE_BUILDING)
  if(EIGENPOSE_PYTHON)
    # The extension needs the internals. A wheel holds no links, so the file has one plain name.
    set(exported "eigenpose::*")
    set_target_properties(eigenpose PROPERTIES
      CXX_VISIBILITY_PRESET default WINDOWS_EXPORT_ALL_SYMBOLS ON)
  else()
    # SOVERSION is that of the C ABI, which has never broken. That of C++ is in its symbols' names.
    set(exported "eigenpose::abi*")
    set_target_properties(eigenpose PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
  endif()
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
    configure_file(cmake/exports.map.in ${exports} @ONLY)
    target_compile_options(eigenpose PRIVATE -fno-semantic-interposition)
    # Binding at load keeps the dynamic linker out of the first query.
    target_link_options(eigenpose PRIVATE LINKER:--version-script=${exports} LINKER:-z,now
      LINKER:-Bsymbolic-functions)
    set_target_properties(eigenpose PROPERTIES LINK_DEPENDS ${exports})
  endif()
endif()

# Only these files are built for a wider instruction set; dispatch.cpp picks one at run time.
# The compiler is asked, since CMAKE_SYSTEM_PROCESSOR names the host under -A ARM64 or -m32.
include(CheckCXXSourceCompiles)
function(eigenpose_targets condition result)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  check_cxx_source_compiles("#if !(${condition})\n#error\n#endif\nint main() {}" ${result})
endfunction()
eigenpose_targets("(defined __x86_64__ || defined _M_X64) && !defined _M_ARM64EC"
  EIGENPOSE_TARGETS_X86)
eigenpose_targets("defined __aarch64__" EIGENPOSE_TARGETS_ARM64)
if(EIGENPOSE_TARGETS_X86)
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
elseif(EIGENPOSE_TARGETS_ARM64 AND NOT MSVC)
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
  target_link_libraries(_core PRIVATE eigenpose eigenpose_eigen Threads::Threads)
  # The library is in lib/ in a wheel, and beside the extension in a source tree.
  set(origin "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>")
  set_target_properties(_core PROPERTIES
    INSTALL_RPATH "${origin}/lib;${origin}" BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS _core DESTINATION eigenpose)
  # Windows looks for a DLL beside the extension.
  set(CMAKE_INSTALL_BINDIR eigenpose)
  set(CMAKE_INSTALL_INCLUDEDIR eigenpose/include)
  set(CMAKE_INSTALL_LIBDIR eigenpose/lib)
  include(cmake/install.cmake)
elseif(EIGENPOSE_INSTALL)
  include(cmake/install.cmake)
endif()

if(EIGENPOSE_TESTS)
  add_subdirectory(tests)
endif()
