
; What C++ adds to c_family.scm.

;; Names

(function_definition declarator: (reference_declarator (function_declarator declarator: (_) @name))
 body: (_) @body) @scope
(class_specifier name: (_) @name body: (_)) @scope
(struct_specifier name: (_) @name body: (_)) @scope

;; What cannot matter

[(static_assert_declaration) (template_argument_list) (template_parameter_list) (noexcept)
 (decltype) (attribute_declaration) (requires_clause) (alias_declaration)] @skip
(field_declaration declarator: (function_declarator) default_value: (_) @skip)
((expression_statement) @skip (#match? @skip "^(std::)?(cerr|clog) *<<|^D?LOG\\("))

;; What a test can check, though no mutant changes it

(function_definition (type_qualifier) @qualifier
 declarator: (function_declarator declarator: (_) @name) body: (_) @body
 (#any-of? @qualifier "constexpr" "consteval")) @unmutated
(function_definition type: (_) @result declarator: (function_declarator declarator: (_) @name)
 (#match? @result "(optional|_ptr|vector|map|set)<")
 (#checked-by! "_FALSE *\\([^.]*(\\.has_value\\(\\))?\\);|(_EQ *\\(|== *).*(nullopt|nullptr)|(_TRUE|CHECK|REQUIRE) *\\([^!]*\\.empty\\(\\)")) @unmutated

;; Wrong defaults

(optional_parameter_declaration default_value: (_) @region (#classify! "wrong-default"))
(field_declaration default_value: (_) @region (#classify! "wrong-default"))

;; Missing validation

(if_statement condition: (_) @region
 consequence: [(throw_statement) (compound_statement (throw_statement) .)]
 (#classify! "missing-validation"))
; An int needs no header.
((throw_statement (_) @site) (#not-type? @site "comment")
 (#mutate! "missing-validation" "wrong-exception" "((void)(${site}), 0)"))
; For a test that expects any exception.
((throw_statement (_)) @site (#not-inside? @site "lambda_expression")
 (#function-match? @site "^((static|inline|virtual) )*void +[A-Za-z_]")
 (#mutate! "missing-validation" "swallow" "{ if (true) return; ${site} }"))
((throw_statement (_)) @site (#not-inside? @site "lambda_expression")
 (#function-match? @site
  "^((static|inline|virtual) )*(unsigned|int|long|float|double|bool|(std::)?(string|size_t)) +[A-Za-z_]")
 (#mutate! "missing-validation" "swallow" "{ if (true) return {}; ${site} }"))

;; Logic

(field_expression field: (field_identifier) @site
 (#swap! "logic" "opposite" "front" "back" "back" "front"))

;; Removed statements: a bare name is often a member.

(expression_statement (assignment_expression left: (identifier) @target operator: "=") @site
 (#match? @target "^m_|_$")
 (#mutate! "removed-call" "remove-statement" "(void)(0 && (${site}, 0))"))

;; Return values

(function_definition type: (_) @type declarator: (function_declarator)
 body: (compound_statement (return_statement (_) @site))
 (#match? @type "^(std::)?string$") (#not-type? @site "string_literal" "initializer_list" "comment")
 (#mutate! "return-value" "wrong-value" "std::string(${site}) + \"X\""))
(return_statement (qualified_identifier) @site (#not-match? @site "^std::(nullopt|string)")
 (#exchange! "return-value" "other-constant"))

;; Emptied bodies

(function_definition type: (_) @type declarator: (function_declarator)
 body: (compound_statement "{" @site)
 (#match? @type "^std::(string|vector|map|set|unordered_|optional|unique_ptr|shared_ptr|list)")
 (#mutate! "emptied-body" "empty-body" "{ return {};") (#blunt!))
