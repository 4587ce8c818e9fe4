# What `cmake --install` puts in place, and the Debian package of it.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/fedq)

function(fedq_install_libraries export)
  install(TARGETS ${ARGN} EXPORT ${export} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${export} NAMESPACE fedq:: DESTINATION ${package_folder})
endfunction()

# Apart, so that a user needs only the dependencies of the components that it asks for.
fedq_install_libraries(fedq-engine fedq_model fedq_engine)
fedq_install_libraries(fedq-io fedq_json fedq_io fedq_apply fedq_all)
fedq_install_libraries(fedq-c fedq_c)
if(FEDQ_BUILD_YARN)
  fedq_install_libraries(fedq-yarn fedq_yarn)
  fedq_install_libraries(fedq-runtime fedq_runtime)
  install(DIRECTORY tools/fedq/runtime/include/ TYPE INCLUDE)
endif()
install(DIRECTORY model/include/ engine/include/ io/include/ io/http/include/ tools/fedq/apply/include/
                  bindings/cpp/include/ bindings/c/include/ TYPE INCLUDE)

write_basic_package_version_file(fedq-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/fedq-config.cmake ${PROJECT_BINARY_DIR}/fedq-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(cmake/fedq.pc.in fedq.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/fedq.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(NOT FEDQ_BUILD_TOOLS)
  return()
endif()

add_custom_command(OUTPUT fedq.1.gz DEPENDS fedq_cli tools/package/man-page
                   COMMAND ${PROJECT_SOURCE_DIR}/tools/package/man-page $<TARGET_FILE:fedq_cli> fedq.1.gz)
add_custom_target(fedq_man_page ALL DEPENDS fedq.1.gz)
install(TARGETS fedq_cli)
install(FILES ${PROJECT_BINARY_DIR}/fedq.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES tools/package/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME fedq)
install(DIRECTORY scenarios DESTINATION ${CMAKE_INSTALL_DATADIR}/fedq)
install(FILES docs/scenario.schema.json docs/config.schema.json docs/openapi.yaml tools/package/alerts.yml
        DESTINATION ${CMAKE_INSTALL_DATADIR}/fedq)
# systemd looks in lib, whatever the folder of the libraries is.
install(FILES tools/package/fedq.service DESTINATION lib/systemd/system)
install(FILES tools/package/sysusers.conf DESTINATION lib/sysusers.d RENAME fedq.conf)
install(DIRECTORY docs tools/examples TYPE DOC)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The fedq maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "Computes each queue's global guarantee and its fair allocation in every sub-cluster.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/tools/package/postinst
                                       ${PROJECT_SOURCE_DIR}/tools/package/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# Only for building against the C++ libraries.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "coinor-libclp-dev, libcurl4-openssl-dev, libeigen3-dev, libexpat1-dev, libfmt-dev, libpugixml-dev, libutf8proc-dev")
include(CPack)
