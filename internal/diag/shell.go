package diag

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// ShellWord quotes a name, if it needs that, so that it is one inert argument in a command that is
// printed for a user to paste into bash or zsh.
func ShellWord(name any) string {
	word := strings.ReplaceAll(fmt.Sprint(name), "\x00", `\x00`) // No argument can hold a NUL.
	switch {
	case !utf8.ValidString(word) || strings.ContainsFunc(word, func(r rune) bool { return !strconv.IsPrint(r) }):
		// Within $'...' the shells read Go's escapes. Their history expansion would take \' for the end.
		quoted := strconv.Quote(word)
		return "$'" + strings.NewReplacer(`\"`, `"`, `'`, `\x27`).Replace(quoted[1:len(quoted)-1]) + "'"
	case word == "" || strings.ContainsAny(word, " !\"#$&'()*;<=>?[\\^`{|}~"):
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	default:
		return word
	}
}
