find_package(Boost 1.74 REQUIRED CONFIG)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

fedq_add_layer(model)
fedq_inline_freely(fedq_model)
target_include_directories(fedq_model SYSTEM PRIVATE ${UTF8PROC_INCLUDE_DIR})
target_link_libraries(fedq_model PUBLIC Eigen3::Eigen
                      PRIVATE $<BUILD_INTERFACE:Boost::headers> fmt::fmt ${UTF8PROC_LIBRARY})
