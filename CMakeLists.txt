cmake_minimum_required(VERSION 3.20)

# pyproject.toml holds the version.
file(STRINGS pyproject.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(eigenpose VERSION ${version} LANGUAGES C CXX)

option(EIGENPOSE_PYTHON "Build the Python extension" ${SKBUILD})
option(EIGENPOSE_WERROR "Treat warnings as errors" OFF)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

add_subdirectory(cpp)
