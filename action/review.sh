#!/usr/bin/env bash
# Keeps one comment on the pull request that says what it touches. Without the right to comment, it writes the job summary.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# Enough history to find where the branch began, and which files change together.
readonly DEPTH=500
readonly BASE=refs/lodemap/base
# A comment is refused over 65,536 characters.
readonly MAX_TOKENS=12000

[[ $PULL_REQUEST =~ ^[0-9]+$ ]] || fail "The pull request's number is not a number: $PULL_REQUEST"
fetch=(git fetch --quiet --no-tags origin "+refs/heads/$GITHUB_BASE_REF:$BASE")
# A depth would make a full clone shallow.
if [ "$(git rev-parse --is-shallow-repository)" = true ]; then fetch+=("$(git rev-parse HEAD)" "--depth=$DEPTH"); fi
if ! "${fetch[@]}"; then
  # Without stored credentials, a full checkout still has the base.
  git update-ref "$BASE" "refs/remotes/origin/$GITHUB_BASE_REF" ||
    fail "The base branch cannot be fetched. Check out with \`fetch-depth: 0\`"
fi

# Each project of a repository has a comment of its own.
marker="<!-- lodemap review $(git rev-parse --show-prefix | git hash-object --stdin) -->"
body=$(mktemp "$RUNNER_TEMP/lodemap-review.XXXXXX")
printf '%s\n' "$marker" >"$body"
lodemap impact --root . --since "$BASE" --format markdown --limit 20 --max-tokens "$MAX_TOKENS" >>"$body"
git update-ref -d "$BASE"

comment() {
  local comments=repos/$GITHUB_REPOSITORY/issues/$PULL_REQUEST/comments author ids
  # The job's own token has no user, and comments as a bot. Anyone else can copy the marker.
  author=$(gh api user --jq .login 2>/dev/null) || author=
  ids=$(MARKER=$marker AUTHOR=$author gh api --paginate "$comments" --jq \
    '.[] | select((.body | startswith(env.MARKER)) and (.user.type == "Bot" or .user.login == env.AUTHOR)) | .id') || return
  if [ -n "$ids" ]; then
    gh api --method PATCH "repos/$GITHUB_REPOSITORY/issues/comments/${ids%%$'\n'*}" --field "body=@$body" --jq .html_url
  else
    gh api --method POST "$comments" --field "body=@$body" --jq .html_url
  fi
}

if address=$(comment); then
  output comment "$address"
else
  annotate notice "This job may not comment on the pull request, so the review is in its summary"
  cat "$body" >>"$GITHUB_STEP_SUMMARY"
fi
