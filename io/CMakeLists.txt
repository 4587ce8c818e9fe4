find_package(EXPAT REQUIRED)
find_package(fmt REQUIRED)
find_package(pugixml REQUIRED)

add_subdirectory(json)

fedq_add_layer(io)
# Within the large unit GCC would not inline their comparisons of keys, and a poll would take 15% longer.
set_source_files_properties(src/yarn/replies/queue_beans.cpp src/yarn/replies/scheduler_reply.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(fedq_io PUBLIC fedq::model PRIVATE fedq::json EXPAT::EXPAT fmt::fmt pugixml::pugixml)

# Whatever speaks HTTP is a library of its own, so that users of the engine and of files need no libcurl.
if(FEDQ_BUILD_YARN)
  add_subdirectory(http)
endif()
