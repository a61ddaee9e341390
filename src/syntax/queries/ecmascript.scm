; The operators of JavaScript and TypeScript. docs/architecture.md describes the captures and
; directives.
;
; A mutant that is not blunt keeps the type of the value it changes. Otherwise a test that only
; checks `toBeDefined` or `typeof` would earn a kill. No mutant puts a bracket at the start of a
; statement, where it would continue the line before in code without semicolons.

;; Names

([(function_declaration name: (_) @name body: (_) @body)
  (generator_function_declaration name: (_) @name body: (_) @body)
  (method_definition name: (_) @name body: (_) @body)] @scope)
(variable_declarator name: (identifier) @name
 value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @scope
(pair key: (property_identifier) @name
 value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @scope
(assignment_expression left: (member_expression property: (_) @name)
 right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @scope
(class_declaration name: (_) @name) @scope

;; What cannot matter, or would only give `undefined`

(import_statement) @skip
(export_statement source: (_)) @skip
(export_clause) @skip
(expression_statement . (string) .) @skip
(pair key: (string) @skip)
(pair_pattern key: (string) @skip)
(method_definition name: (string) @skip)
(subscript_expression index: (string) @skip)
(call_expression function: (_) @callee arguments: (_) @skip
 (#any-of? @callee "require" "require.resolve" "import" "Symbol"))
((call_expression function: (member_expression object: (_) @logger property: (_) @level)) @skip
 (#match? @logger "(^|[._#])(console|log|logger)$")
 (#any-of? @level "debug" "info" "warn" "trace"))
((if_statement condition: (_) @test) @skip (#match? @test "^\\(import\\.meta\\.(vitest|hot)\\)$"))
(if_statement condition: (_) @skip (#match? @skip "^\\(require\\.main *===? *module\\)$"))
; A wrong condition here throws AssertionError, which would pass for the test's own check.
(call_expression function: (_) @callee arguments: (_) @skip (#match? @callee "^assert($|\\.)"))

;; Wrong defaults

(assignment_pattern right: (_) @region (#classify! "wrong-default"))
(object_assignment_pattern right: (_) @region (#classify! "wrong-default"))
(binary_expression operator: ["??" "||"] right: [(number) (string) (true) (false)] @region
 (#classify! "wrong-default"))

;; Missing validation

(if_statement condition: (parenthesized_expression (_) @site)
 consequence: [(throw_statement) (statement_block (throw_statement) .)]
 (#not-type? @site "comment") (#mutate! "missing-validation" "skip-check" "false"))
([(catch_clause body: (_ (throw_statement) @site))
  (else_clause (statement_block (throw_statement) @site))
  (switch_default (throw_statement) @site)
  (function_declaration body: (_ (throw_statement) @site))
  (method_definition body: (_ (throw_statement) @site))]
 (#mutate! "missing-validation" "remove-raise" "if (false) ${site}"))
; The old value stays, so that TypeScript finds no name unused.
((throw_statement (_) @site) (#not-type? @site "comment" "sequence_expression")
 (#mutate! "missing-validation" "wrong-exception" "[${site}, new Error('XX')][1]"))
(call_expression function: (_) @callee arguments: (arguments . (_) @site .)
 (#any-of? @callee "reject" "Promise.reject") (#not-type? @site "comment" "spread_element")
 (#mutate! "missing-validation" "wrong-exception" "[${site}, new Error('XX')][1]"))
(expression_statement (call_expression function: (_) @callee) @site
 (#match? @callee "^assert($|\\.)") (#mutate! "missing-validation" "remove-assert" "false && ${site}"))
; A test may expect the error of a library that checks the input.
([(return_statement [(call_expression) (new_expression)] @site)
  (arrow_function body: [(call_expression) (new_expression)] @site)
  (variable_declarator value: [(call_expression) (new_expression)] @site)]
 (#match? @site "^([A-Za-z0-9_.]+\\.parse|new URL|BigInt|decodeURI(Component)?|atob)\\(")
 (#not-match? @site "await|yield|^(Date|path)\\.") (#inside? @site "statement_block" "arrow_function")
 (#mutate! "missing-validation" "swallow"
  "(() => { try { return ${site}; } catch (_) { return Object(); } })()"))

;; Off by one

(binary_expression operator: _ @site
 (#swap! "off-by-one" "boundary" "<" "<=" "<=" "<" ">" ">=" ">=" ">"))
(binary_expression operator: _ @operator right: (number) @site (#not-any-of? @operator "??" "||")
 (#mutate! "off-by-one" "number" "${site:+1}"))
((number) @site (#parent? @site "augmented_assignment_expression" "unary_expression")
 (#mutate! "off-by-one" "number" "${site:+1}"))
(call_expression function: (member_expression property: (_) @method) arguments: (arguments (_) @site)
 (#any-of? @method "slice" "substring" "substr" "subarray")
 (#not-type? @site "number" "unary_expression" "spread_element" "comment")
 (#mutate! "off-by-one" "slice" "(${site}) + 1"))
((member_expression property: (_) @property) @site (#any-of? @property "length" "size")
 (#parent? @site "return_statement" "variable_declarator" "arguments" "pair")
 (#mutate! "off-by-one" "length" "${site} + 1"))

;; Negated conditions

(binary_expression operator: _ @site
 (#swap! "negated-condition" "comparison" "===" "!==" "!==" "===" "==" "!=" "!=" "=="
         "<" ">=" "<=" ">" ">" "<=" ">=" "<"))
((unary_expression operator: "!") @site (#not-parent? @site "unary_expression")
 (#mutate! "negated-condition" "remove-not" "!${site}"))
([(if_statement condition: (parenthesized_expression (_) @site))
  (while_statement condition: (parenthesized_expression (_) @site))
  (ternary_expression condition: (_) @site)]
 (#not-type? @site "unary_expression" "comment") (#not-match? @site "^[^&|]*([=!]=| [<>]=? )[^&|]*$")
 (#mutate! "negated-condition" "negate" "!(${site})"))

;; Arithmetic

((binary_expression operator: _ @site) @whole (#not-match? @whole "^[\"'`]|[\"'`]$|[\"'`] *\\+")
 (#swap! "arithmetic" "binary" "+" "-" "-" "+" "*" "/" "/" "*" "%" "*" "**" "*"
         "<<" ">>" ">>" "<<" ">>>" "<<" "&" "|" "|" "&" "^" "&"))
(augmented_assignment_expression operator: _ @site right: (_) @right (#not-match? @right "[\"'`]")
 (#swap! "arithmetic" "augmented" "+=" "-=" "-=" "+=" "*=" "/=" "/=" "*=" "%=" "*=" "**=" "*="
         "<<=" ">>=" ">>=" "<<=" "&=" "|=" "|=" "&=" "^=" "&="))
(update_expression operator: _ @site (#swap! "arithmetic" "step" "++" "--" "--" "++"))
((unary_expression operator: ["-" "~"] argument: (_) @operand) @site
 (#mutate! "arithmetic" "sign" "${operand}"))

;; Logic

; With a literal on the right, the operator gives a default, and swapping it would give `undefined`.
(binary_expression operator: _ @site right: (_) @right
 (#not-type? @right "number" "string" "template_string" "object" "array" "null" "undefined"
                    "new_expression" "arrow_function" "function_expression")
 (#swap! "logic" "boolean" "&&" "||" "||" "&&"))
(if_statement condition: (parenthesized_expression (_) @site) (#not-type? @site "true" "comment")
 (#mutate! "logic" "skip-branch" "false"))
((continue_statement "continue" @site) (#mutate! "logic" "loop-exit" "break"))
((break_statement "break" @site !label) (#not-inside? @site "switch_statement")
 (#mutate! "logic" "loop-exit" "continue"))
(call_expression function: (member_expression property: (_) @site)
 (#swap! "logic" "opposite" "min" "max" "max" "min" "floor" "ceil" "ceil" "floor" "round" "floor"
         "some" "every" "every" "some" "toLowerCase" "toUpperCase" "toUpperCase" "toLowerCase"
         "startsWith" "endsWith" "endsWith" "startsWith" "trimStart" "trimEnd" "trimEnd" "trimStart"
         "padStart" "padEnd" "padEnd" "padStart" "indexOf" "lastIndexOf" "lastIndexOf" "indexOf"
         "push" "unshift" "unshift" "push" "pop" "shift" "shift" "pop"))

;; Constants

((number) @site (#not-parent? @site "subscript_expression" "member_expression")
 (#mutate! "constant" "number" "${site:+1}"))
([(true) (false)] @site (#swap! "constant" "truth" "true" "false" "false" "true"))
((string) @site (#match? @site "^'") (#mutate! "constant" "string" "'XX${site:inner}'"))
((string) @site (#match? @site "^\"") (#mutate! "constant" "string" "\"XX${site:inner}\""))
((template_string) @site (#mutate! "constant" "string" "`XX${site:inner}`"))

;; Removed calls and statements

((expression_statement . [(call_expression) (await_expression)] @site .)
 (#not-match? @site "^(super *\\(|require\\(|[(`])")
 (#mutate! "removed-call" "remove-call" "false && ${site}"))
((expression_statement . [(augmented_assignment_expression) (update_expression)
                          (unary_expression operator: "delete")] @site .)
 (#not-match? @site "^[^=]*(\\?\\?|\\|\\|)=") (#inside? @site "statement_block")
 (#mutate! "removed-call" "remove-statement" "false && (${site})"))
((call_expression function: (member_expression object: (_) @object property: (_) @method)) @site
 (#any-of? @method "trim" "filter" "sort" "toSorted" "reverse" "toReversed" "slice" "substring"
                   "replace" "replaceAll" "normalize" "flat")
 (#not-any-of? @object "_" "path") (#not-parent? @site "expression_statement")
 (#mutate! "removed-call" "unwrap" "${object}"))
((call_expression function: (_) @callee arguments: (arguments . (_) @argument .)) @site
 (#any-of? @callee "Math.abs" "Math.trunc" "structuredClone" "Object.freeze" "encodeURIComponent")
 (#not-type? @argument "comment" "spread_element") (#not-parent? @site "expression_statement")
 (#mutate! "removed-call" "unwrap" "(${argument})"))

;; Return values

([(return_statement (_) @site) (arrow_function body: (_) @site)]
 (#not-type? @site "null" "undefined" "comment" "statement_block")
 (#mutate! "return-value" "return-none" "null") (#blunt!))

; Where nothing is an answer, a test may expect it. It may be that of a list, a map or a pattern.
([(return_statement (_) @site) (arrow_function body: (_) @site)]
 (#type? @site "null" "undefined" "subscript_expression" "call_expression")
 (#match? @site "^(null|undefined)$|\\]$|\\.(get|find|findLast|match|exec|at|pop|shift)\\([^)]*\\)+$|\\.find\\(\\(")
 (#mutate! "return-value" "return-something"
  "(function (_) { return arguments[0] == null ? Object() : arguments[0]; })(${site})"))

; A test of a method that can be chained may expect the very same object.
(return_statement (this) @site (#mutate! "return-value" "return-copy" "Object.create(this)"))

; A value that only passes through has no operator or literal to change, yet a test may check it.
; This changes it within its type as the code runs, and throws TypeError for a type that it cannot
; change. `arguments` and `Object()` give the type `any`, so the text passes TypeScript's checks.
([(return_statement (_) @site) (arrow_function body: (_) @site) (yield_expression (_) @site)
  (assignment_expression left: (member_expression object: (this)) right: (identifier) @site)]
 (#type? @site "identifier" "member_expression" "subscript_expression" "call_expression"
               "await_expression" "object" "array" "parenthesized_expression" "binary_expression"
               "as_expression" "non_null_expression")
 (#not-match? @site "^\\([[:space:]]*<|^[^\"'`]* ([-*/%]|[<>]=?|[=!]==?) ")
 (#mutate! "return-value" "wrong-value"
  "(function w(_) { var v = arguments[0], t = v == null ? '' : typeof v, o = Object(); if (t === 'boolean') return !v; if (t === 'number' || t === 'bigint') return ++v; if (t === 'string') return v + 'X'; if (Array.isArray(v)) return v.length ? v.slice(1) : [0]; if (v && v.then) return v.then(w); if (!t || v.constructor.name !== 'Object') throw new TypeError('no other value'); for (var k in v) o[k] = v[k] == null || Object(v[k]) === v[k] ? v[k] : w(v[k]); return o; })(${site})"))

;; Emptied bodies

((statement_block . (_) @first) @site
 (#parent? @site "function_declaration" "function_expression" "arrow_function" "method_definition"
                 "generator_function" "generator_function_declaration")
 (#not-type? @first "return_statement" "throw_statement")
 (#not-match? @site "^\\{[[:space:]]*(//[^\n]*[[:space:]]*|/\\*[^*]*\\*/[[:space:]]*)*\\}$")
 (#mutate! "emptied-body" "empty-body" "{}") (#blunt!))
