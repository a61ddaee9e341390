; Rust's operators. docs/architecture.md describes the captures and directives.
;
; No mutant adds or removes a line, since doctests are named by theirs. One outside a function costs
; a build of its own, so tables and strings there are left alone. So are the arguments of macros,
; but for the functions that rust_macros.c shows.

;; Names

(function_item name: (_) @name body: (_) @body) @scope
(impl_item type: [(type_identifier) @name (generic_type type: (_) @name)]) @scope
(trait_item name: (_) @name) @scope

;; Test code, and what cannot matter

((attribute_item) @mark . [(attribute_item) (line_comment) (block_comment)]* .
 [(mod_item) (function_item) (impl_item) (trait_item) (const_item) (static_item)
  (expression_statement) (let_declaration)] @skip @tests
 (#match? @mark "^#\\[(cfg\\((all\\((.*, *)?)?test[,)]|([a-z_]+::)?(test|rstest|bench)[](])"))
; The compiler would report an error in such a macro in the crate that uses it.
((attribute_item) @mark . [(attribute_item) (line_comment) (block_comment)]* . (trait_item) @skip
 (#match? @mark "macro_export"))
[(attribute_item) (inner_attribute_item) (token_tree) (macro_definition) (type_arguments)
 (type_parameters) (array_type) (enum_item) (extern_modifier)] @skip
(match_pattern . (_) @skip)
(let_condition pattern: (_) @skip)
(field_expression field: (integer_literal) @skip)
(array_expression length: (_) @skip)
((array_expression) @skip (#not-inside? @skip "block"))
(call_expression function: (_) @callee arguments: (_) @skip
 (#match? @callee "(\\.expect|with_capacity|\\.reserve)$"))

;; What a test can check, though no mutant changes it

(macro_definition name: (_) @name) @unmutated
(macro_invocation (token_tree _ @word . (identifier) @name) (#not-inside? @name "block")
 (#any-of? @word "struct" "enum" "ref" "static" "const")) @unmutated
(function_item (function_modifiers "const") name: (_) @name body: (_) @body) @unmutated
([(const_item name: (_) @name value: (_) @given) (static_item name: (_) @name value: (_) @given)]
 @unmutated (#not-inside? @name "block") (#not-match? @given "^([0-9._]+|true|false|\"[A-Za-z0-9_ -]*\")$"))
([(const_item name: (_) @name value: (string_literal) @value)
  (static_item name: (_) @name value: (string_literal) @value)] @unmutated (#not-inside? @name "block"))
; Derived code, but for that which only copies, compares for equality or shows a value to a developer.
([(struct_item name: (_) @name) (enum_item name: (_) @name)] @unmutated
 (#checked-by!
  "${name}(::<.*>)?::[a-z]|[^\"]\\.(to_string|into|try_into|parse|validate|source)[(:]|format!\\(\"[^?]*\"|serde|json|toml|yaml|from_(str|slice)|size_of| [<>]=? ${name}|cmp\\(|\\.sort| as [iu][0-9s]"))
; A mutant can answer with a value in place of nothing only if its type has a default.
(function_item name: (_) @name return_type: (_) @result (#match? @result "Option|Result")
 (#checked-by! "(is_none|is_err)\\(\\)[),]|(unwrap|expect)_err|, None\\);|_eq!\\(None,|expected.* = None;|(assert_eq|matches)!.*Err\\(|^ *Err\\([^=]*$|Ok\\(_\\) => panic|\\.err\\(\\)"
  "is_[a-z]+\\(\\) *\\|\\||(Ok|Some)\\(_\\) *(\\||=> *(\\{ *}|\\(\\)))")) @unmutated
(function_item name: (_) @name return_type: (_) @result (#match? @result "Vec|Map|Set|Iterator|\\[")
 (#checked-by! "assert!\\([^!|]*is_empty\\(\\)[),]|(len|count)\\(\\), 0[),]|, (vec!|&)?\\[])")) @unmutated

;; Wrong defaults

(impl_item trait: (_) @trait body: (_) @region (#eq? @trait "Default") (#classify! "wrong-default"))
(call_expression function: (field_expression field: (_) @method) arguments: (_) @region
 (#any-of? @method "unwrap_or" "or_insert") (#classify! "wrong-default"))

;; Missing validation

(if_expression condition: (_) @site consequence: (block (_) @exit .)
 (#not-type? @site "let_condition" "let_chain") (#match? @exit "^(return +)?(Err\\(|None|panic!|bail!)")
 (#mutate! "missing-validation" "skip-check" "false && (${site})"))
(expression_statement (macro_invocation macro: (_) @macro) @site
 (#match? @macro "^(assert|assert_eq|assert_ne|ensure)$")
 (#mutate! "missing-validation" "remove-assert" "if false { ${site}; }"))
((macro_invocation macro: (_) @macro) @site (#eq? @macro "panic")
 (#mutate! "missing-validation" "wrong-exception" "{ if true { panic!(\"XX\") } ${site} }"))
; Without its check, code mostly panics a little later. These are for tests that expect any panic.
(expression_statement (macro_invocation macro: (_) @macro (token_tree) @arguments) @site
 (#eq? @macro "assert")
 (#mutate! "missing-validation" "swallow"
  "if !(${arguments:first}) { return Default::default(); } if false { ${site}; }"))
([(macro_invocation macro: (_) @callee) (call_expression function: (identifier) @callee)] @site
 (#match? @callee "^panic(_|$)")
 (#mutate! "missing-validation" "swallow" "{ if true { return Default::default(); } ${site} }"))
; A query cannot know another value of an error's type, so this one returns success.
((call_expression function: (identifier) @callee) @site (#eq? @callee "Err")
 (#parent? @site "return_expression" "match_arm" "block")
 (#mutate! "missing-validation" "swallow" "if true { Ok(Default::default()) } else { ${site} }"))
((macro_invocation macro: (_) @macro) @site (#match? @macro "(^|::)bail$")
 (#mutate! "missing-validation" "swallow" "{ if true { return Ok(Default::default()); } ${site} }"))
; Where the code words an error of its own, a test may expect that error.
((try_expression (call_expression function: (field_expression field: (_) @method)) @call) @site
 (#match? @method "^((with_)?context|wrap_err|map_err|ok_or(_else)?)$")
 (#mutate! "missing-validation" "swallow" "${call}.unwrap_or_default()"))
(function_item return_type: (_) @type
 body: (block (call_expression function: (field_expression field: (_) @method)) @site .)
 (#match? @method "^((with_)?context|wrap_err|map_err|ok_or(_else)?)$") (#not-match? @type "\n")
 (#mutate! "missing-validation" "swallow"
  "{ let found: ${type} = ${site}; found.or_else(|_| Ok(Default::default())) }"))
; So it may the error of a library that checks the input.
((try_expression (call_expression function: (_) @callee) @call) @site
 (#match? @callee "(\\.|::)(parse|from_(str(_radix)?|slice|utf8|reader|value)|try_(from|into)|decode|open|read_to_string)(::<.*>)?$")
 (#mutate! "missing-validation" "swallow"
  "(match ${call} { Ok(value) => value, Err(_) => return Ok(Default::default()) })"))
(function_item return_type: (_) @type body: (block (call_expression function: (_) @callee) @site .)
 (#match? @callee "(\\.|::)(parse|from_(str(_radix)?|slice|utf8|reader|value)|try_(from|into)|decode|open|read_to_string)(::<.*>)?$")
 (#match? @type "^([a-z_]+::)*Result<[^\n]*$")
 (#mutate! "missing-validation" "swallow"
  "{ let found: ${type} = ${site}; found.or_else(|_| Ok(Default::default())) }"))

;; Off by one. `<` after a cast would open its type's arguments.

(binary_expression left: (_) @left operator: _ @site (#not-type? @left "type_cast_expression")
 (#swap! "off-by-one" "boundary" "<" "<=" "<=" "<" ">" ">=" ">=" ">"))
(binary_expression left: (type_cast_expression) operator: _ @site
 (#swap! "off-by-one" "boundary" ">" ">=" ">=" ">"))
((integer_literal) @site (#parent? @site "binary_expression" "index_expression" "range_expression")
 (#mutate! "off-by-one" "number" "${site:+1}"))
(call_expression function: (field_expression field: (_) @site) (#eq? @site "collect")
 (#mutate! "off-by-one" "slice" "skip(1).collect"))
(range_expression (_) [".." "..="] @site (_) (#swap! "off-by-one" "range" ".." "..=" "..=" ".."))

;; Negated conditions

(binary_expression operator: _ @site
 (#swap! "negated-condition" "comparison" "==" "!=" "!=" "==" "<" ">=" "<=" ">" ">" "<="))
(binary_expression left: (_) @left operator: ">=" @site (#not-match? @left " as [a-z0-9]+$")
 (#mutate! "negated-condition" "comparison" "<"))
(unary_expression "!" @site (#mutate! "negated-condition" "remove-not" "!!"))
(if_expression condition: [(identifier) (call_expression) (field_expression) (macro_invocation)] @site
 (#mutate! "negated-condition" "negate" "!${site}"))

;; Arithmetic

(binary_expression operator: _ @site right: (_) @right (#not-match? @right "^[&\"]")
 (#swap! "arithmetic" "binary" "+" "-" "-" "+" "*" "+" "/" "*" "%" "/" "<<" ">>" "&" "|" "|" "&"
         "^" "&"))
(compound_assignment_expr operator: _ @site right: (_) @right (#not-match? @right "^[&\"]")
 (#swap! "arithmetic" "augmented" "+=" "-=" "-=" "+=" "*=" "+=" "/=" "*=" "%=" "/=" "<<=" ">>="
         ">>=" "<<=" "&=" "|=" "|=" "&=" "^=" "&="))
((unary_expression "-" (_) @operand) @site (#mutate! "arithmetic" "sign" "${operand}"))

;; Logic

(binary_expression operator: _ @site (#swap! "logic" "boolean" "&&" "||" "||" "&&"))
(if_expression condition: (_) @site (#not-type? @site "let_condition" "let_chain")
 (#mutate! "logic" "skip-branch" "false && (${site})"))
(if_expression condition: (let_condition pattern: (_) @pattern
                           value: [(call_expression) (field_expression)] @site)
 (#match? @pattern "^Some\\(") (#not-match? @pattern "ref ")
 (#mutate! "logic" "skip-branch" "${site}.filter(|_| false)"))
(if_expression condition: (let_condition pattern: (_) @pattern
                           value: (reference_expression . (field_expression) @place) @site)
 (#match? @pattern "^Some\\(")
 (#mutate! "logic" "skip-branch" "${place}.as_ref().filter(|_| false)"))
(if_expression condition: (let_condition pattern: (_) @pattern value: (call_expression) @site)
 (#match? @pattern "^Ok\\(") (#not-match? @pattern "ref ")
 (#mutate! "logic" "skip-branch" "${site}.ok().filter(|_| false).ok_or(())"))
(continue_expression "continue" @site (#mutate! "logic" "loop-exit" "break"))
((break_expression) @site (#swap! "logic" "loop-exit" "break" "continue"))
(call_expression function: [(identifier) @site (field_expression field: (_) @site)]
 (#swap! "logic" "opposite" "min" "max" "max" "min" "any" "all" "all" "any" "floor" "ceil"
         "ceil" "floor" "first" "last" "starts_with" "ends_with" "ends_with" "starts_with"
         "to_lowercase" "to_uppercase" "to_uppercase" "to_lowercase" "trim" "trim_start"
         "is_some" "is_none" "is_none" "is_some" "is_ok" "is_err" "is_err" "is_ok" "sum" "product"
         "saturating_sub" "saturating_add" "saturating_add" "saturating_sub"
         "checked_sub" "checked_add" "checked_add" "checked_sub"))

;; Constants

([(integer_literal) (float_literal)] @site (#mutate! "constant" "number" "${site:+1}"))
((boolean_literal) @site (#swap! "constant" "truth" "true" "false" "false" "true"))
((string_literal) @site (#match? @site "^\"") (#inside? @site "block")
 (#mutate! "constant" "string" "\"XX${site:inner}\""))
((char_literal) @site (#match? @site "^'") (#inside? @site "block")
 (#mutate! "constant" "character" "'X'"))
; Nothing within a macro is mutated, so these put a text before what it makes.
((macro_invocation macro: (_) @macro) @site (#eq? @macro "format")
 (#mutate! "constant" "string" "(String::from(\"XX\") + &${site})"))
((macro_invocation (token_tree . (identifier) @out)) @site
 (#match? @site "^write(ln)?!\\([[:space:]]*[a-z_]+,")
 (#mutate! "constant" "string" "({ let _ = write!(${out}, \"XX\"); ${site} })"))

;; Removed calls and statements

(expression_statement [(call_expression) (try_expression) (await_expression)] @site ";"
 (#mutate! "removed-call" "remove-call" "if false { ${site}; }"))
(expression_statement
 [(compound_assignment_expr)
  (assignment_expression left: [(field_expression) (index_expression) (unary_expression)])] @site ";"
 (#mutate! "removed-call" "remove-statement" "if false { ${site}; }"))
(_ body: (block (expression_statement (assignment_expression left: (identifier) @name) @site ";")) @body
 (#parent? @body "for_expression" "while_expression") (#not-eq? @name "_")
 (#mutate! "removed-call" "remove-statement" "if false { ${site}; }"))
; The arms of a match have no value if one of them is empty.
((match_block (match_arm value: (call_expression function: (field_expression)) @site)) @arms
 (#match? @arms "=> (\\{ *\\}|\\(\\),)")
 (#mutate! "removed-call" "remove-call" "if false { ${site}; }"))

;; Return values. One that only passes through has no operator or literal, yet a test may check it.

(function_item return_type: (_) @type
 body: (block [(identifier) (field_expression) (index_expression) (call_expression)] @site .)
 (#match? @type "^[iu](size|[0-9]+)$") (#mutate! "return-value" "wrong-value" "${site} ^ 1"))
; A sum of unsigned numbers may have no other mutant that does not overflow.
(function_item return_type: (_) @type
 body: (block [(binary_expression operator: "+") (unary_expression "*") (type_cast_expression)
               (await_expression) (macro_invocation)] @site .)
 (#match? @type "^[iu](size|[0-9]+)$") (#not-match? @site "^(panic|todo|unimplemented|unreachable)!")
 (#mutate! "return-value" "wrong-value" "(${site}) ^ 1"))
(function_item return_type: (_) @type
 body: (block [(unary_expression "*") (type_cast_expression) (await_expression)] @site .)
 (#match? @type "^f[0-9]+$") (#mutate! "return-value" "wrong-value" "(${site}) + 1.0"))
; Another name may stand for a number. The compiler drops the mutant if it does not.
(function_item return_type: (type_identifier) @type
 body: (block [(field_expression) (index_expression) (unary_expression "*")
               (call_expression function: [(field_expression) (generic_function)])] @site .)
 (#not-match? @type "^(Self|String|PathBuf|OsString|Result|[A-Z])$")
 (#mutate! "return-value" "wrong-value" "{ let found: ${type} = ${site}; found + ${type}::from(true) }"))
(function_item return_type: (_) @type
 body: (block [(identifier) (field_expression) (index_expression) (call_expression)] @site .)
 (#match? @type "^f[0-9]+$") (#mutate! "return-value" "wrong-value" "${site} + 1.0"))
(function_item return_type: (_) @type
 body: (block [(identifier) (field_expression) (call_expression) (macro_invocation)
               (unary_expression "*") (index_expression) (await_expression)] @site .)
 (#eq? @type "bool") (#mutate! "return-value" "wrong-value" "!${site}"))
(function_item return_type: (_) @type
 body: (block [(identifier) (field_expression) (call_expression) (macro_invocation)] @site .)
 (#eq? @type "String")
 (#mutate! "return-value" "wrong-value" "{ let text: String = ${site}; String::from(\"X\") + &text }"))
(function_item return_type: (_) @type
 body: (block [(identifier) (field_expression) (call_expression) (reference_expression)] @site .)
 (#match? @type "^&('[a-z]+ )?str$")
 (#mutate! "return-value" "wrong-value" "if false { ${site} } else { \"XX\" }"))
(function_item return_type: (_) @type
 body: (block [(identifier) (call_expression) (macro_invocation)] @site .)
 (#match? @type "^Vec<")
 (#mutate! "return-value" "wrong-value" "{ let mut all: ${type} = ${site}; all.pop(); all }"))
(function_item return_type: (_) @type
 body: (block (call_expression function: (identifier) @wrapper arguments: (arguments (_) @site)) .)
 (#any-of? @wrapper "Ok" "Some") (#match? @type "^(Option|Result)<[iu](size|[0-9]+)[,>]")
 (#mutate! "return-value" "wrong-value" "(${site}) ^ 1"))
; What is returned in an Ok or a Some, or handed on by an arm, is lost. Its type must have a default.
(function_item return_type: (_) @type
 body: (block (call_expression function: (identifier) @wrapper arguments: (arguments . (identifier) @site .)) .)
 (#any-of? @wrapper "Ok" "Some") (#not-match? @site "^[A-Z]")
 (#not-match? @type "^(Option|Result)<([iu](size|[0-9]+)[,>]|&mut|Option)")
 (#mutate! "return-value" "wrong-value" "if false { ${site} } else { Default::default() }"))
(match_arm pattern: (match_pattern (tuple_struct_pattern . (_) . (identifier) @held .))
 value: (call_expression function: (field_expression) arguments: (arguments . (identifier) @site .))
 (#eq? @site @held)
 (#mutate! "return-value" "wrong-value" "if false { ${site} } else { Default::default() }"))
; What another function found keeps its Ok or Some, and loses what is inside.
(function_item return_type: (_) @type body: (block (call_expression function: (_) @callee) @site .)
 (#not-any-of? @callee "Ok" "Err" "Some") (#match? @type "^([a-z_]+::)*(Option|Result)<[^(&\n][^\n]*$")
 (#mutate! "return-value" "wrong-value"
  "{ let found: ${type} = ${site}; found.map(|_| Default::default()) }"))
(call_expression function: (_) @variant
 arguments: (arguments (call_expression function: (_) @copy) @site)
 (#match? @variant "(^|::)[A-Z][A-Za-z0-9]*$") (#not-match? @variant "Err")
 (#match? @copy "^String::from$|^[a-z_]+\\.to_string$") (#not-match? @site "\"")
 (#mutate! "return-value" "wrong-value" "${site} + \"X\""))

; Whatever the body is, a text has another value.
(function_item return_type: (_) @type body: (block "{" @site)
 (#match? @type "^([a-z]+::)*(OsString|PathBuf|(Box|Rc|Arc)<str>|Cow<('[a-z_]+, )?str>)$")
 (#mutate! "return-value" "wrong-value" "{ return \"XX\".into();"))
(function_item return_type: (_) @type body: (block "{" @site
 (expression_statement [(if_expression) (match_expression)]) .)
 (#eq? @type "String") (#mutate! "return-value" "wrong-value" "{ return \"XX\".into();"))
(function_item return_type: (_) @type body: (block "{" @site)
 (#match? @type "^&('[a-z]+ )?(([a-z]+::)*(OsStr|Path)|\\[u8])$")
 (#mutate! "return-value" "wrong-value" "{ return \"XX\".as_ref();"))
(function_item return_type: (_) @type body: (block "{" @site)
 (#match? @type "^Cow<('[a-z_]+, )?(OsStr|Path|\\[u8])>$")
 (#mutate! "return-value" "wrong-value" "{ return Cow::Borrowed(\"XX\".as_ref());"))

; One of an enum's values in place of another.
([(match_arm value: [(identifier) (scoped_identifier)] @site)
  (return_expression [(identifier) (scoped_identifier)] @site)
  (block [(identifier) (scoped_identifier)] @site .)
  (call_expression function: (identifier) @wrapper
   arguments: (arguments . (scoped_identifier) @site .))]
 (#any-of? @wrapper "Ok" "Some" "Err")
 (#match? @site "(^|::)[A-Z][A-Za-z0-9_]*$") (#not-eq? @site "None")
 (#exchange! "return-value" "other-constant"))

; Where None is an answer, a test may expect it. The compiler drops a type that has no default.
([(return_expression (identifier) @site) (block (identifier) @site .)
  (match_arm value: (identifier) @site) (field_initializer value: (identifier) @site)]
 (#eq? @site "None") (#inside? @site "block")
 (#mutate! "return-value" "return-something" "Some(Default::default())"))
(call_expression function: (identifier) @wrapper arguments: (arguments . (identifier) @site .)
 (#eq? @wrapper "Ok") (#eq? @site "None") (#inside? @site "block")
 (#mutate! "return-value" "return-something" "Some(Default::default())"))
((try_expression (_) @value) @site (#function-match? @site "^[^{]*-> *Option<")
 (#mutate! "return-value" "return-something"
  "(match ${value} { Some(value) => value, None => return Some(Default::default()) })"))
(function_item return_type: (_) @type body: (block (call_expression function: (_) @callee) @site .)
 (#not-eq? @callee "Some") (#match? @type "^Option<([^&\n][^\n]*|&('[a-z]+ )?str>)$")
 (#mutate! "return-value" "return-something"
  "{ let found: ${type} = ${site}; found.or(Some(Default::default())) }"))

; A test may also expect that nothing was gathered.
((let_declaration (mutable_specifier) value: (_) @site) (#match? @site "^(Vec::new\\(\\)|vec!\\[])$")
 (#mutate! "return-value" "return-something" "vec![Default::default()]"))
((let_declaration (mutable_specifier) value: (_) @site) (#eq? @site "String::new()")
 (#mutate! "return-value" "return-something" "String::from(\"XX\")"))

; A struct or a tuple forgets a value. The compiler drops the mutants that do not suit its type.
([(field_initializer value: [(identifier) (field_expression)] @site)
  (match_arm value: (tuple_expression [(identifier) (field_expression)] @site))
  (block (tuple_expression [(identifier) (field_expression)] @site) .)]
 (#inside? @site "block") (#not-match? @site "^(None|PhantomData|self)$")
 (#mutate! "return-value" "wrong-field" "if false { ${site} } else { Default::default() }"))
((shorthand_field_initializer (identifier) @site)
 (#mutate! "return-value" "wrong-field" "${site}: if false { ${site} } else { Default::default() }"))
(field_initializer value: (field_expression) @site (#inside? @site "block")
 (#mutate! "return-value" "wrong-field" "!${site}"))

;; Emptied bodies

(function_item !return_type body: (block "{" @site (_))
 (#mutate! "emptied-body" "empty-body" "{ return;") (#blunt!))
(function_item return_type: (_) @type body: (block "{" @site)
 (#match? @type "^([iuf](size|[0-9]+)$|bool$|char$|String$|&str$|(Option|Vec|HashMap|BTreeMap)<)")
 (#mutate! "emptied-body" "empty-body" "{ return Default::default();") (#blunt!))
(function_item return_type: (_) @type body: (block "{" @site)
 (#match? @type "^([a-z]+::)?Result(<(\\(\\)|[iuf](size|[0-9]+)|bool|String)[,>]|$)")
 (#mutate! "emptied-body" "empty-body" "{ return Ok(Default::default());") (#blunt!))
