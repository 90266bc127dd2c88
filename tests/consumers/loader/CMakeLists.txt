cmake_minimum_required(VERSION 3.21)
project(loader C)

find_package(Vulkan REQUIRED)
include(../host/host.cmake)
add_consumers(SOURCES main.c LIBRARIES Vulkan::Vulkan)
