# The sandbox's image: tools only. No grader, task or part of Tev goes in it.
ARG BASE
FROM ${BASE}
USER 0

# COMMAND:PACKAGE. A package is installed only if the base lacks its command.
ARG TOOLS="bash:bash python3:python3 sqlite3:sqlite3 awk:mawk bc:bc file:file jq:jq less:less ps:procps unzip:unzip xz:xz-utils zip:zip"
RUN set -e; \
    for tool in $TOOLS; do command -v "${tool%:*}" >/dev/null || missing="$missing ${tool#*:}"; done; \
    if [ -z "$missing" ]; then echo "The base has every tool."; exit; fi; \
    command -v apt-get >/dev/null || { echo "The base lacks$missing, and has no apt-get to install them."; exit 1; }; \
    apt-get update; \
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing; \
    rm -rf /var/lib/apt/lists/*
