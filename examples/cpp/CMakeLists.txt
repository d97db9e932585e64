cmake_minimum_required(VERSION 3.20)
project(ButaiExample LANGUAGES CXX)

# An installed Butai, or else the one in this repository.
find_package(Butai QUIET)
if(NOT Butai_FOUND)
  add_subdirectory(../../crates/butai-c butai)
endif()

add_executable(game main.cpp)
target_link_libraries(game PRIVATE Butai::Butai)
