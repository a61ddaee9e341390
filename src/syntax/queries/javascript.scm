; What JavaScript's grammar has that TypeScript's lacks. The operators are in ecmascript.scm.

(field_definition property: (_) @name value: [(arrow_function body: (_) @body)
                                              (function_expression body: (_) @body)]) @scope
