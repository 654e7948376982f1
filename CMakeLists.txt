cmake_minimum_required(VERSION 3.21)

# pyproject.toml holds the version.
file(STRINGS pyproject.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(eigenpose VERSION ${version} LANGUAGES C CXX)

option(EIGENPOSE_PYTHON "Build the Python extension, and install as a wheel is laid out" OFF)
option(EIGENPOSE_INSTALL "Install the C and C++ library" ${PROJECT_IS_TOP_LEVEL})
option(EIGENPOSE_TESTS "Build the C++ tests" OFF)
option(EIGENPOSE_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
if(EIGENPOSE_TESTS)
  enable_testing()
endif()

add_subdirectory(cpp)
