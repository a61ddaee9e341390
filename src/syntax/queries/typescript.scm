; What TypeScript and TSX add to ecmascript.scm.

(public_field_definition name: (_) @name value: [(arrow_function body: (_) @body)
                                                 (function_expression body: (_) @body)]) @scope
(abstract_class_declaration name: (_) @name) @scope
(internal_module name: (_) @name) @scope

;; Types do not run.

[(type_annotation) (type_arguments) (type_parameters) (literal_type) (template_literal_type)
 (type_alias_declaration) (interface_declaration) (ambient_declaration) (function_signature)
 (method_signature) (abstract_method_signature) (index_signature)] @skip
(enum_assignment name: (_) @skip)
(enum_body name: (_) @skip)

(required_parameter value: (_) @region (#classify! "wrong-default"))
