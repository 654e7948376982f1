# The library, its headers, and the files that find_package and pkg-config read. None of them
# names the prefix, so an installation can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

if(BUILD_SHARED_LIBS)
  set(pc_defines -DEIGENPOSE_SHARED)
elseif(NOT MSVC)
  # A C compiler does not link the C++ run-time library by itself.
  set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(REMOVE_ITEM runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
  list(REMOVE_DUPLICATES runtime)
  foreach(library IN LISTS runtime)
    target_link_libraries(eigenpose INTERFACE $<INSTALL_INTERFACE:$<$<LINK_LANGUAGE:C>:${library}>>)
  endforeach()
  list(TRANSFORM runtime PREPEND -l REGEX "^[^/-]")
  list(JOIN runtime " " pc_runtime)
endif()

install(TARGETS eigenpose EXPORT eigenpose INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/eigenpose)
install(EXPORT eigenpose NAMESPACE eigenpose:: FILE eigenposeConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(eigenposeConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/eigenposeConfigVersion.cmake DESTINATION ${package_dir})

set(prefix "${CMAKE_INSTALL_PREFIX}")
file(RELATIVE_PATH pc_to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${prefix}/")
file(RELATIVE_PATH prefix_to_include "${prefix}/" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
file(RELATIVE_PATH prefix_to_lib "${prefix}/" "${CMAKE_INSTALL_FULL_LIBDIR}")
configure_file(cmake/eigenpose.pc.in eigenpose.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/eigenpose.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
