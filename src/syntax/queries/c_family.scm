; The operators of C, which C++ shares. docs/architecture.md describes the captures and directives.
;
; No mutant adds or removes a line. One outside a function's body costs a build of its own, so
; tables and strings there are left alone.

;; Names

(function_definition
 declarator: [(function_declarator declarator: (_) @name)
              (pointer_declarator declarator: (function_declarator declarator: (_) @name))
              (pointer_declarator declarator:
               (pointer_declarator declarator: (function_declarator declarator: (_) @name)))]
 body: (_) @body) @scope

;; What cannot matter

[(preproc_include) (enumerator_list) (bitfield_clause) (attribute_specifier) (sizeof_expression)
 (gnu_asm_expression) (subscript_designator)] @skip
(preproc_if condition: (_) @skip)
(preproc_elif condition: (_) @skip)
(array_declarator size: (_) @skip)
(case_statement value: (_) @skip)
((initializer_list) @skip (#not-inside? @skip "compound_statement"))
((call_expression function: (_) @callee) @skip
 (#match? @callee "^(_Static_assert|static_assert|perror|syslog|(.*_)?(log|LOG)_[A-Za-z]+|D?LOG)$"))
; A wrong condition here fails an assertion, which would pass for the test's own check.
(call_expression function: (identifier) @callee arguments: (_) @skip
 (#match? @callee "assert|ASSERT"))

;; What a test can check, though no mutant changes it

(preproc_function_def name: (_) @name value: (_)) @unmutated
(preproc_def name: (_) @name value: (_) @value) @unmutated
(init_declarator
 declarator: [(identifier) @name (_ declarator: [(identifier) @name (_ declarator: (identifier) @name)])]
 value: (_) @given (#not-inside? @name "compound_statement")
 (#not-type? @given "number_literal" "true" "false")) @unmutated
(enumerator name: (_) @name (#checked-by! "${name}\\)*(,| [!=]=) [0-9]|[ ({][0-9]+\\)*(,| [!=]=) ([A-Za-z0-9_]+[(.:]+)*${name}")) @unmutated
([(struct_specifier name: (_) @name body: (_)) (type_definition declarator: (type_identifier) @name)]
 @unmutated (#checked-by! "(sizeof|offsetof) *\\((struct )?${name}.*([!=]=|,) "))
; No mutant can make an object of just any type, to answer with in place of a null pointer.
(function_definition declarator: (pointer_declarator declarator: (function_declarator declarator: (_) @name)) @result
 (#checked-by!
  "(assert|CHECK|REQUIRE|_TRUE) *\\((!|.*== *(NULL|nullptr))|_EQ *\\(((NULL|nullptr),|.*, *(NULL|nullptr)\\))")) @unmutated

;; Missing validation

(if_statement condition: (_) @site
 consequence: [(return_statement) @exit (goto_statement) @exit
               (compound_statement [(return_statement) (goto_statement)] @exit .)]
 (#match? @exit "^goto|^return *(-|;|NULL|nullptr|false)|ERR|INVALID|FAIL")
 (#not-match? @site "^\\([^()]*[^=!<>]=[^=]|;")
 (#mutate! "missing-validation" "skip-check" "(0 && ${site})"))

;; Off by one

(binary_expression operator: _ @site
 (#swap! "off-by-one" "boundary" "<" "<=" "<=" "<" ">" ">=" ">=" ">"))
((number_literal) @site (#parent? @site "binary_expression" "subscript_expression"
                                        "subscript_argument_list")
 (#mutate! "off-by-one" "number" "${site:+1}"))

;; Negated conditions

(binary_expression operator: _ @site
 (#swap! "negated-condition" "comparison" "==" "!=" "!=" "==" "<" ">=" "<=" ">" ">" "<=" ">=" "<"))
(unary_expression operator: "!" @site (#mutate! "negated-condition" "remove-not" "!!"))
([(if_statement condition: (_ [(identifier) (call_expression) (field_expression)
                               (pointer_expression) (subscript_expression)] @site))
  (while_statement condition: (_ [(identifier) (call_expression) (field_expression)
                                  (pointer_expression) (subscript_expression)] @site))
  (conditional_expression condition: [(identifier) (call_expression) (field_expression)] @site)]
 (#mutate! "negated-condition" "negate" "!${site}"))

;; Arithmetic

(binary_expression operator: _ @site right: (_) @right (#not-type? @right "string_literal")
 (#swap! "arithmetic" "binary" "+" "-" "-" "+" "*" "+" "/" "*" "%" "/" "&" "|" "|" "&" "^" "&"))
(binary_expression operator: _ @site right: (number_literal)
 (#swap! "arithmetic" "shift" "<<" ">>" ">>" "<<"))
(assignment_expression operator: _ @site right: (_) @right (#not-type? @right "string_literal")
 (#swap! "arithmetic" "augmented" "+=" "-=" "-=" "+=" "*=" "+=" "/=" "*=" "%=" "/=" "<<=" ">>="
         ">>=" "<<=" "&=" "|=" "|=" "&=" "^=" "&="))
((update_expression operator: _ @site) @step (#not-parent? @step "for_statement" "comma_expression")
 (#swap! "arithmetic" "step" "++" "--" "--" "++"))
(unary_expression operator: _ @site (#swap! "arithmetic" "sign" "-" "+" "~" "+"))

;; Logic

(binary_expression operator: _ @site (#swap! "logic" "boolean" "&&" "||" "||" "&&"))
(if_statement condition: (_) @site (#not-match? @site "^\\([^()]*[^=!<>]=[^=]|;")
 (#mutate! "logic" "skip-branch" "(0 && ${site})"))
((continue_statement) @site (#mutate! "logic" "loop-exit" "break;"))
((break_statement) @site (#not-inside? @site "switch_statement")
 (#mutate! "logic" "loop-exit" "continue;"))
(call_expression function: (_) @site
 (#swap! "logic" "opposite" "fmin" "fmax" "fmax" "fmin" "floor" "ceil" "ceil" "floor"
         "tolower" "toupper" "toupper" "tolower" "strchr" "strrchr" "strrchr" "strchr"
         "std::min" "std::max" "std::max" "std::min" "std::any_of" "std::all_of"
         "std::all_of" "std::any_of"))

;; Constants

((number_literal) @site (#mutate! "constant" "number" "${site:+1}"))
(preproc_def name: (_) @macro value: (_) @site (#match? @site "^[0-9][0-9.]*[uUlLf]* *$")
 (#not-match? @macro "VERSION|_SOURCE|^_|_H$|HAVE_") (#mutate! "constant" "number" "${site:+1}"))
([(true) (false)] @site (#swap! "constant" "truth" "true" "false" "false" "true"))
((string_literal) @site (#match? @site "^\"") (#inside? @site "compound_statement")
 (#mutate! "constant" "string" "\"XX${site:inner}\""))

;; Removed calls and statements. A name in capitals is a macro, which may declare something.

(expression_statement (call_expression function: (_) @callee) @site
 (#not-match? @callee "^[A-Z_0-9]+$") (#inside? @site "compound_statement")
 (#mutate! "removed-call" "remove-call" "(void)(0 && (${site}, 0))"))
(expression_statement
 (assignment_expression left: [(field_expression) (subscript_expression) (pointer_expression)]) @site
 (#mutate! "removed-call" "remove-statement" "(void)(0 && (${site}, 0))"))

;; Return values. One that only passes through has no operator or literal, yet a test may check it.

(function_definition type: (_) @type declarator: (function_declarator)
 body: (compound_statement
        [(return_statement (_) @site)
         (if_statement consequence: [(return_statement (_) @site)
                                     (compound_statement (return_statement (_) @site))])])
 (#match? @type "(^|[ (:])(unsigned|short|int|long|char|float|double|s?size_t|u?int[0-9]+_t)\\)?$")
 (#not-type? @site "number_literal" "binary_expression" "comment")
 (#mutate! "return-value" "wrong-value" "(${site}) + 1"))
(function_definition type: (_) @type declarator: (function_declarator)
 body: (compound_statement (return_statement (_) @site))
 (#match? @type "[bB]ool\\)?$") (#not-type? @site "true" "false" "binary_expression" "comment")
 (#mutate! "return-value" "wrong-value" "!(${site})"))
(function_definition (type_qualifier) type: (_) @type
 declarator: (pointer_declarator declarator: (function_declarator))
 body: (compound_statement (return_statement (_) @site))
 (#eq? @type "char") (#not-type? @site "null" "string_literal" "comment")
 (#mutate! "return-value" "wrong-value" "(${site}) ? \"XX\" : 0"))
; One of an enum's values in place of another. A name in lower case is mostly a variable's.
(return_statement (identifier) @site (#match? @site "^k?[A-Z]|^[a-z]+_[A-Z]")
 (#exchange! "return-value" "other-constant"))

;; Emptied bodies

(function_definition type: (_) @type declarator: (function_declarator)
 body: (compound_statement "{" @site) @whole
 (#match? @type "(^|\\()void\\)?$") (#match? @whole ";")
 (#mutate! "emptied-body" "empty-body" "{ return;") (#blunt!))
(function_definition type: (_) @type declarator: (function_declarator)
 body: (compound_statement "{" @site)
 (#match? @type "(unsigned|short|int|long|char|float|double|size_t|int[0-9]+_t|[bB]ool|\\*)\\)?$")
 (#mutate! "emptied-body" "empty-body" "{ return 0;") (#blunt!))
(function_definition declarator: (pointer_declarator) body: (compound_statement "{" @site)
 (#mutate! "return-value" "return-null" "{ return 0;") (#blunt!))
