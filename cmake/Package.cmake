# The copyright notices of what is linked into the programs, and the Debian package.

# Installs the first of the files that exists, or notes in `notices_missing` that none does.
function(abload_notice library)
  foreach(file ${ARGN})
    if(EXISTS ${file})
      get_filename_component(file ${file} REALPATH)
      install(FILES ${file} TYPE DOC RENAME copyright.${library})
      return()
    endif()
  endforeach()
  set(notices_missing ${notices_missing} ${library} PARENT_SCOPE)
endfunction()

install(FILES LICENSE TYPE DOC RENAME copyright)
if(LLHTTP_SOURCE_DIR)
  abload_notice(llhttp ${LLHTTP_SOURCE_DIR}/LICENSE-MIT ${LLHTTP_SOURCE_DIR}/LICENSE)
else()
  abload_notice(llhttp /usr/share/doc/libllhttp-dev/copyright /usr/share/doc/node-llhttp/copyright)
endif()
if(nghttp2_is_static)
  abload_notice(nghttp2 ${NGHTTP2_PREFIX}/share/doc/libnghttp2-dev/copyright
                ${NGHTTP2_PREFIX}/share/doc/nghttp2/COPYING)
endif()
if(notices_missing)
  message(STATUS "No .deb can be made: found no copyright notice for ${notices_missing}")
  file(REMOVE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
  return()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The abload authors" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION
    "abload loads HTTP/1.1, h2 and h2c servers. Given a baseline and a candidate, it
tells whether the candidate is slower, fails more or costs more CPU per request.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
