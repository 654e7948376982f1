cmake_minimum_required(VERSION 3.21)
project(eigenpose_bench LANGUAGES C CXX)

set(CMAKE_BUILD_TYPE Release)
add_subdirectory(../.. eigenpose)
find_package(Eigen3 REQUIRED NO_MODULE PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)

# The peers get this CPU's best code; the library is built as it ships.
add_library(peers SHARED peers.cpp)
target_compile_options(peers PRIVATE -O3 -march=native -fvisibility=hidden)
target_compile_features(peers PRIVATE cxx_std_17)
target_link_libraries(peers PRIVATE Eigen3::Eigen)

add_executable(native main.cpp stages.cpp)
target_include_directories(native PRIVATE ../../cpp/src)
target_link_libraries(native PRIVATE eigenpose::eigenpose Eigen3::Eigen peers)
