foreach(subject refusals problem cfg structs defaults convert)
  vkp_add_test(frontends_${subject} SOURCES test_${subject}.c LIBRARIES vkpool_fixture)
endforeach()

# A locale with a decimal comma is compiled here, as few systems have one installed.
find_program(VKP_LOCALEDEF localedef)
if(VKP_LOCALEDEF)
  set(charmap "<code_set_name> ASCII\nCHARMAP\n")
  foreach(code RANGE 16 127)
    math(EXPR hex "${code}" OUTPUT_FORMAT HEXADECIMAL)
    string(SUBSTRING ${hex} 2 2 hex)
    string(TOUPPER ${hex} hex)
    string(APPEND charmap "<U00${hex}> \\x${hex}\n")
  endforeach()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}")
  file(WRITE "${folder}/ascii" "${charmap}END CHARMAP\n")
  file(WRITE "${folder}/comma.source"
       "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"<U002E>\"\ngrouping 3\nEND LC_NUMERIC\n")
  # It warns of the categories that are left out.
  execute_process(COMMAND "${VKP_LOCALEDEF}" -c -f "${folder}/ascii" -i "${folder}/comma.source" "${folder}/comma"
                  OUTPUT_QUIET ERROR_QUIET)
  vkp_add_test(frontends_locale SOURCES test_locale.c LIBRARIES vkpool_fixture)
  set_property(TEST frontends_locale APPEND PROPERTY ENVIRONMENT "LOCPATH=${folder}")
endif()
