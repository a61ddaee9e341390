; Go's operators. docs/architecture.md describes the captures and directives.
;
; A mutant keeps every name that it finds, since an unused variable or import does not compile. One
; outside a function costs a build of its own, so tables and strings there are left alone.

;; Names

(function_declaration name: (_) @name body: (_) @body) @scope
(method_declaration name: (_) @name body: (_) @body) @scope

;; What cannot matter

[(import_declaration) (type_declaration) (array_type) (struct_type)] @skip
((const_spec) @skip (#match? @skip "iota"))
((literal_value) @skip (#not-inside? @skip "block") (#not-match? @skip "func\\("))
(expression_case value: (expression_list [(int_literal) (interpreted_string_literal)] @skip))
(call_expression function: (identifier) @callee arguments: (argument_list (_) (_) (_) @skip)
 (#eq? @callee "make"))
((expression_statement (call_expression function: (selector_expression) @callee)) @skip
 (#match? @callee "(^|\\.)(k?log|slog|[lL]ogger)\\.(Print|Debug|Info|Warn|Error|Trace)[A-Za-z]*$"))

;; What a test can check, though no mutant changes it

(function_declaration name: (_) @name !body) @unmutated
(var_spec name: (_) @name value: (expression_list . (_) @first) (#not-inside? @name "block")
 (#not-type? @first "int_literal" "float_literal" "true" "false" "func_literal")
 (#not-match? @first "^(errors\\.New\\(|\"[A-Za-z0-9_ -]*\"$)")) @unmutated
([(const_spec name: (_) @name value: (expression_list (interpreted_string_literal) @value))
  (var_spec name: (_) @name value: (expression_list [(interpreted_string_literal) @value
   (call_expression arguments: (argument_list (interpreted_string_literal) @value))]))] @unmutated
 (#not-inside? @name "block"))
; Such a text is a pattern, a query or a template.
(const_spec name: (_) @name value: (_) @text (#not-inside? @name "block")
 (#match? @text "[\"`].*[]%*{$]")) @unmutated
(const_declaration (const_spec name: (_) @name) @unmutated (#not-inside? @name "block")
 (#checked-by! "${name}\\)*(,| [!=]=) [0-9]|[ ({][0-9]+\\)*(,| [!=]=) ([A-Za-z0-9_]+[(.:]+)*${name}"))
(type_spec name: (_) @name type: (struct_type) (#not-inside? @name "block")
 (#checked-by! "[mM]arshal|(En|De)code|[vV]alidat|Bind|Parse|Sizeof|reflect\\.TypeOf|Migrate")) @unmutated

;; Missing validation

(if_statement condition: (_) @site
 consequence: (block (statement_list [(return_statement) (expression_statement)] @exit .))
 (#match? @exit "^panic\\(|^return.*([ .(]Err[A-Za-z]*|err$|errors\\.New)")
 (#mutate! "missing-validation" "skip-check" "false && (${site})"))
; An error stays an error and nil stays nil. The struct hides the error's identity and type.
(return_statement (expression_list (_) @site .)
 (#match? @site "^([a-z]+\\.)?[Ee]rr[A-Z][A-Za-z0-9]*$|^&?[A-Za-z.]*Error\\{")
 (#mutate! "missing-validation" "wrong-exception"
  "func(e error) error { if e == nil { return nil }; return struct{ error }{e} }(${site})"))
(return_statement (expression_list (call_expression function: (_) @callee) @site .)
 (#any-of? @callee "errors.New" "errors.Errorf" "fmt.Errorf")
 (#mutate! "missing-validation" "wrong-exception" "[]error{${site}, ${callee}(\"XX\")}[1]"))
(return_statement (expression_list [(identifier) (selector_expression)] @site .)
 (#match? @site "^([a-z]+\\.)?[Ee]rr[A-Z][A-Za-z0-9]*$")
 (#result-match? @site "(^|[ (])error\\)?$")
 (#mutate! "missing-validation" "swallow" "[]error{${site}, nil}[1]"))
; A library or a helper makes the error, as status.Errorf, errors.Wrap and echo.NewHTTPError do.
(return_statement
 (expression_list (call_expression function: (_) @callee arguments: (_) @given) @site .)
 (#match? @callee "err(or)?s?\\.[A-Z]\\w*$|Err(or)?f?$|(^|\\.)[Nn]ew\\w*Err\\w*$")
 (#not-any-of? @callee "errors.New" "errors.Errorf" "fmt.Errorf") (#not-eq? @given "()")
 (#result-match? @site "(^|[ (])error\\)?$")
 (#mutate! "missing-validation" "wrong-exception"
  "func(e error) error { if e == nil { return nil }; return struct{ error }{e} }(${site})"))
(return_statement
 (expression_list (call_expression function: (_) @callee arguments: (_) @given) @site .)
 (#match? @callee "err(or)?s?\\.[A-Z]\\w*$|Err(or)?f?$|(^|\\.)[Nn]ew\\w*Err\\w*$")
 (#not-eq? @given "()") (#result-match? @site "(^|[ (])error\\)?$")
 (#mutate! "missing-validation" "swallow" "[]error{${site}, nil}[1]"))
; A function may only hand its checks to a library.
(_ result: (type_identifier) @type
 body: (block (statement_list . (return_statement (expression_list (call_expression) @site)) .))
 (#eq? @type "error") (#mutate! "missing-validation" "swallow" "[]error{${site}, nil}[1]"))
(call_expression function: (identifier) @callee arguments: (argument_list . (_) @site .)
 (#eq? @callee "panic") (#not-type? @site "comment")
 (#mutate! "missing-validation" "wrong-exception" "[]interface{}{${site}, \"XX\"}[1]"))
; For a test that expects any panic.
((expression_statement) @site (#match? @site "^panic\\(") (#not-result-match? @site ".")
 (#mutate! "missing-validation" "swallow" "if true { return }; ${site}"))
((expression_statement) @site (#match? @site "^panic\\(") (#result-match? @site "^[^(]")
 (#mutate! "missing-validation" "swallow" "if true { return *new(${site:result}) }; ${site}"))

;; Off by one

(binary_expression operator: _ @site
 (#swap! "off-by-one" "boundary" "<" "<=" "<=" "<" ">" ">=" ">=" ">"))
((int_literal) @site (#parent? @site "binary_expression" "index_expression" "slice_expression")
 (#mutate! "off-by-one" "number" "${site:+1}"))
(slice_expression start: [(identifier) (call_expression)] @site
 (#mutate! "off-by-one" "slice" "${site}+1"))
(slice_expression end: [(identifier) (call_expression)] @site
 (#mutate! "off-by-one" "slice" "${site}-1"))

;; Negated conditions

(binary_expression operator: _ @site
 (#swap! "negated-condition" "comparison" "==" "!=" "!=" "==" "<" ">=" "<=" ">" ">" "<=" ">=" "<"))
(unary_expression operator: "!" @site (#mutate! "negated-condition" "remove-not" "!!"))
(if_statement condition: [(identifier) (call_expression) (selector_expression) (index_expression)] @site
 (#mutate! "negated-condition" "negate" "!${site}"))

;; Arithmetic

((binary_expression operator: _ @site) @whole (#not-match? @whole "[\"`]")
 (#swap! "arithmetic" "binary" "+" "-" "-" "+" "*" "+" "/" "*" "%" "/" "<<" ">>" ">>" "<<"
         "&" "|" "|" "&" "^" "&" "&^" "&"))
(assignment_statement operator: _ @site right: (_) @right (#not-match? @right "[\"`]")
 (#swap! "arithmetic" "augmented" "+=" "-=" "-=" "+=" "*=" "+=" "/=" "*=" "%=" "/=" "<<=" ">>="
         ">>=" "<<=" "&=" "|=" "|=" "&=" "^=" "&="))
([(inc_statement "++" @site) (dec_statement "--" @site)] @step (#not-parent? @step "for_clause")
 (#swap! "arithmetic" "step" "++" "--" "--" "++"))
(unary_expression operator: _ @site (#swap! "arithmetic" "sign" "-" "+" "^" "+"))

;; Logic

(binary_expression operator: _ @site (#swap! "logic" "boolean" "&&" "||" "||" "&&"))
(if_statement condition: (_) @site (#mutate! "logic" "skip-branch" "false && (${site})"))
; A loop without an end may be all that keeps a function from "missing return".
(for_statement [(range_clause) (for_clause)]
 body: (block (statement_list (if_statement consequence:
               (block (statement_list (continue_statement "continue" @site))))))
 (#mutate! "logic" "loop-exit" "break"))
(break_statement "break" @site
 (#not-inside? @site "expression_switch_statement" "type_switch_statement" "select_statement")
 (#mutate! "logic" "loop-exit" "continue"))
(call_expression function: (_) @site
 (#swap! "logic" "opposite" "strings.HasPrefix" "strings.HasSuffix" "strings.HasSuffix"
         "strings.HasPrefix" "strings.ToLower" "strings.ToUpper" "strings.ToUpper" "strings.ToLower"
         "strings.Index" "strings.LastIndex" "strings.LastIndex" "strings.Index"
         "strings.TrimPrefix" "strings.TrimSuffix" "strings.TrimSuffix" "strings.TrimPrefix"
         "strings.TrimSpace" "strings.Clone" "math.Min" "math.Max" "math.Max" "math.Min"
         "math.Floor" "math.Ceil" "math.Ceil" "math.Floor" "min" "max" "max" "min"))

;; Constants

([(int_literal) (float_literal)] @site (#mutate! "constant" "number" "${site:+1}"))
([(true) (false)] @site (#swap! "constant" "truth" "true" "false" "false" "true"))
((interpreted_string_literal) @site (#inside? @site "block")
 (#mutate! "constant" "string" "\"XX${site:inner}\""))

;; Removed calls and statements

(statement_list [(expression_statement (call_expression)) (defer_statement)] @site
 (#not-match? @site "^panic\\(") (#mutate! "removed-call" "remove-call" "if false { ${site} }"))
(statement_list (assignment_statement) @site (#not-match? @site "^_ =")
 (#mutate! "removed-call" "remove-statement" "if false { ${site} }"))

;; Return values. One that only passes through has no operator or literal, yet a test may check it.

(return_statement (expression_list . [(identifier) (selector_expression) (index_expression)
                                      (call_expression) (type_assertion_expression)
                                      (unary_expression operator: "*")] @site)
 (#result-match? @site
  "^(\\((\\w+(, \\w+)* )?)?(u?int[0-9]*|float[0-9]+|byte|rune|time\\.Duration)([,)]|$)")
 (#mutate! "return-value" "wrong-value" "${site} + 1"))
(return_statement (expression_list . [(identifier) (selector_expression) (index_expression)
                                      (call_expression) (type_assertion_expression)
                                      (binary_expression) (slice_expression)
                                      (unary_expression operator: "*")] @site)
 (#result-match? @site
  "^(\\((\\w+(, \\w+)* )?)?string([,)]|$)")
 (#mutate! "return-value" "wrong-value" "${site} + \"X\""))
(return_statement (expression_list . [(identifier) (selector_expression) (index_expression)
                                      (call_expression) (type_assertion_expression)
                                      (unary_expression operator: "*")] @site)
 (#result-match? @site
  "^(\\((\\w+(, \\w+)* )?)?bool([,)]|$)")
 (#mutate! "return-value" "wrong-value" "!${site}"))
(return_statement (expression_list (_) (identifier) @site .) (#result-match? @site "[ ,]bool\\)$")
 (#mutate! "return-value" "wrong-value" "!${site}"))
; A list loses half of its items, and an empty one gains one.
(_ body: (block (statement_list (return_statement (expression_list
  . [(identifier) (selector_expression) (index_expression)] @site) @all)))
 (#result-match? @site "^(\\((\\w+ )?)?\\[\\]") (#not-match? @all ", *err$")
 (#mutate! "return-value" "wrong-value"
  "func(all ${site:result}) ${site:result} { if len(all) == 0 { return make(${site:result}, 1) }; return all[:len(all)/2] }(${site})"))
(keyed_element (literal_element) (literal_element [(identifier) (selector_expression)] @site) .
 (#inside? @site "return_statement")
 (#mutate! "return-value" "wrong-field" "${site} + 1"))
; A constant or a field may be a text too.
(keyed_element (literal_element) (literal_element [(identifier) (selector_expression)] @site) .
 (#inside? @site "return_statement") (#match? @site "(^|\\.)[A-Z]\\w*$")
 (#mutate! "return-value" "wrong-field" "${site} + \"X\""))
(keyed_element (literal_element) (literal_element (identifier) @site) .
 (#inside? @site "block") (#not-inside? @site "return_statement") (#match? @site "^[A-Z]")
 (#mutate! "return-value" "wrong-field" "${site} + ${site}"))
(keyed_element (literal_element) (literal_element (call_expression) @site) .
 (#inside? @site "return_statement") (#match? @site "^(len|u?int[0-9]*)\\(|^\\w+\\.\\w+\\(\\)$")
 (#mutate! "return-value" "wrong-field" "${site} + 1"))
(_ result: (pointer_type (_) @type)
 body: (block (statement_list (return_statement (expression_list
  [(selector_expression) (unary_expression operator: "&" operand: (identifier))] @site))))
 (#mutate! "return-value" "wrong-value" "[]*${type}{${site}, new(${type})}[1]"))
; A test of a method that can be chained may expect the very same object.
(method_declaration
 receiver: (parameter_list (parameter_declaration name: (_) @receiver type: (pointer_type (_) @type)))
 result: (pointer_type) body: (block (statement_list (return_statement (expression_list (identifier) @site))))
 (#eq? @site @receiver) (#mutate! "return-value" "return-copy" "&[]${type}{*${site}}[0]"))

; One constant of a named type in place of another. A name in lower case is mostly a variable's.
(return_statement (expression_list . [(identifier) (selector_expression)] @site)
 (#match? @site "^([a-z0-9]+\\.)?[a-z_]*[A-Z]\\w*$")
 (#result-match? @site "^(\\((\\w+(, \\w+)* )?)?[A-Za-z0-9_.]+([,)]|$)")
 (#not-result-match? @site
  "^(\\((\\w+(, \\w+)* )?)?(u?int[0-9]*|float[0-9]+|byte|rune|string|bool|error|any)([,)]|$)")
 (#exchange! "return-value" "other-constant"))

; Where nil is an answer and no error, a test may expect it. The literal is a pointer to a zero value.
(return_statement (expression_list . (nil) @site) @all (#match? @all "^nil(, *nil)*$")
 (#result-match? @site "^(\\((\\w+(, \\w+)* )?)?\\*")
 (#mutate! "return-value" "return-something" "[]${site:result}{{}}[0]"))
(return_statement (expression_list . (nil) @site) @all (#match? @all "^nil(, *nil)*$")
 (#result-match? @site "^(\\((\\w+(, \\w+)* )?)?\\[\\]")
 (#mutate! "return-value" "return-something" "make(${site:result}, 1)"))
; It may be the answer of a map or a library.
(return_statement (expression_list . [(index_expression) (call_expression)] @site .)
 (#result-match? @site "^\\*") (#match? @site "\\]$|\\.(Find|Lookup|Search)\\w*\\(")
 (#mutate! "return-value" "return-something"
  "func(p ${site:result}) ${site:result} { if p == nil { return []${site:result}{{}}[0] }; return p }(${site})"))
(return_statement (expression_list . (call_expression) @site .)
 (#result-match? @site "^\\[\\]") (#match? @site "\\.(Find|Lookup|Search|Fields)\\w*\\(")
 (#mutate! "return-value" "return-something"
  "func(all ${site:result}) ${site:result} { if len(all) == 0 { return make(${site:result}, 1) }; return all }(${site})"))

; A constructor forgets one of its parameters.
(function_declaration
 parameters: (parameter_list (parameter_declaration name: (_) @parameter type: (_) @type))
 body: (block (statement_list (_ (expression_list [
  (composite_literal (literal_value (keyed_element value: (literal_element (identifier) @site))))
  (unary_expression (composite_literal
   (literal_value (keyed_element value: (literal_element (identifier) @site)))))]))))
 (#eq? @site @parameter) (#mutate! "return-value" "wrong-field" "*new(${type})"))

;; Emptied bodies

([(function_declaration !result body: (block "{" @site (statement_list)))
  (method_declaration !result body: (block "{" @site (statement_list)))]
 (#mutate! "emptied-body" "empty-body" "{ return;") (#blunt!))
(_ result: (parameter_list . (parameter_declaration name: (_))) body: (block "{" @site)
 (#mutate! "emptied-body" "empty-body" "{ return;") (#blunt!))
(_ result: (_) @type body: (block "{" @site) (#not-type? @type "parameter_list")
 (#mutate! "emptied-body" "empty-body" "{ return *new(${type});") (#blunt!))
(_ result: (parameter_list . (parameter_declaration !name type: (_) @first) .
                           (parameter_declaration !name type: (_) @second) .)
 body: (block "{" @site)
 (#mutate! "emptied-body" "empty-body" "{ return *new(${first}), *new(${second});") (#blunt!))
