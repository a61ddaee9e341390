# CPack runs this on the installed component `npm`.

set(folder ${CPACK_TEMPORARY_DIRECTORY}/npm)
execute_process(COMMAND npm pack --ignore-scripts --loglevel=error WORKING_DIRECTORY ${folder}
                OUTPUT_VARIABLE name OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(CPACK_EXTERNAL_BUILT_PACKAGES ${folder}/${name})
