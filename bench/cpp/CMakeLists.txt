cmake_minimum_required(VERSION 3.21)
project(eigenpose_bench LANGUAGES CXX)

set(CMAKE_BUILD_TYPE Release)
set(CMAKE_CXX_STANDARD 17)
find_package(Eigen3 REQUIRED NO_MODULE PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)

# The peer gets this CPU's best code; the library is the Python package's own.
add_library(peers SHARED peers.cpp)
target_compile_options(peers PRIVATE -O3 -march=native -fvisibility=hidden)
target_link_libraries(peers PRIVATE Eigen3::Eigen)

add_executable(native main.cpp)
target_include_directories(native PRIVATE ../../cpp/include)
target_link_libraries(native PRIVATE "${LIBRARY}" peers)
