; Python's operators. docs/architecture.md describes the captures and directives.
;
; A mutant that is not blunt keeps the type of the value it changes. Otherwise a test that only
; checks `is not None` or `isinstance` would earn a kill.

;; Names

(function_definition name: (_) @name body: (_) @body) @scope
(class_definition name: (_) @name) @scope

;; What cannot matter

((type (_) @kind) @skip (#not-type? @kind "generic_type" "identifier"))
((type (generic_type)) @skip (#not-match? @skip "^Annotated\\["))
(type_alias_statement) @skip
(expression_statement . [(string) (concatenated_string) (ellipsis)] .) @skip
((if_statement condition: (_) @test) @skip (#match? @test "^([a-z_]+\\.)?TYPE_CHECKING$"))
(if_statement condition: (_) @skip (#match? @skip "^__name__ *== *.__main__.$"))
((decorated_definition (decorator) @mark) @skip (#match? @mark "^@([a-z_]+\\.)?overload"))
(assignment left: (identifier) @target right: (_) @skip (#any-of? @target "__all__" "__slots__"))
((assignment type: (_) @kind) @skip (#match? @kind "TypeAlias$"))
((call function: (_) @callee) @skip
 (#match? @callee "^([a-z_]+\\.)?(TypeVar|TypeVarTuple|ParamSpec|NewType|getLogger)$"))
(call function: (_) @callee arguments: (argument_list . (_) @skip)
 (#match? @callee "^(typing\\.|t\\.)?cast$"))
((subscript value: (_) @base) @skip
 (#match? @base "^([a-z_]+\\.)?(Union|Optional|Literal|Callable|Tuple|List|Dict|Type|Generic)$"))
((call function: (attribute object: (_) @logger attribute: (_) @level)) @skip
 (#match? @logger "(^|[._])(log|LOG|logger|LOGGER|logging|getLogger\\(.*\\))$")
 (#any-of? @level "debug" "info" "warning" "warn" "error" "exception" "critical" "fatal" "log"))
; A wrong condition here raises AssertionError, which would pass for the test's own check.
(assert_statement (_) @skip)

;; Constants. Python and pytest read some names unseen, such as `__path__` and `pytest_plugins`.

((expression_statement (assignment left: (identifier) @name right: (_) @bound))
 (#not-inside? @name "function_definition" "class_definition")
 (#match? @name "^(_?[A-Za-z][A-Za-z0-9_]*|__(version|author|licen|copyright|email|maintainer|description|summary|title|url)[a-z_]*)$")
 (#not-match? @name "^(pytest|collect_ignore)"))
(function_definition name: (_) @name
 parameters: (parameters [(default_parameter value: (_) @bound)
                          (typed_default_parameter value: (_) @bound)])
 body: (_) @body (#match? @name "^[A-Za-z0-9_]+$"))
; No mutant of these, or of a passive part of them, can raise.
[(integer) (float) (true) (false) (none) (string) (string_start) (concatenated_string) (list) (tuple)
 (set) (dictionary) (pair) (parenthesized_expression) (expression_list)] @passive
(unary_operator argument: [(integer) (float)]) @passive
((binary_operator) @passive
 (#match? @passive "^[0-9_]+ *(<<|\\*\\*) *[0-9_]+( *[*+-] *[0-9_]+)*$|^[0-9_]+( *[*+-] *[0-9_]+)+$")
 (#not-match? @passive "<<.*[*+-]"))
((call function: (identifier) @callee) @passive (#any-of? @callee "frozenset" "set" "tuple" "list"))
(call function: (identifier) @callee arguments: (_) @passive
 (#any-of? @callee "frozenset" "set" "tuple" "list"))

;; Wrong defaults

(default_parameter value: (_) @region (#classify! "wrong-default"))
(typed_default_parameter value: (_) @region (#classify! "wrong-default"))
(call function: (attribute attribute: (_) @method)
 arguments: (argument_list . (_) . (_) @region .)
 (#any-of? @method "get" "pop" "setdefault") (#classify! "wrong-default"))
(default_parameter value: (none) @site (#mutate! "wrong-default" "none-default" "1"))
(typed_default_parameter value: (none) @site (#mutate! "wrong-default" "none-default" "1"))
([(assignment left: (attribute) right: (none) @site)
  (class_definition body: (block (expression_statement (assignment type: (_) right: (none) @site))))]
 (#mutate! "wrong-default" "none-default" "1"))
((argument_list . (_) @first . (keyword_argument) .) @site
 (#not-type? @first "comment") (#mutate! "wrong-default" "drop-keyword" "(${first})"))
((argument_list . (_) @first . (_) @second . (keyword_argument) .) @site
 (#not-type? @first "comment") (#not-type? @second "comment")
 (#mutate! "wrong-default" "drop-keyword" "(${first}, ${second})"))
(argument_list (dictionary_splat (identifier) @site)
 (#mutate! "wrong-default" "drop-forwarded" "{}"))

;; Missing validation

(if_statement condition: (_) @site consequence: (block (raise_statement) .)
 (#mutate! "missing-validation" "skip-check" "False and (${site})"))
((raise_statement) @site (#own-lines? @site) (#not-parent? @site "module")
 (#inside? @site "except_clause" "else_clause" "elif_clause" "case_clause")
 (#mutate! "missing-validation" "remove-raise" "if False: ${site}"))
(function_definition body: (block (raise_statement) @site)
 (#own-lines? @site) (#mutate! "missing-validation" "remove-raise" "if False: ${site}"))
; Where going on past the check only ends in another exception, this one returns quietly.
(if_statement consequence: (block (raise_statement) @site .)
 (#own-lines? @site) (#inside? @site "function_definition")
 (#mutate! "missing-validation" "swallow" "return${site:break}${site}"))
; A test may expect the exception of a call that the function only hands on.
(function_definition body: (block (return_statement [(call) (await (call))] @call) @site .)
 (#own-lines? @site) (#match? @call "^(await +)?self\\.[A-Za-z0-9_.]+\\(")
 (#mutate! "missing-validation" "swallow" "try: ${site}${site:break}except Exception: return"))
; So it may that of a lookup, or of a library that checks the input.
(function_definition body: (block (return_statement (subscript subscript: (identifier))) @site .)
 (#own-lines? @site)
 (#mutate! "missing-validation" "swallow" "try: ${site}${site:break}except LookupError: return"))
(function_definition
 body: (block [(return_statement (call function: (_) @callee))
               (expression_statement (assignment left: (identifier) right: (call function: (_) @callee)))]
       @site)
 (#own-lines? @site) (#not-match? @callee "^self\\.")
 (#match? @callee "(^|\\.)(loads|safe_load|float|Decimal|UUID|strptime|fromisoformat|literal_eval|b64decode|model_validate(_json)?)$")
 (#mutate! "missing-validation" "swallow" "try: ${site}${site:break}except Exception: return"))
([(raise_statement . (_) @site) (raise_statement . (parenthesized_expression (_) @site))]
 (#not-type? @site "parenthesized_expression" "comment") (#not-match? @site "^Exception(\\(|$)")
 (#mutate! "missing-validation" "wrong-exception" "Exception(${site})"))
((raise_statement) @site (#eq? @site "raise")
 (#mutate! "missing-validation" "wrong-exception" "raise Exception()"))
; The conversion is the check, and this one takes text with letters for 0.
((call function: (identifier) @callee arguments: (argument_list . (identifier) @value .)) @site
 (#eq? @callee "int")
 (#mutate! "missing-validation" "swallow"
  "(0 if ${value}.__class__ is ''.__class__ and ${value}.lower().islower() else ${site})"))
; A base without slots lifts the limit, and leaves `__slots__` to the code that reads it.
(class_definition !superclasses ":" @site
 body: (block (expression_statement (assignment left: (identifier) @target)))
 (#eq? @target "__slots__") (#mutate! "missing-validation" "remove-slots" "(type('Open', (), {})):"))
(class_definition superclasses: (_)
 body: (block (expression_statement (assignment left: (identifier) @site)))
 (#eq? @site "__slots__") (#mutate! "missing-validation" "remove-slots" "_no_slots"))
((assert_statement) @site (#own-lines? @site)
 (#mutate! "missing-validation" "remove-assert" "if False: ${site}"))
(return_statement (identifier) @site (#eq? @site "NotImplemented")
 (#mutate! "missing-validation" "not-implemented" "True"))

; Libraries validate by such a type as the code runs. This one takes a list too.
(generic_type (identifier) @kind (type_parameter . (type) @site)
 (#eq? @kind "Annotated") (#any-of? @site "str" "int" "float" "bool")
 (#mutate! "missing-validation" "wider-type" "__import__('typing').Union[${site}, list]"))

;; Off by one

(comparison_operator ["<" "<=" ">" ">="] @site
 (#swap! "off-by-one" "boundary" "<" "<=" "<=" "<" ">" ">=" ">=" ">"))
((integer) @site
 (#parent? @site "comparison_operator" "binary_operator" "augmented_assignment" "slice" "subscript"
                 "unary_operator")
 (#mutate! "off-by-one" "number" "${site:+1}"))
(call function: (identifier) @callee arguments: (argument_list (_) @site .)
 (#eq? @callee "range") (#not-type? @site "comment" "list_splat")
 (#mutate! "off-by-one" "range" "(${site}) - 1"))
(slice (_) @site (#not-type? @site "integer" "unary_operator" "none" "comment")
 (#mutate! "off-by-one" "slice" "(${site}) + 1"))
((call function: (identifier) @callee) @site (#eq? @callee "len")
 (#not-parent? @site "comparison_operator" "slice") (#mutate! "off-by-one" "length" "(${site} + 1)"))

;; Negated conditions

(comparison_operator _ @site
 (#swap! "negated-condition" "comparison" "==" "!=" "!=" "==" "<" ">=" "<=" ">" ">" "<=" ">=" "<"
         "is" "is not" "is not" "is" "in" "not in" "not in" "in"))
((not_operator argument: (_) @operand) @site
 (#mutate! "negated-condition" "remove-not" "bool(${operand})"))
([(if_statement condition: (_) @site) (elif_clause condition: (_) @site)
  (while_statement condition: (_) @site) (if_clause (_) @site)
  (conditional_expression (_) "if" . (_) @site)]
 (#not-type? @site "comparison_operator" "not_operator" "comment")
 (#mutate! "negated-condition" "negate" "not (${site})"))

;; Arithmetic

(binary_operator left: (_) @left operator: _ @site right: (_) @right
 (#not-type? @left "string" "concatenated_string" "list" "tuple")
 (#not-type? @right "string" "list" "tuple")
 (#swap! "arithmetic" "binary" "+" "-" "-" "+" "*" "+" "/" "*" "//" "*" "%" "//" "**" "*"
         "<<" ">>" ">>" "<<" "&" "|" "|" "&" "^" "&"))
((binary_operator left: (_) @left operator: "+" right: (_) @right) @site
 (#match? @site "^[a-z]?[\"'[(]|[]\"']$")
 (#mutate! "arithmetic" "swap-operands" "(${right}) + (${left})"))
(augmented_assignment operator: _ @site right: (_) @right (#not-type? @right "string" "list")
 (#swap! "arithmetic" "augmented" "+=" "-=" "-=" "+=" "*=" "+=" "/=" "*=" "//=" "*=" "%=" "//="
         "**=" "*=" "<<=" ">>=" ">>=" "<<=" "&=" "|=" "|=" "&=" "^=" "&="))
(unary_operator operator: _ @site (#swap! "arithmetic" "sign" "-" "+" "~" "+"))

;; Logic

(boolean_operator operator: _ @site (#swap! "logic" "boolean" "and" "or" "or" "and"))
([(if_statement condition: (_) @site) (elif_clause condition: (_) @site)]
 (#not-type? @site "true" "false")
 (#mutate! "logic" "skip-branch" "False and (${site})"))
([(if_statement condition: (_) @site consequence: (_) @branch)
  (elif_clause condition: (_) @site consequence: (_) @branch)]
 (#not-type? @site "true" "false") (#not-match? @branch "^raise ")
 (#mutate! "logic" "take-branch" "True or (${site})"))
(if_clause (_) @site (#not-type? @site "comment") (#mutate! "logic" "skip-filter" "True or (${site})"))
((break_statement) @site (#mutate! "logic" "loop-exit" "continue"))
((continue_statement) @site (#mutate! "logic" "loop-exit" "break"))
(call function: (identifier) @site
 (#swap! "logic" "opposite" "min" "max" "max" "min" "any" "all" "all" "any" "sum" "max"
         "sorted" "list" "reversed" "iter"))
(call function: (attribute attribute: (_) @site)
 (#swap! "logic" "opposite" "lower" "upper" "upper" "lower" "casefold" "upper" "lstrip" "rstrip"
         "rstrip" "lstrip" "strip" "lstrip" "startswith" "endswith" "endswith" "startswith"
         "find" "rfind" "rfind" "find" "ljust" "rjust" "rjust" "ljust" "floor" "ceil"
         "ceil" "floor" "partition" "rpartition" "rpartition" "partition" "fullmatch" "match"
         "union" "intersection" "intersection" "union" "popleft" "pop" "title" "lower"))
(call function: (_) @callee
 arguments: (argument_list . [(identifier) (attribute) (subscript)] @first .
                           [(identifier) (attribute) (subscript)] @second .) @site
 (#not-any-of? @callee "isinstance" "issubclass" "getattr" "hasattr" "min" "max" "super" "map"
                       "filter")
 (#not-any-of? @first "self" "cls")
 (#mutate! "logic" "swap-arguments" "(${second}, ${first})"))

; A function that should only read its caller's dict takes the entry out.
(function_definition body: (block (expression_statement (assignment left: (identifier)
 right: (call function: (attribute object: (identifier) @object attribute: (_) @method)
              arguments: (argument_list . (string) @key .)) @site)))
 (#eq? @method "get") (#not-any-of? @object "self" "kwargs") (#not-match? @key "/")
 (#mutate! "logic" "pop-for-get" "${object}.pop(${key}, None)"))

;; Constants

([(integer) (float)] @site (#mutate! "constant" "number" "${site:+1}"))
([(true) (false)] @site (#not-parent? @site "while_statement")
 (#swap! "constant" "truth" "True" "False" "False" "True"))
(raise_statement (call arguments: (argument_list . [(string) (concatenated_string)] @site))
 (#mutate! "constant" "message" "\"XX\" if True else ${site}"))
((string (string_start) @site) (#not-inside? @site "raise_statement")
 (#mutate! "constant" "string" "${site}XX"))

;; Removed calls and statements

((expression_statement . [(call) (await)] @site .)
 (#mutate! "removed-call" "remove-call" "False and ${site}"))
((expression_statement . [(augmented_assignment) (assignment left: [(attribute) (subscript)] right: (_))]) @site
 (#own-lines? @site) (#inside? @site "function_definition")
 (#mutate! "removed-call" "remove-statement" "if False: ${site}"))
(class_definition superclasses: (argument_list [(identifier) (attribute)] @site)
 (#match? @site "Mixin$") (#mutate! "removed-call" "remove-mixin" "type('Empty', (), {})"))
((delete_statement) @site (#own-lines? @site)
 (#mutate! "removed-call" "remove-statement" "if False: ${site}"))
((call function: (attribute object: (_) @object attribute: (_) @method)) @site
 (#any-of? @method "strip" "lstrip" "rstrip" "replace" "copy" "translate" "removeprefix"
                   "removesuffix" "zfill" "capitalize" "expanduser" "resolve")
 (#not-any-of? @object "copy" "os" "dataclasses") (#not-parent? @site "expression_statement")
 (#mutate! "removed-call" "unwrap" "${object}"))
((call function: (_) @callee arguments: (argument_list . (_) @argument .)) @site
 (#match? @callee "^(abs|(copy\\.)?(deep)?copy)$|(^|[._])((un)?escape|(un)?quote(_plus)?|sanitize[a-z_]*)$")
 (#not-type? @argument "comment" "keyword_argument" "list_splat")
 (#mutate! "removed-call" "unwrap" "(${argument})"))

;; Return values

(return_statement (_) @site (#not-type? @site "none" "comment")
 (#not-function-match? @site "(\n|:)[ \t]*return None[ \t]*(#|\r|\n|$)")
 (#mutate! "return-value" "return-none" "None and (${site})") (#blunt!))
; Where None is one of a function's answers, giving it wrongly is an ordinary bug, and so is not giving it.
(return_statement (_) @site (#not-type? @site "none" "comment")
 (#function-match? @site "(\n|:)[ \t]*return None[ \t]*(#|\r|\n|$)")
 (#mutate! "return-value" "return-none" "None and (${site})"))
(return_statement (none) @site (#mutate! "return-value" "return-something" "\"XX\""))
; A test of a hash compares two, which one more on both sides does not upset.
(function_definition name: (_) @method parameters: (parameters . (identifier) @object .)
 body: (block (return_statement (_) @site)) (#eq? @method "__hash__") (#not-type? @site "integer" "comment")
 (#mutate! "return-value" "wrong-hash" "0" "id(${object})"))
; A test of a method that can be chained may expect the very same object.
(return_statement (identifier) @site (#eq? @site "self") (#not-function-match? @site "^(async +)?def +__")
 (#mutate! "return-value" "return-copy" "__import__('copy').copy(self)"))

; A value that only passes through has no operator or literal to change, yet a test may check it.
; This changes it within its type as the code runs. None becomes 1, an iterator loses its first
; item, and a mock becomes another. Any other object becomes a copy whose public fields are changed
; so, or a blank one if it has no `__dict__`. A text is reversed, since a test may look only for a
; part of it. An emptied dict answers every key with itself, since a KeyError would be no kill.
; A test on a mock may check only a call's arguments, so names passed by keyword are changed too, and
; the first argument of a call to a collaborator (`self.api.get`). So is what a function returns as
; JSON, since the reversed text would only fail to parse.
([(return_statement [(identifier) (attribute) (subscript) (call) (await) (dictionary) (list) (tuple)
                     (expression_list) (list_comprehension) (dictionary_comprehension)
                     (set_comprehension) (conditional_expression)] @site)
  (return_statement [(expression_list (identifier) @site) (tuple (identifier) @site)])
  (return_statement (string (interpolation)) @site)
  (return_statement (parenthesized_expression [(string) (concatenated_string)] @site))
  (yield "yield" . [(identifier) (attribute) (subscript) (call)] @site)
  (assignment left: [(attribute) (subscript)] right: [(identifier) (subscript) (attribute)] @site)
  (pair value: [(identifier) (attribute)] @site)
  (keyword_argument value: (identifier) @site)
  (call function: (attribute object: (attribute)) arguments: (argument_list . (identifier) @site))
  (return_statement (call function: (_) @writer
                     arguments: (argument_list . [(identifier) (attribute) (call)] @site)))]
 (#match? @writer "(^|\\.)(dumps|jsonify|JSONResponse|JsonResponse)$")
 (#not-any-of? @site "self" "cls" "NotImplemented" "wrapper" "decorator")
 (#mutate! "return-value" "wrong-value"
  "(lambda f, v: f(f, v, 1))(lambda f, v, top: {'bool': lambda: not v, 'int': lambda: v + 1, 'float': lambda: v + 1, 'str': lambda: v[::-1] + 'X', 'bytes': lambda: v[::-1] + b'X', 'list': lambda: v[1:] if v else [0], 'tuple': lambda: v[::-1] if v != v[::-1] else (not v[0], *v[1:]) if v else (0,), 'dict': lambda: v.__class__.__class__('dict', (v.__class__,), {'__missing__': lambda d, key: d})() if v else {0: 0}, 'set': lambda: v ^ {0}, 'frozenset': lambda: v ^ {0}, 'Decimal': lambda: v + 1, 'PosixPath': lambda: v.parent / 'XX', 'datetime': lambda: v.replace(v.year + 4), 'NoneType': lambda: 1, 'Mock': lambda: v.XX, 'MagicMock': lambda: v.XX, 0: lambda: (next(v, 0), v)[1]}.get(0 if top and '__next__' in v.__class__.__dict__ and 'Mock' not in v.__class__.__name__ else v.__class__.__name__, lambda: v if not top else (lambda o: (o is v or o.__dict__.update({k: f(f, x, 0) for k, x in v.__dict__.items() if k[0] != '_'}), o)[1])(__import__('copy').copy(v)) if v.__class__.__dictoffset__ else ().__class__.__base__.__new__(v.__class__))(), (${site}))"))

;; Emptied bodies: the statements stay after a `return`, so scopes and generators do too.

(function_definition body: (block . (_) @site)
 (#not-type? @site "comment") (#not-match? @site "^([rRuU]?[\"']|pass$|return( |$)|raise |\\.\\.\\.$)")
 (#mutate! "emptied-body" "empty-body" "return${site:break}${site}") (#blunt!))
(function_definition body: (block . (expression_statement . (string) .) . (comment)* . (_) @site)
 (#not-type? @site "comment") (#not-match? @site "^(pass$|return( |$)|raise |\\.\\.\\.$)")
 (#mutate! "emptied-body" "empty-body" "return${site:break}${site}") (#blunt!))
