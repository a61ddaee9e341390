; Java's operators. docs/architecture.md describes the captures and directives.
;
; A mutant that is not blunt never makes a value null. The compiler sees to its type, and what it
; refuses is dropped as unviable.

;; Names

([(method_declaration name: (_) @name body: (_) @body)
  (constructor_declaration name: (_) @name body: (_) @body)
  (compact_constructor_declaration name: (_) @name body: (_) @body)] @scope)
([(class_declaration name: (_) @name) (interface_declaration name: (_) @name)
  (enum_declaration name: (_) @name) (record_declaration name: (_) @name)] @scope)

;; What cannot matter

[(annotation) (annotation_type_declaration) (switch_label)] @skip
((variable_declarator name: (_) @field) @skip (#eq? @field "serialVersionUID"))
((method_invocation object: (_) @logger name: (_) @level) @skip
 (#match? @logger "(^|\\.)(log|LOG|logger|LOGGER)$")
 (#any-of? @level "trace" "debug" "info" "warn" "warning" "error" "severe" "fine" "finer" "log"))
; A wrong condition here throws AssertionError, which would pass for the test's own check.
(assert_statement (_) @skip)

;; What a test can check, though no mutant changes it

([(field_declaration declarator: (_ name: (_) @name value: (_) @given))
  (constant_declaration declarator: (_ name: (_) @name value: (_) @given))
  (enum_constant name: (_) @name arguments: (_) @given)] @unmutated (#match? @given "::|->"))
; A library reads the fields and the annotations.
([(class_declaration name: (_) @name) (record_declaration name: (_) @name)
  (enum_declaration name: (_) @name)] @unmutated
 (#checked-by! "[mM]apper|[gGjJ]son|[vV]alidat|[mM]arshal|[sS]eriali[sz]|[eE]ntityManager|Annotation"
  "when\\(|given\\("))
(enum_declaration name: (_) @name (#checked-by! "${name}\\.(values|valueOf)\\(|ordinal\\(")) @unmutated
; A framework writes such a method from its name or its annotation.
(interface_declaration name: (_) @type body: (_ (method_declaration name: (_) @name !body) @unmutated)
 (#match? @type "(Repository|Repo|Mapper|Dao|DAO|Client)$") (#checked-by! "" "when\\(|given\\(|verify\\("))
; No mutant can make an object of just any class, to answer with in place of null or of `this`.
(method_declaration type: [(type_identifier) (generic_type) (array_type)] @result name: (_) @name body: (_)
 (#checked-by! "assertNull\\(|\\.isNull\\(\\)|assertSame\\(|isSameAs\\(")) @unmutated
(method_declaration type: (generic_type) @result name: (_) @name body: (_)
 (#match? @result "^[A-Za-z]*(Map|Set|Stream|Iterator|Iterable|Queue|Deque)<")
 (#checked-by! "assert(True|That)\\([^!|]*\\.isEmpty\\(\\)|assertEquals\\(0L?, ")) @unmutated

;; Wrong defaults

(method_invocation name: (_) @method arguments: (argument_list (_) @region .)
 (#any-of? @method "getOrDefault" "orElse" "requireNonNullElse") (#classify! "wrong-default"))
(explicit_constructor_invocation constructor: (this) arguments: (_) @region
 (#classify! "wrong-default"))
; An overload that calls its namesake gives it default values.
(method_declaration name: (_) @method
 body: (block . (_ (method_invocation !object name: (_) @callee arguments: (_) @region)) .)
 (#eq? @callee @method) (#classify! "wrong-default"))

;; Missing validation

(if_statement condition: (parenthesized_expression (_) @site)
 consequence: [(throw_statement) (block (throw_statement) .)]
 (#not-type? @site "line_comment" "block_comment")
 (#mutate! "missing-validation" "skip-check" "false && (${site})"))
(catch_clause body: (block (throw_statement) @site)
 (#mutate! "missing-validation" "remove-raise" "if (false) ${site}"))
([(throw_statement (_) @site) (throw_statement (parenthesized_expression (_) @site))]
 (#not-type? @site "parenthesized_expression" "line_comment" "block_comment")
 (#not-match? @site "^new RuntimeException\\(")
 (#mutate! "missing-validation" "wrong-exception" "new RuntimeException(${site})"))
((assert_statement) @site (#parent? @site "block" "constructor_body")
 (#mutate! "missing-validation" "remove-assert" "if (false) ${site}"))
((method_invocation name: (_) @method arguments: (argument_list . (_) @value)) @site
 (#any-of? @method "requireNonNull" "checkNotNull") (#not-parent? @site "expression_statement")
 (#mutate! "missing-validation" "skip-check" "(${value})"))
((expression_statement (method_invocation name: (_) @method)) @site
 (#match? @method "^(require|check|validate|verify|ensure)")
 (#parent? @site "block" "constructor_body" "switch_block_statement_group")
 (#mutate! "missing-validation" "skip-check" "if (false) ${site}"))
; A test may expect the exception of a library that checks the input.
(method_declaration type: [(integral_type) (floating_point_type)]
 body: (_ (return_statement (method_invocation object: (identifier) name: (_) @method)) @site)
 (#match? @method "^parse")
 (#mutate! "missing-validation" "swallow" "try { ${site} } catch (RuntimeException e$) { return 0; }"))
(method_declaration type: (type_identifier) @type
 body: (_ (return_statement (method_invocation object: (identifier) @class name: (_) @method)) @site)
 (#eq? @class @type) (#any-of? @method "parse" "valueOf" "fromString" "create") (#not-eq? @type "String")
 (#mutate! "missing-validation" "swallow"
  "try { ${site} } catch (RuntimeException e$) { return null; }"))

;; Off by one

(binary_expression operator: _ @site
 (#swap! "off-by-one" "boundary" "<" "<=" "<=" "<" ">" ">=" ">=" ">"))
((decimal_integer_literal) @site
 (#parent? @site "binary_expression" "unary_expression" "array_access")
 (#mutate! "off-by-one" "number" "${site:+1}"))
(method_invocation name: (_) @method arguments: (argument_list (_) @site)
 (#any-of? @method "substring" "subList" "subSequence" "range")
 (#not-type? @site "decimal_integer_literal" "line_comment" "block_comment")
 (#mutate! "off-by-one" "slice" "(${site}) + 1"))

;; Negated conditions

(binary_expression operator: _ @site
 (#swap! "negated-condition" "comparison" "==" "!=" "!=" "==" "<" ">=" "<=" ">" ">" "<=" ">=" "<"))
((unary_expression operator: "!" operand: (_) @operand) @site
 (#mutate! "negated-condition" "remove-not" "${operand}"))
([(if_statement condition: (parenthesized_expression (_) @site))
  (while_statement condition: (parenthesized_expression (_) @site))
  (ternary_expression condition: (_) @site)]
 (#not-type? @site "unary_expression" "true" "line_comment" "block_comment")
 (#not-match? @site "^[^&|]*([=!]=| [<>]=? )[^&|]*$")
 (#mutate! "negated-condition" "negate" "!(${site})"))

;; Arithmetic

((binary_expression operator: _ @site) @whole (#not-match? @whole "^\"|\"$|\" *\\+")
 (#swap! "arithmetic" "binary" "+" "-" "-" "+" "*" "/" "/" "*" "%" "*"
         "<<" ">>" ">>" "<<" ">>>" "<<" "&" "|" "|" "&" "^" "&"))
(assignment_expression operator: _ @site right: (_) @right (#not-match? @right "\"")
 (#swap! "arithmetic" "augmented" "+=" "-=" "-=" "+=" "*=" "/=" "/=" "*=" "%=" "*="
         "<<=" ">>=" ">>=" "<<=" "&=" "|=" "|=" "&=" "^=" "&="))
(update_expression ["++" "--"] @site (#swap! "arithmetic" "step" "++" "--" "--" "++"))
((unary_expression operator: ["-" "~"] operand: (_) @operand) @site
 (#mutate! "arithmetic" "sign" "${operand}"))

;; Logic

(binary_expression operator: _ @site (#swap! "logic" "boolean" "&&" "||" "||" "&&"))
(if_statement condition: (parenthesized_expression (_) @site)
 (#not-type? @site "false" "line_comment" "block_comment")
 (#mutate! "logic" "skip-branch" "false && (${site})"))
((continue_statement "continue" @site) (#mutate! "logic" "loop-exit" "break"))
((break_statement "break" @site) (#not-inside? @site "switch_expression")
 (#mutate! "logic" "loop-exit" "continue"))
(method_invocation object: (_) name: (_) @site
 (#swap! "logic" "opposite" "min" "max" "max" "min" "floor" "ceil" "ceil" "floor"
         "anyMatch" "allMatch" "allMatch" "anyMatch" "noneMatch" "anyMatch"
         "toLowerCase" "toUpperCase" "toUpperCase" "toLowerCase" "startsWith" "endsWith"
         "endsWith" "startsWith" "indexOf" "lastIndexOf" "lastIndexOf" "indexOf"
         "subtract" "add" "multiply" "add" "isBefore" "isAfter" "isAfter" "isBefore"))
; These cannot be told from their types; a pair of unlike ones does not compile.
(object_creation_expression type: (_) @class
 arguments: (argument_list . (identifier) @first . (identifier) @second .) @site
 (#not-match? @class "(Exception|Error)$")
 (#mutate! "logic" "swap-arguments" "(${second}, ${first})"))

;; Constants

([(decimal_integer_literal) (hex_integer_literal) (decimal_floating_point_literal)] @site
 (#mutate! "constant" "number" "${site:+1}"))
([(true) (false)] @site (#not-parent? @site "parenthesized_expression")
 (#swap! "constant" "truth" "true" "false" "false" "true"))
((string_literal) @site (#not-match? @site "^\"\"\"")
 (#mutate! "constant" "string" "\"XX${site:inner}\""))
((character_literal) @site (#mutate! "constant" "character" "'X'"))

;; Removed calls and statements

((expression_statement (method_invocation)) @site
 (#parent? @site "block" "constructor_body" "switch_block_statement_group")
 (#mutate! "removed-call" "remove-call" "if (false) ${site}"))
((expression_statement [(update_expression) (assignment_expression operator: ["+=" "-=" "*=" "/="])])
 @site (#parent? @site "block" "constructor_body" "switch_block_statement_group")
 (#mutate! "removed-call" "remove-statement" "if (false) ${site}"))
((method_invocation object: (_) @object name: (_) @method) @site
 (#any-of? @method "trim" "strip" "filter" "sorted" "distinct" "reversed" "negate" "replace"
                   "replaceAll" "limit" "skip")
 (#not-match? @object "^[A-Z][a-z][A-Za-z]*$") (#not-parent? @site "expression_statement")
 (#mutate! "removed-call" "unwrap" "${object}"))
((method_invocation object: (_) @object name: (_) @method
  arguments: (argument_list . (_) @argument .)) @site
 (#eq? @object "Math") (#eq? @method "abs") (#mutate! "removed-call" "unwrap" "(${argument})"))

;; Return values
;
; A value that only passes through has no operator or literal to change, yet a test may check it.
; The method's type says how to change it. A query cannot ask for a node at any depth, so these
; reach the returns that lie up to three nodes deep.

(method_declaration type: (_) @type
 body: (_ [(return_statement (_) @site) (_ (return_statement (_) @site))
           (_ (_ (return_statement (_) @site))) (_ (_ (_ (return_statement (_) @site))))])
 (#not-type? @type "integral_type" "floating_point_type" "boolean_type")
 (#not-type? @site "null_literal" "line_comment" "block_comment")
 (#mutate! "return-value" "return-none" "null") (#blunt!))
(method_declaration type: (_) @type
 body: (_ [(return_statement (_) @site) (_ (return_statement (_) @site))
           (_ (_ (return_statement (_) @site))) (_ (_ (_ (return_statement (_) @site))))])
 (#match? @type "^(int|long|short|byte|char|float|double|Integer|Long|Float|Double)$")
 (#not-type? @site "decimal_integer_literal" "line_comment" "block_comment")
 (#mutate! "return-value" "wrong-value" "(${type}) ((${site}) + 1)"))
(method_declaration type: (_) @type
 body: (_ [(return_statement (_) @site) (_ (return_statement (_) @site))
           (_ (_ (return_statement (_) @site))) (_ (_ (_ (return_statement (_) @site))))])
 (#match? @type "^[bB]oolean$")
 (#not-type? @site "true" "false" "unary_expression" "null_literal" "line_comment" "block_comment")
 (#mutate! "return-value" "wrong-value" "!(${site})"))
(method_declaration type: (_) @type
 body: (_ [(return_statement (_) @site) (_ (return_statement (_) @site))
           (_ (_ (return_statement (_) @site))) (_ (_ (_ (return_statement (_) @site))))])
 (#match? @type "^(String|CharSequence)$")
 (#not-type? @site "string_literal" "null_literal" "line_comment" "block_comment")
 (#mutate! "return-value" "wrong-value" "(${site}) + \"X\""))
(method_declaration type: (generic_type (type_identifier) @type)
 body: (_ [(return_statement (_) @site) (_ (return_statement (_) @site))
           (_ (_ (return_statement (_) @site))) (_ (_ (_ (return_statement (_) @site))))])
 (#any-of? @type "List" "Set" "Map") (#not-match? @site "^(null$|/)|\\.(empty[A-Za-z]*|of)\\(\\)$")
 (#mutate! "return-value" "wrong-value" "java.util.Collections.empty${type}()"))
; A test of a hash compares two, which one more on both sides does not upset.
(method_declaration name: (_) @method parameters: (_) @parameters body: (_ (return_statement (_) @site))
 (#eq? @method "hashCode") (#eq? @parameters "()")
 (#not-type? @site "decimal_integer_literal" "line_comment" "block_comment")
 (#mutate! "return-value" "wrong-hash" "0" "System.identityHashCode(this)"))
; Where nothing is an answer, a test may expect it. The raw type takes a value of any class.
(method_declaration type: (generic_type (type_identifier) @type)
 body: (_ [(return_statement (_) @site) (_ (return_statement (_) @site))
           (_ (_ (return_statement (_) @site))) (_ (_ (_ (return_statement (_) @site))))])
 (#eq? @type "Optional") (#not-match? @site "^(null$|/|Optional\\.of\\()")
 (#mutate! "return-value" "return-something"
  "(java.util.Optional) java.util.Optional.of(((java.util.Optional) (${site})).orElse(\"XX\"))"))
(method_declaration type: (generic_type (type_identifier) @type)
 body: (_ [(return_statement (_) @site) (_ (return_statement (_) @site))
           (_ (_ (return_statement (_) @site))) (_ (_ (_ (return_statement (_) @site))))])
 (#any-of? @type "List" "Collection") (#not-match? @site "^(null$|/)|(asList|singletonList|\\.of)\\([^)]")
 (#mutate! "return-value" "return-something"
  "java.util.Optional.of((java.util.${type}) (${site})).filter(v$ -> !v$.isEmpty()).orElse(java.util.Collections.singletonList(\"XX\"))"))
(method_declaration type: (array_type)
 body: (_ [(return_statement (_) @site) (_ (_ (return_statement (_) @site)))])
 (#not-match? @site "^(null$|/)")
 (#mutate! "return-value" "wrong-value" "java.util.Arrays.copyOf(${site}, 0)"))
(method_declaration type: (_) @type
 body: (_ [(return_statement (_) @site) (_ (_ (return_statement (_) @site)))])
 (#any-of? @type "BigDecimal" "BigInteger") (#not-match? @site "^(null$|/)")
 (#mutate! "return-value" "wrong-value" "(${site}).add(${type}.ONE)"))
(method_declaration type: (_) @type
 body: (_ [(return_statement (field_access object: (_) @owner) @site)
           (_ (return_statement (field_access object: (_) @owner) @site))
           (_ (_ (return_statement (field_access object: (_) @owner) @site)))])
 (#eq? @owner @type) (#not-any-of? @type "BigDecimal" "BigInteger" "Boolean")
 (#mutate! "return-value" "wrong-value"
  "${type}.values()[(${site}.ordinal() + 1) % ${type}.values().length]"))
([(return_statement [(identifier) (field_access)] @site)
  (yield_statement [(identifier) (field_access)] @site)
  (switch_rule (expression_statement [(identifier) (field_access)] @site))]
 (#match? @site "(^|\\.)[A-Z][A-Za-z0-9_]*$") (#exchange! "return-value" "other-constant"))
; Any other type, such as a type variable, may hold a value that can be changed as the code runs.
(method_declaration type: (type_identifier) @type body: (_ (return_statement (_) @site))
 (#match? @type "^([A-Z][0-9]?|Object|Number)$") (#not-match? @site "^(null$|this$|/)")
 (#mutate! "return-value" "wrong-value"
  "(${type}) java.util.Optional.<Object>of(${site}).map(v$ -> v$ instanceof String ? v$ + \"X\" : v$ instanceof Boolean ? (Object) !(Boolean) v$ : v$ instanceof Long ? (Object) ((Long) v$ + 1) : v$ instanceof Double ? (Object) ((Double) v$ + 1) : (Object) ((Integer) v$ + 1)).get()"))

;; Emptied bodies

(method_declaration type: (void_type) body: (block (statement)) @site
 (#mutate! "emptied-body" "empty-body" "{}") (#blunt!))
