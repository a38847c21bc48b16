#!/usr/bin/env bash
# Guard mode fails on drift. Update mode hands over to pull-request.sh, and a review to review.sh.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# A job summary is refused over 1 MiB.
summarise() {
  head -c 900000 "$report" >>"$GITHUB_STEP_SUMMARY"
}

cd -- "${INPUT_WORKING_DIRECTORY:-.}" 2>/dev/null || fail "\`working-directory\` is no folder: $INPUT_WORKING_DIRECTORY"
report=$(mktemp "$RUNNER_TEMP/lodemap-report.XXXXXX")

case "${INPUT_REVIEW:-false}" in
  true | True | TRUE)
    if [ -n "${PULL_REQUEST:-}" ]; then
      bash "$GITHUB_ACTION_PATH/action/review.sh"
      # Update mode needs a branch, which the run of a pull request has not checked out.
      case "${INPUT_CHECK:-false}" in false | False | FALSE) exit 0 ;; esac
    fi
    ;;
  false | False | FALSE) ;;
  *) fail "\`review\` must be true or false, not: $INPUT_REVIEW" ;;
esac

case "${INPUT_CHECK:-false}" in
  true | True | TRUE)
    status=0
    lodemap diff --root . --check --format github || status=$?
    [ "$status" -le 1 ] || fail "lodemap could not compare the context with the code; the log says why"
    lodemap diff --root . --format markdown >"$report" 2>/dev/null
    summarise
    if [ "$status" = 1 ]; then output drift true; else output drift false; fi
    exit "$status"
    ;;
  false | False | FALSE)
    # xargs splits on quotes as a shell would, and expands nothing.
    words=$(mktemp "$RUNNER_TEMP/lodemap-arguments.XXXXXX")
    printf '%s' "${INPUT_ARGS:-update}" | xargs printf '%s\0' >"$words" || fail "\`args\` has a quote that is not closed"
    arguments=()
    while IFS= read -r -d '' word; do arguments+=("$word"); done <"$words"
    # Before `init` there is nothing to compare.
    lodemap diff --root . --format markdown >"$report" 2>/dev/null || true
    if [[ " ${arguments[*]}" != *" --root"* ]]; then arguments=(--root . "${arguments[@]}"); fi
    lodemap "${arguments[@]}"
    summarise
    bash "$GITHUB_ACTION_PATH/action/pull-request.sh" "$report"
    ;;
  *) fail "\`check\` must be true or false, not: $INPUT_CHECK" ;;
esac
