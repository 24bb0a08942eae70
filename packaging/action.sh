#!/usr/bin/env bash
# The step that action.yml runs. Its inputs are environment variables, and each line becomes one argument.
# So the shell never interprets a pull request's file names or a workflow's expressions.
set -euo pipefail

case $INPUT_COMMAND in
audit | check | diff) arguments=("$INPUT_COMMAND") ;;
*)
	echo "::error::the input 'command' must be audit, check or diff"
	exit 2
	;;
esac

# add_lines adds each line of $2 that is not blank as one argument, after the prefix $1.
add_lines() {
	local line
	while read -r line; do
		line=${line%$'\r'}
		if [[ -n $line ]]; then arguments+=("$1$line"); fi
	done <<<"$2"
}

add_lines --filename= "${INPUT_FILES:-}"
if [[ $INPUT_COMMAND == audit ]]; then
	add_lines --base= "${INPUT_BASE:-}"
	add_lines --baseline= "${INPUT_BASELINE:-}"
	add_lines --fail-on= "${INPUT_FAIL_ON:-}"
fi
add_lines "" "${INPUT_ARGS:-}"

# The result contains names from the input. The runner must not read them as workflow commands.
resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$resume"

status=0
"$LEASTWISE" "${arguments[@]}" || status=$?

# write_as saves the result in the format $1 to the file $2, if one is named. The run above has
# shown the warnings, so standard error is shown only for a failure.
write_as() {
	if [[ -z $2 || $status == 2 ]]; then return; fi
	local errors written=0
	errors=$("$LEASTWISE" "${arguments[@]}" --output="$1" 2>&1 >"$2") || written=$?
	if [[ $written != "$status" || ! -s $2 ]]; then
		echo "cannot write $1: $errors" >&2
		status=2
	fi
}

markdown=$(mktemp "$RUNNER_TEMP/leastwise.XXXXXX")
write_as markdown "$markdown"
write_as json "${INPUT_JSON_FILE:-}"
write_as sarif "${INPUT_SARIF_FILE:-}"
write_as html "${INPUT_HTML_FILE:-}"
echo "::$resume::"

if [[ $INPUT_SUMMARY == true ]]; then cat "$markdown" >>"$GITHUB_STEP_SUMMARY"; fi
printf 'status=%s\nmarkdown-file=%s\n' "$status" "$markdown" >>"$GITHUB_OUTPUT"
exit "$status"
