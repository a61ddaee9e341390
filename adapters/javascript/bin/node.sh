#!/bin/sh
# Stands in for `node` under `killrate gate`, for a script that sets NODE_OPTIONS of its own.
case "${NODE_OPTIONS:-}" in
*"$KILLRATE_HOOK"*) ;;
*) export NODE_OPTIONS="${NODE_OPTIONS:-} $KILLRATE_HOOK" ;;
esac
exec "$KILLRATE_NODE" "$@"
