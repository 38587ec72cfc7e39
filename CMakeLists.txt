cmake_minimum_required(VERSION 3.18)
project(abload VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "HTTP load generator with a paired A/B comparison")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(ABLOAD_TESTS "Build the unit tests (needs cmocka)" OFF)
option(ABLOAD_FIXTURES "Build the bundled servers, which abload demo and the tests need" ON)
option(ABLOAD_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
option(ABLOAD_WERROR "Treat compiler warnings as errors" OFF)
set(ABLOAD_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# abload looks for its fixture server beside itself, built or installed.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Libraries from outside the system's folders must still be found after installing.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

abload_library(protocols LINKS llhttp PkgConfig::NGHTTP2 OpenSSL::SSL)
abload_library(scenarios LINKS PkgConfig::YAML PkgConfig::URIPARSER m)
abload_library(compare LINKS abload_scenarios PkgConfig::JANSSON ZLIB::ZLIB OpenSSL::Crypto)
abload_library(driver LINKS abload_protocols abload_compare PkgConfig::UV Threads::Threads)

add_executable(abload driver/cli/main.c)
target_link_libraries(abload PRIVATE abload_driver abload_flags)

install(TARGETS abload)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY scenarios/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/abload)

# The man page and the completions come from a program that the build has to run.
if(NOT CMAKE_CROSSCOMPILING AND NOT ABLOAD_SANITIZE)
  add_subdirectory(manual)
endif()
if(ABLOAD_FIXTURES)
  add_subdirectory(bench-fixtures)
endif()
if(ABLOAD_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
if(ABLOAD_TESTS OR ABLOAD_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
include(cmake/Package.cmake)
