# include() this after enable_testing(). It expects Doxyfile and differ.toml in the top folder.
find_program(DOXYGEN_PROGRAM doxygen REQUIRED)
find_program(DIFFER_PROGRAM differ REQUIRED)

add_test(NAME docs COMMAND ${DOXYGEN_PROGRAM} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME include-graph
         COMMAND ${DIFFER_PROGRAM} check --against baseline
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(docs PROPERTIES FIXTURES_SETUP docs)
set_tests_properties(include-graph PROPERTIES FIXTURES_REQUIRED docs)

add_custom_target(include-baseline
                  COMMAND ${DOXYGEN_PROGRAM}
                  COMMAND ${DIFFER_PROGRAM} show --format json --output snapshots/baseline.json
                  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
