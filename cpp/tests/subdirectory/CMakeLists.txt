# A project that holds eigenpose's source, instead of finding an installed copy.
cmake_minimum_required(VERSION 3.21)
project(predict LANGUAGES C CXX)

add_subdirectory(../../.. eigenpose)
add_executable(predict ../../examples/cpp/predict.cpp)
target_link_libraries(predict PRIVATE eigenpose::eigenpose)
