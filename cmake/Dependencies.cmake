find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(OpenSSL 3.0 REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(UV REQUIRED IMPORTED_TARGET libuv>=1.44)
pkg_check_modules(NGHTTP2 REQUIRED IMPORTED_TARGET libnghttp2>=1.50)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.13)
pkg_check_modules(URIPARSER REQUIRED IMPORTED_TARGET liburiparser)

# Most of an h2 request is spent in nghttp2, whose calls to itself cost less when it is linked in.
option(ABLOAD_STATIC_NGHTTP2 "Link nghttp2's archive, if it has one" ON)
if(ABLOAD_STATIC_NGHTTP2 AND EXISTS ${NGHTTP2_LIBDIR}/libnghttp2.a)
  set(nghttp2_is_static ON)
  set_property(TARGET PkgConfig::NGHTTP2
               PROPERTY INTERFACE_LINK_LIBRARIES ${NGHTTP2_LIBDIR}/libnghttp2.a)
endif()

# llhttp comes as a CMake package, through pkg-config, or (Debian 12) only as sources.
set(LLHTTP_SOURCE_DIR "" CACHE PATH "An unpacked llhttp release to compile in")
if(NOT LLHTTP_SOURCE_DIR)
  find_package(llhttp CONFIG QUIET)
  pkg_check_modules(LLHTTP QUIET IMPORTED_TARGET libllhttp)
endif()
if(TARGET llhttp::llhttp OR TARGET llhttp::llhttp_shared OR TARGET PkgConfig::LLHTTP)
  add_library(llhttp INTERFACE)
  foreach(found llhttp::llhttp llhttp::llhttp_shared PkgConfig::LLHTTP)
    if(TARGET ${found})
      target_link_libraries(llhttp INTERFACE ${found})
      break()
    endif()
  endforeach()
else()
  find_path(LLHTTP_C_DIR llhttp.c NO_DEFAULT_PATH PATH_SUFFIXES src
            PATHS ${LLHTTP_SOURCE_DIR} /usr/share/llhttp)
  find_path(LLHTTP_H_DIR llhttp.h NO_DEFAULT_PATH PATH_SUFFIXES include
            PATHS ${LLHTTP_SOURCE_DIR} /usr/share/include/llhttp)
  if(NOT LLHTTP_C_DIR OR NOT LLHTTP_H_DIR)
    message(FATAL_ERROR "llhttp was not found. Install libllhttp-dev (node-llhttp on Debian 12), "
                        "or pass -DLLHTTP_SOURCE_DIR=<an unpacked llhttp release>.")
  endif()
  add_library(llhttp STATIC ${LLHTTP_C_DIR}/llhttp.c ${LLHTTP_C_DIR}/api.c ${LLHTTP_C_DIR}/http.c)
  target_include_directories(llhttp SYSTEM PUBLIC ${LLHTTP_H_DIR})
endif()
