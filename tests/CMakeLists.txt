find_package(fmt REQUIRED)
find_package(GTest REQUIRED)
find_package(OpenMP REQUIRED)
include(GoogleTest)

# Test code gains nothing from the optimiser, and compiles three times as fast without it. All test programs
# take these options, so that they can share one precompiled header.
function(fedq_configure_tests target)
  fedq_configure(${target})
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE fmt::fmt GTest::gmock OpenMP::OpenMP_CXX)
endfunction()

add_library(test_main OBJECT support/main.cpp)
fedq_configure_tests(test_main)
target_precompile_headers(test_main PRIVATE <gmock/gmock.h> <filesystem> <fstream> <random>)

# One program per folder.
function(fedq_add_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  fedq_configure_tests(${folder}_tests)
  target_precompile_headers(${folder}_tests REUSE_FROM test_main)
  target_include_directories(${folder}_tests PRIVATE .)
  target_compile_definitions(${folder}_tests PRIVATE FEDQ_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${folder}_tests PRIVATE ${ARGN} test_main)
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

fedq_add_tests(model fedq::model)
fedq_test_inside(model_tests fedq_model)
fedq_add_tests(engine fedq::engine fedq::io fedq_plain_rebalancing)
fedq_test_inside(engine_tests fedq_engine)
fedq_add_tests(io fedq::fedq fedq::json)
fedq_test_inside(io_tests fedq_io)
fedq_add_tests(apply fedq::apply fedq::json)
fedq_test_inside(apply_tests fedq_apply)
fedq_add_tests(bindings fedq::c)

# The tests that use threads, for ThreadSanitizer.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize=thread)
  add_executable(threads_tests bindings/c_api_test.cpp engine/live_test.cpp engine/solver_test.cpp
                               engine/threads_test.cpp)
  fedq_configure_tests(threads_tests)
  fedq_test_inside(threads_tests fedq_engine)
  target_include_directories(threads_tests PRIVATE .)
  target_compile_definitions(threads_tests PRIVATE FEDQ_VERSION="${PROJECT_VERSION}")
  target_link_libraries(threads_tests PRIVATE fedq::engine fedq::io fedq::c test_main)
  gtest_discover_tests(threads_tests DISCOVERY_MODE PRE_TEST TEST_PREFIX threads.
                       TEST_FILTER -Solver.AfterAny*:Solver.Hints*)
endif()

if(FEDQ_BUILD_YARN)
  fedq_add_tests(http fedq::yarn)
  fedq_test_inside(http_tests fedq_yarn)
  fedq_add_tests(runtime fedq::runtime fedq::json)
endif()

if(FEDQ_BUILD_TOOLS)
  fedq_add_tests(tools fedq::fedq fedq::json fedq::yarn)
  add_dependencies(tools_tests fedq_cli)
  target_compile_definitions(tools_tests PRIVATE FEDQ_PROGRAM="$<TARGET_FILE:fedq_cli>")
  add_test(NAME Simulation.RouterWeightsAreAheadAndSteady COMMAND fedq_simulate 3)
endif()

add_test(NAME Build.RefusesAnotherTargetsPrivateHeaders
         COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/private-headers
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/private_headers_test.cmake)

# The distribution's Python, since that is the one for which python3-jsonschema and python3-ppl are installed.
function(fedq_add_python_test name folder)
  add_test(NAME ${name} COMMAND /usr/bin/python3 -B ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
endfunction()

fedq_add_python_test(Schema.AcceptsGoodScenariosAndRefusesBadOnes io check_schema.py)
fedq_add_python_test(Reference.SolvesWorkedCases reference -m unittest test_worked_cases)
fedq_add_python_test(Reference.FindsPlantedFaults reference -m unittest test_planted_faults test_unlabelled)
if(FEDQ_BUILD_TOOLS)
  set(compare reference compare.py $<TARGET_FILE:fedq_cli>)
  fedq_add_python_test(Reference.AgreesOnBundledScenarios ${compare} ${PROJECT_SOURCE_DIR}/scenarios)
  foreach(first_seed 0 40)
    fedq_add_python_test(Reference.AgreesOnSeedsFrom${first_seed} ${compare} --first-seed ${first_seed} --seeds 40)
  endforeach()
endif()
