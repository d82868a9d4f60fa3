# A script that copies the public headers from ROOT to OUTPUT, and those that they include to
# OUTPUT/internal. Includes are rewritten to match, so that folders with names as common as models/
# never enter a user's include path.
cmake_minimum_required(VERSION 3.25)

set(internal_include "#include \"((models|kernels|sim)/[^\"]+)\"")

function(stage source copy)
  file(READ ${source} text)
  string(REGEX MATCHALL "${internal_include}" includes "${text}")
  string(REGEX REPLACE "${internal_include}" "#include \"hilsense/internal/\\1\"" text "${text}")
  file(WRITE ${copy} "${text}")
  list(TRANSFORM includes REPLACE "${internal_include}" "\\1")
  foreach(header IN LISTS includes)
    if(NOT EXISTS ${OUTPUT}/internal/${header})
      stage(${ROOT}/${header} ${OUTPUT}/internal/${header})
    endif()
  endforeach()
endfunction()

file(REMOVE_RECURSE ${OUTPUT})
file(GLOB names RELATIVE ${ROOT}/sim/include/hilsense ${ROOT}/sim/include/hilsense/*.h)
foreach(name IN LISTS names)
  stage(${ROOT}/sim/include/hilsense/${name} ${OUTPUT}/${name})
endforeach()
