# What all of our own C is compiled with. Includes are written from the project's root.
add_library(abload_flags INTERFACE)
target_include_directories(abload_flags INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(abload_flags INTERFACE _GNU_SOURCE ABLOAD_VERSION="${PROJECT_VERSION}")
target_compile_options(abload_flags INTERFACE -Wall -Wextra -Wconversion -Wshadow
                       $<$<BOOL:${ABLOAD_WERROR}>:-Werror>)

if(ABLOAD_SANITIZE)
  string(APPEND CMAKE_C_FLAGS
         " -fsanitize=${ABLOAD_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1")
endif()
if(ABLOAD_FUZZ)
  string(APPEND CMAKE_C_FLAGS " -fsanitize=fuzzer-no-link")
endif()

# One static library, abload_<folder>, from every source in a top-level folder.
function(abload_library folder)
  cmake_parse_arguments(ARG "" "" LINKS ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(abload_${folder} STATIC ${sources})
  target_link_libraries(abload_${folder} PUBLIC ${ARG_LINKS} PRIVATE abload_flags)
endfunction()
