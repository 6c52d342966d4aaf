# test_added_plan.c holds a new plan. It gets a copy of the table with one more row, in place of the library's.
set(table_file ${PROJECT_SOURCE_DIR}/src/anatomy/plan.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table_file})
file(READ ${table_file} table)
string(REGEX REPLACE "(ROW\\(sn_[a-z_]+\\))\n" "\\1 ROW(test_added_plan)\n" table "${table}")
file(GENERATE OUTPUT added_plan_table.c CONTENT "${table}")
target_sources(test-anatomy-added_plan PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/added_plan_table.c)
