#!/bin/sh
# Runs a command with ADMIN_TOKEN set. If none is given, the replicas share a random one through
# their volume, so that compose works at once without a token that anybody else knows.
set -eu

if [ -z "${ADMIN_TOKEN:-}" ]; then
  file="$DATA_DIR/admin-token"
  if [ ! -e "$file" ]; then
    draft=$(mktemp "$file.XXXXXX")
    node -p 'crypto.randomBytes(24).toString("hex")' >"$draft"
    # Of replicas that start together, only the first can make the link.
    ln "$draft" "$file" 2>/dev/null || true
    rm "$draft"
  fi
  ADMIN_TOKEN=$(cat "$file")
  export ADMIN_TOKEN
  echo "To see the admin token: docker compose exec catalog cat $file" >&2
fi

exec "$@"
