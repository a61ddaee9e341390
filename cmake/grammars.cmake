# The tree-sitter runtime and grammars, as the static library `grammars`. Debian's runtime is too
# old for them. GRAMMAR_PACKAGES lists the unpacked packages, each of which has a LICENSE.

npm_package(runtime tree-sitter 0.25.1
            07aeba8dd71630e7e72b2d4ca3bd2680c3471824100cc5ebff44e78a6ed0b6d3)
set(GRAMMAR_PACKAGES ${runtime})
set(runtime ${runtime}/vendor/tree-sitter/lib)
add_library(grammars STATIC ${runtime}/src/lib.c)
target_include_directories(grammars SYSTEM PUBLIC ${runtime}/include)
target_compile_definitions(grammars PRIVATE _DEFAULT_SOURCE)
target_compile_options(grammars PRIVATE -w -g0)

# The arguments after the hash are the package's folders that hold a parser.
function(grammar name version sha256)
  npm_package(package ${name} ${version} ${sha256})
  set(GRAMMAR_PACKAGES ${GRAMMAR_PACKAGES} ${package} PARENT_SCOPE)
  foreach(folder IN LISTS ARGN)
    file(GLOB files ${package}/${folder}/parser.c ${package}/${folder}/scanner.c)
    target_sources(grammars PRIVATE ${files})
    set_source_files_properties(${files} PROPERTIES INCLUDE_DIRECTORIES ${package}/${folder})
  endforeach()
endfunction()

grammar(tree-sitter-c 0.24.1
        8e9ecd7687665d2fa1b3c07fbd1f4380b7d285850d6954629e2156e1b757451e src)
grammar(tree-sitter-cpp 0.23.4
        615d152f70e7a6bed8f15a93c3c0c264c40dc71c1b6a1445646fff9439e776bc src)
grammar(tree-sitter-go 0.25.0
        f7265544d6b297797dc3675c02b76fb182c177ce29fda10ac1f36e9ab33fd90e src)
grammar(tree-sitter-java 0.23.5
        6b6c1b62605f9d8bb80efd2ebe5951a87b182faafa3eeb67c460a667818551b6 src)
grammar(tree-sitter-javascript 0.25.0
        6214ce23d03aba525ba8edd6ca7caf365c969f2c2dbfc353e376ca54507ffb92 src)
grammar(tree-sitter-python 0.25.0
        63b76b3fa8181fd79eaad4abcdb21e2babcb504dbfc7710a89934fa456d26096 src)
grammar(tree-sitter-rust 0.24.0
        4248da0b9ea40fec13ef010822e7b92a9d1ebdf74f6f2733539b1dbbb086c5bb src)
grammar(tree-sitter-typescript 0.23.2
        0fdf63c35930a75885145d75ee63cb879da2d49db9bfe454bd8e60b08ba778a1
        typescript/src tsx/src)
# For pyproject.toml.
grammar(@tree-sitter-grammars/tree-sitter-toml 0.7.0
        b3a7834caf2e5266d09fc5df0b166a665412b9688b86ac02ab172c48bdab7e13 src)
