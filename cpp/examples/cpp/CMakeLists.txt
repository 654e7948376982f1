cmake_minimum_required(VERSION 3.21)
project(predict LANGUAGES CXX)

find_package(eigenpose 0.1 REQUIRED)
add_executable(predict predict.cpp)
target_link_libraries(predict PRIVATE eigenpose::eigenpose)
