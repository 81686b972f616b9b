set(assembly ${CMAKE_CURRENT_LIST_DIR}/call_on_stack.S ${CMAKE_CURRENT_LIST_DIR}/probes.S
    ${CMAKE_CURRENT_LIST_DIR}/stubs_and_thunks.S)
set(exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)
set(without_vectors -mno-sse -mno-mmx)
set(without_string_calls -minline-all-stringops)
