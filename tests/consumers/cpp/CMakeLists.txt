cmake_minimum_required(VERSION 3.21)
project(cpp C CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
find_package(Vulkan REQUIRED)
include(../host/host.cmake)
add_consumers(SOURCES main.cpp LIBRARIES Vulkan::Vulkan)
