cmake_minimum_required(VERSION 3.16)
project(exchange LANGUAGES C)

add_subdirectory(x25519)

add_executable(exchange main.c)
target_link_libraries(exchange PRIVATE x25519::x25519)
