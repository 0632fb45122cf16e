# A user's project, for ci/installed: C99 and C++, shared and static.
cmake_minimum_required(VERSION 3.10)
project(consumer C CXX)
find_package(waitgroup 1.0 REQUIRED)
find_package(typelayout 1.0 REQUIRED)

set(CMAKE_C_STANDARD 99)
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
add_compile_options(-Wall -Wextra -pedantic -Werror)
configure_file(consumer.c consumer.cpp COPYONLY)

foreach(library waitgroup static)
  add_executable(c_${library} consumer.c)
  add_executable(cpp_${library} ${CMAKE_CURRENT_BINARY_DIR}/consumer.cpp)
  target_link_libraries(c_${library} waitgroup::${library} typelayout::typelayout)
  target_link_libraries(cpp_${library} waitgroup::${library} typelayout::static)
endforeach()
