cmake_minimum_required(VERSION 3.20)
project(killrate VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Rank tests by the defects they detect per second")

option(KILLRATE_TESTS "Build the unit tests" OFF)
option(KILLRATE_WERROR "Treat compiler warnings as errors" OFF)
option(KILLRATE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(KILLRATE_PORTABLE "Link the libraries statically, for scripts/release/build.sh" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET sqlite3 jansson yaml-0.1 expat libxxhash)
pkg_check_modules(CURL REQUIRED libcurl) # only its headers: see src/draft/libcurl.h
if(KILLRATE_PORTABLE)
  include(cmake/portable.cmake)
endif()

include(cmake/npm.cmake)
include(cmake/grammars.cmake)
include(cmake/generate.cmake)

file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     adapters/* src/syntax/queries/*.scm)
list(FILTER embedded EXCLUDE REGEX "__pycache__|python/native/")
foreach(path IN LISTS embedded)
  embed_file(${path} ${PROJECT_SOURCE_DIR}/${path})
endforeach()
file(GLOB python_native_sources CONFIGURE_DEPENDS adapters/python/native/*.c)
add_library(python_native MODULE ${python_native_sources})
set_target_properties(python_native PROPERTIES PREFIX "" SUFFIX .so)
target_compile_options(python_native PRIVATE -O2 -g0 -Wall -Wextra -fno-stack-protector
                       -fno-sanitize=all -U_FORTIFY_SOURCE)
# clang-tidy borrows these flags for the other adapters, which need the definition.
target_compile_definitions(python_native PRIVATE _GNU_SOURCE)
target_link_options(python_native PRIVATE -nostdlib -s -fno-sanitize=all)
embed_file(adapters/python/killrate_adapter/python_native.so ${PROJECT_BINARY_DIR}/python_native.so)
include(cmake/page.cmake OPTIONAL)
generate_embedded(embedded_source)

generate_table(command_table command commands cli/command.h src/cli/cmd_)
generate_table(runner_table runner runners runners/runner.h src/runners/runner_)
generate_table(source_table source sources corpus/source.h src/corpus/source_)
generate_table(language_table language languages syntax/language.h src/syntax/language_)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(REMOVE_ITEM sources ${PROJECT_SOURCE_DIR}/src/cli/main.c)
add_library(killrate_core STATIC ${sources} ${embedded_source}
            ${command_table} ${runner_table} ${source_table} ${language_table})
target_include_directories(killrate_core PUBLIC src ${CURL_INCLUDE_DIRS})
target_compile_definitions(killrate_core PUBLIC _GNU_SOURCE KILLRATE_VERSION="${PROJECT_VERSION}")
target_compile_options(killrate_core PUBLIC -Wall -Wextra -Wshadow -Wstrict-prototypes -UNDEBUG
                       $<$<BOOL:${KILLRATE_WERROR}>:-Werror>)
target_link_libraries(killrate_core PUBLIC grammars PkgConfig::LIBRARIES Threads::Threads m
                      ${CMAKE_DL_LIBS})
if(KILLRATE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_compile_options(killrate_core PUBLIC ${sanitizers})
  target_link_options(killrate_core PUBLIC ${sanitizers})
endif()

add_executable(killrate src/cli/main.c)
target_link_libraries(killrate PRIVATE killrate_core)
include(cmake/packaging.cmake OPTIONAL)

if(KILLRATE_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
include(cmake/fuzz.cmake OPTIONAL)
