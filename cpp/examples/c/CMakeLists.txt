cmake_minimum_required(VERSION 3.21)
project(predict LANGUAGES C)

find_package(eigenpose 0.1 REQUIRED)
add_executable(predict predict.c)
target_link_libraries(predict PRIVATE eigenpose::eigenpose)
