# Goes before each candidate of `killrate draft`, so that one that cannot load fails by itself.
def _killrate_load(name: str, source: str, scope: "dict[str, object]") -> object:
    try:
        exec(compile(source, f"<{name}>", "exec", dont_inherit=True), scope)
        return scope[name]
    except BaseException as problem:
        reason = f"{type(problem).__name__}: {problem}"

    def unloadable(tree: object = None) -> None:
        raise ImportError(reason)

    return unloadable
