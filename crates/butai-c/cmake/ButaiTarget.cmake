# Declares Butai::Butai, the same way in a build and in an installed package.
function(butai_add_target type headers libraries file import_file)
  add_library(Butai::Butai ${type} IMPORTED ${ARGN})
  set_target_properties(Butai::Butai PROPERTIES
    IMPORTED_LOCATION "${libraries}/${file}"
    INTERFACE_INCLUDE_DIRECTORIES "${headers}")
  if(CMAKE_CXX_COMPILER_LOADED)
    target_compile_features(Butai::Butai INTERFACE cxx_std_17)
  endif()
  if(import_file)
    set_target_properties(Butai::Butai PROPERTIES IMPORTED_IMPLIB "${libraries}/${import_file}")
  elseif(type STREQUAL "SHARED")
    # Cargo gives it no soname, and without this its path would be written into the game.
    set_target_properties(Butai::Butai PROPERTIES IMPORTED_NO_SONAME TRUE)
  elseif(WIN32)
    target_link_libraries(Butai::Butai INTERFACE advapi32 bcrypt dbghelp ntdll ole32 shell32 userenv ws2_32)
  elseif(APPLE)
    target_link_libraries(Butai::Butai INTERFACE "-framework CoreFoundation" "-framework CoreServices" iconv)
  else()
    find_package(Threads REQUIRED)
    target_link_libraries(Butai::Butai INTERFACE ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS} m)
    # Without this, half of a game's size is code that it never calls.
    target_link_options(Butai::Butai INTERFACE "LINKER:--gc-sections")
  endif()
endfunction()
