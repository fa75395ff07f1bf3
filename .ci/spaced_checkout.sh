# shellcheck shell=bash
# Moves to a checkout whose path has a space, made of links to this one's files and to its build/.
# The checks that build do so there, which keeps such paths working at no cost.
mkdir -p "build-checks/a checkout"
find "$PWD" -mindepth 1 -maxdepth 1 -not -name 'build-*' -not -name .git \
    -exec ln -sfn -t "build-checks/a checkout" {} +
cd "build-checks/a checkout" || exit
