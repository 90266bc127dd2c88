# The language and the flags of every target in this tree. They are the directory's, so a parent project keeps its own.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

if(MSVC)
  add_compile_options(/W3 /fp:precise $<$<COMPILE_LANGUAGE:C>:/experimental:c11atomics>)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
  # A fused multiplication would move a bin edge, and an operator is read through its opaque public type.
  add_compile_options(-ffp-contract=off -fno-strict-aliasing)
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wwrite-strings
                      -Wno-missing-field-initializers
                      "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
endif()

if(VKP_WARNINGS_AS_ERRORS)
  add_compile_options($<IF:$<BOOL:${MSVC}>,/WX,-Werror>)
endif()

if(VKP_SANITIZE)
  add_compile_options(-fsanitize=${VKP_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${VKP_SANITIZE})
  if(VKP_SANITIZE MATCHES undefined)
    add_compile_options(-fsanitize=float-cast-overflow)
  endif()
endif()
